//! Fuzzes the snapshot reader, and everything that uses a report.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| clscope::fuzzing::snapshot(bytes));
