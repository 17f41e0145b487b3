//! An integer as far as it is known: a part that is exact for each work-item, plus multiples of symbols.

use std::rc::Rc;

/// Stands for no bound.
pub const FAR: i64 = 1 << 60;
/// The root of everything computed from exact work-item ids.
pub const LANES: u64 = 1;

/// What a value depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Taint {
    /// It can differ between the work-items of a group.
    pub varies: bool,
    /// A bit for each independent unknown. Bits are shared when there are many, which only makes the checker quieter.
    pub roots: u64,
}

/// A bound is reached if the code shows that the value can be that, as a mask, a guard or a count does and a type does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub value: i64,
    pub is_reached: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Bound,
    pub high: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// An argument, or data from memory.
    Input,
    Derived,
    /// The trips that a loop has made.
    Counter,
    LocalId(usize),
    GlobalId(usize),
    GroupId,
    LocalSize(usize),
}

#[derive(Debug)]
pub struct Symbol {
    pub id: u64,
    pub range: Range,
    pub taint: Taint,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exact {
    Same(i64),
    /// One for each work-item of a group whose size the kernel requires.
    Lanes(Rc<[i64]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub exact: Exact,
    /// Sorted by symbol.
    pub terms: Vec<(i64, Rc<Symbol>)>,
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        self.id == other.id
    }
}

impl std::ops::BitOr for Taint {
    type Output = Taint;

    fn bitor(self, other: Taint) -> Taint {
        Taint {
            varies: self.varies || other.varies,
            roots: self.roots | other.roots,
        }
    }
}

impl Bound {
    pub fn reached(value: i64) -> Bound {
        Bound {
            value,
            is_reached: true,
        }
    }

    pub fn at(value: i64) -> Bound {
        Bound {
            value,
            is_reached: false,
        }
    }

    pub fn is_far(self) -> bool {
        self.value.unsigned_abs() >= FAR as u64 / 2
    }

    pub fn map(self, change: impl Fn(i64) -> i64) -> Bound {
        if self.is_far() {
            self
        } else {
            Bound {
                value: change(self.value).clamp(-FAR, FAR),
                ..self
            }
        }
    }

    /// The higher, or with `sign` -1 the lower.
    pub fn outer(self, other: Bound, sign: i64) -> Bound {
        std::cmp::max_by_key(self, other, |bound| {
            (bound.value.saturating_mul(sign), bound.is_reached)
        })
    }
}

impl Range {
    pub const ANY: Range = Range {
        low: Bound {
            value: -FAR,
            is_reached: false,
        },
        high: Bound {
            value: FAR,
            is_reached: false,
        },
    };
    pub const FROM_ZERO: Range = Range {
        low: Bound {
            value: 0,
            is_reached: true,
        },
        high: Range::ANY.high,
    };

    pub fn reached(low: i64, high: i64) -> Range {
        Range {
            low: Bound::reached(low),
            high: Bound::reached(high),
        }
    }

    pub fn within(low: i64, high: i64) -> Range {
        Range {
            low: Bound::at(low),
            high: Bound::at(high),
        }
    }

    pub fn hull(self, other: Range) -> Range {
        Range {
            low: self.low.outer(other.low, -1),
            high: self.high.outer(other.high, 1),
        }
    }

    pub fn unreached(self) -> Range {
        Range::within(self.low.value, self.high.value)
    }

    pub fn scaled(self, factor: i64) -> Range {
        let scale = |bound: Bound| {
            if bound.is_far() {
                Bound::at(FAR * bound.value.signum() * factor.signum())
            } else {
                bound.map(|value| value.saturating_mul(factor))
            }
        };
        if factor >= 0 {
            Range {
                low: scale(self.low),
                high: scale(self.high),
            }
        } else {
            Range {
                low: scale(self.high),
                high: scale(self.low),
            }
        }
    }

    pub fn plus(self, other: Range) -> Range {
        let add = |a: Bound, b: Bound, far: Bound| match a.is_far() || b.is_far() {
            true => far,
            false => Bound {
                value: a.value + b.value,
                is_reached: a.is_reached && b.is_reached,
            },
        };
        Range {
            low: add(self.low, other.low, Range::ANY.low),
            high: add(self.high, other.high, Range::ANY.high),
        }
    }
}

impl Exact {
    pub fn at(&self, lane: usize) -> i64 {
        match self {
            Exact::Same(value) => *value,
            Exact::Lanes(values) => values[lane],
        }
    }

    pub fn of_lanes(values: impl Iterator<Item = i64>) -> Exact {
        let values: Rc<[i64]> = values.collect();
        if values.iter().all(|value| *value == values[0]) {
            Exact::Same(values[0])
        } else {
            Exact::Lanes(values)
        }
    }

    pub fn zip(&self, other: &Exact, combine: impl Fn(i64, i64) -> i64) -> Exact {
        match (self, other) {
            (Exact::Same(a), Exact::Same(b)) => Exact::Same(combine(*a, *b)),
            (Exact::Lanes(lanes), _) | (_, Exact::Lanes(lanes)) => {
                Exact::of_lanes((0..lanes.len()).map(|lane| combine(self.at(lane), other.at(lane))))
            }
        }
    }

    pub fn map(&self, change: impl Fn(i64) -> i64) -> Exact {
        self.zip(&Exact::Same(0), |value, _| change(value))
    }
}

pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 {
        a.saturating_abs()
    } else {
        gcd(b, a.wrapping_rem(b))
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Exact::Same(value).into()
    }
}

impl From<Exact> for Number {
    fn from(exact: Exact) -> Number {
        Number {
            exact,
            terms: Vec::new(),
        }
    }
}

impl Number {
    pub fn constant(&self) -> Option<i64> {
        if let (Exact::Same(value), true) = (&self.exact, self.terms.is_empty()) {
            Some(*value)
        } else {
            None
        }
    }

    pub fn is_exact(&self) -> bool {
        self.terms.is_empty()
    }

    /// What the unknown part is always a multiple of; 0 if there is none.
    pub fn stride(&self) -> i64 {
        self.terms
            .iter()
            .fold(0, |stride, (factor, _)| gcd(stride, *factor))
    }

    /// `self + factor * other`. Factors wrap, which keeps their low bits and so what is known of alignment.
    pub fn plus(&self, factor: i64, other: &Number) -> Number {
        let mut terms = self.terms.clone();
        for (own, symbol) in &other.terms {
            let added = own.wrapping_mul(factor);
            match terms.binary_search_by_key(&symbol.id, |(_, known)| known.id) {
                Ok(at) => terms[at].0 = terms[at].0.wrapping_add(added),
                Err(at) => terms.insert(at, (added, symbol.clone())),
            }
        }
        terms.retain(|(factor, _)| *factor != 0);
        Number {
            exact: self
                .exact
                .zip(&other.exact, |a, b| a.wrapping_add(b.wrapping_mul(factor))),
            terms,
        }
    }

    pub fn times(&self, factor: i64) -> Number {
        Number::from(0).plus(factor, self)
    }

    pub fn shifted(&self, amount: i64) -> Number {
        self.plus(1, &amount.into())
    }
}
