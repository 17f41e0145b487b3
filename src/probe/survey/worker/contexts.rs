//! Runs the slow part of a survey, which is everything that needs a context, side by side.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::null_platform::{self, ContextCall};
use super::{FoundPlatform, Inventory, Session, call_to, image_formats, kernel};
use crate::calls::Function;
use crate::opencl::KERNEL_MULTIPLE;
use crate::opencl::names::{ACCELERATOR, ALL_TYPES, CPU, GPU};
use crate::opencl::queries::{CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_TYPE};
use crate::probe::driver::{Code, ContextProperties, Object};
use crate::probe::survey::event::{Event, SentQuery, Target};
use crate::probe::survey::{Contexts, DeviceIndex};
use crate::report::{Answer, DriverCall, Stage, Step};

const MAX_THREADS: usize = 64;
/// Compilers recurse deeply, and expect the stack of a main thread.
const STACK_BYTES: usize = 16 << 20;
/// A platform that refuses this many jobs a second time does not do so because of other work.
const MAX_VAIN_RETRIES: usize = 16;

/// Work that can run on a thread of its own.
enum Job {
    TestKernel {
        device: DeviceIndex,
        /// Where the NULL-platform section makes a context for this device, the kernel is built in
        /// that one.
        context_call: Option<ContextCall>,
    },
    NullContext(ContextCall),
    ImageFormats(DeviceIndex),
    /// A context that is made only to see the driver survive it: for one of a platform's devices,
    /// or by type for all.
    BareContext {
        platform: usize,
        device: Option<usize>,
    },
}

/// How a job went. Either way, it has reported its result.
#[derive(Clone, Copy, PartialEq)]
pub enum Attempt {
    Settled,
    /// A call failed. Other work may be the cause, as on a GPU that allows only one context.
    Refused,
    /// It made nothing, and so stood in no other job's way.
    EmptyHanded,
}

/// What a job works with.
pub struct Workspace<'a> {
    pub session: Session<'a>,
    pub inventory: &'a Inventory,
    /// Releasing is slow, so it is left to the process's end where possible.
    unreleased: Mutex<Vec<Unreleased>>,
}

struct Unreleased {
    object: Object,
    release: DriverCall,
}

impl Workspace<'_> {
    /// Notes an object that a call made, to be released later.
    pub fn keep(&self, object: Object, made_by: &DriverCall) {
        let release = DriverCall {
            function: object.release_function().into(),
            ..made_by.clone()
        };
        let mut unreleased = self.unreleased.lock().expect("no thread panics");
        unreleased.push(Unreleased { object, release });
    }

    /// The newest first, since an object depends on those made before it.
    fn release_all(&self) {
        let Session { api, channel, .. } = self.session;
        let mut unreleased = self.unreleased.lock().expect("no thread panics");
        while let Some(Unreleased { object, release }) = unreleased.pop() {
            channel.guard(release, || api.release(object));
        }
    }
}

/// Tries the test kernel, lists image formats and makes the NULL-platform calls, as far as the plan
/// has them.
pub fn exercise(session: Session, inventory: &Inventory) {
    let mut jobs = plan_jobs(session, inventory);
    if let Some(suspect) = session.channel.suspect() {
        jobs.sort_by_key(|job| job.place() != (suspect.platform, suspect.device));
    }
    let workspace = Workspace {
        session,
        inventory,
        unreleased: Mutex::default(),
    };
    if jobs.len() > 1 && session.channel.begin_side_by_side() {
        retry_alone(&run_side_by_side(&jobs, &workspace), &workspace);
    } else {
        for job in &jobs {
            job.run_alone(&workspace);
        }
    }
    if session.plan.unload {
        workspace.release_all();
    }
}

/// A job that was refused beside rivals is tried again, with the drivers to itself.
fn retry_alone(attempts: &[(&Job, Attempt)], workspace: &Workspace) {
    let rivals = attempts.iter().filter(|one| one.1 != Attempt::EmptyHanded);
    let had_rivals = rivals.count() > 1;
    let mut vain_retries = HashMap::new();
    for (job, attempt) in attempts {
        if *attempt != Attempt::Refused || (!had_rivals && job.reports_any_refusal()) {
            continue;
        }
        let (platform, _) = job.place();
        let in_vain = vain_retries.entry(platform).or_insert(0);
        if *in_vain < MAX_VAIN_RETRIES && job.run_alone(workspace) == Attempt::Refused {
            *in_vain += 1;
        }
    }
}

/// The kernels come first. On the way, this makes the NULL-platform calls that need no context.
fn plan_jobs(session: Session, inventory: &Inventory) -> Vec<Job> {
    let mut context_calls = if session.plan.null_calls {
        null_platform::make_quick_calls(session, inventory)
    } else {
        Vec::new()
    };
    let mut jobs = Vec::new();
    let mut bare_contexts = Vec::new();
    for device in inventory.devices() {
        let bare = |number| Job::BareContext {
            platform: device.platform,
            device: number,
        };
        if device.device == 0 {
            bare_contexts.push(bare(None));
        }
        if !gets_test_kernel(session, inventory, device) {
            bare_contexts.push(bare(Some(device.device)));
            continue;
        }
        let is_for_device = |call: &ContextCall| call.device() == Some(device);
        let position = context_calls.iter().position(is_for_device);
        jobs.push(Job::TestKernel {
            device,
            context_call: position.map(|position| context_calls.remove(position)),
        });
    }
    jobs.extend(context_calls.into_iter().map(Job::NullContext));
    let with_images = image_formats::announce(session, inventory);
    jobs.extend(with_images.into_iter().map(Job::ImageFormats));
    if session.plan.contexts != Contexts::NoOthers {
        jobs.extend(bare_contexts);
    }
    jobs
}

