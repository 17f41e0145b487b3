//! What a launch takes of a device, by its kernel and the arguments that are set.

use std::collections::BTreeMap;

use super::memory::Memory;
use super::real::Real;
use super::twins::Twin;
use crate::border::{Handle, Invocation, kinds};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::calls::parameters::ARG_SIZE;

/// What an object or an address takes among the arguments, on the device that needs least for it.
const LEAST_POINTER_BYTES: u64 = 4;

#[derive(Clone, Copy)]
pub enum Argument {
    Buffer {
        size: u64,
    },
    Image,
    /// A number, a structure or an address.
    Value {
        size: u64,
    },
    Sampler,
    /// So much local memory, or else a null buffer.
    SizeOnly(u64),
}

impl Argument {
    /// The one that a call sets, which may be `object`.
    pub fn of(call: Invocation, object: Option<&Twin>) -> Argument {
        let size = call
            .number(ARG_SIZE)
            .map_or(LEAST_POINTER_BYTES, |size| size as u64);
        if call
            .first::<kinds::Argument>()
            .is_some_and(|bytes| bytes.is_null())
        {
            return Argument::SizeOnly(size);
        }
        match object.map(|twin| (twin.kind, Memory::of(twin))) {
            Some((_, Some(Memory { is_image: true, .. }))) => Argument::Image,
            Some((_, Some(Memory { size, .. }))) => Argument::Buffer { size: *size },
            Some((Kind::Sampler, _)) => Argument::Sampler,
            _ => Argument::Value { size },
        }
    }
}

/// What the real driver says of a kernel, and what no argument changes.
#[derive(Clone)]
pub struct Facts {
    /// What `reqd_work_group_size` gives.
    pub required_group: Option<Vec<usize>>,
    /// The most work-items of a group on the real device.
    pub largest_group: Option<u64>,
    /// The local memory of its own variables, as the driver counts it.
    pub own_local_bytes: u64,
    parameters: Vec<Parameter>,
}

/// Each is absent where the driver does not tell, as for some binaries.
#[derive(Clone, Copy, Default)]
struct Parameter {
    address_space: Option<u32>,
    access: Option<u32>,
}

impl Facts {
    /// No argument of the kernel may have been given local memory yet.
    pub fn of(kernel: Handle<kinds::Kernel>, real: &Real) -> Facts {
        let driver = &real.driver;
        let on_device = |query| driver.kernel_on_device(kernel, real.device, query);
        let parameter = |index| {
            let ask = |query| Some(driver.kernel_argument(kernel, index, query).number()? as u32);
            Parameter {
                address_space: ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                access: ask(CL_KERNEL_ARG_ACCESS_QUALIFIER),
            }
        };
        let required = on_device(CL_KERNEL_COMPILE_WORK_GROUP_SIZE).sizes();
        let count = driver.kernel(kernel, CL_KERNEL_NUM_ARGS).number();
        Facts {
            required_group: required.filter(|sizes| !sizes.contains(&0)),
            largest_group: on_device(CL_KERNEL_WORK_GROUP_SIZE).number(),
            own_local_bytes: on_device(CL_KERNEL_LOCAL_MEM_SIZE).number().unwrap_or(0),
            parameters: (0..count.unwrap_or(0) as u32).map(parameter).collect(),
        }
    }

    /// Whether the parameter is known to be no pointer.
    pub fn takes_value(&self, index: u32) -> bool {
        let parameter = self.parameters.get(index as usize);
        parameter.is_some_and(|it| it.address_space == Some(CL_KERNEL_ARG_ADDRESS_PRIVATE))
    }
}

/// What a launch's arguments take.
#[derive(Default)]
pub struct Demands {
    pub argument_bytes: u64,
    pub local_bytes: u64,
    /// The index and the size of each buffer in constant memory.
    pub constant_buffers: Vec<(u32, u64)>,
    pub images_read: u64,
    pub images_written: u64,
    pub samplers: u64,
}

impl Demands {
    pub fn of(arguments: &BTreeMap<u32, Argument>, facts: &Facts) -> Demands {
        let mut demands = Demands::default();
        for (&index, &argument) in arguments {
            let parameter = facts.parameters.get(index as usize);
            demands.add(index, argument, parameter.copied().unwrap_or_default());
        }
        demands
    }

    fn add(&mut self, index: u32, argument: Argument, parameter: Parameter) {
        const HANDLE_BYTES: u64 = size_of::<usize>() as u64;
        self.argument_bytes += match argument {
            Argument::Value { size } => size,
            _ => LEAST_POINTER_BYTES,
        };
        match (argument, parameter.address_space, parameter.access) {
            (Argument::Buffer { size }, Some(CL_KERNEL_ARG_ADDRESS_CONSTANT), _) => {
                self.constant_buffers.push((index, size));
            }
            // Where the driver does not tell, this may be a null buffer.
            (Argument::SizeOnly(HANDLE_BYTES), None, _) => {}
            (Argument::SizeOnly(size), Some(CL_KERNEL_ARG_ADDRESS_LOCAL) | None, _) => {
                self.local_bytes = self.local_bytes.saturating_add(size);
            }
            (Argument::Image, _, Some(CL_KERNEL_ARG_ACCESS_READ_ONLY)) => self.images_read += 1,
            (Argument::Image, _, Some(CL_KERNEL_ARG_ACCESS_WRITE_ONLY)) => self.images_written += 1,
            (Argument::Sampler, ..) => self.samplers += 1,
            _ => {}
        }
    }
}
