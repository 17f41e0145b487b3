//! clinfo's JSON, with its spacing, since some scripts read it as text.

use super::Options;
use super::value::{self, Words};
use crate::opencl::names::{self, Names};
use crate::opencl::{DEVICE_QUERIES, Kind, LOADER_QUERIES, PLATFORM_QUERIES, Query, Version};
use crate::report::{Answers, Device, NameVersion, Platform, QueueFamily, Report, Value};
use crate::text::escape::json as quoted;

fn enclosed(open: char, items: impl IntoIterator<Item = String>, close: char) -> String {
    format!(
        "{open}{} {close}",
        value::joined(items.into_iter().map(|item| format!(" {item}")), ",")
    )
}

fn field(key: &str, value: impl std::fmt::Display) -> String {
    format!("{} : {value}", quoted(key))
}

fn strings(items: impl IntoIterator<Item = String>) -> String {
    format!(
        "[ {} ]",
        value::joined(items.into_iter().map(|item| quoted(&item)), ", ")
    )
}

/// Without the space after the bracket, as clinfo writes some lists.
fn tight(text: String) -> String {
    if text.len() > 3 {
        text.replacen(' ', "", 1)
    } else {
        text
    }
}

pub fn print(report: &Report, options: &Options) -> String {
    let platforms = options.platforms(report);
    let describe = |queries: &[Query], answers: &Answers, platform: &Answers| match options.list {
        true => quoted(&value::of(&queries[0], answers, Words::Symbols)),
        false => enclosed('{', fields(queries, answers, platform, options), '}'),
    };
    let platform = |(_, platform): &(usize, &Platform)| match options.devices.is_empty()
        || !options.properties.is_empty()
        || options.list
    {
        true => describe(PLATFORM_QUERIES, &platform.answers, &platform.answers),
        false => "{ }".into(),
    };
    let devices = |(number, platform): &(usize, &Platform)| {
        let device = |device: &Device| describe(DEVICE_QUERIES, &device.answers, &platform.answers);
        let online = enclosed(
            '[',
            options
                .devices(*number, platform)
                .into_iter()
                .map(|(_, found)| device(found)),
            ']',
        );
        let offline = options
            .offline_devices(platform)
            .map(|offline| field("offline", enclosed('[', offline.iter().map(device), ']')));
        enclosed(
            '{',
            [field("online", online)].into_iter().chain(offline),
            '}',
        )
    };
    let mut top = vec![field(
        "platforms",
        enclosed('[', platforms.iter().map(platform), ']'),
    )];
    if !platforms.is_empty() {
        top.push(field(
            "devices",
            enclosed('[', platforms.iter().map(devices), ']'),
        ));
    }
    if let Some(loader) = report
        .loader
        .as_ref()
        .filter(|loader| options.shows_loader() && loader.answers != Answers::default())
    {
        let detected = loader
            .detected_version
            .as_ref()
            .map(|version| field("_detected_version", quoted(version)));
        top.push(field(
            "icd_loader",
            enclosed(
                '{',
                fields(LOADER_QUERIES, &loader.answers, &loader.answers, options)
                    .into_iter()
                    .chain(detected),
                '}',
            ),
        ));
    }
    enclosed('{', top, '}')
}

fn fields(
    queries: &[Query],
    answers: &Answers,
    platform: &Answers,
    options: &Options,
) -> Vec<String> {
    let shown = queries
        .iter()
        .filter(|query| options.shows(query, answers, platform));
    shown
        .map(|query| field(query.name, json_value(query, answers)))
        .collect()
}

fn version(packed: u64) -> String {
    enclosed(
        '{',
        [
            field("raw", packed),
            field("version", quoted(&Version::unpack(packed))),
        ],
        '}',
    )
}

fn bit_field(key: &str, names: &Names, bits: u64, shown: u64) -> String {
    enclosed(
        '{',
        [
            field("raw", bits),
            field(
                key,
                strings(value::flags(names, bits & shown, Words::Symbols)),
            ),
        ],
        '}',
    )
}

/// A parser keeps only the last of equal keys, so the earlier ones get their version appended.
fn name_versions(items: &[NameVersion]) -> String {
    let last: std::collections::HashMap<_, _> = items
        .iter()
        .enumerate()
        .map(|(index, item)| (&item.name, index))
        .collect();
    let entry = |(index, item): (usize, &NameVersion)| match last[&item.name] == index {
        true => field(&item.name, version(item.version)),
        false => field(
            &format!("{} {}", item.name, Version::unpack(item.version)),
            version(item.version),
        ),
    };
    tight(enclosed('{', items.iter().enumerate().map(entry), '}'))
}

fn queue_family(family: &QueueFamily) -> String {
    let properties = field(
        "proprerties",
        bit_field("properties", &names::QUEUE, family.properties, !0),
    );
    let capabilities = field(
        "capabilities",
        bit_field(
            "capabilities",
            &names::QUEUE_FAMILY_INTEL,
            family.capabilities,
            !0,
        ),
    );
    field(
        &family.name,
        format!(
            "{{ {}, {properties}, {capabilities}}}",
            field("count", family.count)
        ),
    )
}

fn json_value(query: &Query, answers: &Answers) -> String {
    match (query.kind, answers.get(query.name)) {
        (_, Some(Value::Bool(flag))) => flag.to_string(),
        (Kind::Version, Some(Value::Number(packed))) => version(*packed),
        (Kind::Flags(names), Some(Value::Number(bits))) => {
            bit_field(names.json_key, names, *bits, value::shown_bits(query))
        }
        (kind, Some(Value::Number(number))) if !matches!(kind, Kind::Enum(_)) => number.to_string(),
        (_, Some(Value::NameVersions(items))) => name_versions(items),
        (_, Some(Value::QueueFamilies(families))) => {
            tight(enclosed('{', families.iter().map(queue_family), '}'))
        }
        (_, Some(Value::Texts(texts))) => strings(texts.iter().cloned()),
        (Kind::NameVersions | Kind::QueueFamilies, Some(Value::Numbers(_))) => "{ }".into(),
        (Kind::Handles, Some(Value::Numbers(handles))) => {
            strings(handles.iter().map(|handle| value::hex(*handle)))
        }
        (kind, Some(Value::Numbers(numbers)))
            if kind.is_list() && !kind.names().is_some_and(crate::layout::clinfo::is_grouped) =>
        {
            match kind.names() {
                Some(names) => {
                    let list = strings(
                        numbers
                            .iter()
                            .map(|value| value::item(names, *value, Words::Symbols)),
                    );
                    if query.name == "CL_DEVICE_PARTITION_TYPES_EXT" {
                        tight(list)
                    } else {
                        list
                    }
                }
                None => format!(" [{} ]", value::joined(numbers, ", ")),
            }
        }
        _ => quoted(&value::of(query, answers, Words::Symbols)),
    }
}
