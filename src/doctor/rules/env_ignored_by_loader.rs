use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "env-ignored-by-loader",
        summary: "A variable names a driver, and the loader in use does not read it.",
        details: "ocl-icd ignores OCL_ICD_FILENAMES before release 2.3.5, while the Khronos and NVIDIA loaders read \
            it. So two programs in one shell can see different platforms.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let loader = case.linux()?.loaders.first()?;
    let unread = any(case.unread_registrations(Ignored::UnreadVariable))?;
    let names: Vec<_> = unread
        .iter()
        .map(|(_, library)| library.name.as_str())
        .collect();
    let stem = |library: &str| {
        file_name(library)
            .trim_start_matches("lib")
            .split('.')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    Some(
        Finding::new(
            Warning,
            format!("the loader in use ignores {FILENAMES_VARIABLE}"),
        )
        .saw(format!(
            "the variable names {}, and no .icd file does",
            names.join(", ")
        ))
        .saw(format!("{} does not hold the variable's name", loader.path))
        .fix_all(
            names
                .iter()
                .flat_map(|library| register(&stem(library), library)),
        )
        .fix_all(case.checked(&case.with_drivers(&[], &names))),
    )
}
