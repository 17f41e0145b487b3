//! Saves a launch with its source and data, so that `check --launch` repeats it.
//!
//! Buffers are saved whole up to a limit. Of larger ones, only what the executed groups have read
//! is kept, and the file names those groups. Executed again, they read the same bytes.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::file::{self, LaunchFile};
use super::fit::number_type;
use super::{ByteRanges, Contents, Launch};
use crate::files::cannot_write;
use crate::kernel::build::Compiled;
use crate::text::{prefix, units};

/// The most that one launch saves without having read it.
const WHOLE_BYTES: u64 = 64 << 20;
/// Leaves room for the endings, within any system's limit for a name.
const MAX_STEM_BYTES: usize = 100;

/// Watches a launch being executed, for what would have to be saved.
pub struct Recorder {
    /// By storage.
    contents: Vec<Arc<Recorded>>,
    /// In the order of their execution.
    groups: Mutex<Vec<Range<u64>>>,
}

/// A launch that was saved.
pub struct Saved {
    /// The command that repeats it, without `clscope`.
    pub words: Vec<String>,
    /// A sentence on what was left out, if anything was.
    pub caveat: Option<String>,
}

/// Contents that remember which bytes were asked for.
struct Recorded {
    original: Arc<dyn Contents>,
    read: Mutex<ByteRanges>,
}

impl Contents for Recorded {
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.original.read(offset, into)?;
        if !into.is_empty() {
            let mut read = self.read.lock().expect("no reader panics");
            read.insert(offset..offset + into.len() as u64);
        }
        Ok(())
    }
}

impl Recorder {
    /// Must come before the launch is executed.
    pub fn attach(launch: &mut Launch) -> Recorder {
        let mut contents = Vec::new();
        for storage in &mut launch.storages {
            let recorded = Arc::new(Recorded {
                original: storage.contents.clone(),
                read: Mutex::default(),
            });
            storage.contents = recorded.clone();
            contents.push(recorded);
        }
        let groups = Mutex::default();
        Recorder { contents, groups }
    }

    /// The group is about to be executed, for the first time.
    pub fn note_group(&self, number: u64) {
        let mut groups = self.groups.lock().expect("no worker panics");
        match groups.last_mut() {
            Some(last) if last.end == number => last.end += 1,
            _ => groups.push(number..number + 1),
        }
    }

    /// Writes `NAME.cl`, `NAME.json` and their companions, with a number after a name that is
    /// taken. The launch's contents must still be as they were when it began.
    pub fn save(
        &self,
        folder: &Path,
        name: &str,
        compiled: &Compiled,
        launch: &Launch,
    ) -> Result<Saved> {
        let signature = compiled.signature(&launch.kernel);
        let signature = signature.context("the program lacks the launch's kernel")?;
        let stem = claim_stem(folder, name).with_context(|| cannot_write(folder))?;
        let (source, build) = compiled.build().save(folder, &stem, &launch.kernel)?;

        let mut file = self.describe(launch, WHOLE_BYTES);
        file.value_types = signature.parameters.iter().map(number_type).collect();
        file.build = Some(build);
        let path = folder.join(format!("{stem}.json"));
        file::write(&path, &file)?;

        let [source, path] = [source, path].map(|path| path.to_string_lossy().into_owned());
        Ok(Saved {
            words: vec!["check".into(), source, "--launch".into(), path],
            caveat: caveat(&file),
        })
    }

    /// Keeps whole storages, the smallest first, as long as they fit into `room`.
    fn describe(&self, launch: &Launch, mut room: u64) -> LaunchFile {
        let mut by_size: Vec<_> = launch.storages.iter().enumerate().collect();
        by_size.sort_by_key(|(_, storage)| storage.size);
        let mut missing = vec![ByteRanges::new(); by_size.len()];
        for (index, storage) in by_size {
            if let Some(left) = room.checked_sub(storage.size) {
                room = left;
                continue;
            }
            let read = self.contents[index].read.lock().expect("no reader panics");
            missing[index] = read.gaps(&(0..storage.size)).collect();
        }

        let groups = self.groups.lock().expect("no worker panics").clone();
        let lacks_data = missing.iter().any(|bytes| !bytes.is_empty());
        let mut file = LaunchFile {
            launch: launch.clone(),
            value_types: vec![None; launch.arguments.len()],
            missing,
            only_groups: Some(groups),
            build: None,
        };
        let was_sampled = (1..launch.grid.groups()).contains(&file.group_count());
        if !(was_sampled && lacks_data) {
            file.only_groups = None;
        }
        file
    }
}

fn caveat(file: &LaunchFile) -> Option<String> {
    if file.missing.iter().all(ByteRanges::is_empty) {
        return None;
    }
    let limit = units::bytes(WHOLE_BYTES);
    let mut sentence =
        format!("Its buffers hold over {limit}, so only the parts that were read are saved");
    if file.only_groups.is_some() {
        let (sampled, all) = (file.group_count(), file.launch.grid.groups());
        sentence += &format!(", and the command executes the same {sampled} of its {all} groups");
    }
    Some(sentence + ".")
}

/// A name that no file in the folder begins with. Its source file is made at once, so that no other
/// thread or process takes the same.
fn claim_stem(folder: &Path, name: &str) -> io::Result<String> {
    fs::create_dir_all(folder)?;
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let plain = prefix(&plain, MAX_STEM_BYTES);
    let mut taken = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        taken.extend(name.split('.').next().map(str::to_owned));
    }

    let mut stem = plain.to_owned();
    for next in 2.. {
        if !taken.contains(&stem) {
            match File::create_new(folder.join(format!("{stem}.cl"))) {
                Ok(_) => break,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        stem = format!("{plain}-{next}");
    }
    Ok(stem)
}
