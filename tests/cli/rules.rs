//! Each of `doctor`'s rules: a case where it fires, with its severity, and a near miss where it does not.

use serde_json::{Value, json};

use crate::stage::*;
use crate::support::*;

macro_rules! rules {
    ($($rule:ident $severity:literal $($text:literal)*: $fires:expr, $near_miss:expr;)*) => {
        const STAGED: &[&str] = &[$(stringify!($rule)),*];
        $(
            #[test]
            fn $rule() {
                let (id, fired) = (stringify!($rule).replace('_', "-"), $fires);
                let found = findings(&fired, &id);
                assert!(found.iter().any(|finding| finding["severity"] == $severity), "{}{}", fired.out, fired.err);
                $(assert!(Value::from(found.clone()).to_string().contains($text), "no {:?} in {found:#?}", $text);)*
                assert!($severity != "error" || fired.status == 1);
                assert_eq!(findings(&$near_miss, &id), [] as [Value; 0]);
            }
        )*
    };
}

#[test]
fn every_rule_is_staged() {
    let page = Machine::new().run(&["explain", "--findings"]).out;
    let mut ids: Vec<_> = page
        .split("\n## ")
        .nth(1)
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("### "))
        .collect();
    ids.retain(|id| !STAGED.contains(&id.replace('-', "_").as_str()));
    assert_eq!(ids, [] as [&str; 0]);
}

const AMD_PLATFORM: &str = "AMD Accelerated Parallel Processing";
const CLASH: &str = r#"__attribute__((constructor)) static void start(void) {
    if (getenv("FIRST")) { dprintf(2, "CommandLine Error: Option 'h' registered more than once!\n"); abort(); }
    setenv("FIRST", "1", 1);
}"#;
const NEEDS_VARIABLE: &str = r#"#define _GNU_SOURCE
#include <dlfcn.h>
static int none(void) { return -1001; }
void *clGetExtensionFunctionAddress(const char *name) {
    void *(*inner)(const char *) = dlsym(RTLD_NEXT, "clGetExtensionFunctionAddress");
    return getenv("OverrideGpuAddressSpace") || strcmp(name, "clIcdGetPlatformIDsKHR") ? inner(name) : none;
}"#;
const EMPTY_LOADER: &str = "const char *folder = \"/opt/env/etc/OpenCL/vendors OCL_ICD_VENDORS\"; int clGetPlatformIDs(void) { return -1001; }";

fn nothing() -> Value {
    report(&[])
}

fn empty(name: &str) -> Value {
    report(&[platform(name, &[])])
}

fn icd(text: &str) -> Machine {
    let machine = Machine::new();
    let library = machine.install("elsewhere/driver", &simple("A"), &[]);
    machine.file("vendors/a.icd", text.replace("LIBRARY", &library))
}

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

/// Two drivers, each with its own `libshared.so.1`. The second has version NEW of it, and needs that.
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
    let code = r#"__thread __attribute__((tls_model("initial-exec"))) char room[1 << 20]; char *use(void) { return room; }"#;
    wrapped(Machine::new(), "greedy", code)
}

fn with_header_byte(at: usize, value: u8) -> Machine {
    let machine = icd("LIBRARY\n");
    let mut bytes = std::fs::read(machine.path("elsewhere/driver.so")).unwrap();
    bytes[at] = value;
    machine.file("elsewhere/driver.so", bytes)
}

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

fn amd_gpus(buses: &[u8]) -> Value {
    let at = |bus| {
        gpu(
            "G",
            json!({"CL_DEVICE_VENDOR_ID": 0x1002, "CL_DEVICE_PCI_BUS_INFO_KHR": format!("0000:{bus:02x}:00.0")}),
        )
    };
    report(&[platform(
        AMD_PLATFORM,
        &buses.iter().map(at).collect::<Vec<_>>(),
    )])
}

fn amd(id: &str) -> Image {
    Image::new()
        .gpu(1, id, "amdgpu")
        .driver("libamdocl64.so")
        .file("dev/kfd", "")
        .file("dev/dri/renderD128", "")
}

fn intel(id: &str) -> Image {
    Image::new()
        .gpu(1, id, "i915")
        .driver("libigdrcl.so")
        .file("dev/dri/renderD128", "")
}

fn on(system: &str, registrations: Value) -> Output {
    pasted(with(
        simple("A"),
        "",
        "host",
        json!({"system": system, "registrations": registrations}),
    ))
}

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

