//! What can be told of a function without following it: the order of its blocks, where its branches
//! meet again, its loops, and which of its variables need no memory.

mod conditions;
mod effects;
mod graph;
mod slots;

use std::collections::{HashMap, HashSet};

pub use effects::{Effects, Step};
pub use graph::{Dominators, Graph};
pub use slots::{Slot, Slots};

use super::ir::{BlockId, Body, ENTRY_BLOCK, Terminator};

/// A loop inside more others than this is not followed, since that would overflow the stack.
pub const MAX_LOOP_DEPTH: usize = 64;

/// The control flow of one function. A loop is known by its header, the block where a trip begins.
pub struct Flow {
    /// The reachable blocks, each before those that it leads to, back edges aside.
    pub order: Vec<BlockId>,
    /// For each block, where the paths from it meet again. `None` is the function's end.
    pub meeting_point: Vec<Option<MeetingPoint>>,
    pub loops: HashMap<BlockId, Loop>,
    /// For each block, the innermost loop that holds it.
    pub innermost_loop: Vec<Option<BlockId>>,
    pub slots: Slots,
    /// The blocks that end with one part of a loop's `a && b`.
    condition_parts: HashSet<BlockId>,
}

/// The first block that all paths from a branch pass.
#[derive(Clone, Copy, PartialEq)]
pub struct MeetingPoint {
    pub block: BlockId,
    /// Of two meeting points that lie ahead of a path, the later has the lower number.
    pub rank_from_end: usize,
}

/// A loop that is entered only at its header.
pub struct Loop {
    /// In the order of `Flow::order`, with those of inner loops.
    pub blocks: Vec<BlockId>,
    /// The loop around it.
    pub parent: Option<BlockId>,
    /// How many loops are around it. Beyond `MAX_LOOP_DEPTH`, its inner loops are not looked for.
    pub depth: usize,
    /// Its condition comes after each trip, as in `do … while`.
    pub is_tested_last: bool,
    /// A `break` or a `return` leaves it when a counter gets somewhere.
    pub has_counted_break: bool,
    pub effects: Effects,
}

/// A loop's header, and the blocks that jump back to it.
struct BackEdges {
    header: BlockId,
    latches: Vec<BlockId>,
}

impl Flow {
    /// `None` if a `goto` leads into the middle of a loop.
    pub fn of(body: &mut Body) -> Option<Flow> {
        let condition_parts = conditions::split_conjunctions(body);
        let exit = body.blocks.len();
        let forward = graph_with_exit(body, exit);
        let dominators = Dominators::of(&forward, ENTRY_BLOCK);
        let post_dominators = Dominators::of(&forward.reversed(), exit);
        let meeting_point_of = |branch: BlockId| {
            let block = post_dominators
                .parent(branch)
                .filter(|next| *next != exit)?;
            let rank_from_end = post_dominators.rank(block)?;
            Some(MeetingPoint {
                block,
                rank_from_end,
            })
        };
        let mut order = dominators.order.clone();
        order.retain(|block| *block != exit);
        let mut flow = Flow {
            meeting_point: (0..exit).map(meeting_point_of).collect(),
            loops: HashMap::new(),
            innermost_loop: vec![None; exit],
            slots: Slots::of(body, &order, &dominators),
            order,
            condition_parts,
        };

        // Outer loops come first, so an inner one finds its parent and then takes its blocks over.
        let mut loops = find_back_edges(&forward, &dominators)?;
        loops.retain(|edges| flow.add_loop(edges, &forward, &dominators));
        for BackEdges { header, latches } in &loops {
            let runs_once_a_trip = |block: BlockId| {
                flow.innermost_loop[block] == Some(*header)
                    && dominators.dominates_all(block, latches)
            };
            let mut ends = latches.iter();
            let is_tested_last = ends.any(|latch| flow.is_loop_test(body, *header, *latch));
            let blocks = &flow.loops[header].blocks;
            let effects = Effects::of(body, &flow.slots, blocks, runs_once_a_trip);
            let has_counted_break = blocks.iter().any(|&block| {
                effects.compares_counter(&body.blocks[block].instructions, &flow.slots)
                    && flow.leaves_loop(body, *header, block)
                    && !flow.is_loop_test(body, *header, block)
            });
            let found = flow.loops.get_mut(header)?;
            found.is_tested_last = is_tested_last;
            found.has_counted_break = has_counted_break;
            found.effects = effects;
        }
        Some(flow)
    }

