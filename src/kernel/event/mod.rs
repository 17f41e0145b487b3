//! What an engine tells the rules while it follows a kernel.
//!
//! This is all that the two sides share. An engine states facts, and knows no rule and no wording.
//! A rule judges the facts, and does not know whether they come from reasoning about every launch
//! or from executing one. An event stands for all the work-items that are at an instruction.

mod executed;

pub use executed::*;

use super::code::Unreadable;
pub use super::execute::incident::Obstacle;
use super::ir::FunctionId;
use super::ir::debug::Node;
use super::ir::types::Type;

/// Whatever watches an engine.
pub trait Observer {
    /// An instruction that is reached many times gives as many events.
    fn observe(&mut self, event: Event, position: Position);
}

/// Something that happens in a kernel.
pub enum Event<'e> {
    Access(Access<'e>),
    Barrier(Barrier<'e>),
    /// Part of the kernel was left out, so the lack of other events says nothing about it.
    NotFollowed(Gap<'e>),
}

/// Where an event happens.
#[derive(Clone, Copy, PartialEq)]
pub struct Position<'e> {
    /// The instruction or the declaration.
    pub node: Node,
    /// From the kernel inwards.
    pub stack: &'e [Activation],
}

/// A function that has been entered and has not returned.
#[derive(Clone, Copy, PartialEq)]
pub struct Activation {
    pub function: FunctionId,
    /// Absent for the kernel.
    pub called_at: Option<Node>,
}

/// A load or a store through a pointer whose object is known.
pub struct Access<'e> {
    pub transfer: Transfer<'e>,
    pub object: &'e MemoryObject<'e>,
    /// The field or the row of the object that the pointer was made from.
    pub part: Option<Part<'e>>,
    /// The pointer was made from a field of a packed struct.
    pub is_packed: bool,
    pub offsets: &'e dyn Offsets,
    /// Present if work-items of a launch were seen to leave the object.
    pub spread: Option<Spread>,
}

/// What an instruction moves, wherever its pointer leads.
#[derive(Clone, Copy)]
pub struct Transfer<'e> {
    pub direction: Direction,
    /// In bytes.
    pub size: i64,
    /// What the instruction or the built-in takes for granted of the address.
    pub align: i64,
    pub syntax: Syntax<'e>,
}

/// Whether memory is read or written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Read,
    Write,
}

/// How the source asks for an access.
#[derive(Clone, Copy)]
pub enum Syntax<'e> {
    /// `*p`, `p[i]` or `p->field`, of this type.
    Dereference(&'e Type),
    /// The assignment or the initialisation of a whole struct or array.
    AggregateCopy,
    /// A call of this `vloadN` or `vstoreN`.
    VectorFunction(&'e str),
    /// A call of any other built-in.
    Builtin(&'e str),
}

impl Syntax<'_> {
    /// Whether it is an asynchronous copy, which a whole group makes as one.
    pub fn is_group_copy(self) -> bool {
        matches!(self, Syntax::Builtin(name) if name.starts_with("async_work_group_"))
    }
}

/// A variable or a buffer.
pub struct MemoryObject<'e> {
    /// The IR's name, for where the declaration gives none.
    pub ir_name: &'e str,
    pub declaration: Option<Node>,
    /// In bytes. Absent if the engine cannot know it.
    pub size: Option<i64>,
    /// Its start is sure to lie at a multiple of this.
    pub align: i64,
    /// Absent unless a launch is executed.
    pub residence: Option<Residence<'e>>,
}

/// A piece of an object that a pointer may not leave.
#[derive(Clone, Copy, PartialEq)]
pub struct Part<'e> {
    /// In bytes.
    pub size: i64,
    pub role: Role<'e>,
}

/// What a part is to its object.
#[derive(Clone, Copy, PartialEq)]
pub enum Role<'e> {
    /// An inner array, as `grid[1]` is.
    Row,
    /// With the size, these two let `DebugInfo::member` find its declaration.
    Field {
        address_name: &'e str,
        offset_in_struct: i64,
    },
}

/// The byte offsets at which an access begins, over all work-items and whatever else the engine
/// leaves open. They may be endless, so a rule asks for an example. `None` means that the engine
/// cannot show one, and not that there is none.
pub trait Offsets {
    /// An offset from the start of the region that is not in `0..=last`.
    fn outside(&self, region: Region, last: i64) -> Option<Witness>;

    /// An offset from the start of the object that surely occurs and is no multiple of `align`.
    fn not_multiple_of(&self, align: i64) -> Option<i64>;

    /// Whether the kernel has looked at the address itself, and may have made sure in that way
    /// that it is a multiple of `align`.
    fn may_be_tested_for(&self, align: i64) -> bool;
}

/// What offsets are counted from.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Object,
    /// `Access::part`.
    Part,
}

/// An offset that answers a rule's question.
pub struct Witness {
    pub offset: i64,
    pub certainty: Certainty,
}

/// How sure an engine is that an offset occurs.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Proved,
    /// The code allows it, and it depends on the data or on the launch.
    Possible,
}

/// A call that all the work-items of a group must make if one does: `barrier` itself, a reduction,
/// a group's copy and so on.
pub struct Barrier<'e> {
    pub function: &'e str,
    pub group: Group,
    pub attendance: Attendance,
}

/// Work-items that act together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    WorkGroup,
    SubGroup,
}

/// Which work-items of a group come to a barrier.
pub enum Attendance {
    /// All, as far as the engine can tell.
    Whole,
    Split {
        /// The branch at which they part.
        parted_at: Node,
        headcount: Option<Headcount>,
        /// The branch is known to lead some out of a loop, while others make another trip.
        ends_loop: bool,
    },
}

/// How many work-items of a work-group are at one place.
pub struct Headcount {
    pub present: usize,
    pub group: usize,
}

/// Why part of a kernel was not followed.
pub enum Gap<'e> {
    /// Its position is the function's declaration.
    UnreadableFunction {
        name: &'e str,
        cause: Unreadable<'e>,
    },
    CallWithoutBody {
        callee: &'e str,
    },
    RecursiveCall {
        callee: &'e str,
    },
    CallsTooDeep {
        callee: &'e str,
    },
    LoopsTooDeep {
        limit: usize,
    },
    /// Only some work-items make a call that needs whole sub-groups, which they may form.
    SubGroupsUnknown {
        callee: &'e str,
    },
    /// Its position is the kernel's declaration.
    OutOfSteps {
        kernel: &'e str,
    },
    /// A launch could not be executed any further.
    Stopped {
        kernel: &'e str,
        obstacle: &'e Obstacle,
    },
    /// A pointer that was read from a buffer leads to memory that is no part of the launch.
    ForeignPointer {
        buffer: &'e str,
    },
}
