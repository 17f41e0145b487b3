//! Names a source that came to the driver as text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::text;
use crate::kernel::sources;

/// How the name of a source that is in no file begins.
pub const NO_FILE_PREFIX: &str = "<source ";
/// How many entries of one folder are looked at.
const MAX_ENTRIES: usize = 4096;
const SOURCE_ENDINGS: [&str; 5] = ["cl", "ocl", "clc", "clcpp", "opencl"];
/// Where programs keep their kernels, below the folder in which they run.
const USUAL_SUBFOLDERS: [&str; 7] = ["", "kernels", "kernel", "cl", "opencl", "OpenCL", "src"];

/// The file in or near these folders that holds just this text. Otherwise a name that no file has,
/// and that is the same for the same text in any process.
pub fn of_source(text: &[u8], folders: &[PathBuf]) -> PathBuf {
    for folder in folders {
        for subfolder in USUAL_SUBFOLDERS {
            if let Some(file) = file_holding(text, &folder.join(subfolder)) {
                return sources::shown_name(&file);
            }
        }
    }
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("{NO_FILE_PREFIX}{:08x}>", hasher.finish() as u32).into()
}

/// `None` too if several files hold it, since it is not known which one the program read.
fn file_holding(text: &[u8], folder: &Path) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.take(MAX_ENTRIES).flatten();
    let mut files = entries.map(|entry| entry.path());
    let found = files.find(|file| holds(file, text))?;
    (!files.any(|file| holds(&file, text))).then_some(found)
}

fn holds(file: &Path, text: &[u8]) -> bool {
    let ending = file.extension().unwrap_or_default();
    if !SOURCE_ENDINGS.iter().any(|known| ending == *known) {
        return false;
    }
    // The file may be longer by a byte order mark and a carriage return on each line.
    let lengths = text.len() as u64..=(text.len() + text.len() / 8 + 3) as u64;
    let metadata = file.metadata();
    metadata.is_ok_and(|it| it.is_file() && lengths.contains(&it.len()))
        && text::of_file(file).is_ok_and(|contents| contents == text)
}
