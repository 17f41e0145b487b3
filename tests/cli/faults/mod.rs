//! A healthy device beside a driver that misbehaves, through the real loader.

mod blame;

use std::process::Child;

use serde_json::{Value, json};

use crate::support::*;

const TIMEOUT: &str = "--timeout=2";

fn beside_a_healthy_driver(faults: &[&str]) -> Machine {
    Machine::new()
        .fake("good", &simple("Healthy"), &[])
        .fake("bad", &simple("Sick"), faults)
}

/// The first device of the platform with this name.
fn device<'a>(snapshot: &'a Value, platform_name: &str) -> &'a Value {
    let mut platforms = snapshot["platforms"].as_array().unwrap().iter();
    let named = platforms.find(|found| found["properties"]["CL_PLATFORM_NAME"] == platform_name);
    &named.unwrap()["devices"][0]
}

#[track_caller]
fn assert_healthy_is_whole(snapshot: &Value) {
    let healthy = &device(snapshot, "Healthy")["properties"];
    assert_eq!(
        healthy,
        &simple("Healthy")["platforms"][0]["devices"][0]["properties"]
    );
}

/// Where a fault can be planted, and the call that clscope should then name.
#[rustfmt::skip]
const PLACES: [(&str, &str); 7] = [
    ("load", "dlopen"),
    ("clGetPlatformIDs", "clIcdGetPlatformIDsKHR"),
    ("clGetDeviceIDs", "clGetDeviceIDs"),
    ("clGetPlatformInfo:CL_PLATFORM_EXTENSIONS", "clGetPlatformInfo(CL_PLATFORM_EXTENSIONS)"),
    ("clGetDeviceInfo:CL_DEVICE_MAX_COMPUTE_UNITS", "clGetDeviceInfo(CL_DEVICE_MAX_COMPUTE_UNITS)"),
    ("clCreateContext", "clCreateContext"),
    ("clBuildProgram", "clBuildProgram"),
];

/// Plants the action in each place, side by side, since a hang takes its time.
fn assert_survives_anywhere(action: &str, ending: &str) {
    std::thread::scope(|scope| {
        for (place, call) in PLACES {
            let fault = format!("{place}={action}");
            let warning = format!("bad.icd) {ending} in {call}");
            scope.spawn(move || assert_survives(&fault, &warning));
        }
    });
}

fn assert_survives(fault: &str, warning: &str) {
    let machine = beside_a_healthy_driver(&[fault]);
    let output = machine.run(&["snapshot", TIMEOUT]).ok().warns(warning);
    assert!(!output.err.contains("good"), "{}", output.err);
    assert_healthy_is_whole(&output.json());
    eventually("the workers end", || machine.processes().is_empty());
}

#[test]
fn a_crash_anywhere() {
    assert_survives_anywhere("crash", "crashed with SIGSEGV");
}

#[test]
fn an_exit_anywhere() {
    assert_survives_anywhere("exit:0", "ended the process with status 0");
}

#[test]
fn a_hang_anywhere() {
    assert_survives_anywhere("hang", "hung for 2 s");
}

#[test]
fn a_fatal_query_costs_only_that_query() {
    let machine = beside_a_healthy_driver(&["clGetDeviceInfo:CL_DEVICE_MAX_COMPUTE_UNITS=abort"]);
    let snapshot = machine.run(&["snapshot"]).json();
    let sick = device(&snapshot, "Sick");
    assert_eq!(sick["properties"].get("CL_DEVICE_MAX_COMPUTE_UNITS"), None);
    assert_eq!(sick["properties"]["CL_DEVICE_MAX_CLOCK_FREQUENCY"], 1400);
    machine
        .run(&["info"])
        .ok()
        .prints("get CL_DEVICE_MAX_COMPUTE_UNITS : the driver crashed with SIGABRT");
}

