//! The table of image formats is read whole, or not at all.

use super::*;
use crate::read::image_formats::DAMAGED;
use crate::report::ImageFormats;

const LAYOUTS: [Layout; 3] = [Layout::Human, Layout::Raw, Layout::Json];

/// A device with a name and the fixture's formats, and then a device with only a name.
fn small_machine() -> Report {
    read(format!(
        r#"{{"format": 1, "platforms": [{{"properties": {{"CL_PLATFORM_NAME": "Acme"}}, "devices": [
            {{"properties": {{"CL_DEVICE_NAME": "One"}}, "image_formats": {}}},
            {{"properties": {{"CL_DEVICE_NAME": "Two"}}}}]}}]}}"#,
        fixture!("image-formats.json")
    ))
}

fn printed(report: &Report, layout: Layout) -> String {
    let options = Options {
        layout,
        ..Options::default()
    };
    clinfo::print(report, &options)
}

fn formats_of(report: &Report, number: usize) -> Option<&ImageFormats> {
    report.devices().nth(number)?.device.image_formats.as_ref()
}

#[track_caller]
fn assert_same(found: &ImageFormats, written: &ImageFormats, text: &str) {
    assert_eq!(found.uses_by_format(), written.uses_by_format(), "{text}");
    let failures = |formats: &ImageFormats| -> Vec<_> {
        let answers = formats.answers();
        answers.map(|(one, it)| (one, it.failure())).collect()
    };
    assert_eq!(failures(found), failures(written), "{text}");
}

#[test]
fn each_layout_gives_them_back_to_their_own_device() {
    let written = small_machine();
    for layout in LAYOUTS {
        let text = printed(&written, layout);
        let found = read(&text);
        let own = formats_of(&found, 0).expect(&text);
        assert_same(own, formats_of(&written, 0).unwrap(), &text);
        assert_eq!(found.devices().count(), 2);
        assert_eq!(formats_of(&found, 1), None);
    }
}

#[test]
fn a_text_that_is_cut_anywhere_gives_all_of_them_or_none() {
    let written = small_machine();
    // Without empty and refused lists, the table ends in a name that a cut turns into another.
    let listed = r#"[{"image_types": ["2d"], "accesses": ["read-only"],
                      "formats": ["CL_R CL_FLOAT", "CL_RGBA CL_FLOAT"]}]"#;
    let mut plain = written.clone();
    plain.platforms[0].devices.as_mut().unwrap()[0].image_formats =
        serde_json::from_str(listed).unwrap();
    for (report, step) in [(&written, 23), (&plain, 1)] {
        let text = printed(report, Layout::Human);
        let text = text.split(' ').filter(|it| !it.is_empty());
        let text = text.collect::<Vec<_>>().join(" ");
        for length in (text.find("Image formats").unwrap()..text.len()).step_by(step) {
            let part = &text[..length];
            if let Some(found) = formats_of(&read(part), 0) {
                assert_same(found, formats_of(report, 0).unwrap(), part);
            }
        }
    }
}

#[test]
fn a_table_that_has_lost_a_row_is_left_out_with_a_note() {
    for layout in [Layout::Human, Layout::Raw] {
        let text = printed(&small_machine(), layout);
        let kept = text.lines().filter(|line| !line.contains("CL_DEPTH"));
        let found = read(kept.collect::<Vec<_>>().join("\n"));
        assert_eq!(formats_of(&found, 0), None);
        assert_eq!(found.source.notes, [DAMAGED]);
        assert_eq!(found.devices().count(), 2);
    }
}
