//! The labels of clinfo's default layout. Most come from the query table.

use std::sync::LazyLock;

use crate::layout::clinfo::{self as layout, Heading, as_clinfo_spells};
use crate::layout::image_formats::HUMAN;
use crate::opencl::queries::*;
use crate::opencl::{KERNEL_MULTIPLE, Query, Scope, all_queries};
use crate::read::scan::{Labels, SOFT_BREAK, flatten, is_foreign};
use crate::report::null_call::{
    NULL_CONTEXT_TYPES, NULL_DEFAULT, NULL_DEVICES, NULL_NAME, NULL_OTHER, null_context_of_type,
};
use crate::text::{pattern, prefix};

/// What a label introduces.
pub enum Label {
    PlatformCount,
    DeviceCount,
    OfflineCount,
    /// `clGetPlatformIDs` failed.
    PlatformsError,
    /// `clGetDeviceIDs` failed.
    DevicesError,
    Platform(&'static Query),
    Device(&'static Query),
    Loader(&'static Query),
    /// A Yes or No row under a bit field, with the value of its bit.
    Bit(u64),
    /// A call in the NULL section, as a report names it.
    NullCall(String),
    BuildLog,
    ImageFormats,
    /// Holds nothing to keep, but ends the value before it.
    Ignored,
}

/// Labels of older releases, misspellings included.
#[rustfmt::skip]
const FORMER_LABELS: [(&str, &Query); 10] = [
    ("Preferred work group size multiple", KERNEL_MULTIPLE.query()),
    ("Global Memory cache line",           CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE.query()),
    ("Latest comfornace test passed",      CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED.query()),
    ("Local memory syze per CU (AMD)",     CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD.query()),
    ("Available core IDs",                 CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM.query()),
    ("Available job slots",                CL_DEVICE_JOB_SLOTS_ARM.query()),
    ("Graphics IP",                        CL_DEVICE_GFXIP_MAJOR_AMD.query()),
    ("NVIDIA Compute Capability",          CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV.query()),
    ("Externa memory padding (QCOM)",      CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM.query()),
    ("Terminate capability",               CL_DEVICE_TERMINATE_CAPABILITY_KHR.query()),
];

pub static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let mut labels = Labels::new([
        (layout::PLATFORM_COUNT, Label::PlatformCount),
        (layout::DEVICE_COUNT, Label::DeviceCount),
        (layout::OFFLINE_COUNT, Label::OfflineCount),
        (as_clinfo_spells(layout::OFFLINE_COUNT), Label::OfflineCount),
        ("number of platforms", Label::PlatformsError),
        ("number of devices", Label::DevicesError),
        (layout::BUILD_LOG_HEADING, Label::BuildLog),
        (HUMAN.heading, Label::ImageFormats),
        (layout::NULL_HEADING, Label::Ignored),
        (layout::LOADER_HEADING, Label::Ignored),
        (layout::LOCAL_THREAD_ROW, Label::Ignored),
        ("NOTE:", Label::Ignored),
    ]);
    add_queries(&mut labels);
    for heading in Heading::ALL {
        labels.add(heading.label(), Label::Ignored);
    }
    for call in [NULL_NAME, NULL_DEVICES, NULL_DEFAULT, NULL_OTHER] {
        labels.add(call, Label::NullCall(call.to_owned()));
    }
    for (device_type, _) in NULL_CONTEXT_TYPES {
        let call = null_context_of_type(device_type);
        labels.add(&call, Label::NullCall(call.clone()));
    }
    labels.only_where(fits)
});

fn add_queries(labels: &mut Labels<Label>) {
    for query in all_queries().filter(|query| !query.label.is_empty()) {
        let label = match query.scope {
            Scope::Platform => Label::Platform(query),
            Scope::Device => Label::Device(query),
            Scope::Loader => Label::Loader(query),
        };
        labels.add(query.label, label);
    }
    for (text, query) in FORMER_LABELS {
        labels.add(text, Label::Device(query));
    }
    for names in DEVICE_QUERIES.iter().filter_map(layout::bit_rows) {
        for name in names.items {
            labels.add(name.label, Label::Bit(name.value));
        }
    }
    for other in layout::FLOAT_ATOMIC_NAMES {
        labels.add(other.label, Label::Bit(other.value));
    }
}

/// Whether the label is meant, judged by what follows it. These labels end in no colon, so their
/// words also occur in values and in prose.
fn fits(label: &Label, after: &str) -> bool {
    /// Labels up to this long, such as `int` and `Local`, all stand before a number.
    const SHORT_LABEL: usize = 6;
    let after = after.trim_start_matches([' ', '\t', '\n', SOFT_BREAK]);
    // A failed query has `<`, and an unknown member of a merged row `?`.
    let is_number = after.starts_with(|first| matches!(first, '0'..='9' | '<' | '?'));
    match *label {
        Label::PlatformCount | Label::DeviceCount | Label::OfflineCount => is_number,
        Label::ImageFormats => is_number || after.is_empty(),
        Label::PlatformsError | Label::DevicesError => after.starts_with(": error"),
        Label::Bit(_) => after.starts_with(['Y', 'N']) || after.is_empty(),
        Label::Device(query) if query == CL_DEVICE_QUEUE_PROPERTIES => !is_in_queue_family(after),
        Label::Device(query) if query.label.trim().len() <= SHORT_LABEL => is_number,
        // With a colon, it is another tool's label.
        _ => !after.starts_with(':'),
    }
}

/// "Queue properties" also stands in each of Intel's queue families, with "Capabilities" next.
fn is_in_queue_family(after_label: &str) -> bool {
    const MAX_BYTES: usize = 400;
    let mut lines = prefix(after_label, MAX_BYTES).lines();
    let mut own_lines = vec![lines.next().unwrap_or_default()];
    own_lines.extend(lines.filter(|line| !is_foreign(line)));
    let up_to_capabilities = pattern!("^(?:Out-of-order execution|Profiling|,| )*Capabilities");
    up_to_capabilities.is_match(&flatten(&own_lines.join(" ")))
}
