//! Why a call failed. Each cause is stated only where the arguments and the driver's limits show it.

use super::Seen;
use super::objects::{Objects, is_object};
use crate::calls::Kind;
use crate::opencl::errors;
use crate::text::units::{bytes, counted};

type Cause = fn(&Seen, &Objects) -> Option<String>;

const CAUSES: &[(&[i32], Cause)] = &[
    (&[-53], |seen, _| {
        Some(format!(
            "{} dimensions were asked for",
            seen.named("work_dim")?
        ))
    }),
    (&[-5, -54, -55], work_group),
    (&[-5], local_memory),
    (&[-63], |seen, _| {
        seen.list("global_work_size")
            .contains(&0)
            .then(|| "a global size is 0".into())
    }),
    (&[-49], argument_index),
    (&[-52], unset_arguments),
    (&[-51], argument_size),
    (&[-4, -61], buffer_size),
    (&[-30], outside_buffer),
    (&[-37], host_pointer),
    (&[-46], kernel_name),
    (&[-11, -15, -17, -43, -66, -67], build_log),
    (&[-57], wait_list),
    (&[-32, -33, -34, -36, -38, -41, -44, -48, -58], null_object),
];

pub fn explain(seen: &Seen, objects: &Objects) -> Option<String> {
    let code = seen.code()?;
    CAUSES
        .iter()
        .filter(|(codes, _)| codes.contains(&code))
        .find_map(|(_, cause)| cause(seen, objects))
}

/// Drivers report a kernel's fault at some later call, under one of these codes or an undefined one.
pub fn may_come_from_a_kernel(seen: &Seen) -> bool {
    let code = seen.code().unwrap_or(0);
    let is_waiting = matches!(seen.call.name, "clFinish" | "clFlush" | "clWaitForEvents")
        || seen.call.name.starts_with("clEnqueue");
    matches!(code, -14 | errors::NVIDIA_KERNEL_FAULT)
        || errors::opencl_error(code).is_none()
        || (is_waiting && matches!(code, -5 | -36))
}

fn kernel(seen: &Seen, objects: &Objects) -> String {
    let function = seen
        .of(Kind::Kernel)
        .and_then(|kernel| objects.get(Kind::Kernel, kernel)?.function.as_ref());
    function.map_or("the kernel".into(), |function| format!("`{function}`"))
}

fn shape(sizes: &[u64]) -> String {
    sizes
        .iter()
        .map(u64::to_string)
        .collect::<Vec<_>>()
        .join("x")
}

fn work_group(seen: &Seen, objects: &Objects) -> Option<String> {
    let (global, local) = (seen.list("global_work_size"), seen.list("local_work_size"));
    let (kernel, required) = (
        kernel(seen, objects),
        seen.list("CL_KERNEL_COMPILE_WORK_GROUP_SIZE"),
    );
    let padded: Vec<_> = local.iter().copied().chain([1; 3]).take(3).collect();
    if seen.code() == Some(-54)
        && required.iter().any(|size| *size != 0)
        && (local.is_empty() || padded != required)
    {
        let given = if local.is_empty() {
            "none".into()
        } else {
            shape(&local)
        };
        return Some(format!(
            "{kernel} requires local size {}, and was given {given}",
            shape(&required)
        ));
    }
    let items = local
        .iter()
        .fold(1u64, |items, size| items.saturating_mul(*size));
    for (limit, whose) in [
        ("CL_DEVICE_MAX_WORK_GROUP_SIZE", "the device"),
        ("CL_KERNEL_WORK_GROUP_SIZE", &kernel),
    ] {
        if let Some(limit) = seen.number(limit).filter(|limit| items > *limit) {
            return Some(format!(
                "local size {} makes {items} work-items a group, and {whose} allows {limit}",
                shape(&local)
            ));
        }
    }
    let mut limits = local
        .iter()
        .zip(seen.list("CL_DEVICE_MAX_WORK_ITEM_SIZES"))
        .enumerate();
    if let Some((dimension, (size, limit))) = limits.find(|(_, (size, limit))| *size > limit) {
        return Some(format!(
            "local size {size} in dimension {dimension} is above the device's {limit}"
        ));
    }
    let mut pairs = global
        .iter()
        .zip(&local)
        .enumerate()
        .filter(|_| seen.code() == Some(-54));
    let (dimension, (whole, part)) =
        pairs.find(|(_, (whole, part))| !whole.is_multiple_of(**part))?;
    let place = if global.len() > 1 {
        format!(" in dimension {dimension}")
    } else {
        String::new()
    };
    Some(format!(
        "global size {whole} is not a multiple of local size {part}{place}"
    ))
}

fn local_memory(seen: &Seen, objects: &Objects) -> Option<String> {
    let (used, limit) = (
        seen.number("CL_KERNEL_LOCAL_MEM_SIZE")?,
        seen.number("CL_DEVICE_LOCAL_MEM_SIZE")?,
    );
    (used > limit).then(|| {
        format!(
            "{} needs {used} bytes of local memory, and the device has {limit}",
            kernel(seen, objects)
        )
    })
}

