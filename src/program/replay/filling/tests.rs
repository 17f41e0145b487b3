use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::*;
use crate::doctor::{self, Case};
use crate::opencl::minimums::minimum;
use crate::opencl::queries::*;
use crate::opencl::{Kind, names};
use crate::report::Value;

const GIB: u64 = hardware::GIB;

/// Platforms and devices as `clinfo -l` would name them.
const NAMES: [(&str, &str); 12] = [
    ("NVIDIA CUDA", "GeForce GTX 1070"),
    ("AMD Accelerated Parallel Processing", "gfx1101"),
    (
        "AMD Accelerated Parallel Processing",
        "AMD Ryzen 5 with Radeon Graphics",
    ),
    ("Intel(R) OpenCL Graphics", "Intel(R) UHD Graphics 620"),
    ("Intel(R) OpenCL", "Intel(R) Core(TM) i3-9100"),
    ("Portable Computing Language", "cpu-haswell"),
    ("rusticl", "AMD Radeon RX 580"),
    ("Clover", "AMD Radeon RX 580"),
    ("Apple", "Apple M2"),
    ("ARM Platform", "Mali-G52"),
    ("QUALCOMM Snapdragon(TM)", "QUALCOMM Adreno(TM)"),
    ("Acme", "Rocket 9"),
];

/// Every device of these lacks doubles or OpenCL 1.2, so that is no invention.
const LIMITED_PLATFORMS: [&str; 4] = ["Clover", "Apple", "ARM Platform", "QUALCOMM Snapdragon(TM)"];

fn report_of(platform: Json, devices: &[Json]) -> Report {
    let devices = Vec::from_iter(devices.iter().map(|device| json!({"properties": device})));
    let platforms = json!([{"properties": platform, "devices": devices}]);
    serde_json::from_value(json!({"format": 1, "platforms": platforms})).unwrap()
}

fn named(platform: &str, device: &str) -> Report {
    let platform = json!({"CL_PLATFORM_NAME": platform});
    report_of(platform, &[json!({"CL_DEVICE_NAME": device})])
}

fn filled(mut report: Report) -> Report {
    fill(&mut report);
    report
}

fn first_device(report: &Report) -> Answers {
    report.platforms[0].devices()[0].answers.clone()
}

fn filled_device(platform: Json, device: Json) -> Answers {
    first_device(&filled(report_of(platform, &[device])))
}

