//! Makes a report fit for posting in public.
//!
//! Every string in the report is rewritten, by way of its JSON, so that a new field cannot be
//! forgotten.

use regex::{Captures, NoExpand, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::Report;
use crate::opencl::Key;
use crate::opencl::queries::{CL_DEVICE_LUID_KHR, CL_DEVICE_UUID_KHR, CL_DRIVER_UUID_KHR};
use crate::text::pattern;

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

/// The fields whose strings are words of the format. A name in one is a coincidence, and changing
/// it would make the report unreadable.
const KEYWORD_FIELDS: [&str; 9] = [
    "state",
    "stage",
    "access",
    "role",
    "ignored",
    "marks",
    "system",
    ERROR_STEPS,
    "kernel_test",
];
/// The one such field that is a map, with the names of queries for keys.
const ERROR_STEPS: &str = "error_steps";

const BLANK_UUID: &str = "00000000-0000-0000-0000-000000000000";
const BLANK_LUID: &str = "0000-000000000000";
/// The queries that identify one card or one installation, and what each is replaced with.
const IDENTITIES: [(Key<String>, &str); 3] = [
    (CL_DEVICE_UUID_KHR, BLANK_UUID),
    (CL_DRIVER_UUID_KHR, BLANK_UUID),
    (CL_DEVICE_LUID_KHR, BLANK_LUID),
];

/// Who and where the user is. Each list may hold several spellings.
#[derive(Default)]
pub struct Personal {
    pub homes: Vec<String>,
    pub users: Vec<String>,
    pub hosts: Vec<String>,
}

/// Turns home folders into `~`, and user and host names into `USER` and `HOST`.
pub fn remove_names(report: Report, personal: &Personal) -> Report {
    let homes = home_substitutions(&personal.homes);
    let mut names = name_substitutions(&personal.hosts, "HOST");
    names.extend(name_substitutions(&personal.users, "USER"));

    rewrite_strings(report, &|field, text| {
        let text = substitute(&homes, text);
        if KEYWORD_FIELDS.contains(&field) {
            text
        } else {
            substitute(&names, text)
        }
    })
}

/// Blanks UUIDs and serial numbers, in properties and wherever else they are written.
pub fn remove_identities(mut report: Report) -> Report {
    for answers in report.answers_mut() {
        for (query, blank) in IDENTITIES {
            if answers.get(query).is_some() {
                answers.set(query, blank);
            }
        }
    }
    rewrite_strings(report, &|_field, text| blank_identities(&text))
}

fn blank_identities(text: &str) -> String {
    let uuid = pattern!(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    let serial = pattern!(
        r"(?ix)
        (?<label> \bGPU- | \b (?: serial (?:\ number|\ no\.?)? | s/n ) [\ :=\#]+ )
        (?<number> [0-9a-z]* [0-9] [0-9a-z]* )"
    );
    let zeroed = |found: &Captures| {
        let zeros = "0".repeat(found["number"].len());
        format!("{}{zeros}", &found["label"])
    };
    let text = uuid.replace_all(text, NoExpand(BLANK_UUID));
    serial.replace_all(&text, zeroed).into_owned()
}

/// Something private, and what stands for it. The pattern also matches the characters that bound
/// it, as groups, and the replacement puts those back.
struct Substitution {
    pattern: Regex,
    replacement: String,
}

fn substitute(substitutions: &[Substitution], mut text: String) -> String {
    for Substitution {
        pattern,
        replacement,
    } in substitutions
    {
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    text
}

/// For the user's own home folders, wherever they lie, and then for anyone's in the usual places.
fn home_substitutions(homes: &[String]) -> Vec<Substitution> {
    let mut substitutions = Vec::new();
    for home in homes {
        let home = home.trim_end_matches(['/', '\\']);
        // A service may have `/` for its home.
        if home.len() <= 1 {
            continue;
        }
        if let Ok(pattern) = Regex::new(&format!(r"{}($|[^\w.-]|\.$)", regex::escape(home))) {
            substitutions.push(Substitution {
                pattern,
                replacement: "~${1}".into(),
            });
        }
    }
    let any_home = pattern!(
        r#"(?x)
        ( ^ | [\s:;='"(,] | -[IL] )                                # What comes before a path.
        (?: (?:/var)?/home/ | /Users/ | (?i:[a-z]:[\\/]Users[\\/]) )
        [^/\\\s:;'"]+                                              # The user's name.
        "#
    );
    substitutions.push(Substitution {
        pattern: any_home.clone(),
        replacement: "${1}~".into(),
    });
    substitutions
}

/// For each name that identifies someone, where it stands as a whole word.
fn name_substitutions(names: &[String], stand_in: &str) -> Vec<Substitution> {
    let mut substitutions = Vec::new();
    for name in names {
        if name.len() <= 1 || COMMON_NAMES.contains(&name.to_lowercase().as_str()) {
            continue;
        }
        let word = format!(r"(^|[^[:alnum:]]){}($|[^[:alnum:]])", regex::escape(name));
        if let Ok(pattern) = Regex::new(&word) {
            substitutions.push(Substitution {
                pattern,
                replacement: ["${1}", stand_in, "${2}"].concat(),
            });
        }
    }
    substitutions
}

/// Takes the name of a JSON field and a string in it, and gives the string's replacement.
type Rewrite<'a> = &'a dyn Fn(&str, String) -> String;

fn rewrite_strings(mut report: Report, rewrite: Rewrite) -> Report {
    // The devices go one by one, so that a large report is never in memory twice.
    let mut device_lists = Vec::new();
    for platform in &mut report.platforms {
        device_lists.push(platform.devices.take());
    }
    let mut report = rewrite_as_json(report, rewrite);
    for (platform, devices) in report.platforms.iter_mut().zip(device_lists) {
        if let Some(devices) = devices {
            let rewritten = devices
                .into_iter()
                .map(|device| rewrite_as_json(device, rewrite));
            platform.devices = Some(rewritten.collect());
        }
    }
    report
}

fn rewrite_as_json<T: Serialize + DeserializeOwned>(value: T, rewrite: Rewrite) -> T {
    let mut json = serde_json::to_value(value).expect("a report is plain data");
    rewrite_field("", &mut json, rewrite);
    serde_json::from_value(json).expect("only free text was changed")
}

fn rewrite_field(field: &str, json: &mut Json, rewrite: Rewrite) {
    match json {
        Json::String(text) => *text = rewrite(field, std::mem::take(text)),
        Json::Array(items) => {
            for item in items {
                rewrite_field(field, item, rewrite);
            }
        }
        Json::Object(members) => {
            for (key, member) in members {
                let inner_field = if field == ERROR_STEPS { field } else { key };
                rewrite_field(inner_field, member, rewrite);
            }
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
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
    fn a_name_that_is_a_word_of_the_format_leaves_the_report_readable() {
        let report: Report = serde_json::from_value(serde_json::json!({
            "format": 1,
            "platforms": [{"devices": [{"error_steps": {"A": "build-program"}}]}],
            "log": ["on build"],
        }))
        .unwrap();
        let personal = Personal {
            hosts: vec!["build".into()],
            ..Personal::default()
        };
        let posted = remove_names(report.clone(), &personal);
        assert_eq!(posted.platforms, report.platforms);
        assert_eq!(posted.log, ["on HOST"]);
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
