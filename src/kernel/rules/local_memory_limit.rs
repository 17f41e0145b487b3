//! A kernel whose `__local` variables take more memory than a target device has.

use std::collections::BTreeSet;

use super::not_checked::Gaps;
use super::scene::locate;
use crate::finding::{About, Severity};
use crate::kernel::code::CodeCache;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::Gap;
use crate::kernel::ir::{FunctionId, Global, GlobalIndex, Module};
use crate::opencl::queries::CL_DEVICE_LOCAL_MEM_SIZE;
use crate::report::{Answers, NumberedDevice, Report};

pub const ABOUT: About = About {
    id: "local-memory-limit",
    summary: "A kernel's __local variables do not fit a target device.",
    details: "Their sizes are added in the order of declaration, and the one that crosses \
        CL_DEVICE_LOCAL_MEM_SIZE is reported. __local arguments take more room at run time. It \
        needs --target.",
};

/// The most variables that are pointed to besides the one that crosses the limit.
const MAX_SHOWN: usize = 32;

/// A device's local memory, in bytes.
struct Limit<'r> {
    device: NumberedDevice<'r>,
    stated: u64,
    /// A figure that a report has rounded gets the benefit of the doubt.
    at_most: u64,
}

pub fn can_judge(device: &Answers) -> bool {
    device.number(CL_DEVICE_LOCAL_MEM_SIZE).is_some()
}

/// Holds the kernel to the device with the least local memory.
pub fn judge<'a>(
    module: &Module<'a>,
    kernel: FunctionId,
    target: &Report,
    code: &mut CodeCache<'a>,
    gaps: &mut Gaps,
) -> Option<Diagnostic> {
    let limits = target.devices().filter_map(limit_of);
    let limit = limits.min_by_key(|limit| limit.at_most)?;
    let mut variables: Vec<Global> = used_globals(module, kernel, code, gaps)
        .into_iter()
        .filter_map(|index| module.global(index))
        .filter(Global::is_local)
        .collect();
    variables.sort_by_cached_key(|variable| module.debug.location(variable.node).map(|at| at.line));

    let mut total = 0;
    let mut running_totals = Vec::new();
    for variable in &variables {
        total += variable.ty.size as u64;
        running_totals.push(total);
    }
    let crossing = running_totals.iter().position(|sum| *sum > limit.at_most)?;

    let message = format!(
        "`{}` needs {total} bytes of local memory, and {} has {}",
        module.name_of(kernel),
        limit.device.label(),
        limit.stated
    );
    let label = format!(
        "its {} bytes bring the total to {}",
        variables[crossing].ty.size, running_totals[crossing]
    );
    let location = locate(module, variables[crossing].node, Some(kernel));
    let mut diagnostic = Diagnostic::new(&ABOUT, Severity::Error, message, location).label(label);
    for earlier in variables[..crossing].iter().take(MAX_SHOWN) {
        let declaration = module.debug.location(earlier.node);
        diagnostic = diagnostic.remark(declaration, format!("{} bytes", earlier.ty.size));
    }
    Some(diagnostic.advise(format!(
        "save {} bytes: use smaller tiles, or one array for two purposes",
        total - limit.stated
    )))
}

fn limit_of(device: NumberedDevice) -> Option<Limit> {
    let stated = device.answers.number(CL_DEVICE_LOCAL_MEM_SIZE)?;
    let rounding = device.answers.rounding(CL_DEVICE_LOCAL_MEM_SIZE);
    let doubt = rounding.map_or(0, |step| step.saturating_sub(1));
    Some(Limit {
        device,
        stated,
        at_most: stated.saturating_add(doubt),
    })
}

/// The globals that the kernel or anything that it calls names. Compilers drop the others.
fn used_globals<'a>(
    module: &Module<'a>,
    kernel: FunctionId,
    code: &mut CodeCache<'a>,
    gaps: &mut Gaps,
) -> BTreeSet<GlobalIndex> {
    let mut globals = BTreeSet::new();
    let mut seen = BTreeSet::from([kernel]);
    let mut pending = vec![kernel];
    while let Some(id) = pending.pop() {
        let function = match code.get(module, id) {
            Ok(function) => function,
            Err(cause) => {
                let name = module.functions[id].name;
                let gap = Gap::UnreadableFunction { name, cause };
                gaps.add(&gap, module.functions[id].node(), None);
                continue;
            }
        };
        globals.extend(&function.body.globals);
        for &callee in &function.body.callees {
            if seen.insert(callee) {
                pending.push(callee);
            }
        }
    }
    globals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::rules::testing::printed;

    const TWO_TILES: &str = "
        __kernel void k(__global float *io) {
            __local float first[200];
            __local float second[LENGTH], unused[1000];
            io[0] = first[0] + second[0];
        }";

    fn with_second_tile_of(length: &str) -> String {
        let mut device = Answers::default();
        device.set(CL_DEVICE_LOCAL_MEM_SIZE, 1024u64);
        printed(&TWO_TILES.replace("LENGTH", length), Some(device))
    }

    #[test]
    fn the_variable_that_crosses_the_limit_is_shown() {
        insta::assert_snapshot!(with_second_tile_of("57"), @r"
        error[local-memory-limit]: `k` needs 1028 bytes of local memory, and 0:0 Acme has 1024
         --> k.cl:3:5
          |
        2 |     __local float first[200];
          |     ------------------------- 800 bytes
        3 |     __local float second[57], unused[1000];
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ its 228 bytes bring the total to 1028
          |
          = help: save 4 bytes: use smaller tiles, or one array for two purposes
        ");
    }

    #[test]
    fn all_of_it_may_be_used_and_an_unused_variable_takes_none() {
        assert_eq!(with_second_tile_of("56"), "");
    }
}
