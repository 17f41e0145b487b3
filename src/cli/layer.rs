//! Makes the layer ready for `trace`, `profile` and `sanitize`, and says what is in its way.

use std::path::Path;

use anyhow::{Result, ensure};

use super::terminal;
use crate::host::nesting::{Layers, Role};
use crate::print::trace::unfit_loader;
use crate::program::layer::Layer;

/// The roles that change the pace of a program, each with what it does.
const BRAKES: [(Role, &str); 2] = [
    (Role::Sanitize, "`sanitize` holds launches back"),
    (
        Role::TraceWithSync,
        "`trace --sync` waits after each launch",
    ),
];

/// `folder` is a private one, which must outlive the program.
pub fn install(folder: &Path, role: Role) -> Result<Layer> {
    let outer = Layers::inherited();
    // Each would take the events with which the other holds a launch for the program's.
    ensure!(
        !(role == Role::Sanitize && outer.has(role)),
        "this already runs under `clscope sanitize`, and two cannot hold the same launches; \
         leave one of them out"
    );
    let layer = Layer::install(folder, role)?;
    for loader in &layer.unfit_loaders {
        terminal::say(&unfit_loader(loader));
    }
    for (brake, what_it_does) in BRAKES {
        let completes = |one, other| role == one && outer.has(other);
        if completes(Role::Profile, brake) || completes(brake, Role::Profile) {
            terminal::say(&format!(
                "{what_it_does}, and `profile` counts that time as the program's; only the times \
                 of kernels and transfers are as they would be"
            ));
        }
    }
    Ok(layer)
}
