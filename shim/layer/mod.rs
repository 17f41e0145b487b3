//! The layer: the loader hands it every call of the program, and it passes each on unchanged.
//!
//! On its way to the driver a call goes through a chain of interceptors, each with one job.
//! `interceptors` lists them. The layer only observes: it takes no lock, and keeps no table of
//! objects. clscope's ledger follows those from the records, where it outlives a crash.

#[allow(unsafe_code)]
mod chain;
#[allow(unsafe_code)]
mod downstream;
#[allow(unsafe_code)]
mod entry;

#[forbid(unsafe_code)]
mod failures;
#[forbid(unsafe_code)]
mod recording;
#[forbid(unsafe_code)]
mod results;
#[forbid(unsafe_code)]
mod sync;

use std::fs::File;
use std::time::UNIX_EPOCH;

use crate::record::{FILE_VARIABLE, SYNC_VARIABLE};
use chain::Interceptor;

/// The chain that clscope has asked for through the environment, from the program's end to the
/// driver's. `None` if it has asked for none.
fn interceptors() -> Option<Vec<Box<dyn Interceptor>>> {
    let path = std::env::var_os(FILE_VARIABLE)?;
    let file = File::options().append(true).open(path).ok()?;

    let mut chain: Vec<Box<dyn Interceptor>> = Vec::new();
    // Before the recorder, so that a wait that fails or never returns is recorded.
    if std::env::var_os(SYNC_VARIABLE).is_some() {
        chain.push(Box::new(sync::WaitAfterLaunch::default()));
    }
    chain.push(Box::new(recording::Recorder::new(file)));
    // After the recorder, which writes the facts that these add.
    chain.push(Box::new(results::ResultFacts));
    chain.push(Box::new(failures::FailureFacts));
    Some(chain)
}

/// The time, as a record holds it.
fn now() -> u64 {
    let since_1970 = UNIX_EPOCH.elapsed().unwrap_or_default();
    since_1970.as_nanos() as u64
}
