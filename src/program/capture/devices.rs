//! What the program's devices say of themselves.

use std::collections::HashMap;
use std::rc::Rc;

use super::compiler;
use crate::kernel::build::DEVICE_QUERIES;
use crate::opencl::Query;
use crate::opencl::queries::*;
use crate::probe::decode;
use crate::program::layer::RecordedCall;
use crate::record::{Content, Topic};
use crate::report::Answers;

/// The queries that decide which sizes a launch can have.
const SIZE_QUERIES: [&Query; 3] = [
    CL_DEVICE_MAX_WORK_GROUP_SIZE.query(),
    CL_DEVICE_MAX_WORK_ITEM_SIZES.query(),
    CL_DEVICE_LOCAL_MEM_SIZE.query(),
];

/// What the layer asks each device.
pub fn queries() -> impl Iterator<Item = &'static Query> {
    DEVICE_QUERIES.into_iter().chain(SIZE_QUERIES)
}

/// Devices that answer alike share one `Rc`, in whichever process they are.
#[derive(Default)]
pub struct Devices {
    by_process_and_handle: HashMap<(u32, u64), Rc<Answers>>,
    distinct: Vec<Rc<Answers>>,
    unknown: Rc<Answers>,
    /// By process, the device that computes for its replayed ones.
    real_ones: HashMap<u32, Answers>,
}

impl Devices {
    /// Takes in the devices of a context or a queue that the call has made.
    pub fn follow(&mut self, call: &RecordedCall) {
        let process = call.thread.process;
        if let Some(driver) = call.fact(Topic::Driver).and_then(Content::text) {
            match compiler::real_device_of(driver.as_ref()) {
                Some(real) => self.real_ones.insert(process, real),
                None => self.real_ones.remove(&process),
            };
        }
        for device in call.devices_asked_about() {
            let mut answers = answers_in(call, device);
            if let Some(real) = self.real_ones.get(&process) {
                compiler::adopt(&mut answers, real);
            }
            let known = self.distinct.iter().find(|known| ***known == answers);
            let answers = known.cloned().unwrap_or_else(|| {
                let new = Rc::new(answers);
                self.distinct.push(new.clone());
                new
            });
            self.by_process_and_handle
                .insert((process, device), answers);
        }
    }

    /// One that is in no recorded context has no answers.
    pub fn answers(&self, process: u32, device: u64) -> &Rc<Answers> {
        self.by_process_and_handle
            .get(&(process, device))
            .unwrap_or(&self.unknown)
    }
}

fn answers_in(call: &RecordedCall, device: u64) -> Answers {
    let mut answers = Answers::default();
    for query in queries() {
        let topic = Topic::AnswerOn {
            device,
            query: query.value,
        };
        if let Some(bytes) = call.fact(topic).and_then(|content| content.bytes()) {
            answers.record(query, decode(query.kind, bytes));
        }
    }
    answers
}
