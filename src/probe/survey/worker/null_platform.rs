//! Makes the calls of clinfo's "NULL platform behavior" section, which name no platform and so
//! show which one the loader chooses.

use super::contexts::{Attempt, Workspace};
use super::{Inventory, Session, call_to};
use crate::calls::Function;
use crate::host::DEFAULT_PLATFORM_VARIABLE;
use crate::opencl::errors::{DEVICE_NOT_FOUND, INVALID_DEVICE_TYPE, INVALID_PLATFORM, SUCCESS};
use crate::opencl::names::ALL_TYPES;
use crate::opencl::queries::{CL_DEVICE_NAME, CL_PLATFORM_ICD_SUFFIX_KHR, CL_PLATFORM_NAME};
use crate::probe::driver::{
    Code, Context, ContextProperties, Device, InfoTarget, Object, Platform,
};
use crate::probe::problem::NullCallProblem;
use crate::probe::survey::DeviceIndex;
use crate::probe::survey::event::{Event, NullRow};
use crate::report::null_call::{
    NULL_CONTEXT_TYPES, NULL_DEFAULT, NULL_DEVICES, NULL_NAME, NULL_OTHER, null_context_of_type,
};
use crate::report::{DriverCall, NullCall, Stage};

/// A row that needs a context, and is therefore slow.
pub struct ContextCall {
    row: NullRow,
    request: ContextRequest,
}

#[derive(Clone, Copy)]
enum ContextRequest {
    ForDevice(DeviceIndex),
    OfType {
        device_type: u64,
        /// The platform that is expected to answer.
        platform: Option<usize>,
    },
}

/// What came of a `ContextCall`.
pub struct Made {
    pub context: Option<Context>,
    pub attempt: Attempt,
}

/// What listing the NULL platform's devices showed.
struct DefaultListing {
    /// Absent where the call did not return.
    code: Option<Code>,
    platform: Option<usize>,
    first_device: Option<DeviceIndex>,
}

/// Makes and reports the calls that need no context, and returns those that do.
pub fn make_quick_calls(session: Session, inventory: &Inventory) -> Vec<ContextCall> {
    let platforms = inventory.platforms.iter();
    let listed = platforms.take_while(|platform| platform.handle != Platform::NULL);
    let section = Section {
        session,
        inventory,
        platform_count: listed.count(),
    };
    if section.platform_count == 0 {
        return Vec::new();
    }
    section.ask_name();
    let default = section.list_devices();

    let mut calls = Vec::new();
    if let Some(call) = section.default_context(&default) {
        calls.push(call);
    }
    if let Some(call) = section.other_context(&default) {
        calls.push(call);
    }
    let platform = default.platform.or(section.presumed_platform());
    for (index, (_, device_type)) in NULL_CONTEXT_TYPES.into_iter().enumerate() {
        calls.push(ContextCall {
            row: NullRow::ContextOfType(index),
            request: ContextRequest::OfType {
                device_type,
                platform,
            },
        });
    }
    calls
}

struct Section<'a> {
    session: Session<'a>,
    inventory: &'a Inventory,
    /// The platforms that the loader lists, which the NULL platform is not among.
    platform_count: usize,
}

