//! The driver: an installable client driver that serves a script and computes nothing.
//!
//! It is what `replay` gives a program, and what the tests use for a machine with faults. A call
//! comes in through `entry`. A planted fault may decide it, and otherwise `serve` does.

#[allow(unsafe_code)]
mod entry;
#[allow(unsafe_code)]
mod handles;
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
mod serve;
#[forbid(unsafe_code)]
mod source;

use std::sync::{Arc, LazyLock};

use crate::script::{FILE_SUFFIX, Script};
use objects::Object;

/// Empty where the library is used as a layer.
static SCRIPT: LazyLock<Script> = LazyLock::new(|| read_script().unwrap_or_default());

fn read_script() -> Option<Script> {
    let own_address = read_script as *const () as usize;
    let mut path = crate::module::file_holding(own_address)?.into_os_string();
    path.push(FILE_SUFFIX);
    Script::parse(&std::fs::read_to_string(path).ok()?)
}

/// What a call gives the program, or its error code.
type Outcome = Result<Given, i32>;

/// The result of a call that succeeds.
enum Given {
    Nothing,
    /// A new object, with the program's reference to it.
    Object(Arc<Object>),
    /// Lent memory, or a function.
    Address(usize),
}
