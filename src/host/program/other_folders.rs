//! Finds the vendors folders of loaders that a program may open in place of the usual one.

use crate::host::Surroundings;
use crate::host::linux::linker::Linker;
use crate::host::linux::root::Root;
use crate::host::linux::{loaders, vendors};

/// Names the active conda environment, whose loader is on no search path.
const CONDA_VARIABLE: &str = "CONDA_PREFIX";

/// Those that register a driver and are not `judged`, each once.
pub fn besides(judged: &str, surroundings: &Surroundings) -> Vec<String> {
    let root = Root::new(surroundings);
    let in_reach = loaders::in_reach(&Linker::new(root));
    let of_loaders = in_reach.iter();
    let of_loaders = of_loaders.map(|loader| vendors::read(root, Some(loader)).folder.path);
    let conda = root.variable(CONDA_VARIABLE);
    let of_conda = conda.map(|prefix| format!("{prefix}/etc/OpenCL/vendors"));

    let mut seen = Vec::from_iter(root.resolve(judged));
    let mut others = Vec::new();
    for folder in of_loaders.chain(of_conda) {
        if let Ok(resolved) = root.resolve(&folder)
            && !seen.contains(&resolved)
            && has_icd_file(root, &folder)
        {
            seen.push(resolved);
            others.push(folder);
        }
    }
    others
}

fn has_icd_file(root: Root, folder: &str) -> bool {
    let files = root.entries(folder).unwrap_or_default();
    let mut extensions = files.iter().filter_map(|file| file.extension());
    extensions.any(|extension| extension == "icd")
}
