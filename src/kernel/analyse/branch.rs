//! Comparisons, and what each side of a branch may assume.

use std::rc::Rc;

use super::arithmetic::unsigned;
use super::number::{Bound, Exact, LANES, Number, Origin, Range, Taint};
use super::state::{Doubt, Guard, State, Test, Value, next_id};
use crate::kernel::ir::Predicate::{self, *};

impl Test {
    pub fn negated(&self) -> Test {
        let predicate = match self.predicate {
            Equal => Unequal,
            Unequal => Equal,
            Less => AtLeast,
            AtLeast => Less,
            AtMost => Greater,
            Greater => AtMost,
        };
        Test {
            predicate,
            ..self.clone()
        }
    }

    /// The smaller side, the larger, and a number that is at most 0 when an ordering holds.
    fn ordering(&self) -> (&Number, &Number, Number) {
        let (small, large) = if matches!(self.predicate, Greater | AtLeast) {
            (&self.right, &self.left)
        } else {
            (&self.left, &self.right)
        };
        (
            small,
            large,
            small
                .plus(-1, large)
                .shifted(matches!(self.predicate, Less | Greater).into()),
        )
    }
}

fn holds(predicate: Predicate, order: std::cmp::Ordering) -> bool {
    match predicate {
        Equal => order.is_eq(),
        Unequal => order.is_ne(),
        Less => order.is_lt(),
        AtMost => order.is_le(),
        Greater => order.is_gt(),
        AtLeast => order.is_ge(),
    }
}

impl<'a> State<'a> {
    pub fn compare(
        &self,
        predicate: Predicate,
        is_signed: bool,
        bits: u32,
        sides: [&Value<'a>; 2],
        has_literal: bool,
    ) -> Value<'a> {
        let unknown = || Value::Unknown(self.taint(sides[0]) | self.taint(sides[1]));
        let (left, right) = match sides {
            [Value::Test(test), Value::Number(zero)]
                if zero.constant() == Some(0) && matches!(predicate, Equal | Unequal) =>
            {
                return Value::Test(if predicate == Equal {
                    test.negated().into()
                } else {
                    test.clone()
                });
            }
            [Value::Pointer(a), Value::Pointer(b)] if a.object == b.object => {
                return self.compare(
                    predicate,
                    true,
                    64,
                    [
                        &Value::Number(a.offset.clone()),
                        &Value::Number(b.offset.clone()),
                    ],
                    false,
                );
            }
            // Only a kernel's argument can be null.
            [Value::Pointer(_), _] | [_, Value::Pointer(_)] => {
                return Value::Unknown(Taint {
                    varies: false,
                    ..self.taint(&unknown())
                });
            }
            [a, b] => (self.number(a, bits), self.number(b, bits)),
        };
        if left.is_exact() && right.is_exact() {
            let order = |a: i64, b: i64| {
                if is_signed {
                    a.cmp(&b)
                } else {
                    unsigned(a, bits).cmp(&unsigned(b, bits))
                }
            };
            return Value::Number(
                left.exact
                    .zip(&right.exact, |a, b| holds(predicate, order(a, b)).into())
                    .into(),
            );
        }
        // Past the type's largest signed value, a symbol and a constant are not written alike.
        let may_wrap = |number: &Number| {
            Some(self.range(number).high)
                .is_some_and(|high| !high.is_far() && high.value >> (bits.max(2) - 1) > 0)
        };
        if may_wrap(&left) || may_wrap(&right) {
            unknown()
        } else {
            Value::Test(Rc::new(Test {
                predicate,
                is_signed,
                left,
                right,
                has_literal,
            }))
        }
    }

    /// Work-items agree on `gid < 64 * n` in groups of 64, although each has its own `gid`.
    pub fn test_taint(&self, test: &Test) -> Taint {
        let (_, _, excess) = test.ordering();
        let (low, high) = self.exact_range(&excess.exact);
        let block = |value: i64| value.saturating_sub(1).div_euclid(excess.stride().max(1));
        let is_agreed = !matches!(test.predicate, Equal | Unequal) && block(low) == block(high);
        self.taint_of(&Number {
            exact: if is_agreed {
                Exact::Same(0)
            } else {
                excess.exact
            },
            terms: excess.terms,
        })
    }

