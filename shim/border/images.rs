//! The arguments of the calls that make images or list their formats, which differ in form from
//! one such call to the next.

use super::input::ImageShape;
use super::output::ListOut;
use super::{Arguments, Invocation, kinds};
use crate::calls::constants::{CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D};

impl<'a> Invocation<'a> {
    /// The type and the sides of the image that the call makes, if it gives them.
    pub fn image_shape(self) -> Option<ImageShape> {
        let shape = |image_type, width, height, depth| ImageShape {
            image_type,
            width,
            height,
            depth,
            array_size: 0,
        };
        match self.arguments() {
            Arguments::clCreateImage2D {
                image_width: width,
                image_height: height,
                ..
            } => Some(shape(CL_MEM_OBJECT_IMAGE2D, width, height, 0)),
            Arguments::clCreateImage3D {
                image_width: width,
                image_height: height,
                image_depth: depth,
                ..
            } => Some(shape(CL_MEM_OBJECT_IMAGE3D, width, height, depth)),
            _ => self.first::<kinds::ImageDescription>()?,
        }
    }

    /// That image's channel order and channel type.
    pub fn image_format(self) -> Option<[u32; 2]> {
        let mut numbers = self.first::<kinds::Format>()?.iter();
        Some([numbers.next()?, numbers.next()?])
    }

    /// Where `clGetSupportedImageFormats` is to write its list.
    pub fn format_places(self) -> Option<ListOut<'a, [u32; 2]>> {
        match self.arguments() {
            Arguments::clGetSupportedImageFormats {
                num_entries,
                image_formats,
                ..
            } => {
                // SAFETY: it is null, or has room for so many formats.
                Some(unsafe { ListOut::new(image_formats, num_entries as usize) })
            }
            _ => None,
        }
    }
}
