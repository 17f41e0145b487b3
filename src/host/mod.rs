//! Facts that need no driver. Everything is read below a root, so that an image or a test can stand for a machine.

#[cfg(unix)]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod surroundings;
#[cfg(windows)]
mod windows;

#[cfg(all(unix, not(target_os = "macos")))]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
pub use surroundings::Surroundings;
pub use system::{HAS_VENDORS_FOLDER, facts, find_library, registered_drivers};
#[cfg(windows)]
use windows as system;

use crate::report::privacy::Personal;
use crate::report::{DriverOutcome, Report};

/// Names the loader to open, in place of the system's.
pub const LOADER_VARIABLE: &str = "CLSCOPE_LOADER";
pub const FILENAMES_VARIABLE: &str = "OCL_ICD_FILENAMES";
pub const VENDORS_VARIABLE: &str = "OCL_ICD_VENDORS";
pub const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";

/// The first function of each OpenCL version that tells it from the one before.
const VERSION_MARKS: [(&str, &str); 6] = [
    ("clCreateSubBuffer", "1.1"),
    ("clCreateImage", "1.2"),
    ("clSVMAlloc", "2.0"),
    ("clGetHostTimer", "2.1"),
    ("clSetProgramSpecializationConstant", "2.2"),
    ("clSetContextDestructorCallback", "3.0"),
];

pub fn loader_version(has_function: impl Fn(&str) -> bool) -> String {
    VERSION_MARKS
        .iter()
        .rfind(|(function, _)| has_function(function))
        .map_or("1.0", |(_, version)| version)
        .to_owned()
}

pub fn loader_names(surroundings: &Surroundings) -> Vec<String> {
    match surroundings.variable(LOADER_VARIABLE) {
        Some(path) => vec![path],
        None => system::LOADER_NAMES.map(String::from).into(),
    }
}

pub fn is_loader_name(file_name: &str) -> bool {
    file_name.starts_with("libOpenCL.") || file_name.eq_ignore_ascii_case("OpenCL.dll")
}

/// Forgets the libraries of `OCL_ICD_FILENAMES` where the loader that was opened turns out not to read it.
pub fn drop_unread_registrations(report: &mut Report) {
    let loader = report
        .loader
        .as_ref()
        .and_then(|loader| loader.path.as_ref());
    let is_unread = || {
        let bytes = loader.and_then(|path| std::fs::read(path).ok());
        bytes.is_some_and(|bytes| {
            memchr::memmem::find(&bytes, FILENAMES_VARIABLE.as_bytes()).is_none()
        })
    };
    let is_doubtful = |driver: &crate::report::Driver| {
        driver.registration == FILENAMES_VARIABLE && driver.outcome != DriverOutcome::Listed
    };
    if report.drivers.iter().any(is_doubtful) && is_unread() {
        report.drivers.retain(|driver| !is_doubtful(driver));
    }
}

pub fn personal() -> Personal {
    let variables = |names: &[&str]| {
        names
            .iter()
            .filter_map(|name| std::env::var(name).ok())
            .collect::<Vec<_>>()
    };
    let mut personal = Personal {
        homes: variables(&["HOME", "USERPROFILE"]),
        users: variables(&["USER", "LOGNAME", "USERNAME", "SUDO_USER"]),
        hosts: variables(&["HOSTNAME", "COMPUTERNAME"]),
    };
    #[cfg(unix)]
    linux::add_personal(&mut personal);
    let short_names: Vec<_> = personal
        .hosts
        .iter()
        .filter_map(|host| Some(host.split_once('.')?.0.to_owned()))
        .collect();
    personal.hosts.extend(short_names);
    personal
}
