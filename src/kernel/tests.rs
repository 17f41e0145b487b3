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
            Event::Barrier(barrier) => match barrier.attendance {
                Attendance::Whole => "barrier for all".into(),
                Attendance::Split { .. } => "barrier for some".into(),
            },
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

#[test]
fn the_first_global_has_its_name_and_its_declaration() {
    let source = "__kernel void k(void) { __local int tile[2]; tile[2] = 0; }";
    let checked = check(source, None);
    let finding = &checked.faults[0].finding;
    assert!(finding.message.contains("of `tile`"), "{}", finding.message);
    assert!(
        finding
            .evidence
            .concat()
            .contains("`tile` is declared here")
    );
}

/// A kernel that repeats a line, with its number for each `#`, and then has a fault of each kind.
fn long_kernel((opening, line, closing): (&str, &str, &str), count: usize) -> String {
    let lines = (0..count).map(|number| line.replace('#', &number.to_string()) + "\n");
    format!(
        "__kernel void k(__global int *p) {{
            int a[2];
            {opening} {} {closing}
            a[2] = 0;
            if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE);
            barrier(CLK_LOCAL_MEM_FENCE);
        }}",
        lines.collect::<String>()
    )
}

#[test]
fn a_kernel_five_times_as_long_takes_about_five_times_the_steps_and_is_checked_to_its_end() {
    for shape in [
        ("", "if (p[#]) return;", ""),
        ("", "int v# = p[#]; if (v# > 3) return;", ""),
        ("", "int v# = p[#]; if (p[get_local_id(0)]) p[0] = v#;", ""),
        ("", "int b#[2]; b#[0] = #; if (p[#]) b#[1] = 0;", ""),
        ("", "if (p[get_local_id(0)] == #) p[0] = #; else", ";"),
        (
            "switch (p[0]) {",
            "case #: { int v = p[#]; p[1] = v; break; }",
            "}",
        ),
        ("while (p[0]) {", "if (p[#]) break;", "}"),
    ] {
        let steps_for = |count| {
            let ir = compile(&long_kernel(shape, count));
            let ids: Vec<_> = check_ir(&ir)
                .faults
                .iter()
                .map(|it| it.finding.id)
                .collect();
            assert_eq!(ids, ["out-of-bounds", "divergent-barrier"], "{shape:?}");
            let module = Module::index(&ir);
            let (mut code, mut log) = (CodeCache::default(), Log(Vec::new()));
            let mut evaluator = Evaluator::new(&module, &mut code, &mut log);
            evaluator.follow_kernel(module.kernels()[0]);
            evaluator.steps()
        };
        let (short, long) = (steps_for(100), steps_for(500));
        assert!(long < 8 * short, "{shape:?}: {short} and {long} steps");
    }
}

#[test]
fn a_guard_among_many_still_counts() {
    let returns = "if (p[0]) return;\n".repeat(50);
    let source = format!(
        "__kernel void k(__global int *p, int n) {{
            int a[16], masked = n & 31;
            {returns}
            if (n > 15 || get_local_id(0) > 3) return;
            {returns}
            a[masked] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
        }}"
    );
    let checked = check(&source, None);
    let ids: Vec<_> = checked.faults.iter().map(|it| it.finding.id).collect();
    assert_eq!(ids, ["divergent-barrier"]);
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
