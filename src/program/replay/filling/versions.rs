//! Fills in the versions of OpenCL, of its language and of the driver, each from the others.

use super::draft::supply;
use super::makers::NVIDIA;
use super::runtimes::Runtime;
use crate::opencl::minimums::minimum;
use crate::opencl::queries::*;
use crate::opencl::{DEVICE_QUERIES, Key, Version};
use crate::report::{Answers, Platform};

/// What nearly every device has, and every program accepts.
pub const PLAIN: Version = Version(1, 2);

/// Each CUDA, an NVIDIA driver that came with it, and that driver's OpenCL.
#[rustfmt::skip]
const CUDA_RELEASES: [(Version, &str, Version); 19] = [
    (Version(4, 2),  "304.51",     Version(1, 1)),
    (Version(6, 0),  "331.62",     Version(1, 1)),
    (Version(7, 5),  "352.39",     Version(1, 2)),
    (Version(8, 0),  "367.48",     Version(1, 2)),
    (Version(9, 0),  "384.81",     Version(1, 2)),
    (Version(10, 0), "410.48",     Version(1, 2)),
    (Version(10, 1), "418.39",     Version(1, 2)),
    (Version(10, 2), "440.64",     Version(1, 2)),
    (Version(11, 0), "450.51.06",  Version(1, 2)),
    (Version(11, 2), "460.32.03",  Version(1, 2)),
    (Version(11, 3), "465.19.01",  Version(3, 0)),
    (Version(11, 4), "470.57.02",  Version(3, 0)),
    (Version(11, 6), "510.47.03",  Version(3, 0)),
    (Version(12, 0), "525.60.13",  Version(3, 0)),
    (Version(12, 2), "535.104.05", Version(3, 0)),
    (Version(12, 4), "550.54.15",  Version(3, 0)),
    (Version(12, 6), "560.35.03",  Version(3, 0)),
    (Version(12, 8), "570.86.15",  Version(3, 0)),
    (Version(13, 0), "580.65.06",  Version(3, 0)),
];

/// The words after which drivers name their release in a version's text.
const BEFORE_RELEASE: [&str; 8] = [
    "CUDA ",
    "AMD-APP",
    "Mesa ",
    "PoCL ",
    "pocl ",
    "beignet ",
    "Version ",
    "Oclgrind ",
];

/// What a platform and its devices tell of their driver's release.
pub struct DriverRelease {
    /// The number as a driver's version has it, and as a platform's has it.
    of_driver: Option<String>,
    of_platform: Option<String>,
    /// The OpenCL that this release has, where that is known.
    opencl: Option<Version>,
}

impl DriverRelease {
    pub fn of(platform: &Platform, runtime: &Runtime) -> DriverRelease {
        let of_devices = |query| {
            let devices = platform.devices().iter();
            devices.filter_map(move |device| device.answers.text(query))
        };
        let own_version = platform.answers.text(CL_PLATFORM_VERSION);
        let mut versions = own_version.into_iter().chain(of_devices(CL_DEVICE_VERSION));
        let in_version = versions.find_map(release_in);
        let in_driver = of_devices(CL_DRIVER_VERSION).find_map(first_number);
        if runtime.is_of(&NVIDIA) {
            return DriverRelease::of_nvidia(in_version, in_driver, runtime);
        }
        // One platform may have several drivers, unless its version names the release.
        let is_shared = runtime.platform_version.contains("{}");
        let number = in_version.or(in_driver.filter(|_| is_shared));
        DriverRelease {
            of_driver: number.map(String::from),
            of_platform: number.map(String::from),
            opencl: None,
        }
    }

    fn of_nvidia(cuda: Option<&str>, driver: Option<&str>, runtime: &Runtime) -> DriverRelease {
        let branch = |driver: &str| Version::parse(driver).map(|version| version.0);
        let mut rows = CUDA_RELEASES.iter();
        let row = match (cuda.and_then(Version::parse), driver) {
            (Some(cuda), None) => rows.rfind(|row| row.0 <= cuda),
            _ => rows.rfind(|row| branch(row.1) <= branch(driver.unwrap_or(runtime.usual_release))),
        };
        let (rows_cuda, rows_driver, opencl) = row.unwrap_or(&CUDA_RELEASES[0]);
        DriverRelease {
            of_driver: Some(driver.unwrap_or(rows_driver).into()),
            of_platform: Some(format!("{rows_cuda}.0")),
            opencl: Some(*opencl),
        }
    }
}

