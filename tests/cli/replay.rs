//! `replay`: the driver that a report becomes.

use serde_json::json;

use crate::launch::{mistakes, with_report};
use crate::support::*;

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
