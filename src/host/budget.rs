//! A limit on the work that goes into reading somebody else's files.
//!
//! Each file and folder has a limit of its own, but links and lists multiply them: a thousand
//! links can lead to one huge folder. So all reading draws on one budget. Whatever was read with
//! a budget that ran out is void, since a file that was not looked for seems to be missing.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A step is about one system call. A machine with eight GPUs takes some tens of thousands.
const STEPS: usize = 1_000_000;
const BYTES_PER_STEP: usize = 256;
/// The price of whatever goes into a report, since rules compare such things with each other.
const STEPS_PER_ITEM: usize = 1000;

/// The steps taken so far, which clones share. The default has no limit.
#[derive(Clone, Default)]
pub struct Budget(Option<Arc<AtomicUsize>>);

#[cfg_attr(windows, allow(dead_code, reason = "Windows has no --root or --pid"))]
impl Budget {
    pub fn limited() -> Budget {
        Budget(Some(Arc::default()))
    }

    pub fn has_run_out(&self) -> bool {
        let is_over = |taken: &Arc<AtomicUsize>| taken.load(Ordering::Relaxed) > STEPS;
        self.0.as_ref().is_some_and(is_over)
    }

    /// Pays for one step that handles this many bytes.
    pub fn spend_on_bytes(&self, bytes: usize) -> io::Result<()> {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    /// Pays for a registration, a device or the like.
    pub fn spend_on_item(&self) -> io::Result<()> {
        self.spend(STEPS_PER_ITEM)
    }

    /// Says that something is beyond a limit of its own, and cannot be left out in silence.
    pub fn give_up(&self) {
        let _ = self.spend(STEPS + 1);
    }

    fn spend(&self, steps: usize) -> io::Result<()> {
        if let Some(taken) = &self.0
            && !self.has_run_out()
        {
            taken.fetch_add(steps, Ordering::Relaxed);
        }
        if self.has_run_out() {
            return Err(io::Error::other("there is too much to read"));
        }
        Ok(())
    }
}
