//! Which functions exist on a reported device: those of its platform's version, of its extensions
//! and of its abilities.

use std::ffi::CStr;

use super::devices::{self, Device, any_allows};
use super::real::real;
use super::refusal::{Stop, refused, say, shown};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::origins::Origin;
use crate::calls::{ALL_CALLS, Function};
use crate::downstream::Returned;
use crate::driver::entry::{ENTRY_POINTS, function_named};
use crate::imitation::Ability;
use crate::version::Version;

pub fn ensure_exists(call: Invocation) -> Result<(), Stop> {
    let function = call.function();
    let origin = match function {
        Function::clCreateSubDevices => None,
        _ => function.origin(),
    };
    let Some(origin) = origin else {
        let reason = "a replayed device cannot be split, and shares nothing with other interfaces";
        return Err(refused(CL_INVALID_OPERATION, reason.into()));
    };
    let ability = ability_needed(function);
    if origin == Origin::Core(Version::OLDEST) && ability.is_none() {
        return Ok(());
    }
    // A wrong object gets its own code later.
    let devices = devices::concerned(call).unwrap_or_default();
    if devices.is_empty() {
        return Ok(());
    }
    any_allows(&devices, |device| {
        ensure_origin(device, origin)?;
        ability.map_or(Ok(()), |needed| needed.ensure_on(device))
    })
}

fn ensure_origin(device: &Device, origin: Origin) -> Result<(), Stop> {
    let reason = match (origin, device.platform.version) {
        (Origin::Core(since), Some(version)) if version < since => {
            let platform = &device.platform.title;
            format!("it came with OpenCL {since}; {platform} has OpenCL {version}")
        }
        (Origin::Extensions(names), _) if !names.iter().any(|name| device.may_have(name)) => {
            let names = names.join(" or ");
            format!("it needs {names}, which {} lacks", device.title())
        }
        _ => return Ok(()),
    };
    Err(refused(CL_INVALID_OPERATION, reason))
}

/// An ability without which a call fails.
#[derive(Clone, Copy)]
pub struct Need {
    pub ability: Ability,
    pub code: i32,
    /// What follows the device's name.
    pub lack: &'static str,
}

impl Need {
    pub fn ensure_on(self, device: &Device) -> Result<(), Stop> {
        match device.lacks(self.ability) {
            true => Err(refused(
                self.code,
                format!("{} {}", device.title(), self.lack),
            )),
            false => Ok(()),
        }
    }
}

#[rustfmt::skip]
fn ability_needed(function: Function) -> Option<Need> {
    use Ability::*;
    use Function::*;
    let (ability, code, lack) = match function {
        clCreateImage | clCreateImageWithProperties | clCreateImageWithPropertiesINTEL
        | clCreateImage2D | clCreateImage3D | clCreateSampler | clCreateSamplerWithProperties
        | clEnqueueReadImage | clEnqueueWriteImage | clEnqueueFillImage | clEnqueueMapImage
        | clEnqueueCopyImage | clEnqueueCopyImageToBuffer | clEnqueueCopyBufferToImage
            => (Images, CL_INVALID_OPERATION, "has no images"),
        clSVMAlloc | clEnqueueSVMFree | clEnqueueSVMMemcpy | clEnqueueSVMMemFill | clEnqueueSVMMap
        | clEnqueueSVMUnmap | clEnqueueSVMMigrateMem | clSetKernelArgSVMPointer
            => (SharedMemory, CL_INVALID_OPERATION, "has no shared virtual memory"),
        clCreatePipe => (Pipes, CL_INVALID_OPERATION, "has no pipes"),
        clSetDefaultDeviceCommandQueue => (QueuesOnDevice, CL_INVALID_OPERATION, "has no queues on the device"),
        clEnqueueNativeKernel => (NativeKernels, CL_INVALID_OPERATION, "runs no native kernels"),
        clCreateProgramWithIL | clSetProgramSpecializationConstant
            => (IntermediateLanguage, CL_INVALID_OPERATION, "takes no intermediate language"),
        clGetKernelSubGroupInfo => (SubGroups, CL_INVALID_OPERATION, "has no sub-groups"),
        clLinkProgram => (Linker, CL_LINKER_NOT_AVAILABLE, "has no linker"),
        _ => return None,
    };
    Some(Need { ability, code, lack })
}

/// Serves the two functions that give an extension's function by its name.
pub fn fetch(call: Invocation) -> Returned {
    let name = call.first::<kinds::Text>().flatten();
    let address = match (name, call.object::<kinds::Platform>()) {
        (Some(name), Some(platform)) if function_named(Some(name)) == 0 => {
            let address = address_for(&devices::of_platform(platform), name);
            if address.is_none() && real().is_ok_and(|real| real.offers(name)) {
                let name = shown(name.to_bytes());
                say(&format!(
                    "the program gets no {name}: replay does not pass it on"
                ));
            }
            address.unwrap_or(0)
        }
        _ => address_of_function(name),
    };
    Returned::success(address as u64)
}

/// The same for a program or a loader that names no platform.
pub fn address_of_function(name: Option<&CStr>) -> usize {
    match (function_named(name), name) {
        (0, Some(name)) => address_for(&devices::all(), name).unwrap_or(0),
        (address, _) => address,
    }
}

/// `None` for a function that is never passed on. The real driver is not loaded for one, since a
/// loader asks for several as it starts.
fn address_for(devices: &[&'static Device], name: &CStr) -> Option<usize> {
    // A function whose signature has changed has two rows.
    let rows = ALL_CALLS.iter();
    let mut rows = rows.filter(|row| row.name.as_bytes() == name.to_bytes());
    let first = rows.clone().next()?;
    let origin @ Origin::Extensions(_) = first.function.origin()? else {
        return None;
    };
    let offered = real().map(|real| rows.find(|row| real.driver.has(row.slot)));
    let Ok(Some(row)) = offered else {
        return Some(0);
    };
    match any_allows(devices, |device| ensure_origin(device, origin)) {
        Ok(()) => Some(ENTRY_POINTS[row.slot]),
        Err(stop) => {
            if let Stop::Refused { reason, .. } = stop {
                say(&format!("the program gets no {}: {reason}", row.name));
            }
            Some(0)
        }
    }
}
