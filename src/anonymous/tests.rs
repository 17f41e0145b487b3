use serde_json::{Value as Json, json};

use super::*;

fn kim() -> Personal {
    Personal {
        homes: vec!["/home/kim".into()],
        users: vec!["kim".into(), "max".into()],
        hosts: vec!["rig7".into()],
    }
}

fn filtered(line: &str) -> String {
    let report = Report {
        log: vec![line.into()],
        ..Report::default()
    };
    anonymous(report, &kim()).log.remove(0)
}

#[test]
fn unknown_words_go_and_equal_ones_stay_equal() {
    for (before, after) in [
        (
            "/data/Ann/lib:/data/Ann/bin",
            "/data/NAME1/lib:/data/NAME1/bin",
        ),
        ("/scratch7/small/123456", "/NAME1/NAME2/NAME3"),
        (
            "failed for Zoë at acme.example:7777",
            "failed for NAME1 at NAME2.NAME3:7777",
        ),
        (
            "no connection to 10.1.2.3:80 or fe80::1",
            "no connection to NAME1 or NAME2",
        ),
        ("at 02:1a:3b:4c:5d:6e", "at NAME1"),
        ("on ip-10-1-2-3 //10.1.2.3/lib", "on NAME1 //NAME2/lib"),
        ("/data/libby.so/libz.so:/lib", "/data/NAME1.so/libz.so:/lib"),
        (
            "symbol _ZN6orchid3fooEv in ann.icd",
            "symbol _NAME1 in NAME2.icd",
        ),
        (
            "max failed to load libkimtools.so",
            "USER failed to load NAME1.so",
        ),
        ("Serial Number: 13240AB", "Serial Number: 0000000"),
    ] {
        assert_eq!(filtered(before), after);
    }
    let uuid = "GPU-8f6a1b2c-0d3e-4f50-a1b2-c3d4e5f60718";
    assert_eq!(filtered(uuid), format!("GPU-{BLANK_UUID}"));
}

#[test]
fn what_a_diagnosis_needs_stays() {
    for line in [
        "libtinfo.so.5: cannot open shared object file: No such file or directory",
        "/opt/rocm-6.1.2/lib/libamdocl64.so: undefined symbol: _ZN4llvm2cl6OptionE",
        "/usr/lib/x86_64-linux-gnu/libstdc++.so.6: version `GLIBCXX_3.4.30' not found",
        r"C:\Windows\System32\DriverStore\FileRepository\nvopencl64.dll",
        "amdgpu 0000:0a:00.0: amdgpu: ring gfx timeout, signaled seq=71, emitted seq=73",
        "/etc/OpenCL/vendors/amdocl64_60200_66.icd amdocl-orca64.icd nvidia-legacy-390xx.icd",
        "clCreateContext(): CL_OUT_OF_HOST_MEMORY",
        "error: unknown target CPU 'gfx1201'",
    ] {
        assert_eq!(filtered(line), line);
    }
}

#[test]
fn a_drivers_text_loses_its_addresses_and_keeps_its_versions() {
    let name = |text: &str| json!({"format": 1, "platforms": [{"properties": {"CL_PLATFORM_NAME": text}}]});
    let before = name("Far 6.4.0.25 at 192.168.3.4 (02:1a:3b:4c:5d:6e), PCI 0000:01:00.0");
    let after = anonymous(serde_json::from_value(before).unwrap(), &kim());
    assert_eq!(
        after.platforms[0].title(),
        "Far 6.4.0.25 at NAME1 (NAME2), PCI 0000:01:00.0"
    );
}

/// Builds, from the schema, a report with a text in every field that can hold one.
struct Planter<'a> {
    schema: &'a Json,
    text: &'a str,
    /// Which of a value's alternatives to take.
    choice: usize,
}

impl Planter<'_> {
    fn value(&self, schema: &Json) -> Json {
        if schema["$ref"] == "#/$defs/ImageFormats" {
            // An entry has only one of its answers, and a format is no free text.
            return json!([
                {"image_types": ["2d"], "accesses": ["read-only"], "unanswered": self.text},
                {"image_types": ["3d"], "accesses": ["read-only"], "formats": ["CL_sRGBA 0x10f9"]},
            ]);
        }
        if let Some(reference) = schema["$ref"].as_str() {
            return self.value(self.schema.pointer(&reference[1..]).unwrap());
        }
        if let Some(constant) = schema.get("const").or(schema["enum"].get(0)) {
            return constant.clone();
        }
        if let Some(Json::Array(options)) = schema.get("oneOf").or(schema.get("anyOf")) {
            let options: Vec<_> = options.iter().filter(|one| one["type"] != "null").collect();
            return self.value(options[self.choice % options.len()]);
        }
        match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
            Some("object") => self.object(schema),
            Some("array") => json!([self.value(&schema["items"])]),
            Some("integer" | "number") => json!(1),
            Some("boolean") => json!(true),
            Some("string") => json!(self.text),
            _ => json!({self.text: self.text}),
        }
    }

    fn object(&self, schema: &Json) -> Json {
        let mut object = json!({});
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            object[name] = self.value(field);
        }
        if let Some(entry @ Json::Object(_)) = schema.get("additionalProperties") {
            for key in [self.text, "CL_DEVICE_NAME", "CL_DEVICE_TYPE", "LD_PRELOAD"] {
                object[key] = self.value(entry);
            }
        }
        object
    }
}

