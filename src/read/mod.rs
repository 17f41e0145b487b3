//! Text to `Report`: a snapshot, or another tool's output as somebody pasted it.
//!
//! `damage` undoes what pasting did, `scan` finds a dialect's labels whatever the spacing, and each
//! dialect is one file and one row in `dialect.rs`. A value is kept as it was printed, however
//! wrong. Reading takes time in proportion to the text, and touches nothing but the text.

mod amd;
mod boinc_log;
mod boinc_xml;
mod clinfo_human;
mod clinfo_json;
mod clinfo_list;
mod clinfo_raw;
mod damage;
mod darktable;
mod dialect;
mod hashcat;
mod john;
mod scan;
mod sections;
mod snapshot;
mod trouble;
mod value;

use std::cmp::Reverse;

use anyhow::{Result, bail};

use dialect::DIALECTS;
pub use dialect::knowledge;

use crate::report::{Answers, Report};

/// The largest input that is read.
pub const MAX_BYTES: usize = 16 << 20;

const WHAT_IS_READ: &str = "clscope reads its own snapshots and the output of clinfo (plain, -l, \
    --raw or --json), AMD's clinfo, hashcat (-I or its start-up banner), john \
    --list=opencl-devices, BOINC (its log or coproc_info.xml) and darktable-cltest";

/// Reads a file's bytes. The error is worded to follow the file's name.
pub fn report(bytes: &[u8]) -> Result<Report> {
    let (text, _, was_malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.trim().is_empty() {
        bail!("it is empty; {WHAT_IS_READ}");
    }
    if let Some(report) = snapshot::clean(&text)? {
        return Ok(report);
    }
    let repaired = damage::undo(&text);
    if let Some(report) = snapshot::pasted(&repaired)? {
        return Ok(report);
    }
    let Some(mut report) = in_best_dialect(&repaired) else {
        if text.contains('\0') {
            bail!("it is binary, or UTF-16 without a byte-order mark; {WHAT_IS_READ}");
        }
        bail!("it holds no OpenCL report; {WHAT_IS_READ}");
    };
    if was_malformed {
        let note = "the text is not valid UTF-8, so some characters were replaced";
        report.source.notes.push(note.into());
    }
    report.log = trouble::lines(&repaired);
    report.answers_mut().for_each(value::restore_version_spaces);
    Ok(report)
}

/// The reading that finds most, with a note on each other tool whose devices the text holds.
fn in_best_dialect(text: &str) -> Option<Report> {
    let mut readings = Vec::new();
    for dialect in DIALECTS {
        if let Some(report) = (dialect.read)(text) {
            readings.push((dialect.name, report));
        }
    }
    readings.sort_by_cached_key(|(_, report)| Reverse(facts_in(report)));

    let mut readings = readings.into_iter();
    let (dialect, mut best) = readings.next()?;
    best.source.dialect = Some(dialect.into());
    for (other, report) in readings {
        if report.devices().any(|device| device.name().is_some()) {
            best.source.notes.push(format!(
                "the text also holds {other} output; only the {dialect} output was read"
            ));
        }
    }
    Some(best)
}

/// A platform or a device counts as one, and so does each of its answers.
fn facts_in(report: &Report) -> usize {
    let facts = |answers: &Answers| 1 + answers.properties.len() + answers.errors.len();
    let of_platforms = report
        .platforms
        .iter()
        .map(|platform| facts(&platform.answers));
    let of_devices = report.devices().map(|device| facts(&device.answers));
    of_platforms.chain(of_devices).sum()
}

#[cfg(test)]
mod tests;
