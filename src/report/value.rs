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
    /// Also every empty list.
    Numbers(Vec<u64>),
    Texts(Vec<String>),
    NameVersions(Vec<NameVersion>),
    QueueFamilies(Vec<QueueFamily>),
    /// Anything else, kept as it was.
    Other(Json),
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NameVersion {
    pub name: String,
    /// A packed `cl_version`.
    pub version: u64,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct QueueFamily {
    pub name: String,
    pub count: u64,
    pub properties: u64,
    pub capabilities: u64,
}

// Dispatching on the shape is several times faster than serde's trial of each variant, which a fleet feels.
impl From<Json> for Value {
    fn from(json: Json) -> Value {
        let typed = match &json {
            Json::Bool(flag) => Some(Value::Bool(*flag)),
            Json::Number(number) => number.as_u64().map(Value::Number),
            Json::String(text) => Some(Value::Text(text.clone())),
            Json::Array(items) => match items.first() {
                None | Some(Json::Number(_)) => Vec::deserialize(&json).ok().map(Value::Numbers),
                Some(Json::String(_)) => Vec::deserialize(&json).ok().map(Value::Texts),
                Some(first) if first.get("count").is_some() => {
                    Vec::deserialize(&json).ok().map(Value::QueueFamilies)
                }
                Some(_) => Vec::deserialize(&json).ok().map(Value::NameVersions),
            },
            _ => None,
        };
        typed.unwrap_or(Value::Other(json))
    }
}

impl Value {
    pub const EMPTY_LIST: Value = Value::Numbers(Vec::new());

    /// Gives every empty list one form, so that a value equals itself after a trip through JSON.
    pub fn list<T>(items: Vec<T>, variant: fn(Vec<T>) -> Value) -> Value {
        if items.is_empty() {
            Value::EMPTY_LIST
        } else {
            variant(items)
        }
    }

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
