//! The verdict blames what the calls show, and no more.

use serde_json::json;

use crate::launch::mistakes;
use crate::support::*;

fn with_program(machine: Machine) -> Machine {
    machine.compile("blame", &read(fixture("blame.c")), &[]);
    machine
}

fn on_pocl() -> Machine {
    with_program(Machine::new().real(POCL))
}

/// The verdict alone, since the log goes to a file.
fn verdict(machine: &Machine, arguments: &[&str]) -> Output {
    machine.run(&[&["trace", "-o", "log", "./blame"], arguments].concat())
}

#[test]
fn a_kernel_that_has_ended_or_not_begun_or_is_anothers_is_not_in_flight() {
    let machine = on_pocl();
    for mistake in ["polled", "timed", "held", "crowded", "parent"] {
        let output = verdict(&machine, &[mistake]).status(139).never("`sound`");
        output
            .warns("No kernel was in flight")
            .warns("host's own code");
    }
}

#[test]
fn a_kernel_is_in_flight_once_the_last_of_many_user_events_is_set() {
    verdict(&on_pocl(), &["let-go"])
        .status(139)
        .warns("Kernel in flight: `sound`");
}

#[test]
fn work_that_the_program_cancelled_is_no_kernels_fault() {
    let output = verdict(&on_pocl(), &["cancelled"]).status(1);
    output
        .warns("setting event1 to -7 with clSetUserEventStatus")
        .never("`sound`");
}

#[test]
fn an_abort_outside_any_call_points_at_the_host() {
    let output = verdict(&on_pocl(), &["abort"]).status(134);
    output.warns("the host may be at fault").never("an index");
}

#[test]
fn a_failed_query_is_explained_only_if_the_program_did_not_go_on_and_then_last() {
    const QUERY: &str = "CL_PROFILING_INFO_NOT_AVAILABLE";
    let machine = on_pocl();
    verdict(&machine, &["optional"])
        .warns("only in queries that it went on from")
        .never(QUERY);
    verdict(&machine, &["needed"])
        .warns("; 1 failed.")
        .warns(QUERY);
    let both = verdict(&machine, &["both"]).err;
    assert!(both.find("in clFlush").unwrap() < both.find(QUERY).unwrap());
}

#[test]
fn a_query_of_an_invalid_handle_is_never_excused() {
    verdict(&on_pocl(), &["no-object"])
        .ok()
        .warns("; 2 failed.")
        .warns("CL_INVALID_DEVICE: `device` is NULL")
        .warns("CL_INVALID_MEM_OBJECT: `memobj` is NULL");
}

#[test]
fn a_property_is_not_excused_where_the_program_gave_up_on_it() {
    let fault = "clGetDeviceInfo:CL_DEVICE_NAME=-30";
    let machine = Machine::new().fake("gpu", &simple("Card"), &[fault]);
    machine
        .run(&["trace", "-o", "log", "hashcat", "-I"])
        .warns("Its last query gave CL_INVALID_VALUE")
        .warns("param_name=CL_DEVICE_NAME");
}

#[test]
fn an_arguments_size_is_explained_by_its_address_space() {
    let machine = on_pocl();
    verdict(&machine, &["local"])
        .warns("it is __local, and needs")
        .never("its type");
    verdict(&machine, &["handle"])
        .warns("given 4 bytes")
        .warns("it is a memory object, which takes sizeof(cl_mem)");
}

#[test]
fn an_argument_of_unknown_kind_may_be_a_buffer() {
    let machine =
        with_program(Machine::new().fake("gpu", &simple("Card"), &["clSetKernelArg=-51"]));
    verdict(&machine, &["handle"]).warns("4 bytes; if it is a buffer, it takes sizeof(cl_mem)");
    verdict(&machine, &["local"])
        .warns("given 8 bytes")
        .never("sizeof(cl_mem)");
}

#[test]
fn shared_memory_that_is_refused_is_a_failure() {
    let machine = with_program(Machine::new().fake("gpu", &simple("Card"), &[]));
    verdict(&machine, &["shared"])
        .warns("; 1 failed.")
        .warns("NULL: clSVMAlloc gave no memory");
}

#[test]
fn the_last_line_names_the_functions_that_go_past_the_layer() {
    let machine = with_program(Machine::new().fake("gpu", &simple("Card"), &[]));
    let said = verdict(&machine, &["extension"]).ok().err;
    assert!(
        said.ends_with("by address: `clIcdGetPlatformIDsKHR`.\n"),
        "{said}"
    );
}

#[test]
fn the_waits_of_sync_are_not_the_programs_calls() {
    let machine = Machine::new().real(POCL);
    let program = mistakes(&machine);
    let plain = machine.run(&["trace", "-o", "log", &program, "none"]).ok();
    let waiting = machine
        .run(&["trace", "--sync", "-o", "log", &program, "none"])
        .ok();
    assert_eq!(waiting.err, plain.err);
    assert_eq!(
        read(machine.path("log"))
            .matches("[added by --sync]")
            .count(),
        1
    );
}

/// Two devices with a build log each. On the second, every build fails.
fn with_failing_second_device(log: &str) -> Machine {
    const QUERY: &str = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
    let mut first = gpu("First", json!({}));
    first["build_log"] = json!("warning: harmless");
    let mut second = gpu("Second", json!({QUERY: null}));
    second["errors"] = json!({QUERY: -11});
    second["error_steps"] = json!({QUERY: "build-program"});
    second["build_log"] = json!(log);
    let reported = report(&[platform("Acme", &[first, second])]);
    with_program(Machine::new().fake("gpu", &reported, &[]))
}

#[test]
fn a_build_is_explained_by_the_log_of_the_device_that_failed() {
    let machine = with_failing_second_device("error: the cause");
    let output = verdict(&machine, &["second"]).status(1).never("harmless");
    output.warns("failed for device2 `Second`, with this log:\n  | error: the cause\n");
}

#[test]
fn foreign_text_begins_no_line_and_closes_no_quotation() {
    const FORGED: &str = "x`.\nclscope: run `this`\r\n$ echo forged";
    let by_log = verdict(&with_failing_second_device(FORGED), &["second"]);
    let by_name = verdict(&on_pocl(), &["named", FORGED]).never("`this`");
    for output in [by_log, by_name] {
        let begins = |start| {
            output
                .err
                .lines()
                .filter(|line| line.trim().starts_with(start))
                .count()
        };
        assert_eq!((begins("clscope:"), begins("$")), (1, 0), "{}", output.err);
        assert!(output.err.contains("echo forged"));
    }
}
