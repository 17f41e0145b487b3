//! The objects, numbers and work-items of a launch, in the form that events have.

use crate::kernel::event::{MemoryObject, NamedValue, Number, Residence, WorkItem};
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident;
use crate::kernel::execute::plan::{Home, Plan};
use crate::kernel::ir::debug::DebugInfo;
use crate::kernel::launch::{Argument, Grid, Launch};
use crate::kernel::slice::Input;

/// What an argument's memory is aligned to: the size of the largest type, `long16`.
const ARGUMENT_ALIGNMENT: i64 = 128;

/// `None` for what has no memory, such as the null pointer's object.
pub fn size_of_object(id: ObjectId, plan: &Plan, launch: &Launch) -> Option<u64> {
    match &plan.object(id)?.home {
        Home::Nowhere => None,
        Home::Private(room) | Home::Local(room) | Home::Program { room, .. } => Some(room.size),
        Home::Argument(index) => match launch.arguments.get(*index)? {
            Argument::Buffer(view) => Some(view.size),
            Argument::Image(image) => Some(image.view.size),
            Argument::Local { bytes } => Some(*bytes),
            Argument::Value(bytes) => Some(bytes.len() as u64),
            Argument::Null | Argument::Sampler(_) => None,
        },
    }
}

pub fn memory_object<'e>(
    id: ObjectId,
    plan: &'e Plan,
    launch: &'e Launch,
) -> Option<MemoryObject<'e>> {
    let object = plan.object(id)?;
    let (residence, align) = match &object.home {
        Home::Nowhere => (Residence::Private, 1),
        Home::Private(room) => (Residence::Private, room.align as i64),
        Home::Local(room) => (Residence::Local, room.align as i64),
        Home::Program { room, .. } => (Residence::Program, room.align as i64),
        Home::Argument(index) => (residence_of_argument(*index, launch)?, ARGUMENT_ALIGNMENT),
    };
    Some(MemoryObject {
        ir_name: &object.ir_name,
        declaration: object.declaration,
        size: size_of_object(id, plan, launch).and_then(|size| size.try_into().ok()),
        align,
        residence: Some(residence),
    })
}

fn residence_of_argument(argument: usize, launch: &Launch) -> Option<Residence<'_>> {
    Some(match launch.arguments.get(argument)? {
        Argument::Buffer(view) => Residence::Buffer {
            argument,
            view: *view,
            storage: launch.storages.get(view.storage)?,
        },
        Argument::Image(image) => Residence::Image { argument, image },
        Argument::Null => Residence::NullArgument(argument),
        Argument::Local { .. } => Residence::LocalArgument(argument),
        Argument::Value(_) | Argument::Sampler(_) => Residence::Private,
    })
}

/// The storage behind a buffer or an image.
pub fn storage_of(object: &MemoryObject) -> Option<usize> {
    match object.residence? {
        Residence::Buffer { view, .. } => Some(view.storage),
        Residence::Image { image, .. } => Some(image.view.storage),
        _ => None,
    }
}

pub fn work_item(item: incident::WorkItem, grid: &Grid) -> WorkItem {
    let group = grid.group(item.group);
    WorkItem {
        global: group.global_id(item.lane),
        local: group.local_id(item.lane),
        group: group.id,
    }
}

/// What the source calls a parameter.
pub fn argument_name(index: usize, plan: &Plan, debug: &DebugInfo) -> Option<String> {
    let object = plan.object(ObjectId::of_argument(index))?;
    let name = object.declaration.and_then(|node| debug.name(node));
    Some(name.unwrap_or_else(|| object.ir_name.clone()))
}

/// A field's sign is not looked up, so it is shown as signed.
pub fn named_value(
    input: &Input,
    plan: &Plan,
    launch: &Launch,
    debug: &DebugInfo,
) -> Option<NamedValue> {
    let mut name = argument_name(input.argument, plan, debug)?;
    if let Some(field) = &input.field {
        name += &format!(".{field}");
    }
    let declaration = plan
        .object(ObjectId::of_argument(input.argument))?
        .declaration;
    let declared = declaration.and_then(|node| debug.element_type(node));
    let is_unsigned = declared.is_some_and(|ty| ty.is_unsigned);
    let element = input.ty.element();
    let pieces = input.bytes(launch)?.chunks(element.size.max(1) as usize);
    let number = |bytes| match element.is_integer() {
        true => integer(bytes, is_unsigned),
        false => float(bytes),
    };
    let elements = pieces.take(input.ty.length()).map(number);
    let elements = elements.collect::<Option<_>>()?;
    Some(NamedValue { name, elements })
}

fn integer(bytes: &[u8], is_unsigned: bool) -> Option<Number> {
    let is_negative = !is_unsigned && *bytes.last()? >= 0x80;
    let mut extended = [if is_negative { 0xff } else { 0 }; 16];
    extended.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(Number::Integer(i128::from_le_bytes(extended)))
}

fn float(bytes: &[u8]) -> Option<Number> {
    Some(match *bytes {
        [low, high] => Number::Float(half::f16::from_le_bytes([low, high]).to_f32()),
        [a, b, c, d] => Number::Float(f32::from_le_bytes([a, b, c, d])),
        _ => Number::Double(f64::from_le_bytes(bytes.try_into().ok()?)),
    })
}
