use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "windows-compat-layer",
        summary: "Microsoft's OpenCLOn12 stands beside a native driver.",
        details: "It comes with the \"OpenCL and OpenGL Compatibility Pack\" and offers every GPU a second time, \
            through Direct3D 12. Keep it only where a GPU has no driver of its own.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let is_layer = |platform: &Platform| platform.title().contains("OpenCLOn12");
    case.report
        .platforms
        .iter()
        .find(|platform| is_layer(platform))?;
    let native = case.report.devices().find(|placed| {
        !is_layer(placed.platform) && placed.answers.number("CL_DEVICE_TYPE") != Some(names::CPU)
    })?;
    let has_failed = case
        .failures(&[])
        .iter()
        .any(|failure| is_layer(failure.placed.platform));
    Some(
        Finding::new(if has_failed { Warning } else { Note }, "OpenCLOn12 offers GPUs a second time")
            .saw(format!("it stands beside {}, which has {}", native.platform.title(), native.device.title()))
            .advise("If programs crash in OpenCLOn12.dll or use a GPU twice, uninstall the \"OpenCL and OpenGL Compatibility Pack\"."),
    )
}
