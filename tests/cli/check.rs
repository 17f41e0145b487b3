//! `clscope check`, with each supported clang and with awkward input.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

/// Overruns on line 3 if `INDEX` is 2 or more.
const FAULTY: &str = "\
__kernel void k(__global int *io) {
    int a[2];
    io[0] = a[INDEX];
}
";

const IDS: [&str; 7] = [
    "out-of-bounds",
    "misaligned-access",
    "divergent-barrier",
    "local-memory-limit",
    "work-group-limit",
    "missing-fp64",
    "not-checked",
];

/// Line numbers, each with the id of a finding on that line.
type Findings = BTreeSet<(u64, String)>;

/// The ids in the comments at the ends of lines.
fn marked_in(source: &str) -> Findings {
    let mut marked = Findings::new();
    for (number, line) in (1..).zip(source.lines()) {
        let Some((_, comment)) = line.rsplit_once("// ") else {
            continue;
        };
        for id in comment.split(' ').filter(|word| IDS.contains(word)) {
            marked.insert((number, id.to_owned()));
        }
    }
    marked
}

fn reported_in(output: &Value) -> Findings {
    let mut reported = Findings::new();
    for finding in output["findings"].as_array().unwrap() {
        let id = finding["id"].as_str().unwrap();
        reported.insert((finding["line"].as_u64().unwrap(), id.to_owned()));
    }
    reported
}

/// In each file of `tests/kernels`, the marked lines get their findings and no other line gets any.
fn assert_marked_lines_are_found(clang: &str) {
    let without_doubles = gpu("A", json!({"CL_DEVICE_EXTENSIONS": "cl_khr_icd"}));
    let target = report(&[platform("A", &[without_doubles])]);
    let machine = Machine::new().file("t.json", target.to_string());
    let command = ["check", "--json", "--clang", clang, "--target", "t.json"];
    for entry in std::fs::read_dir(project_file("tests/kernels")).unwrap() {
        let file = entry.unwrap().path().display().to_string();
        let marked = marked_in(&read(&file));
        assert!(!marked.is_empty(), "{file} marks no line");
        let output = machine.run(&[&command[..], &[&file]].concat());
        let reported = reported_in(&output.json());
        assert!(
            reported == marked,
            "{file}\nmissed {:?}\nfalse {:?}",
            &marked - &reported,
            &reported - &marked
        );
    }
}

#[test]
fn with_clang_14() {
    assert_marked_lines_are_found("clang-14");
}

#[test]
fn with_clang_15() {
    assert_marked_lines_are_found("clang-15");
}

#[test]
fn with_clang_19() {
    assert_marked_lines_are_found("clang-19");
}

#[test]
fn with_clang_22() {
    assert_marked_lines_are_found("clang-22");
}

#[test]
fn the_stub_that_clang_22_makes_of_a_kernel_shows_in_no_call_chain_and_no_count() {
    let file = project_file("tests/kernels/bounds.cl");
    let printed = |clang| Machine::new().run(&["check", "--clang", clang, &file]).out;
    assert_eq!(printed("clang-22"), printed("clang-19"));
}

#[test]
fn a_vector_taken_for_a_narrow_integer() {
    let machine = Machine::new().file("cipher.cl", read(fixture("wide-store.cl")));
    insta::assert_snapshot!(machine.run(&["check", "cipher.cl"]).status(1).out);
}

#[test]
fn awkward_names_and_encodings() {
    let with_mark = format!("\u{feff}{FAULTY}");
    let utf16: Vec<u8> = with_mark
        .replace('\n', "\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let machine = Machine::new()
        .file("-a b.cl", FAULTY)
        .file("@é.cl", with_mark)
        .file("wide.txt", utf16);
    let command = [
        "check", "--json", "-a b.cl", "@é.cl", "wide.txt", "--", "-D", "INDEX=2",
    ];
    let output = machine.run(&command).status(1).json();
    let findings = output["findings"].as_array().unwrap().iter();
    let places: Value = findings
        .map(|finding| json!([finding["file"], finding["line"]]))
        .collect();
    let expected = json!([["./-a b.cl", 3], ["@é.cl", 3], ["wide.txt", 3]]);
    assert_eq!(places, expected);
    machine
        .run(&["check", "wide.txt", "--", "-DINDEX=1"])
        .ok()
        .prints("0 errors");
}

#[test]
fn sarif_names_a_file_by_its_uri() {
    let machine = Machine::new().file("-a b.cl", FAULTY);
    let command = ["check", "--sarif", "./-a b.cl", "--", "-DINDEX=2"];
    let sarif = machine.run(&command).json();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "./-a%20b.cl");
}

#[test]
fn build_options_of_other_compilers_are_passed_over() {
    let flags = ["-DINDEX=1", "-cl-std=CL3.0", "-cl-nv-verbose", "-O3"];
    Machine::new()
        .file("a.cl", FAULTY)
        .run(&[&["check", "a.cl", "--"], &flags[..]].concat())
        .ok()
        .prints("0 errors")
        .prints("they need --target");
}

#[test]
fn a_file_without_a_kernel_is_not_called_clean() {
    Machine::new()
        .file("helpers.cl", "void f(void) {}")
        .run(&["check", "helpers.cl"])
        .ok()
        .prints("holds no kernel")
        .prints("1 part not checked");
}

#[test]
fn what_cannot_be_checked_is_an_error_with_its_cause() {
    let machine = Machine::new().file("a.cl", FAULTY);
    for (file, cause) in [
        ("a.cl", "undeclared identifier 'INDEX'"),
        ("absent.cl", "cannot read absent.cl"),
        ("/dev/zero", "16 MiB"),
    ] {
        machine.run(&["check", file]).status(2).warns(cause);
    }
    machine
        .variable("PATH", "/nowhere")
        .run(&["check", "a.cl"])
        .status(2)
        .warns("apt install clang");
}
