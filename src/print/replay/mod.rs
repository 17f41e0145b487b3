//! What `replay` says before its program starts. Each line is escaped where it is shown, and
//! `report` is how a message calls the report's file.

mod imitation;

use crate::program::caches::Exposed;
use crate::program::replay::filling::{Gaps, STAND_IN};
use crate::program::replay::settings::Darktable;
use crate::text::units::counted;
pub use imitation::opening;

/// The parts of the machine that a paste does not get to.
pub fn missing_parts(report: &str, gaps: &Gaps) -> Vec<String> {
    let mut lines = Vec::new();
    if gaps.lacks_platforms {
        lines.push(format!(
            "{report} does not get as far as a platform, so the program finds none"
        ));
    }
    if !gaps.without_devices.is_empty() {
        let platforms = gaps.without_devices.join(", ");
        lines.push(format!(
            "{report} does not list the devices of {platforms}; each \"{STAND_IN}\" is made up"
        ));
    }
    if let Some(query) = gaps.unfinished {
        lines.push(format!(
            "{report} ends within {query}; what looks cut off there is guessed"
        ));
    }
    lines
}

/// How many values were filled in, and which of the guesses may matter.
pub fn filled(report: &str, count: usize, gaps: &Gaps) -> Option<String> {
    let values = counted(count, "value");
    let mut line = format!("filled in {values} that {report} lacks, as usual for such a device");
    if !gaps.decisive.is_empty() {
        line += "; guesses that a program may decide by: ";
        line += &gaps.decisive.join(", ");
    }
    (count > 0).then_some(line)
}

pub fn exposed_cache(cache: &Exposed) -> String {
    format!(
        "{} keeps kernels in {}, which replay cannot hide: it may load your own, and store ones \
         that your device cannot run; move them aside for this run",
        cache.keeper,
        cache.folder.display()
    )
}

pub fn settings(darktable: &Darktable) -> Vec<String> {
    match darktable {
        Darktable::Copied { too_large } => {
            let copied = "darktable gets a copy of its settings and library, for this run only; \
                any new folder of settings that the command makes goes with it";
            let left_out = too_large.iter().map(|file| file.display());
            let left_out =
                left_out.map(|it| format!("{it} is too large to copy, so it starts without"));
            std::iter::once(copied.into()).chain(left_out).collect()
        }
        Darktable::Exposed(folder) => vec![format!(
            "darktable will store what it thinks of the replayed devices in {}, and may switch \
             OpenCL off there; give --configdir a copy, if those are your own settings",
            folder.display()
        )],
    }
}
