//! What was probably meant by a command line that does not parse.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::text::escape::{shell, terminal};

/// Adds a tip to the parser's error, where the slip is a common one. `arguments` is the whole
/// command line, with the program's name.
pub fn add(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    if let Some(stray) = stray_word(&error)
        && let Some(first) = arguments.get(1)
        && let Some(tip) = tip(&first.to_string_lossy(), &stray)
    {
        let tip = terminal(&tip).into_owned();
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    error
}

/// The word for which the parser has no place, if that is the error.
fn stray_word(error: &clap::Error) -> Option<String> {
    let context = match error.kind() {
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
        _ => return None,
    };
    Some(error.get(context)?.to_string())
}

/// `first` is the word after `clscope`: a command, or the stray word itself.
fn tip(first: &str, stray: &str) -> Option<String> {
    let has_no_command = first == stray;
    let is_flag = stray.starts_with('-') && stray != "-";
    if is_flag && has_no_command {
        let tip = match stray {
            "--json" => "JSON comes from `clscope snapshot` and `clscope doctor --json`",
            "--image-formats" => "that flag goes after `clscope info` or `clscope snapshot`",
            _ => "clinfo's flags go after `clscope info`",
        };
        return Some(tip.into());
    }
    if is_flag {
        return None;
    }

    let file = shell(stray);
    let may_be_report = stray == "-" || Path::new(stray).is_file();
    let takes_report = has_no_command || matches!(first, "info" | "doctor");
    match first {
        "snapshot" => Some(format!(
            "to write that file, use -o {file}; to read it, --from {file}"
        )),
        "replay" => Some("put -- before the program".into()),
        _ if may_be_report && takes_report => {
            Some(format!("to read that report, use --from {file}"))
        }
        _ => None,
    }
}
