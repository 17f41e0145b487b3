//! What only an engine that executes a launch can tell.

use std::array::from_fn;

use super::{Activation, Direction, Event, MemoryObject, Position};
use crate::kernel::ir::debug::Node;
use crate::kernel::launch::{Grid, Image, Storage, View};

/// Something that a work-item was seen to do.
pub enum LaunchEvent<'e> {
    /// What can also be told without a launch.
    General(Event<'e>),
    StrayAccess(StrayAccess<'e>),
    StrayPixel(StrayPixel<'e>),
    Conflict(Conflict<'e>),
    UnsetUse(UnsetUse<'e>),
    /// A whole group makes a call, and differs in an argument on which it must agree.
    Disagreement {
        function: &'e str,
        /// Counted from 0.
        argument: usize,
    },
}

/// The launch in which an event was seen, and the work-item that stands for all that met it.
pub struct Occasion<'e> {
    pub kernel: &'e KernelFacts,
    pub grid: Grid,
    pub local_size: LocalSize,
    pub item: WorkItem,
    pub causes: Causes,
}

/// Whose the local size of a launch is.
#[derive(Clone, Copy, PartialEq)]
pub enum LocalSize {
    Given,
    /// The program left it open, and the kernel does the same with any.
    Chosen,
    /// The program left it open, and the kernel may do something else with another.
    ChosenAndNoticed,
}

/// What a fix must know of the kernel to be written in its terms.
#[derive(Default)]
pub struct KernelFacts {
    pub name: String,
    /// The arguments that are numbers or vectors.
    pub scalars: Vec<NamedValue>,
    /// Those of them that the kernel never reads.
    pub unused: Vec<NamedValue>,
    /// For each dimension, the variable that holds the global id.
    pub id_names: [Option<String>; 3],
    /// It has a barrier or the like, so no work-item may return early.
    pub needs_whole_groups: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct WorkItem {
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub group: [u64; 3],
}

/// The arguments that led to an event, as far as they could be traced.
#[derive(Default)]
pub struct Causes {
    /// Those that the address is computed from.
    pub address: Vec<NamedValue>,
    /// The buffers whose contents the address is computed from.
    pub data: Vec<String>,
    /// Those that decide whether a work-item gets there.
    pub path: Vec<NamedValue>,
    /// Those of `path` that a global id is compared with.
    pub id_tests: Vec<IdTest>,
    /// Those of `data` that hold `char`s.
    pub signed_bytes: Vec<String>,
    /// Present if the offset of a faulty access in its object follows from the ids alone.
    pub offset: Option<IdFormula>,
}

/// A branch on the way to an event compares a global id with an argument.
#[derive(PartialEq)]
pub struct IdTest {
    pub axis: usize,
    pub bound: NamedValue,
}

/// An argument, or a field of one.
#[derive(Clone, PartialEq)]
pub struct NamedValue {
    /// As the source would spell it.
    pub name: String,
    /// One, unless it is a vector.
    pub elements: Vec<Number>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f32),
    Double(f64),
}

/// Where an object lives in a launch.
#[derive(Clone, Copy)]
pub enum Residence<'e> {
    Buffer {
        argument: usize,
        view: View,
        storage: &'e Storage,
    },
    Image {
        argument: usize,
        image: &'e Image,
    },
    NullArgument(usize),
    LocalArgument(usize),
    Local,
    Private,
    /// A variable of the program's scope, or a `__constant` one.
    Program,
}

/// The offsets at which work-items left an object, counted from its start.
#[derive(Clone, Copy)]
pub struct Spread {
    pub least: i64,
    /// Absent if some went too far for the distance to be known.
    pub greatest: Option<i64>,
    /// The witness went that far, so its own offset means nothing.
    pub is_witness_lost: bool,
    /// Present if the offset follows from the ids alone.
    pub formula: Option<IdFormula>,
}

/// A constant, plus a multiple of each local id and of each group id.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IdFormula {
    pub constant: i64,
    pub local: [i64; 3],
    pub group: [i64; 3],
}

/// An access through a pointer that leads to no object.
pub struct StrayAccess<'e> {
    pub direction: Direction,
    pub address: u64,
    /// The built-in that makes it, if one does.
    pub function: Option<&'e str>,
    /// The argument that the pointer was made from, if that is null.
    pub null_argument: Option<&'e MemoryObject<'e>>,
}

/// An image function is given coordinates that lie outside its image.
pub struct StrayPixel<'e> {
    pub function: &'e str,
    pub direction: Direction,
    pub object: &'e MemoryObject<'e>,
    pub image: &'e Image,
    pub coordinates: [i64; 3],
}

