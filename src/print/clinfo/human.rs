//! The rows of one platform, device or loader in the human layout.

use std::fmt::Write;

use super::value::{self, Words, hex, yes_or_no};
use super::{Gates, Options, Subject};
use crate::layout::clinfo::{
    Heading, LOCAL_THREAD_ROW, MergedRow, NOT_APPLICABLE, Shape, bit_rows, bits_of_precision,
    merged_row,
};
use crate::opencl::names::{self, Names};
use crate::opencl::queries::*;
use crate::opencl::{Query, Scope, Version};
use crate::report::{Answers, NameVersion, QueueFamily, Value};
use crate::text::escape::terminal;

const LABEL_WIDTH: usize = 46;
/// A label has two spaces on either side.
const VALUE_COLUMN: usize = LABEL_WIDTH + 4;
/// The width of the names in a list with one item a line.
const ITEM_NAME_WIDTH: usize = 65;
/// Stands for a member of a merged row that the report does not know.
const UNKNOWN: &str = "?";

/// Writes one row, and escapes its value.
pub fn write_row(text: &mut String, label: &str, value: &str) {
    let _ = writeln!(text, "  {label:<LABEL_WIDTH$}  {}", terminal(value));
}

/// Writes the rows for a table of queries, with the headings between them.
pub fn write_rows(text: &mut String, queries: &[Query], subject: Subject, options: &Options) {
    let answers = subject.answers;
    let is_shown = |query: &Query| options.shows(query, subject);
    for (index, query) in queries.iter().enumerate() {
        if let Some(heading) = Heading::above(query) {
            // With `-a`, clinfo prints these headings even above nothing.
            let is_forced = options.gates != Gates::Obey && heading != Heading::UnifiedSharedMemory;
            if is_forced || heading.queries().iter().any(is_shown) {
                write_row(text, heading.label(), &heading_value(heading, answers));
            }
        }
        if let Some(row) = merged_row(query) {
            let is_first_member = index == 0 || queries[index - 1].label != query.label;
            if is_first_member && row.members.iter().copied().any(is_shown) {
                write_row(text, query.label, &merged_value(row, answers));
            }
        } else if describes_absent_type(query, answers) {
            write_row(text, query.label, NOT_APPLICABLE);
        } else if is_shown(query) {
            write_query(text, query, answers);
        }
        if is_host_queue_properties(query)
            && is_shown(query)
            && answers.has_extension("cl_intel_exec_by_local_thread")
        {
            write_row(text, LOCAL_THREAD_ROW, "Yes");
        }
    }
}

/// The query has one name before OpenCL 2.0, and another since.
fn is_host_queue_properties(query: &Query) -> bool {
    query == CL_DEVICE_QUEUE_PROPERTIES || query == CL_DEVICE_QUEUE_ON_HOST_PROPERTIES
}

fn heading_value(heading: Heading, answers: &Answers) -> String {
    match heading {
        Heading::Partition => {
            let sources = feature_sources(answers, Version(1, 2), "cl_ext_device_fission");
            if sources.is_empty() {
                NOT_APPLICABLE.into()
            } else {
                format!("({sources})")
            }
        }
        Heading::UnifiedSharedMemory => "(cl_intel_unified_shared_memory)".into(),
        Heading::VectorSizes | Heading::AtomicAlignment => String::new(),
    }
}

/// Why a device has a feature: `core`, the extension's name, both, or nothing.
fn feature_sources(answers: &Answers, core_since: Version, extension: &str) -> String {
    let mut sources = Vec::new();
    if answers.version() >= Some(core_since) {
        sources.push("core");
    }
    if answers.has_extension(extension) {
        sources.push(extension);
    }
    sources.join(", ")
}

/// A floating-point type that a device has only with an extension.
#[derive(Clone, Copy)]
enum OptionalType {
    Half,
    Double,
}

impl OptionalType {
    /// The type that the query's row is about, if it is about one of these.
    fn of(query: &Query) -> Option<OptionalType> {
        if query == CL_DEVICE_HALF_FP_CONFIG || query == CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF {
            Some(OptionalType::Half)
        } else if query == CL_DEVICE_DOUBLE_FP_CONFIG
            || query == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        {
            Some(OptionalType::Double)
        } else {
            None
        }
    }

    /// The extension that gives this device the type.
    fn extension(self, answers: &Answers) -> Option<&'static str> {
        const FP16: &str = "cl_khr_fp16";
        match self {
            OptionalType::Half => answers.has_extension(FP16).then_some(FP16),
            OptionalType::Double => answers.fp64_extension(),
        }
    }
}

/// Whether the query is about a type that the device is known to lack. It has a row then, though
/// it was not asked, provided that the report has the row for `float` beside it.
fn describes_absent_type(query: &Query, answers: &Answers) -> bool {
    let Some(optional) = OptionalType::of(query) else {
        return false;
    };
    answers.extensions().is_some()
        && optional.extension(answers).is_none()
        && answers.mentions(CL_DEVICE_SINGLE_FP_CONFIG)
}

