//! `clinfo -l`, and its raw form.

use std::sync::LazyLock;

use super::damage::SOFT_BREAK;
use super::scan::{Labels, flatten};
use super::sections::Sections;
use crate::report::Report;
use crate::text::pattern;

enum Label {
    Platform,
    Device,
    OfflineDevice,
}

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    Labels::new([
        ("Platform #%:", Label::Platform),
        ("Device #%:", Label::Device),
        ("Offline Device #%:", Label::OfflineDevice),
    ])
});

pub fn read(text: &str) -> Option<Report> {
    tree(text).or_else(|| raw(text))
}

fn tree(text: &str) -> Option<Report> {
    let mut sections = Sections::default();
    let mut has_more = false;
    for field in LABELS.fields(text) {
        let name = pattern!(r" ?[+`|\\'└├]?[-–—─]{1,3}$")
            .replace(&field.text(), "")
            .into_owned();
        match field.meaning {
            // That is hashcat's banner.
            Label::Platform if field.margin.trim_end().ends_with("OpenCL") => return None,
            Label::Platform if sections.is_certain && field.label_number() == Some(0) => {
                sections.second_report();
                break;
            }
            Label::Platform if name.is_empty() => sections.report.source.cut = true,
            Label::Platform => {
                sections.close_platform();
                sections.is_certain = true;
                sections
                    .begin_platform(field.label_number())
                    .answers
                    .set_value("CL_PLATFORM_NAME", name);
            }
            _ if !sections.has_platform() => {}
            kind => {
                if matches!(kind, Label::OfflineDevice) {
                    sections.offline_devices();
                }
                sections
                    .begin_device()
                    .answers
                    .properties
                    .extend((!name.is_empty()).then(|| ("CL_DEVICE_NAME".into(), name.into())));
                has_more = flatten(field.margin).ends_with("+--");
            }
        }
    }
    sections.close_platform();
    sections.report.source.cut |= has_more;
    sections.finish(None)
}

/// `0: name` and `0.0: name`. Prose has numbered lines too, so the numbers must follow each other.
fn raw(text: &str) -> Option<Report> {
    let mut sections = Sections::default();
    let text = text.replace(SOFT_BREAK, "");
    let mut listed = 0;
    for found in pattern!(r"(?m)^ *([0-9]{1,3})(?:([.*])[0-9]{1,4})?: (.+)$").captures_iter(&text) {
        let (number, name): (usize, _) = (found[1].parse().ok()?, flatten(&found[3]));
        let count = sections.report.platforms.len();
        match found.get(2).map(|mark| mark.as_str()) {
            None if number == count => {
                sections.close_platform();
                sections
                    .begin_platform(None)
                    .answers
                    .set_value("CL_PLATFORM_NAME", name);
            }
            Some(mark) if number + 1 == count => {
                if mark == "*" {
                    sections.offline_devices();
                }
                sections.is_certain = true;
                sections
                    .begin_device()
                    .answers
                    .set_value("CL_DEVICE_NAME", name);
            }
            _ => return None,
        }
        listed += 1;
    }
    sections.close_platform();
    sections.is_certain |= listed > 0 && listed == text.trim().lines().count();
    sections.is_certain.then(|| sections.finish(None))?
}
