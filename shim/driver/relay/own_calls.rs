//! The calls that the relay makes of its own accord, where passing the program's on would not do.

use std::ffi::CStr;

use super::real::Real;
use crate::border::input::List;
use crate::border::kinds::{Context, Program, Typed};
use crate::border::{Handle, Invocation};
use crate::calls::Function::{self, *};
use crate::calls::constants::*;
use crate::calls::image_formats::ImageFormat;
use crate::calls::{Kind, Word};

const NULL: u64 = 0;

/// A real program or kernel that has no twin yet. It is released if it gets none.
pub struct Part {
    real: &'static Real,
    kind: Kind,
    handle: usize,
}

impl Part {
    /// `None` for a null handle.
    ///
    /// # Safety
    /// The real driver has just made this program or kernel, and nothing else holds it.
    pub unsafe fn new(real: &'static Real, kind: Kind, handle: u64) -> Option<Part> {
        let handle = handle as usize;
        (handle != 0).then(|| Part { real, kind, handle })
    }

    /// Null unless it is of the kind `K`.
    pub fn handle<K: Typed>(&self) -> Handle<'_, K> {
        // SAFETY: the driver gave it as a handle of this kind, and `self` holds it.
        unsafe { Handle::new(if self.kind == K::KIND { self.handle } else { 0 }) }
    }

    /// The real handle, with its reference.
    pub fn into_handle(self) -> usize {
        std::mem::ManuallyDrop::new(self).handle
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        let release = match self.kind {
            Kind::Kernel => clReleaseKernel,
            _ => clReleaseProgram,
        };
        // SAFETY: the function suits the kind, and the reference is this one's own.
        let _ = unsafe { self.real.ask(release, &[self.handle as u64]) };
    }
}

impl Real {
    /// # Safety
    /// The function returns a code, and the words are valid arguments of it.
    unsafe fn ask(&self, function: Function, words: &[u64]) -> Result<(), i32> {
        // SAFETY: the caller's promise.
        let code = unsafe { self.driver.call(function, words) };
        match code.map_or(CL_INVALID_OPERATION, i32::from_word) {
            CL_SUCCESS => Ok(()),
            code => Err(code),
        }
    }

    /// # Safety
    /// The function makes a program or a kernel, and the words are valid arguments of it but for the
    /// last, which is the place for its code.
    unsafe fn make(&'static self, function: Function, words: &[u64]) -> Result<Part, i32> {
        let mut code = CL_INVALID_OPERATION;
        let words = [words, &[&raw mut code as u64]].concat();
        // SAFETY: the caller's promise, and the object is new.
        let part = unsafe {
            let handle = self.driver.call(function, &words).unwrap_or(NULL);
            Part::new(self, function.signature().result, handle)
        };
        part.ok_or(code)
    }

    pub fn program_of_source(
        &'static self,
        context: Handle<Context>,
        source: &[u8],
    ) -> Result<Part, i32> {
        // For an empty source, the driver would look for a NUL.
        let text = [source, b"\0"].concat();
        let (texts, lengths) = ([text.as_ptr()], [source.len()]);
        let words = [context.word(), 1, address(&texts), address(&lengths)];
        // SAFETY: there is one text, with its length.
        unsafe { self.make(clCreateProgramWithSource, &words) }
    }

    pub fn program_of_binary(
        &'static self,
        context: Handle<Context>,
        binary: &[u8],
    ) -> Result<Part, i32> {
        let (devices, lengths, binaries) = ([self.device], [binary.len()], [binary.as_ptr()]);
        let lists = [address(&devices), address(&lengths), address(&binaries)];
        let words = [&[context.word(), 1], &lists[..], &[NULL]].concat();
        // SAFETY: there is one device, with its binary and that one's length.
        unsafe { self.make(clCreateProgramWithBinary, &words) }
    }

    pub fn build_plainly(&self, program: Handle<Program>) -> Result<(), i32> {
        let words = [program.word(), 0, NULL, NULL, NULL, NULL];
        // SAFETY: all but the program may be null.
        unsafe { self.ask(clBuildProgram, &words) }
    }

    pub fn kernel_named(&'static self, program: Handle<Program>, name: &CStr) -> Result<Part, i32> {
        // SAFETY: the function takes a program and a C string.
        unsafe { self.make(clCreateKernel, &[program.word(), name.as_ptr() as u64]) }
    }

    /// Answers a call for `CL_PROGRAM_BINARIES`, with one real program for each device. The place
    /// of a null one is left alone.
    pub fn give_binaries(&self, call: Invocation, programs: &[Handle<Program>]) -> Result<(), i32> {
        const PLACE_BYTES: usize = size_of::<usize>();
        let request = call.info_request().ok_or(CL_INVALID_VALUE)?;
        let is_that_query =
            (call.function(), request.query) == (clGetProgramInfo, CL_PROGRAM_BINARIES);
        let has_room = request.value.capacity() >= programs.len() * PLACE_BYTES;
        if !is_that_query || (request.value.is_wanted() && !has_room) {
            return Err(CL_INVALID_VALUE);
        }
        // SAFETY: the room is null, or holds an address for each device.
        let places = unsafe { List::<usize>::new(request.value.address(), programs.len()) };
        for (place, program) in places.iter().zip(programs) {
            if place != 0 && !program.is_null() {
                let mut places = [place];
                let room = [PLACE_BYTES as u64, places.as_mut_ptr() as u64, NULL];
                let words = [&[program.word(), request.query.into()], &room[..]].concat();
                // SAFETY: the place has the size that the program was told for this binary.
                unsafe { self.ask(clGetProgramInfo, &words) }?;
            }
        }
        request.size.set(programs.len() * PLACE_BYTES);
        Ok(())
    }

    pub fn image_formats(
        &self,
        context: Handle<Context>,
        flags: u64,
        image_type: u32,
    ) -> Result<Vec<ImageFormat>, i32> {
        const MAX_FORMATS: u32 = 1 << 16;
        let list = |capacity: usize, room: u64, count: u64| {
            let words = [
                context.word(),
                flags,
                image_type.into(),
                capacity as u64,
                room,
                count,
            ];
            // SAFETY: both uses below pass null, or room of the stated size.
            unsafe { self.ask(clGetSupportedImageFormats, &words) }
        };
        let mut count: u32 = 0;
        list(0, NULL, &raw mut count as u64)?;
        let mut formats = vec![[0; 2]; count.min(MAX_FORMATS) as usize];
        if !formats.is_empty() {
            list(formats.len(), formats.as_mut_ptr() as u64, NULL)?;
        }
        Ok(formats)
    }
}

fn address<T>(list: &[T]) -> u64 {
    list.as_ptr() as u64
}
