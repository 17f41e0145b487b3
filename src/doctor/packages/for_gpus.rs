//! Chooses a driver for each GPU, by its generation and by what the machine has already.

use super::installer::{Installer, Purpose, choose_between, rivals};
use super::system::{Distribution, Release};
use super::table::{ROCM_FROM_AMD, Row, Source};
use super::{Package, describe, install, is_served_by_release, obstacle};
use crate::doctor::family::{Family, Generation};
use crate::doctor::{Case, advice};
use crate::finding::Fix;
use crate::report::Setting;
use crate::report::host::Gpu;

/// The drivers for the GPUs that OpenCL lacks, or PoCL where there is no such GPU.
pub fn install_suitable_driver(case: &Case) -> Vec<Fix> {
    let gpus = case.unserved_gpus();
    if !gpus.is_empty() {
        return install_for_gpus(case, &gpus);
    }
    let has_nvidia_node = case
        .linux()
        .is_some_and(|host| host.is_container() && host.has_node("/dev/nvidiactl") == Some(true));
    if has_nvidia_node && !case.is_registered(Family::Nvidia) {
        return install(case, Package::Driver(Family::Nvidia));
    }
    if case.host().is_some_and(|host| !host.is_linux()) {
        return install(case, Package::Loader);
    }
    if case.is_registered(Family::Pocl) {
        return vec![is_installed_already(case, Family::Pocl)];
    }
    let choice = "Install the GPU vendor's OpenCL driver or, to use the CPU, PoCL:";
    let mut fixes = vec![Fix::advice(choice)];
    fixes.extend(install(case, Package::Driver(Family::Pocl)));
    fixes
}

/// The best driver for each GPU.
pub fn install_for_gpus(case: &Case, gpus: &[&Gpu]) -> Vec<Fix> {
    install_for_each(case, gpus, Choice::AnyDriver)
}

/// Mesa's driver for each GPU, where the vendor's own has passed them over.
pub fn install_mesa_for_gpus(case: &Case, gpus: &[&Gpu]) -> Vec<Fix> {
    install_for_each(case, gpus, Choice::OnlyMesa)
}

/// Among which drivers to choose.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    AnyDriver,
    OnlyMesa,
}

/// GPUs that take the same driver get it once.
fn install_for_each(case: &Case, gpus: &[&Gpu], choice: Choice) -> Vec<Fix> {
    let mut answers: Vec<Vec<Fix>> = Vec::new();
    for gpu in gpus {
        let answer = install_for_gpu(case, gpu, choice);
        if !answers.contains(&answer) {
            answers.push(answer);
        }
    }
    let mut fixes = answers.concat();
    let rocm = Fix::advice(ROCM_FROM_AMD);
    if choice == Choice::AnyDriver
        && gpus.iter().any(|gpu| gets_rocm_only_from_amd(case, gpu))
        && !fixes.contains(&rocm)
    {
        fixes.push(rocm);
    }
    fixes
}

/// Whether ROCm is the GPU's best driver, and the release has no package of it for that GPU.
fn gets_rocm_only_from_amd(case: &Case, gpu: &Gpu) -> bool {
    let Some(generation) = Generation::of(gpu) else {
        return false;
    };
    generation.current_driver() == Some(Family::Amd)
        && case.linux().is_some()
        && obstacle(case, Package::Driver(Family::Amd)).is_none()
        && !case.is_registered(Family::Amd)
        && !is_served_by_release(case, Family::Amd, generation)
}

fn install_for_gpu(case: &Case, gpu: &Gpu, choice: Choice) -> Vec<Fix> {
    // The generations are those of Linux's drivers.
    let generation = Generation::of(gpu).filter(|_| case.linux().is_some());
    let family = match generation {
        Some(generation) => generation.current_driver(),
        None => Family::of_vendor(gpu.vendor),
    };
    let Some(family) = family else {
        return use_the_cpu(case);
    };
    if family == Family::Nvidia && !case.is_registered(family) {
        return install(case, Package::Driver(family));
    }
    if let Some(obstacle) = obstacle(case, Package::Driver(family)) {
        return vec![obstacle];
    }
    if let (Some(installer), Some(generation)) = (Installer::of(case), generation)
        && let Some(row) = best_row(&installer, generation, choice)
    {
        return offer_for_gpu(&installer, row, generation);
    }
    if case.is_registered(family) {
        return vec![is_installed_already(case, family)];
    }
    // Mesa has dropped Clover, and an older Mesa would break the desktop.
    if family == Family::Clover {
        return use_the_cpu(case);
    }
    describe(case, Package::Driver(family))
}

