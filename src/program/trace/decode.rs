//! A call's arguments and result, as people read them.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::Seen;
use super::objects::{Objects, is_object};
use crate::calls::Kind;
use crate::opencl::names::{self, Names};
use crate::opencl::{all_queries, errors, object_queries};

#[derive(Clone, Serialize)]
pub struct Line {
    /// Since the first call.
    pub start_ns: u64,
    pub pid: u32,
    pub thread: u64,
    pub call: &'static str,
    #[serde(serialize_with = "as_map")]
    pub arguments: Vec<(&'static str, Value)>,
    /// These three are absent for a call that never returned.
    pub code: Option<i32>,
    pub result: Option<String>,
    pub duration_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

fn as_map<S: serde::Serializer>(
    pairs: &[(&'static str, Value)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

impl Line {
    pub fn has_failed(&self) -> bool {
        self.code.is_some_and(|code| code != 0)
    }
}

pub fn code_name(code: i32) -> String {
    errors::opencl_error(code)
        .map(|error| error.name)
        .filter(|name| name.starts_with("CL_"))
        .map_or_else(|| format!("error {code}"), String::from)
}

pub fn line(seen: &Seen, objects: &mut Objects, origin: u64) -> Line {
    let mut arguments = Vec::with_capacity(seen.call.parameters.len());
    for (&(name, kind), word) in seen.call.parameters.iter().zip(&seen.entered.words) {
        arguments.extend(argument(seen, objects, name, kind, *word).map(|value| (name, value)));
    }
    let kernel = match seen.call.result {
        Kind::Kernel => seen.result(),
        _ => seen.of(Kind::Kernel),
    };
    Line {
        start_ns: seen.entered.nanoseconds.saturating_sub(origin),
        pid: seen.entered.process,
        thread: seen.entered.thread,
        call: seen.call.name,
        arguments,
        code: seen.code(),
        result: seen.code().map(code_name),
        duration_ns: seen
            .left
            .as_ref()
            .map(|left| left.nanoseconds.saturating_sub(seen.entered.nanoseconds)),
        returned: seen
            .result()
            .filter(|_| !matches!(seen.call.result, Kind::Code | Kind::Nothing))
            .map(|handle| objects.name(seen.call.result, handle)),
        kernel: kernel.and_then(|kernel| objects.get(Kind::Kernel, kernel)?.function.clone()),
        cause: None,
    }
}

fn flags(names: &Names, bits: u64) -> Value {
    let rest = Some(names.unnamed_in(bits))
        .filter(|rest| *rest != 0 || bits == 0)
        .map(|rest| format!("{rest:#x}"));
    names
        .set_in(bits)
        .map(|name| name.symbol.to_owned())
        .chain(rest)
        .collect::<Vec<_>>()
        .join("|")
        .into()
}

fn query_name(value: u64) -> String {
    static NAMES: LazyLock<HashMap<u64, &str>> = LazyLock::new(|| {
        all_queries()
            .map(|query| (query.value.into(), query.name))
            .collect()
    });
    NAMES
        .get(&value)
        .map(|name| name.to_string())
        .or_else(|| object_queries::name(value))
        .unwrap_or_else(|| format!("{value:#x}"))
}

fn argument(
    seen: &Seen,
    objects: &mut Objects,
    name: &str,
    kind: Kind,
    word: u64,
) -> Option<Value> {
    let mut all = |kind| {
        seen.list(name)
            .into_iter()
            .map(|handle| objects.name(kind, handle))
            .collect::<Vec<_>>()
            .into()
    };
    Some(match kind {
        Kind::CodeOut => return None,
        Kind::Uint | Kind::Size => word.into(),
        Kind::Code => (word as i32).into(),
        Kind::Bool => (word != 0).into(),
        Kind::Flags => format!("{word:#x}").into(),
        Kind::MemFlags => flags(&names::MEMORY_FLAGS, word),
        Kind::QueueFlags => flags(&names::QUEUE, word),
        Kind::DeviceType if word & names::ALL_TYPES == names::ALL_TYPES => {
            "CL_DEVICE_TYPE_ALL".into()
        }
        Kind::DeviceType => flags(&names::DEVICE_TYPE, word),
        Kind::Info => query_name(word).into(),
        _ if word == 0 => Value::Null,
        _ if is_object(kind) => objects.name(kind, word).into(),
        Kind::CountOut if seen.fact("count").is_some() => seen.number("count")?.into(),
        _ if seen.fact(name).is_none() => format!("{word:#x}").into(),
        Kind::Devices => all(Kind::Device),
        Kind::Events => all(Kind::Event),
        Kind::Mems => all(Kind::Mem),
        _ if name == "input_programs" => all(Kind::Program),
        Kind::EventOut => objects.name(Kind::Event, seen.number(name)?).into(),
        Kind::Text => seen.text(name)?.into(),
        Kind::Sources => format!("<{} bytes>", seen.fact(name)?.len()).into(),
        Kind::Argument => {
            let number = seen
                .fact(name)?
                .iter()
                .rfold(0, |number, byte| number << 8 | u64::from(*byte));
            let object = [Kind::Mem, Kind::Sampler]
                .into_iter()
                .find_map(|kind| objects.get(kind, number));
            object
                .map_or(format!("{number:#x}"), |object| object.name.clone())
                .into()
        }
        _ => json!(seen.list(name)),
    })
}
