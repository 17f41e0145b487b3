//! Reads what the printers write and what the fixtures hold, whole, damaged and cut.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::opencl::names::CPU;
use crate::opencl::queries::*;
use crate::opencl::{DEVICE_QUERIES, Kind};
use crate::print::clinfo::{self, Layout, Options};
use crate::report::{Answer, Answers, Device, NameVersion, Platform, Report, Value};
use crate::{diff, print};

const MIB: u64 = 1 << 20;

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/",
            $name
        ))
    };
}

// After the macro, which they use.
mod ansible;
mod excerpts;
mod neighbours;

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Report {
    let bytes = text.as_ref();
    match super::report(bytes) {
        Ok(report) => report,
        Err(error) => panic!("{error}:\n{}", String::from_utf8_lossy(bytes)),
    }
}

fn platform(report: &Report, number: usize) -> &Answers {
    &report.platforms[number].answers
}

fn device(report: &Report, platform: usize, device: usize) -> &Answers {
    &report.platforms[platform].devices()[device].answers
}

/// Two platforms: an empty one, and one with two devices that answer every query, but for one that
/// fails on the second.
fn machine() -> Report {
    let mut report = read(fixture!("every-extension.json"));
    let mut empty = Platform {
        devices: Some(Vec::new()),
        ..report.platforms[0].clone()
    };
    empty.answers.set(CL_PLATFORM_NAME, "Acme Empty");
    let devices = report.platforms[0].devices.as_mut().unwrap();
    let mut second = devices[0].clone();
    let error = Answer::Error {
        code: -30,
        step: None,
    };
    second.answers.record(CL_DEVICE_SPIR_VERSIONS, error);
    devices.push(second);
    report.platforms.insert(0, empty);
    report
}

fn clinfo_text(layout: Layout) -> String {
    let options = Options {
        layout,
        ..Options::default()
    };
    clinfo::print(&machine(), &options)
}

fn clinfo_list(layout: Layout) -> String {
    let options = Options {
        layout,
        list: true,
        ..Options::default()
    };
    clinfo::print(&machine(), &options)
}

/// An undamaged text in one of the layouts.
#[derive(Clone)]
struct Sample {
    name: &'static str,
    text: String,
}

/// Where a property fails, the name says enough.
impl std::fmt::Debug for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

fn sample(name: &'static str, text: impl Into<String>) -> Sample {
    let text = text.into();
    Sample { name, text }
}

/// `machine` as each printer writes it.
fn printed_samples() -> Vec<Sample> {
    vec![
        sample("clinfo", clinfo_text(Layout::Human)),
        sample("clinfo --raw", clinfo_text(Layout::Raw)),
        sample("clinfo --json", clinfo_text(Layout::Json)),
        sample("clinfo -l", clinfo_list(Layout::Human)),
        sample("amd", print::amd::print(&machine())),
        sample("john", print::john::print(&machine())),
        sample("hashcat", print::hashcat::print(&machine())),
    ]
}

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut samples = printed_samples();
    samples.extend([
        sample("hashcat -I", fixture!("hashcat-info.txt")),
        sample("hashcat's banner", fixture!("hashcat-banner.txt")),
        sample("BOINC's log", fixture!("boinc.log")),
        sample("BOINC's XML", fixture!("coproc_info.xml")),
        sample("darktable", fixture!("darktable.txt")),
        sample("Blender", fixture!("blender.txt")),
    ]);
    samples
});

fn remarks(device: &Device) -> Vec<String> {
    device.remarks.iter().map(ToString::to_string).collect()
}

#[test]
fn every_dialect_has_a_sample() {
    let dialect_of = |sample: &Sample| read(&sample.text).source.dialect.unwrap();
    let sampled: Vec<String> = SAMPLES.iter().map(dialect_of).collect();
    for dialect in super::DIALECTS {
        assert!(
            sampled.contains(&dialect.name.to_owned()),
            "{}",
            dialect.name
        );
    }
}

#[test]
fn clinfos_layouts_give_back_every_value() {
    let written = machine();
    for layout in [Layout::Human, Layout::Raw, Layout::Json] {
        let found = read(clinfo_text(layout));
        assert!(!found.source.cut);
        assert_eq!(found.platforms[0], written.platforms[0], "{layout:?}");
        for number in 0..2 {
            let found = device(&found, 1, number);
            let written = device(&written, 1, number);
            assert_eq!(found.errors, written.errors);
            for (name, value) in &written.properties {
                assert_eq!(found.properties.get(name), Some(value), "{layout:?} {name}");
            }
        }
    }
}

#[test]
fn every_printed_layout_reads_back_without_a_difference() {
    let mut samples = printed_samples();
    samples.extend([
        sample("clinfo -l --raw", clinfo_list(Layout::Raw)),
        sample("clinfo -l --json", clinfo_list(Layout::Json)),
        sample("html", print::html::print(&machine())),
    ]);
    for Sample { name, text } in samples {
        let found = read(&text);
        assert_eq!(found.devices().count(), 2, "{name}:\n{text}");
        assert_eq!(diff::compare(&machine(), &found), [], "{name}:\n{text}");
    }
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
    assert!(super::report(only_cuda.as_bytes()).is_err());
}

