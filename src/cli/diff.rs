use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use serde_json::json;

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
    let Arguments { reports, json } = &arguments;
    ensure!(
        reports
            .iter()
            .filter(|path| path.as_os_str() == "-")
            .count()
            < 2,
        "standard input can be read only once"
    );
    let [before, after] = &reports[..] else {
        return fleet(reports, *json);
    };
    let found = diff::compare(&input::load(before)?, &input::load(after)?);
    match (json, found.is_empty()) {
        (true, _) => terminal::show_plain(&pretty_json(&json!({"differences": found})))?,
        (false, true) => terminal::show("No difference in what both reports know.\n")?,
        (false, false) => terminal::show(&print::diff::differences(&found, ""))?,
    }
    Ok(if found.is_empty() { DONE } else { FOUND })
}

/// One unreadable file, as from a host that was down, does not hide the rest.
fn fleet(paths: &[PathBuf], json: bool) -> Result<u8> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let has_failed = &AtomicBool::new(false);
    let share = |first| {
        let mut fleet = Fleet::default();
        for (position, path) in paths.iter().enumerate().skip(first).step_by(threads) {
            match input::load(path) {
                Ok(report) => fleet.add(position, report),
                Err(error) => {
                    terminal::say(&format!("{error:#}"));
                    has_failed.store(true, Ordering::Relaxed);
                }
            }
        }
        fleet
    };
    let fleet = probe::side_by_side((0..threads).map(|first| move || share(first)))
        .into_iter()
        .fold(Fleet::default(), Fleet::merge);
    let groups = fleet.groups(
        &paths
            .iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect::<Vec<_>>(),
    );
    match json {
        true => terminal::show_plain(&pretty_json(&json!({"groups": groups})))?,
        false => terminal::show(&print::diff::groups(&groups))?,
    }
    Ok(if has_failed.load(Ordering::Relaxed) {
        BAD_INPUT
    } else if groups.len() > 1 {
        FOUND
    } else {
        DONE
    })
}
