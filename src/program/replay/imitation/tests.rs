use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::*;
use crate::imitation::{Ability, Limit, Limits};
use crate::opencl::Version;
use crate::opencl::queries::*;
use crate::report::Answers;

fn report_of(platform_version: &str, device: Json) -> Report {
    let properties = json!({"CL_PLATFORM_NAME": "P", "CL_PLATFORM_VERSION": platform_version});
    let devices = json!([{"properties": device}]);
    let platform = json!({"properties": properties, "library": "/lib/p.so", "devices": devices});
    serde_json::from_value(json!({"format": 1, "platforms": [platform]})).unwrap()
}

fn machine() -> Report {
    let named = |name, version: u64| json!({"name": name, "version": version});
    let device = json!({
        "CL_DEVICE_NAME": "Real",
        "CL_DEVICE_VENDOR": "Real Inc.",
        "CL_DEVICE_VERSION": "OpenCL 3.0 Real",
        "CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 1.2 Real",
        "CL_DEVICE_OPENCL_C_ALL_VERSIONS": [named("OpenCL C", 0x40_2000), named("OpenCL C", 0xc0_0000)],
        "CL_DEVICE_OPENCL_C_FEATURES": [named("__opencl_c_fp64", 0), named("__opencl_c_int64", 0)],
        "CL_DEVICE_EXTENSIONS": "cl_khr_fp64 cl_khr_spir cl_khr_semaphore",
        "CL_DEVICE_DOUBLE_FP_CONFIG": 63,
        "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE": 4,
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 1024,
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": [1024, 1024, 64],
        "CL_DEVICE_GLOBAL_MEM_SIZE": 8000,
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 2000,
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 4096,
        "CL_DEVICE_IMAGE_SUPPORT": false,
        "CL_DEVICE_ADDRESS_BITS": 64,
    });
    report_of("OpenCL 3.0 Real", device)
}

fn prepare_on_real(report: &mut Report) -> Prepared {
    let machine = machine();
    prepare(report, &machine, machine.devices().next().unwrap()).unwrap()
}

/// What is enforced for a device with these answers, and what a program is shown of it.
fn imitate(device: Json) -> (Limits, Answers) {
    let mut report = report_of("OpenCL 3.0 P", device);
    let mut imitation = prepare_on_real(&mut report).imitation;
    let shown = report.platforms[0].devices()[0].answers.clone();
    (imitation.platforms[0].devices.remove(0), shown)
}

fn opening(device: Json) -> String {
    let prepared = prepare_on_real(&mut report_of("OpenCL 3.0 P", device));
    let machine = machine();
    let real = machine.devices().next().unwrap();
    crate::print::replay::opening("r.txt", &real, &prepared.devices)[2..].join("\n")
}

#[test]
fn what_a_report_lacks_is_shown_as_the_real_devices_and_is_not_enforced() {
    let (limits, shown) = imitate(json!({"CL_DEVICE_NAME": "Bare"}));
    let expected = Limits {
        title: "Bare".into(),
        // No device has a newer language than its platform.
        newest_language: Some(Version(3, 0)),
        ..Limits::default()
    };
    assert_eq!(limits, expected);
    assert_eq!(shown.number(CL_DEVICE_MAX_WORK_GROUP_SIZE), Some(1024));
    assert_eq!(shown.has_fp64(), Some(true));
    assert_eq!(shown.text(CL_DEVICE_VERSION), Some("OpenCL 3.0"));
    assert_eq!(shown.text(CL_DEVICE_VENDOR), None);
}

#[test]
fn a_borrowed_limit_stays_within_the_given_ones() {
    let (_, shown) =
        imitate(json!({"CL_DEVICE_GLOBAL_MEM_SIZE": 1500, "CL_DEVICE_MAX_WORK_GROUP_SIZE": 128}));
    assert_eq!(shown.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE), Some(1500));
    let sides = shown.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    assert_eq!(sides, Some(&[128, 128, 64][..]));
}

