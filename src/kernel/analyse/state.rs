//! What is known at one point of a kernel, and what that says of a value's range and taint.

use std::rc::Rc;

use super::ceiling::Ceilings;
use super::compare::Test;
use super::contents::Contents;
use super::guard::Guard;
use super::memory::{Cells, ObjectId};
use super::number::{Exact, Number, Term};
use super::pointer::Pointer;
use super::range::{FAR, Range};
use super::shared_map::SharedMap;
use super::symbol::{Origin, Roots, Symbol, Taint};
use crate::kernel::flow::Slot;

/// Integers narrower than this commonly wrap, so their type's range is kept in mind.
pub const INT_BITS: u32 = 32;

/// Where a state keeps the one value that it carries out of a function or a `select`.
const RESULT: Slot = 0;

/// What is known of the contents of a register, a variable or a piece of memory.
#[derive(Clone, PartialEq)]
pub enum Value<'a> {
    Number(Number),
    Pointer(Rc<Pointer<'a>>),
    Test(Rc<Test>),
    Unknown(Taint),
}

/// What is known on the paths that lead to one point.
#[derive(Clone, Default)]
pub struct State<'a> {
    /// The current function's variables and phis. See `flow::Slots`.
    pub slots: SharedMap<Contents<'a>>,
    /// What private objects are known to hold, by `ObjectId`.
    pub memory: SharedMap<Rc<Cells<'a>>>,
    /// The ranges that branches have narrowed, by `SymbolId`.
    pub ranges: SharedMap<Range>,
    /// From the oldest to the newest.
    pub guards: Vec<Guard>,
    /// For each lane, whether it is here. `None` is all of them.
    pub active: Option<Rc<[bool]>>,
    pub ceilings: Ceilings,
}

/// The least and the greatest of an exact value, over the lanes that are here.
#[derive(Clone, Copy)]
pub struct Spread {
    pub least: i64,
    pub greatest: i64,
}

impl<'a> Value<'a> {
    /// Also the result of an instruction that has none.
    pub const UNKNOWN: Value<'a> = Value::Unknown(Taint::NONE);

    /// Data from memory or from other work-items, which is related to no other value.
    pub fn fresh(varies: bool) -> Value<'a> {
        let roots = Roots::NONE;
        Value::Unknown(Taint { varies, roots })
    }

    pub fn pointer_to(object: ObjectId) -> Value<'a> {
        Pointer::to(object).into()
    }

    pub fn constant(&self) -> Option<i64> {
        match self {
            Value::Number(number) => number.constant(),
            _ => None,
        }
    }
}

impl<'a> From<Pointer<'a>> for Value<'a> {
    fn from(pointer: Pointer<'a>) -> Value<'a> {
        Value::Pointer(Rc::new(pointer))
    }
}

impl Spread {
    /// Whether the lanes that are here disagree.
    pub fn varies(self) -> bool {
        self.least != self.greatest
    }
}

