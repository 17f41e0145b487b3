//! `run` and `replay`, and what they share with `trace`.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

pub fn mistakes(machine: &Machine) -> String {
    machine.compile("mistakes", &read(fixture("mistakes.c")), &[])
}

fn with_report() -> Machine {
    Machine::new()
        .fake("good", &simple("Good"), &[])
        .file("r.json", simple("Reported").to_string())
}

const LAUNCHERS: [&[&str]; 3] = [
    &["run", "--"],
    &["replay", "r.json", "--"],
    &["trace", "--"],
];

#[test]
fn streams_and_statuses_pass_through() {
    let machine = with_report();
    for launcher in LAUNCHERS {
        let output = machine
            .feed(&[launcher, &["sh", "-c", "cat; exit 7"]].concat(), "typed")
            .status(7);
        assert_eq!(output.out, "typed");
        machine
            .run(&[launcher, &["sh", "-c", "kill -SEGV $$"]].concat())
            .status(139);
        machine
            .run(&[launcher, &["no-such-program"]].concat())
            .status(127)
            .warns("cannot start no-such-program");
    }
}

#[test]
fn signals_reach_the_program_and_nothing_is_left() {
    // A terminal sends Ctrl-C to the whole process group.
    let cases = [
        ("-TERM ", Some(143)),
        ("-INT -", Some(130)),
        ("-KILL ", None),
    ];
    for (launcher, (signal, status)) in LAUNCHERS
        .iter()
        .flat_map(|launcher| cases.map(|case| (launcher, case)))
    {
        let machine = with_report();
        let mut command = machine.command("env");
        command
            .args(["--default-signal", CLSCOPE])
            .args(*launcher)
            .args(["sleep", "600"])
            .stderr(Stdio::null());
        let mut child = std::os::unix::process::CommandExt::process_group(&mut command, 0)
            .spawn()
            .unwrap();
        let is_janitor = |process: &std::path::PathBuf| {
            std::fs::read_to_string(process.join("cmdline"))
                .is_ok_and(|line| line.contains("janitor"))
        };
        eventually("the program runs", || {
            machine.processes().iter().any(is_janitor)
        });
        machine
            .program("sh", &["-c", &format!("kill {signal}{}", child.id())])
            .ok();
        assert_eq!(child.wait().unwrap().code(), status);
        eventually("all is gone", || {
            machine.processes().is_empty() && machine.leftovers().is_empty()
        });
    }
}

#[test]
fn run_hides_drivers_that_are_empty_broken_or_unwanted() {
    let machine = with_report()
        .fake("empty", &report(&[platform("Hollow", &[])]), &[])
        .real(POCL);
    let program = mistakes(&machine);
    machine.program(&program, &["first-empty"]).status(4);
    let machine = machine
        .fake("crash", &simple("Crash"), &["load=crash"])
        .file("vendors/gone.icd", "libgone.so\n");
    machine
        .run(&["run", "--", &program, "first-empty"])
        .ok()
        .warns("Hollow has no device")
        .warns("SIGSEGV")
        .warns("does not load");
    let listed = machine
        .run(&["run", "--only", "PORTABLE", "--", "clinfo", "-l"])
        .ok()
        .prints("Portable");
    assert!(!listed.warns("Good does not match").out.contains("Good"));
    machine
        .run(&["run", "--only", "nothing", "--", "true"])
        .status(2)
        .warns("no platform with a device matches");
}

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
    let devices = |text: &str| {
        text.split("NULL platform")
            .next()
            .unwrap()
            .split(' ')
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(devices(&replayed), devices(&original));
}

#[test]
fn a_bare_list_is_filled_in_for_real_programs() {
    let machine = Machine::new()
        .file("r.txt", "Platform #0: Acme\n `-- Device #0: Rocket 9\n")
        .file(
            "r.json",
            report(&[platform(
                "Acme",
                &[gpu("Card", json!({"CL_DEVICE_EXTENSIONS": null}))],
            )])
            .to_string(),
        );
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
fn replay_computes_nothing_and_plants_faults() {
    let machine = with_report();
    let program = mistakes(&machine);
    machine
        .run(&["replay", "r.json", "--", &program, "none"])
        .status(1)
        .warns("replay");
    machine
        .run(&[
            "replay",
            "r.json",
            "--fault",
            "clCreateContext=-5",
            "--",
            &program,
            "none",
        ])
        .status(5);
    machine
        .run(&[
            "replay",
            "r.json",
            "--fault",
            "clBuildProgram=crash",
            "--",
            &program,
            "none",
        ])
        .status(139);
}
