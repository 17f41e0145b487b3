//! Reads files below a root, as a given user would, without letting a link lead outside.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::Access as Wanted;

use crate::host::surroundings::{Identity, Surroundings};
use crate::report::host::Access;

const MAX_LINKS: usize = 40;
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Root<'a>(pub &'a Surroundings);

pub fn access_of(error: &io::Error) -> Access {
    match error.kind() {
        ErrorKind::NotFound => Access::Missing,
        ErrorKind::PermissionDenied => Access::Denied,
        _ => Access::Failed(error.to_string()),
    }
}

pub fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Root<'_> {
    fn outside(&self, inside: &Path) -> PathBuf {
        self.0.root.join(inside.strip_prefix("/").unwrap_or(inside))
    }

    /// The path inside the root, without links.
    pub fn resolve(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        if self.0.is_this_machine() {
            return std::fs::canonicalize(path);
        }
        let parts = |path: &Path| -> Vec<OsString> {
            let kept = path
                .components()
                .filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir));
            kept.rev().map(|part| part.as_os_str().to_owned()).collect()
        };
        let (mut resolved, mut pending, mut links) = (PathBuf::from("/"), parts(path.as_ref()), 0);
        while let Some(part) = pending.pop() {
            if part == ".." {
                resolved.pop();
                continue;
            }
            self.permit(&self.outside(&resolved), Wanted::EXEC_OK)?;
            resolved.push(part);
            if self.outside(&resolved).symlink_metadata()?.is_symlink() {
                links += 1;
                if links > MAX_LINKS {
                    return Err(rustix::io::Errno::LOOP.into());
                }
                let target = std::fs::read_link(self.outside(&resolved))?;
                resolved = if target.is_absolute() {
                    "/".into()
                } else {
                    resolved.parent().unwrap_or(&resolved).into()
                };
                pending.extend(parts(&target));
            }
        }
        Ok(resolved)
    }

    /// Where clscope finds the file.
    pub fn locate(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        Ok(self.outside(&self.resolve(path)?))
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.resolve(path).is_ok()
    }

    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        std::fs::read_link(self.locate(path.parent()?).ok()?.join(path.file_name()?)).ok()
    }

    fn permit(&self, located: &Path, wanted: Wanted) -> io::Result<()> {
        match &self.0.identity {
            None => Ok(rustix::fs::access(located, wanted)?),
            Some(identity) if allows(identity, located, wanted)? => Ok(()),
            Some(_) => Err(ErrorKind::PermissionDenied.into()),
        }
    }

    pub fn access(&self, path: impl AsRef<Path>, wanted: Wanted) -> Access {
        match self
            .locate(&path)
            .and_then(|located| self.permit(&located, wanted))
        {
            Ok(()) => Access::Granted,
            Err(error)
                if error.kind() == ErrorKind::NotFound
                    && self.link_target(path.as_ref()).is_some() =>
            {
                Access::DanglingLink
            }
            Err(error) => access_of(&error),
        }
    }

    /// Only regular files: opening a pipe would wait for ever.
    pub fn open(&self, path: impl AsRef<Path>) -> io::Result<std::fs::File> {
        let located = self.locate(path)?;
        if located.is_file() {
            std::fs::File::open(located)
        } else {
            Err(io::Error::other("not a regular file"))
        }
    }

    pub fn bytes(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path)?
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn text(&self, path: impl AsRef<Path>) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(path)?).into_owned())
    }

    /// In the order that loaders see them.
    pub fn entries(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let entries = std::fs::read_dir(self.locate(&folder)?)?;
        entries
            .map(|entry| Ok(folder.as_ref().join(entry?.file_name())))
            .collect()
    }

    /// Sorted paths that match a pattern with `*` in any of its parts.
    pub fn glob(&self, pattern: &str) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::from("/")];
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            found = match glob::Pattern::new(part).ok().filter(|_| part.contains('*')) {
                None => found.into_iter().map(|folder| folder.join(part)).collect(),
                Some(part) => {
                    let entries = found
                        .iter()
                        .flat_map(|folder| self.entries(folder).unwrap_or_default());
                    entries
                        .filter(|path| {
                            path.file_name()
                                .is_some_and(|name| part.matches(&name.to_string_lossy()))
                        })
                        .collect()
                }
            };
        }
        found.retain(|path| self.exists(path));
        found.sort();
        found
    }
}

/// The kernel's verdict for another user: the mode, then the access list that logind puts on device nodes.
fn allows(identity: &Identity, path: &Path, wanted: Wanted) -> io::Result<bool> {
    const NAMED_USER: u16 = 2;
    const OWNING_GROUP: u16 = 4;
    const NAMED_GROUP: u16 = 8;
    let file = path.metadata()?;
    #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
    let grants = |bits: u32| bits & wanted.bits() as u32 == wanted.bits() as u32;
    let is_member = |group| identity.group == group || identity.groups.contains(&group);
    if identity.user == 0 || identity.user == file.uid() {
        return Ok(identity.user == 0 || grants(file.mode() >> 6));
    }
    let mut list = [0; 1024];
    let length = rustix::fs::getxattr(path, "system.posix_acl_access", &mut list[..]).unwrap_or(0);
    let mut entries = list[..length]
        .get(4..)
        .unwrap_or_default()
        .chunks_exact(8)
        .peekable();
    if entries.peek().is_none() {
        return Ok(grants(if is_member(file.gid()) {
            file.mode() >> 3
        } else {
            file.mode()
        }));
    }
    let granted = entries.any(|entry| {
        let id = u32::from_le_bytes([entry[4], entry[5], entry[6], entry[7]]);
        let applies = match u16::from_le_bytes([entry[0], entry[1]]) {
            NAMED_USER => id == identity.user,
            OWNING_GROUP => is_member(file.gid()),
            NAMED_GROUP => is_member(id),
            _ => false,
        };
        applies && grants(u32::from(entry[2]) & file.mode() >> 3)
    });
    Ok(granted || grants(file.mode()))
}
