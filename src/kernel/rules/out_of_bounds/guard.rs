//! Looks for a test of the global ids against the kernel's arguments that would keep an access
//! inside its object, and would leave none of the object out.

use crate::kernel::event::{IdFormula, NamedValue, Occasion};

/// More arguments than these are not tried as the limit of one dimension.
const MAX_CANDIDATES: usize = 16;

/// `global id + shift < bound`, in one dimension.
#[derive(Clone, Copy)]
pub struct Limit<'o> {
    pub axis: usize,
    pub shift: i64,
    pub bound: &'o NamedValue,
}

/// An access whose offset rises with the global ids.
pub struct Sweep<'o> {
    occasion: &'o Occasion<'o>,
    /// In bytes for each step of an id.
    pub strides: [i64; 3],
    /// The offset for the ids 0.
    pub start: i64,
    size: i64,
}

impl<'o> Sweep<'o> {
    pub fn of(formula: IdFormula, size: i64, occasion: &'o Occasion<'o>) -> Option<Sweep<'o>> {
        let strides = formula.local;
        if !formula.is_of_global_ids(&occasion.grid) || strides.iter().any(|it| *it < 0) {
            return None;
        }
        let mut start = formula.constant;
        for (stride, first_id) in strides.into_iter().zip(occasion.grid.offset) {
            start = start.checked_sub(stride.checked_mul(first_id.try_into().ok()?)?)?;
        }
        Some(Sweep {
            occasion,
            strides,
            start,
            size,
        })
    }

    /// The dimensions that the offset depends on.
    pub fn axes(&self) -> Vec<usize> {
        (0..3).filter(|axis| self.strides[*axis] > 0).collect()
    }

    /// The limits with which the last access comes closest to the end of `room`. Of those that are
    /// as good, the ones that name no argument twice are taken.
    pub fn limits_for(&self, room: i64) -> Option<Vec<Limit<'o>>> {
        let mut choices = vec![Vec::new()];
        for axis in self.axes() {
            let without = choices.clone();
            let candidates = self.candidates(axis);
            for limits in without {
                let with = |limit: &Limit<'o>| [&limits[..], &[*limit]].concat();
                choices.extend(candidates.iter().map(with));
            }
        }
        let ranked = choices.into_iter().filter_map(|limits| {
            let slack = room.checked_sub(self.end_with(&limits)?)?;
            let least_stride = limits.iter().map(|it| self.strides[it.axis]).min()?;
            let repeats = limits.windows(2).any(|it| it[0].bound == it[1].bound);
            let fits = (0..least_stride).contains(&slack);
            fits.then_some(((slack, repeats), limits))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, it)| it)
    }

    /// Those that the kernel tests on the way come first.
    fn candidates(&self, axis: usize) -> Vec<Limit<'o>> {
        let Occasion { causes, kernel, .. } = self.occasion;
        let mut shifts = vec![0];
        // Where an argument moves the index, the number would hold only for this launch.
        if self.axes().len() == 1 && causes.address.is_empty() && self.start >= self.strides[axis] {
            shifts.push(self.start / self.strides[axis]);
        }
        let bounds = causes.path.iter().chain(&kernel.scalars);
        let mut limits = Vec::new();
        for bound in bounds.chain(&causes.address) {
            let of_bound = shifts.iter().map(|&shift| Limit { axis, shift, bound });
            limits.extend(of_bound.filter(|limit| self.is_likely(limit)));
        }
        limits.truncate(MAX_CANDIDATES);
        limits
    }

    /// Not if it would turn away work-items that seem to be launched on purpose: one that only
    /// lacks a neighbour, or whole groups of a size that another argument gives.
    fn is_likely(&self, limit: &Limit) -> bool {
        let Occasion {
            causes,
            kernel,
            grid,
            ..
        } = self.occasion;
        if limit.shift > 0 {
            return causes.path.contains(limit.bound) && self.cuts_launch(limit);
        }
        let (global, local) = (grid.global[limit.axis], grid.local[limit.axis]);
        let is_global_size = |it: &NamedValue| it.integer() == i64::try_from(global).ok();
        let drops_groups = |ids: i64| global.saturating_sub(ids as u64) >= local;
        let is_meant = self.axes().len() > 1
            && kernel.scalars.iter().any(is_global_size)
            && limit.ids_below().is_some_and(drops_groups);
        self.cuts_launch(limit) && !is_meant
    }

    /// Whether some work-items pass it, and some do not.
    fn cuts_launch(&self, limit: &Limit) -> bool {
        let passing = limit.ids_below().and_then(|it| u64::try_from(it).ok());
        let first = self.occasion.grid.offset[limit.axis];
        passing.is_some_and(|passing| first < passing && passing < self.ids_below(limit.axis))
    }

    fn ids_below(&self, axis: usize) -> u64 {
        let grid = &self.occasion.grid;
        grid.offset[axis].saturating_add(grid.global[axis])
    }

    /// Where the last access would end.
    fn end_with(&self, limits: &[Limit]) -> Option<i64> {
        let mut end = self.start.checked_add(self.size)?;
        for axis in self.axes() {
            let ids = match limits.iter().find(|limit| limit.axis == axis) {
                Some(limit) => limit.ids_below()?,
                None => self.ids_below(axis).try_into().ok()?,
            };
            end = end.checked_add(self.strides[axis].checked_mul(ids - 1)?)?;
        }
        Some(end)
    }
}

impl Limit<'_> {
    fn ids_below(&self) -> Option<i64> {
        self.bound.integer()?.checked_sub(self.shift)
    }
}
