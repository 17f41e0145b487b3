//! Writes a report in the layout of AMD's own `clinfo`. A row whose value is unknown is left out.

use std::fmt::Write;

use super::clinfo::value::{self, Words, yes_or_no};
use crate::layout::amd::{DEVICE_COUNT, DEVICE_ROWS, Form, PLATFORM_COUNT, PLATFORM_ROWS, Row};
use crate::opencl::Kind;
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::opencl::queries::CL_PLATFORM_NAME;
use crate::report::{Answers, PciAddress, Platform, Report};
use crate::text::escape::terminal;

const VALUE_COLUMN: usize = 48;
const TAB_WIDTH: usize = 8;
/// What stands between platforms, between devices, and at the end.
const GAP: &str = "\n\n";

pub fn print(report: &Report) -> String {
    if report.platforms.is_empty() {
        let code = report.platforms_error.unwrap_or(PLATFORM_NOT_FOUND);
        return format!("ERROR: clGetPlatformIDs({code})\n");
    }
    let mut text = String::new();
    write_line(
        &mut text,
        PLATFORM_COUNT,
        &report.platforms.len().to_string(),
    );
    for platform in &report.platforms {
        write_rows(&mut text, PLATFORM_ROWS, &platform.answers);
    }
    for platform in &report.platforms {
        text += GAP;
        write_devices(&mut text, platform);
    }
    text + GAP
}

fn write_devices(text: &mut String, platform: &Platform) {
    let name = platform.answers.verbatim(CL_PLATFORM_NAME);
    write_line(text, "  Platform Name:", name.unwrap_or_default());
    if let Some(code) = platform.devices_error {
        let _ = writeln!(text, "ERROR: clGetDeviceIDs({code})");
    } else if let Some(devices) = &platform.devices {
        write_line(text, DEVICE_COUNT, &devices.len().to_string());
    }
    for (number, device) in platform.devices().iter().enumerate() {
        if number > 0 {
            text.push_str(GAP);
        }
        write_rows(text, DEVICE_ROWS, &device.answers);
    }
}

fn write_rows(text: &mut String, rows: &[Row], answers: &Answers) {
    for row in rows {
        let Some(value) = row_value(row, answers) else {
            continue;
        };
        let label = format!("  {}", row.label);
        // The one heading that has no colon has no padding either.
        if label.ends_with(':') {
            write_line(text, &label, &value);
        } else {
            let _ = writeln!(text, "{label}");
        }
    }
}

/// The tool pads with tabs, and with at least one.
fn write_line(text: &mut String, label: &str, value: &str) {
    let padding = VALUE_COLUMN.saturating_sub(label.len()).max(1);
    let tabs = "\t".repeat(padding.div_ceil(TAB_WIDTH));
    let _ = writeln!(text, "{label}{tabs} {}", terminal(value));
}

fn row_value(row: &Row, answers: &Answers) -> Option<String> {
    let query = row.query;
    let answer = answers.get(query)?;
    let number = answer.number();
    let text = match row.form {
        Form::Obsolete | Form::Handle => return None,
        Form::Heading => String::new(),
        Form::Plain if matches!(query.kind, Kind::Bool) => value::text(query, answer, Words::Human),
        Form::Plain => value::text(query, answer, Words::Symbols),
        Form::Digit => number?.to_string(),
        Form::Megahertz => format!("{}Mhz", number?),
        Form::Hex => format!("{:x}h", number?),
        Form::ByteOrder if number? == 0 => "Big".into(),
        Form::ByteOrder => "Little".into(),
        Form::Bit(bit) => yes_or_no(number? & bit != 0).into(),
        Form::Element(index) => answers.numbers(query)?.get(index)?.to_string(),
        Form::Enum(own) if number == Some(own.value) => own.word.into(),
        Form::Enum(_) => value::text(query, answer, Words::Human),
        Form::Topology => {
            let address = PciAddress::parse(answers.text(query)?)?;
            format!(
                "PCI[ B#{}, D#{}, F#{} ]",
                address.bus, address.device, address.function
            )
        }
    };
    Some(text)
}
