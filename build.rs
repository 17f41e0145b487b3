//! Compiles the shim for the binary to embed: an executable cannot be loaded as a library, and
//! `cargo install` installs no libraries.

use std::env::{var, var_os};
use std::path::{Path, PathBuf};
use std::process::Command;

const FLAGS: [&str; 7] = [
    "--crate-name=clscope_shim",
    "--crate-type=cdylib",
    "--edition=2024",
    "-Copt-level=2",
    "-Cpanic=abort",
    "-Clto",
    "-Cstrip=symbols",
];

fn main() {
    println!("cargo::rerun-if-changed=shim");
    let folder = PathBuf::from(var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let library = folder.join("shim.bin");
    let target = var("TARGET").expect("Cargo sets TARGET");
    let Err(errors) = compile(&target, &library) else {
        return;
    };

    // `cargo check` for another system has no linker for it. A real build would fail at its own
    // link, so leaving the shim out cannot give a binary that lacks it.
    let is_for_another_system = var("HOST").is_ok_and(|host| host != target);
    let lacks_linker = is_for_another_system && errors.contains("error: link");
    assert!(lacks_linker, "the shim does not compile:\n{errors}");
    println!("cargo::warning=no linker for {target}: the shim is left out");
    std::fs::write(library, []).expect("OUT_DIR is writable");
}

/// The error is what the compiler printed.
fn compile(target: &str, library: &Path) -> Result<(), String> {
    let mut rustc = Command::new(var_os("RUSTC").expect("Cargo sets RUSTC"));
    rustc.arg("shim/lib.rs").args(FLAGS);
    rustc.args(["--target", target]).arg("-o").arg(library);
    if let Ok(linker) = var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let output = rustc.output().expect("rustc runs");
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    Ok(())
}
