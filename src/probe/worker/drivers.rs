//! Opening the loader or one driver, and telling which library each platform came from.

use std::error::Error;
use std::ffi::CStr;
use std::path::PathBuf;

use libloading::Library;

use super::api::{self, Api, Subject};
use super::channel::Channel;
use super::{Handle, Session};
use crate::calls::Call;
use crate::module::file_holding;
use crate::opencl::LOADER_QUERIES;
use crate::opencl::errors::PLATFORM_NOT_FOUND;
use crate::probe::protocol::{Count, Entry, Event, Target};
use crate::report::{DriverCall, DriverOutcome, Stage};

const LOOKUP: &str = "clGetExtensionFunctionAddress";
const DEVICE_INFO_SLOT: usize = 3;

fn site(call: &str, stage: Stage) -> DriverCall {
    DriverCall {
        function: call.into(),
        stage,
        ..DriverCall::default()
    }
}

/// The library stays loaded for good: drivers do not survive being closed.
fn open(name: &str) -> Result<&'static Library, String> {
    // SAFETY: a library's constructors can do anything, which is why this is a worker.
    match unsafe { Library::new(name) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error
            .source()
            .map_or(error.to_string(), ToString::to_string)),
    }
}

/// As the Khronos loader does, where ocl-icd binds each function at its first use. Returns the error.
#[cfg(unix)]
fn open_strictly(name: &str) -> Option<String> {
    // SAFETY: as for `open`.
    let opened = unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_NOW) };
    opened
        .map(std::mem::forget)
        .err()?
        .source()
        .map(ToString::to_string)
}

#[cfg(windows)]
fn open_strictly(_: &str) -> Option<String> {
    None
}

#[cfg(unix)]
fn already_loaded(name: &str) -> Option<Library> {
    // SAFETY: nothing is loaded, so nothing runs.
    unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_NOLOAD | libc::RTLD_LAZY) }
        .ok()
        .map(Library::from)
}

#[cfg(windows)]
fn already_loaded(name: &str) -> Option<Library> {
    libloading::os::windows::Library::open_already_loaded(name)
        .ok()
        .map(Library::from)
}

fn symbol(library: &Library, name: &str) -> usize {
    // SAFETY: the address is only handed on.
    unsafe { library.get::<*const ()>(name) }.map_or(0, |symbol| *symbol as usize)
}

fn exported(library: &Library) -> Api {
    Api::new(|call| symbol(library, call.name))
}

fn path_text(path: PathBuf) -> String {
    path.to_string_lossy().into_owned()
}

fn report_platforms(channel: &Channel, listed: Result<(Vec<Handle>, Count), i32>) -> Vec<Handle> {
    channel.send(Event::Platforms(
        listed
            .as_ref()
            .map(|(_, count)| *count)
            .map_err(|code| *code),
    ));
    listed.map_or(Vec::new(), |(handles, _)| handles)
}

pub fn open_loader(channel: &Channel, names: &[String]) -> Option<(Api, Vec<Handle>)> {
    let opened = channel.guard(site("dlopen", Stage::Loading), || {
        names[1..].iter().fold(open(&names[0]), |first, name| {
            first.or_else(|error| open(name).map_err(|_| error))
        })
    })?;
    let api = match opened.map(|library| (library, exported(library))) {
        Ok((library, api)) if api.has("clGetPlatformIDs") => {
            let version = crate::host::loader_version(|function| api.has(function));
            let path = file_holding(symbol(library, "clGetPlatformIDs")).map(path_text);
            channel.send(Event::Opened {
                path,
                version: Some(version),
            });
            api
        }
        failed => {
            let error = failed
                .err()
                .unwrap_or_else(|| format!("{} has no clGetPlatformIDs", names[0]));
            channel.send(Event::NotOpened(DriverOutcome::LoadFailed(error)));
            return None;
        }
    };
    let load = || api.platforms();
    #[cfg(target_os = "linux")]
    let load = || super::prefault::during(load);
    let platforms = report_platforms(
        channel,
        channel.guard(site("clGetPlatformIDs", Stage::Loading), load)?,
    );
    let describe = channel.guard(site(LOOKUP, Stage::Loading), || {
        api.extension_function(c"clGetICDLoaderInfoOCLICD")
    })?;
    for query in LOADER_QUERIES.iter().filter(|_| describe != 0) {
        let answer = super::decode::ask(&api, Subject::Loader(describe), query, None);
        channel.send(Event::Answer(Target::Loader, query.name.into(), answer));
    }
    Some((api, platforms))
}

/// The library's functions, and its `clIcdGetPlatformIDsKHR`.
fn open_as_driver(name: &str) -> Result<(Api, usize), DriverOutcome> {
    let api = exported(open(name).map_err(DriverOutcome::LoadFailed)?);
    // A loader would start loading drivers, and perhaps itself, when asked anything.
    let is_loader = api.has("clGetPlatformIDs")
        && name
            .rsplit(['/', '\\'])
            .next()
            .is_some_and(crate::host::is_loader_name);
    match if is_loader {
        0
    } else {
        api.extension_function(c"clIcdGetPlatformIDsKHR")
    } {
        0 => Err(DriverOutcome::NotADriver),
        list_platforms => Ok((api, list_platforms)),
    }
}

