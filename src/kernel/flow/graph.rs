//! Order and dominators in a graph of blocks. Nothing here recurses, and the work is about linear,
//! so no function is too long.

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
    /// Blocks are numbered so that those which one dominates form a range, beginning with itself.
    dominated: Vec<std::ops::Range<usize>>,
}

/// What a depth-first search finds. A *visit* is a block's place in `preorder`.
struct Search {
    preorder: Vec<BlockId>,
    postorder: Vec<BlockId>,
    /// For each block, its visit.
    visits: Vec<Option<usize>>,
    /// For each visit, the one from which it was reached.
    came_from: Vec<usize>,
}

/// The visits that Lengauer and Tarjan's algorithm has dealt with, linked to their ancestors.
struct Forest {
    ancestors: Vec<Option<usize>>,
    /// For each visit, the earliest from which a path leads to it through later visits only.
    semidominators: Vec<usize>,
    /// For each visit, the one with the least semidominator on the way to its ancestor.
    best: Vec<usize>,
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

    /// Successors are visited from the last, so that the first comes first in reverse postorder.
    fn search(&self, start: BlockId) -> Search {
        let mut search = Search {
            preorder: vec![start],
            postorder: Vec::new(),
            visits: vec![None; self.successors.len()],
            came_from: vec![0],
        };
        search.visits[start] = Some(0);
        let mut path = vec![(0, self.successors[start].iter())];
        while let Some((visit, unvisited)) = path.last_mut() {
            let Some(&successor) = unvisited.next_back() else {
                search.postorder.push(search.preorder[*visit]);
                path.pop();
                continue;
            };
            if search.visits[successor].is_none() {
                let next_visit = search.preorder.len();
                search.visits[successor] = Some(next_visit);
                search.preorder.push(successor);
                search.came_from.push(*visit);
                path.push((next_visit, self.successors[successor].iter()));
            }
        }
        search
    }
}

impl Search {
    /// For each visit, that of its immediate dominator, by Lengauer and Tarjan's algorithm.
    fn immediate_dominators(&self, graph: &Graph) -> Vec<usize> {
        let count = self.preorder.len();
        let mut forest = Forest {
            ancestors: vec![None; count],
            semidominators: (0..count).collect(),
            best: (0..count).collect(),
        };
        let mut dominators = vec![0; count];
        let mut semidominated = vec![Vec::new(); count];
        for visit in (1..count).rev() {
            let predecessors = graph.predecessors[self.preorder[visit]].iter();
            for before in predecessors.filter_map(|block| self.visits[*block]) {
                let best = forest.best_above(before);
                let semidominators = &mut forest.semidominators;
                semidominators[visit] = semidominators[visit].min(semidominators[best]);
            }
            semidominated[forest.semidominators[visit]].push(visit);
            let parent = self.came_from[visit];
            forest.ancestors[visit] = Some(parent);
            for below in std::mem::take(&mut semidominated[parent]) {
                let best = forest.best_above(below);
                let is_bypassed = forest.semidominators[best] < forest.semidominators[below];
                dominators[below] = if is_bypassed { best } else { parent };
            }
        }
        // A visit whose semidominator is bypassed has the same dominator as the one noted for it.
        for visit in 1..count {
            if dominators[visit] != forest.semidominators[visit] {
                dominators[visit] = dominators[dominators[visit]];
            }
        }
        dominators
    }
}

impl Forest {
    /// The visit with the least semidominator between this one and its root, which is left out.
    /// The path is shortened on the way.
    fn best_above(&mut self, visit: usize) -> usize {
        let mut path = Vec::new();
        let mut current = visit;
        while let Some(ancestor) = self.ancestors[current]
            && self.ancestors[ancestor].is_some()
        {
            path.push((current, ancestor));
            current = ancestor;
        }
        for (below, above) in path.into_iter().rev() {
            if self.semidominators[self.best[above]] < self.semidominators[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
        self.best[visit]
    }
}

impl Dominators {
    pub fn of(graph: &Graph, start: BlockId) -> Dominators {
        let count = graph.successors.len();
        let search = graph.search(start);
        let mut tree = Dominators {
            order: search.postorder.iter().rev().copied().collect(),
            ranks: vec![None; count],
            parents: vec![None; count],
            dominated: vec![0..0; count],
        };
        for (rank, &block) in tree.order.iter().enumerate() {
            tree.ranks[block] = Some(rank);
        }
        for (&block, dominator) in search
            .preorder
            .iter()
            .zip(search.immediate_dominators(graph))
        {
            tree.parents[block] = Some(search.preorder[dominator]);
        }
        tree.number_subtrees();
        tree
    }

    /// Fills in `dominated`. In `order`, a block comes after its parent.
    fn number_subtrees(&mut self) {
        let start = self.order[0];
        let parent_of = |block: BlockId| self.parents[block].unwrap_or(start);
        let mut sizes = vec![1; self.parents.len()];
        for &block in self.order[1..].iter().rev() {
            sizes[parent_of(block)] += sizes[block];
        }
        // Each range begins as the block alone, and grows as its children take their places.
        self.dominated[start] = 0..1;
        for &block in &self.order[1..] {
            let of_parent = &mut self.dominated[parent_of(block)];
            let number = of_parent.end;
            of_parent.end += sizes[block];
            self.dominated[block] = number..number + 1;
        }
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

    /// The start must reach both.
    pub fn dominates(&self, upper: BlockId, block: BlockId) -> bool {
        self.dominated[upper].contains(&self.dominated[block].start)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const BLOCKS: usize = 10;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn a_block_dominates_those_that_only_it_leads_to(
            successors in vec(vec(0..BLOCKS, 0..4), BLOCKS),
        ) {
            let tree = Dominators::of(&Graph::new(successors.clone()), 0);
            for &upper in &tree.order {
                let mut cut = successors.clone();
                cut[upper].clear();
                let still_reached = Graph::new(cut).search(0).preorder;
                for &block in &tree.order {
                    let expected = block == upper || !still_reached.contains(&block);
                    prop_assert_eq!(tree.dominates(upper, block), expected);
                }
            }
        }
    }
}
