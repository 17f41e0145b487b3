//! The driver half: an installable client driver that serves a script and computes nothing.

mod faults;
mod info;
mod objects;
mod serve;

use std::sync::LazyLock;

use crate::arguments::{Arguments, read_text, write};
use crate::calls::{CALLS, Kind, Word, types, with_calls};
use crate::script::{AT_EXIT, AT_LOAD, FILE_SUFFIX, Script};

/// Empty where the library is used as a layer.
static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    let read = || {
        let mut path = crate::module::file_holding(on_load as *const () as usize)?.into_os_string();
        path.push(FILE_SUFFIX);
        Script::decode(&std::fs::read_to_string(path).ok()?)
    };
    read().unwrap_or_default()
});

macro_rules! entry_points {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        static DISPATCH: LazyLock<Vec<usize>> = LazyLock::new(|| vec![$({
            extern "system" fn entry($($parameter: types::$kind),*) -> types::$result {
                Word::from_word(enter(Arguments { call: &CALLS[$slot], words: &[$($parameter.to_word()),*] }))
            }
            entry as *const () as usize
        }),*]);
    };
}

with_calls!(entry_points);

/// A handle or pointer, or an error code.
type Outcome = Result<usize, i32>;

fn enter(arguments: Arguments) -> u64 {
    let outcome = faults::strike(arguments).unwrap_or_else(|| serve::call(arguments));
    let code = outcome.err().unwrap_or(0);
    write(arguments.of(Kind::CodeOut), &[code]);
    if arguments.call.result == Kind::Code {
        code.to_word()
    } else {
        outcome.unwrap_or(0).to_word()
    }
}

fn function_named(name: usize) -> usize {
    match &read_text(name)[..] {
        b"clIcdGetPlatformIDsKHR" => DISPATCH[0],
        b"clGetPlatformInfo" => DISPATCH[1],
        _ => 0,
    }
}

// SAFETY: loaders look a driver up by this name, and open each library apart from the others.
#[unsafe(no_mangle)]
extern "system" fn clGetExtensionFunctionAddress(name: usize) -> usize {
    function_named(name)
}

// SAFETY: the section holds functions that take nothing, to be run when the library loads.
#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(
    not(any(windows, target_os = "macos")),
    unsafe(link_section = ".init_array")
)]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> i32;
    }
    extern "C" fn on_exit() {
        faults::strike_outside_calls(AT_EXIT);
    }
    faults::strike_outside_calls(AT_LOAD);
    if SCRIPT.faults.iter().any(|fault| fault.call == AT_EXIT) {
        atexit(on_exit);
    }
}
