use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::input::Source;
use super::{DONE, FOUND, terminal};
use crate::layout::clinfo::BUILD_LOG_HEADING;
use crate::opencl::{KERNEL_MULTIPLE, all_queries};
use crate::print;
use crate::print::clinfo::{self, Gates, Layout, Options};
use crate::probe::Plan;
use crate::report::Report;

/// The release whose flags and layouts these are.
const CLINFO_VERSION: &str = "clinfo version 3.0.25.02.14";
const MAX_SELECTIONS: usize = 256;

#[derive(clap::Args, Default)]
#[command(
    args_override_self = true,
    disable_help_flag = true,
    after_help = "\
Examples:
  clscope info -l                      Platforms and devices by name
  clscope info -d 0:1 --prop mem       The memory figures of one device
  clscope info --format hashcat        The numbers that hashcat's -d takes
  clscope info --format html > a.html  Devices side by side"
)]
pub struct Arguments {
    /// The layout to print
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Labels and units, for people (the default)
    #[arg(long, overrides_with = "raw")]
    human: bool,
    /// Symbolic names and bare values
    #[arg(long)]
    raw: bool,
    /// Symbolic names, as clinfo's JSON
    #[arg(long)]
    json: bool,
    /// Only the names of platforms and devices
    #[arg(short, long)]
    list: bool,
    /// Also try queries that a device does not advertise, and show those that work
    #[arg(short = 'a', long, overrides_with = "always_all_props")]
    all_props: bool,
    /// The same, and show their errors too
    #[arg(short = 'A', long)]
    always_all_props: bool,
    /// Only this device, counted from 0; may be repeated
    #[arg(short, long, value_name = "P:D", value_parser = device)]
    device: Vec<(usize, usize)>,
    /// Only properties whose symbolic name holds this; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = property)]
    prop: Vec<String>,
    /// Add AMD's offline devices
    #[arg(long)]
    offline: bool,
    /// Add the NULL platform as one more platform
    #[arg(long)]
    null_platform: bool,
    #[command(flatten)]
    source: Source,
    /// Print the version of clinfo that this matches
    #[arg(short, long)]
    version: bool,
    /// Print help
    #[arg(short, short_alias = '?', long, action = clap::ArgAction::Help)]
    help: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Clinfo,
    Raw,
    Json,
    List,
    /// As AMD's own clinfo
    Amd,
    /// As john --list=opencl-devices, with the numbers that --devices takes
    John,
    /// As hashcat -I, with the numbers that -d takes
    Hashcat,
    /// A summary for a bug report
    Markdown,
    /// One page with the devices side by side
    Html,
}

