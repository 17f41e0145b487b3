//! When a query may be asked. Asking a driver for what it lacks gives an error at best.

use std::fmt;

use super::names::GPU;
use super::queries::*;
use super::{Query, Version};

/// The condition under which a query exists, as the query table writes it: alternatives joined by
/// `|`, each of terms joined by `&`. An empty gate is always open. `Term` lists the terms.
#[derive(Clone, Copy, Debug)]
pub struct Gate(&'static str);

/// What is known of the platform or device whose gate is tested.
pub trait Capabilities {
    fn version(&self) -> Option<Version>;
    fn has_extension(&self, name: &str) -> bool;
    /// A number's or a flag's value.
    fn bits(&self, query: &Query) -> Option<u64>;
}

/// Queries that most gates read, to be asked before any other.
pub const PREREQUISITES: [&Query; 6] = [
    CL_PLATFORM_VERSION.query(),
    CL_PLATFORM_EXTENSIONS.query(),
    CL_DEVICE_VERSION.query(),
    CL_DEVICE_EXTENSIONS.query(),
    CL_DEVICE_TYPE.query(),
    CL_DEVICE_COMPILER_AVAILABLE.query(),
];

const ANY_BIT: u64 = !0;
/// `CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM`
const ARM_REGISTER_ALLOCATION: u64 = 1 << 4;

/// The words for "another query's answer has one of these bits".
#[rustfmt::skip]
const FEATURES: [(&str, &Query, u64); 8] = [
    ("gpu", CL_DEVICE_TYPE.query(), GPU),
    ("compiler", CL_DEVICE_COMPILER_AVAILABLE.query(), ANY_BIT),
    ("images", CL_DEVICE_IMAGE_SUPPORT.query(), ANY_BIT),
    ("cache", CL_DEVICE_GLOBAL_MEM_CACHE_TYPE.query(), ANY_BIT),
    ("local", CL_DEVICE_LOCAL_MEM_TYPE.query(), ANY_BIT),
    ("peers", CL_DEVICE_NUM_P2P_DEVICES_AMD.query(), ANY_BIT),
    ("arm registers", CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM.query(), ARM_REGISTER_ALLOCATION),
    ("arm warps", CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM.query(), ANY_BIT),
];

/// One condition of a gate.
enum Term {
    /// `cl_khr_fp64`
    Extension(&'static str),
    /// A word of `FEATURES`.
    Feature { query: &'static Query, bits: u64 },
    /// `2.0`
    Since(Version),
    /// `below 2.0`
    Below(Version),
    /// `platform 2.0`
    PlatformSince(Version),
    /// `unknown`: no specification says when the query exists.
    Never,
}

impl Gate {
    pub(super) const fn new(text: &'static str) -> Gate {
        Gate(text)
    }

    /// Whether `subject` has the query. For a platform's query, pass the platform twice.
    pub fn is_open(self, subject: &impl Capabilities, platform: &impl Capabilities) -> bool {
        let holds = |alternative| terms(alternative).all(|term| term.holds(subject, platform));
        self.0.split('|').any(holds)
    }

    /// The queries whose answers it reads, beyond the version and the extensions.
    pub fn inputs(self) -> impl Iterator<Item = &'static Query> {
        self.all_terms().filter_map(|term| match term {
            Term::Feature { query, .. } => Some(query),
            _ => None,
        })
    }

    /// The extensions that it names.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        self.all_terms().filter_map(|term| match term {
            Term::Extension(name) => Some(name),
            _ => None,
        })
    }

    /// The versions that it asks of the subject.
    pub fn versions(self) -> impl Iterator<Item = Version> {
        self.all_terms().filter_map(|term| match term {
            Term::Since(version) => Some(version),
            _ => None,
        })
    }

    fn all_terms(self) -> impl Iterator<Item = Term> {
        self.0.split('|').flat_map(terms)
    }
}

/// In words, as in `3.0 or cl_khr_extended_versioning`. A gate that is always open has none.
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.replace('|', "or").replace('&', "and"))
    }
}

fn terms(alternative: &'static str) -> impl Iterator<Item = Term> {
    let words = alternative.split('&').map(str::trim);
    words
        .filter(|word| !word.is_empty())
        .map(|word| Term::parse(word).expect("a test parses every term in the query table"))
}

impl Term {
    fn parse(word: &'static str) -> Option<Term> {
        if word.starts_with("cl_") {
            Some(Term::Extension(word))
        } else if let Some(&(_, query, bits)) = FEATURES.iter().find(|(name, ..)| *name == word) {
            Some(Term::Feature { query, bits })
        } else if let Some(version) = word.strip_prefix("platform ") {
            Version::parse(version).map(Term::PlatformSince)
        } else if let Some(version) = word.strip_prefix("below ") {
            Version::parse(version).map(Term::Below)
        } else if word == "unknown" {
            Some(Term::Never)
        } else {
            Version::parse(word).map(Term::Since)
        }
    }

    fn holds(&self, subject: &impl Capabilities, platform: &impl Capabilities) -> bool {
        match *self {
            Term::Extension(name) => subject.has_extension(name),
            Term::Feature { query, bits } => subject.bits(query).unwrap_or(0) & bits != 0,
            Term::Since(version) => subject.version().unwrap_or(Version::OLDEST) >= version,
            Term::Below(version) => subject.version().unwrap_or(Version::OLDEST) < version,
            Term::PlatformSince(version) => {
                platform.version().unwrap_or(Version::OLDEST) >= version
            }
            Term::Never => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::all_queries;
    use crate::report::Answers;

    #[test]
    fn every_term_in_the_table_is_known() {
        for query in all_queries().filter(|query| !query.gate.0.is_empty()) {
            for word in query.gate.0.split(['|', '&']) {
                assert!(Term::parse(word.trim()).is_some(), "{}: {word}", query.name);
            }
        }
    }

    #[test]
    fn an_extension_opens_a_core_query_as_a_whole_word_only() {
        let is_open = |version: &str, extensions: &str| {
            let mut device = Answers::default();
            device.set(CL_DEVICE_VERSION, version);
            device.set(CL_DEVICE_EXTENSIONS, extensions);
            let platform = Answers::default();
            CL_DEVICE_IL_VERSION.gate.is_open(&device, &platform)
        };
        assert!(is_open("OpenCL 2.1 x", ""));
        assert!(is_open("OpenCL 1.2 x", "cl_khr_il_program"));
        assert!(!is_open("OpenCL 2.0 x", "cl_khr_il_program2"));
    }
}
