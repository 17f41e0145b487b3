//! Finds libraries as the dynamic linker does.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rustix::fs::Access as Wanted;

use super::elf::{self, Elf};
use super::root::{Root, text_of};
use crate::report::host::{Access, Library, Role};

/// Where vendors install outside the linker's reach.
const VENDOR_FOLDERS: [&str; 13] = [
    "/opt/rocm*/lib",
    "/opt/rocm*/opencl/lib",
    "/opt/rocm*/opencl/lib/x86_64",
    "/opt/amdgpu-pro/lib*",
    "/opt/amdgpu-pro/lib/*-linux-gnu",
    "/opt/intel/*/lib*",
    "/opt/intel/oneapi/compiler/*/lib",
    "/usr/lib*/intel-opencl",
    "/usr/lib/*-linux-gnu/intel-opencl",
    "/usr/local/lib/intel-opencl",
    "/usr/local/nvidia/lib64",
    "/usr/lib/*-linux-gnu/nvidia/current",
    "/vendor/lib64",
];
/// Whatever runs at all has these; an image under construction may lack them yet.
const BASE_SYSTEM: [&str; 7] = [
    "libc.so",
    "libm.so",
    "libdl.so",
    "libpthread.so",
    "librt.so",
    "libgcc_s.so",
    "ld-linux",
];

pub struct Linker<'a> {
    pub root: Root<'a>,
    pub architecture: String,
    variable_path: Vec<PathBuf>,
    cache: Vec<(String, PathBuf)>,
    system_path: Vec<PathBuf>,
    configured_path: Vec<PathBuf>,
}

impl<'a> Linker<'a> {
    pub fn new(root: Root<'a>) -> Linker<'a> {
        let of_image = || {
            ["/bin/sh", "/usr/bin/env"]
                .iter()
                .find_map(|program| elf::read(root.open(program).ok()?, false))
        };
        let image = if root.0.is_this_machine() {
            None
        } else {
            of_image()
        };
        let architecture = image.map_or(std::env::consts::ARCH.into(), |program| {
            program.architecture
        });
        let variable = root.0.variable("LD_LIBRARY_PATH").unwrap_or_default();
        let cache = root
            .bytes("/etc/ld.so.cache")
            .ok()
            .and_then(|bytes| parse_cache(&bytes));
        let configuration = root
            .glob("/etc/ld.so.conf.d/*.conf")
            .into_iter()
            .chain(["/etc/ld.so.conf".into()]);
        let lines: String = configuration
            .filter_map(|file| Some(root.text(file).ok()? + "\n"))
            .collect();
        let configured_path: Vec<_> = lines
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with('/'))
            .map(PathBuf::from)
            .collect();
        // An image without a cache is judged by what `ldconfig` would put into one.
        let mut system_path = if cache.is_none() {
            configured_path.clone()
        } else {
            Vec::new()
        };
        system_path.extend(
            ["/lib/*-linux-*", "/usr/lib/*-linux-*"]
                .iter()
                .flat_map(|pattern| root.glob(pattern)),
        );
        system_path.extend(["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(PathBuf::from));
        let variable_path = variable
            .split([':', ';'])
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from)
            .collect();
        Linker {
            root,
            architecture,
            variable_path,
            cache: cache.unwrap_or_default(),
            system_path,
            configured_path,
        }
    }

    /// Every file that the name could lead to, in the linker's order.
    pub fn candidates(&self, name: &str, own_path: &[PathBuf]) -> Vec<PathBuf> {
        if name.contains('/') {
            return vec![name.into()];
        }
        let cached = self
            .cache
            .iter()
            .filter(|(key, _)| key == name)
            .map(|(_, path)| path.clone());
        let within = |folder: &PathBuf| folder.join(name);
        let all = self
            .variable_path
            .iter()
            .chain(own_path)
            .map(within)
            .chain(cached)
            .chain(self.system_path.iter().map(within));
        all.filter(|path| self.root.exists(path)).collect()
    }

    pub fn read(&self, path: &Path, with_exports: bool) -> Option<Elf> {
        elf::read(self.root.open(path).ok()?, with_exports)
    }

    pub fn suits(&self, path: &Path) -> bool {
        self.read(path, false)
            .is_none_or(|elf| elf.architecture == self.architecture)
    }

    /// The first candidate of the right architecture, else the first.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let candidates = self.candidates(name, &[]);
        candidates
            .iter()
            .find(|path| candidates.len() == 1 || self.suits(path))
            .or(candidates.first())
            .cloned()
    }

    /// Libraries in the linker's reach whose names start so.
    pub fn starting_with(&self, start: &str) -> Vec<PathBuf> {
        let cached = self
            .cache
            .iter()
            .filter(|(key, _)| key.starts_with(start))
            .map(|(_, path)| path.clone());
        let folders = self
            .variable_path
            .iter()
            .chain(self.system_path.iter().filter(|_| self.cache.is_empty()));
        let listed =
            folders.flat_map(|folder| self.root.glob(&format!("{}/{start}*", folder.display())));
        listed
            .chain(cached)
            .filter(|path| self.root.exists(path))
            .collect()
    }

