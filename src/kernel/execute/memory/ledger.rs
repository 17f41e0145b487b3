//! Counts the memory that a launch's execution holds, and how often it fetches contents.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::kernel::execute::incident::Obstacle;

/// Shared by all threads.
pub struct Ledger {
    held: AtomicU64,
    pub limit: u64,
    fetches: AtomicU64,
}

impl Ledger {
    pub fn new(limit: u64) -> Ledger {
        Ledger {
            held: AtomicU64::new(0),
            limit,
            fetches: AtomicU64::new(0),
        }
    }

    pub fn count_fetch(&self) {
        self.fetches.fetch_add(1, Relaxed);
    }

    /// Those since the last call, by any thread.
    pub fn take_fetches(&self) -> u64 {
        // A swap would take the count from every other core's cache.
        match self.fetches.load(Relaxed) {
            0 => 0,
            _ => self.fetches.swap(0, Relaxed),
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
