//! The installed packages of OpenCL loaders and drivers, from dpkg's or pacman's database.
//!
//! Advice must not replace one of these with a rival or with another flavour. No other package is
//! recorded. RPM's database cannot be read without its library, and stays unknown.

use std::collections::BTreeMap;

use super::root::Root;

/// How the names of those packages begin.
const PREFIXES: [&str; 18] = [
    "ocl-icd",
    "khronos-opencl-icd",
    "nvidia-libopencl1",
    "pocl",
    "mesa-opencl-icd",
    "opencl-mesa",
    "rocm-opencl",
    "intel-opencl-icd",
    "intel-compute-runtime",
    "opencl-nvidia",
    "libnvidia-compute-",
    "nvidia-opencl-icd",
    // NVIDIA's library must be of one flavour and version with its kernel driver, which these hold.
    "nvidia-kernel-",
    "nvidia-open-kernel-",
    "nvidia-tesla-",
    "nvidia-legacy-",
    "nvidia-driver",
    "nvidia-utils",
];

/// Each name with its version. `None` where there is no database that can be read.
pub fn installed(root: Root) -> Option<BTreeMap<String, String>> {
    // Arch can have dpkg, with an empty database.
    from_pacman(root).or_else(|| Some(in_dpkg_status(&root.text("/var/lib/dpkg/status").ok()?)))
}

fn in_dpkg_status(status: &str) -> BTreeMap<String, String> {
    let mut packages = BTreeMap::new();
    for paragraph in status.split("\n\n") {
        let field = |name| paragraph.lines().find_map(|line| line.strip_prefix(name));
        // A removed package keeps its paragraph while its settings remain.
        let is_removed =
            |state: &str| state.ends_with("config-files") || state.ends_with("not-installed");
        if let Some(name) = field("Package: ")
            && bears_on_opencl(name)
            && !field("Status: ").is_some_and(is_removed)
        {
            let version = field("Version: ").unwrap_or_default();
            packages.insert(name.to_owned(), upstream_version(version));
        }
    }
    packages
}

/// pacman has a folder `NAME-VERSION-BUILD` for each package.
fn from_pacman(root: Root) -> Option<BTreeMap<String, String>> {
    let mut packages = BTreeMap::new();
    for folder in root.entries("/var/lib/pacman/local").ok()? {
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let parts: Vec<&str> = folder_name.rsplitn(3, '-').collect();
        if let [_build, version, name] = parts[..]
            && bears_on_opencl(name)
        {
            packages.insert(name.to_owned(), upstream_version(version));
        }
    }
    Some(packages)
}

fn bears_on_opencl(name: &str) -> bool {
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// `22.3.6` from `1:22.3.6-1+deb12u2`. What follows the numbers can name whoever built the package.
fn upstream_version(version: &str) -> String {
    let without_epoch = version.split_once(':').map_or(version, |(_, rest)| rest);
    let is_part_of_number = |c: &char| c.is_ascii_digit() || *c == '.';
    without_epoch
        .chars()
        .take_while(is_part_of_number)
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::testing::Image;
    use super::*;

    fn listed(image: Image) -> Vec<String> {
        let packages = installed(image.root()).unwrap().into_iter();
        packages
            .map(|(name, version)| format!("{name} {version}"))
            .collect()
    }

    #[test]
    fn dpkg_gives_the_drivers_that_are_installed_and_nothing_else() {
        let status = "Package: diary\nStatus: install ok installed\nVersion: 1\n\n\
            Package: pocl-opencl-icd\nStatus: deinstall ok config-files\nVersion: 3.1-3\n\n\
            Package: mesa-opencl-icd\nStatus: hold ok installed\nVersion: 1:22.3.6-1~jane\n";
        let image = Image::new().file("/var/lib/dpkg/status", status);
        assert_eq!(listed(image), ["mesa-opencl-icd 22.3.6"]);
    }

    #[test]
    fn pacman_gives_them_too() {
        let image = Image::new()
            .file("/var/lib/dpkg/status", "")
            .file("/var/lib/pacman/local/ALPM_DB_VERSION", "9")
            .file("/var/lib/pacman/local/opencl-mesa-1:25.1.4-2/desc", "");
        assert_eq!(listed(image), ["opencl-mesa 25.1.4"]);
    }

    #[test]
    fn without_a_database_nothing_is_known() {
        assert_eq!(installed(Image::new().root()), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_status_gives_only_drivers_and_numbers(
            status in "((Package: (pocl)?|Version: |Status: | )[a-c0-9:.é~-]{0,6}\n{1,2}){0,12}"
        ) {
            for (name, version) in in_dpkg_status(&status) {
                prop_assert!(name.starts_with("pocl"));
                prop_assert!(version.chars().all(|c| c.is_ascii_digit() || c == '.'));
            }
        }
    }
}
