//! Where a report comes from: this machine, or a file.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::terminal::{self, Waiting};
use crate::host::Surroundings;
use crate::opencl::{errors, query};
use crate::probe::{Plan, Prober};
use crate::read;
use crate::report::{DriverOutcome, Report, privacy};

#[derive(clap::Args, Clone, Default)]
pub struct Source {
    /// Use a snapshot or a pasted report in place of this machine; - is standard input
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    pub timeout: Timeout,
}

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Timeout {
    /// How long a driver may stay inside one call [default: 30]
    #[arg(long = "timeout", value_name = "SECONDS", value_parser = seconds)]
    limit: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .context("expected a number of seconds above 0")
}

impl Timeout {
    const DEFAULT: Duration = Duration::from_secs(30);

    pub fn or(self, outer: Timeout) -> Timeout {
        Timeout {
            limit: self.limit.or(outer.limit),
        }
    }

    pub fn probing<T>(self, surroundings: Surroundings, work: impl FnOnce(&Prober) -> T) -> T {
        let waiting = Waiting::start();
        work(&Prober {
            timeout: self.limit.unwrap_or(Self::DEFAULT),
            surroundings,
            on_wait: &|what| waiting.update(what),
        })
    }
}

impl Source {
    /// These options may also stand before the command's name.
    pub fn or(self, outer: Source) -> Source {
        Source {
            from: self.from.or(outer.from),
            timeout: self.timeout.or(outer.timeout),
        }
    }

    pub fn report(&self, plan: &Plan) -> Result<Report> {
        self.report_by(|prober| prober.machine(plan))
    }

    pub fn fit_to_post(&self, report: Report) -> Report {
        // This machine's names mean nothing in a stranger's report.
        privacy::remove_names(
            report,
            &if self.from.is_some() {
                Default::default()
            } else {
                crate::host::personal()
            },
        )
    }

    pub fn report_by(&self, probe: impl FnOnce(&Prober) -> Result<Report>) -> Result<Report> {
        match &self.from {
            Some(path) => load(path),
            None => self
                .timeout
                .probing(Surroundings::own(), probe)
                .inspect(warn_of_drivers),
        }
    }
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        crate::text::escape::terminal(&path.to_string_lossy()).into_owned()
    }
}

/// Reads a report, and says on standard error what is doubtful about it.
pub fn load(path: &Path) -> Result<Report> {
    let name = name_of(path);
    let limit = read::MAX_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    let outcome = match path == Path::new("-") {
        true => std::io::stdin().take(limit).read_to_end(&mut bytes),
        false => {
            std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
        }
    };
    outcome.with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= read::MAX_BYTES,
        "{name}: larger than the {} MiB that a report may be",
        read::MAX_BYTES >> 20
    );
    let report = read::report(&bytes).context(name.clone())?;
    if report.source.cut {
        terminal::say(&format!(
            "{name}: the report is cut off; what it lacks is unknown"
        ));
    }
    report
        .source
        .notes
        .iter()
        .for_each(|note| terminal::say(&format!("{name}: {note}")));
    Ok(report)
}

fn warn_of_drivers(report: &Report) {
    report.log.iter().for_each(|line| terminal::relay(line));
    troubles(report)
        .iter()
        .for_each(|line| terminal::say(&crate::text::escape::terminal(line)));
}

fn troubles(report: &Report) -> Vec<String> {
    let mut lines: Vec<_> = report
        .loader_error()
        .map(|error| format!("no OpenCL loader: {error}"))
        .into_iter()
        .collect();
    lines.extend(
        report
            .platforms_error
            .map(|code| format!("clGetPlatformIDs failed: {}", errors::describe(code))),
    );
    for fault in &report.faults {
        lines.push(format!(
            "{fault}{}",
            if fault.given_up {
                "; nothing more was asked of it"
            } else {
                ""
            }
        ));
    }
    lines.extend(
        report
            .drivers
            .iter()
            .filter_map(|driver| match &driver.outcome {
                DriverOutcome::LoadFailed(error) => {
                    Some(format!("driver {} does not load: {error}", driver.label()))
                }
                DriverOutcome::NotADriver => {
                    Some(format!("{} is not an OpenCL driver", driver.label()))
                }
                DriverOutcome::NoPlatform => {
                    Some(format!("driver {} gives no platform", driver.label()))
                }
                _ => None,
            }),
    );
    for (number, platform) in report.numbered_platforms() {
        let driver = format!(
            "driver {}",
            platform.library.as_deref().unwrap_or(platform.title())
        );
        lines.extend(platform.devices_error.map(|code| {
            format!(
                "{driver}: clGetDeviceIDs failed: {}",
                errors::describe(code)
            )
        }));
        lines.extend(platform.device_count.map(|count| {
            format!("{driver}: clGetDeviceIDs claims {count} devices on platform {number}")
        }));
        let devices = platform
            .devices()
            .iter()
            .map(|device| ("clGetDeviceInfo", &device.answers));
        for (call, answers) in [("clGetPlatformInfo", &platform.answers)]
            .into_iter()
            .chain(devices)
        {
            // A short answer is a common slip that loses nothing.
            let too_wide = answers.wrong_sizes.iter().filter(|(name, size)| {
                query(name).is_some_and(|query| **size > query.kind.width() as u64)
            });
            let too_wide = too_wide.map(|(name, size)| {
                (
                    name,
                    format!("the answer has {size} bytes, which its type does not"),
                )
            });
            let malformed = answers
                .malformed
                .iter()
                .map(|(name, fault)| (name, format!("the text is {fault}")));
            let refused = answers
                .unanswered
                .iter()
                .filter(|(_, reason)| reason.contains(" bytes"))
                .map(|(name, reason)| (name, reason.clone()));
            let undefined = answers
                .errors
                .iter()
                .filter(|(_, code)| errors::opencl_error(**code).is_none());
            let all = too_wide
                .chain(malformed)
                .chain(refused)
                .chain(undefined.map(|(name, code)| (name, errors::describe(*code))));
            lines.extend(all.map(|(name, what)| {
                match answers
                    .error_steps
                    .get(name)
                    .filter(|_| name == crate::opencl::KERNEL_MULTIPLE.name)
                {
                    Some(step) => format!("{driver}: {}: {what}", step.call()),
                    None => format!("{driver}: {call}({name}): {what}"),
                }
            }));
        }
    }
    lines.dedup();
    lines.extend(report.source.notes.iter().cloned());
    lines
}
