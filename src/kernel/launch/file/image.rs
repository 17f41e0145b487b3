//! An image in a launch file:
//! `{"image": "2d", "order": "CL_RGBA", "type": "CL_FLOAT", "width": 64, "height": 48}`.

use anyhow::Result;
use serde_json::{Value, json};

use super::node::Node;
use super::storage::{MAX_BYTES, read_size};
use crate::calls::image_formats::{CHANNEL_ORDERS, CHANNEL_TYPES, Constant, numbered};
use crate::kernel::launch::format::{KINDS, pixel_bytes};
use crate::kernel::launch::{Image, ImageKind, View};

/// The keys that an image of this kind may have, besides those that place it in memory.
pub fn keys(node: &Node) -> Result<Vec<&'static str>> {
    let kind = node.need("image")?.one_of(&KINDS)?;
    let mut keys = vec!["image", "order", "type", "row_pitch", "slice_pitch", "size"];
    keys.extend(extents(kind));
    Ok(keys)
}

fn extents(kind: ImageKind) -> &'static [&'static str] {
    match kind {
        ImageKind::OneD | ImageKind::OneDBuffer => &["width"],
        ImageKind::OneDArray => &["width", "layers"],
        ImageKind::TwoD => &["width", "height"],
        ImageKind::TwoDArray => &["width", "height", "layers"],
        ImageKind::ThreeD => &["width", "height", "depth"],
    }
}

/// `place` gives the view for so many bytes. All pixels lie within it.
pub fn read(node: &Node, place: impl FnOnce(u64) -> Result<View>) -> Result<Image> {
    let kind = node.need("image")?.one_of(&KINDS)?;
    let channel_order = read_constant(&node.need("order")?, &CHANNEL_ORDERS)?;
    let channel_type = read_constant(&node.need("type")?, &CHANNEL_TYPES)?;
    let extent = |key| match extents(kind).contains(&key) {
        true => node.need(key)?.count_within(1, i32::MAX as u64),
        false => Ok(1),
    };
    let (width, height) = (extent("width")?, extent("height")?);
    let (depth, layers) = (extent("depth")?, extent("layers")?);

    // The pitch of `count` rows or slices, each of `bytes`, and the bytes that they span.
    let stack = |key, count: u64, bytes: u64| -> Result<(u64, u64)> {
        let least = if count > 1 { bytes } else { 0 };
        let pitch = node.optional(key, |pitch| pitch.count_within(least, MAX_BYTES))?;
        let pitch = pitch.unwrap_or(bytes);
        let span = pitch.saturating_mul(count - 1).saturating_add(bytes);
        let refusal = format!("the image takes over the {MAX_BYTES} bytes that it may");
        node.require(span <= MAX_BYTES, refusal)?;
        Ok((pitch, span))
    };
    // The pixels of a vendor's own format are never read, so their size does not matter.
    let pixel = pixel_bytes(channel_order, channel_type).unwrap_or(1);
    let (row_pitch, slice) = stack("row_pitch", height, width * pixel)?;
    let (mut slice_pitch, mut span) = stack("slice_pitch", depth * layers, slice)?;
    if node.get("slice_pitch").is_none() {
        // As in OpenCL, the last row of a slice is padded like the others.
        (slice_pitch, span) = stack("slice_pitch", depth * layers, slice.max(row_pitch * height))?;
    }

    let size = node.optional("size", read_size)?.unwrap_or(span);
    let refusal = format!("the pixels take {span} bytes, but `size` is {size}");
    node.require(span <= size, refusal)?;
    Ok(Image {
        view: place(size)?,
        kind,
        channel_order,
        channel_type,
        width,
        height,
        depth,
        layers,
        row_pitch,
        slice_pitch,
    })
}

/// By its name or, for a vendor's own, by its number.
fn read_constant<T>(node: &Node, table: &[Constant<T>]) -> Result<u32> {
    if node.value.is_number() {
        return Ok(node.count_within(0, u32::MAX.into())? as u32);
    }
    let names: Vec<_> = table.iter().map(|row| (row.name, row.number)).collect();
    node.one_of(&names)
}

fn write_constant<T>(value: u32, table: &[Constant<T>]) -> Value {
    numbered(table, value).map_or(json!(value), |row| json!(row.name))
}

/// Without the keys that place it in memory.
pub fn write(image: &Image) -> Value {
    let mut object = json!({
        "image": image.kind.short_name(),
        "order": write_constant(image.channel_order, &CHANNEL_ORDERS),
        "type": write_constant(image.channel_type, &CHANNEL_TYPES),
        "row_pitch": image.row_pitch,
        "slice_pitch": image.slice_pitch,
        "size": image.view.size,
    });
    let all_extents = [
        ("width", image.width),
        ("height", image.height),
        ("depth", image.depth),
        ("layers", image.layers),
    ];
    for (key, extent) in all_extents {
        if extents(image.kind).contains(&key) {
            object[key] = json!(extent);
        }
    }
    object
}
