//! clscope: what OpenCL a machine has, why it does not work, and what to do about it.
//! The interface is the command line; this library exists for the binary and the fuzzers.

// These are the shim's, and are compiled into both sides.
#[path = "../shim/audit/entry.rs"]
#[allow(dead_code, reason = "the auditor uses the writing half")]
mod audit_entry;
#[path = "../shim/calls/mod.rs"]
#[allow(dead_code, reason = "the shim uses the rest")]
mod calls;
#[path = "../shim/identity.rs"]
mod identity;
#[path = "../shim/imitation.rs"]
#[allow(dead_code, reason = "the shim uses the reading half")]
mod imitation;
#[path = "../shim/module.rs"]
#[allow(unsafe_code)]
mod module;
#[path = "../shim/record.rs"]
#[allow(dead_code, reason = "the shim uses the writing half")]
mod record;
#[path = "../shim/script.rs"]
#[allow(dead_code, reason = "the shim uses the reading half")]
mod script;
#[path = "../shim/version.rs"]
mod version;

mod anonymous;
mod bench;
mod cli;
mod diff;
mod doctor;
mod explain;
mod files;
mod finding;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod host;
mod kernel;
mod layout;
mod opencl;
mod print;
mod probe;
mod program;
mod read;
mod report;
mod symptom;
mod text;

pub use cli::main;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
