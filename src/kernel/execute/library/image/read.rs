//! Reads an image through a sampler: the nearest pixel, or a blend of those around the position.

use super::COMPONENTS;
use super::format::Registers;
use super::picture::{Picture, Pixel};
use super::sampler::{Coordinates, Neighbours, Sampler};
use crate::kernel::execute::group::{At, Group};
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::register::{Input, Register, Unset};
use crate::kernel::execute::word::{Word, low_bits};

/// One call, for work-items that pass the same image and sampler.
pub struct Reading<'r> {
    pub picture: Picture,
    pub sampler: Sampler,
    pub coordinates: Coordinates<'r>,
}

/// One component of a work-item's colour, as far as it is summed.
#[derive(Clone, Copy, Default)]
struct Blend {
    sum: f32,
    unset: Unset,
}

impl Reading<'_> {
    /// Writes a register for each component.
    pub fn read(
        &self,
        group: &mut Group,
        at: At,
        may_filter: bool,
        colour: &mut [Register],
    ) -> Result<(), Obstacle> {
        let Reading {
            picture,
            sampler,
            coordinates,
        } = self;
        coordinates.require_set(group, at, picture.coordinates());
        if may_filter && sampler.is_linear {
            return self.filter(group, at, colour);
        }
        let nearest = |lane| self.nearest(lane);
        picture.load(group, at, nearest, sampler.has_border(), colour)
    }

    /// Whole coordinates are never normalised.
    #[inline]
    fn nearest(&self, lane: usize) -> Pixel {
        let (sampler, coordinates) = (self.sampler, &self.coordinates);
        self.pixel(lane, |axis, size| {
            if coordinates.are_floats {
                sampler.nearest(coordinates.float(axis, lane), size)
            } else {
                sampler.bring_back(coordinates.whole(axis, lane), size)
            }
        })
    }

    /// `index` is given an axis and its size. Every sampler clamps the number of a layer.
    #[inline(always)]
    fn pixel(&self, lane: usize, index: impl Fn(usize, i64) -> i64) -> Pixel {
        let Picture {
            dimensions, sizes, ..
        } = self.picture;
        let mut pixel = [0; 3];
        for axis in 0..dimensions {
            pixel[axis] = index(axis, sizes[axis]);
        }
        if self.picture.is_array {
            let layer = self.coordinates.whole(dimensions, lane);
            pixel[dimensions] = layer.clamp(0, sizes[dimensions] - 1);
        }
        pixel
    }

    /// Sums the corners of the cell around each position. One with no weight is not read, so the
    /// centre of a pixel at the edge is no fault, and does not depend on its neighbours.
    fn filter(&self, group: &mut Group, at: At, colour: &mut [Register]) -> Result<(), Obstacle> {
        let dimensions = self.picture.dimensions;
        let axes: Vec<_> = (0..dimensions)
            .map(|axis| self.neighbours_along(axis, at.lanes))
            .collect();
        let mut blends = [(); COMPONENTS].map(|()| vec![Blend::default(); at.lanes.group_size()]);
        let mut loaded = Registers::default();
        for corner in 0..1usize << dimensions {
            let side = |axis: usize| (corner >> axis) & 1;
            let weight = |lane: usize| {
                let factors = (0..dimensions).map(|axis| axes[axis][lane].weights[side(axis)]);
                factors.product::<f32>()
            };
            let lanes = &at.lanes.filtered(|lane| weight(lane) != 0.0);
            if lanes.is_empty() {
                continue;
            }
            let pixel = |lane| self.pixel(lane, |axis, _| axes[axis][lane].indices[side(axis)]);
            let has_border = self.sampler.has_border();
            (self.picture).load(group, At { lanes, ..at }, pixel, has_border, &mut loaded)?;
            let components = loaded.each_ref().map(Register::read);
            for lane in lanes.iter() {
                let weight = weight(lane);
                for (blends, component) in blends.iter_mut().zip(components) {
                    blends[lane].add(weight, component, lane);
                }
            }
        }
        for (output, blends) in colour.iter_mut().zip(&blends) {
            Blend::write_all(blends, output);
        }
        Ok(())
    }

    /// By lane.
    fn neighbours_along(&self, axis: usize, lanes: &Lanes) -> Vec<Neighbours> {
        let size = self.picture.sizes[axis];
        let coordinates = (0..lanes.group_size()).map(|lane| self.coordinates.float(axis, lane));
        let neighbours = coordinates.map(|coordinate| self.sampler.neighbours(coordinate, size));
        neighbours.collect()
    }
}

impl Blend {
    fn add(&mut self, weight: f32, component: Input, lane: usize) {
        self.sum += weight * f32::from_word(component.get(lane));
        let unset = component.unset_at(lane);
        if unset.bits != 0 && self.unset.bits == 0 {
            let bits = low_bits(32);
            self.unset = Unset { bits, ..unset };
        }
    }

    /// `blends` has one for each lane.
    fn write_all(blends: &[Blend], output: &mut Register) {
        for (word, blend) in output.write_each(blends.len()).iter_mut().zip(blends) {
            *word = blend.sum.to_word();
        }
        for (lane, blend) in blends.iter().enumerate() {
            output.mark_unset(lane, blend.unset, blends.len());
        }
    }
}
