//! Recognises a CUDA code among the errors of a report or a log, or hashcat's word for one
//! beside an NVIDIA GPU.

use super::prelude::*;
use crate::opencl::CallKind;
use crate::symptom::FailedCall;

pub const RULE: Rule = Rule {
    about: About {
        id: "cuda-error-leak",
        summary: "NVIDIA's driver returned a code that OpenCL does not define.",
        details: "Positive codes match CUDA's, such as 209 and 999; at context creation they \
            point to a driver of mixed versions or one that did not survive a suspend. -9999 \
            follows an illegal memory access in a kernel. hashcat prints all of these as \
            CL_UNKNOWN_ERROR.",
    },
    explains: &[&["context-failed", "kernel-run-failed", "call-failed"]],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let leaks = case.error_codes(|code| case.is_cuda_leak(code));
    if leaks.is_empty() {
        return Vec::from_iter(logged(case));
    }
    leaks.iter().map(describe).collect()
}

fn describe(leak: &SameCode) -> Finding {
    let code = leak.code;
    let finding = match errors::cuda_error(code) {
        Some(error) => {
            let message = format!("error {code} is no OpenCL code, and matches {}", error.name);
            Finding::new(Warning, message)
                .means("NVIDIA's driver appears to have let CUDA's code through.")
                .advise(error.causes)
        }
        // The only kernel behind a report is the tool's own small one, which is sound.
        None => Finding::new(Warning, format!("error {code} is no OpenCL code"))
            .means("NVIDIA's driver returns it after an illegal memory access on the GPU.")
            .advise("Restart the machine. If it stays, suspect the driver or the card."),
    };
    finding
        .concerning_all(leak.subjects())
        .saw_all(first_few(leak.evidence()))
}

/// The first call in a log that gave such a code. Later ones follow from it.
fn logged(case: &Case) -> Option<Finding> {
    let calls = case.logged_calls(Calling::UnknownErrorCode);
    let (logged, message) = calls.iter().find_map(|logged| {
        let message = message_for(case, &logged.call)?;
        Some((logged, message))
    })?;
    let finding = Finding::new(Error, message).saw_all(quoted(&logged.lines));
    let finding = case.with_usual_causes(finding, &logged.call);
    // Only a context that failed with this code is explained by it.
    let mut unopened = case.logged(Calling::ContextOrQueueFailed).into_iter();
    let is_only_failure = case.failures().is_empty()
        && unopened.all(|line| {
            let call = line.failed_call();
            call.is_none_or(|call| call.code.is_none() || call.code == logged.call.code)
        });
    Some(match is_only_failure {
        true => finding,
        false => finding.concerning(Subject::LateCall),
    })
}

fn message_for(case: &Case, call: &FailedCall) -> Option<String> {
    // From a build, these come from the compiler, and `build-failed` says so.
    if call.kind == Some(CallKind::Build) {
        return None;
    }
    let Some(code) = call.code else {
        return (case.shown_gpus(NVIDIA) > 0).then(|| format!("{call}, beside an NVIDIA GPU"));
    };
    case.is_cuda_leak(code)
        .then(|| match errors::cuda_error(code) {
            Some(error) => format!("{call}, which is no OpenCL code and matches {}", error.name),
            None => format!("{call}, which is NVIDIA's own code"),
        })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_context_fails_with_209() {
        let scene = Scene::paste().platform(CUDA, [gpu().failing_at(Step::CreateContext, 209)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[cuda-error-leak]: error 209 is no OpenCL code, and matches CUDA_ERROR_NO_BINARY_FOR_GPU
          seen    clCreateContext on 0:0 Card returned 209
          means   NVIDIA's driver appears to have let CUDA's code through.
          fix     The driver has no code for this GPU. At context creation, suspect driver libraries of
                  mixed versions: reboot, then reinstall the driver.
        ");
    }

    #[test]
    fn it_explains_the_failure_of_its_own_device_only() {
        let failing = |code| gpu().failing_at(Step::CreateContext, code);
        let one = Scene::paste().platform(CUDA, [failing(2)]);
        assert_eq!(one.roots(), ["cuda-error-leak"]);
        let two = Scene::paste().platform(CUDA, [failing(2), failing(-33)]);
        assert_eq!(two.roots(), ["cuda-error-leak", "context-failed"]);
        let in_a_query = failing(-33).refusing(CL_DEVICE_VENDOR, 999);
        let other_call = Scene::paste().platform(CUDA, [in_a_query]);
        assert_eq!(
            other_call.roots()[..2],
            ["context-failed", "cuda-error-leak"]
        );
    }

    #[test]
    fn hashcat_hides_the_number() {
        let scene = Scene::paste()
            .platform(CUDA, [gpu()])
            .logged("clWaitForEvents(): CL_UNKNOWN_ERROR");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[cuda-error-leak]: clWaitForEvents gave a code that the program has no name for, beside an NVIDIA GPU
          seen    logged: clWaitForEvents(): CL_UNKNOWN_ERROR
          means   CL_UNKNOWN_ERROR is no OpenCL code. It is hashcat's word for a number that it has no name
                  for, and other programs have such a word too. After a launch that number is most often
                  NVIDIA's -9999, for a kernel's bad memory access: a fault of the kernel, and not of the
                  installation.
          likely  1. A kernel read or wrote outside its memory, or through a misaligned pointer. This looks
                     for the line in its source, and needs no GPU.
                       $ clscope check FILE.cl
                  2. A kernel was given a buffer that is too small for its launch. This names the line, the
                     work-item and the argument.
                       $ clscope sanitize -- PROGRAM
                  3. A kernel ran for seconds, and the system reset the GPU. Its log then has an entry from
                     that moment.
                       $ sudo dmesg | grep -iE 'xid|gpu (hang|reset)|ring .* timeout|page fault'
        ");
    }

    #[test]
    fn a_log_has_the_number() {
        let scene = Scene::log("Error creating OpenCL context: clCreateContext: 999");
        assert_eq!(scene.roots(), ["cuda-error-leak"]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[cuda-error-leak]: clCreateContext gave error 999, which is no OpenCL code and matches CUDA_ERROR_UNKNOWN
          seen    logged: Error creating OpenCL context: clCreateContext: 999
          means   At this step it is seldom a kernel's fault: the driver is in a bad state. NVIDIA's passes
                  on CUDA's codes here.
          likely  1. NVIDIA's driver was updated, and its old kernel module still runs. This then fails too,
                     and a restart cures it.
                       $ nvidia-smi
                  2. NVIDIA's module nvidia_uvm did not survive a suspend. The program then works again
                     after this.
                       $ sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm
                  3. The driver is broken, or cannot reach its device. A small test kernel then fails too,
                     and this says why.
                       $ clscope doctor
        ");
    }

    #[test]
    fn from_a_build_it_is_no_memory_fault() {
        Scene::log("clBuildProgram failed: -9999").assert_silent(&RULE);
        let after_a_kernel = Scene::log("clFinish failed: -9999");
        assert_eq!(after_a_kernel.roots(), ["cuda-error-leak"]);
    }

    #[test]
    fn a_small_number_from_another_driver_is_not_cudas() {
        let scene = Scene::paste().platform(ACME, [gpu().failing_at(Step::CreateContext, 2)]);
        scene.assert_silent(&RULE);
    }
}
