//! The layer: the loader hands it every call of the program, which it records or, for `run`,
//! keeps to the selected devices. The file that clscope has put beside the library says which.
//!
//! On its way to the driver a call goes through a chain of interceptors, each with one job.
//! `interceptors` lists them. The layer keeps no table of objects. clscope's ledger follows those
//! from the records, where it outlives a crash. Only `timing`, and a launch that `hold` defers,
//! take a lock.
//!
//! Nested commands each load a copy of the library, with a chain and a channel of its own.

#[allow(unsafe_code)]
mod chain;
#[allow(unsafe_code)]
mod entry;
#[allow(unsafe_code)]
mod extensions;
mod hold;
#[allow(unsafe_code)]
mod neighbours;
#[allow(unsafe_code)]
mod origin;
#[allow(unsafe_code)]
mod platform;
#[allow(unsafe_code)]
mod replayed;
#[allow(unsafe_code)]
#[cfg_attr(
    not(all(
        target_os = "linux",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "sites_elsewhere.rs"
)]
mod sites;
#[allow(unsafe_code)]
mod threads;
mod timing;

#[forbid(unsafe_code)]
mod failures;
#[forbid(unsafe_code)]
mod filter;
#[forbid(unsafe_code)]
mod particulars;
#[forbid(unsafe_code)]
mod recording;
#[forbid(unsafe_code)]
mod results;
#[forbid(unsafe_code)]
#[allow(dead_code, reason = "clscope uses the writing half")]
mod selection;
#[forbid(unsafe_code)]
mod sync;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use crate::record::channel::Channel;
use crate::record::office::{OFFICE_FILE, Office};
use crate::record::{CHANNEL_FILE, REFUSALS_FILE, SYNC_FILE, TIMING_FILE, mapping, now};
use chain::Interceptor;
use selection::{SELECTION_FILE, Selection};

/// The chain that clscope has asked for, from the program's end to the driver's. `None` if the
/// channel to clscope cannot be reached.
fn interceptors() -> Option<Vec<Box<dyn Interceptor>>> {
    if let Some(selection) = selection() {
        return Some(vec![Box::new(filter::DeviceFilter { selection })]);
    }
    let memory = mapping::map(&open_beside_library(CHANNEL_FILE)?).ok()?;
    let channel = Channel::new(memory)?;
    let office = if beside_library(OFFICE_FILE)?.exists() {
        Some(Office::new(
            mapping::map(&open_beside_library(OFFICE_FILE)?).ok()?,
        )?)
    } else {
        None
    };

    let is_timing = beside_library(TIMING_FILE)?.exists();
    threads::start();

    let mut chain: Vec<Box<dyn Interceptor>> = Vec::new();
    // Before the recorder, so that a wait that fails or never returns is recorded.
    if beside_library(SYNC_FILE)?.exists() {
        chain.push(Box::new(sync::WaitAfterLaunch::default()));
    }
    chain.push(Box::new(recording::Recorder {
        channel,
        names_sites: !is_timing,
    }));
    // After the recorder, which writes the facts that these add.
    chain.push(Box::new(extensions::WrapFetched));
    chain.push(Box::new(results::ResultFacts));
    chain.push(Box::new(origin::DriverOfContext));
    chain.push(Box::new(failures::FailureFacts));
    chain.push(Box::new(replayed::RefusalFacts));
    if is_timing {
        chain.push(Box::new(timing::Timer::new(channel)));
    }
    if let Some(office) = office {
        let line = hold::Line { channel, office };
        chain.push(Box::new(particulars::Particulars::new(line)));
        chain.push(Box::new(hold::Holder::new(line)));
    }
    Some(chain)
}

/// `None` if the layer is there to record. One that cannot be read shows no device.
fn selection() -> Option<Selection> {
    let file = beside_library(SELECTION_FILE).filter(|file| file.exists())?;
    let text = std::fs::read_to_string(file).unwrap_or_default();
    Some(Selection::parse(&text).unwrap_or_default())
}

/// Tells that there is a loader whose calls the layer will not see.
fn report_refusal() {
    if selection().is_some() {
        let warning = "clscope: the program has opened a second OpenCL loader, through which it \
            also sees the devices that were to be hidden";
        // The program may have closed the stream.
        let _ = writeln!(std::io::stderr(), "{warning}");
    } else if let Some(mut pipe) = open_beside_library(REFUSALS_FILE) {
        // There is no other way to tell it.
        let _ = pipe.write_all(b".");
    }
}

/// For reading as well as writing: a mapping needs both, and a pipe then waits for no reader.
fn open_beside_library(name: &str) -> Option<File> {
    let path = beside_library(name)?;
    File::options().read(true).write(true).open(path).ok()
}

fn beside_library(name: &str) -> Option<PathBuf> {
    Some(own_library()?.with_file_name(name))
}

fn own_library() -> Option<PathBuf> {
    crate::module::file_holding(own_library as *const () as usize)
}
