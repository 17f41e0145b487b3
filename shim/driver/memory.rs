//! Memory objects and shared virtual memory. Each is refused where no device of its context would
//! have room for it by the script's limits. A limit that the script lacks refuses nothing.

use std::sync::Arc;

use super::objects::{Details, Object};
use crate::border::input::ImageShape;
use crate::calls::constants::*;

/// The size of `long16`, to which drivers align memory unless they are asked for more.
pub const USUAL_ALIGNMENT: usize = 128;

/// Whether one device allows all of these sizes, each under the query of its limit.
fn fits_a_device(context: &Object, sizes: &[(u32, usize)]) -> bool {
    context.devices.iter().any(|device| {
        sizes.iter().all(|(query, size)| {
            let limit = device.scripted_number(*query);
            *size > 0 && limit.is_none_or(|limit| *size as u64 <= limit)
        })
    })
}

fn may_allocate(context: &Object, bytes: usize) -> bool {
    fits_a_device(context, &[(CL_DEVICE_MAX_MEM_ALLOC_SIZE, bytes)])
}

pub fn buffer(context: Arc<Object>, size: usize) -> Result<Arc<Object>, i32> {
    if !may_allocate(&context, size) {
        return Err(CL_INVALID_BUFFER_SIZE);
    }
    Ok(Object::owned_by(Some(context), Details::Memory { size }))
}

pub fn sub_buffer(buffer: &Object, offset: usize, size: usize) -> Result<Arc<Object>, i32> {
    let Details::Memory { size: whole } = buffer.details else {
        return Err(CL_INVALID_MEM_OBJECT);
    };
    let is_aligned = |device: &Arc<Object>| {
        let bits = device.scripted_number(CL_DEVICE_MEM_BASE_ADDR_ALIGN);
        (offset as u64).is_multiple_of(bits.map_or(1, |bits| (bits / 8).max(1)))
    };
    if size == 0 {
        Err(CL_INVALID_BUFFER_SIZE)
    } else if offset.checked_add(size).is_none_or(|end| end > whole) {
        Err(CL_INVALID_VALUE)
    } else if !buffer.devices.iter().any(is_aligned) {
        Err(CL_MISALIGNED_SUB_BUFFER_OFFSET)
    } else {
        Ok(Object::owned_by(
            buffer.owner.clone(),
            Details::Memory { size },
        ))
    }
}

pub fn image(context: Arc<Object>, shape: ImageShape) -> Result<Arc<Object>, i32> {
    let sides = shape.sides().ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let sides = &Vec::from_iter(sides.iter().map(|side| (side.limit, side.length)));
    if !fits_a_device(&context, sides) {
        return Err(CL_INVALID_IMAGE_SIZE);
    }
    // In any format, a pixel takes at least one byte.
    let pixels = sides
        .iter()
        .map(|(_, side)| *side)
        .fold(1, usize::saturating_mul);
    opaque(context, pixels)
}

pub fn pipe(context: Arc<Object>, packet_size: u32, packets: u32) -> Result<Arc<Object>, i32> {
    match (packet_size as usize).saturating_mul(packets as usize) {
        0 => Err(CL_INVALID_PIPE_SIZE),
        bytes => opaque(context, bytes),
    }
}

/// An object whose real size only a real driver knows.
fn opaque(context: Arc<Object>, least_bytes: usize) -> Result<Arc<Object>, i32> {
    if !may_allocate(&context, least_bytes) {
        return Err(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    Ok(Object::owned_by(Some(context), Details::Memory { size: 0 }))
}

/// The address of new shared virtual memory. An `alignment` of 0 asks for the usual one.
pub fn shared(context: &Object, size: usize, alignment: u32) -> Option<usize> {
    let is_valid = alignment == 0 || alignment.is_power_of_two();
    if !is_valid || !may_allocate(context, size) {
        return None;
    }
    context.lend(size, USUAL_ALIGNMENT.max(alignment as usize))
}
