//! Reads what the printers write and what the fixtures hold, whole, damaged and cut.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::opencl::queries::*;
use crate::opencl::{DEVICE_QUERIES, Kind};
use crate::print::clinfo::{self, Layout, Options};
use crate::report::{Answer, Answers, Device, Platform, Report};
use crate::{diff, print};

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/",
            $name
        ))
    };
}
pub(super) use fixture;

// After the macro, which they use.
mod ansible;
mod dialects;
mod excerpts;
mod image_formats;
mod neighbours;
mod selections;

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
/// fails on the second. That one also has image formats.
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
    second.image_formats = serde_json::from_str(fixture!("image-formats.json")).unwrap();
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
pub(super) struct Sample {
    pub name: &'static str,
    pub text: String,
}

/// Where a property fails, the name says enough.
impl std::fmt::Debug for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

pub(super) fn sample(name: &'static str, text: impl Into<String>) -> Sample {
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
        sample("sycl-ls", fixture!("sycl-ls.txt")),
        sample("sycl-ls --verbose", fixture!("sycl-ls-verbose.txt")),
        sample("clpeak", fixture!("clpeak.txt")),
        sample("ggml", fixture!("ggml.txt")),
        sample("PyOpenCL", fixture!("pyopencl.txt")),
        sample("PyOpenCL's dump", fixture!("pyopencl-dump.txt")),
    ]);
    samples
});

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
        sample("html", page()),
    ]);
    for Sample { name, text } in samples {
        let found = read(&text);
        assert_eq!(found.devices().count(), 2, "{name}:\n{text}");
        assert_eq!(diff::compare(&machine(), &found), [], "{name}:\n{text}");
    }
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

pub(super) const DAMAGES: [(&str, Damage); 12] = [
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

pub(super) const UNCHANGED: Carrier = |text| text.into();
const WINDOWS: Carrier = |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into();
const UTF_16: Carrier = |text| {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
};
const NO_BREAK_SPACES: Carrier = |text| text.replace("  ", "\u{a0} ").into();
const QUOTED: Carrier = |text| each_line(text, |line| format!("> {line}")).into();
pub(super) const CARRIERS: [Carrier; 5] = [UNCHANGED, WINDOWS, UTF_16, NO_BREAK_SPACES, QUOTED];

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
pub(super) struct Splice {
    at: Index,
    removed_bytes: usize,
    inserted: String,
}

pub(super) fn any_splices() -> impl Strategy<Value = Vec<Splice>> {
    let inserted = "[ \n0-9a-zA-Z<>:#()\\[\\]{}\",.=é\u{1f}-]{0,12}";
    let splice =
        (any::<Index>(), 0..400usize, inserted).prop_map(|(at, removed_bytes, inserted)| Splice {
            at,
            removed_bytes,
            inserted,
        });
    prop::collection::vec(splice, 1..8)
}

pub(super) fn spliced(text: String, splices: Vec<Splice>) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    for splice in splices {
        let start = splice.at.index(bytes.len() + 1);
        let end = bytes.len().min(start + splice.removed_bytes);
        bytes.splice(start..end, splice.inserted.bytes());
    }
    bytes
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
        if let Ok(report) = super::report(&spliced(sample.text, splices)) {
            let stored = crate::text::escape::json(&report);
            prop_assert_eq!(read(stored).platforms, report.platforms);
        }
    }
}

/// The machine as a page of HTML.
fn page() -> String {
    let report = machine();
    print::html::print(&report, &print::document::Findings::of(&report))
}
