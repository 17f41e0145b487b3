//! Puts the shim's layer half into a program, and reads what it writes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use crate::host::{self, Surroundings};
use crate::program::process::{Variables, in_front};
use crate::program::shim;
use crate::record::{self, FILE_VARIABLE, Record, SYNC_VARIABLE};

const LAYERS_VARIABLE: &str = "OPENCL_LAYERS";
const CHUNK: u64 = 1 << 20;

pub struct Records {
    file: File,
    pending: Vec<u8>,
    position: u64,
}

pub fn install(
    folder: &Path,
    waits_after_launch: bool,
    say: impl Fn(&str),
) -> Result<(Variables, Records)> {
    let library = shim::unpack(folder, "layer")?;
    let path = library.with_file_name("records");
    let file = File::create_new(&path).with_context(|| crate::files::cannot_write(&path))?;
    let mut variables = vec![
        in_front(LAYERS_VARIABLE, &library),
        (FILE_VARIABLE, Some(path.into())),
        (SYNC_VARIABLE, waits_after_launch.then(|| "1".into())),
    ];
    let loaders = host::facts(&Surroundings::own(), false).loaders;
    if let Some(first) = loaders
        .first()
        .filter(|first| !first.reads(LAYERS_VARIABLE))
    {
        match loaders.iter().find(|loader| loader.reads(LAYERS_VARIABLE)) {
            Some(other) => {
                say(&format!(
                    "the loader {} has no layers, so the program gets {}",
                    first.path, other.path
                ));
                #[cfg(unix)]
                for name in ["libOpenCL.so", "libOpenCL.so.1"] {
                    std::os::unix::fs::symlink(&other.path, folder.join(name))?;
                }
                variables.push(in_front("LD_LIBRARY_PATH", &std::path::absolute(folder)?));
            }
            None => say(&format!(
                "the loader {} has no layers, so its calls cannot be seen; install ocl-icd 2.3 or later",
                first.path
            )),
        }
    }
    Ok((
        variables,
        Records {
            file,
            pending: Vec::new(),
            position: 0,
        },
    ))
}

impl Records {
    /// Hands over some of what is new. Returns whether there was any.
    pub fn read_some(&mut self, mut take: impl FnMut(Record)) -> Result<bool> {
        let count = (&self.file)
            .take(CHUNK)
            .read_to_end(&mut self.pending)
            .context("cannot read the trace")?;
        let mut rest = &self.pending[..];
        std::iter::from_fn(|| record::take(&mut rest))
            .filter_map(Record::decode)
            .for_each(&mut take);
        self.pending.drain(..self.pending.len() - rest.len());
        // Gives the disk back what has been read, where the file system can.
        #[cfg(target_os = "linux")]
        if (self.position + count as u64) / CHUNK > self.position / CHUNK {
            use rustix::fs::FallocateFlags as Flags;
            let _ = rustix::fs::fallocate(
                &self.file,
                Flags::PUNCH_HOLE | Flags::KEEP_SIZE,
                0,
                self.position.max(1),
            );
        }
        self.position += count as u64;
        Ok(count > 0)
    }
}
