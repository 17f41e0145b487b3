//! Stands between the real driver and a program's callbacks, which must get twins.

use std::sync::Arc;

use super::twins::Twin;
use crate::border::callback::{EventCallback, FreeCallback, ObjectCallback};
use crate::border::input::List;
use crate::border::{Invocation, kinds};
use crate::calls::Kind;

/// What the real driver gets in place of a callback and its data. It calls each once.
pub struct Detour {
    /// The place of the callback among the call's arguments. Its data follows.
    pub position: usize,
    pub function: usize,
    waiting: Box<Waiting>,
}

/// A callback, and the twin that it is to be told of.
struct Waiting {
    callback: Callback,
    twin: Arc<Twin>,
}

enum Callback {
    Destructor(ObjectCallback),
    Event(EventCallback),
    Free(FreeCallback),
}

impl Detour {
    /// `None` if the call has no callback that is told of `twin`.
    pub fn for_call(call: Invocation, twin: &Arc<Twin>) -> Option<Detour> {
        let destructor = call.first::<kinds::Destructor>().filter(|it| !it.is_null());
        let event = (call.first::<kinds::EventCallback>()).filter(|it| !it.is_null());
        let free = (call.first::<kinds::FreeCallback>()).filter(|it| !it.is_null());
        let (kind, function, callback) = match (destructor, event, free) {
            (Some(it), ..) => (
                Kind::Destructor,
                on_end as *const (),
                Callback::Destructor(it),
            ),
            (_, Some(it), _) => (
                Kind::EventCallback,
                on_event as *const (),
                Callback::Event(it),
            ),
            (.., Some(it)) => (Kind::FreeCallback, on_free as *const (), Callback::Free(it)),
            _ => return None,
        };
        let twin = twin.clone();
        Some(Detour {
            position: call.signature().position_of(kind)?,
            function: function as usize,
            waiting: Box::new(Waiting { callback, twin }),
        })
    }

    /// The data for the function, which frees it. It is lost if the driver never calls.
    pub fn into_data(self) -> usize {
        Box::into_raw(self.waiting) as usize
    }
}

/// # Safety
/// The data is from `into_data`, and is used this once.
unsafe fn take(data: usize) -> Waiting {
    // SAFETY: the caller's promise.
    *unsafe { Box::from_raw(data as *mut Waiting) }
}

unsafe extern "system" fn on_end(_real: usize, data: usize) {
    // SAFETY: the driver calls once, with the data that it was given.
    let Waiting { callback, twin } = unsafe { take(data) };
    if let Callback::Destructor(destructor) = callback {
        destructor.notify(twin.handle());
    }
}

unsafe extern "system" fn on_event(_real: usize, status: i32, data: usize) {
    // SAFETY: as above.
    let Waiting { callback, twin } = unsafe { take(data) };
    if let Callback::Event(callback) = callback {
        callback.notify(twin.handle(), status);
    }
}

unsafe extern "system" fn on_free(_real: usize, count: u32, addresses: usize, data: usize) {
    // SAFETY: as above, and it passes so many addresses.
    let (Waiting { callback, twin }, addresses) =
        unsafe { (take(data), List::new(addresses, count as usize)) };
    if let Callback::Free(callback) = callback {
        callback.free(twin.handle(), addresses);
    }
}
