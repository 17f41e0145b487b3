//! Each cause that `doctor` finds in a machine's drivers or files, staged for real.
//!
//! A rule's own tests, in its file, show what it makes of given evidence. These show that the probe
//! and the host's readers gather that evidence, and do not gather it from a near miss.

use serde_json::{Value, json};

use crate::stage::*;
use crate::support::*;

#[test]
fn loader_missing() {
    let broken = fake(&[]).variable("CLSCOPE_LOADER", "/none.so");
    listed(broken)
        .finds_error("loader-missing")
        .says("ocl-icd-libopencl1");
    let near_miss = fake(&[]);
    listed(near_miss).does_not_find("loader-missing");
}

#[test]
fn sandbox_hides_driver() {
    let broken = Image::new().file(".flatpak-info", "");
    broken.doctor().finds_error("sandbox-hides-driver");
    let near_miss = Image::new()
        .file(".flatpak-info", "")
        .driver("libpocl.so.2");
    near_miss.doctor().does_not_find("sandbox-hides-driver");
}

#[test]
fn env_vendors_invalid() {
    let broken = Machine::new().variable("OCL_ICD_VENDORS", "/a:/b");
    listed(broken)
        .finds_error("env-vendors-invalid")
        .says("list")
        .says("checked");
    let near_miss = fake(&[]).variable("OCL_ICD_VENDORS", "{}/vendors/a.icd");
    listed(near_miss).does_not_find("env-vendors-invalid");
}

#[test]
fn private_vendors_dir() {
    let broken = {
        let builder = own_loader(EMPTY_LOADER);
        let loader = std::fs::read(builder.path("own/libOpenCL.so.1")).unwrap();
        Image::new()
            .driver("libpocl.so.2")
            .file("usr/lib/libOpenCL.so.1", loader)
            .doctor()
    };
    broken.finds_error("private-vendors-dir").says("/opt/env");
    let near_miss = Image::new().driver("libpocl.so.2");
    near_miss.doctor().does_not_find("private-vendors-dir");
}

#[test]
fn wsl_no_gpu_driver() {
    let broken = Image::new().driver(NVIDIA_DRIVER).file(
        "proc/sys/kernel/osrelease",
        "5.4.72-microsoft-standard-WSL2\n",
    );
    broken.doctor().finds_warning("wsl-no-gpu-driver");
    let near_miss = Image::new()
        .driver(NVIDIA_DRIVER)
        .file("proc/sys/kernel/osrelease", "6.1.0-amd64\n");
    near_miss.doctor().does_not_find("wsl-no-gpu-driver");
}

#[test]
fn icd_file_unreadable() {
    let broken = Image::new()
        .driver("a.so")
        .mode("etc/OpenCL/vendors/a.so.icd", 0);
    broken
        .run_unprivileged()
        .finds_warning("icd-file-unreadable")
        .says("chmod 644");
    let near_miss = Image::new().driver("a.so");
    near_miss
        .run_unprivileged()
        .does_not_find("icd-file-unreadable");
}

#[test]
fn icd_file_malformed() {
    let broken = icd("LIBRARY\r\n");
    listed(broken)
        .finds_error("icd-file-malformed")
        .says("Windows line ends")
        .says("checked: this gives 1 device");
    let near_miss = icd("LIBRARY");
    listed(near_miss).does_not_find("icd-file-malformed");
}

#[test]
fn icd_wrong_architecture() {
    let broken = with_header_byte(18, 0xb7);
    listed(broken)
        .finds_error("icd-wrong-architecture")
        .says("aarch64");
    let near_miss = with_header_byte(19, 0);
    listed(near_miss).does_not_find("icd-wrong-architecture");
}

#[test]
fn icd_not_a_driver() {
    let broken = icd("libm.so.6\n");
    listed(broken).finds_error("icd-not-a-driver");
    let near_miss = Machine::new().fake("a", &nothing(), &[]);
    listed(near_miss).does_not_find("icd-not-a-driver");
}

