//! What an error code, a property or a finding means.

mod topic;

use std::fmt::Write;

use anyhow::{Result, bail};

use topic::Topic;

use crate::finding::About;
use crate::opencl::all_queries;
use crate::opencl::errors::{CUDA_ERRORS, OPENCL_ERRORS};
use crate::text::escape::terminal;
use crate::text::pattern;
use crate::text::wrapped;

const SUGGESTIONS: usize = 4;

fn rule_sets() -> [(&'static str, Vec<&'static About>); 2] {
    [
        (
            "`clscope doctor`",
            crate::doctor::RULES
                .iter()
                .map(|rule| &rule.about)
                .collect(),
        ),
        ("`clscope check`", crate::kernel::rules::ALL.into()),
    ]
}

/// Every name, with its topic.
fn index() -> Vec<(&'static str, Topic)> {
    let errors = OPENCL_ERRORS
        .iter()
        .chain(CUDA_ERRORS)
        .map(|error| (error.name, Topic::Code(error.code)));
    let queries =
        all_queries().flat_map(|query| query.names().map(move |name| (name, Topic::Query(query))));
    let rules = rule_sets()
        .into_iter()
        .flat_map(|(_, rules)| rules)
        .map(|about| (about.id, Topic::Rule(about)));
    errors
        .chain([("CL_UNKNOWN_ERROR", Topic::HashcatUnknown)])
        .chain(queries)
        .chain(rules)
        .collect()
}

fn plain(word: &str) -> String {
    word.trim().to_lowercase().replace(['-', ' '], "_")
}

/// Programs drop the `CL_`, and people the `CL_DEVICE_`.
fn named(index: &[(&str, Topic)], word: &str, prefixes: &[&str]) -> Option<Topic> {
    let word = plain(word);
    prefixes
        .iter()
        .find_map(|prefix| {
            index
                .iter()
                .find(|(name, _)| plain(name).strip_prefix(prefix) == Some(&word))
        })
        .map(|(_, topic)| *topic)
}

fn whole(index: &[(&str, Topic)], text: &str) -> Option<Topic> {
    let by_value = || {
        let value = u32::from_str_radix(text.strip_prefix("0x")?, 16).ok()?;
        all_queries()
            .find(|query| query.value == value)
            .map(Topic::Query)
            .or(Topic::of_code(value as i32))
    };
    let by_label = || {
        all_queries()
            .find(|query| query.label.trim().eq_ignore_ascii_case(text))
            .map(Topic::Query)
    };
    // An unsigned print of a negative code is its two's complement.
    let by_code = || {
        Topic::of_code(
            text.parse()
                .ok()
                .or(text.parse::<u32>().ok().map(|code| code as i32))?,
        )
    };
    named(index, text, &["", "cl_", "cl_device_"])
        .or_else(by_code)
        .or_else(by_value)
        .or_else(by_label)
}

/// The codes and names in a pasted line. A bare positive number is a line number far more often than a code.
fn within(index: &[(&str, Topic)], line: &str) -> Vec<Topic> {
    let words = pattern!(r"[A-Za-z]+(?:[_-][A-Za-z0-9]+)+")
        .find_iter(line)
        .filter_map(|word| named(index, word.as_str(), &["", "cl_"]));
    let code = pattern!(
        r"(?:^|[^\w.-])(-[0-9]+)\b|(?i:error|code|status|returned|failed|cl[a-z]+(?:\(\))?)[ :=(#]+([0-9]+)\b"
    );
    let codes = code
        .captures_iter(line)
        .filter_map(|found| Topic::of_code(found.get(1).or(found.get(2))?.as_str().parse().ok()?));
    let mut topics: Vec<Topic> = Vec::new();
    for topic in codes.chain(words) {
        topics.extend(
            Some(topic).filter(|topic| !topics.iter().any(|known| known.title() == topic.title())),
        );
    }
    topics
}

pub fn explain(text: &str) -> Result<String> {
    let (index, text) = (index(), &text.trim().replace('−', "-"));
    let topics = whole(&index, text).map_or_else(|| within(&index, text), |topic| vec![topic]);
    if !topics.is_empty() {
        return Ok(topics
            .iter()
            .map(Topic::describe)
            .collect::<Vec<_>>()
            .join("\n"));
    }
    if let Ok(code) = text.parse::<i64>() {
        let nearest = OPENCL_ERRORS
            .iter()
            .min_by_key(|error| i64::from(error.code).abs_diff(code))
            .expect("the table is not empty");
        bail!(
            "{code} is no error code of OpenCL, nor a CUDA code that clscope knows; the nearest is {} ({})",
            nearest.name,
            nearest.code
        );
    }
    let word = plain(crate::text::prefix(text, 80));
    let distance = |name: &str| {
        let name = plain(name);
        let edits = ["", "cl_", "cl_device_"]
            .iter()
            .map(|prefix| {
                strsim::damerau_levenshtein(name.strip_prefix(prefix).unwrap_or(&name), &word)
            })
            .min();
        (!name.contains(&word), edits)
    };
    let mut names: Vec<_> = index.iter().map(|(name, _)| *name).collect();
    names.sort_by_cached_key(|name| distance(name));
    bail!(
        "nothing is called `{}`; the nearest are {}",
        terminal(text),
        names[..SUGGESTIONS].join(", ")
    )
}

pub fn findings_page() -> String {
    let mut page = String::from(
        "# Findings\n\nGenerated by `clscope explain --findings`. `clscope explain ID` prints one entry.\n",
    );
    for (command, mut rules) in rule_sets() {
        rules.sort_by_key(|about| about.id);
        let _ = writeln!(page, "\n## {command}");
        for About {
            id,
            summary,
            details,
        } in rules
        {
            let _ = writeln!(
                page,
                "\n### {id}\n\n{}",
                wrapped(&format!("{summary} {details}"), 116).join("\n")
            );
        }
    }
    page
}
