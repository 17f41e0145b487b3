//! OpenCL's functions as methods, whether they come from a loader or from one driver's table.

mod measuring;

use std::ffi::CStr;

use serde::{Deserialize, Serialize};

pub use measuring::Argument;

use super::decode;
use super::handle::{Buffer, Context, Device, Kernel, Object, Platform, Program, Queue};
use crate::calls::constants::{
    CL_CONTEXT_DEVICES, CL_CONTEXT_OFFLINE_DEVICES_AMD, CL_CONTEXT_PLATFORM, CL_INVALID_OPERATION,
    CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, CL_PROGRAM_BUILD_LOG, CL_TRUE,
};
use crate::calls::{CALLS, Call, Function, types, with_calls};
use crate::opencl::images::{ImageFormat, ImageUse};
use crate::report::FormatsAnswer;

/// The error code of a call that failed.
pub type Code = i32;

/// No real answer comes near these.
pub const MAX_ANSWER_BYTES: usize = 1 << 20;
const MAX_HANDLES: usize = 4096;
/// Room behind a buffer, for a driver that writes more than it announced.
const SLACK: usize = 256;

const NULL: usize = 0;

/// A table of OpenCL's functions. One that is missing fails with `CL_INVALID_OPERATION`.
pub struct Api {
    /// Addresses, by dispatch slot.
    functions: Vec<usize>,
}

/// Defines each function of the dispatch table as a private method of the same name.
macro_rules! raw_functions {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        #[allow(non_snake_case, dead_code, clippy::too_many_arguments)]
        impl Api {
            $(
                /// # Safety
                /// Addresses must point to what the OpenCL specification says.
                unsafe fn $name(
                    &self,
                    $($parameter: types::$kind),*
                ) -> Result<types::$result, Code> {
                    type Pointer = Option<extern "system" fn($(types::$kind),*) -> types::$result>;
                    let address = self.functions[$slot];
                    // SAFETY: the slot is null or holds this function, as `Api::new` demands.
                    let function = unsafe { std::mem::transmute::<usize, Pointer>(address) };
                    Ok(function.ok_or(CL_INVALID_OPERATION)?($($parameter),*))
                }
            )*
        }
    };
}

with_calls!(raw_functions);

/// Platforms or devices, as a driver lists them.
pub struct Listed<T> {
    pub handles: Vec<T>,
    /// How many there are by the driver's word.
    claimed: u32,
}

/// How many platforms or devices there are. The two differ only where a driver misbehaves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Count {
    pub listed: usize,
    pub claimed: u32,
}

impl<T> Listed<T> {
    pub fn exactly(handles: Vec<T>) -> Listed<T> {
        let claimed = handles.len() as u32;
        Listed { handles, claimed }
    }

    pub fn count(&self) -> Count {
        Count {
            listed: self.handles.len(),
            claimed: self.claimed,
        }
    }
}

/// ocl-icd's `clGetICDLoaderInfoOCLICD`.
#[derive(Clone, Copy)]
pub struct LoaderInfo(extern "system" fn(u32, usize, usize, usize) -> Code);

/// What a `clGet…Info` function is asked about.
#[derive(Clone, Copy)]
pub enum InfoTarget {
    Loader(LoaderInfo),
    Platform(Platform),
    Device(Device),
    Context(Context),
    Build(Program, Device),
    Kernel(Kernel, Device),
}

/// The properties with which a context is made.
#[derive(Clone, Copy)]
pub enum ContextProperties {
    /// No list at all, which leaves the platform to the loader.
    None,
    Platform(Platform),
    /// The platform, with AMD's compile-only devices.
    OfflineDevices(Platform),
}

impl ContextProperties {
    /// Calls `create` with the address of the list.
    fn pass_to<T>(self, create: impl FnOnce(usize) -> T) -> T {
        const END: usize = 0;
        match self {
            ContextProperties::None => create(NULL),
            ContextProperties::Platform(Platform(platform)) => {
                create(address(&[CL_CONTEXT_PLATFORM, platform, END]))
            }
            ContextProperties::OfflineDevices(Platform(platform)) => create(address(&[
                CL_CONTEXT_PLATFORM,
                platform,
                CL_CONTEXT_OFFLINE_DEVICES_AMD,
                CL_TRUE as usize,
                END,
            ])),
        }
    }
}

