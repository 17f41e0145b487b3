use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "kernel-run-failed",
        summary: "A trivial kernel builds and does not run.",
        details: "A call between creating the buffers and reading the result failed. The device may be out of memory \
            or in need of a reset.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let failures = any(case.failures(&[
        "clCreateBuffer",
        "clSetKernelArg",
        "clEnqueueNDRangeKernel",
        "clFinish",
        "clEnqueueReadBuffer",
    ]))?;
    Some(
        Finding::new(
            Error,
            format!(
                "a trivial kernel does not run on {}",
                failures[0].placed.label()
            ),
        )
        .saw_all(at_most(failures.iter().map(Failure::describe)))
        .advise("Close other programs on the device, or restart. For the code's usual causes:")
        .command(format!("clscope explain {}", failures[0].code)),
    )
}
