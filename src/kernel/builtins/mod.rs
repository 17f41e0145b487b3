//! The one table of built-in functions: OpenCL C's, and the intrinsics of LLVM that clang calls.
//!
//! It turns a name into what the function is, once, when a call is parsed. Engines act on the
//! `Builtin`, and use the name only to pass it on in events.

mod combining;
mod image;
mod mangling;
mod vector;

pub use combining::{AtomicOperation, AtomicUpdate, Collective, Combination};
pub use image::{ImageFunction, ImageQuery};
pub use mangling::{Scalar, Spelt};
pub use vector::{VectorAccess, VectorLayout};

use super::event::{Direction, Group};

/// A function that is called and has no body in the module.
pub struct External<'a> {
    /// As the source spells it.
    pub name: &'a str,
    pub builtin: Builtin<'a>,
    /// Its parameters, as its mangled name spells them. Empty if the name is not mangled.
    parameters: &'a str,
    /// The work-items that must all make the call if one does.
    pub needs_whole: Option<Group>,
    /// Whether every compiler supplies it. Any other is the user's, and lives in another file.
    pub is_standard: bool,
}

/// What a built-in does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin<'a> {
    /// Gives an id or a size in the dimension that its argument names.
    Dimensional(LaunchQuery<'a>),
    /// Gives an id within or of a sub-group, or its size.
    SubGroup(LaunchQuery<'a>),
    /// Gives an id that differs within a group and belongs to no one dimension.
    FlatId(FlatId),
    /// `vloadN(offset, base)` or `vstoreN(value, offset, base)`, whose offset counts vectors.
    VectorAccess(VectorAccess),
    /// `(to, from, bytes)`: how clang copies a struct or an array, or with a byte for `from` fills
    /// one.
    CopyOrFill,
    /// `(to, from, elements)`: a copy that the whole group makes together.
    AsyncCopy {
        element_size: i64,
    },
    /// `(count, events)`: the whole group waits for such copies.
    WaitForCopies,
    /// `(flags)`, and perhaps a scope.
    Barrier,
    /// Orders one work-item's accesses, and waits for no other.
    Fence,
    /// Leaves nothing that a kernel could see: `prefetch` and `printf`.
    Unseen,
    /// Gives its generic pointer if that points into this space, and else null.
    ToSpace(Space),
    /// Gives the barrier's flag that covers what its generic pointer points to.
    FenceOfPointer,
    Image(ImageFunction),
    /// How clang makes a sampler of the flags that a source combines.
    SamplerLiteral,
    /// Works on the value of so many bytes that its first argument points to.
    Atomic {
        operation: AtomicOperation,
        size: i64,
    },
    WorkGroup(Collective),
    /// Any other that gives each work-item its own result from the arguments of a group or a
    /// sub-group.
    GroupScan,
    /// Any other that gives all work-items of a group the same result.
    GroupAgreement,
    Integer {
        function: IntegerFunction,
        is_signed: bool,
    },
    /// Nothing is known of it, so it may write through any pointer that it gets.
    Opaque,
}

/// Among which work-items a flat id counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlatId {
    Local,
    Global,
}

/// An address space that a generic pointer can point into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Global,
    Local,
    Private,
}

/// What a work-item function tells of the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchQuery<'a> {
    LocalId,
    GlobalId,
    GroupId,
    LocalSize,
    EnqueuedLocalSize,
    GlobalSize,
    SubGroupId,
    SubGroupLocalId,
    SubGroupSize,
    MaxSubGroupSize,
    /// Another figure that is fixed for the launch, such as `get_num_groups`, under its name.
    Other(&'a str),
}

/// The functions that indices are commonly computed with. Their names also have overloads for
/// floats and vectors, which only a call's types tell apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntegerFunction {
    Min,
    Max,
    Clamp,
    Mul24,
    Mad24,
    Select,
    Abs,
}

