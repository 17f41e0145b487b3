use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "memory-capped",
        summary: "A GPU may show less memory than its box says.",
        details: "Memory is reported for each GPU, so a dual-GPU card's advertised size is two separate halves. \
            Catalyst-era AMD drivers also exposed only part of it, and GPU_MAX_HEAP_SIZE and \
            GPU_MAX_ALLOC_PERCENT lower it on purpose.",
    },
    explains: &[],
    check: Check::One(check),
};

const VARIABLES: [&str; 3] = [
    "GPU_MAX_HEAP_SIZE",
    "GPU_MAX_ALLOC_PERCENT",
    "GPU_SINGLE_ALLOC_PERCENT",
];

fn check(case: &Case) -> Option<Finding> {
    let is_old = |placed: &NumberedDevice| {
        placed.answers.is_gpu()
            && Family::of_platform(placed.platform) == Family::Amd
            && placed.answers.number("CL_DEVICE_ADDRESS_BITS") == Some(32)
    };
    let old = case.report.devices().filter(is_old).filter_map(|placed| {
        Some(format!(
            "{} shows {} through a 32-bit AMD driver",
            placed.label(),
            crate::text::units::bytes(placed.answers.number("CL_DEVICE_GLOBAL_MEM_SIZE")?)
        ))
    });
    let lowered = VARIABLES.iter().filter_map(|name| {
        let percent = case
            .host()?
            .variable(name)?
            .parse::<u32>()
            .ok()
            .filter(|percent| *percent < 100)?;
        Some(format!("{name}={percent}"))
    });
    Some(
        Finding::new(Note, "the driver may expose only part of the GPU's memory")
            .saw_all(at_most(any(old.chain(lowered))?))
            .means("Memory is per GPU, not per card: a dual-GPU card has two separate halves, and should show as two devices.")
            .advise("These are reported to lift the cap:")
            .command("export GPU_MAX_HEAP_SIZE=100 GPU_MAX_ALLOC_PERCENT=100"),
    )
}
