//! What the targets in `fuzz/` call. Each function panics where clscope breaks a promise.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use crate::anonymous::anonymous;
use crate::doctor::coverage::Coverage;
use crate::doctor::{self, Case};
use crate::kernel::build::{Compiled, Parameter, ParameterKind, Signature};
use crate::kernel::execute::{Budget, MAX_LANES};
use crate::kernel::launch::{self, Argument, Grid, Image, Launch, Storage, View};
use crate::print::clinfo::{Layout, Options};
use crate::print::document::Findings;
use crate::print::width::Width;
use crate::report::Report;
use crate::report::privacy::{self, Personal};
use crate::text::escape;
use crate::{diff, explain, kernel, print, program, read};

/// A bell, a backspace, a carriage return, and the one-character start of an escape sequence.
const CONTROL_CHARACTERS: [char; 4] = ['\u{7}', '\u{8}', '\r', '\u{9b}'];

pub fn paste(bytes: &[u8]) {
    if let Ok(report) = read::report_or_log(bytes) {
        assert_inert(&verdict_on(&Case::of_report(&report)));
        serde_json::to_vec(&report).expect("whatever is read can be stored");
    }
}

/// A snapshot can hold whatever a paste can, so this is also where the users of a report are tried.
pub fn snapshot(bytes: &[u8]) {
    // Broken JSON would go on to the paste readers, which have their own fuzzer.
    if serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_err() {
        return;
    }
    let Ok(mut report) = read::report(bytes).or_else(|_| read::report_or_log(bytes)) else {
        return;
    };
    let stored =
        read::report_or_log(escape::json(&report).as_bytes()).expect("what is stored opens");

    for text in texts_for_a_terminal(&report, &stored) {
        assert_inert(&text);
    }
    let differences = diff::compare(&report, &stored);
    black_box(print::diff::differences(&differences, ""));
    black_box(print::html::print(&stored, &Findings::of(&stored)));
    black_box(kernel::target::device_classes(Some(&stored)));
    let nameless = privacy::remove_names(stored, &Personal::default());
    black_box(anonymous(nameless, &Personal::default()));
    program::replay::filling::fill(&mut report);
}

fn texts_for_a_terminal(report: &Report, expected: &Report) -> Vec<String> {
    let mut case = Case::of_report(report);
    case.expected = Some(expected);
    let mut texts = vec![
        verdict_on(&case),
        print::overview::overview(report),
        print::amd::print(report),
        print::john::print(report),
        print::hashcat::print(report),
        print::markdown::print(report, &Findings::of(report)),
    ];
    for layout in [Layout::Human, Layout::Raw, Layout::Json] {
        let options = Options {
            layout,
            ..Options::default()
        };
        texts.push(print::clinfo::print(report, &options));
    }
    texts
}

/// The files of an image, as `host::sketch` makes them from bytes.
#[cfg(target_os = "linux")]
pub fn image(bytes: &[u8]) {
    let report = crate::host::sketch::report(bytes);
    assert_inert(&verdict_on(&Case::of_image(&report)));
    read::report(escape::json(&report).as_bytes()).expect("what is stored opens");
}

/// Lines for `explain`.
pub fn line(text: &str) {
    if let Ok(explanation) = explain::explain(text, Width::Unknown) {
        assert_inert(&explanation);
    }
}

fn verdict_on(case: &Case) -> String {
    let diagnoses = doctor::diagnose(case);
    let coverage = Coverage::of_second_hand(case, &doctor::flatten(&diagnoses));
    print::diagnosis::diagnoses(&diagnoses, &coverage, Width::Columns(60))
}

fn assert_inert(text: &str) {
    assert!(
        !text.contains(CONTROL_CHARACTERS),
        "a control character reaches the terminal: {text:?}"
    );
}

pub fn ir(text: &str) {
    black_box(kernel::check_ir(text));
}

/// A launch file. Whatever is read must be safe to execute.
pub fn launch(bytes: &[u8]) {
    let Ok(file) = launch::file::parse(bytes, Path::new("no such folder")) else {
        return;
    };
    let launch = &file.launch;
    for run in file.groups() {
        assert!(run.end <= launch.grid.groups());
        let lanes = launch.grid.group(run.end - 1).lanes();
        assert!((1..=MAX_LANES).contains(&lanes));
    }
    for argument in &launch.arguments {
        let (Argument::Buffer(view) | Argument::Image(Image { view, .. })) = argument else {
            continue;
        };
        let storage = &launch.storages[view.storage];
        assert!(view.origin + view.size <= storage.size);
        let mut piece = vec![0; view.size.min(256) as usize];
        for offset in [0, view.size - piece.len() as u64] {
            let _ = black_box(storage.contents.read(view.origin + offset, &mut piece));
        }
        if let Argument::Image(image) = argument {
            let last_row = (image.depth * image.layers - 1) * image.slice_pitch
                + (image.height - 1) * image.row_pitch;
            let pixel = launch::format::pixel_bytes(image.channel_order, image.channel_type);
            assert!(last_row + image.width * pixel.unwrap_or(0) <= view.size);
        }
    }
}

