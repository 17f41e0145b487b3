//! Fuzzes the IR parser, the analysis and `check`'s rules.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| clscope::fuzzing::ir(text));
