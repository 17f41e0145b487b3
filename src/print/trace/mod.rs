//! What `trace` prints: a line for each call, and the verdict at the end.

mod call;
mod cause;
mod verdict;

use crate::program::layer::UnfitLoader;
pub use call::{json_line, text_line, timeline_event};
pub use verdict::{json_verdict, text_verdict};

/// The warning for a loader that knows no layers.
pub fn unfit_loader(UnfitLoader { path, replacement }: &UnfitLoader) -> String {
    match replacement {
        Some(other) => format!("the loader {path} has no layers, so the program gets {other}"),
        None => format!(
            "the loader {path} has no layers, so its calls cannot be seen; \
             install ocl-icd 2.3 or later"
        ),
    }
}
