//! What hiding drivers does to the numbers of platforms, which people pass to programs.
//!
//! Each loader has its own order, so the numbers are those that the program's loader gives.

use anyhow::Result;

use super::{Choice, Exclusion, Verdict};
use crate::host::DEFAULT_PLATFORM_VARIABLE;
use crate::probe::Prober;
use crate::program::process::Variable;
use crate::report::{Ending, Fault, PlatformListing, Setting, Stage};

/// The platforms in the loader's order. It is empty where no number can have changed, and where the
/// loader dies before it gives any.
#[derive(Default)]
pub struct Numbering {
    platforms: Vec<NumberedPlatform>,
}

pub struct NumberedPlatform {
    pub title: String,
    pub before: usize,
    /// Absent if it is hidden. One that was listed twice has the number of the copy that stays.
    pub after: Option<usize>,
}

/// A platform as its driver gave it alone.
struct Judged<'a> {
    listing: &'a PlatformListing,
    verdict: &'a Verdict<'a>,
}

impl Numbering {
    /// Asks the loader only if some platforms are hidden and others stay.
    pub fn find(prober: &Prober, choices: &[Choice]) -> Result<Numbering> {
        let listable: Vec<&Choice> = choices.iter().filter(|one| can_be_listed(one)).collect();
        let kept = listable.iter().filter(|choice| choice.is_kept()).count();
        if kept == 0 || kept == listable.len() {
            return Ok(Numbering::default());
        }
        let libraries = listable.iter().map(|choice| choice.driver.library.clone());
        let together = prober.trial(&Setting::only_drivers(libraries))?;
        Ok(Numbering::of(together.platforms, judged(&listable)))
    }

    fn of(together: Vec<PlatformListing>, mut alone: Vec<Judged>) -> Numbering {
        // Only some loaders list a driver again for its second registration.
        if together.len() < alone.len() {
            alone.retain(|one| !matches!(one.verdict, Verdict::Hide(Exclusion::Duplicate)));
        }
        let mut platforms = Vec::new();
        let mut staying: Vec<&PlatformListing> = Vec::new();
        for (before, listing) in together.iter().enumerate() {
            let after = match take_match(&mut alone, listing).map(|one| one.verdict) {
                Some(Verdict::Hide(Exclusion::Duplicate)) => {
                    staying.iter().position(|one| *one == listing)
                }
                Some(Verdict::Hide(_)) => None,
                Some(Verdict::Keep { .. }) | None => {
                    staying.push(listing);
                    Some(staying.len() - 1)
                }
            };
            platforms.push(NumberedPlatform {
                title: listing.platform.clone(),
                before,
                after,
            });
        }
        Numbering { platforms }
    }

    /// The platforms that stay, under another number.
    pub fn moved(&self) -> impl Iterator<Item = (&NumberedPlatform, usize)> {
        let platforms = self.platforms.iter();
        let staying = platforms.filter_map(|platform| Some((platform, platform.after?)));
        staying.filter(|(platform, after)| platform.before != *after)
    }

    /// The platform that this value of the variable means, if the value has to change.
    pub fn displaced_default(&self, value: &str) -> Option<&NumberedPlatform> {
        let number: usize = value.trim_start().parse().ok()?;
        let platform = self.platforms.get(number)?;
        (platform.after != Some(number)).then_some(platform)
    }
}

impl NumberedPlatform {
    /// Keeps this platform the default. If it is hidden, the loader takes its first.
    pub fn as_default(&self) -> Variable {
        let value = self.after.map(|number| number.to_string().into());
        (DEFAULT_PLATFORM_VARIABLE, value)
    }
}

/// A driver that hangs in listing its devices would only be waited for a second time.
fn can_be_listed(choice: &Choice) -> bool {
    let hangs_in_listing = |fault: &Fault| {
        fault.call.stage == Stage::Listing && matches!(fault.ending, Ending::Hung(_))
    };
    match choice.verdict {
        Verdict::Hide(Exclusion::Faulted(fault)) if hangs_in_listing(fault) => false,
        _ => !choice.driver.platforms_alone.is_empty(),
    }
}

fn judged<'a>(choices: &[&'a Choice]) -> Vec<Judged<'a>> {
    let mut platforms = Vec::new();
    for Choice { driver, verdict } in choices {
        for listing in &driver.platforms_alone {
            platforms.push(Judged { listing, verdict });
        }
    }
    platforms
}

/// Loaders keep platforms that look alike in the order of registration. A platform may have other
/// devices beside other drivers, and is then known by its name.
fn take_match<'a>(alone: &mut Vec<Judged<'a>>, wanted: &PlatformListing) -> Option<Judged<'a>> {
    let is_same = |one: &Judged| one.listing == wanted;
    let is_namesake = |one: &Judged| one.listing.platform == wanted.platform;
    let same = alone.iter().position(is_same);
    let place = same.or_else(|| alone.iter().position(is_namesake))?;
    Some(alone.remove(place))
}