/// A layout other than clinfo's, and what its reader should know.
type Printer = (fn(&Report) -> String, Option<&'static str>);

impl Format {
    fn printer(self) -> Option<Printer> {
        Some(match self {
            Format::Clinfo | Format::Raw | Format::Json | Format::List => return None,
            Format::Amd => (print::amd::print, None),
            Format::John => (print::john::print, Some(print::john::CAVEAT)),
            Format::Hashcat => (print::hashcat::print, Some(print::hashcat::CAVEAT)),
            Format::Markdown => (print::markdown::print, None),
            Format::Html => (print::html::print, None),
        })
    }
}

fn device(text: &str) -> Result<(usize, usize)> {
    let numbers = || {
        let (platform, rest) = text.split_once(':')?;
        Some((
            platform.parse().ok()?,
            rest.split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()?,
        ))
    };
    numbers().with_context(|| {
        format!("invalid device specification '{text}': expected PLATFORM:DEVICE, such as 0:1")
    })
}

fn property(text: &str) -> Result<String> {
    let name = text.to_uppercase().replace('-', "_");
    ensure!(
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "invalid property name substring '{text}'"
    );
    Ok(name)
}

impl Arguments {
    fn options(&self) -> Options {
        let is = |format| self.format == Some(format);
        let is_raw = self.raw || is(Format::Raw) || !self.prop.is_empty();
        Options {
            layout: if self.json || is(Format::Json) {
                Layout::Json
            } else if is_raw {
                Layout::Raw
            } else {
                Layout::Human
            },
            list: self.list || is(Format::List),
            gates: if self.always_all_props {
                Gates::ShowErrorsToo
            } else if self.all_props {
                Gates::ShowValues
            } else {
                Gates::Obey
            },
            devices: self.device.clone(),
            properties: self.prop.clone(),
            offline: self.offline,
            null_platform: self.null_platform && self.source.from.is_none(),
        }
    }
}

/// Asks only what will be printed.
fn plan(options: &Options) -> Plan {
    let mut plan = if options.list || !options.properties.is_empty() {
        Plan::names_only()
    } else {
        Plan::default()
    };
    if let Some(queries) = plan.queries.as_mut().filter(|_| !options.list) {
        queries.extend(
            all_queries()
                .filter(|query| options.wants(query))
                .map(|query| query.name.to_owned()),
        );
    }
    Plan {
        build_kernel: plan
            .queries
            .as_ref()
            .is_none_or(|queries| queries.iter().any(|name| name == KERNEL_MULTIPLE.name)),
        ignore_gates: options.gates != Gates::Obey,
        devices: options.devices.clone(),
        null_calls: options.is_whole() && options.layout == Layout::Human,
        null_as_platform: options.null_platform,
        offline_devices: options.offline,
        ..plan
    }
}

fn show(arguments: &Arguments) -> Result<Option<Report>> {
    if arguments.version {
        return terminal::show_plain(&format!("{CLINFO_VERSION}\n")).map(|()| None);
    }
    let options = arguments.options();
    if let Some((print, caveat)) = arguments.format.and_then(Format::printer) {
        let is_filtered = !options.is_whole()
            || options.layout != Layout::Human
            || options.offline
            || arguments.null_platform;
        ensure!(
            !is_filtered,
            "clinfo's flags, such as -d and --prop, go only with its layouts: clinfo, raw, json and list"
        );
        let build_kernel = !matches!(arguments.format, Some(Format::John | Format::Hashcat));
        let mut report = arguments.source.report(&Plan {
            build_kernel,
            null_calls: false,
            ..plan(&options)
        })?;
        if matches!(arguments.format, Some(Format::Markdown | Format::Html)) {
            report = arguments.source.fit_to_post(report);
        }
        if let Some(caveat) = caveat {
            terminal::say(caveat);
            if !report.lists_every_device() || !report.faults.is_empty() {
                terminal::say("some devices are unknown, so the numbers after them may be too low");
            }
        }
        return terminal::show_plain(&print(&report)).map(|()| Some(report));
    }
    let report = arguments.source.report(&plan(&options))?;
    for log in report
        .devices()
        .filter_map(|placed| placed.device.build_log.as_ref())
    {
        terminal::relay(&format!("{BUILD_LOG_HEADING}\n{log}"));
    }
    terminal::show_plain(&clinfo::print(&report, &options))?;
    Ok(Some(report))
}

pub fn run(mut arguments: Arguments, outer: Source) -> Result<u8> {
    arguments.source = arguments.source.or(outer);
    let Some(report) = show(&arguments)? else {
        return Ok(DONE);
    };
    for (platform, device) in &arguments.device {
        if report
            .platforms
            .get(*platform)
            .is_none_or(|found| *device >= found.devices().len())
        {
            terminal::say(&format!("no device {platform}:{device} is listed"));
        }
    }
    for part in arguments
        .prop
        .iter()
        .filter(|part| !all_queries().any(|query| query.name_holds(part)))
    {
        terminal::say(&format!("no property's name holds {part}"));
    }
    Ok(DONE)
}

/// With clinfo's statuses, and its tolerance of unknown flags.
pub fn run_as_clinfo(program: &Path, words: &[OsString]) -> Result<u8> {
    let outcome = clinfo_arguments(program, words)
        .and_then(|arguments| arguments.map_or(Ok(None), |arguments| show(&arguments)));
    match outcome {
        Ok(report) => {
            let failed = |report: Report| {
                report.platforms_error.is_some()
                    || report
                        .platforms
                        .iter()
                        .any(|platform| platform.devices_error.is_some())
            };
            Ok(if report.is_some_and(failed) {
                FOUND
            } else {
                DONE
            })
        }
        Err(error) if error.chain().any(super::is_closed_pipe) => {
            #[cfg(unix)]
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGPIPE)?;
            Err(error)
        }
        Err(error) => {
            terminal::say(&format!("{error:#}"));
            Ok(FOUND)
        }
    }
}

/// Keeps the whole words that clinfo or `info` knows, and hands them to the one parser. `None` after the help.
fn clinfo_arguments(program: &Path, words: &[OsString]) -> Result<Option<Arguments>> {
    use clap::{Args, FromArgMatches};
    let mut command = Arguments::augment_args(
        clap::Command::new("clinfo")
            .about("Shows every property of every OpenCL platform and device"),
    );
    let mut kept: Vec<OsString> = vec!["clinfo".into()];
    kept.extend(
        program
            .to_string_lossy()
            .contains("raw")
            .then(|| "--raw".into()),
    );
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let is_named = |argument: &&clap::Arg| {
            argument
                .get_long()
                .is_some_and(|long| text == format!("--{long}"))
                || argument
                    .get_short()
                    .is_some_and(|short| text == format!("-{short}"))
        };
        let known = command.get_arguments().find(is_named).map(|argument| {
            (
                argument.get_long().unwrap_or_default(),
                argument.get_action().takes_values(),
            )
        });
        match (&*text, known) {
            ("-h" | "-?" | "--help", _) => {
                return terminal::show_plain(&format!(
                    "{CLINFO_VERSION}\n{}",
                    command.render_help()
                ))
                .map(|()| None);
            }
            ("-v" | "--version", _) => {
                return Ok(Some(Arguments {
                    version: true,
                    ..Arguments::default()
                }));
            }
            (_, Some((long, true))) => {
                let mut pair = OsString::from(format!("--{long}="));
                pair.push(
                    words
                        .next()
                        .with_context(|| format!("{text} needs a value"))?,
                );
                kept.push(pair);
            }
            (_, Some(_)) => kept.push(word.clone()),
            (_, None) if text.starts_with("-d") => kept.push(word.clone()),
            (_, None) => {
                terminal::relay(&format!("ignoring unknown command-line parameter {text}"))
            }
        }
    }
    let matches = command.try_get_matches_from_mut(kept).map_err(|error| {
        anyhow::anyhow!("{}", error.to_string().lines().next().unwrap_or_default())
    })?;
    let arguments = Arguments::from_arg_matches(&matches)?;
    ensure!(
        arguments.device.len().max(arguments.prop.len()) <= MAX_SELECTIONS,
        "more than {MAX_SELECTIONS} selections"
    );
    Ok(Some(arguments))
}
