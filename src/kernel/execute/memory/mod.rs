//! All that a pointer can reach: private, local, constant and global memory.
//!
//! It holds the bytes, knows which of them nothing has set, and remembers who touched them. It
//! records an incident for each access that leaves its object, is misaligned, races, or stores an
//! unset value to global memory. An access outside its object has no other effect: a load gives
//! zeros, and a store is dropped.
//!
//! ```text
//! Access -> bounds, objects -> Batch -> private | local | global -> race
//! ```

mod access;
mod atomic;
mod bounds;
mod bytes;
mod copy;
mod global;
mod ledger;
mod local;
mod objects;
mod private;
mod race;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::sync::Mutex;

use access::Batch;
pub use access::{Access, Shape};
pub use atomic::Atomic;
use bounds::Located;
pub use copy::GroupCopy;
use global::{Copies, Cursor, Region};
use ledger::Ledger;
use local::LocalObject;
use objects::{Holder, Objects};
use private::PrivateVariable;
use race::{LaunchOrder, Races, Space, Visit};

use super::address::ObjectId;
use super::dispatch::OVERHEAD_OF_STEP;
use super::incident::{Fault, Incidents, Obstacle, Usage};
use super::lanes::Lanes;
use super::place::Place;
use super::plan::Plan;
use super::register::{Input, Origin, Register};
use crate::kernel::event::Direction;
use crate::kernel::launch::{ByteRanges, GroupShape, Launch};

/// What one work-item's access costs beyond its instruction, as a number of steps. So a budget buys
/// about the same time of any kernel.
const STEPS_OF_READ: u64 = 2;
const STEPS_OF_WRITE: u64 = 8;
const STEPS_OF_ATOMIC: u64 = 32;
/// And what a round trip to the program costs.
const STEPS_OF_FETCH: u64 = 1 << 15;
/// The same for each scalar of a copy or a fill, which is one instruction however long it is.
const STEPS_OF_MOVED_SCALAR: u64 = 1;
/// What the whole group pays for each byte of a private variable that becomes unset.
const STEPS_OF_DECLARED_BYTE: u64 = 1;

/// The memory that all groups of a launch share.
pub struct LaunchMemory<'l> {
    objects: Objects<'l>,
    ledger: Ledger,
    order: Mutex<LaunchOrder>,
    /// No group has more.
    max_lanes: usize,
    marking: Marking,
}

/// Which reads of global memory leave a mark, by which a later write finds that it races.
#[derive(Clone, Copy, PartialEq)]
pub enum Marking {
    /// Those of each thread's first group, and those of a buffer that has been written.
    WhereLikely,
    Everywhere,
}

/// The memory of the group that one thread executes.
pub struct GroupMemory<'g> {
    shared: &'g LaunchMemory<'g>,
    lanes: usize,
    privates: Vec<PrivateVariable>,
    locals: Vec<LocalObject>,
    races: Races<'g>,
    marks_all_reads: bool,
    /// By region.
    copies: Vec<Copies>,
    /// The registers that copies go through, kept for their room.
    in_transit: Vec<Register>,
    /// For the work that costs more than its instruction.
    steps_owed: u64,
}

/// The memory that a barrier or a fence orders.
#[derive(Clone, Copy)]
pub struct Fences {
    pub local: bool,
    pub global: bool,
}

impl<'l> LaunchMemory<'l> {
    /// A group that would take it beyond `max_bytes` stops with `Obstacle::OutOfMemory`.
    pub fn new(
        plan: &'l Plan,
        launch: &'l Launch,
        max_bytes: u64,
        marking: Marking,
    ) -> LaunchMemory<'l> {
        LaunchMemory {
            objects: Objects::new(plan, launch),
            ledger: Ledger::new(max_bytes),
            order: Mutex::default(),
            max_lanes: launch.grid.group(0).lanes(),
            marking,
        }
    }

    /// Each group of the launch is executed at most once, by one of these.
    pub fn for_thread(&self) -> GroupMemory<'_> {
        let privates = self.objects.private_sizes.iter().copied();
        let locals = self.objects.local_sizes.iter().copied();
        let regions = self.objects.regions.iter();
        GroupMemory {
            shared: self,
            lanes: self.max_lanes,
            privates: privates.map(PrivateVariable::new).collect(),
            locals: locals.map(LocalObject::new).collect(),
            races: Races::new(self.max_lanes, &self.order, &self.ledger),
            marks_all_reads: true,
            copies: regions.map(|_| Copies::default()).collect(),
            in_transit: Vec::new(),
            steps_owed: 0,
        }
    }

    /// Whether a buffer was written after all, of which reads had left no mark. Races may then have
    /// been missed, and old values read.
    pub fn has_missed_reads(&self) -> bool {
        self.objects.regions.iter().any(Region::has_missed_reads)
    }

    /// The bytes of a storage that the executed groups have written.
    pub fn written(&self, storage: usize) -> ByteRanges {
        self.objects.regions[storage].written()
    }

    #[cfg(test)]
    pub fn bytes_held(&self) -> u64 {
        self.ledger.held()
    }

    /// All of a storage, with what was written to it.
    #[cfg(test)]
    pub fn contents(&self, storage: usize) -> Vec<u8> {
        self.objects.regions[storage].contents()
    }

    #[inline(always)]
    fn cursor(&self, region: usize) -> Cursor<'_> {
        Cursor::new(&self.objects.regions[region], &self.ledger)
    }

    /// Follows each step that may have allocated. No page may be locked.
    #[inline(always)]
    fn keep_to_limit(&self) -> Result<(), Obstacle> {
        if self.ledger.held() <= self.ledger.limit {
            return Ok(());
        }
        self.shed()
    }

    #[cold]
    fn shed(&self) -> Result<(), Obstacle> {
        for region in &self.objects.regions {
            region.shed(&self.ledger);
        }
        // With less room than this, most of the time would go into shedding.
        let least_room = self.ledger.limit / 8;
        if self.ledger.held() > self.ledger.limit - least_room {
            return Err(Obstacle::OutOfMemory);
        }
        Ok(())
    }
}

