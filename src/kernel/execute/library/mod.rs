//! The built-in functions. Each is expanded into steps when its call is lowered, so nothing is
//! looked up by name while a kernel runs.

mod maths;
mod work_item;

use super::lower::{Emitter, Term};
use crate::kernel::builtins::{External, Spelt};
use crate::kernel::ir::types::Type;

/// A call of a built-in.
pub struct BuiltinCall<'c> {
    pub external: &'c External<'c>,
    pub arguments: Vec<Given<'c>>,
    pub returns: &'c Type,
    pub is_result_used: bool,
}

/// An argument of a call.
pub struct Given<'c> {
    pub term: Term,
    pub ty: &'c Type,
    /// Absent for a function whose name is not mangled, as LLVM's own are not.
    pub spelt: Option<Spelt>,
    /// What the call promises of a pointer, or 1.
    pub align: u64,
}

/// Emits the steps of the call, and gives its result, which is empty for `void`. `None` if the
/// function or its overload is not known; steps that were emitted by then do no harm.
pub fn expand(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    work_item::expand(call, emit).or_else(|| maths::expand(call, emit))
}
