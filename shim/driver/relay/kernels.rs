//! Kernels. Like its program, each has a real one for each device that has code for it.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, OnceLock};

use super::Relayed;
use super::demands::{Argument, Facts};
use super::devices::Device;
use super::memory::Memory;
use super::real::{Real, real};
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use crate::border::{Handle, Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::parameters::ARG_INDEX;
use crate::downstream::Returned;
use crate::driver::refusal::{Stop, shown};
use crate::locks::locked;

pub struct Kernel {
    /// By index.
    pub arguments: Mutex<BTreeMap<u32, Argument>>,
    /// One for each of the twin's devices.
    facts: Vec<OnceLock<Facts>>,
}

impl Kernel {
    pub fn of(twin: &Twin) -> Result<&Kernel, i32> {
        match &twin.state {
            State::Kernel(kernel) => Ok(kernel),
            _ => Err(CL_INVALID_KERNEL),
        }
    }
}

/// They are asked for once, at the first need.
pub fn facts<'t>(twin: &'t Twin, device: &Device, real: &Real) -> Result<&'t Facts, i32> {
    let place = twin.place_of(device).filter(|_| twin.has_code_for(device));
    let facts = &Kernel::of(twin)?.facts[place.ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?];
    Ok(facts.get_or_init(|| Facts::of(twin.real_handle(Some(device)), real)))
}

pub fn name(twin: &Twin, real: &Real) -> String {
    let name = (real.driver).kernel(twin.real_handle(None), CL_KERNEL_FUNCTION_NAME);
    shown(&name.into_bytes())
}

/// Those of a real program's kernels.
pub fn names_in(program: Handle<kinds::Program>, real: &Real) -> Vec<CString> {
    let listed = (real.driver.program(program, CL_PROGRAM_KERNEL_NAMES)).into_bytes();
    let names = listed.split(|byte| matches!(byte, b';' | 0));
    let names = names.filter(|name| !name.is_empty());
    names.flat_map(CString::new).collect()
}

pub fn create(call: Invocation) -> Relayed {
    let program = twins::receiver(call)?;
    let name = call.first::<kinds::Text>().flatten();
    let kernel = named(&program, name.ok_or(CL_INVALID_VALUE)?)?;
    Ok(Returned::success(kernel.handle() as u64))
}

fn named(program: &Arc<Twin>, name: &CStr) -> Result<Arc<Twin>, Stop> {
    let real = real()?;
    let part_for = |device: &&Device| {
        let real_program = program.real_handle(Some(device));
        let has_code = program.has_code_for(device);
        (has_code.then(|| real.kernel_named(real_program, name))).transpose()
    };
    let parts: Vec<_> = (program.devices.iter().map(part_for)).collect::<Result<_, _>>()?;
    if parts.iter().all(Option::is_none) {
        return Err(CL_INVALID_PROGRAM_EXECUTABLE.into());
    }
    let state = State::Kernel(Kernel {
        arguments: Mutex::default(),
        facts: vec![OnceLock::new(); parts.len()],
    });
    let (devices, owner) = (program.devices.clone(), Some(program.clone()));
    Ok(Twin::of_parts(parts, devices, owner, state))
}

/// Serves `clCreateKernelsInProgram`.
pub fn create_all(call: Invocation) -> Relayed {
    let program = twins::receiver(call)?;
    if !(program.devices.iter()).any(|device| program.has_code_for(device)) {
        return Err(CL_INVALID_PROGRAM_EXECUTABLE.into());
    }
    let names = names_in(program.real_handle(None), real()?);
    if let Some(places) = (call.first::<kinds::HandlesOut>()).filter(|it| it.is_wanted()) {
        if places.capacity() < names.len() {
            return Err(CL_INVALID_VALUE.into());
        }
        let handles = names.iter().map(|name| Ok(named(&program, name)?.handle()));
        places.fill(&handles.collect::<Result<Vec<_>, Stop>>()?);
    }
    if let Some(count) = call.first::<kinds::CountOut>() {
        count.set(names.len() as u32);
    }
    Ok(Returned::success(0))
}

/// Serves `clCloneKernel`.
pub fn copy(call: Invocation) -> Relayed {
    let original = twins::receiver(call)?;
    let mut parts = Vec::new();
    for device in &original.devices {
        parts.push(match original.has_code_for(device) {
            true => {
                let (part, code) = RealCall::on(call, device)?.make_part::<kinds::Kernel>();
                Some(part.ok_or(code)?)
            }
            false => None,
        });
    }
    let Kernel { arguments, facts } = Kernel::of(&original)?;
    let state = State::Kernel(Kernel {
        arguments: Mutex::new(locked(arguments).clone()),
        facts: facts.clone(),
    });
    let (devices, program) = (original.devices.clone(), original.owner.clone());
    let copy = Twin::of_parts(parts, devices, program, state);
    Ok(Returned::success(copy.handle() as u64))
}

pub fn set_argument(call: Invocation) -> Relayed {
    let (twin, real) = (twins::receiver(call)?, real()?);
    let index = call.number(ARG_INDEX).unwrap_or(0) as u32;
    let mut object = call.object_argument().and_then(twins::find);
    for device in twin.devices.iter().filter(|it| twin.has_code_for(it)) {
        // They come first, since a driver's figure of local memory may have the arguments in it.
        let facts = facts(&twin, device, real)?;
        // A plain number may equal a buffer's handle.
        object.take_if(|it| {
            Memory::of(it).is_some_and(|it| !it.is_image) && facts.takes_value(index)
        });
        let real_call = RealCall::on(call, device)?.with_object(object.as_deref());
        real_call.make().into_result()?;
    }
    let argument = Argument::of(call, object.as_deref());
    locked(&Kernel::of(&twin)?.arguments).insert(index, argument);
    Ok(Returned::success(0))
}