impl GroupMemory<'_> {
    /// Local and private memory become unset.
    pub fn begin_group(&mut self, shape: GroupShape) -> Result<(), Obstacle> {
        self.lanes = shape.lanes();
        self.races.begin_group(shape.number);
        self.shared.keep_to_limit()
    }

    /// False if the launch has to begin again, since it `has_missed_reads`.
    pub fn end_group(&mut self) -> bool {
        self.marks_all_reads = self.shared.marking == Marking::Everywhere;
        !self.shared.has_missed_reads()
    }

    /// What the accesses since the last call have cost.
    #[inline]
    pub fn take_steps_owed(&mut self) -> u64 {
        std::mem::take(&mut self.steps_owed)
    }

    /// What fetching contents has cost the launch since the last call.
    pub fn take_steps_of_fetches(&self) -> u64 {
        self.shared.ledger.take_fetches() * STEPS_OF_FETCH
    }

    #[inline(always)]
    fn charge(&mut self, lanes: &Lanes, steps_each: u64) {
        self.steps_owed += steps_each * (lanes.count() as u64 + OVERHEAD_OF_STEP);
    }

    /// About how much the launch holds, with the memory of all threads.
    pub fn bytes_held(&self) -> u64 {
        self.shared.ledger.held()
    }

    /// A private variable becomes unset for these lanes.
    pub fn declare(&mut self, object: ObjectId, lanes: &Lanes) -> Result<(), Obstacle> {
        if let Some(extent) = self.shared.objects.extent(object)
            && let Holder::Private(index) = extent.holder
        {
            self.private(index)?.declare(lanes);
            self.steps_owed += STEPS_OF_DECLARED_BYTE * extent.room.size;
        }
        Ok(())
    }

    /// Writes one register for each element.
    pub fn load(
        &mut self,
        access: Access,
        shape: Shape,
        into: &mut [Register],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        let objects = &self.shared.objects;
        let located = objects.locate(access, Direction::Read, incidents);
        self.read(&located, 0, shape, into, incidents)
    }

    /// Takes one value for each element. Unset bits above an element's width mean nothing.
    pub fn store(
        &mut self,
        access: Access,
        shape: Shape,
        values: &[Input],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        let objects = &self.shared.objects;
        let located = objects.locate(access, Direction::Write, incidents);
        let must_be_set =
            |element| u64::from(shape.touches(element)) * bytes::bits_of(shape.width());
        self.check_set(&located, values, must_be_set, incidents);
        self.write(&located, 0, shape, values, incidents)
    }

    /// All work-items of the group have come to a barrier.
    pub fn barrier(&mut self, fences: Fences) {
        self.races.pass_barrier(fences);
        if fences.local {
            let is_copy_under_way = self.races.clock.is_any_copy_under_way();
            for object in &mut self.locals {
                object.pass_barrier(is_copy_under_way);
            }
        }
    }

    /// Loads from `start` bytes into the accesses.
    #[inline(always)]
    fn read(
        &mut self,
        from: &Located,
        start: usize,
        shape: Shape,
        into: &mut [Register],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        if let Located::Together(holder, batch) = from {
            return self.read_batch(*holder, batch.skip(start), shape, into, incidents);
        }
        into.iter_mut().for_each(|register| register.write_same(0));
        let mut shares: Vec<Register> = into.iter().map(|_| Register::default()).collect();
        self.shared.objects.for_each_batch(from, |holder, batch| {
            self.read_batch(holder, batch.skip(start), shape, &mut shares, incidents)?;
            for (register, share) in into.iter_mut().zip(&shares) {
                register.copy_lanes(share.read(), batch.access.lanes);
            }
            Ok(())
        })
    }

    fn read_batch(
        &mut self,
        holder: Holder,
        batch: Batch,
        shape: Shape,
        into: &mut [Register],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        match holder {
            Holder::Private(index) => {
                self.private(index)?.load(batch, shape, into);
                return Ok(());
            }
            Holder::Local(index) => {
                let (object, mut visit) = self.local(index, batch.access.place)?;
                object.load(batch, shape, into, &mut visit);
            }
            Holder::Global(index) if !self.marks_reads_of(index) => {
                let (cursor, copies) = (self.shared.cursor(index), &mut self.copies[index]);
                cursor.load_unmarked(batch, shape, into, copies)?;
            }
            Holder::Global(index) => {
                let visit = &mut self.races.visit(Space::Global, batch.access.place);
                self.shared.cursor(index).load(batch, shape, into, visit)?;
            }
        }
        self.charge(batch.access.lanes, STEPS_OF_READ * u64::from(shape.count));
        self.races.report(batch, incidents);
        self.shared.keep_to_limit()
    }

    #[inline(always)]
    fn marks_reads_of(&self, region: usize) -> bool {
        let region = &self.shared.objects.regions[region];
        region.is_written() || (self.marks_all_reads && region.is_writable)
    }

    /// Stores to `start` bytes into the accesses.
    fn write(
        &mut self,
        to: &Located,
        start: usize,
        shape: Shape,
        values: &[Input],
        incidents: &mut Incidents,
    ) -> Result<(), Obstacle> {
        self.shared.objects.for_each_batch(to, |holder, batch| {
            let batch = batch.skip(start);
            match holder {
                Holder::Private(index) => {
                    self.private(index)?.store(batch, shape, values);
                    return Ok(());
                }
                Holder::Local(index) => {
                    let (object, mut visit) = self.local(index, batch.access.place)?;
                    object.store(batch, shape, values, &mut visit);
                }
                Holder::Global(index) => {
                    let visit = &mut self.races.visit(Space::Global, batch.access.place);
                    self.shared.cursor(index).store(batch, shape, values, visit);
                }
            }
            self.charge(batch.access.lanes, STEPS_OF_WRITE);
            self.races.report(batch, incidents);
            self.shared.keep_to_limit()
        })
    }

    /// Reports the lanes that store unset bits to global memory, and says whether there are any.
    /// `must_be_set` gives the bits of an element that count.
    #[inline(always)]
    fn check_set(
        &self,
        to: &Located,
        values: &[Input],
        must_be_set: impl Fn(usize) -> u64,
        incidents: &mut Incidents,
    ) -> bool {
        if values.iter().all(|value| value.unset.is_none()) {
            return false;
        }
        let mut is_faulty = false;
        let objects = &self.shared.objects;
        let Ok(()) = objects.for_each_batch(to, |holder, batch| {
            if let Holder::Global(_) = holder {
                let masks: Vec<u64> = (0..values.len()).map(&must_be_set).collect();
                let faulty = batch.access.lanes.iter().filter_map(|lane| {
                    let mut all = values.iter().map(|value| value.unset_at(lane)).zip(&masks);
                    let (unset, _) = all.find(|(unset, mask)| unset.bits & **mask != 0)?;
                    Some((lane, unset.origin))
                });
                is_faulty |= report_unset_stores(batch, faulty, incidents);
            }
            Ok::<(), Infallible>(())
        });
        is_faulty
    }

    #[inline(always)]
    fn private(&mut self, index: usize) -> Result<&mut PrivateVariable, Obstacle> {
        let (shared, variable) = (self.shared, &mut self.privates[index]);
        variable.enter(self.races.clock.group, shared.max_lanes, &shared.ledger)?;
        Ok(variable)
    }

    #[inline(always)]
    fn local(
        &mut self,
        index: usize,
        place: Place,
    ) -> Result<(&mut LocalObject, Visit<'_>), Obstacle> {
        let object = &mut self.locals[index];
        object.enter(self.races.clock.group, &self.shared.ledger)?;
        Ok((object, self.races.visit(Space::Local, place)))
    }
}

/// `faulty` gives the lanes that store an unset value to global memory. True if there are any.
fn report_unset_stores(
    batch: Batch,
    mut faulty: impl Iterator<Item = (usize, Origin)>,
    incidents: &mut Incidents,
) -> bool {
    let Some((lane, origin)) = faulty.next() else {
        return false;
    };
    let usage = Usage::Stored(batch.object);
    let fault = Fault::UnsetValue { origin, usage };
    incidents.record(batch.access.place, lane, 1 + faulty.count(), fault);
    true
}
