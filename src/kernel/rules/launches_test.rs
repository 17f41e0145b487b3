//! What the rules say of executed launches. The kernels are in `tests/launches`, each under a
//! comment that holds its launch file.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::kernel::build::{Build, Compiled};
use crate::kernel::clang::Clang;
use crate::kernel::execute::Budget;
use crate::kernel::launch::file;
use crate::kernel::{Checked, Examiner, Findings};
use crate::print::kernel_faults;

/// Executes every launch of a file, whole.
fn examine(name: &str) -> Vec<Checked> {
    let folder = Path::new("tests/launches");
    let path = folder.join(name);
    let build = Build::of_file(&path, &[]).unwrap();
    let compiled = Compiled::new(&Clang::find(None).unwrap(), &build).unwrap();
    let mut examiner = Examiner::new(compiled);

    let source = fs::read_to_string(&path).unwrap();
    let comments = source
        .lines()
        .filter_map(|it| it.strip_prefix("// Launch:"));
    let parse = |json: &str| file::parse(json.as_bytes(), folder).unwrap().launch;
    let launches: Vec<_> = comments.map(parse).collect();
    let launched: HashSet<_> = launches.iter().map(|launch| &launch.kernel).collect();
    assert_eq!(launched.len(), examiner.compiled().kernels().len());

    let mut findings = Findings::default();
    for launch in launches {
        let groups = launch.grid.groups();
        let examined = examiner.examine(&launch, 0..groups, Budget::WHOLE).unwrap();
        assert_eq!(examined.stop, None, "in {}", launch.kernel);
        findings.absorb(examined.found);
    }
    findings.finish()
}

/// What the user sees of the findings, without colours.
fn printed(name: &str) -> String {
    let styled: String = examine(name).iter().map(kernel_faults::print).collect();
    anstream::adapter::strip_str(&styled).to_string()
}

#[test]
fn overruns() {
    insta::assert_snapshot!(printed("overruns.cl"));
}

#[test]
fn fixes_that_hide_nothing() {
    insta::assert_snapshot!(printed("fixes.cl"));
}

#[test]
fn a_race_between_groups_is_told_from_its_later_line() {
    let found = examine("groups.cl");
    let race = &found[0].faults[0];
    assert_eq!(race.kernel(), "written_for_another_group");
    assert_eq!(race.location.line, 9);
}

#[test]
fn a_null_pointer_is_a_fault_after_a_foreign_one_at_the_same_instruction() {
    let found = examine("pointers.cl");
    let faults = found.iter().flat_map(|it| &it.faults);
    let ids: Vec<_> = faults.map(|fault| fault.finding.id).collect();
    assert_eq!(ids, ["out-of-bounds", "not-checked"]);
}

#[test]
fn races_within_a_group() {
    insta::assert_snapshot!(printed("races.cl"));
}

/// Which group comes first depends on the threads, and with it the example. The fix does not.
#[test]
fn races_between_groups() {
    let mut fixes = String::new();
    for fault in examine("groups.cl").iter().flat_map(|it| &it.faults) {
        let finding = &fault.finding;
        let kernel = &finding.sightings.as_ref().unwrap().kernel;
        fixes += &format!("{kernel}: {}\n", finding.fix[0]);
    }
    insta::assert_snapshot!(fixes);
}

#[test]
fn unset_values() {
    insta::assert_snapshot!(printed("unset.cl"));
}

#[test]
fn barriers() {
    insta::assert_snapshot!(printed("barriers.cl"));
}

#[test]
fn alignment() {
    insta::assert_snapshot!(printed("alignment.cl"));
}

#[test]
fn sound_kernels_have_no_finding() {
    assert_eq!(printed("sound.cl"), "");
}
