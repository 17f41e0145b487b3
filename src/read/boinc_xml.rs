//! BOINC's `coproc_info.xml`, and the `<coprocs>` element of its other files:
//!
//! ```text
//! <coprocs>
//!    <nvidia_opencl>
//!       <name>Acme GT 100</name>
//!       <opencl_platform_version>OpenCL 3.0 CUDA 12.4.1</opencl_platform_version>
//!    </nvidia_opencl>
//! <warning>No ATI library found</warning>
//! </coprocs>
//! ```
//!
//! It is scanned for its tags and not parsed, since BOINC does not escape what drivers say, and
//! pastes are cut. It lists no platforms, so devices are grouped by their platform's version.

use super::boinc_log::read_warnings;
use super::scan::{SOFT_BREAK, flatten};
use super::sections::Sections;
use super::value::{self, Notation};
use crate::opencl::names::{CPU, GPU};
use crate::opencl::queries::*;
use crate::opencl::{Kind, Query, Scope};
use crate::report::{Answers, Device, Platform, Report, Value};
use crate::text::pattern;

/// The elements that hold the answer to a query.
#[rustfmt::skip]
const ELEMENTS: [(&str, &Query); 23] = [
    ("name",                        CL_DEVICE_NAME.query()),
    ("vendor",                      CL_DEVICE_VENDOR.query()),
    ("vendor_id",                   CL_DEVICE_VENDOR_ID.query()),
    ("available",                   CL_DEVICE_AVAILABLE.query()),
    ("half_fp_config",              CL_DEVICE_HALF_FP_CONFIG.query()),
    ("single_fp_config",            CL_DEVICE_SINGLE_FP_CONFIG.query()),
    ("double_fp_config",            CL_DEVICE_DOUBLE_FP_CONFIG.query()),
    ("endian_little",               CL_DEVICE_ENDIAN_LITTLE.query()),
    ("execution_capabilities",      CL_DEVICE_EXECUTION_CAPABILITIES.query()),
    ("extensions",                  CL_DEVICE_EXTENSIONS.query()),
    ("global_mem_size",             CL_DEVICE_GLOBAL_MEM_SIZE.query()),
    ("local_mem_size",              CL_DEVICE_LOCAL_MEM_SIZE.query()),
    ("max_clock_frequency",         CL_DEVICE_MAX_CLOCK_FREQUENCY.query()),
    ("max_compute_units",           CL_DEVICE_MAX_COMPUTE_UNITS.query()),
    ("nv_compute_capability_major", CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV.query()),
    ("nv_compute_capability_minor", CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV.query()),
    ("amd_simd_per_compute_unit",   CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD.query()),
    ("amd_simd_width",              CL_DEVICE_SIMD_WIDTH_AMD.query()),
    ("amd_simd_instruction_width",  CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD.query()),
    ("opencl_device_version",       CL_DEVICE_VERSION.query()),
    ("opencl_driver_version",       CL_DRIVER_VERSION.query()),
    ("opencl_platform_version",     CL_PLATFORM_VERSION.query()),
    ("platform_vendor",             CL_PLATFORM_VENDOR.query()),
];

/// BOINC writes 0 for these on another vendor's device, of which it never asked them.
const VENDOR_QUERIES: [&Query; 4] = [
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV.query(),
    CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD.query(),
    CL_DEVICE_SIMD_WIDTH_AMD.query(),
    CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD.query(),
];

const ROOT_TAG: &str = "<coprocs>";
const CPU_ELEMENT: &str = "opencl_cpu_info";

pub fn read(text: &str) -> Option<Report> {
    if !text.contains("</") {
        return None;
    }
    let text = text.replace(SOFT_BREAK, "");
    let (text, has_second_report) = first_report(&text);
    let mut reader = Reader::default();
    let tag = pattern!(r"<(?<slash>/)?(?<name>[a-z_]+)>(?<content>[^<]*)");
    for found in tag.captures_iter(text) {
        if reader.sections.is_full() {
            break;
        }
        let name = &found["name"];
        let is_start_tag = found.name("slash").is_none();
        // Without an end tag after it, the content may be cut short.
        let is_whole = text[found.get_match().end()..].starts_with("</");
        if holds_device(name) {
            reader.end_device();
            if is_start_tag {
                reader.begin_device(name);
            }
        } else if name.starts_with("coproc_") {
            reader.card_count = None;
        } else if name == "count" && is_start_tag && is_whole {
            reader.card_count = value::number(&found["content"]);
        } else if is_start_tag && is_whole {
            reader.element(name, &found["content"]);
        }
    }
    if reader.device.is_some() {
        reader.end_device();
        reader.sections.mark_cut();
    }
    if !reader.sections.is_recognised {
        read_why_empty(&mut reader.sections, text);
    }
    if has_second_report {
        reader.sections.note_second_report();
    }
    reader.sections.finish()
}

