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

fn under_shell(machine: &Machine, script: &str) -> Output {
    machine.run(&["trace", "-o", "log", "sh", "-c", script])
}

#[test]
fn a_fault_outside_any_call_points_first_at_a_kernel_in_flight() {
    let said = verdict(&on_pocl(), &["fault"]).status(139).err;
    assert!(said.find("Kernel in flight: `sound`").unwrap() < said.find("host's own").unwrap());
}

#[test]
fn what_a_shells_child_left_under_way_is_told_as_without_the_shell() {
    const RELAY: &str = "A shell gives that status for a child that was ended by";
    let machine = on_pocl();
    for (mistake, said) in [
        ("fault", "no fault in the source of `sound`"),
        ("inside", "Never returned: clGetEventInfo"),
        ("abort", "the host may be at fault"),
    ] {
        under_shell(&machine, &format!("./blame {mistake}; exit $?"))
            .warns(RELAY)
            .warns("Kernel in flight: `sound`")
            .warns(said);
    }
    for script in [
        "./blame leaves; exit 1",
        "./blame leaves; exit 143",
        "./blame leaves; ./blame polled; exit $?",
    ] {
        under_shell(&machine, script)
            .never(RELAY)
            .never("`sound`")
            .never("at fault");
    }
}

#[test]
fn good_news_is_of_the_whole_command_only_where_nothing_can_have_been_missed() {
    let machine = on_pocl();
    let trace = |command: &[&str], is_complete: bool| {
        let output = machine.run(&[&["trace", "--json", "-o", "log"], command].concat());
        assert!(read(machine.path("log")).contains(&format!(r#""complete":{is_complete}"#)));
        output
    };
    trace(&["./blame", "leaves"], true)
        .ok()
        .warns("; none failed.")
        .never("Not seen");
    let hidden = "./blame leaves; env -u OPENCL_LAYERS ./blame handle; exit 0";
    for command in [&["sh", "-c", hidden][..], &["./blame", "unexplained"]] {
        trace(command, false)
            .warns("; none of these failed.")
            .warns("Not seen: the calls of any process that it started without OPENCL_LAYERS");
    }
    trace(&["./blame", "extension"], false)
        .ok()
        .warns("; none of these failed.");
}

#[test]
fn a_child_that_may_yet_load_opencl_is_admitted() {
    let machine = on_pocl();
    let output = under_shell(
        &machine,
        "mkfifo never; (exec >/dev/null 2>&1; read line <>never) & echo $!; exec ./blame fault",
    );
    machine
        .program("sh", &["-c", &format!("kill {}", output.out)])
        .ok();
    output
        .warns("Kernel in flight")
        .warns("Not seen: any later calls of a process that outlived");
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
fn a_failed_query_is_blamed_only_if_the_program_did_not_go_on_and_then_last() {
    const QUERY: &str = "CL_PROFILING_INFO_NOT_AVAILABLE";
    let machine = on_pocl();
    verdict(&machine, &["optional"])
        .warns("only in queries that it went on from")
        .warns("It went on from a failed clGetEventProfilingInfo")
        .never(QUERY);
    under_shell(&machine, "./blame optional; exit 0").never(QUERY);
    under_shell(&machine, "./blame optional; ./blame handle").never(QUERY);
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
