//! `clscope info`: every property, with clinfo's flags, in clinfo's layouts or another tool's.

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::input::Source;
use super::{DONE, image_formats, terminal};
use crate::doctor::examine::examine;
use crate::host::LoaderOrder;
use crate::layout::clinfo::BUILD_LOG_HEADING;
use crate::opencl::{KERNEL_MULTIPLE, all_queries};
use crate::print;
use crate::print::clinfo::{self, Gates, Layout, Options};
use crate::print::document::Findings;
use crate::probe::{DeviceIndex, Plan};
use crate::report::Report;

/// The release whose flags and layouts these are, as it names itself.
pub const CLINFO_VERSION: &str = "clinfo version 3.0.25.02.14\n";

#[derive(clap::Args)]
#[command(
    args_override_self = true,
    disable_help_flag = true,
    after_help = "\
Examples:
  clscope info -l                      Platforms and devices by name
  clscope info -d 0:1 --prop mem       The memory figures of one device
  clscope info --image-formats         With each device's image formats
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
    #[arg(short, long, value_name = "P:D", value_parser = parse_device)]
    device: Vec<(usize, usize)>,
    /// Only properties whose symbolic name holds this; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = parse_property)]
    prop: Vec<String>,
    /// Add a table of each device's image formats
    #[arg(long)]
    image_formats: bool,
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

/// A layout that is not one of clinfo's.
enum OtherLayout {
    /// A tool's report of every property.
    Properties(fn(&Report) -> String),
    /// A tool's list of devices, by the numbers that it takes. The caveat says when they differ.
    DeviceNumbers {
        print: fn(&Report) -> String,
        caveat: &'static str,
    },
    /// A document that people post.
    Document(fn(&Report, &Findings) -> String),
}

impl Format {
    fn other_layout(self) -> Option<OtherLayout> {
        let numbers = |print, caveat| OtherLayout::DeviceNumbers { print, caveat };
        Some(match self {
            Format::Clinfo | Format::Raw | Format::Json | Format::List => return None,
            Format::Amd => OtherLayout::Properties(print::amd::print),
            Format::John => numbers(print::john::print, print::john::CAVEAT),
            Format::Hashcat => numbers(print::hashcat::print, print::hashcat::CAVEAT),
            Format::Markdown => OtherLayout::Document(print::markdown::print),
            Format::Html => OtherLayout::Document(print::html::print),
        })
    }
}

fn parse_device(text: &str) -> Result<(usize, usize)> {
    platform_and_device(text).with_context(|| {
        format!("invalid device specification '{text}': expected PLATFORM:DEVICE, such as 0:1")
    })
}

/// As clinfo does, this ignores whatever follows the device's digits.
fn platform_and_device(text: &str) -> Option<(usize, usize)> {
    let (platform, rest) = text.split_once(':')?;
    let device = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some((platform.parse().ok()?, device.parse().ok()?))
}

/// Spells the text as a part of a query's name.
fn parse_property(text: &str) -> Result<String> {
    let name = text.to_uppercase().replace('-', "_");
    ensure!(
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "invalid property name substring '{text}'"
    );
    Ok(name)
}

impl Arguments {
    /// How many times the more frequent of `--device` and `--prop` was given.
    pub fn selection_count(&self) -> usize {
        self.device.len().max(self.prop.len())
    }

    fn options(&self) -> Options {
        Options {
            layout: self.layout(),
            list: self.list || self.format == Some(Format::List),
            gates: self.gates(),
            devices: self.device.clone(),
            properties: self.prop.clone(),
            offline: self.offline,
            // Only a live loader can be asked for the NULL platform.
            null_platform: self.null_platform && self.source.from.is_none(),
        }
    }

    fn plan(&self) -> Plan {
        Plan {
            image_formats: self.image_formats,
            ..plan_for(&self.options())
        }
    }

    /// A report's image formats are printed only with the flag, wherever it comes from.
    fn with_chosen_image_formats(&self, mut report: Report) -> Report {
        if self.image_formats {
            image_formats::warn_of_gaps(&report, &self.source);
        } else {
            let lists = report.platforms.iter_mut().flat_map(|one| &mut one.devices);
            lists
                .flatten()
                .for_each(|device| device.image_formats = None);
        }
        report
    }

    fn layout(&self) -> Layout {
        if self.json || self.format == Some(Format::Json) {
            Layout::Json
        } else if self.raw || self.format == Some(Format::Raw) || !self.prop.is_empty() {
            Layout::Raw
        } else {
            Layout::Human
        }
    }

    fn gates(&self) -> Gates {
        if self.always_all_props {
            Gates::ShowErrorsToo
        } else if self.all_props {
            Gates::ShowValues
        } else {
            Gates::Obey
        }
    }
}

