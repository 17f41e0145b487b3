//! Where a loader looks for drivers and layers, and what it finds there.
//!
//! ocl-icd and Khronos's loader read the same variables differently, and each is followed here.
//! What a loader passes over is listed too, with the reason, since that is often the fault.

use std::io;
use std::path::{Path, PathBuf};

use super::root::{Root, Wanted, text_of};
use crate::host::{FILENAMES_VARIABLE, SYSTEM_VENDORS, VENDORS_VARIABLE};
use crate::report::host::{Access, Folder, Ignored, Library, LoaderFile, Registration};

const SYSTEM_LAYERS: &str = "/etc/OpenCL/layers";
/// How much of an `.icd` file goes into a report.
const MAX_CONTENT_BYTES: u64 = 4096;

/// The drivers that are registered, as one loader sees them.
pub struct Vendors {
    /// Where the loader looks.
    pub folder: Folder,
    /// Of each one's library, only the name is filled in.
    pub registrations: Vec<Registration>,
}

/// A loader that is not known is taken to behave as ocl-icd, and to read every variable.
pub fn read(root: Root, loader: Option<&LoaderFile>) -> Vendors {
    let is_ocl_icd = loader.is_none_or(|loader| loader.is_ocl_icd);
    let default_folder = default_folder(root, loader, is_ocl_icd);
    let chosen = match root.variable(VENDORS_VARIABLE) {
        // Only ocl-icd takes an empty value for none.
        Some(value) if is_ocl_icd && value.is_empty() => None,
        value => value,
    };
    let path = chosen.as_ref().unwrap_or(&default_folder).clone();
    let access = if path.is_empty() {
        Access::Missing
    } else {
        root.access(&path, Wanted::READ_OK)
    };

    let mut registrations = listed_in_variable(root, loader);
    if is_ocl_icd && chosen.is_some() && !root.is_folder(&path) {
        if let Some(only) = single_driver(root, &path, &default_folder) {
            registrations.push(only);
        }
    } else if access == Access::Granted {
        registrations.extend(in_folder(root, &path));
    }
    if root.resolve(&path).ok() != root.resolve(SYSTEM_VENDORS).ok() {
        let passed_over = passed_over_in_system_folder(root, &registrations);
        registrations.extend(passed_over);
    }
    Vendors {
        folder: Folder { path, access },
        registrations,
    }
}

/// The layers that are registered by a file or named in a variable.
pub fn layers(root: Root) -> Vec<String> {
    let folder = root
        .variable("OPENCL_LAYER_PATH")
        .unwrap_or(SYSTEM_LAYERS.into());
    let mut layers = Vec::new();
    for file in root.glob(&format!("{folder}/*.lay")) {
        if let Ok(library) = start_of(root, &file) {
            layers.push(library.trim().to_owned());
        }
    }
    let listed = root.variable("OPENCL_LAYERS").unwrap_or_default();
    layers.extend(items_of(root, &listed).map(String::from));
    layers.retain(|layer| !layer.is_empty());
    layers
}

