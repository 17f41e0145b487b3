//! Loading a driver that brings LLVM is mostly page faults: the linker writes to megabytes of the libraries' tables,
//! and the kernel copies each page at its first write. Another core can have them copied ahead of the linker.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(2);
/// A load that takes longer is waiting for something else.
const LONGEST: Duration = Duration::from_millis(100);
/// Less is not worth a call, and more is data that the linker does not write to.
const SIZES: Range<usize> = 64 << 10..32 << 20;

pub fn during<T>(load: impl FnOnce() -> T) -> T {
    static HAS_STARTED: Barrier = Barrier::new(2);
    static IS_LOADED: AtomicBool = AtomicBool::new(false);
    let helper = std::thread::Builder::new().spawn(|| {
        HAS_STARTED.wait();
        let (start, mut seen) = (Instant::now(), HashSet::new());
        let has_spare_core =
            std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        while has_spare_core && !IS_LOADED.load(Ordering::Relaxed) && start.elapsed() < LONGEST {
            // Unlike the linker's own list, this takes no lock that a driver's fork could inherit.
            let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
            maps.lines()
                .filter_map(library_data)
                .filter(|pages| seen.insert(pages.end))
                .for_each(copy_now);
            std::thread::sleep(POLL);
        }
    });
    // A thread's start needs the linker's lock, which the load would hold.
    if helper.is_ok() {
        HAS_STARTED.wait();
    }
    let loaded = load();
    IS_LOADED.store(true, Ordering::Relaxed);
    loaded
}

/// The addresses in a line of `/proc/self/maps`, if it is a library's private, writable part.
fn library_data(line: &str) -> Option<Range<usize>> {
    let (addresses, _) = line
        .split_once(" rw-p ")
        .filter(|(_, rest)| rest.contains(".so"))?;
    let (start, end) = addresses.split_once('-')?;
    let pages = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    SIZES.contains(&pages.len()).then_some(pages)
}

fn copy_now(pages: Range<usize>) {
    // SAFETY: this changes no byte of any mapping. It fails where the pages are gone or read-only, and before Linux 5.14.
    unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_POPULATE_WRITE) };
}

#[cfg(test)]
mod tests {
    use super::library_data;

    #[test]
    fn only_a_librarys_private_data_is_touched() {
        let line = |mode, file| format!("70000000-70100000 {mode} 00001000 fe:00 77    {file}");
        assert_eq!(
            library_data(&line("rw-p", "/lib/libLLVM.so.1")),
            Some(0x7000_0000..0x7010_0000)
        );
        for (mode, file) in [
            ("rw-s", "/lib/a.so"),
            ("r--p", "/lib/a.so"),
            ("rw-p", "/dev/nvidia0"),
            ("rw-p", ""),
        ] {
            assert_eq!(library_data(&line(mode, file)), None);
        }
    }
}
