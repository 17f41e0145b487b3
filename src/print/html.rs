//! One self-contained page with the devices side by side.
//!
//! `templates/report.html` lays it out and escapes the markup. What a browser would obey even in
//! plain text, such as a change of direction, is escaped here, as for a terminal.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use serde::Serialize;

use super::clinfo::value::{self, Words};
use super::document::{Detail, Findings};
use super::markdown::notes;
use super::overview::missing_devices;
use crate::opencl::images::{ImageFormat, ImageUse, SharedUses, describe_uses};
use crate::opencl::{DEVICE_QUERIES, PLATFORM_QUERIES, Query};
use crate::report::{Answers, ImageFormats, Report};
use crate::text::escape::{json, terminal};
use crate::text::joined;

/// Beyond this, a row for each extension would make the page grow with the square of the report.
const MAX_EXTENSION_ROWS: usize = 400;

/// The same for image formats. Khronos's orders and types make fewer.
const MAX_FORMAT_ROWS: usize = 400;

/// Nobody compares more, and each column has a cell in every row. The page's snapshot has them all.
const MAX_COLUMNS: usize = 128;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    notes: Vec<String>,
    findings: &'a Findings,
    tables: [Table; 3],
    /// The report itself, so that `--from` reads the page back.
    snapshot: String,
}

struct Table {
    title: String,
    headings: Vec<String>,
    rows: Vec<Row>,
}

/// One property, extension or image format.
struct Row {
    label: String,
    /// The query's name, or what else the row is.
    small_print: &'static str,
    /// One for each column; `None` where the report does not say.
    cells: Vec<Option<String>>,
    /// Whether the cells that are known disagree.
    differs: bool,
}

/// One device or platform.
struct Column<'a> {
    heading: String,
    answers: &'a Answers,
}

pub fn print(report: &Report, findings: &Findings) -> String {
    let page = Page {
        findings,
        notes: notes(report).iter().map(|note| inert(note)).collect(),
        tables: [
            table("Devices", DEVICE_QUERIES, &device_columns(report)),
            image_formats_table(report),
            table("Platforms", PLATFORM_QUERIES, &platform_columns(report)),
        ],
        snapshot: json_for_script(report),
    };
    page.render().expect("writing to a string cannot fail") + "\n"
}

fn device_columns(report: &Report) -> Vec<Column<'_>> {
    let columns = report.devices().map(|numbered| Column {
        heading: numbered.label(),
        answers: &numbered.device.answers,
    });
    columns.collect()
}

fn platform_columns(report: &Report) -> Vec<Column<'_>> {
    let mut columns = Vec::new();
    for (number, platform) in report.numbered_platforms() {
        let mut heading = format!("{number} {}", platform.title());
        if let Some(reason) = missing_devices(platform) {
            heading += &format!(" ({reason})");
        }
        let answers = &platform.answers;
        columns.push(Column { heading, answers });
    }
    columns
}

fn table(title: &'static str, queries: &[Query], columns: &[Column]) -> Table {
    let count = columns.len();
    let (title, columns) = match columns.get(..MAX_COLUMNS) {
        Some(first) if count > MAX_COLUMNS => (
            format!("{title}: the first {MAX_COLUMNS} of {count}"),
            first,
        ),
        _ => (title.to_owned(), columns),
    };
    let has_own_row = |query: &&Query| {
        !query.label.is_empty() && !query.lists_extensions() && !query.lists_extension_versions()
    };
    let properties = queries.iter().filter(has_own_row);
    let mut rows: Vec<Row> = properties
        .filter_map(|query| property_row(query, columns))
        .collect();
    rows.extend(extension_rows(queries, columns));
    Table {
        title,
        headings: columns
            .iter()
            .map(|column| inert(&column.heading))
            .collect(),
        rows,
    }
}

fn property_row(query: &Query, columns: &[Column]) -> Option<Row> {
    Row::new(query.title(), query.name, columns, |answers| {
        if !answers.mentions(query) {
            return None;
        }
        let value = value::of(query, answers, Words::Human);
        match answers.rounding(query) {
            Some(_) => Some(format!("about {value}")),
            None => Some(value),
        }
    })
}

/// A row for each extension that any column has or, if there are too many, one row of whole lists.
fn extension_rows(queries: &[Query], columns: &[Column]) -> Vec<Row> {
    let lists = columns
        .iter()
        .filter_map(|column| column.answers.extensions());
    let names: BTreeSet<&str> = lists.flatten().collect();
    if names.len() > MAX_EXTENSION_ROWS {
        let lists = queries.iter().filter(|query| query.lists_extensions());
        return lists
            .filter_map(|query| property_row(query, columns))
            .collect();
    }
    names
        .iter()
        .filter_map(|name| extension_row(name, columns))
        .collect()
}

