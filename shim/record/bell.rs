//! Lets a thread sleep until another, in any process, has something for it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::time::{Duration, Instant};

/// A word of shared memory that counts how often it was rung.
#[derive(Clone, Copy)]
pub struct Bell<'a>(pub &'a AtomicU64);

impl Bell<'_> {
    /// Whoever sees the count grow also sees all that was written before the ring.
    pub fn rings(self) -> u64 {
        self.0.load(Acquire)
    }

    pub fn ring(self) {
        self.0.fetch_add(1, AcqRel);
        system::wake(self.0);
    }

    /// Sleeps for the whole time, signals or none, unless the count is no longer `heard`.
    pub fn wait(self, heard: u64, time: Duration) {
        let deadline = Instant::now() + time;
        while self.rings() == heard
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            system::sleep(self.0, heard, left);
        }
    }
}

#[cfg(all(
    target_os = "linux",
    target_endian = "little",
    any(
        target_arch = "x86_64",
        target_arch = "aarch64",
        target_arch = "riscv64"
    )
))]
mod system {
    use std::ffi::c_long;
    use std::sync::atomic::AtomicU64;
    use std::time::Duration;

    const SYS_FUTEX: c_long = if cfg!(target_arch = "x86_64") {
        202
    } else {
        98
    };
    const FUTEX_WAIT: c_long = 0;
    const FUTEX_WAKE: c_long = 1;

    unsafe extern "C" {
        fn syscall(number: c_long, ...) -> c_long;
    }

    pub fn wake(word: &AtomicU64) {
        let sleepers = c_long::from(i32::MAX);
        // SAFETY: the system only takes the word's address for a name.
        unsafe { syscall(SYS_FUTEX, word.as_ptr(), FUTEX_WAKE, sleepers) };
    }

    pub fn sleep(word: &AtomicU64, heard: u64, time: Duration) {
        let timespec = [time.as_secs() as c_long, time.subsec_nanos().into()];
        let low_half = c_long::from(heard as u32);
        // SAFETY: the system reads the word's low half and the time, and writes nothing.
        unsafe {
            syscall(
                SYS_FUTEX,
                word.as_ptr(),
                FUTEX_WAIT,
                low_half,
                timespec.as_ptr(),
            )
        };
    }
}

/// Elsewhere a sleeper looks again and again.
#[cfg(not(all(
    target_os = "linux",
    target_endian = "little",
    any(
        target_arch = "x86_64",
        target_arch = "aarch64",
        target_arch = "riscv64"
    )
)))]
mod system {
    use std::sync::atomic::AtomicU64;
    use std::time::Duration;

    pub fn wake(_: &AtomicU64) {}

    pub fn sleep(_: &AtomicU64, _: u64, time: Duration) {
        std::thread::sleep(time.min(Duration::from_micros(50)));
    }
}
