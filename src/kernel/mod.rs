//! Finds faults in kernel source without running it.

mod analyse;
pub mod clang;
mod flow;
pub mod ir;
pub mod rules;
pub mod sources;
pub mod target;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use analyse::Machine;
use clang::Clang;
use ir::Module;
use rules::{Fault, local_memory_limit, missing_fp64, not_checked, work_group_limit};
use sources::Sources;

use crate::report::Report;

/// The analysis recurses through nested calls and loops, each up to its limit.
const STACK_BYTES: usize = 64 << 20;

pub struct Checker<'a> {
    pub clang: Clang,
    pub flags: &'a [OsString],
    pub target: Option<&'a Report>,
}

pub struct Checked {
    pub faults: Vec<Fault>,
    pub kernels: usize,
    pub sources: Sources,
}

impl Checker<'_> {
    pub fn check(&self, file: &Path) -> Result<Checked> {
        let (text, is_wide) = sources::read(file)?;
        self.check_text(file, &text, !is_wide && file.is_file())
    }

    /// `is_on_disk` says that clang finds the same text in the file.
    pub fn check_text(&self, file: &Path, text: &str, is_on_disk: bool) -> Result<Checked> {
        let substitute = (!is_on_disk).then_some(text);
        let mut checked = Checked {
            faults: Vec::new(),
            kernels: 0,
            sources: Sources::default(),
        };
        for kind in target::kinds(self.target) {
            let compile = |dialect| self.clang.compile(file, substitute, self.flags, dialect);
            let compiled = match (compile(&kind.dialect)?, &kind.with_fp64) {
                (Err(errors), Some((device, dialect))) => compile(dialect)?
                    .inspect(|_| checked.faults.extend(missing_fp64::judge(&errors, device))),
                (compiled, _) => compiled,
            };
            match compiled {
                Ok(ir) => {
                    checked.kernels =
                        on_a_large_stack(|| analyse(&ir, self.target, &mut checked.faults))?
                }
                Err(errors) => bail!("{} does not compile:\n{errors}", file.display()),
            }
        }
        let Checked {
            faults, sources, ..
        } = &mut checked;
        for fault in faults.iter_mut() {
            sources.take_in(fault, file, text);
            fault.choose_sign(sources.text(&fault.location.file));
            fault.complete_finding();
        }
        let mut seen = HashSet::new();
        faults.sort_by_key(|fault| {
            (
                fault.location.file.clone(),
                fault.location.line,
                std::cmp::Reverse(fault.finding.severity),
            )
        });
        let key = |fault: &Fault| {
            (
                fault.location.file.clone(),
                fault.location.line,
                fault.finding.id,
                fault
                    .label
                    .is_empty()
                    .then(|| fault.finding.message.clone()),
            )
        };
        faults.retain(|fault| !sources.silences(fault) && seen.insert(key(fault)));
        Ok(checked)
    }
}

pub fn on_a_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)?;
        Ok(thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Returns the number of kernels.
pub fn analyse(ir: &str, target: Option<&Report>, faults: &mut Vec<Fault>) -> usize {
    let module = Module::index(ir);
    let mut machine = Machine::new(&module);
    let kernels: Vec<_> = (0..module.functions.len())
        .filter(|function| module.functions[*function].is_kernel)
        .collect();
    for &kernel in &kernels {
        machine.run_kernel(kernel);
        if let Some(target) = target {
            faults.extend(local_memory_limit::judge(&mut machine, kernel, target));
            faults.extend(work_group_limit::judge(&module, kernel, target));
        }
    }
    faults.extend(
        machine
            .gaps
            .iter()
            .map(|(node, what)| not_checked::gap(what).placed(&module, *node, &[])),
    );
    faults.extend(kernels.is_empty().then(|| {
        not_checked::gap("the file holds no kernel, and helpers are followed only from one")
    }));
    faults.append(&mut machine.faults);
    kernels.len()
}

#[cfg(test)]
mod tests;
