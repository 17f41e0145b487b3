//! The table of image formats, which clscope adds to clinfo's layouts after a device's rows:
//!
//! ```text
//!   Image formats                   2 groups
//!     Image types                   2D, 3D
//!     Access                        read-only, write-only, read-write
//!     Formats                       3
//!       CL_UNORM_INT8               CL_RGBA  CL_BGRA
//!       CL_FLOAT                    CL_RGBA
//!     Image types                   2D
//!     Access                        read-only
//!     Formats                       1
//!       CL_FLOAT                    CL_DEPTH
//! ```
//!
//! The formats of one type and access are those of every group that names both. The counts let a
//! reader tell that a pasted table is whole.

use crate::opencl::images::{Access, ImageType};
use crate::text::units::counted;

/// The words and the form of the table in one layout.
pub struct Vocabulary {
    pub heading: &'static str,
    pub image_types: &'static str,
    pub accesses: &'static str,
    pub formats: &'static str,
    pub image_type: fn(ImageType) -> &'static str,
    pub access: fn(Access) -> &'static str,
    pub between_names: &'static str,
    /// The heading's value, for this number of groups.
    pub group_count: fn(usize) -> String,
    /// One level of it, before a label.
    pub indent: &'static str,
    /// Whether each channel order stands in a column of its own.
    pub has_columns: bool,
}

pub const HUMAN: Vocabulary = Vocabulary {
    heading: "Image formats",
    image_types: "Image types",
    accesses: "Access",
    formats: "Formats",
    image_type: ImageType::label,
    access: Access::label,
    between_names: ", ",
    group_count: |count| counted(count, "group"),
    indent: "  ",
    has_columns: true,
};

pub const RAW: Vocabulary = Vocabulary {
    heading: "#IMAGE_FORMAT_GROUPS",
    image_types: "CL_MEM_TYPE",
    accesses: "CL_MEM_FLAGS",
    formats: "#IMAGE_FORMATS",
    image_type: ImageType::symbol,
    access: Access::symbol,
    between_names: " | ",
    group_count: |count| count.to_string(),
    indent: "",
    has_columns: false,
};

/// The member of a device in clinfo's JSON. Its value is as in a snapshot.
pub const JSON_KEY: &str = "image_formats";

/// Stands before a channel type in hex, to tell it from a channel order.
pub const UNNAMED_TYPE: &str = "type";
