//! Reads files below a root, as a given user would, without letting a link lead outside.
//!
//! Paths are given and returned as the examined program would write them. Only `locate` gives one
//! by which clscope itself can reach the file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

/// What a user wants to do with a file: read, write, or enter a folder.
pub use rustix::fs::Access as Wanted;

use super::permissions;
use crate::host::Surroundings;
use crate::host::budget::Budget;
use crate::report::host::Access;

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;
/// Whatever a file holds beyond this is not read.
const MAX_FILE_BYTES: u64 = 16 << 20;
/// A line of a text is taken apart into words, which need many times its size.
const MAX_LINE_BYTES: usize = 1 << 20;
/// More than a pattern matches on any real machine.
const MAX_MATCHES: usize = 4096;
/// The kernel's work on a path grows with its length, and is this much dearer than reading.
const PATH_BYTE_COST: usize = 8;

/// A machine's files and variables, as a program in some surroundings sees them.
#[derive(Clone, Copy)]
pub struct Root<'a> {
    pub surroundings: &'a Surroundings,
}

/// A path as a report stores it.
pub fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl<'a> Root<'a> {
    pub fn new(surroundings: &'a Surroundings) -> Root<'a> {
        Root { surroundings }
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.surroundings.variable(name)
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variable(name).is_some()
    }

    pub fn budget(&self) -> &'a Budget {
        &self.surroundings.budget
    }

    /// The absolute path of an existing file, without links.
    pub fn resolve(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        if self.surroundings.is_this_machine() {
            std::fs::canonicalize(path)
        } else {
            self.resolve_below_root(path.as_ref())
        }
    }

    /// Follows links one by one, since the kernel would take an absolute one out of the root.
    fn resolve_below_root(&self, path: &Path) -> io::Result<PathBuf> {
        let mut resolved = PathBuf::from("/");
        let mut pending = Vec::new();
        self.add_steps(&self.surroundings.working_folder.join(path), &mut pending)?;
        let mut links_followed = 0;
        while let Some(step) = pending.pop() {
            if step == ".." {
                resolved.pop();
                continue;
            }
            self.check(&self.seen_from_outside(&resolved), Wanted::EXEC_OK)?;
            resolved.push(step);
            let located = self.seen_from_outside(&resolved);
            self.spend_on_path(&resolved)?;
            if !located.symlink_metadata()?.is_symlink() {
                continue;
            }

            links_followed += 1;
            if links_followed > MAX_LINKS {
                return Err(rustix::io::Errno::LOOP.into());
            }
            let target = located.read_link()?;
            if target.is_absolute() {
                resolved = PathBuf::from("/");
            } else {
                resolved.pop();
            }
            self.add_steps(&target, &mut pending)?;
        }
        Ok(resolved)
    }

    /// Puts a path's steps on a stack, with the first on top.
    fn add_steps(&self, path: &Path, pending: &mut Vec<OsString>) -> io::Result<()> {
        self.spend_on_path(path)?;
        pending.extend(steps_of(path).rev());
        Ok(())
    }

    fn spend_on_path(&self, path: &Path) -> io::Result<()> {
        let cost = path.as_os_str().len() * PATH_BYTE_COST;
        self.budget().spend_on_bytes(cost)
    }

    /// Safe only for a path whose folders are no links.
    fn seen_from_outside(&self, resolved: &Path) -> PathBuf {
        let relative = resolved.strip_prefix("/").unwrap_or(resolved);
        self.surroundings.root.join(relative)
    }

    /// The path by which clscope reaches a file. Success does not show that the file exists.
    pub fn locate(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        let path = path.as_ref();
        if self.surroundings.is_this_machine() {
            // The kernel follows the links, at a fraction of the cost of `resolve`.
            return Ok(path.to_owned());
        }
        Ok(self.seen_from_outside(&self.resolve_below_root(path)?))
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        if self.surroundings.is_this_machine() {
            path.as_ref().exists()
        } else {
            self.resolve_below_root(path.as_ref()).is_ok()
        }
    }

    pub fn is_folder(&self, path: impl AsRef<Path>) -> bool {
        self.locate(path).is_ok_and(|located| located.is_dir())
    }

    /// What a link says, whether or not that exists. `None` for anything but a link.
    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        let folder = self.seen_from_outside(&self.resolve(path.parent()?).ok()?);
        folder.join(path.file_name()?).read_link().ok()
    }

    /// Whether the user may use a file in this way and, if not, why.
    pub fn access(&self, path: impl AsRef<Path>, wanted: Wanted) -> Access {
        let path = path.as_ref();
        let checked = self
            .locate(path)
            .and_then(|located| self.check(&located, wanted));
        let Err(error) = checked else {
            return Access::Granted;
        };
        match error.kind() {
            ErrorKind::NotFound if self.link_target(path).is_some() => Access::DanglingLink,
            ErrorKind::NotFound => Access::Missing,
            ErrorKind::PermissionDenied => Access::Denied,
            _ => Access::Failed(error.to_string()),
        }
    }

    /// Fails as the kernel would fail the user.
    fn check(&self, located: &Path, wanted: Wanted) -> io::Result<()> {
        let Some(identity) = &self.surroundings.identity else {
            return Ok(rustix::fs::access(located, wanted)?);
        };
        // An image may be mounted read-only just for this look at it.
        if self.surroundings.is_live_process && permissions::is_read_only(located, wanted) {
            Err(rustix::io::Errno::ROFS.into())
        } else if permissions::allows(identity, located, wanted)? {
            Ok(())
        } else {
            Err(ErrorKind::PermissionDenied.into())
        }
    }

    /// Only a regular file that the user may read. Opening a pipe would wait for ever, and opening
    /// a device may set it going.
    pub fn open(&self, path: impl AsRef<Path>) -> io::Result<File> {
        let located = self.locate(path)?;
        if !located.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        if self.surroundings.identity.is_some() {
            self.check(&located, Wanted::READ_OK)?;
        }
        open_without_waiting(&located)
    }

    /// The start of a file.
    pub fn bytes_up_to(&self, path: impl AsRef<Path>, limit: u64) -> io::Result<Vec<u8>> {
        let file = self.open(path)?;
        let expected = file.metadata()?.len().min(limit);
        let mut bytes = Vec::with_capacity(expected as usize);
        file.take(limit).read_to_end(&mut bytes)?;
        self.budget().spend_on_bytes(bytes.len())?;
        Ok(bytes)
    }

    pub fn bytes(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        self.bytes_up_to(path, MAX_FILE_BYTES)
    }

    /// The whole text or none, since what was cut off would seem not to be there.
    pub fn text(&self, path: impl AsRef<Path>) -> io::Result<String> {
        let bytes = self.bytes_up_to(path, MAX_FILE_BYTES + 1)?;
        let mut line_start = 0;
        let mut line_ends = memchr::memchr_iter(b'\n', &bytes).chain([bytes.len()]);
        let is_too_long = |end| end - std::mem::replace(&mut line_start, end) > MAX_LINE_BYTES;
        if bytes.len() as u64 > MAX_FILE_BYTES || line_ends.any(is_too_long) {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The paths in a folder, unsorted, which is the order in which loaders see them.
    pub fn entries(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let folder = folder.as_ref();
        let mut paths = Vec::new();
        for entry in std::fs::read_dir(self.locate(folder)?)? {
            let path = folder.join(entry?.file_name());
            self.spend_on_path(&path)?;
            paths.push(path);
        }
        Ok(paths)
    }

    /// The existing paths that match a pattern with `*` in any of its parts, sorted.
    pub fn glob(&self, pattern: &str) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::from("/")];
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            let within = found
                .iter()
                .flat_map(|folder| self.matches_in(folder, part));
            found = within.take(MAX_MATCHES + 1).collect();
            if found.len() > MAX_MATCHES {
                self.budget().give_up();
            }
            found.retain(|path| self.spend_on_path(path).is_ok());
        }
        found.retain(|path| self.exists(path));
        found.sort();
        found
    }

    /// The matches of each pattern in turn.
    pub fn glob_all(&self, patterns: &[&str]) -> Vec<PathBuf> {
        patterns
            .iter()
            .flat_map(|pattern| self.glob(pattern))
            .collect()
    }

    /// What one part of a pattern names in a folder. A plain name is not looked for yet.
    fn matches_in(&self, folder: &Path, part: &str) -> Vec<PathBuf> {
        if part.contains('*')
            && let Ok(pattern) = glob::Pattern::new(part)
        {
            let mut entries = self.entries(folder).unwrap_or_default();
            entries.retain(|path| {
                let name = path.file_name().unwrap_or_default();
                pattern.matches(&name.to_string_lossy())
            });
            return entries;
        }
        vec![folder.join(part)]
    }
}

