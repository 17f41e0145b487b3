//! Holds the folders of `src/` to their order, so that no two depend on each other.
//! `docs/architecture.md` shows the same order. Test code is exempt.

use std::path::{Path, PathBuf};

use regex::Regex;

/// A module may use those that stand before it, and no other.
const ORDER: &[&str] = &[
    "text",
    "files", // What any program needs.
    "audit_entry",
    "version",
    "identity",
    "imitation",
    "calls",
    "module",
    "record",
    "script", // Compiled into the shim as well.
    "opencl",
    "report",
    "finding",
    "symptom", // The standard, and the plain data.
    "host",
    "probe",
    "layout",
    "read",
    "kernel",
    "program", // Where evidence comes from.
    "doctor",
    "bench",
    "diff", // Judgement.
    "anonymous",
    "print",
    "explain",
    "cli",
    "fuzzing",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn is_test_file(file: &Path) -> bool {
    let name = file.file_name().unwrap().to_string_lossy();
    let is_in_tests_folder = file
        .parent()
        .is_some_and(|folder| folder.ends_with("tests"));
    is_in_tests_folder || name == "tests.rs" || name == "testing.rs" || name.ends_with("_test.rs")
}

/// The code of a file, without its comments and without the test module at its end.
fn product_code(source: &str) -> String {
    let test_module = Regex::new(r"(?m)^#\[cfg\((all\()?test\b.*\nmod \w+ \{").unwrap();
    let before_tests = test_module.split(source).next().unwrap();
    let lines = before_tests.lines();
    let code: Vec<&str> = lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    code.join("\n")
}

/// The top-level modules that the code names, as in `crate::a::b` or `crate::{a, b::c}`.
fn modules_used(code: &str) -> Vec<String> {
    let path = Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let inner_path = Regex::new(r"::(\{[^{}]*\}|\w+)").unwrap();
    let mut modules = Vec::new();
    for found in path.captures_iter(code) {
        match (found.get(1), found.get(2)) {
            (Some(module), _) => modules.push(module.as_str().to_owned()),
            (_, Some(group)) => {
                let heads = inner_path.replace_all(group.as_str(), "");
                let heads = heads.split(',').map(str::trim);
                modules.extend(heads.filter(|head| !head.is_empty()).map(String::from));
            }
            (None, None) => unreachable!("the pattern has two alternatives"),
        }
    }
    modules
}

fn rank(module: &str) -> usize {
    let rank = ORDER.iter().position(|known| *known == module);
    rank.unwrap_or_else(|| panic!("`{module}` has no place in ORDER, in tests/layers.rs"))
}

/// The modules that `module` uses and may not.
fn forbidden_uses(module: &str, source: &str) -> Vec<String> {
    let mut used = modules_used(&product_code(source));
    used.retain(|other| rank(other) > rank(module));
    used
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let root = source_folder();
    let pattern = format!("{}/**/*.rs", glob::Pattern::escape(root.to_str().unwrap()));
    let (mut files_read, mut offences) = (0, Vec::new());
    for file in glob::glob(&pattern).unwrap().map(Result::unwrap) {
        let inside = file.strip_prefix(&root).unwrap();
        let top = Path::new(inside.iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        if module == "lib" || module == "main" || is_test_file(&file) {
            continue;
        }
        files_read += 1;
        for other in forbidden_uses(module, &std::fs::read_to_string(&file).unwrap()) {
            offences.push(format!("{} uses {other}", inside.display()));
        }
    }
    assert!(files_read > ORDER.len(), "the sources were not found");
    assert_eq!(offences, Vec::<String>::new());
}

#[test]
fn a_use_against_the_order_is_seen_in_every_spelling() {
    let in_doctor = |source| forbidden_uses("doctor", source);
    assert_eq!(in_doctor("use crate::print::overview;"), ["print"]);
    assert_eq!(in_doctor("fn f() { crate::cli::main(); }"), ["cli"]);
    assert_eq!(
        in_doctor("use crate::{\n    report::{A, B},\n    print::c,\n};"),
        ["print"]
    );
    assert!(in_doctor("use crate::report::Report; \n// crate::print").is_empty());
    assert!(in_doctor("#[cfg(test)]\nmod tests {\n    use crate::print;\n}").is_empty());
}
