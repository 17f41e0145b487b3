//! What the work-item functions give, when the launch is not known.

use std::collections::HashMap;

use super::number::{Exact, Number};
use super::range::{FAR, Range};
use super::symbol::{Origin, Roots, Taint};
use crate::kernel::builtins::LaunchQuery;
use crate::kernel::ir::GroupSize;

/// The dimensions that a launch can have.
pub const DIMENSIONS: usize = 3;
/// The work-items of a larger group are not followed one by one.
const MAX_LANES: u64 = 1024;

/// All the launches that one kernel may get.
#[derive(Default)]
pub struct Launch<'a> {
    /// Present if each work-item of a group is followed exactly, as a lane.
    group_size: Option<GroupSize>,
    /// By query and dimension, so that asking twice gives the same symbol.
    answers: HashMap<(LaunchQuery<'a>, usize), Number>,
}

impl<'a> Launch<'a> {
    pub fn new(required: Option<GroupSize>) -> Launch<'a> {
        Launch {
            group_size: required.filter(|size| (1..=MAX_LANES).contains(&size.work_items())),
            answers: HashMap::new(),
        }
    }

    /// How many work-items are followed exactly, if any are.
    pub fn lanes(&self) -> Option<u64> {
        self.group_size.map(GroupSize::work_items)
    }

    /// The dimension must be less than `DIMENSIONS`.
    pub fn answer(&mut self, query: LaunchQuery<'a>, dimension: usize) -> Number {
        if let Some(known) = self.answers.get(&(query, dimension)) {
            return known.clone();
        }
        let answer = match self.group_size {
            Some(size) => self.in_groups_of(size, query, dimension),
            None => in_any_groups(query, dimension),
        };
        self.answers.insert((query, dimension), answer.clone());
        answer
    }

    fn in_groups_of(&mut self, size: GroupSize, query: LaunchQuery, dimension: usize) -> Number {
        let side = size.0[dimension];
        match query {
            LaunchQuery::LocalId => {
                let lanes_per_id: u64 = size.0[..dimension].iter().product();
                let ids = (0..size.work_items()).map(|lane| (lane / lanes_per_id % side) as i64);
                Exact::of_lanes(ids).into()
            }
            LaunchQuery::GlobalId => {
                let local_id = self.answer(LaunchQuery::LocalId, dimension);
                let group_id = self.answer(LaunchQuery::GroupId, dimension);
                local_id.plus_multiple(side as i64, &group_id)
            }
            LaunchQuery::LocalSize | LaunchQuery::EnqueuedLocalSize => (side as i64).into(),
            LaunchQuery::GlobalSize => {
                let groups = Number::symbol(Origin::Input, Range::within(1, FAR), Taint::NONE);
                groups.times(side as i64)
            }
            LaunchQuery::GroupId | LaunchQuery::Other(_) => in_any_groups(query, dimension),
        }
    }
}

fn in_any_groups(query: LaunchQuery, dimension: usize) -> Number {
    let of_work_item = Taint::varying(Roots::of_work_item_id(dimension));
    match query {
        LaunchQuery::LocalId => {
            Number::symbol(Origin::LocalId(dimension), Range::FROM_ZERO, of_work_item)
        }
        LaunchQuery::GlobalId => {
            Number::symbol(Origin::GlobalId(dimension), Range::FROM_ZERO, of_work_item)
        }
        LaunchQuery::GroupId => {
            let of_group = Taint::uniform(Roots::of_group_id(dimension));
            Number::symbol(Origin::GroupId, Range::FROM_ZERO, of_group)
        }
        LaunchQuery::LocalSize => {
            let origin = Origin::LocalSize(dimension);
            Number::symbol(origin, Range::within(1, FAR), Taint::NONE)
        }
        LaunchQuery::EnqueuedLocalSize | LaunchQuery::GlobalSize | LaunchQuery::Other(_) => {
            Number::symbol(Origin::Input, Range::within(0, FAR), Taint::NONE)
        }
    }
}
