//! `replay`: the driver that a report becomes.

mod filling;
mod own_files;

use serde_json::{Value, json};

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
fn a_default_platform_of_this_machine_is_unset_and_that_is_said() {
    let is_unset = r#"test -z "$OCL_ICD_DEFAULT_PLATFORM""#;
    with_report()
        .variable("OCL_ICD_DEFAULT_PLATFORM", "3")
        .run(&["replay", "r.json", "--", "sh", "-c", is_unset])
        .ok()
        .warns("unsetting OCL_ICD_DEFAULT_PLATFORM");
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

/// Replays one device to `driver-manners.c`, and gives what that prints.
fn manners(device: Value, faults: &[&str], arguments: &[&str]) -> String {
    let reported = report(&[platform("Acme", &[device])]);
    let machine = Machine::new().file("r.json", reported.to_string());
    let program = machine.compile("manners", &read(fixture("driver-manners.c")), &[]);
    let words = [&["replay", "r.json"], faults, &["--", &program], arguments].concat();
    machine.run(&words).ok().out.trim_end().to_owned()
}

fn card() -> Value {
    gpu("Card", json!({}))
}

/// A card on which the reporting tool's test kernel failed.
fn card_that_failed(step: &str, code: i32) -> Value {
    const QUERY: &str = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
    let mut card = gpu("Card", json!({QUERY: null}));
    card["errors"] = json!({QUERY: code});
    card["error_steps"] = json!({QUERY: step});
    card
}

#[test]
fn an_events_callbacks_are_called_when_it_has_ended_and_no_sooner() {
    assert_eq!(
        manners(card(), &[], &["events"]),
        "marker:1 marker:0 set gate:0 follower:0 set gate:-7 follower:-7 free:1"
    );
}

#[test]
fn a_builds_callback_is_called_however_the_build_went() {
    let builds = |device, faults| manners(device, faults, &["builds"]);
    assert_eq!(builds(card(), &[]), "build:0 compile:0 link:0");
    let failures = [
        "--fault=clBuildProgram=-11",
        "--fault=clCompileProgram=-15",
        "--fault=clLinkProgram=-17",
    ];
    assert_eq!(builds(card(), &failures), "build:-2 compile:-2 link:-2");
    let recorded = card_that_failed("build-program", -6);
    assert_eq!(builds(recorded, &[]), "build:-2 compile:0 link:0");
    let never_begun = ["--fault=clBuildProgram=CL_INVALID_PROGRAM"];
    assert_eq!(builds(card(), &never_begun), "compile:0 link:0");
}

#[test]
fn destructors_wait_for_the_last_holder_and_come_in_reverse() {
    let seen = manners(card(), &[], &["destructors"]);
    assert_eq!(seen, "program last second first context");
}

#[test]
fn each_kind_of_memory_is_held_to_the_reported_limits() {
    let limits = json!({
        "CL_DEVICE_IMAGE2D_MAX_WIDTH": 4096,
        "CL_DEVICE_IMAGE2D_MAX_HEIGHT": 4096,
    });
    let seen = manners(gpu("Card", limits), &[], &["sizes"]);
    assert_eq!(seen, "-61 0 -40 -40 -4 1 1 1");
}

#[test]
fn a_map_that_the_host_has_no_room_for_fails() {
    let vast = gpu("Card", json!({"CL_DEVICE_MAX_MEM_ALLOC_SIZE": 1u64 << 60}));
    assert_eq!(manners(vast, &[], &["map"]), "-12");
}

#[test]
fn a_query_of_another_kind_is_refused() {
    assert_eq!(manners(card(), &[], &["kinds"]), "0 -30 -30 -30 -30");
}

#[test]
fn another_drivers_handle_is_not_taken_for_ones_own() {
    let machine = Machine::new()
        .fake("one", &simple("One"), &[])
        .fake("two", &simple("Two"), &[]);
    let program = machine.compile("manners", &read(fixture("driver-manners.c")), &[]);
    assert_eq!(machine.program(&program, &["foreign"]).ok().out, "-33 -33 ");
}

#[test]
fn a_recorded_failure_of_a_context_is_met_in_both_ways_of_making_one() {
    let broken = card_that_failed("create-context", -5);
    assert_eq!(manners(broken, &[], &["from-type"]), "-5");
}

#[test]
fn only_a_kernels_own_declaration_gives_its_arguments() {
    const SOURCE: &str = r#"
        // kernel void add(int a, int b)
        /* add(1, 2, 3, 4) */
        #define TWICE(x) add(x, \
            x)
        kernel void vec_add(int a, int b, int c) { printf("} add(1, 2)"); none(1, 2); }
        #if 0
        kernel void add(int a, int b, int c, int d, int e) {}
        #endif
        __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void add (int a /* , b */) {}
        kernel void none(void) {}
        KERNEL void hidden(ALIGNED(4, 8) int a, int b) {}
        kernel void optional(int a
        #ifdef WIDE
            , int b
        #elif defined(WIDER)
            , int b, int c
        #else
            , int b, int c, int d
        #endif
        ) {}
    "#;
    let kernels = |options, names: &[&str]| {
        manners(
            card(),
            &[],
            &[&["kernels", SOURCE, options], names].concat(),
        )
    };
    assert_eq!(
        kernels("", &["add", "vec_add", "none", "hidden", "optional"]),
        "add:1 vec_add:3 none:0 hidden:2 optional:4"
    );
    assert_eq!(kernels("-w -DWIDE=1", &["optional"]), "optional:2");
    assert_eq!(kernels("-D WIDER", &["optional"]), "optional:3");
}

