//! Finds that nothing is registered inside a Flatpak or Snap sandbox.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "sandbox-hides-driver",
        summary: "A Flatpak or Snap sandbox holds no OpenCL driver, or no GPU.",
        details: "A sandbox has its own /usr, so the host's drivers are not in it. A classic snap \
            is no sandbox. This can be seen only from inside: run clscope in the sandbox, or give `doctor --pid` the \
            program's process.",
    },
    explains: &[A_MISSING_DEVICE, &["icd-library-missing"]],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux().filter(|host| host.is_sandbox())?;
    let name = if host.runs_in(Isolation::Flatpak) {
        "Flatpak"
    } else {
        "Snap"
    };
    without_driver(case, host, name).or_else(|| without_nodes(case, host, name))
}

fn without_driver(case: &Case, host: &Host, name: &str) -> Option<Finding> {
    // A snap shares the host's `/etc`, and so sees its `.icd` files without their libraries.
    let is_missing = |registration: &Registration| {
        let library = registration.library.as_ref();
        library.is_some_and(|library| library.access == Access::Missing)
    };
    if !host.active().all(is_missing) || !case.report.platforms.is_empty() {
        return None;
    }
    let absence = match host.active().next() {
        Some(_) => "none of the registered libraries",
        None => "no .icd file",
    };
    let finding = Finding::new(Error, format!("the {name} sandbox holds no OpenCL driver"))
        .saw(format!(
            "the marks of a {name} sandbox, and {absence} inside it"
        ))
        .means("Drivers installed on the host are out of the program's reach.")
        .advise(
            "Use the program's native package, or a sandbox runtime that carries your GPU's \
             OpenCL driver.",
        )
        .advise("It also needs the devices:")
        .fix(advice::container::open_sandbox(host));
    Some(finding)
}

fn without_nodes(case: &Case, host: &Host, name: &str) -> Option<Finding> {
    let gpus = case.unserved_gpus();
    let gpu = gpus.iter().find(|gpu| gpu.is_driven())?;
    if !host.nodes.as_ref()?.is_empty() {
        return None;
    }
    let message = format!("the {name} sandbox does not let the GPU in");
    let finding = Finding::new(case.severity_of_lost_gpu(), message)
        .concerning_all(gpus.iter().map(|gpu| Subject::Gpus { vendor: gpu.vendor }))
        .saw(format!("the PCI bus holds {}", gpu.label()))
        .saw(format!(
            "the marks of a {name} sandbox, and no GPU's device node inside it"
        ))
        .fix(advice::container::open_sandbox(host));
    Some(finding)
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

    #[test]
    fn a_flatpak_without_the_device_nodes() {
        let scene = Scene::linux()
            .inside(Isolation::Flatpak)
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
            .working_driver("libRusticlOpenCL.so.1", "rusticl", []);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[sandbox-hides-driver]: the Flatpak sandbox does not let the GPU in
          seen    the PCI bus holds 0000:01:00.0 [1002:744c]
                  the marks of a Flatpak sandbox, and no GPU's device node inside it
          fix       $ flatpak override --user --device=all APP
        ");
    }

    #[test]
    fn a_snap_sees_the_hosts_file_and_not_its_library() {
        let scene = Scene::linux()
            .inside(Isolation::Snap)
            .missing_driver("libamdocl64.so");
        assert_eq!(scene.roots(), ["sandbox-hides-driver"]);
    }
}
