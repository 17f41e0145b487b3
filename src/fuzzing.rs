//! What the targets in `fuzz/` call. Each function panics where clscope breaks a promise.

use std::hint::black_box;
use std::path::Path;

use crate::anonymous::anonymous;
use crate::doctor::coverage::Coverage;
use crate::doctor::{self, Case};
use crate::kernel::launch::{self, Argument, Image};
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
        assert!((1..=kernel::execute::MAX_LANES).contains(&lanes));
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
            assert!(last_row + image.width * image.pixel_bytes().unwrap_or(0) <= view.size);
        }
    }
}
