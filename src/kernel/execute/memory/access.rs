//! What a step asks of memory.

use std::ops::Range;

use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::place::Place;
use crate::kernel::execute::register::{Column, Origin};

/// The accesses that one step makes, one for each active lane. Their addresses may be any words.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub addresses: Column<'a>,
    pub lanes: &'a Lanes,
    pub place: Place,
    /// In bytes.
    pub size: u64,
    /// What the step takes for granted of the addresses: a power of two.
    pub align: u64,
}

/// The scalars that a load or a store moves, which lie side by side.
#[derive(Clone, Copy)]
pub struct Shape {
    /// 1, 2, 4 or 8.
    pub element_bytes: u8,
    /// 1 to 16.
    pub count: u8,
    /// A bit for each element that the source reads or writes. Clang moves a whole vector for `v.x`,
    /// so the others must lie in the object, but are not touched: a load gives zeros for them.
    pub touched: u16,
    pub align: u64,
}

/// Accesses that all lie within one object.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub access: Access<'a>,
    pub object: ObjectId,
    /// What to take from an address to get an offset in the memory that holds the object.
    pub base: u64,
}

impl Shape {
    pub const MAX_ELEMENTS: usize = 16;

    pub fn new(element_bytes: u64, count: usize, align: u64) -> Shape {
        Shape {
            element_bytes: element_bytes as u8,
            count: count as u8,
            touched: u16::MAX >> (Shape::MAX_ELEMENTS - count),
            align,
        }
    }

    #[inline(always)]
    pub fn bytes(self) -> u64 {
        u64::from(self.element_bytes) * u64::from(self.count)
    }

    #[inline(always)]
    pub(super) fn width(self) -> usize {
        self.element_bytes.into()
    }

    #[inline(always)]
    pub(super) fn touches(self, element: usize) -> bool {
        self.touched >> element & 1 != 0
    }

    /// Each longest row of touched elements.
    #[inline(always)]
    pub(super) fn runs(self) -> impl Iterator<Item = Range<usize>> {
        let mut left = u32::from(self.touched) & ((1 << self.count) - 1);
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let start = left.trailing_zeros();
            let end = start + (left >> start).trailing_ones();
            left &= u32::MAX << end;
            Some(start as usize..end as usize)
        })
    }
}

impl Batch<'_> {
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> u64 {
        self.access.addresses.get(lane).wrapping_sub(self.base)
    }

    /// The offset, if all lanes have the same.
    #[inline(always)]
    pub fn shared_offset(&self) -> Option<u64> {
        match self.access.addresses {
            Column::Same(address) => Some(address.wrapping_sub(self.base)),
            Column::Each(_) => None,
        }
    }

    /// The same accesses, so many bytes further on.
    #[inline(always)]
    pub fn skip(mut self, bytes: usize) -> Self {
        self.base = self.base.wrapping_sub(bytes as u64);
        self
    }

    /// Where unset bytes that this reads come from. `stored` is the origin of the last unset value
    /// that was stored to them, or the default if there was none.
    pub fn origin(&self, stored: Origin) -> Origin {
        if stored != Origin::default() {
            return stored;
        }
        Origin {
            object: self.object,
            read_at: Some(self.access.place),
        }
    }
}