    /// The loops that hold a block, from the innermost outwards.
    fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost_loop[block], |inner| self.loops[inner].parent)
    }

    pub fn is_in_loop(&self, header: BlockId, block: BlockId) -> bool {
        self.loops_around(block).any(|around| around == header)
    }

    /// Whether the block ends with the loop's own condition, and not with a `break` or a `return`.
    pub fn is_loop_test(&self, body: &Body, header: BlockId, block: BlockId) -> bool {
        let successors = body.blocks[block].terminator.successors();
        let ends_do_while = successors.contains(&header);
        // A condition with `?:`, `&&` or `||` ends in a block that gathers its parts with a phi.
        let is_compound =
            body.blocks[block].begins_with_phi() || self.condition_parts.contains(&block);
        (block == header || ends_do_while || is_compound) && self.leaves_loop(body, header, block)
    }

    fn leaves_loop(&self, body: &Body, header: BlockId, block: BlockId) -> bool {
        let is_inside = |block| self.is_in_loop(header, block);
        is_inside(block)
            && !body.blocks[block]
                .terminator
                .successors()
                .into_iter()
                .all(is_inside)
    }

    /// False for a loop inside one that is already too deep.
    fn add_loop(&mut self, edges: &BackEdges, graph: &Graph, dominators: &Dominators) -> bool {
        let parent = self.innermost_loop[edges.header];
        let depth = parent.map_or(0, |parent| self.loops[&parent].depth + 1);
        if depth > MAX_LOOP_DEPTH + 1 {
            return false;
        }
        let blocks = loop_blocks(edges, graph, dominators);
        for &block in &blocks {
            self.innermost_loop[block] = Some(edges.header);
        }
        let found = Loop {
            blocks,
            parent,
            depth,
            is_tested_last: false,
            has_counted_break: false,
            effects: Effects::default(),
        };
        self.loops.insert(edges.header, found);
        true
    }
}

/// The function's blocks and one more, `exit`, to which every `return` leads.
pub fn graph_with_exit(body: &Body, exit: BlockId) -> Graph {
    let mut successors = Vec::new();
    for block in &body.blocks {
        successors.push(match &block.terminator {
            Terminator::Return(_) => vec![exit],
            other => other.successors(),
        });
    }
    successors.push(Vec::new());
    Graph::new(successors)
}

/// `None` if some loop can be entered without passing its header.
fn find_back_edges(graph: &Graph, dominators: &Dominators) -> Option<Vec<BackEdges>> {
    let mut loops = Vec::new();
    for &header in &dominators.order {
        let mut latches = graph.predecessors[header].clone();
        // An unreachable block has no rank, and `None` is less than any.
        latches.retain(|latch| dominators.rank(*latch) >= dominators.rank(header));
        if latches.is_empty() {
            continue;
        }
        if !dominators.dominates_all(header, &latches) {
            return None;
        }
        loops.push(BackEdges { header, latches });
    }
    Some(loops)
}

/// The header, and the blocks that lead to a latch without passing it.
fn loop_blocks(edges: &BackEdges, graph: &Graph, dominators: &Dominators) -> Vec<BlockId> {
    let mut members = HashSet::from([edges.header]);
    let mut pending = edges.latches.clone();
    while let Some(block) = pending.pop() {
        let is_reachable = dominators.rank(block).is_some();
        if is_reachable && members.insert(block) {
            pending.extend(&graph.predecessors[block]);
        }
    }
    let mut blocks: Vec<_> = members.into_iter().collect();
    blocks.sort_by_key(|block| dominators.rank(*block));
    blocks
}
