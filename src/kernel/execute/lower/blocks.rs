//! Where each block of the IR stands in the plan.
//!
//! `traffic` relies on a block standing after those that lead to it, except by a loop's way back. The
//! source's order is such, and is kept, unless a `goto` jumps backwards without closing a loop.
//!
//! A `continue` would take some work-items into the next trip of a loop while others are still in
//! this one. So a loop with several ways back gets an empty block after the last of them, where all
//! wait and go back together.

use crate::kernel::flow::{Dominators, Graph};
use crate::kernel::ir::BlockId;

/// A block of the plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Station {
    Block(BlockId),
    /// Jumps to this head of a loop.
    WayBack(BlockId),
    /// Where work-items that have returned wait for the rest.
    End,
}

pub struct Order {
    pub stations: Vec<Station>,
    /// By `BlockId`.
    positions: Vec<usize>,
    /// By the `BlockId` of the loop's head.
    ways_back: Vec<Option<usize>>,
}

impl Order {
    pub fn of(graph: &Graph, dominators: &Dominators) -> Order {
        let sequence = sequence(graph, dominators);
        let count = sequence.len();
        let mut turns = vec![0; count];
        for (turn, block) in sequence.iter().enumerate() {
            turns[*block] = turn;
        }
        // Of two loops that end at one block, the inner has the later head, and goes back first.
        let mut heads_after: Vec<Vec<BlockId>> = vec![Vec::new(); count];
        for &head in sequence.iter().rev() {
            let sources = graph.predecessors[head].iter().map(|from| turns[*from]);
            let mut jumps_back: Vec<usize> = sources.filter(|from| *from >= turns[head]).collect();
            jumps_back.sort_unstable();
            if let [_, .., last] = jumps_back[..] {
                heads_after[last].push(head);
            }
        }

        let mut order = Order {
            stations: Vec::new(),
            positions: vec![0; count],
            ways_back: vec![None; count],
        };
        for (block, heads) in sequence.into_iter().zip(heads_after) {
            order.positions[block] = order.stations.len();
            order.stations.push(Station::Block(block));
            for head in heads {
                order.ways_back[head] = Some(order.stations.len());
                order.stations.push(Station::WayBack(head));
            }
        }
        order.stations.push(Station::End);
        order
    }

    pub fn position(&self, block: BlockId) -> usize {
        self.positions[block]
    }

    /// Where a jump between two blocks of the IR leads.
    pub fn target(&self, from: BlockId, to: BlockId) -> usize {
        let goes_back = self.positions[to] <= self.positions[from];
        let way_back = self.ways_back[to].filter(|_| goes_back);
        way_back.unwrap_or(self.positions[to])
    }

    pub fn end(&self) -> usize {
        self.stations.len() - 1
    }
}

/// The blocks in the source's order, but each brought forward that leads to an earlier one without
/// closing a loop.
fn sequence(graph: &Graph, dominators: &Dominators) -> Vec<BlockId> {
    let count = graph.predecessors.len();
    let mut sequence = Vec::new();
    let mut is_placed = vec![false; count];
    for due in 0..count {
        let mut wanted = vec![due];
        while let Some(block) = wanted.pop() {
            if is_placed[block] {
                continue;
            }
            let is_missing =
                |from: &&BlockId| !is_placed[**from] && dominators.rank(**from).is_some();
            let missing = graph.predecessors[block].iter().rev().filter(is_missing);
            // Only the jump that closes a loop does not lead to a higher rank.
            let (ways_in, ways_back): (Vec<BlockId>, Vec<BlockId>) =
                missing.partition(|from| dominators.rank(**from) < dominators.rank(block));
            if !ways_in.is_empty() {
                wanted.push(block);
                wanted.extend(ways_in);
                continue;
            }
            is_placed[block] = true;
            sequence.push(block);
            if block != due {
                // A loop's head that is brought forward takes its body along.
                wanted.extend(ways_back);
            }
        }
    }
    sequence
}
