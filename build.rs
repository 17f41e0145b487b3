//! Compiles the shim for the binary to embed: an executable cannot be loaded as a library, and `cargo install`
//! installs no libraries.

use std::env::{var, var_os};
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=shim");
    let out = PathBuf::from(var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let target = var("TARGET").expect("Cargo sets TARGET");
    let library = out.join("shim.bin");
    let mut rustc = Command::new(var_os("RUSTC").expect("Cargo sets RUSTC"));
    rustc.args([
        "shim/lib.rs",
        "--crate-name=clscope_shim",
        "--crate-type=cdylib",
        "--edition=2024",
        "--target",
        &target,
    ]);
    rustc
        .args([
            "-Copt-level=2",
            "-Cpanic=abort",
            "-Clto",
            "-Cstrip=symbols",
            "-o",
        ])
        .arg(&library);
    if let Ok(linker) = var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let output = rustc.output().expect("rustc runs");
    if output.status.success() {
        return;
    }
    // `cargo check` for another system has no linker for it. A real build would fail at its own link.
    let errors = String::from_utf8_lossy(&output.stderr);
    let lacks_linker =
        var("HOST").is_ok_and(|host| host != target) && errors.contains("error: link");
    assert!(lacks_linker, "the shim does not compile:\n{errors}");
    println!("cargo::warning=no linker for {target}: the shim is left out");
    std::fs::write(library, []).expect("OUT_DIR is writable");
}
