//! The interceptor of `run --device`: it shows a program only the selected platforms and devices.
//!
//! It remembers nothing, and asks the drivers anew at each call that lists. So it needs no lock, and
//! is as right after a `fork` as the drivers are.

use super::chain::{Interceptor, Outcome, Pending};
use super::selection::Selection;
use crate::border::kinds::{Device, Platform};
use crate::border::output::{ListOut, Out};
use crate::border::{Arguments, Handle};
use crate::calls::Function;
use crate::calls::constants::*;
use crate::downstream::Downstream;
use crate::identity::Identity;

/// ocl-icd takes the platform of this number where a call names none.
const DEFAULT_PLATFORM_VARIABLE: &str = "OCL_ICD_DEFAULT_PLATFORM";

/// Answers the calls that list devices, or choose among them.
pub struct DeviceFilter {
    pub selection: Selection,
}

/// A platform that the program sees.
struct Shown<'a, 's> {
    handle: Handle<'a, Platform>,
    devices: &'s [Identity],
}

impl Interceptor for DeviceFilter {
    fn intercept<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        use Function::{clCreateContextFromType, clGetDeviceIDs, clGetPlatformIDs};
        let call = pending.call();
        let named_platform = call.first::<Platform>();
        match call.function() {
            clGetPlatformIDs | clGetDeviceIDs | clCreateContextFromType => self.answer(pending),
            // The loader's own default may be hidden.
            _ if named_platform.is_some_and(Handle::is_null) => {
                match self.platform(pending.driver(), None) {
                    Ok(default) => pending.pass_on_for(default.handle),
                    Err(code) => pending.end_with(code),
                }
            }
            _ => pending.pass_on(),
        }
    }
}

impl DeviceFilter {
    fn answer<'a>(&self, pending: Pending<'a>) -> Outcome<'a> {
        let driver = pending.driver();
        let devices_of =
            |platform, wanted| self.platform(driver, platform)?.of_type(driver, wanted);
        match pending.call().arguments() {
            Arguments::clGetPlatformIDs {
                platforms,
                num_platforms,
                ..
            } => {
                let shown = self.platforms(driver);
                let handles = Vec::from_iter(shown.iter().map(|platform| platform.handle));
                let code = list(
                    &handles,
                    platforms,
                    num_platforms,
                    CL_PLATFORM_NOT_FOUND_KHR,
                );
                pending.end_with(code)
            }
            Arguments::clGetDeviceIDs {
                platform,
                device_type,
                devices,
                num_devices,
                ..
            } => pending.end_with(match devices_of(Some(platform), device_type) {
                Ok(found) => list(&found, devices, num_devices, CL_DEVICE_NOT_FOUND),
                Err(code) => code,
            }),
            Arguments::clCreateContextFromType {
                properties,
                device_type,
                ..
            } => match devices_of(properties.platform(), device_type) {
                Ok(found) if found.is_empty() => pending.end_with(CL_DEVICE_NOT_FOUND),
                Ok(found) => pending.create_context_of(&found),
                Err(code) => pending.end_with(code),
            },
            _ => pending.pass_on(),
        }
    }

    /// In the loader's order.
    fn platforms<'a>(&self, driver: &'a Downstream) -> Vec<Shown<'a, '_>> {
        let handles = driver.platforms().unwrap_or_default();
        let names = handles.iter();
        let names = names.map(|handle| driver.platform(*handle, CL_PLATFORM_NAME).into_bytes());
        let identities = Identity::of_each(names);
        let shown = |(handle, identity): (Handle<'a, Platform>, Identity)| {
            let mut selected = self.selection.platforms.iter();
            let devices = &selected.find(|one| one.identity == identity)?.devices;
            Some(Shown { handle, devices })
        };
        std::iter::zip(handles, identities)
            .filter_map(shown)
            .collect()
    }

    /// The one that a call names or, if it names none, the default among those that are shown.
    fn platform<'a>(
        &self,
        driver: &'a Downstream,
        named: Option<Handle<Platform>>,
    ) -> Result<Shown<'a, '_>, i32> {
        let mut shown = self.platforms(driver).into_iter();
        let found = match named.filter(|handle| !handle.is_null()) {
            Some(named) => shown.find(|one| one.handle.address() == named.address()),
            None => default_platform_number().and_then(|number| shown.nth(number)),
        };
        found.ok_or(CL_INVALID_PLATFORM)
    }
}

impl<'a> Shown<'a, '_> {
    /// The driver says what a type means, and refuses one that is none.
    fn of_type(&self, driver: &'a Downstream, wanted: u64) -> Result<Vec<Handle<'a, Device>>, i32> {
        let shown = self.all_devices(driver)?;
        let shown_of_type = |wanted| {
            let mut found = driver.devices(self.handle, wanted)?;
            found.retain(|device| contains(&shown, *device));
            Ok::<_, i32>(found)
        };
        let mut found = shown_of_type(wanted)?;
        // Where the driver's default is hidden, the first device that is shown takes its place.
        if wanted & CL_DEVICE_TYPE_DEFAULT != 0
            && let Some(&first) = shown.first()
            && !contains(&found, first)
            && shown_of_type(CL_DEVICE_TYPE_DEFAULT).is_ok_and(|default| default.is_empty())
        {
            found.insert(0, first);
        }
        Ok(found)
    }

    fn all_devices(&self, driver: &'a Downstream) -> Result<Vec<Handle<'a, Device>>, i32> {
        let handles = driver.devices(self.handle, CL_DEVICE_TYPE_ALL)?;
        let names = handles.iter();
        let names = names.map(|handle| driver.device(*handle, CL_DEVICE_NAME).into_bytes());
        let identities = Identity::of_each(names);
        let pairs = std::iter::zip(handles, identities);
        let shown = pairs.filter(|(_, identity)| self.devices.contains(identity));
        Ok(shown.map(|(handle, _)| handle).collect())
    }
}

fn contains(devices: &[Handle<Device>], device: Handle<Device>) -> bool {
    devices.iter().any(|one| one.address() == device.address())
}

/// Hands a list over as `clGetPlatformIDs` and `clGetDeviceIDs` do, and gives the call's code.
fn list<K>(found: &[Handle<K>], room: ListOut<usize>, count: Out<u32>, if_empty: i32) -> i32 {
    let has_no_room = room.is_wanted() && room.capacity() == 0;
    let wants_nothing = !room.is_wanted() && !count.is_wanted();
    if has_no_room || wants_nothing {
        return CL_INVALID_VALUE;
    }
    room.fill(&Vec::from_iter(found.iter().map(|one| one.address())));
    count.set(found.len() as u32);
    if found.is_empty() {
        if_empty
    } else {
        CL_SUCCESS
    }
}

/// `None` for a value that is no number.
fn default_platform_number() -> Option<usize> {
    match std::env::var(DEFAULT_PLATFORM_VARIABLE) {
        Ok(value) if !value.is_empty() => value.trim_start().parse().ok(),
        _ => Some(0),
    }
}
