use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "duplicate-platform",
        summary: "The same devices are listed twice.",
        details: "Two .icd files name one driver, or two versions of it are installed. Programs then book each GPU \
            twice. One GPU under two different platforms, such as ROCm and rusticl, is only a note.",
    },
    explains: &[],
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let twice_named = same_library(case);
    let Some(evidence) = any(same_platform(case)
        .into_iter()
        .chain(twice_named.iter().map(|(first, second)| {
            format!(
                "{} and {} name the same library",
                first.source, second.source
            )
        }))
        .chain(case.logged(&["multiple platform problem"])))
    else {
        return same_gpu(case).into_iter().collect();
    };
    let finding = Finding::new(Warning, "a driver is listed twice")
        .saw_all(at_most(evidence))
        .means("Programs take each of its devices for two, and run two jobs on it.");
    vec![match twice_named.first() {
        Some((_, second)) => finding.fix(disable(second.source)).fix_all(case.checked(&case.with_drivers(&[second.source], &[]))),
        None => finding.advise(format!("Remove the older runtime or its leftover file in {SYSTEM_VENDORS}. On Windows, reinstall the driver cleanly.")),
    }]
}

/// Intel gives its CPU and its GPU runtime one name, so the devices must agree too.
fn same_platform(case: &Case) -> Vec<String> {
    let mut first_with = HashMap::new();
    let duplicate = |(number, platform): (usize, &Platform)| {
        let name = platform
            .name()
            .or(platform.answers.text("CL_PLATFORM_VERSION"))?;
        let devices: Vec<_> = platform
            .devices
            .as_ref()?
            .iter()
            .map(|device| (device.title().to_owned(), device.answers.pci_address()))
            .collect();
        let first = *first_with
            .entry((name.to_owned(), devices))
            .or_insert(number);
        (first != number).then(|| {
            format!(
                "platforms {first} and {number} are both {}, with the same devices",
                platform.title()
            )
        })
    };
    case.report
        .numbered_platforms()
        .filter_map(duplicate)
        .collect()
}

/// Only ocl-icd keeps both.
fn same_library<'a>(case: &Case<'a>) -> Vec<(Registered<'a>, Registered<'a>)> {
    let is_ocl_icd = case
        .linux()
        .is_some_and(|host| host.loaders.first().is_none_or(|loader| loader.is_ocl_icd));
    let mut first_with = HashMap::new();
    let is_driver = |found: &Registered| {
        is_ocl_icd && (found.driver.is_none() || found.had(&DriverOutcome::Listed))
    };
    let duplicate = |found: Registered<'a>| {
        Some((
            first_with.insert(found.library()?.path.as_ref()?, found)?,
            found,
        ))
    };
    case.registered()
        .into_iter()
        .filter(is_driver)
        .filter_map(duplicate)
        .collect()
}

fn same_gpu(case: &Case) -> Option<Finding> {
    let mut first_at = HashMap::new();
    let twins = case
        .report
        .devices()
        .filter(|placed| placed.answers.is_gpu())
        .filter_map(|placed| {
            let first: NumberedDevice = *first_at
                .entry(placed.answers.pci_address()?)
                .or_insert(placed);
            (first.platform_number != placed.platform_number).then(|| {
                format!(
                    "{} and {} have one PCI address",
                    first.label(),
                    placed.label()
                )
            })
        });
    let evidence = at_most(any(twins)?);
    Some(
        Finding::new(Note, "one GPU is offered by two platforms")
            .saw_all(evidence)
            .advise("To give a program one of them:")
            .command("clscope run --only NAME -- PROGRAM"),
    )
}
