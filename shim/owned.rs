//! The references that the shim holds for itself. No interceptor sees them.

use std::marker::PhantomData;

use crate::border::Handle;
use crate::border::kinds::{Event, Mem, Typed};
use crate::calls::constants::*;
use crate::calls::{Function, Kind, Word};
use crate::downstream::Downstream;

const NULL: u64 = 0;

/// # Safety
/// The function returns a code, and the words are valid arguments of it.
pub unsafe fn call(driver: &Downstream, function: Function, words: &[u64]) -> Result<(), i32> {
    // SAFETY: the caller's promise.
    let code = unsafe { driver.call(function, words) };
    match code.map_or(CL_INVALID_OPERATION, i32::from_word) {
        CL_SUCCESS => Ok(()),
        code => Err(code),
    }
}

/// An object to which the shim holds one reference.
pub struct Owned<K: Typed> {
    driver: &'static Downstream,
    word: u64,
    kind: PhantomData<K>,
}

impl<K: Typed> Owned<K> {
    /// # Safety
    /// The word is a handle of the kind `K`, and the caller gives up one reference to it.
    pub unsafe fn new(driver: &'static Downstream, word: u64) -> Owned<K> {
        let kind = PhantomData;
        Owned { driver, word, kind }
    }

    /// # Safety
    /// The function makes a `K`, and `words` are its arguments before the place for its code.
    pub unsafe fn create(
        driver: &'static Downstream,
        function: Function,
        words: &[u64],
    ) -> Result<Owned<K>, i32> {
        let mut code = CL_INVALID_OPERATION;
        let words = [words, &[&raw mut code as u64]].concat();
        // SAFETY: the caller's promise, and there is room for the code.
        match unsafe { driver.call(function, &words) } {
            // SAFETY: a new object has one reference.
            Some(made @ 1..) => Ok(unsafe { Owned::new(driver, made) }),
            _ => Err(code),
        }
    }

    /// The handle, whose reference is then the caller's.
    pub fn into_word(self) -> u64 {
        std::mem::ManuallyDrop::new(self).word
    }

    pub fn word(&self) -> u64 {
        self.word
    }

    pub fn handle(&self) -> Handle<'_, K> {
        // SAFETY: the reference keeps the object alive.
        unsafe { Handle::new(self.word as usize) }
    }
}

impl<K: Typed> Drop for Owned<K> {
    fn drop(&mut self) {
        let function = match K::KIND {
            Kind::Context => Function::clReleaseContext,
            Kind::Queue => Function::clReleaseCommandQueue,
            Kind::Mem => Function::clReleaseMemObject,
            Kind::Event => Function::clReleaseEvent,
            Kind::Program => Function::clReleaseProgram,
            Kind::Kernel => Function::clReleaseKernel,
            _ => return,
        };
        // SAFETY: the function suits the kind, and the reference is the shim's own.
        let _ = unsafe { call(self.driver, function, &[self.word]) };
    }
}

impl Owned<Mem> {
    /// A further reference to one of the program's.
    pub fn memory(driver: &'static Downstream, object: Handle<Mem>) -> Result<Owned<Mem>, i32> {
        // SAFETY: the handle is a memory object's, and the new reference is the layer's.
        unsafe {
            call(driver, Function::clRetainMemObject, &[object.word()])?;
            Ok(Owned::new(driver, object.word()))
        }
    }
}

impl Owned<Event> {
    /// A further reference to one of the program's.
    pub fn event(driver: &'static Downstream, event: Handle<Event>) -> Result<Owned<Event>, i32> {
        // SAFETY: the handle is an event's, and the new reference is the layer's.
        unsafe {
            call(driver, Function::clRetainEvent, &[event.word()])?;
            Ok(Owned::new(driver, event.word()))
        }
    }

    pub fn status(&self) -> Result<i32, i32> {
        let mut status = CL_COMPLETE;
        let query = CL_EVENT_COMMAND_EXECUTION_STATUS.into();
        let room = &raw mut status as u64;
        let words = [self.word, query, size_of::<i32>() as u64, room, NULL];
        // SAFETY: there is room for the answer.
        unsafe { call(self.driver, Function::clGetEventInfo, &words) }?;
        Ok(status)
    }

    /// A driver refuses this for any but a user event that is not yet set.
    pub fn set_complete(&self) {
        let words = [self.word, CL_COMPLETE.to_word()];
        // SAFETY: the function takes an event and a status.
        let _ = unsafe { call(self.driver, Function::clSetUserEventStatus, &words) };
    }

    pub fn flush_its_queue(&self) {
        if self.status() == Ok(CL_QUEUED)
            && let Some(queue @ 1..) = self
                .driver
                .event(self.handle(), CL_EVENT_COMMAND_QUEUE)
                .number()
        {
            // SAFETY: a queue lives for as long as it has a command.
            let _ = unsafe { call(self.driver, Function::clFlush, &[queue]) };
        }
    }
}
