//! Looks for a test of the global ids against the kernel's arguments that would keep an access
//! inside its object, and would leave none of the object out.

use crate::kernel::event::{IdFormula, NamedValue, Occasion};
use crate::text::pattern;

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
    /// as good, the ones that name no argument twice are taken, and then the least doubtful.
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
            let doubt: u8 = limits.iter().map(|limit| self.doubt(limit)).sum();
            fits.then_some(((slack, repeats, doubt), limits))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, it)| it)
    }

    /// The arguments that the kernel compares the id of one dimension with, on its way to the access.
    pub fn tested_bounds(&self, axis: usize) -> impl Iterator<Item = &'o NamedValue> + use<'o> {
        let tests = self.occasion.causes.id_tests.iter();
        tests.filter(move |it| it.axis == axis).map(|it| &it.bound)
    }

    /// Whether each work-item that passes the limits has bytes of its own.
    pub fn is_one_to_one(&self, limits: &[Limit]) -> bool {
        let mut axes = [0, 1, 2];
        axes.sort_by_key(|axis| self.strides[*axis]);
        let mut span = self.size;
        for axis in axes {
            let limit = limits.iter().find(|limit| limit.axis == axis);
            let ids = limit.and_then(Limit::ids_below);
            let steps = ids.unwrap_or(self.ids_below(axis) as i64).saturating_sub(1);
            if steps > 0 && self.strides[axis] < span {
                return false;
            }
            span = span.saturating_add(self.strides[axis].saturating_mul(steps));
        }
        true
    }

    /// Whether the kernel already compares that id with that argument.
    pub fn is_tested(&self, limit: &Limit) -> bool {
        self.tested_bounds(limit.axis).any(|it| it == limit.bound)
    }

    /// Another argument that would serve just as well as a limit's, and is none of the others'.
    pub fn rival_of(&self, limit: &Limit<'o>, all: &[Limit]) -> Option<&'o NamedValue> {
        self.occasion.kernel.scalars.iter().find(|&bound| {
            bound.integer() == limit.bound.integer()
                && all.iter().all(|it| it.bound != bound)
                && self.doubt(&Limit { bound, ..*limit }) == self.doubt(limit)
        })
    }

    /// Tells apart arguments of one value. One that the kernel has no other use for is most likely
    /// there for the guard, and after it one with the name of a count.
    fn doubt(&self, limit: &Limit) -> u8 {
        if self.is_tested(limit) {
            return 0;
        }
        let is_used = !self.occasion.kernel.unused.contains(limit.bound);
        let count = pattern!(r"(?i)^[nmwh]$|^n_|num|count|len|size|total|width|height|rows|cols");
        1 + 2 * u8::from(is_used) + u8::from(!count.is_match(&limit.bound.name))
    }

    /// Whether the kernel's own guard lets more work-items through than this limit would. Those have
    /// work to do, and to turn them away would only hide the fault.
    fn overrules_guard(&self, limit: &Limit) -> bool {
        let mut bounds = self.tested_bounds(limit.axis);
        !self.is_tested(limit) && bounds.any(|it| it.integer() > limit.bound.integer())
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
        if self.overrules_guard(limit) {
            return false;
        }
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
