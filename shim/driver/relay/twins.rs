//! The objects that a program gets in place of the real driver's.
//!
//! A twin outlives its last release, until about a thousand others have been released. A program
//! that uses it meanwhile meets what the real driver would do, and after that uses freed memory.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, Weak};

use super::devices::{Device, Devices};
use super::kernels::Kernel;
use super::memory::Memory;
use super::programs::Program;
use crate::border::{Handle, Invocation, kinds};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::driver::entry::DISPATCH;
use crate::locks::locked;
use crate::owned::Owned;

/// So many released twins are kept.
const MAX_RELEASED: usize = 1024;

/// A copy, by whose address the script's platforms and devices are told from twins.
static TWINS_DISPATCH: LazyLock<Vec<usize>> = LazyLock::new(|| DISPATCH.clone());

/// No twin may be dropped while this is locked, since dropping one locks it.
static REGISTER: Mutex<Register> = Mutex::new(Register {
    entries: BTreeMap::new(),
    released: VecDeque::new(),
});

struct Register {
    /// Every twin, by its handle.
    entries: BTreeMap<usize, Entry>,
    released: VecDeque<Arc<Twin>>,
}

struct Entry {
    twin: Weak<Twin>,
    /// The program's references.
    references: u32,
    /// Keeps the twin while there are any.
    held: Option<Arc<Twin>>,
}

/// What a handle points to.
#[repr(C)]
pub struct Twin {
    /// First, as every loader requires.
    dispatch: usize,
    pub kind: Kind,
    /// The real driver's handle. A program or a kernel has one for each of its devices, or else 0.
    reals: Vec<usize>,
    pub devices: Devices,
    /// What it was made from, such as an event's queue or a sub-buffer's buffer.
    pub owner: Option<Arc<Twin>>,
    pub state: State,
}

/// What only one kind of object needs.
pub enum State {
    Plain,
    /// The properties as the program gave them.
    Context(Vec<usize>),
    Memory(Memory),
    Program(Program),
    Kernel(Kernel),
}

impl Twin {
    /// Makes a twin, to which the program has one reference.
    pub fn new(
        kind: Kind,
        reals: Vec<usize>,
        devices: Devices,
        owner: Option<Arc<Twin>>,
        state: State,
    ) -> Arc<Twin> {
        let twin = Arc::new(Twin {
            dispatch: TWINS_DISPATCH.as_ptr() as usize,
            kind,
            reals,
            devices,
            owner,
            state,
        });
        let entry = Entry {
            twin: Arc::downgrade(&twin),
            references: 1,
            held: Some(twin.clone()),
        };
        locked(&REGISTER).entries.insert(twin.handle(), entry);
        twin
    }

    /// The same for a program or a kernel, with a part for each device that has one.
    pub fn of_parts<K: kinds::Typed>(
        parts: Vec<Option<Owned<K>>>,
        devices: Devices,
        owner: Option<Arc<Twin>>,
        state: State,
    ) -> Arc<Twin> {
        let reals = parts
            .into_iter()
            .map(|part| part.map_or(0, |part| part.into_word() as usize));
        Twin::new(K::KIND, reals.collect(), devices, owner, state)
    }

    /// As the program knows it.
    pub fn handle(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    pub fn place_of(&self, device: &Device) -> Option<usize> {
        self.devices
            .iter()
            .position(|it| it.handle == device.handle)
    }

    pub fn has_parts(&self) -> bool {
        matches!(self.kind, Kind::Program | Kind::Kernel)
    }

    /// Whether a program or a kernel could run on the device.
    pub fn has_code_for(&self, device: &Device) -> bool {
        self.real_on(Some(device)) != 0
            && Program::of(self).is_none_or(|it| it.has_code_for(device))
    }

    /// The real handle, or 0. For a program or a kernel it is that of the device or, where none is
    /// named, of the first that has code.
    pub fn real_on(&self, device: Option<&Device>) -> usize {
        let with_code = || self.devices.iter().position(|it| self.has_code_for(it));
        let place = match device {
            _ if !self.has_parts() => Some(0),
            Some(device) => self.place_of(device),
            None => with_code().or(self.reals.iter().position(|real| *real != 0)),
        };
        place
            .and_then(|place| self.reals.get(place))
            .map_or(0, |real| *real)
    }

    /// The same, for a question to the real driver. Null unless the twin is of the kind `K`.
    pub fn real_handle<K: kinds::Typed>(&self, device: Option<&Device>) -> Handle<'_, K> {
        let real = if self.kind == K::KIND {
            self.real_on(device)
        } else {
            0
        };
        // SAFETY: the driver gave it as a handle of this kind. It is asked about only in a call
        // in which the program names it, or something that was made from it.
        unsafe { Handle::new(real) }
    }

