//! `run`: which drivers a program gets.

use serde_json::json;

use crate::launch::{mistakes, with_report};
use crate::support::*;

#[test]
fn run_hides_drivers_that_are_empty_broken_or_unwanted() {
    let machine = with_report()
        .fake("empty", &report(&[platform("Hollow", &[])]), &[])
        .real(POCL);
    let program = mistakes(&machine);
    machine.program(&program, &["first-empty"]).status(4);
    let machine = machine
        .fake("crash", &simple("Crash"), &["load=crash"])
        .file("vendors/gone.icd", "libgone.so\n");
    machine
        .run(&["run", "--", &program, "first-empty"])
        .ok()
        .warns("Hollow has no device")
        .warns("SIGSEGV")
        .warns("does not load");
    let listed = machine
        .run(&["run", "--only", "PORTABLE", "--", "clinfo", "-l"])
        .ok()
        .prints("Portable");
    assert!(!listed.warns("Good does not match").out.contains("Good"));
    machine
        .run(&["run", "--only", "nothing", "--", "true"])
        .status(2)
        .warns("no platform with a device matches");
}

#[test]
fn run_hides_a_second_registration_and_cannot_hide_half_a_driver() {
    let mixed = report(&[
        platform("Hollow", &[]),
        platform("Full", &[gpu("Card", json!({}))]),
    ]);
    let machine = Machine::new().fake("mixed", &mixed, &[]);
    machine.write(
        "vendors/second.icd",
        read(machine.path("vendors/mixed.icd")),
    );
    machine
        .run(&["run", "--", "true"])
        .ok()
        .warns("Hollow stays visible")
        .warns("it is registered twice")
        .never("nothing to hide");
}
