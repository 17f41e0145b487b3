//! Measures a snapshot's JSON before it is parsed, which would take up to a hundred times its size.
//!
//! It knows no field but `platforms`, so it also bounds those that are unknown or added later.

use std::fmt;

use anyhow::Result;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{MAX_VALUES, at_most, values_in_text};

/// A device has up to 150.
const MAX_CONTAINERS: usize = 125_000;
/// Rules compare each driver, fault or file with every other.
const MAX_RECORDS: usize = 2048;
/// A snapshot has 8. Each level indents every line inside it.
const MAX_DEPTH: usize = 16;
/// As many as the longest answer that is taken from a driver. A text is laid out word by word.
const MAX_CHARACTERS: usize = 1 << 20;

/// Fails if the JSON with which the text starts is beyond a limit. Whether it is valid is for the
/// parser to say.
pub fn check_json(text: &str) -> Result<()> {
    let mut size = Size::default();
    let whole = Walk {
        size: &mut size,
        place: Place::default(),
    };
    let _ = whole.deserialize(&mut serde_json::Deserializer::from_str(text));
    size.check()
}

#[derive(Default)]
struct Size {
    values: usize,
    /// Lists and objects.
    containers: usize,
    /// The objects in lists, outside `platforms`.
    records: usize,
    depth: usize,
    longest_text: usize,
}

impl Size {
    fn check(&self) -> Result<()> {
        at_most(self.depth, MAX_DEPTH, "levels of nesting")?;
        at_most(self.longest_text, MAX_CHARACTERS, "characters in one text")?;
        at_most(self.records, MAX_RECORDS, "drivers, faults and files")?;
        at_most(self.containers, MAX_CONTAINERS, "lists and objects")?;
        at_most(self.values, MAX_VALUES, "values")
    }
}

/// Where a value stands.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    is_in_platforms: bool,
    is_list_item: bool,
}

/// Adds one value, with all that is inside it, to the size.
struct Walk<'a> {
    size: &'a mut Size,
    place: Place,
}

impl Walk<'_> {
    /// The error only ends the walk. `check_json` tells from the size why it ended.
    fn add_values<E: de::Error>(&mut self, count: usize) -> Result<(), E> {
        self.size.values += count;
        self.size.check().map_err(E::custom)
    }

    /// Counts a list or an object, and gives the place of what is inside it.
    fn open<E: de::Error>(&mut self, is_list: bool) -> Result<Place, E> {
        let place = self.place;
        let is_record = !is_list && place.is_list_item && !place.is_in_platforms;
        self.size.records += usize::from(is_record);
        self.size.containers += 1;
        self.size.depth = self.size.depth.max(place.depth + 1);
        self.add_values(1)?;
        Ok(Place {
            depth: place.depth + 1,
            is_list_item: is_list,
            ..place
        })
    }

    fn at(&mut self, place: Place) -> Walk<'_> {
        let size = &mut *self.size;
        Walk { size, place }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E: de::Error>(mut self) -> Result<(), E> {
        self.add_values(1)
    }

    fn visit_bool<E: de::Error>(mut self, _: bool) -> Result<(), E> {
        self.add_values(1)
    }

    fn visit_i64<E: de::Error>(mut self, _: i64) -> Result<(), E> {
        self.add_values(1)
    }

    fn visit_u64<E: de::Error>(mut self, _: u64) -> Result<(), E> {
        self.add_values(1)
    }

    fn visit_f64<E: de::Error>(mut self, _: f64) -> Result<(), E> {
        self.add_values(1)
    }

    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<(), E> {
        self.size.longest_text = self.size.longest_text.max(text.chars().count());
        self.add_values(values_in_text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let inside = self.open(true)?;
        while items.next_element_seed(self.at(inside))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let inside = self.open(false)?;
        while let Some(key) = members.next_key::<String>()? {
            // A key of the usual kind is part of its value.
            self.add_values(values_in_text(&key) - 1)?;
            let is_in_platforms = match self.place.depth {
                0 => key == "platforms",
                _ => inside.is_in_platforms,
            };
            members.next_value_seed(self.at(Place {
                is_in_platforms,
                ..inside
            }))?;
        }
        Ok(())
    }
}
