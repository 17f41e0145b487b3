//! A device's image formats as a table, in which each format stands with the uses that have it.
//! `layout::image_formats` shows its form in clinfo's layouts.

use std::collections::{BTreeMap, BTreeSet};

use crate::calls::Function;
use crate::calls::image_formats::{order_name, type_name};
use crate::layout::image_formats::{HUMAN, UNNAMED_TYPE, Vocabulary};
use crate::opencl::images::{ImageFormat, SharedUses};
use crate::report::{FormatsAnswer, ImageFormats, NumberedDevice, Report};
use crate::text::escape::{markdown, markdown_code};
use crate::text::joined;
use crate::text::units::counted;

/// With more channel orders than this, which no driver has, they get no columns of their own.
const MAX_COLUMNS: usize = 32;

type Group = SharedUses<FormatsAnswer>;

/// The labels and values of the table's rows in one of clinfo's layouts. They are not escaped yet.
pub fn rows(formats: &ImageFormats, words: &Vocabulary) -> Vec<(String, String)> {
    let groups = groups(formats);
    let (count, indent) = ((words.group_count)(groups.len()), words.indent);
    let mut rows = vec![(words.heading.to_owned(), count)];
    for group in &groups {
        let (image_types, accesses) = uses_of(group, words);
        rows.extend([
            (format!("{indent}{}", words.image_types), image_types),
            (format!("{indent}{}", words.accesses), accesses),
            (format!("{indent}{}", words.formats), outcome(&group.value)),
        ]);
        let listed = group.value.formats().unwrap_or_default();
        let columns: BTreeSet<u32> = listed.iter().map(|format| format.0[0]).collect();
        for (channel_type, orders) in orders_by_type(listed) {
            let value = if words.has_columns && columns.len() <= MAX_COLUMNS {
                in_columns(&orders, &columns)
            } else {
                joined(orders.into_iter().map(order_name), " ")
            };
            rows.push((
                format!("{indent}{indent}{}", type_label(channel_type)),
                value,
            ));
        }
    }
    rows
}

/// A section for each device that has formats. Neighbours that have the same ones share it.
pub fn markdown_sections(report: &Report) -> String {
    let devices: Vec<NumberedDevice> = report.devices().collect();
    let mut text = String::new();
    for alike in devices.chunk_by(|one, next| {
        one.title() == next.title() && one.image_formats == next.image_formats
    }) {
        let Some(formats) = &alike[0].image_formats else {
            continue;
        };
        let label = markdown(&alike[0].label_with(alike.len() - 1));
        text += &format!("\n#### Image formats of {label}\n");
        text.extend(groups(formats).iter().map(markdown_group));
    }
    text
}

fn markdown_group(group: &Group) -> String {
    let (image_types, accesses) = uses_of(group, &HUMAN);
    let Some(listed) = group.value.formats() else {
        let failure = markdown(&group.value.failure().unwrap_or_default());
        return format!("\n{image_types}; {accesses}: unknown, since {failure}\n");
    };
    let count = counted(listed.len(), "format");
    let mut text = format!("\n{image_types}; {accesses}: {count}\n");
    if !listed.is_empty() {
        text += "\n| Channel type | Channel orders |\n|---|---|\n";
    }
    for (channel_type, orders) in orders_by_type(listed) {
        let orders = joined(orders.into_iter().map(order_name), " ");
        let [channel_type, orders] = [type_name(channel_type), orders].map(|it| markdown_code(&it));
        text += &format!("| {channel_type} | {orders} |\n");
    }
    text
}

/// The formats that the most uses have come first, and last the uses that have no format or no list.
fn groups(formats: &ImageFormats) -> Vec<Group> {
    let mut formats_by_uses = BTreeMap::<_, Vec<ImageFormat>>::new();
    for (format, uses) in formats.uses_by_format() {
        formats_by_uses.entry(uses).or_default().push(format);
    }
    let mut groups = Vec::new();
    for (uses, formats) in formats_by_uses {
        let answer = FormatsAnswer::Formats(formats);
        groups.extend(SharedUses::among(
            uses.into_iter().map(|one| (one, answer.clone())),
        ));
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.image_types.len() * group.accesses.len()));
    let answers = formats.answers();
    let without_any = answers.filter(|(_, answer)| answer.formats().is_none_or(<[_]>::is_empty));
    groups.extend(SharedUses::among(
        without_any.map(|(one, answer)| (one, answer.clone())),
    ));
    groups
}

fn uses_of(group: &Group, words: &Vocabulary) -> (String, String) {
    let image_types = group.image_types.iter().copied().map(words.image_type);
    let accesses = group.accesses.iter().copied().map(words.access);
    (
        joined(image_types, words.between_names),
        joined(accesses, words.between_names),
    )
}

/// The number of formats or, in brackets as clinfo has them, the failure.
fn outcome(answer: &FormatsAnswer) -> String {
    let failed = |function: Function, code| format!("<{} : error {code}>", function.name());
    match answer {
        FormatsAnswer::Formats(formats) => formats.len().to_string(),
        FormatsAnswer::Error(code) => failed(Function::clGetSupportedImageFormats, code),
        FormatsAnswer::ContextError(code) => failed(Function::clCreateContext, code),
        FormatsAnswer::Unanswered(reason) => format!("<{reason}>"),
    }
}

fn orders_by_type(formats: &[ImageFormat]) -> BTreeMap<u32, BTreeSet<u32>> {
    let mut orders = BTreeMap::<_, BTreeSet<_>>::new();
    for ImageFormat([channel_order, channel_type]) in formats {
        orders
            .entry(*channel_type)
            .or_default()
            .insert(*channel_order);
    }
    orders
}

fn type_label(channel_type: u32) -> String {
    match type_name(channel_type) {
        number if number.starts_with("0x") => format!("{UNNAMED_TYPE} {number}"),
        name => name,
    }
}

/// Each order stands in its own column, which is blank in a row that lacks it.
fn in_columns(orders: &BTreeSet<u32>, columns: &BTreeSet<u32>) -> String {
    let cell = |order: &u32| match order_name(*order) {
        name if orders.contains(order) => name,
        name => " ".repeat(name.len()),
    };
    joined(columns.iter().map(cell), " ").trim_end().to_owned()
}
