//! Repeats a rejection that the pasted program printed, or else foresees one from a device's
//! limits.

use super::prelude::*;
use crate::report::Remark;

pub const RULE: Rule = Rule {
    about: About {
        id: "app-rejects-device",
        summary: "A device lacks something that common programs require.",
        details: "darktable needs OpenCL 1.2, images, 800 MiB and the full profile, and many \
            BOINC projects need double precision. darktable also remembers a rejection: after a \
            repair, switch OpenCL on again and delete the device's cldevice key from \
            darktablerc.",
    },
    explains: &[],
    check: Check::One(check),
};

const DARKTABLE_MEMORY: u64 = 800 << 20;

fn check(case: &Case) -> Option<Finding> {
    seen_rejections(case).or_else(|| foreseen_rejections(case))
}

fn seen_rejections(case: &Case) -> Option<Finding> {
    let mut rejections = Vec::new();
    for device in case.report.devices() {
        if let Some(remark) = device
            .remarks
            .iter()
            .find(|remark| matches!(remark, Remark::RejectedByDarktable { .. }))
        {
            rejections.push(format!("{}: {remark}", device.label()));
        }
    }
    if rejections.is_empty() {
        return None;
    }
    let is_any_left = rejections.len() < case.device_count();
    let severity = if is_any_left { Note } else { Warning };
    let finding = Finding::new(severity, "darktable rejects a device")
        .saw_all(first_few(rejections))
        .advise(
            "Use a driver that offers what is named, then switch OpenCL on again in the \
             preferences.",
        );
    Some(finding)
}

fn foreseen_rejections(case: &Case) -> Option<Finding> {
    let mut evidence = Vec::new();
    for device in case.report.devices() {
        let needs = unmet_needs(&device);
        if !needs.is_empty() {
            evidence.push(format!("{} lacks {}", device.label(), needs.join(", ")));
        }
    }
    if evidence.is_empty() {
        return None;
    }
    Some(Finding::new(Note, "some programs will pass over a device").saw_all(first_few(evidence)))
}

/// What the device is known to lack, with who needs it.
fn unmet_needs(device: &NumberedDevice) -> Vec<&'static str> {
    let answers = &device.answers;
    let mut needs = Vec::new();
    if answers
        .version()
        .is_some_and(|version| version < Version(1, 2))
    {
        needs.push("OpenCL 1.2 (darktable)");
    }
    if answers.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(false) {
        needs.push("images (darktable)");
    }
    if answers.is_embedded() {
        needs.push("the full profile (darktable)");
    }
    let memory = answers.number(CL_DEVICE_GLOBAL_MEM_SIZE);
    if memory.is_some_and(|bytes| bytes < DARKTABLE_MEMORY) {
        needs.push("800 MiB (darktable)");
    }
    if answers.has_fp64() == Some(false) {
        needs.push("double precision (many BOINC projects)");
    }
    needs
}

#[cfg(test)]
mod tests {
    use super::{RULE, Remark};
    use crate::doctor::testing::*;

    #[test]
    fn a_device_without_images_or_doubles() {
        let device = gpu()
            .with(CL_DEVICE_IMAGE_SUPPORT, false)
            .with(CL_DEVICE_EXTENSIONS, "");
        let scene = Scene::paste().platform(ACME, [device]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        note[app-rejects-device]: some programs will pass over a device
          seen    0:0 Card lacks images (darktable), double precision (many BOINC projects)
        ");
    }

    #[test]
    fn darktable_rejects_the_only_device() {
        let mut device = gpu();
        let reason = "no images".into();
        device.remarks.push(Remark::RejectedByDarktable { reason });
        let scene = Scene::paste().platform(ACME, [device]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[app-rejects-device]: darktable rejects a device
          seen    0:0 Card: darktable rejects it: no images
          fix     Use a driver that offers what is named, then switch OpenCL on again in the preferences.
        ");
    }

    #[test]
    fn exactly_enough_memory_is_enough() {
        let device = gpu().with(CL_DEVICE_GLOBAL_MEM_SIZE, 800u64 << 20);
        let scene = Scene::paste().platform(ACME, [device]);
        scene.assert_silent(&RULE);
    }
}
