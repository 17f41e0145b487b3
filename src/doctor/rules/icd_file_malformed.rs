use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-file-malformed",
        summary: "An .icd file is not exactly one library name and a newline.",
        details: "Loaders pass the file's text to dlopen as it is, so a Windows line end, a space, a byte-order mark \
            or a comment becomes part of the name. A second line breaks the Khronos and NVIDIA loaders, an empty \
            file can hang them, and the suffix must be a lower-case .icd.",
    },
    explains: MISREGISTRATION,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let registrations = case
        .linux()
        .into_iter()
        .flat_map(|host| &host.registrations);
    registrations
        .filter(|registration| registration.ignored != Some(Ignored::OtherFolder))
        .filter_map(|registration| judge(case, registration))
        .collect()
}

fn judge(case: &Case, registration: &Registration) -> Option<Finding> {
    let (file, content) = (&registration.source, registration.content.as_deref()?);
    let fault = registration.content_fault().or(registration
        .ignored
        .map(|_| "its name does not end in a lower-case .icd"))?;
    let lines = content
        .trim_start_matches(['\u{feff}', '\u{fffd}'])
        .replace('\0', "");
    let meant = lines
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'));
    let finding = Finding::new(Warning, format!("{file} is malformed: {fault}"))
        .saw(format!("it holds {:?}", crate::text::prefix(content, 200)))
        .means("Some or all loaders skip this driver in silence.")
        .about(
            meant
                .into_iter()
                .flat_map(|library| Family::of_library(library).topics()),
        );
    let Some(library) = meant else {
        return Some(finding.fix(disable(file)));
    };
    let proper = file
        .to_ascii_lowercase()
        .rfind(".icd")
        .map_or(file.clone(), |suffix| format!("{}.icd", &file[..suffix]));
    Some(
        finding
            .fix(write_icd(&proper, library))
            .fix_all(case.checked(&case.with_drivers(&[file], &[library]))),
    )
}