/// Some files of `/proc` look regular, and would make a reader wait for news.
pub fn open_without_waiting(located: &Path) -> io::Result<File> {
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    File::options().read(true).custom_flags(flags).open(located)
}

/// The names and the `..` in a path.
fn steps_of(path: &Path) -> impl DoubleEndedIterator<Item = OsString> {
    path.components()
        .filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir))
        .map(|part| part.as_os_str().to_owned())
}

#[cfg(test)]
mod tests {
    use super::super::testing::Image;
    use super::*;

    #[test]
    fn links_stay_below_the_root() {
        let image = Image::new()
            .file("/etc/passwd", "the image's")
            .link("/a/absolute", "/etc/passwd")
            .link("/a/climbing", "../../../../../../etc/passwd")
            .link("/a/relative", "absolute");
        for link in ["/a/absolute", "/a/climbing", "/a/relative"] {
            assert_eq!(image.root().text(link).unwrap(), "the image's", "{link}");
        }
    }

    #[test]
    fn a_broken_link_is_told_from_a_missing_file_in_an_image_and_on_this_machine() {
        let image = Image::new().link("/dangling", "gone").link("/loop", "loop");
        let own = Surroundings::own();
        let views = [
            (image.root(), Path::new("/")),
            (Root::new(&own), &image.root().surroundings.root),
        ];
        for (root, folder) in views {
            let access = |name| root.access(folder.join(name), Wanted::READ_OK);
            assert_eq!(access("gone"), Access::Missing);
            assert_eq!(access("dangling"), Access::DanglingLink);
            assert!(matches!(access("loop"), Access::Failed(_)));
            assert!(!root.exists(folder.join("dangling")));
        }
    }
}
