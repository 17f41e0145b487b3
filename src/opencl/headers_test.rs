//! Holds the tables against the Khronos headers, from Debian's `opencl-headers`.

use std::collections::HashMap;

use super::errors::OPENCL_ERRORS;
use super::{all_queries, names};
use crate::calls::CALLS;

fn header(path: impl AsRef<std::path::Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).expect("install opencl-headers")).into_owned()
}

fn defines() -> HashMap<String, i64> {
    let define = regex::Regex::new(
        r"(?m)^#define\s+(CL_\w+)\s+(?:\(1 << (\d+)\)|0x([0-9A-Fa-f]+)|(-?\d+))\s*$",
    )
    .unwrap();
    let mut values = HashMap::new();
    for entry in std::fs::read_dir("/usr/include/CL").expect("install opencl-headers") {
        for found in define.captures_iter(&header(entry.unwrap().path())) {
            let number = |group, radix| {
                found
                    .get(group)
                    .and_then(|text| i64::from_str_radix(text.as_str(), radix).ok())
            };
            if let Some(value) = number(2, 10)
                .map(|bit| 1 << bit)
                .or(number(3, 16))
                .or(number(4, 10))
            {
                values.insert(found[1].to_owned(), value);
            }
        }
    }
    values
}

/// Returns how many of the names the headers have.
fn compare(rows: impl Iterator<Item = (&'static str, i64)>) -> usize {
    let defines = defines();
    rows.filter_map(|(name, value)| {
        defines
            .get(name)
            .map(|defined| assert_eq!(value, *defined, "{name}"))
    })
    .count()
}

#[test]
fn queries_match() {
    let rows =
        all_queries().flat_map(|query| query.names().map(|name| (name, i64::from(query.value))));
    assert!(compare(rows) >= 215);
}

#[test]
fn error_codes_match() {
    assert_eq!(
        compare(
            OPENCL_ERRORS
                .iter()
                .map(|error| (error.name, i64::from(error.code)))
        ),
        OPENCL_ERRORS.len()
    );
}

#[test]
fn named_values_match() {
    let tables = all_queries().filter_map(|query| query.kind.names());
    let items = tables
        .chain([&names::MEMORY_FLAGS, &names::QUEUE_FAMILY_INTEL])
        .flat_map(|table| table.items);
    let rows = items
        .filter(|name| name.symbol != "CL_DEVICE_TYPE_ALL")
        .map(|name| (name.symbol, name.value as i64));
    assert!(compare(rows) >= 200);
}

#[test]
fn dispatch_slots_match() {
    let text = header("/usr/include/CL/cl_icd.h");
    let table = text
        .split("typedef struct _cl_icd_dispatch {")
        .nth(1)
        .unwrap()
        .split('}')
        .next()
        .unwrap();
    let member = regex::Regex::new(r"(\w+);").unwrap();
    let declared: Vec<_> = member
        .captures_iter(table)
        .map(|found| found[1].to_owned())
        .collect();
    assert_eq!(
        CALLS.iter().map(|call| call.name).collect::<Vec<_>>(),
        declared
    );
    assert!(
        CALLS
            .iter()
            .enumerate()
            .all(|(slot, call)| call.slot == slot)
    );
}
