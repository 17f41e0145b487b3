//! `clscope diff`, on two reports and on a fleet.

use serde_json::{Value, json};

use crate::support::*;

/// Compares the reports as the files `host0`, `host1` and so on.
fn diff(reports: &[Value], flags: &[&str]) -> Output {
    let machine = Machine::new();
    let mut names = Vec::new();
    for (number, report) in reports.iter().enumerate() {
        let name = format!("host{number}");
        machine.write(&name, report.to_string());
        names.push(name);
    }
    let mut arguments = vec!["diff"];
    arguments.extend(flags);
    arguments.extend(names.iter().map(String::as_str));
    machine.run(&arguments)
}

/// A machine whose GPUs differ from each other, and from any other machine's, only in their UUIDs.
fn server(serial: usize, gpu_count: usize, driver: &str) -> Value {
    let mut gpus = Vec::new();
    for slot in 0..gpu_count {
        let uuid = format!("{serial:08}-0000-0000-0000-{slot:012}");
        let properties = json!({"CL_DRIVER_VERSION": driver, "CL_DEVICE_UUID_KHR": uuid});
        gpus.push(gpu("Big", properties));
    }
    report(&[platform("Acme", &gpus)])
}

#[test]
fn an_update_with_devices_reordered_and_one_gone() {
    let before = report(&[platform(
        "Acme",
        &[
            gpu("A", json!({})),
            gpu("B", json!({})),
            gpu("C", json!({})),
        ],
    )]);
    let updated = json!({
        "CL_DRIVER_VERSION": "8.0",
        "CL_DEVICE_EXTENSIONS": "cl_khr_fp16 cl_khr_icd cl_khr_pci_bus_info",
    });
    let after = report(&[
        platform("New", &[]),
        platform("Acme", &[gpu("B", json!({})), gpu("A", updated)]),
    ]);
    insta::assert_snapshot!(diff(&[before.clone(), after.clone()], &[]).status(1).out);
    let found = diff(&[before, after], &["--json"]).json();
    assert_eq!(
        found["differences"][1]["changes"][1],
        json!({
            "property": "CL_DEVICE_EXTENSIONS",
            "gained": ["cl_khr_fp16"],
            "lost": ["cl_khr_fp64"],
        })
    );
}

#[test]
fn a_figure_differs_only_beyond_its_rounding() {
    const MIB: u64 = 1 << 20;
    let with_mebibytes = |count: u64| {
        let device = json!({
            "properties": {"CL_DEVICE_NAME": "A", "CL_DEVICE_GLOBAL_MEM_SIZE": count * MIB},
            "rounded": {"CL_DEVICE_GLOBAL_MEM_SIZE": MIB},
        });
        report(&[platform("A", &[device])])
    };
    // The simple GPU has 8106.2 MiB.
    diff(&[simple("A"), with_mebibytes(8106)], &[]).ok();
    diff(&[simple("A"), with_mebibytes(8105)], &[]).status(1);
}

#[test]
fn a_device_is_missing_only_where_the_devices_are_known() {
    let unknown = json!({"properties": {"CL_PLATFORM_NAME": "A"}, "devices": null});
    diff(&[simple("A"), report(&[unknown])], &[]).ok();
    diff(&[simple("A"), report(&[platform("A", &[])])], &[])
        .status(1)
        .prints("Device 0:0 A is missing");
}

#[test]
fn a_fleet_names_its_odd_machines() {
    let mut fleet: Vec<_> = (0..12).map(|serial| server(serial, 8, "7.1")).collect();
    diff(&fleet, &[]).ok().prints("12 machines, all identical");

    fleet[0] = server(0, 7, "7.1");
    fleet[9] = server(9, 8, "6.0");
    fleet[10] = server(10, 8, "6.0");
    insta::assert_snapshot!(diff(&fleet, &[]).status(1).out);
    assert_eq!(
        diff(&fleet, &["--json"]).json()["groups"][2]["reports"],
        json!(["host0"])
    );

    fleet[3] = json!("ssh: connection refused");
    diff(&fleet, &[])
        .status(2)
        .warns("host3")
        .prints("host9, host10");
}

/// Twin cards at these PCI addresses.
fn cards_at(addresses: &[&str]) -> Value {
    let card = |address| gpu("Big", json!({"CL_DEVICE_PCI_BUS_INFO_KHR": address}));
    report(&[platform(
        "Acme",
        &addresses.iter().map(card).collect::<Vec<_>>(),
    )])
}

#[test]
fn the_missing_card_is_the_one_whose_slot_is_empty() {
    // Virtual machines give each card a domain of its own.
    for slots in [
        ["0000:01:00.0", "0000:02:00.0", "0000:03:00.0"],
        ["0001:00:00.0", "0002:00:00.0", "0003:00:00.0"],
    ] {
        let reports = [cards_at(&slots), cards_at(&slots[1..])];
        let line = format!("- Device 0:0 Big is missing (PCI {})\n", slots[0]);
        assert_eq!(diff(&reports, &[]).status(1).out, line);
        let found = diff(&reports, &["--json"]).json();
        assert_eq!(found["differences"][0]["address"], slots[0]);
    }
}

