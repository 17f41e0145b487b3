//! Learns how the real driver counts a kernel's own local memory, from a kernel of known size.
//!
//! Drivers overstate it: NVIDIA's keeps a byte for itself, and Mesa 22's counts each variable twice.
//! Neither may count against a program.

use std::sync::OnceLock;

use super::real::Real;
use crate::border::{Handle, kinds};
use crate::calls::constants::CL_KERNEL_LOCAL_MEM_SIZE;

const GAUGE_BYTES: u64 = 1024;
const GAUGE_SOURCE: &str = "kernel void gauge(global int *out) {
    local int all[256];
    all[out[0]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[1] = all[out[2]];
}";

/// A driver that adds bytes aligns a kernel's variables after them, at most as for a `long16`.
const LARGEST_ALIGNMENT: u64 = 128;

/// What a kernel's variables take, by the real driver's figure for it.
pub struct OwnBytes {
    pub likely: u64,
    pub least: u64,
}

/// The first use builds a kernel, so this is for a launch that seems to take too much.
pub fn corrected(figure: u64, real: &'static Real, context: Handle<kinds::Context>) -> OwnBytes {
    static READING: OnceLock<Option<u64>> = OnceLock::new();
    // Without a reading, a driver is taken to pad.
    let reading = READING.get_or_init(|| read(real, context));
    let reading = reading.unwrap_or(GAUGE_BYTES + 1).max(GAUGE_BYTES);
    let (times, padding) = (reading / GAUGE_BYTES, reading % GAUGE_BYTES);
    // The variables' size is a multiple of their alignment, and so then is the figure.
    let alignment = 1 << figure.trailing_zeros().min(LARGEST_ALIGNMENT.ilog2());
    let doubt = if padding == 0 { 0 } else { alignment };
    OwnBytes {
        likely: figure.saturating_sub(padding) / times,
        least: figure.saturating_sub(doubt.max(padding)) / times,
    }
}

fn read(real: &'static Real, context: Handle<kinds::Context>) -> Option<u64> {
    let program = real
        .program_of_source(context, GAUGE_SOURCE.as_bytes())
        .ok()?;
    real.build_plainly(program.handle()).ok()?;
    let kernel = real.kernel_named(program.handle(), c"gauge").ok()?;
    (real.driver)
        .kernel_on_device(kernel.handle(), real.device, CL_KERNEL_LOCAL_MEM_SIZE)
        .number()
}
