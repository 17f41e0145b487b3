//! Rewrites every text in a report. It goes by way of the JSON, so that no new field is forgotten:
//! a field that is not named here holds free text.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use crate::opencl::images::ImageFormat;
use crate::opencl::{Kind, query};
use crate::report::Report;

/// What becomes of each kind of text.
pub trait Rewriter {
    /// A path, a log's line, a variable's value, or anything else that may name somebody.
    fn free_text(&mut self, text: &str) -> String;

    /// What a driver answers to a query for text, such as a device's name.
    fn drivers_text(&mut self, text: &str) -> String;

    /// What a tool in a paste calls a GPU. Where the paste does not show its end, a prompt or the
    /// reporter's words may have come with it.
    fn gpus_name(&mut self, text: &str) -> String;

    /// The key of an entry in a map, or `None` to leave the entry out.
    fn key(&mut self, keys: Keys, key: &str) -> Option<String>;
}

/// What a map's keys are.
#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    Queries,
    Variables,
    FreeText,
}

/// What a field holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    FreeText,
    DriversText,
    GpusName,
    Map(Keys),
    /// A map from queries to a driver's answers.
    Properties,
    ImageFormat,
}

fn content_of(field: &str) -> Content {
    match field {
        "properties" => Content::Properties,
        "errors" | "error_steps" | "unanswered" | "wrong_sizes" | "malformed" | "rounded" => {
            Content::Map(Keys::Queries)
        }
        "environment" | "shell_only" | "variables" => Content::Map(Keys::Variables),
        "platform" | "devices" | "platform_name" | "platform_suffix" | "device_names" => {
            Content::DriversText
        }
        "formats" => Content::ImageFormat,
        "product" => Content::GpusName,
        _ => Content::FreeText,
    }
}

/// The words that the format itself is made of.
struct FormatWords {
    /// The names of fields and of variants that hold data. Any other key is a map's.
    fields: HashSet<String>,
    /// The names of plain variants. A report in which one is changed cannot be read.
    keywords: HashSet<String>,
}

static FORMAT_WORDS: LazyLock<FormatWords> = LazyLock::new(|| {
    let mut words = FormatWords {
        fields: HashSet::new(),
        keywords: HashSet::new(),
    };
    words.collect(schemars::schema_for!(Report).as_value());
    words
});

impl FormatWords {
    fn collect(&mut self, schema: &Json) {
        if let Some(fields) = schema["properties"].as_object() {
            self.fields.extend(fields.keys().cloned());
        }
        let listed = schema["enum"].as_array().into_iter().flatten();
        let keywords = listed.chain([&schema["const"]]).filter_map(Json::as_str);
        self.keywords.extend(keywords.map(String::from));
        match schema {
            Json::Array(parts) => parts.iter().for_each(|part| self.collect(part)),
            Json::Object(parts) => parts.values().for_each(|part| self.collect(part)),
            _ => {}
        }
    }
}

pub fn rewrite(mut report: Report, rewriter: &mut impl Rewriter) -> Report {
    // The devices go first and one by one, so that a large report is never in memory twice.
    let mut device_lists = Vec::new();
    for platform in &mut report.platforms {
        let devices = platform.devices.take().map(|devices| {
            let devices = devices.into_iter();
            devices.map(|one| rewrite_part(one, rewriter)).collect()
        });
        device_lists.push(devices);
    }
    let platforms = std::mem::take(&mut report.platforms).into_iter();
    let platforms = platforms.map(|one| rewrite_part(one, rewriter)).collect();
    let mut report = Report {
        platforms,
        ..rewrite_part(report, rewriter)
    };
    for (platform, devices) in report.platforms.iter_mut().zip(device_lists) {
        platform.devices = devices;
    }
    report
}

fn rewrite_part<T: Serialize + DeserializeOwned>(part: T, rewriter: &mut impl Rewriter) -> T {
    let mut json = serde_json::to_value(part).expect("a report is plain data");
    rewrite_json(&mut json, Content::FreeText, rewriter);
    serde_json::from_value(json).expect("no word of the format was changed")
}

fn rewrite_json(json: &mut Json, content: Content, rewriter: &mut impl Rewriter) {
    match json {
        Json::String(text) if content == Content::ImageFormat && is_image_format(text) => {}
        Json::String(text) if FORMAT_WORDS.keywords.contains(text) => {}
        Json::String(text) if content == Content::DriversText => {
            *text = rewriter.drivers_text(text);
        }
        Json::String(text) if content == Content::GpusName => *text = rewriter.gpus_name(text),
        Json::String(text) => *text = rewriter.free_text(text),
        Json::Array(items) => {
            for item in items {
                rewrite_json(item, content, rewriter);
            }
        }
        Json::Object(members) => {
            *members = rewrite_members(std::mem::take(members), content, rewriter);
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}

/// Such a text is two numbers, under names that clscope gives them.
fn is_image_format(text: &str) -> bool {
    ImageFormat::try_from(text.to_owned()).is_ok()
}

fn rewrite_members(
    members: Map<String, Json>,
    content: Content,
    rewriter: &mut impl Rewriter,
) -> Map<String, Json> {
    let mut rewritten = Map::new();
    for (key, mut value) in members {
        let (new_key, inner) = match content {
            Content::Properties => (rewriter.key(Keys::Queries, &key), content_of_answer(&key)),
            Content::Map(keys) => (rewriter.key(keys, &key), Content::FreeText),
            _ if !FORMAT_WORDS.fields.contains(&key) => {
                (rewriter.key(Keys::FreeText, &key), Content::FreeText)
            }
            // An extension's or a queue family's, in a driver's list of them.
            Content::DriversText if key == "name" => (Some(key), Content::DriversText),
            _ => {
                let inner = content_of(&key);
                (Some(key), inner)
            }
        };
        if let Some(new_key) = new_key {
            rewrite_json(&mut value, inner, rewriter);
            rewritten.insert(new_key, value);
        }
    }
    rewritten
}

/// Text in place of a number is whatever a paste had there, and no driver's.
fn content_of_answer(query_name: &str) -> Content {
    use Kind::*;
    match query(query_name).map(|query| query.kind) {
        Some(
            Text | Strings | NameVersions | QueueFamilies | Uuid | Luid | PciBusInfo | TopologyAmd,
        ) => Content::DriversText,
        _ => Content::FreeText,
    }
}
