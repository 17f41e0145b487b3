use anyhow::Result;

use super::input::Source;
use super::{DONE, terminal};
use crate::doctor::{self, Case};
use crate::host;
use crate::print::diagnosis;
use crate::print::overview::{QUERIES, overview};
use crate::probe::Plan;
use crate::report::Report;
use crate::text::escape;

pub fn run(source: &Source) -> Result<u8> {
    let report = source.report_by(|prober| {
        // The machine's files are read while the drivers load.
        std::thread::scope(|scope| {
            let facts = scope.spawn(|| host::facts(&prober.surroundings, false));
            let report = prober.machine(&Plan::of(&QUERIES))?;
            Ok(Report {
                host: facts.join().ok(),
                ..report
            })
        })
    })?;
    let from = source.from.as_ref().map_or(String::new(), |path| {
        format!(" --from {}", escape::shell(&path.to_string_lossy()))
    });
    let diagnoses = doctor::diagnose(&Case::new(&report, true, None));
    let hint = diagnosis::hint(
        &diagnoses,
        &format!("clscope doctor{from}"),
        report.devices().next().is_some(),
    );
    terminal::show(&(overview(&report) + &hint))?;
    Ok(DONE)
}
