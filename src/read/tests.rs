use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::print::clinfo::{self, Layout, Options};
use crate::report::{Platform, Report};
use crate::{diff, print};

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("../../tests/fixtures/", $name))
    };
}

fn read(text: impl AsRef<[u8]>) -> Report {
    super::report(text.as_ref())
        .unwrap_or_else(|error| panic!("{error}:\n{}", String::from_utf8_lossy(text.as_ref())))
}

/// Two platforms: one with two devices that answer every query, and an empty one.
fn machine() -> Report {
    let mut report = read(fixture!("every-extension.json"));
    let mut empty = Platform {
        devices: Some(Vec::new()),
        ..report.platforms[0].clone()
    };
    empty.answers.set_value("CL_PLATFORM_NAME", "Acme Empty");
    let devices = report.platforms[0].devices.as_mut().unwrap();
    devices.push(devices[0].clone());
    devices[1].answers.record(
        "CL_DEVICE_SPIR_VERSIONS",
        crate::report::Answer::Error {
            code: -30,
            step: None,
        },
    );
    report.platforms.insert(0, empty);
    report
}

fn clinfo_text(layout: Layout, list: bool) -> String {
    clinfo::print(
        &machine(),
        &Options {
            layout,
            list,
            ..Options::default()
        },
    )
}

fn texts() -> &'static [String] {
    static TEXTS: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let printed = [print::amd::print, print::john::print, print::hashcat::print]
            .map(|print| print(&machine()));
        let clinfo = [
            (Layout::Human, false),
            (Layout::Raw, false),
            (Layout::Json, false),
            (Layout::Human, true),
        ];
        let written = [
            fixture!("hashcat-info.txt"),
            fixture!("hashcat-banner.txt"),
            fixture!("boinc.log"),
            fixture!("coproc_info.xml"),
            fixture!("darktable.txt"),
        ];
        clinfo
            .map(|(layout, list)| clinfo_text(layout, list))
            .into_iter()
            .chain(printed)
            .chain(written.map(String::from))
            .collect()
    });
    &TEXTS
}

#[test]
fn clinfos_layouts_give_back_every_value() {
    for layout in [Layout::Human, Layout::Raw, Layout::Json] {
        let (written, found) = (machine(), read(clinfo_text(layout, false)));
        assert!(!found.source.cut);
        assert_eq!(found.platforms[0], written.platforms[0], "{layout:?}");
        for (found, written) in found.platforms[1]
            .devices()
            .iter()
            .zip(written.platforms[1].devices())
        {
            assert_eq!(found.answers.errors, written.answers.errors);
            for (name, value) in &written.answers.properties {
                assert_eq!(found.answers.get(name), Some(value), "{layout:?} {name}");
            }
        }
    }
}

#[test]
fn every_printed_layout_reads_back_without_a_difference() {
    let lists = [Layout::Raw, Layout::Json].map(|layout| clinfo_text(layout, true));
    for text in texts()[..7]
        .iter()
        .chain(&lists)
        .chain([&print::html::print(&machine())])
    {
        let found = read(text);
        assert_eq!(found.devices().count(), 2, "{text}");
        assert_eq!(diff::compare(&machine(), &found), [], "{text}");
    }
}

#[track_caller]
fn assert_reads(text: &str, expected: &[(&str, Json)]) {
    let found = serde_json::to_value(read(text)).unwrap();
    for (path, value) in expected {
        let pointer = format!(
            "/platforms/{}",
            path.replace(':', "/devices/")
                .replace(' ', "/properties/CL_")
        );
        assert_eq!(
            found.pointer(&pointer).unwrap_or(&Json::Null),
            value,
            "{path} in {found:#}"
        );
    }
}

#[test]
fn hashcat() {
    assert_reads(
        fixture!("hashcat-info.txt"),
        &[
            ("0:0 DEVICE_GLOBAL_MEM_SIZE", json!(12037u64 << 20)),
            ("0:0/rounded/CL_DEVICE_GLOBAL_MEM_SIZE", json!(1 << 20)),
            ("0:0 DEVICE_PCI_BUS_ID_NV", json!(0x2b)),
            ("0:0 DEVICE_VENDOR_ID", Json::Null),
            ("0:1", Json::Null),
            ("1/devices", json!([])),
        ],
    );
    assert_reads(
        fixture!("hashcat-banner.txt"),
        &[
            ("0 PLATFORM_NAME", Json::Null),
            ("0:0/properties", json!({"CL_DEVICE_NAME": "Acme GT 100"})),
            ("1 PLATFORM_VERSION", json!("OpenCL 2.1 AMD-APP (3600.0)")),
            ("1:0 DEVICE_NAME", json!("Acme RX 9 (GAMMA, DRM 3.49)")),
            ("1:0 DEVICE_MAX_COMPUTE_UNITS", json!(16)),
        ],
    );
}

