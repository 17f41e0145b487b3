//! A program's call as the real driver is to get it: with its own objects in place of twins, and
//! its one device in place of the reported ones. What the call makes gets a twin in turn.
//!
//! The kinds in the table of signatures say which arguments are objects. The few that hide behind
//! a plain pointer are named here, but for a kernel's argument, of which only its kernel can tell.

use std::ffi::CStr;
use std::sync::Arc;

use super::callbacks::Detour;
use super::devices::{self, Device, Devices};
use super::real::{Real, real};
use super::twins::{self, State, Twin};
use crate::border::input::List;
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::parameters::*;
use crate::calls::{Function, Kind};
use crate::downstream::Returned;
use crate::driver::refusal::{self, Stop, refused};
use crate::owned::Owned;

/// The codes with which a device says that a new object or a launch is beyond it.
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
    /// It chooses among the real objects of a program or a kernel.
    device: Option<&'static Device>,
    function: Function,
    words: Vec<u64>,
    /// What some of the words point to.
    lists: Vec<Vec<usize>>,
    options: Vec<u8>,
    /// Of what the call makes.
    devices: Devices,
    owner: Option<Arc<Twin>>,
}

impl<'a> RealCall<'a> {
    /// For a call that is passed on once.
    pub fn of(call: Invocation<'a>) -> Result<RealCall<'a>, Stop> {
        RealCall::new(call, None)
    }

    /// For a call that is passed on for each of several devices.
    pub fn on(call: Invocation<'a>, device: &'static Device) -> Result<RealCall<'a>, Stop> {
        RealCall::new(call, Some(device))
    }