#[test]
fn no_slot_is_named_where_any_twin_may_be_the_missing_one() {
    let here = cards_at(&["0000:01:00.0", "0000:02:00.0"]);
    diff(&[here, cards_at(&["0000:41:00.0"])], &[])
        .prints("one of 2 alike")
        .never("PCI");
}

fn with_memory(bytes: u64, local_bytes: u64) -> Value {
    let sizes = json!({
        "CL_DEVICE_GLOBAL_MEM_SIZE": bytes,
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": bytes / 4,
        "CL_DEVICE_LOCAL_MEM_SIZE": local_bytes,
    });
    report(&[platform("Acme", &[gpu("Big", sizes)])])
}

#[test]
fn less_than_two_mebibytes_do_not_split_a_fleet() {
    const MIB: u64 = 1 << 20;
    // Twelve kinds of machine, each on both sides of a round figure.
    let mut fleet = Vec::new();
    for gibibytes in 1..=12 {
        let round = gibibytes << 30;
        fleet.extend([round - MIB, round, round + MIB - 1].map(|size| with_memory(size, 1024)));
    }
    let groups = diff(&fleet, &["--json"]).json();
    assert_eq!(groups["groups"].as_array().unwrap().len(), 12);

    let usual = with_memory(8 << 30, 32768);
    for odd in [
        with_memory((8 << 30) - 2 * MIB, 32768),
        with_memory(8 << 30, 49152),
    ] {
        diff(&[usual.clone(), usual.clone(), odd], &[])
            .status(1)
            .prints("1 machine unlike it: host2");
    }
}

#[test]
fn two_values_that_differ_are_never_printed_alike() {
    let changed = |property: &str, old: Value, new: Value| {
        let machine = |value| report(&[platform("A", &[gpu("A", json!({property: value}))])]);
        diff(&[machine(old), machine(new)], &[]).status(1)
    };
    changed(
        "CL_DEVICE_GLOBAL_MEM_SIZE",
        json!(8u64 << 30),
        json!((8u64 << 30) - 65536),
    )
    .prints("(8GiB), 64 KiB less");
    changed("CL_DEVICE_DOUBLE_FP_CONFIG", json!(1), json!(129))
        .prints("Denormals → Denormals, Correctly-rounded");
    changed("CL_DRIVER_VERSION", json!(7), json!("7")).prints("7 → \"7\"");
}

const LISTING: &str = "\
Number of platforms                               1
  Platform Name                                   Acme
  Platform Vendor                                 Acme Inc.
  Platform Version                                OpenCL 3.0 Acme 12.5
  Platform Extensions                             cl_khr_icd cl_khr_fp64 cl_khr_fp64_more cl_khr_spir
  Platform Extensions with Version                cl_khr_icd                     0x400000 (1.0.0)
                                                  cl_khr_fp64                    0x400000 (1.0.0)
                                                  cl_khr_spir                    0x400000 (1.0.0)

  Platform Name                                   Acme
Number of devices                                 1
  Device Name                                     Acme GT 100
  Driver Version                                  550.10
  Device Extensions                               cl_khr_icd cl_khr_fp16 cl_khr_fp64
";

/// Compares the files `whole`, which holds `LISTING`, and `cut`.
fn diff_with_cut(cut: &str, names: &[&str]) -> Output {
    let machine = Machine::new();
    machine.write("whole", LISTING);
    machine.write("cut", cut);
    machine.run(&[&["diff"], names].concat())
}

fn up_to(words: &str) -> &'static str {
    &LISTING[..LISTING.find(words).unwrap() + words.len()]
}

#[test]
fn the_value_in_which_a_paste_ends_is_unknown_beyond_it() {
    for end in [
        "Acme 12",
        "cl_khr_icd cl_khr_fp64",
        "cl_khr_fp64_m",
        "(1.0.0)\n",
        "550.1",
        "cl_khr_fp16",
    ] {
        diff_with_cut(up_to(end), &["whole", "cut"]).ok();
        diff_with_cut(up_to(end), &["cut", "whole"]).ok();
    }
}

#[test]
fn what_a_cut_list_shows_is_compared() {
    let without_fp16 = LISTING.trim_end().replace("cl_khr_fp16 ", "");
    diff_with_cut(&without_fp16, &["whole", "cut"])
        .status(1)
        .prints("- cl_khr_fp16");
    let whole_line = LISTING.replace("cl_khr_fp16 cl_khr_fp64", "cl_khr_fp16");
    diff_with_cut(&whole_line, &["whole", "cut"])
        .status(1)
        .prints("- cl_khr_fp64");
}

#[test]
fn a_fleet_says_what_it_could_not_compare() {
    diff_with_cut(up_to("Acme Inc.\n"), &["whole", "whole", "cut"])
        .ok()
        .prints("3 machines, alike as far as they could be compared")
        .prints("Not compared: what cut lacks. It is incomplete, and shows 0 devices.");
}
