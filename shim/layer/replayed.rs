//! What the layer knows of `replay --on`: which device really computes, and why a call was refused.
//!
//! A driver gives only a code, and several limits share one. Replay's driver also keeps its reason.

use std::path::Path;
use std::sync::OnceLock;

use super::chain::{Interceptor, Outcome, Pending};
use super::neighbours::exported_by;
use super::platform::answer_of_platform;
use crate::border::Handle;
use crate::border::kinds::Device;
use crate::calls::Function;
use crate::calls::constants::{CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU, CL_PLATFORM_NAME};
use crate::downstream::Downstream;
use crate::imitation::{Imitation, LastRefusal, RealDevice};
use crate::record::{Content, Topic};

/// A longer reason is cut.
const MAX_REASON_BYTES: usize = 2048;

/// Under replay a program has no other driver.
static REPLAY: OnceLock<Replay> = OnceLock::new();

struct Replay {
    real: RealDevice,
    last_refusal: LastRefusal,
}

/// Takes in the file of a driver that has made a context.
pub fn meet_driver(library: &Path) -> Option<()> {
    if REPLAY.get().is_some() {
        return None;
    }
    let imitation = Imitation::beside(library)?;
    let function = exported_by(library, c"clscope_last_refusal")?;
    let replay = Replay {
        real: imitation.real,
        // SAFETY: the library exports the function with this type.
        last_refusal: unsafe { std::mem::transmute::<usize, LastRefusal>(function) },
    };
    REPLAY.set(replay).ok()
}

/// The name of the device that computes for the program's, if those are replayed.
pub fn real_title() -> Option<&'static str> {
    Some(&REPLAY.get()?.real.title)
}

/// What does the work of a device. A workaround for a driver goes by this, and not by what the
/// program is told.
#[derive(Clone, Copy, Default)]
pub struct Executor {
    pub is_pocl: bool,
    pub is_oclgrind: bool,
    pub is_cpu: bool,
}

impl Executor {
    /// The real device under replay, and else the device itself.
    pub fn of(driver: &Downstream, device: Handle<Device>) -> Executor {
        let (platform_name, device_type) = match REPLAY.get() {
            Some(Replay { real, .. }) => (real.platform_name.clone().into(), real.device_type),
            None => (
                answer_of_platform(driver, device, CL_PLATFORM_NAME),
                driver.device(device, CL_DEVICE_TYPE).number().unwrap_or(0),
            ),
        };
        Executor {
            is_pocl: platform_name.starts_with(b"Portable Computing Language"),
            is_oclgrind: platform_name.starts_with(b"Oclgrind"),
            is_cpu: device_type & CL_DEVICE_TYPE_CPU != 0,
        }
    }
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
