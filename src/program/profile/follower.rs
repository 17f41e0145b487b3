//! Takes in a program's records one by one, and joins each command's call with its execution.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::process::ExitStatus;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::builds::{Builds, may_compile};
use super::clock::{Clock, Sighting};
use super::kernels::{Kernels, Row};
use super::queues::Devices;
use super::round_trips::Stretches;
use super::transfers::Mappings;
use super::wall::Divider;
use super::*;
use crate::calls::constants::{CL_COMPLETE, CL_EVENT_COMMAND_QUEUE};
use crate::calls::{ALL_CALLS, Call, Kind};
use crate::program::layer::{OpenCalls, RecordedCall};
use crate::program::ledger::{Ledger, unwrapped_function};
use crate::record::{Execution, Record, Stage, Thread, Topic};

/// What is kept of one process.
#[derive(Default)]
struct Process {
    ledger: Ledger,
    /// By handle.
    queues: FxHashMap<u64, Rc<Queue>>,
    /// By the handle of the device.
    clocks: FxHashMap<u64, Clock>,
    mappings: Mappings,
    /// By number, those whose execution is still to be reported.
    commands: FxHashMap<u64, Command>,
    /// By number, the executions that were reported before their call returned, and when.
    early_reports: FxHashMap<u64, (Execution, u64)>,
}

/// One that is counted in a table, and may yet get its time there.
struct Command {
    function: Function,
    thread: Thread,
    call: Range<u64>,
    queue: Rc<Queue>,
    work: Work,
    row: Option<Row>,
}

/// What is kept of a run while it lasts. Its times count from the start of the program.
pub struct Follower<'o> {
    pub gaps: Gaps,
    /// That start, since 1970.
    origin: u64,
    observer: Option<&'o mut dyn FnMut(Span)>,
    open_calls: OpenCalls,
    processes: FxHashMap<u32, Process>,
    /// From the call of the first command to the end of the last.
    work_period: Option<Range<u64>>,
    /// The latest end of a command that has a time.
    busy_until: u64,
    stretches: Stretches,

    divider: Divider,
    devices: Devices,
    kernels: Kernels,
    builds: Builds,
    transfers: BTreeMap<Way, TransferProfile>,
    copies_at_creation: CopiesAtCreation,
    other_commands: BTreeMap<Function, Durations>,
    /// By slot.
    calls: Vec<CallProfile>,
    peak_allocated_bytes: u64,
    first_launch_delay_ns: u64,
    untimed: Untimed,
    unseen_functions: BTreeSet<String>,
}

