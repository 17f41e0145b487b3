//! What the targets in `fuzz/` call.

use std::hint::black_box;

use crate::doctor::{self, Case, coverage::coverage};
use crate::print::{self, clinfo::Layout};
use crate::report::privacy;
use crate::{diff, kernel, program, read};

pub fn paste(bytes: &[u8]) {
    if let Ok(report) = read::report(bytes) {
        black_box(doctor::diagnose(&Case::new(&report, true, None)));
        serde_json::to_vec(&report).expect("whatever is read can be stored");
    }
}

/// A snapshot can hold whatever a paste can, so this is also where the users of a report are tried.
pub fn snapshot(bytes: &[u8]) {
    // Broken JSON would go on to the paste readers, which have their own fuzzer.
    let json = serde_json::from_slice::<serde::de::IgnoredAny>(bytes).ok();
    let Some(mut report) = json.and_then(|_| read::report(bytes).ok()) else {
        return;
    };
    let stored =
        read::report(crate::text::escape::json(&report).as_bytes()).expect("what is stored opens");
    black_box(print::diff::differences(
        &diff::compare(&report, &stored),
        "",
    ));

    let case = Case::new(&report, true, Some(&stored));
    let mut texts = vec![print::diagnosis::diagnoses(
        &doctor::diagnose(&case),
        &coverage(&case, true),
    )];
    let printers = [
        print::overview::overview,
        print::amd::print,
        print::john::print,
        print::hashcat::print,
        print::markdown::print,
    ];
    texts.extend(printers.map(|print| print(&report)));
    for layout in [Layout::Human, Layout::Raw, Layout::Json] {
        texts.push(print::clinfo::print(
            &report,
            &print::clinfo::Options {
                layout,
                ..Default::default()
            },
        ));
    }
    for text in texts {
        assert!(
            !text.contains(['\u{7}', '\u{8}', '\r', '\u{9b}']),
            "a control character reaches the terminal: {text:?}"
        );
    }
    black_box((
        print::html::print(&stored),
        kernel::target::kinds(Some(&stored)),
    ));
    black_box(privacy::remove_identities(privacy::remove_names(
        stored,
        &Default::default(),
    )));
    program::replay::filling::fill(&mut report);
}

pub fn ir(text: &str) {
    kernel::on_a_large_stack(|| kernel::analyse(text, None, &mut Vec::new()))
        .expect("a thread starts");
}
