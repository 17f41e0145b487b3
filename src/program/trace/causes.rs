//! Why a call failed. A cause is given only where the arguments and the driver's own limits show
//! it, since a wrong one is worse than none.

use std::rc::Rc;

use super::builds::{self, BuildLog};
use crate::calls::constants::*;
use crate::calls::parameters::*;
use crate::calls::{Function, Kind};
use crate::opencl::errors;
use crate::program::layer::RecordedCall;
use crate::program::ledger::{Ledger, ObjectName};
use crate::record::Topic;

/// The name of a kernel's function, where it is known.
pub type KernelName = Option<Rc<str>>;

/// The mistake behind an error code. Sizes of memory are in bytes.
#[derive(Clone, PartialEq)]
#[rustfmt::skip]
pub enum Cause {
    /// A launch has no dimension, or too many.
    Dimensions(u64),
    EmptyGlobalSize,
    /// The kernel's `reqd_work_group_size` is another. `given` is empty for a null local size.
    WrongLocalSize { kernel: KernelName, required: Vec<u64>, given: Vec<u64> },
    GroupAboveDeviceLimit { local: Vec<u64>, limit: u64 },
    GroupAboveKernelLimit { kernel: KernelName, local: Vec<u64>, limit: u64 },
    LocalSizeAboveLimit { dimension: usize, size: u64, limit: u64 },
    /// `dimension` is absent where the launch has only one.
    UnevenGroups { dimension: Option<usize>, global: u64, local: u64 },
    TooMuchLocalMemory { kernel: KernelName, used: u64, limit: u64 },

    NoSuchArgument { kernel: KernelName, index: u64, count: u64 },
    UnsetArguments { kernel: KernelName, indices: Vec<u64> },
    WrongArgumentSize { kernel: KernelName, index: u64, size: u64, type_name: Option<String> },
    /// A buffer, an image or a pipe was not passed as its handle. `is_memory` is false where the
    /// driver does not tell whether the argument is one.
    WrongHandleSize { kernel: KernelName, index: u64, size: u64, is_memory: bool },
    /// `is_local` is false where the driver does not tell the argument's address space.
    EmptyLocalArgument { kernel: KernelName, index: u64, is_local: bool },

    EmptyBuffer,
    BufferAboveLimit { size: u64, limit: u64 },
    OutsideBuffer { buffer: ObjectName, buffer_size: u64, offset: u64, size: u64 },
    NoSharedMemory { size: u64 },
    /// The flags ask for host memory.
    MissingHostPointer,
    /// The flags ask for none.
    NeedlessHostPointer,

