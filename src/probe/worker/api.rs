//! OpenCL's functions as safe methods, whether they come from a loader or from one driver's dispatch table.

use std::ffi::{CStr, CString};

use super::Handle;
use crate::calls::{CALLS, Call, types, with_calls};
use crate::probe::protocol::Count;

/// No real answer comes near these.
pub const MAX_ANSWER_BYTES: usize = 1 << 20;
const MAX_HANDLES: usize = 4096;
/// Room behind a buffer, for a driver that writes more than it announced.
const SLACK: usize = 256;
const INVALID_OPERATION: i32 = -59;

pub struct Api {
    /// By dispatch slot; 0 where the function is missing.
    functions: Vec<usize>,
}

macro_rules! raw_functions {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        #[allow(non_snake_case, dead_code, clippy::too_many_arguments)]
        impl Api {
            $(
                /// # Safety
                /// Addresses must point to what the OpenCL specification says.
                unsafe fn $name(&self, $($parameter: types::$kind),*) -> Result<types::$result, i32> {
                    type Function = extern "system" fn($(types::$kind),*) -> types::$result;
                    // SAFETY: the slot is null or holds this function.
                    let function = unsafe { std::mem::transmute::<usize, Option<Function>>(self.functions[$slot]) };
                    Ok(function.ok_or(INVALID_OPERATION)?($($parameter),*))
                }
            )*
        }
    };
}

with_calls!(raw_functions);

fn checked(returned: Result<i32, i32>) -> Result<(), i32> {
    match returned? {
        0 => Ok(()),
        code => Err(code),
    }
}

fn address<T: ?Sized>(value: &T) -> usize {
    std::ptr::from_ref(value).cast::<u8>() as usize
}

fn address_mut<T: ?Sized>(value: &mut T) -> usize {
    std::ptr::from_mut(value).cast::<u8>() as usize
}

fn create(call: impl FnOnce(usize) -> Result<Handle, i32>) -> Result<Handle, i32> {
    let mut code = 0i32;
    let handle = call(address_mut(&mut code))?;
    if code == 0 { Ok(handle) } else { Err(code) }
}

/// Asks for the count, bounds it, then asks for the handles.
pub fn list_handles(
    call: impl Fn(u32, usize, usize) -> Result<i32, i32>,
) -> Result<(Vec<Handle>, Count), i32> {
    let mut claimed = 0u32;
    checked(call(0, 0, address_mut(&mut claimed)))?;
    let room = MAX_HANDLES.min(claimed as usize);
    let mut handles = vec![0; room + SLACK];
    if room > 0 {
        checked(call(room as u32, address_mut(&mut handles[..]), 0))?;
    }
    let handles: Vec<_> = handles
        .into_iter()
        .take(room)
        .take_while(|handle| *handle != 0)
        .collect();
    let count = Count {
        listed: handles.len(),
        claimed,
    };
    Ok((handles, count))
}

/// What a `clGet…Info` function is asked about.
#[derive(Clone, Copy)]
pub enum Subject {
    Loader(usize),
    Platform(Handle),
    Device(Handle),
    Context(Handle),
    Build(Handle, Handle),
    Kernel(Handle, Handle),
}

