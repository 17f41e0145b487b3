//! Reports each failed call of a log that no other rule states, with what it usually means.

use super::prelude::*;
use crate::opencl::CallKind;
use crate::symptom::FailedCall;

pub const RULE: Rule = Rule {
    about: About {
        id: "call-failed",
        summary: "An OpenCL call failed, and the text does not show why.",
        details: "The finding says what its code usually means from that call, and lists the \
            likely causes, each with a command that tells it from the others. The first failure \
            is the error, since later ones mostly follow from it. A failed query that the program \
            survived is a note.",
    },
    explains: &[],
    check: Check::Remainder(check),
};

/// A finding of one of these rules states the very failure that shows the symptom.
#[rustfmt::skip]
const STATED_BY: [(Symptom, &[&str]); 6] = [
    (Symptom::Calling(Calling::NoPlatform), &["no-platforms", "loader-missing"]),
    (Symptom::Calling(Calling::DeviceNotFound), &["empty-platform", "no-platforms"]),
    (Symptom::Calling(Calling::DeviceListingFailed), &["device-listing-failed"]),
    (Symptom::Calling(Calling::ContextOrQueueFailed), &["context-failed"]),
    (Symptom::Calling(Calling::UnknownErrorCode), &["cuda-error-leak", "undefined-error-code"]),
    (Symptom::Building(Building::BuildFailed), &["build-failed"]),
];

/// A finding of one of these rules is the failure's cause, and says how grave it is.
#[rustfmt::skip]
const WEIGHED_BY: [(Symptom, &[&str]); 2] = [
    (Symptom::Capacity(Capacity::TooLittleMemory), &["out-of-memory"]),
    (Symptom::Capacity(Capacity::GroupRefused), &["work-group-limit"]),
];

/// The failures beyond these are only named, in the last finding.
const MAX_FINDINGS: usize = 3;

fn check(case: &Case, earlier: &[&Finding]) -> Vec<Finding> {
    // Drivers log failures of their own as clscope tries what they can do.
    if !case.has_users_words() {
        return Vec::new();
    }
    let mut findings: Vec<Finding> = Vec::new();
    let mut beyond = Vec::new();
    let mut probes = Vec::new();
    let mut has_failed_before = false;
    for logged in case.logged_calls(Calling::CallFailed) {
        let (call, lines) = (&logged.call, &logged.lines);
        if let Some(stating) = gravest_for(&STATED_BY, lines, earlier) {
            has_failed_before |= stating.severity > Note && !is_survived(case, lines);
        } else if is_probe(call, lines) {
            probes.push(describe(case, call, lines, Note));
        } else if findings.len() == MAX_FINDINGS {
            beyond.push(format!("later, {call}"));
        } else if has_failed_before {
            findings.push(after_another(case, call, lines));
        } else {
            let weighed = gravest_for(&WEIGHED_BY, lines, earlier);
            let severity = weighed.map_or(Error, |cause| cause.severity);
            findings.push(describe(case, call, lines, severity));
            has_failed_before = !is_survived(case, lines);
        }
    }
    if let Some(last) = findings.last_mut() {
        last.evidence.extend(first_few(beyond));
    }
    if findings.is_empty() {
        findings.extend(of_unknown_call(case, earlier));
    }
    if findings.is_empty() {
        findings.extend(probes.into_iter().take(MAX_FINDINGS));
    }
    findings
}

/// The gravest finding of the rules that the table names for the lines' symptoms.
fn gravest_for<'f>(
    table: &[(Symptom, &[&str])],
    lines: &[&LogLine],
    earlier: &[&'f Finding],
) -> Option<&'f Finding> {
    let is_shown = |symptom: Symptom| lines.iter().any(|line| line.shows(symptom));
    let rows = table.iter().filter(|(symptom, _)| is_shown(*symptom));
    let ids: Vec<&str> = rows.flat_map(|(_, ids)| *ids).copied().collect();
    let findings = earlier.iter().filter(|finding| ids.contains(&finding.id));
    findings.max_by_key(|finding| finding.severity).copied()
}

fn is_survived(case: &Case, lines: &[&LogLine]) -> bool {
    lines.iter().all(|line| case.went_on_from(line))
}

/// Programs ask for what a device may lack, and go on whatever the answer.
fn is_probe(call: &FailedCall, lines: &[&LogLine]) -> bool {
    let only_asks = call.kind == Some(CallKind::Query) && !call.meaning().suspects_kernel();
    let is_harmless_refusal = call.code == Some(errors::INVALID_DEVICE_TYPE);
    (only_asks || is_harmless_refusal) && !lines.iter().any(|line| line.is_exception())
}

fn describe(case: &Case, call: &FailedCall, lines: &[&LogLine], severity: Severity) -> Finding {
    let mut finding = Finding::new(severity, call.to_string()).saw_all(quoted(lines));
    if call.meaning().blames_program() {
        // No fault of a device or a driver explains it.
        finding = finding.concerning(Subject::LateCall);
    }
    match severity {
        Note => finding.means(call.meaning().usually),
        _ => case.with_usual_causes(finding, call),
    }
}

fn after_another(case: &Case, call: &FailedCall, lines: &[&LogLine]) -> Finding {
    let finding = Finding::new(Warning, format!("later, {call}")).saw_all(quoted(lines));
    if call.meaning().is_aftermath() {
        return finding.means("It was most likely given what the earlier call failed to make.");
    }
    let finding = finding.means("It may only follow from the earlier failure.");
    case.with_usual_causes(finding, call)
}

