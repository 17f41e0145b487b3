//! Reads a command's times from its event, and sends them to clscope, once.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};

use crate::border::Handle;
use crate::border::kinds::Event;
use crate::calls::constants::*;
use crate::calls::{Function, Word};
use crate::downstream::Downstream;
use crate::layer::now;
use crate::layer::threads::this_thread;
use crate::owned::{Owned, call};
use crate::record::channel::Channel;
use crate::record::{Caller, Execution, Record, Stage, Thread};

const NULL: u64 = 0;

/// One that the driver has accepted.
pub struct Command {
    pub number: u64,
    driver: &'static Downstream,
    function: Function,
    /// Otherwise its event's times are known not to be its own.
    has_times: bool,
    thread: Thread,
    channel: Channel<'static>,
    report: Once,
}

impl Command {
    /// For the thread that has enqueued it.
    pub fn new(
        function: Function,
        has_times: bool,
        driver: &'static Downstream,
        channel: Channel<'static>,
    ) -> Arc<Command> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        Arc::new(Command {
            number: NEXT_NUMBER.fetch_add(1, Relaxed),
            driver,
            function,
            has_times,
            thread: this_thread(),
            channel,
            report: Once::new(),
        })
    }

    /// `event` is its own, and has ended with this status. The report is out when this returns, even
    /// if another thread has sent it.
    pub fn report(&self, event: Handle<Event>, status: i32) {
        self.report.call_once(|| self.send(event, status));
    }

    fn send(&self, event: Handle<Event>, status: i32) {
        let has_times = self.has_times && status == CL_COMPLETE;
        let time = |query| has_times.then(|| time_of(self.driver, event, query))?;
        let record = Record {
            function: self.function,
            thread: self.thread,
            caller: Caller::Layer,
            nanoseconds: now(),
            stage: Stage::Executed(Execution {
                command: self.number,
                status,
                queued: time(CL_PROFILING_COMMAND_QUEUED),
                started: time(CL_PROFILING_COMMAND_START),
                ended: time(CL_PROFILING_COMMAND_END),
            }),
            facts: Vec::new(),
        };
        if !self.channel.send(|message| record.encode(message)) {
            self.channel.count_lost_result();
        }
    }

    /// Has the driver call `report` as the event ends.
    pub fn report_when_ended(self: &Arc<Command>, event: &Owned<Event>) {
        unsafe extern "system" fn on_end(event: usize, status: i32, command: *const Command) {
            // SAFETY: the driver calls this once, with the reference that it was given below and
            // an event that lives until this returns.
            let (command, event) = unsafe { (Arc::from_raw(command), Handle::new(event)) };
            crate::errno::kept(|| command.report(event, status));
        }

        let command = Arc::into_raw(self.clone());
        let callback = on_end as *const () as u64;
        let words = [
            event.word(),
            CL_COMPLETE.to_word(),
            callback,
            command as u64,
        ];
        // SAFETY: the callback has the standard's signature. One that is refused is never called.
        unsafe {
            if call(self.driver, Function::clSetEventCallback, &words).is_err() {
                drop(Arc::from_raw(command));
            }
        }
    }
}

pub fn time_of(driver: &Downstream, event: Handle<Event>, query: u32) -> Option<u64> {
    let mut time: u64 = 0;
    let room = &raw mut time as u64;
    let words = [
        event.word(),
        query.into(),
        size_of::<u64>() as u64,
        room,
        NULL,
    ];
    // SAFETY: there is room for the answer.
    unsafe { call(driver, Function::clGetEventProfilingInfo, &words) }.ok()?;
    Some(time)
}
