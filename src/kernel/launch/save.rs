//! Saves a launch with its source and data, so that `check --launch` repeats it.
//!
//! Buffers are saved whole up to a limit. Of larger ones, only what the executed groups have read
//! is kept, and the file names those groups. Executed again, they read the same bytes.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::file::{self, LaunchFile};
use super::fit::number_type;
use super::{ByteRanges, Contents, Launch};
use crate::files::cannot_write;
use crate::kernel::build::Compiled;
use crate::kernel::execute::GroupList;
use crate::text::{prefix, units};

/// The most that one launch saves without having read it.
const WHOLE_BYTES: u64 = 64 << 20;
/// Leaves room for the endings, within any system's limit for a name.
const MAX_STEM_BYTES: usize = 100;
/// Those of the files that are written. The watched program may put others into the same folder.
const ENDINGS: [&str; 7] = ["cl", "json", "bin", "ranges", "unset", "missing", "groups"];

/// Watches a launch being executed, for what would have to be saved.
pub struct Recorder {
    /// By storage.
    contents: Vec<Arc<Recorded>>,
    /// In the order of their execution.
    groups: Mutex<GroupList>,
}

/// A launch that was saved.
pub struct Saved {
    /// The command that repeats it, without `clscope`.
    pub words: Vec<String>,
    /// A sentence on what was left out, if anything was.
    pub caveat: Option<String>,
    place: Place,
}

/// The files of one launch: all those in the folder whose names begin with the stem and a dot.
struct Place {
    folder: PathBuf,
    stem: String,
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
        self.groups.lock().expect("no worker panics").push(number);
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
        let mut file = self.describe(launch, WHOLE_BYTES);
        file.value_types = signature.parameters.iter().map(number_type).collect();

