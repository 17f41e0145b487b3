//! Finds codes in the report that are neither OpenCL's nor CUDA's.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "undefined-error-code",
        summary: "A driver returned an error code that OpenCL does not define.",
        details: "Programs print such a code as unknown, or mistake it for success. It is the \
            vendor's own, or memory that was never set.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let mut undefined = case.error_codes();
    undefined.retain(|error| {
        errors::opencl_error(error.code).is_none() && !case.is_cuda_leak(error.code)
    });
    let first = undefined.first()?;
    let finding = Finding::new(Warning, format!("error {} is no OpenCL code", first.code))
        .saw_all(first_few(undefined.iter().map(ErrorCode::describe)))
        .advise("Update the driver, and quote the number to its vendor.");
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_code_that_nobody_defines() {
        let scene = Scene::paste().platform(ACME, [gpu().failing_at(Step::CreateContext, -777)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[undefined-error-code]: error -777 is no OpenCL code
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
