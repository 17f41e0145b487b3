//! Crashes that happen during a healthy driver's call, and are not its doing.

use serde_json::Value;

use super::{SPOILS_ONE_READ, assert_healthy_is_whole};
use crate::support::*;

/// A driver with no platform, whose own thread crashes once `CUE` holds.
const CRASHES_IN_ITS_THREAD: &str = r#"
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
static void *crash(void *unused) {
    do usleep(400000); while (!(CUE));
    DEATH;
}
static int platforms(unsigned room, void *list, unsigned *count) {
    pthread_t thread;
    pthread_create(&thread, 0, crash, 0);
    return -1001;
}
void *clGetExtensionFunctionAddress(const char *name) { return platforms; }
"#;

/// The healthy driver is inside a call when the other's thread dies, and for long after.
fn beside_a_stray_thread(cue: &str, death: &str) -> Value {
    let slow = ["clGetDeviceInfo:CL_DEVICE_MAX_COMPUTE_UNITS=slow:1000"];
    let machine = Machine::new().fake("good", &simple("Healthy"), &slow);
    let cue = cue.replace("GOOD", &format!("{:?}", machine.path("vendors/good.so")));
    let flags = [&format!("-DCUE={cue}")[..], &format!("-DDEATH={death}")];
    let library = machine.compile("stray.so", CRASHES_IN_ITS_THREAD, &flags);
    let output = machine
        .file("vendors/stray.icd", library)
        .run(&["snapshot"]);
    output.ok().json()
}

#[test]
fn a_drivers_thread_is_not_taken_for_anothers_call() {
    for death in ["*(volatile int *)0 = 1", "_exit(3)"] {
        let snapshot = beside_a_stray_thread("1", death);
        let [fault] = &snapshot["faults"].as_array().unwrap()[..] else {
            panic!("{}", snapshot["faults"]);
        };
        assert!(fault["library"].as_str().unwrap().ends_with("stray.so"));
        assert_healthy_is_whole(&snapshot);
    }
}

#[test]
fn a_thread_that_crashes_only_in_company_is_blamed_on_no_driver() {
    let in_company = "dlopen(GOOD, RTLD_LAZY | RTLD_NOLOAD)";
    let snapshot = beside_a_stray_thread(in_company, "*(volatile int *)0 = 1");
    assert_eq!(snapshot["faults"][0]["call"], "a thread of its own");
    assert_eq!(snapshot["faults"][0].get("library"), None);
}

#[test]
fn a_layers_crash_is_not_the_drivers() {
    let machine = Machine::new()
        .real(POCL)
        .variable("OPENCL_LAYERS", "{}/layer.so");
    let crashing = SPOILS_ONE_READ.replace("*(float *)into += 1", "*(volatile int *)0 = 1");
    machine.compile("layer.so", &crashing, &[]);
    let output = machine.run(&["doctor"]).status(1).prints("icd-crashes");
    output.never("pocl.icd").never("libpocl");
}
