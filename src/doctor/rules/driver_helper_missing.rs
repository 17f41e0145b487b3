use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "driver-helper-missing",
        summary: "A library that the driver opens later is missing.",
        details: "NVIDIA's driver opens libnvidia-nvvm to compile, and without it every build fails with an empty log. \
            ROCm needs libamd_comgr. Neither shows among the driver's dependencies, so containers often lack \
            them.",
    },
    explains: &[
        "build-failed",
        "no-platforms",
        "empty-platform",
        "gpu-count-mismatch",
    ],
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let lacks = |helper: &str| {
        case.linux()
            .is_some_and(|host| host.helpers.get(helper) == Some(&false))
    };
    let finding = |helper: &str, family: Family, evidence: Vec<String>| {
        Finding::new(Warning, format!("the driver's compiler library {helper} is missing"))
            .saw_all(evidence)
            .advise("Install it at the driver's own version, or mount it into the container. To find its package:")
            .fix(find_package_of(case, helper))
            .about(family.topics())
    };
    let is_silent = |failure: &Failure| {
        failure.family() == Family::Nvidia
            && failure
                .placed
                .build_log
                .as_ref()
                .is_some_and(|log| log.trim().is_empty())
    };
    let silent = case
        .failures(&["clBuildProgram", "clCreateKernel"])
        .into_iter()
        .find(is_silent)
        .filter(|_| lacks("libnvidia-nvvm.so"));
    let nvidia = silent.map(|failure| {
        let evidence = vec![
            format!("{}, with an empty build log", failure.describe()),
            "libnvidia-nvvm.so is not in the linker's search path".into(),
        ];
        finding("libnvidia-nvvm.so", Family::Nvidia, evidence)
    });
    // ROCm finds its compiler beside itself, so only its own complaint is proof.
    let amd = any(case
        .logged(&["libamd_comgr"])
        .into_iter()
        .filter(|line| line.contains("cannot open")));
    let amd = amd
        .filter(|_| case.shown_gpus(AMD) == 0)
        .map(|evidence| finding("libamd_comgr.so", Family::Amd, evidence));
    nvidia.into_iter().chain(amd).collect()
}
