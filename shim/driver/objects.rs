//! The driver's objects. Each holds only what is needed to answer questions about it.

use std::sync::{Arc, LazyLock, Mutex};

use super::SCRIPT;
use super::builds::Program;
use super::events::Event;
use super::handles::{Dispatch, resolve};
use super::lifetime::Lifetime;
use super::source::Parameters;
use super::system::ZeroedMemory;
use crate::border::{Arguments, Invocation, kinds};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::downstream::number_in;
use crate::locks::locked;
use crate::script::{Entity, Reply};

/// What a handle points to.
#[repr(C)]
pub struct Object {
    /// First, as every loader requires.
    dispatch: Dispatch,
    pub details: Details,
    /// A platform's or a context's devices, or those that another object is for.
    pub devices: Vec<Arc<Object>>,
    /// What it was made from: the program of a kernel, and else the context.
    pub owner: Option<Arc<Object>>,
    pub lifetime: Lifetime,
    /// Memory that the program has got by mapping or as shared virtual memory.
    lent: Mutex<Vec<ZeroedMemory>>,
}

/// What only one kind of object has.
pub enum Details {
    Platform {
        entity: &'static Entity,
    },
    Device {
        entity: &'static Entity,
        /// Its platform's place in `PLATFORMS`.
        platform: usize,
    },
    Context,
    Queue,
    Memory {
        size: usize,
    },
    Program(Program),
    Kernel {
        name: Vec<u8>,
        /// PyOpenCL makes no kernel without them. They may be a guess, so they refuse no call.
        parameters: Parameters,
    },
    Event(Event),
    Sampler,
}

/// The script's platforms, with their devices.
pub static PLATFORMS: LazyLock<Vec<Arc<Object>>> = LazyLock::new(|| {
    let mut platforms = Vec::new();
    for (platform, entity) in SCRIPT.platforms.iter().enumerate() {
        let device = |entity| Object::new(Details::Device { entity, platform }, Vec::new(), None);
        let devices = entity.devices.iter().map(device).collect();
        platforms.push(Object::new(Details::Platform { entity }, devices, None));
    }
    platforms
});

impl Object {
    pub fn new(
        details: Details,
        devices: Vec<Arc<Object>>,
        owner: Option<Arc<Object>>,
    ) -> Arc<Object> {
        Arc::new(Object {
            dispatch: Dispatch::own(),
            details,
            devices,
            owner,
            lifetime: Lifetime::default(),
            lent: Mutex::default(),
        })
    }

    /// An object for the same devices as its owner.
    pub fn owned_by(owner: Option<Arc<Object>>, details: Details) -> Arc<Object> {
        let devices = owner.as_ref().map(|owner| owner.devices.clone());
        Object::new(details, devices.unwrap_or_default(), owner)
    }

    /// The script's part for a platform or a device.
    pub fn entity(&self) -> Option<&'static Entity> {
        match self.details {
            Details::Platform { entity } | Details::Device { entity, .. } => Some(entity),
            _ => None,
        }
    }

    /// A device's scripted answer, if it is a number of 32 or 64 bits.
    pub fn scripted_number(&self, query: u32) -> Option<u64> {
        match self.entity()?.reply(query)? {
            Reply::Bytes(bytes) => number_in(bytes),
            _ => None,
        }
    }

    /// The address of new zeroed memory, if there is so much.
    pub fn lend(&self, size: usize, alignment: usize) -> Option<usize> {
        let memory = ZeroedMemory::new(size, alignment)?;
        let address = memory.address();
        locked(&self.lent).push(memory);
        Some(address)
    }

    pub fn take_back(&self, address: usize) {
        locked(&self.lent).retain(|memory| memory.address() != address);
    }
}

/// The object that a call is made on, which is its first argument.
pub fn receiver(call: Invocation) -> Option<Arc<Object>> {
    match call.signature().parameters.first()?.kind {
        Kind::Platform => resolve(call.first::<kinds::Platform>()?),
        Kind::Device => resolve(call.first::<kinds::Device>()?),
        Kind::Context => resolve(call.first::<kinds::Context>()?),
        Kind::Queue => resolve(call.first::<kinds::Queue>()?),
        Kind::Mem => resolve(call.first::<kinds::Mem>()?),
        Kind::Program => resolve(call.first::<kinds::Program>()?),
        Kind::Kernel => resolve(call.first::<kinds::Kernel>()?),
        Kind::Event => resolve(call.first::<kinds::Event>()?),
        Kind::Sampler => resolve(call.first::<kinds::Sampler>()?),
        _ => None,
    }
}

/// The script's part for the device or platform that a call concerns: the first that it names, or
/// else the first device of the context, queue, program or kernel that it is made on.
pub fn entity_concerned(call: Invocation) -> Option<&'static Entity> {
    if let Some(device) = call.object::<kinds::Device>() {
        return resolve(device)?.entity();
    }
    if let Some(device) = call
        .first::<kinds::Devices>()
        .and_then(|list| list.iter().next())
    {
        return resolve(device)?.entity();
    }
    if let Some(devices) = devices_for_context_from_type(call) {
        return devices.ok()?.first()?.entity();
    }
    let object = receiver(call)?;
    match object.details {
        Details::Platform { entity } | Details::Device { entity, .. } => Some(entity),
        Details::Context | Details::Queue | Details::Program(_) | Details::Kernel { .. } => {
            object.devices.first()?.entity()
        }
        Details::Memory { .. } | Details::Event(_) | Details::Sampler => None,
    }
}

/// The first device is the default one, and a device of unknown type is of every type.
pub fn devices_of_type(
    platform: Option<Arc<Object>>,
    wanted: u64,
) -> Result<Vec<Arc<Object>>, i32> {
    let platform = platform.ok_or(CL_INVALID_PLATFORM)?;
    let wants_all = wanted & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL;
    let mut found = Vec::new();
    for (index, device) in platform.devices.iter().enumerate() {
        let mut types = device.scripted_number(CL_DEVICE_TYPE).unwrap_or(u64::MAX);
        if index == 0 {
            types |= CL_DEVICE_TYPE_DEFAULT;
        } else {
            types &= !CL_DEVICE_TYPE_DEFAULT;
        }
        if wants_all || wanted & types != 0 {
            found.push(device.clone());
        }
    }
    Ok(found)
}

/// `None` unless the call is `clCreateContextFromType`.
pub fn devices_for_context_from_type(call: Invocation) -> Option<Result<Vec<Arc<Object>>, i32>> {
    let Arguments::clCreateContextFromType {
        properties,
        device_type,
        ..
    } = call.arguments()
    else {
        return None;
    };
    let platform = match properties.platform() {
        Some(named) => resolve(named),
        None => PLATFORMS.first().cloned(),
    };
    Some(devices_of_type(platform, device_type))
}
