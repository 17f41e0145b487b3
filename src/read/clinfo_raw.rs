//! `clinfo --raw`, also with `--prop` or `-d`. A tag before a row names its platform and device:
//!
//! ```text
//! #PLATFORMS                            1
//!   CL_PLATFORM_NAME                    Acme
//!
//! [ACME/*]    CL_PLATFORM_NAME          Acme
//! [ACME/*]  #DEVICES                    1
//! [ACME/0]    CL_DEVICE_NAME            Acme GT 100
//! [OCLICD/*]  CL_ICDL_NAME              Acme loader
//! ```

use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::image_formats;
use super::scan::{Field, Labels, flatten};
use super::sections::{NameRole, Sections};
use super::value::{self, Notation};
use crate::layout::clinfo::{RAW_DEVICE_COUNT, RAW_OFFLINE_COUNT, RAW_PLATFORM_COUNT};
use crate::layout::image_formats::RAW;
use crate::opencl::queries::{CL_DEVICE_EXTENSIONS, CL_PLATFORM_NAME};
use crate::opencl::{Query, Scope, all_queries};
use crate::report::{Answer, Report};
use crate::text::pattern;

enum Label {
    PlatformCount,
    DeviceCount,
    OfflineCount,
    ImageFormats,
    Query(&'static Query),
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let mut labels = Labels::new([
        (RAW_PLATFORM_COUNT, Label::PlatformCount),
        (RAW_DEVICE_COUNT, Label::DeviceCount),
        (RAW_OFFLINE_COUNT, Label::OfflineCount),
        (RAW.heading, Label::ImageFormats),
    ]);
    for query in all_queries() {
        for name in query.names() {
            labels.add(name, Label::Query(query));
        }
    }
    labels
});

/// Marks where a tag was. To the scanner it is a space, so the label after it begins its line.
const TAG_MARK: char = '\x0c';

/// The `[ACME/0]` before a row.
#[derive(PartialEq)]
struct Tag {
    /// The platform's ICD suffix, which two platforms may share.
    platform: String,
    device: String,
}

impl Tag {
    /// A tag and the start of its label, either of which a soft break may split.
    fn pattern() -> &'static Regex {
        pattern!(concat!(
            r"\[(?<platform>[^\[\]/\n]{0,40})/(?<device>[-*0-9\x1f]{1,8})\]",
            r"(?<label_start>[\s\x1f]*(?:#|C\x1f?L\x1f?_))"
        ))
    }

    fn all_in(text: &str) -> impl Iterator<Item = Tag> {
        Tag::pattern().captures_iter(text).map(|found| Tag {
            platform: flatten(&found["platform"]),
            device: flatten(&found["device"]),
        })
    }

    /// A mark in place of the tag, padded to its length, so that wrapping can still be judged.
    fn blanked(found: &Captures) -> String {
        let label_start = &found["label_start"];
        let width = found[0].len() - label_start.len();
        format!("{TAG_MARK:width$}{label_start}")
    }
}

pub fn read(text: &str) -> Option<Report> {
    if !Tag::pattern().is_match(text) && !text.contains(RAW_PLATFORM_COUNT) {
        return None;
    }
    // Left in, a tag would count as the end of the value before it. The marks in the untagged
    // text and the tags of the original are consumed in step.
    let untagged = Tag::pattern().replace_all(text, Tag::blanked);
    let mut tags = Tag::all_in(text);
    let fields = LABELS.fields(&untagged);
    let (mut before_label, _) = untagged.split_once(fields.preview().next()?.label_text)?;
    let mut reader = Reader::default();
    for field in fields {
        let marks = before_label.matches(TAG_MARK).count();
        let tag = tags.by_ref().take(marks).last();
        if reader.sections.is_full() || reader.field(&field, tag).is_break() {
            break;
        }
        before_label = field.rest;
    }
    reader.sections.expect_of_each_device(CL_DEVICE_EXTENSIONS);
    reader.sections.finish_even_if_excerpt()
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// A platform's name stands above its devices. With `--prop` it does not.
    has_headings: bool,
    /// The tag of the last device's row.
    last_tag: Option<Tag>,
}

impl Reader {
    fn field(&mut self, field: &Field<Label>, tag: Option<Tag>) -> ControlFlow<()> {
        let sections = &mut self.sections;
        match *field.label {
            Label::PlatformCount => sections.platform_count(value::number(&field.block()))?,
            Label::DeviceCount => sections.device_count(value::number(&field.block())),
            Label::OfflineCount => sections.begin_offline_devices(),
            // With `--prop`, a device may have a table and no row before it.
            Label::ImageFormats if tag != self.last_tag => {}
            Label::ImageFormats => image_formats::take(sections, field, &RAW),
            Label::Query(query) => {
                if query.scope != Scope::Loader {
                    sections.watch_for_end(query, field, Notation::Raw);
                }
                let answer = value::answer(query, field, Notation::Raw);
                self.row(query, answer, tag);
            }
        }
        ControlFlow::Continue(())
    }

    fn row(&mut self, query: &Query, answer: Option<Answer>, tag: Option<Tag>) {
        match (query.scope, tag) {
            (Scope::Loader, _) => {
                if let Some(answer) = answer {
                    self.sections.loader().answers.record(query, answer);
                }
            }
            (Scope::Platform, _) if query != CL_PLATFORM_NAME => {
                self.sections.platform_answer(query, answer);
            }
            (Scope::Platform, None) => self.sections.platform_name(answer, NameRole::Description),
            (Scope::Platform, Some(_)) => {
                self.has_headings = true;
                self.sections.platform_name(answer, NameRole::DeviceHeading);
            }
            (Scope::Device, Some(tag)) => {
                if !self.has_headings && self.begins_platform(query, &tag) {
                    self.sections.next_platform();
                } else if self.begins_device(&tag) {
                    self.sections.reach_first_row_of_device();
                }
                self.sections.is_recognised = true;
                self.sections.device_answer(query, answer);
                self.last_tag = Some(tag);
            }
            // Somebody mentions the query.
            (Scope::Device, None) => {}
        }
    }

    fn begins_device(&self, tag: &Tag) -> bool {
        let last = self.last_tag.as_ref();
        last.is_some_and(|last| last.device != tag.device)
    }

    /// Without headings, a new platform shows in another suffix, or in a second device 0.
    fn begins_platform(&mut self, query: &Query, tag: &Tag) -> bool {
        let last = self.last_tag.as_ref();
        if last.is_none_or(|last| last.platform != tag.platform) {
            return true;
        }
        let last_device = self.sections.last_device();
        tag.device == "0" && last_device.is_some_and(|device| device.answers.mentions(query))
    }
}
