//! Keeps a name that was filled in from making two platforms look like one that is listed twice.

use std::collections::HashMap;

use crate::opencl::queries::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use crate::report::{Answers, Platform, Report};

/// A platform's name and those of its devices.
pub type Listing = (String, Vec<String>);

pub fn listing_of(platform: &Platform) -> Listing {
    let listing = platform.listing();
    (listing.platform, listing.devices)
}

/// The listings so far, each with the version that the report gives its platform.
pub struct Namesakes(HashMap<Listing, Option<String>>);

impl Namesakes {
    pub fn of(report: &Report) -> Namesakes {
        let named = report.platforms.iter().filter(|it| it.name().is_some());
        let entries = named.map(|platform| (listing_of(platform), version_in(&platform.answers)));
        Namesakes(entries.collect())
    }

    /// Adds its number to a filled name that repeats another's, unless the report shows the two to
    /// be the same by their versions. `given` is what the report says of the platform.
    pub fn keep_apart(&mut self, platform: &mut Platform, given: &Answers, number: usize) {
        let version = version_in(given);
        let Some(earlier) = self.0.insert(listing_of(platform), version.clone()) else {
            return;
        };
        let is_same = version.is_some() && version == earlier;
        if !is_same && super::draft::lacks(given, CL_PLATFORM_NAME) {
            let name = format!("{} #{number}", platform.title());
            platform.answers.set(CL_PLATFORM_NAME, name);
        }
    }
}

fn version_in(platform: &Answers) -> Option<String> {
    platform.text(CL_PLATFORM_VERSION).map(String::from)
}
