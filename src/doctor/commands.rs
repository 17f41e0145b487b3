//! The commands that tell one likely cause from another, each for the system that the case is
//! from. A text that does not show its system is taken for Linux's, as most are.

use super::Case;
use crate::finding::Finding;
use crate::report::host::System;
use crate::text::escape::shell;

pub const DOCTOR: &str = "clscope doctor";
pub const SANITIZE: &str = "clscope sanitize -- PROGRAM";

/// Lists Windows's display adapters, each with its status.
pub const WINDOWS_ADAPTERS: &str = "pnputil /enum-devices /class Display";

/// Shows the properties whose names hold this part, for each device.
pub fn show(property: &str) -> String {
    format!("clscope info --prop {property}")
}

pub fn check_kernel(case: &Case, file: Option<&str>) -> String {
    // As a word of its own, such a name would be taken for an option.
    let file = file.filter(|file| !file.starts_with('-'));
    format!("clscope check {}", word(case, file, "FILE.cl"))
}

/// Finds the line at which a kernel goes wrong as it runs. Only on Linux can the real launches be
/// watched, so elsewhere its source must do.
pub fn find_kernel_fault(case: &Case) -> String {
    if case.may_be_linux() {
        SANITIZE.into()
    } else {
        check_kernel(case, None)
    }
}

/// Finds a file below the working folder.
pub fn find_file(case: &Case, name: Option<&str>) -> String {
    let name = word(case, name, "FILE");
    match case.system() {
        Some(System::Windows) => format!("where.exe /r . {name}"),
        _ => format!("find . -name {name}"),
    }
}

/// Finds a word in the kernels and headers below the working folder.
pub fn search_kernels(case: &Case, sought: Option<&str>) -> String {
    let sought = word(case, sought, "NAME");
    match case.system() {
        Some(System::Windows) => format!("findstr /s /n /c:{sought} *.cl *.h"),
        _ => format!("grep -rnF --include='*.cl' --include='*.h' -e {sought} ."),
    }
}

pub fn show_free_memory(case: &Case) -> &'static str {
    match case.system() {
        Some(System::Windows) => "systeminfo",
        Some(System::MacOs) => "memory_pressure",
        _ => "free -h",
    }
}

/// Shows a program's calls, with these options of `trace`. Only on Linux can they be traced.
pub fn trace(case: &Case, options: &[&str]) -> Option<String> {
    let words = [&["clscope", "trace"], options, &["--", "PROGRAM"]].concat();
    case.may_be_linux().then(|| words.join(" "))
}

/// Adds a cause that the program's calls would show, where they can be traced.
pub fn may_be_traced(case: &Case, finding: Finding, cause: &str) -> Finding {
    may_be(finding, cause, trace(case, &[]))
}

/// Adds a cause, if the system has a command that tells it.
pub fn may_be(finding: Finding, cause: &str, command: Option<String>) -> Finding {
    match command {
        Some(command) => finding.may_be(cause, command),
        None => finding,
    }
}

/// A log's text as one word of a command, or else a placeholder. No quoting is safe in both cmd.exe
/// and PowerShell, so on Windows only a text that needs none is taken.
fn word(case: &Case, text: Option<&str>, placeholder: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || r"_.+-/\:".contains(letter);
    match (text, case.system()) {
        (Some(text), Some(System::Windows)) if text.chars().all(is_plain) => text.into(),
        (None, _) | (_, Some(System::Windows)) => placeholder.into(),
        (Some(text), _) => shell(text).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doctor::testing::Scene;

    fn on<T>(system: System, command: impl FnOnce(&Case) -> T) -> T {
        command(&Case::of_report(&Scene::on(system).report))
    }

    #[test]
    fn a_name_cannot_start_a_command_on_any_system() {
        let find = |system, name| on(system, |case| find_file(case, name));
        assert_eq!(find(System::Linux, Some("a&b.h")), "find . -name 'a&b.h'");
        assert_eq!(find(System::Linux, None), "find . -name FILE");
        assert_eq!(find(System::Windows, Some("a&b.h")), "where.exe /r . FILE");
        assert_eq!(find(System::Windows, Some("ab.h")), "where.exe /r . ab.h");
    }

    #[test]
    fn only_linux_is_offered_to_watch_launches() {
        assert_eq!(on(System::Linux, find_kernel_fault), SANITIZE);
        assert_eq!(
            on(System::Windows, find_kernel_fault),
            "clscope check FILE.cl"
        );
    }

    #[test]
    fn only_linux_is_offered_a_trace() {
        let trace_on = |system| on(system, |case| trace(case, &["--sync"]));
        assert_eq!(
            trace_on(System::Linux).unwrap(),
            "clscope trace --sync -- PROGRAM"
        );
        assert_eq!(trace_on(System::MacOs), None);
    }
}
