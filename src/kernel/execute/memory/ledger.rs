//! Counts the memory that a launch's execution holds.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::kernel::execute::incident::Obstacle;

/// Shared by all threads.
pub struct Ledger {
    held: AtomicU64,
    pub limit: u64,
}

impl Ledger {
    pub fn new(limit: u64) -> Ledger {
        Ledger {
            held: AtomicU64::new(0),
            limit,
        }
    }

    #[inline]
    pub fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }

    /// For a little that has been allocated already.
    #[inline]
    pub fn add(&self, bytes: usize) {
        if bytes != 0 {
            self.held.fetch_add(bytes as u64, Relaxed);
        }
    }

    pub fn remove(&self, bytes: usize) {
        self.held.fetch_sub(bytes as u64, Relaxed);
    }

    /// Asks before allocating what may be much.
    pub fn claim(&self, bytes: u64) -> Result<(), Obstacle> {
        let grown = |held: u64| held.checked_add(bytes).filter(|sum| *sum <= self.limit);
        match self.held.fetch_update(Relaxed, Relaxed, grown) {
            Ok(_) => Ok(()),
            Err(_) => Err(Obstacle::OutOfMemory),
        }
    }
}
