//! Reports a program that crashed, or that ended inside an OpenCL call, and says where.

use super::prelude::*;
use crate::doctor::program::{rerun_without, words};

pub const RULE: Rule = Rule {
    about: About {
        id: "program-crashed",
        summary: "The program crashed, or ended inside an OpenCL call.",
        details: "It is found by `doctor -- PROGRAM`. A crash inside a driver need not be the \
            driver's fault: a wrong pointer or a faulty kernel ends there too. Where the driver \
            also crashes in clscope's own test, icd-crashes is reported as the root.",
    },
    explains: &[],
    check: Check::OneWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Option<Finding> {
    let seen = &case.program?.seen;
    let has_kernel = !seen.calls.suspect_kernels.is_empty();
    let mut finding = match (case.trouble()?, case.last_call()) {
        (Trouble::DiedInCall, Some(call)) => {
            let message = format!("the program {} {}", seen.end, words::place_of(&call));
            Finding::new(Error, message).means(if call.recorded.is_some() {
                "The driver may be at fault, or what the program gave it. So may another thread."
            } else {
                "The program has given the drivers nothing yet, so one is at fault, or clashes \
                 with the program."
            })
        }
        (Trouble::Crashed, _) if case.crash_of_child().is_some() => {
            let name = file_name(&case.process()?.file);
            Finding::new(
                Warning,
                format!("{name} seems to have crashed, and its parent went on"),
            )
            .saw(format!("{name} used OpenCL, and was not seen to exit"))
            .saw(format!("the output has: {}", case.crash_of_child()?.trim()))
        }
        (Trouble::Crashed, _) if case.has_crashed_in_exit() => {
            Finding::new(Error, format!("the program {} as it exited", seen.end))
                .means("Its work was done. Drivers and other libraries clean up at that time.")
        }
        (Trouble::Crashed, _) if seen.calls.count > 0 && !seen.calls.has_gaps => {
            let message = format!("the program {} outside any OpenCL call", seen.end);
            Finding::new(Error, message).means(if has_kernel {
                "On a CPU device a kernel's fault ends a program like this. So does a fault in \
                 the program's own code."
            } else {
                "No call had failed and no kernel was under way, so its own code may be at fault."
            })
        }
        (Trouble::Crashed, _) => {
            let severity = if seen.has_used_opencl() {
                Error
            } else {
                Warning
            };
            Finding::new(severity, format!("the program {}", seen.end))
        }
        _ => return None,
    };
    finding = finding.saw_all(words::under_way(case));
    if seen.end.is_failure() {
        finding = finding.saw_all(words::last_words(seen));
    }
    if has_kernel {
        finding = finding
            .advise("This finds the line at which a kernel leaves its memory:")
            .command(commands::SANITIZE)
            .advise("This waits after each launch, names the kernel and checks its source:")
            .command("clscope trace --errors --sync -- PROGRAM");
    }
    if let Some(driver) = driver_to_do_without(case) {
        finding = finding
            .advise("This runs it on the other drivers:")
            .fix_all(rerun_without(case, &driver, trials, Goal::BeyondListing));
    }
    const DEBUGGER: &str = "gdb -batch -ex run -ex backtrace --args";
    Some(if seen.is_wrapper {
        finding.advise(format!(
            "To see whose code it was, put `{DEBUGGER}` before the command that crashed, where \
             the program starts that."
        ))
    } else {
        finding
            .advise("This shows whose code it was:")
            .command(format!("{DEBUGGER} PROGRAM"))
    })
}

/// The one in which it ended, if another has a device.
fn driver_to_do_without<'a>(case: &Case<'a>) -> Option<RegisteredDriver<'a>> {
    let (run, file) = (case.program?, case.last_call()?.driver?);
    let drivers = case.drivers().into_iter();
    let (own, others): (Vec<_>, Vec<_>) =
        drivers.partition(|one| file_name(one.name) == file_name(file));
    let has_other = others.iter().any(|other| run.has_devices_of(other.name));
    own.first().copied().filter(|_| has_other)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn crashed() -> Scene {
        Scene::program(End::Crashed("SIGSEGV".into()))
    }

    #[test]
    fn inside_a_drivers_call() {
        let write = call(Function::clEnqueueWriteBuffer, 0);
        let scene = crashed().with_seen(|seen| seen.calls.unfinished.push(write));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[program-crashed]: the program crashed with SIGSEGV inside the driver libacme.so, in clEnqueueWriteBuffer
          seen    never returned: clEnqueueWriteBuffer(…)
          means   The driver may be at fault, or what the program gave it. So may another thread.
          fix     This shows whose code it was:
                    $ gdb -batch -ex run -ex backtrace --args blur 'my photo'
        ");
    }

    #[test]
    fn outside_any_call_with_a_kernel_under_way() {
        let scene = crashed().with_seen(|seen| seen.calls.suspect_kernels.push("blur".into()));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[program-crashed]: the program crashed with SIGSEGV outside any OpenCL call
          seen    the kernel blur was under way
          means   On a CPU device a kernel's fault ends a program like this. So does a fault in the
                  program's own code.
          fix     This finds the line at which a kernel leaves its memory:
                    $ clscope sanitize -- blur 'my photo'
                  This waits after each launch, names the kernel and checks its source:
                    $ clscope trace --errors --sync -- blur 'my photo'
                  This shows whose code it was:
                    $ gdb -batch -ex run -ex backtrace --args blur 'my photo'
        ");
    }

    #[test]
    fn an_exit_while_another_thread_waits() {
        Scene::program(End::Failed(1))
            .with_seen(|seen| seen.calls.unfinished.push(call(Function::clFinish, 0)))
            .assert_silent(&RULE);
    }
}
