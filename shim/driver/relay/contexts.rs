//! Contexts and queues. Whichever reported devices they are for, the real ones are for one device.

use super::Relayed;
use super::devices::{self, Device, Devices};
use super::needs::{self, AVAILABILITY};
use super::real_call::RealCall;
use super::twins::State;
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::driver::handles::address_of;
use crate::driver::objects::devices_for_context_from_type;

pub fn create(call: Invocation) -> Relayed {
    let devices = devices_of_new_context(call)?;
    for device in &devices {
        AVAILABILITY.ensure_on(device)?;
    }
    let properties = call.first::<kinds::ContextProperties>();
    let properties = properties.map(|list| list.as_given()).unwrap_or_default();
    let real_call = RealCall::of(call)?.for_context_of(devices);
    Ok(real_call.make_with(State::Context(properties)))
}

fn devices_of_new_context(call: Invocation) -> Result<Devices, i32> {
    if let Some(objects) = devices_for_context_from_type(call) {
        let objects = objects?;
        if objects.is_empty() {
            return Err(CL_DEVICE_NOT_FOUND);
        }
        return objects.iter().map(address_of).map(Device::at).collect();
    }
    let mut devices = Devices::new();
    for device in devices::concerned(call)? {
        // The standard ignores a device that is named twice.
        if !device.is_among(&devices) {
            devices.push(device);
        }
    }
    let first = devices.first().ok_or(CL_INVALID_VALUE)?;
    let named = (call.first::<kinds::ContextProperties>()).and_then(|list| list.platform());
    let platform = named.map_or(first.platform_handle, |named| named.address());
    match devices.iter().all(|it| it.platform_handle == platform) {
        true => Ok(devices),
        false => Err(CL_INVALID_DEVICE),
    }
}

pub fn create_queue(call: Invocation) -> Relayed {
    let listed = call
        .properties()
        .find(|[key, _]| *key == CL_QUEUE_PROPERTIES.into());
    let flags = call.first::<kinds::QueueFlags>();
    let flags = flags.or(listed.map(|[_, flags]| flags)).unwrap_or(0);
    if let Some(need) = needs::of_queue(flags) {
        for device in devices::concerned(call)? {
            need.ensure_on(device)?;
        }
    }
    Ok(RealCall::of(call)?.make())
}
