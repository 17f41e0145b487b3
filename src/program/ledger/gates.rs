//! Which commands stand behind a user event. Such a command has not begun until the program sets
//! that event, and never runs if the program sets it to an error.

use std::cell::Cell;
use std::rc::Rc;

use super::Ledger;
use super::object::{Details, ObjectName};
use crate::calls::Kind;
use crate::calls::constants::{CL_COMPLETE, CL_SUBMITTED};
use crate::calls::parameters::{EVENT_LIST, EXECUTION_STATUS, WAIT_LIST};
use crate::program::layer::RecordedCall;

/// A command is held up as surely by these as by all, and the cost of a call stays bounded.
const MAX_GATES: usize = 16;

/// A user event.
pub struct Gate {
    pub name: ObjectName,
    pub status: Cell<i32>,
}

/// The user events that something waits for, directly or through other commands.
#[derive(Clone, Default)]
pub(super) struct Gates(Vec<Rc<Gate>>);

impl Gates {
    pub fn of_user_event(name: ObjectName) -> Gates {
        let status = Cell::new(CL_SUBMITTED);
        Gates(vec![Rc::new(Gate { name, status })])
    }

    pub fn are_open(&self) -> bool {
        self.0.iter().all(|gate| gate.status.get() == CL_COMPLETE)
    }

    fn add(&mut self, others: &Gates) {
        for gate in &others.0 {
            let is_known = self.0.iter().any(|known| Rc::ptr_eq(known, gate));
            if gate.status.get() != CL_COMPLETE && !is_known && self.0.len() < MAX_GATES {
                self.0.push(gate.clone());
            }
        }
    }
}

impl Ledger {
    /// A user event that the call waited for, and that the program has set to an error.
    pub fn failed_user_event(&self, call: &RecordedCall) -> Option<Rc<Gate>> {
        let Gates(gates) = self.gates_before(call);
        gates
            .into_iter()
            .find(|gate| gate.status.get() < CL_COMPLETE)
    }

    /// Those of the events that the call lists, and of the earlier commands of its queue.
    pub(super) fn gates_before(&self, call: &RecordedCall) -> Gates {
        let mut gates = Gates::default();
        if let Some(queue) = call.first(Kind::Queue)
            && let Some(Details::OrderedQueue(earlier)) = self.details(Kind::Queue, queue)
        {
            gates.add(earlier);
        }
        for list in [EVENT_LIST, WAIT_LIST] {
            for handle in call.numbers_behind(list) {
                if let Some(Details::UserEvent(own) | Details::Event { gates: own, .. }) =
                    self.details(Kind::Event, *handle)
                {
                    gates.add(own);
                }
            }
        }
        gates
    }

    /// Takes in a user event's status, or a command that holds up the rest of its queue.
    pub(super) fn follow_gates(&mut self, call: &RecordedCall) {
        if let Some(status) = call.argument(EXECUTION_STATUS) {
            if let Some(Details::UserEvent(Gates(own))) =
                self.details(Kind::Event, call.arguments[0])
            {
                own[0].status.set(status as i32);
            }
        } else if call.signature.is_enqueue() {
            self.forget_set_gates_of_queue(call);
            let gates = self.gates_before(call);
            if let Some(earlier) = self.gates_of_queue(call) {
                *earlier = gates;
            }
        }
    }

    /// What becomes of a command that comes after a cancelled one is the driver's choice.
    fn forget_set_gates_of_queue(&mut self, call: &RecordedCall) {
        if let Some(Gates(earlier)) = self.gates_of_queue(call) {
            earlier.retain(|gate| gate.status.get() > CL_COMPLETE);
        }
    }

    fn gates_of_queue(&mut self, call: &RecordedCall) -> Option<&mut Gates> {
        let queue = self
            .live
            .get_mut(&(Kind::Queue, call.first(Kind::Queue)?))?;
        match &mut queue.details {
            Details::OrderedQueue(gates) => Some(gates),
            _ => None,
        }
    }
}
