//! The files of a replayed driver, and how to tell them from a user's own.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memchr::memmem;

use crate::files::write_atomically;
use crate::imitation::{self, Imitation};
use crate::program::shim;
use crate::script::{FILE_SUFFIX, REFUSED_LAUNCH, Script};

/// No file of clscope's is larger, so no more is read of any.
const MAX_BYTES: u64 = 64 << 20;

/// Where a driver is, or is to be.
pub struct DriverFiles {
    icd: PathBuf,
    library: PathBuf,
    script: PathBuf,
}

impl DriverFiles {
    /// The library and its script go beside the `.icd` file, under the same name.
    pub fn named_after(icd_file: &Path) -> Result<DriverFiles> {
        let icd_file = std::path::absolute(icd_file)?;
        let no_name = || format!("{} names no file", icd_file.display());
        let folder = icd_file.parent().with_context(no_name)?;
        let name = icd_file
            .file_stem()
            .with_context(no_name)?
            .to_string_lossy();
        let library = shim::path_in(folder, &name)?;
        let mut script = library.clone().into_os_string();
        script.push(FILE_SUFFIX);
        Ok(DriverFiles {
            icd: folder.join(format!("{name}.icd")),
            library,
            script: script.into(),
        })
    }

    /// Those that are there already, and that no release of clscope wrote.
    pub fn foreign(&self) -> Vec<&Path> {
        let has_own_library = is_own_library(&self.library);
        // An empty file reads as a script too.
        let has_own_script = script_in(&self.script)
            .is_some_and(|script| has_own_library || script != Script::default());
        let has_own_icd = (has_own_library || has_own_script) && self.icd_names_own_library();
        let files = [
            (&self.icd, has_own_icd),
            (&self.library, has_own_library),
            (&self.script, has_own_script),
        ];
        files
            .into_iter()
            .filter(|(path, is_own)| !is_own && path.symlink_metadata().is_ok())
            .map(|(path, _)| path.as_path())
            .collect()
    }

    /// The path in it is another where the folder has been copied or moved.
    fn icd_names_own_library(&self) -> bool {
        let Some(text) = text_of(&self.icd) else {
            return false;
        };
        let named = Path::new(text.strip_suffix('\n').unwrap_or(&text));
        let has_own_name = named.is_absolute() && named.file_name() == self.library.file_name();
        has_own_name && (!named.exists() || is_own_library(named))
    }

    /// The `.icd` file comes last, so that no loader finds half a driver.
    pub(super) fn write(&self, script: &Script) -> Result<()> {
        shim::unpack(shim::DRIVER, &self.library)?;
        write_atomically(&self.script, script.to_string().as_bytes())?;
        let line = format!("{}\n", self.library.display());
        write_atomically(&self.icd, line.as_bytes())
    }

    /// Has the driver pass work on to a real device.
    pub(super) fn add(&self, imitation: &Imitation) -> Result<()> {
        let path = imitation::file_beside(&self.library);
        write_atomically(&path, imitation.to_string().as_bytes())
    }
}

fn is_own_library(path: &Path) -> bool {
    bytes_of(path).is_some_and(|bytes| memmem::find(&bytes, REFUSED_LAUNCH.as_bytes()).is_some())
}

fn script_in(path: &Path) -> Option<Script> {
    Script::parse(&text_of(path)?)
}

fn text_of(path: &Path) -> Option<String> {
    String::from_utf8(bytes_of(path)?).ok()
}

/// `None` for anything but a plain file, since opening a pipe could wait for ever.
fn bytes_of(path: &Path) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).ok()?;
    file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
