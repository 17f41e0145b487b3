//! `trace`, `profile` and `sanitize` with `replay --on`.

use super::*;

const REPLAY: &str = "replay old.json --on pthread";

/// PoCL, and the report of an AMD card with OpenCL 1.1, groups of 128 and no doubles.
fn with_old_card() -> Machine {
    let card = gpu(
        "Oldie",
        json!({
            "CL_DEVICE_VERSION": "OpenCL 1.1 AMD-APP (831.4)",
            "CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 1.1",
            "CL_DEVICE_EXTENSIONS": "cl_khr_icd cl_amd_device_attribute_query",
            "CL_DEVICE_MAX_WORK_GROUP_SIZE": 128,
            "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": 65536,
        }),
    );
    let mut old = platform("Old", &[card]);
    old["properties"]["CL_PLATFORM_VERSION"] = json!("OpenCL 1.1 AMD-APP (831.4)");
    let machine = pocl().file("old.json", report(&[old]).to_string());
    machine.compile("limited", &read(fixture("limited.c")), &[]);
    machine
}

#[test]
fn each_watcher_gives_what_it_gives_on_the_real_device() {
    let machine = with_old_card();
    for watcher in [TRACE, PROFILE, SANITIZE] {
        let status = nest(&machine, &[watcher], OVERRUN).status;
        let alone = result_of(watcher, &machine);
        for commands in [[watcher, REPLAY], [REPLAY, watcher]] {
            let output = nest(&machine, &commands, OVERRUN).status(status);
            output.prints("done").never("fails with");
            assert_eq!(result_of(watcher, &machine), alone, "{commands:?}");
        }
    }
}

#[test]
fn profile_names_the_device_whose_times_it_gives() {
    let output = nest(&with_old_card(), &["profile", REPLAY], OVERRUN).ok();
    output.warns("on pthread").warns(" as Oldie.");
}

#[test]
fn profile_keeps_the_launches_before_a_crash_on_a_cpu_that_stands_for_a_gpu() {
    let machine = with_old_card();
    machine.compile("timed", &read(fixture("timed.c")), &[]);
    let replay = "replay gpu.json --on pthread";
    let reported = report(&[platform("Acme", &[gpu("Card", json!({}))])]);
    machine.write("gpu.json", reported.to_string());
    nest(&machine, &[PROFILE, replay], "./timed crash_in_kernel").status(139);
    let kernels = &json_in(&machine, "times")["kernels"];
    let mut rows = kernels.as_array().unwrap().iter();
    let before = rows.find(|row| row["name"] == "spin").unwrap();
    assert_eq!([&before["launches"], &before["missing"]], [7, 0]);
}

#[test]
fn sanitize_checks_the_code_that_the_real_compiler_chose() {
    let machine = with_old_card();
    // The race is there only with the reported version and extensions, and the real vendor's macros.
    nest(&machine, &["sanitize"], "./limited 1").ok();
    let output = nest(&machine, &["sanitize", REPLAY], "./limited 1").status(1);
    output.warns("[data-race]");
}

#[test]
fn trace_explains_a_refusal_by_the_reported_limits() {
    let machine = with_old_card();
    let verdict = |program| {
        nest(&machine, &["trace --errors -o log", REPLAY], program);
        read(machine.path("log"))
    };
    for (program, explanation) in [
        (
            "./launcher size=256 copy:256:256:0",
            "256 work-items a group, and the device allows 128",
        ),
        (
            "./limited 128",
            "128 KiB of constant memory in argument 1; Oldie allows 64 KiB",
        ),
        ("./mistakes size", "argument 1 of `scale` was given 8 bytes"),
        ("./mistakes huge-svm", "it came with OpenCL 2.0"),
    ] {
        let log = verdict(program);
        assert!(log.contains(explanation), "{log}");
        assert!(
            !log.contains("in flight") && !log.contains("fault"),
            "{log}"
        );
    }
}
