//! What `run` says of the drivers that it hides. Each message is one escaped line.

use crate::program::run::{Choice, Exclusion, Verdict};
use crate::report::Platform;
use crate::text::escape;

/// A line for each driver that is hidden, and for each platform that could not be.
pub fn choices(choices: &[Choice]) -> Vec<String> {
    let mut lines = Vec::new();
    for Choice { driver, verdict } in choices {
        match verdict {
            Verdict::Hide(why) => lines.push(format!("hiding {}: {}", driver.label(), reason(why))),
            Verdict::Keep { unwanted } => {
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
    let escaped = lines.iter().map(|line| escape::terminal(line).into_owned());
    escaped.collect()
}

/// A remark for when all drivers are hidden, or none.
pub fn summary(kept: usize, registered: usize) -> Option<&'static str> {
    if kept == 0 {
        Some("no driver has a device, so the program will see none; `clscope doctor` says why")
    } else if kept == registered {
        Some("nothing to hide: every driver loads and has a device")
    } else {
        None
    }
}

fn reason(exclusion: &Exclusion) -> String {
    match exclusion {
        Exclusion::DoesNotLoad(error) => format!("it does not load: {error}"),
        Exclusion::NotADriver => "it is not an OpenCL driver".into(),
        Exclusion::Faulted(fault) => fault.to_string(),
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