impl<'o> Follower<'o> {
    pub fn new(origin: u64, observer: Option<&'o mut dyn FnMut(Span)>) -> Follower<'o> {
        Follower {
            gaps: Gaps::default(),
            origin,
            observer,
            open_calls: OpenCalls::default(),
            processes: FxHashMap::default(),
            work_period: None,
            busy_until: 0,
            stretches: Stretches::default(),
            divider: Divider::default(),
            devices: Devices::default(),
            kernels: Kernels::default(),
            builds: Builds::default(),
            transfers: BTreeMap::new(),
            copies_at_creation: CopiesAtCreation::default(),
            other_commands: BTreeMap::new(),
            calls: vec![CallProfile::default(); ALL_CALLS.len()],
            peak_allocated_bytes: 0,
            first_launch_delay_ns: 0,
            untimed: Untimed::default(),
            unseen_functions: BTreeSet::new(),
        }
    }

    pub fn take_in(&mut self, mut record: Record) {
        record.nanoseconds = record.nanoseconds.saturating_sub(self.origin);
        if let Stage::Executed(execution) = record.stage {
            self.take_report(record.thread.process, execution, record.nanoseconds);
        } else if let Stage::Entered { .. } = record.stage {
            self.begin_call(record);
        } else if let Some(call) = self.open_calls.take_in(record) {
            self.end_call(&call);
        }
    }

    fn begin_call(&mut self, record: Record) {
        let thread = record.thread;
        self.open_calls.take_in(record);
        if let Some(call) = self.open_calls.innermost(thread) {
            let process = self.processes.entry(thread.process).or_default();
            process.ledger.note_entry(call);
        }
    }

    /// Whether this process has made no call, and others have.
    pub fn is_wrapper(&self, process: u32) -> bool {
        !self.processes.is_empty() && !self.processes.contains_key(&process)
    }

    /// No more records come. `ended_at` is since 1970.
    pub fn finish(mut self, status: ExitStatus, ended_at: u64) -> Profile {
        let end = ended_at.saturating_sub(self.origin);
        for call in self.open_calls.take_all() {
            self.count_open_call(&call, end);
        }
        for process in std::mem::take(&mut self.processes).into_values() {
            for command in process.commands.values() {
                self.untimed.unfinished += 1;
                self.add_work(Activity::Untimed, command.call.start..end);
            }
        }
        let work_period = self.work_period.unwrap_or(end..end);
        self.divider.add(Activity::StartUp, 0..work_period.start);
        self.divider.add(Activity::ShutDown, work_period.end..end);

        let functions = ALL_CALLS.iter().map(|signature| signature.function);
        let calls = functions.zip(self.calls);
        Profile {
            status,
            command_status: status,
            was_started: true,
            wall: self.divider.finish(end),
            devices: self.devices.0,
            kernels: self.kernels.into_sorted(),
            builds: self.builds.into_sorted(),
            transfers: self.transfers,
            copies_at_creation: self.copies_at_creation,
            other_commands: self.other_commands,
            calls: calls.filter(|(_, calls)| calls.count > 0).collect(),
            peak_allocated_bytes: (!self.gaps.are_among_records())
                .then_some(self.peak_allocated_bytes),
            untimed: self.untimed,
            gaps: self.gaps,
            blind_spots: BlindSpots {
                fetched_functions: self.unseen_functions.into_iter().collect(),
                unwatched_processes: false,
                lingering_process: false,
            },
            first_launch_delay_ns: self.first_launch_delay_ns,
            notes: Vec::new(),
        }
    }

    fn end_call(&mut self, call: &RecordedCall) {
        let ledger = &mut self
            .processes
            .entry(call.thread.process)
            .or_default()
            .ledger;
        if self.gaps.are_among_records() {
            ledger.lose_track();
        }
        ledger.note_beginnings(call);
        ledger.note_endings(call);
        self.peak_allocated_bytes = self.peak_allocated_bytes.max(ledger.allocated_bytes());

        let mut command = None;
        if call.has_succeeded() {
            if self.copies_at_creation.take_in(call, ledger) {
                self.divider.add(Activity::Transfers, period_of(call));
            }
            let may_enqueue = |name: &String| name.starts_with("clEnqueue");
            self.unseen_functions
                .extend(unwrapped_function(call).filter(may_enqueue));
            if call.signature.result == Kind::Queue {
                self.add_queue(call);
            } else if call.signature.is_timed() {
                command = self.count_command(call);
            }
        }
        let work = command.as_ref().map(|command| &command.work);
        self.count_call(call, call.duration_ns(), work);
        if let Some(command) = command {
            self.await_report(call, command);
        }
        if let Some((row, trip)) = self.stretches.end(call) {
            self.kernels.at(row).round_trips.add(trip);
        }
    }

    /// For one that was not seen to return. Its command may be what the program died in.
    fn count_open_call(&mut self, call: &RecordedCall, end_of_run: u64) {
        // If its result was lost, nothing says how long it took.
        let may_have_returned = self.gaps.lost.results > 0 || self.gaps.is_damaged;
        let end = if may_have_returned {
            call.entered_at
        } else {
            end_of_run
        };
        let command = call.signature.is_timed().then(|| self.count_command(call));
        let work = command.flatten().map(|command| command.work);
        if work.is_some() {
            self.untimed.unfinished += 1;
            self.add_work(Activity::Untimed, call.entered_at..end);
        }
        self.count_call(call, end.saturating_sub(call.entered_at), work.as_ref());
    }

    fn count_call(&mut self, call: &RecordedCall, duration_ns: u64, work: Option<&Work>) {
        let calls = &mut self.calls[call.signature.slot];
        calls.count += 1;
        calls.failed += u64::from(call.has_failed());
        calls.host_ns = calls.host_ns.saturating_add(duration_ns);
        if may_compile(call) {
            self.builds.take_in(call, duration_ns);
            let end = call.entered_at.saturating_add(duration_ns);
            self.divider.add(Activity::Builds, call.entered_at..end);
        }
        if let Some(observer) = &mut self.observer {
            observer(Span::Call(CallSpan {
                thread: call.thread,
                function: call.function(),
                start_ns: call.entered_at,
                duration_ns,
                code: call.code(),
                work: work.cloned(),
            }));
        }
    }

    fn add_queue(&mut self, call: &RecordedCall) -> Option<()> {
        let process = self.processes.get_mut(&call.thread.process)?;
        let handle = call.result()?;
        let name = process.ledger.name(Kind::Queue, handle);
        let queue = self.devices.new_queue(call, name);
        process.queues.insert(handle, Rc::new(queue));
        Some(())
    }

    /// Counts what a call has enqueued in its table.
    fn count_command(&mut self, call: &RecordedCall) -> Option<Command> {
        let process = self.processes.get_mut(&call.thread.process)?;
        let handle = call.first(Kind::Queue);
        let handle = handle
            .or(call.answered_number(CL_EVENT_COMMAND_QUEUE))
            .unwrap_or(0);
        let unseen = || Rc::new(self.devices.unseen_queue(call.thread.process, handle));
        let queue = process.queues.entry(handle).or_insert_with(unseen).clone();

        let mut row = None;
        let work = if call.signature.is_launch() {
            let name = process.ledger.function(call.first(Kind::Kernel)?);
            let (counted_in, shape) = self.kernels.count(call, name, &queue.device);
            row = Some(counted_in);
            let kernel = self.kernels.at(counted_in).name.clone();
            Work::Launch { kernel, shape }
        } else if let Some((way, bytes)) = process.mappings.transfer_of(call, &process.ledger) {
            self.transfers
                .entry(way)
                .or_default()
                .add(&TransferProfile {
                    count: 1,
                    bytes,
                    ..TransferProfile::default()
                });
            Work::Transfer { way, bytes }
        } else {
            let others = self.other_commands.entry(call.function()).or_default();
            others.count_one();
            Work::Other
        };
        Some(Command {
            function: call.function(),
            thread: call.thread,
            call: period_of(call),
            queue,
            work,
            row,
        })
    }

    fn await_report(&mut self, call: &RecordedCall, command: Command) -> Option<()> {
        self.extend_work_period(&command.call);
        let Some(&[number]) = call.fact(Topic::Command).map(|fact| fact.numbers()) else {
            // The driver gave no event.
            self.untimed.not_given += 1;
            self.add_work(Activity::Untimed, command.call);
            return None;
        };
        self.stretches.enqueue(call, number, command.row);
        let process = self.processes.get_mut(&call.thread.process)?;
        if let Some((execution, reported_at)) = process.early_reports.remove(&number) {
            self.add_execution(command, &execution, reported_at);
        } else if process.commands.insert(number, command).is_some() {
            // The process has become another program, whose numbers begin anew.
            self.untimed.unfinished += 1;
        }
        Some(())
    }

    fn take_report(&mut self, process: u32, execution: Execution, reported_at: u64) {
        let process = self.processes.entry(process).or_default();
        if let Some(command) = process.commands.remove(&execution.command) {
            self.add_execution(command, &execution, reported_at);
        } else {
            let report = (execution, reported_at);
            process.early_reports.insert(execution.command, report);
        }
    }

    fn add_execution(&mut self, command: Command, execution: &Execution, reported_at: u64) {
        let process = self.processes.entry(command.thread.process).or_default();
        let clock = process
            .clocks
            .entry(command.queue.device_handle)
            .or_default();
        let sighting = Sighting {
            call: command.call.clone(),
            reported_at,
        };
        let Some(period) = clock.place(execution, &sighting) else {
            match execution.status {
                CL_COMPLETE => self.untimed.not_given += 1,
                _ => self.untimed.failed += 1,
            }
            return self.add_work(Activity::Untimed, command.call.start..reported_at);
        };

        let idle_ns = period
            .start
            .saturating_sub(self.busy_until.max(command.call.start));
        self.busy_until = self.busy_until.max(period.end);
        if command
            .row
            .is_some_and(|row| self.kernels.has_no_time_yet(row))
        {
            self.first_launch_delay_ns = self.first_launch_delay_ns.saturating_add(idle_ns);
        }
        let duration_ns = period.end - period.start;
        self.add_time_to_table(&command, duration_ns);
        self.stretches
            .add_time(command.thread, execution.command, duration_ns);
        self.add_work(Activity::Waiting, command.call.start..period.start);
        self.add_work(activity_of(command.function.signature()), period.clone());
        if let Some(observer) = &mut self.observer {
            observer(Span::Execution(ExecutionSpan {
                queue: command.queue,
                function: command.function,
                work: command.work,
                start_ns: period.start,
                duration_ns,
                thread: command.thread,
                call_start_ns: command.call.start,
            }));
        }
    }

    fn add_time_to_table(&mut self, command: &Command, duration_ns: u64) {
        if let Some(row) = command.row {
            self.kernels.add_time(row, duration_ns);
        } else if let Work::Transfer { way, bytes } = command.work {
            self.transfers
                .entry(way)
                .or_default()
                .add(&TransferProfile {
                    timed: 1,
                    timed_bytes: bytes,
                    device_ns: duration_ns,
                    ..TransferProfile::default()
                });
        } else if let Some(others) = self.other_commands.get_mut(&command.function) {
            others.add_time(duration_ns);
        }
    }

    fn add_work(&mut self, activity: Activity, period: Range<u64>) {
        self.extend_work_period(&period);
        self.divider.add(activity, period);
    }

    fn extend_work_period(&mut self, period: &Range<u64>) {
        let known = self.work_period.get_or_insert_with(|| period.clone());
        *known = known.start.min(period.start)..known.end.max(period.end);
    }
}

/// Every command that runs no code does something to memory.
fn activity_of(signature: &Call) -> Activity {
    let is_native = signature.function == Function::clEnqueueNativeKernel;
    if signature.is_launch() || is_native || signature.takes(Kind::CommandBuffer) {
        Activity::Kernels
    } else {
        Activity::Transfers
    }
}

fn period_of(call: &RecordedCall) -> Range<u64> {
    call.entered_at..call.entered_at.saturating_add(call.duration_ns())
}
