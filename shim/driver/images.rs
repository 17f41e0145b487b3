//! Images and samplers, by what the script says of each device's image support and formats.
//!
//! Only what the script states refuses anything. Where it has no list of formats, any format is
//! taken, and a program that asks is told those that the standard requires of the device.

use std::io::Write;
use std::sync::{Arc, Once};

use super::objects::{self, Details, Object};
use super::{Given, Outcome, memory};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::image_formats::{ImageFormat, access_in};
use crate::script::{Entity, Reply};
use crate::version::Version;

const IMAGE_TYPES: std::ops::RangeInclusive<u32> =
    CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER;

/// The channel types that one kernel must be able to both read and write.
const COMMON_TYPES: [u32; 9] = [
    CL_UNORM_INT8,
    CL_SIGNED_INT8,
    CL_SIGNED_INT16,
    CL_SIGNED_INT32,
    CL_UNSIGNED_INT8,
    CL_UNSIGNED_INT16,
    CL_UNSIGNED_INT32,
    CL_HALF_FLOAT,
    CL_FLOAT,
];

pub fn create(call: Invocation, context: Arc<Object>) -> Result<Arc<Object>, i32> {
    let devices = devices_with_images(&context);
    if devices.is_empty() {
        return Err(CL_INVALID_OPERATION);
    }
    let format = call.image_format();
    let format = format.ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let shape = call.image_shape().ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let flags = call.first::<kinds::MemFlags>().unwrap_or(0);
    if !(devices.iter()).any(|device| takes_format(device, flags, shape.image_type, format)) {
        return Err(CL_IMAGE_FORMAT_NOT_SUPPORTED);
    }
    memory::image(context, shape)
}

pub fn sampler(context: Arc<Object>) -> Result<Arc<Object>, i32> {
    if devices_with_images(&context).is_empty() {
        return Err(CL_INVALID_OPERATION);
    }
    Ok(Object::owned_by(Some(context), Details::Sampler))
}

/// `clGetSupportedImageFormats`: each format that any device of the context has.
pub fn list_formats(call: Invocation, flags: u64, image_type: u32) -> Outcome {
    let context = objects::receiver(call).ok_or(CL_INVALID_CONTEXT)?;
    let places = call.format_places().ok_or(CL_INVALID_VALUE)?;
    if !IMAGE_TYPES.contains(&image_type) || (places.is_wanted() && places.capacity() == 0) {
        return Err(CL_INVALID_VALUE);
    }
    let mut formats = Vec::new();
    for device in devices_with_images(&context) {
        let mut own = match device.format_list(flags, image_type) {
            Some(list) => list.reply.clone()?,
            None => assumed_formats(device, access_in(flags), image_type),
        };
        own.retain(|format| !formats.contains(format));
        formats.extend(own);
    }
    places.fill(&formats);
    if let Some(count) = call.first::<kinds::CountOut>() {
        count.set(formats.len() as u32);
    }
    Ok(Given::Nothing)
}

/// False only where the script lists the device's formats for such an image.
pub fn takes_format(device: &Entity, flags: u64, image_type: u32, format: ImageFormat) -> bool {
    let accesses = possible_accesses(flags, image_type).into_iter();
    let mut lists = accesses.map(|access| device.image_formats(access, image_type));
    lists.any(|list| list.is_none_or(|list| list.contains(&format)))
}

/// An image of a buffer that names no access has the buffer's, which is not kept.
fn possible_accesses(flags: u64, image_type: u32) -> Vec<u64> {
    let all = [CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY];
    let names_none = all.iter().all(|access| flags & access == 0);
    if names_none && image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER {
        all.into()
    } else {
        vec![flags]
    }
}

/// Those that have image support, or may have.
fn devices_with_images(context: &Object) -> Vec<&'static Entity> {
    let devices = context.devices.iter().filter_map(|device| device.entity());
    devices
        .filter(|device| !says_zero(device, CL_DEVICE_IMAGE_SUPPORT))
        .collect()
}

fn says_zero(device: &Entity, query: u32) -> bool {
    answer(device, query).is_some_and(|bytes| bytes.iter().all(|byte| *byte == 0))
}

fn answer(device: &Entity, query: u32) -> Option<&[u8]> {
    match device.reply(query)? {
        Reply::Bytes(bytes) => Some(bytes),
        _ => None,
    }
}

fn assumed_formats(device: &Entity, access: u64, image_type: u32) -> Vec<ImageFormat> {
    static TOLD: Once = Once::new();
    let formats = required_formats(device, access, image_type);
    if !formats.is_empty() {
        TOLD.call_once(|| {
            let _ = writeln!(
                std::io::stderr(),
                "clscope: the report does not give these image formats, so the program is told \
                 only those that OpenCL requires"
            );
        });
    }
    formats
}

/// The specification's minimum lists. OpenCL 2.x asks for more than 3.0 does.
fn required_formats(device: &Entity, access: u64, image_type: u32) -> Vec<ImageFormat> {
    let says = |query, start: &[u8]| answer(device, query).is_some_and(|it| it.starts_with(start));
    let version = answer(device, CL_DEVICE_VERSION).and_then(Version::of_answer);
    let is_before = |first| version.is_some_and(|version| version < first);
    let is_2d_or_3d = matches!(image_type, CL_MEM_OBJECT_IMAGE2D | CL_MEM_OBJECT_IMAGE3D);
    if !is_2d_or_3d && is_before(Version(1, 2)) {
        return Vec::new();
    }
    if access == CL_MEM_KERNEL_READ_AND_WRITE {
        if is_before(Version(2, 0)) || says_zero(device, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS) {
            return Vec::new();
        }
        return each_with(&[CL_R, CL_RGBA], &COMMON_TYPES);
    }

    let mut formats = each_with(&[CL_RGBA], &COMMON_TYPES);
    formats.push([CL_RGBA, CL_UNORM_INT16]);
    if says(CL_DEVICE_PROFILE, b"EMBEDDED_PROFILE") {
        return formats;
    }
    formats.push([CL_BGRA, CL_UNORM_INT8]);
    if !matches!(version, Some(Version(2, _))) {
        return formats;
    }
    let signed_fractions = [CL_SNORM_INT8, CL_SNORM_INT16];
    formats.extend(each_with(&[CL_R, CL_RG], &COMMON_TYPES));
    formats.extend(each_with(&[CL_R, CL_RG], &[CL_UNORM_INT16]));
    formats.extend(each_with(&[CL_R, CL_RG, CL_RGBA], &signed_fractions));
    if [CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY].contains(&image_type) {
        formats.extend(each_with(&[CL_DEPTH], &[CL_UNORM_INT16, CL_FLOAT]));
    }
    if access == CL_MEM_READ_ONLY && image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER {
        formats.push([CL_sRGBA, CL_UNORM_INT8]);
    }
    formats
}

fn each_with(channel_orders: &[u32], channel_types: &[u32]) -> Vec<ImageFormat> {
    let of_order = |&order| channel_types.iter().map(move |&one| [order, one]);
    channel_orders.iter().flat_map(of_order).collect()
}
