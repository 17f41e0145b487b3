//! How a call travels through the interceptors to the driver, and its outcome back.
//!
//! An interceptor can get an `Outcome` only by passing its call on or by ending it, and either uses
//! the call up. So no call of the program reaches the driver twice.

use crate::border::input::List;
use crate::border::lists::{Binary, paired};
use crate::border::output::Out;
use crate::border::{Arguments, Handle, Invocation, kinds};
use crate::calls::constants::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_SUCCESS,
};
use crate::calls::parameters::{WAIT_COUNT, WAIT_LIST};
use crate::calls::{Function, Kind, Word};
use crate::downstream::{Downstream, Fetched};
use crate::errno::Errno;
use crate::record::{Caller, Content, Fact, Topic};

/// One job of the layer. It may run on many threads at once, and again from within a callback.
pub trait Interceptor: Send + Sync {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a>;
}

/// Interceptors, and the driver behind the last of them.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    interceptors: &'a [Box<dyn Interceptor>],
    /// Where the call goes after them.
    downstream: &'static Downstream,
    /// The same for the layer's own calls, which no other layer of clscope's is to record.
    driver: &'static Downstream,
    /// Set if the program's call came through a wrapper.
    fetched: Option<Fetched>,
    caller: Caller,
    /// As the program had it when it made the call.
    errno: Errno,
}

impl<'a> Chain<'a> {
    /// For one call that the program has just made.
    pub fn new(
        interceptors: &'a [Box<dyn Interceptor>],
        downstream: &'static Downstream,
        driver: &'static Downstream,
        fetched: Option<Fetched>,
    ) -> Chain<'a> {
        Chain {
            interceptors,
            downstream,
            driver,
            fetched,
            caller: Caller::Program,
            errno: Errno::now(),
        }
    }

    /// # Safety
    /// The call has not been made yet, and may be. What was fetched is the function that it says.
    pub unsafe fn run(self, call: Invocation<'a>) -> Outcome<'a> {
        if let Some((next, interceptors)) = self.interceptors.split_first() {
            let rest = Chain {
                interceptors,
                ..self
            };
            return next.intercept(Pending { call, rest });
        }
        self.errno.restore();
        // SAFETY: the caller's promise.
        let returned = unsafe { self.downstream.forward(call, self.fetched) };
        Outcome {
            call,
            driver: self.driver,
            result: returned.result,
            code: returned.code,
            errno: Errno::now(),
            returned_at: super::now(),
            facts: Vec::new(),
        }
    }

    /// Sends a `clFinish` of the layer's own down the chain.
    pub fn finish(self, queue: Handle<kinds::Queue>) {
        let own = Chain {
            caller: Caller::Layer,
            downstream: self.driver,
            ..self
        };
        // SAFETY: the function takes one queue, and does no more than wait for it.
        unsafe { own.run(Invocation::new(Function::clFinish, &[queue.word()])) };
    }
}

/// A call that has not yet reached the driver.
pub struct Pending<'a> {
    call: Invocation<'a>,
    rest: Chain<'a>,
}

