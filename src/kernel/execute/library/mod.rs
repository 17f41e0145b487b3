//! The built-in functions. Each is expanded into steps when its call is lowered, so nothing is
//! looked up by name while a kernel runs.

mod async_copy;
mod atomic;
mod barrier;
mod collective;
mod combine;
mod generic;
mod halves;
mod image;
mod maths;
#[cfg(test)]
mod tests;
mod vector_access;
mod work_item;

use super::group::Pointer;
use super::lower::{Emitter, Term};
use super::plan::Value;
use crate::kernel::builtins::{Builtin, External, Scalar, Spelt};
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
}

/// Emits the steps of the call, and gives its result, which is empty for `void`. `None` if the
/// function or its overload is not known; steps that were emitted by then do no harm.
pub fn expand(call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    match call.external.builtin {
        Builtin::Dimensional(query) => work_item::query(query, call, emit),
        Builtin::FlatId(id) => Some(work_item::flat_id(id, emit)),
        Builtin::VectorAccess(access) => vector_access::expand(access, call, emit),
        Builtin::Atomic { operation, .. } => atomic::expand(operation, call, emit),
        Builtin::Barrier => barrier::expand(call, emit),
        // Memory takes each work-item's accesses in their order anyway.
        Builtin::Fence => Some(Term::default()),
        // `printf` says with 0 that it has printed.
        Builtin::Unseen if call.returns.is_integer() => Some(Value::Constant(0).into()),
        Builtin::Unseen => Some(Term::default()),
        Builtin::AsyncCopy { element_size } => async_copy::copy(element_size as u64, call, emit),
        Builtin::WaitForCopies => async_copy::wait(call, emit),
        Builtin::WorkGroup(function) => collective::expand(function, call, emit),
        Builtin::ToSpace(space) => generic::to_space(space, call, emit),
        Builtin::FenceOfPointer => generic::fence_of(call, emit),
        Builtin::Image(function) => image::expand(function, call, emit),
        Builtin::SamplerLiteral => Some(Term::address(call.scalar(0)?)),
        Builtin::Integer { .. } | Builtin::Opaque => maths::expand(call, emit),
        // How a group falls into sub-groups is the device's choice.
        Builtin::SubGroup(_) | Builtin::GroupScan | Builtin::GroupAgreement => None,
        // These need the types of what is copied, and so are lowered with the instructions.
        Builtin::CopyOrFill => None,
    }
}

impl BuiltinCall<'_> {
    /// The argument with this index, if it is a scalar.
    fn scalar(&self, index: usize) -> Option<Value> {
        self.arguments.get(index)?.term.scalar()
    }

    /// The argument with this index, if it is a pointer or a handle.
    fn pointer(&self, index: usize) -> Option<Pointer<Value>> {
        let given = self.arguments.get(index)?;
        given.term.pointer().filter(|_| given.ty.is_pointer())
    }

    /// The type of the numbers that the first argument is, holds or points to.
    fn type_of_first(&self) -> Option<Scalar> {
        self.arguments.first()?.spelt?.scalar
    }
}
