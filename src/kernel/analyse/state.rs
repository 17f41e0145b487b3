//! What is known at one point of a kernel, and how two paths' knowledge is merged.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::memory::{Cells, ObjectId, Pointer};
use super::number::{Bound, Exact, LANES, Number, Origin, Range, Symbol, Taint, gcd};
use crate::kernel::ir::Predicate;
use crate::kernel::ir::debug::Node;

#[derive(Clone, PartialEq)]
pub enum Value<'a> {
    Number(Number),
    Pointer(Rc<Pointer<'a>>),
    /// A comparison whose outcome is not known.
    Test(Rc<Test>),
    Unknown(Taint),
}

#[derive(Clone, PartialEq)]
pub struct Test {
    pub predicate: Predicate,
    pub is_signed: bool,
    pub left: Number,
    pub right: Number,
    /// One side is a constant written in the source.
    pub has_literal: bool,
}

/// A branch of unknown or divided outcome, in force until its paths meet again.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Guard {
    /// It is the test of a loop that runs as often as data says.
    pub counts_to_data: bool,
    /// The call depth and the block.
    pub site: (usize, usize),
    pub side: usize,
    pub until: Option<usize>,
    pub node: Node,
    pub taint: Taint,
    /// Symbols older than this that share a root with the condition may no longer reach their bounds.
    pub loosens_before: u64,
    /// Except these, whose ranges were narrowed to match.
    pub narrowed: [u64; 2],
    pub doubt: Doubt,
}

/// A path that is open only for some values of an input says little: its author may know that they never occur.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Doubt {
    #[default]
    None,
    /// A helper's case for a larger buffer than this caller's.
    CallersMemory,
    /// The input limits which work-items come here.
    Lanes,
    /// The input limits how far a loop gets.
    Everything,
}

#[derive(Clone, Default)]
pub struct State<'a> {
    pub slots: Vec<Value<'a>>,
    pub memory: BTreeMap<ObjectId, Rc<Cells<'a>>>,
    /// Narrower ranges of symbols, by id.
    pub ranges: BTreeMap<u64, Range>,
    pub guards: Vec<Guard>,
    /// The work-items that are here; `None` is all.
    pub active: Option<Rc<[bool]>>,
}

thread_local! {
    static NEXT_ID: Cell<u64> = const { Cell::new(1) };
}

pub fn next_id() -> u64 {
    NEXT_ID.get()
}

/// Makes a file's results independent of what its thread checked before.
pub fn restart_ids() {
    NEXT_ID.set(1);
}

pub fn symbol(origin: Origin, range: Range, mut taint: Taint) -> Number {
    let id = NEXT_ID.replace(NEXT_ID.get() + 1);
    if taint.roots == 0 {
        taint.roots = 1 << (8 + id % 56);
    }
    Number {
        exact: Exact::Same(0),
        terms: vec![(
            1,
            Rc::new(Symbol {
                id,
                range,
                taint,
                origin,
            }),
        )],
    }
}

pub fn derived(range: Range, taint: Taint) -> Number {
    if range.low.value == range.high.value && !range.low.is_far() {
        range.low.value.into()
    } else {
        symbol(Origin::Derived, range, taint)
    }
}

impl<'a> State<'a> {
    pub fn active_values<'e>(&'e self, exact: &'e Exact) -> impl Iterator<Item = i64> + 'e {
        let count = if let Exact::Lanes(values) = exact {
            values.len()
        } else {
            1
        };
        (0..count)
            .filter(move |lane| {
                count == 1 || self.active.as_ref().is_none_or(|active| active[*lane])
            })
            .map(|lane| exact.at(lane))
    }

    pub fn exact_range(&self, exact: &Exact) -> (i64, i64) {
        self.active_values(exact)
            .fold((i64::MAX, i64::MIN), |(low, high), value| {
                (low.min(value), high.max(value))
            })
    }

    /// As narrowed, before guards cast doubt on its bounds.
    pub fn narrowed_range(&self, symbol: &Symbol) -> Range {
        self.ranges.get(&symbol.id).copied().unwrap_or(symbol.range)
    }

