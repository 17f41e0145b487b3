//! Gets each launch of a running program to a `Watcher`, before the driver runs it.
#![allow(dead_code, unused_imports)]

mod launch;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::ExitStatus;
use std::rc::Rc;

use anyhow::Result;

use super::layer::{Gaps, Layer, News};
use super::ledger::Recipe;
use crate::kernel::launch::{ByteRanges, Storage};
use crate::report::Answers;
pub use launch::{CapturedLaunch, Fate, Obstacle, Sizes};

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
    fn build_ends(&mut self, recipe: &Rc<Recipe>);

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
    pub gaps: Gaps,
    /// Whether any process made a call through the layer.
    pub was_layer_loaded: bool,
    /// A process is still running that may yet load OpenCL.
    pub has_left_a_process: bool,
    /// Functions that the program got by address, and with which it can launch past the layer.
    pub unseen_launchers: BTreeSet<String>,
}

/// Runs a program, given with its arguments, to its end.
pub fn run(layer: Layer, words: &[OsString], _watcher: &mut impl Watcher) -> Result<Ending> {
    let mut program = layer.start(words)?;
    let mut was_layer_loaded = false;
    loop {
        match program.wait_for_news()? {
            News::Records { .. } => was_layer_loaded = true,
            News::Ended { status, gaps } => {
                return Ok(Ending {
                    status,
                    gaps,
                    was_layer_loaded,
                    has_left_a_process: program.has_left_a_process(),
                    unseen_launchers: BTreeSet::new(),
                });
            }
        }
    }
}
