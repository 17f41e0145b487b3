//! Hides single devices of a driver, with the shim's layer.
//!
//! A loader that has no layers would show them all, and say nothing. So the program and its
//! children are given one that has, and a worker checks what that lists before the program starts.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::choice::{Choice, JudgedPlatform};
use super::environment::Environment;
use super::examination::{Examination, Request};
use super::library::SharedLibrary;
use super::pairing::pair;
use super::selection::{SELECTION_FILE, SelectedPlatform, Selection};
use crate::files::cannot_write;
use crate::host::nesting::{LAYERS_VARIABLE, Role};
use crate::host::{self, LOADER_VARIABLE};
use crate::identity::Identity;
use crate::probe::{Plan, Prober};
use crate::program::{platform_order, shim};
use crate::report::host::LoaderFile;
use crate::report::{Platform, PlatformListing, Report};
use crate::text::{escape, joined};

/// The layer, in place and seen to work.
pub struct Filter {
    /// The program's, with the layer and its loader.
    pub environment: Environment,
    /// Where the program's own loader has no layers.
    pub substitution: Option<Substitution>,
}

/// The paths of two loaders.
pub struct Substitution {
    pub own: String,
    pub substitute: String,
}

impl Filter {
    /// `environment` gives the loader the drivers that are kept. `folder` must outlive the program.
    pub fn install(
        prober: &Prober,
        request: &Request,
        machine: &Examination,
        choices: &[Choice],
        mut environment: Environment,
        folder: &Path,
    ) -> Result<Filter> {
        let (loader, substitution) = loader_with_layers(request, machine, &mut environment)?;
        environment.pin_loader(&loader, folder)?;
        let list = |environment: &Environment| {
            // The view's surroundings also lead to the libraries that the program brings.
            let mut surroundings = machine.view.surroundings.clone();
            environment.apply_to(&mut surroundings);
            surroundings.set_variable(LOADER_VARIABLE, Some(loader.path.clone().into()));
            prober.within(surroundings).survey(&Plan::names_only())
        };

        let kept: Vec<&JudgedPlatform> = choices.iter().flat_map(Choice::platforms).collect();
        let selection = select(&kept, || list(&environment))?;
        let file = folder.join(SELECTION_FILE);
        std::fs::write(&file, selection.to_string()).with_context(|| cannot_write(&file))?;
        let library = shim::path_in(folder, Role::Filter.library_name())?;
        shim::unpack(shim::LAYER, &library)?;
        environment.add_filter(library);

        ensure_only_shown(&kept, &list(&environment)?)?;
        Ok(Filter {
            environment,
            substitution,
        })
    }
}

fn loader_with_layers(
    request: &Request,
    machine: &Examination,
    environment: &mut Environment,
) -> Result<(SharedLibrary, Option<Substitution>)> {
    let open = |loader: &LoaderFile| {
        let context = || escape::terminal(&loader.path).into_owned();
        SharedLibrary::find_loader(&loader.path).with_context(context)
    };
    let own = machine.loader();
    let own = own.context("there is no OpenCL loader; `clscope doctor` says more")?;
    if own.reads(LAYERS_VARIABLE) {
        return Ok((open(own)?, None));
    }
    let own_path = escape::terminal(&own.path);
    ensure!(
        request.loader.is_none(),
        "that takes a loader with layers, and {own_path}, which --loader names, has none"
    );
    let installed = host::facts(&environment.surroundings(), host::Depth::Quick).loaders;
    let Some(substitute) = installed.iter().find(|one| one.reads(LAYERS_VARIABLE)) else {
        bail!(
            "that takes a loader with layers, and {own_path} has none; install ocl-icd 2.3 or \
             later, or name such a loader with --loader"
        );
    };
    if !own.reads(platform_order::SORT_VARIABLE) {
        let (name, value) = platform_order::unsorted();
        environment.set(name, value);
    }
    let substitution = Substitution {
        own: own.path.clone(),
        substitute: substitute.path.clone(),
    };
    Ok((open(substitute)?, Some(substitution)))
}

/// `list` is needed only to tell platforms of one name apart, by the order that the loader gives.
fn select(kept: &[&JudgedPlatform], list: impl Fn() -> Result<Report>) -> Result<Selection> {
    let alone: Vec<&Platform> = kept.iter().map(|judged| judged.platform).collect();
    let mut identities = platform_identities(alone.iter().copied());
    let mut order: Vec<Option<usize>> = (0..kept.len()).map(Some).collect();
    if identities.iter().any(Identity::has_earlier_namesake) {
        let listed = list()?.platforms;
        identities = platform_identities(&listed);
        order = pair(&listed, &alone);
    }
    let selected = |(identity, at): (Identity, Option<usize>)| {
        let devices = Vec::from_iter(kept[at?].shown().map(|one| one.identity.clone()));
        (!devices.is_empty()).then_some(SelectedPlatform { identity, devices })
    };
    let platforms = std::iter::zip(identities, order).filter_map(selected);
    Ok(Selection {
        platforms: platforms.collect(),
    })
}

fn platform_identities<'a>(platforms: impl IntoIterator<Item = &'a Platform>) -> Vec<Identity> {
    let platforms = platforms.into_iter();
    Identity::of_each(platforms.map(|platform| platform.name().unwrap_or_default()))
}

fn ensure_only_shown(kept: &[&JudgedPlatform], filtered: &Report) -> Result<()> {
    let listing = |judged: &&JudgedPlatform| PlatformListing {
        platform: judged.platform.title().into(),
        devices: judged
            .shown()
            .map(|one| one.device.title().into())
            .collect(),
    };
    let shown = kept.iter().filter(|judged| judged.shows_a_device());
    let (mut expected, mut listed) = (Vec::from_iter(shown.map(listing)), filtered.listing());
    expected.sort();
    listed.sort();
    if let Some(fault) = filtered.faults.first() {
        bail!(
            "in a trial of that, the loader {} in {}",
            fault.ending,
            fault.call
        );
    }
    let names = joined(filtered.devices().map(|device| device.label()), ", ");
    let names = if names.is_empty() {
        "no device"
    } else {
        &names
    };
    ensure!(
        listed == expected,
        "in a trial of that, the loader listed {}",
        escape::terminal(names)
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn the_layer_reads_the_selection_that_was_written(
            names in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..4), 0..6),
        ) {
            let devices = Identity::of_each(&names);
            let platform = |identity: &Identity| SelectedPlatform {
                identity: identity.clone(),
                devices: devices.clone(),
            };
            let selection = Selection { platforms: devices.iter().map(platform).collect() };
            prop_assert_eq!(Selection::parse(&selection.to_string()), Some(selection));
        }
    }

    #[test]
    fn a_name_means_the_same_as_a_driver_gives_it_and_as_a_report_holds_it() {
        let raw: &[u8] = b"  Card\xae 7 \0junk";
        assert_eq!(
            Identity::of_each([raw]),
            Identity::of_each(["Card\u{fffd} 7"])
        );
    }
}
