//! Fuzzes `explain` on pasted lines.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| clscope::fuzzing::line(text));
