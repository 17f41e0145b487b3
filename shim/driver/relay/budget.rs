//! How much of a reported device's memory this process has taken.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::devices::{Device, any_allows};
use crate::calls::constants::{CL_DEVICE_GLOBAL_MEM_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE};
use crate::driver::refusal::{Stop, bytes, refused};

/// The bytes in use on one device.
#[derive(Default)]
pub struct Budget(AtomicU64);

/// A part of a device's memory, which is free again when this is dropped.
pub struct Share {
    budget: &'static Budget,
    size: u64,
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.0.fetch_sub(self.size, SeqCst);
    }
}

/// Takes memory on the first device that has so much left. `noun` says what it is for.
pub fn take(devices: &[&'static Device], size: u64, noun: &str) -> Result<Arc<Share>, Stop> {
    any_allows(devices, |device| {
        let limit = device.limit(CL_DEVICE_GLOBAL_MEM_SIZE);
        // Without a limit nothing is counted, so no sum can overflow.
        let size = limit.map_or(0, |_| size);
        let fits = |sum: &u64| limit.is_none_or(|limit| limit.admits(*sum));
        let budget = &device.budget;
        let add = |used: u64| used.checked_add(size).filter(fits);
        match budget.0.fetch_update(SeqCst, SeqCst, add) {
            Ok(_) => Ok(Arc::new(Share { budget, size })),
            Err(used) => Err(refused(
                CL_MEM_OBJECT_ALLOCATION_FAILURE,
                format!(
                    "the {noun} asks for {}, and {} are in use; {} has {} in all",
                    bytes(size),
                    about(used),
                    device.title(),
                    bytes(limit.map_or(0, |limit| limit.stated))
                ),
            )),
        }
    })
}

/// A sum is seldom round.
fn about(count: u64) -> String {
    const MIB: u64 = 1 << 20;
    match count > MIB && !count.is_multiple_of(MIB) {
        true => format!("{:.1} MiB", count as f64 / MIB as f64),
        false => bytes(count),
    }
}