/// Two accesses to the same bytes that nothing orders. At least one writes.
pub struct Conflict<'e> {
    /// As `own` names it.
    pub object: &'e MemoryObject<'e>,
    pub offset: i64,
    pub size: i64,
    /// At the event's position. Within a group, it was executed after the other.
    pub own: Side<'e>,
    pub other: Side<'e>,
    /// The argument through which the other side gets to the same buffer, if it is another one.
    pub alias: Option<&'e MemoryObject<'e>>,
    /// Both write, and the same value.
    pub is_same_value: bool,
    /// One that was passed between the two, to no avail.
    pub barrier: Option<Fence>,
    /// A `mem_fence` or the like that stands between the two.
    pub lone_fence: Option<Node>,
    /// The other side belongs to an earlier trip of a loop.
    pub spans_trips: bool,
    /// In the source, the own side or the call that leads to it stands before the other.
    pub is_own_first: bool,
    /// Present if the own side's offset follows from the ids alone.
    pub formula: Option<IdFormula>,
}

/// One access of a conflict.
#[derive(Clone, Copy)]
pub struct Side<'e> {
    pub position: Position<'e>,
    pub item: WorkItem,
    pub direction: Direction,
    pub manner: Manner,
}

/// How an access is made.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Plain,
    Update(Update),
    Atomic,
    /// By an asynchronous copy, which belongs to the whole group.
    GroupCopy,
}

/// A load, and a store to the same place of something made from it.
#[derive(Clone, Copy, PartialEq)]
pub struct Update {
    pub change: Option<Change>,
    pub is_integer: bool,
}

/// What an update does, of the things that an atomic function can.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// A barrier, with the memory that its flags name or may name.
#[derive(Clone, Copy)]
pub struct Fence {
    pub node: Node,
    pub orders_local: bool,
    pub orders_global: bool,
}

/// A value that nothing has set comes to matter.
pub struct UnsetUse<'e> {
    /// The variable or the buffer that it comes from.
    pub origin: &'e MemoryObject<'e>,
    pub read: Option<UnsetRead<'e>>,
    pub purpose: Purpose<'e>,
    /// The arguments that decide whether the origin is written.
    pub setters: Vec<NamedValue>,
    /// Present if every store to the origin is at this offset.
    pub written_at: Option<IdFormula>,
}

/// Where an unset value was taken from its variable.
pub struct UnsetRead<'e> {
    pub node: Node,
    /// Empty if the calls that led there are not known.
    pub stack: &'e [Activation],
    /// If not, it is the first of several places where that can be.
    pub is_certain: bool,
}

/// What an unset value is used for.
#[derive(Clone, Copy)]
pub enum Purpose<'e> {
    Branch,
    Address,
    StoredTo(&'e MemoryObject<'e>),
}

impl StrayAccess<'_> {
    pub fn is_null(&self) -> bool {
        self.null_argument.is_some() || is_near_null(self.address)
    }
}

/// Whether an address is so low that it is taken for a null pointer with an index.
pub fn is_near_null(address: u64) -> bool {
    const LEAST_ADDRESS: u64 = 1 << 16;
    address < LEAST_ADDRESS
}

impl NamedValue {
    /// Its value, if it is one integer.
    pub fn integer(&self) -> Option<i64> {
        match self.elements[..] {
            [Number::Integer(value)] => value.try_into().ok(),
            _ => None,
        }
    }
}

impl From<i64> for IdFormula {
    fn from(constant: i64) -> IdFormula {
        IdFormula {
            constant,
            ..IdFormula::default()
        }
    }
}

/// Each operation gives `None` if it would overflow.
impl IdFormula {
    pub fn as_constant(self) -> Option<i64> {
        (self == self.constant.into()).then_some(self.constant)
    }

    pub fn plus(self, other: IdFormula) -> Option<IdFormula> {
        self.zip(other, i64::checked_add)
    }

    pub fn times(self, factor: i64) -> Option<IdFormula> {
        self.zip(self, |term, _| term.checked_mul(factor))
    }

    pub fn value_for(self, item: WorkItem) -> Option<i64> {
        let ids = item.local.into_iter().chain(item.group);
        let mut terms = self.local.into_iter().chain(self.group).zip(ids);
        terms.try_fold(self.constant, |sum, (factor, id)| {
            sum.checked_add(factor.checked_mul(id.try_into().ok()?)?)
        })
    }

    /// Whether the ids enter it only as global ids, each of which is then multiplied by `local`.
    pub fn is_of_global_ids(self, grid: &Grid) -> bool {
        let per_group = from_fn(|axis| self.local[axis].checked_mul(grid.local[axis] as i64));
        per_group == self.group.map(Some)
    }

    fn zip(self, other: IdFormula, join: impl Fn(i64, i64) -> Option<i64>) -> Option<IdFormula> {
        let each = |a: [i64; 3], b: [i64; 3]| {
            Some([join(a[0], b[0])?, join(a[1], b[1])?, join(a[2], b[2])?])
        };
        Some(IdFormula {
            constant: join(self.constant, other.constant)?,
            local: each(self.local, other.local)?,
            group: each(self.group, other.group)?,
        })
    }
}
