//! Each way in which a program comes to a launch, by the scenarios of `hosts.c`.
//!
//! In its right form a scenario must be executed whole, be quiet, and store what it stores without
//! clscope. Its other forms must give one finding, at its line.

use super::*;

/// A machine with one driver, `hosts.c` compiled, and its kernels.
struct Hosts {
    bench: Bench,
}

/// A finding's id, and the end of its `FILE:LINE`.
type Fault = (&'static str, &'static str);

const SHIFTED_OUT: Fault = ("out-of-bounds", "hosts.cl:4");
const BAD_INDEX: Fault = ("out-of-bounds", "hosts.cl:9");

impl Hosts {
    fn new() -> Hosts {
        Hosts::on(Machine::new().real(POCL))
    }

    fn on(machine: Machine) -> Hosts {
        machine.write("hosts.cl", read(fixture("hosts.cl")));
        machine.compile("hosts", &read(fixture("hosts.c")), &[]);
        let bench = Bench { machine };
        Hosts { bench }
    }

    /// `words` are a form and scenarios. A deadlock ends the program, and so fails the test.
    fn sanitize(&self, words: &str) -> (Output, Value) {
        let line = format!("sanitize --all --json -o report -- timeout 120 ./hosts {words}");
        let output = self.bench.machine.run(&Vec::from_iter(line.split(' ')));
        (output, self.bench.last_report())
    }

    #[track_caller]
    fn assert_quiet(&self, scenarios: &str) {
        let words = format!("right {scenarios}");
        let machine = &self.bench.machine;
        let alone = machine.program("./hosts", &Vec::from_iter(words.split(' ')));
        let (output, report) = self.sanitize(&words);
        assert_eq!(output.ok().out, alone.ok().out);
        assert_eq!(report["findings"], json!([]));
        assert_eq!(report["complete"], true, "{report:#}");
    }

    #[track_caller]
    fn assert_found(&self, form: &str, scenarios: &str, (id, place): Fault) {
        for scenario in scenarios.split(' ') {
            let (output, report) = self.sanitize(&format!("{form} {scenario}"));
            assert_eq!(ids(&report), [id], "{scenario}: {report:#}");
            let found = &report["findings"][0];
            let at = format!("{}:{}", found["file"].as_str().unwrap(), found["line"]);
            assert!(at.ends_with(place), "{scenario}: {at}");
            output.status(1);
        }
    }

    #[track_caller]
    fn assert_told_apart(&self, scenarios: &str, fault: Fault) {
        self.assert_quiet(scenarios);
        self.assert_found("wrong", scenarios, fault);
    }
}

#[test]
fn a_source_is_put_together_as_the_driver_does_it() {
    let hosts = Hosts::new();
    hosts.assert_quiet("strings include linked macros reloaded");
    hosts.assert_found("wrong", "strings linked reloaded", ("out-of-bounds", ">:3"));
    hosts.assert_found("wrong", "include", ("out-of-bounds", "kernels/lib/own.h:3"));
    hosts.assert_found("wrong", "macros", ("out-of-bounds", ">:7"));
    let remarks = &hosts.bench.last_report()["remarks"];
    assert!(remarks.to_string().contains("--save DIR"), "{remarks}");
}

#[test]
fn sizes_and_arguments_are_the_launchs_own() {
    let hosts = Hosts::new();
    hosts.assert_told_apart("offset any_local_size task cloned sub_buffer", SHIFTED_OUT);
    hosts.assert_told_apart("structure", ("out-of-bounds", "hosts.cl:15"));
}

#[test]
fn two_arguments_with_the_same_bytes_can_race() {
    Hosts::new().assert_told_apart("aliased overlapping", ("data-race", "hosts.cl:4"));
}

#[test]
fn a_buffers_contents_are_read_and_its_unset_bytes_known_however_it_was_filled() {
    let hosts = Hosts::new();
    hosts.assert_told_apart("host_pointer copied_pointer unreadable", BAD_INDEX);
    let commands =
        "write_only map invalidating_map fill copy rectangles through_parent from_kernel";
    hosts.assert_told_apart(commands, BAD_INDEX);
    hosts.assert_found("partial", commands, ("uninitialized-read", "hosts.cl:9"));
}

#[test]
fn images_are_read_through_the_programs_sampler() {
    let hosts = Hosts::new();
    let scenarios = "image unreadable_image sampler";
    hosts.assert_told_apart(scenarios, ("out-of-bounds", "hosts.cl:20"));
    hosts.assert_found("partial", "image", ("uninitialized-read", "hosts.cl:20"));
}

