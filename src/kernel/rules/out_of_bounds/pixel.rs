//! Coordinates outside an image, where no sampler brings them back.

use super::ABOUT;
use crate::finding::Severity;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Direction, Occasion, StrayPixel};
use crate::kernel::launch::ImageKind;
use crate::kernel::rules::launch_wording::{extent, guard, id_name, tuple};
use crate::kernel::rules::object_wording::{ObjectWords, extents, pixels};
use crate::kernel::rules::scene::Scene;
use crate::kernel::rules::wording::verb;

pub fn judge_pixel(pixel: &StrayPixel, occasion: &Occasion, scene: &mut Scene) -> Diagnostic {
    let image = ObjectWords::new(pixel.object, scene);
    let (name, function) = (&image.name, pixel.function);
    let message = format!(
        "`{function}` goes outside `{name}`, which has {}",
        pixels(pixel.image)
    );
    let coordinates = tuple(&pixel.coordinates[..extents(pixel.image).len()]);
    let advice = launch_too_large(pixel, name, occasion).unwrap_or_else(|| {
        let way_out = match pixel.direction {
            Direction::Read => ", or read with a sampler that has CLK_ADDRESS_CLAMP_TO_EDGE",
            Direction::Write => ": a write is never clamped",
        };
        format!("keep the coordinates inside the image{way_out}")
    });
    let diagnostic = scene
        .diagnostic(&ABOUT, Severity::Error, &message)
        .label(format!("{} pixel {coordinates}", verb(pixel.direction)))
        .note(scene.circumstances())
        .advise(advice)
        .in_short(name, format!("on this line too: {message}"));
    image.point_out(diagnostic, image.introduction())
}

/// The coordinates are the work-item's ids, and there are more of those than pixels.
fn launch_too_large(pixel: &StrayPixel, name: &str, occasion: &Occasion) -> Option<String> {
    let Occasion { grid, item, .. } = occasion;
    let mut limits = Vec::new();
    for (axis, size) in extents(pixel.image).into_iter().enumerate() {
        if u64::try_from(pixel.coordinates[axis]) != Ok(item.global[axis]) {
            return None;
        }
        let query = match (axis, pixel.image.kind) {
            (0, _) => "width",
            (1, ImageKind::OneDArray) | (2, ImageKind::TwoDArray) => "array_size",
            (1, _) => "height",
            _ => "depth",
        };
        if grid.offset[axis].saturating_add(grid.global[axis]) > size {
            let limit = format!("get_image_{query}({name})");
            limits.push((id_name(occasion, axis), limit));
        }
    }
    Some(format!(
        "`{name}` has {} and the launch has {} work-items: {}",
        pixels(pixel.image),
        extent(grid.global, grid),
        guard(occasion, &limits)
    ))
}
