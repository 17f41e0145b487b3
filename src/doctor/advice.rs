//! Fixes that several rules suggest, other than installing a package.

use super::Case;
use super::trials::Trials;
use crate::finding::Fix;
use crate::host::SYSTEM_VENDORS;
use crate::report::Setting;
use crate::text::escape::shell;

/// Takes a driver out of the loader's sight, in a way that can be undone.
pub fn disable(source: &str) -> Fix {
    if source.to_lowercase().ends_with(".icd") {
        let renamed = shell(&format!("{source}.disabled"));
        Fix::Command(format!("sudo mv -- {} {renamed}", shell(source)))
    } else {
        Fix::Advice(format!("Remove it from {source}."))
    }
}

/// Makes an `.icd` file name a library.
pub fn write_icd(file: &str, library: &str) -> Fix {
    let (file, library) = (shell(file), shell(library));
    Fix::Command(format!("printf '%s\\n' {library} | sudo tee -- {file}"))
}

/// Registers a library with the system's loader, as `NAME.icd`.
pub fn register(name: &str, library: &str) -> [Fix; 2] {
    [
        Fix::Command(format!("sudo mkdir -p {SYSTEM_VENDORS}")),
        write_icd(&format!("{SYSTEM_VENDORS}/{name}.icd"), library),
    ]
}

/// The commands that set a setting's variables, and what trying it gave.
pub fn set_variables(trials: &mut Trials, setting: &Setting) -> Vec<Fix> {
    let mut fixes = Vec::new();
    for (name, value) in &setting.variables {
        fixes.push(Fix::Command(match value.as_deref() {
            // The shell is meant to run this one.
            Some(Setting::FRESH_FOLDER) => format!("export {name}={}", Setting::FRESH_FOLDER),
            Some(value) => format!("export {}={}", shell(name), shell(value)),
            None => format!("unset {}", shell(name)),
        }));
    }
    fixes.extend(trials.result_line(setting));
    fixes
}

/// `clscope run`, which hides the drivers that do not work, after a sentence that leads up to it.
pub fn run_with_working_drivers(case: &Case, lead: &str) -> Vec<Fix> {
    suggest_run(case, lead, "clscope run -- PROGRAM".into())
}

/// The same with only one platform, by its name or the placeholder `NAME`.
pub fn run_with_only(case: &Case, lead: &str, platform: &str) -> Vec<Fix> {
    let command = format!("clscope run --only {} -- PROGRAM", shell(platform));
    suggest_run(case, lead, command)
}

fn suggest_run(case: &Case, lead: &str, command: String) -> Vec<Fix> {
    // The command exists only on Linux. A paste may be from there.
    if case.host().is_some_and(|host| !host.is_linux()) {
        return Vec::new();
    }
    vec![Fix::advice(lead), Fix::Command(command)]
}

/// Both cures for a driver that is in the way: for one run, and for good.
pub fn hide_driver(case: &Case, trials: &mut Trials, source: &str) -> Vec<Fix> {
    let mut fixes = run_with_working_drivers(case, "For one run, without root:");
    fixes.push(Fix::advice("For good:"));
    fixes.push(disable(source));
    if case.drivers().iter().any(|driver| driver.source == source) {
        fixes.extend(trials.result_line(&case.removing_driver(source)));
    }
    fixes
}