/// Whole reports: a real one, one of each vendor, and devices that are not like the usual ones.
fn whole_reports() -> Vec<Report> {
    let real = crate::read::report(include_bytes!("../../../../examples/h200.json")).unwrap();
    let mut reports = vec![Report {
        platforms: real.platforms,
        ..Report::default()
    }];
    let unusual = [
        json!({"CL_DEVICE_VERSION": "OpenCL 1.2 x", "CL_DEVICE_IMAGE2D_MAX_WIDTH": 8192,
            "CL_DEVICE_GLOBAL_MEM_SIZE": GIB / 2, "CL_DEVICE_MAX_WORK_GROUP_SIZE": 64}),
        json!({"CL_DEVICE_IMAGE_SUPPORT": false, "CL_DEVICE_EXTENSIONS": "cl_khr_pci_bus_info",
            "CL_DEVICE_GLOBAL_MEM_SIZE": 96 * GIB, "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 90 * GIB}),
    ];
    for (platform, name) in NAMES {
        reports.push(filled(named(platform, name)));
        let devices = unusual.clone().map(|mut device| {
            device["CL_DEVICE_NAME"] = name.into();
            device
        });
        let platform = json!({"CL_PLATFORM_NAME": platform});
        reports.push(filled(report_of(platform, &devices)));
    }
    reports
}

fn findings_of(report: &Report) -> BTreeSet<&'static str> {
    let diagnoses = doctor::diagnose(&Case::of_report(report));
    let findings = doctor::flatten(&diagnoses).into_iter();
    findings.map(|finding| finding.id).collect()
}

#[track_caller]
fn assert_whole_and_consistent(device: &Answers, platform: &Answers) {
    for query in DEVICE_QUERIES {
        let is_promised = query.gate.is_open(device, platform)
            && !matches!(query.kind, Kind::Handle | Kind::Unknown)
            && query.value != CL_DEVICE_QUEUE_PROPERTIES.value;
        assert!(!is_promised || device.mentions(query), "{}", query.name);
    }
    let number = |query| device.number(query).unwrap();
    assert!(number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) <= number(CL_DEVICE_GLOBAL_MEM_SIZE));
    let sides = device.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES).unwrap();
    assert_eq!(sides.len(), 3);
    assert_eq!(sides[0], number(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    let has_doubles = device.has_extension("cl_khr_fp64");
    assert_eq!(
        number(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE) > 0,
        has_doubles
    );
    let configuration = device.number(CL_DEVICE_DOUBLE_FP_CONFIG);
    assert_eq!(configuration > Some(0), has_doubles);
    if let Some(features) = extensions::names_in(device, CL_DEVICE_OPENCL_C_FEATURES) {
        assert_eq!(features.contains(&"__opencl_c_fp64"), has_doubles);
        let has_images = device.flag(CL_DEVICE_IMAGE_SUPPORT).unwrap();
        assert_eq!(features.contains(&"__opencl_c_images"), has_images);
    }
    if let Some(versioned) = extensions::names_in(device, CL_DEVICE_EXTENSIONS_WITH_VERSION) {
        let plain = BTreeSet::from_iter(device.extensions().unwrap());
        assert_eq!(BTreeSet::from_iter(versioned), plain);
    }
}

#[test]
fn a_bare_name_becomes_a_sound_device() {
    for (platform, name) in NAMES {
        let bare = named(platform, name);
        let mut report = filled(bare.clone());
        let mut expected = findings_of(&bare);
        if LIMITED_PLATFORMS.contains(&platform) {
            expected.insert("app-rejects-device");
        }
        assert_eq!(findings_of(&report), expected, "{name}");
        let device = first_device(&report);
        assert_whole_and_consistent(&device, &report.platforms[0].answers);
        for query in DEVICE_QUERIES {
            let least = minimum(query, device.version().unwrap(), false);
            let is_asked = query.gate.is_open(&device, &report.platforms[0].answers);
            assert!(!is_asked || device.number(query) >= least, "{}", query.name);
        }
        assert_eq!(fill(&mut report), 0, "{name}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn whatever_is_dropped_no_fault_is_invented_and_the_rest_stays(
        share_kept in 0..100u8,
        lots in prop::collection::vec(0..100u8, 311),
    ) {
        let mut lots = lots.into_iter().cycle();
        for whole in whole_reports() {
            let mut cut = whole.clone();
            for answers in cut.answers_mut() {
                answers.properties.retain(|_, _| lots.next().unwrap() < share_kept);
            }
            let report = filled(cut.clone());
            let shown = &findings_of(&cut) | &findings_of(&whole);
            let invented = &findings_of(&report) - &shown;
            prop_assert!(invented.is_empty(), "{invented:?} in {:?}", cut.platforms);
            for (given, served) in cut.devices().zip(report.devices()) {
                for (name, value) in &given.answers.properties {
                    prop_assert_eq!(&served.answers.properties[name], value);
                }
                assert_whole_and_consistent(&served.answers, &served.platform.answers);
            }
        }
    }

    #[test]
    fn no_number_is_too_wild_to_fill_around(
        (platform, name) in prop::sample::select(&NAMES[..]),
        numbers in prop::collection::vec(
            prop::sample::select(&[None, None, Some(0), Some(3), Some(u64::MAX)][..]),
            DEVICE_QUERIES.len(),
        ),
    ) {
        let mut report = named(platform, name);
        let device = &mut report.platforms[0].devices.as_mut().unwrap()[0].answers;
        for (query, number) in DEVICE_QUERIES.iter().zip(numbers) {
            match number {
                Some(number) => device.set_value(query, number),
                None => drop(device.errors.insert(query.name.into(), -30)),
            }
        }
        device.errors.retain(|name, _| name.len() % 4 == 0);
        let given = device.clone();
        let served = first_device(&filled(report));
        for name in given.properties.keys().chain(given.errors.keys()) {
            prop_assert_eq!(served.properties.get(name), given.properties.get(name));
        }
    }
}

#[test]
fn a_drivers_version_follows_its_platforms_and_has_its_vendors_form() {
    for (platform_version, driver, device_version) in [
        ("OpenCL 3.0 CUDA 12.5.51", "550.54.15", "OpenCL 3.0 CUDA"),
        ("OpenCL 1.2 CUDA 11.0.1", "450.51.06", "OpenCL 1.2 CUDA"),
        (
            "OpenCL 2.1 AMD-APP (3513.0)",
            "3513.0 (HSA1.1,LC)",
            "OpenCL 2.0 AMD-APP (3513.0)",
        ),
        (
            "OpenCL 1.1 Mesa 20.1.2-devel",
            "20.1.2",
            "OpenCL 1.1 Mesa 20.1.2",
        ),
        ("OpenCL 3.0 PoCL 4.0+debian Linux", "4.0", "OpenCL 3.0 PoCL"),
    ] {
        let device = filled_device(json!({"CL_PLATFORM_VERSION": platform_version}), json!({}));
        assert_eq!(device.text(CL_DRIVER_VERSION), Some(driver));
        assert_eq!(device.text(CL_DEVICE_VERSION), Some(device_version));
    }
}

#[test]
fn a_platform_is_made_out_from_its_device() {
    let device = json!({"CL_DEVICE_NAME": "GeForce GTX 970", "CL_DRIVER_VERSION": "445.87"});
    let report = filled(report_of(json!({}), &[device]));
    let platform = &report.platforms[0].answers;
    assert_eq!(platform.text(CL_PLATFORM_NAME), Some("NVIDIA CUDA"));
    assert_eq!(
        platform.text(CL_PLATFORM_VERSION),
        Some("OpenCL 1.2 CUDA 10.2.0")
    );
    let device = first_device(&report);
    assert_eq!(device.number(CL_DEVICE_VENDOR_ID), Some(0x10de));
    assert_eq!(device.number(CL_DEVICE_TYPE), Some(names::GPU));
    assert_eq!(
        device.number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
        Some(5)
    );
}

#[test]
fn a_vendors_queries_are_answered_under_its_driver_alone_whatever_the_extensions() {
    let device = json!({"CL_DEVICE_NAME": "gfx1031", "CL_DEVICE_EXTENSIONS": "cl_khr_fp64"});
    let under = |name| filled_device(json!({"CL_PLATFORM_NAME": name}), device.clone());
    let own = under("AMD Accelerated Parallel Processing");
    assert_eq!(own.number(CL_DEVICE_WAVEFRONT_WIDTH_AMD), Some(32));
    assert!(own.pci_address().is_some());
    assert!(!under("rusticl").mentions(CL_DEVICE_WAVEFRONT_WIDTH_AMD));
}

#[test]
fn a_card_is_completed_from_one_of_its_model_and_has_an_address_of_its_own() {
    let cut = json!({"CL_DEVICE_NAME": "Card"});
    let whole = json!({"CL_DEVICE_NAME": "Card", "CL_DEVICE_MAX_COMPUTE_UNITS": 5,
        "CL_DEVICE_PCI_BUS_ID_NV": 1, "CL_DEVICE_PCI_SLOT_ID_NV": 0});
    let platform = json!({"CL_PLATFORM_NAME": "NVIDIA CUDA"});
    let report = filled(report_of(platform, &[whole, cut.clone(), cut]));
    let units = |device: &Answers| device.number(CL_DEVICE_MAX_COMPUTE_UNITS);
    assert!(report.devices().all(|it| units(&it.answers) == Some(5)));
    let buses = report
        .devices()
        .map(|it| it.answers.pci_address().unwrap().bus);
    assert_eq!(Vec::from_iter(buses), [1, 2, 3]);
}

#[test]
fn a_platform_that_is_listed_twice_still_is() {
    let mut report = named("NVIDIA CUDA", "Card");
    report.platforms.push(report.platforms[0].clone());
    assert!(findings_of(&filled(report)).contains("duplicate-platform"));
}

#[test]
fn filled_names_make_a_repeat_only_where_the_versions_show_one() {
    let is_repeated = |versions: [&str; 2]| {
        let platforms = versions.map(|version| {
            let platform = json!({"CL_PLATFORM_VENDOR": "Intel", "CL_PLATFORM_VERSION": version});
            report_of(platform, &[]).platforms.remove(0)
        });
        let report = Report {
            platforms: platforms.into(),
            ..Report::default()
        };
        findings_of(&filled(report)).contains("duplicate-platform")
    };
    assert!(is_repeated(["OpenCL 3.0", "OpenCL 3.0"]));
    assert!(!is_repeated(["OpenCL 3.0", "OpenCL 2.1 LINUX"]));
}

#[test]
fn only_a_platform_that_is_known_to_be_empty_stays_so() {
    let devices_after = |devices, devices_error| {
        let mut report = named("Acme", "");
        report.platforms[0].devices = devices;
        report.platforms[0].devices_error = devices_error;
        filled(report).platforms[0].listing().devices
    };
    assert_eq!(devices_after(None, None), [STAND_IN]);
    assert!(devices_after(Some(Vec::new()), None).is_empty());
    assert!(devices_after(None, Some(-6)).is_empty());
}

#[test]
fn the_value_in_which_a_paste_ends_gives_way_where_it_looks_cut() {
    let ending_in = |query: &str, shown: Json| {
        let platform = json!({"CL_PLATFORM_NAME": "NVIDIA CUDA"});
        let device = json!({query: shown, "CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE": 0});
        let mut report = report_of(platform, &[device]);
        report.source.ends_in = Some(query.into());
        first_device(&filled(report)).properties[query].clone()
    };
    for (query, shown, served) in [
        ("CL_DEVICE_MAX_WORK_GROUP_SIZE", json!(102), json!(1024)),
        ("CL_DEVICE_MAX_WORK_GROUP_SIZE", json!(512), json!(512)),
        (
            "CL_DEVICE_MAX_WORK_ITEM_SIZES",
            json!([1024, 10]),
            json!([1024, 1024, 64]),
        ),
        ("CL_DRIVER_VERSION", json!("47"), json!("570.86.15")),
        ("CL_DRIVER_VERSION", json!("390.1"), json!("390.1")),
        (
            "CL_DEVICE_VERSION",
            json!("OpenCL 1"),
            json!("OpenCL 3.0 CUDA"),
        ),
        ("CL_DEVICE_PROFILE", json!("FULL_P"), json!("FULL_PROFILE")),
        ("CL_DEVICE_NAME", json!("GeFo"), json!("GeFo")),
    ] {
        assert_eq!(ending_in(query, shown), Value::from(served));
    }
    let Value::Text(list) = ending_in("CL_DEVICE_EXTENSIONS", json!("cl_acme cl_khr_byte_a"))
    else {
        panic!("the extensions are a text");
    };
    assert!(list.starts_with("cl_acme cl_khr_byte_addressable_store cl_khr_global"));
    assert!(!list.contains("fp64"));
}

#[test]
fn a_name_that_holds_another_products_gets_its_own_compute_capability() {
    for (name, minor) in [("Tesla P100-PCIE-16GB", 0), ("Quadro P1000", 1)] {
        let device = first_device(&filled(named("NVIDIA CUDA", name)));
        let given = device.number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
        assert_eq!(given, Some(minor), "{name}");
    }
}

#[test]
fn a_null_is_filled_like_a_missing_value() {
    let device = filled_device(json!({}), json!({"CL_DEVICE_MAX_WORK_GROUP_SIZE": null}));
    assert_eq!(device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE), Some(256));
}
