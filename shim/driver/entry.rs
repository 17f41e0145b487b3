//! What a loader calls: the one exported function, the dispatch table, and the code that runs when
//! the library is loaded.

use std::ffi::CStr;
use std::sync::LazyLock;

use super::{Given, answer, builds, faults, handles, lifetime, refusal, relay};
use crate::border::output::ListOut;
use crate::border::{Invocation, input, kinds};
use crate::calls::constants::CL_SUCCESS;
use crate::calls::{CALLS, Function, Kind, Word, types, with_all_calls};
use crate::imitation::LastRefusal;
use crate::script::Moment;

macro_rules! entry_points {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        /// By the number of the function.
        pub static ENTRY_POINTS: LazyLock<Vec<usize>> = LazyLock::new(|| vec![$({
            unsafe extern "system" fn entry($($parameter: types::$kind),*) -> types::$result {
                // SAFETY: these are the arguments with which the program called the function.
                Word::from_word(unsafe { enter(Function::$name, &[$($parameter.to_word()),*]) })
            }
            entry as *const () as usize
        }),*]);
    };
}

with_all_calls!(entry_points);

/// By slot. Only the relay hands out the functions of extensions, which have none.
pub static DISPATCH: LazyLock<Vec<usize>> = LazyLock::new(|| ENTRY_POINTS[..CALLS.len()].into());

/// What every object of this driver begins with.
pub fn dispatch_table() -> usize {
    DISPATCH.as_ptr() as usize
}

/// # Safety
/// As for `Invocation::new`, and the program has made this call.
unsafe fn enter(function: Function, words: &[u64]) -> u64 {
    // SAFETY: the caller's promise.
    let call = unsafe { Invocation::new(function, words) };
    if relay::is_on() {
        refusal::forget_earlier(function);
    }
    let planted = faults::strike(call);
    let is_planted = planted.is_some();
    let outcome = planted.unwrap_or_else(|| answer(call));
    if !relay::is_on() {
        builds::conclude(call, &outcome);
        if outcome.is_ok() {
            lifetime::count_reference(call);
            // SAFETY: this runs once for the program's call, and no handle of it is used afterwards.
            unsafe { handles::count_reference(call) };
        }
    } else if is_planted {
        relay::conclude_planted(call, &outcome);
    }
    let (result, code) = match outcome {
        Ok(Given::Nothing) => (0, CL_SUCCESS),
        Ok(Given::Object(object)) => (lifetime::begin(object), CL_SUCCESS),
        Ok(Given::Address(address)) => (address, CL_SUCCESS),
        Ok(Given::Relayed(returned)) => (returned.result as usize, returned.code),
        Err(code) => (0, code),
    };
    if let Some(place) = call.first::<kinds::CodeOut>() {
        place.set(code);
    }
    if call.signature().result == Kind::Code {
        code.to_word()
    } else {
        result.to_word()
    }
}

/// The address of a function that loaders ask for by name, or 0.
pub fn function_named(name: Option<&CStr>) -> usize {
    let function = match name.map(CStr::to_bytes) {
        Some(b"clIcdGetPlatformIDsKHR") => Function::clGetPlatformIDs,
        Some(b"clGetPlatformInfo") => Function::clGetPlatformInfo,
        _ => return 0,
    };
    DISPATCH[function as usize]
}

// SAFETY: loaders look a driver up by this name, and open each library apart from the others.
#[unsafe(no_mangle)]
unsafe extern "system" fn clGetExtensionFunctionAddress(name: usize) -> usize {
    // SAFETY: the function takes a C string.
    let name = unsafe { input::c_string(name) };
    match relay::is_on() {
        true => relay::address_of_function(name),
        false => function_named(name),
    }
}

const _: LastRefusal = clscope_last_refusal;

// SAFETY: only clscope's layer looks for this name.
#[unsafe(no_mangle)]
unsafe extern "system" fn clscope_last_refusal(
    function: usize,
    code: i32,
    room: usize,
    capacity: usize,
) -> usize {
    let reason = refusal::last_reason(function, code).unwrap_or_default();
    // SAFETY: the caller passes room for so many bytes.
    unsafe { ListOut::new(room, capacity) }.fill(reason.as_bytes());
    reason.len().min(capacity)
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

unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> i32;
}

extern "C" fn on_load() {
    crate::errno::kept(|| faults::strike_at(Moment::Load));
    if faults::is_planted_at(Moment::Exit) {
        atexit(on_exit);
    }
}

extern "C" fn on_exit() {
    faults::strike_at(Moment::Exit);
}
