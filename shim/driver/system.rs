//! Two things that safe Rust cannot do: get zeroed memory that may be refused, and crash.

use std::alloc::{Layout, alloc_zeroed, dealloc};

/// Memory for the program to use. The system provides it only where it is touched.
pub struct ZeroedMemory {
    address: usize,
    layout: Layout,
    alignment: usize,
}

impl ZeroedMemory {
    /// `None` if the system has not so much to give.
    pub fn new(size: usize, alignment: usize) -> Option<ZeroedMemory> {
        // It is aligned by hand, since the allocator zeroes aligned memory by touching all of it.
        let layout = Layout::array::<u8>(size.max(1).checked_add(alignment)?).ok()?;
        // SAFETY: the layout is not empty.
        let address = unsafe { alloc_zeroed(layout) } as usize;
        if address == 0 {
            return None;
        }
        Some(ZeroedMemory {
            address,
            layout,
            alignment,
        })
    }

    pub fn address(&self) -> usize {
        self.address.next_multiple_of(self.alignment)
    }
}

impl Drop for ZeroedMemory {
    fn drop(&mut self) {
        // SAFETY: `new` got this memory with this layout.
        unsafe { dealloc(self.address as *mut u8, self.layout) }
    }
}

/// Ends the process as a faulty driver does.
pub fn segmentation_fault() {
    // SAFETY: the first page is never mapped, so the write changes nothing and raises the fault.
    unsafe { std::ptr::write_volatile(std::ptr::dangling_mut::<u64>(), 0) }
}