        let place = Place::claim(folder, name).with_context(|| cannot_write(folder))?;
        let written = place.write(compiled, &mut file);
        let paths = written.inspect_err(|_| place.clear())?;
        let [source, path] = paths.map(|path| path.to_string_lossy().into_owned());
        Ok(Saved {
            words: vec!["check".into(), source, "--launch".into(), path],
            caveat: caveat(&file),
            place,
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

        let GroupList(groups) = self.groups.lock().expect("no worker panics").clone();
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

impl Saved {
    /// Removes its files again, as far as that can be done.
    pub fn discard(self) {
        self.place.clear();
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

impl Place {
    /// Finds a stem that no file has. The source file is made at once, so that no other thread or
    /// process takes the same.
    fn claim(folder: &Path, name: &str) -> io::Result<Place> {
        fs::create_dir_all(folder)?;
        let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let plain = prefix(&plain, MAX_STEM_BYTES);
        // Some file systems do not tell the cases apart.
        let stems = fs::read_dir(folder)?.flatten().map(|it| stem_of(&it));
        let taken: HashSet<String> = stems.map(|stem| stem.to_lowercase()).collect();

        let mut stem = plain.to_owned();
        for next in 2.. {
            if !taken.contains(&stem.to_lowercase()) {
                match File::create_new(folder.join(format!("{stem}.cl"))) {
                    Ok(_) => break,
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    Err(error) => return Err(error),
                }
            }
            stem = format!("{plain}-{next}");
        }
        let folder = folder.to_owned();
        Ok(Place { folder, stem })
    }

    /// Returns the paths of the source and of the launch file.
    fn write(&self, compiled: &Compiled, file: &mut LaunchFile) -> Result<[PathBuf; 2]> {
        let Place { folder, stem } = self;
        let (source, build) = compiled.build().save(folder, stem, &file.launch.kernel)?;
        file.build = Some(build);
        let path = folder.join(format!("{stem}.json"));
        file::write(&path, file)?;
        Ok([source, path])
    }

    fn clear(&self) {
        let _ = fs::remove_dir_all(self.folder.join(format!("{}.sources", self.stem)));
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let ending = entry.path().extension().map(OsStr::to_owned);
            let is_own_kind = ending.is_some_and(|ending| ENDINGS.iter().any(|it| ending == *it));
            if is_own_kind && stem_of(&entry) == self.stem {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// The name up to its first dot.
fn stem_of(entry: &DirEntry) -> String {
    let name = entry.file_name().to_string_lossy().into_owned();
    name.split('.').next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::build::{Build, Unit};
    use crate::kernel::clang::Clang;
    use crate::kernel::execute::Budget;
    use crate::kernel::execute::testing::Trial;
    use crate::kernel::{Examined, Examiner};
    use crate::report::Answers;

    /// Overruns `table` only with the data, and only in the last group.
    const SOURCE: &str = "
        kernel void k(global const uchar *in, global int *out, int stride) {
            int table[4] = {0};
            size_t i = get_global_id(0);
            if (i == get_global_size(0) - 1) out[0] = table[in[i * stride]];
            else if (in[i * stride] != FILLING) out[1] = 0;
        }";

    /// As many bytes as are wanted, all 9.
    struct Nines;

    impl Contents for Nines {
        fn read(&self, _: u64, into: &mut [u8]) -> io::Result<()> {
            into.fill(9);
            Ok(())
        }
    }

    fn examiner(build: &Build) -> Examiner {
        Examiner::new(Compiled::new(&Clang::find(None).unwrap(), build).unwrap())
    }

    fn messages(examined: Examined) -> Vec<String> {
        let faults = examined.found.faults();
        faults.map(|fault| fault.message.clone()).collect()
    }

    /// Saves a sample of a launch whose input has this size, and sees that it is repeated.
    fn save_and_repeat(size: u64, folder: &Path) -> (Saved, LaunchFile) {
        let all = std::iter::once(0..size).collect();
        let trial = Trial::new(1024, 4).storage(size, all, Arc::new(Nines));
        let mut launch = trial.ints(&[0, 0]).int((size / 1024) as i32).launch;
        let unit = Unit::of_program(&[SOURCE], b"-DFILLING=9", folder);
        let mut first = examiner(&Build::new(vec![unit], &Answers::default()));

        let recorder = Recorder::attach(&mut launch);
        let sample = [255, 0, 1].into_iter();
        let sample = sample.inspect(|group| recorder.note_group(*group));
        let original = first.examine(&launch, sample, Budget::WHOLE).unwrap();
        let saved = recorder.save(folder, "k", first.compiled(), &launch);
        let saved = saved.unwrap();

        let file = file::read(Path::new(&saved.words[3])).unwrap();
        let source = Path::new(&saved.words[1]);
        let build = file.build.as_ref().unwrap().load(source, &[], folder);
        let mut second = examiner(&build.unwrap());
        let groups = file.groups().into_iter().flatten();
        let examined = second.examine(&file.launch, groups, Budget::WHOLE).unwrap();
        assert_eq!(examined.groups_completed, file.group_count());
        let (first, second) = (messages(original), messages(examined));
        assert_eq!(first.len(), 1, "{first:?}");
        assert_eq!(first, second);
        (saved, file)
    }

    #[test]
    fn a_small_launch_is_saved_whole_and_replaces_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let folder = &folder.path().join("new");
        let (saved, file) = save_and_repeat(1 << 20, folder);
        assert_eq!((saved.caveat, file.only_groups), (None, None));
        let json = fs::read_to_string(folder.join("k.json")).unwrap();
        assert!(json.contains(r#"{"int":1024}"#), "{json}");

        let (saved, _) = save_and_repeat(1024, folder);
        assert!(saved.words[3].ends_with("k-2.json"));
        assert_eq!(fs::read_to_string(folder.join("k.json")).unwrap(), json);
        saved.discard();
        assert!(!folder.join("k-2.cl").exists() && !folder.join("k-2.0.bin").exists());
        assert!(folder.join("k.cl").exists());
    }

    #[test]
    fn of_a_huge_launch_only_the_sample_is_saved() {
        let folder = tempfile::tempdir().unwrap();
        let (saved, file) = save_and_repeat(4 << 30, folder.path());
        assert!(saved.caveat.unwrap().contains("3 of its 256 groups"));
        assert_eq!(file.only_groups, Some(vec![255..256, 0..2]));
        let data = fs::metadata(folder.path().join("k.0.bin")).unwrap();
        assert!(data.len() < 16 << 20, "{} bytes", data.len());
    }
}
