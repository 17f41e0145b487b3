use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-hangs",
        summary: "A driver does not return from a call.",
        details: "Programs freeze without output. Known causes are an .icd file that names a loader or is empty, and a \
            wedged GPU, which only a restart cures. Some drivers take seconds to start, so raise --timeout \
            before blaming one.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let findings = case.fault_findings(|fault| matches!(fault.ending, Ending::Hung(_)), "hangs");
    findings
        .into_iter()
        .map(|finding| {
            finding
                .advise("If it worked earlier today, the GPU may be wedged: restart the machine.")
        })
        .collect()
}
