use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

const FAULTY: &str =
    "__kernel void k(__global int *io) {\n    int a[2];\n    io[0] = a[INDEX];\n}\n";

fn assert_marked_lines_are_found(clang: &str) {
    let machine = Machine::new().file(
        "target.json",
        report(&[platform(
            "A",
            &[gpu("A", json!({"CL_DEVICE_EXTENSIONS": "cl_khr_icd"}))],
        )])
        .to_string(),
    );
    let ids = [
        "out-of-bounds",
        "misaligned-access",
        "divergent-barrier",
        "local-memory-limit",
        "work-group-limit",
        "missing-fp64",
        "not-checked",
    ];
    for entry in std::fs::read_dir(project_file("tests/kernels")).unwrap() {
        let file = entry.unwrap().path().display().to_string();
        let marks = |(line, text): (u64, &str)| {
            let words = text
                .rsplit_once("// ")
                .map_or("", |(_, comment)| comment)
                .split(' ');
            words
                .filter(|word| ids.contains(word))
                .map(|id| (line, id.to_owned()))
                .collect::<Vec<_>>()
        };
        let expected: BTreeSet<_> = (1..).zip(read(&file).lines()).flat_map(marks).collect();
        let output = machine
            .run(&[
                "check",
                "--json",
                "--clang",
                clang,
                "--target",
                "target.json",
                &file,
            ])
            .json();
        let found = output["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| {
                (
                    finding["line"].as_u64().unwrap(),
                    finding["id"].as_str().unwrap().to_owned(),
                )
            });
        let found: BTreeSet<_> = found.collect();
        assert!(
            !expected.is_empty() && found == expected,
            "{file}\nmissed {:?}\nfalse {:?}",
            &expected - &found,
            &found - &expected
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
    // Its stub for each kernel shows in no call chain and no count.
    let printed = |clang| {
        Machine::new()
            .run(&[
                "check",
                "--clang",
                clang,
                &project_file("tests/kernels/bounds.cl"),
            ])
            .out
    };
    assert_eq!(printed("clang-22"), printed("clang-19"));
}

#[test]
fn a_vector_taken_for_a_narrow_integer() {
    let machine = Machine::new().file("cipher.cl", read(fixture("wide-store.cl")));
    insta::assert_snapshot!(machine.run(&["check", "cipher.cl"]).status(1).out);
}

#[test]
fn awkward_names_and_encodings() {
    let wide: Vec<u8> = format!("\u{feff}{}", FAULTY.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let machine = Machine::new()
        .file("-a b.cl", FAULTY)
        .file("@é.cl", format!("\u{feff}{FAULTY}"))
        .file("wide.txt", wide);
    let found = machine
        .run(&[
            "check", "--json", "-a b.cl", "@é.cl", "wide.txt", "--", "-D", "INDEX=2",
        ])
        .status(1)
        .json();
    let places: Vec<_> = found["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| json!([finding["file"], finding["line"]]))
        .collect();
    assert_eq!(
        places,
        [
            json!(["./-a b.cl", 3]),
            json!(["@é.cl", 3]),
            json!(["wide.txt", 3])
        ]
    );
    let sarif = machine
        .run(&["check", "--sarif", "./-a b.cl", "--", "-DINDEX=2"])
        .json();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "./-a%20b.cl"
    );
    machine
        .run(&[
            "check",
            "wide.txt",
            "--",
            "-DINDEX=1",
            "-cl-std=CL3.0",
            "-cl-nv-verbose",
            "-O3",
        ])
        .ok()
        .prints("0 errors")
        .prints("they need --target");
}

#[test]
fn what_cannot_be_checked_is_an_error_with_its_cause() {
    let machine = Machine::new()
        .file("a.cl", FAULTY)
        .file("helpers.cl", "void f(void) {}");
    machine
        .run(&["check", "a.cl"])
        .status(2)
        .warns("undeclared identifier 'INDEX'");
    machine
        .run(&["check", "absent.cl"])
        .status(2)
        .warns("cannot read absent.cl");
    machine
        .run(&["check", "/dev/zero"])
        .status(2)
        .warns("16 MiB");
    machine
        .run(&["check", "helpers.cl"])
        .ok()
        .prints("holds no kernel")
        .prints("1 part not checked");
    machine
        .variable("PATH", "/nowhere")
        .run(&["check", "a.cl"])
        .status(2)
        .warns("apt install clang");
}
