//! `info` against Debian's clinfo on the same drivers.

use serde_json::json;

use crate::support::*;

/// Lines where clinfo prints a wrong value, or one that only a second release of it gets right.
const CLINFO_BUGS: [&str; 7] = [
    "Max planar YUV image size",
    "  Capabilities  ",
    "CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL",
    "Unified Shared Memory (USM)",
    "Local Offset",
    "CL_DEVICE_P2P_DEVICES_AMD\" : [",
    "\"OpenCL C\" : {",
];

/// The lines of a successful run, without blank ones and without the notes on the loader, which
/// are worded differently. JSON is broken into one line for each query.
fn comparable_lines(output: Output) -> Vec<String> {
    let text = output
        .ok()
        .out
        .replace("\" raw \"", "\"raw\"")
        .replace(", \"CL_DEVICE_", "\n\"CL_DEVICE_")
        .replace(", \"CL_PLATFORM_", "\n\"CL_PLATFORM_")
        .replace(" } ]", "\n } ]");
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('\t'))
        .map(String::from)
        .collect()
}

/// With these flags, `info` prints each of clinfo's lines, in its order. It may print more.
#[track_caller]
fn assert_matches(machine: &Machine, flags: &str) {
    let flags: Vec<&str> = flags.split_whitespace().collect();
    let theirs = comparable_lines(machine.program("clinfo", &flags));
    let ours = comparable_lines(machine.run(&[&["info"], &flags[..]].concat()));
    assert!(!theirs.is_empty());
    let mut remaining = ours.iter();
    for line in &theirs {
        if CLINFO_BUGS.iter().any(|bug| line.contains(bug)) {
            continue;
        }
        assert!(
            remaining.any(|ours| ours == line),
            "with {flags:?}, missing or out of order:\n{line}\n\n{}",
            ours.join("\n")
        );
    }
}

#[test]
fn real_drivers() {
    let machine = Machine::new().real(POCL).real(CLOVER).real(RUSTICL);
    assert_matches(&machine, "");
    let machine = machine.variable("RUSTICL_ENABLE", "llvmpipe");
    for flags in [
        "",
        "--raw",
        "--json",
        "-l",
        "-l --raw",
        "-a",
        "-A",
        "-A --raw",
        "-d 1:0",
        "--prop mem-size",
        "--null-platform",
    ] {
        assert_matches(&machine, flags);
    }
    machine
        .run(&[])
        .ok()
        .prints("llvmpipe")
        .prints("Clover  OpenCL 1.1, no devices");
}

#[test]
fn only_empty_platforms_or_none() {
    for machine in [
        Machine::new(),
        Machine::new().real(CLOVER),
        Machine::new().real(CLOVER).real(RUSTICL),
    ] {
        for flag in ["--human", "--raw", "--json"] {
            assert_matches(&machine, flag);
        }
    }
}

#[test]
fn every_vendor_extension_and_bit() {
    let machine = Machine::new().fake("all", &every_extension(), &[]);
    for flags in [
        "",
        "-A",
        "--raw",
        "-A --raw",
        "--json",
        "--offline",
        "--offline --raw",
        "--offline -l",
    ] {
        assert_matches(&machine, flags);
    }
    // Where clinfo is wrong or silent.
    machine
        .run(&["info"])
        .prints("4478x4479 pixels")
        .prints("Global Size")
        .prints("Local add")
        .prints("kernel enqueue")
        .never("CL_DEVICE_MAX_WORK_GROUP_SIZES");
}

#[test]
fn what_clinfo_prints_of_a_driver_does_not_differ_from_it() {
    let mut every_bit = every_extension();
    let device = &mut every_bit["platforms"][0]["devices"][0]["properties"];
    for (name, value) in device.as_object_mut().unwrap() {
        let is_bit_field = ["_FP_CONFIG", "_CAPABILITIES", "_PROPERTIES"]
            .iter()
            .any(|part| name.contains(part));
        if is_bit_field && value.is_number() {
            *value = json!(u32::MAX);
        }
    }
    let machine = Machine::new().fake("all", &every_bit, &[]);
    for layout in ["--human", "--raw", "--json"] {
        let listing = machine.program("clinfo", &[layout]).ok().out;
        let arguments = ["diff", "vendors/all.json", "-"];
        machine.feed(&arguments, listing).ok();
    }
}

#[test]
fn only_the_chosen_platforms_tag_counts_in_the_padding() {
    let mut long = report(&[platform("B", &vec![gpu("B", json!({})); 10])]);
    long["platforms"][0]["properties"]["CL_PLATFORM_ICD_SUFFIX_KHR"] = json!("LONGER");
    let machine = Machine::new()
        .fake("a", &simple("A"), &[])
        .fake("b", &long, &[]);
    for device in ["0:0", "1:0"] {
        assert_matches(&machine, &format!("-d {device} --prop CL_DEVICE_NAME"));
        assert_matches(&machine, &format!("-d {device} --raw"));
    }
}

