//! An integer as far as it is known: a part that is exact for each work-item, plus multiples of
//! symbols.

use std::rc::Rc;

use super::range::Range;
use super::symbol::{Origin, Symbol, Taint};

/// `exact + factor * symbol + …`
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub exact: Exact,
    /// Sorted by the symbol's id. No factor is 0.
    pub terms: Vec<Term>,
}

/// A multiple of a symbol.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub factor: i64,
    pub symbol: Rc<Symbol>,
}

/// A value that is known for every work-item. It is kept sign-extended; a truth value is 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Exact {
    Same(i64),
    /// One for each work-item of a group whose size the kernel requires. They are not all equal.
    Lanes(Rc<[i64]>),
}

impl Number {
    /// A new unknown.
    pub fn symbol(origin: Origin, range: Range, taint: Taint) -> Number {
        Symbol::new(origin, range, taint).into()
    }

    /// The result of an operation, of which only the range is known.
    pub fn derived(range: Range, taint: Taint) -> Number {
        if range.is_single() && !range.low.is_far() {
            return range.low.value.into();
        }
        Number::symbol(Origin::Derived, range, taint)
    }

    pub fn from_terms(terms: Vec<Term>) -> Number {
        let exact = Exact::Same(0);
        Number { exact, terms }
    }

    /// Its value, if that is known and the same for all work-items.
    pub fn constant(&self) -> Option<i64> {
        match self.exact {
            Exact::Same(value) if self.is_exact() => Some(value),
            _ => None,
        }
    }

    /// The symbol that it is, with nothing added.
    pub fn as_symbol(&self) -> Option<&Symbol> {
        match (&self.exact, &self.terms[..]) {
            (Exact::Same(0), [Term { factor: 1, symbol }]) => Some(symbol),
            _ => None,
        }
    }

    /// Whether its value is known for every work-item.
    pub fn is_exact(&self) -> bool {
        self.terms.is_empty()
    }

    /// What each of its symbols stands for.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.terms.iter().map(|term| term.symbol.origin)
    }

    /// What the unknown part is always a multiple of; 0 if there is none.
    pub fn stride(&self) -> i64 {
        let terms = self.terms.iter();
        terms.fold(0, |stride, term| gcd(stride, term.factor))
    }

    /// `self + factor * other`. Factors wrap, which keeps their low bits, and so what is known of
    /// alignment.
    pub fn plus_multiple(&self, factor: i64, other: &Number) -> Number {
        let mut terms = self.terms.clone();
        for term in &other.terms {
            let factor = term.factor.wrapping_mul(factor);
            match terms.binary_search_by_key(&term.symbol.id, |own| own.symbol.id) {
                Ok(at) => terms[at].factor = terms[at].factor.wrapping_add(factor),
                Err(at) => {
                    let symbol = term.symbol.clone();
                    terms.insert(at, Term { factor, symbol });
                }
            }
        }
        terms.retain(|term| term.factor != 0);
        let add = |own: i64, added: i64| own.wrapping_add(added.wrapping_mul(factor));
        let exact = self.exact.zip(&other.exact, add);
        Number { exact, terms }
    }

    pub fn minus(&self, other: &Number) -> Number {
        self.plus_multiple(-1, other)
    }

    pub fn plus_constant(&self, amount: i64) -> Number {
        self.plus_multiple(1, &amount.into())
    }

    pub fn times(&self, factor: i64) -> Number {
        Number::from(0).plus_multiple(factor, self)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Exact::Same(value).into()
    }
}

impl From<Symbol> for Number {
    fn from(symbol: Symbol) -> Number {
        let symbol = Rc::new(symbol);
        Number::from_terms(vec![Term { factor: 1, symbol }])
    }
}

impl From<Exact> for Number {
    fn from(exact: Exact) -> Number {
        let terms = Vec::new();
        Number { exact, terms }
    }
}

impl Exact {
    /// From one value for each lane, of which there must be some.
    pub fn of_lanes(values: impl Iterator<Item = i64>) -> Exact {
        let values: Rc<[i64]> = values.collect();
        if values.iter().all(|value| *value == values[0]) {
            Exact::Same(values[0])
        } else {
            Exact::Lanes(values)
        }
    }

    pub fn at(&self, lane: usize) -> i64 {
        match self {
            Exact::Same(value) => *value,
            Exact::Lanes(values) => values[lane],
        }
    }

    /// Combines two values lane by lane.
    pub fn zip(&self, other: &Exact, combine: impl Fn(i64, i64) -> i64) -> Exact {
        match (self, other) {
            (Exact::Same(a), Exact::Same(b)) => Exact::Same(combine(*a, *b)),
            (Exact::Lanes(values), _) | (_, Exact::Lanes(values)) => {
                let lanes = 0..values.len();
                Exact::of_lanes(lanes.map(|lane| combine(self.at(lane), other.at(lane))))
            }
        }
    }

    pub fn map(&self, change: impl Fn(i64) -> i64) -> Exact {
        match self {
            Exact::Same(value) => Exact::Same(change(*value)),
            Exact::Lanes(values) => Exact::of_lanes(values.iter().map(|value| change(*value))),
        }
    }
}

/// The greatest common divisor, which is never negative.
pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 {
        a.saturating_abs()
    } else {
        gcd(b, a.wrapping_rem(b))
    }
}

/// The low `bits` of a value, read as unsigned.
pub fn unsigned(value: i64, bits: u32) -> u64 {
    value as u64 & (u64::MAX >> (64 - bits))
}

/// The low `bits` of a value, in the form that `Exact` keeps.
pub fn wrapped(value: i64, bits: u32) -> i64 {
    if bits == 1 {
        return value & 1;
    }
    let spare = 64 - bits;
    (value << spare) >> spare
}
