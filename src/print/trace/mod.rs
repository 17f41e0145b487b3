//! What `trace` prints: a line for each call, and the verdict at the end.

mod call;
mod cause;
mod foreign;
mod gaps;
mod verdict;

use crate::program::layer::UnfitLoader;
use crate::text::escape;
pub use call::{call_text, code_name, json_line, text_line, timeline_event};
pub use cause::describe as describe_cause;
pub use gaps::{describe as describe_gaps, describe_blind_spots};
pub use verdict::{json_verdict, last_timeline_event, text_verdict};

/// Why no call was seen, where the cause is another command and not the program.
pub const NEVER_STARTED: &str =
    "The clscope command inside stopped at its error, before any program ran.";

/// The warning for a loader that knows no layers.
pub fn unfit_loader(UnfitLoader { path, replacement }: &UnfitLoader) -> String {
    let path = escape::terminal(path);
    match replacement.as_deref().map(escape::terminal) {
        Some(other) => format!(
            "the loader {path} has no layers, so the program gets {other}, \
             which may list platforms otherwise"
        ),
        None => format!(
            "the loader {path} has no layers, so its calls cannot be seen; \
             install ocl-icd 2.3 or later"
        ),
    }
}
