//! Makes a driver of a report: the shim, with a script that gives the report's answers and repeats
//! its failures.

mod encode;
pub mod fault;
mod files;
pub mod filling;
pub mod imitation;
pub mod settings;

use std::ffi::OsString;
use std::process::ExitStatus;

use anyhow::Result;

use super::process::run_with_drivers;
use super::size_limit::with_size_limit_lifted;
use super::{caches, platform_order};
use crate::calls::Function;
use crate::calls::constants::{CL_BUILD_PROGRAM_FAILURE, CL_PROGRAM_BUILD_LOG};
use crate::host::{DEFAULT_PLATFORM_VARIABLE, nesting};
use crate::imitation::Imitation;
use crate::opencl::{DEVICE_QUERIES, KERNEL_MULTIPLE, PLATFORM_QUERIES, Query};
use crate::probe::vendors_folder::VendorsFolder;
use crate::report::{Answers, Device, Platform, Report, Step, Value};
use crate::script::{Action, Entity, Fault, Moment, Reply, Script};
use encode::c_string;
pub use files::DriverFiles;

/// Runs a program, given with its arguments, so that it sees the report's platforms and no others.
/// With an `imitation`, a real device computes. `warn` tells the user of what goes amiss before
/// the start.
pub fn run(
    report: &Report,
    imitation: Option<&Imitation>,
    faults: Vec<Fault>,
    program: &[OsString],
    warn: fn(&str),
) -> Result<ExitStatus> {
    let folder = VendorsFolder::naming(&[])?;
    let files = DriverFiles::named_after(&folder.path().join(nesting::REPLAY_ICD))?;
    with_size_limit_lifted(|| {
        install(report, faults, &files)?;
        imitation.map_or(Ok(()), |imitation| files.add(imitation))
    })?;
    let mut variables = folder.variables();
    // ocl-icd is to keep the report's order, and its first platform as the default.
    variables.push(platform_order::unsorted());
    variables.push((DEFAULT_PLATFORM_VARIABLE, None));
    variables.extend(caches::hide(folder.path())?);
    variables.extend(settings::protect(folder.path(), program, warn)?);
    variables.extend(nesting::without_filters());
    run_with_drivers(program, variables, folder)
}

/// Writes the driver's files, over any that are there.
pub fn install(report: &Report, faults: Vec<Fault>, files: &DriverFiles) -> Result<()> {
    let script = Script {
        faults,
        platforms: report.platforms.iter().map(platform_entity).collect(),
    };
    files.write(&script)
}

fn platform_entity(platform: &Platform) -> Entity {
    let mut faults = Vec::new();
    if let Some(code) = platform.devices_error {
        faults.push(failing(Function::clGetDeviceIDs, code));
    }
    Entity {
        replies: replies(&platform.answers, PLATFORM_QUERIES),
        faults,
        devices: platform.devices().iter().map(device_entity).collect(),
        format_lists: Vec::new(),
    }
}

fn device_entity(device: &Device) -> Entity {
    let mut replies = replies(&device.answers, DEVICE_QUERIES);
    if let Some(log) = &device.build_log {
        replies.push((CL_PROGRAM_BUILD_LOG, Reply::Bytes(c_string(log))));
    }
    Entity {
        replies,
        faults: test_kernel_faults(&device.answers),
        devices: Vec::new(),
        format_lists: encode::format_lists(device),
    }
}

/// Repeats the step at which the reporting tool could not make its test kernel.
fn test_kernel_faults(answers: &Answers) -> Vec<Fault> {
    let Some(code) = answers.error(KERNEL_MULTIPLE) else {
        return Vec::new();
    };
    let Some(step) = answers.error_step(KERNEL_MULTIPLE) else {
        return Vec::new();
    };
    match step {
        // Only the query fails, and its own reply says so.
        Step::Value | Step::KernelInfo => Vec::new(),
        Step::CreateContext => vec![
            failing(Function::clCreateContext, code),
            failing(Function::clCreateContextFromType, code),
        ],
        Step::CreateProgram => vec![failing(Function::clCreateProgramWithSource, code)],
        Step::BuildProgram => vec![failing(Function::clBuildProgram, code)],
        // clinfo goes on after a failed build, and reports only that it then got no kernel.
        Step::CreateKernel => vec![
            failing(Function::clCreateKernel, code),
            failing(Function::clBuildProgram, CL_BUILD_PROGRAM_FAILURE),
        ],
    }
}

fn failing(function: Function, code: i32) -> Fault {
    Fault {
        moment: Moment::Call(function),
        query: None,
        action: Action::Return(code),
    }
}

fn replies(answers: &Answers, queries: &[Query]) -> Vec<(u32, Reply)> {
    let mut replies = Vec::new();
    for query in queries {
        if let Some(reply) = reply(answers, query) {
            replies.push((query.value, reply));
        }
    }
    replies
}

/// `None` if the report says nothing of the query, or holds a value that does not suit it.
fn reply(answers: &Answers, query: &Query) -> Option<Reply> {
    match answers.get(query) {
        Some(Value::Texts(texts)) => {
            let strings = texts.iter().map(|text| c_string(text));
            Some(Reply::Strings(strings.collect()))
        }
        Some(value) => {
            let wrong_size = answers.wrong_sizes.get(query.name).copied();
            encode::value(query.kind, value, wrong_size).map(Reply::Bytes)
        }
        None if answers.error_step(query) == Some(Step::Value) => {
            // The size of one item, since a program that is told 0 would not ask for the value.
            let size = query.kind.width().max(1);
            answers
                .error(query)
                .map(|code| Reply::ValueError { code, size })
        }
        None => answers.error(query).map(Reply::Error),
    }
}