fn address<T: ?Sized>(value: &T) -> usize {
    std::ptr::from_ref(value).cast::<u8>() as usize
}

fn address_mut<T: ?Sized>(value: &mut T) -> usize {
    std::ptr::from_mut(value).cast::<u8>() as usize
}

/// For a function that returns its code.
fn checked(returned: Result<Code, Code>) -> Result<(), Code> {
    match returned? {
        0 => Ok(()),
        code => Err(code),
    }
}

/// For a function that returns a handle. `create` is given the address for the code.
fn created(create: impl FnOnce(usize) -> Result<usize, Code>) -> Result<usize, Code> {
    let mut code: Code = 0;
    let handle = create(address_mut(&mut code))?;
    if code == 0 { Ok(handle) } else { Err(code) }
}

/// Asks for the count, bounds it, then asks for the handles. `list` is given the room, the address
/// of that much room, and the address for the count.
fn list_handles<T>(
    typed: fn(usize) -> T,
    list: impl Fn(u32, usize, usize) -> Result<Code, Code>,
) -> Result<Listed<T>, Code> {
    let mut claimed = 0u32;
    checked(list(0, NULL, address_mut(&mut claimed)))?;
    let room = MAX_HANDLES.min(claimed as usize);
    let mut buffer = vec![NULL; room + SLACK];
    if room > 0 {
        checked(list(room as u32, address_mut(&mut buffer[..]), NULL))?;
    }
    let written = buffer[..room].iter().take_while(|handle| **handle != NULL);
    let handles = written.copied().map(typed).collect();
    Ok(Listed { handles, claimed })
}

/// Finding functions, platforms and devices.
impl Api {
    /// # Safety
    /// `find` must give 0, or the address of a function with the call's signature.
    pub(super) unsafe fn new(find: impl FnMut(&Call) -> usize) -> Api {
        Api {
            functions: CALLS.iter().map(find).collect(),
        }
    }

    pub fn has(&self, function: Function) -> bool {
        self.functions[function.signature().slot] != NULL
    }

    /// The function's address, or 0.
    pub(super) fn extension_function(&self, name: &CStr) -> usize {
        // SAFETY: the name is a C string.
        unsafe { self.clGetExtensionFunctionAddress(address(name)) }.unwrap_or(NULL)
    }

    /// The loader as the subject of queries, where it answers any.
    pub fn loader_subject(&self) -> Option<InfoTarget> {
        type Pointer = Option<extern "system" fn(u32, usize, usize, usize) -> Code>;
        let address = self.extension_function(c"clGetICDLoaderInfoOCLICD");
        // SAFETY: the address is null or that of the function with this name.
        let function = unsafe { std::mem::transmute::<usize, Pointer>(address) };
        Some(InfoTarget::Loader(LoaderInfo(function?)))
    }

    pub fn platforms(&self) -> Result<Listed<Platform>, Code> {
        // SAFETY: `list_handles` passes room for as many as it asks for.
        list_handles(Platform, |room, handles, count| unsafe {
            self.clGetPlatformIDs(room, handles, count)
        })
    }

    pub fn devices(&self, platform: Platform, device_type: u64) -> Result<Listed<Device>, Code> {
        // SAFETY: `list_handles` passes room for as many as it asks for.
        list_handles(Device, |room, handles, count| unsafe {
            self.clGetDeviceIDs(platform.0, device_type, room, handles, count)
        })
    }
}

