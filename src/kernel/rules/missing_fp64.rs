//! Source that compiles only with double precision, for a target device that lacks it.

use crate::finding::{About, Severity};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::ir::debug::Location;
use crate::report::Answers;
use crate::text::pattern;

pub const ABOUT: About = About {
    id: "missing-fp64",
    summary: "The source needs double precision, and a target device lacks it.",
    details: "It compiles with cl_khr_fp64 and not without, and is reported at the first error. \
        An unsuffixed literal such as 0.1 is no fault: without doubles it is a float. It needs \
        --target.",
};

pub fn can_judge(device: &Answers) -> bool {
    device.has_fp64().is_some()
}

/// `errors` are clang's, for source that compiles once doubles are allowed.
pub fn judge(errors: &str, device: &str) -> Option<Diagnostic> {
    let error_line = pattern!(r"(?m)^(.*?):([0-9]+):([0-9]+): (?:fatal )?error: (.*)$");
    let (_, [file, line, column, complaint]) = error_line.captures(errors)?.extract();
    let location = Location {
        file: file.into(),
        line: line.parse().ok()?,
        column: column.parse().ok()?,
    };
    let message = format!("this needs double precision, which {device} lacks");
    let diagnostic = Diagnostic::new(&ABOUT, Severity::Error, message, location)
        .label(complaint)
        .advise("use float, or keep the double version under #ifdef cl_khr_fp64");
    Some(diagnostic)
}

#[cfg(test)]
mod tests {
    use crate::kernel::rules::testing::printed;
    use crate::opencl::queries::CL_DEVICE_EXTENSIONS;
    use crate::report::Answers;

    const SUM: &str = "
        __kernel void k(__global float *io) {
            TYPE sum = io[0] + 0.1;
            io[1] = sum;
        }";

    fn summed_as(ty: &str, extensions: &str) -> String {
        let mut device = Answers::default();
        device.set(CL_DEVICE_EXTENSIONS, extensions);
        printed(&SUM.replace("TYPE", ty), Some(device))
    }

    #[test]
    fn a_double_on_a_device_without() {
        insta::assert_snapshot!(summed_as("double", "cl_khr_icd"), @r"
        error[missing-fp64]: this needs double precision, which 0:0 Acme lacks
         --> k.cl:2:5
          |
        2 |     double sum = io[0] + 0.1;
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^ use of type 'double' requires cl_khr_fp64 support
          |
          = help: use float, or keep the double version under #ifdef cl_khr_fp64
        ");
    }

    #[test]
    fn an_unsuffixed_literal_and_a_device_with_doubles_are_sound() {
        assert_eq!(summed_as("float", "cl_khr_icd"), "");
        assert_eq!(summed_as("double", "cl_khr_fp64"), "");
    }
}
