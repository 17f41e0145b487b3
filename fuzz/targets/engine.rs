//! Fuzzes the lowering of IR, its execution, and the rules that word what happened.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| clscope::fuzzing::engine(text));
