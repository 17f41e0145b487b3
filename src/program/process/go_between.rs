//! Lets a command see through a clscope that stands between it and the program.
//!
//! In `clscope trace -- clscope run -- app`, the child of `trace` is not the program. It starts
//! earlier, ends later, and has a status of its own. So each command leaves a note on its program
//! for every command that watches: a file, named after its own process, with one number a line.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::host::nesting::Layers;
use crate::record::now;

/// More commands than anybody nests.
const MAX_DEPTH: usize = 32;

/// The copies of this command's note. A watcher that gets none takes clscope for any wrapper.
pub struct Note(Vec<File>);

impl Note {
    /// It comes before the program starts, so that it is there by the program's first call.
    pub fn begin() -> Note {
        let layers = Layers::inherited();
        let create = |folder| File::create(path_of(folder, std::process::id())).ok();
        let mut note = Note(layers.watchers_folders().filter_map(create).collect());
        note.write(&format!("{}\n", now()));
        note
    }

    /// For a command that ends with an error. If it has started no program, it leaves an empty note.
    pub fn leave_if_missing() {
        for folder in Layers::inherited().watchers_folders() {
            let _ = File::create_new(path_of(folder, std::process::id()));
        }
    }

    pub fn add_process(&mut self, id: u32) {
        self.write(&format!("{id}\n"));
    }

    #[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
    pub fn add_end(mut self, status: ExitStatus) {
        #[cfg(unix)]
        {
            let status = std::os::unix::process::ExitStatusExt::into_raw(status);
            self.write(&format!("{}\n{status}\n", now()));
        }
    }

    fn write(&mut self, lines: &str) {
        for copy in &mut self.0 {
            let _ = copy.write_all(lines.as_bytes());
        }
    }
}

/// The program that a process stands for, as far as the notes tell so far. Times are on the
/// records' clock.
#[derive(Clone, Copy)]
pub struct Innermost {
    pub process: u32,
    /// It is false where `process` is a clscope that has not got as far as starting its program.
    pub was_started: bool,
    pub started_at: Option<u64>,
    pub ended_at: Option<u64>,
    pub status: Option<ExitStatus>,
}

impl Innermost {
    /// `folder` is that of this command's layer. A child that is no clscope stands for itself.
    pub fn behind(child: u32, folder: &Path) -> Innermost {
        let mut innermost = Innermost {
            process: child,
            was_started: true,
            started_at: None,
            ended_at: None,
            status: None,
        };
        for _ in 0..MAX_DEPTH {
            if innermost.step_in(folder).is_none() {
                break;
            }
        }
        innermost
    }

    /// `None` if no further process is named.
    fn step_in(&mut self, folder: &Path) -> Option<()> {
        let text = std::fs::read_to_string(path_of(folder, self.process)).ok()?;
        self.was_started = false;
        // The last line may be half written.
        let lines = text.split_inclusive('\n');
        let mut numbers = lines.map_while(|line| line.strip_suffix('\n')?.parse::<u64>().ok());
        self.started_at = Some(numbers.next()?);
        self.process = numbers.next()?.try_into().ok()?;
        self.was_started = true;
        #[cfg(unix)]
        if let (Some(time), Some(status)) = (numbers.next(), numbers.next()) {
            let status = std::os::unix::process::ExitStatusExt::from_raw(status as i32);
            (self.ended_at, self.status) = (Some(time), Some(status));
        }
        Some(())
    }
}

fn path_of(folder: &Path, clscope: u32) -> PathBuf {
    folder.join(format!("program-of-{clscope}"))
}