#[test]
fn icd_library_missing() {
    let broken = Image::new()
        .file("etc/OpenCL/vendors/a.icd", "libamdocl64.so\n")
        .file("opt/rocm-6/lib/libamdocl64.so", "");
    broken
        .doctor()
        .finds_error("icd-library-missing")
        .says("/opt/rocm-6/lib/libamdocl64.so");
    let near_miss = needing_a_library(false);
    listed(near_miss).does_not_find("icd-library-missing");
}

#[test]
fn driver_helper_missing() {
    let broken = Image::nvidia();
    broken
        .showing(failed_build("NVIDIA CUDA", ""))
        .finds_error("driver-helper-missing");
    let near_miss = Image::nvidia().library("libnvidia-nvvm.so.4");
    near_miss
        .showing(failed_build("NVIDIA CUDA", ""))
        .does_not_find("driver-helper-missing");
}

#[test]
fn driver_conflict() {
    let broken = sharing_a_library("OLD");
    listed(broken)
        .finds_warning("driver-conflict")
        .says("works only without");
    let near_miss = sharing_a_library("NEW");
    listed(near_miss).does_not_find("driver-conflict");
}

#[test]
fn icd_dependency_missing() {
    let broken = needing_a_library(false);
    listed(broken)
        .finds_error("icd-dependency-missing")
        .says("libneeded.so.5");
    let near_miss = needing_a_library(true);
    listed(near_miss).does_not_find("icd-dependency-missing");
}

#[test]
fn icd_load_failed() {
    let broken = too_much_thread_storage();
    listed(broken)
        .finds_error("icd-load-failed")
        .says("static TLS block");
    let near_miss = needing_a_library(false);
    listed(near_miss).does_not_find("icd-load-failed");
}

#[test]
fn llvm_clash() {
    let broken = wrapped(wrapped(Machine::new(), "one", CLASH), "two", CLASH);
    listed(broken)
        .finds_error("llvm-clash")
        .says("fail together");
    let near_miss = wrapped(fake(&[]), "one", CLASH);
    listed(near_miss).does_not_find("llvm-clash");
}

#[test]
fn icd_crashes() {
    let broken = fake(&["clGetDeviceIDs=abort"]).real(CLOVER);
    listed(broken)
        .finds_error("icd-crashes")
        .says("a.icd")
        .says("clGetDeviceIDs");
    let near_miss = fake(&["clGetDeviceIDs=-6"]);
    listed(near_miss).does_not_find("icd-crashes");
}

#[test]
fn icd_hangs() {
    let broken = fake(&["clGetDeviceIDs=hang"]);
    listed(broken).finds_error("icd-hangs").says("a.icd");
    let near_miss = fake(&["clGetDeviceIDs=slow:50"]);
    listed(near_miss).does_not_find("icd-hangs");
}

#[test]
fn nvidia_icd_file_missing() {
    let broken = unregistered_nvidia();
    listed(broken)
        .finds_error("nvidia-icd-file-missing")
        .says("checked: this gives 2 devices");
    let near_miss = unregistered_nvidia().file("vendors/nv.icd", NVIDIA_DRIVER);
    listed(near_miss).does_not_find("nvidia-icd-file-missing");
}

#[test]
fn vendor_blob_unregistered() {
    let broken = Image::new().file("dev/mali0", "").library("libmali.so.1");
    broken.doctor().finds_error("vendor-blob-unregistered");
    let near_miss = Image::new().file("dev/mali0", "").driver("libmali.so.1");
    near_miss.doctor().does_not_find("vendor-blob-unregistered");
}

#[test]
fn env_ignored_by_loader() {
    let broken = fake(&[]).variable("OCL_ICD_FILENAMES", "{}/elsewhere/driver.so");
    broken.install("elsewhere/driver", &simple("B"), &[]);
    listed(broken)
        .finds_warning("env-ignored-by-loader")
        .says("checked: this gives 2 devices");
    let near_miss = icd("LIBRARY").variable("OCL_ICD_FILENAMES", "{}/elsewhere/driver.so");
    listed(near_miss).does_not_find("env-ignored-by-loader");
}

