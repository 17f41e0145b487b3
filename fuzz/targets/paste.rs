//! Fuzzes the paste readers, and `doctor` on what they give.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| clscope::fuzzing::paste(bytes));
