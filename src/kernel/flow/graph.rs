//! Order and dominators in a graph of blocks. Nothing here recurses, so no function is too long.

use crate::kernel::ir::BlockId;

/// A directed graph, with each block's neighbours in both directions.
pub struct Graph {
    successors: Vec<Vec<BlockId>>,
    pub predecessors: Vec<Vec<BlockId>>,
}

/// A block dominates another if every path from the start to that one passes it.
pub struct Dominators {
    /// The blocks that the start reaches, in reverse postorder.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`.
    ranks: Vec<Option<usize>>,
    /// Each block's immediate dominator. The start is its own.
    parents: Vec<Option<BlockId>>,
}

impl Graph {
    pub fn new(successors: Vec<Vec<BlockId>>) -> Graph {
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (block, targets) in successors.iter().enumerate() {
            for &target in targets {
                predecessors[target].push(block);
            }
        }
        Graph {
            successors,
            predecessors,
        }
    }

    /// The graph with every edge turned round.
    pub fn reversed(&self) -> Graph {
        Graph {
            successors: self.predecessors.clone(),
            predecessors: self.successors.clone(),
        }
    }

    /// Successors are visited from the last, so that the first comes first in the result.
    fn reverse_postorder(&self, start: BlockId) -> Vec<BlockId> {
        let mut order = Vec::new();
        let mut seen = vec![false; self.successors.len()];
        seen[start] = true;
        let mut path = vec![(start, self.successors[start].iter())];
        while let Some((block, unvisited)) = path.last_mut() {
            let Some(&successor) = unvisited.next_back() else {
                order.push(*block);
                path.pop();
                continue;
            };
            if !seen[successor] {
                seen[successor] = true;
                path.push((successor, self.successors[successor].iter()));
            }
        }
        order.reverse();
        order
    }
}

impl Dominators {
    /// Sets each block's parent to the common ancestor of its predecessors until none changes.
    pub fn of(graph: &Graph, start: BlockId) -> Dominators {
        let count = graph.successors.len();
        let mut tree = Dominators {
            order: graph.reverse_postorder(start),
            ranks: vec![None; count],
            parents: vec![None; count],
        };
        for (rank, &block) in tree.order.iter().enumerate() {
            tree.ranks[block] = Some(rank);
        }
        tree.parents[start] = Some(start);
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for &block in &tree.order[1..] {
                let predecessors = graph.predecessors[block].iter().copied();
                let parent = predecessors
                    .filter(|before| tree.parents[*before].is_some())
                    .reduce(|a, b| tree.common_ancestor(a, b));
                has_changed |= tree.parents[block] != parent;
                tree.parents[block] = parent;
            }
        }
        tree
    }

    /// The block's place in `order`, if the start reaches it.
    pub fn rank(&self, block: BlockId) -> Option<usize> {
        self.ranks[block]
    }

    /// The nearest block that dominates this one.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block]
    }

    pub fn dominates_all(&self, upper: BlockId, blocks: &[BlockId]) -> bool {
        blocks.iter().all(|block| self.dominates(upper, *block))
    }

    fn dominates(&self, upper: BlockId, mut block: BlockId) -> bool {
        while self.ranks[block] > self.ranks[upper] {
            block = self.parent_or_start(block);
        }
        block == upper
    }

    fn common_ancestor(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            if self.ranks[a] > self.ranks[b] {
                a = self.parent_or_start(a);
            } else {
                b = self.parent_or_start(b);
            }
        }
        a
    }

    fn parent_or_start(&self, block: BlockId) -> BlockId {
        self.parents[block].unwrap_or(self.order[0])
    }
}
