//! Gathers the evidence on a live machine.

use anyhow::Result;

use super::settings_to_try;
use crate::host::{self, Surroundings};
use crate::probe::{Plan, Prober, side_by_side};
use crate::report::{Report, Stage};

/// The loader's view, each driver alone, the machine's files, and the settings that rules want tried.
pub fn examine(prober: &Prober, plan: &Plan) -> Result<Report> {
    let mut drivers = host::registered_drivers(&prober.surroundings);
    let alone_plan = Plan {
        unload: plan.unload,
        ..Plan::names_only()
    };
    let (report, alone) = std::thread::scope(|scope| {
        let alone = scope.spawn(|| prober.each_alone(&alone_plan, &mut drivers));
        (
            prober.machine(plan),
            alone
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    });
    let (mut report, alone) = (report?, alone?);
    // A driver that admits one process at a time may have refused the loader for the other worker's sake.
    if drivers
        .iter()
        .any(|driver| report.seen_only_alone(driver).is_some())
    {
        report = prober.machine(plan)?;
    }
    for (driver, alone) in drivers.into_iter().zip(alone) {
        if let Some(known) = report.drivers.iter_mut().find(|known| {
            known.registration == driver.registration && known.library == driver.library
        }) {
            *known = crate::report::Driver {
                outcome: std::mem::take(&mut known.outcome),
                ..driver
            };
        }
        // Through the loader, a fault at exit names no driver.
        if let Some(own) = alone
            .faults
            .into_iter()
            .find(|fault| fault.call.stage == Stage::Exit)
        {
            report.faults.retain(|fault| {
                fault.call.stage != Stage::Exit
                    || fault
                        .library
                        .as_ref()
                        .is_some_and(|library| Some(library) != own.library.as_ref())
            });
            report.faults.push(own);
        }
    }
    // After the probe, which makes NVIDIA's driver load the modules that it needs.
    let mut facts = host::facts(&prober.surroundings, true);
    if let Some(service) = &mut facts.service {
        let shell = Prober {
            surroundings: Surroundings::own(),
            ..prober.clone()
        };
        service.devices_in_shell = Some(shell.machine(&Plan::names_only())?.devices().count());
        if !prober.surroundings.can_be_assumed() {
            facts.unchecked.push(
                "the process's groups: drivers ran with clscope's own, since only root can take another's".into(),
            );
        }
    }
    report.host = Some(facts);
    try_wishes(prober, &mut report);
    Ok(report)
}

fn try_wishes(prober: &Prober, report: &mut Report) {
    const MAX_TRIALS: usize = 24;
    let wishes = settings_to_try(report);
    let possible = wishes
        .iter()
        .filter(|setting| setting.drivers.is_none() || host::HAS_VENDORS_FOLDER)
        .take(MAX_TRIALS);
    for trial in side_by_side(possible.map(|setting| move || prober.trial(setting))) {
        match trial {
            Ok(trial) => report.trials.push(trial),
            Err(error) => report
                .host
                .iter_mut()
                .for_each(|host| host.unchecked.push(format!("a fix: {error:#}"))),
        }
    }
}

/// What `doctor` asks of the drivers.
pub fn doctor_plan(runs_kernel: bool) -> Plan {
    Plan {
        build_kernel: runs_kernel,
        run_kernel: runs_kernel,
        unload: true,
        ..Plan::default()
    }
}
