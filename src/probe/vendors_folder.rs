//! A private vendors folder, in the one form that every loader accepts.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::files::private_folder;
use crate::host::{FILENAMES_VARIABLE, VENDORS_VARIABLE};

pub struct VendorsFolder(TempDir);

pub fn register(folder: &Path, name: &str, library: &str) -> Result<()> {
    let file = folder.join(format!("{name}.icd"));
    std::fs::write(&file, format!("{library}\n")).with_context(|| crate::files::cannot_write(&file))
}

impl VendorsFolder {
    pub fn naming(libraries: &[String]) -> Result<VendorsFolder> {
        let folder = private_folder()?;
        for (number, library) in libraries.iter().enumerate() {
            register(folder.path(), &number.to_string(), library)?;
        }
        Ok(VendorsFolder(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// What to set or unset so that a loader sees these drivers alone. NVIDIA's needs the closing slash.
    pub fn variables(&self) -> Vec<(&'static str, Option<OsString>)> {
        vec![
            (VENDORS_VARIABLE, Some(self.path().join("").into())),
            (FILENAMES_VARIABLE, None),
        ]
    }
}