/// The text before a second `<coprocs>` element, and whether there is one. Several of BOINC's files
/// have that element, and each lists the same cards.
fn first_report(text: &str) -> (&str, bool) {
    // Prose may mention the element before it stands there.
    let end_of_content = pattern!(r"</(?:coprocs|[a-z_]+_opencl)>");
    if let Some(content) = end_of_content.find(text)
        && let Some(distance) = text[content.end()..].find(ROOT_TAG)
    {
        return (&text[..content.end() + distance], true);
    }
    (text, false)
}

fn holds_device(element: &str) -> bool {
    element == CPU_ELEMENT || (element.ends_with("_opencl") && element != "have_opencl")
}

fn read_why_empty(sections: &mut Sections, text: &str) {
    let has_root = text.contains(ROOT_TAG);
    if has_root || text.contains("<warning>") {
        read_warnings(sections, &flatten(text));
    }
    if has_root && !sections.is_recognised {
        sections.inconclusive(
            "BOINC lists no OpenCL device here, and does not say whether there is a platform",
        );
    }
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// The device whose element is open.
    device: Option<Device>,
    /// What is said of its platform. For a CPU, that begins before the device's element.
    platform: Answers,
    /// For how many cards the device stands. Only `coproc_info.xml` lists each.
    card_count: Option<u64>,
}

impl Reader {
    fn begin_device(&mut self, element: &str) {
        let answers = &mut self.device.insert(Device::default()).answers;
        match element {
            CPU_ELEMENT => answers.set(CL_DEVICE_TYPE, CPU),
            "other_opencl" | "coproc_opencl" => {}
            // The others are named after the vendor of a GPU.
            _ => answers.set(CL_DEVICE_TYPE, GPU),
        }
    }

    fn element(&mut self, name: &str, content: &str) {
        let Some(&(_, query)) = ELEMENTS.iter().find(|(known, _)| *known == name) else {
            return;
        };
        let answers = match (query.scope, &mut self.device) {
            (Scope::Platform, _) => &mut self.platform,
            (_, Some(device)) => &mut device.answers,
            // CUDA's devices have some of the same elements.
            (_, None) => return,
        };
        if let Some(value) = typed(query, &flatten(content))
            && was_asked(query, &value, answers)
        {
            answers.set_value(query, value);
        }
    }

    /// Adds the open device, if there is one, to its platform.
    fn end_device(&mut self) {
        /// No machine has more platforms, and the limit keeps reading linear.
        const MAX_SEARCHED: usize = 16;
        let Some(device) = self.device.take() else {
            return;
        };
        let platform = std::mem::take(&mut self.platform);
        self.sections.is_recognised = true;
        let known = &self.sections.report.platforms;
        let mut recent = (0..known.len()).rev().take(MAX_SEARCHED);
        match recent.find(|index| is_platform_of(&known[*index], &platform, &device)) {
            Some(index) => self.sections.enter_platform(index),
            None => _ = self.sections.begin_platform(None),
        }
        let own = self.sections.platform();
        own.answers.properties.extend(platform.properties);
        own.device_count = self.card_count.take().max(own.device_count);
        *self.sections.begin_device() = device;
    }
}

/// BOINC writes a bit field as a decimal number.
fn typed(query: &Query, text: &str) -> Option<Value> {
    match query.kind {
        Kind::Flags(_) => value::number(text).map(Value::from),
        _ => value::typed(query, text, Notation::Raw),
    }
}

fn was_asked(query: &Query, value: &Value, earlier: &Answers) -> bool {
    // Here 0 is a real answer too.
    if query == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV {
        return earlier.mentions(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    }
    *value != Value::Number(0) || !VENDOR_QUERIES.contains(&query)
}

/// Whether a known platform is the one that `described` describes, and that has this device.
fn is_platform_of(known: &Platform, described: &Answers, device: &Device) -> bool {
    let version = described.text(CL_PLATFORM_VERSION);
    if known.answers.text(CL_PLATFORM_VERSION) != version {
        return false;
    }
    // Intel's two runtimes and Mesa all call themselves a bare "OpenCL 3.0".
    let names_driver = version.is_some_and(|version| version.len() > "OpenCL 3.0".len());
    let first = known.devices().first();
    let known_vendor = first.and_then(|first| first.answers.text(CL_DEVICE_VENDOR));
    names_driver || known_vendor == device.answers.text(CL_DEVICE_VENDOR)
}
