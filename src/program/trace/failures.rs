//! Sorts a run's failed calls into those that need explaining and those that do not.
//!
//! Healthy programs provoke failures to learn what a machine has, and ask for things that they can
//! do without. Whether a failed query was of that sort shows only in what its process does next.

use std::collections::BTreeMap;

use super::{Line, causes};
use crate::calls::Function;
use crate::calls::constants::*;
use crate::program::layer::RecordedCall;
use crate::program::ledger::Launch;

/// Distinct failures that are kept for the end: the first ones, and the last.
const MAX_FAILURES: usize = 8;

/// A failed call, and its repeats with the same code and cause.
pub struct Failure {
    pub line: Line,
    pub times: u64,
    /// The launches that were in flight, if the error may be theirs.
    pub(super) suspects: Vec<Launch>,
}

/// Some of the distinct failures, and the count of all.
#[derive(Default)]
struct Kept {
    distinct: Vec<Failure>,
    count: u64,
}

impl Kept {
    fn add(&mut self, line: &Line, suspects: Vec<Launch>) {
        self.count += 1;
        let mut known = self.distinct.iter_mut();
        if let Some(failure) = known.find(|failure| failure.line.fails_like(line)) {
            failure.times += 1;
            return;
        }
        self.distinct.truncate(MAX_FAILURES - 1);
        self.distinct.push(Failure {
            line: line.clone(),
            times: 1,
            suspects,
        });
    }
}

/// The failures of a run, other than those of probing.
#[derive(Default)]
pub(super) struct Failures {
    real: Kept,
    /// By process, the queries that have failed since it last did any work.
    last_queries: BTreeMap<u32, Kept>,
    /// How many failed queries a process went on from.
    pub passed_over: u64,
}

impl Failures {
    pub fn add(&mut self, call: &RecordedCall, line: &Line, suspects: Vec<Launch>) {
        if is_refused_query(call) {
            let queries = self.last_queries.entry(call.thread.process).or_default();
            queries.add(line, suspects);
        } else {
            self.real.add(line, suspects);
        }
    }

    /// Takes in any call of the program, for what it says of the queries before it.
    pub fn follow(&mut self, call: &RecordedCall) {
        if !self.last_queries.is_empty()
            && is_work(call)
            && let Some(queries) = self.last_queries.remove(&call.thread.process)
        {
            self.passed_over += queries.count;
        }
    }

    /// For a program that has ended well, and so has gone on from every query.
    pub fn pass_over_last_queries(&mut self) {
        let by_process = std::mem::take(&mut self.last_queries).into_values();
        self.passed_over += by_process.map(|queries| queries.count).sum::<u64>();
    }

    /// Those that need explaining, with the queries last.
    pub fn into_list(self) -> Vec<Failure> {
        let queries = self
            .last_queries
            .into_values()
            .flat_map(|kept| kept.distinct);
        let mut list = self.real.distinct;
        list.extend(queries.take(MAX_FAILURES));
        list
    }
}

/// Whether the call is a failed query that a sound program could make, and do without.
pub(super) fn is_refused_query(call: &RecordedCall) -> bool {
    call.signature.is_getter()
        && call.has_failed()
        && !causes::has_invalid_handle(call)
        && !causes::may_come_from_a_kernel(call)
}

/// Whether the call is more than the asking and tidying of a program that gives up.
fn is_work(call: &RecordedCall) -> bool {
    let tidies = matches!(
        call.function(),
        Function::clFlush
            | Function::clFinish
            | Function::clSVMFree
            | Function::clEnqueueUnmapMemObject
            | Function::clUnloadCompiler
            | Function::clUnloadPlatformCompiler
    );
    !tidies && !call.signature.is_getter() && !call.signature.is_release()
}

/// Whether the call looks for platforms or devices.
pub(super) fn is_search(call: &RecordedCall) -> bool {
    matches!(
        call.function(),
        Function::clGetPlatformIDs | Function::clGetDeviceIDs | Function::clCreateContextFromType
    )
}

/// Whether the call failed in a way that healthy programs provoke, to learn what a machine has.
pub(super) fn is_probing(call: &RecordedCall) -> bool {
    if is_search(call) {
        return matches!(
            call.code(),
            Some(CL_DEVICE_NOT_FOUND | CL_INVALID_DEVICE_TYPE | CL_PLATFORM_NOT_FOUND_KHR)
        );
    }
    let asks_for_property = matches!(
        call.function(),
        Function::clGetPlatformInfo | Function::clGetDeviceInfo | Function::clGetKernelArgInfo
    );
    asks_for_property && call.has_failed() && !causes::has_invalid_handle(call)
}
