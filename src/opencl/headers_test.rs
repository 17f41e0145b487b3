//! Holds the tables against the Khronos headers, from Debian's `opencl-headers`.

use std::collections::HashMap;

use super::errors::OPENCL_ERRORS;
use super::object_queries::OBJECT_QUERIES;
use super::{all_queries, names};
use crate::calls::CALLS;
use crate::calls::image_formats::{CHANNEL_ORDERS, CHANNEL_TYPES};

fn header(path: impl AsRef<std::path::Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).expect("install opencl-headers")).into_owned()
}

/// The macros that are defined as a number or as one bit.
fn defines() -> HashMap<String, i64> {
    let define = regex::Regex::new(
        r"(?mx) ^\#define \s+ (?<name>CL_\w+) \s+
          (?: \(1\ <<\ (?<bit>\d+)\) | 0x(?<hex>[0-9A-Fa-f]+) | (?<decimal>-?\d+) ) \s*$",
    )
    .unwrap();
    let mut values = HashMap::new();
    for entry in std::fs::read_dir("/usr/include/CL").expect("install opencl-headers") {
        for found in define.captures_iter(&header(entry.unwrap().path())) {
            let number =
                |group, radix| i64::from_str_radix(found.name(group)?.as_str(), radix).ok();
            let bit = number("bit", 10).map(|position| 1 << position);
            if let Some(value) = bit.or(number("hex", 16)).or(number("decimal", 10)) {
                values.insert(found["name"].to_owned(), value);
            }
        }
    }
    values
}

/// Asserts that each name has its value in the headers, and returns how many they define at all.
fn compare(rows: impl Iterator<Item = (&'static str, i64)>) -> usize {
    let defines = defines();
    let mut defined_count = 0;
    for (name, value) in rows {
        if let Some(defined) = defines.get(name) {
            assert_eq!(value, *defined, "{name}");
            defined_count += 1;
        }
    }
    defined_count
}

#[test]
fn queries_match() {
    let rows =
        all_queries().flat_map(|query| query.names().map(|name| (name, i64::from(query.value))));
    assert!(compare(rows) >= 215);
}

#[test]
fn object_queries_match() {
    let rows = OBJECT_QUERIES
        .iter()
        .map(|query| (query.name, query.value as i64));
    assert_eq!(compare(rows), OBJECT_QUERIES.len());
}

#[test]
fn error_codes_match() {
    let rows = OPENCL_ERRORS
        .iter()
        .map(|error| (error.name, i64::from(error.code)));
    // The registry has these vendors' codes, and the headers that Debian 12 ships do not.
    let is_newer = |code: &i32| matches!(code, -1024..=-1018 | -1107..=-1106 | -1130..=-1122);
    let codes = OPENCL_ERRORS.iter().map(|error| error.code);
    assert!(compare(rows) >= codes.filter(|code| !is_newer(code)).count());
}

#[test]
fn named_values_match() {
    let tables = all_queries().filter_map(|query| query.kind.names());
    let items = tables
        .chain([&names::MEMORY_FLAGS, &names::QUEUE_FAMILY_INTEL])
        .flat_map(|table| table.items);
    // clinfo gives this name to one bit, and the headers to all of them.
    let rows = items
        .filter(|name| name.symbol != "CL_DEVICE_TYPE_ALL")
        .map(|name| (name.symbol, name.value as i64));
    assert!(compare(rows) >= 200);
}

#[test]
fn image_formats_match() {
    let orders = CHANNEL_ORDERS
        .iter()
        .map(|row| (row.name, i64::from(row.number)));
    let types = CHANNEL_TYPES
        .iter()
        .map(|row| (row.name, i64::from(row.number)));
    let rows = CHANNEL_ORDERS.len() + CHANNEL_TYPES.len();
    assert_eq!(compare(orders.chain(types)), rows);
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
