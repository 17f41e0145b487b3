use super::Fault;
use crate::finding::{About, Severity};
use crate::kernel::ir::debug::Location;
use crate::text::pattern;

pub const ABOUT: About = About {
    id: "missing-fp64",
    summary: "The source needs double precision, and a target device lacks it.",
    details: "It compiles with cl_khr_fp64 and not without, and is reported at the first error. An unsuffixed literal such as \
        0.1 is no fault: without doubles it is a float. It needs --target.",
};

/// `errors` are clang's, for source that compiles once doubles are allowed.
pub fn judge(errors: &str, device: &str) -> Option<Fault> {
    let first =
        pattern!(r"(?m)^(.*?):([0-9]+):([0-9]+): (?:fatal )?error: (.*)$").captures(errors)?;
    let mut fault = Fault::new(
        &ABOUT,
        Severity::Error,
        format!("this needs double precision, which {device} lacks"),
        first[4].to_owned(),
    );
    fault.location = Location {
        file: first[1].into(),
        line: first[2].parse().ok()?,
        column: first[3].parse().ok()?,
    };
    Some(fault.advise("use float, or keep the double version under #ifdef cl_khr_fp64"))
}
