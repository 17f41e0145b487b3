//! Recognises a CUDA code among a report's errors, or hashcat's word for one beside an NVIDIA GPU.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "cuda-error-leak",
        summary: "NVIDIA's driver returned a code that OpenCL does not define.",
        details: "Positive codes match CUDA's, such as 209 and 999; at context creation they \
            point to a driver of mixed versions or one that did not survive a suspend. -9999 \
            follows an illegal memory access in a kernel. hashcat prints all of these as \
            CL_UNKNOWN_ERROR.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let mut leaks = case.error_codes();
    leaks.retain(|error| case.is_cuda_leak(error.code));
    let Some(first) = leaks.first() else {
        return hidden_by_hashcat(case);
    };
    let finding = Finding::new(Warning, format!("error {} is no OpenCL code", first.code))
        .saw_all(first_few(leaks.iter().map(ErrorCode::describe)));
    Some(match errors::cuda_error(first.code) {
        Some(error) => finding
            .means(format!(
                "It matches CUDA's {}, which NVIDIA's driver appears to have let through.",
                error.name
            ))
            .advise(error.causes),
        None => finding
            .means("NVIDIA's driver returns it after an illegal memory access in a kernel.")
            .advise("For a program's own kernel:")
            .command("clscope check KERNEL.cl"),
    })
}

fn hidden_by_hashcat(case: &Case) -> Option<Finding> {
    let lines = case.logged(Symptom::UnknownErrorCode);
    if lines.is_empty() || case.shown_gpus(NVIDIA) == 0 {
        return None;
    }
    let message = "hashcat got a code that OpenCL does not define, and hid its number";
    let finding = Finding::new(Warning, message)
        .saw_all(quoted(&lines))
        .advise("This shows the code, and checks the kernel if one faulted:")
        .command("clscope trace -- hashcat ...");
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn a_context_fails_with_209() {
        let scene = Scene::paste().platform(CUDA, [gpu().failing_at(Step::CreateContext, 209)]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[cuda-error-leak]: error 209 is no OpenCL code
          seen    clCreateContext on 0:0 Card returned 209
          means   It matches CUDA's CUDA_ERROR_NO_BINARY_FOR_GPU, which NVIDIA's driver appears to have let
                  through.
          fix     The driver has no code for this GPU. At context creation, suspect driver libraries of
                  mixed versions: reboot, then reinstall the driver.
        ");
    }

    #[test]
    fn hashcat_hides_the_number() {
        let scene = Scene::paste()
            .platform(CUDA, [gpu()])
            .logged("clWaitForEvents(): CL_UNKNOWN_ERROR");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[cuda-error-leak]: hashcat got a code that OpenCL does not define, and hid its number
          seen    logged: clWaitForEvents(): CL_UNKNOWN_ERROR
          fix     This shows the code, and checks the kernel if one faulted:
                    $ clscope trace -- hashcat ...
        ");
    }

    #[test]
    fn a_small_number_from_another_driver_is_not_cudas() {
        let scene = Scene::paste().platform(ACME, [gpu().failing_at(Step::CreateContext, 2)]);
        scene.assert_silent(&RULE);
    }
}
