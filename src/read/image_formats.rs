//! The table of image formats in clinfo's human and raw layouts, which `layout::image_formats`
//! shows. Only its words count, so any spacing will do.
//!
//! A table is taken whole or not at all: a list that has lost a format would make `replay` refuse
//! what the device has.

use std::collections::{BTreeMap, BTreeSet};

use super::scan::Field;
use super::sections::Sections;
use crate::calls::Function;
use crate::calls::image_formats::{order_named, type_named};
use crate::layout::image_formats::{UNNAMED_TYPE, Vocabulary};
use crate::opencl::images::{Access, ImageFormat, ImageType, ImageUse};
use crate::report::{FormatsAnswer, ImageFormats};
use crate::text::pattern;

pub const DAMAGED: &str = "a table of image formats is cut off or damaged, and was left out";

/// Gives the table under this heading to the device whose rows came last.
pub fn take<L>(sections: &mut Sections, heading: &Field<L>, words: &Vocabulary) {
    let text = heading.all();
    // `CL_RGBA` that is cut short is another name.
    let ends_in_a_word = heading.is_last() && !heading.rest.ends_with(char::is_whitespace);
    let may_end_in_a_name = ends_in_a_word && could_go_on(&text);
    match (table(&text, words), sections.last_device()) {
        (Some(formats), Some(device)) if !may_end_in_a_name => {
            device.image_formats.get_or_insert(formats);
        }
        _ => sections.note(DAMAGED),
    }
}

/// Whether the text's last word is the start of a longer name, or a number.
fn could_go_on(text: &str) -> bool {
    pattern!(r"\b(?:CL_(?:[RA]|RG|s?RGB|DEPTH)|0x[0-9a-f]*)$").is_match(text)
}

fn table(text: &str, words: &Vocabulary) -> Option<ImageFormats> {
    let mut parts = text.split(words.image_types);
    let stated: usize = parts.next()?.split(' ').next()?.parse().ok()?;
    let mut lists = BTreeMap::<ImageUse, BTreeSet<ImageFormat>>::new();
    let mut formats = ImageFormats::default();
    for _ in 0..stated {
        let (image_types, rest) = parts.next()?.split_once(words.accesses)?;
        let (accesses, rest) = rest.split_once(words.formats)?;
        let answer = answer(rest.trim_start())?;
        for image_type in named_in(image_types, ImageType::ALL, words.image_type)? {
            for access in named_in(accesses, Access::ALL, words.access)? {
                let image_use = ImageUse { image_type, access };
                match answer.formats() {
                    Some(listed) => lists.entry(image_use).or_default().extend(listed),
                    None => formats.record(image_use, answer.clone()),
                }
            }
        }
    }
    for (image_use, listed) in lists {
        if listed.len() > FormatsAnswer::MAX_FORMATS || formats.answer(image_use).is_some() {
            return None;
        }
        formats.record(image_use, FormatsAnswer::Formats(Vec::from_iter(listed)));
    }
    Some(formats)
}

/// The items that a list names. `None` if it names none.
fn named_in<T: Copy>(
    list: &str,
    all: impl IntoIterator<Item = T>,
    name: fn(T) -> &'static str,
) -> Option<Vec<T>> {
    let item = pattern!(r"\b[123]D(?: buffer| array)?\b|[\w-]+");
    let names: BTreeSet<&str> = item.find_iter(list).map(|found| found.as_str()).collect();
    let is_named = |one: &T| names.contains(name(*one));
    let named: Vec<T> = all.into_iter().filter(is_named).collect();
    (!named.is_empty()).then_some(named)
}

/// A failure in brackets, or a count with at least so many formats after it.
fn answer(text: &str) -> Option<FormatsAnswer> {
    if let Some(bracketed) = text.strip_prefix('<') {
        return Some(failure(bracketed.split_once('>')?.0));
    }
    let mut words = text.split([' ', '`']);
    let count = words.next()?.parse().ok()?;
    let mut formats = Vec::new();
    let mut row_type = None;
    while formats.len() < count {
        match words.next()? {
            UNNAMED_TYPE => row_type = Some(type_named(words.next()?)?),
            number if number.starts_with("0x") => {
                formats.push(ImageFormat([order_named(number)?, row_type?]));
            }
            name if name.starts_with("CL_") => match type_named(name) {
                Some(channel_type) => row_type = Some(channel_type),
                None => formats.push(ImageFormat([order_named(name)?, row_type?])),
            },
            // A tag, or a line of some other output.
            _ => {}
        }
    }
    // A format that comes twice shows that a row has lost its label.
    let is_each_once = BTreeSet::from_iter(&formats).len() == count;
    is_each_once.then_some(FormatsAnswer::Formats(formats))
}

fn failure(text: &str) -> FormatsAnswer {
    let code_of = |function: Function| {
        let rest = text.strip_prefix(function.name())?;
        rest.strip_prefix(" : error ")?.parse().ok()
    };
    if let Some(code) = code_of(Function::clGetSupportedImageFormats) {
        FormatsAnswer::Error(code)
    } else if let Some(code) = code_of(Function::clCreateContext) {
        FormatsAnswer::ContextError(code)
    } else {
        FormatsAnswer::Unanswered(text.to_owned())
    }
}