#[test]
fn a_driver_is_given_up_after_two_hangs() {
    let output = beside_a_healthy_driver(&["clGetDeviceInfo=hang"])
        .run(&["snapshot", TIMEOUT])
        .warns("nothing more was asked");
    assert_eq!(output.json()["faults"].as_array().unwrap().len(), 2);
    assert_healthy_is_whole(&output.json());
}

/// Plants the fault, and checks what the snapshot then holds at `pointer` below the sick device.
#[track_caller]
fn assert_recorded(fault: &str, pointer: &str, expected: Value) {
    let machine = beside_a_healthy_driver(&[fault]);
    let snapshot = machine.run(&["snapshot"]).ok().json();
    assert_healthy_is_whole(&snapshot);
    assert_eq!(device(&snapshot, "Sick").pointer(pointer), Some(&expected));
    assert_every_layout_is_whole(&machine);
}

#[track_caller]
fn assert_every_layout_is_whole(machine: &Machine) {
    let listing = machine.run(&["info", "--json"]).json();
    assert_eq!(listing["devices"].as_array().unwrap().len(), 2);
    let commands = [
        "",
        "info",
        "info --raw",
        "info -l",
        "info --json",
        "snapshot",
    ];
    for command in commands {
        let arguments: Vec<_> = command.split_whitespace().collect();
        let output = machine.run(&arguments).ok().prints("Healthy");
        let output = output.never("\x1b").never("\u{9b}");
        // Only a snapshot keeps what drivers print.
        assert!(command == "snapshot" || !output.out.contains("noise"));
    }
}

#[test]
fn misbehaviour_beside_the_answers_leaves_them_whole() {
    for fault in [
        "exit=crash",
        "clGetDeviceInfo=print:noise",
        "clGetDeviceIDs=claim:0xCCCCCCCC",
    ] {
        assert_recorded(fault, "/properties/CL_DEVICE_NAME", json!("Sick"));
    }
}

#[test]
fn a_wrong_size_or_code_is_recorded() {
    assert_recorded(
        "clGetDeviceInfo:CL_DEVICE_NAME=claim:0x400000000000",
        "/unanswered/CL_DEVICE_NAME",
        json!("the driver claims an answer of 70368744177664 bytes"),
    );
    assert_recorded(
        "clGetDeviceInfo:CL_DEVICE_ADDRESS_BITS=bytes:4000000000000000",
        "/wrong_sizes/CL_DEVICE_ADDRESS_BITS",
        json!(8),
    );
    assert_recorded(
        "clGetDeviceInfo:CL_DEVICE_VENDOR=12345",
        "/errors/CL_DEVICE_VENDOR",
        json!(12345),
    );
}

#[test]
fn a_broken_or_hostile_name_is_recorded() {
    let name_of = |bytes: &str| format!("clGetDeviceInfo:CL_DEVICE_NAME=bytes:{bytes}");
    assert_recorded(
        &name_of("414243"),
        "/malformed/CL_DEVICE_NAME",
        json!("not terminated"),
    );
    assert_recorded(
        &name_of("41ff00"),
        "/properties/CL_DEVICE_NAME",
        json!("A\u{fffd}"),
    );
    assert_recorded(
        &name_of("1b5b324ac29b0a00"),
        "/properties/CL_DEVICE_NAME",
        json!("\x1b[2J\u{9b}\n"),
    );
}

#[test]
fn a_driver_that_is_not_thread_safe_is_asked_again_serially() {
    let four = report(&[platform("Racy", &vec![gpu("Racy", json!({})); 4])]);
    let snapshot = Machine::new()
        .fake("racy", &four, &["clCreateContext=race"])
        .run(&["snapshot"])
        .warns("side by side")
        .json();
    assert_eq!(snapshot.get("faults"), None);
    for device in snapshot["platforms"][0]["devices"].as_array().unwrap() {
        let multiple = &device["properties"]["CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"];
        assert_eq!(multiple, 32);
    }
}