impl Section<'_> {
    /// The platform to blame for a fault, until a call shows which one answers.
    fn presumed_platform(&self) -> Option<usize> {
        let chosen = std::env::var(DEFAULT_PLATFORM_VARIABLE).unwrap_or_default();
        let platform = chosen.parse().unwrap_or(0);
        if platform < self.platform_count {
            Some(platform)
        } else {
            None
        }
    }

    fn report(&self, row: NullRow, call: NullCall) {
        self.session.channel.send(Event::NullCall(row, call));
    }

    fn ask_name(&self) {
        let Session { api, channel, .. } = self.session;
        let row = NullRow::PlatformName;
        let call = row.call_to(Function::clGetPlatformInfo, self.presumed_platform());
        let subject = InfoTarget::Platform(Platform::NULL);
        let name = channel.guard(call, || api.info_text(subject, CL_PLATFORM_NAME.value));
        let mut result = row.with_code(code_of(&name));
        result.platform_name = name.and_then(Result::ok);
        self.report(row, result);
    }

    fn list_devices(&self) -> DefaultListing {
        let Session { api, channel, .. } = self.session;
        let row = NullRow::Devices;
        let call = row.call_to(Function::clGetDeviceIDs, self.presumed_platform());
        let listed = channel.guard(call, || api.devices(Platform::NULL, ALL_TYPES));
        let code = code_of(&listed);
        let mut first_device = None;
        if let Some(Ok(listed)) = &listed
            && let Some(first) = listed.handles.first()
        {
            first_device = self.inventory.locate(*first);
        }

        let mut result = row.with_code(code);
        let platform = match self.default_platform(code, first_device) {
            Ok(platform) => platform,
            Err(problem) => {
                result.problem = Some(problem.to_string());
                None
            }
        };
        if let Some(platform) = platform {
            name_platform(&mut result, self.inventory, platform);
        }
        self.report(row, result);
        DefaultListing {
            code,
            platform,
            first_device,
        }
    }

    /// The platform that answered the listing: that of its first device, or the one without any.
    fn default_platform(
        &self,
        code: Option<Code>,
        first_device: Option<DeviceIndex>,
    ) -> Result<Option<usize>, NullCallProblem> {
        match (code, first_device) {
            (_, Some(device)) => Ok(Some(device.platform)),
            (Some(SUCCESS), None) => Err(NullCallProblem::UnlistedDevice),
            (Some(DEVICE_NOT_FOUND), None) => {
                let empty: Vec<usize> = (0..self.platform_count)
                    .filter(|platform| self.inventory.platforms[*platform].is_empty)
                    .collect();
                match empty[..] {
                    [] => Err(NullCallProblem::NoEmptyPlatform),
                    [only] => Ok(Some(only)),
                    _ => Err(NullCallProblem::SeveralEmptyPlatforms),
                }
            }
            (_, None) => Ok(None),
        }
    }

    /// The call for the default platform's first device. Without one, the row is reported here.
    fn default_context(&self, default: &DefaultListing) -> Option<ContextCall> {
        let row = NullRow::DefaultContext;
        if let Some(device) = default.first_device {
            let request = ContextRequest::ForDevice(device);
            return Some(ContextCall { row, request });
        }
        let code = default.code.map(|code| match code {
            DEVICE_NOT_FOUND => DEVICE_NOT_FOUND,
            _ => INVALID_PLATFORM,
        });
        self.report(row, row.with_code(code));
        None
    }

    /// The same for a device of another platform. The row is left out if there is no such platform.
    fn other_context(&self, default: &DefaultListing) -> Option<ContextCall> {
        if self.platform_count == 1 && default.platform.is_some() {
            return None;
        }
        let row = NullRow::OtherContext;
        let other = self.inventory.devices().find(|device| {
            device.platform < self.platform_count && Some(device.platform) != default.platform
        });
        if let Some(device) = other {
            let request = ContextRequest::ForDevice(device);
            return Some(ContextCall { row, request });
        }
        self.report(row, row.with_problem(NullCallProblem::NoOtherDevice));
        None
    }
}

impl ContextCall {
    /// The one device that the context is for, if it is not asked for by type.
    pub fn device(&self) -> Option<DeviceIndex> {
        match self.request {
            ContextRequest::ForDevice(device) => Some(device),
            ContextRequest::OfType { .. } => None,
        }
    }

    /// The platform that is expected to answer.
    pub fn platform(&self) -> Option<usize> {
        self.call().platform
    }

    /// Makes the context, and reports the row.
    pub fn make(&self, workspace: &Workspace) -> Made {
        let channel = workspace.session.channel;
        let call = self.call();
        // The section makes up to eight contexts, and a platform that died of one gets no more.
        let would_repeat = |fatal: &DriverCall| {
            let made_context = matches!(
                fatal.function.opencl(),
                Some(Function::clCreateContext | Function::clCreateContextFromType)
            );
            made_context && fatal.platform == call.platform
        };
        let returned = if channel.fatal_calls().iter().any(would_repeat) {
            None
        } else {
            channel.guard(call.clone(), || self.create(workspace))
        };

        let mut result = self.row.with_code(code_of(&returned));
        let mut context = None;
        if let Some(Ok((created, devices))) = returned {
            workspace.keep(Object::Context(created), &call);
            describe_context(&mut result, workspace.inventory, &devices, call.platform);
            context = Some(created);
        }
        let attempt = match result.code {
            None | Some(SUCCESS | DEVICE_NOT_FOUND | INVALID_DEVICE_TYPE | INVALID_PLATFORM) => {
                Attempt::Settled
            }
            Some(_) => Attempt::Refused,
        };
        channel.send(Event::NullCall(self.row, result));
        Made { context, attempt }
    }

