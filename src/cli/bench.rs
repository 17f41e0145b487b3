//! `clscope bench`: measures each device, and says whether it is as it should be.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGINT;

use super::input::{self, Timeout};
use super::{BAD_INPUT, DONE, FOUND, terminal, warnings};
use crate::bench::examine::{Request, examine};
use crate::bench::{Case, rules};
use crate::finding::{Finding, Severity};
use crate::host::Surroundings;
use crate::print;
use crate::print::width::Width;
use crate::probe::bench::{Onlooker, Part};
use crate::probe::{Plan, Prober};
use crate::program::run::device_pattern::{DevicePattern, NoMatch, matching};
use crate::report::{NumberedDevice, Report};
use crate::text::escape;

/// What a shell gives for a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 128 + SIGINT as u8;

#[derive(clap::Args)]
#[command(after_help = "\
Takes about 5 s a device. Every result is checked.

Examples:
  clscope bench
  clscope bench --device 0:1 --burn-in 600
  clscope bench --json -o $(hostname).json    For `clscope diff`

The exit status is 1 if a finding has severity `error`, 130 on Ctrl-C.")]
pub struct Arguments {
    /// Measure only this device: P:D, a PCI address or part of a name; may be repeated
    #[arg(long = "device", value_name = "D", value_parser = DevicePattern::parse)]
    devices: Vec<DevicePattern>,
    /// Then test each device's free memory and its arithmetic under heat, for so long
    #[arg(long, value_name = "SECONDS", value_parser = input::parse_seconds)]
    burn_in: Option<Duration>,
    /// Measure only these parts
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = part_parser())]
    only: Vec<Part>,
    /// Print JSON; short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write the results to this file, all at once [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Prometheus,
}

fn part_parser() -> impl TypedValueParser<Value = Part> {
    PossibleValuesParser::new(Part::MEASURED.map(Part::name)).map(|name| {
        let mut parts = Part::MEASURED.into_iter();
        let part = parts.find(|part| part.name() == name);
        part.expect("the parser allows no other name")
    })
}

pub fn run(mut arguments: Arguments, outer: Timeout) -> Result<u8> {
    arguments.output.take_if(|path| path.as_os_str() == "-");
    if let Some(path) = &arguments.output {
        crate::files::ensure_replaceable(path)?;
    }
    let timeout = arguments.timeout.or(outer);
    let survey = |prober: &Prober| prober.survey(&Plan::default());
    let report = timeout.probing(Surroundings::own(), survey)?;
    warnings::warn_of_drivers(&report);
    let devices = match chosen(&report, &arguments.devices) {
        Ok(devices) => devices,
        Err(no_match) => {
            terminal::say_in_lines(&print::run::no_match(&no_match));
            return Ok(BAD_INPUT);
        }
    };
    let mut parts = Vec::from(Part::MEASURED);
    parts.retain(|part| arguments.only.is_empty() || arguments.only.contains(part));
    let request = Request {
        devices,
        parts,
        burn_in: arguments.burn_in,
    };

    let case = timeout.probing(Surroundings::own(), |prober| {
        // The bar says what is being waited for.
        let on_wait = &|_: &str| {};
        let prober = Prober {
            on_wait,
            ..prober.clone()
        };
        let progress = Progress::start(&request);
        let on_device = |device: &NumberedDevice| progress.begin(device);
        examine(&prober, &report, &request, &progress, on_device)
    })?;
    if let Some(fault) = &case.sensor_fault {
        let (call, ending) = (&fault.call, &fault.ending);
        terminal::say(&format!("the sensors were given up: {call} {ending}"));
    }
    let findings = rules::judge(&case);
    deliver(&case, &findings, &arguments)?;
    Ok(if case.is_interrupted {
        INTERRUPTED
    } else if findings.iter().any(|it| it.severity == Severity::Error) {
        FOUND
    } else {
        DONE
    })
}

/// Absent where there is no pattern, and so all are meant.
fn chosen<'a>(
    report: &'a Report,
    patterns: &[DevicePattern],
) -> Result<Option<Vec<NumberedDevice<'a>>>, NoMatch> {
    if patterns.is_empty() {
        return Ok(None);
    }
    matching(patterns, report).map(Some)
}

fn deliver(case: &Case, findings: &[Finding], arguments: &Arguments) -> Result<()> {
    let format = if arguments.json {
        Format::Json
    } else {
        arguments.format
    };
    let results = |width| match format {
        Format::Text => print::bench::text(case, findings, width),
        Format::Json => print::bench::json(case, findings),
        Format::Prometheus => print::bench::prometheus(case, findings),
    };
    match &arguments.output {
        None => terminal::show(&results(terminal::width())),
        // Whoever reads the file would take a part for the whole.
        Some(path) if case.is_interrupted => {
            terminal::say(&format!("interrupted; {} is as it was", path.display()));
            terminal::show(&print::bench::text(case, findings, terminal::width()))
        }
        Some(path) => {
            let plain = anstream::adapter::strip_str(&results(Width::Unknown)).to_string();
            crate::files::write_atomically(path, plain.as_bytes())
        }
    }
}

/// A bar for each device in turn, on a terminal only, and the ear for Ctrl-C.
struct Progress {
    bar: ProgressBar,
    parts: Vec<Part>,
    is_interrupted: Arc<AtomicBool>,
}

impl Progress {
    /// About what one part takes.
    const PART_TIME: Duration = Duration::from_millis(700);

    fn start(request: &Request) -> Progress {
        let is_interrupted = Arc::<AtomicBool>::default();
        // A second Ctrl-C ends clscope at once, as the first does if these fail.
        let _ = signal_hook::flag::register_conditional_default(SIGINT, is_interrupted.clone());
        let _ = signal_hook::flag::register(SIGINT, is_interrupted.clone());

        let burn_in = request.burn_in.unwrap_or_default();
        let length = Self::position(request.parts.len(), burn_in);
        let template = "{spinner} {elapsed:>3} [{bar:24}] {msg:9} {prefix:.bold}";
        let style = ProgressStyle::with_template(template).expect("a fixed template");
        let bar = ProgressBar::new(length).with_style(style.progress_chars("=> "));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Progress {
            bar,
            parts: request.parts.clone(),
            is_interrupted,
        }
    }

    /// In milliseconds.
    fn position(parts_done: usize, of_burn_in: Duration) -> u64 {
        let time = of_burn_in.saturating_add(Self::PART_TIME * parts_done as u32);
        time.as_millis() as u64
    }

    fn begin(&self, device: &NumberedDevice) {
        self.bar.reset();
        self.bar.set_message("sensors");
        let label = escape::terminal(&device.label()).into_owned();
        self.bar.set_prefix(label);
    }
}

impl Onlooker for Progress {
    fn progress(&self, part: Part, spent: Duration) {
        let done = self.parts.iter().filter(|other| **other < part).count();
        self.bar.set_position(Self::position(done, spent));
        self.bar.set_message(part.name());
    }

    fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
