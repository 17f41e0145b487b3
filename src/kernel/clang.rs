//! Clang, run as a program, is the front end.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

/// Without `-fgnu89-inline`, a plain `inline` function has no body at `-O0`.
const FLAGS: [&str; 11] = [
    "-O0",
    "-g",
    "-w",
    "-fno-discard-value-names",
    "-fgnu89-inline",
    "-fno-color-diagnostics",
    "-S",
    "-emit-llvm",
    "-o",
    "-",
    "-xcl",
];
/// Options of other compilers, and those that would change what is analysed.
const DROPPED: [&str; 7] = [
    "-cl-nv-",
    "-cl-intel-",
    "-cl-arm-",
    "-O",
    "-Werror",
    "-g",
    "-cl-ext",
];
const FULL_HEADER: [&str; 3] = ["-cl-no-stdinc", "-Xclang", "-finclude-default-header"];
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=40;

/// Neither LLVM's installer for Windows nor Homebrew puts clang on the PATH.
const USUAL_PLACE: &str = if cfg!(windows) {
    r"C:\Program Files\LLVM\bin\clang.exe"
} else {
    "/opt/homebrew/opt/llvm/bin/clang"
};
const INSTALL: &str = if cfg!(windows) {
    "winget install LLVM.LLVM"
} else if cfg!(target_os = "macos") {
    "brew install llvm"
} else {
    "sudo apt install clang"
};

pub struct Clang(PathBuf);

/// What a target device changes in the compilation.
#[derive(Clone, Default, PartialEq)]
pub struct Dialect {
    pub flags: Vec<String>,
    pub has_32_bit_pointers: bool,
}

impl Clang {
    pub fn find(chosen: Option<&Path>) -> Result<Clang> {
        if let Some(chosen) = chosen {
            return which::which(chosen).map(Clang).with_context(|| {
                format!("cannot run {}; install clang 14 or later", chosen.display())
            });
        }
        let names = ["clang".to_owned()]
            .into_iter()
            .chain(VERSIONS.rev().map(|version| format!("clang-{version}")));
        names.chain([USUAL_PLACE.to_owned()]).find_map(|name| which::which(name).ok()).map(Clang).with_context(|| {
            format!(
                "checking kernels needs clang 14 or later: install it, as with `{INSTALL}`, or name it with --clang"
            )
        })
    }

    /// The IR, or clang's errors. `source` stands in for a file that clang cannot read as it is.
    pub fn compile(
        &self,
        file: &Path,
        source: Option<&str>,
        flags: &[OsString],
        dialect: &Dialect,
    ) -> Result<Result<String, String>> {
        let mut command = Command::new(&self.0);
        command
            .args([
                "-target",
                if dialect.has_32_bit_pointers {
                    "spir"
                } else {
                    "spir64"
                },
                "-cl-std=CL1.2",
            ])
            .args(&dialect.flags);
        let is_operand =
            |index: usize| index > 0 && (flags[index - 1] == "-D" || flags[index - 1] == "-I");
        let is_kept = |(index, flag): &(usize, &OsString)| {
            is_operand(*index)
                || !DROPPED
                    .iter()
                    .any(|start| flag.to_string_lossy().starts_with(start))
        };
        command
            .args(
                flags
                    .iter()
                    .enumerate()
                    .filter(is_kept)
                    .map(|(_, flag)| flag),
            )
            .args(FLAGS);
        // With `./` before it, no name is taken for an option.
        let path = Path::new(".").join(file);
        match source {
            Some(_) => command
                .arg("-iquote")
                .arg(path.parent().unwrap_or(&path))
                .arg("-"),
            None => command.arg(&path),
        };
        let run = |command: &mut Command| {
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            let input = source.map_or(String::new(), |text| {
                format!("#line 1 {:?}\n{text}", path.to_string_lossy())
            });
            // Clang reads all of its input before it writes, and says itself why it did not.
            let _ = child
                .stdin
                .take()
                .map(|mut stdin| stdin.write_all(input.as_bytes()));
            child.wait_with_output()
        };
        let output =
            run(&mut command).with_context(|| format!("cannot run {}", self.0.display()))?;
        let text = |bytes: Vec<u8>| {
            String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
        };
        if output.status.success() {
            return Ok(Ok(text(output.stdout)));
        }
        let errors = text(output.stderr);
        // Clang 14's table of built-ins ties `vload_half` and its kin to cl_khr_fp16. Its slower header does not.
        if errors.contains("_half") && !dialect.flags.iter().any(|flag| flag == FULL_HEADER[0]) {
            let with_header =
                [dialect.flags.clone(), FULL_HEADER.map(String::from).into()].concat();
            return self.compile(
                file,
                source,
                flags,
                &Dialect {
                    flags: with_header,
                    ..*dialect
                },
            );
        }
        Ok(Err(errors))
    }
}
