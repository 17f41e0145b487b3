//! An image as a step sees it: where its pixels lie, and how a group loads and stores them.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::COMPONENTS;
use super::format::{Format, Registers};
use super::sampler::Coordinates;
use crate::kernel::event::Direction;
use crate::kernel::execute::address::{ObjectId, advance};
use crate::kernel::execute::group::{At, Group};
use crate::kernel::execute::incident::{Fault, Obstacle};
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::memory::Access;
use crate::kernel::execute::plan::Home;
use crate::kernel::execute::register::{Column, Input, Register};
use crate::kernel::launch::{Argument, Image, ImageKind};

/// The indices of a pixel, in the order of a call's coordinates, with zeros after them.
pub type Pixel = [i64; 3];

pub struct Picture {
    object: ObjectId,
    format: Format,
    /// How many coordinates a sampler applies to.
    pub dimensions: usize,
    /// One more coordinate picks a layer.
    pub is_array: bool,
    /// In the order of the coordinates, and at least 1.
    pub sizes: [i64; 3],
    /// In bytes, for a step along each coordinate.
    pitches: [u64; 3],
}

/// Where the pixels of some work-items lie.
struct Located<'l> {
    /// By lane.
    addresses: Vec<u64>,
    inside: Cow<'l, Lanes>,
    outside: Option<Lanes>,
}

/// The argument that a handle stands for.
pub fn image_at(group: &Group, handle: u64) -> Result<Image, Obstacle> {
    let object = group.plan.object(ObjectId::at(handle));
    if let Some(Home::Argument(index)) = object.map(|object| &object.home)
        && let Some(Argument::Image(image)) = group.launch.arguments.get(*index)
    {
        return Ok(*image);
    }
    Err(Obstacle::UnknownIr("an image that is no argument".into()))
}

impl Picture {
    pub fn at(group: &Group, handle: u64) -> Result<Picture, Obstacle> {
        let image = image_at(group, handle)?;
        let (order, encoding) = (image.channel_order, image.channel_type);
        let format = Format::of(order, encoding).ok_or_else(|| {
            Obstacle::UnknownBuiltin(format!("an image of the format {order:#x}, {encoding:#x}"))
        })?;

        let row = (image.width, format.shape.bytes());
        let column = (image.height, image.row_pitch);
        let layers = (image.layers, image.slice_pitch);
        let none = (1, 0);
        let (dimensions, axes) = match image.kind {
            ImageKind::OneD | ImageKind::OneDBuffer => (1, [row, none, none]),
            ImageKind::OneDArray => (1, [row, layers, none]),
            ImageKind::TwoD => (2, [row, column, none]),
            ImageKind::TwoDArray => (2, [row, column, layers]),
            ImageKind::ThreeD => (3, [row, column, (image.depth, image.slice_pitch)]),
        };
        Ok(Picture {
            object: ObjectId::at(handle),
            format,
            dimensions,
            is_array: matches!(image.kind, ImageKind::OneDArray | ImageKind::TwoDArray),
            sizes: axes.map(|(size, _)| (size as i64).max(1)),
            pitches: axes.map(|(_, pitch)| pitch),
        })
    }

    /// How many of a call's coordinates mean something.
    pub fn coordinates(&self) -> usize {
        self.dimensions + usize::from(self.is_array)
    }

    /// Gives each work-item the colour of its pixel. One outside has the border's, and is a fault
    /// unless the sampler `has_border`.
    pub fn load(
        &self,
        group: &mut Group,
        at: At,
        pixel_of: impl Fn(usize) -> Pixel,
        has_border: bool,
        colour: &mut [Register],
    ) -> Result<(), Obstacle> {
        let located = self.locate(at.lanes, &pixel_of);
        if located.inside.is_empty() {
            colour.iter_mut().for_each(|output| output.write_same(0));
        } else {
            self.load_inside(group, self.access(&located, at), colour)?;
        }
        let Some(lanes) = &located.outside else {
            return Ok(());
        };
        for (output, word) in colour.iter_mut().zip(self.format.border) {
            output.copy_lanes(Input::constant(word), lanes);
        }
        if !has_border {
            self.report(group, At { lanes, ..at }, Direction::Read, pixel_of);
        }
        Ok(())
    }

