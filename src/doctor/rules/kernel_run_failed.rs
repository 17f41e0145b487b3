//! Reports the devices on which a call failed after the test kernel had been built.

use std::collections::BTreeMap;

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "kernel-run-failed",
        summary: "A trivial kernel builds and does not run.",
        details: "A call between creating the buffers and reading the result failed. The device \
            may be out of memory or in need of a reset.",
    },
    explains: &[],
    check: Check::Many(check),
};

/// One finding an error code, so that one device's cause does not hide another's failure.
fn check(case: &Case) -> Vec<Finding> {
    let mut by_code: BTreeMap<i32, Vec<Failure>> = BTreeMap::new();
    for failure in case.failures_in(&[TestPhase::Launch, TestPhase::Wait]) {
        by_code.entry(failure.code).or_default().push(failure);
    }
    by_code
        .values()
        .map(|failures| describe(failures))
        .collect()
}

fn describe(failures: &[Failure]) -> Finding {
    let first = &failures[0];
    let message = format!("a trivial kernel does not run on {}", first.device.label());
    Finding::new(Error, message)
        .concerning_all(failures.iter().map(Failure::subject))
        .saw_all(first_few(failures.iter().map(Failure::describe)))
        .advise("Close other programs on the device, or restart. For the code's usual causes:")
        .command(format!("clscope explain {}", first.code))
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
    fn a_watchdog_on_one_card_does_not_hide_anothers_failure() {
        let cut_short = gpu().failing_in(Function::clFinish, -5);
        let full = gpu().failing_in(Function::clCreateBuffer, -4);
        let scene = Scene::paste().platform(ACME, [cut_short, full]);
        assert_eq!(scene.roots(), ["gpu-watchdog", "kernel-run-failed"]);
    }

    #[test]
    fn without_a_queue_nothing_was_run() {
        let scene =
            Scene::paste().platform(ACME, [gpu().failing_in(Function::clCreateCommandQueue, -6)]);
        scene.assert_silent(&RULE);
    }
}
