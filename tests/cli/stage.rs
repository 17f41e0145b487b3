//! Ways to put a cause before `doctor`: a live machine, an image, or a report.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use crate::support::*;

pub const LOADER: &str = "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1";
pub const NVIDIA_DRIVER: &str = "libnvidia-opencl.so.1";
const NOBODY: u32 = 65534;

/// Runs `doctor` with its test kernel.
pub fn live(machine: Machine) -> Output {
    machine.run(&["doctor", "--json", "--timeout=3"])
}

/// Devices are listed and not used, so the fake driver counts as sound.
pub fn listed(machine: Machine) -> Output {
    machine.run(&["doctor", "--json", "--timeout=3", "--no-run"])
}

/// A machine with one fake driver, which has these faults.
pub fn fake(faults: &[&str]) -> Machine {
    Machine::new().fake("a", &simple("A"), faults)
}

/// Runs `doctor` on a report.
pub fn pasted(text: impl ToString) -> Output {
    Machine::new().feed(&["doctor", "--json", "--from", "-"], text.to_string())
}

/// A report of one GPU, with some properties changed.
pub fn one_gpu(platform_name: &str, changes: Value) -> Value {
    report(&[platform(platform_name, &[gpu("G", changes)])])
}

/// A report of one device on which the test kernel did not build.
pub fn failed_build(platform_name: &str, log: &str) -> Value {
    const MULTIPLE: &str = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
    let device = json!({
        "properties": {"CL_DEVICE_NAME": "G"},
        "errors": {MULTIPLE: -11},
        "error_steps": {MULTIPLE: "build-program"},
        "build_log": log,
    });
    report(&[platform(platform_name, &[device])])
}

/// A driver made of the fake one and some C that runs when it loads.
pub fn wrapped(machine: Machine, name: &str, code: &str) -> Machine {
    let inner = machine.install(&format!("inner/{name}"), &simple(name), &[]);
    let library = machine.compile(&format!("{name}.so"), code, &["-Wl,--no-as-needed", &inner]);
    machine.file(&format!("vendors/{name}.icd"), library)
}

/// A loader that lists nothing, found before the system's.
pub fn own_loader(code: &str) -> Machine {
    let machine = Machine::new().variable("LD_LIBRARY_PATH", "{}/own");
    machine.compile("own/libOpenCL.so.1", code, &[]);
    machine
}

/// The system's loader, copied to come first.
pub fn copied_loader(machine: Machine) -> Machine {
    machine
        .file("own/libOpenCL.so.1", std::fs::read(LOADER).unwrap())
        .variable("LD_LIBRARY_PATH", "{}/own")
}

/// A Debian image with a loader, a PCI bus and an empty `/dev`.
pub struct Image(Machine);

impl Image {
    pub fn new() -> Image {
        let image = Image(Machine::new())
            .file("etc/os-release", "ID=debian\n")
            .file("dev/null", "")
            .file("etc/OpenCL/vendors/README", "");
        let image = image
            .file("sys/bus/pci/devices/0000:00:00.0/class", "0x060000\n")
            .file("usr/lib/libOpenCL.so.1", std::fs::read(LOADER).unwrap());
        image.link("usr/lib/libOpenCL.so", "/usr/lib/libOpenCL.so.1")
    }

    fn path(&self, path: &str) -> String {
        self.0.path(&format!("root/{path}"))
    }

    pub fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Image {
        Image(self.0.file(&format!("root/{path}"), contents))
    }

    pub fn link(self, path: &str, target: &str) -> Image {
        symlink(target, self.path(path)).unwrap();
        self
    }

    pub fn without(self, path: &str) -> Image {
        std::fs::remove_file(self.path(path)).unwrap();
        self
    }

    pub fn mode(self, path: &str, mode: u32) -> Image {
        std::fs::set_permissions(self.path(path), PermissionsExt::from_mode(mode)).unwrap();
        self
    }

    /// Puts a working driver into `/usr/lib`, and does not register it.
    pub fn library(self, name: &str) -> Image {
        let library = std::fs::read(self.0.install("spare/driver", &simple("A"), &[])).unwrap();
        self.file(&format!("usr/lib/{name}"), library)
    }