    fn call(&self) -> DriverCall {
        match self.request {
            ContextRequest::ForDevice(device) => self
                .row
                .call_to(Function::clCreateContext, Some(device.platform)),
            ContextRequest::OfType { platform, .. } => self
                .row
                .call_to(Function::clCreateContextFromType, platform),
        }
    }

    /// The context, and the devices that the driver chose for it.
    fn create(&self, workspace: &Workspace) -> Result<(Context, Vec<Device>), Code> {
        let api = workspace.session.api;
        match self.request {
            ContextRequest::ForDevice(device) => {
                let device = workspace.inventory[device].handle;
                Ok((api.context(ContextProperties::None, device)?, Vec::new()))
            }
            ContextRequest::OfType { device_type, .. } => {
                let context = api.context_of_type(ContextProperties::None, device_type)?;
                Ok((context, api.context_devices(context)?))
            }
        }
    }
}

impl NullRow {
    fn label(self) -> String {
        match self {
            NullRow::PlatformName => NULL_NAME.into(),
            NullRow::Devices => NULL_DEVICES.into(),
            NullRow::DefaultContext => NULL_DEFAULT.into(),
            NullRow::OtherContext => NULL_OTHER.into(),
            NullRow::ContextOfType(index) => {
                let (type_name, _) = NULL_CONTEXT_TYPES[index];
                null_context_of_type(type_name)
            }
        }
    }

    fn call_to(self, function: Function, platform: Option<usize>) -> DriverCall {
        DriverCall {
            detail: Some(self.label()),
            platform,
            ..call_to(function, Stage::NullPlatform)
        }
    }

    /// `None` is a call that did not return.
    fn with_code(self, code: Option<Code>) -> NullCall {
        if code.is_none() {
            return self.with_problem(NullCallProblem::NotAnswered);
        }
        NullCall {
            call: self.label(),
            code,
            ..NullCall::default()
        }
    }

    fn with_problem(self, problem: NullCallProblem) -> NullCall {
        NullCall {
            call: self.label(),
            problem: Some(problem.to_string()),
            ..NullCall::default()
        }
    }
}

/// The code of a guarded call, if it was made.
fn code_of<T>(returned: &Option<Result<T, Code>>) -> Option<Code> {
    match returned.as_ref()? {
        Ok(_) => Some(SUCCESS),
        Err(code) => Some(*code),
    }
}

/// Names a context's devices, and their platform or else the one that was expected.
fn describe_context(
    result: &mut NullCall,
    inventory: &Inventory,
    devices: &[Device],
    expected_platform: Option<usize>,
) {
    let located: Vec<DeviceIndex> = devices
        .iter()
        .filter_map(|device| inventory.locate(*device))
        .collect();
    for device in &located {
        let answers = &inventory[*device].answers;
        let name = answers.verbatim(CL_DEVICE_NAME).unwrap_or_default();
        result.device_names.push(name.to_owned());
        if let Some(code) = answers.error(CL_DEVICE_NAME)
            && result.problem.is_none()
        {
            result.problem = Some(NullCallProblem::NameRefused(code).to_string());
        }
    }
    let actual_platform = located.first().map(|device| device.platform);
    if let Some(platform) = actual_platform.or(expected_platform) {
        name_platform(result, inventory, platform);
    }
}

fn name_platform(result: &mut NullCall, inventory: &Inventory, platform: usize) {
    let answers = &inventory.platforms[platform].answers;
    result.platform_name = answers.verbatim(CL_PLATFORM_NAME).map(String::from);
    result.platform_suffix = Some(match answers.verbatim(CL_PLATFORM_ICD_SUFFIX_KHR) {
        Some(suffix) => suffix.to_owned(),
        None => format!("P{platform}"),
    });
}
