//! Runs the slow part of a survey, which is everything that needs a context, side by side.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::null_platform::{self, ContextCall};
use super::{Inventory, Session, kernel};
use crate::opencl::KERNEL_MULTIPLE;
use crate::opencl::queries::CL_DEVICE_COMPILER_AVAILABLE;
use crate::probe::driver::Object;
use crate::probe::survey::DeviceIndex;
use crate::report::DriverCall;

const MAX_THREADS: usize = 64;
/// Compilers recurse deeply, and expect the stack of a main thread.
const STACK_BYTES: usize = 16 << 20;

/// Work that can run on a thread of its own.
enum Job {
    TestKernel {
        device: DeviceIndex,
        /// Where the NULL-platform section makes a context for this device, the kernel is built in
        /// that one.
        context_call: Option<ContextCall>,
    },
    NullContext(ContextCall),
}

/// How a job went. Either way, it has reported its result.
#[derive(Clone, Copy, PartialEq)]
pub enum Attempt {
    Settled,
    /// A call failed. Other work may be the cause, as on a GPU that allows only one context.
    Refused,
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

/// Tries the test kernel and makes the NULL-platform calls, as far as the plan has them.
pub fn exercise(session: Session, inventory: &Inventory) {
    let jobs = plan_jobs(session, inventory);
    let workspace = Workspace {
        session,
        inventory,
        unreleased: Mutex::default(),
    };
    // A job that was refused beside others is tried again, with the drivers to itself.
    let one_at_a_time = if jobs.len() > 1 && session.channel.begin_side_by_side() {
        run_side_by_side(&jobs, &workspace)
    } else {
        jobs.iter().collect()
    };
    for job in one_at_a_time {
        workspace.release_all();
        job.run(&workspace);
    }
    if session.plan.unload {
        workspace.release_all();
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
    for device in inventory.devices() {
        if !gets_test_kernel(session, inventory, device) {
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
        }
    }
}

/// Returns the jobs that were refused.
fn run_side_by_side<'a>(jobs: &'a [Job], workspace: &Workspace) -> Vec<&'a Job> {
    let refused = Mutex::new(Vec::new());
    let run = |job: &'a Job| {
        if job.run(workspace) == Attempt::Refused {
            refused.lock().expect("no thread panics").push(job);
        }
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
    refused.into_inner().expect("no thread panics")
}
