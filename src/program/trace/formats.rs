//! A call as a line of text, of JSON, or of a Chrome trace.

use std::fmt::Write;

use serde_json::{Value, json};

use super::Line;
use crate::text::escape;

fn plain(value: &Value, into: &mut String) {
    match value {
        Value::Null => into.push_str("NULL"),
        Value::String(text) if !text.is_empty() && !text.contains([' ', ',']) => {
            into.push_str(text)
        }
        Value::Array(items) => {
            into.push('[');
            for (index, item) in items.iter().enumerate() {
                into.push_str(if index == 0 { "" } else { ", " });
                plain(item, into);
            }
            into.push(']');
        }
        other => _ = write!(into, "{other}"),
    }
}

pub fn call(line: &Line) -> String {
    let mut text = format!("{}(", line.call);
    for (index, (name, value)) in line.arguments.iter().enumerate() {
        text.extend([if index == 0 { "" } else { ", " }, name, "="]);
        plain(value, &mut text);
    }
    escape::terminal(&(text + ")")).into_owned()
}

pub fn text(line: &Line) -> String {
    let outcome = match (
        &line.result,
        &line.returned,
        line.duration_ns.unwrap_or(0) as f64 / 1e6,
    ) {
        (None, ..) => "never returned".into(),
        (_, Some(object), time) if !line.has_failed() => {
            format!("= {} ({time:.3} ms)", escape::terminal(object))
        }
        (Some(result), _, time) => format!("= {result} ({time:.3} ms)"),
    };
    format!(
        "{:10.6} {}:{} {} {outcome}",
        line.start_ns as f64 / 1e9,
        line.pid,
        line.thread,
        call(line)
    )
}

/// An event of the Chrome trace format, whose times are in microseconds.
pub fn timeline_event(line: &Line) -> String {
    let name = line
        .kernel
        .as_ref()
        .map_or(line.call.into(), |kernel| format!("{} {kernel}", line.call));
    escape::json(&json!({
        "name": name, "cat": "OpenCL", "ph": if line.duration_ns.is_some() { "X" } else { "B" },
        "ts": line.start_ns as f64 / 1e3, "dur": line.duration_ns.unwrap_or(0) as f64 / 1e3,
        "pid": line.pid, "tid": line.thread, "args": {"call": call(line), "result": line.result},
    }))
}
