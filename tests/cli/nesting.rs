//! One command inside another: each gives what it would give alone.

mod replayed;

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::launch::{mistakes, with_report};
use crate::support::*;

const TRACE: &str = "trace --json -o calls";
const PROFILE: &str = "profile --json -o times";
const SANITIZE: &str = "sanitize --json -o faults";
/// It reads 24 ints past its buffer, in the first of two launches.
const OVERRUN: &str = "./launcher size=1000 peek:1024:64:0 copy:1024:64:1000";

/// PoCL, with `mistakes.c` and `launcher.c` compiled.
fn pocl() -> Machine {
    let machine = Machine::new().real(POCL);
    mistakes(&machine);
    machine.compile("launcher", &read(fixture("launcher.c")), &[]);
    machine.file("launcher.cl", read(fixture("launcher.cl")))
}

/// The arguments of the first command, each of which starts the next, and the last the program.
fn words<'a>(commands: &[&'a str], program: &'a str) -> Vec<&'a str> {
    let mut words = Vec::new();
    for command in commands {
        let is_inner = !words.is_empty();
        words.extend(is_inner.then_some(CLSCOPE));
        words.extend(command.split(' '));
        words.push("--");
    }
    words.extend(program.split(' '));
    words
}

fn nest(machine: &Machine, commands: &[&str], program: &str) -> Output {
    machine.run(&words(commands, program))
}

fn json_in(machine: &Machine, file: &str) -> Value {
    serde_json::from_str(&read(machine.path(file))).unwrap()
}

/// One field of each item.
fn column(items: &Value, field: &str) -> Vec<Value> {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item[field].clone()).collect()
}

/// What the command has written, less all that differs from one run to the next.
fn result_of(command: &str, machine: &Machine) -> Value {
    match command {
        TRACE => {
            let log = read(machine.path("calls"));
            let lines = log.lines().map(serde_json::from_str::<Value>);
            json!(column(&lines.map(Result::unwrap).collect(), "call"))
        }
        PROFILE => {
            let report = json_in(machine, "times");
            let calls = ["call", "count"].map(|field| column(&report["calls"], field));
            let kernels = column(&report["kernels"], "name").len();
            json!({"calls": calls, "kernels": kernels, "complete": report["complete"]})
        }
        SANITIZE => json!(column(&json_in(machine, "faults")["findings"], "message")),
        _ => Value::Null,
    }
}

#[test]
fn each_watcher_gives_what_it_gives_alone_in_any_order() {
    let machine = pocl();
    let alone = [TRACE, PROFILE, SANITIZE].map(|command| {
        nest(&machine, &[command], OVERRUN);
        (command, result_of(command, &machine))
    });
    let [_, (_, profiled), (_, faults)] = &alone;
    assert_eq!(profiled["complete"], true);
    assert!(faults[0].as_str().unwrap().contains("`in`"));
    for commands in [
        [TRACE, PROFILE, SANITIZE],
        [SANITIZE, PROFILE, TRACE],
        [PROFILE, TRACE, SANITIZE],
    ] {
        let output = nest(&machine, &commands, OVERRUN).status(1);
        let output = output.warns("The program ended with status 0");
        assert_eq!(output.err.matches("holds launches back").count(), 1);
        for (command, expected) in &alone {
            assert_eq!(result_of(command, &machine), *expected, "{commands:?}");
        }
    }
}

#[test]
fn the_waits_of_sync_belong_to_the_trace_that_asked_for_them() {
    let machine = pocl();
    let (with, without) = ("trace --sync -o with", "trace -o without");
    for commands in [[with, without], [without, with]] {
        nest(&machine, &commands, "./mistakes none").ok();
        let waits = |log| read(machine.path(log)).matches("clFinish").count();
        assert_eq!([waits("with"), waits("without")], [2, 1]);
    }
    nest(&machine, &[PROFILE], "./mistakes none").ok();
    let alone = result_of(PROFILE, &machine);
    let output = nest(&machine, &[with, PROFILE], "./mistakes none").ok();
    output.warns("`trace --sync` waits after each launch");
    assert_eq!(result_of(PROFILE, &machine), alone);
}

#[test]
fn the_workers_and_the_filter_of_run_and_doctor_are_not_the_programs() {
    let machine = pocl().variable("POCL_DEVICES", "pthread basic");
    nest(&machine, &[TRACE], "./mistakes none").ok();
    let alone = result_of(TRACE, &machine);
    let run = "run --device pthread";
    for commands in [[TRACE, run], [run, TRACE], [TRACE, "doctor"]] {
        nest(&machine, &commands, "./mistakes none").ok();
        assert_eq!(result_of(TRACE, &machine), alone, "{commands:?}");
    }
}

#[test]
fn a_crash_is_judged_as_if_no_command_stood_between() {
    let machine = pocl();
    for inner in ["run", PROFILE] {
        nest(&machine, &["trace --errors", inner], "./mistakes abort")
            .status(134)
            .warns("The program was ended by SIGABRT")
            .warns("It was in no OpenCL call")
            .never("Not seen");
    }
}

#[test]
fn a_caller_is_named_from_below_other_layers() {
    let commands = [
        SANITIZE,
        "trace --errors",
        "trace --errors --sync",
        "doctor",
    ];
    let output = nest(&pocl(), &commands, "./mistakes group");
    assert!(
        output.err.matches("called from launch").count() >= 2,
        "{}",
        output.err
    );
}