#[test]
fn loader_shadowed() {
    let broken = own_loader(EMPTY_LOADER).fake("a", &simple("A"), &[]);
    listed(broken)
        .finds_error("loader-shadowed")
        .says("lists 1 device");
    let near_miss = fake(&[]);
    listed(near_miss).does_not_find("loader-shadowed");
}

#[test]
fn container_device_missing() {
    let broken = Image::new()
        .gpu(1, "1002:744c", "amdgpu")
        .file(".dockerenv", "");
    broken
        .doctor()
        .finds_error("container-device-missing")
        .says("--device /dev/kfd");
    let near_miss = amd("1002:744c").file(".dockerenv", "");
    near_miss.doctor().does_not_find("container-device-missing");
}

#[test]
fn kernel_driver_missing() {
    let broken = Image::new()
        .gpu(1, "10de:2204", "nouveau")
        .driver(NVIDIA_DRIVER);
    broken
        .doctor()
        .finds_error("kernel-driver-missing")
        .says("nouveau");
    let near_miss = Image::nvidia();
    near_miss.doctor().does_not_find("kernel-driver-missing");
}

#[test]
fn device_node_permission() {
    let broken = amd("1002:744c").mode("dev/kfd", 0);
    broken
        .run_unprivileged()
        .finds_error("device-node-permission")
        .says("/dev/kfd");
    let near_miss = amd("1002:744c")
        .mode("dev/kfd", 0o666)
        .mode("dev/dri/renderD128", 0o666);
    near_miss
        .run_unprivileged()
        .does_not_find("device-node-permission");
}

#[test]
fn nvidia_version_mismatch() {
    let broken = nvidia_at("550.90.07");
    broken
        .doctor()
        .finds_error("nvidia-version-mismatch")
        .says("550.90.07");
    let near_miss = nvidia_at("550.107.02");
    near_miss.doctor().does_not_find("nvidia-version-mismatch");
}

#[test]
fn nvidia_uvm_missing() {
    let broken = Image::nvidia().without("dev/nvidia-uvm");
    broken
        .showing(nothing())
        .finds_error("nvidia-uvm-missing")
        .says("nvidia-modprobe");
    let near_miss = Image::nvidia();
    near_miss
        .showing(nothing())
        .does_not_find("nvidia-uvm-missing");
}

#[test]
fn env_hides_devices() {
    let broken = Machine::new().real(POCL).variable("POCL_DEVICES", "cpu");
    listed(broken)
        .finds_error("env-hides-devices")
        .says("checked: this gives 1 device");
    let near_miss = Machine::new()
        .real(POCL)
        .real(CLOVER)
        .real(RUSTICL)
        .variable("POCL_DEVICES", "pthread");
    listed(near_miss).does_not_find("env-hides-devices");
}

#[test]
fn cache_dir_unwritable() {
    let broken = Machine::new()
        .real(POCL)
        .file("plain", "")
        .variable("POCL_CACHE_DIR", "{}/plain/cache");
    listed(broken)
        .finds_error("cache-dir-unwritable")
        .says("checked: this gives 1 device");
    let near_miss = Machine::new()
        .real(POCL)
        .variable("POCL_CACHE_DIR", "{}/new/cache");
    listed(near_miss).does_not_find("cache-dir-unwritable");
}

#[test]
fn intel_small_bar() {
    let broken = Machine::new().fake(
        "a",
        &nothing(),
        &["load=print:WARNING: Small BAR detected for device"],
    );
    listed(broken).finds_error("intel-small-bar");
    let near_miss = fake(&["load=print:WARNING: other"]);
    listed(near_miss).does_not_find("intel-small-bar");
}

#[test]
fn runtime_kernel_mismatch() {
    let broken = wrapped(Machine::new(), "libigdrcl", NEEDS_VARIABLE);
    listed(broken)
        .finds_error("runtime-kernel-mismatch")
        .says("checked");
    let near_miss = Machine::new().fake("libigdrcl", &nothing(), &[]);
    listed(near_miss).does_not_find("runtime-kernel-mismatch");
}