/// Any text as IR. Each of its kernels is executed, with arguments that fit it.
pub fn engine(text: &str) {
    const MOST_KERNELS: usize = 8;
    let budget = Budget {
        steps_per_group: 100_000,
        ..Budget::WHOLE
    };
    let mut examiner = kernel::Examiner::new(Compiled::of_ir(text));
    let mut findings = kernel::Findings::default();
    for kernel in examiner.compiled().kernels().into_iter().take(MOST_KERNELS) {
        let signature = examiner.compiled().signature(&kernel);
        let signature = signature.expect("a kernel has a signature");
        let launch = launch_for(kernel, &signature);
        if launch::fit(&signature, &launch).is_ok() {
            let examined = examiner.examine(&launch, 0..launch.grid.groups(), budget);
            findings.absorb(examined.expect("the kernel is there").found);
        }
    }
    for checked in findings.finish() {
        assert_inert(&print::kernel_faults::print(&checked));
    }
}

/// Two small groups. Each argument has a storage, whose second half is unset.
fn launch_for(kernel: String, signature: &Signature) -> Launch {
    const SIZE: u64 = 8192;
    let bytes = |count: u64| (0..count).map(|at| if at % 4 == 0 { (at / 4 + 3) as u8 } else { 0 });
    let argument = |(storage, parameter): (usize, &Parameter)| {
        let view = View {
            storage,
            origin: 0,
            size: SIZE,
        };
        match &parameter.kind {
            ParameterKind::Buffer { .. } | ParameterKind::Other => Argument::Buffer(view),
            ParameterKind::Local { .. } => Argument::Local { bytes: 256 },
            ParameterKind::Value(ty) => Argument::Value(bytes(ty.size.min(SIZE)).collect()),
            // Normalised, repeating and linear, which has the most to compute.
            ParameterKind::Sampler => Argument::Sampler(0x27),
            ParameterKind::Image { kind, .. } => Argument::Image(Image {
                view,
                kind: *kind,
                channel_order: 0x10b5, // CL_RGBA
                channel_type: 0x10d2,  // CL_UNORM_INT8
                width: 4,
                height: 1,
                depth: 1,
                layers: 1,
                row_pitch: 16,
                slice_pitch: 16,
            }),
        }
    };
    let storage = Storage {
        size: SIZE,
        set: std::iter::once(0..SIZE / 2).collect(),
        contents: Arc::new(Vec::from_iter(bytes(SIZE))),
    };
    let required = signature.required_group_size;
    let required = required.and_then(|size| Grid::new(&[], &size, &size).ok());
    let usual = Grid::new(&[], &[8], &[4]).expect("these sizes are sound");
    let grid = required.filter(|grid| grid.work_items() <= 256);
    let parameters = signature.parameters.iter();
    Launch {
        kernel,
        grid: grid.unwrap_or(usual),
        is_local_size_chosen: false,
        arguments: parameters.enumerate().map(argument).collect(),
        storages: vec![storage; signature.parameters.len()],
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::*;
    use proptest::sample::Index;

    use crate::kernel::execute::testing::Trial;
    use crate::text::pattern;

    /// In the oldest clang's words and in the newest's.
    static SEEDS: LazyLock<[String; 2]> = LazyLock::new(|| {
        ["clang-14", "clang-22"].map(|clang| {
            let mut trial = Trial::new(1, 1);
            trial.clang = Some(clang);
            trial.compile(include_str!("../tests/fixtures/every-step.cl"))
        })
    });

    /// Kinds of word. To put one for another of its kind leaves the IR readable, but wrong.
    fn words(kind: usize) -> &'static regex::Regex {
        match kind {
            0 => pattern!(r"%[\w.]+"),
            1 => pattern!(r"\b(i1|i8|i16|i32|i64|half|float|double|ptr|void)\b|<\d+ x \w+>"),
            2 => pattern!(r"-?\b\d+\b"),
            3 => pattern!(r"@[\w.]+"),
            _ => pattern!(r"(?m)^  .*\n"),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(150))]

        #[test]
        fn mutated_ir_never_panics_the_engine(
            seed in 0..2usize,
            swaps in prop::collection::vec((0..5usize, any::<Index>(), any::<Index>()), 1..8),
        ) {
            let mut ir = SEEDS[seed].clone();
            for (kind, old, new) in swaps {
                let code = &ir[..ir.find("\nattributes #").unwrap()];
                let found: Vec<_> = words(kind).find_iter(code).map(|word| word.range()).collect();
                let new = ir[new.get(&found).clone()].to_owned();
                ir.replace_range(old.get(&found).clone(), &new);
            }
            super::engine(&ir);
        }
    }
}
