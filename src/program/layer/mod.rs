//! Puts the shim's layer into a program, and reads the calls that it records.

mod call;
mod records;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Result;

use super::process::{Running, Variable, prepended};
use super::shim;
use crate::host::{self, Surroundings};
use crate::record::{FILE_VARIABLE, SYNC_VARIABLE};
pub use call::{OpenCalls, RecordedCall};
use records::RecordFile;

const LAYERS_VARIABLE: &str = "OPENCL_LAYERS";

/// How long a record may lie unread while the program is quiet.
const POLL: Duration = Duration::from_millis(25);

/// The layer, unpacked and ready for a program.
pub struct Layer {
    folder: PathBuf,
    variables: Vec<Variable>,
    records: RecordFile,
    pub unfit_loader: Option<UnfitLoader>,
}

/// The loader that the program would get, where that one knows no layers.
pub struct UnfitLoader {
    pub path: String,
    /// Another installed loader, which the program gets in its place.
    pub replacement: Option<String>,
}

impl Layer {
    /// `folder` is a private one, which must outlive the program.
    pub fn install(folder: &Path, waits_after_launch: bool) -> Result<Layer> {
        let library = shim::path_in(folder, "layer")?;
        shim::unpack(&library)?;
        let records_path = library.with_file_name("records");
        let records = RecordFile::create(&records_path)?;
        let mut variables = vec![
            prepended(LAYERS_VARIABLE, &library),
            (FILE_VARIABLE, Some(records_path.into())),
            (SYNC_VARIABLE, waits_after_launch.then_some("1".into())),
        ];
        let unfit_loader = unfit_loader();
        if let Some(unfit) = &unfit_loader
            && let Some(replacement) = &unfit.replacement
        {
            variables.push(put_first(replacement, folder)?);
        }
        Ok(Layer {
            folder: folder.to_owned(),
            variables,
            records,
            unfit_loader,
        })
    }

    /// Starts a program, given with its arguments, with the layer in it.
    pub fn start(self, words: &[OsString]) -> Result<WatchedProgram> {
        let program = Running::start(words, self.variables, &self.folder)?;
        let (sender, ending) = mpsc::channel();
        std::thread::spawn(move || sender.send(program.wait()));
        Ok(WatchedProgram {
            records: self.records,
            ending,
            status: None,
        })
    }
}

fn unfit_loader() -> Option<UnfitLoader> {
    let loaders = host::facts(&Surroundings::own(), host::Depth::Quick).loaders;
    let first = loaders.first()?;
    if first.reads(LAYERS_VARIABLE) {
        return None;
    }
    let fit = loaders.iter().find(|loader| loader.reads(LAYERS_VARIABLE));
    Some(UnfitLoader {
        path: first.path.clone(),
        replacement: fit.map(|loader| loader.path.clone()),
    })
}

/// Links a loader into the folder, and gives the variable that makes a program find it there first.
#[cfg_attr(not(unix), allow(unused_variables))]
fn put_first(loader: &str, folder: &Path) -> Result<Variable> {
    #[cfg(unix)]
    for name in ["libOpenCL.so", "libOpenCL.so.1"] {
        std::os::unix::fs::symlink(loader, folder.join(name))?;
    }
    Ok(prepended("LD_LIBRARY_PATH", &std::path::absolute(folder)?))
}

/// A running program with the layer in it.
pub struct WatchedProgram {
    records: RecordFile,
    ending: Receiver<Result<ExitStatus>>,
    status: Option<ExitStatus>,
}

/// What a watched program has done since it was last asked.
pub enum News<'a> {
    /// A bounded number of records are ready to be taken.
    Records(&'a mut RecordFile),
    /// It has ended, and all of its records have been handed over.
    Ended(ExitStatus),
}

impl WatchedProgram {
    pub fn wait_for_news(&mut self) -> Result<News<'_>> {
        loop {
            if self.records.read_more()? {
                return Ok(News::Records(&mut self.records));
            }
            // The status was known before that read, so the read has missed nothing.
            if let Some(status) = self.status {
                return Ok(News::Ended(status));
            }
            if let Ok(ended) = self.ending.recv_timeout(POLL) {
                self.status = Some(ended?);
            }
        }
    }
}
