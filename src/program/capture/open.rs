//! The launches of one process whose fate is not yet known.
//!
//! Two things must come to settle a launch, in either order: the return of its call, and the end
//! of its holding.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Watcher;
use super::description::Described;
use super::launch::{Fate, Obstacle};
use crate::kernel::launch::ByteRanges;
use crate::program::layer::CallId;
use crate::program::ledger::Allocation;

/// How far the holding of a launch has come.
pub enum Holding {
    NotWanted,
    /// The layer waits for its inputs.
    Wanted,
    /// With the bytes that it writes, for each storage.
    Examined(Vec<ByteRanges>),
    Hindered(Obstacle),
    /// It is refused or cancelled.
    NeverRuns,
}

pub struct OpenLaunch {
    pub described: Described,
    pub holding: Holding,
    /// Present if the layer has deferred it.
    pub ticket: Option<u64>,
    /// Absent once it has returned.
    call: Option<CallId>,
}

/// How a record names a launch.
#[derive(Clone, Copy)]
pub enum Name {
    Call(CallId),
    Ticket(u64),
}

/// The oldest first.
#[derive(Default)]
pub struct OpenLaunches(VecDeque<OpenLaunch>);

impl OpenLaunches {
    pub fn begin(&mut self, call: CallId, mut described: Described) {
        self.0.push_back(OpenLaunch {
            holding: described
                .obstacle
                .take()
                .map_or(Holding::NotWanted, Holding::Hindered),
            described,
            ticket: None,
            call: Some(call),
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Thousands may be deferred. They mostly end in their order, and an open call is among the last.
    fn position(&self, name: Name) -> Option<usize> {
        match name {
            Name::Call(call) => self.0.iter().rposition(|open| open.call == Some(call)),
            Name::Ticket(ticket) => self.0.iter().position(|open| open.ticket == Some(ticket)),
        }
    }

    pub fn get(&self, name: Name) -> Option<&OpenLaunch> {
        self.0.get(self.position(name)?)
    }

    pub fn get_mut(&mut self, name: Name) -> Option<&mut OpenLaunch> {
        self.position(name)
            .and_then(|position| self.0.get_mut(position))
    }

    /// Adds the bytes of an allocation that the other launches may write before this one runs.
    pub fn add_writes_of_others(&self, id: u64, allocation: &Rc<Allocation>, set: &mut ByteRanges) {
        for other in &self.0 {
            let other_id = other.described.launch.id;
            // One that is still held, and came later, runs later too.
            let is_behind = other_id > id && matches!(other.holding, Holding::Wanted);
            if other_id != id && !is_behind {
                let objects = other.described.objects_in(allocation);
                set.extend(
                    objects
                        .map(|it| it.bytes.clone())
                        .filter(|it| !it.is_empty()),
                );
            }
        }
    }

    /// Has no effect on a launch whose holding has ended already.
    pub fn end_holding(&mut self, name: Name, holding: Holding, watcher: &mut impl Watcher) {
        if let Some(position) = self.position(name)
            && matches!(
                self.0[position].holding,
                Holding::Wanted | Holding::NotWanted
            )
        {
            self.0[position].holding = holding;
            self.settle_if_known(position, watcher);
        }
    }

    pub fn end_call(&mut self, call: CallId, is_refused: bool, watcher: &mut impl Watcher) {
        let Some(position) = self.position(Name::Call(call)) else {
            return;
        };
        let open = &mut self.0[position];
        open.call = None;
        if is_refused {
            open.holding = Holding::NeverRuns;
        } else if matches!(open.holding, Holding::Wanted) && open.ticket.is_none() {
            open.holding = Holding::Hindered(Obstacle::NotHeld);
        }
        self.settle_if_known(position, watcher);
    }

    fn settle_if_known(&mut self, position: usize, watcher: &mut impl Watcher) {
        let open = &self.0[position];
        if open.call.is_none()
            && !matches!(open.holding, Holding::Wanted)
            && let Some(open) = self.0.remove(position)
        {
            open.settle(watcher);
        }
    }

    /// No more records come. With `has_gaps`, a launch that was still held may have run unseen.
    pub fn settle_all(self, has_gaps: bool, watcher: &mut impl Watcher) {
        for mut open in self.0 {
            if has_gaps && matches!(open.holding, Holding::Wanted) {
                open.holding = Holding::Hindered(Obstacle::NotHeld);
            }
            open.settle(watcher);
        }
    }
}

impl OpenLaunch {
    fn settle(self, watcher: &mut impl Watcher) {
        let described = &self.described;
        let mark_set = |written: Vec<ByteRanges>| {
            for (allocation, ranges) in described.allocations.iter().zip(written) {
                ranges
                    .into_iter()
                    .for_each(|bytes| allocation.mark_set(bytes));
            }
        };
        let fate = match self.holding {
            Holding::NotWanted => {
                mark_set(watcher.may_write(&described.launch));
                Fate::NotWanted
            }
            Holding::Examined(written) => {
                mark_set(written);
                Fate::Examined
            }
            Holding::Hindered(obstacle) => {
                described.objects.iter().for_each(|it| it.mark_all_set());
                Fate::Hindered(obstacle)
            }
            Holding::Wanted | Holding::NeverRuns => Fate::NeverRan,
        };
        watcher.settle(&described.launch, fate);
    }
}