    pub fn stands_for(&self, real: usize) -> bool {
        self.reals.contains(&real)
    }

    /// Itself, its owner, that one's owner, and so on.
    pub fn lineage(&self) -> impl Iterator<Item = &Twin> {
        std::iter::successors(Some(self), |twin| twin.owner.as_deref())
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        locked(&REGISTER).entries.remove(&self.handle());
    }
}

/// The twin behind a handle, whatever its kind.
pub fn find(handle: usize) -> Option<Arc<Twin>> {
    locked(&REGISTER).entries.get(&handle)?.twin.upgrade()
}

/// The twin behind a handle, or the code for a wrong handle of this kind.
pub fn find_of_kind(kind: Kind, handle: usize) -> Result<Arc<Twin>, i32> {
    let found = find(handle).filter(|twin| twin.kind == kind);
    found.ok_or(match kind {
        Kind::Context => CL_INVALID_CONTEXT,
        Kind::Queue => CL_INVALID_COMMAND_QUEUE,
        Kind::Mem => CL_INVALID_MEM_OBJECT,
        Kind::Program => CL_INVALID_PROGRAM,
        Kind::Kernel => CL_INVALID_KERNEL,
        Kind::Event => CL_INVALID_EVENT,
        Kind::Sampler => CL_INVALID_SAMPLER,
        Kind::CommandBuffer => CL_INVALID_COMMAND_BUFFER_KHR,
        _ => CL_INVALID_VALUE,
    })
}

/// The handle of a twin that the program holds, by the real driver's.
pub fn handle_for(real: usize) -> Option<usize> {
    let register = locked(&REGISTER);
    let mut held = register.entries.values().flat_map(|entry| &entry.held);
    Some(held.find(|twin| twin.stands_for(real))?.handle())
}

/// The twin that is a call's first argument of this kind.
pub fn argument(call: Invocation, kind: Kind) -> Result<Arc<Twin>, i32> {
    let position = call.signature().position_of(kind);
    find_of_kind(kind, position.map_or(0, |at| call.words()[at] as usize))
}

/// The object that a call is made on: its first argument, or the first queue or command buffer of
/// a call that begins with a list.
pub fn receiver(call: Invocation) -> Result<Arc<Twin>, i32> {
    let first = call.signature().parameters.first();
    let first_queue = (call.first::<kinds::Queues>()).and_then(|queues| queues.iter().next());
    match (first.map(|parameter| parameter.kind), first_queue) {
        (_, Some(queue)) => find_of_kind(Kind::Queue, queue.address()),
        (Some(kind), _) if kind.is_handle() => argument(call, kind),
        _ => argument(call, Kind::CommandBuffer),
    }
}

pub fn retain(twin: Arc<Twin>) {
    if let Some(entry) = locked(&REGISTER).entries.get_mut(&twin.handle()) {
        entry.references += 1;
        entry.held.get_or_insert_with(|| twin.clone());
    }
}

pub fn release(twin: Arc<Twin>) {
    let mut register = locked(&REGISTER);
    let Some(entry) = register.entries.get_mut(&twin.handle()) else {
        return;
    };
    entry.references = entry.references.saturating_sub(1);
    let Some(released) = entry.held.take_if(|_| entry.references == 0) else {
        return;
    };
    register.released.push_back(released);
    let is_full = register.released.len() > MAX_RELEASED;
    let oldest = is_full.then(|| register.released.pop_front());
    drop(register);
    drop(oldest);
    if let State::Memory(memory) = &twin.state {
        memory.give_back();
    }
}
