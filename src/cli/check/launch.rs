//! `clscope check --launch`: the static checks of one file, and the execution of one launch of it.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::{Value, json};

use crate::kernel::build::{Build, Compiled, Signature};
use crate::kernel::execute::Budget;
use crate::kernel::launch::file::{self, LaunchFile};
use crate::kernel::launch::{Grid, spelt};
use crate::kernel::{Checked, Checker, DoesNotCompile, Examined, Examiner};
use crate::text::units::counted;
use crate::text::{escape, joined};

/// Even an empty kernel would take minutes for so many, and any other hours.
const MAX_WORK_ITEMS: u64 = 1 << 36;
/// A shorter launch shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// How much of a launch was executed.
pub struct Coverage {
    kernel: String,
    grid: Grid,
    is_local_size_chosen: bool,
    /// Fewer than the grid has, if the file names only some.
    groups_wanted: u64,
    groups_completed: u64,
}

pub fn check(
    checker: &Checker,
    source: &Path,
    path: &Path,
    budget: Budget,
) -> Result<(Checked, Coverage)> {
    let mut file = file::read(path)?;
    let compiled = match &file.build {
        Some(saved) => {
            let build = saved.load(source, checker.flags, file::folder_of(path));
            let mut build = build.with_context(|| path.display().to_string())?;
            if !is_saved_with(source, path) {
                build.prefer_headers_on_disk();
            }
            Compiled::new(&checker.clang, &build)?
        }
        None => compile(checker, source)?,
    };
    signature(&compiled, &file.launch.kernel)
        .and_then(|signature| file.fit(&signature))
        .with_context(|| format!("{} does not fit {}", path.display(), source.display()))?;
    refuse_too_large(&file).with_context(|| path.display().to_string())?;

    // A target's devices may each need a compilation of their own. A saved build has its device.
    let analysed = if checker.target.is_some() && file.build.is_none() && source.is_file() {
        checker.check(source)?
    } else {
        compiled.analyse(checker.target)?
    };
    let examined = execute(&mut Examiner::new(compiled), &file, budget)?;
    let coverage = Coverage {
        groups_wanted: file.group_count(),
        groups_completed: examined.groups_completed,
        is_local_size_chosen: file.launch.is_local_size_chosen,
        grid: file.launch.grid,
        kernel: file.launch.kernel,
    };
    let checked = analysed.join_launch(examined.found, &coverage.kernel, coverage.is_whole());
    Ok((checked, coverage))
}

/// Whether the source is the copy that was saved with the launch file, and not the user's own.
fn is_saved_with(source: &Path, launch: &Path) -> bool {
    let [source, copy] = [source, &launch.with_extension("cl")].map(Path::canonicalize);
    source.is_ok_and(|source| copy.is_ok_and(|copy| source == copy))
}

/// As the target's first device would. If that refuses the source, the static checks say why.
fn compile(checker: &Checker, source: &Path) -> Result<Compiled> {
    let build = Build::of_file(source, checker.flags)?;
    let device = checker.target.and_then(|target| target.devices().next());
    if let Some(device) = device {
        let for_device = Build::new(build.units.clone(), &device.answers);
        match Compiled::new(&checker.clang, &for_device) {
            Err(error) if error.is::<DoesNotCompile>() && source.is_file() => {}
            result => return result,
        }
    }
    Compiled::new(&checker.clang, &build)
}

fn signature(compiled: &Compiled, kernel: &str) -> Result<Signature> {
    compiled.signature(kernel).ok_or_else(|| {
        let kernels = compiled.kernels();
        let others = joined(kernels.iter().map(|name| format!("`{name}`")), ", ");
        match kernels.len() {
            0 => anyhow!("there is no kernel `{kernel}`, nor any other"),
            _ => anyhow!("there is no kernel `{kernel}`, only {others}"),
        }
    })
}

fn refuse_too_large(file: &LaunchFile) -> Result<()> {
    let grid = file.launch.grid;
    let in_groups = file
        .group_count()
        .saturating_mul(grid.local.iter().product());
    let work_items = in_groups.min(grid.work_items());
    ensure!(
        work_items <= MAX_WORK_ITEMS,
        "{work_items} work-items are over the {MAX_WORK_ITEMS} that can be executed; make the \
         launch smaller, or name some groups in `only_groups`"
    );
    Ok(())
}

fn execute(examiner: &mut Examiner, file: &LaunchFile, budget: Budget) -> Result<Examined> {
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} groups, {eta} left");
    let progress = ProgressBar::hidden().with_style(style.expect("a fixed template"));
    progress.set_length(file.group_count());
    let mut is_due = io::stderr().is_terminal();
    let groups = file.groups().into_iter().flatten().inspect(|_| {
        if is_due && progress.elapsed() > PATIENCE {
            progress.set_draw_target(ProgressDrawTarget::stderr());
            is_due = false;
        }
        progress.inc(1);
    });
    let examined = examiner.examine(&file.launch, groups, budget);
    progress.finish_and_clear();
    examined
}

impl Coverage {
    pub fn is_whole(&self) -> bool {
        self.groups_completed == self.grid.groups()
    }

    /// The keys are those of `sanitize`.
    pub fn json(&self) -> Value {
        json!({
            "launches": 1,
            "launches_checked": u64::from(self.groups_completed > 0),
            "groups": self.grid.groups(),
            "groups_checked": self.groups_completed,
        })
    }

    /// What was executed, in lines for a terminal.
    pub fn text(&self) -> String {
        let grid = &self.grid;
        let mut text = format!(
            "Executed {} of {} of `{}`, with global size {} and local size {}.\n",
            self.groups_completed,
            counted(grid.groups() as usize, "group"),
            escape::terminal(&self.kernel),
            spelt(grid.used(&grid.global)),
            spelt(grid.used(&grid.local))
        );
        if self.is_local_size_chosen {
            text += "The launch leaves the local size open, and a driver may choose another.\n";
        }
        if !grid.is_uniform() {
            text += "The local size does not divide the global size, so the last groups are \
                     smaller. OpenCL 1.2 refuses such a launch.\n";
        }
        text
    }

    /// A sentence on the groups that were left out, if any were.
    pub fn gap(&self) -> Option<String> {
        let reason = if self.groups_completed < self.groups_wanted {
            "the execution was stopped"
        } else {
            "the launch file names only some"
        };
        let left_out = counted(
            (self.grid.groups() - self.groups_completed) as usize,
            "group",
        );
        let kernel = &self.kernel;
        (!self.is_whole()).then(|| format!("Not checked: {left_out} of `{kernel}`, since {reason}"))
    }
}
