//! Builds, compilations and links, each device's in turn. They have ended when their call returns,
//! and their callback is then called from here.

use super::devices::{self, Device};
use super::needs::COMPILER;
use super::programs::{Build, Program};
use super::real::real;
use super::real_call::RealCall;
use super::twins::{self, State, Twin};
use super::{Relayed, image_writes, logs, options};
use crate::border::{Invocation, kinds};
use crate::calls::constants::*;
use crate::calls::{Function, Kind};
use crate::downstream::Returned;
use crate::driver::builds::keeps_build_from_beginning;
use crate::driver::refusal::{Stop, refused};
use crate::owned::Owned;
use crate::script::Reply;

/// Serves `clBuildProgram` and `clCompileProgram`.
pub fn build(call: Invocation) -> Relayed {
    let twin = twins::receiver(call)?;
    let program = Program::of(&twin).ok_or(CL_INVALID_PROGRAM)?;
    let mut first_failure = CL_SUCCESS;
    for device in devices::concerned(call)? {
        let (code, own_log) = match build_for(call, &twin, device) {
            Ok(()) => (CL_SUCCESS, None),
            Err(Failure::Stopped(stop)) => (stop.explained(call.function()), None),
            Err(Failure::OnlyThere(reason)) => {
                let log = format!("error: {reason}\n").into_bytes();
                let refusal = refused(failure_of(call), reason);
                (refusal.explained(call.function()), Some(log))
            }
        };
        if keeps_build_from_beginning(code) {
            return Err(code.into());
        }
        program.note(device, record(call, code, own_log));
        if first_failure == CL_SUCCESS {
            first_failure = code;
        }
    }
    notify(call, twin.handle());
    Ok(Returned::with_code(first_failure))
}

/// Why one device's build has failed.
enum Failure {
    /// The real driver has the log, if the build began.
    Stopped(Stop),
    /// The real compiler has no objection, so this reason must be the log.
    OnlyThere(String),
}

impl<T: Into<Stop>> From<T> for Failure {
    fn from(stop: T) -> Failure {
        Failure::Stopped(stop.into())
    }
}

fn build_for(call: Invocation, twin: &Twin, device: &'static Device) -> Result<(), Failure> {
    let (real_call, real) = (RealCall::on(call, device)?, real()?);
    let Some(source) = Program::of(twin).and_then(|program| program.source.as_ref()) else {
        real_call.make().into_result()?;
        return Ok(());
    };
    COMPILER.ensure_on(device)?;
    ensure_language(call, device).map_err(Failure::OnlyThere)?;
    let options = options::for_real(options_of(call), device, real);
    let returned = real_call.with_options(&options).make();
    if returned.code == failure_of(call) {
        return Err(refused(returned.code, cause(call, twin, device)?).into());
    }
    returned.into_result()?;
    // What is only compiled has no kernels yet.
    if call.function() == Function::clBuildProgram {
        image_writes::ensure_allowed(twin, source, device, real).map_err(Failure::OnlyThere)?;
    }
    Ok(())
}

/// The error is why the device's compiler would not read the source at all.
fn ensure_language(call: Invocation, device: &Device) -> Result<(), String> {
    match options::named(options_of(call)).zip(device.limits.newest_language) {
        Some((named, newest)) if named.needs > newest => Err(format!(
            "the build asks for {}; {} has OpenCL C {newest}",
            named.option,
            device.title()
        )),
        _ => Ok(()),
    }
}

/// Why the real compiler has refused a source.
fn cause(call: Invocation, program: &Twin, device: &Device) -> Result<String, Stop> {
    let (log, title) = (logs::of(program, device, real()?), device.title());
    if let Some(logs::MissingFeature { word, needs }) = logs::missing_feature(&log, device) {
        return Ok(format!(
            "the source uses {word}, which needs {needs}; {title} lacks that"
        ));
    }
    let implied = options::implied(options_of(call), device);
    let language = implied.map(|language| format!(", as OpenCL C {language}"));
    Ok(format!(
        "the real device's compiler refuses the source, with the macros of {title}{}: {}",
        language.unwrap_or_default(),
        logs::first_error(&log).unwrap_or("its log names no error".into())
    ))
}

pub fn link(call: Invocation) -> Relayed {
    let context = twins::receiver(call)?;
    let inputs = call.first::<kinds::Programs>().into_iter();
    let inputs = inputs.flat_map(|list| list.iter().map(|input| input.address()));
    let inputs = inputs.map(|input| twins::find_of_kind(Kind::Program, input));
    let inputs: Vec<_> = inputs.collect::<Result<_, _>>()?;
    // The standard passes over a device for which no input has code.
    let mut devices = devices::concerned(call)?;
    devices.retain(|device| inputs.is_empty() || inputs.iter().any(|it| it.has_code_for(device)));
    if devices.is_empty() {
        return Err(CL_INVALID_OPERATION.into());
    }

    let (program, mut parts, mut first_failure) = (Program::default(), Vec::new(), None);
    for device in &devices {
        let (part, code) = link_for(call, device)?;
        if keeps_build_from_beginning(code) {
            return Err(code.into());
        }
        first_failure = first_failure.or((code != CL_SUCCESS).then_some(code));
        program.note(device, record(call, code, part.is_none().then(Vec::new)));
        parts.push(part);
    }
    // Some drivers give no program where a link fails. The callback may still be waited for.
    let has_any = parts.iter().any(Option::is_some);
    let state = State::Program(program);
    let linked = has_any.then(|| Twin::of_parts(parts, devices, Some(context), state));
    let handle = linked.map_or(0, |twin| twin.handle());
    notify(call, handle);
    Ok(Returned {
        result: handle as u64,
        code: first_failure.unwrap_or(CL_SUCCESS),
    })
}

/// PoCL forgets what arguments are unless a link is told to keep that, and others refuse the option.
fn link_for(
    call: Invocation,
    device: &'static Device,
) -> Result<(Option<Owned<kinds::Program>>, i32), Stop> {
    let options = options::keeping_argument_info(options_of(call));
    let (part, code) = RealCall::on(call, device)?
        .with_options(&options)
        .make_part();
    if matches!(code, CL_INVALID_LINKER_OPTIONS | CL_INVALID_BUILD_OPTIONS) {
        return Ok(RealCall::on(call, device)?.make_part());
    }
    Ok((part, code))
}

/// Takes in a call that a planted fault has ended with this code, if it is a build. Its log is the
/// report's.
pub fn conclude_planted(call: Invocation, code: i32) {
    if !call.signature().takes(Kind::BuildCallback) || keeps_build_from_beginning(code) {
        return;
    }
    let twin = twins::receiver(call).ok();
    let Some((twin, program)) = twin.as_ref().and_then(|it| Some((it, Program::of(it)?))) else {
        return notify(call, 0);
    };
    for device in devices::concerned(call).unwrap_or_default() {
        let log = match device.entity.reply(CL_PROGRAM_BUILD_LOG) {
            Some(Reply::Bytes(text)) => text.strip_suffix(b"\0").unwrap_or(text),
            _ => &[],
        };
        program.note(device, record(call, code, Some(log.into())));
    }
    notify(call, twin.handle());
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

fn record(call: Invocation, code: i32, own_log: Option<Vec<u8>>) -> Build {
    Build {
        status: match code {
            CL_SUCCESS => CL_BUILD_SUCCESS,
            _ => CL_BUILD_ERROR,
        },
        options: options_of(call).into(),
        own_log,
    }
}

fn notify(call: Invocation, program: usize) {
    if let Some(callback) = call.first::<kinds::BuildCallback>() {
        callback.notify(program);
    }
}
