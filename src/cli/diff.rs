//! `clscope diff`: what differs between two reports, or which of many machines are the odd ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{BAD_INPUT, DONE, FOUND, input, terminal};
use crate::diff::fleet::Fleet;
use crate::text::escape::pretty_json;
use crate::{diff, print, probe};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope snapshot | clscope diff before.json -    What did the driver update change?
  clscope diff works.txt fails.txt                 Why does it work on that machine?
  clscope diff fleet/*.json                        Which machines are the odd ones out?")]
pub struct Arguments {
    /// Snapshots or pasted reports; - is standard input
    #[arg(required = true, num_args = 2.., value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let paths = arguments.reports.as_slice();
    let stdin_count = paths.iter().filter(|path| path.as_os_str() == "-").count();
    ensure!(stdin_count <= 1, "standard input can be read only once");
    match paths {
        [before, after] => compare_two(before, after, arguments.json),
        _ => compare_fleet(paths, arguments.json),
    }
}

fn compare_two(before: &Path, after: &Path, as_json: bool) -> Result<u8> {
    let differences = diff::compare(&input::load(before)?, &input::load(after)?);
    if as_json {
        terminal::show_plain(&pretty_json(&BTreeMap::from([(
            "differences",
            &differences,
        )])))?;
    } else if differences.is_empty() {
        terminal::show("No difference in what both reports know.\n")?;
    } else {
        terminal::show(&print::diff::differences(&differences, ""))?;
    }
    Ok(if differences.is_empty() { DONE } else { FOUND })
}

fn compare_fleet(paths: &[PathBuf], as_json: bool) -> Result<u8> {
    let names: Vec<String> = paths
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    let groups = load_fleet(paths).groups(&names);
    if as_json {
        terminal::show_plain(&pretty_json(&BTreeMap::from([("groups", &groups)])))?;
    } else {
        terminal::show(&print::diff::groups(&groups))?;
    }

    let loaded_count: usize = groups.iter().map(|group| group.reports.len()).sum();
    if loaded_count < paths.len() {
        Ok(BAD_INPUT)
    } else if groups.len() > 1 {
        Ok(FOUND)
    } else {
        Ok(DONE)
    }
}

/// Reads the reports on all cores. A large one takes much memory while it is read, so those are
/// read one at a time.
fn load_fleet(paths: &[PathBuf]) -> Fleet {
    let (large, small): (Vec<_>, Vec<_>) = (0..paths.len()).partition(|&at| is_large(&paths[at]));
    let thread_count = std::thread::available_parallelism().map_or(1, usize::from);
    let shares = small.chunks(small.len().div_ceil(thread_count).max(1));
    let mut fleet = load_share(paths, &large);
    for share in probe::side_by_side(shares.map(|share| move || load_share(paths, share))) {
        fleet.merge(share);
    }
    fleet
}

fn is_large(path: &Path) -> bool {
    /// The snapshot of a server with 16 GPUs is smaller.
    const USUAL_BYTES: u64 = 512 << 10;
    path.metadata().is_ok_and(|file| file.len() > USUAL_BYTES)
}

/// A file that cannot be read, as from a host that was down, is named and does not hide the rest.
fn load_share(paths: &[PathBuf], positions: &[usize]) -> Fleet {
    let mut fleet = Fleet::default();
    for &position in positions {
        match input::load(&paths[position]) {
            Ok(report) => fleet.add(position, report),
            Err(error) => terminal::say(&format!("{error:#}")),
        }
    }
    fleet
}
