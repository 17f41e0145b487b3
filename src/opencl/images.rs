//! Image formats, and the two things on which a device's list of them depends: the type of image,
//! and the access that kernels have to it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Version;
use crate::calls::constants::*;
use crate::calls::image_formats::{self, order_named, type_named};

/// A channel order and a channel type. It is shown and stored as `CL_RGBA CL_FLOAT`, with a number
/// in hex where Khronos has no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ImageFormat(pub [u32; 2]);

/// A type of image, as OpenCL C names it between `image` and `_t`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum ImageType {
    #[serde(rename = "1d")]
    OneD,
    #[serde(rename = "1d_buffer")]
    OneDBuffer,
    #[serde(rename = "1d_array")]
    OneDArray,
    #[serde(rename = "2d")]
    TwoD,
    #[serde(rename = "2d_array")]
    TwoDArray,
    #[serde(rename = "3d")]
    ThreeD,
}

/// What kernels may do with an image.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ImageAccess")]
pub enum Access {
    ReadOnly,
    WriteOnly,
    /// One kernel reads it, and another writes it.
    ReadWrite,
    /// The same kernel does both.
    KernelReadAndWrite,
}

/// What one list of formats is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImageUse {
    pub image_type: ImageType,
    pub access: Access,
}

impl ImageType {
    pub const ALL: [ImageType; 6] = [
        ImageType::OneD,
        ImageType::OneDBuffer,
        ImageType::OneDArray,
        ImageType::TwoD,
        ImageType::TwoDArray,
        ImageType::ThreeD,
    ];

    /// Its `cl_mem_object_type`.
    pub fn number(self) -> u32 {
        match self {
            ImageType::OneD => CL_MEM_OBJECT_IMAGE1D,
            ImageType::OneDBuffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
            ImageType::OneDArray => CL_MEM_OBJECT_IMAGE1D_ARRAY,
            ImageType::TwoD => CL_MEM_OBJECT_IMAGE2D,
            ImageType::TwoDArray => CL_MEM_OBJECT_IMAGE2D_ARRAY,
            ImageType::ThreeD => CL_MEM_OBJECT_IMAGE3D,
        }
    }

    /// For people.
    pub fn label(self) -> &'static str {
        match self {
            ImageType::OneD => "1D",
            ImageType::OneDBuffer => "1D buffer",
            ImageType::OneDArray => "1D array",
            ImageType::TwoD => "2D",
            ImageType::TwoDArray => "2D array",
            ImageType::ThreeD => "3D",
        }
    }

    fn since(self) -> Version {
        match self {
            ImageType::TwoD | ImageType::ThreeD => Version(1, 0),
            _ => Version(1, 2),
        }
    }
}

impl Access {
    pub const ALL: [Access; 4] = [
        Access::ReadOnly,
        Access::WriteOnly,
        Access::ReadWrite,
        Access::KernelReadAndWrite,
    ];

    /// Its bit of `cl_mem_flags`.
    pub fn flag(self) -> u64 {
        match self {
            Access::ReadOnly => CL_MEM_READ_ONLY,
            Access::WriteOnly => CL_MEM_WRITE_ONLY,
            Access::ReadWrite => CL_MEM_READ_WRITE,
            Access::KernelReadAndWrite => CL_MEM_KERNEL_READ_AND_WRITE,
        }
    }

    /// For people.
    pub fn label(self) -> &'static str {
        match self {
            Access::ReadOnly => "read-only",
            Access::WriteOnly => "write-only",
            Access::ReadWrite => "read-write",
            Access::KernelReadAndWrite => "kernel-read-and-write",
        }
    }

    fn since(self) -> Version {
        match self {
            Access::KernelReadAndWrite => Version(2, 0),
            _ => Version(1, 0),
        }
    }
}

impl ImageUse {
    /// Those that a device of this version has, the oldest first.
    pub fn all_in(version: Version) -> Vec<ImageUse> {
        let mut uses = Vec::new();
        for image_type in ImageType::ALL {
            uses.extend(Access::ALL.map(|access| ImageUse { image_type, access }));
        }
        uses.retain(|one| one.since() <= version);
        uses.sort_by_key(|one| one.since());
        uses
    }

    fn since(self) -> Version {
        self.image_type.since().max(self.access.since())
    }
}

impl fmt::Display for ImageUse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.access.label(), self.image_type.label())
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&image_formats::name(self.0))
    }
}

impl From<ImageFormat> for String {
    fn from(format: ImageFormat) -> String {
        format.to_string()
    }
}

impl TryFrom<String> for ImageFormat {
    type Error = String;

    fn try_from(text: String) -> Result<ImageFormat, String> {
        const SHOWN_CHARACTERS: usize = 60;
        let read = || {
            let (channel_order, channel_type) = text.trim().split_once(' ')?;
            Some([
                order_named(channel_order)?,
                type_named(channel_type.trim())?,
            ])
        };
        read().map(ImageFormat).ok_or_else(|| {
            let shown: String = text.chars().take(SHOWN_CHARACTERS).collect();
            format!("{shown:?} is no image format such as \"CL_RGBA CL_FLOAT\"")
        })
    }
}
