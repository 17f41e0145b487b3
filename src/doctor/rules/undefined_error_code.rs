//! Finds codes in the report that are neither OpenCL's nor CUDA's.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "undefined-error-code",
        summary: "A driver returned an error code that OpenCL does not define.",
        details: "Programs print such a code as unknown, or mistake it for success. It is the \
            vendor's own, or memory that was never set.",
    },
    explains: &[&["context-failed", "kernel-run-failed"]],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let is_undefined = |code| errors::opencl_error(code).is_none() && !case.is_cuda_leak(code);
    case.error_codes(is_undefined)
        .iter()
        .map(describe)
        .collect()
}

fn describe(calls: &SameCode) -> Finding {
    Finding::new(Warning, format!("error {} is no OpenCL code", calls.code))
        .concerning_all(calls.subjects())
        .saw_all(first_few(calls.evidence()))
        .advise("Update the driver, and quote the number to its vendor.")
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_code_that_nobody_defines() {
        let scene = Scene::paste().platform(ACME, [gpu().failing_at(Step::CreateContext, -777)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[undefined-error-code]: error -777 is no OpenCL code
          seen    clCreateContext on 0:0 Card returned -777
          fix     Update the driver, and quote the number to its vendor.
        ");
    }

    #[test]
    fn a_code_of_cudas_has_its_own_finding() {
        let scene = Scene::paste().platform(ACME, [gpu().failing_at(Step::CreateContext, 999)]);
        scene.assert_silent(&RULE);
    }
}
