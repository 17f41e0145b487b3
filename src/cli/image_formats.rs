//! What `info` and `snapshot` say on standard error when `--image-formats` cannot be met in full.

use super::input::{Source, name_of};
use super::terminal;
use crate::report::{ImageFormats, Report};

pub fn warn_of_gaps(report: &Report, source: &Source) {
    if let Some(path) = &source.from {
        let (with, without): (Vec<_>, Vec<_>) = report
            .devices()
            .partition(|one| one.image_formats.is_some());
        if let Some(first) = without.first() {
            let which = match with.is_empty() {
                true => String::new(),
                false => format!(" for {}", first.label_with(without.len() - 1)),
            };
            terminal::say(&format!(
                "{}: it holds no image formats{which}; `clscope snapshot --image-formats` on its \
                 machine records them",
                name_of(path)
            ));
        }
    }
    for device in report.devices() {
        let answers = || device.image_formats.iter().flat_map(ImageFormats::answers);
        if let Some(failure) = answers().find_map(|(_, answer)| answer.failure()) {
            let has_some = answers().any(|(_, answer)| answer.formats().is_some());
            let share = if has_some { "some" } else { "the" };
            let label = device.label();
            terminal::say(&format!(
                "{share} image formats of {label} are unknown: {failure}"
            ));
        }
    }
}
