//! One self-contained page with the devices side by side.

use askama::Template;

use super::clinfo::value::{self, Words};
use super::overview::missing_devices;
use crate::opencl::{DEVICE_QUERIES, PLATFORM_QUERIES, Query};
use crate::report::{Answers, Report};
use crate::text::escape::{json, terminal};

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    notes: Vec<String>,
    tables: [Table; 2],
    /// The report itself, so that `--from` reads the page back.
    snapshot: String,
}

struct Table {
    title: &'static str,
    columns: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    name: String,
    cells: Vec<Option<String>>,
    differs: bool,
}

impl Row {
    fn new(label: &str, name: &str, cells: Vec<Option<String>>) -> Option<Row> {
        let first = cells.iter().flatten().next()?;
        let differs = cells.iter().flatten().any(|cell| cell != first);
        let cells = cells
            .into_iter()
            .map(|cell| cell.map(|text| terminal(&text).into_owned()))
            .collect();
        Some(Row {
            label: terminal(label).into_owned(),
            name: name.into(),
            cells,
            differs,
        })
    }
}

fn table(title: &'static str, queries: &[Query], columns: Vec<(String, &Answers)>) -> Table {
    let cells = |cell: &dyn Fn(&Answers) -> Option<String>| {
        columns.iter().map(|(_, answers)| cell(answers)).collect()
    };
    let shown = queries.iter().filter(|query| {
        !query.label.is_empty()
            && !query.name.ends_with("_EXTENSIONS")
            && !query.name.ends_with("EXTENSIONS_WITH_VERSION")
    });
    let property = |query: &Query| {
        let cell = |answers: &Answers| {
            let about = if answers.rounded.contains_key(query.name) {
                "about "
            } else {
                ""
            };
            answers
                .mentions(query.name)
                .then(|| format!("{about}{}", value::of(query, answers, Words::Human)))
        };
        Row::new(query.title(), query.name, cells(&cell))
    };
    let extensions: std::collections::BTreeSet<_> = columns
        .iter()
        .flat_map(|(_, answers)| answers.extensions())
        .flatten()
        .collect();
    let extension = |name: &str| {
        let cell = |answers: &Answers| {
            answers.extensions().map(|_| {
                if answers.has_extension(name) {
                    "Yes"
                } else {
                    "No"
                }
                .to_owned()
            })
        };
        Row::new(name, "extension", cells(&cell))
    };
    // Beyond this, a row for each would make the page grow with the square of the report.
    const MAX_EXTENSION_ROWS: usize = 400;
    let extension_rows: Vec<_> = match extensions.len() <= MAX_EXTENSION_ROWS {
        true => extensions.into_iter().filter_map(extension).collect(),
        false => queries
            .iter()
            .filter(|query| query.name.ends_with("_EXTENSIONS"))
            .filter_map(property)
            .collect(),
    };
    let rows = shown.filter_map(property).chain(extension_rows).collect();
    Table {
        title,
        columns: columns
            .iter()
            .map(|(heading, _)| terminal(heading).into_owned())
            .collect(),
        rows,
    }
}

pub fn print(report: &Report) -> String {
    let devices = report
        .devices()
        .map(|placed| (placed.label(), &placed.device.answers))
        .collect();
    let platforms = report.numbered_platforms().map(|(number, platform)| {
        let remark =
            missing_devices(platform).map_or(String::new(), |remark| format!(" ({remark})"));
        (
            format!("{number} {}{remark}", platform.title()),
            &platform.answers,
        )
    });
    let page = Page {
        notes: super::markdown::notes(report)
            .iter()
            .map(|note| terminal(note).into_owned())
            .collect(),
        tables: [
            table("Devices", DEVICE_QUERIES, devices),
            table("Platforms", PLATFORM_QUERIES, platforms.collect()),
        ],
        snapshot: json(report).replace('<', "\\u003c").replace('&', "\\u0026"),
    };
    page.render().expect("writing to a string cannot fail") + "\n"
}
