//! What a trace does not cover. These sentences end the verdict.

use super::foreign::quoted;
use crate::program::layer::Gaps;
use crate::program::trace::verdict::BlindSpots;
use crate::text::first_names;
use crate::text::units::counted;

/// One paragraph for each kind of gap.
pub fn describe(gaps: &Gaps) -> Vec<String> {
    let mut missing = Vec::new();
    let mut lost = Vec::new();
    if gaps.lost.calls > 0 {
        lost.push(counted(gaps.lost.calls as usize, "call"));
    }
    if gaps.lost.results > 0 {
        lost.push(format!(
            "the result of {}",
            counted(gaps.lost.results as usize, "call")
        ));
    }
    if !lost.is_empty() {
        missing.push(format!(
            "{}, lost while clscope could not keep up. \
             Give -o a file, and TMPDIR a folder with room",
            lost.join(" and ")
        ));
    }
    if gaps.is_damaged {
        missing.push("calls whose records were overwritten, as by a stray pointer".into());
    }
    if gaps.refused_loaders > 0 {
        missing.push(
            "the calls through a second loader in one process, or of a process that cannot write \
             to TMPDIR"
                .into(),
        );
    }
    if gaps.is_outlived {
        missing.push("the later calls of a process that outlived the program".into());
    }
    missing.iter().map(|what| not_seen(what)).collect()
}

/// One paragraph for each place in which there may have been more calls.
pub fn describe_blind_spots(spots: &BlindSpots) -> Vec<String> {
    let mut paragraphs = Vec::new();
    if spots.unwatched_processes {
        paragraphs.push(not_seen(
            "the calls of any process that it started without OPENCL_LAYERS, \
             or with a loader that has no layers",
        ));
    }
    if spots.lingering_process {
        paragraphs.push(not_seen(
            "any later calls of a process that outlived the program",
        ));
    }
    paragraphs.extend(fetched_functions(&spots.fetched_functions));
    paragraphs
}

fn not_seen(what: &str) -> String {
    format!("Not seen: {what}.")
}

/// For the functions that the program got by address, if it got any.
fn fetched_functions(names: &[String]) -> Option<String> {
    if names.is_empty() {
        return None;
    }
    let names: Vec<String> = names.iter().map(|name| quoted(name)).collect();
    let list = first_names(&names);
    Some(not_seen(&format!(
        "any calls to the extension functions that it fetched by address: {list}"
    )))
}
