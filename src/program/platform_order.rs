//! ocl-icd sorts the platforms by their devices, unless a variable tells it not to.

use super::process::Variable;

pub const SORT_VARIABLE: &str = "OCL_ICD_PLATFORM_SORT";

/// Keeps the platforms in the order in which the loader found them.
pub fn unsorted() -> Variable {
    (SORT_VARIABLE, Some("none".into()))
}
