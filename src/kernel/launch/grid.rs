//! The work-items of a launch, and how they fall into groups.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};

use crate::kernel::execute::MAX_LANES;
use crate::text::joined;
use crate::text::units::counted;

/// Drivers seldom choose larger groups by themselves.
const USUAL_GROUP_SIZE: u64 = 256;
/// What most GPUs allow along the third dimension.
const USUAL_GROUP_DEPTH: u64 = 64;

/// The sizes of a launch. A dimension that it does not use has size 1. No local size is 0, a
/// group has at most `MAX_LANES` work-items, and all of them can be counted in a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: [u64; 3],
}

/// One work-group of a grid. Its work-items are numbered with the first dimension running fastest,
/// and such a number is called a *lane*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroupShape {
    /// Groups are numbered as lanes are.
    pub number: u64,
    pub id: [u64; 3],
    /// Below the grid's local size at an edge where that does not divide the global size.
    pub size: [u64; 3],
    /// The global id of its first work-item.
    pub corner: [u64; 3],
}

impl Grid {
    /// Takes one number for each dimension, or no offset at all. Fails for sizes that cannot be
    /// executed.
    pub fn new(offset: &[u64], global: &[u64], local: &[u64]) -> Result<Grid> {
        let dimensions = global.len();
        let has = counted(dimensions, "dimension");
        ensure!(
            (1..=3).contains(&dimensions),
            "the global size has {has}, and a launch has 1 to 3"
        );
        ensure!(
            local.len() == dimensions,
            "the global size has {has}, but the local size has {}",
            local.len()
        );
        ensure!(
            offset.is_empty() || offset.len() == dimensions,
            "the global size has {has}, but the offset has {}",
            offset.len()
        );
        ensure!(!global.contains(&0), "the global size holds a 0");
        ensure!(!local.contains(&0), "the local size holds a 0");
        product(global).with_context(|| {
            let sizes = spelt(global);
            format!("the global size {sizes} makes more work-items than 64 bits can count")
        })?;
        ensure!(
            product(local).is_some_and(|lanes| lanes <= MAX_LANES as u64),
            "the local size {} is over the {MAX_LANES} work-items that a group may have",
            spelt(local)
        );
        let mut ends = offset.iter().zip(global);
        ensure!(
            ends.all(|(offset, size)| offset.checked_add(*size).is_some()),
            "the offset and the global size add up to more than 64 bits hold"
        );

        let padded = |sizes: &[u64], rest| from_fn(|axis| *sizes.get(axis).unwrap_or(&rest));
        Ok(Grid {
            dimensions: dimensions as u32,
            offset: padded(offset, 0),
            global: padded(global, 1),
            local: padded(local, 1),
        })
    }

    /// Those of the three numbers that belong to the launch's dimensions.
    pub fn used<'n>(&self, numbers: &'n [u64; 3]) -> &'n [u64] {
        &numbers[..self.dimensions as usize]
    }

    /// All groups have the same size.
    pub fn is_uniform(&self) -> bool {
        (0..3).all(|axis| self.global[axis].is_multiple_of(self.local[axis]))
    }

    pub fn work_items(&self) -> u64 {
        self.global.iter().product()
    }

    /// The number of groups in each dimension.
    pub fn groups_along(&self) -> [u64; 3] {
        from_fn(|axis| self.global[axis].div_ceil(self.local[axis]))
    }

    pub fn groups(&self) -> u64 {
        self.groups_along().iter().product()
    }

    /// `number` is below `groups()`.
    pub fn group(&self, number: u64) -> GroupShape {
        let id = coordinates(number, self.groups_along());
        let start: [u64; 3] = from_fn(|axis| id[axis] * self.local[axis]);
        GroupShape {
            number,
            id,
            size: from_fn(|axis| self.local[axis].min(self.global[axis] - start[axis])),
            corner: from_fn(|axis| start[axis].wrapping_add(self.offset[axis])),
        }
    }
}

impl GroupShape {
    pub fn lanes(&self) -> usize {
        self.size.iter().product::<u64>() as usize
    }

    pub fn local_id(&self, lane: usize) -> [u64; 3] {
        coordinates(lane as u64, self.size)
    }

    pub fn global_id(&self, lane: usize) -> [u64; 3] {
        let local = self.local_id(lane);
        from_fn(|axis| self.corner[axis].wrapping_add(local[axis]))
    }
}

/// A local size that a driver might choose where the program leaves that to it. It divides the
/// global size, and makes groups of at most `most_work_items`.
pub fn choose_local_size(global: &[u64], most_work_items: u64) -> Vec<u64> {
    let room = most_work_items.clamp(1, USUAL_GROUP_SIZE);
    // Tiles come first, since they show more faults than rows do. Then they grow to fill the room.
    let tile_edge = if global.len() < 3 { 16 } else { 8 };
    let mut local = vec![1; global.len()];
    for longest in [[tile_edge; 3], [room, room, USUAL_GROUP_DEPTH]] {
        for (axis, (size, longest)) in global.iter().zip(longest).enumerate() {
            let others = local.iter().product::<u64>() / local[axis];
            let mut edges = (1..=longest.min(room / others)).rev();
            local[axis] = edges.find(|edge| size.is_multiple_of(*edge)).unwrap_or(1);
        }
    }
    local
}

/// `16 x 8`
pub fn spelt(sizes: &[u64]) -> String {
    joined(sizes, " x ")
}

/// Absent if it overflows.
pub(super) fn product(sizes: &[u64]) -> Option<u64> {
    (sizes.iter()).try_fold(1u64, |product, size| product.checked_mul(*size))
}

fn coordinates(number: u64, [width, height, _]: [u64; 3]) -> [u64; 3] {
    let row = number / width;
    [number % width, row % height, row / height]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_local_size_divides_the_global_size_and_fits_the_device() {
        assert_eq!(choose_local_size(&[1 << 20], 1024), [256]);
        assert_eq!(choose_local_size(&[1000], 1024), [250]);
        assert_eq!(choose_local_size(&[1000], 64), [50]);
        assert_eq!(choose_local_size(&[1009], 1024), [1]);
        assert_eq!(choose_local_size(&[640, 480], 1024), [16, 16]);
        assert_eq!(choose_local_size(&[1024, 1], 1024), [256, 1]);
        assert_eq!(choose_local_size(&[64, 64, 64], 1024), [8, 8, 4]);
        assert_eq!(choose_local_size(&[1, 1, 512], 1024), [1, 1, 64]);
        assert_eq!(choose_local_size(&[8, 8], 0), [1, 1]);
    }
}
