//! Image formats, and the two things on which a device's list of them depends: the type of image,
//! and the access that kernels have to it.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Version;
use crate::calls::constants::*;
use crate::calls::image_formats::{self, order_named, type_named};
use crate::text::joined;

/// A channel order and a channel type. It is shown and stored as `CL_RGBA CL_FLOAT`, with a number
/// in hex where Khronos has no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ImageFormat(pub image_formats::ImageFormat);

/// A type of image, as OpenCL C names it between `image` and `_t`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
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
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ImageUse {
    pub image_type: ImageType,
    pub access: Access,
}

/// The uses that have something in common: each of the types, with each of the accesses.
pub struct SharedUses<T> {
    pub image_types: Vec<ImageType>,
    pub accesses: Vec<Access>,
    pub value: T,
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

    pub fn symbol(self) -> &'static str {
        match self {
            ImageType::OneD => "CL_MEM_OBJECT_IMAGE1D",
            ImageType::OneDBuffer => "CL_MEM_OBJECT_IMAGE1D_BUFFER",
            ImageType::OneDArray => "CL_MEM_OBJECT_IMAGE1D_ARRAY",
            ImageType::TwoD => "CL_MEM_OBJECT_IMAGE2D",
            ImageType::TwoDArray => "CL_MEM_OBJECT_IMAGE2D_ARRAY",
            ImageType::ThreeD => "CL_MEM_OBJECT_IMAGE3D",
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

    pub fn symbol(self) -> &'static str {
        match self {
            Access::ReadOnly => "CL_MEM_READ_ONLY",
            Access::WriteOnly => "CL_MEM_WRITE_ONLY",
            Access::ReadWrite => "CL_MEM_READ_WRITE",
            Access::KernelReadAndWrite => "CL_MEM_KERNEL_READ_AND_WRITE",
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

impl<T: PartialEq> SharedUses<T> {
    /// Groups the uses whose values are equal: first a type's accesses, and then the types.
    pub fn among(values: impl IntoIterator<Item = (ImageUse, T)>) -> Vec<SharedUses<T>> {
        let mut of_one_type: Vec<SharedUses<T>> = Vec::new();
        for (ImageUse { image_type, access }, value) in values {
            let mut groups = of_one_type.iter_mut();
            match groups.find(|group| group.image_types == [image_type] && group.value == value) {
                Some(group) => group.accesses.push(access),
                None => of_one_type.push(SharedUses {
                    image_types: vec![image_type],
                    accesses: vec![access],
                    value,
                }),
            }
        }
        let mut merged: Vec<SharedUses<T>> = Vec::new();
        for next in of_one_type {
            let mut groups = merged.iter_mut();
            match groups.find(|group| group.accesses == next.accesses && group.value == next.value)
            {
                Some(group) => group.image_types.extend(next.image_types),
                None => merged.push(next),
            }
        }
        merged
    }

    pub fn uses(&self) -> impl Iterator<Item = ImageUse> {
        self.image_types.iter().flat_map(|&image_type| {
            let accesses = self.accesses.iter();
            accesses.map(move |&access| ImageUse { image_type, access })
        })
    }
}

/// Which of `all` these are, as in `read-only 2D, 3D; write-only 2D`. Types or accesses are not
/// named where it is all of them, so that `None` is every use.
pub fn describe_uses(uses: &BTreeSet<ImageUse>, all: &BTreeSet<ImageUse>) -> Option<String> {
    if uses == all {
        return None;
    }
    let image_types: BTreeSet<_> = all.iter().map(|one| one.image_type).collect();
    let accesses: BTreeSet<_> = all.iter().map(|one| one.access).collect();
    let describe = |shared: SharedUses<()>| {
        let named_types = joined(shared.image_types.iter().map(|one| one.label()), ", ");
        let named_accesses = joined(shared.accesses.iter().map(|one| one.label()), ", ");
        if shared.image_types.len() == image_types.len() {
            named_accesses
        } else if shared.accesses.len() == accesses.len() {
            named_types
        } else {
            format!("{named_accesses} {named_types}")
        }
    };
    let groups = SharedUses::among(uses.iter().map(|one| (*one, ())));
    Some(joined(groups.into_iter().map(describe), "; "))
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
