//! Stands in for the built-ins that only one vendor's compiler has.
//!
//! Clang refuses a whole source for one call of them. With a stand-in, the source's other kernels
//! are executed, and this one as far as the call, where a note names the built-in.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// Clang's words for a call of what it does not know. Any name but a vendor's is the source's fault.
static UNKNOWN_CALL: LazyLock<Regex> = LazyLock::new(|| {
    let error = "error: (?:use of unknown builtin|use of undeclared identifier|\
                 implicit declaration of function)";
    let vendors = "__builtin_amdgcn|__builtin_IB|__nv|__nvvm|__ockl|__ocml|amd|arm|intel|qcom";
    Regex::new(&format!("{error} '((?:{vendors})_[0-9A-Za-z_]+)'")).unwrap()
});

/// The names that have a stand-in.
#[derive(Default)]
pub struct StandIns(BTreeSet<String>);

impl StandIns {
    /// Returns whether clang's errors name any that had none.
    pub fn add_those_missed_in(&mut self, errors: &str) -> bool {
        let before = self.0.len();
        let names = UNKNOWN_CALL.captures_iter(errors);
        self.0.extend(names.map(|found| found[1].to_owned()));
        self.0.len() > before
    }

    /// The lines that go before the source. No call returns, so the types need only compile.
    pub fn declarations(&self) -> String {
        let declare = |name| {
            format!(
                "int __attribute__((overloadable)) {name}(int);\n#define {name}(...) {name}(0)\n"
            )
        };
        self.0.iter().map(declare).collect()
    }
}
