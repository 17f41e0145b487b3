//! Holds the records that have left the channel and are not yet read, so that a slow log does not
//! slow the program. A few wait in memory, and more on the disk while that has room to spare.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result};

use super::place::free_space;
use crate::files::cannot_write;

const MAX_BYTES_IN_MEMORY: usize = 1 << 18;
/// So much of the disk is left to the program.
const RESERVE: u64 = 64 << 20;

/// Some bytes, in the backlog's keeping. They must be taken in the order in which they were stored.
pub enum Stored {
    InMemory(Vec<u8>),
    OnDisk { length: usize },
}

/// The end at which bytes are stored.
pub struct Intake {
    file: File,
    end: u64,
    folder: PathBuf,
    bytes_in_memory: Arc<AtomicUsize>,
}

/// The end at which they are taken.
pub struct Outlet {
    file: File,
    bytes_in_memory: Arc<AtomicUsize>,
}

pub fn open(folder: &Path) -> Result<(Intake, Outlet)> {
    let file = tempfile::NamedTempFile::new_in(folder).with_context(|| cannot_write(folder))?;
    let bytes_in_memory = Arc::<AtomicUsize>::default();
    let outlet = Outlet {
        file: file.reopen().with_context(|| cannot_write(folder))?,
        bytes_in_memory: bytes_in_memory.clone(),
    };
    let intake = Intake {
        file: file.into_file(),
        end: 0,
        folder: folder.to_owned(),
        bytes_in_memory,
    };
    Ok((intake, outlet))
}

impl Intake {
    /// Where neither memory nor the disk has room, this waits for the reader.
    pub fn store(&mut self, bytes: Vec<u8>) -> Stored {
        if self.is_memory_full() && self.write(&bytes) {
            return Stored::OnDisk {
                length: bytes.len(),
            };
        }
        while self.is_memory_full() {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.bytes_in_memory.fetch_add(bytes.len(), Relaxed);
        Stored::InMemory(bytes)
    }

    fn is_memory_full(&self) -> bool {
        self.bytes_in_memory.load(Relaxed) >= MAX_BYTES_IN_MEMORY
    }

    /// Returns whether all was written. The remains of a write that failed are written over.
    fn write(&mut self, bytes: &[u8]) -> bool {
        let is_written = free_space(&self.folder) > RESERVE
            && self.file.seek(SeekFrom::Start(self.end)).is_ok()
            && self.file.write_all(bytes).is_ok();
        if is_written {
            self.end += bytes.len() as u64;
        }
        is_written
    }
}

impl Outlet {
    pub fn take(&mut self, stored: Stored) -> Result<Vec<u8>> {
        match stored {
            Stored::InMemory(bytes) => {
                self.bytes_in_memory.fetch_sub(bytes.len(), Relaxed);
                Ok(bytes)
            }
            Stored::OnDisk { length } => {
                let mut bytes = vec![0; length];
                self.file
                    .read_exact(&mut bytes)
                    .context("cannot read the trace")?;
                #[cfg(target_os = "linux")]
                self.free_disk_space();
                Ok(bytes)
            }
        }
    }

    /// Gives back the blocks that have been read, where the file system can.
    #[cfg(target_os = "linux")]
    fn free_disk_space(&mut self) {
        use rustix::fs::{FallocateFlags, fallocate};
        let punch_hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        if let Ok(position) = self.file.stream_position() {
            let _ = fallocate(&self.file, punch_hole, 0, position);
        }
    }
}
