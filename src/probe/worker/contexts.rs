//! Runs the slow work, which is everything that needs a context, side by side.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::survey::Seen;
use super::{Handle, Session, kernel, null_platform};
use crate::opencl::KERNEL_MULTIPLE;
use crate::probe::protocol::Event;
use crate::report::DriverCall;

const MAX_THREADS: usize = 64;
/// Compilers recurse deeply, and expect the stack of a main thread.
const STACK_BYTES: usize = 16 << 20;

/// One device's test kernel, or one call of the NULL-platform section. Returns whether all went well.
pub type Job<'a> = Box<dyn Fn(&Held) -> bool + Sync + 'a>;

/// Objects that are still to be released. Releasing is slow, so it is left to the process's end where possible.
#[derive(Default)]
pub struct Held(Mutex<Vec<(DriverCall, Handle)>>);

impl Held {
    pub fn keep(&self, made_at: &DriverCall, release: &str, handle: Handle) {
        self.0.lock().expect("no thread panics").push((
            DriverCall {
                function: release.into(),
                ..made_at.clone()
            },
            handle,
        ));
    }

    fn release(&self, session: &Session) {
        for (site, handle) in self.0.lock().expect("no thread panics").drain(..).rev() {
            let function = site.function.clone();
            session
                .channel
                .guard(site, || session.api.release(&function, handle));
        }
    }
}

pub fn exercise(session: &Session, machine: &[Seen]) {
    let request = &session.channel.request;
    let kernel_gate = KERNEL_MULTIPLE.query().gate;
    let mut null_calls = if request.plan.null_calls {
        null_platform::prepare(session, machine)
    } else {
        Vec::new()
    };
    let mut jobs: Vec<Job> = Vec::new();
    for (platform, seen) in machine
        .iter()
        .enumerate()
        .filter(|_| request.plan.build_kernel)
    {
        for (device, found) in seen
            .devices
            .iter()
            .enumerate()
            .filter(|(device, _)| request.plan.selects(platform, *device))
        {
            let can_compile = found.answers.flag("CL_DEVICE_COMPILER_AVAILABLE") == Some(true);
            if request.plan.ignore_gates
                || kernel_gate.is_open(&found.answers, &seen.answers)
                || (request.plan.run_kernel && can_compile)
            {
                // Where the NULL section makes a context for this device, the kernel is built in that one.
                let shared = null_calls
                    .iter()
                    .position(|call| call.device() == Some((platform, device)));
                let shared = shared.map(|at| null_calls.remove(at));
                jobs.push(Box::new(move |held| {
                    let context = shared
                        .as_ref()
                        .and_then(|call| call.make(session, machine, held).1);
                    kernel::test(session, machine, (platform, device), context, held)
                }));
            }
        }
    }
    jobs.extend(
        null_calls
            .into_iter()
            .map(|call| Box::new(move |held: &Held| call.make(session, machine, held).0) as Job),
    );

    let held = Held::default();
    let one_at_a_time = if request.serial || jobs.len() < 2 {
        jobs.iter().collect()
    } else {
        side_by_side(session, &jobs, &held)
    };
    // A failure beside other work may be the other work's doing, as on a GPU that allows one context. Ask again.
    for job in one_at_a_time {
        held.release(session);
        job(&held);
    }
    if request.plan.unload {
        held.release(session);
    }
}

/// Returns the jobs that failed.
fn side_by_side<'a, 'b>(session: &Session, jobs: &'a [Job<'b>], held: &Held) -> Vec<&'a Job<'b>> {
    session.channel.send(Event::SideBySide);
    let threads = jobs.len().min(MAX_THREADS);
    let next = AtomicUsize::new(1);
    let failed = Mutex::new(Vec::new());
    let attempt = |job: &'a Job<'b>| {
        if !job(held) {
            failed.lock().expect("no thread panics").push(job);
        }
    };
    let work =
        || std::iter::from_fn(|| jobs.get(next.fetch_add(1, Ordering::Relaxed))).for_each(attempt);
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // Where no more threads may be started, the others take the work.
            let _ = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work);
        }
        // The first job is a build, if any is. It is quickest here, where the heap is warm.
        attempt(&jobs[0]);
        work();
    });
    failed.into_inner().expect("no thread panics")
}