/// Reports with the text planted everywhere, before and after, as JSON.
fn planted(text: &str) -> Vec<(Json, Json)> {
    const MOST_ALTERNATIVES: usize = 8;
    let schema = schemars::schema_for!(Report).to_value();
    let mut pairs = Vec::new();
    for choice in 0..MOST_ALTERNATIVES {
        let planter = Planter {
            schema: &schema,
            text,
            choice,
        };
        let report: Report = serde_json::from_value(planter.value(&schema)).unwrap();
        pairs.push((json!(report), json!(anonymous(report, &kim()))));
    }
    pairs
}

/// The fields, each with its parent, that hold the word in any case.
fn places_of(word: &str, json: &Json, parent: &str, field: &str) -> Vec<String> {
    let holds = |text: &str| text.to_lowercase().contains(word);
    let mut places = Vec::new();
    match json {
        Json::String(text) if holds(text) => places.push(format!("{parent}.{field}")),
        Json::Array(items) => {
            for item in items {
                places.extend(places_of(word, item, parent, field));
            }
        }
        Json::Object(members) => {
            for (key, member) in members {
                if holds(key) {
                    places.push(format!("a key of {field}"));
                }
                places.extend(places_of(word, member, field, key));
            }
        }
        _ => {}
    }
    places.sort();
    places.dedup();
    places
}

#[test]
fn a_name_in_a_path_or_an_address_is_in_no_field() {
    for text in [
        "/nfs/Quill/lib",
        r"D:\Quill\bin",
        "quill@rig7",
        "quill.example:7777",
    ] {
        for (before, after) in planted(text) {
            assert!(places_of("quill", &before, "", "").len() > 50);
            assert_eq!(places_of("quill", &after, "", ""), [""; 0], "{text}");
        }
    }
}

#[test]
fn of_bare_names_only_a_hosts_stays_and_only_in_a_drivers_wording() {
    let drivers_own = [
        "CL_DEVICE_NAME.name",
        "null_platform.device_names",
        "null_platform.platform_name",
        "null_platform.platform_suffix",
        "platforms.devices",
        "platforms.platform",
        "platforms_alone.devices",
        "platforms_alone.platform",
        "properties.CL_DEVICE_NAME",
    ];
    for (_, after) in planted("kim") {
        assert_eq!(places_of("kim", &after, "", ""), [""; 0]);
    }
    for (_, after) in planted("rig7") {
        for place in places_of("rig7", &after, "", "") {
            assert!(drivers_own.contains(&place.as_str()), "{place}");
        }
    }
}

fn filtered_gpu(name: &str) -> String {
    let report =
        json!({"format": 1, "platforms": [], "pasted_host": {"gpus": [{"product": name}]}});
    let mut report = anonymous(serde_json::from_value(report).unwrap(), &kim());
    report.pasted_host.gpus.remove(0).product.unwrap()
}

#[test]
fn a_pasted_gpu_keeps_its_name_and_loses_what_came_with_it() {
    for name in [
        "Ellesmere [Radeon RX 470/480/570/570X/580/580X/590]",
        "GA104GL [RTX A4000]",
        "NVIDIA A100-SXM4-40GB",
        "Atom Processor Z36xxx/Z37xxx Series Graphics & Display",
        "POLARIS10",
    ] {
        assert_eq!(filtered_gpu(name), name);
    }
    assert_eq!(
        filtered_gpu("Cayman XT on lab42, Quill: ann@cayman /data/madison"),
        "Cayman XT on NAME1, NAME2: NAME3@NAME4 /data/NAME5"
    );
    assert_eq!(filtered("Madison"), "NAME1");
}

#[test]
fn every_name_by_which_a_chip_is_judged_stays() {
    let source = include_str!("../doctor/family/chips.rs");
    let (tables, _) = source.split_once("\npub fn ").unwrap();
    let names: Vec<&str> = tables.split('"').skip(1).step_by(2).collect();
    assert!(names.len() > 100);
    for name in names {
        assert_eq!(filtered_gpu(name), name);
    }
}
