//! Finds clang, and runs it as a program to turn OpenCL C into the text of LLVM IR.

use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow};

/// These come last, so that they win over the user's.
const OWN_FLAGS: [&str; 11] = [
    "-O0",
    "-g",
    "-w",
    "-fno-discard-value-names",
    // Without it, a plain `inline` function has no body at `-O0`.
    "-fgnu89-inline",
    "-fno-color-diagnostics",
    "-S",
    "-emit-llvm",
    "-o",
    "-",
    "-xcl",
];
/// The beginnings of other compilers' options, and of those that would change what is analysed.
const DROPPED_FLAGS: [&str; 7] = [
    "-cl-nv-",
    "-cl-intel-",
    "-cl-arm-",
    "-O",
    "-Werror",
    "-g",
    "-cl-ext",
];
/// Declares the built-ins through clang's header, in place of its faster table.
const FULL_HEADER: [&str; 3] = ["-cl-no-stdinc", "-Xclang", "-finclude-default-header"];

/// The numbers that are tried in `clang-NN`, as Debian names the program.
const VERSIONS: RangeInclusive<u32> = 14..=40;
/// Neither LLVM's installer for Windows nor Homebrew puts clang on the PATH.
const USUAL_PLACE: &str = if cfg!(windows) {
    r"C:\Program Files\LLVM\bin\clang.exe"
} else {
    "/opt/homebrew/opt/llvm/bin/clang"
};
const INSTALL_COMMAND: &str = if cfg!(windows) {
    "winget install LLVM.LLVM"
} else if cfg!(target_os = "macos") {
    "brew install llvm"
} else {
    "sudo apt install clang"
};

/// A clang that is installed.
pub struct Clang(PathBuf);

/// A source to compile.
#[derive(Clone, Copy)]
pub struct Input<'i> {
    pub file: &'i Path,
    /// Stands in for the file's contents, where clang cannot read those itself.
    pub text: Option<&'i str>,
    /// The kernel's build options.
    pub flags: &'i [OsString],
}

/// What a target device changes in the compilation.
#[derive(Clone, Default, PartialEq)]
pub struct DeviceOptions {
    pub flags: Vec<String>,
    pub has_32_bit_pointers: bool,
}

/// What clang made of a source.
pub enum Compilation {
    Ir(String),
    Errors(String),
}

impl Clang {
    /// The chosen program, or else `clang`, or else the newest `clang-NN`.
    pub fn find(chosen: Option<&Path>) -> Result<Clang> {
        if let Some(chosen) = chosen {
            return which::which(chosen).map(Clang).with_context(|| {
                format!("cannot run {}; install clang 14 or later", chosen.display())
            });
        }
        let mut names = vec!["clang".to_owned()];
        names.extend(VERSIONS.rev().map(|version| format!("clang-{version}")));
        names.push(USUAL_PLACE.to_owned());
        let found = names.iter().find_map(|name| which::which(name).ok());
        found.map(Clang).ok_or_else(|| {
            anyhow!(
                "checking kernels needs clang 14 or later: install it, as with \
                 `{INSTALL_COMMAND}`, or name it with --clang"
            )
        })
    }

    /// Fails only if clang cannot be run.
    pub fn compile(&self, input: Input, device: &DeviceOptions) -> Result<Compilation> {
        match self.run(input, device, &[])? {
            // Clang 14's table of built-ins ties `vload_half` and its kin to cl_khr_fp16, and its
            // header does not.
            Compilation::Errors(errors) if errors.contains("_half") => {
                self.run(input, device, &FULL_HEADER)
            }
            compilation => Ok(compilation),
        }
    }

    fn run(&self, input: Input, device: &DeviceOptions, extra: &[&str]) -> Result<Compilation> {
        let triple = if device.has_32_bit_pointers {
            "spir"
        } else {
            "spir64"
        };
        let mut command = Command::new(&self.0);
        command.args(["-target", triple, "-cl-std=CL1.2"]);
        command.args(&device.flags).args(extra);
        command.args(usable_flags(input.flags)).args(OWN_FLAGS);

        // With `./` before it, no name is taken for an option.
        let path = Path::new(".").join(input.file);
        let mut piped = String::new();
        if let Some(text) = input.text {
            // Headers are found, and lines are named, as if the text were in the file.
            let folder = path.parent().unwrap_or(&path);
            command.arg("-iquote").arg(folder).arg("-");
            piped = format!("#line 1 {:?}\n{text}", path.to_string_lossy());
        } else {
            command.arg(&path);
        }

        let output = output_with_input(&mut command, &piped)
            .with_context(|| format!("cannot run {}", self.0.display()))?;
        if output.status.success() {
            Ok(Compilation::Ir(into_text(output.stdout)))
        } else {
            Ok(Compilation::Errors(into_text(output.stderr)))
        }
    }
}

/// The user's flags, less `DROPPED_FLAGS`.
fn usable_flags(flags: &[OsString]) -> Vec<&OsString> {
    let mut usable = Vec::new();
    let mut is_operand = false;
    for flag in flags {
        let text = flag.to_string_lossy();
        if is_operand || !DROPPED_FLAGS.iter().any(|start| text.starts_with(start)) {
            usable.push(flag);
        }
        is_operand = flag == "-D" || flag == "-I";
    }
    usable
}

fn output_with_input(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // Clang reads all of its input before it writes. If it stops early, it says why itself.
        let _ = stdin.write_all(input.as_bytes());
    }
    child.wait_with_output()
}

/// IR can be tens of megabytes, so valid text is not copied.
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
