//! Calls into what lies below the shim. For the layer, that is the next layer, or the loader and so
//! the driver. For the relay, it is the real driver.
//!
//! The shim never follows a handle, but a driver does. So an interceptor asks only about objects
//! that the driver has just accepted or made, and not about one that the program has released.

use std::cell::Cell;

use crate::border::kinds::{
    Context, Device, Event, Kernel, Mem, Platform, Program, Queue, Sampler,
};
use crate::border::{Handle, Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::{Function, Kind, Word, types, with_all_calls};
use crate::owned;
use crate::record::Content;

/// A longer answer is taken for a driver's mistake.
const MAX_ANSWER_BYTES: usize = 16 << 20;
/// The same for a list of platforms or devices.
const MAX_LISTED: u32 = 1 << 16;

thread_local! {
    /// The function whose call a wrapper has recorded, and is now making.
    static UNDERWAY: Cell<Option<Function>> = const { Cell::new(None) };
}

/// The dispatch table below the shim.
#[derive(PartialEq)]
pub struct Downstream {
    /// By slot; 0 where the function is missing.
    functions: Vec<usize>,
}

/// How a function ended.
pub struct Returned {
    pub result: u64,
    pub code: i32,
}

impl Returned {
    pub fn success(result: u64) -> Returned {
        let code = CL_SUCCESS;
        Returned { result, code }
    }

    /// For a function that returns its code.
    pub fn with_code(code: i32) -> Returned {
        let result = code.to_word();
        Returned { result, code }
    }

    pub fn has_succeeded(&self) -> bool {
        self.code == CL_SUCCESS
    }

    pub fn into_result(self) -> Result<u64, i32> {
        self.has_succeeded().then_some(self.result).ok_or(self.code)
    }
}

/// A function that the program has fetched by address.
#[derive(Clone, Copy)]
pub struct Fetched {
    pub function: Function,
    pub address: usize,
}

macro_rules! raw_call {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        /// # Safety
        /// The address is that of this function, and the words are valid arguments of it.
        unsafe fn call_at(address: usize, function: Function, words: &[u64]) -> Option<u64> {
            match (function, words) {
                $((Function::$name, &[$($parameter),*]) => {
                    type Raw = unsafe extern "system" fn($(types::$kind),*) -> types::$result;
                    // SAFETY: the caller's promise.
                    let result = unsafe {
                        let raw = std::mem::transmute::<usize, Raw>(address);
                        raw($(Word::from_word($parameter)),*)
                    };
                    Some(result.to_word())
                })*
                _ => None,
            }
        }
    };
}

with_all_calls!(raw_call);

impl Downstream {
    /// # Safety
    /// Each entry is 0, or the function of its slot.
    pub unsafe fn new(functions: Vec<usize>) -> Downstream {
        Downstream { functions }
    }

    pub fn slots(&self) -> usize {
        self.functions.len()
    }

    /// An address in the library below.
    pub fn any_address(&self) -> usize {
        let slot = Function::clGetEventInfo as usize;
        self.functions.get(slot).copied().unwrap_or(0)
    }

    pub fn has(&self, slot: usize) -> bool {
        self.functions.get(slot).is_some_and(|entry| *entry != 0)
    }

    /// `None` if the function is missing.
    ///
    /// # Safety
    /// The words are valid arguments of the function.
    pub unsafe fn call(&self, function: Function, words: &[u64]) -> Option<u64> {
        if !self.has(function as usize) {
            return None;
        }
        // SAFETY: this slot holds the function, and the caller answers for the arguments.
        unsafe { call_at(self.functions[function as usize], function, words) }
    }

    /// Makes the call, at the fetched address if that is its function's. Where the program has no
    /// place for the error code, it lends one.
    ///
    /// # Safety
    /// The call has not been made yet, and may be. What was fetched is the function that it says.
    pub unsafe fn forward(&self, call: Invocation, fetched: Option<Fetched>) -> Returned {
        let signature = call.signature();
        let mut words = std::borrow::Cow::from(call.words());
        let mut own_code = CL_SUCCESS;
        if let Some(position) = signature.position_of(Kind::CodeOut)
            && words[position] == 0
        {
            words.to_mut()[position] = &raw mut own_code as u64;
        }
        // SAFETY: the arguments are the invocation's, but for the room in `own_code`.
        let result = unsafe {
            match fetched {
                Some(Fetched { function, address }) if function == call.function() => {
                    while_underway(function, || call_at(address, function, &words))
                }
                _ => self.call(call.function(), &words),
            }
        };
        let result = result.unwrap_or(0);
        let code = match call.first::<kinds::CodeOut>() {
            // SAFETY: a function that has a place for its code always writes it.
            Some(place) => unsafe { place.get() }.unwrap_or(own_code),
            None if signature.result == Kind::Code => result as i32,
            None => CL_SUCCESS,
        };
        Returned { result, code }
    }

