use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "cuda-error-leak",
        summary: "NVIDIA's driver returned a code that OpenCL does not define.",
        details: "Positive codes match CUDA's, such as 209 and 999; at context creation they point to a driver of \
            mixed versions or one that did not survive a suspend. -9999 follows an illegal memory access in a \
            kernel. hashcat prints all of these as CL_UNKNOWN_ERROR.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let leaks: Vec<_> = case
        .error_codes()
        .into_iter()
        .filter(|(_, code)| case.is_cuda_leak(*code))
        .collect();
    let Some((_, code)) = leaks.first() else {
        let evidence =
            any(case.logged(&["CL_UNKNOWN_ERROR"])).filter(|_| case.shown_gpus(NVIDIA) > 0)?;
        let finding = Finding::new(
            Warning,
            "hashcat got a code that OpenCL does not define, and hid its number",
        )
        .saw_all(evidence);
        return Some(
            finding
                .advise("This shows the code, and checks the kernel if one faulted:")
                .command("clscope trace -- hashcat ..."),
        );
    };
    let finding =
        Finding::new(Warning, format!("error {code} is no OpenCL code")).saw_all(at_most(
            leaks
                .iter()
                .map(|(place, code)| format!("{place} returned {code}")),
        ));
    Some(match errors::cuda_error(*code) {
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
