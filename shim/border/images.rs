//! The arguments of the functions that make images and list their formats.

use super::input::{ImageShape, List};
use super::output::ListOut;
use super::{Arguments, Invocation, kinds};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::calls::image_formats::ImageFormat;

/// A `cl_image_desc` has a type, six sizes, two `cl_uint`s and a memory object.
const DESCRIPTION_WORDS: usize = 8 + size_of::<[u32; 2]>() / size_of::<usize>();

/// A whole `cl_image_desc`.
#[derive(Clone, Copy)]
pub struct ImageDescription(pub [usize; DESCRIPTION_WORDS]);

impl ImageDescription {
    /// The buffer or the image that it is made from. For other images it may be anything.
    pub fn parent(self) -> usize {
        self.0[DESCRIPTION_WORDS - 1]
    }

    pub fn set_parent(&mut self, parent: usize) {
        self.0[DESCRIPTION_WORDS - 1] = parent;
    }
}

/// One extent of an image.
#[derive(Clone, Copy)]
pub struct Side {
    pub name: &'static str,
    pub length: usize,
    /// The query that gives a device's limit for it.
    pub limit: u32,
}

impl ImageShape {
    /// `None` for a type that is no image's.
    pub fn sides(self) -> Option<Vec<Side>> {
        let side = |name, length| {
            move |limit| Side {
                name,
                length,
                limit,
            }
        };
        let (width, height) = (side("width", self.width), side("height", self.height));
        let depth = side("depth", self.depth)(CL_DEVICE_IMAGE3D_MAX_DEPTH);
        let layers = side("number of layers", self.array_size)(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
        let flat_width = width(CL_DEVICE_IMAGE2D_MAX_WIDTH);
        let flat_height = height(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
        Some(match self.image_type {
            CL_MEM_OBJECT_IMAGE1D => vec![flat_width],
            CL_MEM_OBJECT_IMAGE1D_ARRAY => vec![flat_width, layers],
            CL_MEM_OBJECT_IMAGE1D_BUFFER => vec![width(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)],
            CL_MEM_OBJECT_IMAGE2D => vec![flat_width, flat_height],
            CL_MEM_OBJECT_IMAGE2D_ARRAY => vec![flat_width, flat_height, layers],
            CL_MEM_OBJECT_IMAGE3D => vec![
                width(CL_DEVICE_IMAGE3D_MAX_WIDTH),
                height(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                depth,
            ],
            _ => return None,
        })
    }
}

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

    pub fn image_description(self) -> Option<ImageDescription> {
        let address = self.words()[self.signature().position_of(Kind::ImageDescription)?];
        // SAFETY: it is null, or holds a `cl_image_desc`.
        unsafe { List::new(address as usize, 1) }.iter().next()
    }

    /// That image's channel order and channel type.
    pub fn image_format(self) -> Option<ImageFormat> {
        let mut numbers = self.first::<kinds::Format>()?.iter();
        Some([numbers.next()?, numbers.next()?])
    }

    /// Where `clGetSupportedImageFormats` is to write its list.
    pub fn format_places(self) -> Option<ListOut<'a, ImageFormat>> {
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
