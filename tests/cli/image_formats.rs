//! `--image-formats`: asking for them, printing, storing, comparing and replaying them.

use serde_json::{Value, json};

use crate::support::*;

const FLAG: &str = "--image-formats";

fn with_formats(formats: Value) -> Value {
    let mut card = gpu("Card", json!({}));
    card["image_formats"] = formats;
    card
}

/// An OpenCL 1.2 device whose lists differ by type and by access, with one empty and one refused.
fn varied() -> Value {
    with_formats(serde_json::from_str(&read(fixture("image-formats.json"))).unwrap())
}

/// A device that has these formats for 2D images, whether they are read or written.
fn only(formats: &[&str]) -> Value {
    let accesses = ["read-only", "write-only"];
    with_formats(json!([{"image_types": ["2d"], "accesses": accesses, "formats": formats}]))
}

fn machine_of(devices: &[Value]) -> Value {
    report(&[platform("Acme", devices)])
}

fn with_driver(device: Value, faults: &[&str]) -> Machine {
    Machine::new().fake("acme", &machine_of(&[device]), faults)
}

fn stored(snapshot: &Output) -> Value {
    snapshot.json()["platforms"][0]["devices"][0]["image_formats"].clone()
}

/// The table in the human layout, without the spaces at the ends of its lines.
fn table(output: &Output) -> String {
    let lines = output.out.lines();
    let lines = lines.skip_while(|line| !line.contains("Image formats"));
    let lines = lines.take_while(|line| !line.is_empty());
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

#[test]
fn the_table_names_each_format_once_with_what_it_is_for() {
    let output = with_driver(varied(), &[]).run(&["info", FLAG]).ok().warns(
        "some image formats of 0:0 Card are unknown: clGetSupportedImageFormats failed: \
         CL_INVALID_VALUE (-30)",
    );
    insta::assert_snapshot!(table(&output), @r"
    Image formats                                   4 groups
      Image types                                   1D, 1D array, 2D, 2D array, 3D
      Access                                        read-only, write-only, read-write
      Formats                                       4
        CL_UNORM_INT8                                    CL_RGBA CL_BGRA
        CL_FLOAT                                    CL_R CL_RGBA
      Image types                                   2D
      Access                                        read-only
      Formats                                       3
        CL_UNORM_INT8                                             0x4076
        CL_FLOAT                                         CL_DEPTH
        type 0x10f9                                 CL_R
      Image types                                   1D buffer
      Access                                        read-only
      Formats                                       0
      Image types                                   1D buffer
      Access                                        write-only, read-write
      Formats                                       <clGetSupportedImageFormats : error -30>
    ");
}

#[test]
fn real_drivers_lists_are_those_that_a_program_gets() {
    let script = r#"
import json, pyopencl as cl
context = cl.create_some_context(False)
listed = cl.get_supported_image_formats(context, cl.mem_flags.WRITE_ONLY, cl.mem_object_type.IMAGE3D)
cl.channel_order.ARGB = 0x10b7  # PyOpenCL has no name for it.
name = lambda one: "CL_%s CL_%s" % (cl.channel_order.to_string(one.channel_order),
                                    cl.channel_type.to_string(one.channel_data_type))
print(json.dumps([name(one) for one in listed]))"#;
    for driver in [POCL, RUSTICL] {
        let machine = Machine::new()
            .real(driver)
            .variable("RUSTICL_ENABLE", "llvmpipe");
        let expected = machine.program("/usr/bin/python3", &["-c", script]).ok();
        let found = machine.run(&["info", "--json", "--prop", "device_name", FLAG]);
        let first = &found.ok().json()["devices"][0]["online"][0]["image_formats"][0];
        assert!(first["image_types"].to_string().contains("3d"));
        assert!(first["accesses"].to_string().contains("write-only"));
        assert_eq!(first["formats"], expected.json(), "{driver}");
    }
}

#[test]
fn nothing_is_asked_or_printed_without_the_flag() {
    let faults = ["clGetSupportedImageFormats=crash", "clCreateContext=crash"];
    with_driver(varied(), &faults)
        .run(&["info", "--prop", "image"])
        .ok()
        .never("crashed");
    let machine = with_driver(varied(), &faults[..1]);
    let snapshot = machine.run(&["snapshot"]).ok().never("crashed");
    assert_eq!(stored(&snapshot), Value::Null);
    machine
        .run(&["info", "--from", "vendors/acme.json"])
        .ok()
        .never("formats");
}

#[test]
fn only_what_a_devices_version_has_is_asked() {
    let asked = |version: &str| {
        let card = gpu("Card", json!({"CL_DEVICE_VERSION": version}));
        let snapshot = with_driver(card, &["clGetSupportedImageFormats=-5"]);
        let groups = stored(&snapshot.run(&["snapshot", FLAG]).ok());
        assert_eq!(groups[0]["error"], -5);
        ["image_types", "accesses"].map(|key| groups[0][key].as_array().unwrap().len())
    };
    assert_eq!(asked("OpenCL 1.1 Acme"), [2, 3]);
    assert_eq!(asked("OpenCL 1.2 Acme"), [6, 3]);
    assert_eq!(asked("OpenCL 2.0 Acme"), [6, 4]);
}

#[test]
fn a_device_without_images_has_none_and_gets_no_context() {
    let card = gpu("Card", json!({"CL_DEVICE_IMAGE_SUPPORT": false}));
    let output = with_driver(card, &["clCreateContext=crash"])
        .run(&["info", "--json", "--prop", "device_name", FLAG])
        .ok()
        .never("crashed");
    let groups = &output.json()["devices"][0]["online"][0]["image_formats"];
    assert_eq!(groups[0]["formats"], json!([]));
}

#[test]
fn a_driver_that_misbehaves_is_survived_and_told_of() {
    let cases = [
        (
            "clGetSupportedImageFormats=crash",
            "the driver crashed with SIGSEGV in clGetSupportedImageFormats(read-only 2D)",
        ),
        (
            "clGetSupportedImageFormats=hang",
            "the driver hung for 2 s in clGetSupportedImageFormats(read-only 2D)",
        ),
        (
            "clGetSupportedImageFormats=claim:4000000000",
            "the driver claims 4000000000 formats",
        ),
        (
            "clGetSupportedImageFormats=claim:90",
            "the driver claims 90 formats and gives 4",
        ),
        (
            "clCreateContext=-6",
            "clCreateContext failed: CL_OUT_OF_HOST_MEMORY (-6)",
        ),
        (
            "clCreateContext=crash",
            "the driver crashed with SIGSEGV in clCreateContext",
        ),
    ];
    for (fault, reason) in cases {
        let sound = report(&[platform("Sound", &[only(&["CL_A CL_FLOAT"])])]);
        let machine = with_driver(varied(), &[fault]).fake("sound", &sound, &[]);
        let snapshot = machine
            .run(&["snapshot", "--timeout", "2", FLAG])
            .ok()
            .warns(&format!("Card are unknown: {reason}"))
            .prints("CL_A CL_FLOAT")
            .never("nothing more was asked");
        machine
            .feed(&["info", "--from", "-", FLAG], &snapshot.out)
            .ok()
            .warns(reason);
    }
}

#[test]
fn every_layout_that_has_them_reads_back() {
    let machine = Machine::new().file("r.json", machine_of(&[varied()]).to_string());
    let other = machine_of(&[only(&["CL_RGBA CL_FLOAT"])]).to_string();
    machine.write("other.json", other);
    let against_other = machine.run(&["diff", "other.json", "r.json"]).status(1).out;
    for format in ["clinfo", "raw", "json", "html"] {
        let arguments = ["info", "--from", "r.json", "--format", format, FLAG];
        let text = machine.run(&arguments).ok().out;
        machine.feed(&["diff", "r.json", "-"], &text).ok();
        let found = machine.feed(&["diff", "other.json", "-"], &text);
        assert_eq!(found.out, against_other, "{format}");
    }
}

#[test]
fn documents_have_a_table_and_other_tools_layouts_refuse_the_flag() {
    let machine = Machine::new().file("r.json", machine_of(&[varied()]).to_string());
    let info = |format| machine.run(&["info", "--from", "r.json", "--format", format, FLAG]);
    info("markdown")
        .ok()
        .prints("#### Image formats of 0:0 Card")
        .prints("| `CL_UNORM_INT8` | `CL_RGBA CL_BGRA` |");
    info("html")
        .ok()
        .prints("CL_DEPTH CL_FLOAT <small>image format</small></th><td>read-only 2D</td>");
    for format in ["list", "amd", "john", "hashcat"] {
        info(format).status(2).warns("goes only with the layouts");
    }
}

#[test]
fn the_flag_works_under_the_name_clinfo() {
    let machine = with_driver(varied(), &[]);
    let link = machine.path("clinfo");
    std::os::unix::fs::symlink(CLSCOPE, &link).unwrap();
    let output = machine.program(&link, &[FLAG]).ok().never("ignoring");
    assert!(table(&output).contains("CL_DEPTH"));
}

#[test]
fn a_report_without_them_is_said_to_be() {
    let machine = Machine::new()
        .file("old.json", simple("Card").to_string())
        .file(
            "mixed.json",
            machine_of(&[only(&[]), gpu("Other", json!({}))]).to_string(),
        );
    for command in ["info", "snapshot"] {
        machine
            .run(&[command, "--from", "old.json", FLAG])
            .ok()
            .warns("old.json: it holds no image formats;");
    }
    machine
        .run(&["info", "--from", "mixed.json", FLAG])
        .warns("no image formats for 0:1 Other");
}

#[test]
fn a_snapshot_keeps_the_drivers_order_even_if_anonymous() {
    let machine = with_driver(varied(), &[]);
    let groups = stored(&machine.run(&["snapshot", "--anonymous", FLAG]).ok());
    let has_depth = |group: &&Value| group["formats"].to_string().contains("DEPTH");
    let found = groups.as_array().unwrap().iter().find(has_depth);
    assert_eq!(found, Some(&varied()["image_formats"][0]));
}

#[test]
fn a_damaged_field_gets_an_error_that_says_what_is_wrong() {
    let group = |more: Value| {
        let mut group = json!({"image_types": ["2d"], "accesses": ["read-only"]});
        let fields = group.as_object_mut().unwrap();
        fields.extend(more.as_object().unwrap().clone());
        group
    };
    let cases = [
        (json!({"formats": ["RGBA"]}), r#""RGBA" is no image format"#),
        (json!({}), "must have exactly one of"),
        (json!({"formats": [], "error": -5}), "exactly one of"),
        (
            json!({"error": -5, "image_types": ["2d", "2d"]}),
            "read-only 2D images twice",
        ),
        (json!({"error": -5, "accesses": ["rw"]}), "`rw`"),
        (
            json!({"formats": vec!["CL_R CL_FLOAT"; 1025]}),
            "more than 1024 formats",
        ),
    ];
    for (fields, error) in cases {
        let damaged = machine_of(&[with_formats(json!([group(fields)]))]);
        Machine::new()
            .file("r.json", damaged.to_string())
            .run(&["info", "--from", "r.json"])
            .status(2)
            .warns("r.json: the snapshot is damaged")
            .warns(error);
    }
}

#[test]
fn diff_compares_them_where_both_sides_have_them() {
    let machine = Machine::new()
        .file("a.json", machine_of(&[varied()]).to_string())
        .file(
            "b.json",
            machine_of(&[only(&["CL_RG CL_FLOAT", "CL_R CL_FLOAT"])]).to_string(),
        )
        .file(
            "old.json",
            machine_of(&[gpu("Card", json!({}))]).to_string(),
        );
    let text = machine.run(&["diff", "a.json", "b.json"]).status(1).out;
    insta::assert_snapshot!(text, @r"
    Device 0:0 Card
      image_formats:
        + CL_RG CL_FLOAT
        - CL_R 0x10f9 (read-only)
        - CL_RGBA CL_UNORM_INT8
        - CL_RGBA CL_FLOAT
        - CL_BGRA CL_UNORM_INT8
        - CL_DEPTH CL_FLOAT (read-only)
        - 0x4076 CL_UNORM_INT8 (read-only)
    ");
    let found = machine.run(&["diff", "--json", "a.json", "b.json"]).json();
    let change = &found["differences"][0]["changes"][0];
    assert_eq!(change["property"], "image_formats");
    assert_eq!(change["gained"], json!(["CL_RG CL_FLOAT"]));
    machine.run(&["diff", "a.json", "old.json"]).ok();
    machine.run(&["diff", "old.json", "a.json"]).ok();
}

#[test]
fn a_refused_list_is_a_difference_and_a_crash_is_none() {
    let failing = |key: &str, value: Value| {
        let group = json!({"image_types": ["2d"], "accesses": ["read-only"], key: value});
        machine_of(&[with_formats(json!([group]))]).to_string()
    };
    let machine = Machine::new()
        .file("a.json", machine_of(&[varied()]).to_string())
        .file("refused.json", failing("error", json!(-5)))
        .file("crashed.json", failing("unanswered", json!("a crash")));
    machine
        .run(&["diff", "a.json", "refused.json"])
        .status(1)
        .prints("+ fails with CL_OUT_OF_RESOURCES (-5)")
        .never("CL_FLOAT");
    machine.run(&["diff", "a.json", "crashed.json"]).ok();
}

#[test]
fn reports_without_them_hide_no_odd_machine_of_a_fleet() {
    let devices = [
        gpu("Card", json!({})),
        gpu("Card", json!({})),
        only(&["CL_R CL_FLOAT", "CL_A CL_FLOAT"]),
        only(&["CL_R CL_FLOAT"]),
        only(&["CL_A CL_FLOAT", "CL_R CL_FLOAT"]),
    ];
    let machine = Machine::new();
    let names = ["a", "b", "c", "odd", "e"];
    for (name, device) in names.iter().zip(devices) {
        machine.write(name, machine_of(&[device]).to_string());
    }
    machine
        .run(&[&["diff"], &names[..]].concat())
        .status(1)
        .prints("4 machines in the largest group: a, b, c, e")
        .prints("1 machine unlike it: odd")
        .prints("- CL_A CL_FLOAT");
}

fn replayed(devices: &[Value]) -> Output {
    let machine = Machine::new().file("r.json", machine_of(devices).to_string());
    let program = machine.compile("formats", &read(fixture("formats.c")), &[]);
    machine.run(&["replay", "r.json", "--", &program]).ok()
}

#[test]
fn replay_serves_the_lists_and_refuses_what_they_lack() {
    let expected = "rgba 0\nrg -10\nread depth 0\nwrite depth -10\n3d depth -10\nsampler 0\n\
                    7 listed, 0x10b5 then 0\nof buffers -30\n";
    assert_eq!(replayed(&[varied()]).never("requires").out, expected);
    replayed(&[varied(), only(&["CL_RG CL_FLOAT", "CL_R CL_FLOAT"])])
        .prints("rg 0\n")
        .prints("write depth -10\n")
        .prints("8 listed");
}

#[test]
fn replay_invents_no_fault_for_a_report_without_them() {
    for (version, count) in [("1.2", 11), ("2.1", 40), ("3.0", 11)] {
        let changes = json!({"CL_DEVICE_VERSION": format!("OpenCL {version} Acme")});
        replayed(&[gpu("Card", changes)])
            .prints("rgba 0\nrg 0\nread depth 0\nwrite depth 0\n3d depth 0\nsampler 0\n")
            .prints(&format!("{count} listed, 0x10b5"))
            .warns("only those that OpenCL requires");
    }
}

#[test]
fn a_replayed_device_without_images_makes_no_image_and_no_sampler() {
    replayed(&[gpu("Card", json!({"CL_DEVICE_IMAGE_SUPPORT": false}))])
        .prints("rgba -59\n")
        .prints("3d depth -59\nsampler -59\n0 listed");
}
