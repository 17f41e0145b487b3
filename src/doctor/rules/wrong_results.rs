//! Reports the devices on which the test kernel's sums were wrong, and hashcat's failed self-test.

use super::prelude::*;
use crate::report::KernelTest;

pub const RULE: Rule = Rule {
    about: About {
        id: "wrong-results",
        summary: "A kernel runs without an error and gives wrong values.",
        details: "clscope adds two small arrays and compares the sums; hashcat reports the same \
            as a failed self-test. Nothing computed on that device can be trusted. A pass does \
            not clear larger kernels.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let mut evidence = Vec::new();
    for device in case.report.devices() {
        let Some(KernelTest::WrongResult {
            wrong,
            of,
            untouched,
        }) = device.kernel_test
        else {
            continue;
        };
        let device = device.label();
        evidence.push(if untouched {
            format!("{device}: every call succeeded and the output was never written")
        } else {
            format!("{device}: {wrong} of {of} sums are wrong")
        });
    }
    evidence.extend(quoted(&case.logged(Symptom::SelfTestFailed)));
    if evidence.is_empty() {
        return None;
    }
    let finding = Finding::new(Error, "a kernel gives wrong results")
        .saw_all(first_few(evidence))
        .advise("Undo any overclocking, then try another driver or another version of it.");
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn some_sums_are_wrong() {
        let outcome = KernelTest::WrongResult {
            wrong: 3,
            of: 64,
            untouched: false,
        };
        let scene = Scene::paste().platform(ACME, [gpu().tested(outcome)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[wrong-results]: a kernel gives wrong results
          seen    0:0 Card: 3 of 64 sums are wrong
          fix     Undo any overclocking, then try another driver or another version of it.
        ");
    }

    #[test]
    fn all_sums_are_right() {
        let scene = Scene::paste().platform(ACME, [gpu().tested(KernelTest::Passed)]);
        scene.assert_silent(&RULE);
    }
}
