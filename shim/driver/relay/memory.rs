//! Buffers and shared memory: the largest allocation, their total, and a sub-buffer's offset.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::budget::{self, Share};
use super::devices::{self, Device, any_allows};
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use super::{Relayed, needs};
use crate::border::{Invocation, kinds};
use crate::calls::Function;
use crate::calls::constants::*;
use crate::calls::parameters::{PTR, SIZE, SVM_POINTER};
use crate::driver::refusal::{Stop, bytes, refused};
use crate::locks::locked;

/// The shares of what was allocated by address.
static ALLOCATED: Mutex<BTreeMap<usize, Arc<Share>>> = Mutex::new(BTreeMap::new());

/// A buffer or an image.
pub struct Memory {
    pub size: u64,
    pub is_image: bool,
    /// A sub-buffer has its buffer's, so that lasts until both are released.
    share: Mutex<Option<Arc<Share>>>,
}

impl Memory {
    pub fn new(size: u64, is_image: bool, share: Option<Arc<Share>>) -> Memory {
        let share = Mutex::new(share);
        Memory {
            size,
            is_image,
            share,
        }
    }

    pub fn of(twin: &Twin) -> Option<&Memory> {
        match &twin.state {
            State::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    pub fn share(&self) -> Option<Arc<Share>> {
        locked(&self.share).clone()
    }

    /// For the program's last release.
    pub fn give_back(&self) {
        locked(&self.share).take();
    }
}

/// Holds a new object to the largest allocation, under `code`, and takes a share of the total for it. One in the
/// host's memory takes none, since a device may or may not keep a copy.
pub fn reserve(
    call: Invocation,
    size: u64,
    noun: &str,
    code: i32,
) -> Result<Option<Arc<Share>>, Stop> {
    ensure_no_device_list(call)?;
    let devices = devices::concerned(call)?;
    if devices.is_empty() {
        return Err(CL_INVALID_CONTEXT.into());
    }
    let allows = |device: &Device| match device.exceeded(CL_DEVICE_MAX_MEM_ALLOC_SIZE, size) {
        Some(limit) => {
            let wish = format!("the {noun} asks for {}", bytes(size));
            Err(device.refuses(code, &wish, format!("{} at a time", bytes(limit))))
        }
        None => Ok(()),
    };
    any_allows(&devices, allows)?;
    let flags = call.first::<kinds::MemFlags>().unwrap_or(0);
    let is_on_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) != 0
        || call.function() == Function::clHostMemAllocINTEL;
    let share = (!is_on_host).then(|| budget::take(&devices, size, noun));
    share.transpose()
}

/// The real driver would take the reported devices in such a list for its own.
fn ensure_no_device_list(call: Invocation) -> Result<(), Stop> {
    if (call.properties()).any(|[key, _]| key == CL_DEVICE_HANDLE_LIST_KHR) {
        let reason = "a replayed device shares nothing with other interfaces";
        return Err(refused(CL_INVALID_PROPERTY, reason.into()));
    }
    Ok(())
}

fn size_asked(call: Invocation) -> u64 {
    call.number(SIZE).unwrap_or(0) as u64
}

pub fn create(call: Invocation) -> Relayed {
    let size = size_asked(call);
    let share = reserve(call, size, "buffer", CL_INVALID_BUFFER_SIZE)?;
    let memory = Memory::new(size, false, share);
    Ok(RealCall::of(call)?.make_with(State::Memory(memory)))
}

pub fn create_sub_buffer(call: Invocation) -> Relayed {
    let buffer = twins::receiver(call)?;
    let region = call.first::<kinds::Region>();
    let region = Vec::from_iter(region.into_iter().flat_map(|region| region.iter()));
    let [offset, size] = region.try_into().map_err(|_| CL_INVALID_VALUE)?;
    any_allows(&buffer.devices, |device| {
        let bits = device.limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN);
        let alignment = bits.map_or(1, |bits| (bits.stated / 8).max(1));
        if (offset as u64).is_multiple_of(alignment) {
            return Ok(());
        }
        let wish = format!("the sub-buffer begins at byte {offset}");
        let allowed = format!("multiples of {alignment}");
        Err(device.refuses(CL_MISALIGNED_SUB_BUFFER_OFFSET, &wish, allowed))
    })?;
    let share = Memory::of(&buffer).and_then(Memory::share);
    let memory = Memory::new(size as u64, false, share);
    Ok(RealCall::of(call)?.make_with(State::Memory(memory)))
}

/// Serves the functions that give memory by its address.
pub fn allocate(call: Invocation) -> Relayed {
    for need in needs::of_shared_memory(call.first::<kinds::MemFlags>().unwrap_or(0)) {
        let devices = devices::concerned(call)?;
        devices
            .iter()
            .try_for_each(|device| need.ensure_on(device))?;
    }
    let share = reserve(call, size_asked(call), "allocation", CL_INVALID_BUFFER_SIZE)?;
    let returned = RealCall::of(call)?.make();
    if let Some(share) = share.filter(|_| returned.result != 0) {
        locked(&ALLOCATED).insert(returned.result as usize, share);
    }
    Ok(returned)
}

pub fn free(call: Invocation) -> Relayed {
    let real_call = RealCall::of(call)?;
    let listed = call.first::<kinds::Addresses>().into_iter();
    let single = call.number(SVM_POINTER).or(call.number(PTR));
    // Beforehand, since another thread may get the address anew as soon as it is free.
    for address in listed.flat_map(|list| list.iter()).chain(single) {
        locked(&ALLOCATED).remove(&address);
    }
    Ok(real_call.make())
}
