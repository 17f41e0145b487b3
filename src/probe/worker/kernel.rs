//! Builds a small kernel on a device and, for `doctor`, runs it and checks the result.

use std::ffi::CStr;

use super::api::Subject;
use super::contexts::Held;
use super::survey::{CONTEXT_PLATFORM, Seen};
use super::{Handle, Session, decode};
use crate::opencl::{KERNEL_MULTIPLE, Version};
use crate::probe::protocol::{Event, Target};
use crate::report::{Answer, DriverCall, KernelTest, Stage, Step};

const SOURCE: &CStr =
    c"__kernel void add(__global float *sum, __global const float *a, __global const float *b)
{
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}";
const ITEMS: usize = 256;
/// Fills the output beforehand, to tell a kernel that never ran.
const UNTOUCHED: f32 = -1.0;
const BUILD_PROGRAM_FAILURE: i32 = -11;
const BUILD_LOG: u32 = 0x1183;

/// Why a sequence of calls stopped: a code, or `None` for a call that is known to be fatal.
struct Stop(&'static str, Option<i32>);

struct Bench<'a> {
    session: &'a Session<'a>,
    held: &'a Held,
    site: DriverCall,
    target: Target,
    device: Handle,
}

/// Returns whether all went well.
pub fn test(
    session: &Session,
    machine: &[Seen],
    (platform, device): (usize, usize),
    context: Option<Handle>,
    held: &Held,
) -> bool {
    let found = &machine[platform].devices[device];
    let site = DriverCall {
        platform: Some(platform),
        device: Some(device),
        stage: Stage::Build,
        ..DriverCall::default()
    };
    let mut bench = Bench {
        session,
        held,
        site,
        target: Target::Device(platform, device),
        device: found.handle,
    };
    let (context, kernel) = match bench.build(machine[platform].handle, context) {
        Ok(built) => built,
        Err(Stop(_, None)) => return true,
        Err(Stop(call, Some(code))) => {
            let steps = [
                Step::CreateContext,
                Step::CreateProgram,
                Step::BuildProgram,
                Step::CreateKernel,
            ];
            bench.answer(Answer::Error {
                code,
                step: steps.into_iter().find(|step| step.call() == call),
            });
            return false;
        }
    };
    let plan = &session.channel.request.plan;
    let has_multiple = plan.ignore_gates || found.answers.version() >= Some(Version(1, 1));
    let answered = !has_multiple || bench.ask_multiple(kernel);
    if !plan.run_kernel {
        return answered;
    }
    bench.site.stage = Stage::Run;
    let outcome = match bench.run(context, kernel) {
        Ok(outcome) => outcome,
        Err(Stop(_, None)) => return true,
        Err(Stop(call, Some(code))) => KernelTest::Failed {
            call: call.into(),
            code,
        },
    };
    let passed = outcome == KernelTest::Passed;
    session
        .channel
        .send(Event::KernelTest(bench.target, outcome));
    answered && passed
}

impl Bench<'_> {
    fn call<T>(
        &self,
        name: &'static str,
        call: impl FnOnce() -> Result<T, i32>,
    ) -> Result<T, Stop> {
        let returned = self.session.channel.guard(
            DriverCall {
                function: name.into(),
                ..self.site.clone()
            },
            call,
        );
        returned
            .ok_or(Stop(name, None))?
            .map_err(|code| Stop(name, Some(code)))
    }

    fn make(
        &self,
        name: &'static str,
        release: &str,
        call: impl FnOnce() -> Result<Handle, i32>,
    ) -> Result<Handle, Stop> {
        self.call(name, call)
            .inspect(|handle| self.held.keep(&self.site, release, *handle))
    }

    fn answer(&self, answer: Answer) {
        self.session.channel.send(Event::Answer(
            self.target,
            KERNEL_MULTIPLE.name.into(),
            answer,
        ));
    }

    fn build(&self, platform: Handle, context: Option<Handle>) -> Result<(Handle, Handle), Stop> {
        let api = &self.session.api;
        let context = match context {
            Some(context) => context,
            None => self.make("clCreateContext", "clReleaseContext", || {
                api.context(&[CONTEXT_PLATFORM, platform, 0], self.device)
            })?,
        };
        let program = self.make("clCreateProgramWithSource", "clReleaseProgram", || {
            api.program(context, SOURCE)
        })?;
        let make_kernel = || {
            self.make("clCreateKernel", "clReleaseKernel", || {
                api.kernel(program, c"add")
            })
        };
        if let Err(stop) = self.call("clBuildProgram", || api.build(program, self.device)) {
            let log = || api.info_text(Subject::Build(program, self.device), BUILD_LOG);
            if let (Some(_), Ok(log)) = (stop.1, self.call("clGetProgramBuildInfo", log)) {
                self.session.channel.send(Event::BuildLog(self.target, log));
            }
            // clinfo goes on after a compile error, and its row shows the error of the next step.
            return Err(if stop.1 == Some(BUILD_PROGRAM_FAILURE) {
                make_kernel().err().unwrap_or(stop)
            } else {
                stop
            });
        }
        Ok((context, make_kernel()?))
    }

    fn ask_multiple(&self, kernel: Handle) -> bool {
        let query = KERNEL_MULTIPLE.query();
        let ask = || {
            Ok(decode::ask(
                &self.session.api,
                Subject::Kernel(kernel, self.device),
                query,
                None,
            ))
        };
        match self.call(Step::KernelInfo.call(), ask) {
            Ok(Answer::Error { code, .. }) => {
                self.answer(Answer::Error {
                    code,
                    step: Some(Step::KernelInfo),
                });
                return false;
            }
            Ok(answer) => self.answer(answer),
            Err(_) => {}
        }
        true
    }

    fn run(&self, context: Handle, kernel: Handle) -> Result<KernelTest, Stop> {
        let api = &self.session.api;
        let queue = self.make("clCreateCommandQueue", "clReleaseCommandQueue", || {
            api.queue(context, self.device)
        })?;
        // Small whole numbers, whose sums every device gets exactly.
        let ramp = |step: f32| {
            (0..ITEMS)
                .map(|item| item as f32 * step + 1.0)
                .collect::<Vec<_>>()
        };
        let contents = [vec![UNTOUCHED; ITEMS], ramp(1.0), ramp(3.0)];
        let mut buffers = Vec::new();
        for (index, contents) in (0..).zip(&contents) {
            let buffer = self.make("clCreateBuffer", "clReleaseMemObject", || {
                api.buffer(context, contents)
            })?;
            self.call("clSetKernelArg", || {
                api.set_buffer_argument(kernel, index, buffer)
            })?;
            buffers.push(buffer);
        }
        self.call("clEnqueueNDRangeKernel", || {
            api.launch(queue, kernel, ITEMS)
        })?;
        self.call("clFinish", || api.finish(queue))?;
        let mut sums = [UNTOUCHED; ITEMS];
        self.call("clEnqueueReadBuffer", || {
            api.read(queue, buffers[0], &mut sums)
        })?;
        Ok(
            match (0..ITEMS)
                .filter(|&item| sums[item] != contents[1][item] + contents[2][item])
                .count()
            {
                0 => KernelTest::Passed,
                wrong => KernelTest::WrongResult {
                    wrong,
                    of: ITEMS,
                    untouched: sums == [UNTOUCHED; ITEMS],
                },
            },
        )
    }
}
