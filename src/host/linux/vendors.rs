//! Where each loader looks for drivers, and what it finds there.

use std::path::{Path, PathBuf};

use rustix::fs::Access as Wanted;

use super::libraries::Linker;
use super::root::{Root, text_of};
use crate::host::{
    FILENAMES_VARIABLE, SYSTEM_VENDORS, VENDORS_VARIABLE, loader_names, loader_version,
};
use crate::report::host::{Access, Folder, Ignored, Library, LoaderFile, Registration};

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
const MAX_CONTENT_CHARS: usize = 4096;

pub fn loaders(linker: &Linker) -> Vec<LoaderFile> {
    let mut found: Vec<LoaderFile> = Vec::new();
    for path in loader_names(linker.root.0)
        .iter()
        .flat_map(|name| linker.candidates(name, &[]))
    {
        let Ok(real) = linker.root.resolve(&path) else {
            continue;
        };
        if linker.suits(&real) && !found.iter().any(|known| Path::new(&known.path) == real) {
            found.push(describe_loader(linker, &real));
        }
    }
    found
}

fn describe_loader(linker: &Linker, path: &Path) -> LoaderFile {
    let bytes = linker.root.bytes(path).unwrap_or_default();
    let position = |text: &str| memchr::memmem::find(&bytes, text.as_bytes());
    // conda patches a longer prefix into the string, and what follows the suffix is not always the end.
    let default_folder = position(SYSTEM_VENDORS).map(|at| {
        let start = bytes[..at]
            .iter()
            .rposition(|byte| !byte.is_ascii_graphic())
            .map_or(0, |before| before + 1);
        String::from_utf8_lossy(&bytes[start..at + SYSTEM_VENDORS.len()]).into_owned()
    });
    let exports = linker.read(path, true).and_then(|elf| elf.opencl_exports);
    LoaderFile {
        path: text_of(path),
        is_ocl_icd: position("OCL Icd free software").is_some(),
        reads: LOADER_VARIABLES
            .iter()
            .filter(|name| position(name).is_some())
            .map(|name| name.to_string())
            .collect(),
        default_folder: default_folder.filter(|folder| folder.starts_with('/')),
        version: exports
            .map(|exports| loader_version(|function| exports.iter().any(|name| name == function))),
    }
}

/// Only the libraries' names are filled in. A loader that is not known is taken to read everything.
pub fn registrations(root: Root, loader: Option<&LoaderFile>) -> (Folder, Vec<Registration>) {
    let variable = |name| root.0.variable(name);
    let is_ocl_icd = loader.is_none_or(|loader| loader.is_ocl_icd);
    let moved = variable("OPENCL_VENDOR_PATH").filter(|path| is_ocl_icd && !path.is_empty());
    let default = moved
        .or_else(|| loader?.default_folder.clone())
        .unwrap_or(SYSTEM_VENDORS.into());
    let chosen = variable(VENDORS_VARIABLE).filter(|value| !(is_ocl_icd && value.is_empty()));

    let mut all = Vec::new();
    let unread = loader
        .is_some_and(|loader| !loader.reads(FILENAMES_VARIABLE))
        .then_some(Ignored::UnreadVariable);
    for name in variable(FILENAMES_VARIABLE)
        .unwrap_or_default()
        .split(':')
        .filter(|name| !name.is_empty())
    {
        all.push(Registration {
            ignored: unread,
            ..by_variable(FILENAMES_VARIABLE, name)
        });
    }
    let is_folder = |path: &str| root.locate(path).is_ok_and(|path| path.is_dir());
    let path = chosen.clone().unwrap_or(default.clone());
    let access = if path.is_empty() {
        Access::Missing
    } else {
        root.access(&path, Wanted::READ_OK)
    };
    match chosen.filter(|value| is_ocl_icd && !is_folder(value)) {
        Some(file) if file.ends_with(".icd") => {
            let in_default = Some(Path::new(&default).join(&file))
                .filter(|path| !file.contains('/') && root.exists(path));
            all.push(by_file(root, in_default.unwrap_or(file.into())));
        }
        Some(library) if library.contains(".so") => {
            all.push(by_variable(VENDORS_VARIABLE, &library))
        }
        Some(_) => {}
        None if access == Access::Granted => all.extend(in_folder(root, &path)),
        None => {}
    }
    if root.resolve(&path).ok() != root.resolve(SYSTEM_VENDORS).ok() {
        let shadowed: Vec<_> = in_folder(root, SYSTEM_VENDORS)
            .filter(|system| {
                system.ignored.is_none() && !all.iter().any(|used| used.source == system.source)
            })
            .collect();
        all.extend(shadowed.into_iter().map(|system| Registration {
            ignored: Some(Ignored::OtherFolder),
            ..system
        }));
    }
    (Folder { path, access }, all)
}

fn in_folder<'a>(root: Root<'a>, folder: &str) -> impl Iterator<Item = Registration> + 'a {
    root.entries(folder)
        .unwrap_or_default()
        .into_iter()
        .filter_map(move |path| {
            let name = text_of(&path);
            // What an editor makes of a hand-written name. Other suffixes, such as .disabled, are meant.
            let is_misnamed = [".icd", ".icd.txt"]
                .iter()
                .any(|suffix| name.to_lowercase().ends_with(suffix));
            let ignored = (!name.ends_with(".icd")).then_some(Ignored::WrongSuffix);
            is_misnamed.then(|| Registration {
                ignored,
                ..by_file(root, path)
            })
        })
}

fn named(name: &str) -> Option<Library> {
    (!name.is_empty()).then(|| Library {
        name: name.into(),
        ..Library::default()
    })
}

fn by_variable(variable: &str, library: &str) -> Registration {
    Registration {
        source: variable.into(),
        library: named(library),
        ..Registration::default()
    }
}

fn by_file(root: Root, path: PathBuf) -> Registration {
    let (source, access) = (text_of(&path), root.access(&path, Wanted::READ_OK));
    match root.text(&path) {
        Ok(text) if access == Access::Granted => {
            let content: String = text.chars().take(MAX_CONTENT_CHARS).collect();
            let library = named(content.split(['\n', '\0']).next().unwrap_or_default());
            Registration {
                source,
                access,
                content: Some(content),
                library,
                ignored: None,
            }
        }
        Err(error) if access == Access::Granted => Registration {
            source,
            access: Access::Failed(error.to_string()),
            ..Registration::default()
        },
        _ => Registration {
            source,
            access,
            ..Registration::default()
        },
    }
}

pub fn layers(root: Root) -> Vec<String> {
    let folder = root
        .0
        .variable("OPENCL_LAYER_PATH")
        .unwrap_or("/etc/OpenCL/layers".into());
    let files = root
        .glob(&format!("{folder}/*.lay"))
        .into_iter()
        .filter_map(|file| Some(root.text(file).ok()?.trim().to_owned()));
    let listed = root.0.variable("OPENCL_LAYERS").unwrap_or_default();
    files
        .chain(listed.split(':').map(String::from))
        .filter(|layer| !layer.is_empty())
        .collect()
}
