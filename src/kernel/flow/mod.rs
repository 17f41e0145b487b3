//! What can be told of a function without following it: the order of its blocks, where its branches
//! meet again, its loops, and which of its variables need no memory.

mod effects;
mod graph;
mod slots;

use std::collections::{HashMap, HashSet};

pub use effects::{Effects, Step};
use graph::{Dominators, Graph};
pub use slots::{Slot, Slots};

use super::ir::{BlockId, Body, ENTRY_BLOCK, Operation, Terminator};

/// The control flow of one function. A loop is known by its header, the block where a trip begins.
pub struct Flow {
    /// The reachable blocks, each before those that it leads to, back edges aside.
    pub order: Vec<BlockId>,
    /// For each block, where the paths from it meet again. `None` is the function's end.
    pub meeting_point: Vec<Option<BlockId>>,
    pub loops: HashMap<BlockId, Loop>,
    /// For each block, the innermost loop that holds it.
    pub innermost_loop: Vec<Option<BlockId>>,
    pub slots: Slots,
}

/// A loop that is entered only at its header.
pub struct Loop {
    /// In the order of `Flow::order`, with those of inner loops.
    pub blocks: Vec<BlockId>,
    /// The loop around it.
    pub parent: Option<BlockId>,
    pub effects: Effects,
}

/// A loop's header, and the blocks that jump back to it.
struct BackEdges {
    header: BlockId,
    latches: Vec<BlockId>,
}

impl Flow {
    /// `None` if a `goto` leads into the middle of a loop.
    pub fn of(body: &Body) -> Option<Flow> {
        let exit = body.blocks.len();
        let forward = graph_with_exit(body, exit);
        let dominators = Dominators::of(&forward, ENTRY_BLOCK);
        let post_dominators = Dominators::of(&forward.reversed(), exit);
        let mut flow = Flow {
            order: dominators.order.clone(),
            meeting_point: (0..exit)
                .map(|block| post_dominators.parent(block).filter(|next| *next != exit))
                .collect(),
            loops: HashMap::new(),
            innermost_loop: vec![None; exit],
            slots: Slots::of(body),
        };
        flow.order.retain(|block| *block != exit);

        // Outer loops come first, so an inner one finds its parent and then takes its blocks over.
        let loops = find_back_edges(&forward, &dominators)?;
        for edges in &loops {
            flow.add_loop(edges.header, loop_blocks(edges, &forward, &dominators));
        }
        for BackEdges { header, latches } in &loops {
            let runs_once_a_trip = |block: BlockId| {
                flow.innermost_loop[block] == Some(*header)
                    && dominators.dominates_all(block, latches)
            };
            let found = flow.loops.get_mut(header)?;
            found.effects = Effects::of(body, &flow.slots, &found.blocks, runs_once_a_trip);
        }
        Some(flow)
    }

    /// The loops that hold a block, from the innermost outwards.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost_loop[block], |inner| self.loops[inner].parent)
    }

    /// Whether the block ends with the loop's own condition, and not with a `break` or a `return`.
    pub fn is_loop_test(&self, body: &Body, header: BlockId, block: BlockId) -> bool {
        let is_inside = |block| self.loops_around(block).any(|around| around == header);
        let successors = body.blocks[block].terminator.successors();
        let ends_do_while = successors.contains(&header);
        // A condition with `&&` or `||` ends in a block that gathers its parts with a phi.
        let first = body.blocks[block].instructions.first();
        let ends_compound = first.is_some_and(|first| matches!(first.operation, Operation::Phi(_)));
        is_inside(block)
            && (block == header || ends_do_while || ends_compound)
            && successors.iter().any(|target| !is_inside(*target))
    }

    fn add_loop(&mut self, header: BlockId, blocks: Vec<BlockId>) {
        let parent = self.innermost_loop[header];
        for &block in &blocks {
            self.innermost_loop[block] = Some(header);
        }
        let found = Loop {
            blocks,
            parent,
            effects: Effects::default(),
        };
        self.loops.insert(header, found);
    }
}

/// The function's blocks and one more, `exit`, to which every `return` leads.
fn graph_with_exit(body: &Body, exit: BlockId) -> Graph {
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