/// As much of a file that names a library as goes into a report.
fn start_of(root: Root, file: &Path) -> io::Result<String> {
    let bytes = root.bytes_up_to(file, MAX_CONTENT_BYTES)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The libraries in a variable's list.
fn items_of<'a>(root: Root<'a>, list: &'a str) -> impl Iterator<Item = &'a str> {
    let names = list.split(':').filter(|name| !name.is_empty());
    names.take_while(move |_| root.budget().spend_on_item().is_ok())
}

/// Where the loader looks unless `OCL_ICD_VENDORS` is set.
fn default_folder(root: Root, loader: Option<&LoaderFile>, is_ocl_icd: bool) -> String {
    if is_ocl_icd
        && let Some(folder) = root.variable("OPENCL_VENDOR_PATH")
        && !folder.is_empty()
    {
        return folder;
    }
    let compiled_in = loader.and_then(|loader| loader.default_folder.as_deref());
    compiled_in.unwrap_or(SYSTEM_VENDORS).to_owned()
}

/// The libraries in `OCL_ICD_FILENAMES`.
fn listed_in_variable(root: Root, loader: Option<&LoaderFile>) -> Vec<Registration> {
    let ignored = match loader {
        Some(loader) if !loader.reads(FILENAMES_VARIABLE) => Some(Ignored::UnreadVariable),
        _ => None,
    };
    let list = root.variable(FILENAMES_VARIABLE).unwrap_or_default();
    let mut registrations = Vec::new();
    for name in items_of(root, &list) {
        registrations.push(Registration {
            ignored,
            ..by_variable(FILENAMES_VARIABLE, name)
        });
    }
    registrations
}

/// What ocl-icd makes of an `OCL_ICD_VENDORS` that is no folder: one `.icd` file, or one library.
fn single_driver(root: Root, value: &str, default_folder: &str) -> Option<Registration> {
    if value.ends_with(".icd") {
        let in_default_folder = Path::new(default_folder).join(value);
        let file = if !value.contains('/') && root.exists(&in_default_folder) {
            in_default_folder
        } else {
            PathBuf::from(value)
        };
        Some(by_file(root, &file))
    } else if value.contains(".so") {
        Some(by_variable(VENDORS_VARIABLE, value))
    } else {
        None
    }
}

/// The drivers that a loader would have had, had it looked in the system's folder.
fn passed_over_in_system_folder(root: Root, found: &[Registration]) -> Vec<Registration> {
    let mut passed_over = Vec::new();
    for mut registration in in_folder(root, SYSTEM_VENDORS) {
        let is_found = found
            .iter()
            .any(|other| other.source == registration.source);
        if registration.ignored.is_none() && !is_found {
            registration.ignored = Some(Ignored::OtherFolder);
            passed_over.push(registration);
        }
    }
    passed_over
}

/// A folder's `.icd` files, and those that were meant to be such.
fn in_folder(root: Root, folder: &str) -> Vec<Registration> {
    let mut registrations = Vec::new();
    for path in root.entries(folder).unwrap_or_default() {
        let name = text_of(&path);
        let ignored = if name.ends_with(".icd") {
            None
        } else if is_misnamed(&name) {
            Some(Ignored::WrongSuffix)
        } else {
            continue;
        };
        if root.budget().spend_on_item().is_err() {
            break;
        }
        registrations.push(Registration {
            ignored,
            ..by_file(root, &path)
        });
    }
    registrations
}

/// Capitals are a slip, and `.txt` is an editor's doing. Other suffixes, such as `.disabled`, are
/// there on purpose.
fn is_misnamed(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".icd") || name.ends_with(".icd.txt")
}

fn by_variable(variable: &str, library: &str) -> Registration {
    Registration {
        source: variable.into(),
        library: library_named(library),
        ..Registration::default()
    }
}

fn by_file(root: Root, icd_file: &Path) -> Registration {
    let mut registration = Registration {
        source: text_of(icd_file),
        access: root.access(icd_file, Wanted::READ_OK),
        ..Registration::default()
    };
    if registration.access != Access::Granted {
        return registration;
    }
    match start_of(root, icd_file) {
        Ok(content) => {
            // Loaders trim nothing: a space or a carriage return is part of the name.
            let first_line = content.split(['\n', '\0']).next().unwrap_or_default();
            registration.library = library_named(first_line);
            registration.content = Some(content);
        }
        Err(error) => registration.access = Access::Failed(error.to_string()),
    }
    registration
}

fn library_named(name: &str) -> Option<Library> {
    if name.is_empty() {
        return None;
    }
    Some(Library {
        name: name.into(),
        ..Library::default()
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::Image;
    use super::*;

    fn two_drivers() -> Image {
        Image::new()
            .file("/etc/OpenCL/vendors/a.icd", "liba.so\n")
            .file("/etc/OpenCL/vendors/b.icd", "libb.so\n")
    }

    /// Each library's name, with the reason why the loader ignores it.
    fn seen_by(loader: Option<&LoaderFile>, image: &Image) -> Vec<String> {
        let mut seen = Vec::new();
        for registration in read(image.root(), loader).registrations {
            let name = registration.library.unwrap().name;
            seen.push(match registration.ignored {
                Some(reason) => format!("{name} {reason:?}"),
                None => name,
            });
        }
        seen.sort();
        seen
    }

    #[test]
    fn only_ocl_icd_takes_one_file_for_the_folder() {
        let image = two_drivers().variable(VENDORS_VARIABLE, "a.icd");
        assert_eq!(seen_by(None, &image), ["liba.so", "libb.so OtherFolder"]);

        let khronos = LoaderFile::default();
        assert_eq!(
            seen_by(Some(&khronos), &image),
            ["liba.so OtherFolder", "libb.so OtherFolder"]
        );
    }

    #[test]
    fn a_slip_in_the_suffix_is_listed_and_a_disabled_file_is_not() {
        let image = Image::new()
            .file("/etc/OpenCL/vendors/a.ICD", "liba.so\n")
            .file("/etc/OpenCL/vendors/b.icd.txt", "libb.so\n")
            .file("/etc/OpenCL/vendors/c.icd.disabled", "libc.so\n");
        assert_eq!(
            seen_by(None, &image),
            ["liba.so WrongSuffix", "libb.so WrongSuffix"]
        );
    }
}