pub fn open_driver(channel: &Channel, name: &str) -> Option<(Api, Vec<Handle>)> {
    let (exports, list_platforms) = channel
        .guard(site("dlopen", Stage::Loading), || {
            let strict_error = open_strictly(name);
            open_as_driver(name).inspect(|_| {
                strict_error
                    .into_iter()
                    .for_each(|error| channel.send(Event::Unresolved(error)))
            })
        })?
        .map_err(|outcome| channel.send(Event::NotOpened(outcome)))
        .ok()?;
    let lister = Api::new(|call| if call.slot == 0 { list_platforms } else { 0 });
    channel.guard(site("clIcdGetPlatformIDsKHR", Stage::Loading), || {
        let platforms = report_platforms(channel, lister.platforms());
        let first = platforms.first().copied();
        (
            Api::new(|call| first.map_or(0, |platform| dispatched(&exports, platform, call))),
            platforms,
        )
    })
}

fn dispatch_slot(handle: Handle, slot: usize) -> usize {
    // SAFETY: every handle of an installable driver starts with the address of its table. Callers read only slots
    // of OpenCL 1.0, which every table has.
    unsafe { (*(handle as *const *const usize)).add(slot).read() }
}

fn dispatched(exports: &Api, platform: Handle, call: &Call) -> usize {
    const OPENCL_1_0_SLOTS: usize = 66;
    // Drivers of cl_khr_icd 2.0 put "OPENCL31", or on 32 bits "CL31", in the first slot, and hand out functions by name.
    const ICD2_TAG: u64 = if size_of::<usize>() == 8 {
        0x4F50_454E_434C_3331
    } else {
        0x434C_3331
    };
    if dispatch_slot(platform, 0) as u64 != ICD2_TAG {
        return if call.slot < OPENCL_1_0_SLOTS {
            dispatch_slot(platform, call.slot)
        } else {
            0
        };
    }
    let by_name = exports.extension_function(c"clIcdGetFunctionAddressForPlatformKHR");
    // SAFETY: the address is null or that function.
    let by_name = unsafe {
        std::mem::transmute::<usize, Option<extern "system" fn(Handle, *const u8) -> usize>>(
            by_name,
        )
    };
    let name: &CStr = &api::c_name(call);
    by_name.map_or(0, |by_name| by_name(platform, name.as_ptr().cast()))
}

/// Names the library behind each platform, and returns the registered libraries that gave none.
pub fn attribute(session: &Session, platforms: &[Handle]) -> Vec<(usize, String)> {
    let Entry::Loader { drivers, .. } = &session.channel.request.entry else {
        return Vec::new();
    };
    // Apple's framework is no loader, and its handles hold no table. Neither do those of a vendor's own libOpenCL.
    if drivers.is_empty() {
        return Vec::new();
    }
    let find = |(platform, handle): (usize, &Handle)| {
        let site = DriverCall {
            platform: Some(platform),
            ..site("dladdr", Stage::Recheck)
        };
        let path = session.channel.guard(site, || {
            let entry = file_holding(dispatch_slot(*handle, DEVICE_INFO_SLOT));
            entry.or_else(|| file_holding(*handle))
        })??;
        session.channel.send(Event::Library {
            platform,
            path: path_text(path.clone()),
        });
        Some(path)
    };
    let sources: Vec<_> = platforms.iter().enumerate().map(find).collect();
    let mut unlisted = Vec::new();
    for (index, name) in drivers.iter().enumerate() {
        let file = already_loaded(name).and_then(|library| file_holding(symbol(&library, LOOKUP)));
        let platforms: Vec<_> = (0..sources.len())
            .filter(|platform| file.is_some() && sources[*platform] == file)
            .collect();
        if platforms.is_empty() {
            unlisted.push((index, name.clone()));
        } else {
            session.channel.send(Event::Driver {
                index,
                outcome: DriverOutcome::Listed,
                platforms,
            });
        }
    }
    // A driver may keep its table in a second library. Only then is it asked for its platforms again.
    if platforms.len() > drivers.len() - unlisted.len() {
        unlisted.retain(|(index, name)| !claim_platforms(session.channel, *index, name, platforms));
    }
    unlisted
}

fn claim_platforms(channel: &Channel, index: usize, name: &str, listed: &[Handle]) -> bool {
    let own = channel.guard(
        DriverCall {
            detail: Some(name.into()),
            ..site("clIcdGetPlatformIDsKHR", Stage::Recheck)
        },
        || {
            already_loaded(name).ok_or(PLATFORM_NOT_FOUND)?;
            let (_, list_platforms) = open_as_driver(name).map_err(|_| PLATFORM_NOT_FOUND)?;
            Api::new(|call| if call.slot == 0 { list_platforms } else { 0 }).platforms()
        },
    );
    let Some(Ok((own, _))) = own else {
        return false;
    };
    let platforms: Vec<_> = (0..listed.len())
        .filter(|platform| own.contains(&listed[*platform]))
        .collect();
    let found = !platforms.is_empty();
    if found {
        channel.send(Event::Driver {
            index,
            outcome: DriverOutcome::Listed,
            platforms,
        });
    }
    found
}

/// Learns why the loader left these libraries out, as far as opening them tells.
pub fn recheck(channel: &Channel, unlisted: &[(usize, String)]) {
    for (index, name) in unlisted {
        let site = DriverCall {
            detail: Some(name.clone()),
            ..site("dlopen", Stage::Recheck)
        };
        let outcome = channel.guard(site, || {
            open_as_driver(name)
                .err()
                .unwrap_or(DriverOutcome::NoPlatform)
        });
        channel.send(Event::Driver {
            index: *index,
            outcome: outcome.unwrap_or(DriverOutcome::Faulted),
            platforms: Vec::new(),
        });
    }
}
