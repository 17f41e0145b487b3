//! When a query may be asked. A gate is alternatives joined by `|`, each of terms joined by `&`.

use super::Version;
use super::names::GPU;

/// What is known of the platform or device whose gate is tested.
pub trait Subject {
    fn version(&self) -> Option<Version>;
    fn has_extension(&self, name: &str) -> bool;
    fn number(&self, query: &str) -> Option<u64>;
}

/// Queries that gates read, to be asked before any other.
pub const PREREQUISITES: [&str; 6] = [
    "CL_PLATFORM_VERSION",
    "CL_PLATFORM_EXTENSIONS",
    "CL_DEVICE_VERSION",
    "CL_DEVICE_EXTENSIONS",
    "CL_DEVICE_TYPE",
    "CL_DEVICE_COMPILER_AVAILABLE",
];

pub fn is_open(gate: &str, subject: &impl Subject, platform: &impl Subject) -> bool {
    let holds = |term: &str| {
        term_holds(term.trim(), subject, platform)
            .expect("every term in the query table is known; a test holds that")
    };
    gate.is_empty()
        || gate
            .split('|')
            .any(|alternative| alternative.split('&').all(holds))
}

/// The queries whose answers a gate reads, beyond the prerequisites.
pub fn inputs(gate: &str) -> impl Iterator<Item = &'static str> {
    gate.split(['|', '&'])
        .filter_map(|term| bit_test(term.trim()))
        .map(|(query, _)| query)
}

fn bit_test(term: &str) -> Option<(&'static str, u64)> {
    Some(match term {
        "gpu" => ("CL_DEVICE_TYPE", GPU),
        "compiler" => ("CL_DEVICE_COMPILER_AVAILABLE", !0),
        "images" => ("CL_DEVICE_IMAGE_SUPPORT", !0),
        "cache" => ("CL_DEVICE_GLOBAL_MEM_CACHE_TYPE", !0),
        "local" => ("CL_DEVICE_LOCAL_MEM_TYPE", !0),
        "peers" => ("CL_DEVICE_NUM_P2P_DEVICES_AMD", !0),
        "arm registers" => ("CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM", 1 << 4),
        "arm warps" => ("CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM", !0),
        _ => return None,
    })
}

fn term_holds(term: &str, subject: &impl Subject, platform: &impl Subject) -> Option<bool> {
    let or_oldest = |version: Option<Version>| version.unwrap_or(Version(1, 0));
    Some(if term.starts_with("cl_") {
        subject.has_extension(term)
    } else if let Some((query, mask)) = bit_test(term) {
        subject.number(query).is_some_and(|value| value & mask != 0)
    } else if let Some(version) = term.strip_prefix("platform ") {
        or_oldest(platform.version()) >= Version::parse(version)?
    } else if let Some(version) = term.strip_prefix("below ") {
        or_oldest(subject.version()) < Version::parse(version)?
    } else if term == "unknown" {
        false
    } else {
        or_oldest(subject.version()) >= Version::parse(term)?
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::{all_queries, query};
    use crate::report::Answers;

    #[test]
    fn every_term_in_the_table_is_known() {
        let nothing = Answers::default();
        for query in all_queries().filter(|query| !query.gate.is_empty()) {
            for term in query.gate.split(['|', '&']) {
                assert!(
                    term_holds(term.trim(), &nothing, &nothing).is_some(),
                    "{}: {term}",
                    query.name
                );
            }
        }
    }

    #[test]
    fn an_extension_opens_a_core_query_as_a_whole_word_only() {
        let gate = query("CL_DEVICE_IL_VERSION").unwrap().gate;
        let open = |version: &str, extensions: &str| {
            let mut device = Answers::default();
            device.set("CL_DEVICE_VERSION", version);
            device.set("CL_DEVICE_EXTENSIONS", extensions);
            is_open(gate, &device, &Answers::default())
        };
        assert!(open("OpenCL 2.1 x", ""));
        assert!(open("OpenCL 1.2 x", "cl_khr_il_program"));
        assert!(!open("OpenCL 2.0 x", "cl_khr_il_program2"));
    }
}
