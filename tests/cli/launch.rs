//! What `run`, `replay` and `trace` share: streams, statuses and signals.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use crate::support::*;

/// Compiles the program that makes the mistake that its argument names.
pub fn mistakes(machine: &Machine) -> String {
    machine.compile("mistakes", &read(fixture("mistakes.c")), &[])
}

/// A machine with one sound driver, and with the report `r.json` of another.
pub fn with_report() -> Machine {
    Machine::new()
        .fake("good", &simple("Good"), &[])
        .file("r.json", simple("Reported").to_string())
}

/// The commands that start a program, up to the program's name.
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

/// Whom a signal is sent to.
#[derive(Clone, Copy)]
enum Target {
    Clscope,
    /// As a terminal sends Ctrl-C.
    ProcessGroup,
}

/// The janitor is started last, so it shows that clscope is ready for a signal.
fn is_janitor(process: &Path) -> bool {
    let command_line = std::fs::read_to_string(process.join("cmdline"));
    command_line.is_ok_and(|line| line.contains("janitor"))
}

/// Signals a launcher whose program sleeps, and gives its exit code once nothing is left of either.
fn code_after_signal(launcher: &[&str], signal: &str, target: Target) -> Option<i32> {
    let machine = with_report();
    let mut clscope = machine
        .command("env")
        .args(["--default-signal", CLSCOPE])
        .args(launcher)
        .args(["sleep", "600"])
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .unwrap();
    eventually("the program runs", || {
        machine
            .processes()
            .iter()
            .any(|process| is_janitor(process))
    });
    let kill = match target {
        Target::Clscope => format!("kill -{signal} {}", clscope.id()),
        Target::ProcessGroup => format!("kill -{signal} -{}", clscope.id()),
    };
    machine.program("sh", &["-c", &kill]).ok();
    let code = clscope.wait().unwrap().code();
    eventually("all is gone", || {
        machine.processes().is_empty() && machine.leftovers().is_empty()
    });
    code
}

#[test]
fn signals_reach_the_program_and_nothing_is_left() {
    for launcher in LAUNCHERS {
        let code = |signal, target| code_after_signal(launcher, signal, target);
        assert_eq!(code("TERM", Target::Clscope), Some(143));
        assert_eq!(code("INT", Target::ProcessGroup), Some(130));
        assert_eq!(code("KILL", Target::Clscope), None);
    }
}

#[test]
fn a_process_that_outlives_the_program_keeps_its_drivers() {
    // The child goes on only when the launcher's streams have closed, with their copies.
    const IN_BACKGROUND: &str = "(read go <gate; exec clinfo -l) >listing 2>&1 7>&- &";
    for (launcher, platform) in [(LAUNCHERS[0], "Good"), (LAUNCHERS[1], "Reported")] {
        let machine = with_report().file("vendors/gone.icd", "libgone.so\n");
        machine.program("mkfifo", &["gate"]).ok();
        let with_copy = ["-c", r#"exec "$@" 7>&1"#, "sh", CLSCOPE];
        let words = [&with_copy, launcher, &["sh", "-c", IN_BACKGROUND]].concat();
        machine.program("sh", &words).ok();
        std::fs::write(machine.path("gate"), "\n").unwrap();
        eventually("all is gone", || {
            machine.processes().is_empty() && machine.leftovers().is_empty()
        });
        assert!(read(machine.path("listing")).contains(platform));
    }
}

#[test]
fn the_program_inherits_the_signals_limits_and_descriptors_that_it_would_alone() {
    const SHOW: &str = "grep -E '^Sig(Ign|Blk)' /proc/self/status; ulimit -f; ls /proc/self/fd";
    let machine = with_report();
    for preparation in [
        "exec",
        "ulimit -S -f 100; exec <&- 7>&1 env --ignore-signal=PIPE,XFSZ,HUP --block-signal=USR1",
    ] {
        let script = format!(r#"{preparation} "$@""#);
        let seen_under = |launcher: &[&str]| {
            let words = [&["-c", &script, "sh"], launcher, &["bash", "-c", SHOW]].concat();
            machine.program("bash", &words).ok().out
        };
        for launcher in LAUNCHERS {
            assert_eq!(
                seen_under(&[&[CLSCOPE], launcher].concat()),
                seen_under(&[])
            );
        }
    }
}

#[test]
fn the_status_arrives_where_the_parent_ignores_its_children() {
    let machine = with_report();
    for launcher in &LAUNCHERS[1..] {
        let words = [
            &["--ignore-signal=CHLD", CLSCOPE],
            *launcher,
            &["sh", "-c", "exit 7"],
        ];
        machine.program("env", &words.concat()).status(7);
    }
}

#[test]
fn a_size_limit_that_leaves_no_room_for_the_library_is_named() {
    let machine = with_report();
    for launcher in &LAUNCHERS[1..] {
        let words = [&["--fsize=8", CLSCOPE], *launcher, &["echo", "started"]];
        let output = machine.program("prlimit", &words.concat()).status(2);
        assert_eq!(output.warns("ulimit -f").out, "");
    }
}