/// A layer that changes the first sum that its process reads back, and no later one.
const SPOILS_ONE_READ: &str = r#"
#include <CL/cl_icd.h>
static cl_icd_dispatch layer, *driver;
static int is_spoilt;

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *into, cl_uint waits, const cl_event *list,
                          cl_event *event) {
    cl_int code = driver->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, into, waits,
                                              list, event);
    if (!__atomic_exchange_n(&is_spoilt, 1, __ATOMIC_SEQ_CST)) *(float *)into += 1;
    return code;
}

cl_int clGetLayerInfo(cl_uint query, size_t size, cl_uint *api_version, size_t *size_out) {
    if (api_version) *api_version = 100;
    if (size_out) *size_out = sizeof *api_version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint slots, cl_icd_dispatch *next, cl_uint *slots_out,
                   cl_icd_dispatch **table) {
    driver = next;
    layer.clEnqueueReadBuffer = read_buffer;
    *slots_out = sizeof layer / sizeof(void *);
    *table = &layer;
    return CL_SUCCESS;
}
"#;

#[test]
fn a_wrong_sum_beside_another_device_stays_a_finding() {
    let machine = Machine::new()
        .real(POCL)
        .variable("POCL_DEVICES", "pthread pthread")
        .variable("OPENCL_LAYERS", "{}/spoiler.so");
    machine.compile("spoiler.so", SPOILS_ONE_READ, &[]);
    let output = machine.run(&["doctor", "--json"]).status(1);
    let output = output.prints("wrong-results");
    assert_eq!(output.out.matches("1 of 256 sums are wrong").count(), 1);
}

#[test]
fn the_overview_makes_no_context() {
    beside_a_healthy_driver(&["clCreateContext=crash", "clCreateContextFromType=crash"])
        .run(&[])
        .ok()
        .never("crashed");
}

#[test]
fn a_driver_that_the_loader_drops_is_named() {
    let machine = beside_a_healthy_driver(&[]).file("vendors/gone.icd", "libgone.so.1\n");
    machine
        .run(&[])
        .ok()
        .prints("Healthy")
        .warns("gone.icd) does not load: libgone.so.1: cannot open");
}

/// Starts clscope on a machine whose driver hangs, and waits for this many workers.
fn start_hanging(machine: &Machine, arguments: &[&str], workers: usize) -> Child {
    // A shell starts background jobs with SIGINT ignored, and the tests may be one.
    let mut command = machine.command("env");
    command.args(["--default-signal", CLSCOPE]).args(arguments);
    let clscope = command.spawn().unwrap();
    eventually("the workers start", || machine.processes().len() > workers);
    clscope
}

#[track_caller]
fn kill_and_expect_no_worker(machine: &Machine, mut clscope: Child, signal: &str) {
    let pid = clscope.id().to_string();
    Machine::new().program("kill", &[signal, &pid]).ok();
    assert!(!clscope.wait().unwrap().success());
    eventually("the workers end", || machine.processes().is_empty());
}

#[test]
fn killing_clscope_leaves_no_worker() {
    let machine = beside_a_healthy_driver(&["clGetDeviceInfo=hang"]);
    for signal in ["-INT", "-KILL"] {
        let overview = start_hanging(&machine, &[], 1);
        kill_and_expect_no_worker(&machine, overview, signal);
        // Its first worker is forked, and those for each driver alone are not.
        let doctor = start_hanging(&machine, &["doctor"], 2);
        kill_and_expect_no_worker(&machine, doctor, signal);
    }
}

#[test]
fn the_first_worker_starts_without_loading_clscope_again() {
    let machine = beside_a_healthy_driver(&[]).variable("LD_DEBUG", "files");
    let output = machine.run(&["info", "-l"]).ok().prints("Healthy");
    // The worker's output is relayed, so the dynamic linker is heard from both processes.
    let output = output.warns("good.so");
    assert_eq!(output.err.matches("transferring control").count(), 1);
}

#[test]
fn a_library_that_cannot_be_preloaded_is_in_the_log() {
    let machine = beside_a_healthy_driver(&[]).variable("LD_PRELOAD", "/absent.so");
    let log = machine.run(&["snapshot"]).json()["log"].to_string();
    assert!(log.contains("cannot be preloaded"), "{log}");
}

