//! The human rows of one platform, device or loader.

use std::fmt::Write;

use super::value::{self, Words, hex};
use super::{Gates, Options};
use crate::layout::clinfo::{
    HEADINGS, LOCAL_THREAD_ROW, Merged, PARTITION_HEADING, Shape, USM_HEADING, merged_row,
};
use crate::opencl::names::{self, Names, Style};
use crate::opencl::{Kind, Query, Version, query};
use crate::report::{Answers, Value};
use crate::text::escape::terminal;

const NOT_APPLICABLE: &str = "(n/a)";
/// The query has one name before OpenCL 2.0 and another since.
const HOST_QUEUE_PROPERTIES: u32 = 0x102A;
const VALUE_COLUMN: usize = 50;

pub fn row(text: &mut String, label: &str, value: &str) {
    let _ = writeln!(text, "  {label:<46}  {}", terminal(value));
}

pub fn rows(
    text: &mut String,
    queries: &[Query],
    answers: &Answers,
    platform: &Answers,
    options: &Options,
) {
    let shows = |query: &Query| options.shows(query, answers, platform);
    for (index, query) in queries.iter().enumerate() {
        if let Some((label, _, count)) = HEADINGS.iter().find(|(_, first, _)| *first == query.name)
            && (queries[index..index + count].iter().any(shows)
                || (options.gates != Gates::Obey && *label != USM_HEADING))
        {
            row(text, label, &heading_value(label, answers));
        }
        match merged_row(query.name) {
            Some(_) if index > 0 && queries[index - 1].label == query.label => {}
            Some(merged) if members(merged).any(shows) => {
                row(text, query.label, &merged_value(merged, answers))
            }
            Some(_) => {}
            None if lacks_precision(query, answers) => row(text, query.label, NOT_APPLICABLE),
            None if shows(query) => single(text, query, answers),
            None => {}
        }
        if query.value == HOST_QUEUE_PROPERTIES
            && shows(query)
            && answers.has_extension("cl_intel_exec_by_local_thread")
        {
            row(text, LOCAL_THREAD_ROW, "Yes");
        }
    }
}

fn members(merged: &Merged) -> impl Iterator<Item = &'static Query> {
    merged.members.iter().filter_map(|name| query(name))
}

/// `(core, extension)`, as far as each applies.
fn reasons(answers: &Answers, since: Version, extension: &str) -> String {
    let core = (answers.version() >= Some(since)).then_some("core");
    value::joined(
        core.into_iter()
            .chain(answers.has_extension(extension).then_some(extension)),
        ", ",
    )
}

fn heading_value(label: &str, answers: &Answers) -> String {
    match label {
        PARTITION_HEADING => match reasons(answers, Version(1, 2), "cl_ext_device_fission") {
            reasons if reasons.is_empty() => NOT_APPLICABLE.into(),
            reasons => format!("({reasons})"),
        },
        USM_HEADING => "(cl_intel_unified_shared_memory)".into(),
        _ => String::new(),
    }
}

/// For a query about half or double: the extension that provides the type, if any.
fn precision_extension(query: &str, answers: &Answers) -> Option<Option<&'static str>> {
    match query {
        "CL_DEVICE_HALF_FP_CONFIG" | "CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF" => {
            Some(Some("cl_khr_fp16").filter(|name| answers.has_extension(name)))
        }
        "CL_DEVICE_DOUBLE_FP_CONFIG" | "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE" => {
            Some(answers.fp64_extension())
        }
        _ => None,
    }
}

fn lacks_precision(query: &Query, answers: &Answers) -> bool {
    precision_extension(query.name, answers) == Some(None)
        && answers.extensions().is_some()
        && answers.mentions("CL_DEVICE_SINGLE_FP_CONFIG")
}

