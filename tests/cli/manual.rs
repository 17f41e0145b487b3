//! Holds the manual to the binary and to the tree: its groups, links, paths and flags.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

fn pages_of_docs() -> Vec<PathBuf> {
    let pages = glob::glob(&project_file("docs/*.md")).unwrap();
    pages.map(Result::unwrap).collect()
}

fn all_pages() -> Vec<PathBuf> {
    let mut pages = pages_of_docs();
    pages.extend(["README.md", "CONTRIBUTING.md"].map(|name| project_file(name).into()));
    pages
}

/// What the pattern's first group holds, in each match.
fn all(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let matches = pattern.captures_iter(text);
    matches.map(|found| found[1].to_owned()).collect()
}

fn help(words: &[&str]) -> String {
    Machine::new().run(&[words, &["--help"]].concat()).ok().out
}

/// The questions of `--help`, each with its commands.
fn groups() -> Vec<(String, Vec<String>)> {
    let help = help(&[]);
    let paragraphs = help.split("\n\n").filter_map(|text| text.split_once("?\n"));
    paragraphs
        .map(|(question, rows)| (format!("{question}?"), all(r"(?m)^  (\w+)  ", rows)))
        .collect()
}

#[test]
fn the_help_lists_each_command_that_the_shell_completes() {
    let machine = Machine::new();
    let script = machine.run(&["generate", "completions", "bash"]).ok().out;
    let complete =
        "COMP_WORDS=(clscope ''); COMP_CWORD=1; _clscope clscope '' clscope; echo ${COMPREPLY[*]}";
    let offered = machine.program("bash", &["-c", &format!("{script}\n{complete}")]);
    let mut completed = all(r"\s(\w+)", &offered.ok().out);
    completed.retain(|name| name != "help");

    let listed: Vec<String> = groups().into_iter().flat_map(|(_, names)| names).collect();
    assert!(listed.contains(&"doctor".into()));
    assert_eq!(listed, completed);
}

#[test]
fn the_readme_has_the_groups_of_the_help() {
    let readme = read(project_file("README.md"));
    for (question, commands) in groups() {
        let (_, rest) = readme.split_once(&question).expect(&question);
        let (rows, _) = rest.split_once("\n| **").expect("a group after it");
        for command in commands {
            assert!(
                rows.contains(&format!("`{command}")),
                "the README lacks {command} under: {question}"
            );
        }
    }
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = read(project_file("README.md"));
    for page in pages_of_docs() {
        let link = format!("](docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "the README lacks {link}");
    }
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: String| {
        let mut anchor = heading.to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        anchor
    };
    let headings = all(r"(?m)^#+ (.+)$", &read(page));
    headings.into_iter().map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere() {
    for page in all_pages() {
        for link in all(r"\]\(([^):]+)\)", &read(&page)) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            assert!(target.exists(), "{}: no file for {link}", page.display());
            assert!(
                anchor.is_empty() || anchors(&target).iter().any(|one| one == anchor),
                "{}: no heading for {link}",
                page.display()
            );
        }
    }
}

#[test]
fn every_path_into_the_project_exists() {
    let path = r"`((?:src|shim|tests|scripts|benches|docs|examples|contrib)/[\w./-]*)[` ]";
    for page in all_pages() {
        for path in all(path, &read(&page)) {
            let exists = Path::new(&project_file(&path)).exists();
            assert!(exists, "{}: there is no {path}", page.display());
        }
    }
}

#[test]
fn every_flag_that_follows_a_command_is_one_of_its_own() {
    let manual: String = all_pages().iter().map(read).collect();
    for command in groups().into_iter().flat_map(|(_, names)| names) {
        let known = all(r"(?m)^ +(?:-\w, )?(--[\w-]+)", &help(&[&command]));
        let uses = format!(r"(?:`|clscope ){command} ([^`|#\n]*)");
        for words in all(&uses, &manual) {
            let own_words = words.split(' ').take_while(|word| *word != "--");
            for flag in own_words.filter(|word| word.starts_with("--") && *word != "--help") {
                assert!(known.contains(&flag.into()), "{command} has no {flag}");
            }
        }
    }
}
