//! Reports the devices on which a call failed after the test kernel had been built.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "kernel-run-failed",
        summary: "A trivial kernel builds and does not run.",
        details: "A call between creating the buffers and reading the result failed. The device \
            may be out of memory or in need of a reset.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let failures = case.failures_in(&[TestPhase::Launch, TestPhase::Wait]);
    let first = failures.first()?;
    let message = format!("a trivial kernel does not run on {}", first.device.label());
    let finding = Finding::new(Error, message)
        .concerning_all(failures.iter().map(Failure::subject))
        .saw_all(first_few(failures.iter().map(Failure::describe)))
        .advise("Close other programs on the device, or restart. For the code's usual causes:")
        .command(format!("clscope explain {}", first.code));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn no_memory_for_a_buffer() {
        let scene = Scene::paste().platform(ACME, [gpu().failing_in(Function::clCreateBuffer, -4)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[kernel-run-failed]: a trivial kernel does not run on 0:0 Card
          seen    0:0 Card: clCreateBuffer returned CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)
          fix     Close other programs on the device, or restart. For the code's usual causes:
                    $ clscope explain -4
        ");
    }

    #[test]
    fn without_a_queue_nothing_was_run() {
        let scene =
            Scene::paste().platform(ACME, [gpu().failing_in(Function::clCreateCommandQueue, -6)]);
        scene.assert_silent(&RULE);
    }
}
