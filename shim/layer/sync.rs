//! The interceptor of `--sync`: it waits after each launch, so that a kernel's fault shows before
//! the next kernel is under way.

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::kinds;

/// Follows each launch with a `clFinish` on its queue.
#[derive(Default)]
pub struct WaitAfterLaunch {}

impl Interceptor for WaitAfterLaunch {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let call = pending.call();
        let rest = pending.rest();
        let outcome = pending.pass_on();
        if outcome.has_succeeded()
            && call.signature().is_launch()
            && let Some(queue) = call.object::<kinds::Queue>()
        {
            rest.finish(queue);
        }
        outcome
    }
}