#[test]
fn boinc() {
    assert_reads(
        fixture!("boinc.log"),
        &[
            ("0:1", Json::Null),
            ("1:0 DRIVER_VERSION", json!("3600.0 (HSA1.1,LC)")),
            ("1:0 DEVICE_VERSION", json!("OpenCL 2.0 AMD-APP (3600.0)")),
            ("2:0 DEVICE_TYPE", json!(2)),
            ("3", Json::Null),
        ],
    );
    assert_reads(
        fixture!("coproc_info.xml"),
        &[
            ("0:0 DEVICE_NAME", json!("Acme GT 100")),
            ("0:0 DEVICE_COMPUTE_CAPABILITY_MINOR_NV", json!(0)),
            ("0:0 DEVICE_SIMD_WIDTH_AMD", Json::Null),
            ("0 PLATFORM_VERSION", json!("OpenCL 3.0 CUDA 12.4.1")),
        ],
    );
}

#[test]
fn darktable() {
    assert_reads(
        fixture!("darktable.txt"),
        &[
            ("0/devices", json!([])),
            ("1 PLATFORM_VENDOR", json!("Advanced Micro Devices, Inc.")),
            ("1:0 DEVICE_IMAGE2D_MAX_HEIGHT", json!(8192)),
            ("1:0 DEVICE_MAX_WORK_ITEM_SIZES", json!([1024, 1024, 64])),
            ("2:0 DEVICE_NAME", json!("pthread-Acme")),
        ],
    );
    assert_reads(
        fixture!("darktable-3.txt"),
        &[
            ("0:0 DRIVER_VERSION", json!("550.1")),
            ("0:1 DEVICE_NAME", json!("Acme Old")),
        ],
    );
}

#[test]
fn names_split_by_a_wrap_are_mended() {
    let text = "Number of platforms: 1 Platform Name: A Platform Extensions: cl_khr_d3d10_ sharing c l_khr_icd cl_k hr_spir cl _khr_fp64";
    assert_reads(
        text,
        &[
            (
                "0 PLATFORM_EXTENSIONS",
                json!("cl_khr_d3d10_sharing cl_khr_icd cl_khr_spir cl_khr_fp64"),
            ),
            ("0/devices", Json::Null),
        ],
    );
}

