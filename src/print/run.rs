//! What `run` says of the drivers that it hides. Each message is one escaped line.

use crate::host::{ProgramView, VENDORS_VARIABLE};
use crate::program::run::{Changes, Choice, Exclusion, Verdict};
use crate::report::Platform;
use crate::text::escape;

/// A line for each driver that is hidden, and for each platform that could not be.
pub fn choices(choices: &[Choice], changes: &Changes) -> Vec<String> {
    let mut lines = Vec::new();
    for Choice { driver, verdict } in choices {
        match verdict {
            Verdict::Hide(why) => lines.push(format!("hiding {}: {}", driver.label(), reason(why))),
            Verdict::Keep {
                unwanted,
                tolerated,
            } => {
                if let Some(fault) = tolerated {
                    lines.push(format!("{fault}; it stays, since no other driver would"));
                }
                for platform in unwanted {
                    lines.push(format!(
                        "{} stays visible, since it shares {} with a platform that is kept",
                        platform.title(),
                        driver.library
                    ));
                }
            }
        }
    }
    for file in &changes.blank_files {
        lines.push(format!("hiding {file}: it names no library"));
    }
    let escaped = lines.iter().map(|line| escape::terminal(line).into_owned());
    escaped.collect()
}

/// A last remark, where all drivers are hidden or none, or the program may lose others.
pub fn summary(view: &ProgramView, choices: &[Choice], changes: &Changes) -> Option<String> {
    let is_flawless = |choice: &Choice| {
        matches!(
            choice.verdict,
            Verdict::Keep {
                tolerated: None,
                ..
            }
        )
    };
    let folder = escape::terminal(&view.vendors_folder);
    // With the variable set, every loader would have read the same folder anyway.
    let may_have_own_folder =
        !view.is_linked_to_loader && view.surroundings.variable(VENDORS_VARIABLE).is_none();
    if !choices.iter().any(Choice::is_kept) {
        Some(format!(
            "no driver has a device in {folder}; `clscope doctor` says why"
        ))
    } else if changes.icd_files.is_some() && may_have_own_folder {
        Some(format!(
            "the program gets the other drivers of {folder}, even if it opens a loader that has a \
             folder of its own"
        ))
    } else if choices.iter().all(is_flawless) && changes.blank_files.is_empty() {
        Some("nothing to hide: every driver loads and has a device".into())
    } else {
        None
    }
}

fn reason(exclusion: &Exclusion) -> String {
    match exclusion {
        Exclusion::DoesNotLoad(error) => format!("it does not load: {error}"),
        Exclusion::NotADriver => "it is not an OpenCL driver".into(),
        Exclusion::Faulted(fault) => format!("it {} in {}", fault.ending, fault.call),
        Exclusion::NoPlatform => "it gives no platform".into(),
        Exclusion::NoDevice(platforms) => format!("{} has no device", titles(platforms)),
        Exclusion::NotChosen(platforms) => format!("{} does not match --only", titles(platforms)),
        Exclusion::Duplicate => "it is registered twice".into(),
    }
}

fn titles(platforms: &[Platform]) -> String {
    let titles: Vec<&str> = platforms.iter().map(Platform::title).collect();
    titles.join(", ")
}
