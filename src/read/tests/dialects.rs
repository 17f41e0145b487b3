//! What is particular to each dialect.

use super::*;
use crate::opencl::names::CPU;
use crate::report::{NameVersion, Value};

const MIB: u64 = 1 << 20;

fn remarks(device: &Device) -> Vec<String> {
    device.remarks.iter().map(ToString::to_string).collect()
}

#[test]
fn hashcats_listing_gives_only_the_opencl_devices() {
    let report = read(fixture!("hashcat-info.txt"));
    assert_eq!(report.platforms[0].devices().len(), 1);
    assert!(report.platforms[1].is_empty());
    let gpu = device(&report, 0, 0);
    assert_eq!(gpu.number(CL_DEVICE_GLOBAL_MEM_SIZE), Some(12037 * MIB));
    assert_eq!(gpu.rounding(CL_DEVICE_GLOBAL_MEM_SIZE), Some(MIB));
    assert_eq!(gpu.number(CL_DEVICE_PCI_BUS_ID_NV), Some(0x2b));
    // Its "Vendor.ID" is a code of its own.
    assert!(!gpu.mentions(CL_DEVICE_VENDOR_ID));
}

#[test]
fn hashcats_banner_gives_used_and_skipped_devices() {
    let report = read(fixture!("hashcat-banner.txt"));
    assert_eq!(report.platforms[0].name(), None);
    let skipped = &report.platforms[0].devices()[0];
    assert_eq!(skipped.name(), Some("Acme GT 100"));
    assert_eq!(skipped.answers.properties.len(), 1);
    assert_eq!(remarks(skipped), ["hashcat skipped it"]);
    let version = platform(&report, 1).verbatim(CL_PLATFORM_VERSION);
    assert_eq!(version, Some("OpenCL 2.1 AMD-APP (3600.0)"));
    let used = device(&report, 1, 0);
    assert_eq!(
        used.verbatim(CL_DEVICE_NAME),
        Some("Acme RX 9 (GAMMA, DRM 3.49)")
    );
    assert_eq!(used.number(CL_DEVICE_MAX_COMPUTE_UNITS), Some(16));
}

#[test]
fn boincs_log_gives_each_device_once() {
    let report = read(fixture!("boinc.log"));
    assert_eq!(report.platforms.len(), 3);
    assert_eq!(report.platforms[0].devices().len(), 1);
    let amd = device(&report, 1, 0);
    assert_eq!(amd.verbatim(CL_DRIVER_VERSION), Some("3600.0 (HSA1.1,LC)"));
    assert_eq!(
        amd.verbatim(CL_DEVICE_VERSION),
        Some("OpenCL 2.0 AMD-APP (3600.0)")
    );
    assert_eq!(
        remarks(&report.platforms[1].devices()[0]),
        ["BOINC: not used"]
    );
    assert_eq!(device(&report, 2, 0).number(CL_DEVICE_TYPE), Some(CPU));
}

#[test]
fn in_boincs_xml_zero_is_an_answer_only_to_a_query_that_was_asked() {
    let report = read(fixture!("coproc_info.xml"));
    let gpu = device(&report, 0, 0);
    assert_eq!(gpu.verbatim(CL_DEVICE_NAME), Some("Acme GT 100"));
    assert_eq!(gpu.number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV), Some(0));
    assert!(!gpu.mentions(CL_DEVICE_SIMD_WIDTH_AMD));
    let version = platform(&report, 0).verbatim(CL_PLATFORM_VERSION);
    assert_eq!(version, Some("OpenCL 3.0 CUDA 12.4.1"));
}

#[test]
fn darktables_rows_give_devices_and_their_platforms() {
    let report = read(fixture!("darktable.txt"));
    assert!(report.platforms[0].is_empty());
    let vendor = platform(&report, 1).verbatim(CL_PLATFORM_VENDOR);
    assert_eq!(vendor, Some("Advanced Micro Devices, Inc."));
    let gpu = device(&report, 1, 0);
    assert_eq!(gpu.number(CL_DEVICE_IMAGE2D_MAX_HEIGHT), Some(8192));
    assert_eq!(
        gpu.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES).unwrap(),
        [1024, 1024, 64]
    );
    let cpu = &report.platforms[2].devices()[0];
    assert_eq!(cpu.name(), Some("pthread-Acme"));
    assert_eq!(
        remarks(cpu),
        ["darktable rejects it: discarding new device as emulated by CPU"]
    );
}

#[test]
fn darktables_older_messages_give_devices() {
    let report = read(fixture!("darktable-3.txt"));
    assert_eq!(
        device(&report, 0, 0).verbatim(CL_DRIVER_VERSION),
        Some("550.1")
    );
    let old = &report.platforms[0].devices()[1];
    assert_eq!(old.name(), Some("Acme Old"));
    assert_eq!(
        remarks(old),
        ["darktable rejects it: due to missing image support"]
    );
}

#[test]
fn blenders_listing_gives_each_device_once() {
    let report = read(fixture!("blender.txt"));
    assert!(!report.source.cut && report.source.notes.is_empty());
    let names: Vec<String> = report.devices().map(|one| one.full_title()).collect();
    assert_eq!(
        names,
        [
            "Acme RX 9 Series (gamma)",
            "Acme RX 7 (delta)",
            "Other GT 100"
        ]
    );
    assert_eq!(
        device(&report, 1, 0).number(CL_DEVICE_MAX_COMPUTE_UNITS),
        Some(8)
    );

    let (only_cuda, _) = fixture!("blender.txt").split_once("OpenCL").unwrap();
    assert!(crate::read::report(only_cuda.as_bytes()).is_err());
}

