//! The evidence as rules see it.

use std::cell::RefCell;
use std::collections::HashSet;

use super::family::{Family, gpu_vendor};
use crate::finding::{Fix, Severity, TrialResult};
use crate::opencl::{KERNEL_MULTIPLE, errors};
use crate::report::host::{Access, Gpu, Host, Ignored, Isolation, Library, Registration};
use crate::report::{
    Driver, DriverOutcome, KernelTest, NumberedDevice, Platform, PlatformListing, Report, Setting,
    Step, Trial,
};

pub struct Case<'a> {
    pub report: &'a Report,
    /// False for an image, whose drivers are not loaded: its report has no platforms because none were asked for.
    pub is_listed: bool,
    pub expected: Option<&'a Report>,
    /// Settings that rules asked about and that have not been tried.
    wishes: RefCell<Vec<Setting>>,
}

/// A registered library, with what the files and the probe say of it.
#[derive(Clone, Copy)]
pub struct Registered<'a> {
    pub source: &'a str,
    pub name: &'a str,
    pub registration: Option<&'a Registration>,
    pub driver: Option<&'a Driver>,
}

/// A failed call on a device.
pub struct Failure<'a> {
    pub placed: NumberedDevice<'a>,
    pub call: &'a str,
    pub code: i32,
}

impl<'a> Registered<'a> {
    pub fn library(&self) -> Option<&'a Library> {
        self.registration?.library.as_ref()
    }

    pub fn family(&self) -> Family {
        Family::of_library(self.name)
    }

    pub fn load_error(&self) -> Option<&'a str> {
        self.driver?.load_error()
    }

    pub fn had(&self, outcome: &DriverOutcome) -> bool {
        self.driver.is_some_and(|driver| {
            driver.outcome == *outcome || driver.alone.as_ref() == Some(outcome)
        })
    }

    /// The evidence, if programs here cannot load it for its architecture.
    pub fn wrong_architecture(&self, case: &Case) -> Option<String> {
        let by_header = || {
            let (built_for, host) = (self.library()?.architecture.as_ref()?, case.host()?);
            (*built_for != host.architecture && !self.has_loaded()).then(|| {
                format!(
                    "it is for {built_for}, and programs here are {}",
                    host.architecture
                )
            })
        };
        let by_linker = self
            .load_error()
            .filter(|error| error.starts_with(self.name) && error.contains("wrong ELF class"));
        by_header().or(by_linker.map(String::from))
    }

    /// What the probe saw outweighs what the files suggest.
    pub fn has_loaded(&self) -> bool {
        self.had(&DriverOutcome::Listed) || self.had(&DriverOutcome::NoPlatform)
    }
}