impl<'a> Pending<'a> {
    pub fn call(&self) -> Invocation<'a> {
        self.call
    }

    pub fn caller(&self) -> Caller {
        self.rest.caller
    }

    /// The part of the chain that the call has still to go through.
    pub fn rest(&self) -> Chain<'a> {
        self.rest
    }

    pub fn pass_on(self) -> Outcome<'a> {
        // SAFETY: `run` makes one `Pending` in place of the call, and this uses it up.
        unsafe { self.rest.run(self.call) }
    }

    /// For questions of the layer's own, which no interceptor sees.
    pub fn driver(&self) -> &'static Downstream {
        self.rest.driver
    }

    /// A second chance for the same call.
    ///
    /// # Safety
    /// One of the two reaches the driver only if the other has failed there, or never does.
    pub(super) unsafe fn spare(&self) -> Pending<'a> {
        Pending { ..*self }
    }

    /// Gives the program this code, and the driver nothing.
    pub fn end_with(self, code: i32) -> Outcome<'a> {
        if let Some(place) = self.call.first::<kinds::CodeOut>() {
            place.set(code);
        }
        let returns_code = self.call.signature().result == Kind::Code;
        Outcome {
            call: self.call,
            driver: self.rest.driver,
            result: if returns_code { code.to_word() } else { 0 },
            code,
            errno: self.rest.errno,
            returned_at: super::now(),
            facts: Vec::new(),
        }
    }

    /// Passes the call on with this as its platform.
    pub fn pass_on_for(self, platform: Handle<kinds::Platform>) -> Outcome<'a> {
        let mut words = self.call.words().to_vec();
        if let Some(position) = self.call.signature().position_of(Kind::Platform) {
            words[position] = platform.word();
        }
        let function = self.call.function();
        // SAFETY: one platform has taken the place of another.
        unsafe { self.pass_on_as(function, &words) }
    }

    /// Passes the call on with one more event to wait for. One without a sound wait list goes on as
    /// it is.
    pub fn pass_on_behind(self, event: Handle<kinds::Event>) -> Outcome<'a> {
        let signature = self.call.signature();
        let (Some(own), Some(count), Some(list)) = (
            self.call.wait_list(),
            signature.position(WAIT_COUNT),
            signature.position(WAIT_LIST),
        ) else {
            return self.pass_on();
        };
        let mut events: Vec<usize> = own.iter().map(Handle::address).collect();
        events.push(event.address());
        let mut words = self.call.words().to_vec();
        (words[count], words[list]) = (events.len() as u64, events.as_ptr() as u64);
        // SAFETY: one list of events has taken the place of another.
        unsafe { self.pass_on_as(signature.function, &words) }
    }

    /// Passes a `clCreateContextFromType` on as a `clCreateContext` of these devices. Any other
    /// call goes on as it is.
    pub fn create_context_of(self, devices: &[Handle<kinds::Device>]) -> Outcome<'a> {
        let (Function::clCreateContextFromType, &[properties, _type, notify, user_data, code]) =
            (self.call.function(), self.call.words())
        else {
            return self.pass_on();
        };
        let (count, list) = (devices.len() as u64, devices.as_ptr() as u64);
        let words = [properties, count, list, notify, user_data, code];
        // SAFETY: the functions differ only in the list, and a `Handle` is laid out as an address.
        unsafe { self.pass_on_as(Function::clCreateContext, &words) }
    }

    /// # Safety
    /// As for `Invocation::new`, and the other call gives the results that this one would.
    pub(super) unsafe fn pass_on_as(self, function: Function, words: &[u64]) -> Outcome<'a> {
        // SAFETY: the caller's promise.
        let other = unsafe { self.rest.run(Invocation::new(function, words)) };
        Outcome {
            call: self.call,
            driver: self.rest.driver,
            result: other.result,
            code: other.code,
            errno: other.errno,
            returned_at: other.returned_at,
            facts: other.facts,
        }
    }
}

/// A call that the driver has returned from.
pub struct Outcome<'a> {
    call: Invocation<'a>,
    driver: &'static Downstream,
    result: u64,
    code: i32,
    /// As the driver left it.
    errno: Errno,
    /// Taken before any interceptor has spent time on the outcome.
    pub returned_at: u64,
    /// What interceptors have learnt on the way back, for the record.
    pub facts: Vec<Fact>,
}

