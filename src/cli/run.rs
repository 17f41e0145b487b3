use std::ffi::OsString;

use anyhow::{Result, ensure};

use super::input::Timeout;
use super::terminal;
use crate::host::{self, Surroundings};
use crate::probe::Plan;
use crate::probe::vendors_folder::VendorsFolder;
use crate::program::process::{Running, ensure_supported, shell_status};
use crate::report::{Driver, DriverOutcome, Platform, Report};
use crate::text::escape;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope run -- john --list=opencl-devices
  clscope run --only nvidia -- hashcat -b")]
pub struct Arguments {
    /// Only platforms whose name holds this text, in any case; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    #[command(flatten)]
    timeout: Timeout,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

fn is_chosen(platform: &Platform, only: &[String]) -> bool {
    only.is_empty()
        || only.iter().any(|text| {
            platform
                .title()
                .to_lowercase()
                .contains(&text.to_lowercase())
        })
}

fn reason_to_hide(driver: &Driver, alone: &Report, only: &[String]) -> Option<String> {
    let names = alone
        .platforms
        .iter()
        .map(Platform::title)
        .collect::<Vec<_>>()
        .join(", ");
    let mut usable = alone
        .platforms
        .iter()
        .filter(|platform| !platform.devices().is_empty())
        .peekable();
    Some(match (&driver.alone, alone.faults.first()) {
        (Some(DriverOutcome::LoadFailed(error)), _) => format!("it does not load: {error}"),
        (Some(DriverOutcome::NotADriver), _) => "it is not an OpenCL driver".into(),
        (_, Some(fault)) => fault.to_string(),
        _ if alone.platforms.is_empty() => "it gives no platform".into(),
        _ if usable.peek().is_none() => format!("{names} has no device"),
        _ if !usable.any(|platform| is_chosen(platform, only)) => {
            format!("{names} does not match --only")
        }
        _ => return None,
    })
}

pub fn run(arguments: Arguments, outer: Timeout) -> Result<u8> {
    ensure_supported("run")?;
    let mut drivers = host::registered_drivers(&Surroundings::own());
    let timeout = arguments.timeout.or(outer);
    let reports = timeout.probing(Surroundings::own(), |prober| {
        prober.each_alone(&Plan::names_only(), &mut drivers)
    })?;
    let say = |text: String| terminal::say(&escape::terminal(&text));
    let (mut kept, mut files) = (Vec::new(), Vec::new());
    for (driver, alone) in drivers.iter().zip(&reports) {
        let file = alone
            .platforms
            .first()
            .and_then(|platform| std::fs::canonicalize(platform.library.as_ref()?).ok());
        let repeated =
            (file.is_some() && files.contains(&file)).then(|| "it is registered twice".to_owned());
        if let Some(reason) = reason_to_hide(driver, alone, &arguments.only).or(repeated) {
            say(format!("hiding {}: {reason}", driver.label()));
            continue;
        }
        for platform in alone
            .platforms
            .iter()
            .filter(|platform| platform.is_empty() || !is_chosen(platform, &arguments.only))
        {
            say(format!(
                "{} stays visible, since it shares {} with a platform that is kept",
                platform.title(),
                driver.library
            ));
        }
        kept.push(driver.library.clone());
        files.push(file);
    }
    ensure!(
        !kept.is_empty() || arguments.only.is_empty(),
        "no platform with a device matches --only {}; `clscope info -l` gives the names",
        arguments.only.join(", ")
    );
    if kept.is_empty() {
        say(
            "no driver has a device, so the program will see none; `clscope doctor` says why"
                .into(),
        );
    } else if kept.len() == drivers.len() {
        say("nothing to hide: every driver loads and has a device".into());
    }
    let folder = VendorsFolder::naming(&kept)?;
    Running::start(&arguments.program, folder.variables(), folder.path())?
        .wait()
        .map(shell_status)
}
