//! Builds, compilations and links. Each has ended when its call returns, and its callback is then
//! called from here.

use super::devices::{self, Device};
use super::functions::Need;
use super::programs::{Build, Program};
use super::real::real;
use super::real_call::RealCall;
use super::refusal::{self, Stop, refused};
use super::twins::{self, State, Twin};
use super::{Relayed, logs, options};
use crate::border::{Invocation, kinds};
use crate::calls::Function;
use crate::calls::constants::*;
use crate::driver::builds::keeps_build_from_beginning;
use crate::imitation::Ability;
use crate::script::Reply;

const COMPILER: Need = Need {
    ability: Ability::Compiler,
    code: CL_COMPILER_NOT_AVAILABLE,
    lack: "has no compiler",
};

/// Serves `clBuildProgram` and `clCompileProgram`.
pub fn build(call: Invocation) -> Relayed {
    let program = twins::receiver(call)?;
    let devices = devices::concerned(call)?;
    let has_source = Program::of(&program).is_some_and(|program| program.source.is_some());
    let mut real_call = RealCall::of(call)?;
    if has_source {
        for device in &devices {
            COMPILER.ensure_on(device)?;
            ensure_language(call, &program, device)?;
        }
        let given = options_of(call);
        let options = options::for_real(given, &devices, &program.devices, real()?);
        real_call = real_call.with_options(&options);
    }
    let returned = real_call.make();
    if has_source && returned.code == failure_of(call) {
        let reason = cause_of_failure(call, &program, &devices)?;
        refusal::explain(call.function(), returned.code, &reason);
    }
    conclude(call, &program, returned.code, None);
    Ok(returned)
}

pub fn link(call: Invocation) -> Relayed {
    let returned = RealCall::of(call)?.make_with(State::Program(Program::default()));
    match twins::find(returned.result as usize) {
        Some(program) => conclude(call, &program, returned.code, None),
        // Some drivers give no program where a link fails, and the callback may be waited for.
        None if returned.code == CL_LINK_PROGRAM_FAILURE => notify(call, 0),
        None => {}
    }
    Ok(returned)
}

/// Takes in a planted fault, if it has struck a build. The log is the report's.
pub fn fail_as_planted(call: Invocation, code: i32) {
    if call.first::<kinds::BuildCallback>().is_some()
        && let Ok(program) = twins::receiver(call)
        && Program::of(&program).is_some()
    {
        let scripted = |device: &&Device| device.entity.reply(CL_PROGRAM_BUILD_LOG);
        let log = match program.devices.iter().find_map(scripted) {
            Some(Reply::Bytes(text)) => text.strip_suffix(b"\0").unwrap_or(text),
            _ => &[],
        };
        conclude(call, &program, code, Some(log.into()));
    }
}

fn options_of(call: Invocation<'_>) -> &[u8] {
    let options = call.first::<kinds::Text>().flatten();
    options.unwrap_or(c"").to_bytes()
}

fn failure_of(call: Invocation) -> i32 {
    match call.function() {
        Function::clCompileProgram => CL_COMPILE_PROGRAM_FAILURE,
        _ => CL_BUILD_PROGRAM_FAILURE,
    }
}

/// A build in a language that the device lacks begins, and fails with a log.
fn ensure_language(call: Invocation, program: &Twin, device: &Device) -> Result<(), Stop> {
    let (Some(named), Some(newest)) = (
        options::named(options_of(call)),
        device.limits.newest_language,
    ) else {
        return Ok(());
    };
    if named.needs <= newest {
        return Ok(());
    }
    let (option, title) = (named.option, device.title());
    let reason = format!("the build asks for {option}; {title} has OpenCL C {newest}");
    let log = format!("error: {reason}\n").into_bytes();
    conclude(call, program, failure_of(call), Some(log));
    Err(refused(failure_of(call), reason))
}

fn cause_of_failure(call: Invocation, program: &Twin, devices: &[&Device]) -> Result<String, Stop> {
    let log = logs::of(program, real()?);
    for device in devices {
        if let Some(logs::Want { word, needs }) = logs::want_in(&log, device) {
            let title = device.title();
            return Ok(format!(
                "the source uses {word}, which needs {needs}; {title} lacks that"
            ));
        }
    }
    let implied = options::implied(options_of(call), devices);
    let language = implied.map(|language| format!(", as OpenCL C {language}"));
    Ok(format!(
        "the real device's compiler refuses the source, with the macros of {}{}: {}",
        devices.first().map_or("", |device| device.title()),
        language.unwrap_or_default(),
        logs::first_error(&log).unwrap_or("its log names no error".into())
    ))
}

/// Notes how a build went for its devices, and calls its callback.
fn conclude(call: Invocation, twin: &Twin, code: i32, own_log: Option<Vec<u8>>) {
    if keeps_build_from_beginning(code) {
        return;
    }
    let build = Build {
        status: match code {
            CL_SUCCESS => CL_BUILD_SUCCESS,
            _ => CL_BUILD_ERROR,
        },
        options: options_of(call).into(),
        own_log,
    };
    if let Some(program) = Program::of(twin) {
        program.note(&devices::concerned(call).unwrap_or_default(), &build);
    }
    notify(call, twin.handle());
}

fn notify(call: Invocation, program: usize) {
    if let Some(callback) = call.first::<kinds::BuildCallback>() {
        callback.notify(program);
    }
}
