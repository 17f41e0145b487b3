//! Fills in a device's sizes and limits, each within the bounds that the given ones set.

use super::draft::Draft;
use super::hardware::{GIB, Hardware};
use crate::calls::constants::CL_LOCAL;
use crate::opencl::KERNEL_MULTIPLE;
use crate::opencl::queries::*;
use crate::report::Answers;
use crate::text::units::KIB;

/// `CL_GLOBAL`, for local memory that is a part of the global.
const LOCAL_MEMORY_IN_GLOBAL: u64 = 2;
/// `CL_READ_WRITE_CACHE`
const READ_WRITE_CACHE: u64 = 2;

pub fn fill(device: &mut Draft, hardware: &Hardware) {
    device.offer(CL_DEVICE_MAX_COMPUTE_UNITS, hardware.compute_units);
    device.offer(CL_DEVICE_MAX_CLOCK_FREQUENCY, hardware.megahertz);
    fill_work_groups(device, hardware);
    fill_global_memory(device, hardware);
    fill_small_memories(device, hardware);
    fill_images(device, hardware);
}

/// How many work-items run in step, by any query that tells.
pub fn lanes_of(device: &Answers) -> Option<u64> {
    let queries = [
        CL_DEVICE_WARP_SIZE_NV,
        CL_DEVICE_WAVEFRONT_WIDTH_AMD,
        KERNEL_MULTIPLE,
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
    ];
    let mut given = queries.into_iter().filter_map(|query| device.number(query));
    given.find(|lanes| lanes.is_power_of_two())
}

fn fill_work_groups(device: &mut Draft, hardware: &Hardware) {
    /// A device that claims more has made a mistake, which is not worth a long list.
    const MOST_DIMENSIONS: u64 = 8;
    let sides = device.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES).unwrap_or(&[]);
    let dimensions = (sides.len() as u64).max(3);
    let longest = sides.iter().copied().max().filter(|side| *side > 0);
    let likely = device.number(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD);
    let likely = likely.or(longest).unwrap_or(hardware.work_group);
    device.offer_limit(CL_DEVICE_MAX_WORK_GROUP_SIZE, likely);
    device.offer(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, dimensions);

    let group = device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    let group = group.unwrap_or(likely).max(1);
    let dimensions = device.number(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
    let dimensions = 0..dimensions.unwrap_or(3).clamp(1, MOST_DIMENSIONS);
    let side = |dimension| match dimension {
        0 | 1 => group,
        _ => group.min(hardware.group_depth),
    };
    device.offer(
        CL_DEVICE_MAX_WORK_ITEM_SIZES,
        dimensions.map(side).collect(),
    );

    let by_chip = super::vendor_queries::lanes_by_chip(device);
    let lanes = lanes_of(device).or(by_chip).unwrap_or(hardware.lanes);
    device.offer(KERNEL_MULTIPLE, lanes.min(group));
    device.offer(
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
        lanes.min(group),
    );
}

fn fill_global_memory(device: &mut Draft, hardware: &Hardware) {
    device.offer(CL_DEVICE_ADDRESS_BITS, 64);
    device.offer(CL_DEVICE_GLOBAL_MEM_SIZE, likely_memory(device, hardware));
    let memory = device.number(CL_DEVICE_GLOBAL_MEM_SIZE);
    let memory = memory.filter(|size| *size > 0).unwrap_or(hardware.memory);
    let allocation = (memory / hardware.buffers_to_fill_memory)
        .max(device.minimum(CL_DEVICE_MAX_MEM_ALLOC_SIZE))
        .max(given_constant_memory(device));
    device.offer(CL_DEVICE_MAX_MEM_ALLOC_SIZE, allocation.min(memory));
    device.offer_limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN, hardware.buffer_alignment);

    let is_integrated = device.flag(CL_DEVICE_INTEGRATED_MEMORY_NV);
    let is_shared = is_integrated.unwrap_or(hardware.shares_host_memory);
    device.offer(CL_DEVICE_HOST_UNIFIED_MEMORY, is_shared);
    if device.number(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) != Some(0) {
        device.offer(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, READ_WRITE_CACHE);
    }
    device.offer(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, hardware.cache);
    device.offer(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 64);
}

/// A constant buffer is an allocation too, so neither limit of global memory is lower.
fn given_constant_memory(device: &Draft) -> u64 {
    let given = device.number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    given.unwrap_or(0)
}

/// A size of global memory that holds the largest allocation, and all that is reported free. Where
/// that allocation is below 1 GiB, OpenCL demands that it be at least a quarter of the memory.
fn likely_memory(device: &Draft, hardware: &Hardware) -> u64 {
    let usual = match device.number(CL_DEVICE_ADDRESS_BITS) {
        Some(32) => hardware.memory.min(2 * GIB),
        _ => hardware.memory,
    };
    let by_buffer = match device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) {
        None | Some(0) => usual.max(given_constant_memory(device)),
        Some(buffer) if buffer < GIB => buffer * 4,
        Some(buffer) if buffer < 64 * GIB => buffer * hardware.buffers_to_fill_memory,
        Some(buffer) => buffer,
    };
    let free_kib = device.numbers(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD);
    let free_kib = free_kib.and_then(<[u64]>::first).unwrap_or(&0);
    by_buffer.max(free_kib.saturating_mul(KIB))
}

fn fill_small_memories(device: &mut Draft, hardware: &Hardware) {
    let place = if hardware.has_own_local_memory {
        CL_LOCAL
    } else {
        LOCAL_MEMORY_IN_GLOBAL
    };
    device.offer(CL_DEVICE_LOCAL_MEM_TYPE, place);
    let of_unit = device.number(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD);
    let local = hardware.local_memory.min(of_unit.unwrap_or(u64::MAX));
    device.offer_limit(CL_DEVICE_LOCAL_MEM_SIZE, local);

    let buffer = device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE).unwrap_or(0);
    let constant = hardware.constant_memory.min(buffer);
    device.offer_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, constant);
}

fn fill_images(device: &mut Draft, hardware: &Hardware) {
    const LARGEST_PIXEL: u64 = 16;
    const MOST_PIXELS_OF_A_BUFFER: u64 = 1 << 27;
    let sides = [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT];
    let given = sides.iter().find_map(|side| device.number(*side));
    for side in sides {
        device.offer_limit(side, given.unwrap_or(hardware.image_side));
    }
    let buffer = device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE).unwrap_or(0);
    let pixels = (buffer / LARGEST_PIXEL).min(MOST_PIXELS_OF_A_BUFFER);
    device.offer_limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, pixels);

    let has_images = device.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(true);
    let makes_them_of_buffers =
        device.is_of_version_2() || device.has_extension("cl_khr_image2d_from_buffer");
    if has_images && makes_them_of_buffers {
        device.offer(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 64);
        device.offer(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 64);
    }
}
