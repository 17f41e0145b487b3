//! Finds a Mali device node and a Mali library, with nothing to tell the loader of them.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "vendor-blob-unregistered",
        summary: "An Arm board's GPU library is installed, and no .icd file names it.",
        details: "Mali GPUs are not on the PCI bus, and their OpenCL comes as a libmali library \
            that packages often do not register. It must match the kernel's Mali driver, and \
            does not work with Panthor or Panfrost.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::OneWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    let host = case.linux()?;
    if !host.has_node("/dev/mali")? || case.is_registered(Family::Mali) || case.shows_a_gpu() {
        return None;
    }
    let mut installed = host.installed_drivers.iter().map(|library| &library.name);
    let library = installed.find(|name| Family::of_library(name) == Family::Mali)?;
    let message = "the Mali GPU's library is installed but no .icd file names it";
    let finding = Finding::new(Error, message)
        .saw(format!("/dev/mali* and {library} exist"))
        .fix_all(advice::register_and_try(
            case,
            trials,
            &[("mali", library)],
            Goal::ADeviceOf(Family::Mali),
        ));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn installed() -> Scene {
        Scene::linux().with_host(|host| host.installed_drivers.push(library_file("libmali.so.1")))
    }

    #[test]
    fn nothing_names_the_library() {
        let scene = installed().node("/dev/mali0");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[vendor-blob-unregistered]: the Mali GPU's library is installed but no .icd file names it
          seen    /dev/mali* and libmali.so.1 exist
          fix       $ sudo mkdir -p /etc/OpenCL/vendors
                    $ printf '%s\n' libmali.so.1 | sudo tee -- /etc/OpenCL/vendors/mali.icd
        ");
    }

    #[test]
    fn without_the_node_it_would_not_work() {
        let scene = installed();
        scene.assert_silent(&RULE);
    }
}
