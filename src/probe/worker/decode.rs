//! From a driver's bytes to a value, by the size that the driver returned.

use super::api::{Api, MAX_ANSWER_BYTES, Subject};
use crate::opencl::{Kind, Query};
use crate::report::{Answer, NameVersion, PciAddress, QueueFamily, Step, Value};

/// Asks for the size, bounds it, then asks for the value. `known_size` is for answers whose size call fails.
pub fn ask(api: &Api, subject: Subject, query: &Query, known_size: Option<usize>) -> Answer {
    let declared = known_size.or(query.kind.has_fixed_size().then_some(query.kind.width()));
    let size = match (api.info_size(subject, query.value), declared) {
        (Ok(0) | Err(_), Some(declared)) => declared,
        (Ok(size), _) => size,
        (Err(code), None) => return Answer::Error { code, step: None },
    };
    if size > MAX_ANSWER_BYTES {
        return Answer::Unanswered(format!("the driver claims an answer of {size} bytes"));
    }
    // As clinfo does, an empty answer is fetched from a platform and taken on trust from a device.
    if size == 0 && declared.is_none() && matches!(subject, Subject::Device(_)) {
        return decode(query.kind, &[]);
    }
    match api.info_bytes(subject, query.value, size) {
        Ok(bytes) if matches!(query.kind, Kind::Strings) => {
            Answer::of(Value::list(follow_strings(&bytes), Value::Texts))
        }
        Ok(bytes) => decode(query.kind, &bytes),
        Err(code) => Answer::Error {
            code,
            step: declared.is_none().then_some(Step::Value),
        },
    }
}

fn follow_strings(pointers: &[u8]) -> Vec<String> {
    let follow = |address: u64| {
        // SAFETY: the driver promises C strings. If it lies, the worker dies inside an announced call.
        unsafe { std::ffi::CStr::from_ptr(address as usize as _) }
            .to_string_lossy()
            .into_owned()
    };
    numbers(pointers, size_of::<usize>())
        .into_iter()
        .filter(|address| *address != 0)
        .map(follow)
        .collect()
}

pub fn until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(before_nul(bytes)).into_owned()
}

fn before_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|byte| *byte == 0).next().unwrap_or_default()
}

fn number(bytes: &[u8]) -> Option<u64> {
    Some(match bytes.len() {
        1 => bytes[0].into(),
        2 => u16::from_ne_bytes(bytes.try_into().ok()?).into(),
        4 => u32::from_ne_bytes(bytes.try_into().ok()?).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    })
}

pub fn numbers(bytes: &[u8], width: usize) -> Vec<u64> {
    bytes.chunks_exact(width).filter_map(number).collect()
}

fn decode(kind: Kind, bytes: &[u8]) -> Answer {
    let width = kind.width();
    let fits = if kind.has_fixed_size() {
        bytes.len() == width
    } else {
        bytes.len().is_multiple_of(width)
    };
    let malformed = match kind {
        Kind::Text if std::str::from_utf8(before_nul(bytes)).is_err() => Some("not valid UTF-8"),
        Kind::Text if !bytes.is_empty() && !bytes.contains(&0) => Some("not terminated"),
        _ => None,
    };
    match value(kind, bytes) {
        Some(value) => Answer::Value {
            value,
            wrong_size: (!fits).then_some(bytes.len() as u64),
            malformed: malformed.map(String::from),
        },
        None => Answer::Unanswered(format!(
            "the driver returned {} bytes for a {}",
            bytes.len(),
            kind.c_type()
        )),
    }
}

fn value(kind: Kind, bytes: &[u8]) -> Option<Value> {
    let width = kind.width();
    let field = |bytes: &[u8], at: usize, size: usize| number(&bytes[at..at + size]).unwrap_or(0);
    let grouped_hex = |groups: &[usize]| {
        let group = |ends: &[usize]| crate::script::to_hex(&bytes[ends[0]..ends[1]]);
        groups.windows(2).map(group).collect::<Vec<_>>().join("-")
    };
    Some(match kind {
        Kind::Text => until_nul(bytes).into(),
        Kind::Bool => (number(bytes)? != 0).into(),
        _ if kind.is_number() => number(bytes)?.into(),
        _ if kind.is_number_list() => numbers(bytes, width).into(),
        Kind::NameVersions => {
            let item = |item: &[u8]| NameVersion {
                version: field(item, 0, 4),
                name: until_nul(&item[4..]),
            };
            Value::list(
                bytes.chunks_exact(width).map(item).collect(),
                Value::NameVersions,
            )
        }
        Kind::QueueFamilies => {
            let item = |item: &[u8]| QueueFamily {
                properties: field(item, 0, 8),
                capabilities: field(item, 8, 8),
                count: field(item, 16, 4),
                name: until_nul(&item[20..84]),
            };
            Value::list(
                bytes.chunks_exact(width).map(item).collect(),
                Value::QueueFamilies,
            )
        }
        Kind::Strings if bytes.is_empty() => Value::EMPTY_LIST,
        _ if bytes.len() != width => return None,
        Kind::Uuid => grouped_hex(&[0, 4, 6, 8, 10, 16]).into(),
        Kind::Luid => grouped_hex(&[0, 2, 8]).into(),
        Kind::PciBusInfo => {
            let [domain, bus, device, function] = numbers(bytes, 4).try_into().ok()?;
            PciAddress {
                domain,
                bus,
                device,
                function,
            }
            .to_string()
            .into()
        }
        // The first word says which kind of address follows; 1 is PCI.
        Kind::TopologyAmd if field(bytes, 0, 4) == 1 => {
            let [bus, device, function] = [21, 22, 23].map(|at| u64::from(bytes[at]));
            PciAddress {
                domain: 0,
                bus,
                device,
                function,
            }
            .to_string()
            .into()
        }
        Kind::TopologyAmd if field(bytes, 0, 4) == 0 => "".into(),
        Kind::TopologyAmd => numbers(bytes, 4).into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_wide_answer_is_read_whole_and_recorded() {
        let answer = decode(Kind::Uint, &0xCCCC_CCCC_0000_0020u64.to_ne_bytes());
        assert_eq!(
            answer,
            Answer::Value {
                value: 0xCCCC_CCCC_0000_0020.into(),
                wrong_size: Some(8),
                malformed: None
            }
        );
        assert_eq!(
            decode(Kind::Uint, &[0; 3]),
            Answer::Unanswered("the driver returned 3 bytes for a cl_uint".into())
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_size_unlike_the_types_is_never_passed_over(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            for query in crate::opencl::all_queries() {
                let plain = matches!(decode(query.kind, &bytes), Answer::Value { wrong_size: None, .. });
                prop_assert!(!(plain && query.kind.has_fixed_size() && bytes.len() != query.kind.width()), "{}", query.name);
            }
        }
    }
}
