//! The cause of a failed call, as a clause that follows the error's name.

use super::foreign::{block, inline, quoted};
use crate::program::trace::builds::{BuildDevice, BuildLog};
use crate::program::trace::causes::{Cause, KernelName, work_items};
use crate::text::joined;
use crate::text::units::{bytes, counted};

/// One line, unless it holds a build's log.
#[rustfmt::skip]
pub fn describe(cause: &Cause) -> String {
    match cause {
        Cause::Dimensions(count) =>
            format!("{count} dimensions were asked for"),
        Cause::EmptyGlobalSize =>
            "a global size is 0".into(),
        Cause::WrongLocalSize { kernel, required, given } =>
            wrong_local_size(kernel, required, given),
        Cause::GroupAboveDeviceLimit { local, limit } =>
            large_group(local, "the device", *limit),
        Cause::GroupAboveKernelLimit { kernel, local, limit } =>
            large_group(local, &named(kernel), *limit),
        Cause::LocalSizeAboveLimit { dimension, size, limit } =>
            format!("local size {size} in dimension {dimension} is above the device's {limit}"),
        Cause::UnevenGroups { dimension, global, local } =>
            uneven_groups(*global, *local, *dimension),
        Cause::TooMuchLocalMemory { kernel, used, limit } =>
            too_much_local_memory(kernel, *used, *limit),

        Cause::NoSuchArgument { kernel, index, count } =>
            format!("argument {index} of {}, which takes {count}", named(kernel)),
        Cause::UnsetArguments { kernel, indices } =>
            unset_arguments(kernel, indices),
        Cause::WrongArgumentSize { kernel, index, size, type_name } =>
            wrong_argument_size(kernel, *index, *size, type_name.as_deref()),
        Cause::WrongHandleSize { kernel, index, size, is_memory } =>
            wrong_handle_size(kernel, *index, *size, *is_memory),
        Cause::EmptyLocalArgument { kernel, index, is_local } =>
            empty_local_argument(kernel, *index, *is_local),

        Cause::EmptyBuffer =>
            "a buffer of 0 bytes was asked for".into(),
        Cause::BufferAboveLimit { size, limit } =>
            large_buffer(*size, *limit),
        Cause::OutsideBuffer { buffer, buffer_size: end, offset, size } =>
            format!("{size} bytes at offset {offset} lie outside {buffer}, which has {end} bytes"),
        Cause::NoSharedMemory { size } =>
            format!("clSVMAlloc gave no memory for {size} bytes ({})", bytes(*size)),
        Cause::MissingHostPointer =>
            "the flags ask for host memory, and host_ptr is NULL".into(),
        Cause::NeedlessHostPointer =>
            "host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR".into(),

        Cause::NoSuchKernel { name, known } =>
            no_such_kernel(name, known),
        Cause::BuildFailed { options, logs } =>
            failed_build(options, logs),
        Cause::Released(object) =>
            format!("the program had released {object}"),
        Cause::Imitated(reason) =>
            inline(reason),
        Cause::UserEventFailed { event, status } =>
            format!("the program cancelled the work, by setting {event} to {status} with \
                clSetUserEventStatus"),
        Cause::InconsistentWaitList { length: 0 } =>
            "the wait list is not NULL and its length is 0".into(),
        Cause::InconsistentWaitList { length } =>
            format!("the wait list is NULL and its length is {length}"),
        Cause::NullObject { parameter } =>
            format!("`{parameter}` is NULL"),
    }
}

fn named(kernel: &KernelName) -> String {
    match kernel {
        Some(function) => quoted(function),
        None => "the kernel".into(),
    }
}

/// `16x16`
fn shape(sizes: &[u64]) -> String {
    joined(sizes, "x")
}

fn wrong_local_size(kernel: &KernelName, required: &[u64], given: &[u64]) -> String {
    let given = match given {
        [] => "none".into(),
        _ => shape(given),
    };
    format!(
        "{} requires local size {}, and was given {given}",
        named(kernel),
        shape(required)
    )
}

fn large_group(local: &[u64], limited_by: &str, limit: u64) -> String {
    format!(
        "local size {} makes {} work-items a group, and {limited_by} allows {limit}",
        shape(local),
        work_items(local)
    )
}

fn uneven_groups(global: u64, local: u64, dimension: Option<usize>) -> String {
    let clause = format!("global size {global} is not a multiple of local size {local}");
    match dimension {
        Some(dimension) => format!("{clause} in dimension {dimension}"),
        None => clause,
    }
}

fn too_much_local_memory(kernel: &KernelName, used: u64, limit: u64) -> String {
    let kernel = named(kernel);
    format!("{kernel} needs {used} bytes of local memory, and the device has {limit}")
}

fn unset_arguments(kernel: &KernelName, indices: &[u64]) -> String {
    let kernel = named(kernel);
    match indices {
        [index] => format!("argument {index} of {kernel} was never set"),
        _ => format!(
            "arguments {} of {kernel} were never set",
            joined(indices, ", ")
        ),
    }
}

fn wrong_argument_size(
    kernel: &KernelName,
    index: u64,
    size: u64,
    type_name: Option<&str>,
) -> String {
    let clause = format!(
        "argument {index} of {} was given {}, which is not the size of its type",
        named(kernel),
        counted(size as usize, "byte")
    );
    match type_name {
        Some(name) => format!("{clause}, {}", inline(name)),
        None => clause,
    }
}

fn wrong_handle_size(kernel: &KernelName, index: u64, size: u64, is_memory: bool) -> String {
    let size = counted(size as usize, "byte");
    let clause = format!("argument {index} of {} was given {size}", named(kernel));
    let handle = format!("sizeof(cl_mem), {}", size_of::<usize>());
    if is_memory {
        format!("{clause}, but it is a memory object, which takes {handle}")
    } else {
        format!("{clause}; if it is a buffer, it takes {handle}, and else the size of its type")
    }
}

fn empty_local_argument(kernel: &KernelName, index: u64, is_local: bool) -> String {
    let clause = format!("argument {index} of {} was given 0 bytes", named(kernel));
    let subject = if is_local {
        "it is __local, and"
    } else {
        "if it is __local, it"
    };
    format!("{clause}; {subject} needs the number of bytes to reserve for each group")
}

fn large_buffer(size: u64, limit: u64) -> String {
    format!(
        "a buffer of {size} bytes ({}) is above the allocation limit of {limit} ({})",
        bytes(size),
        bytes(limit)
    )
}

fn no_such_kernel(name: &str, known: &[String]) -> String {
    let clause = format!("the program has no kernel {}", quoted(name));
    if known.is_empty() {
        return clause;
    }
    format!("{clause}; it has {}", inline(&known.join(", ")))
}

fn failed_build(options: &str, logs: &[BuildLog]) -> String {
    let build = match options {
        "" => "the build".into(),
        _ => format!("the build with options {}", quoted(options)),
    };
    if logs.is_empty() {
        return format!("{build} failed, and the driver gives no log");
    }
    format!(
        "{build} failed {}",
        joined(logs.iter().map(build_log), "\nand ")
    )
}

fn build_log(log: &BuildLog) -> String {
    let devices = joined(log.devices.iter().map(build_device), ", ");
    match log.text.as_deref() {
        None => format!("for {devices}, and its log could not be read"),
        Some("") => format!("for {devices}, and the driver gives no log"),
        Some(text) => format!("for {devices}, with this log:\n{}", block(text)),
    }
}

fn build_device(BuildDevice { object, name }: &BuildDevice) -> String {
    match name {
        Some(name) => format!("{object} {}", quoted(name)),
        None => object.to_string(),
    }
}
