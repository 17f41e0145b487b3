//! The driver: an installable client driver that serves a script.
//!
//! It is what `replay` gives a program, and what the tests use for a machine with faults. A call
//! comes in through `entry`, and a planted fault may decide it. Otherwise `serve` does, which
//! computes nothing, or under `--on` the `relay`, which has a real device compute.

#[allow(unsafe_code)]
mod entry;
#[allow(unsafe_code)]
mod handles;
mod relay;
#[allow(unsafe_code)]
mod system;

#[forbid(unsafe_code)]
mod builds;
#[forbid(unsafe_code)]
mod events;
#[forbid(unsafe_code)]
mod faults;
#[forbid(unsafe_code)]
mod images;
#[forbid(unsafe_code)]
mod info;
#[forbid(unsafe_code)]
mod lifetime;
#[forbid(unsafe_code)]
mod memory;
#[forbid(unsafe_code)]
mod objects;
#[forbid(unsafe_code)]
mod refusal;
#[forbid(unsafe_code)]
mod serve;
#[forbid(unsafe_code)]
mod source;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use crate::border::Invocation;
use crate::downstream::Returned;
use crate::script::{FILE_SUFFIX, Script};
use objects::Object;

/// Empty if its file cannot be read.
static SCRIPT: LazyLock<Script> = LazyLock::new(|| read_script().unwrap_or_default());

fn read_script() -> Option<Script> {
    let mut path = own_file()?.into_os_string();
    path.push(FILE_SUFFIX);
    Script::parse(&std::fs::read_to_string(path).ok()?)
}

/// This library's.
fn own_file() -> Option<PathBuf> {
    crate::module::file_holding(own_file as *const () as usize)
}

/// Serves a call as if no fault were planted.
fn answer(call: Invocation) -> Outcome {
    match relay::is_on() {
        true => relay::call(call),
        false => serve::call(call),
    }
}

/// What a call gives the program, or its error code.
type Outcome = Result<Given, i32>;

/// The result of a call that the driver does not refuse.
enum Given {
    Nothing,
    /// A new object, with the program's reference to it.
    Object(Arc<Object>),
    /// Lent memory, or a function.
    Address(usize),
    /// What the real driver gave. A link that fails may give a program beside its code.
    Relayed(Returned),
}
