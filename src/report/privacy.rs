//! Makes a snapshot fit for posting in public.

use std::sync::LazyLock;

use regex::{Captures, NoExpand, Regex};
use serde_json::Value as Json;

use super::Report;

/// Names that identify nobody, and that also mean something in paths and logs.
const COMMON_NAMES: [&str; 22] = [
    "root",
    "user",
    "admin",
    "nobody",
    "localhost",
    "linux",
    "ubuntu",
    "debian",
    "fedora",
    "arch",
    "nvidia",
    "intel",
    "amd",
    "mesa",
    "pocl",
    "video",
    "render",
    "boinc",
    "gpu",
    "cuda",
    "opencl",
    "driver",
];
const IDENTITIES: [(&str, &str); 3] = [
    ("CL_DEVICE_UUID_KHR", BLANK_UUID),
    ("CL_DRIVER_UUID_KHR", BLANK_UUID),
    ("CL_DEVICE_LUID_KHR", "0000-000000000000"),
];
const BLANK_UUID: &str = "00000000-0000-0000-0000-000000000000";

/// Who and where the user is.
#[derive(Default)]
pub struct Personal {
    pub homes: Vec<String>,
    pub users: Vec<String>,
    pub hosts: Vec<String>,
}

/// Turns home folders into `~`, and user and host names into `USER` and `HOST`.
pub fn remove_names(report: Report, personal: &Personal) -> Report {
    static ANY_HOME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s:;='"(,]|-[IL])(?:(?:/var)?/home/|/Users/|(?i:[a-z]:[\\/]Users[\\/]))[^/\\\s:;'"]+"#)
            .unwrap()
    });
    let homes = personal
        .homes
        .iter()
        .map(|home| home.trim_end_matches(['/', '\\']))
        .filter(|home| home.len() > 1);
    let homes: Vec<_> = homes
        .filter_map(|home| Regex::new(&format!(r"{}($|[^\w.-]|\.$)", regex::escape(home))).ok())
        .collect();
    let words = |names: &[String], stand_in| {
        let personal = names
            .iter()
            .filter(|name| name.len() > 1 && !COMMON_NAMES.contains(&name.to_lowercase().as_str()));
        let word = |name: &String| {
            Regex::new(&format!(
                r"(^|[^[:alnum:]]){}($|[^[:alnum:]])",
                regex::escape(name)
            ))
            .ok()
        };
        personal
            .filter_map(word)
            .map(|word| (word, stand_in))
            .collect::<Vec<_>>()
    };
    let names = [
        words(&personal.hosts, "${1}HOST${2}"),
        words(&personal.users, "${1}USER${2}"),
    ]
    .concat();
    rewrite(report, &|key, text| {
        let text = homes.iter().fold(text, |text, home| {
            home.replace_all(&text, "~${1}").into_owned()
        });
        let text = ANY_HOME.replace_all(&text, "${1}~").into_owned();
        // These hold words of the format, in which a name could only be a coincidence.
        if matches!(
            key,
            "state"
                | "stage"
                | "access"
                | "role"
                | "ignored"
                | "marks"
                | "system"
                | "error_steps"
                | "kernel_test"
        ) {
            return text;
        }
        names.iter().fold(text, |text, (word, stand_in)| {
            word.replace_all(&text, *stand_in).into_owned()
        })
    })
}

/// Blanks UUIDs and serial numbers, in properties and wherever else they are written.
pub fn remove_identities(mut report: Report) -> Report {
    static UUID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap());
    static SERIAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)(\bGPU-|\b(?:serial(?: number| no\.?)?|s/n)[ :=#]+)([0-9a-z]*[0-9][0-9a-z]*)",
        )
        .unwrap()
    });
    for answers in report.answers_mut() {
        for (query, blank) in IDENTITIES {
            answers
                .properties
                .entry(query.into())
                .and_modify(|value| *value = blank.into());
        }
    }
    rewrite(report, &|_, text| {
        let text = UUID.replace_all(&text, NoExpand(BLANK_UUID));
        SERIAL
            .replace_all(&text, |found: &Captures| {
                format!("{}{}", &found[1], "0".repeat(found[2].len()))
            })
            .into_owned()
    })
}

/// Passes every string through `change`, with the key above it, so that no new field can be forgotten.
fn rewrite(report: Report, change: &dyn Fn(&str, String) -> String) -> Report {
    fn visit(key: &str, json: &mut Json, change: &dyn Fn(&str, String) -> String) {
        match json {
            Json::String(text) => *text = change(key, std::mem::take(text)),
            Json::Array(items) => items.iter_mut().for_each(|item| visit(key, item, change)),
            Json::Object(fields) => {
                fields.iter_mut().for_each(|(name, item)| {
                    visit(if key == "error_steps" { key } else { name }, item, change)
                });
            }
            _ => {}
        }
    }
    fn through<T: serde::Serialize + serde::de::DeserializeOwned>(
        value: T,
        change: &dyn Fn(&str, String) -> String,
    ) -> T {
        let mut json = serde_json::to_value(value).expect("a report is plain data");
        visit("", &mut json, change);
        serde_json::from_value(json).expect("only free text was changed")
    }
    // A device at a time, so that a large report is never held twice.
    let mut report = report;
    let devices: Vec<_> = report
        .platforms
        .iter_mut()
        .map(|platform| platform.devices.take())
        .collect();
    let mut report = through(report, change);
    for (platform, devices) in report.platforms.iter_mut().zip(devices) {
        platform.devices = devices.map(|devices| {
            devices
                .into_iter()
                .map(|device| through(device, change))
                .collect()
        });
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(lines: &[&str]) -> Report {
        Report {
            log: lines.iter().map(|line| line.to_string()).collect(),
            ..Report::default()
        }
    }

    #[test]
    fn names_go_and_lookalikes_stay() {
        let personal = Personal {
            homes: vec!["/srv/people/kim/".into()],
            users: vec!["kim".into(), "nvidia".into()],
            hosts: vec!["rig7".into()],
        };
        let before = [
            "/srv/people/kim/a:/home/lee/b",
            r"C:\Users\Lee\x.dll",
            "kim@rig7 /tmp/kim-1",
            "skim rig77 nvidia.icd",
        ];
        let after = [
            "~/a:~/b",
            r"~\x.dll",
            "USER@HOST /tmp/USER-1",
            "skim rig77 nvidia.icd",
        ];
        assert_eq!(remove_names(log(&before), &personal), log(&after));
    }

    #[test]
    fn identities_are_blanked_in_logs_too() {
        let before = log(&[
            "GPU-8f6a1b2c-0d3e-4f50-a1b2-c3d4e5f60718",
            "Serial Number: 13240AB",
            "serial port",
        ]);
        assert_eq!(
            remove_identities(before),
            log(&[
                &format!("GPU-{BLANK_UUID}"),
                "Serial Number: 0000000",
                "serial port"
            ])
        );
    }
}