#[test]
fn a_platform_that_refuses_every_job_is_not_asked_for_each_again() {
    const DEVICES: usize = 100;
    let many = report(&[platform("Many", &vec![gpu("Many", json!({})); DEVICES])]);
    let faults = ["clBuildProgram=print:attempt", "clCreateKernel=-5"];
    let snapshot = Machine::new()
        .fake("many", &many, &faults)
        .run(&["snapshot"])
        .json();
    let attempts = snapshot["log"].to_string().matches("attempt").count();
    assert_eq!(attempts, DEVICES + 16);
}

#[test]
fn the_null_platforms_rows_do_not_depend_on_which_thread_crashed_first() {
    let faults = ["clCreateContext=slow:200", "clCreateContext=crash"];
    let machine = Machine::new().fake("bad", &simple("Sick"), &faults);
    let snapshot = machine.run(&["snapshot"]).json();
    let contexts = &snapshot["null_platform"].as_array().unwrap()[2..];
    assert_eq!(contexts.len(), 7);
    assert!(
        contexts.iter().all(|row| row.get("code").is_none()),
        "{contexts:?}"
    );
}

#[test]
fn statuses_are_known_although_the_parent_ignores_sigchld() {
    let machine = beside_a_healthy_driver(&["clGetDeviceIDs=crash"]);
    let ignoring = |words: &[&str]| {
        machine.program("env", &[&["--ignore-signal=CHLD", CLSCOPE], words].concat())
    };
    ignoring(&[TIMEOUT])
        .ok()
        .warns("crashed with SIGSEGV")
        .never("hung");
    for launcher in ["run", "trace"] {
        let output = ignoring(&[launcher, "--", "env", "--list-signal-handling", "false"]);
        output.status(1).warns("CHLD");
    }
}

/// A layer that answers as ROCm does: with one figure, and with two where there is room.
const FREE_MEMORY_AS_ROCM: &str = r#"
static cl_int device_info(cl_device_id device, cl_uint query, size_t room, void *value,
                          size_t *size) {
    if (query != 0x4039) return driver->clGetDeviceInfo(device, query, room, value, size);
    size_t figures[] = {1000, 500}, given = room < sizeof figures ? 1 : 2;
    if (value) __builtin_memcpy(value, figures, given * sizeof(size_t));
    if (size) *size = given * sizeof(size_t);
    return CL_SUCCESS;
}
cl_int clGetLayerInfo"#;

#[test]
fn amds_free_memory_has_both_figures() {
    let amd = json!({"CL_DEVICE_EXTENSIONS": "cl_amd_device_attribute_query"});
    let machine = Machine::new()
        .fake("amd", &report(&[platform("AMD", &[gpu("Card", amd)])]), &[])
        .variable("OPENCL_LAYERS", "{}/layer.so");
    let layer = SPOILS_ONE_READ
        .replace("cl_int clGetLayerInfo", FREE_MEMORY_AS_ROCM)
        .replace(
            "clEnqueueReadBuffer = read_buffer",
            "clGetDeviceInfo = device_info",
        );
    machine.compile("layer.so", &layer, &[]);
    let snapshot = machine.run(&["snapshot"]).json();
    let free = &device(&snapshot, "AMD")["properties"]["CL_DEVICE_GLOBAL_FREE_MEMORY_AMD"];
    assert_eq!(free, &json!([1000, 500]));
}

#[test]
fn hashcats_numbers_come_from_the_loader_that_hashcat_opens() {
    let machine = beside_a_healthy_driver(&[]).variable("LD_LIBRARY_PATH", "{}/own");
    machine.compile(
        "own/libOpenCL.so",
        "int clGetPlatformIDs() { return -1001; }",
        &[],
    );
    machine.run(&["info", "--format", "john"]).prints("Healthy");
    machine
        .run(&["info", "--format", "hashcat"])
        .never("Healthy");
}
