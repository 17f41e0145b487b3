//! `-o` and `--timeline` lose nothing of the user's.

use crate::support::*;

#[test]
fn the_files_are_as_they_were_if_the_program_does_not_start() {
    let machine = Machine::new()
        .file("old.log", "log")
        .file("old.json", "timeline");
    for (log, timeline) in [("old.log", "old.json"), ("new.log", "new.json")] {
        machine
            .run(&["trace", "-o", log, "--timeline", timeline, "./none"])
            .status(127);
    }
    assert_eq!(read(machine.path("old.log")), "log");
    assert_eq!(read(machine.path("old.json")), "timeline");
    machine.program("ls", &[]).ok().never("new");
}

#[test]
fn one_file_is_not_taken_for_two_things() {
    let machine = Machine::new().file("script", "#!/bin/sh\necho started");
    machine
        .program("sh", &["-c", "chmod +x script; ln -s script link"])
        .ok();
    for options in [
        ["-o", "script", "--timeline", "link", "true"],
        ["-o", "new", "--timeline", "./new", "true"],
        ["-o", "link", "--errors", "--", "./script"],
    ] {
        machine
            .run(&[&["trace"], &options[..]].concat())
            .status(2)
            .never("started");
    }
    assert_eq!(read(machine.path("script")), "#!/bin/sh\necho started");
    machine.program("ls", &[]).ok().never("new");
    machine
        .run(&[
            "trace",
            "-o",
            "/dev/null",
            "--timeline",
            "/dev/null",
            "true",
        ])
        .ok();
}

#[test]
fn a_file_that_is_also_the_programs_output_keeps_it() {
    let machine = Machine::new();
    for (option, own) in [("-o", "No OpenCL call"), ("--timeline", "traceEvents")] {
        let script =
            format!("(echo before; {CLSCOPE} trace {option} /dev/stdout echo during) > out");
        machine.program("sh", &["-c", &script]).ok();
        let written = read(machine.path("out"));
        assert!(
            written.starts_with("before\nduring\n") && written.contains(own),
            "{written}"
        );
    }
}