    NoSuchKernel { name: String, known: Vec<String> },
    BuildFailed { options: String, logs: Vec<BuildLog> },
    /// The program cancelled what the call waited for.
    UserEventFailed { event: ObjectName, status: i32 },
    /// A wait list is null and has a length, or is not null and has none.
    InconsistentWaitList { length: u64 },
    NullObject { parameter: &'static str },
    Released(ObjectName),
    /// The reason for which `replay --on` has refused the call, in its own words.
    Imitated(String),
}

/// The cause of a call's failure, if it can be shown.
pub fn explain(call: &RecordedCall, ledger: &Ledger) -> Option<Cause> {
    let replays_reason = || call.fact(Topic::Refusal)?.text().map(Cause::Imitated);
    match shown_by_answers(call, ledger) {
        // That one tells only what happened, and not why.
        vague @ (None | Some(Cause::NoSharedMemory { .. })) => replays_reason().or(vague),
        shown => shown,
    }
}

fn shown_by_answers(call: &RecordedCall, ledger: &Ledger) -> Option<Cause> {
    let failed = Failed { call, ledger };
    match call.code()? {
        // Only `clSVMAlloc` fails with no code.
        CL_SUCCESS => call
            .argument(SIZE)
            .map(|size| Cause::NoSharedMemory { size }),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => failed.user_event(),
        CL_INVALID_WORK_DIMENSION => call.argument(WORK_DIM).map(Cause::Dimensions),
        CL_INVALID_GLOBAL_WORK_SIZE => failed.empty_global_size(),
        CL_INVALID_WORK_GROUP_SIZE => failed
            .wrong_local_size()
            .or_else(|| failed.group_too_large())
            .or_else(|| failed.uneven_groups()),
        CL_INVALID_WORK_ITEM_SIZE => failed.side_too_long().or_else(|| failed.group_too_large()),
        CL_OUT_OF_RESOURCES => failed
            .group_too_large()
            .or_else(|| failed.too_much_local_memory()),
        CL_INVALID_ARG_INDEX => failed.no_such_argument(),
        CL_INVALID_KERNEL_ARGS => failed.unset_arguments(),
        CL_INVALID_ARG_SIZE => failed.wrong_argument_size(),
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_INVALID_BUFFER_SIZE => failed.wrong_buffer_size(),
        CL_INVALID_VALUE => failed.outside_buffer(),
        CL_INVALID_HOST_PTR => failed.wrong_host_pointer(),
        CL_INVALID_KERNEL_NAME => failed.no_such_kernel(),
        CL_BUILD_PROGRAM_FAILURE
        | CL_COMPILE_PROGRAM_FAILURE
        | CL_LINK_PROGRAM_FAILURE
        | CL_INVALID_BUILD_OPTIONS
        | CL_INVALID_COMPILER_OPTIONS
        | CL_INVALID_LINKER_OPTIONS => Some(Cause::BuildFailed {
            options: call.text_behind(OPTIONS).unwrap_or_default(),
            logs: builds::logs(call, ledger),
        }),
        CL_INVALID_EVENT_WAIT_LIST => failed.inconsistent_wait_list(),
        _ if has_invalid_handle(call) => failed.null_object(),
        _ => None,
    }
}

/// Whether the call was refused for one of the objects that it was given.
pub fn has_invalid_handle(call: &RecordedCall) -> bool {
    matches!(
        call.code(),
        Some(
            CL_INVALID_PLATFORM
                | CL_INVALID_DEVICE
                | CL_INVALID_CONTEXT
                | CL_INVALID_COMMAND_QUEUE
                | CL_INVALID_MEM_OBJECT
                | CL_INVALID_SAMPLER
                | CL_INVALID_PROGRAM
                | CL_INVALID_KERNEL
                | CL_INVALID_EVENT
        )
    )
}

/// Whether the code is one under which drivers report, at a later call, that a kernel has faulted.
pub fn may_come_from_a_kernel(call: &RecordedCall) -> bool {
    let touches_queue = call.signature.is_enqueue()
        || matches!(
            call.function(),
            Function::clFinish | Function::clFlush | Function::clWaitForEvents
        );
    match call.code() {
        Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST | errors::NVIDIA_KERNEL_FAULT) => true,
        Some(CL_OUT_OF_RESOURCES | CL_INVALID_COMMAND_QUEUE) => touches_queue,
        Some(code) => errors::opencl_error(code).is_none(),
        None => false,
    }
}

/// The work-items in a group of this shape.
pub fn work_items(local: &[u64]) -> u64 {
    local.iter().copied().fold(1, u64::saturating_mul)
}

/// The evidence about one failed call. Each method looks for one cause.
struct Failed<'a> {
    call: &'a RecordedCall,
    ledger: &'a Ledger,
}

