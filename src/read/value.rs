//! From a printed value to its query's type.

use super::scan::Field;
use crate::layout::clinfo::{KERNEL_STEPS, as_clinfo_spells};
use crate::opencl::names::{self, Names};
use crate::opencl::{Kind, Query, Unit, errors};
use crate::report::{Answer, Answers, NameVersion, PciAddress, QueueFamily, Step, Value};
use crate::text::pattern;

pub const MIB: u64 = 1 << 20;

/// The number with which the text starts: decimal, `0x1002` or `1002h`.
pub fn number(text: &str) -> Option<u64> {
    let text = text.trim_start();
    let run = |text: &str, radix| {
        text.find(|c: char| !c.is_digit(radix))
            .unwrap_or(text.len())
    };
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(&hex[..run(hex, 16)], 16).ok(),
        None if text[run(text, 16)..].split(' ').next() == Some("h") => {
            u64::from_str_radix(&text[..run(text, 16)], 16).ok()
        }
        None => text[..run(text, 10)].parse().ok(),
    }
}

/// The numbers with which the text starts, without the sizes in brackets after them.
pub fn numbers(text: &str) -> Vec<u64> {
    let text = pattern!(r"\([0-9.,]+ ?[KMGTPE]iB\)").replace_all(text, "");
    let list = pattern!(r"^[\[ ]*(?:(?:0x[0-9a-f]+|[0-9]+)[ ,x|/]*)*")
        .find(&text)
        .map_or("", |list| list.as_str());
    // In `0x0x0`, a size, the `0x` is no prefix.
    let item = if list.starts_with('[') {
        pattern!("0x[0-9a-f]+|[0-9]+")
    } else {
        pattern!("[0-9]+")
    };
    item.find_iter(list)
        .filter_map(|found| number(found.as_str()))
        .collect()
}

pub fn flag(text: &str) -> Option<bool> {
    match text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()?
        .to_lowercase()
        .as_str()
    {
        "yes" | "cl_true" | "true" | "little" | "1" => Some(true),
        "no" | "cl_false" | "false" | "big" | "0" => Some(false),
        _ => None,
    }
}

/// `5672 MiB` or `7.98GB`, in powers of 1024 as every tool here means them, and the size of its last digit.
pub fn size(text: &str) -> Option<(u64, u64)> {
    let found = pattern!(r"^([0-9]+)(?:[.,]([0-9]+))? ?([KMGT]?)i?B").captures(text)?;
    let unit = 1u64
        << (10
            * ["", "K", "M", "G", "T"]
                .iter()
                .position(|letter| *letter == &found[3])?);
    let decimals = found.get(2).map_or("", |digits| digits.as_str());
    let value: f64 = format!("{}.{decimals}0", &found[1]).parse().ok()?;
    Some((
        (value * unit as f64) as u64,
        unit.div_ceil(10u64.saturating_pow(decimals.len() as u32)),
    ))
}

pub fn set_size(answers: &mut Answers, query: &str, text: &str) -> Option<()> {
    let (bytes, step) = size(text)?;
    set_rounded(answers, query, bytes, step);
    Some(())
}

pub fn set_rounded(answers: &mut Answers, query: &str, bytes: u64, step: u64) {
    answers.set_value(query, bytes);
    answers
        .rounded
        .extend((step > 1).then(|| (query.to_owned(), step)));
}

/// Under the query that a tool would have asked this vendor's driver.
pub fn set_pci_address(answers: &mut Answers, address: PciAddress, has_domain: bool) {
    let vendor = answers.text("CL_DEVICE_VENDOR").unwrap_or("NVIDIA");
    if vendor.contains("NVIDIA") {
        answers.set_value("CL_DEVICE_PCI_BUS_ID_NV", address.bus);
        answers.set_value(
            "CL_DEVICE_PCI_SLOT_ID_NV",
            (address.device & 0xff) << 3 | address.function & 7,
        );
        answers.properties.extend(
            has_domain.then(|| ("CL_DEVICE_PCI_DOMAIN_ID_NV".into(), address.domain.into())),
        );
    } else {
        let query = if vendor.contains("Advanced Micro") {
            "CL_DEVICE_TOPOLOGY_AMD"
        } else {
            "CL_DEVICE_PCI_BUS_INFO_KHR"
        };
        answers.set_value(query, address.to_string());
    }
}

