//! The calls that the relay makes of its own accord, where passing the program's on would not do.

use std::ffi::CStr;

use super::real::Real;
use crate::border::input::List;
use crate::border::kinds::{Context, Kernel, Program};
use crate::border::{Handle, Invocation};
use crate::calls::Function::*;
use crate::calls::constants::*;
use crate::calls::image_formats::ImageFormat;
use crate::owned::{self, Owned};

const NULL: u64 = 0;

impl Real {
    pub fn program_of_source(
        &'static self,
        context: Handle<Context>,
        source: &[u8],
    ) -> Result<Owned<Program>, i32> {
        // For an empty source, the driver would look for a NUL.
        let text = [source, b"\0"].concat();
        let (texts, lengths) = ([text.as_ptr()], [source.len()]);
        let words = [context.word(), 1, address(&texts), address(&lengths)];
        // SAFETY: there is one text, with its length.
        unsafe { Owned::create(&self.driver, clCreateProgramWithSource, &words) }
    }

    pub fn program_of_binary(
        &'static self,
        context: Handle<Context>,
        binary: &[u8],
    ) -> Result<Owned<Program>, i32> {
        let (devices, lengths, binaries) = ([self.device], [binary.len()], [binary.as_ptr()]);
        let lists = [address(&devices), address(&lengths), address(&binaries)];
        let words = [&[context.word(), 1], &lists[..], &[NULL]].concat();
        // SAFETY: there is one device, with its binary and that one's length.
        unsafe { Owned::create(&self.driver, clCreateProgramWithBinary, &words) }
    }

    pub fn build_plainly(&self, program: Handle<Program>) -> Result<(), i32> {
        let words = [program.word(), 0, NULL, NULL, NULL, NULL];
        // SAFETY: all but the program may be null.
        unsafe { owned::call(&self.driver, clBuildProgram, &words) }
    }

    pub fn kernel_named(
        &'static self,
        program: Handle<Program>,
        name: &CStr,
    ) -> Result<Owned<Kernel>, i32> {
        // SAFETY: the function takes a program and a C string.
        unsafe {
            Owned::create(
                &self.driver,
                clCreateKernel,
                &[program.word(), name.as_ptr() as u64],
            )
        }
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
                unsafe { owned::call(&self.driver, clGetProgramInfo, &words) }?;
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
            unsafe { owned::call(&self.driver, clGetSupportedImageFormats, &words) }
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
