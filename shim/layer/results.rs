//! The interceptor that notes what a successful call gave besides its result: what it wrote
//! through pointers, and what clscope's ledger must know of the objects that it made.

use super::chain::{Interceptor, Outcome, Pending};
use crate::border::kinds::{self, Typed};
use crate::border::output::Out;
use crate::calls::Word;
use crate::calls::constants::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_KERNEL_FUNCTION_NAME, CL_QUEUE_PROPERTIES,
};
use crate::record::{Content, Topic};

/// Adds facts to the outcome of a call that succeeded.
pub struct ResultFacts;

impl Interceptor for ResultFacts {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let mut outcome = pending.pass_on();
        if !outcome.has_succeeded() {
            return outcome;
        }
        note_written::<kinds::EventOut, usize>(&mut outcome);
        note_written::<kinds::CountOut, u32>(&mut outcome);
        let status = outcome
            .event_status()
            .map(|status| Content::Numbers(vec![status.to_word()]));
        outcome.note(Topic::Answer(CL_EVENT_COMMAND_EXECUTION_STATUS), status);

        let driver = outcome.driver();
        if let Some(queue) = outcome.object_made::<kinds::Queue>() {
            let properties = driver.queue(queue, CL_QUEUE_PROPERTIES);
            outcome.note(Topic::Answer(CL_QUEUE_PROPERTIES), properties.into_number());
        }
        for kernel in outcome.kernels_made() {
            let name = driver.kernel(kernel, CL_KERNEL_FUNCTION_NAME);
            outcome.note(Topic::KernelMade(kernel.word()), name.into_text());
        }
        outcome
    }
}

/// Notes the `T` that the driver wrote through the call's parameter of the kind `K`.
fn note_written<'a, K, T>(outcome: &mut Outcome<'a>)
where
    K: Typed<Value<'a> = Out<'a, T>>,
    T: Word + Copy,
{
    let call = outcome.call();
    if let Some(position) = call.signature().position_of(K::KIND)
        && let Some(value) = outcome.written::<K, T>()
    {
        let content = Content::Numbers(vec![value.to_word()]);
        outcome.note(Topic::Parameter(position), Some(content));
    }
}
