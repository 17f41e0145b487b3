use std::collections::BTreeSet;

use super::Fault;
use crate::finding::{About, Severity};
use crate::kernel::analyse::Machine;
use crate::kernel::ir::{LOCAL_SPACE, Operation};
use crate::report::{NumberedDevice, Report};

pub const ABOUT: About = About {
    id: "local-memory-limit",
    summary: "A kernel's __local variables do not fit a target device.",
    details: "Their sizes are added in the order of declaration, and the one that crosses CL_DEVICE_LOCAL_MEM_SIZE is \
        reported. __local arguments take more room at run time. It needs --target.",
};

pub const LIMIT: &str = "CL_DEVICE_LOCAL_MEM_SIZE";

pub fn judge(machine: &mut Machine, kernel: usize, target: &Report) -> Option<Fault> {
    // A rounded figure gets the benefit of the doubt.
    let limit_of = |placed: &NumberedDevice| {
        placed.answers.number(LIMIT).map(|bytes| {
            bytes.saturating_add(
                placed
                    .answers
                    .rounded
                    .get(LIMIT)
                    .map_or(0, |step| step.saturating_sub(1)),
            )
        })
    };
    let (limit, device) = target
        .devices()
        .filter_map(|placed| Some((limit_of(&placed)?, placed)))
        .min_by_key(|(limit, _)| *limit)?;
    let module = machine.module;
    let mut variables: Vec<_> = used_globals(machine, kernel)
        .into_iter()
        .filter_map(|global| module.global(global))
        .filter(|global| global.space == LOCAL_SPACE)
        .collect();
    variables.sort_by_key(|variable| module.debug.location(variable.node).map(|place| place.line));
    let running = variables.iter().scan(0u64, |sum, variable| {
        *sum += variable.kind.size as u64;
        Some(*sum)
    });
    let sums: Vec<_> = running.collect();
    let crossing = sums.iter().position(|sum| *sum > limit)?;
    let (total, stated) = (sums[sums.len() - 1], device.answers.number(LIMIT)?);
    let message = format!(
        "`{}` needs {total} bytes of local memory, and {} has {stated}",
        module.functions[kernel].name,
        device.label()
    );
    let mut fault = Fault::new(
        &ABOUT,
        Severity::Error,
        message,
        format!(
            "its {} bytes bring the total to {}",
            variables[crossing].kind.size, sums[crossing]
        ),
    );
    fault.related = variables[..crossing]
        .iter()
        .filter_map(|variable| {
            Some((
                module.debug.location(variable.node)?,
                format!("{} bytes", variable.kind.size),
            ))
        })
        .collect();
    Some(
        fault
            .advise(format!(
                "save {} bytes: use smaller tiles, or one array for two purposes",
                total - stated
            ))
            .placed(module, variables[crossing].node, &[(kernel, 0)]),
    )
}

/// Compilers drop a variable that no code uses.
fn used_globals(machine: &mut Machine, kernel: usize) -> BTreeSet<usize> {
    let (mut globals, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![kernel]);
    while let Some(function) = pending.pop() {
        let Some(code) = seen
            .insert(function)
            .then(|| machine.prepare(function))
            .flatten()
        else {
            continue;
        };
        globals.extend(&code.body.globals);
        let operations = code
            .body
            .blocks
            .iter()
            .flat_map(|block| &block.instructions)
            .map(|instruction| &instruction.operation);
        pending.extend(operations.filter_map(|operation| {
            if let Operation::Call { function, .. } = operation {
                *function
            } else {
                None
            }
        }));
    }
    globals
}
