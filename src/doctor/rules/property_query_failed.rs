use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "property-query-failed",
        summary: "A device refuses a query that its version or extensions promise.",
        details: "It shows as \"error -30\" inside a listing, and is usually harmless: the driver lags behind the \
            specification. It matters only for the few figures that every program reads.",
    },
    explains: &[],
    check: Check::One(check),
};

const ESSENTIAL: [&str; 9] = [
    "_NAME",
    "_DEVICE_TYPE",
    "_DEVICE_VERSION",
    "_EXTENSIONS",
    "_COMPUTE_UNITS",
    "_GLOBAL_MEM_SIZE",
    "_ALLOC_SIZE",
    "_MAX_WORK_GROUP_SIZE",
    "_LOCAL_MEM_SIZE",
];

fn check(case: &Case) -> Option<Finding> {
    let platforms = case
        .report
        .platforms
        .iter()
        .map(|platform| (&platform.answers, &platform.answers));
    let all = platforms.chain(
        case.report
            .devices()
            .map(|placed| (&placed.device.answers, &placed.platform.answers)),
    );
    let mut failed = std::collections::BTreeMap::new();
    for (answers, platform) in all {
        // Older NVIDIA drivers rightly refuse the PCI domain.
        let is_promised = |query: &&Query| {
            let is_gate_known = answers.extensions().is_some() && answers.version().is_some();
            query.is_known_to_clinfo()
                && query.name != "CL_DEVICE_PCI_DOMAIN_ID_NV"
                && (!is_gate_known || query.gate.is_open(answers, platform))
        };
        let is_own_failure = |name: &str| {
            name != KERNEL_MULTIPLE.name
                || matches!(answers.error_steps.get(name), None | Some(Step::KernelInfo))
        };
        let errors = answers
            .errors
            .iter()
            .filter(|(name, _)| is_own_failure(name));
        failed.extend(
            errors.filter_map(|(name, code)| Some((query(name).filter(is_promised)?.name, *code))),
        );
    }
    let first = failed.keys().next()?;
    let is_essential = failed
        .keys()
        .any(|name| ESSENTIAL.iter().any(|end| name.ends_with(end)));
    let what = if failed.len() == 1 {
        format!("{first} fails")
    } else {
        format!("{} queries fail", failed.len())
    };
    let finding = Finding::new(
        if is_essential { Warning } else { Note },
        format!("{what}, although the driver should answer"),
    )
    .saw_all(at_most(
        failed
            .iter()
            .map(|(name, code)| format!("{name}: {}", errors::describe(*code))),
    ));
    Some(if is_essential {
        finding.advise("Update the driver: programs need these.")
    } else {
        finding.means("Few programs ask these, and the card is not faulty.")
    })
}