impl Api {
    pub fn new(mut find: impl FnMut(&Call) -> usize) -> Api {
        Api {
            functions: CALLS.iter().map(&mut find).collect(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        Call::named(name).is_some_and(|call| self.functions[call.slot] != 0)
    }

    pub fn extension_function(&self, name: &CStr) -> usize {
        // SAFETY: the name is a C string.
        unsafe { self.clGetExtensionFunctionAddress(name.as_ptr() as usize) }.unwrap_or(0)
    }

    pub fn platforms(&self) -> Result<(Vec<Handle>, Count), i32> {
        // SAFETY: `list_handles` passes room for as many as it asks for.
        list_handles(|room, handles, count| unsafe { self.clGetPlatformIDs(room, handles, count) })
    }

    pub fn devices(&self, platform: Handle, kind: u64) -> Result<(Vec<Handle>, Count), i32> {
        // SAFETY: as for `platforms`.
        list_handles(|room, handles, count| unsafe {
            self.clGetDeviceIDs(platform, kind, room, handles, count)
        })
    }

    fn info(&self, subject: Subject, query: u32, size: usize, value: usize) -> Result<usize, i32> {
        let mut returned = size;
        let size_out = address_mut(&mut returned);
        // SAFETY: `value` is null or has room for `size` bytes, and `Loader` holds clGetICDLoaderInfoOCLICD.
        checked(unsafe {
            match subject {
                Subject::Loader(function) => {
                    type Function = extern "system" fn(u32, usize, usize, usize) -> i32;
                    Ok(std::mem::transmute::<usize, Function>(function)(
                        query, size, value, size_out,
                    ))
                }
                Subject::Platform(platform) => {
                    self.clGetPlatformInfo(platform, query, size, value, size_out)
                }
                Subject::Device(device) => {
                    self.clGetDeviceInfo(device, query, size, value, size_out)
                }
                Subject::Context(context) => {
                    self.clGetContextInfo(context, query, size, value, size_out)
                }
                Subject::Build(program, device) => {
                    self.clGetProgramBuildInfo(program, device, query, size, value, size_out)
                }
                Subject::Kernel(kernel, device) => {
                    self.clGetKernelWorkGroupInfo(kernel, device, query, size, value, size_out)
                }
            }
        })?;
        Ok(returned)
    }

    pub fn info_size(&self, subject: Subject, query: u32) -> Result<usize, i32> {
        self.info(subject, query, 0, 0)
    }

    /// At most `size` bytes; fewer if the driver says that it wrote fewer.
    pub fn info_bytes(&self, subject: Subject, query: u32, size: usize) -> Result<Vec<u8>, i32> {
        let size = size.min(MAX_ANSWER_BYTES);
        // Words, since drivers store whole values through the pointer.
        let mut words = vec![0u64; (size + SLACK) / 8];
        let written = self.info(subject, query, size, address_mut(&mut words[..]))?;
        let length = if written == 0 {
            size
        } else {
            written.min(size)
        };
        Ok(words
            .iter()
            .flat_map(|word| word.to_ne_bytes())
            .take(length)
            .collect())
    }

    pub fn info_text(&self, subject: Subject, query: u32) -> Result<String, i32> {
        let bytes = self.info_bytes(subject, query, self.info_size(subject, query)?)?;
        Ok(super::decode::until_nul(&bytes))
    }

    /// `properties` is empty or ends in 0.
    pub fn context(&self, properties: &[usize], device: Handle) -> Result<Handle, i32> {
        let properties = if properties.is_empty() {
            0
        } else {
            address(properties)
        };
        // SAFETY: one device is announced and given.
        create(|code| unsafe { self.clCreateContext(properties, 1, address(&device), 0, 0, code) })
    }

    pub fn context_of_type(&self, properties: &[usize], kind: u64) -> Result<Handle, i32> {
        let properties = if properties.is_empty() {
            0
        } else {
            address(properties)
        };
        // SAFETY: as for `context`.
        create(|code| unsafe { self.clCreateContextFromType(properties, kind, 0, 0, code) })
    }

    pub fn context_devices(&self, context: Handle) -> Result<Vec<Handle>, i32> {
        const CONTEXT_DEVICES: u32 = 0x1081;
        let subject = Subject::Context(context);
        let bytes = self.info_bytes(
            subject,
            CONTEXT_DEVICES,
            self.info_size(subject, CONTEXT_DEVICES)?,
        )?;
        Ok(super::decode::numbers(&bytes, size_of::<Handle>())
            .into_iter()
            .map(|handle| handle as Handle)
            .collect())
    }

    pub fn program(&self, context: Handle, source: &CStr) -> Result<Handle, i32> {
        let source = source.as_ptr();
        // SAFETY: one C string is announced and given.
        create(|code| unsafe {
            self.clCreateProgramWithSource(context, 1, address(&source), 0, code)
        })
    }

    pub fn build(&self, program: Handle, device: Handle) -> Result<(), i32> {
        // SAFETY: one device is announced and given.
        checked(unsafe { self.clBuildProgram(program, 1, address(&device), 0, 0, 0) })
    }

    pub fn kernel(&self, program: Handle, name: &CStr) -> Result<Handle, i32> {
        // SAFETY: the name is a C string.
        create(|code| unsafe { self.clCreateKernel(program, name.as_ptr() as usize, code) })
    }

    pub fn queue(&self, context: Handle, device: Handle) -> Result<Handle, i32> {
        // SAFETY: only the code is passed by address.
        create(|code| unsafe { self.clCreateCommandQueue(context, device, 0, code) })
    }

    pub fn buffer(&self, context: Handle, contents: &[f32]) -> Result<Handle, i32> {
        const READ_WRITE_COPY: u64 = 1 | 32;
        // SAFETY: the size is that of the slice, which is copied during the call.
        create(|code| unsafe {
            self.clCreateBuffer(
                context,
                READ_WRITE_COPY,
                size_of_val(contents),
                address(contents),
                code,
            )
        })
    }

    pub fn set_buffer_argument(
        &self,
        kernel: Handle,
        index: u32,
        buffer: Handle,
    ) -> Result<(), i32> {
        // SAFETY: the size is that of the handle.
        checked(unsafe {
            self.clSetKernelArg(kernel, index, size_of::<Handle>(), address(&buffer))
        })
    }

    pub fn launch(&self, queue: Handle, kernel: Handle, items: usize) -> Result<(), i32> {
        // SAFETY: one dimension is announced and given.
        checked(unsafe {
            self.clEnqueueNDRangeKernel(queue, kernel, 1, 0, address(&items), 0, 0, 0, 0)
        })
    }

    pub fn finish(&self, queue: Handle) -> Result<(), i32> {
        // SAFETY: nothing is passed by address.
        checked(unsafe { self.clFinish(queue) })
    }

    pub fn read(&self, queue: Handle, buffer: Handle, into: &mut [f32]) -> Result<(), i32> {
        // SAFETY: the read blocks, and the size is that of the slice.
        checked(unsafe {
            self.clEnqueueReadBuffer(
                queue,
                buffer,
                1,
                0,
                size_of_val(into),
                address_mut(into),
                0,
                0,
                0,
            )
        })
    }

    /// Calls the named `clRelease…` function.
    pub fn release(&self, function: &str, handle: Handle) {
        let slot = Call::named(function).map_or(0, |call| self.functions[call.slot]);
        // SAFETY: every release function has this signature, and the slot is null or holds one.
        let release = unsafe {
            std::mem::transmute::<usize, Option<extern "system" fn(Handle) -> i32>>(slot)
        };
        release.map(|release| release(handle));
    }
}

pub fn c_name(call: &Call) -> CString {
    CString::new(call.name).expect("function names hold no NUL")
}