/// The first that serves the GPU and has no rival here or, failing that, the first that serves it.
fn best_row(installer: &Installer, generation: Generation, choice: Choice) -> Option<&'static Row> {
    let is_mesa = |row: &Row| matches!(row.provides, Package::Driver(family) if family.is_mesa());
    let serving: Vec<&Row> = installer
        .rows()
        .filter(|row| row.gpus.contains(&generation))
        .filter(|row| choice == Choice::AnyDriver || is_mesa(row))
        .collect();
    let harmless = serving.iter().find(|row| {
        installer.rival_of(row.name).is_none()
            && installer.rival_to_be_restored(row.name).is_none()
            && rival_for_another_gpu(installer, row.name).is_none()
    });
    harmless.or(serving.first()).copied()
}

/// A package that excludes this one, and that is all there is for one of the GPUs.
fn rival_for_another_gpu(installer: &Installer, name: &str) -> Option<&'static str> {
    let gpus = installer.case.unserved_gpus();
    let generations = gpus.into_iter().filter_map(Generation::of);
    generations
        .filter_map(|generation| only_package_for(installer, generation))
        .find(|needed| rivals(name).any(|rival| rival == *needed))
}

/// That of PoCL stands in for a GPU that no driver supports.
fn only_package_for(installer: &Installer, generation: Generation) -> Option<&'static str> {
    let mut rows = installer
        .rows()
        .filter(|row| row.gpus.contains(&generation));
    if let Some(first) = rows.next() {
        return rows.all(|row| row.name == first.name).then_some(first.name);
    }
    match generation.current_driver() {
        None | Some(Family::Clover) => Some(installer.row_of(Package::Driver(Family::Pocl))?.name),
        Some(_) => None,
    }
}

fn offer_for_gpu(installer: &Installer, row: &Row, generation: Generation) -> Vec<Fix> {
    let case = installer.case;
    let is_newer_than_usual = matches!(row.source, Source::Backports(_));
    let mut fixes = match row.provides {
        Package::Driver(family) if case.is_registered(family) && !is_newer_than_usual => {
            vec![is_installed_already(case, family)]
        }
        _ => match rival_for_another_gpu(installer, row.name) {
            Some(rival) => vec![choose_between(row.name, rival)],
            None => installer.offer(row.name, row.source, Purpose::Add),
        },
    };
    if row.provides == Package::Driver(Family::Rusticl)
        && let Some(driver) = generation.rusticl_driver()
        && !is_enabled_in_rusticl(case, driver)
    {
        let Release {
            distribution,
            number,
        } = installer.release;
        let may_be_too_old = distribution == Distribution::Debian && number.is_none();
        fixes.push(Fix::advice(if may_be_too_old {
            "Then switch on Mesa's rusticl for the GPU, which takes Mesa 23.1 or later:"
        } else {
            "Then switch on Mesa's rusticl for the GPU:"
        }));
        let setting = Setting::default().set("RUSTICL_ENABLE", &with_enabled(case, driver));
        fixes.extend(advice::assignments(case, &setting));
    }
    fixes
}

fn is_enabled_in_rusticl(case: &Case, driver: &str) -> bool {
    let enabled = case.variable("RUSTICL_ENABLE").unwrap_or_default();
    enabled.split(',').any(|name| name == driver)
}

/// The variable replaces rusticl's list, so it must also name the drivers of the other GPUs.
fn with_enabled(case: &Case, driver: &str) -> String {
    let mut drivers = vec![driver];
    if let Some(enabled) = case.variable("RUSTICL_ENABLE")
        && case
            .platforms(Family::Rusticl)
            .any(|platform| !platform.is_empty())
    {
        drivers.push(enabled);
    }
    for gpu in case.unserved_gpus() {
        if let Some(other) = Generation::of(gpu).and_then(Generation::rusticl_driver) {
            drivers.push(other);
        }
    }
    drivers.sort_unstable();
    drivers.dedup();
    drivers.join(",")
}

/// For a GPU that no driver supports.
fn use_the_cpu(case: &Case) -> Vec<Fix> {
    const NO_DRIVER: &str = "No maintained OpenCL driver supports this GPU.";
    if case.is_registered(Family::Pocl) {
        return vec![Fix::Advice(format!("{NO_DRIVER} PoCL uses the CPU."))];
    }
    let mut fixes = vec![Fix::Advice(format!("{NO_DRIVER} To use the CPU:"))];
    fixes.extend(install(case, Package::Driver(Family::Pocl)));
    fixes
}

/// It gives no command: upgrading one package can part a library from its kernel driver.
fn is_installed_already(case: &Case, family: Family) -> Fix {
    let row = Installer::of(case).and_then(|installer| installer.row_of(Package::Driver(family)));
    let package = match row {
        Some(row) => format!(" The distribution's package of it is {}.", row.name),
        None => String::new(),
    };
    Fix::Advice(format!(
        "The driver is installed already. Update the system, in case a newer one helps.{package}"
    ))
}