fn argument_index(seen: &Seen, objects: &Objects) -> Option<String> {
    let (index, count) = (seen.named("arg_index")?, seen.number("CL_KERNEL_NUM_ARGS")?);
    (index >= count).then(|| {
        format!(
            "argument {index} of {}, which takes {count}",
            kernel(seen, objects)
        )
    })
}

fn unset_arguments(seen: &Seen, objects: &Objects) -> Option<String> {
    let set = &objects
        .get(Kind::Kernel, seen.of(Kind::Kernel)?)?
        .set_arguments;
    let unset =
        (0..seen.number("CL_KERNEL_NUM_ARGS")?.min(1024)).filter(|index| !set.contains_key(index));
    match &unset.map(|index| index.to_string()).collect::<Vec<_>>()[..] {
        [] => None,
        [one] => Some(format!(
            "argument {one} of {} was never set",
            kernel(seen, objects)
        )),
        many => Some(format!(
            "arguments {} of {} were never set",
            many.join(", "),
            kernel(seen, objects)
        )),
    }
}

fn argument_size(seen: &Seen, objects: &Objects) -> Option<String> {
    let wanted = seen
        .text("CL_KERNEL_ARG_TYPE_NAME")
        .map_or("its type".into(), |name| format!("its type, {name}"));
    let (index, size) = (
        seen.named("arg_index")?,
        counted(seen.named("arg_size")? as usize, "byte"),
    );
    Some(format!(
        "argument {index} of {} was given {size}, which is not the size of {wanted}",
        kernel(seen, objects)
    ))
}

fn buffer_size(seen: &Seen, objects: &Objects) -> Option<String> {
    // NVIDIA's driver accepts any size, and fails when the buffer is first used.
    let size = if seen.call.result == Kind::Mem {
        seen.named("size")
    } else {
        objects.largest_buffer_used_by(seen)
    }?;
    let limit = seen.number("CL_DEVICE_MAX_MEM_ALLOC_SIZE")?;
    match size {
        0 => Some("a buffer of 0 bytes was asked for".into()),
        _ => (size > limit).then(|| {
            format!(
                "a buffer of {size} bytes ({}) is above the allocation limit of {limit} ({})",
                bytes(size),
                bytes(limit)
            )
        }),
    }
}

fn outside_buffer(seen: &Seen, objects: &Objects) -> Option<String> {
    let region = seen.list("buffer_create_info");
    let size = seen.named("size").or(region.get(1).copied())?;
    [
        ("buffer", "offset"),
        ("src_buffer", "src_offset"),
        ("dst_buffer", "dst_offset"),
    ]
    .into_iter()
    .find_map(|(buffer, offset)| {
        let (object, offset) = (
            objects.get(Kind::Mem, seen.named(buffer)?)?,
            seen.named(offset).or(region.first().copied())?,
        );
        let limit = object
            .size
            .filter(|limit| offset.saturating_add(size) > *limit)?;
        Some(format!(
            "{size} bytes at offset {offset} lie outside {}, which has {limit} bytes",
            object.name
        ))
    })
}

fn host_pointer(seen: &Seen, _: &Objects) -> Option<String> {
    const USE_OR_COPY: u64 = 1 << 3 | 1 << 5;
    match (
        seen.of(Kind::MemFlags)? & USE_OR_COPY != 0,
        seen.named("host_ptr")? != 0,
    ) {
        (true, false) => Some("the flags ask for host memory, and host_ptr is NULL".into()),
        (false, true) => {
            Some("host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR".into())
        }
        _ => None,
    }
}

fn kernel_name(seen: &Seen, _: &Objects) -> Option<String> {
    let known = seen
        .text("CL_PROGRAM_KERNEL_NAMES")
        .filter(|names| !names.is_empty());
    let known = known.map_or(String::new(), |names| {
        format!("; it has {}", names.replace(';', ", "))
    });
    Some(format!(
        "the program has no kernel `{}`{known}",
        seen.text("kernel_name")?
    ))
}

fn build_log(seen: &Seen, _: &Objects) -> Option<String> {
    let options = seen.text("options").filter(|options| !options.is_empty());
    let options = options.map_or(String::new(), |options| {
        format!(" with options `{options}`")
    });
    Some(match seen.text("CL_PROGRAM_BUILD_LOG") {
        Some(log) => format!(
            "the build{options} failed, with this log:\n{}",
            log.trim_end()
        ),
        None => format!("the build{options} failed, and the driver gives no log"),
    })
}

fn wait_list(seen: &Seen, _: &Objects) -> Option<String> {
    let (count, has_list) = (seen.named("wait_count")?, seen.named("wait_list")? != 0);
    ((count > 0) != has_list).then(|| {
        format!(
            "the wait list is {}NULL and its length is {count}",
            if has_list { "not " } else { "" }
        )
    })
}

fn null_object(seen: &Seen, _: &Objects) -> Option<String> {
    let mut arguments = seen.call.parameters.iter().zip(&seen.entered.words);
    arguments
        .find(|((_, kind), word)| is_object(*kind) && **word == 0)
        .map(|((name, _), _)| format!("`{name}` is NULL"))
}
