//! Gets each launch of a running program to a `Watcher`, before the driver runs it.
//!
//! The layer records every call, and the ledger follows them. So when the layer offers a launch,
//! its source, its arguments and which of their bytes are set are known already. Only the bytes
//! themselves are fetched, piece by piece, while the layer holds the launch back.

mod compiler;
mod contents;
mod description;
mod devices;
mod follower;
mod launch;
mod open;
mod streaks;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::ExitStatus;
use std::rc::Rc;

use anyhow::Result;

use super::layer::{Gaps, Layer, News};
use super::ledger::Recipe;
use super::lifetimes::ObjectFinding;
use crate::calls::Function;
use crate::kernel::launch::{ByteRanges, Storage};
use crate::report::Answers;
use follower::Follower;
pub use launch::{CapturedLaunch, Fate, Obstacle};

/// Is told of a program's builds and launches, on the thread that called `run`.
///
/// For one launch the order is `wants`, then `examine` or `may_write`, then `settle`. Only the last
/// always comes. Calls for other launches may come in between.
pub trait Watcher {
    /// The driver begins to build, or to link, a program of which all sources are known. Launches
    /// of its kernels come with the same `Rc`s. It is called once for each device.
    fn build_begins(&mut self, recipe: &Rc<Recipe>, device: &Rc<Answers>);

    /// The driver has compiled a source. The program is held until this returns, so the files
    /// that the source includes are still as the driver saw them.
    fn build_ends(&mut self, recipe: &Rc<Recipe>, device: &Rc<Answers>);

    /// Whether the launch is to be held for `examine`. The program waits for the answer. After
    /// hundreds of refusals in a row, some launches of that kernel and those sizes pass unasked.
    fn wants(&mut self, launch: &CapturedLaunch) -> bool;

    /// The launch is held, and all that it waits for has ended. The contents can be read, from any
    /// thread, until this returns. Gives, for each storage, the bytes that it writes or may write.
    fn examine(&mut self, launch: &CapturedLaunch, storages: Vec<Storage>) -> Vec<ByteRanges>;

    /// The same answer for a launch that was not wanted.
    fn may_write(&mut self, launch: &CapturedLaunch) -> Vec<ByteRanges>;

    /// Comes once for each launch that has work-items.
    fn settle(&mut self, launch: &CapturedLaunch, fate: Fate);
}

/// How things stood when the program had ended.
pub struct Ending {
    pub status: ExitStatus,
    /// It differs from `status` where another clscope command has started the program.
    pub command_status: ExitStatus,
    /// It is false if that command stopped at an error before it had started the program.
    pub was_started: bool,
    pub gaps: Gaps,
    /// Whether any process made a call through the layer.
    pub was_layer_loaded: bool,
    /// A process is still running that may yet load OpenCL.
    pub has_left_a_process: bool,
    /// Functions that the program got by address, and whose launches are not captured.
    pub unseen_launchers: BTreeSet<String>,
    /// The first launch that failed, or other call whose code may be that of a kernel's fault.
    pub first_failure: Option<FailedCall>,
    /// What is to be said of the lives of its objects, the gravest first.
    pub objects: Vec<ObjectFinding>,
}

/// A call of the program that gave an error.
pub struct FailedCall {
    pub function: Function,
    pub code: i32,
    /// The function of the kernel that it names.
    pub kernel: Option<Rc<str>>,
}

/// Runs a program, given with its arguments, to its end.
pub fn run(layer: Layer, words: &[OsString], watcher: &mut impl Watcher) -> Result<Ending> {
    let refuses_binaries = layer.refuses_binaries();
    let queries = devices::queries().map(|query| query.value);
    let mut program = layer.start_attended(words, queries)?;
    let mut follower = Follower::new(watcher, program.office, refuses_binaries);
    let mut was_layer_loaded = false;
    let statuses = loop {
        match program.wait_for_news()? {
            News::Records { records, gaps } => {
                was_layer_loaded = true;
                follower.gaps = gaps;
                records.for_each(|record| follower.take_in(record));
            }
            News::Ended { statuses, gaps } => {
                follower.gaps = gaps;
                break statuses;
            }
        }
    };
    let objects = follower.judge_objects(statuses.of_program);
    follower.settle_all();
    Ok(Ending {
        status: statuses.of_program,
        command_status: statuses.of_command,
        was_started: statuses.was_started,
        gaps: follower.gaps,
        was_layer_loaded,
        has_left_a_process: program.has_left_a_process(),
        unseen_launchers: follower.unseen_launchers,
        first_failure: follower.first_failure,
        objects,
    })
}
