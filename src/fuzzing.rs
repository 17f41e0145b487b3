//! What the targets in `fuzz/` call.

use crate::{check, doctor, read};

pub fn report(bytes: &[u8]) {
    if let Ok(report) = read::report(bytes) {
        std::hint::black_box(doctor::diagnose(&doctor::Case::new(&report, true, None)));
        serde_json::to_vec(&report).expect("whatever is read can be stored");
    }
}

pub fn ir(text: &str) {
    check::analyse(text, None, &mut Vec::new());
}
