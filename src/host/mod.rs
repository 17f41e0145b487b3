//! Facts about a machine that need no driver: what is registered, installed and plugged in.
//!
//! No library is loaded here, and no GPU is opened. On Linux every file is read below a root
//! folder, so that an image or a test can stand for a machine.
//!
//! Each operating system has a module with the same five items: `HAS_VENDORS_FOLDER`,
//! `LOADER_NAMES`, `facts`, `find_library` and `registered_drivers`.

mod budget;
#[cfg(unix)]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
pub mod nesting;
#[cfg(target_os = "linux")]
mod process;
mod program;
pub mod sensors;
#[cfg(all(target_os = "linux", any(test, fuzzing)))]
pub mod sketch;
mod surroundings;
#[cfg(windows)]
mod windows;

#[cfg(all(unix, not(target_os = "macos")))]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(windows)]
use windows as system;

use budget::Budget;
#[cfg(target_os = "linux")]
pub use linux::account_home;
#[cfg(target_os = "linux")]
pub use process::StandIn;
pub use program::{ProgramView, company};
pub use surroundings::{
    LoaderOrder, PATH_VARIABLE, PRELOAD_VARIABLE, ProgramLibrary, Surroundings,
};
pub use system::{HAS_VENDORS_FOLDER, find_library, registered_drivers};

use anyhow::{Result, ensure};

use crate::calls::Function;
use crate::report::host::{Host, Registration};
use crate::report::privacy::Personal;
use crate::report::{Driver, DriverOutcome, Report};

/// Names the loader to open, in place of the system's.
pub const LOADER_VARIABLE: &str = "CLSCOPE_LOADER";
/// Lists driver libraries, for the loaders that read it.
pub const FILENAMES_VARIABLE: &str = "OCL_ICD_FILENAMES";
/// Names another vendors folder or, for ocl-icd, one `.icd` file or one library.
pub const VENDORS_VARIABLE: &str = "OCL_ICD_VENDORS";
/// The number of the platform that answers the calls which name none.
pub const DEFAULT_PLATFORM_VARIABLE: &str = "OCL_ICD_DEFAULT_PLATFORM";
/// Where drivers put their `.icd` files.
pub const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
/// The names by which programs ask for the loader on Linux.
pub const LINUX_LOADER_NAMES: [&str; 2] = ["libOpenCL.so.1", "libOpenCL.so"];

/// Each OpenCL version after 1.0, newest first, with a function that it introduced.
const VERSION_FUNCTIONS: [(&str, Function); 6] = [
    ("3.0", Function::clSetContextDestructorCallback),
    ("2.2", Function::clSetProgramSpecializationConstant),
    ("2.1", Function::clGetHostTimer),
    ("2.0", Function::clSVMAlloc),
    ("1.2", Function::clCreateImage),
    ("1.1", Function::clCreateSubBuffer),
];

/// How much time may go into reading the machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Little enough for every start.
    Quick,
    /// Some milliseconds more, for drivers' symbols and dependencies, and the kernel's log.
    Deep,
}

/// Everything that can be known of the machine without a driver.
pub fn facts(surroundings: &Surroundings, depth: Depth) -> Host {
    system::facts(surroundings, depth)
}

/// The same where the files may be an image's or another process's, and so may be anything.
pub fn facts_within_limits(surroundings: &Surroundings, depth: Depth) -> Result<Host> {
    let mut bounded = surroundings.clone();
    if !surroundings.is_this_machine() {
        bounded.budget = Budget::limited();
    }
    let facts = facts(&bounded, depth);
    ensure!(
        !bounded.budget.has_run_out(),
        "cannot examine {}: it has far more drivers, libraries, devices or links than a real \
         machine",
        surroundings.root.display()
    );
    Ok(facts)
}

