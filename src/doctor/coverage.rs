//! What a verdict rests on, what it does not, and what would tell more.

use serde::Serialize;

use super::Case;
use crate::opencl::KERNEL_MULTIPLE;
use crate::report::host::Host;
use crate::report::{Device, KernelTest, Report};
use crate::text::units::counted;

/// Printed after the findings, so that nobody takes silence for a test that passed.
#[derive(Default, Serialize)]
pub struct Coverage {
    pub tested: Vec<String>,
    pub not_checked: Vec<String>,
    /// What to ask a reporter for next.
    pub ask: Vec<String>,
}

const SNAPSHOT: &str = "the file from `clscope snapshot --anonymous -o opencl.json`, run as the \
    user whose program fails";
const WHOLE_LISTING: &str = "or at least the whole output of `clinfo`, as an attached file";
const BY_HAND: &str = "without clscope, on Linux: `lspci -nnk`, `head /etc/OpenCL/vendors/*`, \
    `ls -l /dev/dri /dev/kfd /dev/nvidia*` and `id`";
const DOCTOR: &str = "the output of `clscope doctor`, which also runs a kernel on each device";

impl Coverage {
    pub fn of(case: &Case) -> Coverage {
        let mut coverage = Coverage::default();
        coverage.add_drivers(case);
        coverage.add_kernels(case.report);
        match case.host() {
            Some(host) => coverage.add_host(host),
            None => coverage.skipped(
                "the machine itself: driver files, permissions, environment and the GPUs on the \
                 PCI bus",
            ),
        }
        if case.report.source.cut {
            coverage.skipped("whatever the cut-off part of the report held");
        }
        coverage
    }

    /// The same for somebody else's report, with what to ask them for.
    pub fn of_second_hand(case: &Case) -> Coverage {
        let questions: &[&str] = if case.host().is_some() {
            &[DOCTOR]
        } else if case.report.source.cut {
            &[SNAPSHOT, WHOLE_LISTING, BY_HAND]
        } else {
            &[SNAPSHOT, BY_HAND]
        };
        Coverage {
            ask: questions.iter().map(ToString::to_string).collect(),
            ..Coverage::of(case)
        }
    }

    fn skipped(&mut self, what: impl Into<String>) {
        self.not_checked.push(what.into());
    }

    fn add_drivers(&mut self, case: &Case) {
        let report = case.report;
        if let Some(loader) = &report.loader
            && let Some(path) = &loader.path
        {
            self.tested.push(format!("the loader, {path}"));
        }
        let loaded_alone = report
            .drivers
            .iter()
            .filter(|driver| driver.alone.is_some())
            .count();
        if loaded_alone > 0 {
            let drivers = counted(loaded_alone, "driver");
            self.tested.push(format!(
                "{drivers}, each loaded alone and through the loader"
            ));
        }
        if case.were_drivers_run {
            let devices = counted(case.device_count(), "device");
            let platforms = counted(report.platforms.len(), "platform");
            self.tested
                .push(format!("the values of {devices} on {platforms}"));
        } else {
            self.skipped("whether the drivers load and list devices: none is run from an image");
        }
    }

    fn add_kernels(&mut self, report: &Report) {
        let count =
            |holds: fn(&Device) -> bool| report.devices().filter(|device| holds(device)).count();
        let built = count(|device| device.answers.get(KERNEL_MULTIPLE).is_some());
        let passed = count(|device| device.kernel_test == Some(KernelTest::Passed));
        let not_run = count(|device| device.kernel_test.is_none());
        if passed > 0 {
            let devices = counted(passed, "device");
            self.tested.push(format!(
                "a kernel built and run on {devices}, with the right result"
            ));
        } else if built > 0 {
            let devices = counted(built, "device");
            self.tested.push(format!("a kernel built on {devices}"));
        }
        if not_run > 0 {
            let devices = counted(not_run, "device");
            self.skipped(format!("running a kernel, on {devices}"));
        }
    }

    fn add_host(&mut self, host: &Host) {
        let registrations = counted(host.active().count(), "driver registration");
        self.tested
            .push(format!("{registrations} and the environment"));
        if let Some(gpus) = &host.gpus {
            let place = if host.is_linux() {
                "the PCI bus"
            } else {
                "the display adapters"
            };
            let gpus = counted(gpus.len(), "GPU");
            self.tested.push(format!("{place}, with {gpus}"));
        }
        if !host.nodes().is_empty() {
            let nodes = counted(host.nodes().len(), "device node");
            self.tested.push(format!("access to {nodes}"));
        }
        self.not_checked.extend_from_slice(&host.unchecked);
    }
}
