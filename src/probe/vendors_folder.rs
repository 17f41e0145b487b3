//! A private vendors folder, in the one form that every loader accepts.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::files::{cannot_write, private_folder};
use crate::host::{FILENAMES_VARIABLE, VENDORS_VARIABLE};

/// A temporary folder of `.icd` files, which is removed when this is dropped.
pub struct VendorsFolder(TempDir);

/// Writes `NAME.icd` into the folder, naming the library.
pub fn register(folder: &Path, name: &str, library: &str) -> Result<()> {
    let file = folder.join(format!("{name}.icd"));
    std::fs::write(&file, format!("{library}\n")).with_context(|| cannot_write(&file))
}

impl VendorsFolder {
    /// A folder that registers these libraries, and no other.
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

    /// What to set or unset so that a loader sees these drivers alone.
    pub fn variables(&self) -> Vec<(&'static str, Option<OsString>)> {
        // NVIDIA's loader joins the folder and a file's name with nothing between.
        let with_closing_slash = self.path().join("");
        vec![
            (VENDORS_VARIABLE, Some(with_closing_slash.into())),
            (FILENAMES_VARIABLE, None),
        ]
    }
}