#[test]
fn amd_gpu_unsupported() {
    let broken = amd("1002:67df");
    broken
        .showing(empty(AMD_PLATFORM))
        .finds_error("amd-gpu-unsupported");
    let near_miss = amd("1002:744c");
    near_miss
        .showing(empty(AMD_PLATFORM))
        .does_not_find("amd-gpu-unsupported");
}

#[test]
fn intel_legacy_gpu() {
    let broken = intel("8086:3e9b");
    broken
        .showing(nothing())
        .finds_error("intel-legacy-gpu")
        .says("legacy1");
    let near_miss = intel("8086:9a49");
    near_miss
        .showing(nothing())
        .does_not_find("intel-legacy-gpu");
}

#[test]
fn rusticl_not_enabled() {
    let broken = rusticl("1");
    listed(broken)
        .finds_error("rusticl-not-enabled")
        .says("RUSTICL_ENABLE=llvmpipe")
        .says("checked: this gives 1 device");
    let near_miss = rusticl("llvmpipe");
    listed(near_miss).does_not_find("rusticl-not-enabled");
}

#[test]
fn service_environment() {
    let broken = for_a_service(
        rusticl("llvmpipe").fake("a", &simple("A"), &[]),
        "RUSTICL_ENABLE",
    );
    broken
        .finds_error("service-environment")
        .says("Environment=");
    let near_miss = for_a_service(rusticl("llvmpipe"), "TMPDIR");
    near_miss.does_not_find("service-environment");
}

#[test]
fn nvidia_uvm_stale() {
    let broken = Image::nvidia();
    broken
        .showing(nothing())
        .finds_error("nvidia-uvm-stale")
        .says("rmmod");
    let near_miss = nvidia_at("550.107.02");
    near_miss
        .showing(one_gpu("NVIDIA CUDA", json!({})))
        .does_not_find("nvidia-uvm-stale");
}

#[test]
fn no_icd_installed() {
    let broken = Image::new();
    broken
        .doctor()
        .finds_error("no-icd-installed")
        .says("apt install pocl-opencl-icd");
    let near_miss = Image::new().driver("libpocl.so.2");
    near_miss.doctor().does_not_find("no-icd-installed");
}

#[test]
fn virtual_gpu_only() {
    let broken = Image::new().gpu(1, "15ad:0405", "vmwgfx");
    broken
        .doctor()
        .finds_note("virtual-gpu-only")
        .says("VMware");
    let near_miss = amd("1002:744c").gpu(2, "1a03:2000", "ast");
    near_miss.doctor().does_not_find("virtual-gpu-only");
}

#[test]
fn gpu_without_driver() {
    let broken = Image::new()
        .gpu(1, "1002:744c", "amdgpu")
        .driver("libpocl.so.2")
        .file("etc/os-release", "ID=manjaro\nID_LIKE=arch\n");
    broken
        .doctor()
        .finds_error("gpu-without-driver")
        .says("pacman -S rocm-opencl-runtime");
    let near_miss = amd("1002:744c");
    near_miss.doctor().does_not_find("gpu-without-driver");
}

#[test]
fn gpu_count_mismatch() {
    let broken = amd("1002:744c").gpu(2, "1002:744c", "amdgpu");
    broken
        .showing(amd_gpus(&[1]))
        .finds_error("gpu-count-mismatch")
        .says("missing: 0000:02:00.0");
    let near_miss = amd("1002:744c").gpu(2, "1002:744c", "amdgpu");
    near_miss
        .showing(amd_gpus(&[1, 2]))
        .does_not_find("gpu-count-mismatch");
}

#[test]
fn device_listing_failed() {
    let broken = fake(&["clGetDeviceIDs=-6"]);
    listed(broken).finds_error("device-listing-failed");
    let near_miss = fake(&["clGetDeviceIDs=-1"]);
    listed(near_miss).does_not_find("device-listing-failed");
}