impl<'a> State<'a> {
    pub fn slot(&self, slot: Slot) -> Value<'a> {
        self.slots.get(slot).map_or(Value::UNKNOWN, Contents::value)
    }

    pub fn assign(&mut self, slot: Slot, value: Value<'a>) {
        self.slots.insert(slot, value.into());
    }

    /// Drops the variables, and keeps only this value in their place.
    pub fn set_result(&mut self, value: Value<'a>) {
        self.slots.clear();
        self.assign(RESULT, value);
    }

    pub fn result(&self) -> Value<'a> {
        self.slot(RESULT)
    }

    pub fn is_active(&self, lane: usize) -> bool {
        self.active.as_ref().is_none_or(|active| active[lane])
    }

    /// The value of each lane that is here, or just once a value that all share.
    pub fn active_values(&self, exact: &Exact) -> impl Iterator<Item = i64> {
        let values = match exact {
            Exact::Same(value) => std::slice::from_ref(value),
            Exact::Lanes(values) => values,
        };
        (0..values.len())
            .filter(|lane| values.len() == 1 || self.is_active(*lane))
            .map(|lane| values[lane])
    }

    pub fn spread(&self, exact: &Exact) -> Spread {
        if let Exact::Same(value) = *exact {
            return Spread {
                least: value,
                greatest: value,
            };
        }
        let mut least = i64::MAX;
        let mut greatest = i64::MIN;
        for value in self.active_values(exact) {
            least = least.min(value);
            greatest = greatest.max(value);
        }
        Spread { least, greatest }
    }

    /// A symbol's range as branches have narrowed it. Guards may still keep it from its bounds.
    pub fn narrowed_range(&self, symbol: &Symbol) -> Range {
        self.ranges.get(symbol.id).copied().unwrap_or(symbol.range)
    }

    /// Whether some guard may keep the symbol from its bounds, in a way that its range omits.
    pub fn is_loosened(&self, symbol: &Symbol) -> bool {
        symbol.taint.roots.overlap(Roots::TESTED_BEFORE)
            || self.guards.iter().any(|guard| guard.loosens(symbol))
            || (symbol.origin == Origin::Counter && self.has_asked_about_limit_of(symbol))
    }

    /// In `for (i = 0; i < min(n, 16); i++) if (n <= 8) …`, the `if` holds the counter down too.
    fn has_asked_about_limit_of(&self, counter: &Symbol) -> bool {
        let own = counter.taint.roots;
        let mut limits = Roots::NONE;
        for guard in &self.guards {
            let roots = guard.taint.roots;
            if roots.overlap(own) {
                limits = limits | roots.without(own);
            } else if roots.overlap(limits) {
                return true;
            }
        }
        false
    }

    /// A bound of the sum is reached only if all its parts can be at theirs at once.
    pub fn range(&self, number: &Number) -> Range {
        let Spread { least, greatest } = self.spread(&number.exact);
        let mut range = Range::reached(least.clamp(-FAR, FAR), greatest.clamp(-FAR, FAR));
        let mut roots_so_far = Roots::NONE;
        if least != greatest {
            roots_so_far = Roots::LANES;
        }
        for Term { factor, symbol } in &number.terms {
            let mut own = self.narrowed_range(symbol);
            if self.are_related(symbol.taint.roots, roots_so_far) || self.is_loosened(symbol) {
                own = own.unreached();
            }
            range = range.plus(own.scaled(*factor));
            roots_so_far = roots_so_far | symbol.taint.roots;
        }
        range
    }

    /// Whether two values share a root, or a chain of conditions leads from one to the other.
    /// `used + length <= 64` and `i < length` tie `i` to `used`.
    fn are_related(&self, mut a: Roots, b: Roots) -> bool {
        if b == Roots::NONE {
            return false;
        }
        while !a.overlap(b) {
            let before = a;
            for guard in &self.guards {
                if guard.taint.roots.overlap(a) {
                    a = a | guard.taint.roots;
                }
            }
            if a == before {
                return false;
            }
        }
        true
    }

    pub fn taint(&self, value: &Value) -> Taint {
        match value {
            Value::Number(number) => self.number_taint(number),
            Value::Pointer(pointer) => self.number_taint(&pointer.offset),
            Value::Test(test) => self.test_taint(test),
            Value::Unknown(taint) => *taint,
        }
    }

    pub fn number_taint(&self, number: &Number) -> Taint {
        let mut taint = Taint::NONE;
        if self.spread(&number.exact).varies() {
            taint = Taint::LANES;
        }
        for Term { symbol, .. } in &number.terms {
            // Under `if (id == 0)`, the work-items that are here agree on `id`.
            if symbol.taint.varies {
                let narrowed = self.ranges.get(symbol.id);
                taint.varies |= !narrowed.is_some_and(|range| range.is_single());
            }
            taint.roots = taint.roots | symbol.taint.roots;
        }
        taint
    }

    /// The result of an operation of which only the inputs are known.
    pub fn unknown_from<'v>(&self, inputs: impl IntoIterator<Item = &'v Value<'a>>) -> Value<'a>
    where
        'a: 'v,
    {
        let mut taint = Taint::NONE;
        for input in inputs {
            taint = taint | self.taint(input);
        }
        Value::Unknown(taint)
    }

    /// The value as an integer of this width. One that is no `Number` becomes a new symbol.
    pub fn as_number(&self, value: &Value, bits: u32) -> Number {
        match value {
            Value::Number(number) => number.clone(),
            Value::Test(test) => Number::derived(Range::reached(0, 1), self.test_taint(test)),
            Value::Pointer(_) | Value::Unknown(_) => {
                let taint = self.taint(value);
                let origin = if taint.roots.name_no_symbol() {
                    Origin::Input
                } else {
                    Origin::Derived
                };
                let range = if bits < INT_BITS {
                    Range::within(0, (1 << bits) - 1)
                } else {
                    Range::ANY
                };
                Number::symbol(origin, range, taint)
            }
        }
    }
}
