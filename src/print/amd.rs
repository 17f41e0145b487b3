//! The layout of AMD's own `clinfo`.

use std::fmt::Write;

use super::clinfo::value::{self, Words};
use crate::layout::amd::{DEVICE_COUNT, DEVICE_ROWS, Form, PLATFORM_COUNT, PLATFORM_ROWS, Row};
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::opencl::{Kind, query};
use crate::report::{Answers, PciAddress, Report};
use crate::text::escape::terminal;

const VALUE_COLUMN: usize = 48;

fn line(text: &mut String, label: &str, value: &str) {
    let tabs = (VALUE_COLUMN - label.len().min(VALUE_COLUMN - 1)).div_ceil(8);
    let _ = writeln!(text, "{label}{} {}", "\t".repeat(tabs), terminal(value));
}

pub fn print(report: &Report) -> String {
    if report.platforms.is_empty() {
        return format!(
            "ERROR: clGetPlatformIDs({})\n",
            report.platforms_error.unwrap_or(PLATFORM_NOT_FOUND)
        );
    }
    let mut text = String::new();
    line(
        &mut text,
        PLATFORM_COUNT,
        &report.platforms.len().to_string(),
    );
    for platform in &report.platforms {
        rows(&mut text, PLATFORM_ROWS, &platform.answers);
    }
    for platform in &report.platforms {
        text += "\n\n";
        line(
            &mut text,
            "  Platform Name:",
            platform
                .answers
                .verbatim("CL_PLATFORM_NAME")
                .unwrap_or_default(),
        );
        if let Some(code) = platform.devices_error {
            let _ = writeln!(text, "ERROR: clGetDeviceIDs({code})");
        } else if let Some(devices) = &platform.devices {
            line(&mut text, DEVICE_COUNT, &devices.len().to_string());
        }
        for (number, device) in platform.devices().iter().enumerate() {
            text += if number > 0 { "\n\n" } else { "" };
            rows(&mut text, DEVICE_ROWS, &device.answers);
        }
    }
    text + "\n\n"
}

fn rows(text: &mut String, rows: &[Row], answers: &Answers) {
    for row in rows {
        match cell(row, answers) {
            Some(_) if !row.label.ends_with(':') => drop(writeln!(text, "  {}", row.label)),
            Some(value) => line(text, &format!("  {}", row.label), &value),
            None => {}
        }
    }
}

fn cell(row: &Row, answers: &Answers) -> Option<String> {
    let (query, known) = (query(row.query)?, answers.get(row.query)?);
    let number = known.number();
    let choose = |words: [&str; 2], is_set: bool| words[usize::from(is_set)].to_owned();
    Some(match row.form {
        Form::Former | Form::Handle => return None,
        Form::Heading => String::new(),
        Form::Plain if matches!(query.kind, Kind::Bool) => value::text(query, known, Words::Human),
        Form::Plain => value::text(query, known, Words::Symbols),
        Form::Digit => number?.to_string(),
        Form::Megahertz => format!("{}Mhz", number?),
        Form::Hex => format!("{:x}h", number?),
        Form::ByteOrder => choose(["Big", "Little"], number? != 0),
        Form::Bit(bit) => choose(["No", "Yes"], number? & bit != 0),
        Form::Element(index) => answers.numbers(row.query)?.get(index)?.to_string(),
        Form::CacheType if number == Some(1) => "Read only".into(),
        Form::LocalMemoryType if number == Some(1) => "Scratchpad".into(),
        Form::CacheType | Form::LocalMemoryType => value::text(query, known, Words::Human),
        Form::Topology => {
            let address = PciAddress::parse(answers.text(row.query)?)?;
            format!(
                "PCI[ B#{}, D#{}, F#{} ]",
                address.bus, address.device, address.function
            )
        }
    })
}
