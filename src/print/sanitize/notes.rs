//! The `not-checked` notes for launches that never reached the engine, each with its remedy.

use crate::kernel::Checked;
use crate::print::trace::code_name;
use crate::program::capture::Obstacle;
use crate::program::ledger::Opaque;
use crate::program::sanitize::{Hindered, Hindrance, Outcome};
use crate::record::HOLD_PATIENCE;
use crate::text::prefix;

/// The most that is quoted of a compiler's line.
const MAX_QUOTED_BYTES: usize = 300;

const BY_HAND: &str =
    "describe a launch in a file, for `clscope check FILE.cl --launch LAUNCH.json`";

pub fn all(outcome: &Outcome) -> Vec<Checked> {
    let note = |hindered: &Hindered| {
        let (reason, remedy) = describe(&hindered.hindrance, outcome);
        let launches = super::summary::launches(hindered.launches);
        let what = match &hindered.kernel {
            Some(kernel) => format!("{launches} of `{kernel}`: {reason}"),
            None => format!("{launches} of an unknown kernel: {reason}"),
        };
        Checked::not_checked(&what, &remedy)
    };
    outcome.hindered.iter().map(note).collect()
}

/// The reason and the remedy.
fn describe(hindrance: &Hindrance, outcome: &Outcome) -> (String, String) {
    match hindrance {
        Hindrance::NotCaptured(obstacle) => {
            let (reason, remedy) = not_captured(obstacle, outcome);
            (reason, remedy.into())
        }
        Hindrance::DoesNotCompile(errors) => (
            format!("clang refuses its source: {}", first_error(errors)),
            "keep what only one vendor's compiler takes behind `#ifndef __CLSCOPE__`, or name \
             another clang with --clang"
                .into(),
        ),
        Hindrance::CompilerFailed(why) => (
            format!("its source could not be compiled: {}", first_error(why)),
            "name another clang with --clang".into(),
        ),
        Hindrance::NoSuchKernel => (
            "its source has no such kernel, as clang reads it".into(),
            "see whether it stands behind a macro that only the driver's compiler defines".into(),
        ),
        Hindrance::DoesNotFit(how) => (
            how.to_string(),
            "see whether its parameters depend on the driver's macros, or an extension's \
             function made the argument; `clscope trace` shows what the program sets"
                .into(),
        ),
        Hindrance::UnknownVariable(name) => (
            format!(
                "an earlier launch may have changed the program-scope variable `{name}`, and \
                 OpenCL gives no way to read it"
            ),
            format!("keep `{name}` in a buffer that is passed as an argument"),
        ),
        Hindrance::OwnFailure(what) => (
            format!("clscope has failed: {what}"),
            "report this as a bug in clscope, with the kernel's source".into(),
        ),
    }
}

fn not_captured<'a>(obstacle: &Obstacle, outcome: &'a Outcome) -> (String, &'a str) {
    match obstacle {
        Obstacle::NoSource(opaque) => {
            let (reason, remedy) = without_source(*opaque, outcome);
            (reason.into(), remedy)
        }
        Obstacle::SharedVirtualMemory => (
            "it uses shared virtual memory, through which a pointer may lead anywhere".into(),
            "have the program pass buffers in its place",
        ),
        Obstacle::UnseenArgument(index) => (
            format!("argument {index} was set through an extension, as for unified shared memory"),
            "have the program pass a buffer with clSetKernelArg",
        ),
        Obstacle::ReleasedArgument(index) => (
            format!("the program had released the object of argument {index}"),
            "release it only after the launch is enqueued: setting an argument does not retain it",
        ),
        Obstacle::UnsupportedArgument(index) => (
            format!("argument {index} is a pipe, or an image of a kind that OpenCL 1.2 lacks"),
            "have the program pass a buffer or a plain image in its place",
        ),
        Obstacle::DriverError(code) => (
            format!(
                "the driver would not hold it back, and gave {}",
                code_name(*code)
            ),
            "`clscope trace --errors --sync -- PROGRAM` shows whether an earlier call failed",
        ),
        Obstacle::NotHeld => (
            "the program went on, or ended, before its buffers were read".into(),
            "have the program wait for its launches with clFinish before it ends",
        ),
        Obstacle::HeldTooLong => (
            format!(
                "the driver had not reported the end of what it waits for after {} s",
                HOLD_PATIENCE.as_secs()
            ),
            "have the program wait for those commands and events before it launches",
        ),
        Obstacle::LostTrack => (
            "some of the program's calls were lost, so its arguments are not known".into(),
            "set TMPDIR to a folder with room, and run it again",
        ),
    }
}

fn without_source(opaque: Opaque, outcome: &Outcome) -> (&'static str, &str) {
    match opaque {
        Opaque::Binary => (
            "it was loaded as a binary, with no source",
            (outcome.remedy_for_binary.as_deref()).unwrap_or("run it without --keep-caches"),
        ),
        Opaque::IntermediateLanguage => (
            "it was loaded as SPIR-V, with no source",
            "if it was written in OpenCL C, have the program build that source",
        ),
        Opaque::BuiltIn => (
            "it is built into the device, and has no source",
            "hold its arguments to the device's manual",
        ),
        Opaque::Unseen => (
            "no call that clscope saw made it; an extension or a parent process may have",
            BY_HAND,
        ),
    }
}

/// The line that says most of a compiler's output.
fn first_error(output: &str) -> &str {
    let error = output.lines().find(|line| line.contains("error: "));
    let line = error.or(output.lines().next()).unwrap_or_default();
    prefix(line.trim(), MAX_QUOTED_BYTES)
}
