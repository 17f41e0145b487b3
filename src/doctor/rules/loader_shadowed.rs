//! Finds a loader that comes before the system's, and has both tried to see whether it matters.

use super::prelude::*;
use crate::report::Trial;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-shadowed",
        summary: "Several loaders are installed, and programs may not all get the same one.",
        details: "CUDA, oneAPI, ROCm and conda each ship a libOpenCL that can come before the \
            system's. Loaders read different variables and folders and order platforms \
            differently, so programs can disagree about the devices and their numbers.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::OneWithTrials(check),
};

const SYSTEM_FOLDERS: [&str; 3] = ["/usr/lib", "/lib", "/nix/"];

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    let host = case.linux()?;
    let system = system_loader(host)?;
    let (name, winner) = shadowing_loader(host, system)?;
    let message = format!("{name} is not the system's loader");
    let mut finding =
        Finding::new(Note, message).saw(format!("it leads to {winner}, ahead of {system}"));
    let through_winner = trials.outcome(&through(winner));
    let through_system = trials.outcome(&through(system));
    if let (Some(through_winner), Some(through_system)) = (through_winner, through_system)
        && !list_the_same(through_winner, through_system)
    {
        finding.severity = Warning;
        finding = finding
            .saw(describe(winner, through_winner))
            .saw(describe(system, through_system))
            .means("Programs see different devices, by which loader they get.")
            .advise("Reorder LD_LIBRARY_PATH or /etc/ld.so.conf.d so that one loader serves all.");
    } else if through_winner.is_some() {
        finding = finding.means("Both list the same devices, though perhaps in another order.");
    }
    Some(finding)
}

/// The one in a system folder or, failing that, the runner-up.
fn system_loader(host: &Host) -> Option<&str> {
    let is_in_system_folder = |loader: &&LoaderFile| {
        SYSTEM_FOLDERS
            .iter()
            .any(|folder| loader.path.starts_with(folder))
    };
    let loader = host.loaders.iter().find(is_in_system_folder);
    Some(&loader.or(host.loaders.get(1))?.path)
}

/// A name by which programs ask for the loader, and the other file that they get by it.
fn shadowing_loader<'a>(host: &'a Host, system: &str) -> Option<(&'static str, &'a str)> {
    let first = &host.loaders.first()?.path;
    if first != system {
        return Some(("libOpenCL.so.1", first));
    }
    match &host.loader_link {
        Some(link) if link != system => Some(("libOpenCL.so", link)),
        _ => None,
    }
}

fn through(loader: &str) -> Setting {
    Setting {
        loader: Some(loader.to_owned()),
        ..Setting::default()
    }
}

fn list_the_same(first: &Trial, second: &Trial) -> bool {
    let sorted = |trial: &Trial| {
        let mut platforms = trial.platforms.clone();
        platforms.sort();
        platforms
    };
    sorted(first) == sorted(second)
}

fn describe(loader: &str, trial: &Trial) -> String {
    format!("{loader} lists {}", counted(trial.device_count(), "device"))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    const TOOLKIT_LOADER: &str = "/opt/toolkit/libOpenCL.so.1";

    #[test]
    fn the_two_list_different_devices() {
        let scene = Scene::linux()
            .with_host(|host| host.loaders.insert(0, loader_file(TOOLKIT_LOADER)))
            .tried(super::through(TOOLKIT_LOADER), 0)
            .tried(super::through(SYSTEM_LOADER), 1);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[loader-shadowed]: libOpenCL.so.1 is not the system's loader
          seen    it leads to /opt/toolkit/libOpenCL.so.1, ahead of /usr/lib/libOpenCL.so.1
                  /opt/toolkit/libOpenCL.so.1 lists 0 devices
                  /usr/lib/libOpenCL.so.1 lists 1 device
          means   Programs see different devices, by which loader they get.
          fix     Reorder LD_LIBRARY_PATH or /etc/ld.so.conf.d so that one loader serves all.
        ");
    }

    #[test]
    fn a_loader_behind_the_systems_shadows_nothing() {
        let scene = Scene::linux().with_host(|host| host.loaders.push(loader_file(TOOLKIT_LOADER)));
        scene.assert_silent(&RULE);
    }
}
