//! Finds that nothing is registered inside a Flatpak or Snap sandbox.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "sandbox-hides-driver",
        summary: "A Flatpak or Snap sandbox holds no OpenCL driver.",
        details: "A sandbox has its own /etc and /usr, so the host's drivers are not in it. This \
            can be seen only from inside: run clscope in the sandbox, or give `doctor --pid` the \
            program's process.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux()?;
    if host.active().next().is_some() || !case.report.platforms.is_empty() {
        return None;
    }
    if host.runs_in(Isolation::Flatpak) {
        let finding = empty_sandbox("Flatpak")
            .advise("It also needs the devices:")
            .command("flatpak override --user --device=all APP");
        Some(finding)
    } else if host.runs_in(Isolation::Snap) {
        Some(empty_sandbox("Snap"))
    } else {
        None
    }
}

fn empty_sandbox(name: &str) -> Finding {
    Finding::new(Error, format!("the {name} sandbox holds no OpenCL driver"))
        .saw(format!(
            "the marks of a {name} sandbox, and no .icd file inside it"
        ))
        .means("Drivers installed on the host are out of the program's reach.")
        .advise(
            "Use the program's native package, or a sandbox runtime that carries your GPU's \
             OpenCL driver.",
        )
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_flatpak_without_a_driver() {
        let scene = Scene::linux().inside(Isolation::Flatpak);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[sandbox-hides-driver]: the Flatpak sandbox holds no OpenCL driver
          seen    the marks of a Flatpak sandbox, and no .icd file inside it
          means   Drivers installed on the host are out of the program's reach.
          fix     Use the program's native package, or a sandbox runtime that carries your GPU's OpenCL
                  driver.
                  It also needs the devices:
                    $ flatpak override --user --device=all APP
        ");
    }

    #[test]
    fn a_flatpak_with_its_own() {
        let scene = Scene::linux()
            .inside(Isolation::Flatpak)
            .registration("libpocl.so.2");
        scene.assert_silent(&RULE);
    }
}