#[test]
fn no_platforms() {
    let broken = Machine::new().fake("a", &nothing(), &[]);
    listed(broken).finds_error("no-platforms");
    let near_miss = pasted("Number of platforms 2\n");
    near_miss.does_not_find("no-platforms");
}

#[test]
fn empty_platform() {
    let broken = pasted("Platform #0: Clover\nPlatform #1: Acme\n `-- Device #0: A\n");
    broken
        .finds_warning("empty-platform")
        .says("clscope run")
        .says("mesa.icd");
    let near_miss = fake(&[]);
    listed(near_miss).does_not_find("empty-platform");
}

#[test]
fn expected_device_missing() {
    let broken = expecting(2);
    broken
        .finds_error("expected-device-missing")
        .says("2 expected, 1 found");
    let near_miss = expecting(1);
    near_miss.does_not_find("expected-device-missing");
}

#[test]
fn build_failed() {
    let broken = Machine::new()
        .real(POCL)
        .variable("POCL_EXTRA_BUILD_FLAGS", "-bogus");
    live(broken).finds_error("build-failed").says("-43");
    let near_miss = fake(&["clBuildProgram=-11"]);
    listed(near_miss).does_not_find("build-failed");
}

#[test]
fn context_failed() {
    let broken = fake(&["clCreateContext=-33"]);
    live(broken).finds_error("context-failed");
    let near_miss = fake(&["clBuildProgram=-11"]);
    live(near_miss).does_not_find("context-failed");
}

#[test]
fn cuda_error_leak() {
    let broken = fake(&["clCreateContext=209"]);
    live(broken)
        .finds_error("cuda-error-leak")
        .says("NO_BINARY_FOR_GPU");
    let near_miss = fake(&["clCreateContext=-6"]);
    live(near_miss).does_not_find("cuda-error-leak");
}

#[test]
fn undefined_error_code() {
    let broken = fake(&["clCreateContext=-777"]);
    live(broken).finds_error("undefined-error-code");
    let near_miss = fake(&["clCreateContext=999"]);
    live(near_miss).does_not_find("undefined-error-code");
}

#[test]
fn gpu_watchdog() {
    let broken = fake(&["clEnqueueNDRangeKernel=0", "clFinish=-5"]);
    live(broken).finds_error("gpu-watchdog");
    let near_miss = fake(&["clEnqueueNDRangeKernel=0", "clFinish=-6"]);
    live(near_miss).does_not_find("gpu-watchdog");
}

#[test]
fn kernel_run_failed() {
    let broken = fake(&["clCreateBuffer=-4"]);
    live(broken).finds_error("kernel-run-failed");
    let near_miss = fake(&["clEnqueueNDRangeKernel=0"]);
    live(near_miss).does_not_find("kernel-run-failed");
}

#[test]
fn wrong_results() {
    let broken = fake(&["clEnqueueNDRangeKernel=0"]);
    live(broken).finds_error("wrong-results");
    let near_miss = rusticl("llvmpipe");
    live(near_miss).does_not_find("wrong-results");
}

#[test]
fn duplicate_platform() {
    let broken = icd("LIBRARY")
        .variable("LD_LIBRARY_PATH", "{}/elsewhere")
        .file("vendors/b.icd", "driver.so");
    listed(broken)
        .finds_warning("duplicate-platform")
        .says("same library");
    let near_miss = pasted(report(&[
        platform("Intel(R) OpenCL", &[gpu("CPU", json!({}))]),
        platform("Intel(R) OpenCL", &[gpu("GPU", json!({}))]),
    ]));
    near_miss.does_not_find("duplicate-platform");
}

#[test]
fn app_rejects_device() {
    let broken = rusticl("llvmpipe");
    listed(broken)
        .finds_note("app-rejects-device")
        .says("double precision");
    let near_miss = pasted(simple("A"));
    near_miss.does_not_find("app-rejects-device");
}

#[test]
fn loader_symlink_missing() {
    let broken = Image::new().without("usr/lib/libOpenCL.so");
    broken.doctor().finds_note("loader-symlink-missing");
    let near_miss = Image::new();
    near_miss.doctor().does_not_find("loader-symlink-missing");
}

