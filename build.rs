//! Compiles the shim in its two roles, and the auditor, for the binary to embed: an executable cannot be loaded as a
//! library, and `cargo install` installs no libraries.

use std::env::{var, var_os};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each library's name, and what the compiler is given for it. A library has only its own role,
/// since it is unpacked for each run, perhaps to a nearly full disk.
const LIBRARIES: [(&str, &[&str]); 3] = [
    ("driver", &["shim/lib.rs", "--cfg=without_layer"]),
    ("layer", &["shim/lib.rs", "--cfg=without_driver"]),
    ("auditor", &["shim/audit/lib.rs"]),
];

const FLAGS: [&str; 7] = [
    "--crate-type=cdylib",
    "--edition=2024",
    "-Copt-level=2",
    "-Cpanic=abort",
    // The layer walks up through its own frames to find its caller.
    "-Cforce-unwind-tables",
    "-Clto",
    "-Cstrip=symbols",
];

fn main() {
    println!("cargo::rerun-if-changed=shim");
    std::thread::scope(|scope| {
        for (name, source) in LIBRARIES {
            scope.spawn(move || build(name, source));
        }
    });
}

fn build(name: &str, source: &[&str]) {
    let folder = PathBuf::from(var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let library = folder.join(format!("{name}.bin"));
    let target = var("TARGET").expect("Cargo sets TARGET");
    let Err(errors) = compile(name, source, &target, &library) else {
        return;
    };

    // `cargo check` for another system has no linker for it. A real build would fail at its own
    // link, so leaving the shim out cannot give a binary that lacks it.
    let is_for_another_system = var("HOST").is_ok_and(|host| host != target);
    let lacks_linker = is_for_another_system && errors.contains("error: link");
    assert!(lacks_linker, "the {name} does not compile:\n{errors}");
    println!("cargo::warning=no linker for {target}: the {name} is left out");
    std::fs::write(library, []).expect("OUT_DIR is writable");
}

/// The error is what the compiler printed.
fn compile(name: &str, source: &[&str], target: &str, library: &Path) -> Result<(), String> {
    let mut rustc = Command::new(var_os("RUSTC").expect("Cargo sets RUSTC"));
    rustc.args(source).args(FLAGS);
    rustc.arg(format!("--crate-name=clscope_{name}"));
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
