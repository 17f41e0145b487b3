use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-crashes",
        summary: "A driver crashes or ends the program.",
        details: "Every driver is loaded into every OpenCL program, so one that dies while loading takes down all \
            platforms. clscope loads each alone to find which. If each passes alone, a layer or a clash between \
            two is at fault.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let is_crash = |fault: &Fault| !matches!(fault.ending, Ending::Hung(_));
    let mut findings = case.fault_findings(is_crash, "crashes");
    let in_paste = case.logged(&["Abort was called", "Segmentation fault", "Caught SIGSEGV"]);
    if findings.is_empty()
        && !in_paste.is_empty()
        && (case.report.source.cut || case.report.platforms.is_empty())
    {
        let finding = Finding::new(
            Warning,
            "the reporting tool crashed, probably inside a driver",
        )
        .saw_all(in_paste);
        findings.push(
            finding
                .advise("On that machine, this loads each driver alone and names the culprit:")
                .command("clscope doctor"),
        );
    }
    findings
}
