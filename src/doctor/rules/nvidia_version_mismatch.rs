use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "nvidia-version-mismatch",
        summary: "NVIDIA's kernel module and libraries are of different versions.",
        details: "An update replaces the libraries at once and the running module only at the next start, and the two \
            refuse to work together. nvidia-smi says \"Driver/library version mismatch\".",
    },
    explains: &[
        "no-platforms",
        "gpu-count-mismatch",
        "expected-device-missing",
        "nvidia-uvm-stale",
        "nvidia-uvm-missing",
        "context-failed",
    ],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let evidence = match versions(case) {
        Some((module, library)) if module != library => {
            vec![format!(
                "the kernel module is {module}, and libnvidia-opencl is {library}"
            )]
        }
        Some(_) => return None,
        None => any(case.logged(&["Driver/library version mismatch", "NVRM: API mismatch"]))
            .filter(|_| case.shown_gpus(NVIDIA) == 0)?,
    };
    Some(
        Finding::new(
            if case.shown_gpus(NVIDIA) > 0 {
                Warning
            } else {
                Error
            },
            "NVIDIA's kernel module and libraries differ in version",
        )
        .saw_all(evidence)
        .means("The driver was most likely updated since the machine started.")
        .command("sudo reboot")
        .advise("If it stays, bring all NVIDIA packages to one version.")
        .about(Family::Nvidia.topics()),
    )
}

fn versions<'a>(case: &Case<'a>) -> Option<(&'a str, &'a str)> {
    let host = case.linux()?;
    let libraries = host
        .active_libraries()
        .map(|(_, library)| library)
        .chain(&host.installed_drivers);
    let version = libraries
        .filter_map(|library| {
            file_name(library.path.as_ref()?).strip_prefix("libnvidia-opencl.so.")
        })
        .find(|suffix| suffix.contains('.'));
    host.nvidia_module_version.as_deref().zip(version)
}
