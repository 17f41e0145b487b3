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
use crate::host::{FILENAMES_VARIABLE, VENDORS_VARIABLE, loader_names, loader_version};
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
/// What nearly every build has in the name of its vendors folder.
const USUAL_FOLDER: &str = "OpenCL/vendors";
/// No file can be opened by a longer path.
const MAX_PATH_BYTES: usize = 4096;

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
            if linker.suits(elf.as_ref()) && linker.root.budget().spend_on_item().is_ok() {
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
    Some(loader_version(|function| exports.contains(function.name())))
}

/// The vendors folder, which can be anything at build time: conda has its environment's folder in
/// front of the usual one, and Flatpak has `GL/OpenCL/vendors` among its libraries.
fn compiled_in_folder(bytes: &[u8]) -> Option<String> {
    let usual = match memmem::find(bytes, USUAL_FOLDER.as_bytes()) {
        Some(position) => path_around(bytes, position),
        None => None,
    };
    let folder = usual.or_else(|| folder_beside_variable(bytes))?;
    // NVIDIA's loader has the slash that joins a file's name to it.
    Some(folder.trim_end_matches('/').to_owned())
}

/// One function uses both the variable and the folder, so their strings lie close together.
fn folder_beside_variable(bytes: &[u8]) -> Option<&str> {
    let variable = memmem::find(bytes, VENDORS_VARIABLE.as_bytes())?;
    let start = variable.saturating_sub(MAX_PATH_BYTES);
    let nearby = &bytes[start..bytes.len().min(variable + MAX_PATH_BYTES)];
    let slashes = memmem::find_iter(nearby, b"\0/").map(|nul| start + nul + 1);
    let mut slashes: Vec<usize> = slashes.collect();
    slashes.sort_by_key(|slash| slash.abs_diff(variable));
    let mut paths = slashes.into_iter().filter_map(|at| path_around(bytes, at));
    paths.find(|path| may_be_vendors_folder(path))
}

/// A loader also holds its layers' folder, formats, and the names of its source files.
fn may_be_vendors_folder(path: &str) -> bool {
    let name = path
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(path);
    let is_other = name.contains("layer") || name.ends_with(".c") || name.contains(".so");
    path.matches('/').count() > 1 && !path.contains(['%', ':']) && !is_other
}

/// The string that has a byte at this position, if it is an absolute path.
fn path_around(bytes: &[u8], position: usize) -> Option<&str> {
    let (before, after) = bytes.split_at(position);
    let length = |side: &mut dyn Iterator<Item = &u8>| {
        let within_reach = side.take(MAX_PATH_BYTES);
        within_reach.take_while(|b| !b.is_ascii_control()).count()
    };
    let start = position - length(&mut before.iter().rev());
    let end = position + length(&mut after.iter());
    // Other data may come straight before a string, and is seldom text.
    let text = bytes[start..end].utf8_chunks().last()?.valid();
    text.starts_with('/').then_some(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn folder(bytes: &str) -> Option<String> {
        compiled_in_folder(bytes.as_bytes())
    }

    #[test]
    fn the_compiled_in_folder_is_read_whole() {
        for path in [
            "/etc/OpenCL/vendors",
            "/opt/conda/etc/OpenCL/vendors",
            "/home/José M/env/etc/OpenCL/vendors",
            "/usr/share/OpenCL/vendors",
            "/usr/lib/x86_64-linux-gnu/GL/OpenCL/vendors",
            "/etc/OpenCL/vendors.d",
        ] {
            assert_eq!(folder(&format!("x\0{path}/\0y")).unwrap(), path);
        }
        assert_eq!(folder("\0../etc/OpenCL/vendors\0"), None);
    }

    #[test]
    fn a_folder_of_any_name_is_told_from_other_paths() {
        let others = "\0/src/loader.c\0%s/%s\0/etc/OpenCL/layers\0OCL_ICD_VENDORS\0/%s/x\0";
        assert_eq!(folder(others), None);
        assert_eq!(folder(&format!("\0/srv/cl{others}")).unwrap(), "/srv/cl");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_folder_is_found_amid_any_bytes(
            before in prop::collection::vec(any::<u8>(), 0..64),
            after in prop::collection::vec(any::<u8>(), 0..64),
            prefix in "(/[a-zé ]{1,8}){0,4}",
        ) {
            let path = format!("{prefix}/OpenCL/vendors");
            let bytes = [&before[..], b"\0", path.as_bytes(), b"\0", &after[..]].concat();
            prop_assert_eq!(compiled_in_folder(&bytes), Some(path));
        }
    }
}
