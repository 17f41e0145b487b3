//! Tests of the checker as a whole. Each rule's own are beside it.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;

use super::analyse::Evaluator;
use super::clang::{Clang, Compilation, DeviceOptions, Input};
use super::code::CodeCache;
use super::event::{Attendance, Event, Gap, Observer, Position, Region};
use super::ir::Module;
use super::rules::testing::check;
use super::{Checked, check_ir};

/// The IR of a file with two kernels, `buffers` and `objects`, and faults in each.
static FAULTY_IR: LazyLock<String> =
    LazyLock::new(|| compile(include_str!("../../tests/kernels/alignment.cl")));

fn compile(source: &str) -> String {
    let input = Input {
        file: Path::new("k.cl"),
        text: Some(source),
        flags: &[],
    };
    let clang = Clang::find(None).unwrap();
    match clang.compile(input, &DeviceOptions::default()).unwrap() {
        Compilation::Ir(ir) => ir,
        Compilation::Errors(errors) => panic!("{errors}"),
    }
}

fn has_note(checked: &Checked, words: &str) -> bool {
    let mut findings = checked.faults.iter().map(|fault| &fault.finding);
    findings.any(|finding| finding.id == "not-checked" && finding.message.contains(words))
}

/// An observer that is no rule: it writes down each event.
struct Log(Vec<String>);

impl Observer for Log {
    fn observe(&mut self, event: Event, position: Position) {
        let what = match event {
            Event::Access(access) => {
                let beyond_four = access.offsets.outside(Region::Object, 4);
                format!(
                    "{:?} of {} in {}, beyond offset 4: {:?}",
                    access.transfer.direction,
                    access.transfer.size,
                    access.object.ir_name,
                    beyond_four.map(|witness| witness.offset)
                )
            }
            Event::Barrier(Attendance::Whole) => "barrier for all".into(),
            Event::Barrier(Attendance::Split { .. }) => "barrier for some".into(),
            Event::NotFollowed(Gap::CallWithoutBody { callee }) => format!("no body: {callee}"),
            Event::NotFollowed(_) => "another gap".into(),
        };
        self.0
            .push(format!("depth {}: {what}", position.stack.len()));
    }
}

#[test]
fn the_evaluator_tells_any_observer_what_happens() {
    let ir = compile(
        "void elsewhere(void);
        void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
        __kernel void k(__global int *io) {
            io[3] = io[1];
            wait();
            if (get_local_id(0) == 0) wait();
            elsewhere();
        }",
    );
    let module = Module::index(&ir);
    let mut log = Log(Vec::new());
    Evaluator::new(&module, &mut CodeCache::default(), &mut log).follow_kernel(module.kernels()[0]);
    let expected = [
        "depth 1: Read of 4 in io, beyond offset 4: None",
        "depth 1: Write of 4 in io, beyond offset 4: Some(12)",
        "depth 2: barrier for all",
        "depth 2: barrier for some",
        "depth 1: no body: elsewhere",
    ];
    assert_eq!(log.0, expected);
}

#[test]
fn the_engine_and_the_rules_do_not_name_each_other() {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    for (folder, forbidden) in [
        (
            "analyse",
            ["::rules", "::diagnostic", "::finding"].as_slice(),
        ),
        ("rules", ["::analyse"].as_slice()),
    ] {
        let files = glob::glob(&format!("{root}/src/kernel/{folder}/**/*.rs")).unwrap();
        let files: Vec<_> = files.map(Result::unwrap).collect();
        assert!(!files.is_empty(), "no source in {folder}");
        for file in files {
            let code = std::fs::read_to_string(&file).unwrap();
            for path in forbidden {
                assert!(!code.contains(path), "{} uses {path}", file.display());
            }
        }
    }
}

#[test]
fn an_unknown_instruction_is_not_called_clean() {
    let checked = check_ir(&FAULTY_IR.replace(" = load ", " = conjure "));
    assert!(has_note(&checked, "conjure"));
    for fault in checked.faults {
        assert_eq!(fault.finding.id, "not-checked");
    }
}

#[test]
fn a_label_that_begins_no_block_is_refused() {
    let ir = "\
define spir_kernel void @k() {
a:
  switch i32 0, label %b [ ]
a:
a:
  ]
b:
  ret void
}
";
    assert!(has_note(&check_ir(ir), "not understood"));
}

/// Where to cut, how many bytes to take out, and what to put in.
fn splices() -> impl Strategy<Value = Vec<(Index, usize, String)>> {
    let inserted = r#"[ \n0-9a-z%@!,()\[\]<>{}"=*-]{0,20}"#;
    prop::collection::vec((any::<Index>(), 0..30usize, inserted), 1..6)
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn spliced_ir_never_panics(splices in splices()) {
        let mut bytes = FAULTY_IR.clone().into_bytes();
        for (start, length, inserted) in splices {
            let start = start.index(bytes.len());
            let end = bytes.len().min(start + length);
            bytes.splice(start..end, inserted.bytes());
        }
        check_ir(&String::from_utf8_lossy(&bytes));
    }

    #[test]
    fn a_kernel_with_a_garbled_instruction_is_named_and_the_other_is_still_checked(
        line in any::<Index>(),
        opcode in "x[a-z]{0,8}x",
    ) {
        let start = FAULTY_IR.rfind("\ndefine ").unwrap();
        let (before, last_kernel) = FAULTY_IR.split_at(start);
        let body = &last_kernel[..last_kernel.find("\n}").unwrap()];
        let loads: Vec<_> = body.match_indices(" = load ").map(|(at, _)| at).collect();
        let (head, tail) = last_kernel.split_at(*line.get(&loads));
        let tail = tail.replacen("load", &opcode, 1);

        let checked = check_ir(&format!("{before}{head}{tail}"));
        prop_assert!(has_note(&checked, "`objects`: its IR is not understood"));
        let mut ids = checked.faults.iter().map(|fault| fault.finding.id);
        prop_assert!(ids.any(|id| id == "misaligned-access"));
    }
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_counted_loop_is_reported_exactly_when_it_overruns(
        size in 1..400i64,
        start in 0..9i64,
        slack in -6..6i64,
        step in 1..5i64,
        shift in -2..3i64,
    ) {
        let end = size + slack;
        let source = format!(
            "__kernel void k(void) {{
                int a[{size}];
                for (int i = {start}; i < {end}; i += {step}) a[i + {shift}] = 0;
            }}"
        );
        let mut counters = (start..end).step_by(step as usize);
        let overruns = counters.any(|i| !(0..size).contains(&(i + shift)));
        prop_assert_eq!(!check(&source, None).faults.is_empty(), overruns, "{}", source);
    }
}
