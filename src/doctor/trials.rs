//! Fixes that were tried, and those that rules would like to have tried.
//!
//! Rules do not touch the machine. On a live one they therefore run twice: `examine` runs them to
//! collect the settings that they ask about, tries each in a worker and stores the outcome in the
//! report, and the second run finds it there. For a paste, every outcome stays unknown.

use crate::finding::{Fix, TrialResult};
use crate::report::{PlatformListing, Report, Setting, Trial};

/// Answers a rule's questions about settings, and remembers those that it could not answer.
pub struct Trials<'a> {
    report: &'a Report,
    requests: Vec<Setting>,
}

impl<'a> Trials<'a> {
    pub fn of(report: &'a Report) -> Trials<'a> {
        Trials {
            report,
            requests: Vec::new(),
        }
    }

    /// The settings that were asked about and have not been tried, in the order of asking.
    pub fn into_requests(self) -> Vec<Setting> {
        self.requests
    }

    /// What the loader lists under a setting. If that is not known, it is requested.
    pub fn outcome(&mut self, setting: &Setting) -> Option<&'a Trial> {
        let known = self
            .report
            .trials
            .iter()
            .find(|trial| trial.setting == *setting);
        if known.is_none() && !self.requests.contains(setting) {
            self.requests.push(setting.clone());
        }
        known
    }

    /// Whether a setting gives more devices than there are now.
    pub fn effect(&mut self, setting: &Setting) -> Effect {
        let Some(trial) = self.outcome(setting) else {
            return Effect::NotTried;
        };
        let devices_now = PlatformListing::distinct_devices(&self.report.listing());
        if !trial.faulted && trial.device_count() > devices_now {
            Effect::Helps
        } else {
            Effect::DoesNotHelp
        }
    }

    /// The line that follows a fix, if it was tried.
    pub fn result_line(&mut self, setting: &Setting) -> Option<Fix> {
        let trial = self.outcome(setting)?;
        let result = if trial.faulted {
            TrialResult::CrashedOrHung
        } else {
            TrialResult::Devices(trial.device_count())
        };
        Some(Fix::Tried(result))
    }
}

/// What a setting does to the number of devices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Helps,
    DoesNotHelp,
    NotTried,
}

#[cfg(test)]
mod tests {
    use crate::doctor::settings_to_try;
    use crate::doctor::testing::*;

    #[test]
    fn a_setting_is_requested_until_it_has_been_tried() {
        let cure = Setting::default().unset("POCL_DEVICES");
        let scene = Scene::linux()
            .platform(POCL, [])
            .variable("POCL_DEVICES", "cpu");
        assert_eq!(settings_to_try(&scene.report), std::slice::from_ref(&cure));
        assert_eq!(settings_to_try(&scene.tried(cure, 1).report), []);
    }
}