#[test]
fn no_answer_offers_the_doubles_that_are_refused() {
    let by_config = json!({"CL_DEVICE_DOUBLE_FP_CONFIG": 0});
    let by_list = json!({"CL_DEVICE_EXTENSIONS": "cl_khr_spir", "CL_DEVICE_DOUBLE_FP_CONFIG": 63});
    for device in [by_config, by_list] {
        let (limits, shown) = imitate(device);
        assert!(limits.lacks.contains(&Ability::Doubles));
        assert_eq!(shown.text(CL_DEVICE_EXTENSIONS), Some("cl_khr_spir"));
        assert_eq!(shown.number(CL_DEVICE_DOUBLE_FP_CONFIG), Some(0));
        assert_eq!(
            shown.number(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE),
            Some(0)
        );
        let features = shown.name_versions(CL_DEVICE_OPENCL_C_FEATURES).unwrap();
        assert_eq!(
            Vec::from_iter(features.iter().map(|it| &it.name)),
            ["__opencl_c_int64"]
        );
    }
}

#[test]
fn a_number_is_enforced_only_as_far_as_the_report_knows_it() {
    let device = json!({
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 0,
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 0xCCCC_CCCC_0000_0400u64,
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 1 << 20,
        "CL_DEVICE_LOCAL_MEM_SIZE": 327,
    });
    let mut report = report_of("OpenCL 3.0 P", device);
    report.source.ends_in = Some(CL_DEVICE_LOCAL_MEM_SIZE.name.into());
    // A later platform, whose devices the paste does not reach, gets a stand-in.
    report.platforms.push(Platform::default());
    let answers = report.answers_mut().nth(1).unwrap();
    (answers.rounded).insert(CL_DEVICE_MAX_MEM_ALLOC_SIZE.name.into(), 1024);
    let imitation = prepare_on_real(&mut report).imitation;
    let limit = |stated, doubt| Limit { stated, doubt };
    let expected = [
        (CL_DEVICE_MAX_MEM_ALLOC_SIZE.value, limit(1 << 20, 1023)),
        (CL_DEVICE_MEM_BASE_ADDR_ALIGN.value, limit(1024, 0)),
    ];
    assert_eq!(imitation.platforms[0].devices[0].numbers, expected.into());
    let shown = &report.platforms[0].devices()[0].answers;
    assert!(shown.number(CL_DEVICE_LOCAL_MEM_SIZE) >= Some(16 << 10));
}

#[test]
fn the_newest_language_is_read_as_each_version_of_opencl_gives_it() {
    let newest = |version: &str, language: Option<&str>, all: Option<u64>| {
        let mut device = json!({"CL_DEVICE_VERSION": version});
        if let Some(language) = language {
            device["CL_DEVICE_OPENCL_C_VERSION"] = language.into();
        }
        if let Some(version) = all {
            device["CL_DEVICE_OPENCL_C_ALL_VERSIONS"] = json!([{"name": "C", "version": version}]);
        }
        let (limits, _) = imitate(device);
        let number = |Version(major, minor)| major * 100 + minor * 10;
        (
            number(limits.newest_language.unwrap()),
            limits.default_language.map(number),
        )
    };
    // ROCm has offered a newer language than its devices' own version.
    assert_eq!(
        newest("OpenCL 1.2", Some("OpenCL C 2.0"), None),
        (200, None)
    );
    assert_eq!(newest("OpenCL 1.0 A", None, None), (100, Some(110)));
    assert_eq!(newest("OpenCL 1.1 A", None, None), (110, Some(110)));
    assert_eq!(
        newest("OpenCL 2.0 A", Some("OpenCL C 1.2"), None),
        (120, None)
    );
    assert_eq!(
        newest("OpenCL 2.1 A", Some("OpenCL C 2.0"), None),
        (200, None)
    );
    assert_eq!(
        newest("OpenCL 3.0 A", Some("OpenCL C 1.2"), None),
        (300, None)
    );
    assert_eq!(newest("OpenCL 3.0 A", None, Some(0x40_2000)), (120, None));
}

