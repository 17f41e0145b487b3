//! Finds the topics in pasted lines, without taking a line number or an exit status for a code.

use std::collections::HashSet;

use super::lookup::Index;
use super::topic::Topic;
use crate::calls::Call;
use crate::opencl::errors::OPENCL_ERRORS;
use crate::text::pattern;

/// A number below this is far more often a count, a line or an exit status than a code of CUDA's.
const FIRST_TELLING_CODE: i32 = 100;

/// Each topic once: line by line, the codes and then the names.
pub fn topics_within(text: &str, index: &Index) -> Vec<Topic> {
    let mut titles = HashSet::new();
    let mut topics = Vec::new();
    for line in text.lines() {
        for topic in topics_of_line(line, index) {
            if titles.insert(topic.title()) {
                topics.push(topic);
            }
        }
    }
    topics
}

fn topics_of_line(line: &str, index: &Index) -> Vec<Topic> {
    let is_telling = |code: &i32| *code < 0 || *code >= FIRST_TELLING_CODE;
    let (telling, small): (Vec<i32>, Vec<i32>) = codes_within(line).partition(is_telling);
    let mut topics: Vec<Topic> = telling.into_iter().filter_map(Topic::of_code).collect();
    topics.extend(compound_words(line).filter_map(|word| index.topic_printed_as(word)));

    // Weaker signs count only where the line has named no error.
    let is_error = |topic: &Topic| !matches!(topic, Topic::Query(_) | Topic::Rule(_));
    if !topics.iter().any(is_error) {
        topics.extend(spelt_out(line));
    }
    if !topics.iter().any(is_error) && names_a_call(line) {
        topics.extend(small.into_iter().filter_map(Topic::of_code));
    }
    topics
}

/// The numbers in a line that may be error codes. A positive one counts only after a word such as
/// `error` or the name of a call. None counts as an exit status, a fraction or one of several.
fn codes_within(line: &str) -> impl Iterator<Item = i32> {
    let code = pattern!(
        r"(?x)
          (?i: \b (?: exit (?:ed)? | return\ ?code\ ?= | http ) [\ a-z_]{0,17} [\ :=(]* -?[0-9]+ )
        | (?:
            (?: ^ | [^\w.-] ) (?<negative> -[0-9]+ )
          | (?: (?i: error | code | status | returned | failed ) | \b cl[A-Z]\w+ (?:\(\))? )
            [\ :=(\#]+ (?<positive> [0-9]+ )
          )
          \b (?<no_code> \ of\ [0-9] | [/.:][0-9] | \ times )?"
    );
    code.captures_iter(line).filter_map(|found| {
        let number = found.name("negative").or(found.name("positive"))?;
        match found.name("no_code") {
            Some(_) => None,
            None => number.as_str().parse().ok(),
        }
    })
}

/// Whether it names an OpenCL function, or a step as clinfo does.
fn names_a_call(line: &str) -> bool {
    let mut functions = pattern!(r"\bcl[A-Z]\w+").find_iter(line);
    functions.any(|name| Call::named(name.as_str()).is_some())
        || pattern!(r"\b(?:create (?:context|program|kernel)|build program)\b").is_match(line)
}

/// The words that have an underscore or a hyphen in them. A plain one would only be prose.
fn compound_words(line: &str) -> impl Iterator<Item = &str> {
    let word = pattern!(r"[A-Za-z]+(?:[_-][A-Za-z0-9]+)+");
    word.find_iter(line).map(|found| found.as_str())
}

/// The error whose name the line has as words, as in `out of host memory` or `OutOfHostMemory`.
/// Of `invalid kernel` and `invalid kernel args`, the longer is meant.
fn spelt_out(line: &str) -> Option<Topic> {
    // Any program may speak of an invalid value. It takes a longer name, or a word of OpenCL.
    let is_about_opencl = names_a_call(line) || pattern!(r"(?i)opencl|\bcl\b").is_match(line);
    let fewest_words = if is_about_opencl { 2 } else { 3 };

    let words = pattern!(r"\w*_\w*|[A-Z]?[a-z]+|[A-Z]+\b|[0-9]+").find_iter(line);
    let words: Vec<String> = words.map(|word| word.as_str().to_uppercase()).collect();
    // A name with underscores stays one word here, and matches no other name's part.
    let spaced = format!(" {} ", words.join(" "));
    let is_spelt_out = |name: &str| {
        let name = name.trim_start_matches("CL_").trim_end_matches("_KHR");
        name.split('_').count() >= fewest_words
            && spaced.contains(&format!(" {} ", name.replace('_', " ")))
    };
    let errors = OPENCL_ERRORS
        .iter()
        .filter(|error| is_spelt_out(error.name));
    errors
        .max_by_key(|error| error.name.len())
        .map(Topic::OpenClError)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn titles(text: &str) -> String {
        let topics = topics_within(text, &Index::new());
        crate::text::joined(topics.iter().map(Topic::title), "; ")
    }

    #[test]
    fn line_numbers_and_versions_are_no_codes() {
        let line = "rocm-6 main.c:46: clFinish() 700, then (-36) and error #999";
        assert_eq!(codes_within(line).collect::<Vec<_>>(), [700, -36, 999]);
    }

    #[test]
    fn a_small_number_needs_a_call_and_no_other_error() {
        for line in [
            "blur.cl:7: error 2 of 5",
            "make: *** [all] Error 2",
            "clang 3 failed: 1",
            "clinfo exited with code 100",
            "clFinish failed 3 times",
            "process exited with code -11",
            "CompletedProcess(returncode=-6)",
            "the offset is -5.5",
        ] {
            assert_eq!(titles(line), "", "{line}");
        }
        assert_eq!(
            titles("clFinish failed: -5 (status 2)"),
            "CL_OUT_OF_RESOURCES (-5)"
        );
        for line in ["clCreateContext: 2", "<f:9: create context : error 2>"] {
            assert_eq!(titles(line), "CUDA_ERROR_OUT_OF_MEMORY (2)");
        }
    }

    #[test]
    fn an_error_may_be_spelt_out() {
        for line in ["failed: Out of host memory.", "Err(OutOfHostMemory)"] {
            assert_eq!(titles(line), "CL_OUT_OF_HOST_MEMORY (-6)");
        }
        assert_eq!(
            titles("OpenCL: invalid kernel args"),
            "CL_INVALID_KERNEL_ARGS (-52)"
        );
        assert_eq!(titles("OpenCL: invalid value"), "CL_INVALID_VALUE (-30)");
        assert_eq!(titles("--size: invalid value"), "");
        assert_eq!(titles("OpenCL: MY_INVALID_VALUE"), "");
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_code_is_found_amid_any_text(before in r"\PC{0,40}", after in r"\PC{0,40}") {
            let found = titles(&format!("{before} clFinish: -36 {after}"));
            prop_assert!(found.contains("CL_INVALID_COMMAND_QUEUE"));
        }
    }
}