const AMD_PLATFORM: &str = "AMD Accelerated Parallel Processing";
/// Aborts, as LLVM does, in the second library of a process that holds it.
const CLASH: &str = r#"__attribute__((constructor)) static void start(void) {
    if (getenv("FIRST")) {
        dprintf(2, "CommandLine Error: Option 'h' registered more than once!\n");
        abort();
    }
    setenv("FIRST", "1", 1);
}"#;
/// Gives no platform unless the variable of Intel's workaround is set.
const NEEDS_VARIABLE: &str = r#"#define _GNU_SOURCE
#include <dlfcn.h>
static int none(void) { return -1001; }
void *clGetExtensionFunctionAddress(const char *name) {
    void *(*inner)(const char *) = dlsym(RTLD_NEXT, "clGetExtensionFunctionAddress");
    if (getenv("OverrideGpuAddressSpace")) return inner(name);
    return strcmp(name, "clIcdGetPlatformIDsKHR") ? inner(name) : none;
}"#;
/// A loader that lists nothing, and holds the name of a vendors folder of its own.
const EMPTY_LOADER: &str = "const char *folder = \"/opt/env/etc/OpenCL/vendors \
    OCL_ICD_VENDORS\"; int clGetPlatformIDs(void) { return -1001; }";

/// A report with no platform.
fn nothing() -> Value {
    report(&[])
}

/// A report with one platform and no device.
fn empty(name: &str) -> Value {
    report(&[platform(name, &[])])
}

/// One `.icd` file with this text, in which `LIBRARY` stands for a working driver.
fn icd(text: &str) -> Machine {
    let machine = Machine::new();
    let library = machine.install("elsewhere/driver", &simple("A"), &[]);
    machine.file("vendors/a.icd", text.replace("LIBRARY", &library))
}

/// A driver that is linked to `libneeded.so.5`.
fn needing_a_library(is_present: bool) -> Machine {
    let machine = Machine::new();
    let needed = machine.compile(
        "libneeded.so.5",
        "int needed;",
        &["-Wl,-soname,libneeded.so.5"],
    );
    let library = machine.compile(
        "user.so",
        "extern int needed; int *use = &needed;",
        &[&needed],
    );
    let machine = machine.file("vendors/a.icd", library);
    if is_present {
        machine.variable("LD_LIBRARY_PATH", "{}/")
    } else {
        machine
    }
}

/// Two drivers, each with its own `libshared.so.1`. The second has version NEW of it, and needs
/// that.
fn sharing_a_library(first_version: &str) -> Machine {
    let mut machine = Machine::new();
    // ocl-icd loads in the folder's order, which is the file system's choice.
    let mut files: Vec<_> = ["a", "b"]
        .map(|name| machine.write(&format!("vendors/{name}.icd"), ""))
        .into();
    files.sort_by_key(|file| {
        std::fs::read_dir(machine.path("vendors"))
            .unwrap()
            .position(|entry| entry.unwrap().path() == *file)
    });
    for (file, (name, version)) in files.iter().zip([("one", first_version), ("two", "NEW")]) {
        let script = machine.write(
            &format!("{name}/versions"),
            format!("{version} {{ shared; }};"),
        );
        let flags = [
            "-Wl,-soname,libshared.so.1",
            &format!("-Wl,--version-script={script}"),
        ];
        let shared = machine.compile(&format!("{name}/libshared.so.1"), "int shared;", &flags);
        let inner = machine.install(&format!("{name}/inner"), &simple(name), &[]);
        let flags = ["-Wl,--no-as-needed", &inner, &shared, "-Wl,-rpath,$ORIGIN"];
        let library = machine.compile(
            &format!("{name}/driver.so"),
            "extern int shared; int *use = &shared;",
            &flags,
        );
        machine = machine.file(
            &format!("vendors/{}", file.rsplit('/').next().unwrap()),
            library,
        );
    }
    machine
}

