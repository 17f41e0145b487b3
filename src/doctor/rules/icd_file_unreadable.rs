use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-file-unreadable",
        summary: "A driver's file cannot be read.",
        details: "Loaders skip in silence a vendors folder, an .icd file or a library that the user may not read, and \
            an .icd file that is a dangling link. The usual sign is that OpenCL works for root only.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case.linux() else {
        return Vec::new();
    };
    let folder = host
        .vendors_folder
        .iter()
        .filter(|folder| folder.access == Access::Denied)
        .map(|folder| (&folder.path, &folder.access, "755"));
    let files = host
        .active()
        .map(|registration| (&registration.source, &registration.access, "644"));
    let libraries = host
        .active_libraries()
        .filter(|(_, library)| library.access == Access::Denied);
    let libraries = libraries.map(|(_, library)| {
        (
            library.path.as_ref().unwrap_or(&library.name),
            &library.access,
            "755",
        )
    });
    let finding = |(path, access, mode): (&String, &Access, &str)| {
        let (why, fix) = match access {
            Access::Denied => (
                "permission denied",
                format!("sudo chmod {mode} -- {}", shell(path)),
            ),
            Access::DanglingLink => (
                "it is a link to nothing",
                format!("sudo rm -- {}", shell(path)),
            ),
            Access::Failed(error) => (error.as_str(), format!("ls -ld -- {}", shell(path))),
            Access::Granted | Access::Missing => return None,
        };
        let finding =
            Finding::new(Warning, format!("{path} cannot be read")).saw(format!("{path}: {why}"));
        Some(
            finding
                .means("The loader skips it in silence, and what it holds was not checked.")
                .command(fix),
        )
    };
    folder
        .chain(files)
        .chain(libraries)
        .filter_map(finding)
        .collect()
}
