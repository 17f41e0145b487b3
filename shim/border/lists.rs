//! Arguments that take several parameters to describe, and so have no `Kind` of their own.

use std::ffi::CStr;

use super::input::{List, c_string, pairs};
use super::kinds::{Argument, Device, Event, Events, Program};
use super::output::ListOut;
use super::{Arguments, Handle, Invocation};
use crate::calls::constants::CL_DEVICE_HANDLE_LIST_KHR;
use crate::calls::parameters::{PROPERTIES, WAIT_COUNT};
use crate::calls::{Function, Kind};

/// A device, and the binary for it.
pub type Binary<'a> = (Handle<'a, Device>, List<'a, u8>);

impl<'a> Invocation<'a> {
    /// `None` if the call has none, or one that a driver must refuse: a list without a length, or
    /// a length without a list.
    pub fn wait_list(self) -> Option<List<'a, Handle<'a, Event>>> {
        let list = self.first::<Events>()?;
        (list.is_null() == (self.number(WAIT_COUNT)? == 0)).then_some(list)
    }

    /// Those of a new queue, buffer or image, each key with its value. A list of devices among them
    /// is the last that is given, since it has a form of its own.
    pub fn properties(self) -> impl Iterator<Item = [u64; 2]> {
        let has_pairs = matches!(self.signature().result, Kind::Queue | Kind::Mem)
            && self.signature().position_of(Kind::QueueFlags).is_none()
            && !self.signature().needs_graphics()
            && self.function() != Function::clImportMemoryARM;
        let address = self.number(PROPERTIES).filter(|_| has_pairs);
        // SAFETY: these functions take null or such a list, and the reading stops where it differs.
        let mut pairs = unsafe { pairs::<u64>(address.unwrap_or(0)) };
        let mut is_over = false;
        std::iter::from_fn(move || {
            let pair = (!is_over).then(|| pairs.next())??;
            is_over = pair[0] == CL_DEVICE_HANDLE_LIST_KHR;
            Some(pair)
        })
    }

    /// The value of a kernel's argument, if it has the size of a handle.
    pub fn object_argument(self) -> Option<usize> {
        let bytes = self.first::<Argument>()?;
        let mut value = [0; size_of::<usize>()];
        if bytes.len() != value.len() {
            return None;
        }
        value
            .iter_mut()
            .zip(bytes.iter())
            .for_each(|(place, byte)| *place = byte);
        Some(usize::from_ne_bytes(value))
    }

    /// The headers of `clCompileProgram`, each with its name. Any other call has none.
    pub fn embedded_headers(self) -> Vec<(Handle<'a, Program>, &'a CStr)> {
        let Arguments::clCompileProgram {
            num_input_headers,
            input_headers,
            header_include_names,
            ..
        } = self.arguments()
        else {
            return Vec::new();
        };
        let count = num_input_headers as usize;
        // SAFETY: each list is null or has so many entries, and each name is null or a C string.
        unsafe {
            let headers = List::new(input_headers, count).iter();
            let names = List::new(header_include_names, count).iter();
            let named = |(header, name)| Some((header, c_string(name)?));
            headers.zip(names).filter_map(named).collect()
        }
    }

    /// Those of `clCreateProgramWithBinary`. Any other call has none.
    pub fn binaries_taken(self) -> Vec<Binary<'a>> {
        let Arguments::clCreateProgramWithBinary {
            device_list,
            lengths,
            binaries,
            ..
        } = self.arguments()
        else {
            return Vec::new();
        };
        // SAFETY: each list is null or has an entry for each device, and a binary has its length.
        unsafe {
            let lengths = List::new(lengths, device_list.len());
            paired(
                device_list.iter(),
                List::new(binaries, device_list.len()),
                lengths.iter(),
            )
        }
    }

    /// Where `clCreateProgramWithBinary` says how each binary has fared.
    pub fn binary_statuses(self) -> Option<ListOut<'a, i32>> {
        match self.arguments() {
            Arguments::clCreateProgramWithBinary {
                device_list,
                binary_status,
                ..
            } => {
                // SAFETY: it is null, or has room for each device.
                Some(unsafe { ListOut::new(binary_status, device_list.len()) })
            }
            _ => None,
        }
    }
}

/// # Safety
/// Each address is null, or holds as many bytes as its length says for as long as `'a`.
pub unsafe fn paired<'a>(
    devices: impl Iterator<Item = Handle<'a, Device>>,
    addresses: List<usize>,
    lengths: impl Iterator<Item = usize>,
) -> Vec<Binary<'a>> {
    // SAFETY: the caller's promise.
    let binary = |(address, length)| unsafe { List::new(address, length) };
    devices
        .zip(addresses.iter().zip(lengths).map(binary))
        .collect()
}
