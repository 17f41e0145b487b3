//! A program's call as the real driver is to get it: with its own objects in place of twins, and
//! its one device in place of the reported ones. What the call makes gets a twin in turn.
//!
//! The kinds in the table of signatures say which arguments are objects. The few that hide behind
//! a plain pointer are named here.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use super::callbacks::Detour;
use super::devices::{self, Devices};
use super::real::{Real, real};
use super::refusal::{self, Stop, refused};
use super::twins::{self, State, Twin};
use crate::border::input::List;
use crate::border::{Arguments, Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::parameters::{LOCAL_WORK_SIZE, OPTIONS, WAIT_LIST};
use crate::calls::{Function, Kind};
use crate::downstream::Returned;

/// The codes with which a device says that something is beyond it.
const CODES_OF_LIMITS: [i32; 9] = [
    CL_MEM_OBJECT_ALLOCATION_FAILURE,
    CL_OUT_OF_RESOURCES,
    CL_IMAGE_FORMAT_NOT_SUPPORTED,
    CL_MISALIGNED_SUB_BUFFER_OFFSET,
    CL_INVALID_QUEUE_PROPERTIES,
    CL_INVALID_IMAGE_SIZE,
    CL_INVALID_WORK_GROUP_SIZE,
    CL_INVALID_WORK_ITEM_SIZE,
    CL_INVALID_BUFFER_SIZE,
];

/// A call that has yet to be made.
pub struct RealCall<'a> {
    call: Invocation<'a>,
    real: &'static Real,
    function: Function,
    words: Vec<u64>,
    /// What some of the words point to.
    lists: Vec<Vec<usize>>,
    texts: Vec<Vec<u8>>,
    /// Of what the call makes.
    devices: Devices,
    owner: Option<Arc<Twin>>,
}

impl<'a> RealCall<'a> {
    pub fn of(call: Invocation<'a>) -> Result<RealCall<'a>, Stop> {
        let mut real_call = RealCall {
            call,
            real: real()?,
            function: call.function(),
            words: call.words().to_vec(),
            lists: Vec::new(),
            texts: Vec::new(),
            devices: devices::concerned(call)?,
            owner: twins::receiver(call).ok(),
        };
        if !real_call.real.driver.has(call.function() as usize) {
            let reason = format!("the driver of the real device, {}, lacks it", real()?.title);
            return Err(refused(CL_INVALID_OPERATION, reason));
        }
        for position in 0..real_call.words.len() {
            real_call.translate(position)?;
        }
        real_call.translate_hidden_objects()?;
        Ok(real_call)
    }

    fn translate(&mut self, position: usize) -> Result<(), i32> {
        let signature = self.call.signature();
        let (kind, address) = (signature.parameters[position].kind, self.words[position]);
        if address == 0 {
            // The real driver says whether that is allowed.
            return Ok(());
        }
        match (kind, kind.item()) {
            (Kind::Platform, _) => self.words[position] = self.real.platform.word(),
            (Kind::Device, _) => self.words[position] = self.real.device.word(),
            (Kind::Devices, _) => {
                self.words[position - 1] = self.words[position - 1].min(1);
                self.point_to(position, vec![self.real.device.address()]);
            }
            (_, Some(item)) => {
                let count = self.words[position - 1] as usize;
                match self.translate_list(position, item, count) {
                    Err(_) if signature.position(WAIT_LIST) == Some(position) => {
                        return Err(CL_INVALID_EVENT_WAIT_LIST);
                    }
                    translated => translated?,
                }
            }
            _ if kind.is_handle() => {
                self.words[position] = twins::find_of_kind(kind, address as usize)?.real as u64;
            }
            // `builds` makes each build wait, and calls the callback itself.
            (Kind::BuildCallback, _) => self.words[position..][..2].fill(0),
            _ => {}
        }
        Ok(())
    }

    fn translate_list(&mut self, position: usize, item: Kind, count: usize) -> Result<(), i32> {
        // SAFETY: each caller names a parameter that lists so many handles.
        let handles = unsafe { List::new(self.words[position] as usize, count) };
        let real = |handle| Ok::<_, i32>(twins::find_of_kind(item, handle)?.real);
        if !handles.is_null() {
            self.point_to(
                position,
                handles.iter().map(real).collect::<Result<_, _>>()?,
            );
        }
        Ok(())
    }

    fn translate_hidden_objects(&mut self) -> Result<(), i32> {
        const HEADERS: usize = 5;
        if let Arguments::clCompileProgram {
            num_input_headers, ..
        } = self.call.arguments()
        {
            self.translate_list(HEADERS, Kind::Program, num_input_headers as usize)?;
        }
        if let Some(twin) = self.call.object_argument().and_then(twins::find) {
            self.point_at_kind(Kind::Argument, vec![twin.real]);
        }
        if let Some(mut description) = self.call.image_description()
            && let Some(twin) = twins::find(description.parent())
        {
            description.set_parent(twin.real);
            self.point_at_kind(Kind::ImageDescription, description.0.into());
            self.owner = Some(twin);
        }
        if self.function == Function::clCloneKernel {
            self.owner = self.owner.take().and_then(|kernel| kernel.owner.clone());
        }
        Ok(())
    }

    fn point_to(&mut self, position: usize, list: Vec<usize>) {
        self.words[position] = list.as_ptr() as u64;
        self.lists.push(list);
    }

    fn point_at_kind(&mut self, kind: Kind, list: Vec<usize>) {
        if let Some(position) = self.call.signature().position_of(kind) {
            self.point_to(position, list);
        }
    }

    fn keep_text(&mut self, text: Vec<u8>) -> usize {
        let address = text.as_ptr() as usize;
        self.texts.push(text);
        address
    }

    /// Makes a call for a context one for the real device alone, which stands for `devices`.
    pub fn for_context_of(mut self, devices: Devices) -> RealCall<'a> {
        let (Some(properties), &[_, .., notify, user_data, code]) = (
            self.call.first::<kinds::ContextProperties>(),
            self.call.words(),
        ) else {
            return self;
        };
        self.function = Function::clCreateContext;
        self.words = vec![0, 1, 0, notify, user_data, code];
        let mut list = vec![CL_CONTEXT_PLATFORM, self.real.platform.address()];
        let others = properties
            .pairs()
            .filter(|[key, _]| *key != CL_CONTEXT_PLATFORM);
        list.extend(others.flatten().chain([0]));
        self.point_to(0, list);
        self.point_to(2, vec![self.real.device.address()]);
        self.devices = devices;
        self
    }

