//! What was probably meant by a command line that does not parse.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::text::escape::{shell, terminal};

pub fn add(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let word = error
        .get(ContextKind::InvalidArg)
        .or(error.get(ContextKind::InvalidSubcommand));
    let is_stray = matches!(
        error.kind(),
        ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand
    );
    let command = arguments.get(1).map(|command| command.to_string_lossy());
    if let Some(tip) = word
        .zip(command)
        .filter(|_| is_stray)
        .and_then(|(word, command)| tip(&command, &word.to_string()))
    {
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![terminal(&tip).into_owned().into()]),
        );
    }
    error
}

fn tip(command: &str, word: &str) -> Option<String> {
    let (is_first, is_flag) = (command == word, word.starts_with('-') && word != "-");
    let is_report = word == "-" || Path::new(word).is_file();
    Some(match command {
        "--json" if is_first => {
            "JSON comes from `clscope snapshot` and `clscope doctor --json`".into()
        }
        _ if is_first && is_flag => "clinfo's flags go after `clscope info`".into(),
        _ if is_flag => return None,
        "snapshot" => format!(
            "to write that file, use -o {0}; to read it, --from {0}",
            shell(word)
        ),
        "replay" => "put -- before the program".into(),
        _ if is_report && (is_first || matches!(command, "info" | "doctor")) => {
            format!("to read that report, use --from {}", shell(word))
        }
        _ => return None,
    })
}