    fn new(call: Invocation<'a>, device: Option<&'static Device>) -> Result<RealCall<'a>, Stop> {
        let (real, devices) = (real()?, devices::concerned(call)?);
        if !real.driver.has(call.function() as usize) {
            let reason = format!("the driver of the real device, {}, lacks it", real.title);
            return Err(refused(CL_INVALID_OPERATION, reason));
        }
        let only_device = devices.first().copied().filter(|_| devices.len() == 1);
        let mut real_call = RealCall {
            call,
            real,
            device: device.or(only_device),
            function: call.function(),
            words: call.words().to_vec(),
            lists: Vec::new(),
            options: Vec::new(),
            devices,
            owner: twins::receiver(call).ok(),
        };
        for position in 0..real_call.words.len() {
            real_call.translate(position)?;
        }
        real_call.translate_hidden_objects()?;
        Ok(real_call)
    }

    fn translate(&mut self, position: usize) -> Result<(), i32> {
        let signature = self.call.signature();
        let kind = signature.parameters[position].kind;
        let address = self.words[position] as usize;
        // The real driver says whether null is allowed.
        if address == 0 {
            return Ok(());
        }
        match (kind, kind.item()) {
            (Kind::Platform, _) => self.words[position] = self.real.platform.word(),
            (Kind::Device, _) => self.words[position] = self.real.device.word(),
            (Kind::Devices, _) => {
                let count = &mut self.words[position - 1];
                *count = u64::from(*count > 0);
                self.point_to(Some(position), vec![self.real.device.address()]);
            }
            (_, Some(item)) => {
                // SAFETY: a list of handles has its length in the parameter before it.
                let handles = unsafe { List::new(address, self.words[position - 1] as usize) };
                let reals = self.reals_of(item, handles.iter());
                let is_wait_list = signature.position(WAIT_LIST) == Some(position);
                let for_wait_list = is_wait_list.then_some(CL_INVALID_EVENT_WAIT_LIST);
                let reals = reals.map_err(|code| for_wait_list.unwrap_or(code))?;
                self.point_to(Some(position), reals);
            }
            _ if kind.is_handle() => self.words[position] = self.real_of(kind, address)? as u64,
            // `builds` makes each build wait, and calls the callback itself.
            (Kind::BuildCallback, _) => {
                self.words[position] = 0;
                self.set(USER_DATA, 0);
            }
            _ => {}
        }
        Ok(())
    }

    fn translate_hidden_objects(&mut self) -> Result<(), i32> {
        let signature = self.call.signature();
        let headers = self.call.embedded_headers();
        if headers.len() != self.call.number(NUM_INPUT_HEADERS).unwrap_or(0) {
            return Err(CL_INVALID_VALUE);
        }
        if !headers.is_empty() {
            let handles = headers.iter().map(|(header, _)| header.address());
            let reals = self.reals_of(Kind::Program, handles)?;
            self.point_to(signature.position(INPUT_HEADERS), reals);
        }
        if let Some(mut description) = self.call.image_description()
            && let Some(twin) = twins::find(description.parent())
        {
            description.set_parent(twin.real_on(None));
            let position = signature.position_of(Kind::ImageDescription);
            self.point_to(position, description.0.into());
            self.owner = Some(twin);
        }
        Ok(())
    }

    fn real_of(&self, kind: Kind, handle: usize) -> Result<usize, i32> {
        match twins::find_of_kind(kind, handle)?.real_on(self.device) {
            0 => Err(CL_INVALID_PROGRAM_EXECUTABLE),
            real => Ok(real),
        }
    }

    fn reals_of(&self, kind: Kind, all: impl Iterator<Item = usize>) -> Result<Vec<usize>, i32> {
        all.map(|handle| self.real_of(kind, handle)).collect()
    }

    /// Does nothing if the function has no such parameter. So it is with `point_to`.
    fn set(&mut self, name: ParameterName, word: u64) {
        if let Some(position) = self.function.signature().position(name) {
            self.words[position] = word;
        }
    }

    fn point_to(&mut self, position: Option<usize>, list: Vec<usize>) {
        if let Some(position) = position {
            self.words[position] = list.as_ptr() as u64;
            self.lists.push(list);
        }
    }

    /// Makes either call for a context one for the real device alone, which stands for `devices`.
    pub fn for_context_of(mut self, devices: Devices) -> RealCall<'a> {
        let Some(properties) = self.call.first::<kinds::ContextProperties>() else {
            return self;
        };
        self.function = Function::clCreateContext;
        let signature = self.function.signature();
        self.words = vec![0; signature.parameters.len()];
        for name in [PFN_NOTIFY, USER_DATA, ERRCODE_RET] {
            self.set(name, self.call.number(name).unwrap_or(0) as u64);
        }
        self.set(NUM_DEVICES, 1);
        let real_device = vec![self.real.device.address()];
        self.point_to(signature.position_of(Kind::Devices), real_device);

        let mut list = vec![CL_CONTEXT_PLATFORM, self.real.platform.address()];
        let others = (properties.pairs()).filter(|[key, _]| *key != CL_CONTEXT_PLATFORM);
        list.extend(others.flatten().chain([0]));
        self.point_to(signature.position(PROPERTIES), list);
        self.devices = devices;
        self
    }

    /// Gives a build these options in place of the program's.
    pub fn with_options(mut self, options: &CStr) -> RealCall<'a> {
        self.options = options.to_bytes_with_nul().into();
        self.set(OPTIONS, self.options.as_ptr() as u64);
        self
    }

    /// Gives a kernel's argument the real object, if it is one.
    pub fn with_object(mut self, object: Option<&Twin>) -> RealCall<'a> {
        let position = self.call.signature().position_of(Kind::Argument);
        if let Some(twin) = object.filter(|_| self.call.object_argument().is_some()) {
            self.point_to(position, vec![twin.real_on(None)]);
        }
        self
    }

    /// Gives a launch the size of its groups.
    pub fn with_group(mut self, group: [usize; 3]) -> RealCall<'a> {
        let position = self.call.signature().position(LOCAL_WORK_SIZE);
        self.point_to(position, group.into());
        self
    }

    /// Makes a call whose result, if it is an object, needs no state.
    pub fn make(self) -> Returned {
        self.make_with(State::Plain)
    }

    /// Makes the call. If it returns an object, the twin gets this state.
    pub fn make_with(mut self, state: State) -> Returned {
        let event_place = self.call.first::<kinds::EventOut>();
        let event_place = event_place.filter(|place| place.is_wanted());
        let mut event = 0;
        if event_place.is_some() {
            self.set(EVENT, &raw mut event as u64);
        }
        let mut returned = self.forward();
        let twin = |kind, real, state| {
            let (devices, owner) = (self.devices.clone(), self.owner.clone());
            Twin::new(kind, vec![real], devices, owner, state).handle()
        };
        if let Some(place) = event_place.filter(|_| event != 0) {
            place.set(twin(Kind::Event, event, State::Plain));
        }
        let kind = self.call.signature().result;
        if kind.is_handle() && returned.result != 0 {
            returned.result = twin(kind, returned.result as usize, state) as u64;
        }
        returned
    }

    /// Makes a call for one device's program or kernel, and gives that with the call's code. A link
    /// that fails may give both.
    pub fn make_part<K: kinds::Typed>(mut self) -> (Option<Owned<K>>, i32) {
        if self.call.signature().result != K::KIND {
            return (None, CL_INVALID_OPERATION);
        }
        let Returned { result, code } = self.forward();
        // SAFETY: the driver has just made it, and it is of this kind.
        let part = (result != 0).then(|| unsafe { Owned::new(&self.real.driver, result) });
        (part, code)
    }

    /// Makes a `clGet…Info` call whose answer is a list of handles, and gives the real ones.
    pub fn ask_for_handles(mut self) -> Result<Vec<usize>, i32> {
        const MAX_HANDLES: usize = 64;
        let (mut handles, mut size) = ([0usize; MAX_HANDLES], 0usize);
        self.set(PARAM_VALUE_SIZE, size_of_val(&handles) as u64);
        self.set(PARAM_VALUE, handles.as_mut_ptr() as u64);
        self.set(PARAM_VALUE_SIZE_RET, &raw mut size as u64);
        self.forward().into_result()?;
        let count = size / size_of::<usize>();
        Ok(handles.into_iter().take(count).collect())
    }

    fn forward(&mut self) -> Returned {
        let receiver = self.owner.as_ref();
        if let Some(detour) = receiver.and_then(|twin| Detour::for_call(self.call, twin)) {
            self.words[detour.position] = detour.function as u64;
            self.set(USER_DATA, detour.into_data() as u64);
        }
        // SAFETY: the words are those of the program's call, where each object has given way to the
        // real one of its kind, and each list, text or place to another that `self` or its caller
        // keeps. The program wants this call made.
        let returned = unsafe {
            let call = Invocation::new(self.function, &self.words);
            self.real.driver.forward(call, None)
        };
        let signature = self.call.signature();
        let is_limited = signature.is_launch() || signature.result.is_handle();
        if is_limited && CODES_OF_LIMITS.contains(&returned.code) {
            let title = self.real.title;
            let reason =
                format!("the real device, {title}, refuses it; no limit in the report does");
            refusal::tell(signature.function, returned.code, &reason);
        }
        returned
    }
}
