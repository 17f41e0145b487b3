//! The unknowns that numbers are made of, and the record of which values depend on which.

use std::cell::Cell;
use std::ops::BitOr;

use super::address::AddressBits;
use super::memory::ObjectId;
use super::range::Range;

/// Symbols are numbered in the order of their making, from 1.
pub type SymbolId = usize;

/// One unknown integer.
#[derive(Debug)]
pub struct Symbol {
    pub id: SymbolId,
    /// Before any branch has narrowed it.
    pub range: Range,
    pub taint: Taint,
    pub origin: Origin,
    /// Present if it is an address, or the low bits of one.
    pub address: Option<AddressBits>,
}

/// What a symbol stands for. The numbers are dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An argument, or data from memory.
    Input,
    /// The result of an operation that a sum of symbols cannot express.
    Derived,
    /// The trips that a loop has made.
    Counter,
    LocalId(usize),
    GlobalId(usize),
    GroupId,
    LocalSize(usize),
    SubGroupId,
    SubGroupLocalId,
}

/// What a value depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Taint {
    /// It can differ between the work-items of a group.
    pub varies: bool,
    pub roots: Roots,
}

/// A set of independent unknowns, one bit each. When there are many, some share a bit and are taken
/// to be related, which only makes the evaluator claim less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Roots(u128);

thread_local! {
    static NEXT_ID: Cell<SymbolId> = const { Cell::new(1) };
}

/// Every symbol made so far has a lower id than this.
pub fn next_id() -> SymbolId {
    NEXT_ID.get()
}

/// Ids decide which roots share a bit, so a file's results would otherwise depend on what its
/// thread checked before.
pub fn restart_ids() {
    NEXT_ID.set(1);
}

impl Symbol {
    /// If the taint names no other symbol, this symbol is a root itself.
    pub fn new(origin: Origin, range: Range, mut taint: Taint) -> Symbol {
        let id = NEXT_ID.replace(next_id() + 1);
        if taint.roots.name_no_symbol() {
            taint.roots = taint.roots | Roots::of_symbol(id);
        }
        Symbol {
            id,
            range,
            taint,
            origin,
            address: None,
        }
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        self.id == other.id
    }
}

impl Origin {
    pub fn is_work_item_id(self) -> bool {
        matches!(self, Origin::LocalId(_) | Origin::GlobalId(_))
    }
}

impl Taint {
    /// The same for all work-items, and related to nothing.
    pub const NONE: Taint = Taint::uniform(Roots::NONE);
    /// Computed from the exact ids of the lanes.
    pub const LANES: Taint = Taint::varying(Roots::LANES);

    pub const fn uniform(roots: Roots) -> Taint {
        let varies = false;
        Taint { varies, roots }
    }

    pub const fn varying(roots: Roots) -> Taint {
        let varies = true;
        Taint { varies, roots }
    }
}

impl BitOr for Taint {
    type Output = Taint;

    fn bitor(self, other: Taint) -> Taint {
        Taint {
            varies: self.varies || other.varies,
            roots: self.roots | other.roots,
        }
    }
}

impl Roots {
    pub const NONE: Roots = Roots(0);
    /// The root of everything that is computed from the exact ids of the lanes.
    pub const LANES: Roots = Roots(1);

    /// Marks data that is read anew from a place that a branch in force has tested. It is likely to
    /// be the tested value, so no bound of it, or of what is computed from it, counts as reached.
    pub const TESTED_BEFORE: Roots = Roots(1 << 7);
    /// The roots of all places in memory.
    const PLACES: Roots = Roots((u32::MAX as u128) << Roots::FIRST_PLACE_BIT);
    /// The roots of the addresses of all objects.
    pub const ADDRESSES: Roots = Roots((u32::MAX as u128) << Roots::FIRST_ADDRESS_BIT);

    const FIRST_WORK_ITEM_BIT: usize = 1;
    const FIRST_GROUP_BIT: usize = 4;
    const FIRST_SHARED_BIT: u64 = 8;
    const FIRST_ADDRESS_BIT: usize = 64;
    const FIRST_PLACE_BIT: usize = 96;

    /// The root of both the local and the global id in a dimension.
    pub fn of_work_item_id(dimension: usize) -> Roots {
        Roots(1 << (Roots::FIRST_WORK_ITEM_BIT + dimension))
    }

    pub fn of_group_id(dimension: usize) -> Roots {
        Roots(1 << (Roots::FIRST_GROUP_BIT + dimension))
    }

    /// The root of what is computed from where an object lies.
    pub fn of_address(object: ObjectId) -> Roots {
        Roots(1 << (Roots::FIRST_ADDRESS_BIT + object % u32::BITS as usize))
    }

    /// The root that all readings of one place in memory share. See `Places`.
    pub fn of_place(number: usize) -> Roots {
        Roots(1 << (Roots::FIRST_PLACE_BIT + number % u32::BITS as usize))
    }

    /// Whether a value with these roots is an unknown of its own, as data from memory is.
    pub fn name_no_symbol(self) -> bool {
        self.without(Roots::PLACES) == Roots::NONE
    }

    fn of_symbol(id: SymbolId) -> Roots {
        let shared_bits = u64::from(u64::BITS) - Roots::FIRST_SHARED_BIT;
        Roots(1 << (Roots::FIRST_SHARED_BIT + id as u64 % shared_bits))
    }

    pub fn without(self, other: Roots) -> Roots {
        Roots(self.0 & !other.0)
    }

    pub fn among(self, other: Roots) -> Roots {
        Roots(self.0 & other.0)
    }

    pub fn overlap(self, other: Roots) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Roots {
    type Output = Roots;

    fn bitor(self, other: Roots) -> Roots {
        Roots(self.0 | other.0)
    }
}
