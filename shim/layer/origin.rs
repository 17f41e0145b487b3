//! The interceptor that notes which driver made each context, so that a later crash has a name.

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::{Handle, kinds};
use crate::calls::Function;
use crate::module::file_holding;
use crate::record::{Content, Topic};

/// Adds a fact to the outcome of a call that made a context. No driver is called for it.
pub struct DriverOfContext;

impl Interceptor for DriverOfContext {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let mut outcome = pending.pass_on();
        if outcome.has_succeeded()
            && let Some(context) = outcome.object_made::<kinds::Context>()
        {
            let file = crate::errno::kept(|| file_holding(releaser_of(context)));
            file.as_deref().and_then(super::replayed::meet_driver);
            let path = file.map(|file| file.into_os_string().into_encoded_bytes());
            outcome.note(Topic::Driver, path.map(Content::Text));
        }
        outcome
    }
}

/// The address of the driver's own `clReleaseContext`.
fn releaser_of(context: Handle<kinds::Context>) -> usize {
    let slot = Function::clReleaseContext.signature().slot;
    // SAFETY: every object of an installable driver starts with the address of its table, through
    // which the loader makes each call on it, and every table has this slot.
    unsafe {
        (*(context.address() as *const *const usize))
            .add(slot)
            .read()
    }
}
