//! A map whose copies share what they have in common.
//!
//! Every branch copies a state and every meeting of paths merges two. With this map a copy costs
//! nothing, and a merge costs only what differs, however many variables a kernel has.

use std::rc::Rc;

const DIGIT_BITS: u32 = 4;
const WAYS: usize = 1 << DIGIT_BITS;

/// A trie on the digits of its keys, from the highest, which forks only where keys differ. Keys
/// that were added at about the same time lie together, so the rest stays shared.
#[derive(Clone)]
pub struct SharedMap<V>(Link<V>);

type Link<V> = Option<Rc<Node<V>>>;

#[derive(Clone)]
struct Node<V> {
    /// Of an entry, its key. Of a fork, any key with the digits that all below it begin with.
    key: usize,
    kind: Kind<V>,
}

#[derive(Clone)]
enum Kind<V> {
    Entry(V),
    /// On the digit that begins at bit `shift`.
    Fork {
        shift: u32,
        ways: [Link<V>; WAYS],
    },
}

impl<V> Default for SharedMap<V> {
    fn default() -> SharedMap<V> {
        SharedMap(None)
    }
}

impl<V: Clone> SharedMap<V> {
    pub fn get(&self, key: usize) -> Option<&V> {
        let mut node = self.0.as_ref()?;
        loop {
            match &node.kind {
                Kind::Entry(value) => return (node.key == key).then_some(value),
                Kind::Fork { shift, ways } => node = ways[digit(key, *shift)].as_ref()?,
            }
        }
    }

    pub fn insert(&mut self, key: usize, value: V) {
        *link_for(&mut self.0, key) = node(key, Kind::Entry(value));
    }

    pub fn remove(&mut self, key: usize) {
        if self.get(key).is_some() {
            *link_for(&mut self.0, key) = None;
        }
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }

    /// The keys that both have. `combine` is not called for a value that they share, so it must
    /// leave equal values as they are. The work is added to `nodes_visited`.
    pub fn intersection(
        &self,
        other: &SharedMap<V>,
        nodes_visited: &mut u64,
        combine: impl Fn(&V, &V) -> V,
    ) -> SharedMap<V> {
        SharedMap(intersect(&self.0, &other.0, nodes_visited, &combine))
    }
}

impl<V> Node<V> {
    /// `None`, which is less than any, for an entry.
    fn shift(&self) -> Option<u32> {
        match self.kind {
            Kind::Entry(_) => None,
            Kind::Fork { shift, .. } => Some(shift),
        }
    }

    /// The shift of the highest digit in which the key differs from all those of this node.
    fn parts_from(&self, key: usize) -> Option<u32> {
        let shift = (self.key ^ key).checked_ilog2()? / DIGIT_BITS * DIGIT_BITS;
        (Some(shift) > self.shift()).then_some(shift)
    }
}

fn node<V>(key: usize, kind: Kind<V>) -> Link<V> {
    Some(Rc::new(Node { key, kind }))
}

fn digit(key: usize, shift: u32) -> usize {
    (key >> shift) % WAYS
}

/// The link that holds the key's entry, or is free for it. The forks above it are not shared.
fn link_for<V: Clone>(link: &mut Link<V>, key: usize) -> &mut Link<V> {
    if let Some(present) = link.as_deref()
        && let Some(shift) = present.parts_from(key)
    {
        let mut ways: [Link<V>; WAYS] = Default::default();
        let way = digit(present.key, shift);
        ways[way] = link.take();
        *link = node(key, Kind::Fork { shift, ways });
    }
    if link.as_deref().and_then(Node::shift).is_none() {
        return link;
    }
    match link.as_mut().map(|fork| &mut Rc::make_mut(fork).kind) {
        Some(Kind::Fork { shift, ways }) => link_for(&mut ways[digit(key, *shift)], key),
        _ => unreachable!("only a fork has a shift"),
    }
}

fn intersect<V>(
    first: &Link<V>,
    second: &Link<V>,
    nodes_visited: &mut u64,
    combine: &impl Fn(&V, &V) -> V,
) -> Link<V> {
    let (own, theirs) = (first.as_ref()?, second.as_ref()?);
    if Rc::ptr_eq(own, theirs) {
        return first.clone();
    }
    *nodes_visited += 1;
    if own.parts_from(theirs.key).is_some() && theirs.parts_from(own.key).is_some() {
        return None;
    }
    let mut of = |first, second| intersect(first, second, nodes_visited, combine);
    match (&own.kind, &theirs.kind) {
        (Kind::Entry(a), Kind::Entry(b)) => node(own.key, Kind::Entry(combine(a, b))),
        (Kind::Fork { shift, ways: a }, Kind::Fork { ways: b, .. })
            if own.shift() == theirs.shift() =>
        {
            let ways = std::array::from_fn(|way| of(&a[way], &b[way]));
            if ways.iter().all(Option::is_none) {
                return None;
            }
            let shift = *shift;
            node(own.key, Kind::Fork { shift, ways })
        }
        (Kind::Fork { shift, ways }, _) if own.shift() > theirs.shift() => {
            of(&ways[digit(theirs.key, *shift)], second)
        }
        (_, Kind::Fork { shift, ways }) => of(first, &ways[digit(own.key, *shift)]),
        (Kind::Fork { .. }, Kind::Entry(_)) => unreachable!("a fork's shift is the greater"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    const KEYS: usize = 600;

    /// A value to insert, or none to remove the key.
    type Changes = Vec<(usize, Option<u8>)>;
    type Both = (SharedMap<u8>, BTreeMap<usize, u8>);

    fn changes() -> impl Strategy<Value = Changes> {
        prop::collection::vec((0..KEYS, any::<Option<u8>>()), 0..300)
    }

    fn changed((mut shared, mut plain): Both, changes: Changes) -> Both {
        for (key, value) in changes {
            if let Some(value) = value {
                shared.insert(key, value);
                plain.insert(key, value);
            } else {
                shared.remove(key);
                plain.remove(&key);
            }
        }
        (shared, plain)
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn copies_change_apart_and_intersect_as_plain_maps_do(
            (before, left, right) in (changes(), changes(), changes()),
        ) {
            let base = changed(Both::default(), before);
            let left = changed(base.clone(), left);
            let right = changed(base.clone(), right);
            let common = left.0.intersection(&right.0, &mut 0, |a, b| *a.max(b));
            for key in 0..KEYS {
                for (shared, plain) in [&base, &left, &right] {
                    prop_assert_eq!(shared.get(key), plain.get(&key));
                }
                let expected = left.1.get(&key).zip(right.1.get(&key));
                prop_assert_eq!(common.get(key), expected.map(|(a, b)| a.max(b)));
            }
        }
    }
}
