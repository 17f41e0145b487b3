//! Fuzzes the readers of an image's files, and `doctor` on what they give.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| clscope::fuzzing::image(bytes));
