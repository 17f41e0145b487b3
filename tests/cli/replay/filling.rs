//! What a paste lacks is filled in so that programs find no fault which the paste does not show.

use std::collections::BTreeSet;

use super::*;

/// Each of these is all that `clinfo -l` says of a sound machine.
const LISTS: [(&str, &str); 5] = [
    ("NVIDIA CUDA", "NVIDIA GeForce RTX 3060"),
    ("AMD Accelerated Parallel Processing", "gfx1101"),
    ("Intel(R) OpenCL Graphics", "Intel(R) UHD Graphics 620"),
    ("Portable Computing Language", "cpu-haswell"),
    ("Acme", "Rocket 9"),
];

fn with_list(platform: &str, device: &str) -> Machine {
    let list = format!("Platform #0: {platform}\n `-- Device #0: {device}\n");
    Machine::new().file("r.txt", list)
}

fn replay(machine: &Machine, program: &[&str]) -> Output {
    machine.run(&[&["replay", "r.txt", "--"], program].concat())
}

/// Other findings tell of the machine that runs the test.
fn findings_about_values(output: Output) -> BTreeSet<String> {
    const ABOUT_VALUES: [&str; 5] = [
        "implausible-property",
        "property-query-failed",
        "duplicate-platform",
        "empty-platform",
        "memory-capped",
    ];
    let findings = output.json()["findings"].as_array().unwrap().clone();
    let ids = findings.iter().map(|it| it["id"].as_str().unwrap());
    let about_values = ids.filter(|id| ABOUT_VALUES.contains(id));
    about_values.map(String::from).collect()
}

#[test]
fn doctor_finds_no_more_under_replay_than_in_the_paste() {
    let real = project_file("examples/h200.json");
    let clinfos = Machine::new().run(&["info", "--from", &real]).ok().out;
    let cut_off = [2, 3, 5].map(|part| clinfos[..clinfos.len() / part].to_owned());
    let of_other_tools = [
        "blender.txt",
        "boinc.log",
        "clpeak.txt",
        "darktable.txt",
        "hashcat-banner.txt",
        "hashcat-info.txt",
        "pyopencl.txt",
        "rocminfo.txt",
        "sycl-ls.txt",
    ];
    let of_other_tools = of_other_tools.map(|name| read(fixture(name)));
    for paste in cut_off.into_iter().chain(of_other_tools) {
        let machine = Machine::new().file("r.txt", &paste);
        let shown = findings_about_values(machine.run(&["doctor", "--json", "--from", "r.txt"]));
        let met = replay(&machine, &[CLSCOPE, "doctor", "--json", "--no-run"]);
        let met = findings_about_values(met);
        assert_eq!(&met - &shown, BTreeSet::new(), "{paste}");
    }
}

#[test]
fn clinfo_gets_an_answer_to_every_query() {
    for (platform, device) in LISTS {
        let output = replay(&with_list(platform, device), &["clinfo"]).ok();
        output.prints(device).never(": error").never("mismatch");
    }
}

#[test]
fn hashcat_accepts_each_device_and_gets_as_far_as_a_launch() {
    const HASH: &str = "0123456789abcdef0123456789abcdef";
    for (platform, device) in LISTS {
        let machine = with_list(platform, device).variable("XDG_DATA_HOME", "{}/home");
        let others = ["--backend-ignore-cuda", "--backend-ignore-hip"];
        let attack = ["hashcat", "--hwmon-disable", "-m0", "-a3", HASH, "?d"];
        let output = replay(&machine, &[&attack[..], &others].concat());
        output.never("Outdated").warns("the kernel launch fails");
    }
}

#[test]
fn the_user_is_told_which_guesses_matter() {
    let machine = with_list("Acme", "Rocket 9");
    replay(&machine, &["true"])
        .warns("a program may decide by: device type, OpenCL version")
        .warns("memory, largest allocation, work-group size, local memory");

    let card = gpu("Card", json!({"CL_DRIVER_VERSION": null}));
    let mut reported = report(&[platform("Acme", &[card]), platform("Cut", &[])]);
    reported["platforms"][1]["devices"] = Value::Null;
    machine.write("r.txt", reported.to_string());
    replay(&machine, &["true"])
        .warns("decide by: driver version\n")
        .warns("does not list the devices of Cut");

    machine.write("r.txt", read(project_file("examples/h200.json")));
    replay(&machine, &["true"]).never("filled in");
}
