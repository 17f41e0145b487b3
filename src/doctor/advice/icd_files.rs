//! Commands that change `.icd` files. None writes over a file or deletes one: each can be undone.

use super::{as_root, sudo};
use crate::doctor::Case;
use crate::doctor::trials::{Goal, Trials};
use crate::finding::Fix;
use crate::host::SYSTEM_VENDORS;
use crate::host::nesting::is_temporary_icd;
use crate::report::host::{Access, ContainerEngine};
use crate::text::escape::shell;

/// Takes a driver out of the loader's sight.
pub fn disable_driver(case: &Case, source: &str) -> Fix {
    if !source.to_lowercase().contains(".icd") {
        return Fix::Advice(format!("Remove it from {source}."));
    }
    if is_temporary_icd(source.as_ref()) {
        return Fix::advice("Leave it out of what `clscope replay` or `clscope run` is given.");
    }
    if is_read_only(case) {
        return change_at_build(&format!("Leave out {source}"));
    }
    let mut registrations = case.host().into_iter().flat_map(|host| &host.registrations);
    let (mv, renamed) = match registrations.find(|known| known.source == source) {
        Some(registration) => ("mv", registration.disabled_name()),
        // Nobody has seen whether that name is free.
        None => ("mv -i", format!("{source}.disabled")),
    };
    as_root(
        case,
        &format!("{mv} -- {} {}", shell(source), shell(&renamed)),
    )
}

/// Puts one file aside, and writes another that names the library. The two may have one name.
pub fn replace_icd(case: &Case, old_file: &str, new_file: &str, library: &str) -> Vec<Fix> {
    if is_read_only(case) {
        return vec![change_at_build(&format!("Make {new_file} name {library}"))];
    }
    let new_file = if new_file == old_file {
        new_file.to_owned()
    } else {
        unused_file(case, new_file.trim_end_matches(".icd"), &[])
    };
    vec![
        disable_driver(case, old_file),
        write_icd(case, &new_file, library),
    ]
}

/// The folder in which the loader would find a new `.icd` file. There is none where a variable
/// sends it to one file, to nothing, or to a folder that goes when the program ends.
pub fn loader_folder<'a>(case: &Case<'a>) -> Option<&'a str> {
    let folder = case.host()?.vendors_folder.as_ref()?;
    let is_one_driver = case
        .drivers()
        .iter()
        .any(|driver| driver.source == folder.path || driver.name == folder.path);
    let path = folder.path.trim_end_matches('/');
    let is_usable = path == SYSTEM_VENDORS || (folder.access == Access::Granted && !is_one_driver);
    (is_usable && !case.has_temporary_vendors_folder()).then_some(path)
}

/// Registers each library with the loader in use, and says what trying that gave.
pub fn register_and_try(
    case: &Case,
    trials: &mut Trials,
    names_and_libraries: &[(&str, &str)],
    goal: Goal,
) -> Vec<Fix> {
    let Some(folder) = loader_folder(case) else {
        // The loader would not see the files, so no trial stands for these commands.
        return register(case, SYSTEM_VENDORS, names_and_libraries);
    };
    let libraries: Vec<&str> = names_and_libraries.iter().map(|pair| pair.1).collect();
    let mut fixes = register(case, folder, names_and_libraries);
    fixes.extend(trials.result_for(&case.adding_drivers(&libraries), goal));
    fixes
}

/// Registers each library in the folder, as `NAME.icd` unless there is such a file already.
pub fn register(case: &Case, folder: &str, names_and_libraries: &[(&str, &str)]) -> Vec<Fix> {
    let mut fixes = Vec::new();
    if !is_read_only(case) && folder == SYSTEM_VENDORS {
        fixes.push(as_root(case, &format!("mkdir -p {SYSTEM_VENDORS}")));
    }
    let mut written = Vec::new();
    for (name, library) in names_and_libraries {
        let file = unused_file(case, &format!("{folder}/{name}"), &written);
        fixes.push(if is_read_only(case) {
            change_at_build(&format!("Make {file} name {library}"))
        } else {
            write_icd(case, &file, library)
        });
        written.push(file);
    }
    fixes
}

/// `STEM.icd` or, if that is taken, the first of `STEM-2.icd` and so on that is not.
fn unused_file(case: &Case, stem: &str, also_taken: &[String]) -> String {
    let is_taken = |file: &String| {
        let mut registrations = case.host().into_iter().flat_map(|host| &host.registrations);
        also_taken.contains(file) || registrations.any(|known| known.source == *file)
    };
    let mut file = format!("{stem}.icd");
    let mut number = 1;
    while is_taken(&file) {
        number += 1;
        file = format!("{stem}-{number}.icd");
    }
    file
}

fn write_icd(case: &Case, file: &str, library: &str) -> Fix {
    let (file, library, sudo) = (shell(file), shell(library), sudo(case));
    Fix::Command(format!("printf '%s\\n' {library} | {sudo}tee -- {file}"))
}

/// A command would fail inside these, and outside it would change the host's file of that name.
fn is_read_only(case: &Case) -> bool {
    case.host().is_some_and(|host| {
        host.is_sandbox() || host.container_engine == Some(ContainerEngine::Apptainer)
    })
}

fn change_at_build(change: &str) -> Fix {
    Fix::Advice(format!(
        "{change} where this sandbox or image is built. Do not change the host's file, which its \
         own programs use."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doctor::testing::*;

    #[test]
    fn a_new_file_never_takes_the_name_of_another() {
        let scene = Scene::linux().registration("libacme.so").without_sudo();
        let libraries = [("acme", "/a/libacme.so"), ("acme", "-b; id")];
        assert_snapshot!(scene.advice(|case| register(case, SYSTEM_VENDORS, &libraries)), @r"
        $ mkdir -p /etc/OpenCL/vendors
        $ printf '%s\n' /a/libacme.so | tee -- /etc/OpenCL/vendors/acme-2.icd
        $ printf '%s\n' '-b; id' | tee -- /etc/OpenCL/vendors/acme-3.icd
        ");
    }

    #[test]
    fn a_sandbox_gets_no_command_that_would_change_the_host() {
        let file = "/etc/OpenCL/vendors/acme.icd";
        for scene in [
            Scene::linux().inside(Isolation::Snap),
            Scene::linux().inside(Isolation::Flatpak),
            Scene::linux().started_by(ContainerEngine::Apptainer),
        ] {
            let fixes = scene.advice(|case| {
                let mut fixes = register(case, SYSTEM_VENDORS, &[("acme", "libacme.so")]);
                fixes.extend(replace_icd(case, file, file, "libacme.so"));
                fixes.push(disable_driver(case, file));
                fixes
            });
            assert!(!fixes.contains('$'), "{fixes}");
        }
    }
}
