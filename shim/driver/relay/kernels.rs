//! Kernels, with what a launch must know of their arguments.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use super::Relayed;
use super::devices::Device;
use super::memory::Memory;
use super::programs::Program;
use super::real::{Real, real};
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use crate::border::{Invocation, kinds};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::calls::parameters::{ARG_INDEX, ARG_SIZE};
use crate::locks::locked;

#[derive(Default)]
pub struct Kernel {
    /// By index. Plain values are left out.
    arguments: Mutex<BTreeMap<u32, Argument>>,
    /// Asked for before the first launch, and before any argument is given local memory.
    facts: OnceLock<Facts>,
}

#[derive(Clone, Copy)]
enum Argument {
    Buffer {
        size: u64,
    },
    Image,
    Sampler,
    /// Local memory, or else a null buffer.
    Room {
        size: u64,
    },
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
    /// Each parameter's address space and access, where the driver tells them.
    parameters: Vec<(Option<u32>, Option<u32>)>,
}

/// What a launch with the present arguments takes.
#[derive(Default)]
pub struct Demands {
    /// In its arguments.
    pub local_bytes: u64,
    /// The index and the size of each buffer in constant memory.
    pub constant_buffers: Vec<(u32, u64)>,
    pub images_read: u64,
    pub images_written: u64,
    pub samplers: u64,
}

impl Kernel {
    pub fn of(twin: &Twin) -> Result<&Kernel, i32> {
        match &twin.state {
            State::Kernel(kernel) => Ok(kernel),
            _ => Err(CL_INVALID_KERNEL),
        }
    }

    fn copy(&self) -> Kernel {
        Kernel {
            arguments: Mutex::new(locked(&self.arguments).clone()),
            facts: self.facts.clone(),
        }
    }
}

pub fn facts<'t>(twin: &'t Twin, real: &Real) -> Result<&'t Facts, i32> {
    let (driver, kernel) = (&real.driver, twin.real_handle::<kinds::Kernel>());
    let on_device = |query| driver.kernel_on_device(kernel, real.device, query);
    let parameter = |index| {
        let ask = |query| Some(driver.kernel_argument(kernel, index, query).number()? as u32);
        let space = ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
        (space, ask(CL_KERNEL_ARG_ACCESS_QUALIFIER))
    };
    Ok(Kernel::of(twin)?.facts.get_or_init(|| {
        let required = on_device(CL_KERNEL_COMPILE_WORK_GROUP_SIZE).sizes();
        let count = driver.kernel(kernel, CL_KERNEL_NUM_ARGS).number();
        Facts {
            required_group: required.filter(|sizes| !sizes.contains(&0)),
            largest_group: on_device(CL_KERNEL_WORK_GROUP_SIZE).number(),
            own_local_bytes: on_device(CL_KERNEL_LOCAL_MEM_SIZE).number().unwrap_or(0),
            parameters: (0..count.unwrap_or(0) as u32).map(parameter).collect(),
        }
    }))
}

pub fn demands(twin: &Twin, real: &Real) -> Result<Demands, i32> {
    let facts = facts(twin, real)?;
    let mut demands = Demands::default();
    for (&index, argument) in locked(&Kernel::of(twin)?.arguments).iter() {
        let (space, access) = facts
            .parameters
            .get(index as usize)
            .copied()
            .unwrap_or_default();
        match (*argument, space, access) {
            (Argument::Buffer { size }, Some(CL_KERNEL_ARG_ADDRESS_CONSTANT), _) => {
                demands.constant_buffers.push((index, size));
            }
            // Where the driver does not say, only a null buffer has the size of a handle.
            (Argument::Room { size }, None, _) if size == size_of::<usize>() as u64 => {}
            (Argument::Room { size }, Some(CL_KERNEL_ARG_ADDRESS_LOCAL) | None, _) => {
                demands.local_bytes = demands.local_bytes.saturating_add(size);
            }
            (Argument::Image, _, Some(CL_KERNEL_ARG_ACCESS_READ_ONLY)) => demands.images_read += 1,
            (Argument::Image, _, Some(CL_KERNEL_ARG_ACCESS_WRITE_ONLY)) => {
                demands.images_written += 1;
            }
            (Argument::Sampler, ..) => demands.samplers += 1,
            _ => {}
        }
    }
    Ok(demands)
}

pub fn name(twin: &Twin, real: &Real) -> String {
    let name = (real.driver).kernel(twin.real_handle(), CL_KERNEL_FUNCTION_NAME);
    super::refusal::shown(&name.into_bytes())
}

/// Whether a program, or a kernel's, has code for the device.
pub fn is_built_for(twin: &Twin, device: &Device) -> bool {
    let program = twin.lineage().find_map(Program::of);
    program.is_none_or(|program| program.may_serve(device))
}

/// Serves `clCreateKernel` and `clCloneKernel`.
pub fn create(call: Invocation) -> Relayed {
    let origin = ensure_built(call)?;
    let kernel = Kernel::of(&origin).map_or_else(|_| Kernel::default(), Kernel::copy);
    Ok(RealCall::of(call)?.make_with(State::Kernel(kernel)))
}

pub fn create_all(call: Invocation) -> Relayed {
    ensure_built(call)?;
    Ok(RealCall::of(call)?.make_kernels(|| State::Kernel(Kernel::default())))
}

/// The real program may still have the code of a build before one that was refused.
fn ensure_built(call: Invocation) -> Result<std::sync::Arc<Twin>, i32> {
    let origin = twins::receiver(call)?;
    match (origin.devices.iter()).any(|device| is_built_for(&origin, device)) {
        true => Ok(origin),
        false => Err(CL_INVALID_PROGRAM_EXECUTABLE),
    }
}

pub fn set_argument(call: Invocation) -> Relayed {
    let twin = twins::receiver(call)?;
    let argument = argument_of(call);
    if let Some(Argument::Room { .. }) = argument {
        facts(&twin, real()?)?;
    }
    let returned = RealCall::of(call)?.make();
    if let Some(index) = call.number(ARG_INDEX).filter(|_| returned.has_succeeded()) {
        let mut arguments = locked(&Kernel::of(&twin)?.arguments);
        match argument {
            Some(argument) => arguments.insert(index as u32, argument),
            None => arguments.remove(&(index as u32)),
        };
    }
    Ok(returned)
}

fn argument_of(call: Invocation) -> Option<Argument> {
    if call.first::<kinds::Argument>()?.is_null() {
        let size = call.number(ARG_SIZE)? as u64;
        return Some(Argument::Room { size });
    }
    let twin = twins::find(call.object_argument()?)?;
    match Memory::of(&twin) {
        Some(Memory { is_image: true, .. }) => Some(Argument::Image),
        Some(Memory { size, .. }) => Some(Argument::Buffer { size: *size }),
        None => (twin.kind == Kind::Sampler).then_some(Argument::Sampler),
    }
}
