//! Places: an instruction together with the calls that led to it, in one small number.
//!
//! Each chain of calls that occurs gets a run of numbers, one for each site of the function that it
//! enters. So a place costs one addition while a kernel runs, and is unfolded only for a report.

use std::collections::HashMap;
use std::num::NonZeroU32;

use super::plan::{Plan, Site};

/// More than these are refused. Each worker keeps a table as long as there are places.
const MAX_PLACES: u32 = 1 << 26;

/// An instruction in one chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(NonZeroU32);

/// The chains of calls that have occurred in one launch.
pub struct Places {
    /// In the order of their places. The first is the kernel itself.
    entries: Vec<Entry>,
    by_call: HashMap<Place, Place>,
    next: Place,
}

/// One way into a function.
struct Entry {
    first: Place,
    /// An index into `Plan::functions`.
    function: usize,
    called_at: Option<Place>,
}

impl Place {
    /// The first place of the kernel's own body.
    pub const KERNEL: Place = Place(NonZeroU32::MIN);

    /// The place of a site in the function whose first place this is.
    #[inline(always)]
    pub fn of_site(self, site: u32) -> Place {
        Place(self.0.saturating_add(site))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize
    }
}

impl Places {
    pub fn new(plan: &Plan) -> Places {
        let kernel = Entry {
            first: Place::KERNEL,
            function: Plan::KERNEL,
            called_at: None,
        };
        Places {
            entries: vec![kernel],
            by_call: HashMap::new(),
            next: Place::KERNEL.of_site(plan.functions[Plan::KERNEL].sites.len() as u32),
        }
    }

    /// The first place of `function`, when it is called at `call`. `None` if there are too many.
    pub fn enter(&mut self, plan: &Plan, call: Place, function: usize) -> Option<Place> {
        if let Some(first) = self.by_call.get(&call) {
            return Some(*first);
        }
        let first = self.next;
        self.next = first.of_site(plan.functions[function].sites.len() as u32);
        if self.next.0.get() > MAX_PLACES {
            return None;
        }
        self.entries.push(Entry {
            first,
            function,
            called_at: Some(call),
        });
        self.by_call.insert(call, first);
        Some(first)
    }

    /// The calls that lead to the place, from the kernel inwards, and last the place's own site.
    pub fn trail(&self, plan: &Plan, place: Place) -> Vec<Site> {
        let mut trail = Vec::new();
        let mut next = Some(place);
        while let Some(place) = next {
            let after = self.entries.partition_point(|entry| entry.first <= place);
            let entry = &self.entries[after - 1];
            let sites = &plan.functions[entry.function].sites;
            trail.push(sites[place.index() - entry.first.index()]);
            next = entry.called_at;
        }
        trail.reverse();
        trail
    }
}
