//! A device's image formats: one answer for each type of image and each access.
//!
//! Most of a device's answers are equal, so a snapshot stores each once, with what it is for. A use
//! that has no answer was not asked about.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::opencl::errors;
use crate::opencl::images::{Access, ImageFormat, ImageType, ImageUse, SharedUses};

/// What `clGetSupportedImageFormats` said, for each type of image and access that was asked about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<FormatGroup>", into = "Vec<FormatGroup>")]
pub struct ImageFormats {
    answers: BTreeMap<ImageUse, Arc<FormatsAnswer>>,
}

/// The outcome of asking for one list of formats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FormatsAnswer {
    /// In the driver's order. It is empty where the device has none.
    Formats(Vec<ImageFormat>),
    /// What `clGetSupportedImageFormats` returned.
    Error(i32),
    /// What `clCreateContext` returned.
    ContextError(i32),
    /// Why there is neither a list nor a code, such as a crash.
    Unanswered(String),
}

/// One answer, which holds for each of the image types with each of the accesses. It has exactly
/// one of `formats`, `error`, `context_error` and `unanswered`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct FormatGroup {
    image_types: Vec<ImageType>,
    accesses: Vec<Access>,
    /// Each is a channel order and a channel type, by Khronos name or in hex: `CL_RGBA CL_FLOAT`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<String>>")]
    formats: Option<Vec<ImageFormat>>,
    /// The code with which `clGetSupportedImageFormats` failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<i32>,
    /// The code with which `clCreateContext` failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    context_error: Option<i32>,
    /// Why there is neither a list nor a code, such as a crash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unanswered: Option<String>,
}

impl FormatsAnswer {
    /// In one list. Khronos's orders and types make 340 pairs in all.
    pub const MAX_FORMATS: usize = 1024;

    pub fn formats(&self) -> Option<&[ImageFormat]> {
        match self {
            FormatsAnswer::Formats(formats) => Some(formats),
            _ => None,
        }
    }

    /// Why there is no list, in words for the user.
    pub fn failure(&self) -> Option<String> {
        let failed = |call, code: &i32| format!("{call} failed: {}", errors::describe(*code));
        match self {
            FormatsAnswer::Formats(_) => None,
            FormatsAnswer::Error(code) => Some(failed("clGetSupportedImageFormats", code)),
            FormatsAnswer::ContextError(code) => Some(failed("clCreateContext", code)),
            FormatsAnswer::Unanswered(reason) => Some(reason.clone()),
        }
    }
}

impl ImageFormats {
    /// Replaces whatever was known of the use.
    pub fn record(&mut self, image_use: ImageUse, answer: FormatsAnswer) {
        self.answers.insert(image_use, Arc::new(answer));
    }

    pub fn answer(&self, image_use: ImageUse) -> Option<&FormatsAnswer> {
        self.answers.get(&image_use).map(Arc::as_ref)
    }

    pub fn answers(&self) -> impl Iterator<Item = (ImageUse, &FormatsAnswer)> {
        let answers = self.answers.iter();
        answers.map(|(image_use, answer)| (*image_use, answer.as_ref()))
    }

    /// Each format that is listed at all, with the uses whose lists have it.
    pub fn uses_by_format(&self) -> BTreeMap<ImageFormat, BTreeSet<ImageUse>> {
        let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
        for (image_use, answer) in self.answers() {
            for format in answer.formats().unwrap_or_default() {
                uses.entry(*format).or_default().insert(image_use);
            }
        }
        uses
    }

    /// The formats that this device has and the other lacks, each with the uses for which that is
    /// so. A use for which either has no list is left out.
    pub fn beyond(&self, other: &ImageFormats) -> BTreeMap<ImageFormat, BTreeSet<ImageUse>> {
        let mut beyond = BTreeMap::<_, BTreeSet<_>>::new();
        for (image_use, answer) in self.answers() {
            let theirs = other.answer(image_use).and_then(FormatsAnswer::formats);
            let (Some(ours), Some(theirs)) = (answer.formats(), theirs) else {
                continue;
            };
            let theirs = BTreeSet::from_iter(theirs);
            for format in ours.iter().filter(|format| !theirs.contains(format)) {
                beyond.entry(*format).or_default().insert(image_use);
            }
        }
        beyond
    }
}

impl From<ImageFormats> for Vec<FormatGroup> {
    fn from(formats: ImageFormats) -> Vec<FormatGroup> {
        let shared = SharedUses::among(formats.answers());
        shared.into_iter().map(FormatGroup::of).collect()
    }
}

impl TryFrom<Vec<FormatGroup>> for ImageFormats {
    type Error = String;

    fn try_from(groups: Vec<FormatGroup>) -> Result<ImageFormats, String> {
        let mut answers = BTreeMap::new();
        for mut group in groups {
            let answer = Arc::new(group.take_answer()?);
            for &image_type in &group.image_types {
                for &access in &group.accesses {
                    let image_use = ImageUse { image_type, access };
                    if answers.insert(image_use, Arc::clone(&answer)).is_some() {
                        return Err(format!("`image_formats` has {image_use} images twice"));
                    }
                }
            }
        }
        Ok(ImageFormats { answers })
    }
}

impl FormatGroup {
    fn of(shared: SharedUses<&FormatsAnswer>) -> FormatGroup {
        let mut group = FormatGroup {
            image_types: shared.image_types,
            accesses: shared.accesses,
            ..FormatGroup::default()
        };
        match shared.value.clone() {
            FormatsAnswer::Formats(formats) => group.formats = Some(formats),
            FormatsAnswer::Error(code) => group.error = Some(code),
            FormatsAnswer::ContextError(code) => group.context_error = Some(code),
            FormatsAnswer::Unanswered(reason) => group.unanswered = Some(reason),
        }
        group
    }

    fn take_answer(&mut self) -> Result<FormatsAnswer, String> {
        const MOST: usize = FormatsAnswer::MAX_FORMATS;
        let (formats, unanswered) = (self.formats.take(), self.unanswered.take());
        match (formats, self.error, self.context_error, unanswered) {
            (Some(formats), ..) if formats.len() > MOST => Err(format!(
                "a list in `image_formats` has more than {MOST} formats"
            )),
            (Some(formats), None, None, None) => Ok(FormatsAnswer::Formats(formats)),
            (None, Some(code), None, None) => Ok(FormatsAnswer::Error(code)),
            (None, None, Some(code), None) => Ok(FormatsAnswer::ContextError(code)),
            (None, None, None, Some(reason)) => Ok(FormatsAnswer::Unanswered(reason)),
            _ => Err(
                "an entry of `image_formats` must have exactly one of `formats`, `error`, \
                      `context_error` and `unanswered`"
                    .to_owned(),
            ),
        }
    }
}
