//! The order in which a launch's groups are executed, so that any first few are a good sample.
//!
//! Overruns show at the borders of a grid, and races between groups mostly in neighbours. So those
//! come first, and the rest follow evenly spread, in other places with each launch of a kernel.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::schedule::Sample;
use crate::kernel::launch::Grid;

/// A sample has room for so many groups, however large they are.
const LEAST_LIMIT: u64 = 64;

/// The numbers of the groups that may be executed. Where all are, their own order keeps memory close.
pub fn order(grid: &Grid, sample: Option<Sample>) -> Box<dyn Iterator<Item = u64> + Send> {
    let Some(Sample { share, turn }) = sample else {
        return Box::new(0..grid.groups());
    };
    let group_size: u64 = grid.local.iter().product();
    let limit = (share.work_items / group_size.max(1)).max(LEAST_LIMIT);
    Box::new(most_telling_first(grid, turn).take(limit as usize))
}

fn most_telling_first(grid: &Grid, turn: u64) -> impl Iterator<Item = u64> + Send + use<> {
    let mut taken = HashSet::new();
    let mut first = landmarks(grid);
    first.retain(|group| taken.insert(*group));
    let rest = spread(grid.groups(), turn).filter(move |group| !taken.contains(group));
    first.into_iter().chain(rest)
}

/// The groups at which faults are likeliest. Some may be named twice.
fn landmarks(grid: &Grid) -> Vec<u64> {
    if grid.groups() == 0 {
        return Vec::new();
    }
    let along = grid.groups_along();
    let first = [0; 3];
    let last = along.map(|groups| groups - 1);
    let middle = along.map(|groups| groups / 2);

    let mut ids = vec![first, last];
    ids.extend(neighbours(first, last));
    ids.extend(neighbours(last, last));
    ids.extend(combinations(&[first, last]));
    ids.push(middle);
    ids.extend(neighbours(middle, last));
    // These add the middle of each edge and face.
    ids.extend(combinations(&[first, middle, last]));

    let number = |[x, y, z]: [u64; 3]| (z * along[1] + y) * along[0] + x;
    // An index that is masked or cut short makes such groups meet the first.
    let powers_of_two = (0..u64::BITS).map(|exponent| 1 << exponent);
    let powers_of_two = powers_of_two.take_while(|group| *group < grid.groups());
    ids.into_iter().map(number).chain(powers_of_two).collect()
}

/// One group beside this one in each dimension, within a grid that ends at `last`.
fn neighbours(id: [u64; 3], last: [u64; 3]) -> [[u64; 3]; 3] {
    std::array::from_fn(|axis| {
        let mut neighbour = id;
        neighbour[axis] = if id[axis] < last[axis] {
            id[axis] + 1
        } else {
            id[axis].saturating_sub(1)
        };
        neighbour
    })
}

/// Every id that takes each of its coordinates from one of these.
fn combinations(ids: &[[u64; 3]]) -> Vec<[u64; 3]> {
    let mut all = Vec::new();
    for [_, _, z] in ids {
        for [_, y, _] in ids {
            all.extend(ids.iter().map(|[x, _, _]| [*x, *y, *z]));
        }
    }
    all
}

/// Every number below `groups` once, in pairs of neighbours that lie far from the pairs before.
fn spread(groups: u64, turn: u64) -> impl Iterator<Item = u64> + Send {
    /// Steps of this part of a circle leave the most even gaps.
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let circle = groups.div_ceil(2).next_power_of_two();
    let part = GOLDEN_RATIO.checked_shr(u64::BITS - circle.ilog2());
    // An odd step visits every place of a circle whose length is a power of two.
    let step = part.unwrap_or(0) | 1;
    let start = BuildHasherDefault::<DefaultHasher>::new().hash_one(turn);
    let pairs = (0..circle).map(move |count| start.wrapping_add(count.wrapping_mul(step)) % circle);
    pairs
        .flat_map(|pair| [2 * pair, 2 * pair + 1])
        .filter(move |group| *group < groups)
}

#[cfg(test)]
mod tests {
    use super::super::schedule::Share;
    use super::*;

    fn grid(groups: [u64; 3]) -> Grid {
        Grid {
            dimensions: 3,
            offset: [0; 3],
            global: groups,
            local: [1; 3],
        }
    }

    fn first_ids(groups: [u64; 3], count: usize) -> Vec<[u64; 3]> {
        let grid = grid(groups);
        let numbers = most_telling_first(&grid, 0).take(count);
        numbers.map(|number| grid.group(number).id).collect()
    }

    #[test]
    fn every_group_comes_once() {
        for width in 0..40 {
            for [height, depth] in [[1, 1], [2, 1], [7, 1], [3, 5]] {
                let grid = grid([width, height, depth]);
                let mut order: Vec<u64> = most_telling_first(&grid, width).collect();
                order.sort();
                assert_eq!(order, Vec::from_iter(0..grid.groups()), "{grid:?}");
            }
        }
    }

    #[test]
    fn the_ends_their_neighbours_and_the_corners_come_first() {
        let expected = [
            [0, 0, 0],
            [99, 49, 0],
            [1, 0, 0],
            [0, 1, 0],
            [98, 49, 0],
            [99, 48, 0],
            [99, 0, 0],
            [0, 49, 0],
        ];
        assert_eq!(first_ids([100, 50, 1], 8), expected);
    }

    #[test]
    fn a_small_sample_reaches_every_part_of_a_large_launch() {
        let ids = first_ids([1_000_000, 1, 1], 96);
        let parts: HashSet<u64> = ids.iter().map(|[x, _, _]| x / 62_500).collect();
        assert_eq!(parts.len(), 16);
    }

    #[test]
    fn a_sample_is_bounded_and_each_launch_has_another() {
        let share = Share {
            steps: u64::MAX,
            work_items: 200,
        };
        let grid = grid([1_000_000, 1, 1]);
        let [first, second]: [HashSet<u64>; 2] =
            [0, 1].map(|turn| order(&grid, Some(Sample { share, turn })).collect());
        assert_eq!([first.len(), second.len()], [200, 200]);
        assert!(second.contains(&999_999));
        assert!(second.difference(&first).count() > 150);
    }

    #[test]
    fn the_largest_grid_is_sampled_at_once() {
        assert_eq!(first_ids([u64::MAX, 1, 1], 200).len(), 200);
    }
}
