use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "app-rejects-device",
        summary: "A device lacks something that common programs require.",
        details: "darktable needs OpenCL 1.2, images, 800 MiB and the full profile, and many BOINC projects need \
            double precision. darktable also remembers a rejection: after a repair, switch OpenCL on again and \
            delete the device's cldevice key from darktablerc.",
    },
    explains: &[],
    check: Check::One(check),
};

const DARKTABLE_MEMORY: u64 = 800 << 20;

fn check(case: &Case) -> Option<Finding> {
    let rejection = |placed: NumberedDevice| {
        placed
            .remarks
            .iter()
            .find(|remark| remark.contains("rejects"))
            .map(|remark| format!("{}: {remark}", placed.label()))
    };
    if let Some(rejected) = any(case.report.devices().filter_map(rejection)) {
        let finding = Finding::new(
            if rejected.len() == case.device_count() {
                Warning
            } else {
                Note
            },
            "darktable rejects a device",
        );
        return Some(
            finding
                .saw_all(at_most(rejected))
                .advise("Use a driver that offers what is named, then switch OpenCL on again in the preferences."),
        );
    }
    let lacking = |placed: NumberedDevice| {
        let needs = [
            (
                placed
                    .answers
                    .version()
                    .is_some_and(|version| version < Version(1, 2)),
                "OpenCL 1.2 (darktable)",
            ),
            (
                placed.answers.flag("CL_DEVICE_IMAGE_SUPPORT") == Some(false),
                "images (darktable)",
            ),
            (placed.answers.is_embedded(), "the full profile (darktable)"),
            (
                placed
                    .answers
                    .number("CL_DEVICE_GLOBAL_MEM_SIZE")
                    .is_some_and(|bytes| bytes < DARKTABLE_MEMORY),
                "800 MiB (darktable)",
            ),
            (
                placed.answers.has_fp64() == Some(false),
                "double precision (many BOINC projects)",
            ),
        ];
        Some(format!(
            "{} lacks {}",
            placed.label(),
            any(needs
                .into_iter()
                .filter(|(lacks, _)| *lacks)
                .map(|(_, need)| need))?
            .join(", ")
        ))
    };
    Some(
        Finding::new(Note, "some programs will pass over a device")
            .saw_all(at_most(any(case.report.devices().filter_map(lacking))?)),
    )
}
