//! Reading files, and writing other tools' layouts.

use std::process::Command;

use serde_json::json;

use crate::support::*;

const HOSTILE: &str = "<img src=x onerror=alert(1)></script> | *a* [b](c) @all \x1b[2J";

fn two_gpus() -> String {
    let gpus = [
        gpu("Alpha", json!({})),
        gpu(HOSTILE, json!({"CL_DEVICE_MAX_COMPUTE_UNITS": 48})),
    ];
    report(&[platform("Empty", &[]), platform("Acme", &gpus)]).to_string()
}

fn printed(format: &str) -> Output {
    Machine::new()
        .feed(&["info", "--from", "-", "--format", format], two_gpus())
        .ok()
        .never("\x1b")
}

#[test]
fn what_holds_no_report_is_refused_by_name() {
    let machine = Machine::new()
        .file("empty", "")
        .file("prose", "My Device Name is wrong.\n1: help\n")
        .file("binary", [0x7f, 0, 0xff, 1]);
    for (file, cause) in [
        ("empty", "is empty"),
        ("prose", "holds no OpenCL report"),
        ("binary", "is binary"),
    ] {
        machine
            .run(&["--from", file])
            .status(2)
            .warns(&format!("{file}: it {cause}"))
            .warns("darktable-cltest");
    }
    machine
        .run(&["--from", "/dev/zero"])
        .status(2)
        .warns("16 MiB");
    machine
        .run(&["--from", "home"])
        .status(2)
        .warns("cannot read home");
    machine
        .feed(&["--from", "-"], &two_gpus()[..200])
        .status(2)
        .warns("cut off");
}

#[test]
fn a_cut_paste_says_so_and_leaves_the_rest_unknown() {
    let text = printed("clinfo").out;
    let output = Machine::new()
        .feed(
            &["snapshot", "--from", "-"],
            text.split("Number of devices").next().unwrap(),
        )
        .warns("cut off");
    assert_eq!(output.json()["platforms"][1]["devices"], json!(null));
}

#[test]
fn devices_are_numbered_as_each_tool_numbers_them() {
    printed("john")
        .prints("Platform #1 name: Acme")
        .prints("Device #0 (1) name:     Alpha")
        .prints("Device #1 (2)")
        .never("Empty");
    printed("hashcat")
        .prints("OpenCL Platform ID #2\n")
        .prints("Backend Device ID #2\n")
        .warns("CUDA");
    printed("amd").prints("  Max clock frequency:\t\t\t\t 1400Mhz\n");
}

#[test]
fn hashcats_layout_is_hashcats() {
    let machine = Machine::new().real(POCL).real(CLOVER);
    let theirs = machine.program("hashcat", &["-I"]).out;
    let expected: Vec<_> = theirs
        .lines()
        .skip_while(|line| *line != "OpenCL Info:")
        .filter(|line| !line.contains("Memory.Free"))
        .collect();
    assert_eq!(
        machine
            .run(&["info", "--format", "hashcat"])
            .out
            .lines()
            .collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn markdown_is_short_and_inert() {
    insta::assert_snapshot!(printed("markdown").out);
}

#[test]
fn the_page_filters_and_highlights_in_a_real_browser() {
    let user = r#"<script>
        const shown = () => [...document.querySelectorAll("tbody tr")].filter((row) => row.offsetHeight).map((row) => row.cells[0].firstChild.data.trim());
        const paint = (label) => getComputedStyle([...document.querySelectorAll("tbody tr")].find((row) => row.textContent.includes(label)).cells[1]).backgroundColor;
        const box = document.querySelector("input[type=search]");
        const facts = [document.images.length, paint("compute units") != paint("clock")];
        box.value = "CLOCK 1400"; box.dispatchEvent(new Event("input")); facts.push(shown());
        box.value = "max"; document.querySelector("input[type=checkbox]").click(); facts.push(shown());
        document.title = JSON.stringify(facts);
    </script>"#;
    let machine = Machine::new();
    let page = machine.write("page.html", printed("html").never("http").out + user);
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    browser
        .args(is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", machine.path("profile")));
    output(browser.args(["--dump-dom", &format!("file://{page}")]), b"")
        .prints(r#"<title>[0,true,["Max clock frequency"],["Max compute units"]]</title>"#);
}