    pub fn is_loosened(&self, symbol: &Symbol) -> bool {
        let loosens = |guard: &Guard| {
            guard.taint.roots & symbol.taint.roots != 0
                && symbol.id < guard.loosens_before
                && !guard.narrowed.contains(&symbol.id)
        };
        self.guards.iter().any(loosens)
    }

    pub fn range(&self, number: &Number) -> Range {
        let (low, high) = self.exact_range(&number.exact);
        let clamp = |value: i64| value.clamp(-super::number::FAR, super::number::FAR);
        let (mut range, mut roots) = (
            Range::reached(clamp(low), clamp(high)),
            if low == high { 0 } else { LANES },
        );
        for (factor, symbol) in &number.terms {
            let own = self.narrowed_range(symbol);
            // Values that share a root, or that one condition ties together, need not be extreme at once.
            let is_tied = |guard: &Guard| {
                guard.taint.roots & roots != 0 && guard.taint.roots & symbol.taint.roots != 0
            };
            let is_free = symbol.taint.roots & roots == 0
                && !self.is_loosened(symbol)
                && !self.guards.iter().any(is_tied);
            range = range.plus(if is_free { own } else { own.unreached() }.scaled(*factor));
            roots |= symbol.taint.roots;
        }
        range
    }

    pub fn taint_of(&self, number: &Number) -> Taint {
        let (low, high) = self.exact_range(&number.exact);
        let own = if low == high {
            Taint::default()
        } else {
            Taint {
                varies: true,
                roots: LANES,
            }
        };
        let is_pinned = |symbol: &Symbol| {
            self.ranges
                .get(&symbol.id)
                .is_some_and(|range| range.low.value == range.high.value)
        };
        number.terms.iter().fold(own, |taint, (_, symbol)| {
            taint
                | Taint {
                    varies: symbol.taint.varies && !is_pinned(symbol),
                    ..symbol.taint
                }
        })
    }

    pub fn taint(&self, value: &Value) -> Taint {
        match value {
            Value::Number(number) => self.taint_of(number),
            Value::Pointer(pointer) => self.taint_of(&pointer.offset),
            Value::Test(test) => self.test_taint(test),
            Value::Unknown(taint) => *taint,
        }
    }

    pub fn number(&self, value: &Value, bits: u32) -> Number {
        match value {
            Value::Number(number) => number.clone(),
            Value::Test(test) => derived(Range::reached(0, 1), self.test_taint(test)),
            other => {
                let taint = self.taint(other);
                let range = if bits < 32 {
                    Range::within(0, (1 << bits) - 1)
                } else {
                    Range::ANY
                };
                symbol(
                    if taint.roots == 0 {
                        Origin::Input
                    } else {
                        Origin::Derived
                    },
                    range,
                    taint,
                )
            }
        }
    }

    /// Makes this the state after either path.
    pub fn merge(&mut self, other: State<'a>) {
        let only_one = |own: &[Guard], theirs: &[Guard]| {
            own.iter()
                .filter(|guard| !theirs.contains(guard))
                .fold(Taint::default(), |all, guard| all | guard.taint)
        };
        let choice = only_one(&self.guards, &other.guards) | only_one(&other.guards, &self.guards);
        let apart = self
            .active
            .as_ref()
            .zip(other.active.as_ref())
            .filter(|(own, theirs)| own.iter().zip(theirs.iter()).all(|(a, b)| !(*a && *b)));
        let merger = Merger {
            sides: [self, &other],
            choice,
            first_lanes: apart.map(|(own, _)| &own[..]),
        };
        let slots = self
            .slots
            .iter()
            .zip(&other.slots)
            .map(|(a, b)| merger.values(a, b))
            .collect();
        let memory = self
            .memory
            .iter()
            .filter_map(|(object, own)| {
                Some((*object, merger.cells(own, other.memory.get(object)?)))
            })
            .collect();
        (self.slots, self.memory) = (slots, memory);
        self.ranges.retain(|id, range| {
            other
                .ranges
                .get(id)
                .map(|theirs| *range = range.hull(*theirs))
                .is_some()
        });
        for guard in other.guards {
            match self.guards.iter_mut().find(|own| own.site == guard.site) {
                Some(own) if *own != guard => {
                    *own = Guard {
                        side: usize::MAX,
                        taint: own.taint | guard.taint,
                        loosens_before: own.loosens_before.max(guard.loosens_before),
                        ..*own
                    }
                }
                Some(_) => {}
                None => self.guards.push(guard),
            }
        }
        let either = self.active.take().zip(other.active).map(|(own, theirs)| {
            own.iter()
                .zip(theirs.iter())
                .map(|(a, b)| *a || *b)
                .collect::<Rc<[_]>>()
        });
        self.active = either.filter(|active| active.contains(&false));
    }
}

