//! Hears Ctrl-C, so that the user need not wait for the end of a long launch.
//!
//! The signal still goes to the program, which decides whether the run ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use signal_hook::consts::{SIGINT, SIGTERM};

pub struct Interruption {
    has_come: Arc<AtomicBool>,
}

impl Interruption {
    /// It must come after the program's start, so that the program inherits what is ignored.
    pub fn listen() -> Interruption {
        let has_come = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            // Without the handler, a launch is only executed to its end.
            let _ = signal_hook::flag::register(signal, Arc::clone(&has_come));
        }
        Interruption { has_come }
    }

    /// These groups, up to the next interruption.
    pub fn cut_short(
        &self,
        groups: impl Iterator<Item = u64> + Send,
    ) -> impl Iterator<Item = u64> + Send {
        self.has_come.store(false, Relaxed);
        groups.take_while(|_| !self.has_come.load(Relaxed))
    }
}
