//! Notes a loader that can be found only by its versioned name.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-symlink-missing",
        summary: "The name libOpenCL.so leads nowhere.",
        details: "Only libOpenCL.so.1 is needed to run programs, so this is normal. Linking with \
            -lOpenCL needs the unversioned name, and a few programs open nothing else.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux()?;
    if host.loader_link.is_some() {
        return None;
    }
    // Each loader has its own package for the link, and that of another would replace the loader.
    let is_packaged = |loader: &&LoaderFile| loader.path.starts_with("/usr/lib");
    let loader = host
        .loaders
        .iter()
        .find(is_packaged)
        .or(host.loaders.first())?;
    let link = if loader.is_ocl_icd {
        Package::OclIcdLink
    } else {
        Package::KhronosLink
    };
    let finding = Finding::new(Note, "libOpenCL.so.1 exists and libOpenCL.so does not")
        .saw("the linker's search path lacks the unversioned name")
        .advise("Only if you link with -lOpenCL, or one program alone finds no OpenCL:")
        .fix_all(packages::install(case, link));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn without_link() -> Scene {
        Scene::linux().with_host(|host| host.loader_link = None)
    }

    #[test]
    fn only_the_versioned_name_exists() {
        let scene = without_link();
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[loader-symlink-missing]: libOpenCL.so.1 exists and libOpenCL.so does not
          seen    the linker's search path lacks the unversioned name
          fix     Only if you link with -lOpenCL, or one program alone finds no OpenCL:
                    $ sudo apt install ocl-icd-opencl-dev --no-remove
        ");
    }

    #[test]
    fn without_a_loader_there_is_nothing_to_link_to() {
        let scene = without_link().with_host(|host| host.loaders.clear());
        scene.assert_silent(&RULE);
    }

    #[test]
    fn khronoss_loader_never_gets_ocl_icds_package() {
        let khronos = || without_link().with_host(|host| host.loaders[0].is_ocl_icd = false);
        let on_fedora = khronos().running("fedora", "42").fixes_of(&RULE);
        assert!(on_fedora.ends_with("$ sudo dnf install OpenCL-ICD-Loader-devel"));
        assert!(!khronos().fixes_of(&RULE).contains("apt install"));
    }
}