pub fn run(mut arguments: Arguments, outer: Source) -> Result<u8> {
    if arguments.version {
        terminal::show_plain(CLINFO_VERSION)?;
        return Ok(DONE);
    }
    arguments.source = arguments.source.or(outer);
    let report = show(&arguments)?;
    warn_of_empty_selections(&arguments, &report);
    Ok(DONE)
}

/// Gets the report, prints it, and returns it.
pub fn show(arguments: &Arguments) -> Result<Report> {
    let is_other_tools = matches!(
        arguments.format,
        Some(Format::Amd | Format::John | Format::Hashcat)
    );
    ensure!(
        !arguments.image_formats || !(is_other_tools || arguments.options().list),
        "--image-formats goes only with the layouts clinfo, raw, json, markdown and html"
    );
    match arguments.format.and_then(Format::other_layout) {
        Some(layout) => show_other_layout(arguments, layout),
        None => show_clinfo_layout(arguments),
    }
}

fn show_clinfo_layout(arguments: &Arguments) -> Result<Report> {
    let options = arguments.options();
    let report = arguments.source.report(&arguments.plan())?;
    let report = arguments.with_chosen_image_formats(report);
    for device in report.devices() {
        if let Some(log) = &device.build_log {
            terminal::relay(&format!("{BUILD_LOG_HEADING}\n{log}"));
        }
    }
    terminal::show_plain(&clinfo::print(&report, &options))?;
    Ok(report)
}

fn show_other_layout(arguments: &Arguments, layout: OtherLayout) -> Result<Report> {
    let options = arguments.options();
    let has_clinfo_flags = !options.is_whole()
        || options.layout != Layout::Human
        || arguments.offline
        || arguments.null_platform;
    ensure!(
        !has_clinfo_flags,
        "clinfo's flags, such as -d and --prop, go only with its layouts: \
         clinfo, raw, json and list"
    );
    let source = &arguments.source;
    let plan = Plan {
        build_kernel: !matches!(layout, OtherLayout::DeviceNumbers { .. }),
        null_calls: false,
        ..arguments.plan()
    };
    let (text, report) = match layout {
        OtherLayout::Properties(print) => {
            let report = source.report(&plan)?;
            (print(&report), report)
        }
        OtherLayout::DeviceNumbers { print, caveat } => {
            // hashcat opens `libOpenCL.so` first, which may be another loader with other devices.
            let order = match arguments.format {
                Some(Format::Hashcat) => LoaderOrder::UnversionedFirst,
                _ => LoaderOrder::VersionedFirst,
            };
            let report = source.report_through(order, &plan)?;
            terminal::say(caveat);
            if !report.lists_every_device() || !report.faults.is_empty() {
                terminal::say("some devices are unknown, so the numbers after them may be too low");
            }
            (print(&report), report)
        }
        OtherLayout::Document(print) => {
            let (report, findings) = judged_report(source, &plan)?;
            let report = arguments.with_chosen_image_formats(report);
            (print(&report, &findings), report)
        }
    };
    terminal::show_plain(&text)?;
    Ok(report)
}

/// A report that may be posted, and what is wrong with its machine.
fn judged_report(source: &Source, plan: &Plan) -> Result<(Report, Findings)> {
    let report = source.load_or_probe(|prober| examine(prober, plan))?;
    let mut report = source.without_personal_names(report);
    let findings = Findings::of(&report);
    // A page embeds its report, where nobody would think to look for their variables and files.
    if source.from.is_none() {
        report.host = None;
        report.trials.clear();
    }
    Ok((report, findings))
}

/// Asks only what will be printed.
fn plan_for(options: &Options) -> Plan {
    let queries = if options.list {
        Plan::names_only()
    } else if options.properties.is_empty() {
        Plan::default()
    } else {
        Plan::names_and(all_queries().filter(|query| options.wants(query)))
    };
    let devices = options.devices.iter();
    Plan {
        build_kernel: queries.includes(KERNEL_MULTIPLE.query()),
        ignore_gates: options.gates != Gates::Obey,
        devices: devices
            .map(|&(platform, device)| DeviceIndex { platform, device })
            .collect(),
        null_calls: options.is_whole() && options.layout == Layout::Human,
        null_as_platform: options.null_platform,
        offline_devices: options.offline,
        ..queries
    }
}

/// clinfo prints nothing for a selection that matches nothing, which hides a slip of the hand.
fn warn_of_empty_selections(arguments: &Arguments, report: &Report) {
    for &(platform, device) in &arguments.device {
        let listed = report.platforms.get(platform);
        if listed.is_none_or(|listed| device >= listed.devices().len()) {
            terminal::say(&format!("no device {platform}:{device} is listed"));
        }
    }
    for part in &arguments.prop {
        if !all_queries().any(|query| query.name_holds(part)) {
            terminal::say(&format!("no property's name holds {part}"));
        }
    }
}
