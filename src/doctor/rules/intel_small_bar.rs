use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "intel-small-bar",
        summary: "An Intel Arc card needs Resizable BAR.",
        details: "Intel's runtime refuses a discrete card whose memory the processor cannot map whole, and prints a \
            warning about a small BAR. The setting is in the firmware, and not every board has it.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let evidence = any(case.logged(&["Small BAR"]))?;
    Some(
        Finding::new(
            if case.shown_gpus(INTEL) > 0 {
                Warning
            } else {
                Error
            },
            "Intel's runtime complains of a small BAR",
        )
        .saw_all(evidence)
        .advise("Switch on Resizable BAR and Above 4G Decoding in the firmware's setup.")
        .about(Family::IntelGpu.topics()),
    )
}