#[test]
fn a_guess_at_a_kernels_arguments_is_admitted_once_and_refuses_nothing() {
    let machine = with_report();
    let program = machine.compile("manners", &read(fixture("driver-manners.c")), &[]);
    for (source, options, admissions) in [
        ("#define N 4\nkernel void k(int a) { a = N; }", "", 0),
        (
            "#ifdef X\n#if Y > 1\n#endif\n#endif\nkernel void k(void) {}",
            "",
            0,
        ),
        ("#define A int a, int b\nkernel void k(A) {}", "", 1),
        ("kernel void k(int a MORE) {}", "-DMORE=,int*b", 1),
        ("#define MAKE(n) kernel void n(int a) {}\nMAKE(k)", "", 1),
        ("#include <list.h>\nkernel void k(LIST(a)) {}", "", 1),
        (
            "kernel void k(int a\n#if N > 1\n, int b\n#endif\n) {}",
            "",
            1,
        ),
    ] {
        let command = [program.as_str(), "kernels", source, options, "k", "k"];
        let said = machine
            .run(&[&["replay", "r.json", "--"], &command[..]].concat())
            .ok()
            .err;
        assert_eq!(said.matches("is a guess").count(), admissions, "{source}");
    }

    let hidden = machine.write(
        "k.cl",
        "#define MAKE(n) kernel void n(int a) {}\nMAKE(encrypt)",
    );
    machine
        .run(&[
            "replay",
            "r.json",
            "--",
            &mistakes(&machine),
            "file",
            &hidden,
        ])
        .warns("the kernel launch fails");
}

#[test]
fn a_recorded_error_is_met_at_the_step_at_which_it_was_recorded() {
    let mut card = gpu("Card", json!({"CL_DEVICE_VERSION": "OpenCL 3.0 Acme"}));
    card["errors"] = json!({
        "CL_DEVICE_BUILT_IN_KERNELS": -30,
        "CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION": -30,
        "CL_DEVICE_OPENCL_C_FEATURES": -5,
    });
    card["error_steps"] = json!({
        "CL_DEVICE_BUILT_IN_KERNELS": "value",
        "CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION": "value",
    });
    Machine::new()
        .file("r.json", report(&[platform("Acme", &[card])]).to_string())
        .run(&["replay", "r.json", "--", "clinfo"])
        .prints("get CL_DEVICE_BUILT_IN_KERNELS : error -30")
        .prints("get CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION : error -30")
        .prints("get number of CL_DEVICE_OPENCL_C_FEATURES : error -5");
}

#[test]
fn the_loader_does_not_sort_replayed_platforms() {
    let reported = report(&[
        platform("Processor", &[gpu("Core", json!({"CL_DEVICE_TYPE": 2}))]),
        platform("Single", &[card()]),
        platform("Double", &[card(), card()]),
    ]);
    Machine::new()
        .variable("OCL_ICD_PLATFORM_SORT", "devices")
        .file("r.json", reported.to_string())
        .run(&["replay", "r.json", "--", "clinfo", "-l"])
        .prints("#0: Processor")
        .prints("#1: Single")
        .prints("#2: Double");
}

const INSTALL: [&str; 4] = ["replay", "r.json", "--install", "x.icd"];
const DRIVER_FILES: [&str; 3] = ["x.icd", "x.so", "x.so.script"];

#[test]
fn install_leaves_a_file_that_clscope_did_not_write() {
    for name in DRIVER_FILES {
        for is_among_own_files in [false, true] {
            let machine = with_report();
            if is_among_own_files {
                machine.run(&INSTALL).ok();
            }
            let path = machine.write(name, "mine\n");
            machine
                .run(&INSTALL)
                .status(2)
                .warns(&path)
                .warns("--force");
            assert_eq!(read(&path), "mine\n");
            let exists = |name: &&str| std::fs::exists(machine.path(name)).unwrap();
            assert_eq!(DRIVER_FILES.iter().all(exists), is_among_own_files);

            machine.run(&[&INSTALL[..], &["--force"]].concat()).ok();
            assert_ne!(std::fs::read(&path).unwrap(), b"mine\n");
        }
    }
}

#[test]
fn install_replaces_its_own_files_of_any_release_and_in_any_place() {
    let machine = with_report();
    machine.run(&INSTALL).ok();
    machine.run(&INSTALL).ok();
    machine.write("x.icd", "/moved/away/x.so\n");
    machine.write("x.so.script", "platform\ndevice\nvalue-error 4193 -30\n");
    machine.write(
        "x.so",
        "\x7fELF clscope: the kernel launch fails because this device is replayed from a report \
         and computes nothing",
    );
    machine.run(&INSTALL).ok();
    assert_eq!(read(machine.path("x.icd")), machine.path("x.so\n"));
}
