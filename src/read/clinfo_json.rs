//! `clinfo --json`. It is scanned, not parsed: clinfo writes invalid JSON at times, and pastes are cut.

use std::sync::LazyLock;

use super::scan::{Field, Labels};
use super::sections::Sections;
use super::value;
use crate::opencl::{Kind, Query, all_queries};
use crate::report::{Answer, Device, NameVersion, Platform, QueueFamily, Report, Value};
use crate::text::pattern;

enum Label {
    Platforms,
    Online,
    Offline,
    DetectedVersion,
    Other,
    Query(&'static Query),
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let keys = [
        ("platforms", Label::Platforms),
        ("online", Label::Online),
        ("offline", Label::Offline),
        ("_detected_version", Label::DetectedVersion),
        ("devices", Label::Other),
        ("icd_loader", Label::Other),
    ];
    let all = keys.into_iter().chain(
        all_queries().flat_map(|query| query.names().map(move |name| (name, Label::Query(query)))),
    );
    Labels::new(all.map(|(key, meaning)| (format!("\"{key}\":"), meaning)))
});

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let mut sections = Sections::default();
    let mut lists: Vec<Platform> = Vec::new();
    let (mut is_offline, mut begins_object, mut is_list_closed) = (false, true, true);
    for field in &fields {
        let rest = field.all();
        match field.meaning {
            Label::Platforms if sections.is_certain => {
                sections.second_report();
                break;
            }
            Label::Platforms => {
                sections.is_certain = pattern!(r#"^\[ ?\](?: ?\}$|, ?$| ?\} )"#).is_match(&rest)
                    && fields.len() > 1
                    || rest == "[ ] }"
                    || fields.iter().any(|field| {
                        matches!(field.meaning, Label::Online)
                            || matches!(field.meaning, Label::Query(_))
                    });
                // With -l the objects are names, and with -d they are empty.
                let named = |name| {
                    let mut platform = Platform::default();
                    platform.answers.set_value("CL_PLATFORM_NAME", name);
                    platform
                };
                sections
                    .report
                    .platforms
                    .extend(names(&rest).into_iter().map(named));
            }
            Label::Online | Label::Offline => {
                is_offline = matches!(field.meaning, Label::Offline);
                if lists.last().is_none_or(|last| {
                    if is_offline {
                        last.offline_devices.is_some()
                    } else {
                        last.devices.is_some()
                    }
                }) {
                    lists.push(Platform::default());
                }
                let named = |name| {
                    let mut device = Device::default();
                    device.answers.set_value("CL_DEVICE_NAME", name);
                    device
                };
                *devices(&mut lists, is_offline)? =
                    Some(names(&rest).into_iter().map(named).collect());
                is_list_closed = rest.contains(']');
            }
            Label::DetectedVersion => {
                sections
                    .report
                    .loader
                    .get_or_insert_default()
                    .detected_version = string(&rest)
            }
            Label::Other => {}
            Label::Query(query) => {
                let answers = if query.name.starts_with("CL_ICDL") {
                    &mut sections.report.loader.get_or_insert_default().answers
                } else if query.name.starts_with("CL_PLATFORM") {
                    sections
                        .report
                        .platforms
                        .extend(begins_object.then(Platform::default));
                    &mut sections.report.platforms.last_mut()?.answers
                } else {
                    let devices = devices(&mut lists, is_offline)?.get_or_insert_default();
                    devices.extend(begins_object.then(Device::default));
                    is_list_closed = pattern!(r"\} ?\](?: ?\}|,)").is_match(after_value(&rest));
                    &mut devices.last_mut()?.answers
                };
                answer(query, field, &rest)
                    .into_iter()
                    .for_each(|answer| answers.record(query.name, answer));
            }
        }
        begins_object = rest.ends_with('{');
    }
    if let Some(last) = lists.last_mut().filter(|_| !is_list_closed) {
        last.devices.take_if(|devices| devices.is_empty());
        sections.report.source.cut = true;
    }
    let platforms = &mut sections.report.platforms;
    platforms.resize_with(platforms.len().max(lists.len()), Platform::default);
    for (platform, list) in platforms.iter_mut().zip(lists) {
        (platform.devices, platform.offline_devices) = (list.devices, list.offline_devices);
    }
    sections.is_certain.then(|| sections.finish(None))?
}

