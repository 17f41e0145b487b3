//! Finds clang, and runs it as a program to turn OpenCL C into the text of LLVM IR.

mod options;
mod process;
mod system;

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

pub use options::{DeviceOptions, arguments, is_cpp, language_flag, language_of};
use process::{Limits, Run};

use crate::text::units::bytes;

/// One of hashcat's large kernels takes about 2 s and 170 MiB, and gives 35 MiB of IR.
const LIMITS: Limits = Limits {
    time: Duration::from_secs(30),
    memory_bytes: 2 << 30,
    output_bytes: 256 << 20,
};
/// How the lines begin with which LLVM and the C++ library give up for lack of memory.
const OUT_OF_MEMORY: [&str; 2] = [
    "LLVM ERROR: out of memory",
    "terminate called after throwing an instance of 'std::bad_alloc'",
];
/// How the line begins with which clang reports its own crash.
const CRASH_REPORT: &str = "PLEASE submit a bug report";
/// Declares the built-ins through clang's header, in place of its faster table.
pub const FULL_HEADER: [&str; 3] = ["-cl-no-stdinc", "-Xclang", "-finclude-default-header"];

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
#[derive(Clone)]
pub struct Clang {
    program: PathBuf,
    limits: Limits,
}

/// A source to compile.
#[derive(Clone, Copy)]
pub struct Input<'i> {
    pub file: &'i Path,
    /// Stands in for the file's contents, where clang cannot read those itself.
    pub text: Option<&'i str>,
    /// The kernel's build options.
    pub flags: &'i [OsString],
}

/// One run of clang.
pub struct Job {
    /// What errors call the source.
    pub name: PathBuf,
    pub arguments: Vec<OsString>,
    /// Its standard input.
    pub input: Vec<u8>,
    /// Where it runs.
    pub folder: PathBuf,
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
            return which::which(chosen).map(Clang::at).with_context(|| {
                format!("cannot run {}; install clang 14 or later", chosen.display())
            });
        }
        let mut names = vec!["clang".to_owned()];
        names.extend(VERSIONS.rev().map(|version| format!("clang-{version}")));
        names.push(USUAL_PLACE.to_owned());
        let found = names.iter().find_map(|name| which::which(name).ok());
        found.map(Clang::at).ok_or_else(|| {
            anyhow!(
                "checking kernels needs clang 14 or later: install it, as with \
                 `{INSTALL_COMMAND}`, or name it with --clang"
            )
        })
    }

    fn at(program: PathBuf) -> Clang {
        // It may be run in another folder.
        let program = std::path::absolute(&program).unwrap_or(program);
        let limits = LIMITS;
        Clang { program, limits }
    }

    /// Fails if clang cannot be run, crashes or meets a limit.
    pub fn compile(&self, input: Input, device: &DeviceOptions) -> Result<Compilation> {
        let mut job = Job {
            name: input.file.to_owned(),
            arguments: arguments(device, input.flags),
            input: Vec::new(),
            folder: ".".into(),
        };
        // With `./` before it, no name is taken for an option.
        let path = Path::new(".").join(input.file);
        if let Some(text) = input.text {
            // Headers are found, and lines are named, as if the text were in the file.
            let folder = path.parent().unwrap_or(&path);
            job.arguments
                .extend(["-iquote".into(), folder.into(), "-".into()]);
            job.input = format!("#line 1 {:?}\n{text}", path.to_string_lossy()).into();
        } else {
            job.arguments.push(path.into());
        }
        self.compile_job(&job)
    }

    /// Fails as `compile` does.
    pub fn compile_job(&self, job: &Job) -> Result<Compilation> {
        let mut left = self.limits;
        match self.run(job, &[], &mut left)? {
            // Clang 14's table of built-ins ties `vload_half` and its kin to cl_khr_fp16, and its
            // header does not.
            Compilation::Errors(errors) if errors.contains("_half") => {
                self.run(job, &FULL_HEADER, &mut left)
            }
            compilation => Ok(compilation),
        }
    }

    fn run(&self, job: &Job, extra: &[&str], left: &mut Limits) -> Result<Compilation> {
        let mut command = Command::new(&self.program);
        command.args(extra).args(&job.arguments);
        // Naming the functions of a crash takes seconds, and nobody reads them.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        if job.folder.is_absolute() {
            // Clang takes its folder's name from this variable.
            command.current_dir(&job.folder).env("PWD", &job.folder);
        }
        let run = process::run(command, job.input.clone(), left)
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        self.result_of(run)
            .with_context(|| format!("cannot check {}", job.name.display()))
    }

    fn result_of(&self, run: Run) -> Result<Compilation> {
        match run {
            Run::Ended { status, output, .. } if status.success() => {
                Ok(Compilation::Ir(into_text(output)))
            }
            Run::Ended {
                status, messages, ..
            } => self.failure(status, into_text(messages)),
            Run::OutOfTime => bail!(
                "clang was stopped after {} s; it may be waiting for an included pipe or device, \
                 or expanding huge macros",
                self.limits.time.as_secs()
            ),
            Run::TooMuchOutput => bail!(
                "clang made over {} of IR from it; check its kernels in smaller files",
                bytes(self.limits.output_bytes)
            ),
        }
    }

    /// Tells the source's errors from clang's own.
    fn failure(&self, status: ExitStatus, messages: String) -> Result<Compilation> {
        let says = |start: &str| messages.lines().any(|line| line.starts_with(start));
        if OUT_OF_MEMORY.into_iter().any(says) {
            bail!(
                "clang ran out of memory, of which it gets at most {}; look for huge macros or \
                 includes",
                bytes(self.limits.memory_bytes)
            );
        }
        if says(CRASH_REPORT) {
            bail!("clang crashed on it; try another release of clang, with --clang");
        }
        if messages.trim().is_empty() {
            bail!("clang ended with {status}, and gave no reason");
        }
        Ok(Compilation::Errors(messages))
    }
}