#[test]
fn a_launch_is_examined_after_all_that_it_waits_for_and_nothing_deadlocks() {
    let hosts = Hosts::new();
    let scenarios = "two_queues out_of_order user_event behind_user_event behind_barrier callback";
    hosts.assert_told_apart(scenarios, BAD_INDEX);
    hosts.assert_told_apart("back_and_forth", BAD_INDEX);
    hosts.assert_told_apart("threads threads_and_callback", SHIFTED_OUT);
}

#[test]
fn nothing_deadlocks_on_a_driver_that_ends_commands_in_batches() {
    let machine = Machine::new().real(RUSTICL);
    let hosts = Hosts::on(machine.variable("RUSTICL_ENABLE", "llvmpipe"));
    hosts.assert_quiet("two_queues user_event behind_user_event back_and_forth callback");
}

#[test]
fn the_programs_threads_need_no_user_event_of_the_layers() {
    // On this device of PoCL's, a command that waits for a user event never runs.
    let machine = Machine::new().real(POCL).variable("POCL_DEVICES", "basic");
    Hosts::on(machine).assert_quiet("threads_and_callback");
}

#[test]
fn every_process_is_followed_however_it_begins_and_ends() {
    let hosts = Hosts::new();
    hosts.assert_told_apart("child replaced", BAD_INDEX);
    hosts.assert_found("wrong", "unfinished unfinished_behind_event", BAD_INDEX);
    let (_, report) = hosts.sanitize("wrong forked copy");
    assert_eq!(report["findings"][0]["launches"], 2, "{report:#}");
}

#[test]
fn a_launch_that_never_runs_has_no_faults() {
    let (output, report) = Hosts::new().sanitize("wrong cancelled never_set");
    output.ok();
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["coverage"]["launches_never_run"], 2);
}

#[test]
fn shared_virtual_memory_gets_a_note_and_what_its_launch_stores_counts_as_set() {
    let (output, report) = Hosts::new().sanitize("right shared_memory");
    output.ok();
    assert_noted(&report, "shared virtual memory", "pass buffers");
    assert_eq!(counts(&report["coverage"]), [1, 2, 4, 8]);
}

/// A layer with which PoCL takes source text for SPIR-V.
const TAKES_SPIR_V: &str = r#"
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
static cl_icd_dispatch table;
static cl_program from_il(cl_context context, const void *il, size_t length, cl_int *code) {
    return table.clCreateProgramWithSource(context, 1, (const char **)&il, &length, code);
}
cl_int clGetLayerInfo(cl_layer_info query, size_t size, void *value, size_t *written) {
    if (query != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *below, cl_uint *own_count, const cl_icd_dispatch **own) {
    table = *below, table.clCreateProgramWithIL = from_il;
    *own_count = count, *own = &table;
    return CL_SUCCESS;
}
"#;

#[test]
fn spir_v_gets_a_note() {
    let machine = Machine::new().real(POCL);
    machine.compile("spirv.so", TAKES_SPIR_V, &[]);
    // The layer that is listed first stands next to the driver.
    let script = "OPENCL_LAYERS=$PWD/spirv.so:$OPENCL_LAYERS ./hosts wrong intermediate";
    let bench = Hosts::on(machine).bench;
    let words = ["sanitize", "--json", "-o", "report", "sh", "-c", script];
    bench.machine.run(&words).ok();
    assert_noted(&bench.last_report(), "SPIR-V", "build that source");
}

#[track_caller]
fn assert_noted(report: &Value, reason: &str, remedy: &str) {
    assert_eq!(ids(report), ["not-checked"], "{report:#}");
    let note = &report["findings"][0];
    assert!(note["message"].to_string().contains(reason), "{note}");
    assert!(note["fix"].to_string().contains(remedy), "{note}");
    assert_eq!(report["complete"], false);
}

#[test]
fn memory_does_not_follow_the_size_of_a_buffer() {
    let hosts = Hosts::on(
        Machine::new()
            .real(POCL)
            .variable("POCL_MEMORY_LIMIT", "16"),
    );
    let script = "./hosts wrong vast && grep VmHWM /proc/$PPID/status > peak";
    let machine = &hosts.bench.machine;
    let output = machine.run(&["sanitize", "--", "sh", "-c", script]);
    output.status(1).warns("which has 4294967296 bytes");
    let peak = read(machine.path("peak"));
    let kibibytes: u64 = peak.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(kibibytes < 300 << 10, "{peak}");
}
