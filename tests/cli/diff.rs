use serde_json::{Value, json};

use crate::support::*;

fn diff(reports: &[Value], flags: &[&str]) -> Output {
    let machine = Machine::new();
    let names: Vec<_> = (0..reports.len())
        .map(|number| format!("host{number}"))
        .collect();
    names
        .iter()
        .zip(reports)
        .for_each(|(name, report)| drop(machine.write(name, report.to_string())));
    machine.run(
        &[
            &["diff"],
            flags,
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
        ]
        .concat(),
    )
}

fn server(serial: usize, gpus: usize, driver: &str) -> Value {
    let identity = |slot| json!({"CL_DRIVER_VERSION": driver, "CL_DEVICE_UUID_KHR": format!("{serial:08}-0000-0000-0000-{slot:012}")});
    report(&[platform(
        "Acme",
        &(0..gpus)
            .map(|slot| gpu("Big", identity(slot)))
            .collect::<Vec<_>>(),
    )])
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
    let updated = json!({"CL_DRIVER_VERSION": "8.0", "CL_DEVICE_EXTENSIONS": "cl_khr_fp16 cl_khr_icd cl_khr_pci_bus_info"});
    let after = report(&[
        platform("New", &[]),
        platform("Acme", &[gpu("B", json!({})), gpu("A", updated)]),
    ]);
    insta::assert_snapshot!(diff(&[before.clone(), after.clone()], &[]).status(1).out);
    let found = diff(&[before, after], &["--json"]).json();
    assert_eq!(
        found["differences"][1]["changes"][1],
        json!({"property": "CL_DEVICE_EXTENSIONS", "gained": ["cl_khr_fp16"], "lost": ["cl_khr_fp64"]})
    );
}

#[test]
fn the_unknown_and_the_rounded_are_no_difference() {
    let with = |memory: u64, step: u64| {
        let device = json!({"properties": {"CL_DEVICE_NAME": "A", "CL_DEVICE_GLOBAL_MEM_SIZE": memory}, "rounded": {"CL_DEVICE_GLOBAL_MEM_SIZE": step}});
        report(&[platform("A", &[device])])
    };
    diff(&[simple("A"), with(8106 << 20, 1 << 20)], &[]).ok();
    diff(&[simple("A"), with(8105 << 20, 1 << 20)], &[]).status(1);
    diff(
        &[
            simple("A"),
            report(&[json!({"properties": {"CL_PLATFORM_NAME": "A"}, "devices": null})]),
        ],
        &[],
    )
    .ok();
    diff(&[simple("A"), report(&[platform("A", &[])])], &[])
        .status(1)
        .prints("Device 0:0 A is missing");
}

#[test]
fn a_fleet_names_its_odd_machines() {
    let mut fleet: Vec<_> = (0..12).map(|serial| server(serial, 8, "7.1")).collect();
    diff(&fleet, &[]).ok().prints("12 machines, all identical");
    (fleet[0], fleet[9], fleet[10]) = (
        server(0, 7, "7.1"),
        server(9, 8, "6.0"),
        server(10, 8, "6.0"),
    );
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
