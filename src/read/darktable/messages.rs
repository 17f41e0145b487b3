//! The messages that follow a tag such as `[opencl_init]`.

use regex::Captures;

use super::{Reader, image_size};
use crate::opencl::queries::*;
use crate::read::value;
use crate::text::pattern;

/// Whether a message is one of the first that darktable prints as it starts OpenCL.
pub fn begins_a_run(text: &str) -> bool {
    pattern!("^(?:found |opencl library |no working |[0-9]+ platforms detected)").is_match(text)
}

impl Reader {
    /// Takes one flattened message. Most say nothing of the machine, and are passed over.
    pub(super) fn message(&mut self, text: &str) {
        let platform_count = pattern!("^found (?<count>[0-9]+) platform");
        let device_count = pattern!("^found (?<count>[0-9]+) device");
        let platforms_error = pattern!(concat!(
            "^(?:could not get platforms(?: IDs)?|no opencl platform available",
            "|[0-9]+ platforms detected, error)(?:: (?<code>[-A-Z_0-9]{2,}))?"
        ));
        let no_loader = pattern!("^no working (?:opencl )?(?:'(?<path>.*?)' )?(?:opencl )?library");

        let sections = &mut self.sections;
        if let Some(found) = platform_count.captures(text) {
            // Only a count after the closing message ends the reading.
            let _ = sections.platform_count(value::group_number(&found, "count"));
        } else if let Some(found) = device_count.captures(text) {
            self.device_count = value::group_number(&found, "count");
        } else if let Some(found) = platforms_error.captures(text) {
            match error_code(&found) {
                Some(code) => sections.platforms_failed(code),
                None => sections.no_platforms(),
            }
        } else if let Some(found) = no_loader.captures(text) {
            self.no_loader(found.name("path").map(|path| path.as_str()));
        } else if text.starts_with("FINALLY") {
            self.is_finished = true;
            self.awaits_verdict = false;
            if !sections.is_recognised {
                sections.inconclusive("darktable's log ends without a word on the platforms");
            }
        } else {
            self.platform_message(text);
            self.device_message(text);
        }
    }

    /// darktable tries only the library that its preferences name, if they name one.
    fn no_loader(&mut self, path: Option<&str>) {
        match path {
            None | Some("default path" | "[system default]") => {
                let reason = "darktable found no working OpenCL library";
                self.sections.loader_failed(reason);
            }
            Some(path) => self.sections.inconclusive(&format!(
                "darktable could not load {path}, which opencl_library in darktablerc names"
            )),
        }
    }

    /// Only a platform that gives darktable no device has a message of its own.
    fn platform_message(&mut self, text: &str) {
        let empty = pattern!(concat!(
            r"^no devices found for (?:unknown platform",
            r"|(?<vendor>.*?) \(vendor\) [-–] (?<name>.*?) \(name\))"
        ));
        let devices_error =
            pattern!("^could not get (?:device id(?: size)?|devices list): (?<code>[-A-Z_0-9]+)");
        let inactive = pattern!("^platform [`'](?<name>.*?)' with key [^ ]* is NOT active");
        let embedded = pattern!("^platform [`'](?<name>.*?)' is not FULL_PROFILE");
        let unknown_profile = pattern!("^could not get profile for platform [`'](?<name>.*?)':");

        let sections = &mut self.sections;
        if let Some(found) = empty.captures(text) {
            let answers = &mut sections.begin_platform(None).answers;
            if let (Some(vendor), Some(name)) = (found.name("vendor"), found.name("name")) {
                answers.set(CL_PLATFORM_VENDOR, vendor.as_str());
                answers.set(CL_PLATFORM_NAME, name.as_str());
            }
            sections.device_count(Some(0));
        } else if let Some(found) = devices_error.captures(text) {
            sections.begin_platform(None);
            if let Some(code) = error_code(&found) {
                sections.devices_failed(code);
            }
        } else if let Some(found) = inactive.captures(text) {
            self.passed_over(&found["name"], "is switched off in darktable's preferences");
        } else if let Some(found) = embedded.captures(text) {
            self.passed_over(
                &found["name"],
                "lacks the full profile, which darktable needs",
            );
        } else if let Some(found) = unknown_profile.captures(text) {
            self.passed_over(&found["name"], "did not tell darktable its profile");
        }
    }

    /// darktable does not look at such a platform's devices, so they stay unknown.
    fn passed_over(&mut self, name: &str, why: &str) {
        let sections = &mut self.sections;
        sections.is_recognised = true;
        let platform = sections.begin_platform(None);
        platform.answers.set(CL_PLATFORM_NAME, name);
        sections.note(format!("the platform {name} {why}"));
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
        let entry = self.entry.as_mut().expect("a device has begun");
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
