//! Addresses, each of which carries its object.
//!
//! The upper bits of an address number the object, and the lower ones hold the offset. So a pointer
//! stays with its object when it is stored, or turned into an integer and back, and an overrun never
//! lands in a neighbour.

const OFFSET_BITS: u32 = 44;
const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;
/// An object begins in the middle of its addresses, which leaves room for negative offsets.
const START: u64 = 1 << (OFFSET_BITS - 1);

/// The most objects that a kernel may have.
pub const MAX_OBJECTS: usize = 1 << (64 - OFFSET_BITS - 1);
/// The offset of an address that has gone too far from its object for the distance to be kept.
pub const FAR_AWAY: i64 = (OFFSET_MASK - START) as i64;

/// An index into `Plan::objects`, unless the address was made up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// What a null pointer points to.
    pub const NULL: ObjectId = ObjectId(0);

    /// What the argument with this index gives the kernel.
    pub fn of_argument(index: usize) -> ObjectId {
        ObjectId(index as u32 + 1)
    }

    #[inline(always)]
    pub fn at(address: u64) -> ObjectId {
        ObjectId((address >> OFFSET_BITS) as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The address of its first byte, which is aligned for any type.
    #[inline(always)]
    pub fn start(self) -> u64 {
        u64::from(self.0) << OFFSET_BITS | START
    }
}

/// In bytes from the start of the address's object.
#[inline(always)]
pub fn offset_of(address: u64) -> i64 {
    (address & OFFSET_MASK) as i64 - START as i64
}

/// The address so many bytes further, with the same object. The count may have wrapped round.
#[inline(always)]
pub fn advance(address: u64, bytes: u64) -> u64 {
    let moved = address.wrapping_add(bytes);
    if (moved ^ address) > OFFSET_MASK {
        address | OFFSET_MASK
    } else {
        moved
    }
}
