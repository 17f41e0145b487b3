//! Keeps the memory objects of deferred launches alive until they have been read.
//!
//! A program may release an argument as soon as its launch is enqueued. The driver then keeps the
//! bytes for the launch, but need not keep the handle, and Rusticl does not.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::border::Handle;
use crate::border::kinds::Mem;
use crate::downstream::Downstream;
use crate::owned::Owned;
use crate::record::sieve::Sieve;

/// The objects of one launch, and those of them that the program has released since.
struct Claimed {
    objects: Sieve,
    kept: Vec<Arc<Owned<Mem>>>,
}

/// By the launches' tickets. No driver is called while this is locked.
static CLAIMED: Mutex<BTreeMap<u64, Claimed>> = Mutex::new(BTreeMap::new());
/// Spares a program with no deferred launch the lock.
static COUNT: AtomicUsize = AtomicUsize::new(0);

fn claimed() -> MutexGuard<'static, BTreeMap<u64, Claimed>> {
    crate::locks::locked(&CLAIMED)
}

/// While it lives, the objects of one launch outlive their release.
pub struct Claim {
    ticket: u64,
}

impl Claim {
    pub fn new(ticket: u64, objects: Sieve) -> Claim {
        let kept = Vec::new();
        claimed().insert(ticket, Claimed { objects, kept });
        COUNT.fetch_add(1, SeqCst);
        Claim { ticket }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let ended = claimed().remove(&self.ticket);
        COUNT.fetch_sub(1, SeqCst);
        // Only now, with the lock given back, are its objects released.
        drop(ended);
    }
}

/// For an object that the program is about to release.
pub fn keep_if_claimed(driver: &'static Downstream, object: Handle<Mem>) {
    if COUNT.load(SeqCst) == 0 {
        return;
    }
    let Ok(reference) = Owned::memory(driver, object).map(Arc::new) else {
        return;
    };
    for launch in claimed().values_mut() {
        if launch.objects.may_hold(object.word()) {
            launch.kept.push(reference.clone());
        }
    }
}
