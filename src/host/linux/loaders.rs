//! The copies of the OpenCL loader on a machine, and how each behaves.
//!
//! Loaders differ in the variables that they read and the folder in which they look, and no call
//! tells which. So both are inferred from the strings in the loader's file.

use std::path::Path;

use memchr::memmem;

use super::UNVERSIONED_LOADER;
use super::elf::{Elf, Exports};
use super::linker::Linker;
use super::root::text_of;
use crate::host::{
    FILENAMES_VARIABLE, SYSTEM_VENDORS, VENDORS_VARIABLE, loader_names, loader_version,
};
use crate::report::host::LoaderFile;

/// The variables that one loader or another reads.
const LOADER_VARIABLES: [&str; 8] = [
    VENDORS_VARIABLE,
    FILENAMES_VARIABLE,
    "OPENCL_VENDOR_PATH",
    "OPENCL_LAYERS",
    "OPENCL_LAYER_PATH",
    "OCL_ICD_PLATFORM_SORT",
    "OCL_ICD_DEFAULT_PLATFORM",
    "OCL_ICD_ENABLE_TRACE",
];
/// The vendor's name that ocl-icd gives for itself.
const OCL_ICD_VENDOR: &str = "OCL Icd free software";

/// Every loader that the dynamic linker could find, the one that programs get first.
pub fn in_reach(linker: &Linker) -> Vec<LoaderFile> {
    let mut loaders: Vec<LoaderFile> = Vec::new();
    for name in loader_names(linker.root.surroundings) {
        for candidate in linker.candidates(&name, &[]) {
            let Ok(path) = linker.root.resolve(&candidate) else {
                continue;
            };
            // Most candidates are links to one file.
            if loaders.iter().any(|known| Path::new(&known.path) == path) {
                continue;
            }
            let elf = linker.read(&path, Exports::Read);
            if linker.suits(elf.as_ref()) {
                let bytes = linker.root.bytes(&path).unwrap_or_default();
                loaders.push(describe(&path, &bytes, elf));
            }
        }
    }
    loaders
}

/// The one of them that programs get, without its version, which takes longer to read.
pub fn first(linker: &Linker) -> Option<LoaderFile> {
    let names = loader_names(linker.root.surroundings);
    let mut candidates = names.iter().flat_map(|name| linker.candidates(name, &[]));
    let path = candidates.find(|path| linker.suits_file(path))?;
    let bytes = linker.root.bytes(&path).ok()?;
    // A file that holds no variable's name tells nothing of where it looks for drivers.
    Some(describe(&path, &bytes, None)).filter(|loader| !loader.reads.is_empty())
}

/// The file to which the name `libOpenCL.so` leads.
pub fn unversioned_link(linker: &Linker) -> Option<String> {
    let link = linker.find(UNVERSIONED_LOADER)?;
    Some(text_of(&linker.root.resolve(link).ok()?))
}

fn describe(path: &Path, bytes: &[u8], elf: Option<Elf>) -> LoaderFile {
    let holds = |text: &str| memmem::find(bytes, text.as_bytes()).is_some();
    let variables = LOADER_VARIABLES.into_iter().filter(|name| holds(name));
    LoaderFile {
        path: text_of(path),
        is_ocl_icd: holds(OCL_ICD_VENDOR),
        reads: variables.map(String::from).collect(),
        default_folder: compiled_in_folder(bytes),
        version: elf.and_then(exported_version),
    }
}

fn exported_version(elf: Elf) -> Option<String> {
    let exports = elf.opencl_exports?;
    Some(loader_version(|function| {
        exports.iter().any(|name| name == function.name())
    }))
}

/// The first absolute path in a loader's file that ends in `/etc/OpenCL/vendors`.
///
/// conda's loader has its environment's folder in front of that. Whatever comes after it is left
/// out, since the string does not always end there.
fn compiled_in_folder(bytes: &[u8]) -> Option<String> {
    let position = memmem::find(bytes, SYSTEM_VENDORS.as_bytes())?;
    let prefix = bytes[..position]
        .rsplit(|byte| !byte.is_ascii_graphic())
        .next()?;
    let folder = format!("{}{SYSTEM_VENDORS}", String::from_utf8_lossy(prefix));
    folder.starts_with('/').then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compiled_in_folder_keeps_its_prefix() {
        let folder = |bytes: &str| compiled_in_folder(bytes.as_bytes());
        assert_eq!(folder("/etc/OpenCL/vendors").unwrap(), SYSTEM_VENDORS);
        assert_eq!(
            folder("x\0/opt/conda/etc/OpenCL/vendors/\0").unwrap(),
            "/opt/conda/etc/OpenCL/vendors"
        );
        assert_eq!(folder("\0../etc/OpenCL/vendors\0"), None);
    }
}