struct Merger<'s, 'a> {
    sides: [&'s State<'a>; 2],
    /// What decided which path was taken.
    choice: Taint,
    /// Where each work-item took one known path: those that took the first.
    first_lanes: Option<&'s [bool]>,
}

impl<'a> Merger<'_, 'a> {
    fn values(&self, a: &Value<'a>, b: &Value<'a>) -> Value<'a> {
        match (a, b) {
            _ if a == b => a.clone(),
            (Value::Number(a), Value::Number(b)) => Value::Number(self.numbers(a, b)),
            (Value::Pointer(a), Value::Pointer(b)) if a.object == b.object => {
                let window = a
                    .window
                    .as_ref()
                    .zip(b.window.as_ref())
                    .filter(|(a, b)| a.start == b.start && a.size == b.size);
                Value::Pointer(Rc::new(Pointer {
                    object: a.object,
                    is_packed: a.is_packed || b.is_packed,
                    offset: self.numbers(&a.offset, &b.offset),
                    window: window.map(|(own, _)| own.clone()),
                }))
            }
            _ => Value::Unknown(self.sides[0].taint(a) | self.sides[1].taint(b) | self.choice),
        }
    }

    fn numbers(&self, a: &Number, b: &Number) -> Number {
        if a == b {
            return a.clone();
        }
        if let Some(first) = self.first_lanes.filter(|_| a.terms == b.terms) {
            let exact = Exact::of_lanes(
                first
                    .iter()
                    .enumerate()
                    .map(|(lane, is_first)| if *is_first { a } else { b }.exact.at(lane)),
            );
            return Number {
                exact,
                terms: a.terms.clone(),
            };
        }
        let [first, second] = self.sides;
        let is_doubtful = |side: &State| {
            side.guards
                .iter()
                .any(|guard| guard.doubt == Doubt::Everything)
        };
        let range = first.range(a).hull(second.range(b));
        let range = if is_doubtful(first) || is_doubtful(second) {
            range.unreached()
        } else {
            range
        };
        let base = first.exact_range(&a.exact).0;
        let known = first
            .active_values(&a.exact)
            .chain(second.active_values(&b.exact));
        let stride = known
            .fold(gcd(a.stride(), b.stride()), |stride, value| {
                gcd(stride, value.wrapping_sub(base))
            })
            .max(1);
        let steps = |bound: Bound| bound.map(|value| value.saturating_sub(base).div_euclid(stride));
        let taint = first.taint_of(a) | second.taint_of(b) | self.choice;
        Number::from(base).plus(
            stride,
            &derived(
                Range {
                    low: steps(range.low),
                    high: steps(range.high),
                },
                taint,
            ),
        )
    }

    fn cells(&self, a: &Rc<Cells<'a>>, b: &Rc<Cells<'a>>) -> Rc<Cells<'a>> {
        if Rc::ptr_eq(a, b) {
            return a.clone();
        }
        let both = |(offset, (size, own)): (&i64, &(i64, Value<'a>))| {
            let (_, theirs) = b.get(offset).filter(|(their_size, _)| their_size == size)?;
            Some((*offset, (*size, self.values(own, theirs))))
        };
        Rc::new(a.iter().filter_map(both).collect())
    }
}