    /// Installs and registers a working driver.
    pub fn driver(self, name: &str) -> Image {
        self.library(name).file(
            &format!("etc/OpenCL/vendors/{name}.icd"),
            format!("{name}\n"),
        )
    }

    /// `id` is as `10de:2204`.
    pub fn gpu(self, bus: u8, id: &str, driver: &str) -> Image {
        let slot = format!("sys/bus/pci/devices/0000:{bus:02x}:00.0");
        let (vendor, device) = id.split_once(':').unwrap();
        let mut image = self;
        for (name, value) in [("class", "030000"), ("vendor", vendor), ("device", device)] {
            image = image.file(&format!("{slot}/{name}"), format!("0x{value}\n"));
        }
        if driver.is_empty() {
            image
        } else {
            image.link(
                &format!("{slot}/driver"),
                &format!("../../drivers/{driver}"),
            )
        }
    }

    /// An image with all that an NVIDIA GPU needs.
    pub fn nvidia() -> Image {
        let image = Image::new()
            .gpu(1, "10de:2204", "nvidia")
            .driver(NVIDIA_DRIVER)
            .file("proc/modules", "nvidia_uvm 1\nnvidia 1\n");
        image
            .file("dev/nvidiactl", "")
            .file("dev/nvidia0", "")
            .file("dev/nvidia-uvm", "")
    }

    pub fn doctor(self) -> Output {
        self.0.run(&["doctor", "--json", "--root", "root"])
    }

    /// Judges a report against the image.
    pub fn showing(self, report: Value) -> Output {
        self.0.feed(
            &["doctor", "--json", "--root", "root", "--from", "-"],
            report.to_string(),
        )
    }

    /// Root passes every mode, so it runs a copy of clscope as nobody.
    pub fn run_unprivileged(self) -> Output {
        let mut command = self.0.command(unprivileged_copy(&self.0));
        output(
            unprivileged(&mut command).args(["doctor", "--json", "--root", "root"]),
            b"",
        )
    }
}

/// A copy of clscope that any user may run.
pub fn unprivileged_copy(machine: &Machine) -> String {
    std::fs::set_permissions(machine.path(""), PermissionsExt::from_mode(0o755)).unwrap();
    // `cp`, since a file that this process has open for writing cannot be run by a fork of it.
    machine.program("cp", &[CLSCOPE, "clscope"]).ok();
    machine.path("clscope")
}

/// Under root, makes the command run as nobody.
pub fn unprivileged(command: &mut std::process::Command) -> &mut std::process::Command {
    if is_root() {
        command.uid(NOBODY).gid(NOBODY)
    } else {
        command
    }
}

/// The findings of one id, as JSON text.
pub struct Found(String);

impl Found {
    #[track_caller]
    pub fn says(self, text: &str) -> Found {
        assert!(self.0.contains(text), "no {text:?} in {}", self.0);
        self
    }
}

/// For the output of `doctor --json`.
impl Output {
    #[track_caller]
    pub fn finds_error(self, id: &str) -> Found {
        self.status(1).finds("error", id)
    }

    #[track_caller]
    pub fn finds_warning(self, id: &str) -> Found {
        self.finds("warning", id)
    }

    #[track_caller]
    pub fn finds_note(self, id: &str) -> Found {
        self.finds("note", id)
    }

    #[track_caller]
    fn finds(self, severity: &str, id: &str) -> Found {
        let found = findings(&self, id);
        let has_severity = found.iter().any(|finding| finding["severity"] == severity);
        assert!(
            has_severity,
            "no {severity} {id}:\n{}{}",
            self.out, self.err
        );
        Found(Value::from(found).to_string())
    }

    #[track_caller]
    pub fn does_not_find(self, id: &str) {
        assert_eq!(findings(&self, id), [] as [Value; 0]);
    }
}

/// The findings of one id in the output of `doctor --json`.
pub fn findings(output: &Output, id: &str) -> Vec<Value> {
    output.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["id"] == id)
        .cloned()
        .collect()
}

/// The ids of root causes above a note.
pub fn roots(output: &Output) -> Vec<String> {
    let is_root =
        |finding: &&Value| finding["severity"] != "note" && finding.get("caused_by").is_none();
    output.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_root)
        .map(|finding| finding["id"].as_str().unwrap().into())
        .collect()
}