    /// A copy that the linker would not find.
    pub fn elsewhere(&self, file_name: &str) -> Option<PathBuf> {
        let folders = VENDOR_FOLDERS
            .iter()
            .flat_map(|pattern| self.root.glob(pattern))
            .chain(self.configured_path.clone());
        let conda = self
            .root
            .0
            .variable("CONDA_PREFIX")
            .map(|prefix| Path::new(&prefix).join("lib"));
        folders
            .chain(conda)
            .map(|folder| folder.join(file_name))
            .find(|path| self.root.exists(path) && self.suits(path))
    }

    /// `deep` also reads the symbols and follows the dependencies, which takes some milliseconds.
    pub fn examine(&self, name: &str, deep: bool) -> Library {
        let found = self.find(name);
        let access = found.as_ref().map_or(Access::Missing, |path| {
            self.root.access(path, Wanted::READ_OK)
        });
        let mut library = Library {
            name: name.into(),
            access,
            ..Library::default()
        };
        library.path = found
            .as_ref()
            .and_then(|path| self.root.resolve(path).ok())
            .map(|path| text_of(&path));
        let file_name = name.rsplit('/').next().unwrap_or(name);
        match (&library.access, found) {
            (Access::Missing | Access::DanglingLink, _) if !file_name.is_empty() => {
                let copy = self
                    .find(file_name)
                    .filter(|path| self.root.exists(path))
                    .or_else(|| self.elsewhere(file_name));
                library.found_at = copy.map(|path| text_of(&path));
            }
            (Access::Granted, Some(path)) => match self.read(&path, deep) {
                None => library.role = Some(Role::NoLibrary),
                Some(elf) => {
                    let real_name = library
                        .path
                        .as_deref()
                        .and_then(|path| path.rsplit('/').next())
                        .unwrap_or(file_name);
                    library.role = elf
                        .opencl_exports
                        .as_deref()
                        .and_then(|exports| role(real_name, exports, &elf.needed));
                    if deep && elf.architecture == self.architecture {
                        self.follow(
                            &path,
                            &elf,
                            &[],
                            &mut HashSet::new(),
                            &mut library.missing_dependencies,
                        );
                    }
                    library.architecture = Some(elf.architecture);
                }
            },
            _ => {}
        }
        library
    }

    fn follow(
        &self,
        path: &Path,
        elf: &Elf,
        inherited: &[PathBuf],
        seen: &mut HashSet<String>,
        missing: &mut Vec<String>,
    ) {
        let origin = text_of(path.parent().unwrap_or(path));
        let expand = |folder: &String| {
            PathBuf::from(
                folder
                    .replace("${ORIGIN}", &origin)
                    .replace("$ORIGIN", &origin),
            )
        };
        // Passing a RUNPATH on, which the linker does not, errs towards finding nothing missing.
        let own_path: Vec<_> = elf
            .search_path
            .iter()
            .map(expand)
            .chain(inherited.iter().cloned())
            .collect();
        let is_base = |name: &&String| BASE_SYSTEM.iter().any(|base| name.starts_with(base));
        let fresh: Vec<_> = elf
            .needed
            .iter()
            .filter(|name| !is_base(name) && seen.insert(name.to_string()))
            .collect();
        for name in fresh {
            let mut candidates = self
                .candidates(name, &own_path)
                .into_iter()
                .filter(|path| self.root.exists(path));
            let suitable = |path: PathBuf| {
                let elf = self.read(&path, false);
                elf.as_ref()
                    .is_none_or(|elf| elf.architecture == self.architecture)
                    .then_some((path, elf))
            };
            match candidates.find_map(suitable) {
                Some((path, Some(elf))) => self.follow(&path, &elf, &own_path, seen, missing),
                Some((_, None)) => {}
                None => missing.push(name.clone()),
            }
        }
    }
}

fn role(file_name: &str, exports: &[String], needed: &[String]) -> Option<Role> {
    let has = |function: &str| exports.iter().any(|name| name == function);
    if has("clGetPlatformIDs")
        && crate::host::is_loader_name(file_name)
        && !has("clIcdGetPlatformIDsKHR")
    {
        Some(Role::Loader)
    } else if has("clGetExtensionFunctionAddress") || has("clIcdGetPlatformIDsKHR") {
        Some(Role::Driver)
    } else {
        // `dlsym` also searches a library's dependencies, so a thin wrapper may be a driver after all.
        needed
            .iter()
            .all(|name| BASE_SYSTEM.iter().any(|base| name.starts_with(base)))
            .then_some(Role::OtherLibrary)
    }
}

/// glibc's format: a 48-byte header with the count at 20, then 24-byte entries with the offsets of name and path.
fn parse_cache(bytes: &[u8]) -> Option<Vec<(String, PathBuf)>> {
    let bytes = &bytes[memchr::memmem::find(bytes, b"glibc-ld.so.cache1.1")?..];
    let word =
        |at: usize| Some(u32::from_ne_bytes(bytes.get(at..at + 4)?.try_into().ok()?) as usize);
    let text = |at: usize| {
        Some(
            std::ffi::CStr::from_bytes_until_nul(bytes.get(word(at)?..)?)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    };
    (0..word(20)?)
        .map(|index| Some((text(52 + 24 * index)?, text(56 + 24 * index)?.into())))
        .collect()
}
