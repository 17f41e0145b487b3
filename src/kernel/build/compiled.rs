//! A build that clang has compiled.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::compile::{Linking, compile};
use super::link::link;
use super::listing::Listing;
use super::{Build, Signature};
use crate::kernel::clang::{Clang, Compilation};
use crate::kernel::ir::Module;
use crate::kernel::{Checked, DoesNotCompile, Sources};
use crate::report::Report;

/// How many of clang's lines an error keeps.
const MAX_ERROR_LINES: usize = 12;

/// One module of IR, and the texts from which it was made.
pub struct Compiled {
    build: Build,
    ir: String,
    listing: Listing,
    /// By the kernels' names.
    signatures: BTreeMap<String, Signature>,
}

impl Compiled {
    /// The error is a `DoesNotCompile` if clang refuses the source.
    pub fn new(clang: &Clang, build: &Build) -> Result<Compiled> {
        let mut build = build.clone();
        let first = build.units.first().context("the program has no source")?;
        let name = first.name.clone();
        let linking = match build.units.len() {
            1 => Linking::Alone,
            _ => Linking::WithOthers,
        };

        let mut listing = Listing::default();
        let mut modules = Vec::new();
        for unit in &mut build.units {
            let compilation = compile(clang, unit, &build.device, linking, &mut listing)?;
            modules.push(ir_of(compilation, &unit.name, "does not compile")?);
        }
        let ir = match linking {
            Linking::Alone => modules.remove(0),
            Linking::WithOthers => ir_of(link(clang, &name, &modules)?, &name, "does not link")?,
        };
        let signatures = Signature::of_kernels(&Module::index(&ir));
        Ok(Compiled {
            build,
            ir,
            listing,
            signatures,
        })
    }

    /// Takes any text as if clang had printed it.
    #[cfg(any(test, fuzzing))]
    pub fn of_ir(ir: &str) -> Compiled {
        let unit = super::Unit::new("kernel.cl".into(), Vec::new(), Path::new("/"));
        Compiled {
            build: Build::new(vec![unit], &Default::default()),
            ir: ir.to_owned(),
            listing: Listing::default(),
            signatures: Signature::of_kernels(&Module::index(ir)),
        }
    }

    pub fn ir(&self) -> &str {
        &self.ir
    }

    /// The build, with a copy of every header that was read.
    pub fn build(&self) -> &Build {
        &self.build
    }

    /// The name of its first unit.
    pub fn name(&self) -> &Path {
        &self.build.units[0].name
    }

    /// The texts as they were compiled.
    pub fn sources(&self) -> Sources {
        self.listing.sources(self.name())
    }

    /// In the order of the alphabet.
    pub fn kernels(&self) -> Vec<String> {
        self.signatures.keys().cloned().collect()
    }

    pub fn signature(&self, kernel: &str) -> Option<Signature> {
        self.signatures.get(kernel).cloned()
    }

    /// What `check` finds without a launch. Fails if no thread can be started.
    pub fn analyse(&self, target: Option<&Report>) -> Result<Checked> {
        let mut checked = Checked::new(self.name(), "");
        checked.sources = self.sources();
        checked.add_ir(&self.ir, target)?;
        checked.finish();
        Ok(checked)
    }
}

fn ir_of(compilation: Compilation, name: &Path, failure: &str) -> Result<String> {
    let errors = match compilation {
        Compilation::Ir(ir) => return Ok(ir),
        Compilation::Errors(errors) => errors,
    };
    let headline = format!("{} {failure}", name.display());
    let errors = errors.split_inclusive('\n').take(MAX_ERROR_LINES).collect();
    Err(DoesNotCompile { headline, errors }.into())
}
