//! What a `replay` or a `run` around the examined process has arranged. The user asked for it, and
//! it goes when the program ends, so it is no fault and nothing of it is to be changed.

use std::path::Path;

use super::Case;
use crate::host::nesting::{REPLAY_ICD, is_temporary_icd};

impl Case<'_> {
    /// Whether the loader reads a vendors folder that clscope made.
    pub fn has_temporary_vendors_folder(&self) -> bool {
        self.temporary_icd_files().next().is_some()
    }

    /// Whether the devices are a report's, in place of the machine's.
    pub fn is_replayed(&self) -> bool {
        let mut files = self.temporary_icd_files();
        files.any(|file| file.ends_with(REPLAY_ICD))
    }

    fn temporary_icd_files(&self) -> impl Iterator<Item = &Path> {
        let registrations = self.host().into_iter().flat_map(|host| &host.registrations);
        let files = registrations.map(|registration| Path::new(&registration.source));
        files.filter(|file| is_temporary_icd(file))
    }
}
