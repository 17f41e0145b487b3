//! Links the IR of several units into one module, with its debug information. Clang does the
//! linking, so that no other program of LLVM is needed.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use crate::files;
use crate::kernel::clang::{self, Clang, Compilation, DeviceOptions, Job};

const NO_PASSES: [&str; 2] = ["-Xclang", "-disable-llvm-passes"];
/// Reads IR as text, and writes it as bitcode to the file that follows.
const TO_BITCODE: [&str; 8] = [
    "--target=spir64",
    "-fno-discard-value-names",
    "-fno-crash-diagnostics",
    "-c",
    "-emit-llvm",
    "-xir",
    "-",
    "-o",
];

/// `name` is for errors.
pub fn link(clang: &Clang, name: &Path, units: &[String]) -> Result<Compilation> {
    let scratch = files::private_folder()?;
    let job = |arguments: Vec<OsString>, input: String| Job {
        name: name.to_owned(),
        arguments,
        input: input.into(),
        folder: scratch.path().to_owned(),
    };
    let mut flags: Vec<OsString> = NO_PASSES.map(Into::into).into();
    let mut defined = HashSet::new();
    for (index, ir) in units.iter().enumerate() {
        let bitcode = format!("{index}.bc");
        let arguments = [&NO_PASSES[..], &TO_BITCODE, &[&bitcode]].concat();
        let arguments = arguments.into_iter().map(Into::into).collect();
        let ir = with_repeats_made_private(ir, &mut defined);
        if let refusal @ Compilation::Errors(_) = clang.compile_job(&job(arguments, ir))? {
            return Ok(refusal);
        }
        flags.extend(["-Xclang", "-mlink-bitcode-file", "-Xclang", &bitcode].map(Into::into));
    }
    // Older clangs link only into a module that they compile, so they are given an empty source.
    let mut arguments = clang::arguments(&DeviceOptions::default(), &flags);
    arguments.push("-".into());
    clang.compile_job(&job(arguments, String::new()))
}

/// Each unit that includes an `inline` function defines it. So a name that an earlier unit has
/// `defined` becomes this unit's own, which the linker renames as it does a `static` one.
fn with_repeats_made_private<'i>(ir: &'i str, defined: &mut HashSet<&'i str>) -> String {
    let mut changed = String::with_capacity(ir.len());
    for line in ir.split_inclusive('\n') {
        if public_symbol(line).is_some_and(|symbol| !defined.insert(symbol)) {
            changed += &line.replacen("dso_local ", "internal ", 1);
        } else {
            changed += line;
        }
    }
    changed
}

/// The function or the variable that the line defines for all units.
fn public_symbol(line: &str) -> Option<&str> {
    if let Some(header) = line.strip_prefix("define dso_local ") {
        let (_, name) = header.split_once('@')?;
        return name.split('(').next();
    }
    let (name, definition) = line.strip_prefix('@')?.split_once(" = ")?;
    definition.starts_with("dso_local ").then_some(name)
}
