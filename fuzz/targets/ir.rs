#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| clscope::fuzzing::ir(text));
