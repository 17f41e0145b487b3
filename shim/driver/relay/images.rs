//! Images: their sides, their formats and the memory that they take.

use super::Relayed;
use super::devices::{Device, any_allows};
use super::memory::{self, Memory};
use super::real::real;
use super::real_call::RealCall;
use super::twins::{self, State};
use crate::border::images::Side;
use crate::border::{Arguments, Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::image_formats::{self, ImageFormat};
use crate::downstream::Returned;
use crate::driver::images::takes_format;
use crate::driver::refusal::{Stop, refused};
use crate::imitation::Ability;

pub fn create(call: Invocation) -> Relayed {
    let context = twins::receiver(call)?;
    let (Some(shape), Some(format)) = (call.image_shape(), call.image_format()) else {
        // The real driver knows the code for what is missing.
        return Ok(RealCall::of(call)?.make());
    };
    let flags = call.first::<kinds::MemFlags>().unwrap_or(0);
    let parent = (call.image_description()).and_then(|it| twins::find(it.parent()));
    let sides = shape.sides().unwrap_or_default();
    any_allows(&context.devices, |device| ensure_fits(device, &sides))?;
    any_allows(&context.devices, |device| {
        ensure_listed(device, flags, shape.image_type, format)
    })?;

    let pixel = image_formats::bytes_per_pixel(format).unwrap_or(1);
    let size = (sides.iter()).fold(pixel, |size, side| size.saturating_mul(side.length)) as u64;
    let share = match &parent {
        Some(parent) => Memory::of(parent).and_then(Memory::share),
        None => memory::reserve(call, size, "image", CL_MEM_OBJECT_ALLOCATION_FAILURE)?,
    };
    let memory = Memory::new(size, true, share);
    Ok(RealCall::of(call)?.make_with(State::Memory(memory)))
}

fn ensure_fits(device: &Device, sides: &[Side]) -> Result<(), Stop> {
    for side in sides {
        if let Some(limit) = device.exceeded(side.limit, side.length as u64) {
            let wish = format!("the image's {} is {}", side.name, side.length);
            return Err(device.refuses(CL_INVALID_IMAGE_SIZE, &wish, limit));
        }
    }
    Ok(())
}

/// The formats that the report gives for this use. `None` if it does not say.
fn formats_of(device: &Device, flags: u64, image_type: u32) -> Option<Vec<ImageFormat>> {
    match device.lacks(Ability::Images) {
        true => Some(Vec::new()),
        false => device.entity.image_formats(flags, image_type),
    }
}

fn ensure_listed(
    device: &Device,
    flags: u64,
    image_type: u32,
    format: ImageFormat,
) -> Result<(), Stop> {
    if takes_format(device.entity, flags, image_type, format) {
        return Ok(());
    }
    let reason = format!(
        "the image's format is {}, which {} does not list for this type and access",
        image_formats::name(format),
        device.title()
    );
    Err(refused(CL_IMAGE_FORMAT_NOT_SUPPORTED, reason))
}

/// Lists those of the real device's formats that a reported device has too, so that a program
/// can use each one that it is told of.
pub fn list_formats(call: Invocation) -> Relayed {
    let (
        Arguments::clGetSupportedImageFormats {
            flags,
            image_type,
            num_image_formats,
            ..
        },
        Some(places),
    ) = (call.arguments(), call.format_places())
    else {
        return Err(CL_INVALID_VALUE.into());
    };
    if places.is_wanted() && places.capacity() == 0 {
        return Err(CL_INVALID_VALUE.into());
    }
    let context = twins::receiver(call)?;
    let reported = |device: &&Device| formats_of(device, flags, image_type);
    let reported: Option<Vec<_>> = context.devices.iter().map(reported).collect();
    let mut formats = real()?.image_formats(context.real_handle(None), flags, image_type)?;
    if let Some(reported) = reported {
        formats.retain(|format| reported.iter().any(|listed| listed.contains(format)));
    }
    places.fill(&formats);
    num_image_formats.set(formats.len() as u32);
    Ok(Returned::success(0))
}