fn too_much_thread_storage() -> Machine {
    let code = r#"
__thread __attribute__((tls_model("initial-exec"))) char room[1 << 20];
char *use(void) { return room; }
"#;
    wrapped(Machine::new(), "greedy", code)
}

/// A driver with one byte of its ELF header changed. Bytes 18 and 19 name the processor.
fn with_header_byte(at: usize, value: u8) -> Machine {
    let machine = icd("LIBRARY\n");
    let mut bytes = std::fs::read(machine.path("elsewhere/driver.so")).unwrap();
    bytes[at] = value;
    machine.file("elsewhere/driver.so", bytes)
}

/// NVIDIA's libraries at 550.107.02, and its kernel module at this version.
fn nvidia_at(version: &str) -> Image {
    let image = Image::nvidia()
        .without("usr/lib/libnvidia-opencl.so.1")
        .library("libnvidia-opencl.so.550.107.02");
    let image = image.link(
        "usr/lib/libnvidia-opencl.so.1",
        "libnvidia-opencl.so.550.107.02",
    );
    image.file(
        "proc/driver/nvidia/version",
        format!("NVRM version: NVIDIA UNIX x86_64 Kernel Module  {version}  Fri May 31\n"),
    )
}

/// A working driver under NVIDIA's name, in the linker's path and in no `.icd` file.
fn unregistered_nvidia() -> Machine {
    let machine = fake(&[]).variable("LD_LIBRARY_PATH", "{}/lib");
    let library = machine.install("lib/nv", &simple("NVIDIA CUDA"), &[]);
    for suffix in ["", ".script"] {
        std::fs::rename(
            format!("{library}{suffix}"),
            machine.path(&format!("lib/{NVIDIA_DRIVER}{suffix}")),
        )
        .unwrap();
    }
    machine
}

/// A report of AMD GPUs on these buses.
fn amd_gpus(buses: &[u8]) -> Value {
    let at = |bus| {
        gpu(
            "G",
            json!({
                "CL_DEVICE_VENDOR_ID": 0x1002,
                "CL_DEVICE_PCI_BUS_INFO_KHR": format!("0000:{bus:02x}:00.0"),
            }),
        )
    };
    report(&[platform(
        AMD_PLATFORM,
        &buses.iter().map(at).collect::<Vec<_>>(),
    )])
}

/// An image with this GPU and all that ROCm needs.
fn amd(id: &str) -> Image {
    Image::new()
        .gpu(1, id, "amdgpu")
        .driver("libamdocl64.so")
        .file("dev/kfd", "")
        .file("dev/dri/renderD128", "")
}

/// An image with this GPU and all that Intel's runtime needs.
fn intel(id: &str) -> Image {
    Image::new()
        .gpu(1, id, "i915")
        .driver("libigdrcl.so")
        .file("dev/dri/renderD128", "")
}

/// `doctor --pid` on a process that lacks one variable of the shell.
fn for_a_service(machine: Machine, lacks: &str) -> Output {
    let mut service = machine
        .command("sleep")
        .arg("60")
        .env_remove(lacks)
        .spawn()
        .unwrap();
    eventually("it runs", || {
        read(format!("/proc/{}/comm", service.id())) == "sleep\n"
    });
    let output = machine.run(&[
        "doctor",
        "--json",
        "--no-run",
        "--pid",
        &service.id().to_string(),
    ]);
    service.kill().and_then(|()| service.wait()).unwrap();
    output
}

/// `doctor --expect` with this many devices, on a machine that has one.
fn expecting(count: usize) -> Output {
    let expected = report(&[platform("A", &vec![gpu("A", json!({})); count])]);
    fake(&[]).feed(
        &["doctor", "--json", "--no-run", "--expect", "-"],
        expected.to_string(),
    )
}

/// The real rusticl, with this in `RUSTICL_ENABLE`.
fn rusticl(value: &str) -> Machine {
    Machine::new()
        .real(RUSTICL)
        .variable("RUSTICL_ENABLE", value)
}
