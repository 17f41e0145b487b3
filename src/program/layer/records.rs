//! Reads the layer's file as it grows. Neither memory nor the space on the disk grows with it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use crate::files::cannot_write;
use crate::record::Record;

/// The most that is read at once.
const CHUNK: u64 = 1 << 20;

/// The file that the layer appends to. It iterates over the whole records that have been read.
pub struct RecordFile {
    file: File,
    /// How much of the file has been read.
    position: u64,
    /// What has been read. Its last record may be only begun.
    buffer: Vec<u8>,
    /// How much of the buffer has been handed over as records.
    taken: usize,
}

impl RecordFile {
    pub fn create(path: &Path) -> Result<RecordFile> {
        Ok(RecordFile {
            file: File::create_new(path).with_context(|| cannot_write(path))?,
            position: 0,
            buffer: Vec::new(),
            taken: 0,
        })
    }

    /// Reads some of what is new, and returns whether there was any.
    pub fn read_more(&mut self) -> Result<bool> {
        self.buffer.drain(..self.taken);
        self.taken = 0;
        let mut chunk = (&self.file).take(CHUNK);
        let read = chunk.read_to_end(&mut self.buffer);
        let count = read.context("cannot read the trace")? as u64;
        #[cfg(target_os = "linux")]
        if (self.position + count) / CHUNK > self.position / CHUNK {
            self.free_disk_space();
        }
        self.position += count;
        Ok(count > 0)
    }

    /// Gives back the blocks that have been read, where the file system can.
    #[cfg(target_os = "linux")]
    fn free_disk_space(&self) {
        use rustix::fs::{FallocateFlags, fallocate};
        let punch_hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        let _ = fallocate(&self.file, punch_hole, 0, self.position);
    }
}

impl Iterator for RecordFile {
    type Item = Record;

    /// Passes over a record that is damaged.
    fn next(&mut self) -> Option<Record> {
        loop {
            let mut rest = &self.buffer[self.taken..];
            let body = Record::take_body(&mut rest)?;
            self.taken = self.buffer.len() - rest.len();
            if let Some(record) = Record::decode(body) {
                return Some(record);
            }
        }
    }
}
