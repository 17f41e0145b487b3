//! Learns how the real driver counts a kernel's own local memory, from a kernel of known size.
//!
//! Drivers overstate it: NVIDIA's keeps a byte for itself, and Mesa 22's counts each variable twice.
//! Neither may count against a program.

use std::ffi::CStr;
use std::sync::OnceLock;

use super::real::Real;
use crate::border::{Handle, kinds};
use crate::calls::Function::*;
use crate::calls::constants::CL_KERNEL_LOCAL_MEM_SIZE;

const GAUGE_BYTES: u64 = 1024;
const GAUGE_SOURCE: &CStr = c"kernel void gauge(global int *out) {
    local int all[256];
    all[out[0]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[1] = all[out[2]];
}";

/// A driver that adds bytes aligns a kernel's variables after them, at most as for a `long16`.
const MOST_PADDING: u64 = 128;

/// What a kernel's variables take, by the real driver's figure for it.
pub struct OwnBytes {
    pub likely: u64,
    pub least: u64,
}

/// The first use builds a kernel, so this is for a launch that seems to take too much.
pub fn corrected(figure: u64, real: &Real, context: Handle<kinds::Context>) -> OwnBytes {
    static READING: OnceLock<Option<u64>> = OnceLock::new();
    // Without a reading, a driver is taken to pad.
    let reading = READING.get_or_init(|| read(real, context));
    let reading = reading.unwrap_or(GAUGE_BYTES + 1).max(GAUGE_BYTES);
    let (times, padding) = (reading / GAUGE_BYTES, reading % GAUGE_BYTES);
    let doubt = if padding == 0 { 0 } else { MOST_PADDING };
    OwnBytes {
        likely: figure.saturating_sub(padding) / times,
        least: figure.saturating_sub(doubt.max(padding)) / times,
    }
}

fn read(real: &Real, context: Handle<kinds::Context>) -> Option<u64> {
    const NULL: u64 = 0;
    let driver = &real.driver;
    let made = |handle: Option<u64>| handle.filter(|handle| *handle != NULL);
    let (sources, name) = ([GAUGE_SOURCE.as_ptr()], c"gauge".as_ptr());
    // SAFETY: each call gets null, a C string, a list of one of those, or an object that the driver
    // has just made. Each object is released once, after its last use.
    unsafe {
        let source = [context.word(), 1, sources.as_ptr() as u64, NULL, NULL];
        let program = made(driver.call(clCreateProgramWithSource, &source))?;
        driver.call(clBuildProgram, &[program, 0, NULL, NULL, NULL, NULL]);
        let kernel = made(driver.call(clCreateKernel, &[program, name as u64, NULL]));
        driver.call(clReleaseProgram, &[program]);
        let kernel = Handle::new(kernel? as usize);
        let figure = driver.kernel_on_device(kernel, real.device, CL_KERNEL_LOCAL_MEM_SIZE);
        driver.call(clReleaseKernel, &[kernel.word()]);
        figure.number()
    }
}