pub fn pci_address(text: &str) -> Option<PciAddress> {
    if let Some(found) = pattern!(r"^PCI\[ ?B#(-?[0-9]+), D#([0-9]+), F#([0-9]+)").captures(text) {
        let [bus, device, function] = [1, 2, 3].map(|group| {
            found[group]
                .parse::<i64>()
                .map_or(0, |number| number as u64 & 0xff)
        });
        return Some(PciAddress {
            domain: 0,
            bus,
            device,
            function,
        });
    }
    PciAddress::parse(&pattern!(r"^(?:PCI-E, )?([0-9a-f:]+\.[0-9a-f]+)").captures(text)?[1])
}

/// The specification puts a space after the version's number even where nothing follows, and pasting drops it.
pub fn restore_version_spaces(answers: &mut Answers) {
    for query in [
        "CL_PLATFORM_VERSION",
        "CL_DEVICE_VERSION",
        "CL_DEVICE_OPENCL_C_VERSION",
    ] {
        if let Some(Value::Text(text)) = answers.properties.get_mut(query)
            && pattern!(r"^OpenCL (?:C )?[0-9]\.[0-9]$").is_match(text)
        {
            text.push(' ');
        }
    }
}

/// A code as programs print it: a number, a name, or both.
pub fn error_code(text: &str) -> Option<i32> {
    let found = pattern!(r"CL_[A-Z_]+|-?[0-9]+");
    found.find_iter(text).find_map(|word| {
        word.as_str()
            .parse()
            .ok()
            .or(errors::code_named(word.as_str()))
    })
}

/// An error in place of a value, and the query that it names.
pub fn placeholder(query: &Query, text: &str) -> Option<(&'static str, Answer)> {
    let found =
        pattern!(r"<\w+: ?[0-9]+: ?([^<>]*?) ?: (?:error (-?[0-9]+)|((?:the driver|size mismatch)[^<>]*))(?:>|$)")
            .captures(text)?;
    let what = &found[1];
    let name = what
        .split(' ')
        .find_map(crate::opencl::query)
        .filter(|named| named.label == query.label)
        .map_or(query.name, |named| named.name);
    let kernel_step = KERNEL_STEPS
        .iter()
        .find(|(.., words)| *words == what)
        .map(|(step, ..)| *step);
    let is_value_step = !query.kind.has_fixed_size()
        && query.unit != Unit::Kibibytes
        && !matches!(query.kind, Kind::Handles)
        && what == format!("get {name}");
    let answer = match found.get(2) {
        Some(code) if found[0].ends_with('>') => Answer::Error {
            code: code.as_str().parse().ok()?,
            step: kernel_step.or(is_value_step.then_some(Step::Value)),
        },
        Some(_) => return None,
        None => Answer::Unanswered(found[3].to_owned()),
    };
    Some((name, answer))
}

/// The answer in a field. A bare number at the very end of a text may have lost digits, and is left unknown.
pub fn answer<T>(query: &Query, field: &Field<T>, is_human: bool) -> Option<Answer> {
    if field.rest.contains('<')
        && let Some((_, answer)) = placeholder(query, &field.all())
    {
        return Some(answer);
    }
    let is_free_text = matches!(query.kind, Kind::Text) && !query.name.ends_with("_EXTENSIONS");
    let text = match query.kind {
        Kind::QueueFamilies | Kind::NameVersions => field.own_lines(),
        _ if is_free_text => field.text(),
        _ => field.block(),
    };
    let may_be_cut = field.is_open_ended()
        && (text.is_empty()
            || matches!(query.kind, Kind::Flags(_))
            || text.starts_with('<')
            || (!matches!(query.kind, Kind::Text)
                && text != "0"
                && text.ends_with(|c: char| c.is_ascii_digit() || c == 'x')));
    if may_be_cut {
        None
    } else {
        typed(query, &text, is_human).map(Answer::of)
    }
}

