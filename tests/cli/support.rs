//! Runs the binary on a private machine, asserts on its output, and makes reports to feed it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const CLSCOPE: &str = env!("CARGO_BIN_EXE_clscope");
/// The real drivers' `.icd` files.
pub const POCL: &str = "pocl";
pub const CLOVER: &str = "mesa";
pub const RUSTICL: &str = "rusticl";

/// An absolute path, from one inside the project.
pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(name: &str) -> String {
    project_file(&format!("tests/fixtures/{name}"))
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// Fails if a generated file is stale; `UPDATE=1` rewrites it.
pub fn assert_current(path: &str, generated: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(project_file(path), generated).unwrap();
    }
    assert!(
        read(project_file(path)) == generated,
        "{path} is stale: run the tests with UPDATE=1"
    );
}

/// What a program did. Each assertion returns it, so that they chain.
#[derive(Debug)]
pub struct Output {
    /// As a shell gives it: 128 + N for signal N.
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn status(self, status: i32) -> Output {
        assert_eq!(self.status, status, "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Output {
        self.status(0)
    }

    /// Standard output holds the text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Output {
        assert!(
            self.out.contains(text),
            "stdout lacks {text:?}:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    /// Standard error holds the text.
    #[track_caller]
    pub fn warns(self, text: &str) -> Output {
        assert!(
            self.err.contains(text),
            "stderr lacks {text:?}:\n{}",
            self.err
        );
        self
    }

    /// Neither stream holds the text.
    #[track_caller]
    pub fn never(self, text: &str) -> Output {
        assert!(
            !self.out.contains(text) && !self.err.contains(text),
            "found {text:?}:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.out, self.err))
    }
}

/// Runs a command to its end, with this on its standard input.
pub fn output(command: &mut Command, input: &[u8]) -> Output {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped
        .spawn()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/test to install it"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let signal = std::os::unix::process::ExitStatusExt::signal(&output.status);
    Output {
        status: output
            .status
            .code()
            .or(signal.map(|signal| 128 + signal))
            .unwrap(),
        out: String::from_utf8(output.stdout).expect("stdout is UTF-8"),
        err: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A private vendors folder, temporary folder and environment.
pub struct Machine {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

impl Machine {
    pub fn new() -> Machine {
        let machine = Machine {
            folder: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        };
        for folder in ["vendors", "tmp", "home"] {
            std::fs::create_dir(machine.path(folder)).unwrap();
        }
        machine
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.folder.path().display())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = PathBuf::from(self.path(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self.path(name)
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Machine {
        self.write(name, contents);
        self
    }

    /// `{}` in the value stands for the machine's folder.
    pub fn variable(mut self, name: &str, value: &str) -> Machine {
        self.variables
            .push((name.into(), value.replace("{}/", &self.path(""))));
        self
    }

    /// Registers one of the system's drivers.
    pub fn real(self, driver: &str) -> Machine {
        self.file(
            &format!("vendors/{driver}.icd"),
            read(format!("/etc/OpenCL/vendors/{driver}.icd")),
        )
    }

    /// Registers the fake driver as `NAME.icd` and `NAME.so`.
    pub fn fake(self, name: &str, report: &Value, faults: &[&str]) -> Machine {
        self.install(&format!("vendors/{name}"), report, faults);
        self
    }

    /// Installs the fake driver as `NAME.icd` and `NAME.so`, and returns the library's path.
    pub fn install(&self, name: &str, report: &Value, faults: &[&str]) -> String {
        let report = self.write(&format!("{name}.json"), report.to_string());
        let mut command = self.command(CLSCOPE);
        command.args([
            "replay",
            &report,
            "--install",
            &self.path(&format!("{name}.icd")),
        ]);
        output(
            command.args(faults.iter().flat_map(|fault| ["--fault", fault])),
            b"",
        )
        .ok();
        self.path(&format!("{name}.so"))
    }

    /// Compiles C into a program or, for a name with `.so`, a library.
    pub fn compile(&self, name: &str, source: &str, flags: &[&str]) -> String {
        let (source, target) = (self.write(&format!("{name}.c"), source), self.path(name));
        let kind: &[&str] = if name.contains(".so") {
            &["-shared", "-fPIC"]
        } else {
            &["-lOpenCL", "-pthread"]
        };
        output(
            Command::new("gcc")
                .args([
                    "-w",
                    "-DCL_TARGET_OPENCL_VERSION=120",
                    &source,
                    "-o",
                    &target,
                ])
                .args(kind)
                .args(flags),
            b"",
        )
        .ok();
        target
    }

    /// A command with this machine's environment and nothing else.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .current_dir(self.folder.path());
        command
            .env("OCL_ICD_VENDORS", self.path("vendors/"))
            .env("TMPDIR", self.path("tmp"))
            .env("HOME", self.path("home"));
        // PoCL derives its memory from what is free, and building is slow without the cache.
        command.env("POCL_MEMORY_LIMIT", "2").env(
            "POCL_CACHE_DIR",
            concat!(env!("CARGO_TARGET_TMPDIR"), "/pocl"),
        );
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Output {
        output(self.command(program).args(arguments), b"")
    }

    /// Runs clscope.
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.feed(arguments, b"")
    }

    /// Every run also shows that clscope leaves no temporary file.
    pub fn feed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let output = output(self.command(CLSCOPE).args(arguments), input.as_ref());
        assert_eq!(self.leftovers(), [] as [String; 0]);
        output
    }

    /// What clscope left in the temporary folder.
    pub fn leftovers(&self) -> Vec<String> {
        let names = std::fs::read_dir(self.path("tmp"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name.contains("clscope")).collect()
    }

    /// The processes that were started with this machine's environment.
    pub fn processes(&self) -> Vec<PathBuf> {
        let mark = format!("HOME={}", self.path("home"));
        let is_ours = |process: &PathBuf| {
            std::fs::read(process.join("environ"))
                .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(&mark))
        };
        std::fs::read_dir("/proc")
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(is_ours)
            .collect()
    }
}

/// Waits for a state, with a limit so generous that only its absence fails.
#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("never happened: {what}");
}

/// A sound OpenCL 1.2 GPU, with some properties changed. `null` removes one.
pub fn gpu(name: &str, changes: Value) -> Value {
    let mut properties = json!({
        "CL_DEVICE_NAME": name,
        "CL_DEVICE_VENDOR": "Acme",
        "CL_DEVICE_VENDOR_ID": 0xac3e,
        "CL_DEVICE_TYPE": 4,
        "CL_DEVICE_VERSION": "OpenCL 1.2 Acme",
        "CL_DRIVER_VERSION": "7.1",
        "CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 1.2 Acme",
        "CL_DEVICE_PROFILE": "FULL_PROFILE",
        "CL_DEVICE_AVAILABLE": true,
        "CL_DEVICE_COMPILER_AVAILABLE": true,
        "CL_DEVICE_MAX_COMPUTE_UNITS": 24,
        "CL_DEVICE_MAX_CLOCK_FREQUENCY": 1400,
        "CL_DEVICE_ADDRESS_BITS": 64,
        "CL_DEVICE_ENDIAN_LITTLE": true,
        "CL_DEVICE_GLOBAL_MEM_SIZE": 8_500_000_000u64,
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 2_125_000_000u64,
        "CL_DEVICE_LOCAL_MEM_TYPE": 1,
        "CL_DEVICE_LOCAL_MEM_SIZE": 32768,
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 1024,
        "CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS": 3,
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": [1024, 1024, 64],
        "CL_DEVICE_IMAGE_SUPPORT": true,
        "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE": 32,
        "CL_DEVICE_EXTENSIONS": "cl_khr_icd cl_khr_fp64 cl_khr_pci_bus_info",
    });
    let fields = properties.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    json!({"properties": properties})
}

pub fn platform(name: &str, devices: &[Value]) -> Value {
    let properties = json!({
        "CL_PLATFORM_NAME": name,
        "CL_PLATFORM_VENDOR": "Acme",
        "CL_PLATFORM_VERSION": "OpenCL 1.2 Acme",
        "CL_PLATFORM_PROFILE": "FULL_PROFILE",
        "CL_PLATFORM_EXTENSIONS": "cl_khr_icd",
        "CL_PLATFORM_ICD_SUFFIX_KHR": "ACME",
    });
    json!({"properties": properties, "devices": devices})
}

pub fn report(platforms: &[Value]) -> Value {
    json!({"format": 1, "platforms": platforms})
}

/// One platform with one sound GPU, both of this name.
pub fn simple(name: &str) -> Value {
    report(&[platform(name, &[gpu(name, json!({}))])])
}

/// A report whose device answers every query.
pub fn every_extension() -> Value {
    serde_json::from_str(&read(fixture("every-extension.json"))).unwrap()
}

pub fn is_root() -> bool {
    std::os::unix::fs::MetadataExt::uid(&std::fs::metadata("/proc/self").unwrap()) == 0
}
