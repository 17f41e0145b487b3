//! Where a program wants results written. Writing to a null place does nothing, since that is how
//! a program says that it does not want the result.

use std::marker::PhantomData;

use crate::calls::constants::CL_INVALID_VALUE;

/// Room for one number in the program's memory.
#[derive(Clone, Copy)]
pub struct Out<'a, T> {
    place: *mut T,
    call: PhantomData<&'a ()>,
}

impl<'a, T: Copy> Out<'a, T> {
    /// # Safety
    /// The address is null, or has room for a `T` for as long as `'a`. Any bits are a valid `T`.
    pub unsafe fn new(address: usize) -> Out<'a, T> {
        Out {
            place: address as *mut T,
            call: PhantomData,
        }
    }

    pub fn is_wanted(self) -> bool {
        !self.place.is_null()
    }

    pub fn set(self, value: T) {
        if self.is_wanted() {
            // SAFETY: `new` was promised the room.
            unsafe { self.place.write_unaligned(value) }
        }
    }

    /// What a driver has left there.
    ///
    /// # Safety
    /// A driver has written to the place. Before that, it may be uninitialised.
    pub unsafe fn get(self) -> Option<T> {
        if !self.is_wanted() {
            return None;
        }
        // SAFETY: `new` was promised the room, and the caller that it is written.
        Some(unsafe { self.place.read_unaligned() })
    }
}

/// Room for several numbers in the program's memory.
#[derive(Clone, Copy)]
pub struct ListOut<'a, T> {
    first: *mut T,
    capacity: usize,
    call: PhantomData<&'a ()>,
}

impl<'a, T: Copy> ListOut<'a, T> {
    /// # Safety
    /// The address is null, or has room for `capacity` values for as long as `'a`.
    pub unsafe fn new(address: usize, capacity: usize) -> ListOut<'a, T> {
        ListOut {
            first: address as *mut T,
            capacity: if address == 0 { 0 } else { capacity },
            call: PhantomData,
        }
    }

    pub fn is_wanted(self) -> bool {
        !self.first.is_null()
    }

    pub fn address(self) -> usize {
        self.first as usize
    }

    pub fn capacity(self) -> usize {
        self.capacity
    }

    /// Writes as many of the values as there is room for.
    pub fn fill(self, values: &[T]) {
        for (index, value) in values.iter().take(self.capacity).enumerate() {
            // SAFETY: the index is below the capacity that `new` was promised.
            unsafe { self.first.add(index).write_unaligned(*value) }
        }
    }
}

impl ListOut<'_, u8> {
    pub fn fill_with_zeros(self) {
        if self.is_wanted() {
            // SAFETY: `new` was promised the room.
            unsafe { self.first.write_bytes(0, self.capacity) }
        }
    }
}

/// A query, with the places for its answer and for the answer's size.
#[derive(Clone, Copy)]
pub struct InfoRequest<'a> {
    pub query: u32,
    pub value: ListOut<'a, u8>,
    pub size: Out<'a, usize>,
}

impl InfoRequest<'_> {
    /// Gives the answer whole, or fails as the standard says if there is too little room.
    pub fn answer(self, bytes: &[u8]) -> Result<(), i32> {
        if self.value.is_wanted() && self.value.capacity() < bytes.len() {
            return Err(CL_INVALID_VALUE);
        }
        self.value.fill(bytes);
        self.size.set(bytes.len());
        Ok(())
    }
}
