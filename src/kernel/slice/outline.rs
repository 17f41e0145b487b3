//! One function, indexed so that it can be read backwards.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::kernel::flow::{Dominators, Slots, graph_with_exit};
use crate::kernel::ir::{BlockId, Body, ENTRY_BLOCK, Operand, Operation, Register};

/// An instruction of a function. The index after a block's last one stands for its terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub block: BlockId,
    pub index: usize,
}

pub struct Outline<'a> {
    pub body: Body<'a>,
    /// By register. Absent for a parameter.
    definitions: Vec<Option<Spot>>,
    predecessors: Vec<Vec<BlockId>>,
    /// For each block, those whose branch directly decides whether it runs.
    controllers: Vec<Vec<BlockId>>,
    slots: Slots,
    /// The stores to each plain variable, which is one whose address is never taken.
    stores: HashMap<Register, BTreeSet<Spot>>,
}

/// The stores whose value a load of a plain variable may give.
#[derive(Default)]
pub struct Assignments {
    pub stores: Vec<Spot>,
    /// Some path to the load passes none of them.
    pub may_be_missing: bool,
    /// How many blocks were looked at.
    pub cost: usize,
}

impl Spot {
    fn start_of(block: BlockId) -> Spot {
        Spot { block, index: 0 }
    }

    fn end_of(block: BlockId) -> Spot {
        let index = usize::MAX;
        Spot { block, index }
    }
}

impl<'a> Outline<'a> {
    pub fn of(body: Body<'a>) -> Outline<'a> {
        let exit = body.blocks.len();
        let graph = graph_with_exit(&body, exit);
        let dominators = Dominators::of(&graph, ENTRY_BLOCK);
        let mut order = dominators.order.clone();
        order.retain(|block| *block != exit);
        let mut outline = Outline {
            definitions: Vec::new(),
            controllers: controllers(&body, &Dominators::of(&graph.reversed(), exit)),
            predecessors: graph.predecessors,
            slots: Slots::of(&body, &order, &dominators),
            stores: HashMap::new(),
            body,
        };
        let mut definitions = vec![None; outline.body.register_names.len()];
        let mut stores = HashMap::<_, BTreeSet<_>>::new();
        for (spot, operation) in outline.operations() {
            let instruction = &outline.body.blocks[spot.block].instructions[spot.index];
            definitions[instruction.result] = Some(spot);
            if let Operation::Store { to, .. } = operation
                && let Some(variable) = outline.plain_variable(&to.address)
            {
                stores.entry(variable).or_default().insert(spot);
            }
        }
        (outline.definitions, outline.stores) = (definitions, stores);
        outline
    }

    /// In the order of the source.
    pub fn operations(&self) -> impl Iterator<Item = (Spot, &Operation<'a>)> {
        let blocks = self.body.blocks.iter().enumerate();
        blocks.flat_map(|(block, contents)| {
            let instructions = contents.instructions.iter().enumerate();
            instructions.map(move |(index, it)| (Spot { block, index }, &it.operation))
        })
    }

    /// `None` for a terminator.
    pub fn operation(&self, spot: Spot) -> Option<&Operation<'a>> {
        let instruction = self.body.blocks[spot.block].instructions.get(spot.index)?;
        Some(&instruction.operation)
    }

    pub fn definition(&self, register: Register) -> Option<Spot> {
        self.definitions[register]
    }

    /// The plain variable whose address this is.
    pub fn plain_variable(&self, address: &Operand) -> Option<Register> {
        match address {
            Operand::Register(register) => self.slots.at_address(address).map(|_| *register),
            _ => None,
        }
    }

    /// The store to a plain variable that has no other.
    pub fn only_store(&self, variable: Register) -> Option<Spot> {
        let stores = self.stores.get(&variable)?;
        stores.first().copied().filter(|_| stores.len() == 1)
    }

    pub fn assignments(&self, variable: Register, load: Spot) -> Assignments {
        let mut found = Assignments::default();
        let slot = self.slots.of_register(variable);
        let is_always_assigned = slot.is_some_and(|it| !self.slots.maybe_unassigned.contains(&it));
        if is_always_assigned && let Some(store) = self.only_store(variable) {
            found.stores.push(store);
            return found;
        }
        let none = BTreeSet::new();
        let stores = self.stores.get(&variable).unwrap_or(&none);
        let mut visited = HashSet::new();
        let mut pending = vec![load];
        while let Some(end) = pending.pop() {
            found.cost += 1;
            if let Some(store) = stores.range(Spot::start_of(end.block)..end).next_back() {
                found.stores.push(*store);
                continue;
            }
            found.may_be_missing |= end.block == ENTRY_BLOCK;
            let before = self.predecessors[end.block].iter().copied();
            let new = before.filter(|block| visited.insert(*block));
            pending.extend(new.map(Spot::end_of));
        }
        found
    }

    /// The blocks whose branches decide whether this one runs, directly or through others.
    pub fn deciders(&self, block: BlockId) -> BTreeSet<BlockId> {
        let mut found = BTreeSet::new();
        let mut pending = self.controllers[block].clone();
        while let Some(block) = pending.pop() {
            if found.insert(block) {
                pending.extend(&self.controllers[block]);
            }
        }
        found
    }

    /// Whether some path leads from after `from` to `to`, and passes none of `walls` on the way.
    pub fn leads(&self, from: Spot, to: Spot, walls: &BTreeSet<Spot>) -> bool {
        let mut visited = HashSet::new();
        let index = from.index + 1;
        let mut pending = vec![Spot { index, ..from }];
        while let Some(start) = pending.pop() {
            let end = Spot::end_of(start.block);
            let wall = walls.range(start..end).next();
            if (start..=*wall.unwrap_or(&end)).contains(&to) {
                return true;
            }
            if wall.is_none() {
                let next = self.body.blocks[start.block].terminator.successors();
                let new = next.into_iter().filter(|block| visited.insert(*block));
                pending.extend(new.map(Spot::start_of));
            }
        }
        false
    }
}

/// A branch controls the blocks that one of its ways is sure to pass before the ways meet again.
fn controllers(body: &Body, post_dominators: &Dominators) -> Vec<Vec<BlockId>> {
    let exit = body.blocks.len();
    let mut controllers = vec![Vec::new(); exit];
    for (branch, block) in body.blocks.iter().enumerate() {
        let ways = block.terminator.successors();
        if ways.len() < 2 {
            continue;
        }
        let meeting_point = post_dominators.parent(branch);
        for way in ways {
            for passed in std::iter::successors(Some(way), |block| post_dominators.parent(*block)) {
                let is_over = passed == exit || Some(passed) == meeting_point;
                if is_over || controllers[passed].last() == Some(&branch) {
                    break;
                }
                controllers[passed].push(branch);
            }
        }
    }
    controllers
}
