//! Which functions exist on a reported device: those of its platform's version, of its extensions
//! and of its abilities.

use super::devices::{self, Device, any_allows};
use super::needs;
use crate::border::Invocation;
use crate::calls::Function;
use crate::calls::constants::CL_INVALID_OPERATION;
use crate::calls::origins::Origin;
use crate::driver::refusal::{Stop, refused};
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
    let ability = needs::of_function(function);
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

pub fn ensure_origin(device: &Device, origin: Origin) -> Result<(), Stop> {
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
