//! A kernel whose required work-group size is more than a target device runs.

use super::scene::locate;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::ir::{FunctionId, GroupSize, Module};
use crate::opencl::queries::{CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES};
use crate::report::{Answers, Report};

pub const ABOUT: About = About {
    id: "work-group-limit",
    summary: "A kernel requires a larger work-group than a target device runs.",
    details: "reqd_work_group_size is held against CL_DEVICE_MAX_WORK_GROUP_SIZE and, in each \
        dimension, against CL_DEVICE_MAX_WORK_ITEM_SIZES. Every launch would fail. It needs \
        --target.",
};

/// More work-items than a device allows.
struct Excess {
    required: u64,
    allowed: u64,
    /// `None` is the whole group.
    dimension: Option<usize>,
}

pub fn can_judge(device: &Answers) -> bool {
    device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE).is_some()
}

/// Reports the first device that the kernel does not fit.
pub fn judge(module: &Module, kernel: FunctionId, target: &Report) -> Option<Diagnostic> {
    let size = module.required_group_size(kernel)?;
    let (excess, device) = target
        .devices()
        .find_map(|device| Some((excess(size, &device.answers)?, device)))?;
    let Excess {
        required, allowed, ..
    } = excess;
    let extent = match excess.dimension {
        Some(dimension) => format!("dimension {dimension}"),
        None => "a group".into(),
    };
    let function = &module.functions[kernel];
    let message = format!(
        "`{}` requires {required} work-items in {extent}, and {} allows {allowed}",
        function.name,
        device.label()
    );
    let location = locate(module, function.node(), Some(kernel));
    let GroupSize([x, y, z]) = size;
    let advice = format!("lower reqd_work_group_size to at most {allowed} there");
    let diagnostic = Diagnostic::new(&ABOUT, Severity::Error, message, location)
        .label(format!("requires {x} x {y} x {z}"))
        .advise(advice);
    Some(diagnostic)
}

fn excess(size: GroupSize, device: &Answers) -> Option<Excess> {
    if let Some(allowed) = device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE)
        && size.work_items() > allowed
    {
        return Some(Excess {
            required: size.work_items(),
            allowed,
            dimension: None,
        });
    }
    let limits = device.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
    for (dimension, (required, &allowed)) in size.0.into_iter().zip(limits).enumerate() {
        if required > allowed {
            return Some(Excess {
                required,
                allowed,
                dimension: Some(dimension),
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::rules::testing::printed;

    fn requiring(size: &str) -> String {
        let mut device = Answers::default();
        device.set(CL_DEVICE_MAX_WORK_GROUP_SIZE, 256u64);
        device.set(CL_DEVICE_MAX_WORK_ITEM_SIZES, vec![256, 256, 64]);
        let attribute = format!("__attribute__((reqd_work_group_size({size})))");
        printed(&format!("__kernel {attribute} void k() {{}}"), Some(device))
    }

    #[test]
    fn too_many_in_the_group() {
        insta::assert_snapshot!(requiring("32, 16, 1"), @r"
        error[work-group-limit]: `k` requires 512 work-items in a group, and 0:0 Acme allows 256
         --> k.cl:1:1
          |
        1 | __kernel __attribute__((reqd_work_group_size(32, 16, 1))) void k() {}
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ requires 32 x 16 x 1
          |
          = help: lower reqd_work_group_size to at most 256 there
        ");
    }

    #[test]
    fn too_many_in_one_dimension() {
        let expected = "`k` requires 65 work-items in dimension 2, and 0:0 Acme allows 64";
        assert!(requiring("1, 1, 65").contains(expected));
    }

    #[test]
    fn a_group_at_both_limits_fits() {
        assert_eq!(requiring("2, 2, 64"), "");
    }
}
