use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-shadowed",
        summary: "Several loaders are installed, and programs may not all get the same one.",
        details: "CUDA, oneAPI, ROCm and conda each ship a libOpenCL that can come before the system's. Loaders read \
            different variables and folders and order platforms differently, so programs can disagree about the \
            devices and their numbers.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

const SYSTEM_FOLDERS: [&str; 3] = ["/usr/lib", "/lib", "/nix/"];

fn check(case: &Case) -> Option<Finding> {
    let host = case.linux()?;
    let is_system = |path: &str| SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
    let system = host
        .loaders
        .iter()
        .find(|loader| is_system(&loader.path))
        .or(host.loaders.get(1))?;
    let (name, winner) = [
        ("libOpenCL.so.1", Some(&host.loaders[0].path)),
        ("libOpenCL.so", host.loader_link.as_ref()),
    ]
    .into_iter()
    .find_map(|(name, path)| Some((name, path.filter(|path| **path != system.path)?)))?;
    let through = |path: &String| Setting {
        loader: Some(path.clone()),
        ..Setting::default()
    };
    let listing = |path| {
        let mut platforms = case.trial(&through(path))?.platforms.clone();
        platforms.sort();
        Some(platforms)
    };
    let (ours, theirs) = (listing(winner), listing(&system.path));
    let differ = ours.is_some() && theirs.is_some() && ours != theirs;
    let seen = |path: &String| {
        case.trial(&through(path))
            .map(|trial| format!("{path} lists {}", counted(trial.device_count(), "device")))
    };
    let finding = Finding::new(
        if differ { Warning } else { Note },
        format!("{name} is not the system's loader"),
    )
    .saw(format!("it leads to {winner}, ahead of {}", system.path))
    .saw_all(
        seen(winner)
            .into_iter()
            .chain(seen(&system.path))
            .filter(|_| differ),
    );
    Some(match differ {
        true => finding
            .means("Programs see different devices, by which loader they get.")
            .advise("Reorder LD_LIBRARY_PATH or /etc/ld.so.conf.d so that one loader serves all."),
        false if ours.is_some() => {
            finding.means("Both list the same devices, though perhaps in another order.")
        }
        false => finding,
    })
}
