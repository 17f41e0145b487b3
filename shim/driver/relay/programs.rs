//! Programs. Each of a program's devices has a real program of its own, since their macros and
//! options may differ.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::devices::{self, Device};
use super::real::real;
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use super::{Relayed, sources};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::downstream::Returned;
use crate::driver::refusal::Stop;
use crate::locks::locked;
use crate::owned::Owned;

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
    /// Set where the real compiler's log would not tell how it went.
    pub own_log: Option<Vec<u8>>,
}

impl Program {
    pub fn of(twin: &Twin) -> Option<&Program> {
        match &twin.state {
            State::Program(program) => Some(program),
            _ => None,
        }
    }

    pub fn note(&self, device: &Device, build: Build) {
        locked(&self.builds).insert(device.handle, build);
    }

    pub fn build_for(&self, device: &Device) -> Option<Build> {
        locked(&self.builds).get(&device.handle).cloned()
    }

    /// A binary may have code before any build. After a build that was refused, the real program
    /// may still have the code of an earlier one, which does not count.
    pub fn has_code_for(&self, device: &Device) -> bool {
        match locked(&self.builds).get(&device.handle) {
            Some(build) => build.status == CL_BUILD_SUCCESS,
            None => self.source.is_none(),
        }
    }
}

pub fn create_with_source(call: Invocation) -> Relayed {
    let (real, context) = (real()?, twins::receiver(call)?);
    let strings = (call.first::<kinds::Sources>()).filter(|strings| strings.is_whole());
    let source = strings.ok_or(CL_INVALID_VALUE)?.joined();
    let program = Program {
        source: Some(source.clone()),
        ..Program::default()
    };
    create(call, program, |_, device| {
        let source = sources::with_preamble(&source, device);
        Ok(real.program_of_source(context.real_handle(None), &source)?)
    })
}

pub fn create_with_binaries(call: Invocation) -> Relayed {
    let (real, context) = (real()?, twins::receiver(call)?);
    let binaries = call.binaries_taken();
    let mut statuses = Vec::new();
    let created = create(call, Program::default(), |index, _| {
        let (_, binary) = binaries.get(index).ok_or(CL_INVALID_VALUE)?;
        let binary = Vec::from_iter(binary.iter());
        let part = real.program_of_binary(context.real_handle(None), &binary);
        statuses.push(part.as_ref().err().copied().unwrap_or(CL_SUCCESS));
        Ok(part?)
    });
    if let Some(places) = call.binary_statuses() {
        places.fill(&statuses);
    }
    created
}

/// For an intermediate language, or built-in kernels.
pub fn create_as_asked(call: Invocation) -> Relayed {
    create(call, Program::default(), |_, device| {
        let (part, code) = RealCall::on(call, device)?.make_part();
        Ok(part.ok_or(code)?)
    })
}

/// `make` is asked for each device, with its place among them, even after one has failed.
fn create(
    call: Invocation,
    program: Program,
    mut make: impl FnMut(usize, &'static Device) -> Result<Owned<kinds::Program>, Stop>,
) -> Relayed {
    let (context, devices) = (twins::receiver(call)?, devices::concerned(call)?);
    let numbered = devices.iter().enumerate();
    let parts = Vec::from_iter(numbered.map(|(index, device)| make(index, device).map(Some)));
    let parts = parts.into_iter().collect::<Result<_, _>>()?;
    let state = State::Program(program);
    let twin = Twin::of_parts(parts, devices, Some(context), state);
    Ok(Returned::success(twin.handle() as u64))
}
