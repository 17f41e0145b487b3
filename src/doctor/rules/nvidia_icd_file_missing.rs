use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "nvidia-icd-file-missing",
        summary: "NVIDIA's OpenCL driver is installed, and no .icd file names it.",
        details: "CUDA and nvidia-smi work while OpenCL has no NVIDIA platform. It is typical of containers, into \
            which the toolkit mounts the library and not the file. OCL_ICD_FILENAMES makes up for it only under \
            loaders that read it.",
    },
    explains: &[
        "env-ignored-by-loader",
        "loader-shadowed",
        "no-platforms",
        "no-icd-installed",
        "gpu-without-driver",
        "gpu-count-mismatch",
        "expected-device-missing",
    ],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux().filter(|host| !host.runs_in(Isolation::Wsl))?;
    let is_nvidia = |library: &Library| Family::of_library(&library.name) == Family::Nvidia;
    let library = host
        .installed_drivers
        .iter()
        .find(|library| is_nvidia(library))?;
    let naming: Vec<_> = host
        .registrations
        .iter()
        .filter(|registration| registration.library.as_ref().is_some_and(is_nvidia))
        .collect();
    let blind: Vec<_> = host
        .loaders
        .iter()
        .filter(|loader| !loader.reads(FILENAMES_VARIABLE))
        .collect();
    let works_by_variable = naming
        .iter()
        .any(|registration| registration.ignored.is_none());
    if naming
        .iter()
        .any(|registration| registration.source != FILENAMES_VARIABLE)
        || (works_by_variable && blind.is_empty())
    {
        return None;
    }
    if !works_by_variable && case.platforms(Family::Nvidia).next().is_some() {
        return None;
    }
    let added: &[&str] = if works_by_variable {
        &[]
    } else {
        &[&library.name]
    };
    let cure = Setting {
        loader: blind
            .first()
            .filter(|_| works_by_variable)
            .map(|loader| loader.path.clone()),
        ..case.with_drivers(&[], added)
    };
    let severity = match (works_by_variable, case.helps(&cure)) {
        (true, _) => Warning,
        (false, Some(false)) if case.bus_gpus(NVIDIA).is_empty() => Note,
        (false, _) => Error,
    };
    let unread = blind.iter().filter(|_| !naming.is_empty()).map(|loader| {
        format!(
            "{FILENAMES_VARIABLE} names it, and {} does not read that variable",
            loader.path
        )
    });
    Some(
        Finding::new(severity, "NVIDIA's OpenCL driver is installed but no .icd file names it")
            .saw(format!("{} exists", library.path.as_ref().unwrap_or(&library.name)))
            .saw_all(unread)
            .means(if works_by_variable { "Programs see the GPU or not, by which loader they get." } else { "The loader does not know of it, so CUDA can work while OpenCL shows no NVIDIA GPU." })
            .fix_all(register("nvidia", &library.name))
            .fix_all(case.checked(&cure))
            .advise(format!("Without root, put that file into a folder of your own and name the folder, with a closing slash, in {VENDORS_VARIABLE}."))
            .about(Family::Nvidia.topics()),
    )
}
