//! What the program's devices say of themselves.

use std::collections::HashMap;
use std::rc::Rc;

use crate::opencl::Query;
use crate::opencl::queries::*;
use crate::probe::decode;
use crate::program::layer::RecordedCall;
use crate::record::Topic;
use crate::report::Answers;

/// The queries that decide how a source is compiled, and which sizes a launch can have.
pub const QUERIES: [&Query; 17] = [
    CL_DEVICE_NAME.query(),
    CL_DEVICE_TYPE.query(),
    CL_DEVICE_VENDOR_ID.query(),
    CL_DEVICE_VERSION.query(),
    CL_DEVICE_OPENCL_C_VERSION.query(),
    CL_DEVICE_OPENCL_C_FEATURES.query(),
    CL_DEVICE_PROFILE.query(),
    CL_DEVICE_EXTENSIONS.query(),
    CL_DEVICE_ADDRESS_BITS.query(),
    CL_DEVICE_ENDIAN_LITTLE.query(),
    CL_DEVICE_IMAGE_SUPPORT.query(),
    CL_DEVICE_DOUBLE_FP_CONFIG.query(),
    CL_DEVICE_HALF_FP_CONFIG.query(),
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE.query(),
    CL_DEVICE_MAX_WORK_GROUP_SIZE.query(),
    CL_DEVICE_MAX_WORK_ITEM_SIZES.query(),
    CL_DEVICE_LOCAL_MEM_SIZE.query(),
];

/// Devices that answer alike share one `Rc`, in whichever process they are.
#[derive(Default)]
pub struct Devices {
    by_process_and_handle: HashMap<(u32, u64), Rc<Answers>>,
    distinct: Vec<Rc<Answers>>,
    unknown: Rc<Answers>,
}

impl Devices {
    /// Takes in the devices of a context or a queue that the call has made.
    pub fn follow(&mut self, call: &RecordedCall) {
        for device in call.devices_asked_about() {
            let answers = answers_in(call, device);
            let known = self.distinct.iter().find(|known| ***known == answers);
            let answers = known.cloned().unwrap_or_else(|| {
                let new = Rc::new(answers);
                self.distinct.push(new.clone());
                new
            });
            self.by_process_and_handle
                .insert((call.thread.process, device), answers);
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
    for query in QUERIES {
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