fn extension_row(name: &str, columns: &[Column]) -> Option<Row> {
    Row::new(name, "extension", columns, |answers| {
        let is_listed = answers.extensions()?.any(|extension| extension == name);
        Some(if is_listed { "Yes" } else { "No" }.to_owned())
    })
}

/// A row for each format that any device has. Only the devices that were asked have a column.
fn image_formats_table(report: &Report) -> Table {
    let asked = || report.devices().filter(|one| one.image_formats.is_some());
    let shown = || asked().take(MAX_COLUMNS);
    let columns: Vec<_> = shown()
        .filter_map(|one| one.device.image_formats.as_ref())
        .map(FormatsColumn::of)
        .collect();
    let formats: BTreeSet<_> = columns.iter().flat_map(|it| it.by_format.keys()).collect();

    let failures = columns.iter().map(|column| column.failures.clone());
    let mut rows = Vec::from_iter(Row::of_cells("Unknown", "", failures));
    for format in formats.iter().take(MAX_FORMAT_ROWS) {
        let cells = columns.iter().map(|column| column.cell(format));
        rows.extend(Row::of_cells(&format.to_string(), "image format", cells));
    }
    let title = if formats.len() > MAX_FORMAT_ROWS || asked().count() > MAX_COLUMNS {
        format!("Image formats: at most {MAX_FORMAT_ROWS}, of at most {MAX_COLUMNS} devices")
    } else if rows.is_empty() {
        "Image formats: none".to_owned()
    } else {
        "Image formats".to_owned()
    };
    Table {
        title,
        headings: shown().map(|device| inert(&device.label())).collect(),
        rows,
    }
}

/// One device's image formats.
struct FormatsColumn {
    by_format: BTreeMap<ImageFormat, BTreeSet<ImageUse>>,
    /// The uses that the driver was asked about. A format that has them all is a plain "Yes".
    asked: BTreeSet<ImageUse>,
    /// Without any, a format is not missing but unknown.
    has_a_list: bool,
    /// The uses that have no list, and why.
    failures: Option<String>,
}

impl FormatsColumn {
    fn of(formats: &ImageFormats) -> FormatsColumn {
        let asked = formats.answers().map(|(image_use, _)| image_use).collect();
        let answers = formats.answers();
        let failed = answers.filter_map(|(one, answer)| Some((one, answer.failure()?)));
        let describe =
            |failure: SharedUses<String>| match describe_uses(&failure.uses().collect(), &asked) {
                Some(uses) => format!("{uses}: {}", failure.value),
                None => failure.value,
            };
        let failures = joined(SharedUses::among(failed).into_iter().map(describe), ". ");
        FormatsColumn {
            by_format: formats.uses_by_format(),
            has_a_list: formats.answers().any(|(_, it)| it.formats().is_some()),
            failures: (!failures.is_empty()).then_some(failures),
            asked,
        }
    }

    fn cell(&self, format: &ImageFormat) -> Option<String> {
        match self.by_format.get(format) {
            Some(uses) => Some(describe_uses(uses, &self.asked).unwrap_or("Yes".to_owned())),
            None => self.has_a_list.then(|| "No".to_owned()),
        }
    }
}

impl Row {
    /// `None` if no column has a cell for it.
    fn new(
        label: &str,
        small_print: &'static str,
        columns: &[Column],
        cell: impl Fn(&Answers) -> Option<String>,
    ) -> Option<Row> {
        let cells = columns.iter().map(|column| cell(column.answers));
        Row::of_cells(label, small_print, cells)
    }

    fn of_cells(
        label: &str,
        small_print: &'static str,
        cells: impl Iterator<Item = Option<String>>,
    ) -> Option<Row> {
        let mut cells: Vec<_> = cells.collect();
        let mut known = cells.iter().flatten();
        let first = known.next()?;
        let differs = known.any(|text| text != first);
        for text in cells.iter_mut().flatten() {
            *text = inert(text);
        }
        Some(Row {
            label: inert(label),
            small_print,
            cells,
            differs,
        })
    }
}

pub(super) fn inert(text: &str) -> String {
    terminal(text).into_owned()
}

/// JSON in which nothing can end the `<script>` element, or be taken for an entity.
pub(super) fn json_for_script(value: &impl Serialize) -> String {
    json(value).replace('<', r"\u003c").replace('&', r"\u0026")
}
