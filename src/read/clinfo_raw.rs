//! `clinfo --raw`, also with `--prop` or `-d`.

use std::sync::LazyLock;

use super::scan::{Labels, flatten};
use super::sections::Sections;
use super::value;
use crate::opencl::Scope;
use crate::opencl::{Query, all_queries};
use crate::report::Report;
use crate::text::pattern;

enum Label {
    PlatformCount,
    DeviceCount,
    OfflineCount,
    Query(&'static Query),
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let counts = [
        ("#PLATFORMS", Label::PlatformCount),
        ("#DEVICES", Label::DeviceCount),
        ("#OFFDEVICES", Label::OfflineCount),
    ];
    Labels::new(counts.into_iter().chain(
        all_queries().flat_map(|query| query.names().map(move |name| (name, Label::Query(query)))),
    ))
});

/// Stands in for a `[TAG/0]` prefix. It counts as a space, so that the label after it begins its line.
const PREFIX_MARK: char = '\x0c';

pub fn read(text: &str) -> Option<Report> {
    let prefix =
        pattern!(r"\[([^\[\]/\n]{0,40})/([-*0-9\x1f]{1,8})\]([\s\x1f]*(?:#|C\x1f?L\x1f?_))");
    if !prefix.is_match(text) && !text.contains("#PLATFORMS") {
        return None;
    }
    let mut tags = prefix
        .captures_iter(text)
        .map(|found| (flatten(&found[1]), flatten(&found[2])));
    let blank = |found: &regex::Captures| {
        format!(
            "{PREFIX_MARK}{:1$}{2}",
            "",
            found[0].len() - found[3].len() - 1,
            &found[3]
        )
    };
    let marked = prefix.replace_all(text, blank);
    let fields = LABELS.fields(&marked);
    let mut sections = Sections::default();
    let (mut has_headings, mut previous) = (false, None::<(String, String)>);
    let mut before = marked
        .split_once(fields.first()?.label)
        .map_or("", |(before, _)| before);
    for field in &fields {
        let tag = before
            .matches(PREFIX_MARK)
            .filter_map(|_| tags.next())
            .last();
        before = field.rest;
        let count = || value::number(&field.block());
        match field.meaning {
            Label::PlatformCount
                if count().is_some_and(|count| !sections.platform_count(count)) =>
            {
                break;
            }
            Label::PlatformCount => {}
            Label::DeviceCount => count()
                .into_iter()
                .for_each(|count| sections.device_count(count)),
            Label::OfflineCount => sections.offline_devices(),
            Label::Query(query) => {
                let answer = value::answer(query, field, false);
                if query.scope == Scope::Loader {
                    answer.into_iter().for_each(|answer| {
                        sections
                            .report
                            .loader
                            .get_or_insert_default()
                            .answers
                            .record(query.name, answer)
                    });
                } else if query.name == "CL_PLATFORM_NAME" {
                    has_headings |= tag.is_some();
                    sections.platform_name(answer, Some(tag.is_some()));
                } else if query.name.starts_with("CL_PLATFORM") {
                    sections.platform_answer(query.name, answer);
                } else if let Some(tag) = tag {
                    // With --prop, only the prefix tells platforms and devices apart.
                    let restarts = tag.1 == "0"
                        && sections
                            .last_device()
                            .is_some_and(|device| device.answers.mentions(query.name));
                    if !has_headings
                        && (restarts
                            || previous.as_ref().is_none_or(|previous| previous.0 != tag.0))
                    {
                        sections.next_platform();
                    }
                    sections.is_certain = true;
                    sections.device_answer(query.name, answer);
                    previous = Some(tag);
                }
            }
        }
    }
    sections.finish(Some("CL_DEVICE_EXTENSIONS"))
}