/// A program's word that OpenCL failed, where nothing else that was found says more.
fn of_unknown_call(case: &Case, earlier: &[&Finding]) -> Option<Finding> {
    let lines = case.logged(Calling::WorkFailed);
    if lines.is_empty() {
        return None;
    }
    let is_cause_known = earlier.iter().any(|finding| finding.severity > Note);
    let severity = if is_cause_known { Warning } else { Error };
    let finding = Finding::new(severity, "the program's work with OpenCL failed");
    Some(case.with_usual_causes(finding.saw_all(quoted(&lines)), &FailedCall::default()))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_wait_reports_a_dead_kernel() {
        assert_snapshot!(Scene::log("clFinish failed: -5").findings_of(&RULE), @r"
        error[call-failed]: clFinish gave CL_OUT_OF_RESOURCES (-5)
          seen    logged: clFinish failed: -5
          means   From this call it mostly means that an earlier kernel died. It is seldom a lack of
                  resources, or a fault of the queue.
          likely  1. A kernel read or wrote outside its memory, or through a misaligned pointer. This looks
                     for the line in its source, and needs no GPU.
                       $ clscope check FILE.cl
                  2. A kernel was given a buffer that is too small for its launch. This names the line, the
                     work-item and the argument.
                       $ clscope sanitize -- PROGRAM
                  3. A kernel ran for seconds, and the system reset the GPU. Its log then has an entry from
                     that moment.
                       $ sudo dmesg | grep -iE 'xid|gpu (hang|reset)|ring .* timeout|page fault'
        ");
    }

    #[test]
    fn a_report_of_a_kernel_that_dies_is_not_blamed_on_the_installation() {
        let scene = Scene::log(
            "My new module ends in CL_UNKNOWN_ERROR, and only with these lines:\n\
             uint16 *slot = (uint16 *)dst;\n*slot = word;",
        );
        assert_eq!(scene.roots(), ["call-failed"]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[call-failed]: an OpenCL call gave a code that the program has no name for
          seen    logged: My new module ends in CL_UNKNOWN_ERROR, and only with these lines:
          means   CL_UNKNOWN_ERROR is no OpenCL code. It is hashcat's word for a number that it has no name
                  for, and other programs have such a word too. After a launch that number is most often
                  NVIDIA's -9999, for a kernel's bad memory access: a fault of the kernel, and not of the
                  installation.
          likely  1. A kernel read or wrote outside its memory, or through a misaligned pointer. This looks
                     for the line in its source, and needs no GPU.
                       $ clscope check FILE.cl
                  2. A kernel was given a buffer that is too small for its launch. This names the line, the
                     work-item and the argument.
                       $ clscope sanitize -- PROGRAM
                  3. A kernel ran for seconds, and the system reset the GPU. Its log then has an entry from
                     that moment.
                       $ sudo dmesg | grep -iE 'xid|gpu (hang|reset)|ring .* timeout|page fault'
          fix     The text quotes a kernel. Save the whole of it as FILE.cl, and give `clscope check` its
                  build options after `--`.
        ");
    }

    #[test]
    fn the_first_failure_is_the_error_and_each_is_said_once() {
        let scene = Scene::log(
            "clCreateImage failed: -10\nthread 1 ended with CL_IMAGE_FORMAT_NOT_SUPPORTED\n\
             clSetKernelArg failed: -38\n",
        );
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[call-failed]: clCreateImage gave CL_IMAGE_FORMAT_NOT_SUPPORTED (-10)
          seen    logged: clCreateImage failed: -10
                  logged: thread 1 ended with CL_IMAGE_FORMAT_NOT_SUPPORTED
          means   The device lacks this channel order and type; three-channel formats usually are missing.
                  Ask clGetSupportedImageFormats.
          likely  1. The program asks for more than this device offers. This lists its limits and features,
                     to compare with what the program requires.
                       $ clscope info
                  2. The program passed something that the call does not take. This shows the call with its
                     arguments.
                       $ clscope trace --errors -- PROGRAM

        warning[call-failed]: later, clSetKernelArg gave CL_INVALID_MEM_OBJECT (-38)
          seen    logged: clSetKernelArg failed: -38
          means   It was most likely given what the earlier call failed to make.
        ");
    }

    #[test]
    fn a_log_of_many_failures_gives_few_findings() {
        let lines =
            (30_usize..42).map(|code| format!("clFlush failed: -{code}{}\n", ".".repeat(code % 7)));
        let text = Scene::log(&lines.collect::<String>()).findings_of(&RULE);
        assert_eq!(text.matches("[call-failed]").count(), super::MAX_FINDINGS);
    }

    #[test]
    fn a_windows_log_gets_windows_commands() {
        let text = Scene::log(r"C:\Tools>add.exe, clFinish failed: -36").findings_of(&RULE);
        assert!(
            text.contains("wevtutil") && !text.contains("dmesg"),
            "{text}"
        );
    }

    #[test]
    fn a_query_is_an_alarm_only_as_an_exception() {
        let found = |line| Scene::log(line).findings_of(&RULE);
        assert!(found("clGetDeviceInfo(): CL_INVALID_VALUE").starts_with("note"));
        assert!(found("LogicError: clGetDeviceInfo failed: INVALID_VALUE").starts_with("error"));
    }

    #[test]
    fn a_failure_that_another_rule_states_is_not_said_again() {
        for (line, id) in [
            (
                "clGetPlatformIDs(): CL_PLATFORM_NOT_FOUND_KHR",
                "no-platforms",
            ),
            ("clCreateContext failed: -2", "context-failed"),
            ("clBuildProgram failed: -9999", "build-failed"),
        ] {
            let scene = Scene::log(line);
            assert_eq!(scene.roots(), [id]);
            scene.assert_silent(&RULE);
        }
    }
}