    /// Asks for the size of an answer, bounds it, then asks for the answer.
    ///
    /// # Safety
    /// The function is a `clGet…Info`, and `subjects` are its arguments before the query.
    unsafe fn ask(&self, function: Function, subjects: &[u64], query: u32) -> Answer {
        let succeeds = |capacity: usize, value: *mut u8, size: *mut usize| {
            let request = [query.into(), capacity as u64, value as u64, size as u64];
            // SAFETY: both uses below pass null, or room of the stated size.
            let code = unsafe { self.call(function, &[subjects, &request].concat()) };
            code == Some(CL_SUCCESS.to_word())
        };
        let mut size = 0;
        if !succeeds(0, std::ptr::null_mut(), &mut size) || size > MAX_ANSWER_BYTES {
            return Answer(None);
        }
        let mut bytes = vec![0; size];
        if !succeeds(size, bytes.as_mut_ptr(), std::ptr::null_mut()) {
            return Answer(None);
        }
        Answer(Some(bytes))
    }

    pub fn platforms(&self) -> Result<Vec<Handle<'_, Platform>>, i32> {
        // SAFETY: the function lists platforms, and takes nothing else.
        unsafe { self.list(Function::clGetPlatformIDs, &[]) }
    }

    /// It is no error that there are none of this type.
    pub fn devices(
        &self,
        platform: Handle<Platform>,
        device_type: u64,
    ) -> Result<Vec<Handle<'_, Device>>, i32> {
        // SAFETY: the function lists devices, and takes a platform and a type.
        match unsafe { self.list(Function::clGetDeviceIDs, &[platform.word(), device_type]) } {
            Err(CL_DEVICE_NOT_FOUND) => Ok(Vec::new()),
            listed => listed,
        }
    }

    /// Asks for the length of a list, bounds it, then asks for the list.
    ///
    /// # Safety
    /// The function lists handles of the kind `K`, and `subjects` are its arguments before the room.
    unsafe fn list<K>(
        &self,
        function: Function,
        subjects: &[u64],
    ) -> Result<Vec<Handle<'_, K>>, i32> {
        let ask = |capacity: u32, room: *mut usize, count: *mut u32| {
            let request = [capacity.into(), room as u64, count as u64];
            // SAFETY: both uses below pass null, or room of the stated size.
            unsafe { owned::call(self, function, &[subjects, &request].concat()) }
        };
        let mut count = 0;
        ask(0, std::ptr::null_mut(), &mut count)?;
        let count = count.min(MAX_LISTED);
        let mut addresses = vec![0; count as usize];
        if count > 0 {
            ask(count, addresses.as_mut_ptr(), std::ptr::null_mut())?;
        }
        addresses.retain(|address| *address != 0);
        // SAFETY: the driver has just listed it.
        let handle = |address| unsafe { Handle::new(address) };
        Ok(addresses.into_iter().map(handle).collect())
    }

    pub fn devices_of_context<'a>(&self, context: Handle<'a, Context>) -> Vec<Handle<'a, Device>> {
        // SAFETY: the answer to this query is a list of devices.
        unsafe { self.context(context, CL_CONTEXT_DEVICES).handles() }
    }

    pub fn devices_of_program<'a>(&self, program: Handle<'a, Program>) -> Vec<Handle<'a, Device>> {
        // SAFETY: the answer to this query is a list of devices.
        unsafe { self.program(program, CL_PROGRAM_DEVICES).handles() }
    }

    pub fn device_of_queue<'a>(&self, queue: Handle<'a, Queue>) -> Option<Handle<'a, Device>> {
        // SAFETY: the answer to this query is a device.
        unsafe { self.queue(queue, CL_QUEUE_DEVICE).handles() }.pop()
    }

    /// Whether the function that a platform gives under this one's name has this one's signature.
    /// A platform has one function for all its devices, so those with the extension must agree.
    pub fn has_signature(&self, platform: Option<Handle<Platform>>, function: Function) -> bool {
        let Some(requirement) = function.requirement() else {
            return true;
        };
        let Some(platform) = platform else {
            return false;
        };
        let version_on = |device: Handle<Device>| {
            let listed = self.device(device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
            version_among(&listed.into_bytes(), requirement.extension)
        };
        let devices = self.devices(platform, CL_DEVICE_TYPE_ALL);
        let versions = Vec::from_iter(devices.into_iter().flatten().filter_map(version_on));
        !versions.is_empty() && versions.iter().all(|it| requirement.versions.contains(it))
    }

    pub fn kernel_argument(&self, kernel: Handle<Kernel>, index: u32, query: u32) -> Answer {
        let subjects = [kernel.word(), index.into()];
        // SAFETY: the function takes a kernel and an index.
        unsafe { self.ask(Function::clGetKernelArgInfo, &subjects, query) }
    }
}