pub fn typed(query: &Query, text: &str, is_human: bool) -> Option<Value> {
    let text = if text.starts_with("(n/a)") { "" } else { text };
    Some(match query.kind {
        Kind::Text if query.name.ends_with("_EXTENSIONS") => extensions(text).into(),
        Kind::Text => text.into(),
        Kind::Bool => flag(text)?.into(),
        Kind::Flags(names) => match named_items(names, text) {
            items if items.is_empty() && !text.is_empty() => return None,
            items => items.into_iter().fold(0, |bits, bit| bits | bit).into(),
        },
        Kind::Enum(_) if text.starts_with("Scratchpad") => 1.into(),
        Kind::Enum(_) if text.starts_with("Read only") => 1.into(),
        Kind::Enum(names) => (*named_items(names, text).first()?).into(),
        Kind::Enums(names) if crate::layout::clinfo::is_grouped(names) => {
            let group = |group: &str| named_items(names, group).into_iter().chain([0]);
            text.split([',', '|'])
                .filter(|group| !group.is_empty())
                .flat_map(group)
                .collect::<Vec<_>>()
                .into()
        }
        Kind::Enums(names) | Kind::Properties(names) | Kind::ExtProperties(names) => {
            named_items(names, text).into()
        }
        Kind::NameVersions => list(name_versions(text), text.is_empty(), Value::NameVersions)?,
        Kind::QueueFamilies => list(queue_families(text), text.is_empty(), Value::QueueFamilies)?,
        Kind::Strings => Value::list(
            text.split_whitespace().map(String::from).collect(),
            Value::Texts,
        ),
        Kind::Uuid | Kind::Luid => pattern!("^[0-9a-f]{4,8}(?:-[0-9a-f]{4})*-[0-9a-f]{12}")
            .find(text)?
            .as_str()
            .into(),
        Kind::PciBusInfo | Kind::TopologyAmd if text.is_empty() => "".into(),
        Kind::PciBusInfo | Kind::TopologyAmd => pci_address(text)?.to_string().into(),
        _ if is_human && query.unit == Unit::BitPositions => bit_positions(text).into(),
        kind if kind.is_number_list() => Some(numbers(text))
            .filter(|list| !list.is_empty() || text.is_empty())?
            .into(),
        _ => number(text)?.into(),
    })
}

/// A list of which no item could be read is unknown, not empty.
pub fn list<T>(items: Vec<T>, is_printed_empty: bool, wrap: fn(Vec<T>) -> Value) -> Option<Value> {
    (is_printed_empty || !items.is_empty()).then(|| Value::list(items, wrap))
}

fn bit_positions(text: &str) -> u64 {
    let range = |item: &str| {
        let first = number(item)?;
        Some(
            first
                ..=item
                    .split_once('-')
                    .and_then(|(_, last)| number(last))
                    .unwrap_or(first)
                    .min(63),
        )
    };
    text.split(',')
        .map_while(range)
        .flatten()
        .fold(0, |bits, bit| bits | 1 << bit)
}

