//! A folder that stands for a machine, for the tests of the modules beside this one.

use std::path::PathBuf;

use super::root::Root;
use crate::host::Surroundings;

pub struct Image {
    folder: tempfile::TempDir,
    surroundings: Surroundings,
}

impl Image {
    pub fn new() -> Image {
        let folder = tempfile::tempdir().unwrap();
        let surroundings = Surroundings::below(folder.path()).unwrap();
        Image {
            folder,
            surroundings,
        }
    }

    pub fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Image {
        std::fs::write(self.make_room_for(path), contents).unwrap();
        self
    }

    pub fn link(self, path: &str, target: &str) -> Image {
        std::os::unix::fs::symlink(target, self.make_room_for(path)).unwrap();
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Image {
        self.surroundings.set_variable(name, Some(value.into()));
        self
    }

    pub fn root(&self) -> Root<'_> {
        Root::new(&self.surroundings)
    }

    fn make_room_for(&self, path: &str) -> PathBuf {
        let path = self.folder.path().join(path.trim_start_matches('/'));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}