impl<'a> External<'a> {
    /// `symbol` is the name in the IR, such as `_Z6vload4mPKf`.
    pub fn identify(symbol: &'a str) -> External<'a> {
        let (name, parameters) = mangling::split(symbol).unwrap_or((symbol, ""));
        // OpenCL C's functions are overloaded, and so mangled. A user's are not, as a rule.
        let is_standard = !parameters.is_empty()
            || name.starts_with("llvm.")
            || name.starts_with("__")
            || name == "printf";
        if !is_standard {
            return External {
                name,
                builtin: Builtin::Opaque,
                parameters,
                needs_whole: None,
                is_standard,
            };
        }
        External {
            name,
            builtin: look_up(name, parameters),
            parameters,
            needs_whole: group_needed_by(name),
            is_standard,
        }
    }

    /// What the IR's types leave out of each parameter: its sign, and what it points to.
    pub fn parameters(&self) -> Vec<Spelt> {
        mangling::parameters(self.parameters)
    }
}

/// Sub-groups also have functions that are made for some of their work-items: the shuffles, the
/// ballots, and those named `non_uniform` or `clustered`.
fn group_needed_by(name: &str) -> Option<Group> {
    // Clang puts underscores before the functions on pipes.
    let name = name.trim_start_matches('_');
    match name {
        "barrier" | "wait_group_events" => Some(Group::WorkGroup),
        _ if name.starts_with("work_group_") => Some(Group::WorkGroup),
        _ if name.starts_with("async_work_group_") => Some(Group::WorkGroup),
        _ => {
            let operation = name.strip_prefix("sub_group_")?;
            let families = ["reduce_", "scan_", "reserve_", "commit_"];
            let is_collective = matches!(operation, "barrier" | "all" | "any" | "broadcast")
                || families.iter().any(|family| operation.starts_with(family));
            is_collective.then_some(Group::SubGroup)
        }
    }
}

/// The table. Single names come first, then families that share the start of their names.
fn look_up<'a>(name: &'a str, parameters: &str) -> Builtin<'a> {
    let integer = |function| Builtin::Integer {
        function,
        is_signed: mangling::begins_with_signed_integer(parameters),
    };
    let vector_access = |direction| Builtin::VectorAccess(VectorAccess::named(direction, name));
    if let Some(function) = ImageFunction::named(name) {
        return Builtin::Image(function);
    }
    if let Some(function) = Collective::named(name) {
        return Builtin::WorkGroup(function);
    }
    match name {
        "get_local_id" => Builtin::Dimensional(LaunchQuery::LocalId),
        "get_global_id" => Builtin::Dimensional(LaunchQuery::GlobalId),
        "get_group_id" => Builtin::Dimensional(LaunchQuery::GroupId),
        "get_local_size" => Builtin::Dimensional(LaunchQuery::LocalSize),
        "get_enqueued_local_size" => Builtin::Dimensional(LaunchQuery::EnqueuedLocalSize),
        "get_global_size" => Builtin::Dimensional(LaunchQuery::GlobalSize),
        "get_local_linear_id" => Builtin::FlatId(FlatId::Local),
        "get_global_linear_id" => Builtin::FlatId(FlatId::Global),
        "get_sub_group_id" => Builtin::SubGroup(LaunchQuery::SubGroupId),
        "get_sub_group_local_id" => Builtin::SubGroup(LaunchQuery::SubGroupLocalId),
        "get_sub_group_size" => Builtin::SubGroup(LaunchQuery::SubGroupSize),
        "get_max_sub_group_size" => Builtin::SubGroup(LaunchQuery::MaxSubGroupSize),
        "sub_group_elect" => Builtin::GroupScan,

        "barrier" | "work_group_barrier" => Builtin::Barrier,
        "mem_fence" | "read_mem_fence" | "write_mem_fence" => Builtin::Fence,
        "atomic_work_item_fence" => Builtin::Fence,
        "wait_group_events" => Builtin::WaitForCopies,
        "prefetch" | "printf" => Builtin::Unseen,
        "__to_global" => Builtin::ToSpace(Space::Global),
        "__to_local" => Builtin::ToSpace(Space::Local),
        "__to_private" => Builtin::ToSpace(Space::Private),
        "get_fence" => Builtin::FenceOfPointer,
        "__translate_sampler_initializer" => Builtin::SamplerLiteral,

        "min" => integer(IntegerFunction::Min),
        "max" => integer(IntegerFunction::Max),
        "clamp" => integer(IntegerFunction::Clamp),
        "mul24" => integer(IntegerFunction::Mul24),
        "mad24" => integer(IntegerFunction::Mad24),
        "select" => integer(IntegerFunction::Select),
        "abs" => integer(IntegerFunction::Abs),

        _ if name.starts_with("get_") => Builtin::Dimensional(LaunchQuery::Other(name)),
        _ if name.starts_with("vload") => vector_access(Direction::Read),
        _ if name.starts_with("vstore") => vector_access(Direction::Write),
        _ if name.starts_with("llvm.mem") => Builtin::CopyOrFill,
        _ if name.starts_with("async_work_group_") => async_copy(parameters),
        _ if name.starts_with("atom") => atomic(name, parameters),
        _ if name.contains("_group_") && name.contains("_scan_") => Builtin::GroupScan,
        _ if name.starts_with("work_group_") => Builtin::GroupAgreement,
        _ => Builtin::Opaque,
    }
}