#[test]
fn amds_tool_leaves_the_platforms_after_an_empty_one_unknown() {
    let text = print::amd::print(&machine());
    let (described, _) = text.split_once("Number of devices").unwrap();
    let report = read(format!("{described}ERROR: clGetDeviceIDs(-1)\n"));
    assert!(report.platforms[0].is_empty());
    assert_eq!(report.platforms[1].devices, None);
    assert!(report.source.notes[0].contains("stopped at"));
}

#[test]
fn in_boincs_summary_one_device_stands_for_all_its_twins() {
    let report = read(
        "<coprocs><coproc_cuda><count>2</count><coproc_opencl><name>Acme</name></coproc_opencl>\
         </coproc_cuda></coprocs>",
    );
    assert_eq!(report.platforms[0].device_count, Some(2));
    assert!(!report.lists_every_device());
}

#[test]
fn float_atomics_are_read_in_clinfos_own_words() {
    let atomics = |text: String| {
        device(&read(text), 0, 0).number(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT)
    };
    let rows = |second_half: &str| {
        format!(
            "Number of devices 1\nDevice Name A\n\
             Single-precision Floating-point atomic capabilities\n\
             Global Load/Store No\nGlobal Add Yes\nGlobal Min/Max Yes\n\
             {second_half} Load/Store No\n{second_half} Add Yes\n{second_half} Min/Max No\n\
             Image support No\n"
        )
    };
    assert_eq!(atomics(rows("Global")), Some(0b110));
    assert_eq!(atomics(rows("Local")), Some(0b110 | 1 << 17));

    let raw = |value: &str| {
        format!(
            "[A/0] CL_DEVICE_NAME A\n[A/0] CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT {value}\n"
        )
    };
    let run_on =
        "CL_GLOBAL_FP_ATOMIC_MIN_MAX_EXTCL_UNKNOWN_FP_ATOMIC_BIT_3CL_LOCAL_FP_ATOMIC_ADD_EXT";
    assert_eq!(
        atomics(raw(&format!("{run_on} | CL_GLOBAL_FP_ATOMIC_ADD_EXT"))),
        Some(0b110)
    );
    assert_eq!(
        atomics(raw("CL_GLOBAL_FP_ATOMIC_ADD_EXT | CL_FROM_THE_FUTURE")),
        None
    );
}

#[test]
fn a_planar_width_that_may_be_the_plain_one_is_unknown() {
    let width = |size: &str| {
        let report = read(format!(
            "Number of devices 1\nDevice Name A\nMax 2D image size 16384x16384 pixels\n\
             Max planar YUV image size {size} pixels\n"
        ));
        let answers = device(&report, 0, 0);
        assert_eq!(
            answers.number(CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL),
            Some(4000)
        );
        answers.number(CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL)
    };
    assert_eq!(width("16384x4000"), None);
    assert_eq!(width("8192x4000"), Some(8192));
}

#[test]
fn names_split_by_a_wrap_are_mended() {
    let report = read(
        "Number of platforms: 1 Platform Name: A \
         Platform Extensions: cl_khr_d3d10_ sharing c l_khr_icd cl_k hr_spir cl _khr_fp64",
    );
    assert_eq!(
        platform(&report, 0).verbatim(CL_PLATFORM_EXTENSIONS),
        Some("cl_khr_d3d10_sharing cl_khr_icd cl_khr_spir cl_khr_fp64")
    );
    assert_eq!(report.platforms[0].devices, None);
}

fn versioned_extensions(text: &str) -> Option<Value> {
    let report = read(text);
    platform(&report, 0)
        .get(CL_PLATFORM_EXTENSIONS_WITH_VERSION)
        .cloned()
}

fn json_with_extensions(list: &str) -> String {
    let members = r#""CL_PLATFORM_NAME": "A", "CL_PLATFORM_EXTENSIONS_WITH_VERSION":"#;
    format!(r#"{{"platforms": [{{{members} {list}}}]}}"#)
}

#[test]
fn a_number_in_json_may_have_become_a_string_or_a_fraction() {
    let icd = NameVersion {
        name: "cl_khr_icd".into(),
        version: 4194304,
    };
    for raw in ["4194304", "\"4194304\"", "4194304.0"] {
        let list = format!(r#"{{"cl_khr_icd": {{"raw": {raw}, "version": "1.0.0"}}}}"#);
        let found = versioned_extensions(&json_with_extensions(&list));
        assert_eq!(found, Some(Value::NameVersions(vec![icd.clone()])), "{raw}");
    }
    let report = read(
        r#"{"platforms": [{}],
            "devices": [{"online": [{"CL_DEVICE_MAX_WORK_ITEM_SIZES": [8.0, 4.0]}]}]}"#,
    );
    let sizes = device(&report, 0, 0).numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    assert_eq!(sizes.unwrap(), [8, 4]);
}

#[test]
fn a_list_that_cannot_be_read_is_unknown() {
    let empty = json_with_extensions("{}");
    assert_eq!(versioned_extensions(&empty), Some(Value::EMPTY_LIST));
    let unreadable = json_with_extensions(r#"{"cl_khr_icd": {"raw": null}}"#);
    assert_eq!(versioned_extensions(&unreadable), None);
    let snipped =
        "Number of platforms 1\n  Platform Name  A\n  Platform Extensions with Version  [snip]\n";
    assert_eq!(versioned_extensions(snipped), None);
}
