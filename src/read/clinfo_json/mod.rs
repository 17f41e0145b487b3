//! `clinfo --json`. Its two lists run in step, with one entry for each platform:
//!
//! ```text
//! { "platforms" : [ { "CL_PLATFORM_NAME" : "Acme" } ],
//!   "devices" : [ { "online" : [ { "CL_DEVICE_NAME" : "Acme GT 100" } ] } ],
//!   "icd_loader" : { "CL_ICDL_NAME" : "Acme loader" } }
//! ```
//!
//! With `-l`, a name stands in place of each platform and device. The text is scanned for its keys
//! and not parsed, since clinfo writes invalid JSON at times, and pastes are cut.

mod values;

use std::sync::LazyLock;

use super::image_formats;
use super::limits::{MAX_PLATFORMS, Tally};
use super::scan::{self, Labels};
use super::sections::Sections;
use crate::layout::image_formats::JSON_KEY;
use crate::opencl::queries::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::opencl::{Query, Scope, all_queries};
use crate::report::{Answers, Device, ImageFormats, Platform, Report};
use crate::text::pattern;

enum Label {
    Platforms,
    Devices(ListKind),
    DetectedVersion,
    ImageFormats,
    Query(&'static Query),
    /// Holds nothing to keep, but ends the value before it.
    Ignored,
}

/// Which of a platform's two lists of devices is meant.
#[derive(Clone, Copy, Default)]
enum ListKind {
    #[default]
    Online,
    Offline,
}

type Field<'a> = scan::Field<'a, Label>;

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let mut labels = Labels::new([
        (r#""platforms":"#, Label::Platforms),
        (r#""devices":"#, Label::Ignored),
        (r#""online":"#, Label::Devices(ListKind::Online)),
        (r#""offline":"#, Label::Devices(ListKind::Offline)),
        (r#""icd_loader":"#, Label::Ignored),
        (r#""_detected_version":"#, Label::DetectedVersion),
    ]);
    labels.add(&format!(r#""{JSON_KEY}":"#), Label::ImageFormats);
    for query in all_queries() {
        for name in query.names() {
            labels.add(&format!(r#""{name}":"#), Label::Query(query));
        }
    }
    labels
});

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let has_own_keys = fields.preview().any(|field| {
        matches!(
            field.label,
            Label::Devices(ListKind::Online) | Label::Query(_)
        )
    });
    let has_other_keys = fields.preview().nth(1).is_some();
    let mut reader = Reader::default();
    let mut begins_object = true;
    for field in fields.preview() {
        if reader.is_full() {
            break;
        }
        let text = field.all();
        match *field.label {
            Label::Platforms if reader.sections.is_recognised => {
                reader.sections.note_second_report();
                break;
            }
            Label::Platforms => {
                reader.sections.is_recognised =
                    has_own_keys || lists_no_platform(&text, has_other_keys);
                reader.platform_names(&text);
            }
            Label::Devices(kind) => reader.begin_list(kind, &text),
            Label::DetectedVersion => {
                reader.sections.loader().detected_version = values::string(&text);
            }
            Label::ImageFormats => {
                if begins_object {
                    reader.begin_object(Scope::Device);
                }
                reader.image_formats(&text);
            }
            Label::Query(query) => {
                if begins_object {
                    reader.begin_object(query.scope);
                }
                // A query outside any object shows that this is not clinfo's JSON.
                let answers = reader.answers(query.scope)?;
                if let Some(answer) = values::answer(query, &field, &text) {
                    answers.record(query, answer);
                }
                if query.scope == Scope::Device {
                    reader.is_list_open = !closes_device_list(&text);
                }
            }
            Label::Ignored => {}
        }
        begins_object = text.ends_with('{');
    }
    reader.finish()
}

/// Any JSON may have an empty list called `platforms`. It is clinfo's if it has clinfo's spacing,
/// or if the text has another of clinfo's keys.
fn lists_no_platform(text: &str, has_other_keys: bool) -> bool {
    let empty_list = pattern!(r"^\[ ?\](?: ?\}$|, ?$| ?\} )");
    text == "[ ] }" || (has_other_keys && empty_list.is_match(text))
}

/// Whether a value is followed by the ends of its device and of the list.
fn closes_device_list(text: &str) -> bool {
    pattern!(r"\} ?\](?: ?\}|,)").is_match(values::after_string(text))
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// The entries of `devices`.
    lists: Vec<DeviceLists>,
    /// Which list of the last entry is being read.
    kind: ListKind,
    /// Its closing bracket has not been seen.
    is_list_open: bool,
    /// What has been read, but for the object that is open.
    tally: Tally,
    /// The scope of that object.
    open_object: Option<Scope>,
}

/// One platform's devices.
#[derive(Default)]
struct DeviceLists {
    online: Option<Vec<Device>>,
    offline: Option<Vec<Device>>,
}

impl Reader {
    /// Whether the report has passed a limit, and will be refused.
    fn is_full(&self) -> bool {
        self.tally.is_beyond_limits() || self.lists.len() > MAX_PLATFORMS
    }

    fn count_open_object(&mut self) {
        let mut tally = self.tally;
        match self.open_object.take() {
            Some(Scope::Platform) => {
                if let Some(platform) = self.sections.report.platforms.last() {
                    tally.add_platform(platform);
                }
            }
            Some(Scope::Device) => {
                if let Some(device) = self.devices().and_then(|devices| devices.last()) {
                    tally.add_device(device);
                }
            }
            Some(Scope::Loader) | None => {}
        }
        self.tally = tally;
    }

    fn platform_names(&mut self, text: &str) {
        self.count_open_object();
        for name in values::strings(text) {
            let mut platform = Platform::default();
            platform.answers.set(CL_PLATFORM_NAME, name);
            self.tally.add_platform(&platform);
            self.sections.report.platforms.push(platform);
        }
    }

    fn begin_list(&mut self, kind: ListKind, text: &str) {
        self.count_open_object();
        self.kind = kind;
        self.is_list_open = !text.contains(']');
        // A list that the last entry has already belongs to the next platform.
        if self.lists.is_empty() || self.devices().is_some() {
            self.lists.push(DeviceLists::default());
        }
        let mut devices = Vec::new();
        for name in values::strings(text) {
            let mut device = Device::default();
            device.answers.set(CL_DEVICE_NAME, name);
            self.tally.add_device(&device);
            devices.push(device);
        }
        let entry = self.lists.last_mut().expect("there is an entry");
        match kind {
            ListKind::Online => entry.online = Some(devices),
            ListKind::Offline => entry.offline = Some(devices),
        }
    }

    /// They are clscope's own addition, and so are always valid JSON.
    fn image_formats(&mut self, text: &str) {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<ImageFormats>();
        let formats = values.next().and_then(Result::ok);
        match formats {
            Some(_) => self.is_list_open = !closes_device_list(&text[values.byte_offset()..]),
            None => self.sections.note(image_formats::DAMAGED),
        }
        if let Some(device) = self.devices().and_then(|devices| devices.last_mut()) {
            device.image_formats = formats;
        }
    }

    /// The list that is being read.
    fn devices(&mut self) -> Option<&mut Vec<Device>> {
        let entry = self.lists.last_mut()?;
        match self.kind {
            ListKind::Online => entry.online.as_mut(),
            ListKind::Offline => entry.offline.as_mut(),
        }
    }

    fn begin_object(&mut self, scope: Scope) {
        self.count_open_object();
        self.open_object = Some(scope);
        match scope {
            Scope::Platform => self.sections.report.platforms.push(Platform::default()),
            Scope::Device => {
                if let Some(devices) = self.devices() {
                    devices.push(Device::default());
                }
            }
            Scope::Loader => {}
        }
    }

    /// The answers of the last object of this scope.
    fn answers(&mut self, scope: Scope) -> Option<&mut Answers> {
        Some(match scope {
            Scope::Platform => &mut self.sections.report.platforms.last_mut()?.answers,
            Scope::Device => &mut self.devices()?.last_mut()?.answers,
            Scope::Loader => &mut self.sections.loader().answers,
        })
    }

    fn finish(mut self) -> Option<Report> {
        if self.is_list_open
            && let Some(last) = self.lists.last_mut()
        {
            // A list that is cut before its first device is not known to be empty.
            last.online.take_if(|devices| devices.is_empty());
            self.sections.mark_cut();
        }
        // With `-d`, the platforms' objects are empty, and so have not been counted.
        let platforms = &mut self.sections.report.platforms;
        if platforms.len() < self.lists.len() {
            platforms.resize_with(self.lists.len(), Platform::default);
        }
        for (platform, lists) in platforms.iter_mut().zip(self.lists) {
            platform.devices = lists.online;
            platform.offline_devices = lists.offline;
        }
        self.sections.finish()
    }
}
