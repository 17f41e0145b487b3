//! The work-items of a launch, and how they fall into groups.

use std::array::from_fn;

/// The sizes of a launch. A dimension that it does not use has size 1. No local size is 0, and the
/// work-items can be counted in a `u64`.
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

fn coordinates(number: u64, [width, height, _]: [u64; 3]) -> [u64; 3] {
    let row = number / width;
    [number % width, row % height, row / height]
}