impl<'a> Case<'a> {
    pub fn new(report: &'a Report, is_listed: bool, expected: Option<&'a Report>) -> Case<'a> {
        Case {
            report,
            is_listed,
            expected,
            wishes: RefCell::default(),
        }
    }

    pub fn into_wishes(self) -> Vec<Setting> {
        self.wishes.into_inner()
    }

    /// What the loader lists under a setting. On a live machine, asking is what gets it tried.
    pub fn trial(&self, setting: &Setting) -> Option<&'a Trial> {
        let known = self
            .report
            .trials
            .iter()
            .find(|trial| trial.setting == *setting);
        if known.is_none() && !self.wishes.borrow().contains(setting) {
            self.wishes.borrow_mut().push(setting.clone());
        }
        known
    }

    /// Whether a setting gives more devices; unknown if it was not tried.
    pub fn helps(&self, setting: &Setting) -> Option<bool> {
        let now = || PlatformListing::distinct_devices(&self.report.listing());
        self.trial(setting)
            .map(|trial| !trial.faulted && trial.device_count() > now())
    }

    /// The line that follows a fix which was tried.
    pub fn checked(&self, setting: &Setting) -> Option<Fix> {
        let trial = self.trial(setting)?;
        Some(Fix::Tried(match trial.faulted {
            true => TrialResult::CrashedOrHung,
            false => TrialResult::Devices(trial.device_count()),
        }))
    }

    pub fn host(&self) -> Option<&'a Host> {
        self.report.host.as_ref()
    }

    pub fn linux(&self) -> Option<&'a Host> {
        self.host().filter(|host| host.is_linux())
    }

    pub fn device_count(&self) -> usize {
        self.report.devices().count()
    }

    /// Whether a device that is not listed is known to be absent.
    pub fn is_whole(&self) -> bool {
        self.is_listed && self.report.lists_every_device()
    }

    pub fn has_no_device(&self) -> bool {
        self.is_whole() && self.device_count() == 0
    }

    pub fn has_unserved_gpu_for(&self, family: Family) -> bool {
        self.unserved_gpus()
            .iter()
            .any(|gpu| family.vendors().contains(&gpu.vendor))
    }

    /// Mesa offers its platforms on any machine. They are not why a device is missing that another driver should give.
    pub fn is_bystander(&self, family: Family) -> bool {
        let is_mesa = |family| matches!(family, Family::Rusticl | Family::Clover);
        let is_other_empty =
            |platform: &Platform| platform.is_empty() && !is_mesa(Family::of_platform(platform));
        is_mesa(family)
            && self.host().is_some()
            && !self.has_unserved_gpu_for(family)
            && (self.unserved_gpus().iter().any(|gpu| gpu.is_driven())
                || self.report.platforms.iter().any(is_other_empty))
    }

    pub fn has_gpu(&self) -> bool {
        self.report.devices().any(|placed| placed.answers.is_gpu())
    }

    /// For a GPU that cannot be used. Beside one that can, it is often a spare that nobody wants.
    pub fn severity_of_lost_gpu(&self) -> Severity {
        if self.has_gpu() {
            Severity::Warning
        } else {
            Severity::Error
        }
    }

    pub fn platforms(&self, family: Family) -> impl Iterator<Item = &'a Platform> {
        self.report
            .platforms
            .iter()
            .filter(move |platform| Family::of_platform(platform) == family)
    }

    /// How many of a vendor's GPUs OpenCL shows, not counting one twice for two platforms.
    pub fn shown_gpus(&self, vendor: u16) -> usize {
        let own: Vec<_> = self
            .report
            .devices()
            .filter(|placed| gpu_vendor(placed) == Some(vendor))
            .collect();
        let by_platform = own
            .chunk_by(|a, b| a.platform_number == b.platform_number)
            .map(<[_]>::len)
            .max()
            .unwrap_or(0);
        by_platform.max(
            own.iter()
                .filter_map(|placed| Some(placed.answers.pci_address()?.bus))
                .collect::<HashSet<_>>()
                .len(),
        )
    }

    pub fn bus_gpus(&self, vendor: u16) -> Vec<&'a Gpu> {
        self.host()
            .map_or(&[][..], Host::gpus)
            .iter()
            .filter(|gpu| gpu.vendor == vendor)
            .collect()
    }

    /// The GPUs on the bus of every vendor of which OpenCL is not known to show all.
    pub fn unserved_gpus(&self) -> Vec<&'a Gpu> {
        let short = super::family::known_vendors()
            .filter(|vendor| self.shown_gpus(*vendor) < self.bus_gpus(*vendor).len());
        short
            .flat_map(|vendor| self.bus_gpus(vendor))
            .filter(|gpu| !self.is_shown(gpu))
            .collect()
    }

    /// Drivers disagree on the rest of a PCI address, so the bus decides.
    pub fn is_shown(&self, gpu: &Gpu) -> bool {
        let Some(address) = crate::report::PciAddress::parse(&gpu.address) else {
            return false;
        };
        let is_at = |placed: &NumberedDevice| {
            placed.answers.pci_address().is_some_and(|own| {
                own.bus == address.bus && (own.domain == address.domain || own.domain == 0)
            })
        };
        self.report
            .devices()
            .any(|placed| gpu_vendor(&placed) == Some(gpu.vendor) && is_at(&placed))
    }

    /// Every library that the loader is told of.
    pub fn registered(&self) -> Vec<Registered<'a>> {
        let drivers = &self.report.drivers;
        let mut all: Vec<_> = self
            .host()
            .into_iter()
            .flat_map(Host::active_libraries)
            .map(|(registration, library)| Registered {
                source: &registration.source,
                name: &library.name,
                registration: Some(registration),
                driver: drivers.iter().find(|driver| {
                    driver.registration == registration.source && driver.library == library.name
                }),
            })
            .collect();
        if self.host().is_none() {
            all.extend(drivers.iter().map(|driver| Registered {
                source: &driver.registration,
                name: &driver.library,
                registration: None,
                driver: Some(driver),
            }));
        }
        all
    }

    pub fn is_registered(&self, family: Family) -> bool {
        self.registered()
            .iter()
            .any(|found| found.family() == family)
            || self.platforms(family).next().is_some()
    }

    /// Whether any registered driver is one for this vendor's GPUs.
    pub fn has_driver_for(&self, vendor: u16) -> bool {
        let by_library = self.registered().into_iter().map(|found| found.family());
        // Intel's CPU runtime has the platform name of its GPU runtime.
        let by_platform = self
            .report
            .platforms
            .iter()
            .filter(|platform| platform.is_empty())
            .map(Family::of_platform);
        self.shown_gpus(vendor) > 0
            || by_library
                .chain(by_platform)
                .any(|family| family.vendors().contains(&vendor))
    }

    /// Whether nothing seen keeps drivers from the GPUs, so that a driver which finds none is itself in question.
    pub fn can_reach_gpus(&self) -> bool {
        self.host().is_none_or(|host| {
            let is_barred = host
                .nodes
                .iter()
                .flatten()
                .any(|node| node.access == Access::Denied);
            let is_shut_out = host.runs_in(Isolation::Container)
                && host.nodes.as_ref().is_some_and(Vec::is_empty);
            !is_barred && !is_shut_out && self.report.loader_error().is_none()
        })
    }

    /// Drivers that the loader overlooks for this reason, and does not get another way.
    pub fn unread_registrations(&self, reason: Ignored) -> Vec<(&'a Registration, &'a Library)> {
        let Some(host) = self.host() else {
            return Vec::new();
        };
        let is_active = |library: &Library| {
            host.active_libraries().any(|(_, active)| {
                active.name == library.name
                    || (active.path.is_some() && active.path == library.path)
            })
        };
        let unread = host
            .registrations
            .iter()
            .filter(|registration| registration.ignored == Some(reason));
        unread
            .filter_map(|registration| {
                Some((
                    registration,
                    registration
                        .library
                        .as_ref()
                        .filter(|library| !is_active(library))?,
                ))
            })
            .collect()
    }

    /// Libraries that a paste says could not be opened, with the line that says so.
    pub fn unloadable_in_log(&self) -> Vec<(String, String)> {
        let library = |line: String| {
            Some((
                line.split_once(": cannot open")?
                    .0
                    .rsplit(' ')
                    .next()?
                    .to_owned(),
                line,
            ))
        };
        self.logged(&["cannot open shared object"])
            .into_iter()
            .filter_map(library)
            .collect()
    }

    /// Programs complain of libraries that they can do without, so a complaint counts only where nothing works.
    pub fn severity_of_logged(&self) -> Severity {
        if self.device_count() == 0 {
            Severity::Warning
        } else {
            Severity::Note
        }
    }

    /// Small positive codes are CUDA's only if NVIDIA's driver is there to return them.
    pub fn is_cuda_leak(&self, code: i32) -> bool {
        code == errors::NVIDIA_KERNEL_FAULT
            || (errors::cuda_error(code).is_some()
                && (code >= 100 || self.platforms(Family::Nvidia).next().is_some()))
    }

    /// The registered drivers, less some and plus others.
    pub fn with_drivers(&self, without: &[&str], with: &[&str]) -> Setting {
        let kept = self
            .registered()
            .into_iter()
            .filter(|found| !without.contains(&found.source))
            .map(|found| found.name);
        Setting::only_drivers(kept.chain(with.iter().copied()).map(String::from))
    }

    /// Lines with any of these words, from drivers, compilers, the kernel or the paste.
    pub fn logged(&self, marks: &[&str]) -> Vec<String> {
        const MAX_LINES: usize = 4;
        let report = self.report;
        let printed = report
            .log
            .iter()
            .chain(report.drivers.iter().flat_map(|driver| &driver.log))
            .chain(report.faults.iter().flat_map(|fault| &fault.log));
        let kernel = self
            .host()
            .into_iter()
            .flat_map(|host| &host.kernel_log)
            .flatten();
        let built = report
            .devices()
            .filter_map(|placed| placed.device.build_log.as_deref())
            .flat_map(str::lines);
        let mut seen = HashSet::new();
        let lines = printed
            .chain(kernel)
            .map(String::as_str)
            .chain(built)
            .filter(|line| marks.iter().any(|mark| line.contains(mark)));
        lines
            .filter(|line| seen.insert(*line))
            .take(MAX_LINES)
            .map(|line| format!("logged: {}", line.trim()))
            .collect()
    }

    /// Calls that failed while the test kernel was built or run.
    pub fn failures(&self, calls: &[&str]) -> Vec<Failure<'a>> {
        let failure = |placed: NumberedDevice<'a>| match &placed.device.kernel_test {
            Some(KernelTest::Failed { call, code }) => Some(Failure {
                placed,
                call,
                code: *code,
            }),
            _ => {
                let answers = &placed.answers;
                let step = answers
                    .error_steps
                    .get(KERNEL_MULTIPLE.name)
                    .copied()
                    .unwrap_or(Step::KernelInfo);
                Some(Failure {
                    placed,
                    call: step.call(),
                    code: *answers.errors.get(KERNEL_MULTIPLE.name)?,
                })
            }
        };
        self.report
            .devices()
            .filter_map(failure)
            .filter(|failure| calls.is_empty() || calls.contains(&failure.call))
            .collect()
    }

    /// Every error code in the report, with where it came from.
    pub fn error_codes(&self) -> Vec<(String, i32)> {
        let of_tests = self.failures(&[]).into_iter().map(|failure| {
            (
                format!("{} on {}", failure.call, failure.placed.label()),
                failure.code,
            )
        });
        let of_queries = self.report.devices().flat_map(|placed| {
            let errors = placed
                .device
                .answers
                .errors
                .iter()
                .filter(|(name, _)| *name != KERNEL_MULTIPLE.name);
            errors.map(move |(name, code)| (format!("{name} on {}", placed.label()), *code))
        });
        let of_listing = self.report.platforms.iter().filter_map(|platform| {
            Some((
                format!("clGetDeviceIDs on {}", platform.title()),
                platform.devices_error?,
            ))
        });
        let of_null = self
            .report
            .null_platform
            .iter()
            .filter_map(|call| Some((call.call.clone(), call.code?)));
        of_tests
            .chain(of_queries)
            .chain(of_listing)
            .chain(of_null)
            .filter(|(_, code)| *code != 0)
            .collect()
    }
}

impl Failure<'_> {
    pub fn describe(&self) -> String {
        format!(
            "{}: {} returned {}",
            self.placed.label(),
            self.call,
            errors::describe(self.code)
        )
    }

    pub fn family(&self) -> Family {
        Family::of_platform(self.placed.platform)
    }
}

/// The first few, and how many more there are.
pub fn at_most(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    const SHOWN: usize = 8;
    let mut lines: Vec<_> = lines.into_iter().collect();
    let more = lines.len().saturating_sub(SHOWN);
    lines.truncate(SHOWN);
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines
}

/// `None` for an empty list, so that `?` ends a rule that saw nothing.
pub fn any<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(items.into_iter().collect::<Vec<_>>()).filter(|items| !items.is_empty())
}
