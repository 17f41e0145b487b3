//! Programs. One real program stands for all of a reported one's devices, and its twin remembers
//! for which of them it was built.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::devices::Device;
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use super::{Relayed, language};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::locks::locked;

#[derive(Default)]
pub struct Program {
    /// As the program gave it. Absent for a binary.
    pub source: Option<Vec<u8>>,
    /// By the device's handle.
    builds: Mutex<BTreeMap<usize, Build>>,
}

/// The latest build, compilation or link for one device.
#[derive(Clone)]
pub struct Build {
    pub status: i32,
    /// As the program gave them.
    pub options: Vec<u8>,
    /// Set if the real compiler never saw this build.
    pub own_log: Option<Vec<u8>>,
}

impl Program {
    pub fn of(twin: &Twin) -> Option<&Program> {
        match &twin.state {
            State::Program(program) => Some(program),
            _ => None,
        }
    }

    pub fn note(&self, devices: &[&Device], build: &Build) {
        let builds = devices.iter().map(|device| (device.handle, build.clone()));
        locked(&self.builds).extend(builds);
    }

    /// `None` before any build, when the real program speaks for all devices.
    pub fn build_for(&self, device: &Device) -> Option<Build> {
        let builds = locked(&self.builds);
        let unbuilt = Build {
            status: CL_BUILD_NONE,
            options: Vec::new(),
            own_log: Some(Vec::new()),
        };
        let build = builds.get(&device.handle).cloned();
        build.or((!builds.is_empty()).then_some(unbuilt))
    }

    /// False where the real program may have code that this device's would not.
    pub fn may_serve(&self, device: &Device) -> bool {
        let builds = locked(&self.builds);
        let is_built = |build: &Build| build.status == CL_BUILD_SUCCESS;
        builds.is_empty() || builds.get(&device.handle).is_some_and(is_built)
    }
}

pub fn create_with_source(call: Invocation) -> Relayed {
    let context = twins::receiver(call)?;
    let strings = call.first::<kinds::Sources>();
    let strings = strings.filter(|strings| strings.is_whole());
    let source = strings.ok_or(CL_INVALID_VALUE)?.joined();
    let real_call = RealCall::of(call)?.with_source(language::dressed(&source, &context.devices));
    Ok(real_call.make_with(State::Program(Program {
        source: Some(source),
        ..Program::default()
    })))
}

/// Of several binaries the real driver gets the first, since it made them all alike.
pub fn create_without_source(call: Invocation) -> Relayed {
    let returned = RealCall::of(call)?.make_with(State::Program(Program::default()));
    if let Some(statuses) = call.binary_statuses()
        && matches!(returned.code, CL_SUCCESS | CL_INVALID_BINARY)
    {
        statuses.fill(&vec![returned.code; statuses.capacity()]);
    }
    Ok(returned)
}
