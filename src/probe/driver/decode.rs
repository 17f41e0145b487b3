//! Asks one query, and turns the driver's bytes into a value.
//!
//! The bytes are read by the size that the driver returned. Where that is not the size of the
//! query's declared type, the answer says so.

use std::ffi::{CStr, c_char};

use super::api::{Api, InfoTarget, MAX_ANSWER_BYTES};
use crate::opencl::{Kind, Query};
use crate::probe::problem::Malformed;
use crate::report::Unanswered;
use crate::report::{Answer, NameVersion, PciAddress, QueueFamily, Step, Value};

/// Bytes in each hyphenated group of an identifier.
const UUID_GROUPS: &[usize] = &[4, 2, 2, 2, 6];
const LUID_GROUPS: &[usize] = &[2, 6];

/// Asks for the size, bounds it, then asks for the value. `known_size` is for a list whose size
/// the driver refuses to give, or understates.
pub fn ask(api: &Api, subject: InfoTarget, query: &Query, known_size: Option<usize>) -> Answer {
    let expected_size = match known_size {
        None if query.kind.has_fixed_size() => Some(query.kind.width()),
        _ => known_size,
    };
    let size = match (api.info_size(subject, query.value), expected_size) {
        (Ok(0) | Err(_), Some(expected)) => expected,
        // ROCm gives the size of one figure of free memory, and both to a buffer with room.
        (Ok(size), _) => size.max(known_size.unwrap_or(0)),
        (Err(code), None) => return Answer::Error { code, step: None },
    };
    if size > MAX_ANSWER_BYTES {
        return Answer::Unanswered(Unanswered::TooLarge { size: size as u64 });
    }
    // As clinfo does, an empty answer is fetched from a platform and taken on trust from a device.
    if size == 0 && expected_size.is_none() && matches!(subject, InfoTarget::Device(_)) {
        return decode(query.kind, &[]);
    }
    match api.info_bytes(subject, query.value, size) {
        Ok(bytes) if matches!(query.kind, Kind::Strings) => {
            // SAFETY: the driver promises C strings. If it lies, the worker dies in a guarded call.
            let strings = unsafe { follow_strings(&bytes) };
            Answer::of(Value::list(strings, Value::Texts))
        }
        Ok(bytes) => decode(query.kind, &bytes),
        // To its reader, a query whose size is known beforehand is a single call.
        Err(code) if expected_size.is_some() => Answer::Error { code, step: None },
        Err(code) => Answer::Error {
            code,
            step: Some(Step::Value),
        },
    }
}

/// # Safety
/// `pointers` must be an array of pointers, each null or pointing to a C string.
unsafe fn follow_strings(pointers: &[u8]) -> Vec<String> {
    let mut strings = Vec::new();
    for address in addresses(pointers).filter(|address| *address != 0) {
        // SAFETY: the caller vouches for it.
        let string = unsafe { CStr::from_ptr(address as *const c_char) };
        strings.push(string.to_string_lossy().into_owned());
    }
    strings
}

/// The bytes up to the first NUL, or all of them.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(before_nul(bytes)).into_owned()
}

fn before_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|byte| *byte == 0).next().unwrap_or_default()
}

/// An unsigned integer of 1, 2, 4 or 8 bytes.
fn number(bytes: &[u8]) -> Option<u64> {
    Some(match bytes.len() {
        1 => bytes[0].into(),
        2 => u16::from_ne_bytes(bytes.try_into().ok()?).into(),
        4 => u32::from_ne_bytes(bytes.try_into().ok()?).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    })
}

fn numbers(bytes: &[u8], width: usize) -> Vec<u64> {
    bytes.chunks_exact(width).filter_map(number).collect()
}

/// An array of pointers or handles.
pub fn addresses(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let words = numbers(bytes, size_of::<usize>());
    words.into_iter().map(|word| word as usize)
}

/// The answer that these bytes are, for a query of this kind. No pointer in them is followed.
pub fn decode(kind: Kind, bytes: &[u8]) -> Answer {
    let size = bytes.len();
    let Some(value) = value(kind, bytes) else {
        return Answer::Unanswered(Unanswered::WrongSize {
            size: size as u64,
            c_type: kind.c_type().to_string(),
        });
    };
    let fits = if kind.has_fixed_size() {
        size == kind.width()
    } else {
        size.is_multiple_of(kind.width())
    };
    Answer::Value {
        value,
        wrong_size: if fits { None } else { Some(size as u64) },
        malformed: malformation(kind, bytes).map(|flaw| flaw.to_string()),
    }
}