/// Whether the loader also takes a driver that only exports `clIcdGetPlatformIDsKHR`, and does not
/// hand it out. ocl-icd does.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn loader_takes_exported_entry(surroundings: &Surroundings) -> bool {
    #[cfg(unix)]
    {
        let linker = linux::linker::Linker::new(linux::root::Root::new(surroundings));
        linux::loaders::first(&linker).is_some_and(|loader| loader.is_ocl_icd)
    }
    #[cfg(not(unix))]
    false
}

/// The newest OpenCL version whose functions a loader has.
pub fn loader_version(has_function: impl Fn(Function) -> bool) -> String {
    for (version, function) in VERSION_FUNCTIONS {
        if has_function(function) {
            return version.to_owned();
        }
    }
    "1.0".to_owned()
}

/// The names under which to look for the loader, in order.
pub fn loader_names(surroundings: &Surroundings) -> Vec<String> {
    if let Some(path) = surroundings.variable(LOADER_VARIABLE) {
        return vec![path];
    }
    let mut names = Vec::from(system::LOADER_NAMES.map(String::from));
    if surroundings.loader_order == LoaderOrder::UnversionedFirst {
        names.reverse();
    }
    names
}

/// Whether a library has the file name by which programs ask for the loader.
pub fn is_loader_name(file_name: &str) -> bool {
    file_name.starts_with("libOpenCL.") || file_name.eq_ignore_ascii_case("OpenCL.dll")
}

/// The drivers that the loader will try to load, each with no outcome yet.
fn drivers_of(registrations: Vec<Registration>) -> Vec<Driver> {
    let mut drivers = Vec::new();
    for registration in registrations {
        if registration.ignored.is_none()
            && let Some(library) = registration.library
        {
            drivers.push(Driver {
                library: library.name,
                registration: registration.source,
                ..Driver::default()
            });
        }
    }
    drivers
}

/// Forgets the libraries of `OCL_ICD_FILENAMES` that were not listed, if the loader that was opened
/// does not read that variable. They were never tried, and so did not fail.
pub fn drop_unread_registrations(surroundings: &Surroundings, report: &mut Report) {
    let may_be_unread = |driver: &Driver| {
        driver.registration == FILENAMES_VARIABLE && driver.outcome != DriverOutcome::Listed
    };
    // Another process's path may mean another file here.
    if !surroundings.is_this_machine() || !report.drivers.iter().any(may_be_unread) {
        return;
    }
    let Some(loader) = report
        .loader
        .as_ref()
        .and_then(|loader| loader.path.as_ref())
    else {
        return;
    };
    let Ok(loader_bytes) = std::fs::read(loader) else {
        return;
    };
    // A loader that reads a variable holds its name.
    if memchr::memmem::find(&loader_bytes, FILENAMES_VARIABLE.as_bytes()).is_none() {
        report.drivers.retain(|driver| !may_be_unread(driver));
    }
}

/// The names of this user and this machine, which a report must lose before it is posted.
pub fn personal() -> Personal {
    let mut personal = Personal {
        homes: values_of(&["HOME", "USERPROFILE"]),
        users: values_of(&["USER", "LOGNAME", "USERNAME", "SUDO_USER"]),
        hosts: values_of(&["HOSTNAME", "COMPUTERNAME"]),
    };
    #[cfg(unix)]
    linux::add_personal(&mut personal);

    // Logs often give a host's name without its domain.
    for host in personal.hosts.clone() {
        if let Some((short_name, _domain)) = host.split_once('.') {
            personal.hosts.push(short_name.to_owned());
        }
    }
    personal
}

/// The values of those of clscope's own variables that are set.
fn values_of(variables: &[&str]) -> Vec<String> {
    let values = variables.iter().filter_map(|name| std::env::var(name).ok());
    values.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loaders_version_is_that_of_its_newest_function() {
        let version_with = |functions: &[Function]| loader_version(|one| functions.contains(&one));
        assert_eq!(version_with(&[]), "1.0");
        assert_eq!(
            version_with(&[Function::clCreateSubBuffer, Function::clSVMAlloc]),
            "2.0"
        );
    }
}
