//! What the table makes of each kind of machine.

use super::*;
use crate::doctor::testing::*;

fn on(ids: &str, release: &str) -> Scene {
    Scene::linux().running(ids, release)
}

fn for_gpu(scene: Scene, vendor: u16, pci_id: u16) -> String {
    let scene = scene.gpu_on_bus(vendor, pci_id, "any");
    scene.advice(install_suitable_driver)
}

fn for_nvidia(scene: Scene, module: &str) -> String {
    let scene = scene.with_host(|host| host.nvidia_module_version = Some(module.into()));
    for_gpu(scene, NVIDIA, 0x2204)
}

/// The package of the first command that installs one, or nothing.
fn offered(advice: &str) -> &str {
    let commands = advice.lines().filter_map(|line| line.strip_prefix("$ "));
    let mut words = commands.flat_map(|command| command.split(' '));
    words.find(|word| ["install", "-S"].contains(word));
    words.next().unwrap_or_default()
}

#[test]
fn the_driver_follows_the_release_and_the_generation() {
    let cases = [
        ("debian", "12", INTEL, 0x46a6, "intel-opencl-icd"),
        ("debian", "12", INTEL, 0x1912, "intel-opencl-icd"),
        ("debian", "13", INTEL, 0x46a6, "mesa-opencl-icd"),
        ("debian", "15", INTEL, 0x46a6, ""),
        ("debian", "13", INTEL, 0xffff, ""),
        ("debian", "12", AMD, 0x67df, "mesa-opencl-icd"),
        ("debian", "13", AMD, 0x744c, "rocm-opencl-icd"),
        ("debian", "13", AMD, 0x7550, "mesa-opencl-icd"),
        ("debian", "13", NVIDIA, 0x2204, "nvidia-opencl-icd"),
        ("debian", "13", NVIDIA, 0x2b85, ""),
        ("debian", "13", NVIDIA, 0x128b, ""),
        ("ubuntu debian", "24.04", INTEL, 0x3e92, "intel-opencl-icd"),
        ("ubuntu debian", "25.04", INTEL, 0x3e92, "mesa-opencl-icd"),
        ("arch", "", INTEL, 0x9a49, "intel-compute-runtime"),
        ("arch", "", INTEL, 0x3e92, "opencl-mesa"),
        ("arch", "", INTEL, 0x0412, "pocl"),
        ("manjaro arch", "25", AMD, 0x744c, "rocm-opencl-runtime"),
        ("fedora", "43", AMD, 0x744c, "rocm-opencl"),
        ("fedora", "43", AMD, 0x67df, "mesa-libOpenCL"),
        ("fedora", "43", AMD, 0x6738, "pocl"),
        ("debian", "12", AMD, 0x6738, "mesa-opencl-icd"),
        ("rocky rhel centos fedora", "9.5", AMD, 0x744c, ""),
        ("opensuse-leap suse", "16.0", AMD, 0x744c, ""),
        // Its own version is not Debian's.
        ("kali debian", "12", INTEL, 0x46a6, ""),
    ];
    for (ids, release, vendor, pci_id, expected) in cases {
        let advice = for_gpu(on(ids, release), vendor, pci_id);
        assert!(!advice.is_empty());
        assert_eq!(offered(&advice), expected, "{ids} {release}: {advice}");
    }
}

#[test]
fn a_derived_distribution_has_the_packages_of_its_base() {
    let mint = on("linuxmint ubuntu debian", "22.1")
        .with_host(|host| host.codename = Some("noble".into()));
    assert_eq!(offered(&for_gpu(mint, INTEL, 0x46a6)), "intel-opencl-icd");
}

