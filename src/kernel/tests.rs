use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::clang::{Clang, Dialect};
use super::{Checker, analyse};

static IR: LazyLock<String> = LazyLock::new(|| {
    let file = Path::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/kernels/alignment.cl"
    ));
    Clang::find(None)
        .unwrap()
        .compile(file, None, &[], &Dialect::default())
        .unwrap()
        .unwrap()
});

#[test]
fn an_unknown_instruction_is_not_called_clean() {
    let mut faults = Vec::new();
    analyse(&IR.replace(" = load ", " = conjure "), None, &mut faults);
    assert!(!faults.is_empty() && faults.iter().all(|fault| fault.finding.id == "not-checked"));
}

#[test]
fn a_label_that_begins_no_block_is_refused() {
    let ir = "define spir_kernel void @k() {\na:\n  switch i32 0, label %b [ ]\na:\na:\n  ]\nb:\n  ret void\n}\n";
    let mut faults = Vec::new();
    analyse(ir, None, &mut faults);
    assert!(
        faults[0].finding.message.contains("not understood"),
        "{}",
        faults[0].finding.message
    );
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn spliced_ir_never_panics(splices in prop::collection::vec((any::<prop::sample::Index>(), 0..30usize, "[ \n0-9a-z%@!,()\\[\\]<>{}\"=*-]{0,20}"), 1..6)) {
        let mut bytes = IR.clone().into_bytes();
        for (at, length, insert) in splices {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), insert.bytes());
        }
        let mut faults = Vec::new();
        prop_assert!(analyse(&String::from_utf8_lossy(&bytes), None, &mut faults) > 0 || !faults.is_empty());
    }
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_counted_loop_is_reported_exactly_when_it_overruns(size in 1..400i64, start in 0..9i64, slack in -6..6i64, step in 1..5i64, shift in -2..3i64) {
        let end = size + slack;
        let source = format!("__kernel void k(void) {{ int a[{size}]; for (int i = {start}; i < {end}; i += {step}) a[i + {shift}] = 0; }}");
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &source).unwrap();
        let checked = Checker { clang: Clang::find(None).unwrap(), flags: &[], target: None }.check(file.path()).unwrap();
        let overruns = (start..end).step_by(step as usize).any(|index| !(0..size).contains(&(index + shift)));
        prop_assert_eq!(!checked.faults.is_empty(), overruns, "{}", source);
    }
}
