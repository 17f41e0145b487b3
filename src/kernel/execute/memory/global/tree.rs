//! A sparse array, whose items any thread finds or adds without a lock.

use std::sync::OnceLock;

use crate::kernel::execute::memory::ledger::Ledger;

const BITS_PER_LEVEL: u32 = 5;
const BRANCHES: usize = 1 << BITS_PER_LEVEL;

/// It holds only the items that were asked for, and the ways to them.
pub struct Tree<T> {
    root: OnceLock<Node<T>>,
    /// How many forks lie on the way to an item.
    levels: u32,
}

type Fork<T> = [OnceLock<Node<T>>; BRANCHES];

enum Node<T> {
    Fork(Box<Fork<T>>),
    Item(Box<T>),
}

impl<T: Default> Tree<T> {
    pub fn new(length: u64) -> Tree<T> {
        let index_bits = u64::BITS - length.saturating_sub(1).leading_zeros();
        Tree {
            root: OnceLock::new(),
            levels: index_bits.div_ceil(BITS_PER_LEVEL),
        }
    }

    #[inline]
    pub fn get_or_add(&self, index: u64, ledger: &Ledger) -> &T {
        let (mut slot, mut levels) = (&self.root, self.levels);
        loop {
            match slot.get_or_init(|| Node::new(levels, ledger)) {
                Node::Item(item) => return item,
                Node::Fork(fork) => {
                    levels -= 1;
                    slot = &fork[(index >> (levels * BITS_PER_LEVEL)) as usize % BRANCHES];
                }
            }
        }
    }

    /// In the order of their indices.
    pub fn for_each(&self, mut work: impl FnMut(u64, &T)) {
        walk(&self.root, 0, &mut work);
    }
}

impl<T: Default> Node<T> {
    fn new(levels: u32, ledger: &Ledger) -> Node<T> {
        if levels == 0 {
            ledger.add(size_of::<T>());
            Node::Item(Box::default())
        } else {
            ledger.add(size_of::<Fork<T>>());
            Node::Fork(Box::default())
        }
    }
}

fn walk<T>(slot: &OnceLock<Node<T>>, index: u64, work: &mut impl FnMut(u64, &T)) {
    match slot.get() {
        None => {}
        Some(Node::Item(item)) => work(index, item),
        Some(Node::Fork(fork)) => {
            for (branch, slot) in fork.iter().enumerate() {
                walk(slot, index << BITS_PER_LEVEL | branch as u64, work);
            }
        }
    }
}
