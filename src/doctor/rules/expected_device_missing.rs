//! Counts the devices of each name, here and in the report that was given to `--expect`.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::report::Report;

pub const RULE: Rule = Rule {
    about: About {
        id: "expected-device-missing",
        summary: "A device of the report given to --expect is absent.",
        details: "Devices are matched by name and counted, so one report serves every machine of \
            a kind. Other differences, such as the driver's version, are for `clscope diff`.",
    },
    explains: &[],
    check: Check::One(check),
};

/// Too few devices of one name.
struct Shortfall {
    name: String,
    expected: usize,
    found: usize,
}

fn check(case: &Case) -> Option<Finding> {
    let expected = count_by_name(case.expected?);
    let present = count_by_name(case.report);
    let mut shortfalls = Vec::new();
    for (name, expected) in expected {
        let found = present.get(&name).copied().unwrap_or(0);
        if found < expected {
            shortfalls.push(Shortfall {
                name,
                expected,
                found,
            });
        }
    }
    let example = &shortfalls.first()?.name;
    let missing = shortfalls
        .iter()
        .map(|short| short.expected - short.found)
        .sum();
    let message = format!(
        "{} missing, such as {example}",
        counted(missing, "expected device")
    );
    let evidence = shortfalls.iter().map(
        |Shortfall {
             name,
             expected,
             found,
         }| format!("{name}: {expected} expected, {found} found"),
    );
    let finding = Finding::new(Error, message)
        .saw_all(first_few(evidence))
        .advise("Look for a card that failed:")
        .command("sudo dmesg | grep -iE 'xid|fallen off|amdgpu|i915'");
    Some(finding)
}

fn count_by_name(report: &Report) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for device in report.devices() {
        // A paste loses the runs of spaces that some names have.
        let words: Vec<_> = device.title().split_whitespace().collect();
        *counts.entry(words.join(" ")).or_default() += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn cards(count: usize) -> Scene {
        Scene::paste().platform(ACME, vec![gpu(); count])
    }

    #[test]
    fn one_of_two_is_gone() {
        let scene = cards(1).expecting(cards(2));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[expected-device-missing]: 1 expected device missing, such as Card
          seen    Card: 2 expected, 1 found
          fix     Look for a card that failed:
                    $ sudo dmesg | grep -iE 'xid|fallen off|amdgpu|i915'
        ");
    }

    #[test]
    fn one_more_than_expected_is_no_loss() {
        let scene = cards(3).expecting(cards(2));
        scene.assert_silent(&RULE);
    }
}
