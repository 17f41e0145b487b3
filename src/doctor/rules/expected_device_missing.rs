use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "expected-device-missing",
        summary: "A device of the report given to --expect is absent.",
        details: "Devices are matched by name and counted, so one report serves every machine of a kind. Other \
            differences, such as the driver's version, are for `clscope diff`.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let counts = |report: &Report| {
        report.devices().fold(
            std::collections::BTreeMap::<String, usize>::new(),
            |mut counts, placed| {
                *counts
                    .entry(
                        placed
                            .title()
                            .split_whitespace()
                            .collect::<Vec<_>>()
                            .join(" "),
                    )
                    .or_default() += 1;
                counts
            },
        )
    };
    let present = counts(case.report);
    let short = counts(case.expected?)
        .into_iter()
        .map(|(name, wanted)| (present.get(&name).copied().unwrap_or(0), wanted, name));
    let short = any(short.filter(|(found, wanted, _)| found < wanted))?;
    let lacking: usize = short.iter().map(|(found, wanted, _)| wanted - found).sum();
    Some(
        Finding::new(
            Error,
            format!(
                "{} missing, such as {}",
                counted(lacking, "expected device"),
                short[0].2
            ),
        )
        .saw_all(at_most(short.iter().map(|(found, wanted, name)| {
            format!("{name}: {wanted} expected, {found} found")
        })))
        .advise("Look for a card that failed:")
        .command("sudo dmesg | grep -iE 'xid|fallen off|amdgpu|i915'"),
    )
}
