//! What the ledger knows of one object.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use super::gates::Gates;
use super::launches::{Ended, is_full_barrier};
use super::recipe::Source;
use crate::calls::Kind;
use crate::calls::parameters::{ARG_INDEX, ARG_SIZE, ARG_VALUE, OPTIONS};
use crate::program::layer::RecordedCall;

/// A short name in place of a handle, such as `queue1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectName {
    pub kind: Kind,
    /// From 1, in the order in which a process made the objects of this kind.
    pub number: u64,
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.kind.noun().unwrap_or_default(), self.number)
    }
}

/// What a handle stood for at the time of a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    Null,
    /// No recorded call made it, or it has been released. This proves no mistake: an extension's
    /// function or a parent process may have made it.
    Unknown(u64),
    Live {
        name: ObjectName,
        /// For a kernel, the name of its function.
        function: Option<Rc<str>>,
    },
}

/// A kernel object.
#[derive(Clone)]
pub struct Kernel {
    pub function: Option<Rc<str>>,
    /// Absent if its program was made from a binary.
    pub source: Option<Rc<Source>>,
    /// Those that have been set, by index. One that is as wide as a handle has its value.
    pub arguments: BTreeMap<u64, Option<u64>>,
}

impl Kernel {
    /// The values of its arguments that are as wide as a handle.
    #[allow(dead_code)]
    pub fn possible_handles(&self) -> impl Iterator<Item = u64> {
        self.arguments.values().flatten().copied()
    }
}

/// What the ledger knows of one handle.
pub(super) struct Object {
    pub name: ObjectName,
    /// Those that the program holds. A driver's own are not seen.
    pub references: u64,
    pub details: Details,
}

/// What is known of an object beyond its name.
pub(super) enum Details {
    None,
    /// With the user events that its commands so far stand behind.
    OrderedQueue(Gates),
    OutOfOrderQueue {
        /// How many launches the process had made when the queue got its latest barrier.
        launches_before_barrier: u64,
    },
    Buffer {
        size: u64,
    },
    Program(Rc<Source>),
    Kernel(Kernel),
    /// The event of a command.
    Event {
        /// The launches that have ended when the command has.
        ended: Ended,
        gates: Gates,
    },
    /// It is its own one gate.
    UserEvent(Gates),
}

impl Object {
    pub fn reference(&self) -> Reference {
        let function = match &self.details {
            Details::Kernel(kernel) => kernel.function.clone(),
            _ => None,
        };
        let name = self.name;
        Reference::Live { name, function }
    }

    /// Takes in a successful call whose first argument is this object.
    pub fn change(&mut self, call: &RecordedCall, launches_so_far: u64) {
        if call.signature.is_retain() {
            self.references += 1;
        } else if call.signature.is_release() {
            self.references -= 1;
        }
        match &mut self.details {
            Details::OutOfOrderQueue {
                launches_before_barrier,
            } if is_full_barrier(call) => *launches_before_barrier = launches_so_far,
            Details::Kernel(kernel) => {
                if let Some(index) = call.argument(ARG_INDEX) {
                    kernel.arguments.insert(index, possible_handle(call));
                }
            }
            Details::Program(source) => {
                if let Some(options) = call.text_behind(OPTIONS) {
                    // Kernels that were made before keep the options of their own build.
                    Rc::make_mut(source).options = options;
                }
            }
            _ => {}
        }
    }
}

/// The value that a call gives a kernel's argument, if it is as wide as a handle.
fn possible_handle(call: &RecordedCall) -> Option<u64> {
    if call.argument(ARG_SIZE)? != size_of::<usize>() as u64 {
        return None;
    }
    call.numbers_behind(ARG_VALUE).first().copied()
}
