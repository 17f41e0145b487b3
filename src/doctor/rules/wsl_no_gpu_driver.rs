use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "wsl-no-gpu-driver",
        summary: "Under WSL2, no GPU is offered to OpenCL.",
        details: "WSL2 reaches the GPU through Windows. CUDA works that way, but NVIDIA had no OpenCL driver for it in \
            reports up to 2025, so nvidia.icd and device nodes do not help. Intel GPUs work with Intel's runtime \
            and a current Windows driver.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case
        .linux()
        .filter(|host| host.runs_in(Isolation::Wsl) && !case.has_gpu())?;
    let wants_gpu = case.is_registered(Family::Nvidia)
        || case.is_registered(Family::Amd)
        || case.has_no_device();
    Some(
        Finding::new(if wants_gpu { Warning } else { Note }, "WSL2 offers OpenCL no NVIDIA GPU")
            .saw(format!("the kernel is {}", host.kernel.as_deref()?))
            .means("NVIDIA had no OpenCL driver for WSL2 in reports up to 2025, although CUDA works there.")
            .advise("Run the program on Windows itself. For an Intel GPU, or for the CPU:")
            .fix_all(
                [Family::IntelGpu, Family::Pocl].into_iter().flat_map(|family| install(case, Package::Driver(family))),
            ),
    )
}