/// `listed` holds `cl_name_version`s.
fn version_among(listed: &[u8], extension: &str) -> Option<u32> {
    const NAME_BYTES: usize = 64;
    let mut entries = listed.chunks(size_of::<u32>() + NAME_BYTES);
    entries.find_map(|entry| {
        let (version, name) = entry.split_first_chunk()?;
        let name = name.split(|byte| *byte == 0).next()?;
        (name == extension.as_bytes()).then(|| u32::from_ne_bytes(*version))
    })
}

/// Makes a call for a wrapper. A loader hands out functions of its own for the extensions that are
/// in the dispatch table, and such a call comes to the layer a second time.
fn while_underway<T>(function: Function, call: impl FnOnce() -> T) -> T {
    let outer = UNDERWAY.replace(Some(function));
    let result = call();
    UNDERWAY.set(outer);
    result
}

/// Whether a call that comes through the dispatch table has been down the chain already.
pub fn is_underway(function: Function) -> bool {
    UNDERWAY.get() == Some(function)
}

/// Makes a method for each `clGet…Info` function that takes only handles before its query.
macro_rules! questions {
    ($($method:ident($($subject:ident: $kind:ident),+) = $function:ident;)*) => {
        impl Downstream {
            $(pub fn $method(&self, $($subject: Handle<$kind>,)+ query: u32) -> Answer {
                // SAFETY: the row gives the function's own subjects.
                unsafe { self.ask(Function::$function, &[$($subject.word()),+], query) }
            })*
        }
    };
}

questions! {
    platform(platform: Platform) = clGetPlatformInfo;
    device(device: Device) = clGetDeviceInfo;
    context(context: Context) = clGetContextInfo;
    queue(queue: Queue) = clGetCommandQueueInfo;
    memory(memory: Mem) = clGetMemObjectInfo;
    image(image: Mem) = clGetImageInfo;
    sampler(sampler: Sampler) = clGetSamplerInfo;
    program(program: Program) = clGetProgramInfo;
    build(program: Program, device: Device) = clGetProgramBuildInfo;
    kernel(kernel: Kernel) = clGetKernelInfo;
    kernel_on_device(kernel: Kernel, device: Device) = clGetKernelWorkGroupInfo;
    event(event: Event) = clGetEventInfo;
}

/// Reads a number of 32 or of 64 bits.
pub fn number_in(bytes: &[u8]) -> Option<u64> {
    match bytes.try_into() {
        Ok(narrow) => Some(u32::from_ne_bytes(narrow).into()),
        Err(_) => Some(u64::from_ne_bytes(bytes.try_into().ok()?)),
    }
}

/// The bytes with which a driver answered, unless it refused.
pub struct Answer(Option<Vec<u8>>);

impl Answer {
    pub fn number(self) -> Option<u64> {
        number_in(&self.0?)
    }

    pub fn into_number(self) -> Option<Content> {
        Some(Content::Numbers(vec![self.number()?]))
    }

    pub fn into_sizes(self) -> Option<Content> {
        let sizes = self.sizes()?.into_iter().map(Word::to_word);
        Some(Content::Numbers(sizes.collect()))
    }

    pub fn into_text(self) -> Option<Content> {
        self.0.map(Content::Text)
    }

    /// Empty if the driver refused.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0.unwrap_or_default()
    }

    pub fn sizes(self) -> Option<Vec<usize>> {
        let bytes = self.0?;
        let (sizes, _) = bytes.as_chunks();
        Some(sizes.iter().copied().map(usize::from_ne_bytes).collect())
    }

    /// # Safety
    /// The query is answered with handles of the kind `K`.
    unsafe fn handles<'a, K>(self) -> Vec<Handle<'a, K>> {
        let addresses = self.sizes().unwrap_or_default().into_iter();
        // SAFETY: the caller's promise.
        addresses
            .map(|address| unsafe { Handle::new(address) })
            .collect()
    }
}
