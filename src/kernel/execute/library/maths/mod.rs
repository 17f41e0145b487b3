//! The built-ins that only compute.

mod precision;

pub use precision::{Precision, Rounding};

use super::BuiltinCall;
use crate::kernel::execute::lower::{Emitter, Term};

pub fn expand(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    None
}