impl Failed<'_> {
    fn kernel_name(&self) -> KernelName {
        self.ledger.function(self.call.first(Kind::Kernel)?)
    }

    fn empty_global_size(&self) -> Option<Cause> {
        let global = self.call.numbers_behind(GLOBAL_WORK_SIZE);
        global.contains(&0).then_some(Cause::EmptyGlobalSize)
    }

    fn wrong_local_size(&self) -> Option<Cause> {
        let required = self
            .call
            .answered_numbers(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        if required.iter().all(|size| *size == 0) {
            return None;
        }
        let given = self.call.numbers_behind(LOCAL_WORK_SIZE);
        let mut in_three_dimensions = given.to_vec();
        in_three_dimensions.resize(3, 1);
        if !given.is_empty() && in_three_dimensions == required {
            return None;
        }
        Some(Cause::WrongLocalSize {
            kernel: self.kernel_name(),
            required: required.to_vec(),
            given: given.to_vec(),
        })
    }

    fn group_too_large(&self) -> Option<Cause> {
        let local = self.call.numbers_behind(LOCAL_WORK_SIZE).to_vec();
        if let Some(limit) = self.call.answered_number(CL_DEVICE_MAX_WORK_GROUP_SIZE)
            && work_items(&local) > limit
        {
            return Some(Cause::GroupAboveDeviceLimit { local, limit });
        }
        if let Some(limit) = self.call.answered_number(CL_KERNEL_WORK_GROUP_SIZE)
            && work_items(&local) > limit
        {
            return Some(Cause::GroupAboveKernelLimit {
                kernel: self.kernel_name(),
                local,
                limit,
            });
        }
        self.side_too_long()
    }

    fn side_too_long(&self) -> Option<Cause> {
        let local = self.call.numbers_behind(LOCAL_WORK_SIZE);
        let limits = self.call.answered_numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        for (dimension, (&size, &limit)) in local.iter().zip(limits).enumerate() {
            if size > limit {
                return Some(Cause::LocalSizeAboveLimit {
                    dimension,
                    size,
                    limit,
                });
            }
        }
        None
    }

    fn uneven_groups(&self) -> Option<Cause> {
        let globals = self.call.numbers_behind(GLOBAL_WORK_SIZE);
        let locals = self.call.numbers_behind(LOCAL_WORK_SIZE);
        for (dimension, (&global, &local)) in globals.iter().zip(locals).enumerate() {
            if !global.is_multiple_of(local) {
                return Some(Cause::UnevenGroups {
                    dimension: (globals.len() > 1).then_some(dimension),
                    global,
                    local,
                });
            }
        }
        None
    }

    fn too_much_local_memory(&self) -> Option<Cause> {
        let used = self.call.answered_number(CL_KERNEL_LOCAL_MEM_SIZE)?;
        let limit = self.call.answered_number(CL_DEVICE_LOCAL_MEM_SIZE)?;
        if used <= limit {
            return None;
        }
        Some(Cause::TooMuchLocalMemory {
            kernel: self.kernel_name(),
            used,
            limit,
        })
    }

    fn no_such_argument(&self) -> Option<Cause> {
        let index = self.call.argument(ARG_INDEX)?;
        let count = self.call.answered_number(CL_KERNEL_NUM_ARGS)?;
        if index < count {
            return None;
        }
        Some(Cause::NoSuchArgument {
            kernel: self.kernel_name(),
            index,
            count,
        })
    }

    fn unset_arguments(&self) -> Option<Cause> {
        /// Bounds the work if a driver claims an absurd number.
        const MAX_ARGUMENTS: u64 = 1024;
        let kernel = self.ledger.kernel(self.call.first(Kind::Kernel)?)?;
        let count = self.call.answered_number(CL_KERNEL_NUM_ARGS)?;
        let indices: Vec<u64> = (0..count.min(MAX_ARGUMENTS))
            .filter(|index| !kernel.arguments.contains_key(index))
            .collect();
        if indices.is_empty() {
            return None;
        }
        let kernel = self.kernel_name();
        Some(Cause::UnsetArguments { kernel, indices })
    }

    fn wrong_argument_size(&self) -> Option<Cause> {
        let kernel = self.kernel_name();
        let index = self.call.argument(ARG_INDEX)?;
        let size = self.call.argument(ARG_SIZE)?;
        let has_value = self.call.argument(ARG_VALUE)? != 0;
        let fits_handle = size == size_of::<usize>() as u64;
        let space = self.call.answered_number(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
        match space.map(|space| space as u32) {
            // Any other size suits local memory, whatever its type.
            Some(CL_KERNEL_ARG_ADDRESS_LOCAL) => (size == 0).then_some(Cause::EmptyLocalArgument {
                kernel,
                index,
                is_local: true,
            }),
            Some(CL_KERNEL_ARG_ADDRESS_GLOBAL | CL_KERNEL_ARG_ADDRESS_CONSTANT) => (!fits_handle)
                .then_some(Cause::WrongHandleSize {
                    kernel,
                    index,
                    size,
                    is_memory: true,
                }),
            // With no value, it may be meant as local memory.
            None if !has_value => (size == 0).then_some(Cause::EmptyLocalArgument {
                kernel,
                index,
                is_local: false,
            }),
            None if !fits_handle => Some(Cause::WrongHandleSize {
                kernel,
                index,
                size,
                is_memory: false,
            }),
            _ => {
                let type_name = self.call.answered_text(CL_KERNEL_ARG_TYPE_NAME);
                Some(Cause::WrongArgumentSize {
                    kernel,
                    index,
                    size,
                    type_name,
                })
            }
        }
    }

    fn user_event(&self) -> Option<Cause> {
        let gate = self.ledger.failed_user_event(self.call)?;
        Some(Cause::UserEventFailed {
            event: gate.name,
            status: gate.status.get(),
        })
    }

    fn wrong_buffer_size(&self) -> Option<Cause> {
        let size = if self.call.signature.result == Kind::Mem {
            self.call.argument(SIZE)?
        } else {
            // NVIDIA's driver accepts any size, and fails when the buffer is first used.
            self.largest_buffer_used()?
        };
        let limit = self.call.answered_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?;
        if size == 0 {
            Some(Cause::EmptyBuffer)
        } else if size > limit {
            Some(Cause::BufferAboveLimit { size, limit })
        } else {
            None
        }
    }

    /// The largest of the call's own buffer and those among its kernel's arguments.
    fn largest_buffer_used(&self) -> Option<u64> {
        let mut handles = Vec::from_iter(self.call.first(Kind::Mem));
        if let Some(handle) = self.call.first(Kind::Kernel)
            && let Some(kernel) = self.ledger.kernel(handle)
        {
            handles.extend(kernel.memory_handles());
        }
        let sizes = handles
            .into_iter()
            .map(|handle| self.ledger.buffer_size(handle));
        sizes.flatten().max()
    }

    fn outside_buffer(&self) -> Option<Cause> {
        if let [offset, size] = self.call.numbers_behind(BUFFER_CREATE_INFO) {
            return self.range_outside(BUFFER, *offset, *size);
        }
        let size = self.call.argument(SIZE)?;
        let ranges = [
            (BUFFER, OFFSET),
            (SRC_BUFFER, SRC_OFFSET),
            (DST_BUFFER, DST_OFFSET),
        ];
        ranges.into_iter().find_map(|(buffer, offset)| {
            self.range_outside(buffer, self.call.argument(offset)?, size)
        })
    }

    fn range_outside(&self, buffer: ParameterName, offset: u64, size: u64) -> Option<Cause> {
        let handle = self.call.argument(buffer)?;
        let buffer_size = self.ledger.buffer_size(handle)?;
        if offset.saturating_add(size) <= buffer_size {
            return None;
        }
        Some(Cause::OutsideBuffer {
            buffer: self.ledger.name(Kind::Mem, handle)?,
            buffer_size,
            offset,
            size,
        })
    }

    fn wrong_host_pointer(&self) -> Option<Cause> {
        let flags = self.call.first(Kind::MemFlags)?;
        let is_needed = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
        let is_given = self.call.argument(HOST_PTR)? != 0;
        if is_needed && !is_given {
            Some(Cause::MissingHostPointer)
        } else if is_given && !is_needed {
            Some(Cause::NeedlessHostPointer)
        } else {
            None
        }
    }

    fn no_such_kernel(&self) -> Option<Cause> {
        let known = match self.call.answered_text(CL_PROGRAM_KERNEL_NAMES) {
            Some(list) if !list.is_empty() => list.split(';').map(String::from).collect(),
            _ => Vec::new(),
        };
        let name = self.call.text_behind(KERNEL_NAME)?;
        Some(Cause::NoSuchKernel { name, known })
    }

    fn inconsistent_wait_list(&self) -> Option<Cause> {
        let length = self.call.argument(WAIT_COUNT)?;
        let is_null = self.call.argument(WAIT_LIST)? == 0;
        if is_null == (length == 0) {
            return None;
        }
        Some(Cause::InconsistentWaitList { length })
    }

    fn null_object(&self) -> Option<Cause> {
        let parameters = self.call.signature.parameters.iter();
        for (parameter, word) in parameters.zip(&self.call.arguments) {
            if parameter.kind.is_handle() && *word == 0 {
                let parameter = parameter.name;
                return Some(Cause::NullObject { parameter });
            }
        }
        None
    }
}
