//! The driver's objects. Each holds only what is needed to answer questions about it.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::SCRIPT;
use super::handles::{Dispatch, resolve};
use super::system::ZeroedMemory;
use crate::border::{Invocation, kinds};
use crate::calls::{Function, Kind};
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
    Program {
        source: Vec<u8>,
    },
    Kernel {
        name: Vec<u8>,
        /// How many it has. PyOpenCL makes no kernel without knowing.
        parameters: usize,
    },
    Event,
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

impl Details {
    /// For an object of which nothing is known but its kind. `None` if no function makes one so.
    pub fn blank(kind: Kind) -> Option<Details> {
        Some(match kind {
            Kind::Mem => Details::Memory { size: 0 },
            Kind::Program => Details::Program { source: Vec::new() },
            Kind::Kernel => Details::Kernel {
                name: Vec::new(),
                parameters: 0,
            },
            Kind::Event => Details::Event,
            Kind::Sampler => Details::Sampler,
            _ => return None,
        })
    }
}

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

    /// A device's scripted answer, if it is a number of 64 bits.
    pub fn scripted_number(&self, query: u32) -> Option<u64> {
        match self.entity()?.reply(query)? {
            Reply::Bytes(bytes) => Some(u64::from_ne_bytes(bytes[..].try_into().ok()?)),
            _ => None,
        }
    }

    /// The address of new zeroed memory, if there is so much.
    pub fn lend(&self, size: usize) -> Option<usize> {
        let memory = ZeroedMemory::new(size)?;
        let address = memory.address();
        self.lent().push(memory);
        Some(address)
    }

    pub fn take_back(&self, address: usize) {
        self.lent().retain(|memory| memory.address() != address);
    }

    fn lent(&self) -> MutexGuard<'_, Vec<ZeroedMemory>> {
        self.lent.lock().unwrap_or_else(PoisonError::into_inner)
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

/// The script's part for the device or platform that a call concerns: the one that it names, or
/// else the first device of the context, queue, program or kernel that it is made on.
pub fn entity_concerned(call: Invocation) -> Option<&'static Entity> {
    if let Some(device) = call.object::<kinds::Device>() {
        return resolve(device)?.entity();
    }
    if call.function() == Function::clCreateContext {
        let device = call.first::<kinds::Devices>()?.iter().next()?;
        return resolve(device)?.entity();
    }
    let object = receiver(call)?;
    match object.details {
        Details::Platform { entity } | Details::Device { entity, .. } => Some(entity),
        Details::Context | Details::Queue | Details::Program { .. } | Details::Kernel { .. } => {
            object.devices.first()?.entity()
        }
        Details::Memory { .. } | Details::Event | Details::Sampler => None,
    }
}
