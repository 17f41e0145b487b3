//! Walks JSON, and names the place of whatever is wrong in it, as in `args[2].buffer`.

use std::collections::HashSet;
use std::fmt::{self, Display};

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::text::{escape, joined, pattern, prefix};

/// serde_json's limit.
const MAX_NESTING: usize = 128;
/// How much of a wrong value a message shows.
const SHOWN_BYTES: usize = 40;
/// Up to here, a double holds every integer.
const MAX_EXACT_DOUBLE: f64 = (1u64 << 53) as f64;

/// A value, with the way to it.
#[derive(Clone)]
pub struct Node<'j> {
    pub value: &'j Value,
    place: String,
}

pub fn parse(text: &str) -> Result<Value> {
    ensure!(!text.trim().is_empty(), "the file is empty");
    let parsed = serde_json::from_str::<UniqueKeys>(text).and_then(|_| serde_json::from_str(text));
    parsed.or_else(|error| {
        if error.is_data() {
            bail!("{error}");
        }
        if error.to_string().starts_with("recursion limit") {
            let line = error.line();
            bail!("nested over {MAX_NESTING} levels deep, at line {line}");
        }
        // Python writes these without quotes.
        if pattern!(r"[:,\[]\s*-?(NaN|Infinity)").is_match(text) {
            bail!(r#"not JSON: {error}; write NaN and infinities as "nan", "inf" and "-inf""#);
        }
        bail!("not JSON: {error}")
    })
}

impl<'j> Node<'j> {
    pub fn root(value: &'j Value) -> Node<'j> {
        let place = String::new();
        Node { value, place }
    }

    pub fn error(&self, message: impl Display) -> Error {
        match self.place.as_str() {
            "" => anyhow!("{message}"),
            place => anyhow!("{place}: {message}"),
        }
    }

    pub fn require(&self, holds: bool, message: impl Display) -> Result<()> {
        if holds {
            return Ok(());
        }
        Err(self.error(message))
    }

    pub fn expected(&self, what: impl Display) -> Error {
        let whole = escape::json(self.value);
        let shown = prefix(whole.trim_end(), SHOWN_BYTES);
        let rest = if shown == whole.trim_end() { "" } else { "…" };
        self.error(format!("expected {what}, found {shown}{rest}"))
    }

    /// Fails unless this is an object.
    pub fn keys(&self) -> Result<Vec<&'j str>> {
        let object = self.value.as_object();
        let object = object.ok_or_else(|| self.expected("an object"))?;
        Ok(object.keys().map(String::as_str).collect())
    }

    /// Fails unless this is an object with none but these keys.
    pub fn allow_keys(&self, known: &[&str]) -> Result<()> {
        let Some(unknown) = self.keys()?.into_iter().find(|key| !known.contains(key)) else {
            return Ok(());
        };
        let (unknown, known) = (prefix(unknown, SHOWN_BYTES), joined(known, ", "));
        Err(self.error(format!(
            "unknown key `{unknown}`; the keys here are {known}"
        )))
    }

    /// A `null` counts as absent.
    pub fn get(&self, key: &str) -> Option<Node<'j>> {
        self.need(key).ok().filter(|node| !node.value.is_null())
    }

    pub fn need(&self, key: &str) -> Result<Node<'j>> {
        let value = self.value.get(key);
        let value = value.ok_or_else(|| self.error(format!("`{key}` is missing")))?;
        let dot = if self.place.is_empty() { "" } else { "." };
        let place = format!("{}{dot}{key}", self.place);
        Ok(Node { value, place })
    }

    /// What `read` makes of the key's value, if there is one.
    pub fn optional<T>(&self, key: &str, read: impl Fn(&Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// The elements of a list. Anything else stands for the list that holds only it.
    pub fn items(&self) -> Box<dyn ExactSizeIterator<Item = Node<'j>> + '_> {
        let Some(values) = self.value.as_array() else {
            return Box::new([self.clone()].into_iter());
        };
        Box::new(values.iter().enumerate().map(|(index, value)| {
            let place = format!("{}[{index}]", self.place);
            Node { value, place }
        }))
    }

    pub fn list(&self) -> Result<impl Iterator<Item = Node<'j>> + '_> {
        if !self.value.is_array() {
            return Err(self.expected("a list"));
        }
        Ok(self.items())
    }

    pub fn text(&self) -> Result<&'j str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    pub fn flag(&self) -> Result<bool> {
        let flag = self.value.as_bool();
        flag.ok_or_else(|| self.expected("true or false"))
    }

    /// A string may hold it too, in decimal or after `0x`, since some writers of JSON round large
    /// numbers.
    pub fn integer_within(&self, least: i128, most: i128) -> Result<i128> {
        let integer = match self.value {
            Value::Number(number) => number.as_i128().or_else(|| {
                let is_exact = |x: &f64| x.fract() == 0.0 && x.abs() < MAX_EXACT_DOUBLE;
                number.as_f64().filter(is_exact).map(|whole| whole as i128)
            }),
            Value::String(text) => match text.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
                None => text.parse().ok(),
            },
            _ => None,
        };
        let integer = integer.filter(|integer| (least..=most).contains(integer));
        integer.ok_or_else(|| self.expected(format!("a whole number from {least} to {most}")))
    }

    pub fn count_within(&self, least: u64, most: u64) -> Result<u64> {
        Ok(self.integer_within(least.into(), most.into())? as u64)
    }

    pub fn count(&self) -> Result<u64> {
        self.count_within(0, u64::MAX)
    }

    pub fn counts(&self) -> Result<Vec<u64>> {
        self.items().map(|item| item.count()).collect()
    }

    /// What the table has for this name.
    pub fn one_of<T: Copy>(&self, table: &[(&str, T)]) -> Result<T> {
        let row = (table.iter()).find(|(name, _)| self.value.as_str() == Some(*name));
        let names = || joined(table.iter().map(|(name, _)| name), ", ");
        let (_, found) = row.ok_or_else(|| self.expected(format!("one of {}", names())))?;
        Ok(*found)
    }
}

/// Any JSON in which no object has a key twice. `Value` would keep the last in silence.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UniqueKeys)
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = UniqueKeys;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    accept! {
        visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64),
        visit_str(&str)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        while list.next_element::<UniqueKeys>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some(key) = object.next_key::<String>()? {
            if let Some(key) = keys.replace(key) {
                let key = prefix(&key, SHOWN_BYTES);
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
            object.next_value::<UniqueKeys>()?;
        }
        Ok(self)
    }
}
