//! `clscope check`, with each supported clang and with awkward input.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

/// Overruns on line 3 if `INDEX` is 2 or more.
const FAULTY: &str = "\
__kernel void k(__global int *io) {
    int a[2];
    io[0] = a[INDEX];
}
";

const CLANGS: [&str; 4] = ["clang-14", "clang-15", "clang-19", "clang-22"];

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
    let without_doubles = gpu("A", json!({"CL_DEVICE_EXTENSIONS": "cl_khr_subgroups"}));
    let target = report(&[platform("A", &[without_doubles])]);
    let machine = Machine::new().file("t.json", target.to_string());
    let command = ["check", "--json", "--clang", clang, "--target", "t.json"];
    for entry in std::fs::read_dir(project_file("tests/kernels")).unwrap() {
        let file = entry.unwrap().path().display().to_string();
        let source = read(&file);
        let mut lines = source.lines();
        let options = lines.find_map(|line| line.strip_prefix("// Options: "));
        let marked = marked_in(&source);
        assert!(!marked.is_empty(), "{file} marks no line");
        let output = machine.run(&[&command[..], &[&file, "--"], options.as_slice()].concat());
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
fn every_standard_build_option_is_taken() {
    let options = "-cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable \
        -cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing -cl-uniform-work-group-size \
        -cl-no-subgroup-ifp -cl-mad-enable -cl-no-signed-zeros -cl-no-signed-zeroes \
        -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -w -Werror \
        -cl-kernel-arg-info -g -create-library -enable-link-options -cl-std=CL3.1 -D INDEX=2";
    let machine = Machine::new().file("a.cl", FAULTY);
    for clang in CLANGS {
        let mut command = vec!["check", "--clang", clang, "a.cl", "--"];
        command.extend(options.split(' '));
        machine.run(&command).status(1).prints("1 error");
    }
}

/// Asserts that the preprocessor finds the condition true. `device` is how the target differs from
/// `gpu`, or null for no target.
#[track_caller]
fn assert_holds(condition: &str, clang: &str, device: Value, language: &str) {
    let source = format!("#if !({condition})\n#error\n#endif\n__kernel void k(void) {{}}");
    let machine = Machine::new().file("a.cl", source);
    let mut command = vec!["check", "--clang", clang, "a.cl"];
    if !device.is_null() {
        let target = report(&[platform("A", &[gpu("A", device)])]);
        machine.write("t.json", target.to_string());
        command.extend(["--target", "t.json"]);
    }
    command.extend(["--", language]);
    machine.run(&command).ok();
}

#[test]
fn the_macros_that_a_driver_defines_are_defined() {
    let (old, new) = ("-cl-std=CL1.2", "-cl-std=CL2.0");
    assert_holds("__OPENCL_VERSION__ == 120", "clang-19", Value::Null, old);
    assert_holds("__OPENCL_VERSION__ == 200", "clang-19", Value::Null, new);
    let own = "-D__OPENCL_VERSION__=110";
    assert_holds("__OPENCL_VERSION__ == 110", "clang-19", Value::Null, own);
    let unusual = json!({
        "CL_DEVICE_VERSION": "OpenCL 3.0 Acme",
        "CL_DEVICE_PROFILE": "EMBEDDED_PROFILE",
        "CL_DEVICE_IMAGE_SUPPORT": false,
        "CL_DEVICE_ENDIAN_LITTLE": false,
        "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE": 70000,
    });
    let condition = "__OPENCL_VERSION__ == 300 && __EMBEDDED_PROFILE__ && !__IMAGE_SUPPORT__ \
        && !__ENDIAN_LITTLE__ && CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE == 70000";
    assert_holds(condition, "clang-19", unusual, new);
}

fn with_features(names: &[&str]) -> Value {
    let feature = |name| json!({"name": format!("__opencl_c_{name}"), "version": 0xc0_0000});
    json!({
        "CL_DEVICE_VERSION": "OpenCL 3.0 Acme",
        "CL_DEVICE_OPENCL_C_FEATURES": names.iter().map(feature).collect::<Value>(),
    })
}

#[test]
fn a_target_has_its_own_optional_features_and_no_others() {
    let few = "__opencl_c_fp64 && __opencl_c_atomic_scope_device && !__opencl_c_images \
        && !__opencl_c_work_group_collective_functions && !__opencl_c_generic_address_space \
        && !__opencl_c_atomic_order_seq_cst && !__opencl_c_subgroups";
    let collectives = "work_group_collective_functions";
    let has_collectives = format!("__opencl_c_{collectives}");
    let language = "-cl-std=CL3.0";
    for clang in CLANGS {
        assert_holds(
            few,
            clang,
            with_features(&["fp64", "atomic_scope_device"]),
            language,
        );
        assert_holds(
            &has_collectives,
            clang,
            with_features(&[collectives]),
            language,
        );
        assert_holds(&has_collectives, clang, Value::Null, language);
    }

    let target = report(&[platform("A", &[gpu("Card", with_features(&["fp64"]))])]);
    Machine::new()
        .file("t.json", target.to_string())
        .file(
            "a.cl",
            "__kernel void k(void) { work_group_reduce_add(1); }",
        )
        .run(&["check", "a.cl", "--target", "t.json", "--", language])
        .status(2)
        .warns("a.cl does not compile for 0:0 Card")
        .warns("work_group_reduce_add");
}

#[test]
fn the_last_line_says_what_was_left_out() {
    let machine = Machine::new()
        .file("t.json", simple("A").to_string())
        .file("clean.cl", FAULTY.replace("INDEX", "1"))
        .file("broken.cl", FAULTY)
        .file("gap.cl", "void f(void); __kernel void k(void) { f(); }");
    for (arguments, expected) in [
        ("clean.cl", "were skipped: they need --target."),
        ("clean.cl --target t.json", "sanitize -- PROGRAM`."),
        (
            "gap.cl --target t.json",
            "1 part that could not be checked.",
        ),
        (
            "clean.cl broken.cl --target t.json",
            "broken.cl could not be checked.",
        ),
    ] {
        let command: Vec<_> = ["check"].into_iter().chain(arguments.split(' ')).collect();
        let printed = machine.run(&command).out;
        assert!(printed.trim_end().ends_with(expected), "{printed}");
    }
}

#[test]
fn a_finding_that_a_comment_allows_is_counted() {
    let source = FAULTY.replace("INDEX];", "2]; // clscope: allow(out-of-bounds)");
    Machine::new()
        .file("a.cl", source)
        .run(&["check", "a.cl"])
        .ok()
        .prints("0 warnings; 1 finding allowed by a comment.");
}

#[test]
fn a_finding_in_a_file_that_is_a_pipe_is_shown_without_its_line() {
    let source = format!("#line 1 \"pipe.h\"\n{FAULTY}");
    let machine = Machine::new().file("a.cl", source);
    machine.program("mkfifo", &["pipe.h"]).ok();
    let command = ["check", "a.cl", "--", "-DINDEX=2"];
    machine.run(&command).status(1).prints("pipe.h");
}

#[test]
fn clang_ends_with_clscope_even_behind_a_wrapper() {
    for signal in ["-TERM", "-KILL"] {
        let machine = Machine::new().file("a.cl", "#include \"pipe.h\"");
        machine.program("mkfifo", &["pipe.h"]).ok();
        let wrapper = machine.write("wrapper", "#!/bin/sh\nclang-19 \"$@\"\nexit\n");
        std::fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = machine.command(CLSCOPE);
        command.args(["check", "--clang", &wrapper, "a.cl"]);
        let mut clscope = command.spawn().unwrap();
        eventually("clscope, the wrapper and clang run", || {
            machine.processes().len() == 3
        });

        let kill = format!("kill {signal} {}", clscope.id());
        machine.program("sh", &["-c", &kill]).ok();
        clscope.wait().unwrap();
        eventually("all have ended", || machine.processes().is_empty());
    }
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
