//! A private vendors folder, in the one form that every loader accepts.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::files::{cannot_write, private_folder};
use crate::host::{FILENAMES_VARIABLE, Surroundings, VENDORS_VARIABLE};

/// A temporary folder of `.icd` files, which is removed when this is dropped.
pub struct VendorsFolder {
    /// Absent only while it is being removed.
    folder: Option<TempDir>,
    /// The process among whose files it lies, if not clscope's.
    #[cfg(target_os = "linux")]
    owner: Option<std::sync::Arc<crate::host::StandIn>>,
}

impl VendorsFolder {
    /// A folder that registers these libraries in this order, and no other.
    pub fn naming(libraries: &[String]) -> Result<VendorsFolder> {
        VendorsFolder::holding(&texts_naming(libraries))
    }

    /// A folder whose `.icd` files have these texts, in this order.
    pub fn holding(texts: &[String]) -> Result<VendorsFolder> {
        Ok(VendorsFolder {
            folder: Some(filled(private_folder()?, texts)?),
            #[cfg(target_os = "linux")]
            owner: None,
        })
    }

    /// As `naming`, in a place where workers in these surroundings find it.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn for_workers(surroundings: &Surroundings, libraries: &[String]) -> Result<VendorsFolder> {
        #[cfg(target_os = "linux")]
        if let Some(stand_in) = surroundings.stand_in.clone() {
            let stand_in = stand_in?;
            // With the process's rights, so that its links cannot make root write elsewhere.
            let make = || filled(folder_for(surroundings)?, &texts_naming(libraries));
            return Ok(VendorsFolder {
                folder: Some(stand_in.act(make)??),
                owner: Some(stand_in),
            });
        }
        VendorsFolder::naming(libraries)
    }

    pub fn path(&self) -> &Path {
        self.folder.as_ref().expect("it is not yet dropped").path()
    }

    /// Leaves the folder for someone else to remove.
    pub fn keep(mut self) {
        if let Some(folder) = &mut self.folder.take() {
            folder.disable_cleanup(true);
        }
    }

    /// What to set so that a loader reads this folder in place of its own.
    pub fn variable(&self) -> (&'static str, Option<OsString>) {
        // NVIDIA's loader joins the folder and a file's name with nothing between.
        let with_closing_slash = self.path().join("");
        (VENDORS_VARIABLE, Some(with_closing_slash.into()))
    }

    /// What to set or unset so that a loader sees these drivers alone.
    pub fn variables(&self) -> Vec<(&'static str, Option<OsString>)> {
        vec![self.variable(), (FILENAMES_VARIABLE, None)]
    }
}

#[cfg(target_os = "linux")]
impl Drop for VendorsFolder {
    fn drop(&mut self) {
        if let Some(owner) = &self.owner
            && let Some(folder) = self.folder.take()
        {
            // The path may mean another folder to clscope itself, so only the owner removes it.
            let path = folder.keep();
            let _ = owner.act(|| std::fs::remove_dir_all(path));
        }
    }
}

fn texts_naming(libraries: &[String]) -> Vec<String> {
    let texts = libraries.iter().map(|library| format!("{library}\n"));
    texts.collect()
}

/// Loaders take files in the order in which the file system lists them, which has little to do
/// with their names. So the files are made first, and then get their texts in that order.
fn filled(folder: TempDir, texts: &[String]) -> Result<TempDir> {
    let fill = || -> std::io::Result<()> {
        for number in 0..texts.len() {
            std::fs::File::create(folder.path().join(format!("{number}.icd")))?;
        }
        let files: Vec<_> = std::fs::read_dir(folder.path())?.collect();
        for (file, text) in files.into_iter().zip(texts) {
            std::fs::write(file?.path(), text)?;
        }
        Ok(())
    };
    fill().with_context(|| cannot_write(folder.path()))?;
    Ok(folder)
}

/// A hardened service may have a `/tmp` that it cannot write to.
#[cfg(target_os = "linux")]
fn folder_for(process: &Surroundings) -> Result<TempDir> {
    let chosen = process
        .variable("TMPDIR")
        .filter(|path| path.starts_with('/'));
    let mut places = chosen.as_deref().into_iter().chain(["/tmp", "/dev/shm"]);
    let make_in = |place| {
        tempfile::Builder::new()
            .prefix("clscope-")
            .tempdir_in(place)
            .ok()
    };
    places
        .find_map(make_in)
        .context("the process can write to no temporary folder")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loader_meets_the_libraries_in_the_order_given() {
        let libraries = Vec::from_iter(('a'..='l').map(String::from));
        let folder = VendorsFolder::naming(&libraries).unwrap();
        let files = std::fs::read_dir(folder.path()).unwrap();
        let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
        assert_eq!(Vec::from_iter(texts), texts_naming(&libraries));
    }
}
