use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "pocl-unknown-cpu",
        summary: "PoCL's LLVM does not know this processor.",
        details: "Every build fails with \"unknown target CPU 'generic'\" when the processor is newer than the LLVM \
            inside PoCL.",
    },
    explains: &["build-failed"],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let evidence = any(case.logged(&["unknown target CPU"]))?;
    Some(
        Finding::new(Error, "PoCL's compiler is older than this processor")
            .saw_all(evidence)
            .advise(
                "Install a newer PoCL, or Intel's CPU runtime, which also runs on AMD processors.",
            ),
    )
}
