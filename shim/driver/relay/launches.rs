//! Holds a launch to the limits of its queue's device.

use super::demands::Demands;
use super::devices::Device;
use super::kernels::{self, Kernel};
use super::real::{Real, real};
use super::real_call::RealCall;
use super::twins::{self, Twin};
use super::{Relayed, gauge, groups};
use crate::border::{Invocation, kinds};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::calls::parameters::{GLOBAL_WORK_SIZE, LOCAL_WORK_SIZE, ParameterName};
use crate::driver::refusal::{Stop, bytes, refused};
use crate::locks::locked;

pub fn make(call: Invocation) -> Relayed {
    let real_call = RealCall::of(call)?;
    let (real, kernel) = (real()?, twins::argument(call, Kind::Kernel)?);
    match judge(call, &kernel, real) {
        Ok(Some(group)) => Ok(real_call.with_group(group).make()),
        Ok(None) => Ok(real_call.make()),
        Err(Stop::Refused { code, reason }) => {
            let name = kernels::name(&kernel, real);
            Err(refused(code, format!("{reason} (kernel {name})")))
        }
        Err(invalid) => Err(invalid),
    }
}

/// Gives the size of the groups, where that must be chosen for the real driver.
fn judge(call: Invocation, kernel: &Twin, real: &'static Real) -> Result<Option<[usize; 3]>, Stop> {
    let queue = twins::receiver(call)?;
    let device = *queue.devices.first().ok_or(CL_INVALID_COMMAND_QUEUE)?;
    let facts = kernels::facts(kernel, device, real)?;
    let global = sizes(call, GLOBAL_WORK_SIZE).unwrap_or_default();
    let group = sizes(call, LOCAL_WORK_SIZE).or(facts.required_group.clone());
    if let Some(group) = &group {
        groups::ensure_allowed(device, &global, group)?;
    }
    let demands = Demands::of(&locked(&Kernel::of(kernel)?.arguments), facts);
    ensure_local_memory(device, kernel, demands.local_bytes, real)?;
    ensure_resources(device, &demands)?;
    let is_left_open = group.is_none() && !global.is_empty();
    let choose = || groups::choose(device, &global, facts.largest_group, &real.item_sizes);
    Ok(is_left_open.then(choose).flatten())
}

/// `None` where the program gives none, or the function takes none.
fn sizes(call: Invocation, name: ParameterName) -> Option<Vec<usize>> {
    let list = call.at::<kinds::Dimensions>(call.signature().position(name)?)?;
    (!list.is_null()).then(|| list.iter().collect())
}

fn ensure_local_memory(
    device: &Device,
    kernel: &Twin,
    in_arguments: u64,
    real: &'static Real,
) -> Result<(), Stop> {
    let exceeded_with =
        |own: u64| device.exceeded(CL_DEVICE_LOCAL_MEM_SIZE, own.saturating_add(in_arguments));
    let figure = kernels::facts(kernel, device, real)?.own_local_bytes;
    if exceeded_with(figure).is_none() {
        return Ok(());
    }
    let context = kernel.lineage().last().unwrap_or(kernel);
    let own = gauge::corrected(figure, real, context.real_handle(None));
    let Some(limit) = exceeded_with(own.least) else {
        return Ok(());
    };
    let asked = bytes(own.likely.saturating_add(in_arguments));
    let wish = format!("the launch asks for {asked} of local memory");
    Err(device.refuses(CL_OUT_OF_RESOURCES, &wish, bytes(limit)))
}

fn ensure_resources(device: &Device, demands: &Demands) -> Result<(), Stop> {
    let refuse = |what: String, allowed: String| {
        let wish = format!("the launch asks for {what}");
        Err(device.refuses(CL_OUT_OF_RESOURCES, &wish, allowed))
    };
    for &(index, size) in &demands.constant_buffers {
        if let Some(limit) = device.exceeded(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, size) {
            let what = format!("{} of constant memory in argument {index}", bytes(size));
            return refuse(what, bytes(limit));
        }
    }
    #[rustfmt::skip]
    let counts = [
        (CL_DEVICE_MAX_PARAMETER_SIZE, demands.argument_bytes, "bytes of arguments"),
        (CL_DEVICE_MAX_CONSTANT_ARGS, demands.constant_buffers.len() as u64, "constant buffers"),
        (CL_DEVICE_MAX_READ_IMAGE_ARGS, demands.images_read, "images to read"),
        (CL_DEVICE_MAX_WRITE_IMAGE_ARGS, demands.images_written, "images to write"),
        (CL_DEVICE_MAX_SAMPLERS, demands.samplers, "samplers"),
    ];
    for (query, count, noun) in counts {
        if let Some(limit) = device.exceeded(query, count) {
            return refuse(format!("{count} {noun}"), limit.to_string());
        }
    }
    Ok(())
}
