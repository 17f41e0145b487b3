//! What differs between two devices' image formats. A type of image and an access are compared only
//! where both sides have a list or an error code for them.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Change;
use crate::opencl::errors;
use crate::opencl::images::{ImageUse, SharedUses, describe_uses};
use crate::report::{Device, FormatsAnswer, ImageFormats};

/// It is named after the snapshot's field, since no query has them.
const PROPERTY: &str = "image_formats";

pub fn change(before: &Device, after: &Device) -> Option<Change> {
    let (old, new) = (
        before.image_formats.as_ref()?,
        after.image_formats.as_ref()?,
    );
    let (gained, lost) = (only_in(new, old), only_in(old, new));
    (!gained.is_empty() || !lost.is_empty()).then_some(Change::List {
        property: PROPERTY,
        gained,
        lost,
    })
}

/// A hash of all that is compared, which the order of the formats does not change.
pub fn fingerprint(device: &Device) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (image_use, answer) in device.image_formats.iter().flat_map(ImageFormats::answers) {
        match answer {
            FormatsAnswer::Formats(formats) => {
                (image_use, BTreeSet::from_iter(formats)).hash(&mut hasher);
            }
            FormatsAnswer::Error(code) => (image_use, code).hash(&mut hasher),
            FormatsAnswer::ContextError(_) | FormatsAnswer::Unanswered(_) => {}
        }
    }
    hasher.finish()
}

/// For how many types and accesses the device can be compared.
pub fn uses_known(device: &Device) -> usize {
    let answers = device.image_formats.iter().flat_map(ImageFormats::answers);
    answers.filter(|(_, answer)| is_compared(answer)).count()
}

fn is_compared(answer: &FormatsAnswer) -> bool {
    matches!(answer, FormatsAnswer::Formats(_) | FormatsAnswer::Error(_))
}

/// The formats and the failures that only `own` has. Each names its uses, unless it holds for all.
fn only_in(own: &ImageFormats, other: &ImageFormats) -> Vec<String> {
    let mut compared = BTreeSet::new();
    let mut failures = Vec::new();
    for (image_use, answer) in own.answers().filter(|(_, answer)| is_compared(answer)) {
        let Some(theirs) = other.answer(image_use).filter(|it| is_compared(it)) else {
            continue;
        };
        compared.insert(image_use);
        if let FormatsAnswer::Error(code) = answer
            && answer != theirs
        {
            failures.push((image_use, *code));
        }
    }
    let item = |what: String, uses: &BTreeSet<ImageUse>| match describe_uses(uses, &compared) {
        Some(uses) => format!("{what} ({uses})"),
        None => what,
    };
    let mut items = Vec::new();
    for (format, uses) in own.beyond(other) {
        items.push(item(format.to_string(), &uses));
    }
    for failure in SharedUses::among(failures) {
        let what = format!("fails with {}", errors::describe(failure.value));
        items.push(item(what, &failure.uses().collect()));
    }
    items
}