fn gets_test_kernel(session: Session, inventory: &Inventory, device: DeviceIndex) -> bool {
    let plan = session.plan;
    if !plan.build_kernel || !plan.selects(device) {
        return false;
    }
    let answers = &inventory[device].answers;
    let platform = &inventory.platforms[device.platform].answers;
    let has_multiple = plan.ignore_gates || KERNEL_MULTIPLE.gate.is_open(answers, platform);
    let can_compile = answers.flag(CL_DEVICE_COMPILER_AVAILABLE) == Some(true);
    has_multiple || (plan.run_kernel && can_compile)
}

impl Job {
    /// The platform and the device that its calls name.
    fn place(&self) -> (Option<usize>, Option<usize>) {
        match self {
            Job::TestKernel { device, .. } | Job::ImageFormats(device) => {
                (Some(device.platform), Some(device.device))
            }
            Job::NullContext(call) => (call.platform(), None),
            Job::BareContext { platform, device } => (Some(*platform), *device),
        }
    }

    /// A bare context's is reported only when it has run alone.
    fn reports_any_refusal(&self) -> bool {
        !matches!(self, Job::BareContext { .. })
    }

    fn run_alone(&self, workspace: &Workspace) -> Attempt {
        workspace.release_all();
        match self {
            Job::BareContext {
                platform,
                device: Some(device),
            } => {
                let (platform, device) = (*platform, *device);
                // Beside other work, a refusal would prove nothing.
                let Err(code) = make_bare_context(workspace, platform, Some(device)) else {
                    return Attempt::Settled;
                };
                report_refusal(workspace, DeviceIndex { platform, device }, code);
                Attempt::Refused
            }
            _ => self.run(workspace),
        }
    }

    fn run(&self, workspace: &Workspace) -> Attempt {
        match self {
            Job::TestKernel {
                device,
                context_call,
            } => {
                let made = context_call.as_ref().map(|call| call.make(workspace));
                let context = made.and_then(|made| made.context);
                kernel::test(workspace, *device, context)
            }
            Job::NullContext(call) => call.make(workspace).attempt,
            Job::ImageFormats(device) => image_formats::ask(workspace, *device),
            Job::BareContext { platform, device } => {
                match make_bare_context(workspace, *platform, *device) {
                    Ok(()) => Attempt::Settled,
                    Err(_) if device.is_some() => Attempt::Refused,
                    Err(_) => Attempt::EmptyHanded,
                }
            }
        }
    }
}

/// It is recorded as that of the test kernel's context would be.
fn report_refusal(workspace: &Workspace, device: DeviceIndex, code: Code) {
    let step = Some(Step::CreateContext);
    let query = SentQuery(KERNEL_MULTIPLE.query());
    let event = Event::Answer(Target::Device(device), query, Answer::Error { code, step });
    workspace.session.channel.send(event);
}

fn make_bare_context(
    workspace: &Workspace,
    platform: usize,
    device: Option<usize>,
) -> Result<(), Code> {
    let Session { api, channel, plan } = workspace.session;
    let found = &workspace.inventory.platforms[platform];
    let properties = ContextProperties::Platform(found.handle);
    let function = match device {
        Some(_) => Function::clCreateContext,
        None => Function::clCreateContextFromType,
    };
    let call = DriverCall {
        platform: Some(platform),
        device,
        ..call_to(function, Stage::Build)
    };
    let device_type = absent_type(found).filter(|_| plan.contexts == Contexts::OnePerDevice);
    let create = || match device {
        Some(device) => api.context(properties, found.devices[device].handle),
        None => api.context_of_type(properties, device_type.unwrap_or(ALL_TYPES)),
    };
    if let Some(made) = channel.guard(call.clone(), create) {
        workspace.keep(Object::Context(made?), &call);
    }
    Ok(())
}

/// A type that programs ask for, and of which the platform has no device.
fn absent_type(platform: &FoundPlatform) -> Option<u64> {
    let devices = platform.devices.iter();
    let types = devices.filter_map(|device| device.answers.number(CL_DEVICE_TYPE));
    let present = types.fold(0, |all, one| all | one);
    [GPU, CPU, ACCELERATOR]
        .into_iter()
        .find(|wanted| present & wanted == 0)
}

/// Returns how each job went.
fn run_side_by_side<'a>(jobs: &'a [Job], workspace: &Workspace) -> Vec<(&'a Job, Attempt)> {
    let attempts = Mutex::new(Vec::new());
    let run = |job: &'a Job| {
        let ended = (job, job.run(workspace));
        attempts.lock().expect("no thread panics").push(ended);
    };
    let (first, rest) = jobs.split_first().expect("there are several");
    let taken = AtomicUsize::new(0);
    let run_rest = || {
        while let Some(job) = rest.get(taken.fetch_add(1, Ordering::Relaxed)) {
            run(job);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.len().min(MAX_THREADS) {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            // Where no more threads may be started, the others take the work.
            let _ = thread.spawn_scoped(scope, run_rest);
        }
        // The first job is a build, if any is. It is quickest here, where the heap is warm.
        run(first);
        run_rest();
    });
    attempts.into_inner().expect("no thread panics")
}