#[test]
fn amds_tool_leaves_the_platforms_after_an_empty_one_unknown() {
    let text = print::amd::print(&machine());
    let (described, _) = text.split_once("Number of devices").unwrap();
    let report = read(format!("{described}ERROR: clGetDeviceIDs(-1)\n"));
    assert!(report.platforms[0].is_empty());
    assert_eq!(report.platforms[1].devices, None);
    assert!(super::knowledge(&report).stops_at_empty_platform);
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

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

/// As a mail program wraps: between words.
fn wrapped(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    each_line(text, |line| textwrap::fill(line, &options))
}

/// As a terminal wraps: anywhere.
fn hard_wrapped(text: &str, width: usize) -> String {
    each_line(text, |line| {
        line.as_bytes()
            .chunks(width)
            .map(String::from_utf8_lossy)
            .collect::<Vec<_>>()
            .join("\n")
    })
}

/// What may happen to a text on its way into a bug report.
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

/// How a text may be saved or sent on, after any damage.
type Carrier = fn(&str) -> Vec<u8>;

const UNCHANGED: Carrier = |text| text.into();
const WINDOWS: Carrier = |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into();
const UTF_16: Carrier = |text| {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
};
const NO_BREAK_SPACES: Carrier = |text| text.replace("  ", "\u{a0} ").into();
const QUOTED: Carrier = |text| each_line(text, |line| format!("> {line}")).into();
const CARRIERS: [Carrier; 5] = [UNCHANGED, WINDOWS, UTF_16, NO_BREAK_SPACES, QUOTED];

#[test]
fn every_damage_to_every_dialect_gives_the_clean_report() {
    // In these short texts a line happens to fill the width, so its break may as well be a
    // terminal's, inside a word.
    const AMBIGUOUS: [(&str, &str); 2] =
        [("hashcat's banner", "mail"), ("darktable", "narrow mail")];
    let mut surprises = Vec::new();
    for (sample_index, sample) in SAMPLES.iter().enumerate() {
        let clean = read(&sample.text);
        for (damage_index, (damage_name, damage)) in DAMAGES.into_iter().enumerate() {
            // The carriers take turns, which covers the pairs at a fifth of the cost.
            let carrier = match damage_name {
                "quoted-printable" | "html" => UNCHANGED,
                _ => CARRIERS[(sample_index + damage_index) % CARRIERS.len()],
            };
            let found = read(carrier(&damage(&sample.text)));
            let is_misread = found.platforms != clean.platforms;
            if is_misread != AMBIGUOUS.contains(&(sample.name, damage_name)) {
                let differences = diff::compare(&clean, &found);
                surprises.push(format!("{}, {damage_name}: {differences:?}", sample.name));
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

fn any_sample() -> impl Strategy<Value = Sample> {
    select(&SAMPLES[..])
}

/// Replaces a stretch of a text with a few of the characters that matter to the readers.
#[derive(Debug)]
struct Splice {
    at: Index,
    removed_bytes: usize,
    inserted: String,
}

fn any_splices() -> impl Strategy<Value = Vec<Splice>> {
    let inserted = "[ \n0-9a-zA-Z<>:#()\\[\\]{}\",.=é\u{1f}-]{0,12}";
    let splice =
        (any::<Index>(), 0..400usize, inserted).prop_map(|(at, removed_bytes, inserted)| Splice {
            at,
            removed_bytes,
            inserted,
        });
    prop::collection::vec(splice, 1..8)
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_cut_paste_states_no_number_that_the_whole_does_not(
        sample in any_sample(),
        share in 0.0..1.0f64,
    ) {
        let whole = read(&sample.text);
        let kept_bytes = (sample.text.len() as f64 * share) as usize;
        let Ok(part) = super::report(&sample.text.as_bytes()[..kept_bytes]) else {
            return Ok(());
        };
        // These layouts always show that a device is missing.
        if ["clinfo", "clinfo --raw", "clinfo --json"].contains(&sample.name) {
            prop_assert!(part.devices().count() == whole.devices().count() || part.source.cut);
        }
        for (part, whole) in part.devices().zip(whole.devices()) {
            for (name, value) in &part.answers.properties {
                // A list of capabilities that is cut between two of them looks whole.
                if value.number().is_some() && !name.contains("CAPABILITIES") {
                    prop_assert_eq!(whole.answers.properties.get(name), Some(value), "{}", name);
                }
            }
        }
    }

    #[test]
    fn no_layout_makes_a_difference_of_bits_that_it_cannot_show(bits in any::<u64>()) {
        let mut written = read(fixture!("every-extension.json"));
        let answers = &mut written.platforms[0].devices.as_mut().unwrap()[0].answers;
        for query in DEVICE_QUERIES {
            if matches!(query.kind, Kind::Flags(_)) && query != CL_DEVICE_TYPE {
                answers.set_value(query, bits);
            }
        }
        let in_layout = |layout| clinfo::print(&written, &Options { layout, ..Options::default() });
        // Each case takes one of the layouts, which keeps the test quick.
        let text = match bits % 4 {
            0 => in_layout(Layout::Human),
            1 => in_layout(Layout::Raw),
            2 => in_layout(Layout::Json),
            _ => print::amd::print(&written),
        };
        prop_assert_eq!(diff::compare(&written, &read(text)), []);
    }

    #[test]
    fn spliced_text_never_panics_and_what_is_read_can_be_stored(
        sample in any_sample(),
        splices in any_splices(),
    ) {
        let mut bytes = sample.text.into_bytes();
        for splice in splices {
            let start = splice.at.index(bytes.len() + 1);
            let end = bytes.len().min(start + splice.removed_bytes);
            bytes.splice(start..end, splice.inserted.bytes());
        }
        if let Ok(report) = super::report(&bytes) {
            let stored = crate::text::escape::json(&report);
            prop_assert_eq!(read(stored).platforms, report.platforms);
        }
    }
}
