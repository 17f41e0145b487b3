//! The sentences that sum a profile up, and say what it lacks. Foreign text is not yet escaped.

use crate::print::trace::{NEVER_STARTED, describe_blind_spots, describe_gaps};
use crate::probe::ending_of;
use crate::program::profile::{Activity, Profile, Untimed};
use crate::report::Ending;
use crate::text::first_names;
use crate::text::units::{counted, duration};

/// "412 OpenCL calls and 40 launches in 1.2 s, on Card."
pub fn headline(profile: &Profile) -> String {
    let launches: u64 = profile.kernels.iter().map(|it| it.times.count()).sum();
    let mut text = format!(
        "{} and {} in {}",
        counted(profile.call_count() as usize, "OpenCL call"),
        counted(launches as usize, "launch"),
        duration(profile.wall.total())
    );
    let mut devices: Vec<&str> = profile.devices.iter().map(|it| &it.name[..]).collect();
    // A sub-device has its parent's name.
    devices.dedup();
    if !devices.is_empty() {
        text += &format!(", on {}", first_names(&devices));
    }
    text + "."
}

pub fn remarks(profile: &Profile) -> Vec<String> {
    if !profile.was_started && profile.calls.is_empty() {
        return vec![NEVER_STARTED.into()];
    }
    let mut remarks = Vec::new();
    if profile.calls.is_empty() && profile.gaps.is_empty() {
        remarks.push(
            "The program made no OpenCL call, or its loader found no driver, or it brings a loader \
             without layers. `clscope doctor -- PROGRAM` tells which."
                .into(),
        );
    }
    remarks.extend(first_launches(profile));
    if profile.has_overlapping_kernels() {
        remarks.push("Kernels ran side by side, so their times add up to more than their part of the wall time.".into());
    }
    remarks.extend(untimed(profile.untimed));
    remarks.extend(failures(profile));
    let with_callback: u64 = profile.builds.iter().map(|it| it.with_callback).sum();
    if with_callback > 0 {
        remarks.push(format!(
            "Not seen: how long {} with a callback went on after the call had returned.",
            counted(with_callback as usize, "build")
        ));
    }
    remarks.extend(describe_blind_spots(&profile.blind_spots));
    remarks.extend(describe_gaps(&profile.gaps));
    match ending_of(profile.status) {
        Ending::Exited(0) => {}
        Ending::Exited(status) => remarks.push(format!("The program ended with status {status}.")),
        Ending::Crashed(signal) => remarks.push(format!("The program was ended by {signal}.")),
        other => remarks.push(format!("The program {other}.")),
    }
    remarks
}

/// Only where that is a tenth of the run, and longer than any launch's way to a device.
fn first_launches(profile: &Profile) -> Option<String> {
    const LEAST_NS: u64 = 20_000_000;
    let delay_ns = (profile.first_launch_delay_ns).min(profile.wall.of(Activity::Waiting));
    (delay_ns >= LEAST_NS.max(profile.wall.total() / 10)).then(|| {
        format!(
            "Of the waiting, {} came before the first launch of a kernel in a new size. Some drivers \
             compile then, and a second run shows whether they keep the result.",
            duration(delay_ns)
        )
    })
}

fn untimed(untimed: Untimed) -> impl Iterator<Item = String> {
    let reasons = [
        (untimed.not_given, "for which the driver gave none"),
        (untimed.failed, "that ended with an error"),
        (
            untimed.unfinished,
            "still under way when the program ended, as far as was seen",
        ),
    ];
    let present = reasons.into_iter().filter(|(count, _)| *count > 0);
    present.map(|(count, reason)| {
        format!(
            "The times leave out {} {reason}.",
            counted(count as usize, "command")
        )
    })
}

/// Failed queries are how programs learn what a machine lacks, so only commands count.
fn failures(profile: &Profile) -> Option<String> {
    let calls = profile.calls.iter();
    let enqueues = calls.filter(|(function, _)| function.signature().is_enqueue());
    let failed: u64 = enqueues.map(|(_, calls)| calls.failed).sum();
    (failed > 0).then(|| {
        format!(
            "The tables leave out {} that the driver refused; `clscope trace --errors -- PROGRAM` \
             says why.",
            counted(failed as usize, "command")
        )
    })
}
