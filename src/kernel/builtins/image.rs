//! The functions whose first argument is an image.

use super::Scalar;

/// What a function does with its image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageFunction {
    /// Gives a colour whose components have this type.
    Read(Scalar),
    Write(Scalar),
    Query(ImageQuery),
}

/// What a `get_image_` function tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageQuery {
    Width,
    Height,
    Depth,
    /// The three above, as a vector.
    Dimensions,
    Layers,
    ChannelOrder,
    ChannelType,
}

impl ImageFunction {
    pub(super) fn named(name: &str) -> Option<ImageFunction> {
        use ImageFunction::{Query, Read, Write};

        Some(match name {
            "read_imagef" => Read(Scalar::Float),
            "read_imageh" => Read(Scalar::Half),
            "read_imagei" => Read(Scalar::Int),
            "read_imageui" => Read(Scalar::UInt),
            "write_imagef" => Write(Scalar::Float),
            "write_imageh" => Write(Scalar::Half),
            "write_imagei" => Write(Scalar::Int),
            "write_imageui" => Write(Scalar::UInt),
            "get_image_width" => Query(ImageQuery::Width),
            "get_image_height" => Query(ImageQuery::Height),
            "get_image_depth" => Query(ImageQuery::Depth),
            "get_image_dim" => Query(ImageQuery::Dimensions),
            "get_image_array_size" => Query(ImageQuery::Layers),
            "get_image_channel_order" => Query(ImageQuery::ChannelOrder),
            "get_image_channel_data_type" => Query(ImageQuery::ChannelType),
            _ => return None,
        })
    }
}
