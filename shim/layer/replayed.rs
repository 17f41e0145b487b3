//! The interceptor that notes why `replay --on` has refused a call.
//!
//! A driver gives only a code, and several limits share one. Replay's driver, which is another copy
//! of this library, also keeps its reason.

use std::path::Path;
use std::sync::OnceLock;

use super::chain::{Interceptor, Outcome, Pending};
use super::neighbours::exported_by;
use crate::calls::Function;
use crate::imitation::{Imitation, LastRefusal, file_beside};
use crate::record::{Content, Topic};

/// A longer reason is cut.
const MAX_REASON_BYTES: usize = 2048;

/// Under replay a program has no other driver.
static REPLAY: OnceLock<Replay> = OnceLock::new();

struct Replay {
    real_title: String,
    last_refusal: LastRefusal,
}

/// Takes in the file of a driver that has made a context.
pub fn meet_driver(library: &Path) -> Option<()> {
    if REPLAY.get().is_some() {
        return None;
    }
    let imitation = Imitation::parse(&std::fs::read_to_string(file_beside(library)).ok()?)?;
    let function = exported_by(library, c"clscope_last_refusal")?;
    let replay = Replay {
        real_title: imitation.real.title,
        // SAFETY: the library exports the function with this type.
        last_refusal: unsafe { std::mem::transmute::<usize, LastRefusal>(function) },
    };
    REPLAY.set(replay).ok()
}

/// The name of the device that computes for the program's, if those are replayed.
pub fn real_title() -> Option<&'static str> {
    Some(&REPLAY.get()?.real_title)
}

/// Adds a fact to the outcome of a call that was refused.
pub struct RefusalFacts;

impl Interceptor for RefusalFacts {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let mut outcome = pending.pass_on();
        // This function has no code.
        let got_no_memory =
            outcome.call().function().in_core() == Function::clSVMAlloc && outcome.result() == 0;
        if (got_no_memory || !outcome.has_succeeded())
            && let Some(replay) = REPLAY.get()
        {
            let (function, code) = (outcome.call().function() as usize, outcome.code());
            let mut reason = vec![0; MAX_REASON_BYTES];
            let room = reason.as_mut_ptr() as usize;
            // SAFETY: there is room for so many bytes.
            let length = unsafe { (replay.last_refusal)(function, code, room, reason.len()) };
            reason.truncate(length);
            outcome.note(
                Topic::Refusal,
                (length > 0).then_some(Content::Text(reason)),
            );
        }
        outcome
    }
}
