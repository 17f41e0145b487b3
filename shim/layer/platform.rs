//! Says which functions the layer may call for itself.
//!
//! A driver's dispatch table ends with the functions of its own version, and a loader jumps through
//! a later slot all the same. So the layer calls nothing newer than the platform of the object.

use crate::border::Handle;
use crate::border::kinds::{Device, Kernel, Platform};
use crate::calls::constants::{CL_DEVICE_PLATFORM, CL_KERNEL_CONTEXT, CL_PLATFORM_VERSION};
use crate::downstream::Downstream;
use crate::version::Version;

impl Version {
    pub const WITH_USER_EVENTS: Version = Version(1, 1);
    pub const WITH_EVENT_CALLBACKS: Version = Version(1, 1);
    pub const WITH_ARGUMENT_INFO: Version = Version(1, 2);
    pub const WITH_WAITING_MARKERS: Version = Version(1, 2);
    pub const WITH_QUEUE_PROPERTY_LISTS: Version = Version(2, 0);

    /// That of its platform, or the oldest if that does not say.
    pub fn of_device(driver: &Downstream, device: Handle<Device>) -> Version {
        let text = answer_of_platform(driver, device, CL_PLATFORM_VERSION);
        Version::of_answer(&text).unwrap_or(Version::OLDEST)
    }

    pub fn of_kernel(driver: &Downstream, kernel: Handle<Kernel>) -> Version {
        let Some(context @ 1..) = driver.kernel(kernel, CL_KERNEL_CONTEXT).number() else {
            return Version::OLDEST;
        };
        // SAFETY: the answer to this query is a context, which the kernel keeps alive.
        let context = unsafe { Handle::new(context as usize) };
        let device = driver.devices_of_context(context).pop();
        device.map_or(Version::OLDEST, |device| Version::of_device(driver, device))
    }
}

/// Empty if the driver does not tell.
pub fn answer_of_platform(driver: &Downstream, device: Handle<Device>, query: u32) -> Vec<u8> {
    let Some(address @ 1..) = driver.device(device, CL_DEVICE_PLATFORM).number() else {
        return Vec::new();
    };
    // SAFETY: the answer to this query is a platform.
    let platform = unsafe { Handle::<Platform>::new(address as usize) };
    driver.platform(platform, query).into_bytes()
}