#[test]
fn doctor_examines_what_an_inner_command_gave_the_program() {
    let machine = with_report();
    let replay = "replay r.json --fault clCreateContext=-6";
    let output = nest(
        &machine,
        &["doctor", replay],
        &format!("{} none", mistakes(&machine)),
    );
    let output = output.status(1).never("is gone");
    output.prints("Reported").prints("CL_OUT_OF_HOST_MEMORY");
}

#[test]
fn no_advice_concerns_the_files_or_variables_of_another_command() {
    let cards = ["One", "Two"].map(|name| gpu(name, json!({})));
    let machine = with_report().real(POCL);
    let machine = machine.fake("good", &report(&[platform("Good", &cards)]), &[]);
    let crashing = "replay r.json --fault load=crash";
    for program in [CLSCOPE, &format!("{CLSCOPE} doctor --no-run")] {
        let output = nest(&machine, &[crashing], program).prints("icd-crashes");
        output.never("mv --").never("env-hides-devices");
    }
    for inner in ["replay r.json", "run --only Good", "run --device Two"] {
        let output = nest(&machine, &["doctor", inner], "clinfo -l");
        output.prints("Tested").never("env-hides-devices");
    }
}

#[test]
fn a_choice_among_the_real_devices_hides_no_reported_one() {
    let cards = ["One", "Two"].map(|name| gpu(name, json!({})));
    let machine = with_report().fake("good", &report(&[platform("Good", &cards)]), &[]);
    let output = nest(
        &machine,
        &["run --device Two", "replay r.json"],
        "clinfo -l",
    );
    output.ok().prints("Device #0: Reported");
}

#[test]
fn a_child_that_starts_after_the_first_call_gets_every_layer() {
    const PARENT: &str = r#"
#include <CL/cl.h>
int main(void) {
    cl_uint count;
    clGetPlatformIDs(0, NULL, &count);
    return system("./mistakes calls 5; echo $OPENCL_LAYERS");
}"#;
    let machine = with_report().variable("OPENCL_LAYERS", "users.so");
    mistakes(&machine);
    machine.compile("parent", PARENT, &[]);
    let output = nest(&machine, &["trace --errors"; 2], "./parent").ok();
    assert_eq!(
        output.err.matches("8 OpenCL calls").count(),
        2,
        "{}",
        output.err
    );
    output.prints(".so:users.so\n");
}

#[test]
fn sanitize_refuses_to_run_under_itself() {
    let output = nest(&Machine::new(), &["sanitize"; 2], "echo started").status(2);
    output.warns("already runs under").never("started");
}

#[test]
fn an_inner_commands_error_is_not_taken_for_a_program_without_calls() {
    for commands in [
        ["sanitize", "sanitize"],
        ["sanitize", "replay missing.json"],
        ["trace", "replay missing.json"],
        ["profile", "replay missing.json"],
    ] {
        let output = nest(&Machine::new(), &commands, "true").status(2);
        output.warns("stopped at its error").never("No OpenCL call");
    }
    let output = nest(&with_report(), &["sanitize", "replay r.json"], "false");
    output.status(1).warns("No OpenCL call was seen");
}

#[test]
fn a_signal_passes_through_all_and_nothing_is_left() {
    let commands = ["trace", "replay r.json", "profile", "run"];
    // Ctrl-C reaches the whole group, which `kill` names by a minus before the id.
    for (kill, code) in [
        ("-TERM ", Some(143)),
        ("-INT -", Some(130)),
        ("-KILL ", None),
    ] {
        let machine = with_report();
        let mut outermost = machine.command("env");
        outermost.args(["--default-signal", CLSCOPE]);
        outermost.args(words(&commands, "sleep 600"));
        let mut outermost = outermost
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        // Each starts its janitor last.
        eventually("all are ready", || {
            let processes = machine.processes().into_iter();
            let lines = processes.flat_map(|one| std::fs::read_to_string(one.join("cmdline")));
            lines.filter(|line| line.contains("janitor")).count() == commands.len()
        });
        let kill = format!("kill {kill}{}", outermost.id());
        machine.program("sh", &["-c", &kill]).ok();
        assert_eq!(outermost.wait().unwrap().code(), code);
        eventually("all is gone", || {
            machine.processes().is_empty() && machine.leftovers().is_empty()
        });
    }
}

#[test]
fn the_layer_calls_nothing_that_an_old_platform_lacks() {
    // This layer, nearest to the driver, makes PoCL a platform of OpenCL 1.0 or 1.1.
    let script = "OPENCL_LAYERS=./old.so:$OPENCL_LAYERS exec \"$@\"";
    let machine = pocl().file("old.sh", script);
    for minor in ["-DMINOR=0", "-DMINOR=1"] {
        machine.compile("old.so", &read(fixture("old-platform.c")), &[minor]);
        let on_old = |command, program| nest(&machine, &[command], &format!("sh old.sh {program}"));
        let traced = on_old("trace", "./mistakes size").status(1);
        traced.warns("argument 1 of `scale` was given 8 bytes");
        let traced = on_old("trace", "./mistakes all-unset").status(1);
        traced.warns("argument 1 of `scale` was never set");
        let sanitized = on_old("sanitize", OVERRUN).status(1);
        sanitized.warns("1 error, 0 warnings in 2 of 2 launches");
        on_old(PROFILE, OVERRUN).ok();
        assert_eq!(
            column(&json_in(&machine, "times")["kernels"], "name").len(),
            2
        );
    }
}
