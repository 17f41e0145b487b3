//! Asking drivers. Their code runs only in worker processes, so that nothing they do can stop clscope.

mod fallback;
mod gather;
#[cfg(windows)]
mod job;
mod process;
mod protocol;
pub mod vendors_folder;
mod worker;

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result};

use gather::Gathered;
use process::{Death, Watch};
pub use process::{WORKER_ARGUMENT, ending_of};
pub use protocol::Plan;
use protocol::{Entry, Request};
pub use worker::main as worker_main;

use crate::host::{self, Surroundings};
use crate::probe::vendors_folder::VendorsFolder;
use crate::report::{
    Driver, DriverCall, DriverOutcome, Ending, Fault, Report, Setting, Stage, Trial,
};

/// After this many, a driver is asked nothing more.
const MAX_HANGS: usize = 2;
const MAX_FAULTS: usize = 8;
const FAULT_LOG_LINES: usize = 12;

#[derive(Clone)]
pub struct Prober<'a> {
    /// How long a driver may stay inside one call.
    pub timeout: Duration,
    pub surroundings: Surroundings,
    /// Told, now and then, what is being waited for.
    pub on_wait: &'a (dyn Fn(&str) + Sync),
}

impl Prober<'_> {
    /// What programs see through the loader or, if that dies while loading, what the drivers show without the culprit.
    pub fn machine(&self, plan: &Plan) -> Result<Report> {
        let drivers = host::registered_drivers(&self.surroundings);
        let mut report = self.through_loader(plan, drivers)?;
        if report.faults.iter().any(is_insurmountable) {
            report = fallback::without_culprits(self, plan, report)?;
        }
        host::drop_unread_registrations(&mut report);
        report.source.clscope = Some(env!("CARGO_PKG_VERSION").into());
        Ok(report)
    }

    fn through_loader(&self, plan: &Plan, drivers: Vec<Driver>) -> Result<Report> {
        let libraries = drivers
            .iter()
            .map(|driver| driver.library.clone())
            .collect();
        let entry = Entry::Loader {
            names: host::loader_names(&self.surroundings),
            drivers: libraries,
        };
        let mut gathered = self.persist(entry, plan, Gathered::new(drivers))?;
        if let Some(DriverOutcome::LoadFailed(error)) = gathered.not_opened.take() {
            gathered.report.loader.get_or_insert_default().error = Some(error);
        }
        Ok(gathered.finish())
    }

    /// Each driver in a worker of its own, side by side, without the loader. Fills in `Driver::alone`.
    pub fn each_alone(&self, plan: &Plan, drivers: &mut [Driver]) -> Result<Vec<Report>> {
        let plan = &Plan {
            null_calls: false,
            null_as_platform: false,
            devices: Vec::new(),
            ..plan.clone()
        };
        side_by_side(
            drivers
                .iter_mut()
                .map(|driver| move || self.alone(plan, driver)),
        )
        .into_iter()
        .collect()
    }

    fn alone(&self, plan: &Plan, driver: &mut Driver) -> Result<Report> {
        let mut gathered = self.persist(
            Entry::Driver(driver.library.clone()),
            plan,
            Gathered::default(),
        )?;
        let not_opened = gathered.not_opened.take();
        driver.unresolved = gathered.unresolved.take();
        let mut report = gathered.finish();
        let file = host::find_library(&self.surroundings, &driver.library)
            .unwrap_or_else(|| driver.library.clone());
        for platform in &mut report.platforms {
            platform.library = Some(file.clone());
        }
        for fault in &mut report.faults {
            (fault.library, fault.registration) =
                (Some(file.clone()), Some(driver.registration.clone()));
        }
        driver.alone = Some(not_opened.unwrap_or(
            match (
                report.platforms.is_empty(),
                report.faults.iter().any(is_insurmountable),
            ) {
                (false, _) => DriverOutcome::Listed,
                (true, true) => DriverOutcome::Faulted,
                (true, false) => DriverOutcome::NoPlatform,
            },
        ));
        driver.platforms_alone = report.listing();
        driver.log.clone_from(&report.log);
        Ok(report)
    }

    /// What the loader lists under another setting. Nothing outside the worker changes.
    pub fn trial(&self, setting: &Setting) -> Result<Trial> {
        let (prober, _folder) = self.with(setting)?;
        let report = prober.through_loader(&Plan::names_only(), Vec::new())?;
        Ok(Trial {
            setting: setting.clone(),
            platforms: report.listing(),
            faulted: !report.faults.is_empty(),
        })
    }

    /// The folder must outlive the prober's use.
    fn with(&self, setting: &Setting) -> Result<(Prober<'_>, Option<VendorsFolder>)> {
        let mut prober = self.clone();
        let is_fresh = |value: &Option<String>| value.as_deref() == Some(Setting::FRESH_FOLDER);
        let needs_folder = setting.drivers.is_some() || setting.variables.values().any(is_fresh);
        let folder = needs_folder
            .then(|| VendorsFolder::naming(setting.drivers.as_deref().unwrap_or_default()))
            .transpose()?;
        #[cfg(unix)]
        if let Some((folder, identity)) = folder.as_ref().zip(self.surroundings.identity.as_ref()) {
            std::os::unix::fs::chown(folder.path(), Some(identity.user), None)?;
        }
        for (variable, value) in folder
            .iter()
            .filter(|_| setting.drivers.is_some())
            .flat_map(VendorsFolder::variables)
        {
            prober.surroundings.change(variable, value);
        }
        for (variable, value) in &setting.variables {
            let fresh = folder
                .as_ref()
                .filter(|_| is_fresh(value))
                .map(|folder| folder.path().into());
            prober
                .surroundings
                .change(variable, fresh.or(value.clone().map(Into::into)));
        }
        if let Some(loader) = &setting.loader {
            prober
                .surroundings
                .change(host::LOADER_VARIABLE, Some(loader.into()));
        }
        Ok((prober, folder))
    }

    /// Runs workers, each avoiding the calls that ended the ones before, until one finishes or none can.
    fn persist(&self, entry: Entry, plan: &Plan, gathered: Gathered) -> Result<Gathered> {
        let mut request = Request {
            entry,
            plan: plan.clone(),
            serial: false,
            fatal: Vec::new(),
            abandoned_platforms: Vec::new(),
        };
        let gathered = RefCell::new(gathered);
        let mut unexplained = None;
        loop {
            let finished = process::run(
                process::command(&self.surroundings)?,
                &request,
                Watch {
                    timeout: self.timeout,
                    on_event: &mut |event| _ = gathered.borrow_mut().take(event),
                    on_wait: &|site| {
                        (self.on_wait)(&waiting_for(site, &request.entry, &gathered.borrow()))
                    },
                },
            )
            .context("cannot start a worker process")?;
            let gathered = &mut *gathered.borrow_mut();
            gathered.report.log = finished.log;
            let Some(death) = finished.death else {
                gathered.report.source.notes.extend(unexplained);
                break;
            };
            if is_ambiguous(&death) {
                request.serial = true;
                let ending = death.ending;
                unexplained = Some(format!(
                    "a driver {ending} when devices were probed side by side, and not one at a time"
                ));
                continue;
            }
            unexplained = None;
            if !record_death(death, &mut request, gathered) {
                break;
            }
        }
        Ok(gathered.into_inner())
    }
}

