//! How a scalar is held in a register: as its bits, with zeros above them.

use half::f16;

/// A scalar that a register can hold.
pub trait Word: Copy + 'static {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

macro_rules! integer_words {
    ($($integer:ty as $unsigned:ty),*) => {$(
        impl Word for $integer {
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                word as $integer
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                self as $unsigned as u64
            }
        }
    )*};
}

macro_rules! float_words {
    ($($float:ty as $bits:ty),*) => {$(
        impl Word for $float {
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                <$float>::from_bits(word as $bits)
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                self.to_bits().into()
            }
        }
    )*};
}

integer_words!(u8 as u8, u16 as u16, u32 as u32, u64 as u64);
integer_words!(i8 as u8, i16 as u16, i32 as u32, i64 as u64);
float_words!(f16 as u16, f32 as u32, f64 as u64);

impl Word for bool {
    #[inline(always)]
    fn from_word(word: u64) -> Self {
        word != 0
    }

    #[inline(always)]
    fn to_word(self) -> u64 {
        self.into()
    }
}

/// A word whose lowest `bits` bits are set, for 1 to 64.
#[inline(always)]
pub fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// The value of a signed integer of so many bits.
#[inline(always)]
pub fn signed(word: u64, bits: u32) -> i64 {
    let unused = 64 - bits;
    ((word << unused) as i64) >> unused
}

/// The word of up to eight bytes in memory.
#[inline(always)]
pub fn from_bytes(bytes: &[u8]) -> u64 {
    let mut all = [0; 8];
    all[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(all)
}
