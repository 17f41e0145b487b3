use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "undefined-error-code",
        summary: "A driver returned an error code that OpenCL does not define.",
        details: "Programs print such a code as unknown, or mistake it for success. It is the vendor's own, or memory \
            that was never set.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let codes = any(case
        .error_codes()
        .into_iter()
        .filter(|(_, code)| errors::opencl_error(*code).is_none() && !case.is_cuda_leak(*code)))?;
    Some(
        Finding::new(Warning, format!("error {} is no OpenCL code", codes[0].1))
            .saw_all(at_most(
                codes
                    .iter()
                    .map(|(place, code)| format!("{place} returned {code}")),
            ))
            .advise("Update the driver, and quote the number to its vendor."),
    )
}
