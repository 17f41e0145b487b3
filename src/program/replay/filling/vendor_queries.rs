//! Fills in NVIDIA's, AMD's and Intel's own queries. Programs ask the first two of any GPU under
//! that vendor's driver, without a look at the extensions.

use super::Likeness;
use super::draft::Draft;
use super::limits::lanes_of;
use super::makers::{AMD, NVIDIA};
use crate::opencl::Version;
use crate::opencl::queries::*;
use crate::report::Answers;
use crate::text::units::KIB;

/// NVIDIA's compute capabilities, by words of the products' names. The first row that fits decides.
#[rustfmt::skip]
const COMPUTE_CAPABILITIES: [(Version, &[&str]); 12] = [
    (Version(8, 9),  &["GeForce RTX 40", " Ada", " L4"]),
    (Version(12, 0), &["GeForce RTX 50", "Blackwell"]),
    (Version(10, 0), &["B200"]),
    (Version(9, 0),  &["H100", "H200"]),
    (Version(8, 6),  &["GeForce RTX 30", "RTX A"]),
    (Version(8, 0),  &["A100"]),
    (Version(7, 0),  &["V100", "TITAN V"]),
    (Version(6, 0),  &["Tesla P100", "GP100"]),
    (Version(6, 1),  &["GTX 10", "GT 10", "Quadro P", "Tesla P"]),
    (Version(5, 2),  &["GTX 9", "GTX TITAN X", "Quadro M", "Tesla M"]),
    (Version(5, 0),  &["GTX 750", "GeForce 9", "Quadro K620", "Quadro K2200"]),
    (Version(3, 0),  &["GTX 6", "GTX 7", "GT 6", "GT 7", "Quadro K", "Tesla K"]),
];

/// Turing's, which every driver since 2018 knows.
const USUAL_COMPUTE_CAPABILITY: Version = Version(7, 5);

/// Vega's.
const USUAL_GRAPHICS_IP: Version = Version(9, 0);

pub fn has_nvidia_queries(device: &Draft, likeness: &Likeness) -> bool {
    device.promises(&CL_DEVICE_WARP_SIZE_NV) || (likeness.runtime.is_of(&NVIDIA) && device.is_gpu())
}

pub fn has_amd_queries(device: &Draft, likeness: &Likeness) -> bool {
    device.promises(&CL_DEVICE_WAVEFRONT_WIDTH_AMD)
        || (likeness.runtime.is_of(&AMD) && device.is_gpu())
}

pub fn fill(device: &mut Draft, likeness: &Likeness) {
    if has_nvidia_queries(device, likeness) {
        fill_nvidia_queries(device);
    }
    if has_amd_queries(device, likeness) {
        fill_amd_queries(device, likeness);
    }
    fill_intel_queries(device);
}

fn fill_nvidia_queries(device: &mut Draft) {
    let name = device.text(CL_DEVICE_NAME).unwrap_or_default();
    let is_named = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let row = COMPUTE_CAPABILITIES.iter().find(|row| is_named(row.1));
    let Version(major, minor) = row.map_or(USUAL_COMPUTE_CAPABILITY, |row| row.0);
    // The row's minor number means nothing beside another major one.
    let minor = match device.number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) {
        Some(given) if given != u64::from(major) => 0,
        _ => minor,
    };
    device.supply(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major.into());
    device.supply(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor.into());
    device.supply(CL_DEVICE_WARP_SIZE_NV, 32);
    device.supply(CL_DEVICE_REGISTERS_PER_BLOCK_NV, 65536);
    device.supply(CL_DEVICE_GPU_OVERLAP_NV, true);
    device.supply(CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV, 2);
    device.supply(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, false);
    let is_shared = device.flag(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(true);
    device.supply(CL_DEVICE_INTEGRATED_MEMORY_NV, is_shared);
}

/// From a name such as `gfx1030` or `gfx90c:xnack-`, whose last two digits are hexadecimal.
fn graphics_ip(device: &Answers) -> Option<Version> {
    let chip = device.text(CL_DEVICE_NAME)?.strip_prefix("gfx")?;
    let digits = chip
        .split(|letter: char| !letter.is_ascii_hexdigit())
        .next()?;
    let (major, rest) = digits.split_at(digits.len().checked_sub(2)?);
    Some(Version(major.parse().ok()?, rest[..1].parse().ok()?))
}

/// AMD's wavefronts have been half as wide since RDNA.
pub fn lanes_by_chip(device: &Answers) -> Option<u64> {
    let Version(major, _) = graphics_ip(device)?;
    Some(if major >= 10 { 32 } else { 64 })
}

fn fill_amd_queries(device: &mut Draft, likeness: &Likeness) {
    let known = |query| device.number(query).unwrap_or(0);
    let lanes = lanes_of(device).unwrap_or(likeness.hardware.lanes);
    let (simds, simd_width) = if lanes == 32 { (2, 32) } else { (4, 16) };
    let Version(major, minor) = graphics_ip(device).unwrap_or(USUAL_GRAPHICS_IP);
    let (group, local) = (
        known(CL_DEVICE_MAX_WORK_GROUP_SIZE),
        known(CL_DEVICE_LOCAL_MEM_SIZE),
    );
    let free = [CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_MEM_ALLOC_SIZE].map(|it| known(it) / KIB);
    let name = device.text(CL_DEVICE_NAME).unwrap_or_default().to_owned();

    device.supply(CL_DEVICE_BOARD_NAME_AMD, name);
    device.supply(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, free.into());
    device.supply(CL_DEVICE_GFXIP_MAJOR_AMD, major.into());
    device.supply(CL_DEVICE_GFXIP_MINOR_AMD, minor.into());
    device.supply(CL_DEVICE_WAVEFRONT_WIDTH_AMD, lanes);
    device.supply(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, simds);
    device.supply(CL_DEVICE_SIMD_WIDTH_AMD, simd_width);
    device.supply(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD, 1);
    device.supply(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, local);
    device.offer(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD, group.min(256));
    device.offer(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, group);
}

/// The three counts multiply to the compute units.
fn fill_intel_queries(device: &mut Draft) {
    let units = device.number(CL_DEVICE_MAX_COMPUTE_UNITS).unwrap_or(1);
    let given = |query| device.number(query).filter(|count| *count > 0);
    let slices = given(CL_DEVICE_NUM_SLICES_INTEL).unwrap_or(1);
    let per_sub_slice = given(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL).unwrap_or(8);
    let sub_slices = units.div_ceil(slices).div_ceil(per_sub_slice);
    device.offer(CL_DEVICE_NUM_SLICES_INTEL, slices);
    device.offer(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL, sub_slices);
    device.offer(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, per_sub_slice);
}
