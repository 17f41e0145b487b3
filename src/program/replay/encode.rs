//! A report's values as the bytes with which a driver gave them.

use crate::opencl::Kind;
use crate::report::{Device, FormatsAnswer, NameVersion, PciAddress, QueueFamily, Value};
use crate::script::{FormatList, from_hex};

const UCHAR: usize = 1;
const USHORT: usize = 2;
const UINT: usize = 4;
const ULONG: usize = 8;

/// The bytes of a value whose declared type is `kind`, or `None` if it cannot be of that type.
/// `wrong_size` is the width that the driver gave a number in place of the declared one.
pub fn value(kind: Kind, value: &Value, wrong_size: Option<u64>) -> Option<Vec<u8>> {
    Some(match (kind, value) {
        (Kind::Text, Value::Text(text)) => c_string(text),
        (Kind::Uuid | Kind::Luid, Value::Text(text)) => from_hex(&text.replace('-', ""))?,
        (Kind::PciBusInfo, Value::Text(text)) => pci_bus_info(PciAddress::parse(text)?),
        (Kind::TopologyAmd, Value::Text(text)) => match PciAddress::parse(text) {
            Some(address) => topology_amd(address),
            None => vec![0; kind.width()],
        },
        (Kind::TopologyAmd, Value::Numbers(list)) => numbers(list, UINT),
        (_, Value::Numbers(list)) => numbers(list, kind.width()),
        (_, Value::NameVersions(items)) => items.iter().flat_map(name_version).collect(),
        (_, Value::QueueFamilies(items)) => items.iter().flat_map(queue_family).collect(),
        _ => {
            let width = wrong_size.map_or(kind.width(), |size| size as usize);
            number(value.number()?, width)
        }
    })
}

/// The lists of image formats that the device's driver gave, or refused with a code.
pub fn format_lists(device: &Device) -> Vec<FormatList> {
    let mut lists = Vec::new();
    for (image_use, answer) in device.image_formats.iter().flat_map(|all| all.answers()) {
        let reply = match answer {
            FormatsAnswer::Formats(formats) => Ok(formats.iter().map(|one| one.0).collect()),
            FormatsAnswer::Error(code) => Err(*code),
            FormatsAnswer::ContextError(_) | FormatsAnswer::Unanswered(_) => continue,
        };
        lists.push(FormatList {
            access: image_use.access.flag(),
            image_type: image_use.image_type.number(),
            reply,
        });
    }
    lists
}

pub fn c_string(text: &str) -> Vec<u8> {
    [text.as_bytes(), b"\0"].concat()
}

fn number(number: u64, width: usize) -> Vec<u8> {
    match width {
        UCHAR => vec![number as u8],
        USHORT => (number as u16).to_ne_bytes().into(),
        UINT => (number as u32).to_ne_bytes().into(),
        _ => number.to_ne_bytes().into(),
    }
}

fn numbers(list: &[u64], width: usize) -> Vec<u8> {
    list.iter().flat_map(|item| number(*item, width)).collect()
}

/// The `char name[64]` of a struct, which always ends with NUL.
fn name_field(name: &str) -> Vec<u8> {
    const LENGTH: usize = 64;
    let mut field = name.as_bytes().to_vec();
    field.truncate(LENGTH - 1);
    field.resize(LENGTH, 0);
    field
}

/// `cl_device_pci_bus_info_khr`
fn pci_bus_info(address: PciAddress) -> Vec<u8> {
    let fields = [
        address.domain,
        address.bus,
        address.device,
        address.function,
    ];
    numbers(&fields, UINT)
}

/// `cl_device_topology_amd`
fn topology_amd(address: PciAddress) -> Vec<u8> {
    const TYPE_PCIE: u64 = 1;
    const UNUSED_BYTES: usize = 17;
    let mut bytes = number(TYPE_PCIE, UINT);
    bytes.extend([0; UNUSED_BYTES]);
    bytes.extend(numbers(
        &[address.bus, address.device, address.function],
        UCHAR,
    ));
    bytes
}

/// `cl_name_version`
fn name_version(item: &NameVersion) -> Vec<u8> {
    [number(item.version, UINT), name_field(&item.name)].concat()
}

/// `cl_queue_family_properties_intel`
fn queue_family(family: &QueueFamily) -> Vec<u8> {
    let mut bytes = numbers(&[family.properties, family.capabilities], ULONG);
    bytes.extend(number(family.count, UINT));
    bytes.extend(name_field(&family.name));
    // The struct is padded to its alignment.
    bytes.resize(Kind::QueueFamilies.width(), 0);
    bytes
}
