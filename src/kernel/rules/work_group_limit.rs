use super::Fault;
use crate::finding::{About, Severity};
use crate::kernel::ir::Module;
use crate::report::{NumberedDevice, Report};

pub const ABOUT: About = About {
    id: "work-group-limit",
    summary: "A kernel requires a larger work-group than a target device runs.",
    details: "reqd_work_group_size is held against CL_DEVICE_MAX_WORK_GROUP_SIZE and, in each dimension, against \
        CL_DEVICE_MAX_WORK_ITEM_SIZES. Every launch would fail. It needs --target.",
};

pub const LIMIT: &str = "CL_DEVICE_MAX_WORK_GROUP_SIZE";

pub fn judge(module: &Module, kernel: usize, target: &Report) -> Option<Fault> {
    let function = &module.functions[kernel];
    let size = module.required_group_size(function)?;
    let items = size
        .iter()
        .fold(1u64, |product, side| product.saturating_mul(*side));
    let excess = |placed: NumberedDevice| {
        let in_all = placed
            .answers
            .number(LIMIT)
            .filter(|most| items > *most)
            .map(|most| (format!("{items} work-items in a group"), most));
        let sides = placed
            .answers
            .numbers("CL_DEVICE_MAX_WORK_ITEM_SIZES")
            .unwrap_or_default()
            .iter()
            .zip(size)
            .enumerate();
        let in_one =
            sides
                .filter(|(_, (most, side))| side > most)
                .map(|(dimension, (most, side))| {
                    (format!("{side} work-items in dimension {dimension}"), *most)
                });
        in_all
            .into_iter()
            .chain(in_one)
            .next()
            .map(|(what, most)| (what, most, placed.label()))
    };
    let (what, most, device) = target.devices().find_map(excess)?;
    let message = format!(
        "`{}` requires {what}, and {device} allows {most}",
        function.name
    );
    let fault = Fault::new(
        &ABOUT,
        Severity::Error,
        message,
        format!("requires {} x {} x {}", size[0], size[1], size[2]),
    );
    Some(
        fault
            .advise(format!(
                "lower reqd_work_group_size to at most {most} there"
            ))
            .placed(module, function.node(), &[(kernel, 0)]),
    )
}
