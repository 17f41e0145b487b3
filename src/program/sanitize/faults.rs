//! Gathers what is found, tells of it at once, and saves the launches that show something new.
//!
//! A launch is examined before the driver gets it, and the driver may yet refuse it. So what it
//! shows is only suspected until it has run.

use super::{News, Options};
use crate::finding::{Finding, Fix, Severity};
use crate::kernel::build::Compiled;
use crate::kernel::execute::Budget;
use crate::kernel::launch::Launch;
use crate::kernel::launch::save::{Recorder, Saved};
use crate::kernel::{Checked, Findings};
use crate::text::{escape, joined};

/// The findings of the launches that have run.
pub struct Faults<'a> {
    options: &'a Options,
    tell: &'a dyn Fn(News),
    known: Findings,
    has_warned_of_endless: bool,
}

/// The findings of one launch that has not yet run.
pub struct Suspicion {
    found: Findings,
    saved: Option<Saved>,
}

impl<'a> Faults<'a> {
    pub fn new(options: &'a Options, tell: &'a dyn Fn(News)) -> Faults<'a> {
        Faults {
            options,
            tell,
            known: Findings::default(),
            has_warned_of_endless: false,
        }
    }

    /// Must come before the launch is executed. Gives nothing unless launches are saved.
    pub fn record(&self, launch: &mut Launch) -> Option<Recorder> {
        let is_saving = self.options.save_folder.is_some();
        is_saving.then(|| Recorder::attach(launch))
    }

    /// Must come while the launch's contents can still be read.
    pub fn suspect(
        &self,
        found: Findings,
        recorder: Option<Recorder>,
        compiled: &Compiled,
        launch: &Launch,
    ) -> Suspicion {
        let mut saved = None;
        if let (Some(folder), Some(recorder)) = (&self.options.save_folder, recorder)
            && self.known.would_be_new(&found)
        {
            match recorder.save(folder, &launch.kernel, compiled, launch) {
                Ok(files) => saved = Some(files),
                Err(error) => (self.tell)(News::NotSaved(&error)),
            }
        }
        Suspicion { found, saved }
    }

    /// Said only once, since a kernel that does end may be launched for hours.
    pub fn warn_of_endless(&mut self, kernel: &str) {
        if !std::mem::replace(&mut self.has_warned_of_endless, true) {
            (self.tell)(News::MayBeEndless(kernel));
        }
    }

    /// The launch has run.
    pub fn confirm(&mut self, Suspicion { mut found, saved }: Suspicion) {
        let is_fault = |finding: &Finding| finding.severity > Severity::Note;
        for fix in saved.iter().flat_map(|saved| self.how_to_repeat(saved)) {
            found.add_fix(is_fault, fix);
        }
        for finding in self.known.absorb(found).into_iter().filter(is_fault) {
            (self.tell)(News::Found(&finding));
        }
    }

    fn how_to_repeat(&self, saved: &Saved) -> Vec<Fix> {
        let words = joined(saved.words.iter().map(|word| escape::shell(word)), " ");
        let mut command = format!("clscope {words}");
        let limit = self.options.budget.steps_per_group;
        if limit != Budget::WHOLE.steps_per_group {
            command += &format!(" --max-steps {limit}");
        }
        let mut fixes = vec![
            Fix::advice("this repeats the launch, with no driver:"),
            Fix::Command(command),
        ];
        fixes.extend(saved.caveat.as_ref().map(Fix::advice));
        fixes
    }

    pub fn finish(self) -> Vec<Checked> {
        self.known.finish()
    }
}

impl Suspicion {
    /// The launch never ran, so nothing that it showed has happened.
    pub fn dismiss(self) {
        if let Some(saved) = self.saved {
            saved.discard();
        }
    }
}