/// IR can be tens of megabytes, so valid text is not copied.
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// Why clang gives no answer for the source, under these limits.
    fn refusal(source: &str, limits: Limits) -> String {
        refusal_of(Clang::find(None).unwrap(), source, limits)
    }

    fn refusal_of(mut clang: Clang, source: &str, limits: Limits) -> String {
        clang.limits = limits;
        let input = Input {
            file: Path::new("k.cl"),
            text: Some(source),
            flags: &[],
        };
        let error = clang.compile(input, &DeviceOptions::default()).err();
        format!("{:#}", error.expect("clang gives no answer"))
    }

    #[test]
    fn a_clang_that_waits_for_a_pipe_is_stopped() {
        use rustix::fs::{CWD, Mode, mkfifoat};

        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe.h");
        mkfifoat(CWD, &pipe, Mode::RWXU).unwrap();
        let time = Duration::from_secs(1);
        let refusal = refusal(&format!("#include {pipe:?}"), Limits { time, ..LIMITS });
        assert!(
            refusal.starts_with("cannot check k.cl: clang was stopped after 1 s"),
            "{refusal}"
        );
    }

    #[test]
    fn a_second_try_gets_only_the_time_that_the_first_has_left() {
        let folder = tempfile::tempdir().unwrap();
        let slow = folder.path().join("clang");
        // A file that this process wrote could still be open in another test's child, and not run.
        let script = "#!/bin/sh\nsleep 0.8; echo no vload_half >&2; exit 1";
        let write = r#"echo "$1" > "$0" && chmod +x "$0""#;
        let mut shell = Command::new("sh");
        shell.args(["-c", write]).arg(&slow).arg(script);
        assert!(shell.status().unwrap().success());

        let time = Duration::from_secs(1);
        let refusal = refusal_of(Clang::at(slow), "", Limits { time, ..LIMITS });
        assert!(refusal.contains("stopped after 1 s"), "{refusal}");
    }

    #[test]
    fn a_clang_that_fills_its_memory_is_stopped() {
        let source = "#define TEN(x) x x x x x x x x x x
            void f(int n) { TEN(TEN(TEN(TEN(TEN(TEN(TEN(TEN(TEN(n++;))))))))) }";
        let limits = Limits {
            memory_bytes: 256 << 20,
            ..LIMITS
        };
        let refusal = refusal(source, limits);
        assert!(refusal.contains("clang ran out of memory"), "{refusal}");
    }

    #[test]
    fn too_much_ir_is_refused() {
        let limits = Limits {
            output_bytes: 1024,
            ..LIMITS
        };
        let refusal = refusal("__constant int table[100000] = {[99999] = 1};", limits);
        assert!(refusal.contains("of IR"), "{refusal}");
    }

    #[test]
    fn a_crash_is_not_blamed_on_the_source() {
        let refusal = refusal("#pragma clang __debug crash", LIMITS);
        assert!(refusal.contains("clang crashed"), "{refusal}");
    }
}
