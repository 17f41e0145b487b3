//! The reported devices, each with its limits.

use std::sync::LazyLock;

use super::budget::Budget;
use super::{IMITATION, twins};
use crate::border::{Handle, Invocation, kinds};
use crate::calls::constants::CL_INVALID_DEVICE;
use crate::driver::handles::address_of;
use crate::driver::objects::PLATFORMS;
use crate::driver::refusal::{Stop, refused};
use crate::imitation::{Ability, Limit, Limits, PlatformLimits};
use crate::script::Entity;

/// A reported device.
pub struct Device {
    /// As the program knows it.
    pub handle: usize,
    pub platform_handle: usize,
    pub entity: &'static Entity,
    pub limits: &'static Limits,
    pub platform: &'static PlatformLimits,
    pub budget: Budget,
}

/// The devices that an object is for.
pub type Devices = Vec<&'static Device>;

static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let mut devices = Vec::new();
    let all_limits = IMITATION.iter().flat_map(|imitation| &imitation.platforms);
    for (owner, platform) in PLATFORMS.iter().zip(all_limits) {
        for (object, limits) in owner.devices.iter().zip(&platform.devices) {
            devices.extend(object.entity().map(|entity| Device {
                handle: address_of(object),
                platform_handle: address_of(owner),
                entity,
                limits,
                platform,
                budget: Budget::default(),
            }));
        }
    }
    devices
});

impl Device {
    pub fn at(handle: usize) -> Result<&'static Device, i32> {
        let found = DEVICES.iter().find(|device| device.handle == handle);
        found.ok_or(CL_INVALID_DEVICE)
    }

    pub fn title(&self) -> &str {
        &self.limits.title
    }

    pub fn lacks(&self, ability: Ability) -> bool {
        self.limits.lacks.contains(&ability)
    }

    /// False only where the report lists the device's extensions.
    pub fn may_have(&self, extension: &str) -> bool {
        let listed = self.limits.extensions.as_ref();
        listed.is_none_or(|names| names.iter().any(|name| name == extension))
    }

    /// What the report gives for this query, if it does.
    pub fn limit(&self, query: u32) -> Option<Limit> {
        self.limits.numbers.get(&query).copied()
    }

    /// The limit as the report states it, if `asked` is beyond it.
    pub fn exceeded(&self, query: u32, asked: u64) -> Option<u64> {
        let limit = self.limit(query).filter(|limit| !limit.admits(asked))?;
        Some(limit.stated)
    }

    /// A refusal that reads `WISH; DEVICE allows ALLOWED`.
    pub fn refuses(&self, code: i32, wish: &str, allowed: impl std::fmt::Display) -> Stop {
        refused(code, format!("{wish}; {} allows {allowed}", self.title()))
    }

    pub fn is_among(&self, devices: &[&Device]) -> bool {
        devices.iter().any(|device| device.handle == self.handle)
    }
}

pub fn of_platform(handle: Handle<kinds::Platform>) -> Devices {
    let is_its = |device: &&Device| device.platform_handle == handle.address();
    DEVICES.iter().filter(is_its).collect()
}

pub fn all() -> Devices {
    DEVICES.iter().collect()
}

/// Those that a call names, or else those of its platform or of the object that it is made on.
pub fn concerned(call: Invocation) -> Result<Devices, i32> {
    let listed = call.first::<kinds::Devices>().into_iter();
    let listed = listed.flat_map(|list| list.iter());
    let named = listed.chain(call.object::<kinds::Device>());
    let named: Devices = (named.map(|it| Device::at(it.address()))).collect::<Result<_, _>>()?;
    match twins::receiver(call) {
        Ok(receiver) if named.is_empty() => Ok(receiver.devices.clone()),
        Ok(receiver) if !named.iter().all(|it| it.is_among(&receiver.devices)) => {
            Err(CL_INVALID_DEVICE)
        }
        _ => Ok(call.object::<kinds::Platform>().map_or(named, of_platform)),
    }
}

/// As the standard has it for a context's objects: one device that would take it is enough.
/// Otherwise the first device's refusal stands for all.
pub fn any_allows<T>(
    devices: &[&'static Device],
    mut ask: impl FnMut(&'static Device) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let (first, others) = devices.split_first().ok_or(CL_INVALID_DEVICE)?;
    ask(first).or_else(|stop| others.iter().find_map(|it| ask(it).ok()).ok_or(stop))
}
