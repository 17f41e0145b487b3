//! What goes wrong while a kernel is executed, as plain facts. Each is kept once for its place, with
//! a count and the first work-item that met it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::address::ObjectId;
use super::place::Place;
use super::register::Origin;
use crate::kernel::event::Direction;

/// A fault at one place.
#[derive(Clone, Debug)]
pub struct Incident {
    /// As `witness` met it.
    pub fault: Fault,
    pub place: Place,
    /// The first to meet it in the lowest group that did.
    pub witness: WorkItem,
    /// How many times a work-item met it.
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkItem {
    /// As `GroupShape::number`.
    pub group: u64,
    pub lane: usize,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// A load gives zeros in its place, and a store is dropped.
    OutsideObject {
        touch: Touch,
        reach: Reach,
    },
    /// The access itself goes ahead.
    OutsidePart {
        touch: Touch,
        /// An index into `Plan::parts`.
        part: usize,
        offset_in_part: i64,
    },
    /// A pixel that no sampler brings back into its image.
    OutsideImage {
        object: ObjectId,
        direction: Direction,
        coordinates: [i64; 3],
    },
    /// Through a null pointer, or one that was made from a number.
    NoObject {
        direction: Direction,
        address: u64,
    },
    Misaligned {
        touch: Touch,
        /// What the access takes for granted. If the offset is a multiple of it, the fault is that
        /// the object's declaration promises less.
        align: u64,
    },
    /// The incident's own place and witness are the side that was executed later.
    Race {
        touch: Touch,
        is_atomic: bool,
        earlier: RaceSide,
        /// Both sides write, and the same value.
        is_same_value: bool,
    },
    UnsetValue {
        origin: Origin,
        usage: Usage,
    },
    /// Only some of a group's work-items make a call that needs all.
    Divergence {
        present: usize,
        /// The branch at which they parted.
        parted_at: Option<Place>,
    },
    /// All make such a call, and an argument that they must agree on differs.
    Disagreement {
        argument: usize,
    },
    /// The group could not be executed any further.
    Halted(Obstacle),
}

/// The bytes that one work-item reads or writes.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub object: ObjectId,
    pub direction: Direction,
    /// From the start of the object, or `address::FAR_AWAY`.
    pub offset: i64,
    pub size: u64,
}

/// The least and the greatest offset at which a faulty access began, over all work-items.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub least: i64,
    pub greatest: i64,
}

/// The other access of a race.
#[derive(Clone, Copy, Debug)]
pub struct RaceSide {
    pub place: Place,
    pub item: WorkItem,
    pub direction: Direction,
    pub is_atomic: bool,
}

/// What an unset value is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Branch,
    Address,
    /// It is stored to this buffer or image.
    Stored(ObjectId),
}

/// What stops a group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    UnknownBuiltin(String),
    /// A function or a variable that is defined in another file.
    Undefined(String),
    InlineAssembly,
    /// A line of IR.
    UnknownIr(String),
    Recursion,
    TooManyCalls,
    /// The group took more steps than it was given.
    OutOfSteps,
    /// The kernel got to where its compiler takes it never to get.
    Unreachable,
    /// It would take more memory than is allowed.
    OutOfMemory,
    /// Why a buffer's contents could not be had.
    ContentsLost(String),
}

/// The incidents of the groups that one thread executes, or of a whole launch.
#[derive(Default)]
pub struct Incidents {
    by_key: BTreeMap<(Place, Key), Incident>,
    /// The group that is being executed.
    group: u64,
    has_diverged: bool,
}

/// The faults of one place are one incident if they have the same key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    OutsideObject(ObjectId),
    OutsidePart(ObjectId),
    OutsideImage(ObjectId),
    NoObject,
    Misaligned(ObjectId),
    Race { object: ObjectId, earlier: Place },
    UnsetValue { origin: ObjectId },
    Divergence,
    Disagreement,
    Halted,
}

impl Incidents {
    pub fn begin_group(&mut self, number: u64) {
        self.group = number;
        self.has_diverged = false;
    }

    /// `lane` is the first of `count` work-items that meet the fault in this step.
    #[cold]
    pub fn record(&mut self, place: Place, lane: usize, count: usize, fault: Fault) {
        // Once a group has missed a barrier, races and unset values follow from that.
        if self.has_diverged && matches!(fault, Fault::Race { .. } | Fault::UnsetValue { .. }) {
            return;
        }
        self.has_diverged |= matches!(fault, Fault::Divergence { .. });
        let group = self.group;
        self.add(Incident {
            fault,
            place,
            witness: WorkItem { group, lane },
            count: count as u64,
        });
    }

    pub fn add(&mut self, incident: Incident) {
        match self.by_key.entry((incident.place, incident.fault.key())) {
            Entry::Occupied(known) => known.into_mut().absorb(incident),
            Entry::Vacant(place) => {
                place.insert(incident);
            }
        }
    }

    /// In the order of their witnesses, places and keys, which is the same in every run.
    pub fn into_vec(self) -> Vec<Incident> {
        let mut incidents: Vec<_> = self.by_key.into_values().collect();
        incidents.sort_by_key(|incident| incident.witness);
        incidents
    }
}

impl Incident {
    /// The example that is kept does not depend on which thread came first.
    fn absorb(&mut self, mut other: Incident) {
        let rank = |incident: &Incident| (incident.fault.is_harmless(), incident.witness.group);
        if rank(&other) < rank(self) {
            std::mem::swap(self, &mut other);
        }
        self.count += other.count;
        if let (Fault::OutsideObject { reach, .. }, Fault::OutsideObject { reach: more, .. }) =
            (&mut self.fault, other.fault)
        {
            reach.least = reach.least.min(more.least);
            reach.greatest = reach.greatest.max(more.greatest);
        }
    }
}

impl Fault {
    fn key(&self) -> Key {
        match self {
            Fault::OutsideObject { touch, .. } => Key::OutsideObject(touch.object),
            Fault::OutsidePart { touch, .. } => Key::OutsidePart(touch.object),
            Fault::OutsideImage { object, .. } => Key::OutsideImage(*object),
            Fault::NoObject { .. } => Key::NoObject,
            Fault::Misaligned { touch, .. } => Key::Misaligned(touch.object),
            Fault::Race { touch, earlier, .. } => Key::Race {
                object: touch.object,
                earlier: earlier.place,
            },
            Fault::UnsetValue { origin, .. } => Key::UnsetValue {
                origin: origin.object,
            },
            Fault::Divergence { .. } => Key::Divergence,
            Fault::Disagreement { .. } => Key::Disagreement,
            Fault::Halted(_) => Key::Halted,
        }
    }

    /// Whether another fault of its kind at its place can be worse.
    fn is_harmless(&self) -> bool {
        match self {
            Fault::Race { is_same_value, .. } => *is_same_value,
            Fault::Misaligned { touch, align } => touch.offset % *align as i64 == 0,
            _ => false,
        }
    }
}