/// A crash among threads may be any thread's doing, or come from their meeting. A lone hang is plain.
fn is_ambiguous(death: &Death) -> bool {
    death.side_by_side && !(matches!(death.ending, Ending::Hung(_)) && death.in_flight.len() == 1)
}

/// Skipping the call cannot help: it was the loading itself, or no call at all.
fn is_insurmountable(fault: &Fault) -> bool {
    fault.call.stage == Stage::Loading
}

/// Returns whether another worker can get further.
fn record_death(death: Death, request: &mut Request, gathered: &mut Gathered) -> bool {
    let between_calls = || DriverCall {
        function: "a thread of its own".into(),
        ..DriverCall::default()
    };
    let site = death
        .in_flight
        .into_iter()
        .next()
        .unwrap_or_else(between_calls);
    let log = &gathered.report.log;
    let log = log[log.len().saturating_sub(FAULT_LOG_LINES)..].to_vec();
    gathered.blame(site.clone(), death.ending, log);
    let faults = &mut gathered.report.faults;
    if let Some(platform) = site.platform {
        let own: Vec<_> = faults
            .iter()
            .filter(|fault| fault.call.platform == site.platform)
            .collect();
        let hangs = own
            .iter()
            .filter(|fault| matches!(fault.ending, Ending::Hung(_)))
            .count();
        if hangs >= MAX_HANGS || own.len() >= MAX_FAULTS {
            request.abandoned_platforms.push(platform);
            faults.last_mut().expect("one was just added").given_up = true;
        }
    }
    let goes_on = !matches!(site.stage, Stage::Loading | Stage::Exit);
    request.fatal.push(site);
    goes_on
}

fn waiting_for(site: &DriverCall, entry: &Entry, gathered: &Gathered) -> String {
    match (entry, gathered.library_at(site)) {
        (Entry::Driver(library), _) => format!("{site} in {library}"),
        (_, Some(library)) => format!("{site} in {library}"),
        (Entry::Loader { drivers, .. }, None) => {
            format!("{site}: the loader is starting {}", drivers.join(", "))
        }
    }
}

/// Each on a thread that lives as long as its workers do, since Linux ends them with the thread that started them.
pub fn side_by_side<T: Send>(jobs: impl IntoIterator<Item = impl FnOnce() -> T + Send>) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = jobs.into_iter().map(|job| scope.spawn(job)).collect();
        threads
            .into_iter()
            .map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}
