//! What the work-item functions give, when the launch is not known.

use std::rc::Rc;

use super::ceiling::Ceilings;
use super::number::{Exact, Number};
use super::pointer::Pointer;
use super::range::{FAR, Range};
use super::state::State;
use super::symbol::{Origin, Roots, Symbol, Taint};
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
    /// So that asking twice gives the same symbol.
    answers: Vec<Answer<'a>>,
}

/// What a query gives in one dimension.
struct Answer<'a> {
    query: LaunchQuery<'a>,
    dimension: usize,
    number: Number,
}

/// What a path knows of the launch.
#[derive(PartialEq, Eq, Hash)]
pub struct LaunchOutline {
    group_size: Option<[u64; DIMENSIONS]>,
    lanes: Option<Rc<[bool]>>,
    /// The ids and sizes that branches have narrowed.
    narrowed: Vec<(Origin, Range)>,
    ceilings: Ceilings,
}

impl<'a> Launch<'a> {
    pub fn new(required: Option<GroupSize>) -> Launch<'a> {
        Launch {
            group_size: required.filter(|size| (1..=MAX_LANES).contains(&size.work_items())),
            ..Launch::default()
        }
    }

    /// How many work-items are followed exactly, if any are.
    pub fn lanes(&self) -> Option<u64> {
        self.group_size.map(GroupSize::work_items)
    }

    /// The dimension must be less than `DIMENSIONS`.
    pub fn answer(&mut self, query: LaunchQuery<'a>, dimension: usize) -> Number {
        if let Some(known) = self.earlier_answer(query, dimension) {
            return known.clone();
        }
        let answer = match self.group_size {
            Some(size) => self.in_groups_of(size, query, dimension),
            None => in_any_groups(query, dimension),
        };
        self.answers.push(Answer {
            query,
            dimension,
            number: answer.clone(),
        });
        answer
    }

    fn earlier_answer(&self, query: LaunchQuery, dimension: usize) -> Option<&Number> {
        let mut answers = self.answers.iter();
        let found =
            answers.find(|answer| answer.query == query && answer.dimension == dimension)?;
        Some(&found.number)
    }

    /// The symbol that the kernel got for a query, if it has asked.
    pub fn symbol(&self, query: LaunchQuery, dimension: usize) -> Option<&Symbol> {
        self.earlier_answer(query, dimension)?.as_symbol()
    }

    /// Whether the path is taken only where this size is 1.
    pub fn is_one(&self, size: LaunchQuery, dimension: usize, state: &State) -> bool {
        let symbol = self.symbol(size, dimension);
        symbol.is_some_and(|symbol| state.narrowed_range(symbol).high.value == 1)
    }

    fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.answers
            .iter()
            .filter_map(|answer| answer.number.as_symbol())
    }

    pub fn outline(&self, state: &State) -> LaunchOutline {
        let narrowed = self.symbols().filter_map(|symbol| {
            let range = state.narrowed_range(symbol);
            (range != symbol.range).then_some((symbol.origin, range))
        });
        LaunchOutline {
            group_size: self.group_size.map(|size| size.0),
            lanes: state.active.clone(),
            narrowed: narrowed.collect(),
            ceilings: state.ceilings.clone(),
        }
    }

    /// Whether the path to an access is taken only in launches that are too large for an array
    /// that it has indexed before.
    pub fn is_too_large_for_arrays(&self, state: &State, at: &Pointer) -> bool {
        self.symbols().any(|symbol| {
            let least = state.narrowed_range(symbol).low.value;
            let (id, id_that_occurs) = match symbol.origin {
                Origin::LocalSize(dimension) => (Origin::LocalId(dimension), least - 1),
                id => (id, least),
            };
            state.ceilings.rule_out(id, id_that_occurs, at)
        })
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
            _ => in_any_groups(query, dimension),
        }
    }
}

fn in_any_groups(query: LaunchQuery, dimension: usize) -> Number {
    let of_work_item = Taint::varying(Roots::of_work_item_id(dimension));
    let varying = Taint::varying(Roots::NONE);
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
        LaunchQuery::SubGroupId => Number::symbol(Origin::SubGroupId, Range::FROM_ZERO, varying),
        LaunchQuery::SubGroupLocalId => {
            Number::symbol(Origin::SubGroupLocalId, Range::FROM_ZERO, varying)
        }
        LaunchQuery::SubGroupSize | LaunchQuery::MaxSubGroupSize => {
            Number::symbol(Origin::Input, Range::within(1, FAR), Taint::NONE)
        }
        LaunchQuery::LocalSize | LaunchQuery::EnqueuedLocalSize => {
            let origin = Origin::LocalSize(dimension);
            Number::symbol(origin, Range::within(1, FAR), Taint::NONE)
        }
        LaunchQuery::GlobalSize | LaunchQuery::Other(_) => {
            Number::symbol(Origin::Input, Range::within(0, FAR), Taint::NONE)
        }
    }
}
