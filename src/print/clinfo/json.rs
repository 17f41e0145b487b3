//! clinfo's JSON. It is written by hand to keep clinfo's uneven spacing, since some scripts read
//! it as text. Every string goes through a JSON writer, so it is always valid.

use std::collections::HashMap;
use std::fmt::Display;

use super::value::{self, Words};
use super::{Options, Subject};
use crate::layout::clinfo::{bits_of_precision, is_grouped};
use crate::layout::image_formats;
use crate::opencl::names::{self, Names};
use crate::opencl::queries::*;
use crate::opencl::{Kind, Query, Version};
use crate::report::{Answers, Device, Loader, NameVersion, Platform, QueueFamily, Report, Value};
use crate::text::escape::json as quoted;
use crate::text::joined;

pub fn print(report: &Report, options: &Options) -> String {
    let mut platforms = Vec::new();
    let mut device_lists = Vec::new();
    for (number, chosen) in options.chosen_platforms(report) {
        platforms.push(platform(chosen, options));
        device_lists.push(devices(number, chosen, options));
    }
    let mut members = vec![member("platforms", array(platforms))];
    if !device_lists.is_empty() {
        members.push(member("devices", array(device_lists)));
    }
    if let Some(shown) = options.loader(report) {
        members.push(member("icd_loader", loader(shown, options)));
    }
    object(members)
}

fn platform(platform: &Platform, options: &Options) -> String {
    if options.list {
        quoted(&value::of(
            &CL_PLATFORM_NAME,
            &platform.answers,
            Words::Symbols,
        ))
    } else if options.shows_more_than_devices() {
        let subject = Subject::alone(&platform.answers);
        object(query_members(PLATFORM_QUERIES, subject, options))
    } else {
        object([])
    }
}

fn devices(number: usize, platform: &Platform, options: &Options) -> String {
    let online = options.chosen_devices(number, platform).into_iter();
    let online = online.map(|(_, chosen)| device(chosen, platform, options));
    let mut members = vec![member("online", array(online))];
    if let Some(offline) = options.offline_devices(platform) {
        let offline = offline
            .iter()
            .map(|chosen| device(chosen, platform, options));
        members.push(member("offline", array(offline)));
    }
    object(members)
}

fn device(device: &Device, platform: &Platform, options: &Options) -> String {
    if options.list {
        return quoted(&value::of(&CL_DEVICE_NAME, &device.answers, Words::Symbols));
    }
    let subject = Subject::device(device, platform);
    let mut members = query_members(DEVICE_QUERIES, subject, options);
    if let Some(formats) = &device.image_formats {
        members.push(member(image_formats::JSON_KEY, quoted(formats)));
    }
    object(members)
}

fn loader(loader: &Loader, options: &Options) -> String {
    let mut members = query_members(LOADER_QUERIES, Subject::alone(&loader.answers), options);
    if let Some(version) = &loader.detected_version {
        members.push(member("_detected_version", quoted(version)));
    }
    object(members)
}

fn query_members(queries: &[Query], subject: Subject, options: &Options) -> Vec<String> {
    queries
        .iter()
        .filter(|query| options.shows(query, subject))
        .map(|query| member(query.name, answer(query, subject.answers)))
        .collect()
}

/// A failure, and any value that has no form of its own here, is a string as in the raw layout.
fn answer(query: &Query, answers: &Answers) -> String {
    let own_form = answers.get(query).and_then(|value| typed(query, value));
    own_form.unwrap_or_else(|| quoted(&value::of(query, answers, Words::Symbols)))
}

fn typed(query: &Query, value: &Value) -> Option<String> {
    let json = match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => match query.kind {
            Kind::Enum(_) => return None,
            Kind::Version => version(*number),
            Kind::Flags(names) => {
                bit_field(names.json_key, names, *number, bits_of_precision(query))
            }
            _ => number.to_string(),
        },
        Value::Numbers(numbers) => number_list(query, numbers)?,
        Value::Texts(texts) => strings(texts),
        Value::NameVersions(items) => name_versions(items),
        Value::QueueFamilies(families) => tightened(object(families.iter().map(queue_family))),
        Value::Text(_) | Value::Other(_) => return None,
    };
    Some(json)
}

fn number_list(query: &Query, numbers: &[u64]) -> Option<String> {
    let json = match (query.kind, query.kind.names()) {
        // A report holds every empty list as one of numbers.
        (Kind::NameVersions | Kind::QueueFamilies, _) => object([]),
        (Kind::Handles, _) => strings(numbers.iter().copied().map(value::hex)),
        (kind, _) if !kind.is_list() => return None,
        (_, Some(names)) if is_grouped(names) => return None,
        (_, Some(names)) => {
            let symbol = |number: &u64| value::enumerated(names, *number, Words::Symbols);
            let list = strings(numbers.iter().map(symbol));
            if query == CL_DEVICE_PARTITION_TYPES_EXT {
                tightened(list)
            } else {
                list
            }
        }
        (_, None) => format!(" [{} ]", joined(numbers, ", ")),
    };
    Some(json)
}

fn version(packed: u64) -> String {
    let dotted = quoted(&Version::unpack(packed));
    object([member("raw", packed), member("version", dotted)])
}

/// The number, and under `key` the symbols of those of its bits that are `shown`.
fn bit_field(key: &str, names: &Names, bits: u64, shown: u64) -> String {
    let symbols = strings(value::flags(names, bits & shown, Words::Symbols));
    object([member("raw", bits), member(key, symbols)])
}

/// A parser keeps only the last of equal keys, so the earlier ones get their version appended.
fn name_versions(items: &[NameVersion]) -> String {
    let mut last_index = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        last_index.insert(&item.name, index);
    }
    let mut members = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let mut key = item.name.clone();
        if last_index[&item.name] != index {
            key = format!("{key} {}", Version::unpack(item.version));
        }
        members.push(member(&key, version(item.version)));
    }
    tightened(object(members))
}

fn queue_family(family: &QueueFamily) -> String {
    let properties = bit_field("properties", &names::QUEUE, family.properties, u64::MAX);
    let names = &names::QUEUE_FAMILY_INTEL;
    let capabilities = bit_field("capabilities", names, family.capabilities, u64::MAX);
    let members = [
        member("count", family.count),
        // The misspelling is clinfo's.
        member("proprerties", properties),
        member("capabilities", capabilities),
    ];
    member(&family.name, format!("{{ {}}}", members.join(", ")))
}

/// `"key" : value`, where the value is JSON already.
fn member(key: &str, value: impl Display) -> String {
    format!("{} : {value}", quoted(key))
}

/// `{ a, b }`, or `{ }`.
fn object(members: impl IntoIterator<Item = String>) -> String {
    format!("{{{} }}", spaced(members))
}

/// `[ a, b ]`, or `[ ]`.
fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{} ]", spaced(items))
}

fn spaced(items: impl IntoIterator<Item = String>) -> String {
    joined(items.into_iter().map(|item| format!(" {item}")), ",")
}

/// `[ "a", "b" ]`. Unlike `array`, it has two spaces when it is empty.
fn strings(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items = items.into_iter().map(|item| quoted(item.as_ref()));
    format!("[ {} ]", joined(items, ", "))
}

/// Without the space after the opening bracket, as clinfo writes some lists, unless that is all
/// that the brackets hold.
fn tightened(json: String) -> String {
    if json == "{ }" {
        json
    } else {
        json.replacen(' ', "", 1)
    }
}
