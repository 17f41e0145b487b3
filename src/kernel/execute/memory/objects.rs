//! Where each object of a plan lies in one launch.

use super::global::Region;
use crate::kernel::execute::address::{FAR_AWAY, ObjectId};
use crate::kernel::execute::plan::{Home, Passing, Plan, Room};
use crate::kernel::launch::{Argument, Image, Launch, View};

/// A driver aligns what it allocates for any type.
const ANY_ALIGNMENT: u64 = u64::MAX;

pub struct Objects<'l> {
    /// By `ObjectId`. Absent for those that have no bytes.
    extents: Vec<Option<Extent>>,
    /// The launch's storages, and then one for each struct argument and variable of the program.
    pub regions: Vec<Region<'l>>,
    pub private_sizes: Vec<u64>,
    pub local_sizes: Vec<u64>,
    /// A kernel that looks at addresses may have made sure of their alignment.
    pub may_test_alignment: bool,
}

#[derive(Clone, Copy)]
pub struct Extent {
    pub room: Room,
    pub holder: Holder,
    /// The offset of its first byte in its holder.
    pub origin: u64,
}

/// The memory that holds an object, as an index into one of the lists of `Objects`.
#[derive(Clone, Copy)]
pub enum Holder {
    Private(usize),
    Local(usize),
    Global(usize),
}

impl<'l> Objects<'l> {
    pub fn new(plan: &'l Plan, launch: &'l Launch) -> Objects<'l> {
        let mut objects = Objects {
            extents: Vec::new(),
            regions: launch.storages.iter().map(Region::of_storage).collect(),
            private_sizes: Vec::new(),
            local_sizes: Vec::new(),
            may_test_alignment: plan.inspects_addresses,
        };
        for object in &plan.objects {
            let extent = match &object.home {
                Home::Nowhere => None,
                Home::Argument(index) => objects.add_argument(plan, launch, *index),
                Home::Private(room) => Some(objects.add_private(*room)),
                Home::Local(room) => Some(objects.add_local(*room)),
                Home::Program {
                    room,
                    initial,
                    is_constant,
                } => Some(objects.add_region(*room, initial, !is_constant)),
            };
            objects.extents.push(extent);
        }
        objects
    }

    #[inline(always)]
    pub fn extent(&self, object: ObjectId) -> Option<&Extent> {
        self.extents.get(object.index())?.as_ref()
    }

    fn add_argument(&mut self, plan: &Plan, launch: &'l Launch, index: usize) -> Option<Extent> {
        let is_address = matches!(plan.parameters.get(index)?, Passing::Address);
        match launch.arguments.get(index)? {
            Argument::Buffer(view) | Argument::Image(Image { view, .. }) => {
                self.extent_of_view(view)
            }
            Argument::Local { bytes } => Some(self.add_local(allocated(*bytes))),
            Argument::Value(bytes) if is_address => {
                Some(self.add_region(allocated(bytes.len() as u64), bytes, false))
            }
            Argument::Value(_) | Argument::Null | Argument::Sampler(_) => None,
        }
    }

    fn extent_of_view(&self, view: &View) -> Option<Extent> {
        let size = self.regions.get(view.storage)?.size();
        let available = size.saturating_sub(view.origin);
        Some(Extent {
            room: allocated(view.size.min(available)),
            holder: Holder::Global(view.storage),
            origin: view.origin,
        })
    }

    fn add_private(&mut self, room: Room) -> Extent {
        self.private_sizes.push(room.size);
        Extent::filling(Holder::Private(self.private_sizes.len() - 1), room)
    }

    fn add_local(&mut self, room: Room) -> Extent {
        self.local_sizes.push(room.size);
        Extent::filling(Holder::Local(self.local_sizes.len() - 1), room)
    }

    fn add_region(&mut self, room: Room, initial: &'l Vec<u8>, is_writable: bool) -> Extent {
        let region = Region::of_variable(room.size, initial, is_writable);
        self.regions.push(region);
        Extent::filling(Holder::Global(self.regions.len() - 1), room)
    }
}

impl Extent {
    fn filling(holder: Holder, room: Room) -> Extent {
        Extent {
            room,
            holder,
            origin: 0,
        }
    }
}

/// No address reaches further into an object than `FAR_AWAY`.
fn allocated(size: u64) -> Room {
    Room {
        size: size.min(FAR_AWAY as u64),
        align: ANY_ALIGNMENT,
    }
}
