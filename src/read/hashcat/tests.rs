//! The banner of release 7, and messages that name a device by its number.

use proptest::prelude::*;

use super::*;
use crate::opencl::names::GPU;
use crate::report::Remark;

const CUDA: &str = "CUDA API (CUDA 12.4)\n====\n* Device #01: Acme GT 1, 100/200 MB, 8MCU\n\n";
const HEADING: &str = "OpenCL API (OpenCL 3.0 Acme) - Platform #1 [Acme]\n====\n";
const FIGURES: &str = "8064/8176 MB (2044 MB allocatable), 16MCU";

#[test]
fn a_range_is_one_device_and_its_type_is_not_in_its_name() {
    let report = read(&format!(
        "{HEADING}* Device #01 -> #04: Acme M2, GPU, {FIGURES}\n"
    ))
    .unwrap();
    assert!(!report.source.cut);
    let [device] = report.platforms[0].devices() else {
        panic!("{report:?}");
    };
    assert_eq!(device.name(), Some("Acme M2"));
    assert_eq!(device.answers.number(CL_DEVICE_TYPE), Some(GPU));
    assert_eq!(device.answers.number(CL_DEVICE_MAX_COMPUTE_UNITS), Some(16));
}

#[test]
fn a_rejection_belongs_to_the_device_that_is_listed_after_it() {
    let report = read(&format!(
        "* Device #3: Outdated or broken AMD driver '1.2' detected!\n\nUse another.\n\n\
         * Device #2: WARNING! Kernel exec timeout is not disabled.\n{CUDA}{HEADING}\
         * Device #2: Acme GT 1, {FIGURES}\n* Device #3: Acme GT 2, skipped\n"
    ))
    .unwrap();
    let devices = report.platforms[0].devices();
    assert_eq!(devices[0].remarks, []);
    let reason = "Outdated or broken AMD driver '1.2' detected".into();
    assert!(
        devices[1]
            .remarks
            .contains(&Remark::RejectedByHashcat { reason })
    );
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_failed_self_test_marks_only_the_opencl_device_with_that_number(
        widths in prop::collection::vec(1..4usize, 1..5),
        failed in 1..16usize,
        backend in prop::sample::select(&["OpenCL", "OpenCL", "CUDA", "HIP", "Metal"][..]),
        line_end in prop::sample::select(&["\n", " ", "\n\n"][..]),
    ) {
        let mut text = format!("{CUDA}{HEADING}");
        let mut expected = Vec::new();
        let mut first = 2;
        for width in widths {
            let last = first + width - 1;
            let range = if width > 1 { format!(" -> #{last:02}") } else { String::new() };
            text += &format!("* Device #{first:02}{range}: Acme GT 1, {FIGURES}\n");
            expected.push(backend == "OpenCL" && (first..=last).contains(&failed));
            first = last + 1;
        }
        text += &format!("* Device #{failed}: ATTENTION! {backend} kernel self-test failed.\n");
        let report = read(&text.replace('\n', line_end)).unwrap();
        let marked: Vec<bool> = report.devices().map(|device| !device.remarks.is_empty()).collect();
        prop_assert_eq!(marked, expected);
    }
}
