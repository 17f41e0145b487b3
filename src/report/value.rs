//! The answer to a query, in the few shapes that JSON can tell apart without naming them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The answer to a query.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, from = "Json")]
#[schemars(!from)]
pub enum Value {
    Bool(bool),
    /// A count, a size, a packed version, an enumerated value or a bit field.
    Number(u64),
    /// Text, a UUID, or a PCI address as `0000:01:00.0`.
    Text(String),
    /// A list of numbers, and also every empty list.
    Numbers(Vec<u64>),
    Texts(Vec<String>),
    NameVersions(Vec<NameVersion>),
    QueueFamilies(Vec<QueueFamily>),
    /// Anything else, kept as it was.
    Other(#[schemars(with = "Json")] JsonText),
}

/// Any JSON, as compact text. As a tree it would take up to a hundred times the room.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[serde(from = "Json", into = "Json")]
pub struct JsonText(String);

impl JsonText {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<Json> for JsonText {
    fn from(json: Json) -> JsonText {
        JsonText(json.to_string())
    }
}

impl From<JsonText> for Json {
    fn from(text: JsonText) -> Json {
        // Only JSON that is nested too deeply for the parser does not come back.
        serde_json::from_str(&text.0).unwrap_or(Json::String(text.0))
    }
}

/// An extension, a feature, a language or a built-in kernel, with its version.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NameVersion {
    pub name: String,
    /// A packed `cl_version`.
    pub version: u64,
}

/// One kind of engine in an Intel GPU.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct QueueFamily {
    pub name: String,
    /// How many queues of this kind there are.
    pub count: u64,
    /// A `cl_command_queue_properties` bit field.
    pub properties: u64,
    /// A `cl_command_queue_capabilities_intel` bit field.
    pub capabilities: u64,
}

// Going by the shape is several times faster than serde's trial of each variant in turn, which counts
// when `diff` reads a whole fleet.
impl From<Json> for Value {
    fn from(json: Json) -> Value {
        let typed = match json {
            Json::Bool(flag) => return Value::Bool(flag),
            Json::String(text) => return Value::Text(text),
            Json::Number(ref number) => number.as_u64().map(Value::Number),
            Json::Array(_) => typed_list(&json),
            Json::Null | Json::Object(_) => None,
        };
        typed.unwrap_or_else(|| Value::Other(json.into()))
    }
}

/// The first item decides the type. `None` if any item does not have it.
fn typed_list(list: &Json) -> Option<Value> {
    let typed = match list.get(0) {
        None | Some(Json::Number(_)) => Vec::deserialize(list).map(Value::Numbers),
        Some(Json::String(_)) => Vec::deserialize(list).map(Value::Texts),
        Some(first) if first.get("count").is_some() => {
            Vec::deserialize(list).map(Value::QueueFamilies)
        }
        Some(_) => Vec::deserialize(list).map(Value::NameVersions),
    };
    typed.ok()
}

impl Value {
    /// JSON cannot say what an empty list is a list of.
    pub const EMPTY_LIST: Value = Value::Numbers(Vec::new());

    /// Gives every empty list one form, so that a value equals itself after a trip through JSON.
    pub fn list<T>(items: Vec<T>, variant: fn(Vec<T>) -> Value) -> Value {
        if items.is_empty() {
            Value::EMPTY_LIST
        } else {
            variant(items)
        }
    }

    /// The number, with a flag as 0 or 1.
    pub fn number(&self) -> Option<u64> {
        match self {
            Value::Number(number) => Some(*number),
            Value::Bool(flag) => Some(u64::from(*flag)),
            _ => None,
        }
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Value {
        Value::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Bool(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Text(text)
    }
}

impl From<Vec<u64>> for Value {
    fn from(numbers: Vec<u64>) -> Value {
        Value::Numbers(numbers)
    }
}