/// The rows of the only platform's devices.
fn device_rows(output: Output) -> String {
    let (_, rows) = output.out.split_once("Number of devices").unwrap();
    rows.to_owned()
}

#[test]
fn older_versions_close_the_same_gates() {
    for version in ["1.0", "1.1", "1.2", "2.0", "2.1"] {
        let version = format!("OpenCL {version} old");
        let mut report = every_extension();
        let platform = &mut report["platforms"][0];
        platform["properties"]["CL_PLATFORM_VERSION"] = json!(version);
        let device = &mut platform["devices"][0]["properties"];
        device["CL_DEVICE_VERSION"] = json!(version);
        device["CL_DEVICE_EXTENSIONS"] = json!("cl_khr_il_program cl_amd_fp64");
        let machine = Machine::new().fake("old", &report, &[]);
        assert_eq!(
            device_rows(machine.run(&["info"])),
            device_rows(machine.program("clinfo", &[])),
            "{version}"
        );
    }
}

#[test]
fn failures_get_the_same_placeholders() {
    for fault in [
        "clGetDeviceInfo:CL_DEVICE_NAME=-5",
        "clCreateContext=209",
        "clCreateContextFromType=-6",
        "clBuildProgram=-43",
        "clCreateKernel=-46",
    ] {
        assert_matches(&Machine::new().fake("a", &simple("A"), &[fault]), "");
    }
}

#[test]
fn json_is_valid_where_clinfos_is_not() {
    let machine = Machine::new()
        .fake("a", &simple("A"), &[])
        .fake("all", &every_extension(), &[]);
    let one_device = machine.run(&["info", "--json", "-d", "1:0"]).json();
    assert_eq!(one_device["devices"].as_array().unwrap().len(), 1);
    let list = machine.run(&["info", "--json", "-l"]).json();
    assert_eq!(list["platforms"].as_array().unwrap().len(), 2);
    machine
        .run(&["info", "--prop", "image2d"])
        .ok()
        .prints("CL_DEVICE_IMAGE2D_MAX_WIDTH");
}

/// Makes a link to clscope that has this name, and gives its path.
fn link_called(machine: &Machine, name: &str) -> String {
    let link = machine.path(name);
    std::os::unix::fs::symlink(CLSCOPE, &link).unwrap();
    link
}

#[test]
fn under_the_name_clinfo() {
    let machine = Machine::new().fake("a", &simple("A"), &[]);
    let clinfo = link_called(&machine, "clinfo");
    let raw = link_called(&machine, "rawclinfo");
    machine
        .program(&clinfo, &["-la", "-l"])
        .ok()
        .warns("ignoring unknown command-line parameter -la")
        .prints("`-- Device #0: A");
    machine
        .program(&clinfo, &["--raw", "--human", "-d0:0junk"])
        .ok()
        .prints("Device Name")
        .never("Number of");
    machine
        .program(&clinfo, &["-v", "-d"])
        .ok()
        .prints("clinfo version");
    machine.program(&raw, &[]).ok().prints("#PLATFORMS");
}

#[test]
fn a_failure_has_clinfos_status_only_under_its_name() {
    let machine = Machine::new().fake("a", &simple("A"), &[]);
    let clinfo = link_called(&machine, "clinfo");
    for bad in [&["-d"][..], &["-d", "x"], &["--prop"], &["--prop", "a b"]] {
        machine.program(&clinfo, bad).status(1);
        machine.run(&[&["info"], bad].concat()).status(2);
    }
    let failing = Machine::new().fake("a", &simple("A"), &["clGetDeviceIDs=-6"]);
    failing.program(&clinfo, &[]).status(1);
    failing
        .run(&["info"])
        .ok()
        .warns("clGetDeviceIDs failed: CL_OUT_OF_HOST_MEMORY");
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    // The output must be more than a pipe holds.
    let devices = vec![gpu("A", json!({})); 64];
    let machine = Machine::new().fake("a", &report(&[platform("A", &devices)]), &[]);
    machine
        .program("sh", &["-c", "\"$0\" info > /dev/full", CLSCOPE])
        .status(2)
        .warns("No space left");
    let piped = machine
        .program(
            "bash",
            &["-o", "pipefail", "-c", "\"$0\" info | head -1", CLSCOPE],
        )
        .ok();
    assert_eq!(piped.err, "");
}