fn malformation(kind: Kind, bytes: &[u8]) -> Option<Malformed> {
    match kind {
        Kind::Text if std::str::from_utf8(before_nul(bytes)).is_err() => Some(Malformed::NotUtf8),
        Kind::Text if !bytes.is_empty() && !bytes.contains(&0) => Some(Malformed::NotTerminated),
        _ => None,
    }
}

/// `None` where bytes of this length cannot be read as the kind at all.
fn value(kind: Kind, bytes: &[u8]) -> Option<Value> {
    let items = bytes.chunks_exact(kind.width());
    let is_one_item = bytes.len() == kind.width();
    Some(match kind {
        Kind::Text => text(bytes).into(),
        Kind::Bool => (number(bytes)? != 0).into(),
        _ if kind.is_number() => number(bytes)?.into(),
        _ if kind.is_number_list() => numbers(bytes, kind.width()).into(),
        Kind::NameVersions => {
            let list = items.map(name_version).collect::<Option<_>>()?;
            Value::list(list, Value::NameVersions)
        }
        Kind::QueueFamilies => {
            let list = items.map(queue_family).collect::<Option<_>>()?;
            Value::list(list, Value::QueueFamilies)
        }
        Kind::Strings if bytes.is_empty() => Value::EMPTY_LIST,
        Kind::Uuid if is_one_item => grouped_hex(bytes, UUID_GROUPS).into(),
        Kind::Luid if is_one_item => grouped_hex(bytes, LUID_GROUPS).into(),
        Kind::PciBusInfo if is_one_item => pci_bus_info(bytes)?,
        Kind::TopologyAmd if is_one_item => amd_topology(bytes)?,
        _ => return None,
    })
}

/// `cl_name_version`
fn name_version(item: &[u8]) -> Option<NameVersion> {
    let (version, name) = item.split_at(size_of::<u32>());
    Some(NameVersion {
        version: number(version)?,
        name: text(name),
    })
}

/// `cl_queue_family_properties_intel`
fn queue_family(item: &[u8]) -> Option<QueueFamily> {
    const NAME_BYTES: usize = 64;
    let (properties, rest) = item.split_at(size_of::<u64>());
    let (capabilities, rest) = rest.split_at(size_of::<u64>());
    let (count, name) = rest.split_at(size_of::<u32>());
    Some(QueueFamily {
        properties: number(properties)?,
        capabilities: number(capabilities)?,
        count: number(count)?,
        name: text(&name[..NAME_BYTES]),
    })
}

fn grouped_hex(bytes: &[u8], group_sizes: &[usize]) -> String {
    let mut digits = bytes.iter().map(|byte| format!("{byte:02x}"));
    let groups: Vec<String> = group_sizes
        .iter()
        .map(|size| digits.by_ref().take(*size).collect())
        .collect();
    groups.join("-")
}

/// `cl_device_pci_bus_info_khr`
fn pci_bus_info(bytes: &[u8]) -> Option<Value> {
    let [domain, bus, device, function] = numbers(bytes, size_of::<u32>()).try_into().ok()?;
    let address = PciAddress {
        domain,
        bus,
        device,
        function,
    };
    Some(address.to_string().into())
}

/// `cl_device_topology_amd`: a word that gives the kind of address, and a PCI address at the end.
fn amd_topology(bytes: &[u8]) -> Option<Value> {
    const NONE: u64 = 0;
    const PCI: u64 = 1;
    let words = numbers(bytes, size_of::<u32>());
    Some(match *words.first()? {
        NONE => "".into(),
        PCI => {
            let [bus, device, function] = bytes.last_chunk()?.map(u64::from);
            let address = PciAddress {
                domain: 0,
                bus,
                device,
                function,
            };
            address.to_string().into()
        }
        _ => words.into(),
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
            Answer::Unanswered(Unanswered::WrongSize {
                size: 3,
                c_type: "cl_uint".into()
            })
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_size_unlike_the_types_is_never_passed_over(
            bytes in prop::collection::vec(any::<u8>(), 0..200)
        ) {
            for query in crate::opencl::all_queries() {
                let answer = decode(query.kind, &bytes);
                let looks_sound = matches!(answer, Answer::Value { wrong_size: None, .. });
                let is_misfit = query.kind.has_fixed_size() && bytes.len() != query.kind.width();
                prop_assert!(!(looks_sound && is_misfit), "{}", query.name);
            }
        }
    }
}
