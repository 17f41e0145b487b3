//! What a program could list, against what the machine has, and what it has of its own.

use std::collections::BTreeMap;

use crate::doctor::Case;
use crate::doctor::family::may_be_gpu;
use crate::doctor::trials::names_only_in;
use crate::host::LOADER_VARIABLE;
use crate::opencl::names;
use crate::program::audit::Listing;
use crate::report::PlatformListing;

impl<'a> Case<'a> {
    /// Variables are set on purpose. Nobody means a driver to fail, or a loader to overlook one.
    pub(super) fn is_kept_from_devices(&self) -> bool {
        let Some(run) = self.program.filter(|_| !self.has_program_listed_more()) else {
            return false;
        };
        let machine_has = PlatformListing::distinct_devices(&run.machines_listing());
        let has_fewer = PlatformListing::distinct_devices(&self.programs_listing()) < machine_has;
        let has_chosen = !self.variables_changed_by_program().is_empty();
        !self.drivers_lost_to_program().is_empty()
            || (has_fewer && self.programs_own_loader().is_some() && !has_chosen)
    }

    /// The drivers that give the machine a device, and that the program's loader could not load.
    pub fn drivers_lost_to_program(&self) -> Vec<&'a str> {
        let (Some(run), Some(process)) = (self.program, self.process()) else {
            return Vec::new();
        };
        // A library that is registered under two names is not loaded a second time.
        let is_short = match process.listing {
            Listing::Succeeded(Some(count)) => count < run.machines_listing().len(),
            _ => true,
        };
        let mut drivers = process.unloaded_drivers();
        drivers.retain(|driver| is_short && run.has_devices_of(driver));
        drivers
    }

    /// What a worker in the program's place lists, less the drivers that failed only in the
    /// program.
    fn programs_listing(&self) -> Vec<PlatformListing> {
        let mut listing = self.report.listing();
        if let Some(run) = self.program {
            for driver in self.drivers_lost_to_program() {
                listing.retain(|platform| !run.platforms_of(driver).contains(&platform));
            }
        }
        listing
    }

    /// Whether the program got more platforms than a worker in its place, as it may in a sandbox of
    /// its own. The report then does not tell what the program lacked.
    pub fn has_program_listed_more(&self) -> bool {
        let listing = self.program.map(|run| run.seen.listing());
        let in_worker = self.report.platforms.len();
        matches!(listing, Some(Listing::Succeeded(Some(count))) if count > in_worker)
    }

    /// The names of the devices that the machine has, and that the program could not list.
    pub fn devices_lost_to_program(&self) -> Vec<String> {
        let Some(run) = self.program.filter(|run| run.seen.has_used_opencl()) else {
            return Vec::new();
        };
        if self.has_program_listed_more() || self.is_replayed() {
            return Vec::new();
        }
        names_only_in(&run.machines_listing(), &self.programs_listing())
    }

    /// Whether the program searched in vain for a GPU, and none is listed.
    pub fn lacks_gpu_for_program(&self) -> bool {
        let search = self
            .program
            .and_then(|run| run.seen.calls.empty_search.as_ref());
        let wanted = search.and_then(|search| search.device_type);
        wanted.is_some_and(|bits| bits & names::GPU != 0 && bits & names::CPU == 0)
            && !self.report.devices().any(|device| may_be_gpu(&device))
    }

    /// The file of the program's loader, if it is another than the machine's.
    pub fn programs_own_loader(&self) -> Option<&'a str> {
        self.process()?.loader()?;
        let machines = self.program?.machine.as_ref()?.loader.as_ref();
        let own = &self.host()?.loaders.first()?.path;
        (Some(own) != machines).then_some(own)
    }

    /// Those of OpenCL's variables that the program, or a script on the way to it, set or unset.
    /// Each has the value with which the program was started.
    pub fn variables_changed_by_program(&self) -> BTreeMap<&'a str, Option<&'a str>> {
        let machine = self.program.and_then(|run| run.machine.as_ref());
        let (Some(machine), Some(host)) = (machine, self.host()) else {
            return BTreeMap::new();
        };
        // What the program changed cannot be told from the many that replay sets.
        if self.is_replayed() {
            return BTreeMap::new();
        }
        let names = machine.variables.keys().chain(host.environment.keys());
        let given = names.map(|name| (&**name, machine.variables.get(name).map(String::as_str)));
        let chooses_devices = |name: &str| !name.starts_with("LD_") && name != LOADER_VARIABLE;
        given
            .filter(|(name, value)| chooses_devices(name) && host.variable(name) != *value)
            .collect()
    }
}