#[test]
fn a_source_that_is_not_usual_is_named() {
    assert_snapshot!(for_gpu(on("debian", "13"), NVIDIA, 0x2204), @r"
    The package nvidia-opencl-icd is in non-free, which must be among the system's sources of packages.
    $ sudo apt install nvidia-opencl-icd --no-remove
    ");
}

#[test]
fn debian_12_needs_a_newer_mesa_for_navi() {
    assert_snapshot!(for_gpu(on("debian", "12"), AMD, 0x744c), @r"
    A recent enough mesa-opencl-icd is in bookworm-backports, which must be among the system's sources of packages.
    $ sudo apt install mesa-opencl-icd --no-remove -t bookworm-backports
    Then switch on Mesa's rusticl for the GPU:
    $ export RUSTICL_ENABLE=radeonsi
    AMD's own installer, amdgpu-install, has ROCm's OpenCL as its use case `opencl`, for the GPUs and systems that AMD supports. It may replace the distribution's kernel driver and ROCm packages.
    ");
}

#[test]
fn a_rival_is_passed_over_or_named() {
    let with_pocl = on("debian", "13").package("pocl-opencl-icd", "6.0");
    assert_eq!(offered(&for_gpu(with_pocl, AMD, 0x744c)), "mesa-opencl-icd");

    let pocl = |scene: Scene| scene.advice(|case| install(case, Package::Driver(Family::Pocl)));
    let warning = pocl(on("debian", "13").package("rocm-opencl-icd", "5.7.1"));
    assert_snapshot!(warning, @r"
    The package is pocl-opencl-icd, but installing it removes rocm-opencl-icd. Do so only if you can do without that.
    ");
    // Without the database or the release, the driver may be that package's.
    assert_eq!(pocl(Scene::linux().registration("libamdocl64.so")), warning);
    let from_amd = on("debian", "13").package("rocm-opencl", "2.0");
    assert_eq!(
        offered(&pocl(from_amd.registration("libamdocl64.so"))),
        "pocl-opencl-icd"
    );
}

#[test]
fn a_driver_is_repaired_by_its_own_package() {
    let rocm = |scene: Scene| scene.advice(|case| reinstall(case, "libamdocl64.so"));
    assert_snapshot!(rocm(on("debian", "13")), @r"
    $ sudo apt install rocm-opencl-icd --no-remove --reinstall
    ");
    assert_eq!(offered(&rocm(on("debian", "12"))), "");
    let from_amd = on("debian", "13").package("rocm-opencl", "2.0");
    assert_eq!(offered(&rocm(from_amd)), "rocm-opencl");
    assert_eq!(
        on("arch", "").advice(|case| reinstall(case, "libigdrcl_legacy1.so")),
        ""
    );
}

#[test]
fn nvidias_library_is_of_the_flavour_that_is_installed() {
    let ubuntu = || on("ubuntu debian", "24.04");
    let server = ubuntu().package("nvidia-kernel-common-535-server", "535.183.01");
    let upgraded = server
        .clone()
        .package("nvidia-kernel-common-525-server", "535.183.01");
    let tesla = on("debian", "12").package("nvidia-tesla-470-kernel-support", "470.256.02");
    let cases = [
        (server.clone(), "535.183.01", "libnvidia-compute-535-server"),
        (upgraded, "535.183.01", "libnvidia-compute-535-server"),
        (tesla, "470.256.02", "nvidia-tesla-470-opencl-icd"),
        (
            on("arch", "").package("nvidia-utils", "590.48"),
            "590.48",
            "opencl-nvidia",
        ),
        // The running driver is not that of any package.
        (server, "570.124.04", ""),
        (ubuntu(), "535.183.01", ""),
        (
            on("debian", "12").package("pocl-opencl-icd", "3.1"),
            "570.124.04",
            "",
        ),
    ];
    for (scene, module, expected) in cases {
        let advice = for_nvidia(scene, module);
        assert_eq!(offered(&advice), expected, "{advice}");
        assert!(!advice.contains("ubuntu-drivers"));
    }
    let without_driver = ubuntu().package("ocl-icd-libopencl1", "2.3.2");
    assert_eq!(
        for_gpu(without_driver, NVIDIA, 0x2204),
        "$ sudo ubuntu-drivers install"
    );
}

#[test]
fn a_container_gets_nvidias_library_from_the_host() {
    let scene = on("ubuntu debian", "24.04")
        .started_by(ContainerEngine::Docker)
        .variable("NVIDIA_DRIVER_CAPABILITIES", "utility");
    assert_snapshot!(for_nvidia(scene, "535.183.01"), @r"
    Install no NVIDIA driver inside a container. Its libraries must match the host's kernel, so NVIDIA's container toolkit mounts the host's, given the capability `compute`.
    This container lacks that: it has NVIDIA_DRIVER_CAPABILITIES=utility.
    On the host, add these flags where the container is started:
    $ docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility IMAGE
    ");
}

#[test]
fn no_command_is_given_where_the_package_manager_does_not_apply() {
    let scenes = [
        Scene::paste(),
        Scene::on(System::Windows),
        Scene::on(System::MacOs),
        on("nixos", "25.05"),
        on("fedora", "43").with_host(|host| host.is_immutable = true),
        Scene::linux().inside(Isolation::Flatpak),
        Scene::linux().started_by(ContainerEngine::Apptainer),
    ];
    for scene in scenes {
        for package in [Package::Loader, Package::Driver(Family::Rusticl)] {
            let advice = scene.advice(|case| install(case, package));
            assert!(!advice.is_empty() && !advice.contains('$'), "{advice}");
        }
    }
}

#[test]
fn every_package_has_words_for_where_no_row_applies() {
    for row in ROWS {
        assert!(
            DESCRIPTIONS
                .iter()
                .any(|(package, _)| *package == row.provides),
            "{}",
            row.name
        );
    }
}

#[test]
fn two_gpus_share_a_driver_where_the_best_for_one_excludes_the_others() {
    let scene = on("debian", "13").gpu_on_bus(INTEL, 0x46a6, "i915");
    assert_snapshot!(for_gpu(scene, AMD, 0x73bf), @r"
    $ sudo apt install mesa-opencl-icd --no-remove
    Then switch on Mesa's rusticl for the GPU:
    $ export RUSTICL_ENABLE='iris,radeonsi'
    ");
}

#[test]
fn rivals_that_two_gpus_each_need_are_a_choice() {
    let scene = on("debian", "13").gpu_on_bus(INTEL, 0x46a6, "i915");
    let advice = for_gpu(scene, AMD, 0x740f);
    assert!(advice.contains("cannot be installed beside") && offered(&advice).is_empty());
}

#[test]
fn no_run_offers_two_rivals() {
    let gpus = [
        (AMD, 0x73bf),
        (AMD, 0x67df),
        (AMD, 0x6738),
        (AMD, 0x740f),
        (INTEL, 0x46a6),
        (INTEL, 0x0412),
    ];
    let mut machines = Vec::new();
    for release in ["13", "14"] {
        let bare = on("debian", release);
        for machine in [bare.clone().package("ocl-icd-libopencl1", "2.3"), bare] {
            for gone in ["libamdocl64.so", "libpocl.so.2", "libRusticlOpenCL.so.1"] {
                machines.push(machine.clone().missing_driver(gone));
            }
            machines.push(machine.clone().registration(NVIDIA_LIBRARY));
            machines.push(machine);
        }
    }
    for machine in machines {
        for (at, (vendor, id)) in gpus.into_iter().enumerate() {
            for &(other_vendor, other_id) in &gpus[at..] {
                let scene = machine.clone().gpu_on_bus(vendor, id, "any");
                let fixes = scene.gpu_on_bus(other_vendor, other_id, "any").fixes();
                for pair in table::RIVALS {
                    let is_offered = |name| fixes.contains(&format!("apt install {name} "));
                    assert!(!pair.into_iter().all(is_offered), "{fixes}");
                }
            }
        }
    }
}

#[test]
fn rocm_comes_from_amd_where_the_release_lacks_it() {
    assert_snapshot!(for_gpu(on("ubuntu debian", "24.04"), AMD, 0x74a1), @r"
    Install AMD's ROCm OpenCL runtime. No package for this system is known to clscope.
    To see what the system's sources have:
    $ apt search --names-only opencl
    AMD's own installer, amdgpu-install, has ROCm's OpenCL as its use case `opencl`, for the GPUs and systems that AMD supports. It may replace the distribution's kernel driver and ROCm packages.
    ");
    let names_amds = |ids, release, id| for_gpu(on(ids, release), AMD, id).contains(ROCM_FROM_AMD);
    assert!(names_amds("ubuntu debian", "22.04", 0x73bf));
    assert!(names_amds("ubuntu debian", "24.04", 0x73bf));
    assert!(!names_amds("ubuntu debian", "24.04", 0x67df));
    assert!(!names_amds("debian", "13", 0x73bf));
}

#[test]
fn kali_has_the_packages_of_debians_testing_branch() {
    let kali =
        on("kali debian", "2025.3").with_host(|host| host.codename = Some("kali-rolling".into()));
    assert_eq!(offered(&for_gpu(kali, INTEL, 0x46a6)), "intel-opencl-icd");
}

#[test]
fn a_system_without_a_row_gets_a_search() {
    let advice = for_gpu(on("opensuse-leap suse", "16.0"), INTEL, 0x46a6);
    assert!(advice.ends_with("$ zypper search opencl"), "{advice}");
}
