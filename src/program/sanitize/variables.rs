//! Knows when a program's own variables still hold their first values.
//!
//! No call reads a program-scope variable. So its value is known only until a kernel that uses it
//! has been launched.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::by_object::ByObject;
use crate::kernel::Examiner;
use crate::program::capture::CapturedLaunch;
use crate::program::ledger::Recipe;

/// For each program object, the id of the first launch of each of its kernels.
#[derive(Default)]
pub struct FirstLaunches(ByObject<Recipe, HashMap<Rc<str>, u64>>);

impl FirstLaunches {
    pub fn note(&mut self, launch: &CapturedLaunch) {
        let Some(kernel) = &launch.kernel else {
            return;
        };
        let firsts = self.0.entry(&launch.recipe, &launch.device, HashMap::new);
        firsts.entry(kernel.clone()).or_insert(launch.id);
    }

    /// A variable that the kernel uses, and that a launch before this one may have changed.
    pub fn unknown_variable(
        &self,
        launch: &CapturedLaunch,
        kernel: &str,
        examiner: &mut Examiner,
    ) -> Result<Option<String>> {
        let used = examiner.program_variables(kernel)?;
        if used.is_empty() {
            return Ok(None);
        }
        let mut changed = Vec::new();
        let firsts = self.0.get(&launch.recipe, &launch.device);
        for (earlier, id) in firsts.into_iter().flatten() {
            if *id < launch.id {
                // A kernel that clang does not see may have changed any.
                let variables = examiner.program_variables(earlier);
                changed.extend(variables.unwrap_or_else(|_| used.clone()));
            }
        }
        Ok(used.into_iter().find(|name| changed.contains(name)))
    }
}
