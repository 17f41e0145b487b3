//! The arguments of one call, and the program's memory behind them.
//!
//! Every access here trusts the program to pass what OpenCL's signatures promise, as a driver does. Null is checked.

use std::ffi::CStr;

use crate::calls::{Call, Kind};

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub call: &'static Call,
    pub words: &'a [u64],
}

impl Arguments<'_> {
    /// The named argument, or 0 if the function has none.
    pub fn named(&self, parameter: &str) -> usize {
        self.call
            .position(parameter)
            .map_or(0, |at| self.words[at] as usize)
    }

    /// The first argument of a kind, or 0 if the function has none.
    pub fn of(&self, kind: Kind) -> usize {
        self.call
            .position_of(kind)
            .map_or(0, |at| self.words[at] as usize)
    }

    /// The list of handles of a kind.
    pub fn handles(&self, kind: Kind) -> Vec<usize> {
        self.call.position_of(kind).map_or(Vec::new(), |at| {
            read(self.words[at] as usize, self.words[at - 1] as usize)
        })
    }

    /// The strings of `clCreateProgramWithSource`, joined.
    pub fn source(&self) -> Vec<u8> {
        let count = self.named("count");
        let lengths: Vec<usize> = read(self.named("lengths"), count);
        let part = |(index, address)| match lengths.get(index) {
            None | Some(0) => read_text(address),
            Some(length) => read(address, *length),
        };
        read::<usize>(self.of(Kind::Sources), count)
            .into_iter()
            .enumerate()
            .flat_map(part)
            .collect()
    }
}

pub fn read<T: Copy>(address: usize, count: usize) -> Vec<T> {
    let count = if address == 0 { 0 } else { count };
    // SAFETY: the signature promises `count` elements at the address.
    (0..count)
        .map(|index| unsafe { (address as *const T).add(index).read_unaligned() })
        .collect()
}

pub fn read_text(address: usize) -> Vec<u8> {
    if address == 0 {
        return Vec::new();
    }
    // SAFETY: the signature promises a C string at the address.
    unsafe { CStr::from_ptr(address as _) }.to_bytes().to_vec()
}

pub fn write<T: Copy>(address: usize, values: &[T]) {
    if address != 0 {
        // SAFETY: the signature promises room at the address, and callers stay within the size that came with it.
        unsafe {
            std::ptr::copy_nonoverlapping(
                values.as_ptr().cast::<u8>(),
                address as *mut u8,
                size_of_val(values),
            )
        }
    }
}

pub fn write_zeros(address: usize, length: usize) {
    if address != 0 {
        // SAFETY: as for `write`.
        unsafe { std::ptr::write_bytes(address as *mut u8, 0, length) }
    }
}

/// As the program holds them. A record's words have 64 bits on every machine.
pub fn native_bytes(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}