impl<'a> Outcome<'a> {
    pub fn call(&self) -> Invocation<'a> {
        self.call
    }

    /// For questions of the layer's own, which no interceptor sees.
    pub fn driver(&self) -> &'static Downstream {
        self.driver
    }

    /// What the program gets.
    pub fn result(&self) -> u64 {
        self.result
    }

    /// # Safety
    /// The program can use it just as it would the driver's.
    pub unsafe fn replace_result(&mut self, result: u64) {
        self.result = result;
    }

    /// Gives the result, with `errno` as if no interceptor had run.
    pub fn hand_back(self) -> u64 {
        let (result, errno) = (self.result, self.errno);
        drop(self);
        errno.restore();
        result
    }

    /// The error code, even if the program did not ask for it.
    pub fn code(&self) -> i32 {
        self.code
    }

    pub fn has_succeeded(&self) -> bool {
        self.code == CL_SUCCESS
    }

    /// Adds a fact, if its content could be had.
    pub fn note(&mut self, topic: Topic, content: Option<Content>) {
        if let Some(content) = content {
            self.facts.push(Fact { topic, content });
        }
    }

    /// The object that the call returned, if it is of the kind `K`.
    pub fn object_made<K: kinds::Typed>(&self) -> Option<Handle<'a, K>> {
        let kind = self.call.signature().result;
        if kind != K::KIND || !kind.is_handle() || self.result == 0 {
            return None;
        }
        // SAFETY: the driver gave it as a handle of this kind.
        Some(unsafe { Handle::new(self.result as usize) })
    }

    /// What a call that succeeded wrote through its parameter of the kind `K`.
    pub fn written<K, T>(&self) -> Option<T>
    where
        K: kinds::Typed<Value<'a> = Out<'a, T>>,
        T: Copy,
    {
        if !self.has_succeeded() {
            return None;
        }
        // SAFETY: a call that succeeds writes each of its single results.
        unsafe { self.call.first::<K>()?.get() }
    }

    /// The status of an event, if that is what the call asked for and got.
    pub fn event_status(&self) -> Option<i32> {
        let request = self.call.info_request()?;
        let has_status = self.call.function() == Function::clGetEventInfo
            && request.query == CL_EVENT_COMMAND_EXECUTION_STATUS
            && request.value.capacity() >= size_of::<i32>()
            && self.has_succeeded();
        if !has_status {
            return None;
        }
        // SAFETY: the driver has just written a `cl_int` there.
        unsafe { Out::new(request.value.address()).get() }
    }

    /// A program's binaries, if that is what the call asked for and got.
    pub fn binaries_given(&self) -> Vec<Binary<'a>> {
        if self.call.function() != Function::clGetProgramInfo || !self.has_succeeded() {
            return Vec::new();
        }
        match (self.call.object(), self.call.info_request()) {
            (Some(program), Some(request))
                if request.query == CL_PROGRAM_BINARIES && request.value.is_wanted() =>
            {
                let devices = self.driver().devices_of_program(program).into_iter();
                let lengths = self
                    .driver()
                    .program(program, CL_PROGRAM_BINARY_SIZES)
                    .sizes();
                let count = request.value.capacity() / size_of::<usize>();
                // SAFETY: the room holds addresses, and the driver has just written a device's
                // binary to each one that is not null.
                unsafe {
                    let addresses = List::new(request.value.address(), count);
                    paired(devices, addresses, lengths.into_iter().flatten())
                }
            }
            _ => Vec::new(),
        }
    }

    /// The kernels that `clCreateKernelsInProgram` has made. Any other call has none.
    pub fn kernels_made(&self) -> Vec<Handle<'a, kinds::Kernel>> {
        if self.call.function() != Function::clCreateKernelsInProgram || !self.has_succeeded() {
            return Vec::new();
        }
        match self.call.arguments() {
            Arguments::clCreateKernelsInProgram {
                program, kernels, ..
            } if kernels.is_wanted() => {
                let count = self.written::<kinds::CountOut, u32>();
                let count = count.or_else(|| count_kernels(self.driver, program));
                let count = kernels.capacity().min(count.unwrap_or(0) as usize);
                // SAFETY: the driver has just written so many kernels there.
                unsafe { List::new(kernels.address(), count) }
                    .iter()
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Asked in the way that every version of OpenCL has.
fn count_kernels(driver: &Downstream, program: Handle<kinds::Program>) -> Option<u32> {
    let (mut count, no_room) = (0_u32, 0);
    let words = [program.word(), no_room, no_room, &raw mut count as u64];
    // SAFETY: with no room for kernels, the call only writes the count.
    unsafe { crate::owned::call(driver, Function::clCreateKernelsInProgram, &words) }.ok()?;
    Some(count)
}