    /// The state where the condition holds, unless it cannot. `guard` says where the branch is.
    pub fn given(
        mut self,
        condition: &Value<'a>,
        is_true: bool,
        guard: Guard,
        is_repeated: bool,
    ) -> Option<State<'a>> {
        let mut guard = Guard {
            taint: self.taint(condition),
            loosens_before: u64::MAX,
            ..guard
        };
        let test = match condition {
            Value::Number(number) if number.is_exact() => {
                return self.with_lanes(
                    &number.exact.map(|value| i64::from((value != 0) == is_true)),
                    guard,
                );
            }
            Value::Number(number) => Some(Test {
                predicate: Unequal,
                is_signed: true,
                left: number.clone(),
                right: 0.into(),
                has_literal: true,
            }),
            Value::Test(test) => Some(Test::clone(test)),
            _ => None,
        };
        if let Some(test) = test.map(|test| if is_true { test } else { test.negated() }) {
            let is_open = self
                .clone_ranges()
                .assume(&test.negated(), &mut guard.clone())
                .is_some();
            guard.doubt = self.doubt(&test, is_repeated);
            self.assume(&test, &mut guard)?;
            if !is_open {
                return Some(self);
            }
        }
        self.push_guard(guard);
        Some(self)
    }

    fn clone_ranges(&self) -> State<'a> {
        State {
            ranges: self.ranges.clone(),
            active: self.active.clone(),
            ..State::default()
        }
    }

    pub fn push_guard(&mut self, mut guard: Guard) {
        // A branch in a loop is met again before its paths meet.
        if let Some(at) = self
            .guards
            .iter()
            .position(|known| known.site == guard.site)
        {
            let earlier = self.guards.remove(at);
            guard.taint = guard.taint | earlier.taint;
            guard.counts_to_data |= earlier.counts_to_data;
            guard.doubt = if guard.doubt == Doubt::None {
                earlier.doubt
            } else {
                guard.doubt
            };
        }
        self.guards.push(guard);
    }

    /// Keeps the work-items for which `stays` is not 0.
    pub fn with_lanes(mut self, stays: &Exact, guard: Guard) -> Option<State<'a>> {
        match (self.exact_range(stays), stays) {
            ((_, 0), _) => return None,
            ((0, _), Exact::Lanes(stays)) => {
                self.active = Some(
                    stays
                        .iter()
                        .enumerate()
                        .map(|(lane, stays)| {
                            *stays != 0 && self.active.as_ref().is_none_or(|active| active[lane])
                        })
                        .collect(),
                );
                self.push_guard(Guard {
                    taint: Taint {
                        varies: true,
                        roots: LANES,
                    },
                    loosens_before: next_id(),
                    ..guard
                });
            }
            _ => {}
        }
        Some(self)
    }

    fn doubt(&self, test: &Test, is_repeated: bool) -> Doubt {
        let (known, input) = if test.left.is_exact() {
            (&test.left, &test.right)
        } else {
            (&test.right, &test.left)
        };
        let difference = test.left.plus(-1, &test.right);
        let (low, high) = self.exact_range(&difference.exact);
        if low != high
            && !difference
                .terms
                .iter()
                .any(|(_, symbol)| symbol.origin == Origin::GroupId)
        {
            return Doubt::Lanes;
        }
        let is_flag = test.has_literal
            && matches!(test.predicate, Equal | Unequal)
            && known.constant() == Some(0);
        let is_id = input
            .terms
            .iter()
            .all(|(_, symbol)| matches!(symbol.origin, Origin::GlobalId(_) | Origin::LocalId(_)));
        match self.range(input).high.is_reached {
            _ if is_flag => Doubt::None,
            // `i + done < length` sets a counter against inputs; `table[i] == key` has no counter in it.
            false
                if is_repeated
                    && !test.has_literal
                    && (known.is_exact() || difference.exact != Exact::Same(0)) =>
            {
                Doubt::Everything
            }
            _ if is_id || !known.is_exact() => Doubt::None,
            _ => Doubt::CallersMemory,
        }
    }

    /// Narrows symbols so that the test holds. `None` if it cannot.
    fn assume(&mut self, test: &Test, guard: &mut Guard) -> Option<()> {
        let (small, large, excess) = test.ordering();
        let (small_range, large_range) = (self.range(small), self.range(large));
        let is_modelled = match test.predicate {
            Equal => {
                self.active_values(&excess.exact)
                    .any(|value| value.checked_rem(excess.stride()).unwrap_or(value) == 0)
                    .then_some(())?;
                self.at_most_zero(&excess, true)?;
                self.at_most_zero(&excess.times(-1), true)?;
                excess.terms.len() == 1
            }
            Unequal => match self.range(&excess) {
                Range {
                    low:
                        Bound {
                            value: 0,
                            is_reached,
                        },
                    ..
                } => self
                    .at_most_zero(&excess.times(-1).shifted(1), is_reached)
                    .map(|()| true)?,
                Range {
                    high:
                        Bound {
                            value: 0,
                            is_reached,
                        },
                    ..
                } => self
                    .at_most_zero(&excess.shifted(1), is_reached)
                    .map(|()| true)?,
                // A hole in the middle of a range matters only for what is computed from it.
                range => excess.terms.len() == 1 && range.low.is_far(),
            },
            // As an unsigned number, whatever is negative is huge.
            _ if !test.is_signed && large_range.low.value < 0 => {
                if small_range.low.value >= 0 && !large_range.low.is_reached {
                    self.lose_reach(small);
                }
                !large_range.low.is_reached && small_range.low.value >= 0
            }
            _ => {
                if !test.is_signed {
                    self.at_most_zero(&small.times(-1), small_range.low.is_reached)?;
                }
                self.at_most_zero(&excess, true).map(|()| true)?
            }
        };
        if is_modelled && excess.terms.len() <= guard.narrowed.len() {
            guard
                .narrowed
                .iter_mut()
                .zip(&excess.terms)
                .for_each(|(id, (_, symbol))| *id = symbol.id);
            // What is computed later from a narrowed root has the narrowed range.
            if excess
                .terms
                .iter()
                .all(|(_, symbol)| symbol.origin != Origin::Derived)
            {
                guard.loosens_before = next_id();
            }
        }
        Some(())
    }

    /// An unknown limit lies above the number, so its own upper bound may never be reached.
    fn lose_reach(&mut self, number: &Number) {
        for (factor, symbol) in number
            .terms
            .iter()
            .filter(|(_, symbol)| symbol.origin != Origin::GroupId)
        {
            let mut range = self.narrowed_range(symbol);
            if *factor > 0 {
                &mut range.high
            } else {
                &mut range.low
            }
            .is_reached = false;
            self.ranges.insert(symbol.id, range);
        }
    }

    /// `is_shown`: the code states this limit, so a value at it is meant to occur.
    fn at_most_zero(&mut self, excess: &Number, is_shown: bool) -> Option<()> {
        (self.range(excess).low.value <= 0).then_some(())?;
        let narrowed = excess
            .terms
            .iter()
            .enumerate()
            .map(|(index, (factor, symbol))| {
                let mut rest = excess.clone();
                rest.terms.remove(index);
                let (room, shares_root) = (
                    self.range(&rest).low,
                    self.taint_of(&rest).roots & symbol.taint.roots != 0,
                );
                // With the sign folded in, the limit is always an upper one.
                let mut range = self.narrowed_range(symbol).scaled(factor.signum());
                let limit = if room.is_far() {
                    Range::ANY.high
                } else {
                    room.map(|room| (-room).div_euclid(factor.saturating_abs()))
                };
                if limit.value < range.high.value {
                    range.high = Bound {
                        is_reached: is_shown && limit.is_reached && !shares_root,
                        ..limit
                    };
                } else if !room.is_reached {
                    range.high.is_reached = false;
                }
                (symbol.id, range.scaled(factor.signum()))
            });
        for (id, range) in narrowed.collect::<Vec<_>>() {
            (range.low.value <= range.high.value).then_some(())?;
            self.ranges.insert(id, range);
        }
        Some(())
    }
}
