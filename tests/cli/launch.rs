//! `run` and `replay`, and what they share with `trace`.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::support::*;

/// Compiles the program that makes the mistake that its argument names.
pub fn mistakes(machine: &Machine) -> String {
    machine.compile("mistakes", &read(fixture("mistakes.c")), &[])
}

/// A machine with one sound driver, and with the report `r.json` of another.
fn with_report() -> Machine {
    Machine::new()
        .fake("good", &simple("Good"), &[])
        .file("r.json", simple("Reported").to_string())
}

/// The commands that start a program, up to the program's name.
const LAUNCHERS: [&[&str]; 3] = [
    &["run", "--"],
    &["replay", "r.json", "--"],
    &["trace", "--"],
];

#[test]
fn streams_and_statuses_pass_through() {
    let machine = with_report();
    for launcher in LAUNCHERS {
        let output = machine
            .feed(&[launcher, &["sh", "-c", "cat; exit 7"]].concat(), "typed")
            .status(7);
        assert_eq!(output.out, "typed");
        machine
            .run(&[launcher, &["sh", "-c", "kill -SEGV $$"]].concat())
            .status(139);
        machine
            .run(&[launcher, &["no-such-program"]].concat())
            .status(127)
            .warns("cannot start no-such-program");
    }
}

/// Whom a signal is sent to.
#[derive(Clone, Copy)]
enum Target {
    Clscope,
    /// As a terminal sends Ctrl-C.
    ProcessGroup,
}

/// The janitor is started last, so it shows that clscope is ready for a signal.
fn is_janitor(process: &Path) -> bool {
    let command_line = std::fs::read_to_string(process.join("cmdline"));
    command_line.is_ok_and(|line| line.contains("janitor"))
}

/// Signals a launcher whose program sleeps, and gives its exit code once nothing is left of either.
fn code_after_signal(launcher: &[&str], signal: &str, target: Target) -> Option<i32> {
    let machine = with_report();
    let mut clscope = machine
        .command("env")
        .args(["--default-signal", CLSCOPE])
        .args(launcher)
        .args(["sleep", "600"])
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .unwrap();
    eventually("the program runs", || {
        machine
            .processes()
            .iter()
            .any(|process| is_janitor(process))
    });
    let kill = match target {
        Target::Clscope => format!("kill -{signal} {}", clscope.id()),
        Target::ProcessGroup => format!("kill -{signal} -{}", clscope.id()),
    };
    machine.program("sh", &["-c", &kill]).ok();
    let code = clscope.wait().unwrap().code();
    eventually("all is gone", || {
        machine.processes().is_empty() && machine.leftovers().is_empty()
    });
    code
}

#[test]
fn signals_reach_the_program_and_nothing_is_left() {
    for launcher in LAUNCHERS {
        let code = |signal, target| code_after_signal(launcher, signal, target);
        assert_eq!(code("TERM", Target::Clscope), Some(143));
        assert_eq!(code("INT", Target::ProcessGroup), Some(130));
        assert_eq!(code("KILL", Target::Clscope), None);
    }
}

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

#[test]
fn replay_keeps_the_order_and_the_empty_platform() {
    let reported = report(&[
        platform("Hollow", &[]),
        platform("Full", &[gpu("Card", json!({}))]),
    ]);
    let machine = Machine::new()
        .real(POCL)
        .file("r.json", reported.to_string());
    machine
        .run(&["replay", "r.json", "--", "clinfo", "-l"])
        .ok()
        .prints("#0: Hollow")
        .prints("#1: Full")
        .never("Portable");
    machine
        .run(&["replay", "r.json", "--", &mistakes(&machine), "first-empty"])
        .status(4);
}

#[test]
fn clinfo_under_a_replay_of_its_own_output_prints_the_same_device() {
    let machine = Machine::new().real(POCL);
    let original = machine.program("clinfo", &[]).ok().out;
    let replayed = machine
        .feed(&["replay", "-", "--", "clinfo"], &original)
        .ok()
        .out;
    assert_eq!(words_on_devices(&replayed), words_on_devices(&original));
}

/// clinfo's output up to its section on the NULL platform, whatever the widths of its columns.
fn words_on_devices(output: &str) -> Vec<&str> {
    let devices = output.split("NULL platform").next().unwrap();
    devices.split(' ').filter(|word| !word.is_empty()).collect()
}

#[test]
fn a_bare_list_is_filled_in_for_real_programs() {
    let card = gpu("Card", json!({"CL_DEVICE_EXTENSIONS": null}));
    let machine = Machine::new()
        .file("r.txt", "Platform #0: Acme\n `-- Device #0: Rocket 9\n")
        .file("r.json", report(&[platform("Acme", &[card])]).to_string());
    let script = "import pyopencl as cl; print(cl.create_some_context(False).devices[0].name)";
    machine
        .run(&["replay", "r.txt", "--", "/usr/bin/python3", "-c", script])
        .ok()
        .prints("Rocket 9")
        .warns("filled in");
    machine
        .run(&["replay", "r.txt", "--", "hashcat", "-I"])
        .ok()
        .prints("Rocket 9");
    machine
        .run(&["replay", "r.json", "--", "hashcat", "-I"])
        .ok()
        .prints("8106 MB");
}

#[test]
fn replay_computes_nothing_and_plants_faults() {
    let machine = with_report();
    let program = mistakes(&machine);
    machine
        .run(&["replay", "r.json", "--", &program, "none"])
        .status(1)
        .warns("replay");
    let with_fault =
        |fault| machine.run(&["replay", "r.json", "--fault", fault, "--", &program, "none"]);
    with_fault("clCreateContext=-5").status(5);
    with_fault("clBuildProgram=crash").status(139);
}

#[test]
fn replay_refuses_more_memory_than_there_is() {
    let machine = with_report();
    machine
        .run(&["replay", "r.json", "--", &mistakes(&machine), "huge-svm"])
        .ok();
}

#[test]
fn a_retain_that_a_planted_fault_lets_succeed_keeps_its_object_alive() {
    // Had the first buffer been freed, the second would take its place.
    const RETAINS_AND_RELEASES: &str = r#"
#include <CL/cl.h>
int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    size_t size = 0;
    clGetPlatformIDs(1, &platform, 0);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
    cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
    cl_mem first = clCreateBuffer(context, 0, 16, 0, 0);
    clRetainMemObject(first);
    clReleaseMemObject(first);
    clCreateBuffer(context, 0, 32, 0, 0);
    clGetMemObjectInfo(first, CL_MEM_SIZE, sizeof size, &size, 0);
    return size;
}"#;
    let machine = with_report();
    let program = machine.compile("retainer", RETAINS_AND_RELEASES, &[]);
    let fault = "--fault=clRetainMemObject=0";
    machine
        .run(&["replay", "r.json", fault, "--", &program])
        .status(16);
}
