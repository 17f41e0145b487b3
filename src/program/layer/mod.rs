//! Puts the shim's layer into a program, and reads the calls that it records.

mod attended;
mod backlog;
mod batch;
mod call;
mod loaders;
mod place;
mod watch;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::process::{Running, Supervision, Variable};
use super::size_limit::with_size_limit_lifted;
use crate::host::nesting::{Layers, Role};
pub use attended::AttendedProgram;
pub use call::{CallId, OpenCalls, RecordedCall};
pub use loaders::UnfitLoader;
use place::Place;
pub use place::set_mode;
pub use watch::{Gaps, News, WatchedProgram};

/// The layer, unpacked and ready for a program.
pub struct Layer {
    folder: PathBuf,
    place: Place,
    variables: Vec<Variable>,
    refuses_binaries: bool,
    pub unfit_loaders: Vec<UnfitLoader>,
}

impl Layer {
    /// `folder` is a private one, which must outlive the program. A loader without layers is
    /// replaced, where another is installed.
    pub fn install(folder: &Path, role: Role) -> Result<Layer> {
        let mut layer = Layer::for_own_loader(folder, role)?;
        let (unfit_loaders, variables) = loaders::replace_unfit(layer.secret_folder())?;
        layer.unfit_loaders = unfit_loaders;
        layer.add_variables(variables);
        Ok(layer)
    }

    /// The same for a program that is to keep its loader, even one that will not take the layer.
    pub fn for_own_loader(folder: &Path, role: Role) -> Result<Layer> {
        let place = with_size_limit_lifted(|| Place::make_in(folder, role))?;
        let mut layers = Layers::inherited();
        layers.add(role, place.library.clone());
        Ok(Layer {
            folder: folder.to_owned(),
            variables: layers.variables().into(),
            place,
            refuses_binaries: false,
            unfit_loaders: Vec::new(),
        })
    }

    /// Where the layer lies. Every process of the program can enter it, and no other can find it.
    pub fn secret_folder(&self) -> &Path {
        &self.place.folder
    }

    /// Gives the program these too. A later value outranks an earlier one.
    pub fn add_variables(&mut self, variables: impl IntoIterator<Item = Variable>) {
        self.variables.extend(variables);
    }

    /// Lets an attended program load no binary but those that the run itself has built from source.
    pub fn refuse_binaries(&mut self) {
        self.refuses_binaries = true;
    }

    pub fn refuses_binaries(&self) -> bool {
        self.refuses_binaries
    }

    /// As `start`, with a layer that holds launches back, and puts these queries to each device.
    pub fn start_attended(
        self,
        words: &[OsString],
        device_queries: impl Iterator<Item = u32>,
    ) -> Result<AttendedProgram> {
        AttendedProgram::start(self.place, device_queries, || {
            Running::start(words, self.variables, &self.folder)
        })
    }

    /// As `start`, for a program whose end clscope must outlive.
    pub fn start_supervised(
        self,
        words: &[OsString],
        supervision: Supervision,
    ) -> Result<WatchedProgram> {
        WatchedProgram::start(self.place, || {
            Running::start_with(words, self.variables, &self.folder, Some(supervision))
        })
    }

    /// Starts a program, given with its arguments, with the layer in it.
    pub fn start(self, words: &[OsString]) -> Result<WatchedProgram> {
        WatchedProgram::start(self.place, || {
            Running::start(words, self.variables, &self.folder)
        })
    }
}