/// The values whose labels, symbols or hexadecimal numbers the text starts with.
pub fn named_items(names: &Names, mut text: &str) -> Vec<u64> {
    let mut items = Vec::new();
    loop {
        text = text.trim_start_matches([' ', ',', '|', '"', '[']);
        let spellings = names.items.iter().flat_map(|name| {
            [name.label, name.symbol]
                .map(|word| [word, as_clinfo_spells(word)].map(|word| (word, name.value)))
        });
        let is_whole = |word: &str| {
            text.strip_prefix(word)
                .is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        let (length, value) = match spellings
            .flatten()
            .filter(|(word, _)| is_whole(word))
            .max_by_key(|(word, _)| word.len())
        {
            Some((word, value)) => (word.len(), Some(value)),
            None => match pattern!(
                r"^(?:(?:by )?<unknown> \()?(0x[0-9a-f]+|0\b)\)?|^unknown \(bit ([0-9]{1,2})\)"
            )
            .captures(text)
            {
                Some(found) => (
                    found[0].len(),
                    found
                        .get(1)
                        .and_then(|hex| number(hex.as_str()))
                        .or_else(|| 1u64.checked_shl(found.get(2)?.as_str().parse().ok()?)),
                ),
                None => return items,
            },
        };
        items.extend(value);
        text = &text[length..];
    }
}

/// Mends names that a hard wrap split, as in `cl_khr_d3d10_ sharing c l_khr_icd`, and stops where prose begins.
fn extensions(text: &str) -> String {
    let is_name = |word: &str| {
        word.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
    };
    let begins_name = |word: &str| {
        ["cl_", "cles_", "__"]
            .iter()
            .any(|start| word.starts_with(start))
    };
    let words: Vec<_> = text
        .split(' ')
        .map(|word| word.trim_end_matches('`'))
        .collect();
    let mut names: Vec<String> = Vec::new();
    for (index, word) in words
        .iter()
        .enumerate()
        .take_while(|(_, word)| is_name(word))
    {
        let next = words.get(index + 1).copied().unwrap_or_default();
        let awaits_rest = names
            .last()
            .is_some_and(|last| !begins_name(last) || last.ends_with('_'));
        let begins = |word: &str, next: &str| {
            begins_name(word) || (word.len() < 3 && begins_name(&format!("{word}{next}")))
        };
        let is_tail = word.contains('_')
            || (word == &word.to_lowercase() && (next.is_empty() || next.starts_with('c')));
        match names.last_mut() {
            Some(last) if awaits_rest && !begins_name(word) => last.push_str(word),
            _ if begins(word, next) => names.push(word.to_string()),
            Some(last) if is_tail => last.push_str(word),
            None if word.contains('_') => names.push(word.to_string()),
            _ => break,
        }
    }
    names.join(" ")
}

fn name_versions(text: &str) -> Vec<NameVersion> {
    // A name of 65 characters or more runs into its version.
    let items = pattern!(
        r"(OpenCL C|[^ :]+?)(?: ?(0x[0-9a-f]+|0) \([0-9]+\.[0-9]+\.[0-9]+\)|:(0x[0-9a-f]+|0))"
    )
    .captures_iter(text);
    items
        .filter_map(|item| {
            Some(NameVersion {
                name: item[1].to_owned(),
                version: number(item.get(2).or(item.get(3))?.as_str())?,
            })
        })
        .collect()
}

fn queue_families(text: &str) -> Vec<QueueFamily> {
    let bits = |names, text| {
        named_items(names, text)
            .into_iter()
            .fold(0, |bits, bit| bits | bit)
    };
    let heads = pattern!(
        r"([^ :]+)(?: \(([0-9]+)\) Queue properties ?(.*?) ?Capabilities|:([0-9]+):([^:]*):)"
    )
    .captures_iter(text);
    let family = |head: regex::Captures| {
        Some(QueueFamily {
            name: head[1].to_owned(),
            count: number(head.get(2).or(head.get(4))?.as_str())?,
            properties: bits(&names::QUEUE, &text[head.get(3).or(head.get(5))?.range()]),
            capabilities: bits(&names::QUEUE_FAMILY_INTEL, &text[head.get_match().end()..]),
        })
    };
    heads.filter_map(family).collect()
}
