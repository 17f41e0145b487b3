//! Tells which registered library each of the loader's platforms came from, and why the others
//! gave none. A loader says neither.

use std::path::PathBuf;

use super::{Channel, call_to};
use crate::probe::driver::{self, DriverLibrary, Lookup, Platform};
use crate::probe::survey::event::Event;
use crate::report::{Callee, DriverCall, DriverOutcome, Stage};

/// A library that is registered with the loader.
pub struct Registered<'a> {
    index: usize,
    name: &'a str,
}

impl Registered<'_> {
    fn call_to(&self, function: Callee) -> DriverCall {
        DriverCall {
            detail: Some(self.name.into()),
            ..call_to(function, Stage::Recheck)
        }
    }

    fn report(&self, channel: &Channel, outcome: DriverOutcome, platforms: Vec<usize>) {
        channel.send(Event::Driver {
            index: self.index,
            outcome,
            platforms,
        });
    }
}

/// Reports the library behind each platform, and returns the libraries that gave none.
pub fn match_drivers<'a>(
    channel: &Channel,
    libraries: &'a [String],
    platforms: &[Platform],
) -> Vec<Registered<'a>> {
    // Without registrations, this may be Apple's framework or a vendor's own libOpenCL. They are
    // no loaders, and their handles hold no table to look into.
    if libraries.is_empty() {
        return Vec::new();
    }
    let files: Vec<Option<PathBuf>> = (0..platforms.len())
        .map(|index| find_file(channel, index, platforms[index]))
        .collect();

    let mut unmatched = Vec::new();
    for (index, name) in libraries.iter().enumerate() {
        let library = Registered { index, name };
        let own = platforms_in_file(&library, &files);
        if own.is_empty() {
            unmatched.push(library);
        } else {
            library.report(channel, DriverOutcome::Listed, own);
        }
    }
    let matched_count = libraries.len() - unmatched.len();
    if platforms.len() <= matched_count {
        return unmatched;
    }

    // A platform may be left over, since a driver can keep its table in a second library. Only
    // then are drivers asked for their platforms again.
    let mut left_out = Vec::new();
    for library in unmatched {
        let own = platforms_claimed(channel, &library, platforms);
        if own.is_empty() {
            left_out.push(library);
        } else {
            library.report(channel, DriverOutcome::Listed, own);
        }
    }
    left_out
}

fn find_file(channel: &Channel, index: usize, platform: Platform) -> Option<PathBuf> {
    let call = DriverCall {
        platform: Some(index),
        ..call_to(Callee::Dladdr, Stage::Recheck)
    };
    let file = channel.guard(call, || platform.file())??;
    channel.send(Event::Library {
        platform: index,
        path: file.to_string_lossy().into_owned(),
    });
    Some(file)
}

/// The platforms whose functions lie in the library's file. `files` has an entry a platform.
fn platforms_in_file(library: &Registered, files: &[Option<PathBuf>]) -> Vec<usize> {
    let Some(own_file) = driver::loaded_file(library.name) else {
        return Vec::new();
    };
    (0..files.len())
        .filter(|platform| files[*platform].as_ref() == Some(&own_file))
        .collect()
}

/// The platforms of the loader's list that the library gives as its own.
fn platforms_claimed(channel: &Channel, library: &Registered, listed: &[Platform]) -> Vec<usize> {
    let ask = || {
        DriverLibrary::already_loaded(library.name)?
            .platforms()
            .ok()
    };
    let call = library.call_to(Callee::IcdPlatformIds);
    let Some(own) = channel.guard(call, ask).flatten() else {
        return Vec::new();
    };
    (0..listed.len())
        .filter(|platform| own.handles.contains(&listed[*platform]))
        .collect()
}

/// Learns why the loader left these libraries out, as far as opening them tells.
pub fn explain_left_out(channel: &Channel, left_out: &[Registered], lookup: Lookup) {
    for library in left_out {
        let open = || DriverLibrary::open(library.name, lookup);
        let outcome = match channel.guard(library.call_to(Callee::Dlopen), open) {
            Some(Ok(_)) => DriverOutcome::NoPlatform,
            Some(Err(outcome)) => outcome,
            None => DriverOutcome::Faulted,
        };
        library.report(channel, outcome, Vec::new());
    }
}
