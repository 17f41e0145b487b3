//! A healthy device beside a driver that misbehaves, through the real loader.

use serde_json::{Value, json};

use crate::support::*;

const TIMEOUT: &str = "--timeout=2";

fn beside_a_healthy_driver(faults: &[&str]) -> Machine {
    Machine::new()
        .fake("good", &simple("Healthy"), &[])
        .fake("bad", &simple("Sick"), faults)
}

fn device<'a>(snapshot: &'a Value, platform: &str) -> &'a Value {
    let platforms = snapshot["platforms"].as_array().unwrap();
    &platforms
        .iter()
        .find(|found| found["properties"]["CL_PLATFORM_NAME"] == platform)
        .unwrap()["devices"][0]
}

#[track_caller]
fn assert_healthy_is_whole(snapshot: &Value) {
    let healthy = &device(snapshot, "Healthy")["properties"];
    assert_eq!(
        healthy,
        &simple("Healthy")["platforms"][0]["devices"][0]["properties"]
    );
}

fn survives(action: &str, said: &str) {
    let places = [
        ("load", "dlopen"),
        ("clGetPlatformIDs", "clIcdGetPlatformIDsKHR"),
        ("clGetDeviceIDs", "clGetDeviceIDs"),
        (
            "clGetPlatformInfo:CL_PLATFORM_EXTENSIONS",
            "clGetPlatformInfo(CL_PLATFORM_EXTENSIONS)",
        ),
        (
            "clGetDeviceInfo:CL_DEVICE_MAX_COMPUTE_UNITS",
            "clGetDeviceInfo(CL_DEVICE_MAX_COMPUTE_UNITS)",
        ),
        ("clCreateContext", "clCreateContext"),
        ("clBuildProgram", "clBuildProgram"),
    ];
    std::thread::scope(|scope| {
        for (place, call) in places {
            scope.spawn(move || {
                let machine = beside_a_healthy_driver(&[&format!("{place}={action}")]);
                let output = machine
                    .run(&["snapshot", TIMEOUT])
                    .ok()
                    .warns(&format!("bad.icd) {said} in {call}"));
                assert!(!output.err.contains("good"), "{}", output.err);
                assert_healthy_is_whole(&output.json());
                eventually("the workers end", || machine.processes().is_empty());
            });
        }
    });
}

#[test]
fn a_crash_anywhere() {
    survives("crash", "crashed with SIGSEGV");
}

#[test]
fn an_exit_anywhere() {
    survives("exit:0", "ended the process with status 0");
}

#[test]
fn a_hang_anywhere() {
    survives("hang", "hung for 2 s");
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

#[test]
fn nonsense_leaves_every_layout_whole() {
    let name = |bytes: &str| format!("clGetDeviceInfo:CL_DEVICE_NAME=bytes:{bytes}");
    let cases = [
        (
            "exit=crash".into(),
            "/properties/CL_DEVICE_NAME",
            json!("Sick"),
        ),
        (
            "clGetDeviceInfo=print:noise".into(),
            "/properties/CL_DEVICE_NAME",
            json!("Sick"),
        ),
        (
            "clGetDeviceIDs=claim:0xCCCCCCCC".into(),
            "/properties/CL_DEVICE_NAME",
            json!("Sick"),
        ),
        (
            "clGetDeviceInfo:CL_DEVICE_NAME=claim:0x400000000000".into(),
            "/unanswered/CL_DEVICE_NAME",
            json!("the driver claims an answer of 70368744177664 bytes"),
        ),
        (
            "clGetDeviceInfo:CL_DEVICE_ADDRESS_BITS=bytes:4000000000000000".into(),
            "/wrong_sizes/CL_DEVICE_ADDRESS_BITS",
            json!(8),
        ),
        (
            name("414243"),
            "/malformed/CL_DEVICE_NAME",
            json!("not terminated"),
        ),
        (
            name("41ff00"),
            "/properties/CL_DEVICE_NAME",
            json!("A\u{fffd}"),
        ),
        (
            name("1b5b324ac29b0a00"),
            "/properties/CL_DEVICE_NAME",
            json!("\x1b[2J\u{9b}\n"),
        ),
        (
            "clGetDeviceInfo:CL_DEVICE_VENDOR=12345".into(),
            "/errors/CL_DEVICE_VENDOR",
            json!(12345),
        ),
    ];
    for (fault, pointer, expected) in cases {
        let machine = beside_a_healthy_driver(&[&fault]);
        let snapshot = machine.run(&["snapshot"]).ok().json();
        assert_healthy_is_whole(&snapshot);
        assert_eq!(
            device(&snapshot, "Sick").pointer(pointer),
            Some(&expected),
            "{fault}"
        );
        assert_eq!(
            machine.run(&["info", "--json"]).json()["devices"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
        for arguments in [
            &[][..],
            &["info"],
            &["info", "--raw"],
            &["info", "-l"],
            &["info", "--json"],
            &["snapshot"],
        ] {
            let output = machine
                .run(arguments)
                .ok()
                .prints("Healthy")
                .never("\x1b")
                .never("\u{9b}");
            assert!(arguments == ["snapshot"] || !output.out.contains("noise"));
        }
    }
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
    let devices = snapshot["platforms"][0]["devices"].as_array().unwrap();
    assert!(
        devices.iter().all(
            |device| device["properties"]["CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"] == 32
        )
    );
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

#[test]
fn killing_clscope_leaves_no_worker() {
    for signal in ["-INT", "-KILL"] {
        let machine = beside_a_healthy_driver(&["clGetDeviceInfo=hang"]);
        // A shell starts background jobs with SIGINT ignored, and the tests may be one.
        let mut child = machine
            .command("env")
            .args(["--default-signal", CLSCOPE])
            .spawn()
            .unwrap();
        eventually("a worker starts", || machine.processes().len() >= 2);
        Machine::new()
            .program("kill", &[signal, &child.id().to_string()])
            .ok();
        assert!(!child.wait().unwrap().success());
        eventually("the worker ends", || machine.processes().is_empty());
    }
}