/// Queries.
impl Api {
    /// Returns the size that the driver gives for the answer.
    ///
    /// # Safety
    /// `value` must be null, or the address of room for `size` bytes.
    unsafe fn info(
        &self,
        subject: InfoTarget,
        query: u32,
        size: usize,
        value: usize,
    ) -> Result<usize, Code> {
        let mut returned = size;
        let size_out = address_mut(&mut returned);
        // SAFETY: the caller vouches for `value`, and `size_out` points to a size.
        checked(unsafe {
            match subject {
                InfoTarget::Loader(LoaderInfo(ask)) => Ok(ask(query, size, value, size_out)),
                InfoTarget::Platform(Platform(platform)) => {
                    self.clGetPlatformInfo(platform, query, size, value, size_out)
                }
                InfoTarget::Device(Device(device)) => {
                    self.clGetDeviceInfo(device, query, size, value, size_out)
                }
                InfoTarget::Context(Context(context)) => {
                    self.clGetContextInfo(context, query, size, value, size_out)
                }
                InfoTarget::Build(Program(program), Device(device)) => {
                    self.clGetProgramBuildInfo(program, device, query, size, value, size_out)
                }
                InfoTarget::Kernel(Kernel(kernel), Device(device)) => {
                    self.clGetKernelWorkGroupInfo(kernel, device, query, size, value, size_out)
                }
            }
        })?;
        Ok(returned)
    }

    pub(super) fn info_size(&self, subject: InfoTarget, query: u32) -> Result<usize, Code> {
        // SAFETY: the value is null.
        unsafe { self.info(subject, query, 0, NULL) }
    }

    /// At most `size` bytes; fewer if the driver says that it wrote fewer.
    pub(super) fn info_bytes(
        &self,
        subject: InfoTarget,
        query: u32,
        size: usize,
    ) -> Result<Vec<u8>, Code> {
        let size = size.min(MAX_ANSWER_BYTES);
        // Words, for their alignment: drivers store whole values through the pointer.
        let mut words = vec![0u64; (size + SLACK) / size_of::<u64>()];
        // SAFETY: the words hold more than `size` bytes.
        let written = unsafe { self.info(subject, query, size, address_mut(&mut words[..])) }?;
        let length = match written {
            0 => size,
            _ => written.min(size),
        };
        let bytes = words.iter().flat_map(|word| word.to_ne_bytes());
        Ok(bytes.take(length).collect())
    }

    fn whole_info(&self, subject: InfoTarget, query: u32) -> Result<Vec<u8>, Code> {
        let size = self.info_size(subject, query)?;
        self.info_bytes(subject, query, size)
    }

    pub fn info_text(&self, subject: InfoTarget, query: u32) -> Result<String, Code> {
        Ok(decode::text(&self.whole_info(subject, query)?))
    }

    pub fn context_devices(&self, context: Context) -> Result<Vec<Device>, Code> {
        let bytes = self.whole_info(InfoTarget::Context(context), CL_CONTEXT_DEVICES)?;
        Ok(decode::addresses(&bytes).map(Device).collect())
    }

    /// Asks for the count, bounds it, then asks for the formats.
    pub fn image_formats(&self, context: Context, image_use: ImageUse) -> FormatsAnswer {
        const UNWRITTEN: [u32; 2] = [0, 0];
        let (flags, image_type) = (image_use.access.flag(), image_use.image_type.number());
        let list = |room: u32, formats: usize, count: &mut u32| {
            // SAFETY: both calls below pass room for as many formats as they ask for.
            checked(unsafe {
                let count = address_mut(count);
                self.clGetSupportedImageFormats(context.0, flags, image_type, room, formats, count)
            })
        };
        let mut claimed = 0;
        if let Err(code) = list(0, NULL, &mut claimed) {
            return FormatsAnswer::Error(code);
        }
        let room = claimed as usize;
        if room > FormatsAnswer::MAX_FORMATS {
            return FormatsAnswer::Unanswered(format!("the driver claims {room} formats"));
        }
        let mut buffer = vec![UNWRITTEN; room + SLACK];
        if room > 0
            && let Err(code) = list(claimed, address_mut(&mut buffer[..]), &mut claimed)
        {
            return FormatsAnswer::Error(code);
        }
        // A driver may count more at first than it then finds.
        buffer.truncate(room.min(claimed as usize));
        let written = buffer.iter().filter(|format| **format != UNWRITTEN).count();
        if written < buffer.len() {
            let claimed = buffer.len();
            let reason = format!("the driver claims {claimed} formats and gives {written}");
            return FormatsAnswer::Unanswered(reason);
        }
        FormatsAnswer::Formats(buffer.into_iter().map(ImageFormat).collect())
    }

    pub fn build_log(&self, program: Program, device: Device) -> Result<String, Code> {
        self.info_text(InfoTarget::Build(program, device), CL_PROGRAM_BUILD_LOG)
    }
}

