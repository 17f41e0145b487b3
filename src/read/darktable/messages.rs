//! The messages that follow a tag such as `[opencl_init]`.

use regex::Captures;

use super::{Reader, image_size};
use crate::opencl::queries::*;
use crate::read::value;
use crate::text::pattern;

impl Reader {
    /// Takes one flattened message. Most say nothing of the machine, and are passed over.
    pub(super) fn message(&mut self, text: &str) {
        let platform_count = pattern!("^found (?<count>[0-9]+) platform");
        let empty_platform = pattern!(concat!(
            r"^no devices found for (?<vendor>.*?) \(vendor\)",
            r" [-–] (?<name>.*?) \(name\)"
        ));
        let inactive_platform =
            pattern!("^platform [`'](?<name>.*?)' with key [^ ]* is NOT active");
        let devices_error = pattern!("^could not get device id(?: size)?: (?<code>[-A-Z_0-9]+)");
        let platforms_error = pattern!(concat!(
            "^(?:could not get platforms|no opencl platform available)",
            "(?:: (?<code>[-A-Z_0-9]{2,}))?"
        ));
        let no_loader = pattern!("^no working (?:'.*' )?opencl library found");

        let sections = &mut self.sections;
        if let Some(found) = platform_count.captures(text) {
            // Only a count after the closing message ends the reading.
            let _ = sections.platform_count(value::group_number(&found, "count"));
        } else if let Some(found) = empty_platform.captures(text) {
            let answers = &mut sections.begin_platform(None).answers;
            answers.set(CL_PLATFORM_VENDOR, &found["vendor"]);
            answers.set(CL_PLATFORM_NAME, &found["name"]);
            sections.device_count(Some(0));
        } else if let Some(found) = inactive_platform.captures(text) {
            self.inactive_platform(&found["name"]);
        } else if let Some(found) = devices_error.captures(text) {
            sections.begin_platform(None);
            if let Some(code) = error_code(&found) {
                sections.devices_failed(code);
            }
        } else if let Some(found) = platforms_error.captures(text) {
            match error_code(&found) {
                Some(code) => sections.platforms_failed(code),
                None => sections.no_platforms(),
            }
        } else if no_loader.is_match(text) {
            sections.loader_failed("darktable found no working OpenCL library");
        } else if text.starts_with("FINALLY") {
            self.is_finished = true;
        } else {
            self.device_message(text);
        }
    }

    /// darktable does not look at its devices, so they stay unknown.
    fn inactive_platform(&mut self, name: &str) {
        let sections = &mut self.sections;
        sections.is_recognised = true;
        sections
            .begin_platform(None)
            .answers
            .set(CL_PLATFORM_NAME, name);
        sections.note(format!(
            "the platform {name} is switched off in darktable's preferences"
        ));
    }

    /// Releases before 4.0 speak of a device in several messages:
    ///
    /// ```text
    /// device 0 `Acme GT 100' supports image sizes of 16384 x 32768
    /// device 0: Acme GT 100
    /// discarding device 1 `Acme Old' due to missing image support.
    /// ```
    fn device_message(&mut self, text: &str) {
        let message = pattern!(concat!(
            r"^(?<discarding>discarding )?(?:CPU )?device (?<number>[0-9]+)",
            r"(?: [`'](?<quoted_name>.*?)'(?: \([^()]*\))?(?<statement>[ .].*|$)|: (?<name>.*))"
        ));
        let Some(found) = message.captures(text) else {
            return;
        };
        let number = &found["number"];
        if self.last_device_number.as_deref() != Some(number) {
            self.last_device_number = Some(number.to_owned());
            let name = found.name("quoted_name").or(found.name("name"));
            self.begin_device(name.expect("each form has a name").as_str());
        }
        let entry = self.entries.last_mut().expect("a device has begun");
        let statement = found
            .name("statement")
            .map_or("", |text| text.as_str().trim());
        if found.name("discarding").is_some() {
            if text.contains("CPU device") {
                entry.reject("a CPU");
            } else {
                entry.reject(statement.split('.').next().unwrap_or_default());
            }
        } else if let Some(size) = statement.strip_prefix("supports image sizes of ") {
            image_size(&mut entry.device.answers, size);
        } else if let Some(size) = statement.strip_prefix("allows GPU memory allocations of up to ")
            && let Some(size) = value::size(size)
        {
            size.store(&mut entry.device.answers, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        }
    }
}

fn error_code(message: &Captures) -> Option<i32> {
    value::error_code(message.name("code")?.as_str())
}
