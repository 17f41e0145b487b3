//! Gives a program a loader that has layers, where the one that it would get has none.

use std::path::Path;

use anyhow::Result;

use crate::host::nesting::LAYERS_VARIABLE;
use crate::host::{self, PATH_VARIABLE, Surroundings};
use crate::program::platform_order::{self, SORT_VARIABLE};
use crate::program::process::{Variable, prepended};
use crate::report::host::LoaderFile;

/// The name with which programs are linked.
const LINKED_NAME: &str = "libOpenCL.so.1";
/// The name that hashcat, BOINC and darktable open first, and that may lead to another file.
const OPENED_NAME: &str = "libOpenCL.so";

/// A loader that a program may get, and that knows no layers.
pub struct UnfitLoader {
    pub path: String,
    /// Another installed loader, which the program gets in its place.
    pub replacement: Option<String>,
}

/// Links a fit loader into the folder under each name that leads to an unfit one. Gives those, and
/// the variables that make a program find the links first.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn replace_unfit(folder: &Path) -> Result<(Vec<UnfitLoader>, Vec<Variable>)> {
    let host = host::facts(&Surroundings::own(), host::Depth::Quick);
    let is_fit = |loader: &&LoaderFile| loader.reads(LAYERS_VARIABLE);
    let is_opened = |loader: &&LoaderFile| host.loader_link.as_ref() == Some(&loader.path);
    let by_name = [
        (LINKED_NAME, host.loaders.first()),
        (OPENED_NAME, host.loaders.iter().find(is_opened)),
    ];
    let fit = host.loaders.iter().find(is_fit);

    let mut unfit: Vec<UnfitLoader> = Vec::new();
    for (name, loader) in by_name {
        let Some(loader) = loader.filter(|loader| !is_fit(loader)) else {
            continue;
        };
        #[cfg(unix)]
        if let Some(fit) = fit {
            std::os::unix::fs::symlink(&fit.path, folder.join(name))?;
        }
        unfit.push(UnfitLoader {
            path: loader.path.clone(),
            replacement: fit.map(|fit| fit.path.clone()),
        });
    }
    unfit.dedup_by(|one, other| one.path == other.path);

    let mut variables = Vec::new();
    if fit.is_some() && !unfit.is_empty() {
        variables.push(prepended(PATH_VARIABLE, folder));
        // ocl-icd sorts the platforms, which the loaders that it stands in for may not have done.
        let mut usual = by_name.iter().filter_map(|(_, loader)| *loader);
        if !usual.any(|loader| loader.reads(SORT_VARIABLE)) {
            variables.push(platform_order::unsorted());
        }
    }
    Ok((unfit, variables))
}
