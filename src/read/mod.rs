//! Text to `Report`. `damage` undoes what pasting did, `scan` finds a dialect's labels whatever the spacing, and
//! each dialect is one file and one row of `DIALECTS`.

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

use anyhow::{Result, bail};

use dialect::DIALECTS;
pub use dialect::knowledge;

use crate::report::Report;

pub const MAX_BYTES: usize = 16 << 20;

const WHAT_IS_READ: &str = "clscope reads its own snapshots and the output of clinfo (plain, -l, --raw or --json), \
    AMD's clinfo, hashcat (-I or its start-up banner), john --list=opencl-devices, BOINC (its log or coproc_info.xml) \
    and darktable-cltest";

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
    let mut found: Vec<_> = DIALECTS
        .iter()
        .filter_map(|dialect| Some((dialect.name, (dialect.read)(&repaired)?)))
        .collect();
    found.sort_by_cached_key(|(_, report)| std::cmp::Reverse(facts_in(report)));
    let mut found = found.into_iter();
    let Some((dialect, mut report)) = found.next() else {
        let what = if text.contains('\0') {
            "it is binary, or UTF-16 without a byte-order mark"
        } else {
            "it holds no OpenCL report"
        };
        bail!("{what}; {WHAT_IS_READ}");
    };
    report.source.dialect = Some(dialect.into());
    for (other, _) in
        found.filter(|(_, other)| other.devices().any(|placed| placed.name().is_some()))
    {
        report.source.notes.push(format!(
            "the text also holds {other} output; only the {dialect} output was read"
        ));
    }
    if was_malformed {
        report
            .source
            .notes
            .push("the text is not valid UTF-8, so some characters were replaced".into());
    }
    report.log = trouble::lines(&repaired);
    report.answers_mut().for_each(value::restore_version_spaces);
    Ok(report)
}

fn facts_in(report: &Report) -> usize {
    let all = report
        .platforms
        .iter()
        .map(|platform| &platform.answers)
        .chain(report.devices().map(|placed| &placed.device.answers));
    all.map(|answers| 1 + answers.properties.len() + answers.errors.len())
        .sum()
}

#[cfg(test)]
mod tests;
