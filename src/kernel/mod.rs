//! Finds faults in kernel source without running it.
//!
//! ```text
//! source -> clang -> ir -> code, flow -> analyse -> event -> rules -> Diagnostic
//! ```
//!
//! `analyse` is an engine: it follows a kernel and emits events, and knows no rule. `rules` turn
//! events into diagnostics, and know no engine. `builtins` says what each built-in function is.

mod analyse;
pub mod build;
mod builtins;
mod checked;
pub mod clang;
mod code;
pub mod diagnostic;
mod event;
mod examiner;
pub mod execute;
mod flow;
mod ir;
pub mod launch;
pub mod rules;
mod slice;
mod sources;
pub mod target;

use std::ffi::OsString;
use std::fmt;
use std::io;
use std::path::Path;

use anyhow::Result;

use analyse::Evaluator;
pub use checked::Checked;
use clang::{Clang, Compilation, Input};
use code::CodeCache;
use diagnostic::Diagnostic;
pub use examiner::{Examined, Examiner, Findings};
use ir::Module;
pub use ir::debug::Location;
use rules::{Judge, missing_fp64};
pub use sources::Sources;
use target::DeviceClass;

use crate::report::Report;

/// The evaluator recurses through nested calls and loops, each up to its limit.
const STACK_BYTES: usize = 64 << 20;

/// Checks source files, all with the same options.
pub struct Checker<'a> {
    pub clang: Clang,
    /// The kernels' build options.
    pub flags: &'a [OsString],
    /// The devices that the kernels must fit.
    pub target: Option<&'a Report>,
}

/// The error for a source that clang refuses.
#[derive(Debug)]
pub struct DoesNotCompile {
    /// Names the file, and the device if there is a target.
    pub headline: String,
    /// Clang's own lines.
    pub errors: String,
}

impl fmt::Display for DoesNotCompile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:\n{}", self.headline, self.errors)
    }
}

impl std::error::Error for DoesNotCompile {}

impl Checker<'_> {
    /// Fails if the file cannot be read or does not compile.
    pub fn check(&self, file: &Path) -> Result<Checked> {
        let source = sources::read(file)?;
        // A pipe cannot be read a second time.
        let is_on_disk = file.is_file() && !source.was_utf16;
        self.check_text(file, &source.text, is_on_disk)
    }

    /// `is_on_disk` says that clang finds the same text in the file. If not, `file` only names it.
    pub fn check_text(&self, file: &Path, text: &str, is_on_disk: bool) -> Result<Checked> {
        let input = Input {
            file,
            text: if is_on_disk { None } else { Some(text) },
            flags: self.flags,
        };
        let mut checked = Checked::new(file, text);
        for class in target::device_classes(self.target) {
            let ir = self.compile(input, &class, &mut checked.faults)?;
            checked.add_ir(&ir, self.target)?;
        }
        checked.finish();
        Ok(checked)
    }

    /// The IR for one class of devices. If only their lack of doubles is in the way, that is a
    /// fault, and the rest is checked as if they had them.
    fn compile(
        &self,
        input: Input,
        class: &DeviceClass,
        faults: &mut Vec<Diagnostic>,
    ) -> Result<String> {
        let mut errors = match self.clang.compile(input, &class.options)? {
            Compilation::Ir(ir) => return Ok(ir),
            Compilation::Errors(errors) => errors,
        };
        if let (Some(device), Some(options)) = (&class.device, &class.options_with_fp64) {
            match self.clang.compile(input, options)? {
                Compilation::Ir(ir) => {
                    if let Some(fault) = missing_fp64::judge(&errors, device) {
                        faults.push(fault);
                    }
                    return Ok(ir);
                }
                Compilation::Errors(other_errors) => errors = other_errors,
            }
        }
        let mut headline = format!("{} does not compile", input.file.display());
        if let Some(device) = &class.device {
            headline += &format!(" for {device}");
        }
        Err(DoesNotCompile { headline, errors }.into())
    }
}

/// Checks any text as if clang had printed it. The faults are as the rules gave them, unsorted.
#[cfg(any(test, fuzzing))]
pub fn check_ir(ir: &str) -> Checked {
    let mut checked = Checked::new(Path::new("kernel.cl"), "");
    checked.add_ir(ir, None).expect("a thread starts");
    checked
}

impl Checked {
    /// Follows every kernel of one compilation, and adds what the rules find.
    fn add_ir(&mut self, ir: &str, target: Option<&Report>) -> io::Result<()> {
        on_a_large_stack(|| {
            let module = Module::index(ir);
            let kernels = module.kernels();
            let mut code = CodeCache::default();
            let mut judge = Judge::new(&module, &mut self.sources);
            if let Some(target) = target {
                for &kernel in &kernels {
                    judge.hold_to_limits(kernel, &mut code, target);
                }
            }
            let mut evaluator = Evaluator::new(&module, &mut code, &mut judge);
            for &kernel in &kernels {
                evaluator.follow_kernel(kernel);
            }
            self.faults.extend(judge.into_diagnostics());
            self.kernels = self.kernels.max(kernels.len());
        })
    }
}

/// Fails if no thread can be started.
fn on_a_large_stack(work: impl FnOnce() + Send) -> io::Result<()> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        if let Err(panic) = builder.spawn_scoped(scope, work)?.join() {
            std::panic::resume_unwind(panic);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests;