#[test]
fn the_opening_names_each_offer_that_the_real_device_cannot_keep() {
    let told = opening(json!({
        "CL_DEVICE_NAME": "Big",
        "CL_DEVICE_VERSION": "OpenCL 2.0 Big",
        "CL_DEVICE_EXTENSIONS": "cl_khr_fp64 cl_khr_icd cl_amd_media_ops cl_khr_semaphore",
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 2048,
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": [256, 256, 256],
        "CL_DEVICE_GLOBAL_MEM_SIZE": 16384,
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 2000,
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 1024,
        "CL_DEVICE_IMAGE_SUPPORT": true,
        "CL_DEVICE_ADDRESS_BITS": 32,
    }));
    insta::assert_snapshot!(told, @r"
    Big offers more than the real device has: work-group size 2048 (here 1024); memory 16 KiB (here 7.81 KiB); work-item sizes 256x256x256 (here 1024x1024x64); sub-buffers at multiples of 128 bytes (here 512); images; cl_amd_media_ops
    Big has extensions that replay does not pass on: cl_khr_semaphore
    Big has 32-bit pointers, and its kernels get the real device's
    the real device's limits hold where the report gives none: local memory, constant memory, images
    ");
}

#[test]
fn a_report_that_contradicts_itself_on_doubles_is_told_of() {
    let is_told = |extensions: &str, configuration: u64| {
        let device = json!({"CL_DEVICE_EXTENSIONS": extensions, "CL_DEVICE_DOUBLE_FP_CONFIG": configuration});
        opening(device).contains("disagree on fp64")
    };
    assert!(is_told("cl_khr_fp64", 0) && is_told("", 63));
    assert!(!is_told("cl_khr_fp64", 63) && !is_told("", 0) && !is_told("cl_amd_fp64", 0));
}

#[test]
fn clover_keeps_the_functions_that_are_newer_than_its_version() {
    let newest = |name: &str| {
        let mut report = report_of("OpenCL 1.1 Mesa", json!({}));
        report.platforms[0].answers.set(CL_PLATFORM_NAME, name);
        prepare_on_real(&mut report).imitation.platforms[0].version
    };
    assert_eq!(
        [newest("Clover"), newest("Acme")],
        [None, Some(Version(1, 1))]
    );
}

#[test]
fn a_platform_whose_devices_are_unlisted_has_limits_for_its_stand_in() {
    let mut report = report_of("OpenCL 1.2 P", json!({}));
    report.platforms[0].devices = None;
    let imitation = prepare_on_real(&mut report).imitation;
    assert_eq!(report.devices().count(), 1);
    assert_eq!(imitation.platforms[0].devices.len(), 1);
}

#[test]
fn stand_ins_are_bounded_and_too_many_devices_are_refused() {
    let unlisted = Platform {
        device_count: Some(16),
        ..Platform::default()
    };
    let mut report = Report {
        platforms: vec![unlisted; 300],
        ..Report::default()
    };
    let machine = machine();
    let error = prepare(&mut report, &machine, machine.devices().next().unwrap()).err();
    // 16 platforms get 16 stand-ins each, and the others one.
    assert_eq!(
        error.unwrap().to_string(),
        "it has 540 devices, and --on takes at most 512"
    );
}

#[test]
fn the_second_of_two_like_cards_is_told_from_the_first() {
    let mut machine = machine();
    let card = machine.platforms[0].devices()[0].clone();
    machine.platforms[0].devices = Some(vec![card.clone(), card]);
    let twins = machine
        .devices()
        .map(|real| describe(&machine, real).unwrap().device);
    assert_eq!(Vec::from_iter(twins), Identity::of_each(["Real", "Real"]));
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn the_driver_reads_what_was_written_whatever_a_report_holds(
        name in "(\\PC|[\n\r\x1b ]){0,20}",
        extensions in "(cl_khr_fp64|cl_[a-z#\"\\\\]{1,3}|[ \n]){0,8}",
        version in "OpenCL [0-9]{1,11}\\.[0-9]{1,2}",
        numbers in prop::array::uniform3(any::<u64>()),
    ) {
        let mut report = report_of(&version, json!({
            "CL_DEVICE_NAME": name,
            "CL_DEVICE_VERSION": version,
            "CL_DEVICE_EXTENSIONS": extensions,
            "CL_DEVICE_MAX_WORK_ITEM_SIZES": numbers,
            "CL_DEVICE_MAX_MEM_ALLOC_SIZE": numbers[0],
        }));
        let imitation = prepare_on_real(&mut report).imitation;
        let text = imitation.to_string();
        prop_assert!(!text.contains(['\r', '\x1b']));
        prop_assert_eq!(Imitation::parse(&text), Some(imitation));
    }
}
