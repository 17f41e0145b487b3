//! Copies between global and local memory that a whole group makes, and the waits for them.
//!
//! A new event is the address to which its copy goes, so it needs no counter. Two copies that are
//! under way to one address race in any case.

use super::BuiltinCall;
use super::barrier::agreed;
use super::generic::space_of;
use crate::kernel::builtins::Space;
use crate::kernel::event::Direction;
use crate::kernel::execute::address::{FAR_AWAY, ObjectId, advance};
use crate::kernel::execute::group::{At, Group, POINTER_WORDS, Pointer};
use crate::kernel::execute::incident::{Obstacle, Usage};
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::memory::{GroupCopy, Shape};
use crate::kernel::execute::plan::{Home, Value};
use crate::kernel::execute::register::{Input, Register};

const EVENT_SIZE: u64 = 8;
const NO_EVENT: u64 = 0;

/// `(to, from, count, event)`, or with the stride of the global side before the event.
pub fn copy(element_bytes: u64, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let (stride, event_argument) = match call.arguments.len() {
        4 => (Value::Constant(1), 3),
        5 => (call.scalar(3)?, 4),
        _ => return None,
    };
    let element = call.arguments.first()?.spelt?;
    // A vector of three takes the room of four.
    let bytes_in_use = element.length as u64 * u64::from(element.scalar?.bytes());
    let event = call.pointer(event_argument)?.address;
    let inputs = [
        call.pointer(0)?.words(),
        call.pointer(1)?.words(),
        [call.scalar(2)?, stride, event],
    ];
    let event = emit.ask(&inputs.concat(), move |group, at, inputs, outputs| {
        let (to, from) = (Pointer::of(inputs), Pointer::of(&inputs[POINTER_WORDS..]));
        let numbers = &inputs[2 * POINTER_WORDS..];
        group.require_whole(at);
        let mut argument = |index, value| agreed(group, at, index, value, Usage::Address);
        let mut copy = GroupCopy {
            to: argument(0, to.address),
            from: argument(1, from.address),
            element_bytes,
            padding: bytes_in_use..element_bytes,
            count: argument(2, numbers[0]),
            to_stride: 1,
            from_stride: argument(3, numbers[1]),
            event: argument(event_argument, numbers[2]),
            place: at.place,
        };
        if space_of(group, copy.to) != Some(Space::Local) {
            std::mem::swap(&mut copy.to_stride, &mut copy.from_stride);
        }
        if copy.event == NO_EVENT {
            copy.event = copy.to;
        }
        outputs[0].write_same(copy.event);
        check_parts(group, at, &copy, to, from);
        group.memory.copy_for_group(&copy, &mut group.incidents)
    });
    Some(Term::address(event))
}

/// Reports a copy that leaves the field or the row which one of its pointers was made from.
fn check_parts(
    group: &mut Group,
    at: At,
    copy: &GroupCopy,
    to: Pointer<Input>,
    from: Pointer<Input>,
) {
    let Some(last) = copy.count.checked_sub(1) else {
        return;
    };
    let first = at.lanes.first();
    let lanes = &at.lanes.filtered(|lane| lane == first);
    for (pointer, stride, direction) in [
        (from, copy.from_stride, Direction::Read),
        (to, copy.to_stride, Direction::Write),
    ] {
        let elements = last.saturating_mul(stride).saturating_add(1);
        let size = elements.saturating_mul(copy.element_bytes);
        let words = pointer.words().map(|word| Input::constant(word.get(first)));
        let size = size.min(FAR_AWAY as u64);
        group.access(At { lanes, ..at }, Pointer::of(&words), size, 1, direction);
    }
}

/// `(count, events)`
pub fn wait(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let inputs = [&call.pointer(1)?.words()[..], &[call.scalar(0)?]].concat();
    Some(emit.run(&inputs, 0, |group, at, inputs, _| {
        let list = Pointer::of(inputs);
        group.require_whole(at);
        let count = agreed(group, at, 0, inputs[POINTER_WORDS], Usage::Address) as i32;
        // One event past the end of its variable shows that the count is too high.
        let most = events_in_object(group, list.address.get(at.lanes.first())) + 1;
        for index in 0..most.min(count.max(0) as u64) {
            let event = load_event(group, at, list, index)?;
            let event = agreed(group, at, 1, event.read(), Usage::Address);
            group.memory.wait_for_copies(event);
        }
        Ok(())
    }))
}

/// Events live only in private variables.
fn events_in_object(group: &Group, address: u64) -> u64 {
    let object = group.plan.object(ObjectId::at(address));
    match object.map(|object| &object.home) {
        Some(Home::Private(room)) => room.size / EVENT_SIZE,
        _ => 0,
    }
}

fn load_event(
    group: &mut Group,
    at: At,
    list: Pointer<Input>,
    index: u64,
) -> Result<Register, Obstacle> {
    group.require_set(at, list.address, Usage::Address);
    let mut addresses = Register::default();
    let words = addresses.write_each(at.lanes.group_size());
    for lane in at.lanes.iter() {
        words[lane] = advance(list.address.get(lane), index * EVENT_SIZE);
    }
    let address = addresses.read();
    let shape = Shape::new(EVENT_SIZE, 1, EVENT_SIZE);
    let mut loaded = [Register::default()];
    group.load(at, Pointer { address, ..list }, shape, &mut loaded)?;
    let [event] = loaded;
    Ok(event)
}
