//! What a verdict rests on, what it does not, and what would tell more.

use serde::Serialize;

use super::Case;
use crate::opencl::KERNEL_MULTIPLE;
use crate::report::KernelTest;
use crate::text::units::counted;

#[derive(Default, Serialize)]
pub struct Coverage {
    pub tested: Vec<String>,
    pub not_checked: Vec<String>,
    /// What to ask a reporter for next.
    pub ask: Vec<String>,
}

pub fn coverage(case: &Case, is_second_hand: bool) -> Coverage {
    let (report, mut coverage) = (case.report, Coverage::default());
    let count = |test: &dyn Fn(&crate::report::NumberedDevice) -> bool| {
        report.devices().filter(test).count()
    };
    if let Some(path) = report
        .loader
        .as_ref()
        .and_then(|loader| loader.path.as_ref())
    {
        coverage.tested.push(format!("the loader, {path}"));
    }
    match report
        .drivers
        .iter()
        .filter(|driver| driver.alone.is_some())
        .count()
    {
        0 => {}
        drivers => coverage.tested.push(format!(
            "{}, each loaded alone and through the loader",
            counted(drivers, "driver")
        )),
    }
    let (devices, built) = (
        case.device_count(),
        count(&|placed| placed.answers.get(KERNEL_MULTIPLE).is_some()),
    );
    let (ran, passed) = (
        count(&|placed| placed.kernel_test.is_some()),
        count(&|placed| placed.kernel_test == Some(KernelTest::Passed)),
    );
    if case.is_listed {
        coverage.tested.push(format!(
            "the values of {} on {}",
            counted(devices, "device"),
            counted(report.platforms.len(), "platform")
        ));
    } else {
        coverage
            .not_checked
            .push("whether the drivers load and list devices: none is run from an image".into());
    }
    if passed > 0 {
        coverage.tested.push(format!(
            "a kernel built and run on {}, with the right result",
            counted(passed, "device")
        ));
    } else if built > 0 {
        coverage
            .tested
            .push(format!("a kernel built on {}", counted(built, "device")));
    }
    if ran < devices {
        coverage.not_checked.push(format!(
            "running a kernel, on {}",
            counted(devices - ran, "device")
        ));
    }
    match case.host() {
        Some(host) => {
            coverage
                .tested
                .push(format!("{} and the environment", counted(host.active().count(), "driver registration")));
            let place = if host.is_linux() { "the PCI bus" } else { "the display adapters" };
            coverage
                .tested
                .extend(host.gpus.as_ref().map(|gpus| format!("{place}, with {}", counted(gpus.len(), "GPU"))));
            coverage.tested.extend(
                host.nodes
                    .as_ref()
                    .filter(|nodes| !nodes.is_empty())
                    .map(|nodes| format!("access to {}", counted(nodes.len(), "device node"))),
            );
            coverage.not_checked.extend(host.unchecked.iter().cloned());
        }
        None => coverage
            .not_checked
            .push("the machine itself: driver files, permissions, environment and the GPUs on the PCI bus".into()),
    }
    if report.source.cut {
        coverage
            .not_checked
            .push("whatever the cut-off part of the report held".into());
    }
    if is_second_hand {
        coverage.ask = questions(case);
    }
    coverage
}

fn questions(case: &Case) -> Vec<String> {
    let lines: &[&str] = match (case.host(), case.report.source.cut) {
        (Some(_), _) => {
            &["the output of `clscope doctor`, which also runs a kernel on each device"]
        }
        (None, false) => &[SNAPSHOT, BY_HAND],
        (None, true) => &[
            SNAPSHOT,
            "or at least the whole output of `clinfo`, as an attached file",
            BY_HAND,
        ],
    };
    lines.iter().map(|line| line.to_string()).collect()
}

const SNAPSHOT: &str = "the file from `clscope snapshot --anonymous -o opencl.json`, run as the user whose program fails";
const BY_HAND: &str = "without clscope, on Linux: `lspci -nnk`, `head /etc/OpenCL/vendors/*`, `ls -l /dev/dri /dev/kfd /dev/nvidia*` and `id`";
