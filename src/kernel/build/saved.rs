//! A build as files, from which it can be compiled again on any machine.
//!
//! One unit becomes `STEM.cl`, and all other texts go into `STEM.sources/`. The launch file holds
//! the rest, as a `SavedBuild`. Headers keep the paths that they had, which need not exist.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Build, Unit, current_folder, options, text};
use crate::files;
use crate::report::Answers;

/// What a launch file says of how its source is built. Its files are named relative to its folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedBuild {
    /// The first is the source that `check` is given.
    units: Vec<SavedUnit>,
    /// As in a snapshot.
    device: Answers,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SavedUnit {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    options: Vec<String>,
    /// Where relative paths started.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    /// The file for each include name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    embedded: BTreeMap<String, String>,
    /// The file for each path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    headers: BTreeMap<String, String>,
}

/// The files of `STEM.sources/`.
struct Store<'s> {
    folder: &'s Path,
    subfolder: String,
    /// By their names in lower case, since some file systems see no more.
    written: BTreeMap<String, &'s [u8]>,
}

impl Build {
    /// Returns the path of `STEM.cl`, which is a unit that mentions the kernel. The build must be
    /// that of a `Compiled`, or else it lacks its headers.
    pub fn save(&self, folder: &Path, stem: &str, kernel: &str) -> Result<(PathBuf, SavedBuild)> {
        let mut units: Vec<&Unit> = self.units.iter().collect();
        units.sort_by_key(|unit| !text::mentions(&unit.text, kernel));
        let main = folder.join(format!("{stem}.cl"));
        let mut store = Store {
            folder,
            subfolder: format!("{stem}.sources"),
            written: BTreeMap::new(),
        };
        let mut saved = SavedBuild {
            units: Vec::new(),
            device: self.device.clone(),
        };
        for unit in units {
            let mut saved_unit = store.add_headers(unit)?;
            if saved.units.is_empty() {
                files::write_atomically(&main, &unit.text[..])?;
            } else {
                saved_unit.file = Some(store.add(&unit.name, &unit.text)?);
            }
            saved.units.push(saved_unit);
        }
        Ok((main, saved))
    }

    /// Drops the copies of those headers that are still there, and may have been mended since.
    pub fn prefer_headers_on_disk(&mut self) {
        for unit in &mut self.units {
            unit.headers.retain(|path, _| !path.is_file());
        }
    }
}

impl<'s> Store<'s> {
    fn add_headers(&mut self, unit: &'s Unit) -> Result<SavedUnit> {
        let mut saved = SavedUnit {
            options: unit.options.clone(),
            folder: Some(unit.folder.to_string_lossy().into_owned()),
            ..SavedUnit::default()
        };
        for (name, text) in &unit.embedded {
            let file = self.add(Path::new(name), text)?;
            saved.embedded.insert(name.clone(), file);
        }
        for (path, text) in &unit.headers {
            let file = self.add(path, text)?;
            saved.headers.insert(path.to_string_lossy().into(), file);
        }
        Ok(saved)
    }

    /// Writes the text under a name like the original's, and returns that.
    fn add(&mut self, original: &Path, text: &'s [u8]) -> Result<String> {
        let plain = plain_name(original);
        let mut name = plain.clone();
        for count in 2.. {
            if *self.written.entry(name.to_lowercase()).or_insert(text) == text {
                break;
            }
            name = format!("{count}-{plain}");
        }
        let subfolder = self.folder.join(&self.subfolder);
        std::fs::create_dir_all(&subfolder).with_context(|| files::cannot_write(&subfolder))?;
        files::write_atomically(&subfolder.join(&name), text)?;
        Ok(format!("{}/{name}", self.subfolder))
    }
}

/// A name that any file system takes, such as `source-3fa9c1d2.cl` for `<source 3fa9c1d2>`.
fn plain_name(original: &Path) -> String {
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    let is_odd = |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c);
    let name = name.replace(is_odd, "-");
    match name.trim_matches(['-', '.']) {
        "" => "source.cl".to_owned(),
        name if name.contains('.') => name.to_owned(),
        name => format!("{name}.cl"),
    }
}

impl SavedBuild {
    /// The build whose first unit is `file`. The flags follow each unit's options, and so win.
    /// `folder` is that of the launch file.
    pub fn load(&self, file: &Path, flags: &[OsString], folder: &Path) -> Result<Build> {
        let current = current_folder()?;
        let flags = options::of_flags(flags, &current);
        let only_the_file = [SavedUnit::default()];
        let saved_units = match &self.units[..] {
            [] => &only_the_file,
            units => units,
        };
        let mut units = Vec::new();
        for saved in saved_units {
            let source = match &saved.file {
                _ if units.is_empty() => file.to_owned(),
                Some(name) => saved_file(folder, name)?,
                None => anyhow::bail!("unit {} of the build names no `file`", units.len() + 1),
            };
            let mut unit = saved.load(source, &current, folder)?;
            unit.options.extend_from_slice(&flags);
            units.push(unit);
        }
        Ok(Build::new(units, &self.device))
    }
}

impl SavedUnit {
    fn load(&self, source: PathBuf, current: &Path, folder: &Path) -> Result<Unit> {
        let first_folder = match &self.folder {
            Some(first) => current.join(folder).join(first),
            None => current.join(&source).with_file_name(""),
        };
        let text = text::of_file(&source)?;
        let mut unit = Unit::new(source, text, &first_folder);
        unit.options = self.options.clone();
        for (name, file) in &self.embedded {
            unit.embed(name, &text::of_file(&saved_file(folder, file)?)?);
        }
        for (path, file) in &self.headers {
            let text = text::of_file(&saved_file(folder, file)?)?;
            unit.headers.insert(unit.path_of(path), text);
        }
        Ok(unit)
    }
}

/// A launch file may be a stranger's, so it names only plain files in or below its own folder.
fn saved_file(folder: &Path, name: &str) -> Result<PathBuf> {
    let mut components = Path::new(name).components();
    ensure!(
        components.all(|part| matches!(part, Component::Normal(_) | Component::CurDir)),
        "the build's file {name:?} must lie in or below the launch file's folder"
    );
    let path = folder.join(name);
    let shown = path.display();
    ensure!(path.is_file(), "the build's file {shown} is missing");
    Ok(path)
}
