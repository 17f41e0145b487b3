//! What lies between two instructions: a barrier, or the way back of a loop.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::outline::Spot;
use super::{FrameId, KERNEL, Point, Slicer};
use crate::kernel::builtins::{Builtin, External};
use crate::kernel::event::{Fence, Group};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::{Call, Callee, Operation};

/// The values of `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`.
const LOCAL_FLAG: i64 = 1;
const GLOBAL_FLAG: i64 = 2;

impl Slicer<'_, '_> {
    /// A barrier between two instructions, if every way from the first to the second has one.
    pub fn barrier_between(&mut self, first: Point, second: Point) -> Option<Fence> {
        let (frame, from, to) = self.in_one_function(first, second)?;
        let code = self.code(frame);
        let mut barriers = BTreeMap::new();
        for (spot, _) in code.operations() {
            if let Some(fence) = self.barrier_at(Point { frame, spot }) {
                barriers.insert(spot, fence);
            }
        }
        let walls = barriers.keys().copied().collect();
        if code.leads(from, to, &walls) {
            return None;
        }
        let mut lies_between = |spot: Spot| {
            self.spend(code.body.blocks.len())
                && code.leads(from, spot, &walls)
                && code.leads(spot, to, &BTreeSet::new())
        };
        let found = barriers.into_iter().find(|(spot, _)| lies_between(*spot));
        found.map(|(_, fence)| fence)
    }

    /// A `mem_fence` or the like on a way from the first instruction to the second.
    pub fn lone_fence_between(&mut self, first: Point, second: Point) -> Option<Node> {
        let (frame, from, to) = self.in_one_function(first, second)?;
        let code = self.code(frame);
        let leads = |from, to| code.leads(from, to, &BTreeSet::new());
        let (spot, _) = code.operations().find(|(spot, operation)| {
            external_called_by(operation).is_some_and(is_fence)
                && self.spend(code.body.blocks.len())
                && leads(from, *spot)
                && leads(*spot, to)
        })?;
        Some(self.excerpt(Point { frame, spot }).node())
    }

    /// Whether the second instruction stands before the first, in a loop that holds both.
    pub fn is_in_next_trip(&self, first: Point, second: Point) -> bool {
        let Some((frame, from, to)) = self.in_one_function(first, second) else {
            return false;
        };
        to < from && self.frames[frame].code.leads(from, to, &BTreeSet::new())
    }

    /// Whether the first instruction, or the call that leads to it, comes earlier in the source.
    pub fn stands_before(&self, first: Point, second: Point) -> bool {
        let spots = self.in_one_function(first, second);
        spots.is_some_and(|(_, first, second)| first < second)
    }

    /// Whether a branch and another instruction lie in one loop, and a way of the branch leaves it.
    pub fn ends_loop_around(&self, branch: Point, inner: Point) -> bool {
        let mut calls = self.outwards(inner).into_iter();
        let Some(inner) = calls.find(|call| call.frame == branch.frame) else {
            return false;
        };
        let code = self.code(branch.frame);
        let leads = |from, to| code.leads(from, to, &BTreeSet::new());
        let ways = code.body.blocks[branch.spot.block].terminator.successors();
        let mut ways = ways.into_iter().map(|block| Spot { block, index: 0 });
        leads(inner.spot, branch.spot) && ways.any(|way| !leads(way, branch.spot))
    }

    /// Whether the kernel has a call that no work-item may miss by returning early.
    pub fn needs_whole_groups(&mut self) -> bool {
        self.calls_any(|external| external.needs_whole.is_some())
    }

    /// Whether the kernel has a call whose effect or answer depends on how its groups are formed.
    pub fn asks_about_groups(&mut self) -> bool {
        self.calls_any(|external| {
            let name = external.name;
            let is_query = name.starts_with("get_") && name.contains("local_");
            is_query || name.contains("group") || external.needs_whole.is_some()
        })
    }

    pub fn has_atomics(&mut self) -> bool {
        self.calls_any(|external| matches!(external.builtin, Builtin::Atomic { .. }))
    }

    fn calls_any(&mut self, test: impl Fn(&External) -> bool) -> bool {
        let mut visited = HashSet::new();
        let mut pending = vec![self.frames[KERNEL].function];
        while let Some(function) = pending.pop() {
            let Some(code) = self.outline(function) else {
                continue;
            };
            let operations = code.operations().map(|(_, operation)| operation);
            if operations.filter_map(external_called_by).any(&test) {
                return true;
            }
            pending.extend(code.body.callees.iter().filter(|it| visited.insert(**it)));
        }
        false
    }

    /// The innermost function that holds both, and where in it each is or is called. `None` if
    /// they are the same.
    fn in_one_function(&self, first: Point, second: Point) -> Option<(FrameId, Spot, Spot)> {
        let inwards = |point| self.outwards(point).into_iter().rev();
        let (first, second) = inwards(first).zip(inwards(second)).find(|(a, b)| a != b)?;
        Some((first.frame, first.spot, second.spot))
    }

    /// The barrier that an instruction is, or the first of the function that it calls.
    fn barrier_at(&mut self, point: Point) -> Option<Fence> {
        let excerpt = self.excerpt(point);
        let Operation::Call(call) = excerpt.operation()? else {
            return None;
        };
        let Callee::External(external) = &call.callee else {
            return self.nested(|slicer| {
                let frame = slicer.enter(point)?;
                let code = slicer.code(frame);
                slicer.spend(code.body.register_names.len());
                let mut spots = code.operations();
                spots.find_map(|(spot, _)| slicer.barrier_at(Point { frame, spot }))
            });
        };
        if external.needs_whole != Some(Group::WorkGroup) || !external.name.ends_with("barrier") {
            return None;
        }
        let flags = self.formula(point.frame, &call.arguments.first()?.value);
        let flags = flags.and_then(|flags| flags.as_constant());
        let may_have = |flag| flags.is_none_or(|flags| flags & flag != 0);
        Some(Fence {
            node: excerpt.node(),
            orders_local: may_have(LOCAL_FLAG),
            orders_global: may_have(GLOBAL_FLAG),
        })
    }
}

fn is_fence(external: &External) -> bool {
    external.name.ends_with("mem_fence") || external.name == "atomic_work_item_fence"
}

fn external_called_by<'o, 'a>(operation: &'o Operation<'a>) -> Option<&'o External<'a>> {
    match operation {
        Operation::Call(Call {
            callee: Callee::External(external),
            ..
        }) => Some(external),
        _ => None,
    }
}
