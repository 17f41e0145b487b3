//! Where a reported device offers more than the real one has. A program that takes such an offer
//! fails here though it would not there, so the user is told beforehand.

use super::limits::{MAXIMA, item_sizes, stated};
use super::{Comparison, abilities, language};
use crate::calls::origins::is_withheld;
use crate::imitation::Ability;
use crate::opencl::queries::*;
use crate::opencl::{Key, Unit, Version};
use crate::report::{Answers, Device};

/// One offer that the real device cannot keep.
#[derive(Debug, PartialEq)]
pub enum Shortfall {
    Number {
        what: &'static str,
        is_in_bytes: bool,
        reported: u64,
        real: u64,
    },
    ItemSizes {
        reported: Vec<u64>,
        real: Vec<u64>,
    },
    /// In bytes. The real device needs the larger one.
    Alignment {
        reported: u64,
        real: u64,
    },
    Version {
        reported: Version,
        real: Version,
    },
    Language {
        reported: Version,
        real: Version,
    },
    Ability(Ability),
    ImageFormats(usize),
    Extensions(Vec<String>),
}

/// The limits of which a user should know that a report does not give them, each with a query that
/// stands for it.
const WORTH_MISSING: [(Key<u64>, &str); 5] = [
    (CL_DEVICE_MAX_WORK_GROUP_SIZE, "work-groups"),
    (CL_DEVICE_LOCAL_MEM_SIZE, "local memory"),
    (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, "constant memory"),
    (CL_DEVICE_MAX_MEM_ALLOC_SIZE, "the largest allocation"),
    (CL_DEVICE_GLOBAL_MEM_SIZE, "total memory"),
];

pub fn compare(device: &Device, real: &Device) -> Comparison {
    let mut shortfalls = of_sizes(&device.answers, &real.answers);
    shortfalls.extend(of_versions(&device.answers, &real.answers));
    shortfalls.extend(of_features(device, real));
    let bits = |device: &Device| stated(&device.answers, CL_DEVICE_ADDRESS_BITS);
    Comparison {
        title: device.title().into(),
        shortfalls,
        withheld: withheld(&device.answers, &real.answers),
        is_at_odds_on_doubles: is_at_odds_on_doubles(&device.answers),
        address_bits: bits(device).filter(|own| bits(real).is_some_and(|real| real != *own)),
        unknown: unknown_limits(device),
    }
}

/// AMD's own extension comes with or without a configuration.
fn is_at_odds_on_doubles(device: &Answers) -> bool {
    match device.number(CL_DEVICE_DOUBLE_FP_CONFIG) {
        Some(0) => device.has_extension("cl_khr_fp64"),
        Some(_) => abilities::lacks(device, Ability::Doubles),
        None => false,
    }
}

fn withheld(device: &Answers, real: &Answers) -> Vec<String> {
    let names = device.extensions().into_iter().flatten();
    let names = names.filter(|name| is_withheld(name) && real.has_extension(name));
    names.map(String::from).collect()
}

fn of_sizes(device: &Answers, real: &Answers) -> Vec<Shortfall> {
    let both = |query| stated(device, query).zip(stated(real, query));
    let mut shortfalls = Vec::new();
    for (query, what) in MAXIMA {
        if let Some((reported, real)) = both(query).filter(|(reported, real)| reported > real) {
            shortfalls.push(Shortfall::Number {
                what,
                is_in_bytes: query.unit == Unit::Memory,
                reported,
                real,
            });
        }
    }
    let (reported, real) = (item_sizes(device).to_vec(), item_sizes(real).to_vec());
    if reported.iter().zip(&real).any(|(own, real)| own > real) {
        shortfalls.push(Shortfall::ItemSizes { reported, real });
    }
    if let Some((reported, real)) = both(CL_DEVICE_MEM_BASE_ADDR_ALIGN)
        && reported < real
    {
        let (reported, real) = (reported / 8, real / 8);
        shortfalls.push(Shortfall::Alignment { reported, real });
    }
    shortfalls
}

fn of_versions(device: &Answers, real: &Answers) -> Vec<Shortfall> {
    let newer = |version: fn(&Answers) -> Option<Version>| {
        (version(device).zip(version(real))).filter(|(reported, real)| reported > real)
    };
    let version = newer(Answers::version);
    let language = newer(|device| language::newest(device, device));
    let version = version.map(|(reported, real)| Shortfall::Version { reported, real });
    let language = language.map(|(reported, real)| Shortfall::Language { reported, real });
    version.into_iter().chain(language).collect()
}

fn of_features(device: &Device, real: &Device) -> Vec<Shortfall> {
    let is_beyond = |ability: &&Ability| {
        abilities::has(&device.answers, **ability) == Some(true)
            && abilities::lacks(&real.answers, **ability)
    };
    let lacking = Ability::ALL.iter().filter(is_beyond);
    let mut shortfalls = Vec::from_iter(lacking.copied().map(Shortfall::Ability));

    if let Some((own, real)) = device
        .image_formats
        .as_ref()
        .zip(real.image_formats.as_ref())
    {
        let count = own.beyond(real).len();
        shortfalls.extend((count > 0).then_some(Shortfall::ImageFormats(count)));
    }
    let names = device.answers.extensions().into_iter().flatten();
    let names = names.filter(|name| !real.answers.has_extension(name) && !is_kept_anyway(name));
    let names = Vec::from_iter(names.map(String::from));
    shortfalls.extend((!names.is_empty()).then_some(Shortfall::Extensions(names)));
    shortfalls
}

/// Whether an extension only answers queries, which the report does, or is told as an ability.
fn is_kept_anyway(extension: &str) -> bool {
    const NAMES: [&str; 7] = [
        "cl_khr_icd",
        "cl_khr_device_uuid",
        "cl_khr_pci_bus_info",
        "cl_khr_extended_versioning",
        "cl_khr_fp64",
        "cl_amd_fp64",
        "cl_khr_fp16",
    ];
    NAMES.contains(&extension) || extension.ends_with("_device_attribute_query")
}

fn unknown_limits(device: &Device) -> Vec<&'static str> {
    let answers = &device.answers;
    let has_images = abilities::has(answers, Ability::Images);
    let are_images_known = has_images == Some(false)
        || (has_images.is_some() && stated(answers, CL_DEVICE_IMAGE2D_MAX_WIDTH).is_some());
    let are_formats_known =
        !are_images_known || has_images == Some(false) || device.image_formats.is_some();
    let numbers = WORTH_MISSING.map(|(query, what)| (stated(answers, query).is_some(), what));
    let others = [
        (are_images_known, "images"),
        (are_formats_known, "image formats"),
        (answers.extensions().is_some(), "extensions"),
        (abilities::has(answers, Ability::Doubles).is_some(), "fp64"),
        (answers.version().is_some(), "the version of OpenCL"),
    ];
    let unknown = numbers
        .into_iter()
        .chain(others)
        .filter(|(is_known, _)| !is_known);
    unknown.map(|(_, what)| what).collect()
}
