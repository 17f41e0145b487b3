//! `trace`, on real drivers and on the fake one.

mod blame;
mod channel;
mod files;

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::launch::mistakes;
use crate::support::*;

/// A mistake of `mistakes.c`, and part of what `trace` says of it.
#[rustfmt::skip]
const EXPLANATIONS: [(&str, &str); 10] = [
    ("group", "CL_INVALID_WORK_GROUP_SIZE: global size 1000 is not a multiple of local size 64."),
    ("large", "makes 1048576 work-items a group, and the device allows"),
    ("index", "CL_INVALID_ARG_INDEX: argument 5 of `blur`, which takes 1."),
    ("unset", "CL_INVALID_KERNEL_ARGS: argument 1 of `scale` was never set."),
    ("all-unset", "CL_INVALID_KERNEL_ARGS: argument 1 of `scale` was never set."),
    ("size", "argument 1 of `scale` was given 8 bytes"),
    ("huge", "is above the allocation limit"),
    ("outside", "4096 bytes at offset 8 lie outside mem1, which has 4096 bytes."),
    ("build", "undeclared_thing"),
    ("name", "no kernel `blurr`; it has blur, scale"),
];

/// The events of the timeline `t.json`.
fn timeline_events(machine: &Machine) -> Vec<Value> {
    let timeline: Value = serde_json::from_str(&read(machine.path("t.json"))).unwrap();
    timeline["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn common_mistakes_are_explained() {
    let machine = Machine::new().real(POCL).real(CLOVER);
    let program = mistakes(&machine);
    for (mistake, explanation) in EXPLANATIONS {
        let output = machine
            .run(&["trace", "-o", "log", "--", &program, mistake])
            .status(1);
        output.warns(explanation).never("CL_DEVICE_NOT_FOUND");
    }
}

#[test]
fn a_healthy_program_computes_the_same_and_is_not_blamed() {
    let machine = Machine::new().real(POCL).real(CLOVER);
    let program = mistakes(&machine);
    let output = machine
        .run(&[
            "trace",
            "--sync",
            "--timeline",
            "t.json",
            "--",
            &program,
            "none",
        ])
        .ok();
    assert_eq!(output.out, "3069\n");
    output
        .warns("kernel=kernel1:blur, work_dim=1")
        .warns("only while it looked for devices");
    let events = timeline_events(&machine);
    let is_launch = |event: &Value| event["name"] == "clEnqueueNDRangeKernel blur";
    assert!(events.iter().any(is_launch));
    machine
        .run(&["trace", "--errors", "--", &program, "none"])
        .ok()
        .warns("clGetDeviceIDs")
        .never("clFinish");
}

#[test]
fn the_verdict_follows_how_the_program_ended() {
    let machine = Machine::new().real(POCL).real(CLOVER);
    let program = mistakes(&machine);
    machine
        .run(&["trace", "--", &program, "abort"])
        .status(134)
        .warns("SIGABRT")
        .warns("No kernel was in flight");
    machine
        .run(&["trace", "--", &program, "first-empty"])
        .status(4)
        .warns("clscope run");
    let interrupted = format!("{program} first-empty; kill -PIPE $$");
    machine
        .run(&["trace", "--", "sh", "-c", &interrupted])
        .status(141)
        .never("clscope run");
    machine
        .run(&["trace", "--", "true"])
        .ok()
        .warns("No OpenCL call was seen");
}

#[test]
fn sync_does_not_wait_for_launches_that_a_user_event_holds_up() {
    let machine = Machine::new().real(POCL);
    let program = mistakes(&machine);
    let output = machine
        .run(&["trace", "--sync", "--", "timeout", "60", &program, "gated"])
        .ok();
    let (held_up, afterwards) = output.err.split_once("clSetUserEventStatus").unwrap();
    assert_eq!(held_up.matches("clFinish").count(), 0);
    // One for the last launch, and the program's own.
    assert_eq!(afterwards.matches("clFinish").count(), 2);
}

#[test]
fn every_thread_and_child_is_logged() {
    let machine = Machine::new().fake("gpu", &simple("Card"), &[]);
    let log = machine
        .run(&["trace", "--json", "--", &mistakes(&machine), "threads"])
        .ok()
        .err;
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let asked = lines
        .iter()
        .filter(|line| line["arguments"]["param_name"] == "CL_DEVICE_MAX_COMPUTE_UNITS");
    let threads: Vec<_> = asked
        .map(|line| (line["pid"].as_u64(), line["thread"].as_u64()))
        .collect();
    assert_eq!(threads.len(), 4000);
    assert_eq!(threads.iter().collect::<HashSet<_>>().len(), 8);
    assert_eq!(
        lines.last().unwrap()["summary"]["calls"],
        json!(lines.len() - 1)
    );
}

#[test]
fn a_late_error_leads_to_the_kernels_line() {
    let source = fixture("wide-store.cl");
    let late = Machine::new().fake(
        "gpu",
        &simple("Card"),
        &["clEnqueueNDRangeKernel=0", "clFinish=-9999"],
    );
    let output = late
        .run(&["trace", "--errors", "--", &mistakes(&late), "file", &source])
        .status(1);
    output
        .warns("-9999")
        .warns("Kernel in flight: `encrypt`")
        .warns("program1.cl:8");
}

#[test]
fn a_crash_leads_to_the_kernels_line() {
    let real = Machine::new().real(POCL);
    let wild = real.write(
        "wild.cl",
        "__kernel void encrypt(__global uint *io) {\n volatile uint a[4];\n a[FAR] = 1;\n}\n",
    );
    let output = real.run(&[
        "trace",
        "--errors",
        "--sync",
        "--",
        &mistakes(&real),
        "file",
        &wild,
        "-DFAR=(1L<<38) -cl-opt-disable",
    ]);
    output
        .status(139)
        .warns("SIGSEGV")
        .warns("Kernel in flight: `encrypt`")
        .warns("program1.cl:3");
}

#[test]
fn a_loader_without_layers_is_replaced() {
    let machine = Machine::new()
        .fake("gpu", &simple("Card"), &[])
        .variable("LD_LIBRARY_PATH", "{}/cuda");
    machine.compile(
        "cuda/libOpenCL.so.1",
        "int clGetPlatformIDs() { return -1001; }",
        &[],
    );
    machine
        .run(&["trace", "--", "clinfo", "-l"])
        .ok()
        .warns("has no layers")
        .warns("clGetPlatformIDs(")
        .prints("Card");
}

#[test]
fn a_loader_without_layers_is_replaced_where_only_the_unversioned_name_leads_to_it() {
    let machine = Machine::new()
        .real(POCL)
        .variable("LD_LIBRARY_PATH", "{}/cuda");
    machine.compile(
        "cuda/libOpenCL.so",
        "int clGetPlatformIDs() { return -1001; }",
        &[],
    );
    machine
        .run(&["trace", "--", "hashcat", "-I"])
        .warns("has no layers")
        .warns("clGetPlatformIDs(")
        .prints("Portable Computing Language");
}

#[test]
fn real_programs_are_followed() {
    let machine = Machine::new().real(POCL);
    let script = "import pyopencl as cl; cl.Buffer(cl.create_some_context(False), 1, 1 << 50)";
    machine
        .run(&["trace", "--errors", "--", "/usr/bin/python3", "-c", script])
        .status(1)
        .warns("above the allocation limit");
    machine
        .run(&["trace", "--", "hashcat", "-I"])
        .ok()
        .warns("CL_DEVICE_NAME");
    machine
        .run(&["trace", "-o", "log", "--", "clpeak", "--kernel-latency"])
        .ok()
        .prints("Kernel launch latency");
    assert!(read(machine.path("log")).contains("clEnqueueNDRangeKernel(queue=queue1"));
}

#[test]
fn a_blocking_read_ends_only_the_launches_that_it_waits_for() {
    let machine = Machine::new().real(POCL);
    let program = mistakes(&machine);
    for (mistake, said) in [
        ("read-abort", "No kernel was in flight"),
        ("unordered-read-abort", "Kernel in flight: `blur`"),
        ("unordered-barrier-read-abort", "No kernel was in flight"),
        ("unordered-wait-read-abort", "No kernel was in flight"),
    ] {
        machine
            .run(&["trace", "--errors", "--", &program, mistake])
            .status(134)
            .warns(said);
    }
}

#[test]
fn a_buffer_that_fails_only_at_its_first_use_is_named() {
    let faults = [
        "clGetDeviceInfo:CL_DEVICE_MAX_MEM_ALLOC_SIZE=bytes:0004000000000000",
        "clEnqueueNDRangeKernel=-4",
    ];
    let late = Machine::new().fake("gpu", &simple("Card"), &faults);
    let output = late
        .run(&["trace", "--errors", "--", &mistakes(&late), "none"])
        .status(1);
    output
        .warns("4096 bytes (4 KiB) is above the allocation limit of 1024")
        .warns("in clEnqueueNDRangeKernel");
}

#[test]
fn a_timeline_is_replaced_only_by_a_whole_one() {
    let machine = Machine::new().file("t.json", "earlier");
    let output = machine
        .run(&["trace", "--timeline", "t.json", "--", "cat", "t.json"])
        .ok();
    assert_eq!(output.out, "earlier");
    assert_eq!(timeline_events(&machine)[0]["name"], "trace_end");
    machine
        .run(&["trace", "--timeline", "none/t.json", "--", "echo", "ran"])
        .status(2)
        .warns("none/t.json")
        .never("ran");
}