fn release_in(version: &str) -> Option<&str> {
    let (_, rest) = BEFORE_RELEASE
        .iter()
        .find_map(|word| version.split_once(word))?;
    first_number(rest)
}

/// The first word such as `3.1` or `(3602.0)`, without its brackets and what follows the number.
fn first_number(text: &str) -> Option<&str> {
    text.split([' ', '(']).find_map(|word| {
        let mut parts = word.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        parts.next().filter(|it| Version::parse(it).is_some())
    })
}

fn worded(pattern: &str, number: &Option<String>, runtime: &Runtime) -> String {
    pattern.replace("{}", number.as_deref().unwrap_or(runtime.usual_release))
}

/// `newest_device` is the version of the newest of its devices.
pub fn fill_for_platform(
    platform: &mut Answers,
    newest_device: Option<Version>,
    runtime: &Runtime,
    release: &DriverRelease,
) {
    let stated = unpacked(platform, CL_PLATFORM_NUMERIC_VERSION);
    let version = stated.or(newest_device).unwrap_or(runtime.version);
    let rest = worded(runtime.platform_version, &release.of_platform, runtime);
    supply(
        platform,
        CL_PLATFORM_VERSION,
        format!("OpenCL {version} {rest}"),
    );
}

/// Gives the device's version of OpenCL.
pub fn fill_for_device(
    device: &mut Answers,
    platform: &Answers,
    runtime: &Runtime,
    release: &DriverRelease,
) -> Version {
    let stated = (device.version()).or_else(|| unpacked(device, CL_DEVICE_NUMERIC_VERSION));
    let version = stated.unwrap_or_else(|| likely_version(device, platform, runtime, release));
    let rest = worded(runtime.device_version, &release.of_platform, runtime);
    supply(
        device,
        CL_DEVICE_VERSION,
        format!("OpenCL {version} {rest}"),
    );
    let driver = worded(runtime.driver_version, &release.of_driver, runtime);
    supply(device, CL_DRIVER_VERSION, driver);

    if version >= Version(1, 1) {
        let stated = unpacked(device, CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR);
        let language = stated.unwrap_or(match version {
            Version(1, _) => version,
            Version(2, _) => Version(2, 0),
            // The query gives the newest language that has no optional parts.
            _ => PLAIN,
        });
        supply(
            device,
            CL_DEVICE_OPENCL_C_VERSION,
            format!("OpenCL C {language} "),
        );
    }
    version
}

fn likely_version(
    device: &Answers,
    platform: &Answers,
    runtime: &Runtime,
    release: &DriverRelease,
) -> Version {
    let of_platform =
        (platform.version()).or_else(|| unpacked(platform, CL_PLATFORM_NUMERIC_VERSION));
    let of_driver = release.opencl.unwrap_or(runtime.version);
    let mut version = of_platform.map_or(of_driver, |own| own.min(of_driver));
    if falls_short_of(device, version) && !falls_short_of(device, PLAIN) {
        version = version.min(PLAIN);
    }
    let lists_of_3_0 = [CL_DEVICE_OPENCL_C_ALL_VERSIONS, CL_DEVICE_OPENCL_C_FEATURES];
    if lists_of_3_0.iter().any(|list| device.get(*list).is_some()) {
        version = Version(3, 0);
    }
    language_of(device).map_or(version, |language| version.max(language))
}

/// Whether a limit that the report gives is too low for a device of this version.
fn falls_short_of(device: &Answers, version: Version) -> bool {
    DEVICE_QUERIES.iter().any(|query| {
        let Some(given @ 1..) = device.number(query) else {
            return false;
        };
        Some(given) < minimum(query, version, device.is_embedded())
    })
}

pub fn language_of(device: &Answers) -> Option<Version> {
    Version::parse(device.text(CL_DEVICE_OPENCL_C_VERSION)?)
}

fn unpacked(answers: &Answers, query: Key<u64>) -> Option<Version> {
    let version = Version::of_packed(answers.number(query)?)?;
    (version >= Version(1, 0)).then_some(version)
}
