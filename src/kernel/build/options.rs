//! A build's options: split as drivers split them, and cut down to what clang may be given.
//!
//! They come from a program or from a stranger's launch file. So only listed options pass, and none
//! of those makes clang write a file or load code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::text::real_folder;

/// The options that name a folder of headers.
const FOLDER_OPTIONS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];
/// The options that define or remove a macro.
const MACRO_OPTIONS: [&str; 2] = ["-D", "-U"];
const INCLUDE_OPTION: &str = "-include";
/// The options without an operand that change what a source means. The rest, such as
/// `-cl-mad-enable` and the vendors' own, only allow or ask for optimisations.
const SWITCHES: [&str; 7] = [
    "-cl-single-precision-constant",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-uniform-work-group-size",
    "-fsigned-char",
    "-funsigned-char",
    "-fms-extensions",
];
const LANGUAGE_OPTION: &str = "-cl-std=";
const LANGUAGES: [&str; 9] = [
    "CL1.0",
    "CL1.1",
    "CL1.2",
    "CL2.0",
    "CL3.0",
    "CL3.1",
    "CLC++",
    "CLC++1.0",
    "CLC++2021",
];

/// Drivers disagree on whether `-DNAME="text"` defines a string.
#[derive(Clone, Copy, PartialEq)]
pub enum Quotes {
    Removed,
    KeptInValues,
}

/// An option that clang may be given.
enum Known<'o> {
    Macro { option: &'o str, operand: &'o str },
    Folder { option: &'o str, operand: &'o str },
    Include(&'o str),
    Switch(String),
}

/// Splits at white space outside quotes. A backslash escapes only a quote or a space, since it is
/// common in paths.
pub fn split(line: &str, quotes: Quotes) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    // The mark that will close the quotation, and whether it stays in the word.
    let mut open: Option<(char, bool)> = None;
    let mut rest = line.split('\0').next().unwrap_or_default().chars();
    while let Some(next) = rest.next() {
        if open.is_none() && next.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (next, open) {
            ('\\', _) if rest.as_str().starts_with(['"', ' ']) => word.extend(rest.next()),
            (_, Some((mark, is_kept))) if next == mark => {
                word.extend(is_kept.then_some(mark));
                open = None;
            }
            ('"' | '\'', None) if rest.as_str().contains(next) => {
                let is_kept = match next {
                    '"' => quotes == Quotes::KeptInValues && word.contains('='),
                    _ => word.contains('=') && begins_character(rest.as_str()),
                };
                word.extend(is_kept.then_some(next));
                open = Some((next, is_kept));
            }
            _ => word.push(next),
        }
    }
    words.extend(word);
    words
}

/// Whether the text after a single quote is that of a constant such as `'a'` or `'\n'`.
fn begins_character(text: &str) -> bool {
    text.starts_with('\\') || text.chars().nth(1) == Some('\'')
}

/// The flags of a command line, with their paths made absolute.
pub fn of_flags(flags: &[OsString], current: &Path) -> Vec<String> {
    let words = flags.iter().map(|flag| flag.to_string_lossy().into_owned());
    for_clang(&words.collect::<Vec<_>>(), current)
}

/// The options that clang gets. Its result passes through it unchanged.
pub fn for_clang(options: &[String], folder: &Path) -> Vec<String> {
    let mut flags = Vec::new();
    for option in known(options) {
        match option {
            Known::Macro { option, operand } => flags.push(format!("{option}{operand}")),
            Known::Folder { option, operand } => {
                let path = real_folder(&folder.join(operand));
                flags.push(format!("{option}{}", path.display()));
            }
            Known::Include(name) => {
                let beside = folder.join(name);
                let found = beside.to_str().filter(|_| beside.is_file());
                flags.extend([INCLUDE_OPTION, found.unwrap_or(name)].map(String::from));
            }
            Known::Switch(switch) => flags.push(switch),
        }
    }
    flags
}

pub fn include_folders(options: &[String], folder: &Path) -> Vec<PathBuf> {
    let folders = known(options).into_iter().filter_map(|known| match known {
        Known::Folder { operand, .. } => Some(real_folder(&folder.join(operand))),
        _ => None,
    });
    folders.collect()
}

fn known(options: &[String]) -> Vec<Known<'_>> {
    let mut known = Vec::new();
    let mut words = options.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let mut operand_of = |option: &'static str| match word.strip_prefix(option)? {
            "" => Some((option, words.next()?)),
            operand => Some((option, operand)),
        };
        // Clang reads further options from the file that an operand names after `@`.
        let begins_name = |c: char| c.is_alphabetic() || c == '_' || c == '$';
        if let Some((option, operand)) = MACRO_OPTIONS.into_iter().find_map(&mut operand_of) {
            if operand.starts_with(begins_name) {
                known.push(Known::Macro { option, operand });
            }
        } else if let Some((option, operand)) = FOLDER_OPTIONS.into_iter().find_map(operand_of) {
            known.push(Known::Folder { option, operand });
        } else if word == INCLUDE_OPTION {
            let name = words.next().filter(|name| !name.starts_with(['@', '-']));
            known.extend(name.map(Known::Include));
        } else if let Some(language) = word.strip_prefix(LANGUAGE_OPTION) {
            let language = language.to_uppercase();
            if LANGUAGES.contains(&language.as_str()) {
                known.push(Known::Switch(format!("{LANGUAGE_OPTION}{language}")));
            }
        } else if SWITCHES.contains(&word) {
            known.push(Known::Switch(word.to_owned()));
        }
    }
    known
}

#[cfg(all(test, unix))]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn flags(line: &str) -> Vec<String> {
        for_clang(&split(line, Quotes::Removed), Path::new("/no/where"))
    }

    #[test]
    fn options_are_split_as_drivers_split_them() {
        let line = r#"-D A=B -I"/a b" -I 'c d' -I../e\ f -D "S=1 + 2" -DT=\"t\" -DC=' ' -DF(x)=#x"#;
        let expected = [
            "-DA=B",
            "-I/a b",
            "-I/no/where/c d",
            "-I/no/e f",
            "-DS=1 + 2",
            "-DT=\"t\"",
            "-DC=' '",
            "-DF(x)=#x",
        ];
        assert_eq!(flags(line), expected);
        assert_eq!(
            split(r#"-DA="a b" -I"c\d" -I/o'clock"#, Quotes::KeptInValues),
            ["-DA=\"a b\"", r"-Ic\d", "-I/o'clock"]
        );
    }

    #[test]
    fn only_listed_options_reach_clang() {
        let line = "-o out -MF deps -Xclang -load -Xclang a.so -fplugin=a.so @more -D@more \
                    -include @more -save-temps -cl-nv-verbose -cl-std=CL9 -cl-std=cl2.0 -w -D";
        assert_eq!(flags(line), ["-cl-std=CL2.0"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_line_gives_flags_that_pass_again(line in r#"(-D|-I|-include|-o|[ "'\\=@aé.\x00]){0,24}"#) {
            let flags = flags(&line);
            prop_assert!(flags.iter().all(|flag| !flag.starts_with(['@']) && !flag.starts_with("-o")));
            prop_assert_eq!(for_clang(&flags, Path::new("/else/where")), flags);
        }
    }
}