    /// A colour that would go outside is dropped.
    pub fn write(
        &self,
        group: &mut Group,
        at: At,
        coordinates: Coordinates,
        colour: &[Input],
    ) -> Result<(), Obstacle> {
        let count = self.coordinates();
        coordinates.require_set(group, at, count);
        let pixel_of = |lane| {
            let mut pixel = [0; 3];
            for (axis, index) in pixel[..count].iter_mut().enumerate() {
                *index = coordinates.whole(axis, lane);
            }
            pixel
        };
        let located = self.locate(at.lanes, pixel_of);
        if let Some(lanes) = &located.outside {
            self.report(group, At { lanes, ..at }, Direction::Write, pixel_of);
        }
        if located.inside.is_empty() {
            return Ok(());
        }
        let (access, shape) = (self.access(&located, at), self.format.shape);
        let (memory, incidents) = (&mut group.memory, &mut group.incidents);
        if self.format.is_plain() {
            return memory.store(access, shape, colour, incidents);
        }
        let pixel = self.format.encode(colour, access.lanes);
        let elements: SmallVec<[Input; COMPONENTS]> = pixel.iter().map(Register::read).collect();
        memory.store(access, shape, &elements, incidents)
    }

    fn load_inside(
        &self,
        group: &mut Group,
        access: Access,
        colour: &mut [Register],
    ) -> Result<(), Obstacle> {
        let (memory, incidents) = (&mut group.memory, &mut group.incidents);
        let shape = self.format.shape;
        if self.format.is_plain() {
            return memory.load(access, shape, colour, incidents);
        }
        let mut pixel = Registers::default();
        memory.load(access, shape, &mut pixel[..shape.count.into()], incidents)?;
        self.format.decode(&pixel, access.lanes, colour);
        Ok(())
    }

    fn locate<'l>(&self, lanes: &'l Lanes, pixel_of: impl Fn(usize) -> Pixel) -> Located<'l> {
        const OUTSIDE: u64 = 0;

        let mut addresses = vec![OUTSIDE; lanes.group_size()];
        let mut are_all_inside = true;
        for lane in lanes.iter() {
            match self.address_of(pixel_of(lane)) {
                Some(address) => addresses[lane] = address,
                None => are_all_inside = false,
            }
        }
        let (inside, outside) = if are_all_inside {
            (Cow::Borrowed(lanes), None)
        } else {
            let (inside, outside) = lanes.parted(|lane| addresses[lane] != OUTSIDE);
            (Cow::Owned(inside), Some(outside))
        };
        Located {
            addresses,
            inside,
            outside,
        }
    }

    #[inline(always)]
    fn address_of(&self, pixel: Pixel) -> Option<u64> {
        let mut offset = 0u64;
        for (axis, index) in pixel.into_iter().enumerate() {
            if !(0..self.sizes[axis]).contains(&index) {
                return None;
            }
            offset = offset.wrapping_add((index as u64).wrapping_mul(self.pitches[axis]));
        }
        Some(advance(self.object.start(), offset))
    }

    fn access<'a>(&self, located: &'a Located, at: At) -> Access<'a> {
        Access {
            addresses: Column::Each(&located.addresses),
            lanes: &located.inside,
            place: at.place,
            size: self.format.shape.bytes(),
            align: self.format.shape.align,
        }
    }

    fn report(
        &self,
        group: &mut Group,
        outside: At,
        direction: Direction,
        pixel_of: impl Fn(usize) -> Pixel,
    ) {
        let (first, count) = (outside.lanes.first(), outside.lanes.count());
        let fault = Fault::OutsideImage {
            object: self.object,
            direction,
            coordinates: pixel_of(first),
        };
        group.incidents.record(outside.place, first, count, fault);
    }
}