fn merged_value(row: &MergedRow, answers: &Answers) -> String {
    if let Some(failed) = first_failed_member(row, answers)
        && let Some(placeholder) = value::placeholder(failed, answers, Words::Human)
    {
        return placeholder;
    }
    let number_or_unknown = |query: &Query| match answers.number(query) {
        Some(number) => number.to_string(),
        None => UNKNOWN.to_owned(),
    };
    let numbers: Vec<String> = row.members.iter().copied().map(number_or_unknown).collect();
    match row.shape {
        Shape::Version => numbers.join("."),
        Shape::Pixels => numbers.join("x") + " pixels",
        Shape::NvidiaAddress => match answers.nvidia_address() {
            Some(address) => format!("PCI-E, {address}"),
            None => UNKNOWN.to_owned(),
        },
        Shape::AddressBits => match answers.flag(CL_DEVICE_ENDIAN_LITTLE) {
            Some(true) => format!("{}, Little-Endian", numbers[0]),
            Some(false) => format!("{}, Big-Endian", numbers[0]),
            None => numbers[0].clone(),
        },
        Shape::VectorWidths => {
            let widths = format!("{:>8} / {:<8}", numbers[0], numbers[1]);
            match OptionalType::of(row.members[0]) {
                Some(optional) if answers.extensions().is_some() => {
                    format!(
                        "{widths} ({})",
                        optional.extension(answers).unwrap_or("n/a")
                    )
                }
                _ => widths,
            }
        }
    }
}

/// The member at which clinfo would have given up. It does without NVIDIA's domain.
fn first_failed_member(row: &MergedRow, answers: &Answers) -> Option<&'static Query> {
    let members = row.members.iter().copied();
    members
        .filter(|query| *query != CL_DEVICE_PCI_DOMAIN_ID_NV)
        .filter(|query| answers.mentions(*query) && answers.get(*query).is_none())
        .min_by_key(|query| query.raw_row)
}

/// Writes a query that shares no row. It may take several lines.
fn write_query(text: &mut String, query: &Query, answers: &Answers) {
    match (answers.get(query), bit_rows(query)) {
        (Some(Value::Number(bits)), Some(names)) => {
            write_row(text, query.label, &bit_field_heading(query, answers));
            for name in names.set_in(bits_of_precision(query)) {
                let label = format!("  {}", name.label);
                write_row(text, &label, yes_or_no(bits & name.value != 0));
            }
        }
        (Some(Value::NameVersions(items)), _) => {
            write_lines(text, query.label, items.iter().map(name_version_line));
        }
        (Some(Value::QueueFamilies(families)), _) => {
            write_lines(
                text,
                query.label,
                families.iter().flat_map(queue_family_lines),
            );
        }
        _ => {
            let value = value::of(query, answers, Words::Human);
            if value.is_empty() && query.scope == Scope::Device {
                write_row(text, query.label, NOT_APPLICABLE);
            } else {
                write_row(text, query.label, &value);
            }
        }
    }
}

/// What stands beside the label, above the rows of the bits: why the device has the feature.
fn bit_field_heading(query: &Query, answers: &Answers) -> String {
    if query == CL_DEVICE_SINGLE_FP_CONFIG {
        "(core)".into()
    } else if query == CL_DEVICE_SVM_CAPABILITIES {
        format!(
            "({})",
            feature_sources(answers, Version(2, 0), "cl_amd_svm")
        )
    } else if let Some(optional) = OptionalType::of(query)
        && let Some(extension) = optional.extension(answers)
    {
        format!("({extension})")
    } else {
        String::new()
    }
}

/// Writes a value of several lines, the first of them beside the label.
fn write_lines(text: &mut String, label: &str, mut lines: impl Iterator<Item = String>) {
    write_row(text, label, &lines.next().unwrap_or_default());
    for line in lines {
        let _ = writeln!(text, "{:VALUE_COLUMN$}{}", "", terminal(&line));
    }
}

fn name_version_line(item: &NameVersion) -> String {
    let packed = hex(item.version);
    let version = Version::unpack(item.version);
    format!("{:<ITEM_NAME_WIDTH$}{packed:>8} ({version})", item.name)
}

fn queue_family_lines(family: &QueueFamily) -> [String; 3] {
    [
        format!("{:<ITEM_NAME_WIDTH$}({})", family.name, family.count),
        flags_line("Queue properties", &names::QUEUE, family.properties),
        flags_line(
            "Capabilities",
            &names::QUEUE_FAMILY_INTEL,
            family.capabilities,
        ),
    ]
}

/// The label is set right, so that the flags begin under the family's count.
fn flags_line(label: &str, names: &Names, bits: u64) -> String {
    let label = format!("{label}  ");
    let flags = value::flags(names, bits, Words::Human).join(", ");
    format!("{label:>ITEM_NAME_WIDTH$}{flags}")
}
