use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "wrong-results",
        summary: "A kernel runs without an error and gives wrong values.",
        details: "clscope adds two small arrays and compares the sums; hashcat reports the same as a failed self-test. \
            Nothing computed on that device can be trusted. A pass does not clear larger kernels.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let wrong = case
        .report
        .devices()
        .filter_map(|placed| match placed.kernel_test {
            Some(KernelTest::WrongResult {
                untouched: true, ..
            }) => Some(format!(
                "{}: every call succeeded and the output was never written",
                placed.label()
            )),
            Some(KernelTest::WrongResult { wrong, of, .. }) => Some(format!(
                "{}: {wrong} of {of} sums are wrong",
                placed.label()
            )),
            _ => None,
        });
    let evidence = any(wrong.chain(case.logged(&["self-test failed"])))?;
    Some(
        Finding::new(Error, "a kernel gives wrong results")
            .saw_all(at_most(evidence))
            .advise("Undo any overclocking, then try another driver or another version of it."),
    )
}