fn async_copy(parameters: &str) -> Builtin<'static> {
    match mangling::size_of_first_pointee(parameters) {
        Some(element_size) => Builtin::AsyncCopy { element_size },
        None => Builtin::Opaque,
    }
}

fn atomic(name: &str, parameters: &str) -> Builtin<'static> {
    let operation = AtomicOperation::named(name);
    match mangling::size_of_first_pointee(parameters) {
        Some(size) => Builtin::Atomic { operation, size },
        None => Builtin::Opaque,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn builtin(symbol: &str) -> Builtin<'_> {
        External::identify(symbol).builtin
    }

    #[test]
    fn a_vector_access_is_read_from_its_name() {
        let expected = VectorAccess {
            direction: Direction::Write,
            length: 3,
            layout: VectorLayout::AlignedHalves,
        };
        assert_eq!(
            builtin("_Z17vstorea_half3_rteDv3_fmPU3AS1Dh"),
            Builtin::VectorAccess(expected)
        );
    }

    #[test]
    fn an_asynchronous_copy_counts_padded_elements() {
        for (pointee, element_size) in [("h", 1), ("Dh", 2), ("Dv3_f", 16), ("Dv16_d", 128)] {
            let symbol = format!("_Z21async_work_group_copyPU3AS3{pointee}PU3AS1KS_m9ocl_event");
            assert_eq!(builtin(&symbol), Builtin::AsyncCopy { element_size });
        }
    }

    #[test]
    fn an_atomic_has_the_size_of_its_object() {
        use AtomicOperation::*;
        use AtomicUpdate::*;

        for (symbol, operation, size) in [
            ("_Z11atomic_loadPU3AS4VU7_Atomicl", Load, 8),
            (
                "_Z17atomic_flag_clearPU3AS1VU7_Atomici",
                Update(ClearFlag),
                4,
            ),
            ("_Z8atom_addPU3AS3Vmm", Update(Combine(Combination::Add)), 8),
            (
                "_Z28atomic_compare_exchange_weakPU3AS1VU7_AtomicfPff",
                CompareExchange,
                4,
            ),
        ] {
            assert_eq!(builtin(symbol), Builtin::Atomic { operation, size });
        }
        let fence = "_Z22atomic_work_item_fencej12memory_order12memory_scope";
        assert_eq!(builtin(fence), Builtin::Fence);
    }

    #[test]
    fn an_overload_has_the_sign_of_its_parameters() {
        let min = |is_signed| Builtin::Integer {
            function: IntegerFunction::Min,
            is_signed,
        };
        assert_eq!(builtin("_Z3minii"), min(true));
        assert_eq!(builtin("_Z3minjj"), min(false));
    }

    #[test]
    fn a_function_of_another_file_is_not_standard() {
        assert!(!External::identify("elsewhere").is_standard);
        for symbol in ["_Z3sinf", "printf", "llvm.fmuladd.f32"] {
            assert!(External::identify(symbol).is_standard, "{symbol}");
        }
    }
}