fn devices(lists: &mut [Platform], is_offline: bool) -> Option<&mut Option<Vec<Device>>> {
    lists.last_mut().map(|list| {
        if is_offline {
            &mut list.offline_devices
        } else {
            &mut list.devices
        }
    })
}

fn string_length(text: &str) -> Option<usize> {
    Some(pattern!(r#"^"(?:[^"\\]|\\.)*""#).find(text)?.end())
}

fn after_value(text: &str) -> &str {
    &text[string_length(text).unwrap_or(0)..]
}

fn string(text: &str) -> Option<String> {
    let literal = &text[..string_length(text)?];
    Some(super::scan::flatten(
        &serde_json::from_str(literal).unwrap_or_else(|_| literal.trim_matches('"').to_owned()),
    ))
}

/// The strings of a list.
fn names(text: &str) -> Vec<String> {
    let mut rest = text.strip_prefix('[').unwrap_or_default();
    std::iter::from_fn(|| {
        rest = rest.trim_start_matches([' ', ',']);
        let name = string(rest)?;
        rest = after_value(rest);
        Some(name)
    })
    .collect()
}

fn answer(query: &Query, field: &Field<Label>, text: &str) -> Option<Answer> {
    if let Some(text) = string(text) {
        return value::placeholder(query, &text)
            .map(|(_, error)| error)
            .or_else(|| value::typed(query, &text, false).map(Answer::of));
    }
    let raw = |text: &str| {
        value::number(&pattern!(r#"" ?raw ?" ?: ?"?([0-9]+)(?:\.0+)?[ ,}"]"#).captures(text)?[1])
    };
    let is_empty = || pattern!(r"^[\[{] ?[\]}]").is_match(text);
    Some(Answer::of(match query.kind {
        Kind::NameVersions => {
            let item = |found: regex::Captures| {
                let version = raw(&found[2])?;
                let suffix = format!(" {}", crate::opencl::Version::unpack(version));
                Some(NameVersion {
                    name: found[1].trim_end_matches(&suffix).to_owned(),
                    version,
                })
            };
            let items = pattern!(r#""([^"]*)" ?: ?(\{[^{}]*\})"#)
                .captures_iter(text)
                .map(item);
            value::list(
                items.collect::<Option<_>>()?,
                is_empty(),
                Value::NameVersions,
            )?
        }
        Kind::QueueFamilies => {
            let family = |found: regex::Captures| {
                let field = |key: &str| found[2].split_once(key).map(|(_, after)| after);
                let count = value::number(field("\"count\"")?.trim_start_matches([' ', ':', '"']))?;
                Some(QueueFamily {
                    name: found[1].to_owned(),
                    count,
                    properties: raw(field("\"propre")?)?,
                    capabilities: raw(field("\"capabilities\"")?)?,
                })
            };
            let families = pattern!(r#""([^"]*)" ?: ?\{((?:[^{}]*\{[^{}]*\}){2}[^{}]*)\}"#)
                .captures_iter(text);
            value::list(
                families.map(family).collect::<Option<_>>()?,
                is_empty(),
                Value::QueueFamilies,
            )?
        }
        Kind::Strings => Value::list(names(text), Value::Texts),
        _ if text.starts_with('{') => raw(text)?.into(),
        _ if text.starts_with('[') => {
            let items = pattern!(r#""|\.0+\b"#).replace_all(text.split_once(']')?.0, "");
            value::typed(query, items.trim_end_matches(['[', ' ']), false)?
        }
        _ if field.is_open_ended() && !text.contains([',', '}']) => return None,
        Kind::Text => return None,
        _ => value::typed(query, text, false)?,
    }))
}
