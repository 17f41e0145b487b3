//! Logs in which darktable goes without a platform or a device.

use proptest::prelude::*;

use super::*;

const LOADED: &str = "[opencl_init] opencl library 'libOpenCL' found on your system and loaded\n";
const CLOSING: &str = "[opencl_init] FINALLY: opencl PREFERENCE=ON is NOT AVAILABLE.\n";

fn log(middle: &str) -> Report {
    read(&format!("{LOADED}{middle}\n{CLOSING}")).expect(middle)
}

/// The rows of a device, and what follows them.
fn device(number: usize, end: &str) -> String {
    format!(
        "[dt_opencl_device_init]\n   DEVICE:   {number}: 'Acme GT 100', NEW\n   \
         PLATFORM, VENDOR & ID:    rusticl, Mesa:Mesa/X.org, ID=4098{end}\n"
    )
}

fn remarks(report: &Report) -> Vec<String> {
    let remarks = report.devices().flat_map(|device| &device.device.remarks);
    remarks.map(ToString::to_string).collect()
}

#[test]
fn each_wording_of_no_platform_is_read() {
    for (message, error) in [
        ("0 platforms detected, error: Unknown OpenCL error", None),
        ("0 platforms detected, error: CL_SUCCESS", None),
        (
            "0 platforms detected, error: CL_OUT_OF_HOST_MEMORY",
            Some(-6),
        ),
        ("could not get platforms IDs: CL_INVALID_VALUE", Some(-30)),
        ("could not get platforms: -1001", None),
    ] {
        let report = log(&format!("[opencl_init] {message}"));
        assert!(
            report.platforms.is_empty() && !report.source.cut,
            "{message}"
        );
        assert_eq!(report.platforms_error, error, "{message}");
    }
}

#[test]
fn only_the_default_library_shows_that_there_is_no_loader() {
    let after = |words: &str| log(&format!("[opencl_init] no working {words} library found."));
    for words in ["opencl", "opencl 'default path'", "'default path' opencl"] {
        assert!(after(words).loader_error().is_some(), "{words}");
    }
    let own_choice = after("opencl '/opt/acme/libOpenCL.so'");
    assert_eq!(own_choice.loader_error(), None);
    assert!(own_choice.source.notes[0].contains("/opt/acme/libOpenCL.so"));
}

#[test]
fn a_platform_that_is_passed_over_has_unknown_devices_in_a_whole_log() {
    for message in [
        "[opencl_init] platform 'Acme' is not FULL_PROFILE",
        "[opencl_init] could not get profile for platform 'Acme': CL_INVALID_VALUE",
        "[check platform] platform 'Acme' with key 'clplatform_acme' is NOT active",
    ] {
        let report = log(&format!(
            "[opencl_init] found 1 platform\n{message}\n[opencl_init] found 0 device"
        ));
        assert_eq!(report.platforms[0].name(), Some("Acme"));
        assert_eq!(report.platforms[0].devices, None);
        assert!(!report.source.cut, "{message}");
    }
}

#[test]
fn a_log_that_lacks_a_device_which_it_counts_is_cut() {
    let report = log(&format!("[opencl_init] found 2 devices\n{}", device(0, "")));
    assert!(report.source.cut);
}

#[test]
fn every_verdict_is_a_rejection() {
    for verdict in [
        "marked as disabled",
        "no proper device version",
        "device is not little endian",
        "insufficient global memory (512MB)",
        "failed to create kernel directory `/cache'",
    ] {
        let report = log(&device(0, &format!("\n   *** {verdict} ***")));
        assert_eq!(
            remarks(&report),
            [format!("darktable rejects it: {verdict}")]
        );
    }
}

#[test]
fn a_context_or_queue_that_fails_is_no_rejection() {
    for (object, function) in [
        ("context", Function::clCreateContext),
        ("command queue", Function::clCreateCommandQueue),
    ] {
        let end = format!("\n   *** could not create {object} *** CL_OUT_OF_HOST_MEMORY");
        let report = log(&device(0, &end));
        let call = function.into();
        let failure = KernelTest::Failed { call, code: -6 };
        assert_eq!(report.platforms[0].devices()[0].kernel_test, Some(failure));
        assert_eq!(remarks(&report), [""; 0]);
    }
}

#[test]
fn what_is_said_of_a_nameless_device_is_not_said_of_the_one_before() {
    let nameless = "[dt_opencl_device_init]\n  *** could not get vendor name of device 1: -5";
    assert_eq!(remarks(&log(&(device(0, "") + nameless))), [""; 0]);
}

#[test]
fn a_later_run_without_a_loader_does_not_change_the_first() {
    let second = "[opencl_init] no working opencl library found.\n";
    let report = read(&format!("{}{CLOSING}{second}", device(0, ""))).unwrap();
    assert_eq!(report.loader_error(), None);
    assert!(report.source.notes[0].contains("more than one report"));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn no_text_after_the_id_joins_a_name(after in "( [A-Za-z0-9',=. ]{0,40})?") {
        let text = format!("{LOADED}{}{CLOSING}", device(0, &after));
        for text in [text.replace('\n', " "), text] {
            let report = read(&text).unwrap();
            let platform = &report.platforms[0];
            prop_assert_eq!(platform.answers.text(CL_PLATFORM_VENDOR), Some("Mesa/X.org"));
            let device = &platform.devices()[0];
            prop_assert_eq!(device.name(), Some("Acme GT 100"));
            prop_assert_eq!(device.answers.number(CL_DEVICE_VENDOR_ID), Some(4098));
        }
    }
}