/// Making, using and releasing objects.
impl Api {
    pub fn context(&self, properties: ContextProperties, device: Device) -> Result<Context, Code> {
        let devices = [device.0];
        let handle = properties.pass_to(|list| {
            // SAFETY: the list is null or terminated, and one device is announced and given.
            created(|code| unsafe {
                self.clCreateContext(list, 1, address(&devices), NULL, NULL, code)
            })
        });
        handle.map(Context)
    }

    pub fn context_of_type(
        &self,
        properties: ContextProperties,
        device_type: u64,
    ) -> Result<Context, Code> {
        let handle = properties.pass_to(|list| {
            // SAFETY: the list is null or terminated.
            created(|code| unsafe {
                self.clCreateContextFromType(list, device_type, NULL, NULL, code)
            })
        });
        handle.map(Context)
    }

    pub fn program(&self, context: Context, source: &CStr) -> Result<Program, Code> {
        let sources = [source.as_ptr()];
        // SAFETY: one C string is announced and given.
        let handle = created(|code| unsafe {
            self.clCreateProgramWithSource(context.0, 1, address(&sources), NULL, code)
        });
        handle.map(Program)
    }

    pub fn build(&self, program: Program, device: Device) -> Result<(), Code> {
        let devices = [device.0];
        // SAFETY: one device is announced and given.
        checked(unsafe { self.clBuildProgram(program.0, 1, address(&devices), NULL, NULL, NULL) })
    }

    pub fn kernel(&self, program: Program, name: &CStr) -> Result<Kernel, Code> {
        // SAFETY: the name is a C string.
        created(|code| unsafe { self.clCreateKernel(program.0, address(name), code) }).map(Kernel)
    }

    pub fn queue(&self, context: Context, device: Device) -> Result<Queue, Code> {
        // SAFETY: only the code is passed by address.
        let handle =
            created(|code| unsafe { self.clCreateCommandQueue(context.0, device.0, 0, code) });
        handle.map(Queue)
    }

    /// A buffer that starts as a copy of `contents`.
    pub fn buffer(&self, context: Context, contents: &[f32]) -> Result<Buffer, Code> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        let size = size_of_val(contents);
        // SAFETY: the size is that of the slice, which is copied during the call.
        let handle = created(|code| unsafe {
            self.clCreateBuffer(context.0, flags, size, address(contents), code)
        });
        handle.map(Buffer)
    }

    /// Enqueues the kernel over one dimension, in groups of the driver's choice.
    pub fn launch(&self, queue: Queue, kernel: Kernel, items: usize) -> Result<(), Code> {
        let sizes = address(&items);
        // SAFETY: one dimension is announced and given.
        checked(unsafe {
            self.clEnqueueNDRangeKernel(queue.0, kernel.0, 1, NULL, sizes, NULL, 0, NULL, NULL)
        })
    }

    pub fn finish(&self, queue: Queue) -> Result<(), Code> {
        // SAFETY: nothing is passed by address.
        checked(unsafe { self.clFinish(queue.0) })
    }

    /// Fills `into` from the start of the buffer.
    pub fn read(&self, queue: Queue, buffer: Buffer, into: &mut [f32]) -> Result<(), Code> {
        let size = size_of_val(into);
        let into = address_mut(into);
        // SAFETY: the read blocks, and the size is that of the slice.
        checked(unsafe {
            self.clEnqueueReadBuffer(queue.0, buffer.0, CL_TRUE, 0, size, into, 0, NULL, NULL)
        })
    }

    /// A driver refuses the handle afterwards or, at worst, ends the worker.
    pub fn release(&self, object: Object) {
        // SAFETY: nothing is passed by address, and each handle goes to the function for its kind.
        let _ = unsafe {
            match object {
                Object::Context(context) => self.clReleaseContext(context.0),
                Object::Queue(queue) => self.clReleaseCommandQueue(queue.0),
                Object::Buffer(buffer) => self.clReleaseMemObject(buffer.0),
                Object::Program(program) => self.clReleaseProgram(program.0),
                Object::Kernel(kernel) => self.clReleaseKernel(kernel.0),
            }
        };
    }
}
