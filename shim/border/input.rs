//! What a program passes by address for a driver to read. Nothing is read until it is asked for,
//! and nothing needs to be aligned.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use super::{Handle, kinds};
use crate::calls::constants::CL_CONTEXT_PLATFORM;

/// # Safety
/// The address is null, or holds a C string for as long as `'a`.
pub unsafe fn c_string<'a>(address: usize) -> Option<&'a CStr> {
    if address == 0 {
        return None;
    }
    // SAFETY: the caller's promise.
    Some(unsafe { CStr::from_ptr(address as *const c_char) })
}

/// An array in the program's memory. A null one is empty.
#[derive(Clone, Copy)]
pub struct List<'a, T> {
    address: usize,
    length: usize,
    items: PhantomData<&'a [T]>,
}

impl<'a, T: Copy> List<'a, T> {
    /// # Safety
    /// The address is null, or holds `length` values of `T` for as long as `'a`.
    pub unsafe fn new(address: usize, length: usize) -> List<'a, T> {
        List {
            address,
            length: if address == 0 { 0 } else { length },
            items: PhantomData,
        }
    }

    pub fn is_null(self) -> bool {
        self.address == 0
    }

    pub fn len(self) -> usize {
        self.length
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = T> {
        let first = self.address as *const T;
        // SAFETY: the index is below the length that `new` was promised.
        (0..self.length).map(move |index| unsafe { first.add(index).read_unaligned() })
    }
}

/// The strings of `clCreateProgramWithSource`.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    strings: List<'a, usize>,
    lengths: List<'a, usize>,
}

impl<'a> Sources<'a> {
    /// # Safety
    /// These are the arguments of `clCreateProgramWithSource`, and stay valid as long as `'a`.
    pub unsafe fn new(count: usize, strings: usize, lengths: usize) -> Sources<'a> {
        // SAFETY: each array is null or has `count` entries.
        unsafe {
            Sources {
                strings: List::new(strings, count),
                lengths: List::new(lengths, count),
            }
        }
    }

    pub fn is_null(self) -> bool {
        self.strings.is_null()
    }

    /// False where a driver must refuse them: there are none, or one is null.
    pub fn is_whole(self) -> bool {
        self.strings.len() > 0 && self.strings.iter().all(|address| address != 0)
    }

    /// The whole source, as the compiler sees it.
    pub fn joined(self) -> Vec<u8> {
        let mut source = Vec::new();
        let mut lengths = self.lengths.iter();
        for address in self.strings.iter() {
            match lengths.next() {
                None | Some(0) => {
                    // SAFETY: a string that has no length ends with NUL.
                    let string = unsafe { c_string(address) };
                    source.extend(string.unwrap_or(c"").to_bytes());
                }
                Some(length) => {
                    // SAFETY: the string has that many bytes.
                    let string = unsafe { List::<u8>::new(address, length) };
                    source.extend(string.iter());
                }
            }
        }
        source
    }
}

/// The properties with which a context is to be made.
#[derive(Clone, Copy)]
pub struct ContextProperties<'a> {
    address: usize,
    pairs: PhantomData<&'a [usize]>,
}

impl<'a> ContextProperties<'a> {
    /// # Safety
    /// The address is null, or holds `cl_context_properties` for as long as `'a`.
    pub unsafe fn new(address: usize) -> ContextProperties<'a> {
        let pairs = PhantomData;
        ContextProperties { address, pairs }
    }

    /// Each key with its value.
    pub fn pairs(self) -> impl Iterator<Item = [usize; 2]> {
        // SAFETY: that is what `new` was promised.
        unsafe { pairs(self.address) }
    }

    /// The whole list with its closing 0, or nothing if there is none.
    pub fn as_given(self) -> Vec<usize> {
        let end = (self.address != 0).then_some(0);
        self.pairs().flatten().chain(end).collect()
    }

    /// The platform, if the properties name one.
    pub fn platform(self) -> Option<Handle<'a, kinds::Platform>> {
        let [_, platform] = self.pairs().find(|[key, _]| *key == CL_CONTEXT_PLATFORM)?;
        // SAFETY: the value of this key is a platform.
        Some(unsafe { Handle::new(platform) })
    }
}

/// Reads a list of properties, and no further than it is asked to.
///
/// # Safety
/// The address is null, or holds keys of type `T`. As far as the list is read, each key but the
/// closing 0 is followed by a value and another key.
pub unsafe fn pairs<T: Copy + Default + PartialEq>(address: usize) -> impl Iterator<Item = [T; 2]> {
    let first = address as *const T;
    // SAFETY: the caller's promise.
    let read = move |index: usize| unsafe { first.add(index).read_unaligned() };
    let keys = (0..).step_by(2);
    let keys = keys.take_while(move |at| address != 0 && read(*at) != T::default());
    keys.map(move |at| [read(at), read(at + 1)])
}

/// The beginning of a `cl_image_desc`. A side that its type lacks may hold anything.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ImageShape {
    pub image_type: u32,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub array_size: usize,
}
