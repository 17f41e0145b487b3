//! Seeded operands, among which the edges of each type are common.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::kernel::execute::library::maths::Precision;
use crate::kernel::execute::library::maths::overload::{Integer, Number};

const EDGE_VALUES: [f64; 13] = [
    0.0,
    0.25,
    0.5,
    1.0,
    1.5,
    2.0,
    2.5,
    3.0,
    127.5,
    255.5,
    2147483648.0,
    f64::INFINITY,
    f64::NAN,
];

/// Draws the words of numbers.
pub struct Sampler(TestRng);

impl Sampler {
    pub fn new(seed: [u8; 2]) -> Sampler {
        let mut bytes = [0; 32];
        bytes[..2].copy_from_slice(&seed);
        Sampler(TestRng::from_seed(RngAlgorithm::ChaCha, &bytes))
    }

    pub fn any(&mut self, ty: Number) -> u64 {
        match ty {
            Number::Integer(integer) => self.integer(integer),
            Number::Float(precision) => self.float(precision),
        }
    }

    /// A float between -4 and 4, or an integer of 24 bits, for functions that promise nothing or
    /// little of other values.
    pub fn moderate(&mut self, ty: Number) -> u64 {
        match ty {
            Number::Integer(integer) => {
                let narrow = Integer {
                    bits: 24,
                    ..integer
                };
                integer.wrapped(narrow.value(self.integer(narrow)))
            }
            Number::Float(precision) => precision.nearest(self.fraction() * 8.0 - 4.0),
        }
    }

    fn integer(&mut self, ty: Integer) -> u64 {
        let random = self.word() as i64;
        ty.wrapped(match self.below(4) {
            0 => random.into(),
            1 => (random >> self.below(64)).into(),
            2 => (random % 9).into(),
            // Beside a power of two, as the limits of all types are.
            _ => {
                let exponent = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64][self.below(10) as usize];
                ((1 << exponent) + i128::from(random % 2)) * i128::from(random.signum())
            }
        })
    }

    fn float(&mut self, precision: Precision) -> u64 {
        let (least_normal, infinity) = (2 * precision.quiet_bit(), precision.infinity());
        let magnitude = match self.below(10) {
            0..4 => precision.nearest(EDGE_VALUES[self.below(EDGE_VALUES.len() as u64) as usize]),
            4 => [1, least_normal - 1, least_normal, infinity - 1][self.below(4) as usize],
            5 => self.below(infinity),
            6 => precision.nearest(self.fraction() * 2f64.powi(self.below(68) as i32)),
            7 => precision.nearest(self.fraction() * 100.0),
            _ => precision.nearest(self.fraction() * 2.0),
        };
        magnitude | (precision.sign_bit() * self.below(2))
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    fn below(&mut self, end: u64) -> u64 {
        self.word() % end
    }

    fn fraction(&mut self) -> f64 {
        self.word() as f64 / u64::MAX as f64
    }
}
