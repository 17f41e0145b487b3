//! Reads a captured launch in the light of its kernel's signature.

use anyhow::Result;

use super::schedule::Likeness;
use crate::kernel::build::{ImageAccess, ParameterKind, Signature};
use crate::kernel::launch::{
    self, Argument, ByteRanges, Grid, Launch, Storage, View, choose_local_size,
};
use crate::opencl::queries::CL_DEVICE_MAX_WORK_GROUP_SIZE;
use crate::program::capture::CapturedLaunch;

/// The launch as the engine takes it. Fails if it does not fit the kernel.
pub fn to_launch(
    captured: &CapturedLaunch,
    kernel: &str,
    signature: &Signature,
    storages: Vec<Storage>,
) -> Result<Launch> {
    let mut arguments = captured.arguments.clone();
    for (argument, parameter) in arguments.iter_mut().zip(&signature.parameters) {
        if matches!(parameter.kind, ParameterKind::Buffer { .. }) && looks_null(argument) {
            *argument = Argument::Null;
        }
    }
    let sizes = &captured.sizes;
    let used = ..sizes.dimensions as usize;
    let local = local_size(captured, Some(signature));
    let launch = Launch {
        kernel: kernel.to_owned(),
        grid: Grid::new(&sizes.offset[used], &sizes.global[used], &local)?,
        is_local_size_chosen: sizes.local.or(signature.required_group_size).is_none(),
        arguments,
        storages,
    };
    launch::fit(signature, &launch)?;
    Ok(launch)
}

/// A null buffer is set as a null handle, or with no value at all, as local memory is.
fn looks_null(argument: &Argument) -> bool {
    match argument {
        Argument::Value(bytes) => bytes.iter().all(|byte| *byte == 0),
        Argument::Local { .. } => true,
        _ => false,
    }
}

/// The program's, or else the one that the kernel requires, or else one that a driver might choose.
fn local_size(captured: &CapturedLaunch, signature: Option<&Signature>) -> Vec<u64> {
    let used = ..captured.sizes.dimensions as usize;
    let required = signature.and_then(|signature| signature.required_group_size);
    if let Some(local) = captured.sizes.local.or(required) {
        return local[used].to_vec();
    }
    let limit = captured.device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    choose_local_size(&captured.sizes.global[used], limit.unwrap_or(u64::MAX))
}

/// How many groups it has, even if it cannot be executed.
pub fn count_groups(captured: &CapturedLaunch, signature: Option<&Signature>) -> u64 {
    let sizes = captured.sizes.global.iter();
    sizes
        .zip(local_size(captured, signature))
        .map(|(global, local)| global.div_ceil(local.max(1)))
        .product()
}

/// For each storage, the bytes that the kernel is given in a way that lets it write them. Without
/// a signature, that is all of them.
pub fn writable(captured: &CapturedLaunch, signature: Option<&Signature>) -> Vec<ByteRanges> {
    let mut bytes = vec![ByteRanges::new(); captured.storage_sizes.len()];
    for (index, argument) in captured.arguments.iter().enumerate() {
        let parameter = signature.and_then(|signature| signature.parameters.get(index));
        let may_write = parameter.is_none_or(|parameter| !is_only_read(&parameter.kind));
        if let Some(view) = view_of(argument).filter(|view| may_write && view.size > 0) {
            bytes[view.storage].insert(view.origin..view.origin + view.size);
        }
    }
    bytes
}

/// `const` does not count: a cast takes it away, perhaps only in a group that is left out.
fn is_only_read(kind: &ParameterKind) -> bool {
    match kind {
        ParameterKind::Buffer {
            is_constant_space, ..
        } => *is_constant_space,
        ParameterKind::Image { access, .. } => *access == ImageAccess::ReadOnly,
        _ => false,
    }
}

fn view_of(argument: &Argument) -> Option<&View> {
    match argument {
        Argument::Buffer(view) => Some(view),
        Argument::Image(image) => Some(&image.view),
        _ => None,
    }
}

/// Which buffers it has does not matter, but their sizes do, and which of them overlap.
pub fn likeness(captured: &CapturedLaunch) -> Likeness {
    let mut sizes = Vec::new();
    let mut values = Vec::new();
    for argument in &captured.arguments {
        if let Some(view) = view_of(argument) {
            sizes.extend([view.storage as u64, view.size]);
            values.extend(view.origin.to_le_bytes());
        }
        match argument {
            Argument::Image(image) => sizes.extend([image.width, image.height, image.depth]),
            Argument::Local { bytes } => sizes.push(*bytes),
            Argument::Value(bytes) => values.extend(bytes),
            Argument::Sampler(bits) => values.extend(bits.to_le_bytes()),
            Argument::Buffer(_) | Argument::Null => {}
        }
    }
    let grid = &captured.sizes;
    Likeness::new((grid.global, grid.local, sizes), (grid.offset, values))
}
