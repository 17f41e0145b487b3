//! Text to `Report`: a snapshot, or another tool's output as somebody pasted it.
//!
//! `damage` undoes what pasting did, `scan` finds a dialect's labels whatever the spacing, and each
//! dialect is one file and one row in `dialect.rs`. A value is kept as it was printed, however
//! wrong. Reading takes time in proportion to the text, and touches nothing but the text. A report
//! beyond `limits` is refused. `joining` makes one report of several tools' listings, and
//! `host` adds what tools such as `lspci` say of the machine.

mod amd;
mod blender;
mod blocks;
mod boinc_log;
mod boinc_xml;
mod clinfo_human;
mod clinfo_json;
mod clinfo_list;
mod clinfo_raw;
mod clpeak;
mod damage;
mod darktable;
mod dialect;
mod ggml;
mod hashcat;
mod host;
mod image_formats;
mod john;
mod joining;
mod limits;
mod log;
mod pyopencl;
mod rocminfo;
mod scan;
mod sections;
mod snapshot;
mod sycl_ls;
mod trouble;
mod value;

use anyhow::{Context, Result, bail, ensure};

use dialect::DIALECTS;
pub use dialect::{Knowledge, knowledge};
pub use limits::MAX_BYTES;
use limits::Tally;
pub use rocminfo::without_listing as without_rocm_agents;
use trouble::Beside;
pub use trouble::{has_word_of_failure, looks_like_opencl_failure};

use crate::report::{Answers, Platform, Report};

const WHAT_IS_READ: &str = "clscope reads its own snapshots, and the devices as listed by clinfo, \
    AMD's clinfo, hashcat, john, BOINC, darktable-cltest, Blender, clpeak, PyOpenCL, ggml, \
    sycl-ls or rocminfo";

const SECOND_REPORT: &str = "the text holds more than one report; only the first was read";

/// Reads a file's bytes. The error is worded to follow the file's name.
pub fn report(bytes: &[u8]) -> Result<Report> {
    let report = whatever_it_holds(bytes)?;
    if !report.is_log() {
        return Ok(report);
    }
    rocminfo::listing(&report).with_context(|| {
        format!("it lists no device, but `clscope doctor --from` reads it; {WHAT_IS_READ}")
    })
}

/// The same for a diagnosis, which also takes a text that has only messages, or facts about the
/// host. Its devices are all OpenCL's.
pub fn report_or_log(bytes: &[u8]) -> Result<Report> {
    whatever_it_holds(bytes).map(without_rocm_agents)
}

fn whatever_it_holds(bytes: &[u8]) -> Result<Report> {
    let (text, _, was_malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.trim().is_empty() {
        bail!("it is empty; {WHAT_IS_READ}");
    }
    // UTF-16 grows by half at most. An invalid byte becomes three, and each repair is a copy.
    ensure!(
        text.len() <= MAX_BYTES / 2 * 3,
        "it is binary; {WHAT_IS_READ}"
    );
    if let Some(report) = snapshot::clean(&text)? {
        return Ok(report);
    }
    if let Some(found) = snapshot::in_page(&text)? {
        return with_surroundings(found.report, &damage::undo(&found.around));
    }
    let repaired = damage::undo(&text);
    let is_binary = text.contains('\0');
    drop(text);
    if let Some(found) = snapshot::pasted(&repaired)? {
        drop(repaired);
        return with_surroundings(found.report, &found.around);
    }
    let listing = joining::listings_in(&repaired)?;
    let beside = match listing {
        Some(_) => Beside::OtherMatter,
        None => Beside::Nothing,
    };
    let messages = trouble::lines(&repaired, beside);
    let pasted_host = host::read(&repaired);
    let mut report = match listing {
        Some(report) => report,
        None if host::concerns_gpus(&pasted_host) => Report::of_log(),
        None if is_binary => {
            bail!("it is binary, or UTF-16 without a byte-order mark; {WHAT_IS_READ}")
        }
        None if log::concerns_opencl(&repaired, &messages) => Report::of_log(),
        None => bail!("it holds no OpenCL report, and no message of OpenCL's; {WHAT_IS_READ}"),
    };
    if was_malformed {
        let note = "the text is not valid UTF-8, so some characters were replaced";
        report.source.notes.push(note.into());
    }
    report.log = messages;
    trouble::thin_out(&mut report);
    report.source.system = host::system(&pasted_host).or_else(|| log::system_shown_by(&repaired));
    report.pasted_host = pasted_host;
    Tally::of(&report).check()?;
    report.answers_mut().for_each(value::restore_version_spaces);
    Ok(report)
}

/// The lines to keep of what a running program printed.
pub fn messages_in(output: &str) -> Vec<String> {
    trouble::lines(&damage::undo(output), Beside::OtherMatter)
}

/// Adds to a snapshot what the text around it tells: that it holds another report, trouble,
/// or facts about the host.
fn with_surroundings(mut report: Report, around: &str) -> Result<Report> {
    let notes = &mut report.source.notes;
    if snapshot::is_in(around) {
        notes.push(SECOND_REPORT.into());
    }
    for dialect in DIALECTS {
        if let Some(other) = (dialect.read)(around) {
            Tally::of(&other).check()?;
            if Gist::of(&other).is_some() {
                notes.push(left_unread(dialect.name, "snapshot"));
            }
        }
    }
    report
        .log
        .extend(trouble::lines(around, Beside::OtherMatter));
    trouble::thin_out(&mut report);
    if report.pasted_host.is_empty() {
        report.pasted_host = host::read(around);
        Tally::of(&report).check()?;
    }
    Ok(report)
}

fn left_unread(dialect: &str, what_was_read: &str) -> String {
    format!("the text also holds {dialect} output; only the {what_was_read} was read")
}

/// What a reading tells of a machine.
#[derive(Clone, Copy, PartialEq)]
enum Gist {
    NoLoader,
    NoPlatform,
    /// It names a device, or a platform that gave none.
    Listing,
}

impl Gist {
    /// `None` for a reading that has only met a label that two tools share.
    fn of(report: &Report) -> Option<Gist> {
        let gave_none = |one: &Platform| one.is_empty() || one.devices_error.is_some();
        if report.devices().any(|device| device.name().is_some())
            || report.platforms.iter().any(gave_none)
        {
            Some(Gist::Listing)
        } else if report.loader_error().is_some() {
            Some(Gist::NoLoader)
        } else if report.platforms.is_empty() && !report.source.cut {
            Some(Gist::NoPlatform)
        } else {
            None
        }
    }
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
