//! Finds a vendor whose GPU the kernel runs, and for which no OpenCL driver is registered.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "gpu-without-driver",
        summary: "A GPU has a kernel driver and no OpenCL driver.",
        details: "Graphics packages do not include OpenCL. Intel's CPU runtime does not serve \
            Intel GPUs, and PoCL as distributions build it serves only the CPU.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::Many(check),
};

fn check(case: &Case) -> Vec<Finding> {
    if case.linux().is_none() {
        return Vec::new();
    }
    GPU_VENDORS
        .into_iter()
        .filter_map(|vendor| judge(case, vendor))
        .collect()
}

fn judge(case: &Case, vendor: u16) -> Option<Finding> {
    let mut gpus = case.gpus_on_bus(vendor);
    gpus.retain(|gpu| gpu.is_driven());
    if gpus.is_empty() || case.has_driver_for(vendor) || case.passed_in_place_of(vendor).is_some() {
        return None;
    }
    let evidence = gpus.iter().map(|gpu| {
        let module = gpu.kernel_driver.as_deref().unwrap_or_default();
        format!("{} runs on {module}", gpu.label())
    });
    let message = format!(
        "no OpenCL driver is installed for the {} GPU",
        vendor_name(vendor)
    );
    let finding = Finding::new(case.severity_of_lost_gpu(), message)
        .concerning(Subject::Gpus { vendor })
        .saw_all(first_few(evidence))
        .saw("no registered library is one for this vendor's GPUs")
        .fix_all(packages::install_for_gpus(case, &gpus));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn radeon() -> Scene {
        Scene::linux()
            .running("debian", "13")
            .gpu_on_bus(AMD, 0x744c, "amdgpu")
    }

    #[test]
    fn pocl_does_not_serve_the_gpu() {
        let scene = radeon().registration("libpocl.so.2").unlisted();
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[gpu-without-driver]: no OpenCL driver is installed for the AMD GPU
          seen    0000:01:00.0 [1002:744c] runs on amdgpu
                  no registered library is one for this vendor's GPUs
          fix       $ sudo apt install mesa-opencl-icd --no-remove
                  Then switch on Mesa's rusticl for the GPU:
                    $ export RUSTICL_ENABLE=radeonsi
        ");
    }

    #[test]
    fn mesa_does() {
        let scene = radeon().registration("libRusticlOpenCL.so.1").unlisted();
        scene.assert_silent(&RULE);
    }
}
