//! Arguments that take several parameters to describe, and so have no `Kind` of their own.

use std::ffi::CStr;

use super::input::{List, c_string};
use super::kinds::{Device, Event, Events, Program};
use super::output::ListOut;
use super::{Arguments, Handle, Invocation};
use crate::calls::parameters::WAIT_COUNT;

/// A device, and the binary for it.
pub type Binary<'a> = (Handle<'a, Device>, List<'a, u8>);

impl<'a> Invocation<'a> {
    /// `None` if the call has none, or one that a driver must refuse: a list without a length, or
    /// a length without a list.
    pub fn wait_list(self) -> Option<List<'a, Handle<'a, Event>>> {
        let list = self.first::<Events>()?;
        (list.is_null() == (self.number(WAIT_COUNT)? == 0)).then_some(list)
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