#[test]
fn a_list_that_cannot_be_read_is_unknown() {
    const LIST: &str = "0 PLATFORM_EXTENSIONS_WITH_VERSION";
    let json = |list: &str| {
        format!(
            r#"{{"platforms": [{{"CL_PLATFORM_NAME": "A", "CL_PLATFORM_EXTENSIONS_WITH_VERSION": {list}}}]}}"#
        )
    };
    for raw in ["4194304", "\"4194304\"", "4194304.0"] {
        let text = json(&format!(
            r#"{{"cl_khr_icd": {{"raw": {raw}, "version": "1.0.0"}}}}"#
        ));
        assert_reads(
            &text,
            &[(LIST, json!([{"name": "cl_khr_icd", "version": 4194304}]))],
        );
    }
    let sizes = r#"{"platforms": [{}], "devices": [{"online": [{"CL_DEVICE_MAX_WORK_ITEM_SIZES": [8.0, 4.0]}]}]}"#;
    assert_reads(sizes, &[("0:0 DEVICE_MAX_WORK_ITEM_SIZES", json!([8, 4]))]);
    assert_reads(&json("{}"), &[(LIST, json!([]))]);
    assert_reads(
        &json(r#"{"cl_khr_icd": {"raw": null}}"#),
        &[(LIST, Json::Null)],
    );
    let human =
        "Number of platforms 1\n  Platform Name  A\n  Platform Extensions with Version  [snip]\n";
    assert_reads(human, &[(LIST, Json::Null)]);
}

#[test]
fn only_the_first_of_two_reports_is_read_and_that_is_said() {
    for text in [&texts()[0], &texts()[3], &texts()[4], &texts()[6]] {
        let twice = read(format!("{text}\nand as root:\n{text}"));
        assert_eq!(twice.platforms, read(text).platforms);
        assert!(twice.source.notes[0].contains("more than one report"));
    }
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn wrapped(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    each_line(text, |line| textwrap::fill(line, &options))
}

fn hard_wrapped(text: &str, width: usize) -> String {
    each_line(text, |line| {
        line.as_bytes()
            .chunks(width)
            .map(String::from_utf8_lossy)
            .collect::<Vec<_>>()
            .join("\n")
    })
}

type Damage = fn(&str) -> String;

const DAMAGES: [(&str, Damage); 12] = [
    ("none", |text| text.into()),
    ("collapsed", |text| {
        each_line(text, |line| {
            line.split_whitespace().collect::<Vec<_>>().join(" ")
        })
    }),
    ("one line", |text| {
        text.split_whitespace().collect::<Vec<_>>().join(" ") + "\n"
    }),
    ("mail", |text| wrapped(text, 72)),
    ("narrow mail", |text| wrapped(text, 66)),
    ("terminal", |text| hard_wrapped(text, 80)),
    ("narrow terminal", |text| hard_wrapped(text, 64)),
    ("double-spaced", |text| text.replace('\n', "\n\n")),
    ("log lines", |text| {
        text.replace("\n ", "\nMESA: error: failed to open a driver\n ")
    }),
    ("html", |text| {
        format!(
            "<pre>{}</pre>",
            html_escape::encode_text(text).replace('\n', "<br>\n")
        )
    }),
    ("quoted-printable", |text| {
        quoted_printable::encode_to_str(text.replace('\n', " \r\n"))
    }),
    ("fenced", |text| {
        format!("Hello, here is mine:\n```text\nme@box:~$ list\n{text}\n```\nAny ideas?\n")
    }),
];

/// What can be done to a text after any damage.
const CARRIERS: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    },
    |text| text.replace("  ", "\u{a0} ").into(),
    |text| each_line(text, |line| format!("> {line}")).into(),
];

#[test]
fn every_damage_to_every_dialect_gives_the_clean_report() {
    // In these short texts a line happens to fill the width, so its break may as well be a terminal's, inside a word.
    const AMBIGUOUS: [(usize, &str); 2] = [(8, "mail"), (11, "narrow mail")];
    let mut misread = Vec::new();
    for (number, text) in texts().iter().enumerate() {
        let clean = read(text);
        for (index, (name, damage)) in DAMAGES.iter().enumerate() {
            let carrier = if *name == "quoted-printable" || *name == "html" {
                CARRIERS[0]
            } else {
                CARRIERS[(number + index) % CARRIERS.len()]
            };
            let found = read(carrier(&damage(text)));
            if (found.platforms != clean.platforms) != AMBIGUOUS.contains(&(number, name)) {
                misread.push(format!(
                    "text {number}, {name}: {:?}",
                    diff::compare(&clean, &found)
                ));
            }
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_cut_paste_states_no_number_that_the_whole_does_not(which in 0..12usize, share in 0.0..1.0f64) {
        let text = &texts()[which];
        let whole = read(text);
        let Ok(part) = super::report(&text.as_bytes()[..(text.len() as f64 * share) as usize]) else { return Ok(()) };
        prop_assert!(part.devices().count() == whole.devices().count() || part.source.cut || which > 2);
        for (part, whole) in part.devices().zip(whole.devices()) {
            for (name, value) in part.answers.properties.iter().filter(|(name, _)| !name.contains("CAPABILITIES")) {
                prop_assert!(value.number().is_none() || whole.answers.get(name) == Some(value), "{name}: {value:?}");
            }
        }
    }

    #[test]
    fn spliced_text_never_panics(which in 0..12usize, splices in prop::collection::vec((any::<prop::sample::Index>(), 0..400usize, "[ \n0-9a-zA-Z<>:#()\\[\\]{}\",.=é\u{1f}-]{0,12}"), 1..8)) {
        let mut bytes = texts()[which].clone().into_bytes();
        for (at, length, insert) in splices {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), insert.bytes());
        }
        if let Ok(report) = super::report(&bytes) {
            prop_assert_eq!(&read(crate::text::escape::json(&report)).platforms, &report.platforms);
        }
    }
}
