//! What `doctor` tells people to install, by system, release, GPU and container.
//!
//! The table's own tests are beside it. These show that a machine's files lead to the right row.

use crate::stage::*;
use crate::support::*;

const DEBIAN_13: &str = "ID=debian\nVERSION_ID=\"13\"\nVERSION_CODENAME=trixie\n";
const UBUNTU: &str = "ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"24.04\"\n";

fn running(os_release: &str) -> Image {
    Image::new().file("etc/os-release", os_release)
}

fn installed(name: &str, version: &str) -> String {
    format!("Package: {name}\nStatus: install ok installed\nVersion: {version}\n\n")
}

/// Ubuntu with NVIDIA's kernel driver, and without its OpenCL library.
fn nvidia_server() -> Image {
    running(UBUNTU)
        .gpu(1, "10de:2204", "nvidia")
        .file("dev/nvidiactl", "")
        .file("dev/nvidia-uvm", "")
        .file(
            "proc/driver/nvidia/version",
            "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12\n",
        )
}

#[test]
fn debian_13_is_not_sent_to_a_package_that_it_lacks() {
    let image = running(DEBIAN_13).gpu(1, "8086:46a6", "i915");
    image
        .doctor()
        .prints("apt install mesa-opencl-icd")
        .prints("RUSTICL_ENABLE=iris")
        .never("intel-opencl-icd");
}

#[test]
fn rocm_is_repaired_and_not_replaced() {
    let image = running(DEBIAN_13)
        .gpu(1, "1002:744c", "amdgpu")
        .file("etc/OpenCL/vendors/amdocl64.icd", "libamdocl64.so\n")
        .file(
            "var/lib/dpkg/status",
            installed("rocm-opencl-icd", "5.7.1-6"),
        );
    image
        .doctor()
        .prints("apt install rocm-opencl-icd --no-remove --reinstall")
        .never("mesa-opencl-icd");
}

#[test]
fn a_server_keeps_its_flavour_of_nvidias_driver() {
    let status = installed("nvidia-kernel-common-535-server", "535.183.01-0ubuntu1");
    let image = nvidia_server().file("var/lib/dpkg/status", status);
    image
        .doctor()
        .prints("apt install libnvidia-compute-535-server ");
}

#[test]
fn a_container_is_never_told_to_install_nvidias_driver() {
    let image = nvidia_server().file("run/.containerenv", "");
    image
        .doctor()
        .prints("podman run --device nvidia.com/gpu=all")
        .never("apt install")
        .never("docker");
}

#[test]
fn a_container_without_sudo_gets_commands_without_it() {
    let container = || running(DEBIAN_13).file(".dockerenv", "");
    container().doctor().prints("$ apt install").never("sudo");
    let with_sudo = container().file("usr/bin/sudo", "");
    with_sudo.doctor().prints("$ sudo apt install");
}

#[test]
fn an_immutable_system_gets_no_command() {
    let fedora = || running("ID=fedora\nVERSION_ID=43\n");
    fedora().doctor().prints("dnf install pocl");
    let silverblue = fedora().file("run/ostree-booted", "");
    silverblue.doctor().prints("PoCL").never("dnf");
}

#[test]
fn the_terminal_of_a_classic_snap_is_no_sandbox() {
    let machine = Machine::new().variable("SNAP", "/snap/code/200");
    listed(machine)
        .prints("install pocl-opencl-icd")
        .does_not_find("sandbox-hides-driver");
}

/// The commands are run as they are printed, and must give what `checked` promised.
#[test]
fn the_commands_for_icd_files_do_what_was_tried() {
    let machine = Machine::new().fake("driver", &simple("A"), &[]);
    let second = machine.install("other/driver", &simple("B"), &[]);
    let third = machine.install("other/third", &simple("C"), &[]);
    let machine = machine
        .variable("OCL_ICD_FILENAMES", &second)
        .file("vendors/driver.icd.txt", &third);
    let diagnosis = machine.run(&["doctor", "--json", "--no-run"]);
    for id in ["env-ignored-by-loader", "icd-file-malformed"] {
        // Each finding's commands are for the machine as it was, so it is examined again.
        let diagnosis = machine.run(&["doctor", "--json", "--no-run"]);
        for fix in findings(&diagnosis, id)[0]["fix"].as_array().unwrap() {
            if let Some(command) = fix.as_str().unwrap().strip_prefix("$ ") {
                machine
                    .program("sh", &["-c", &command.replace("sudo ", "")])
                    .ok();
            }
        }
    }
    diagnosis.prints("checked: this gives 2 devices");
    let listing = machine.run(&["snapshot"]).json();
    assert_eq!(listing["platforms"].as_array().unwrap().len(), 3);
}
