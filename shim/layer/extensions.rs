//! The interceptor that hands out wrappers in place of the extension functions that a program
//! fetches by address, so that their calls go down the chain too.
//!
//! Each platform may give a function of its own for a name. So a function has several wrappers,
//! and each is tied for good to the first address that it is handed out for.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::chain::{Interceptor, Outcome, Pending};
use super::entry::enter_through;
use crate::border::kinds;
use crate::calls::{ALL_CALLS, Call, FUNCTION_COUNT, Function, Word, types, with_all_calls};
use crate::downstream::Fetched;
use crate::record::{Content, Topic};

/// So many drivers can each have a function of one name wrapped.
const WRAPPERS_EACH: usize = 8;

/// What each wrapper calls in the end, by function. 0 until it is handed out.
static TARGETS: [[AtomicUsize; WRAPPERS_EACH]; FUNCTION_COUNT] =
    [const { [const { AtomicUsize::new(0) }; WRAPPERS_EACH] }; FUNCTION_COUNT];

/// Leaves the address as it is where no signature is certain.
pub struct WrapFetched;

impl Interceptor for WrapFetched {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let fetches = matches!(
            pending.call().function(),
            Function::clGetExtensionFunctionAddress
                | Function::clGetExtensionFunctionAddressForPlatform
        );
        if !fetches {
            return pending.pass_on();
        }
        let mut outcome = pending.pass_on();
        if outcome.result() != 0
            && let Some(call) = signature_fetched(&outcome)
            && let Some(wrapper) = wrapper_for(call.function, outcome.result() as usize)
        {
            // SAFETY: the wrapper has the function's signature, and calls it.
            unsafe { outcome.replace_result(wrapper.to_word()) };
            outcome.note(Topic::Wrapped, Some(Content::Numbers(Vec::new())));
        }
        outcome
    }
}

fn signature_fetched(outcome: &Outcome) -> Option<&'static Call> {
    let name = outcome.call().first::<kinds::Text>()??.to_bytes();
    let mut named = ALL_CALLS.iter().filter(|call| call.name.as_bytes() == name);
    let platform = outcome.call().object::<kinds::Platform>();
    named.find(|call| outcome.driver().has_signature(platform, call.function))
}

/// `None` if all of the function's wrappers are tied to other addresses, or it has none.
fn wrapper_for(function: Function, address: usize) -> Option<usize> {
    let wrappers = wrappers_of(function)?;
    let is_tied = |target: &AtomicUsize| match target.compare_exchange(0, address, SeqCst, SeqCst) {
        Ok(_) => true,
        Err(earlier) => earlier == address,
    };
    Some(wrappers[TARGETS[function as usize].iter().position(is_tied)?])
}

macro_rules! wrappers {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        /// `None` for a function of OpenCL itself, which programs get from the loader.
        fn wrappers_of(function: Function) -> Option<[usize; WRAPPERS_EACH]> {
            match function {
                $(Function::$name if const { ALL_CALLS[$slot].is_of_extension() } => {
                    unsafe extern "system" fn wrapper<const NUMBER: usize>(
                        $($parameter: types::$kind),*
                    ) -> types::$result {
                        let words = [$($parameter.to_word()),*];
                        // SAFETY: these are the arguments with which the program called it.
                        Word::from_word(unsafe { enter(Function::$name, NUMBER, &words) })
                    }
                    let wrappers = [
                        wrapper::<0>, wrapper::<1>, wrapper::<2>, wrapper::<3>,
                        wrapper::<4>, wrapper::<5>, wrapper::<6>, wrapper::<7>,
                    ];
                    Some(wrappers.map(|wrapper| wrapper as *const () as usize))
                })*
                _ => None,
            }
        }
    };
}

with_all_calls!(wrappers);

/// # Safety
/// As for `Invocation::new`, and the wrapper of this number has been handed out.
#[inline(never)]
unsafe fn enter(function: Function, number: usize, words: &[u64]) -> u64 {
    let address = TARGETS[function as usize][number].load(SeqCst);
    // SAFETY: the caller's promise, and the address was fetched for this function.
    unsafe { enter_through(Some(Fetched { function, address }), function, words) }
}