    /// Gives `clCreateProgramWithSource` this text in place of the program's.
    pub fn with_source(mut self, source: Vec<u8>) -> RealCall<'a> {
        if let Some(position) = self.call.signature().position_of(Kind::Sources) {
            let length = source.len();
            // A length of 0 would have the driver look for a NUL.
            let address = self.keep_text([&source[..], b"\0"].concat());
            self.words[position - 1] = 1;
            self.point_to(position, vec![address]);
            self.point_to(position + 1, vec![length]);
        }
        self
    }

    /// Gives a build these options in place of the program's.
    pub fn with_options(mut self, options: &CStr) -> RealCall<'a> {
        if let Some(position) = self.call.signature().position(OPTIONS) {
            let text = CString::from(options).into_bytes_with_nul();
            self.words[position] = self.keep_text(text) as u64;
        }
        self
    }

    /// Gives a launch the size of its groups.
    pub fn with_group(mut self, group: [usize; 3]) -> RealCall<'a> {
        if let Some(position) = self.call.signature().position(LOCAL_WORK_SIZE) {
            self.point_to(position, group.into());
        }
        self
    }

    /// Makes a call whose result, if it is an object, needs no state.
    pub fn make(self) -> Returned {
        self.make_with(State::Plain)
    }

    /// Makes the call. If it returns an object, the twin gets this state.
    pub fn make_with(mut self, state: State) -> Returned {
        let signature = self.call.signature();
        let program_event = self.call.first::<kinds::EventOut>();
        let program_event = program_event.filter(|place| place.is_wanted());
        let mut event = 0;
        if let Some(position) = signature.position_of(Kind::EventOut)
            && program_event.is_some()
        {
            self.words[position] = &raw mut event as u64;
        }
        let mut returned = self.forward();
        if let Some(place) = program_event.filter(|_| event != 0) {
            place.set(self.twin(Kind::Event, event, State::Plain));
        }
        if signature.result.is_handle() && returned.result != 0 {
            returned.result = self.twin(signature.result, returned.result as usize, state) as u64;
        }
        returned
    }

    /// Makes `clCreateKernelsInProgram`, and gives each kernel's twin a state.
    pub fn make_kernels(mut self, state: impl Fn() -> State) -> Returned {
        let (Some(places), Some(count_place), &[program, capacity, ..]) = (
            self.call.first::<kinds::HandlesOut>(),
            self.call.first::<kinds::CountOut>(),
            &self.words[..],
        ) else {
            return self.make();
        };
        let mut count: u32 = 0;
        let count_address = &raw mut count as u64;
        self.words = vec![program, 0, 0, count_address];
        let mut returned = self.forward();
        if returned.has_succeeded() && places.is_wanted() {
            // The driver writes no more than there are, or refuses too little room.
            let mut kernels = vec![0; count as usize];
            let capacity = capacity.min(count.into());
            self.words = vec![
                program,
                capacity,
                kernels.as_mut_ptr() as u64,
                count_address,
            ];
            returned = self.forward();
            kernels.retain(|kernel| *kernel != 0 && returned.has_succeeded());
            let twin = |kernel| self.twin(Kind::Kernel, kernel, state());
            places.fill(&Vec::from_iter(kernels.into_iter().map(twin)));
        }
        if returned.has_succeeded() {
            count_place.set(count);
        }
        returned
    }

    /// Answers `CL_PROGRAM_BINARIES`: the real program's one binary goes to the place of each
    /// device that is wanted.
    pub fn give_binaries(mut self, is_wanted: &[bool]) -> Result<(), i32> {
        const ADDRESS: usize = size_of::<usize>();
        let request = self.call.info_request().ok_or(CL_INVALID_VALUE)?;
        let asked = (self.function, request.query);
        let has_room = request.value.capacity() >= is_wanted.len() * ADDRESS;
        if asked != (Function::clGetProgramInfo, CL_PROGRAM_BINARIES)
            || (request.value.is_wanted() && !has_room)
        {
            return Err(CL_INVALID_VALUE);
        }
        // SAFETY: the room is null, or holds an address for each device.
        let places = unsafe { List::<usize>::new(request.value.address(), is_wanted.len()) };
        for (place, is_wanted) in places.iter().zip(is_wanted) {
            if place != 0 && *is_wanted {
                let mut list = [place];
                self.words[2..].copy_from_slice(&[ADDRESS as u64, list.as_mut_ptr() as u64, 0]);
                self.forward().into_result()?;
            }
        }
        request.size.set(is_wanted.len() * ADDRESS);
        Ok(())
    }

    /// Makes `clGetSupportedImageFormats` for the whole list, which the program does not get.
    pub fn image_formats(mut self) -> Result<Vec<[u32; 2]>, i32> {
        const MAX_FORMATS: u32 = 1 << 16;
        if self.function != Function::clGetSupportedImageFormats {
            return Err(CL_INVALID_VALUE);
        }
        let mut count: u32 = 0;
        self.words[3..].copy_from_slice(&[0, 0, &raw mut count as u64]);
        self.forward().into_result()?;
        let mut formats = vec![[0; 2]; count.min(MAX_FORMATS) as usize];
        if !formats.is_empty() {
            let room = [formats.len() as u64, formats.as_mut_ptr() as u64, 0];
            self.words[3..].copy_from_slice(&room);
            self.forward().into_result()?;
        }
        Ok(formats)
    }

    /// Makes a `clGet…Info` call whose answer is a list of handles, and gives the real ones.
    pub fn handles(mut self) -> Result<Vec<usize>, i32> {
        const MAX_HANDLES: usize = 64;
        let position = self.call.signature().position_of(Kind::BytesOut);
        let position = position.ok_or(CL_INVALID_VALUE)?;
        let (mut handles, mut size) = ([0usize; MAX_HANDLES], 0usize);
        let (capacity, room) = (size_of_val(&handles), handles.as_mut_ptr());
        let request = [capacity as u64, room as u64, &raw mut size as u64];
        self.words[position - 1..].copy_from_slice(&request);
        self.forward().into_result()?;
        Ok(Vec::from_iter(
            handles.into_iter().take(size / size_of::<usize>()),
        ))
    }

    fn forward(&mut self) -> Returned {
        let receiver = self.owner.as_ref();
        if let Some(detour) = receiver.and_then(|twin| Detour::for_call(self.call, twin)) {
            let (position, function) = (detour.position, detour.function as u64);
            self.words[position..][..2].copy_from_slice(&[function, detour.into_data() as u64]);
        }
        // SAFETY: the words are those of the program's call, where each object has given way to the
        // real one of its kind, and each list, text or place to another that `self` or its caller
        // keeps. The program wants this call made.
        let returned = unsafe {
            let call = Invocation::new(self.function, &self.words);
            self.real.driver.forward(call, None)
        };
        if CODES_OF_LIMITS.contains(&returned.code) {
            let title = self.real.title;
            let reason =
                format!("that is the answer of the real device, {title}, not the report's");
            refusal::explain(self.call.function(), returned.code, &reason);
        }
        returned
    }

    /// The handle of a new twin.
    fn twin(&self, kind: Kind, real: usize, state: State) -> usize {
        Twin::new(kind, real, self.devices.clone(), self.owner.clone(), state).handle()
    }
}
