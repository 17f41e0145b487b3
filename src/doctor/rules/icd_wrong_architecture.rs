//! Finds a driver that this machine's programs cannot load, by its ELF header or its load error.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-wrong-architecture",
        summary: "A driver is built for another processor or word size.",
        details: "A 64-bit program cannot load a 32-bit driver, nor the reverse. For another \
            processor dlopen misleadingly says that the file does not exist. Beside a driver of \
            the right kind it is harmless.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let drivers = case.drivers();
    drivers
        .iter()
        .filter_map(|driver| judge(case, driver, &drivers))
        .collect()
}

fn judge(case: &Case, driver: &RegisteredDriver, all: &[RegisteredDriver]) -> Option<Finding> {
    let evidence = case.architecture_mismatch(driver)?;
    let has_usable_build = all.iter().any(|other| {
        are_builds_of_one_driver(driver, other) && case.architecture_mismatch(other).is_none()
    });
    let severity = if has_usable_build {
        Note
    } else {
        case.severity_of_lost_driver(driver)
    };
    let message = format!("{} is built for another architecture", driver.name);
    let finding = Finding::new(severity, message)
        .concerning(driver.subject())
        .saw(driver.named_by())
        .saw(evidence);
    Some(if has_usable_build {
        finding.means("It serves other programs; the matching driver is registered too.")
    } else {
        finding
            .advise("Programs need a build for their own architecture.")
            .fix_all(packages::install(case, Package::Driver(driver.family())))
    })
}

fn are_builds_of_one_driver(first: &RegisteredDriver, second: &RegisteredDriver) -> bool {
    let is_same_family = first.family() == second.family() && first.family() != Family::Other;
    is_same_family || file_name(first.name) == file_name(second.name)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn for_x86(library: &mut Library) {
        library.architecture = Some("x86".into());
    }

    #[test]
    fn the_only_build_is_for_32_bits() {
        let scene = Scene::linux()
            .registration("libamdocl32.so")
            .with_library(for_x86);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-wrong-architecture]: libamdocl32.so is built for another architecture
          seen    /etc/OpenCL/vendors/amdocl32.icd names it
                  it is for x86, and programs here are x86_64
          fix     Programs need a build for their own architecture.
                  Install AMD's ROCm OpenCL runtime. No package for this system is known to clscope.
                  To see what the system's sources have:
                    $ apt search --names-only opencl
                  AMD's own installer, amdgpu-install, has ROCm's OpenCL as its use case `opencl`, for the
                  GPUs and systems that AMD supports. It may replace the distribution's kernel driver and
                  ROCm packages.
        ");
    }

    #[test]
    fn beside_the_right_build_it_is_a_note() {
        let scene = Scene::linux()
            .registration("libamdocl32.so")
            .with_library(for_x86)
            .registration("libamdocl64.so");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[icd-wrong-architecture]: libamdocl32.so is built for another architecture
          seen    /etc/OpenCL/vendors/amdocl32.icd names it
                  it is for x86, and programs here are x86_64
          means   It serves other programs; the matching driver is registered too.
        ");
    }

    #[test]
    fn a_driver_that_was_seen_to_load_fits() {
        let scene = Scene::linux()
            .working_driver("libacme.so", ACME, [gpu()])
            .with_library(for_x86);
        scene.assert_silent(&RULE);
    }
}