fn expecting(count: usize) -> Output {
    let expected = report(&[platform("A", &vec![gpu("A", json!({})); count])]);
    fake(&[]).feed(
        &["doctor", "--json", "--no-run", "--expect", "-"],
        expected.to_string(),
    )
}

fn rusticl(value: &str) -> Machine {
    Machine::new()
        .real(RUSTICL)
        .variable("RUSTICL_ENABLE", value)
}

rules! {
    loader_missing "error" "ocl-icd-libopencl1": listed(fake(&[]).variable("CLSCOPE_LOADER", "/none.so")), listed(fake(&[]));
    sandbox_hides_driver "error": Image::new().file(".flatpak-info", "").doctor(), Image::new().file(".flatpak-info", "").driver("libpocl.so.2").doctor();
    env_vendors_invalid "error" "list" "checked": listed(Machine::new().variable("OCL_ICD_VENDORS", "/a:/b")), listed(fake(&[]).variable("OCL_ICD_VENDORS", "{}/vendors/a.icd"));
    private_vendors_dir "error" "/opt/env": {
        let builder = own_loader(EMPTY_LOADER);
        let loader = std::fs::read(builder.path("own/libOpenCL.so.1")).unwrap();
        Image::new().driver("libpocl.so.2").file("usr/lib/libOpenCL.so.1", loader).doctor()
    }, Image::new().driver("libpocl.so.2").doctor();
    wsl_no_gpu_driver "warning": Image::new().driver(NVIDIA_DRIVER).file("proc/sys/kernel/osrelease", "5.4.72-microsoft-standard-WSL2\n").doctor(),
        Image::new().driver(NVIDIA_DRIVER).file("proc/sys/kernel/osrelease", "6.1.0-amd64\n").doctor();
    icd_file_unreadable "warning" "chmod 644": Image::new().driver("a.so").mode("etc/OpenCL/vendors/a.so.icd", 0).run_unprivileged(), Image::new().driver("a.so").run_unprivileged();
    icd_file_malformed "error" "Windows line ends" "checked: this gives 1 device": listed(icd("LIBRARY\r\n")), listed(icd("LIBRARY"));
    icd_wrong_architecture "error" "aarch64": listed(with_header_byte(18, 0xb7)), listed(with_header_byte(19, 0));
    icd_not_a_driver "error": listed(icd("libm.so.6\n")), listed(Machine::new().fake("a", &nothing(), &[]));
    windows_icd_unregistered "warning": on("windows", json!([{"source": "HKLM", "library": {"name": "amdocl64.dll", "access": "missing"}}])),
        on("windows", json!([{"source": "HKLM", "library": {"name": "amdocl64.dll"}}]));
    icd_library_missing "warning" "/opt/rocm-6/lib/libamdocl64.so": Image::new().file("etc/OpenCL/vendors/a.icd", "libamdocl64.so\n").file("opt/rocm-6/lib/libamdocl64.so", "").doctor(),
        listed(needing_a_library(false));
    driver_helper_missing "error": Image::nvidia().showing(failed_build("NVIDIA CUDA", "")), Image::nvidia().library("libnvidia-nvvm.so.4").showing(failed_build("NVIDIA CUDA", ""));
    driver_conflict "warning" "works only without": listed(sharing_a_library("OLD")), listed(sharing_a_library("NEW"));
    icd_dependency_missing "error" "libneeded.so.5": listed(needing_a_library(false)), listed(needing_a_library(true));
    icd_load_failed "error" "static TLS block": listed(too_much_thread_storage()), listed(needing_a_library(false));
    llvm_clash "error" "fail together": listed(wrapped(wrapped(Machine::new(), "one", CLASH), "two", CLASH)), listed(wrapped(fake(&[]), "one", CLASH));
    icd_crashes "error" "a.icd" "clGetDeviceIDs": listed(fake(&["clGetDeviceIDs=abort"]).real(CLOVER)), listed(fake(&["clGetDeviceIDs=-6"]));
    icd_hangs "error" "a.icd": listed(fake(&["clGetDeviceIDs=hang"])), listed(fake(&["clGetDeviceIDs=slow:50"]));
    nvidia_icd_file_missing "error" "checked: this gives 2 devices": listed(unregistered_nvidia()), listed(unregistered_nvidia().file("vendors/nv.icd", NVIDIA_DRIVER));
    vendor_blob_unregistered "error": Image::new().file("dev/mali0", "").library("libmali.so.1").doctor(), Image::new().file("dev/mali0", "").driver("libmali.so.1").doctor();
    env_ignored_by_loader "warning" "checked: this gives 2 devices": listed(icd("").fake("a", &simple("B"), &[]).variable("OCL_ICD_FILENAMES", "{}/elsewhere/driver.so")),
        listed(icd("LIBRARY").variable("OCL_ICD_FILENAMES", "{}/elsewhere/driver.so"));
    loader_shadowed "error" "lists 1 device": listed(own_loader(EMPTY_LOADER).fake("a", &simple("A"), &[])), listed(fake(&[]));
    container_device_missing "error" "--device /dev/kfd": Image::new().gpu(1, "1002:744c", "amdgpu").file(".dockerenv", "").doctor(), amd("1002:744c").file(".dockerenv", "").doctor();
    kernel_driver_missing "error" "nouveau": Image::new().gpu(1, "10de:2204", "nouveau").driver(NVIDIA_DRIVER).doctor(), Image::nvidia().doctor();
    device_node_permission "error" "/dev/kfd": amd("1002:744c").mode("dev/kfd", 0).run_unprivileged(), amd("1002:744c").mode("dev/kfd", 0o666).mode("dev/dri/renderD128", 0o666).run_unprivileged();
    nvidia_version_mismatch "error" "550.90.07": nvidia_at("550.90.07").doctor(), nvidia_at("550.107.02").doctor();
    nvidia_uvm_missing "error" "nvidia-modprobe": Image::nvidia().without("dev/nvidia-uvm").showing(nothing()), Image::nvidia().showing(nothing());
    env_hides_devices "error" "checked: this gives 1 device": listed(Machine::new().real(POCL).variable("POCL_DEVICES", "cpu")),
        listed(Machine::new().real(POCL).real(CLOVER).real(RUSTICL).variable("POCL_DEVICES", "pthread"));
    cache_dir_unwritable "error" "checked: this gives 1 device": listed(Machine::new().real(POCL).file("plain", "").variable("POCL_CACHE_DIR", "{}/plain/cache")),
        listed(Machine::new().real(POCL).variable("POCL_CACHE_DIR", "{}/new/cache"));
    intel_small_bar "error": listed(Machine::new().fake("a", &nothing(), &["load=print:WARNING: Small BAR detected for device"])), listed(fake(&["load=print:WARNING: other"]));
    runtime_kernel_mismatch "error" "checked": listed(wrapped(Machine::new(), "libigdrcl", NEEDS_VARIABLE)), listed(Machine::new().fake("libigdrcl", &nothing(), &[]));
    amd_gpu_unsupported "error": amd("1002:67df").showing(empty(AMD_PLATFORM)), amd("1002:744c").showing(empty(AMD_PLATFORM));
    intel_legacy_gpu "error" "legacy1": intel("8086:3e9b").showing(nothing()), intel("8086:9a49").showing(nothing());
    rusticl_not_enabled "error" "RUSTICL_ENABLE=llvmpipe" "checked: this gives 1 device": listed(rusticl("1")), listed(rusticl("llvmpipe"));
    service_environment "error" "Environment=": for_a_service(rusticl("llvmpipe").fake("a", &simple("A"), &[]), "RUSTICL_ENABLE"),
        for_a_service(rusticl("llvmpipe"), "TMPDIR");
    nvidia_uvm_stale "error" "rmmod": Image::nvidia().showing(nothing()), nvidia_at("550.107.02").showing(one_gpu("NVIDIA CUDA", json!({})));
    no_icd_installed "error" "apt install pocl-opencl-icd": Image::new().doctor(), Image::new().driver("libpocl.so.2").doctor();
    virtual_gpu_only "note" "VMware": Image::new().gpu(1, "15ad:0405", "vmwgfx").doctor(), amd("1002:744c").gpu(2, "1a03:2000", "ast").doctor();
    gpu_without_driver "error" "pacman -S rocm-opencl-runtime": Image::new().gpu(1, "1002:744c", "amdgpu").driver("libpocl.so.2").file("etc/os-release", "ID=manjaro\nID_LIKE=arch\n").doctor(),
        amd("1002:744c").doctor();
    gpu_count_mismatch "error" "missing: 0000:02:00.0": amd("1002:744c").gpu(2, "1002:744c", "amdgpu").showing(amd_gpus(&[1])),
        amd("1002:744c").gpu(2, "1002:744c", "amdgpu").showing(amd_gpus(&[1, 2]));
    device_listing_failed "error": listed(fake(&["clGetDeviceIDs=-6"])), listed(fake(&["clGetDeviceIDs=-1"]));
    no_platforms "error": listed(Machine::new().fake("a", &nothing(), &[])), pasted("Number of platforms 2\n");
    empty_platform "warning" "clscope run" "mesa.icd": pasted("Platform #0: Clover\nPlatform #1: Acme\n `-- Device #0: A\n"), listed(fake(&[]));
    expected_device_missing "error" "2 expected, 1 found": expecting(2), expecting(1);
    pocl_unknown_cpu "error": pasted(failed_build("Portable Computing Language", "error: unknown target CPU 'generic'")), pasted(failed_build("Portable Computing Language", "error"));
    clover_unusable "error": pasted(failed_build("Clover", "fatal error: cannot open file '/usr/lib/clc/gfx1031.bc'")), pasted(empty("Clover"));
    build_failed "error" "-43": live(Machine::new().real(POCL).variable("POCL_EXTRA_BUILD_FLAGS", "-bogus")), listed(fake(&["clBuildProgram=-11"]));
    context_failed "error": live(fake(&["clCreateContext=-33"])), live(fake(&["clBuildProgram=-11"]));
    cuda_error_leak "warning" "NO_BINARY_FOR_GPU": live(fake(&["clCreateContext=209"])), live(fake(&["clCreateContext=-6"]));
    undefined_error_code "warning": live(fake(&["clCreateContext=-777"])), live(fake(&["clCreateContext=999"]));
    gpu_watchdog "error": live(fake(&["clEnqueueNDRangeKernel=0", "clFinish=-5"])), live(fake(&["clEnqueueNDRangeKernel=0", "clFinish=-6"]));
    kernel_run_failed "error": live(fake(&["clCreateBuffer=-4"])), live(fake(&["clEnqueueNDRangeKernel=0"]));
    wrong_results "error": live(fake(&["clEnqueueNDRangeKernel=0"])), live(rusticl("llvmpipe"));
    duplicate_platform "warning" "same library": listed(icd("LIBRARY").variable("LD_LIBRARY_PATH", "{}/elsewhere").file("vendors/b.icd", "driver.so")),
        pasted(report(&[platform("Intel(R) OpenCL", &[gpu("CPU", json!({}))]), platform("Intel(R) OpenCL", &[gpu("GPU", json!({}))])]));
    implausible_property "warning" "the real value is 32": pasted(one_gpu("A", json!({"CL_DEVICE_ADDRESS_BITS": 0xCCCC_CCCC_0000_0020u64}))),
        pasted(one_gpu("A", json!({"CL_DEVICE_ADDRESS_BITS": 32, "CL_DEVICE_TYPE": 2, "CL_DEVICE_MAX_CLOCK_FREQUENCY": 0})));
    property_query_failed "warning": pasted(with(simple("A"), "/platforms/0/devices/0", "errors", json!({"CL_DEVICE_LOCAL_MEM_SIZE": -30}))),
        pasted(with(simple("A"), "/platforms/0/devices/0", "errors", json!({"CL_DEVICE_IL_VERSION": -30})));
    memory_capped "note" "per GPU": pasted(one_gpu(AMD_PLATFORM, json!({"CL_DEVICE_ADDRESS_BITS": 32}))), pasted(one_gpu(AMD_PLATFORM, json!({})));
    app_rejects_device "note" "double precision": listed(rusticl("llvmpipe")), pasted(simple("A"));
    loader_too_old "warning": pasted(with(every_extension(), "", "loader", json!({"detected_version": "1.2"}))), pasted(with(simple("A"), "", "loader", json!({"detected_version": "1.2"})));
    loader_symlink_missing "note": Image::new().without("usr/lib/libOpenCL.so").doctor(), Image::new().doctor();
    windows_compat_layer "note": pasted(report(&[platform("A", &[gpu("G", json!({}))]), platform("OpenCLOn12", &[])])), pasted(simple("OpenCLOn12"));
    macos_framework_split "note": on("macos", json!([{"source": "pocl.icd", "ignored": "other-folder"}])), on("macos", json!([]));
}
