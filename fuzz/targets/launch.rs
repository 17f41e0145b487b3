//! Fuzzes the reader of launch files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| clscope::fuzzing::launch(bytes));