fn merged_value(merged: &Merged, answers: &Answers) -> String {
    let is_optional = |query: &Query| query.name == "CL_DEVICE_PCI_DOMAIN_ID_NV";
    let failed = members(merged).filter(|query| {
        !is_optional(query) && answers.get(query.name).is_none() && answers.mentions(query.name)
    });
    if let Some(placeholder) = failed
        .min_by_key(|query| query.raw_row)
        .and_then(|query| value::placeholder(query, answers, Words::Human))
    {
        return placeholder;
    }
    let numbers: Vec<_> = merged
        .members
        .iter()
        .map(|name| {
            answers
                .number(name)
                .map_or("?".into(), |number| number.to_string())
        })
        .collect();
    match merged.shape {
        Shape::Numbers(separator, suffix) => numbers.join(separator) + suffix,
        Shape::NvidiaAddress => answers
            .nvidia_address()
            .map_or("?".into(), |address| format!("PCI-E, {address}")),
        Shape::AddressBits => match answers.flag(merged.members[1]) {
            Some(is_little) => format!(
                "{}, {}-Endian",
                numbers[0],
                if is_little { "Little" } else { "Big" }
            ),
            None => numbers[0].clone(),
        },
        Shape::VectorWidths => {
            let extension = precision_extension(merged.members[0], answers)
                .filter(|_| answers.extensions().is_some());
            let suffix = extension.map_or(String::new(), |name| {
                format!(" ({})", name.unwrap_or("n/a"))
            });
            format!("{:>8} / {:<8}{suffix}", numbers[0], numbers[1])
        }
    }
}

fn single(text: &mut String, query: &Query, answers: &Answers) {
    match (query.kind, answers.get(query.name)) {
        (Kind::Flags(names), Some(Value::Number(bits))) if names.style == Style::Rows => {
            bit_rows(text, query, names, *bits, answers)
        }
        (_, Some(Value::NameVersions(items))) => {
            let line = |item: &crate::report::NameVersion| {
                format!(
                    "{:<65}{:>8} ({})",
                    item.name,
                    hex(item.version),
                    Version::unpack(item.version)
                )
            };
            stacked(text, query.label, items.iter().map(line));
        }
        (_, Some(Value::QueueFamilies(families))) => {
            let list = |label: &str, names, bits| {
                format!(
                    "{label:>63}  {}",
                    value::flags(names, bits, Words::Human).join(", ")
                )
            };
            let lines = families.iter().flat_map(|family| {
                let capabilities = list(
                    "Capabilities",
                    &names::QUEUE_FAMILY_INTEL,
                    family.capabilities,
                );
                [
                    format!("{:<65}({})", family.name, family.count),
                    list("Queue properties", &names::QUEUE, family.properties),
                    capabilities,
                ]
            });
            stacked(text, query.label, lines);
        }
        _ => {
            let value = value::of(query, answers, Words::Human);
            let is_device =
                !query.name.starts_with("CL_PLATFORM") && !query.name.starts_with("CL_ICDL");
            row(
                text,
                query.label,
                if value.is_empty() && is_device {
                    NOT_APPLICABLE
                } else {
                    &value
                },
            );
        }
    }
}

fn stacked(text: &mut String, label: &str, mut lines: impl Iterator<Item = String>) {
    row(text, label, &lines.next().unwrap_or_default());
    for line in lines {
        let _ = writeln!(text, "{:VALUE_COLUMN$}{}", "", terminal(&line));
    }
}

fn bit_rows(text: &mut String, query: &Query, names: &Names, bits: u64, answers: &Answers) {
    let heading = match (query.name, precision_extension(query.name, answers)) {
        (_, Some(extension)) => extension.map_or(String::new(), |name| format!("({name})")),
        ("CL_DEVICE_SINGLE_FP_CONFIG", _) => "(core)".into(),
        ("CL_DEVICE_SVM_CAPABILITIES", _) => {
            format!("({})", reasons(answers, Version(2, 0), "cl_amd_svm"))
        }
        _ => String::new(),
    };
    row(text, query.label, &heading);
    for name in names.set_in(value::shown_bits(query)) {
        row(
            text,
            &format!("  {}", name.label),
            if bits & name.value != 0 { "Yes" } else { "No" },
        );
    }
}
