//! Collects the queries that a platform or a device refused, although it should have had them.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::opencl::{KERNEL_MULTIPLE, Query, query};
use crate::report::{Answers, Step};

pub const RULE: Rule = Rule {
    about: About {
        id: "property-query-failed",
        summary: "A device refuses a query that its version or extensions promise.",
        details: "It shows as \"error -30\" inside a listing, and is usually harmless: the \
            driver lags behind the specification. It matters only for the few figures that every \
            program reads.",
    },
    explains: &[],
    check: Check::One(check),
};

/// What nearly every program asks.
const ESSENTIAL: [&Query; 11] = [
    CL_PLATFORM_NAME.query(),
    CL_PLATFORM_EXTENSIONS.query(),
    CL_DEVICE_NAME.query(),
    CL_DEVICE_TYPE.query(),
    CL_DEVICE_VERSION.query(),
    CL_DEVICE_EXTENSIONS.query(),
    CL_DEVICE_MAX_COMPUTE_UNITS.query(),
    CL_DEVICE_GLOBAL_MEM_SIZE.query(),
    CL_DEVICE_MAX_MEM_ALLOC_SIZE.query(),
    CL_DEVICE_MAX_WORK_GROUP_SIZE.query(),
    CL_DEVICE_LOCAL_MEM_SIZE.query(),
];

fn check(case: &Case) -> Option<Finding> {
    // Each query counts once, however many devices refuse it.
    let mut refusals = BTreeMap::new();
    for platform in &case.report.platforms {
        refusals.extend(broken_promises(&platform.answers, &platform.answers));
    }
    for device in case.report.devices() {
        refusals.extend(broken_promises(&device.answers, &device.platform.answers));
    }
    let first = refusals.keys().next()?;
    let what = match refusals.len() {
        1 => format!("{first} fails"),
        count => format!("{count} queries fail"),
    };
    let is_essential = ESSENTIAL
        .iter()
        .any(|query| refusals.contains_key(query.name));
    let severity = if is_essential { Warning } else { Note };
    let evidence = refusals
        .iter()
        .map(|(name, code)| format!("{name}: {}", errors::describe(*code)));
    let message = format!("{what}, although the driver should answer");
    let finding = Finding::new(severity, message).saw_all(first_few(evidence));
    Some(if is_essential {
        finding.advise("Update the driver: programs need these.")
    } else {
        finding.means("Few programs ask these, and the card is not faulty.")
    })
}

/// Each promised query that failed, with its code.
fn broken_promises(answers: &Answers, platform: &Answers) -> Vec<(&'static str, i32)> {
    let mut refusals = Vec::new();
    for (name, &code) in &answers.errors {
        if let Some(query) = query(name)
            && was_asked(answers, query)
            && is_promised(query, answers, platform)
        {
            refusals.push((query.name, code));
        }
    }
    refusals
}

/// The one query that needs a kernel is not reached if the kernel does not build.
fn was_asked(answers: &Answers, query: &Query) -> bool {
    query != KERNEL_MULTIPLE || matches!(answers.error_step(query), None | Some(Step::KernelInfo))
}

fn is_promised(query: &Query, answers: &Answers, platform: &Answers) -> bool {
    // Older NVIDIA drivers rightly refuse the PCI domain.
    if !query.is_known_to_clinfo() || query == CL_DEVICE_PCI_DOMAIN_ID_NV {
        return false;
    }
    // Where a paste lacks what the gate reads, its tool is trusted to have tested the gate.
    let can_test_gate = answers.extensions().is_some() && answers.version().is_some();
    !can_test_gate || query.gate.is_open(answers, platform)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn an_essential_query_fails() {
        let scene =
            Scene::paste().platform(ACME, [gpu().refusing(CL_DEVICE_MAX_COMPUTE_UNITS, -30)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[property-query-failed]: CL_DEVICE_MAX_COMPUTE_UNITS fails, although the driver should answer
          seen    CL_DEVICE_MAX_COMPUTE_UNITS: CL_INVALID_VALUE (-30)
          fix     Update the driver: programs need these.
        ");
    }

    #[test]
    fn a_rare_query_fails() {
        let scene =
            Scene::paste().platform(ACME, [gpu().refusing(CL_DEVICE_PRINTF_BUFFER_SIZE, -30)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[property-query-failed]: CL_DEVICE_PRINTF_BUFFER_SIZE fails, although the driver should answer
          seen    CL_DEVICE_PRINTF_BUFFER_SIZE: CL_INVALID_VALUE (-30)
          means   Few programs ask these, and the card is not faulty.
        ");
    }

    #[test]
    fn a_query_of_a_later_version_may_fail() {
        let scene = Scene::paste().platform(ACME, [gpu().refusing(CL_DEVICE_IL_VERSION, -30)]);
        scene.assert_silent(&RULE);
    }
}
