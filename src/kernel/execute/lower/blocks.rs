//! Where each block of the IR stands in the plan.
//!
//! The order is the source's, which `traffic` relies on. But a `continue` would take some work-items
//! into the next trip of a loop while others are still in this one. So a loop with several ways back
//! gets an empty block after the last of them, where all wait and go back together.

use crate::kernel::ir::{BlockId, Body};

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
    pub fn of(body: &Body) -> Order {
        let count = body.blocks.len();
        let mut jumps_back: Vec<Vec<BlockId>> = vec![Vec::new(); count];
        for (from, block) in body.blocks.iter().enumerate() {
            let targets = block.terminator.successors();
            for head in targets.into_iter().filter(|target| *target <= from) {
                jumps_back[head].push(from);
            }
        }
        // Of two loops that end at one block, the inner has the later head, and goes back first.
        let mut heads_after: Vec<Vec<BlockId>> = vec![Vec::new(); count];
        for (head, sources) in jumps_back.iter().enumerate().rev() {
            if let [_, .., last] = sources[..] {
                heads_after[last].push(head);
            }
        }

        let mut order = Order {
            stations: Vec::new(),
            positions: Vec::new(),
            ways_back: vec![None; count],
        };
        for (block, heads) in heads_after.into_iter().enumerate() {
            order.positions.push(order.stations.len());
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
        let way_back = self.ways_back[to].filter(|_| to <= from);
        way_back.unwrap_or(self.positions[to])
    }

    pub fn end(&self) -> usize {
        self.stations.len() - 1
    }
}
