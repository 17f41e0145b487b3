//! Recognises clang's complaint in a build log or a paste.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "pocl-unknown-cpu",
        summary: "PoCL's LLVM does not know this processor.",
        details: "Every build fails with \"unknown target CPU 'generic'\" when the processor is \
            newer than the LLVM inside PoCL.",
    },
    explains: &[&["build-failed"]],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let complaints = case.logged(Symptom::UnknownTargetCpu);
    if complaints.is_empty() {
        return None;
    }
    let finding = Finding::new(Error, "PoCL's compiler is older than this processor")
        .saw_all(quoted(&complaints))
        .advise("Install a newer PoCL, or Intel's CPU runtime, which also runs on AMD processors.");
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn the_build_log_says_so() {
        let device = gpu().failing_to_build("error: unknown target CPU 'generic'");
        let scene = Scene::paste().platform(POCL, [device]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[pocl-unknown-cpu]: PoCL's compiler is older than this processor
          seen    logged: error: unknown target CPU 'generic'
          fix     Install a newer PoCL, or Intel's CPU runtime, which also runs on AMD processors.
        ");
    }

    #[test]
    fn another_build_error() {
        let device = gpu().failing_to_build("error: unknown type name 'half'");
        let scene = Scene::paste().platform(POCL, [device]);
        scene.assert_silent(&RULE);
    }
}
