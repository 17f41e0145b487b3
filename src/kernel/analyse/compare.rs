//! Comparisons: decided where both sides are exact, and otherwise kept as a `Test`.

use std::rc::Rc;

use super::number::{Exact, Number, unsigned};
use super::state::{State, Value};
use super::symbol::Taint;
use crate::kernel::ir::{Comparison, Predicate};

/// A comparison whose outcome is not known.
#[derive(Clone, PartialEq)]
pub struct Test {
    pub predicate: Predicate,
    pub is_signed: bool,
    pub left: Number,
    pub right: Number,
    /// One side is a constant that is written in the source.
    pub has_literal: bool,
}

/// A test in one form for all predicates.
pub struct NormalForm<'t> {
    /// The side that the test wants to be the smaller; for `==` and `!=`, the left.
    pub small: &'t Number,
    pub large: &'t Number,
    /// At most 0 exactly when the test holds. For `==` and `!=`, it is the difference.
    pub excess: Number,
}

impl Test {
    /// What a branch on an integer asks.
    pub fn is_not_zero(number: &Number) -> Test {
        Test {
            predicate: Predicate::Unequal,
            is_signed: true,
            left: number.clone(),
            right: 0.into(),
            has_literal: true,
        }
    }

    pub fn negated(&self) -> Test {
        Test {
            predicate: self.predicate.negated(),
            ..self.clone()
        }
    }

    pub fn normal_form(&self) -> NormalForm<'_> {
        let (small, large) = match self.predicate {
            Predicate::Greater | Predicate::AtLeast => (&self.right, &self.left),
            _ => (&self.left, &self.right),
        };
        let mut excess = small.minus(large);
        if matches!(self.predicate, Predicate::Less | Predicate::Greater) {
            excess = excess.plus_constant(1);
        }
        NormalForm {
            small,
            large,
            excess,
        }
    }
}

impl<'a> State<'a> {
    /// `has_literal` is as in `Test`.
    pub fn compare(
        &self,
        comparison: Comparison,
        left: &Value<'a>,
        right: &Value<'a>,
        has_literal: bool,
    ) -> Value<'a> {
        let Comparison {
            predicate, bits, ..
        } = comparison;
        let outcome = match (left, right) {
            // C turns a truth value into an integer, and then compares that with 0.
            (Value::Test(test), _) if predicate.is_equality() && right.constant() == Some(0) => {
                return match predicate {
                    Predicate::Equal => Value::Test(Rc::new(test.negated())),
                    _ => left.clone(),
                };
            }
            (Value::Pointer(a), Value::Pointer(b)) if a.object == b.object => {
                let of_offsets = Comparison {
                    predicate,
                    is_signed: true,
                    bits: 64,
                };
                self.compare_numbers(of_offsets, a.offset.clone(), b.offset.clone(), false)
            }
            // Only a kernel's argument can be null, and it is so for all work-items.
            (Value::Pointer(_), _) | (_, Value::Pointer(_)) => {
                let roots = self.taint(left).roots | self.taint(right).roots;
                return Value::Unknown(Taint::uniform(roots));
            }
            _ => {
                let a = self.as_number(left, bits);
                let b = self.as_number(right, bits);
                self.compare_numbers(comparison, a, b, has_literal)
            }
        };
        outcome.unwrap_or_else(|| self.unknown_from([left, right]))
    }

    /// `None` if not even a `Test` can express the outcome.
    fn compare_numbers(
        &self,
        comparison: Comparison,
        left: Number,
        right: Number,
        has_literal: bool,
    ) -> Option<Value<'a>> {
        if left.is_exact() && right.is_exact() {
            let decide = |a, b| i64::from(holds(comparison, a, b));
            return Some(Value::Number(left.exact.zip(&right.exact, decide).into()));
        }
        if self.may_wrap(&left, comparison.bits) || self.may_wrap(&right, comparison.bits) {
            return None;
        }
        Some(Value::Test(Rc::new(Test {
            predicate: comparison.predicate,
            is_signed: comparison.is_signed,
            left,
            right,
            has_literal,
        })))
    }

    /// Whether the number can pass the largest signed value of this width. Beyond that, a constant
    /// is kept as negative and a symbol as positive, so the two cannot be compared.
    fn may_wrap(&self, number: &Number, bits: u32) -> bool {
        let high = self.range(number).high;
        let sign_bit = bits.max(2) - 1;
        !high.is_far() && high.value >> sign_bit > 0
    }

    /// Work-items agree on `gid < 64 * n` in groups of 64, although each has its own `gid`: the
    /// lanes all lie between the same two steps of the unknown part.
    pub fn test_taint(&self, test: &Test) -> Taint {
        let mut excess = test.normal_form().excess;
        let lanes = self.spread(&excess.exact);
        let stride = excess.stride().max(1);
        let step_of = |value: i64| value.saturating_sub(1).div_euclid(stride);
        if !test.predicate.is_equality() && step_of(lanes.least) == step_of(lanes.greatest) {
            excess.exact = Exact::Same(0);
        }
        self.number_taint(&excess)
    }
}

fn holds(comparison: Comparison, a: i64, b: i64) -> bool {
    let order = if comparison.is_signed {
        a.cmp(&b)
    } else {
        unsigned(a, comparison.bits).cmp(&unsigned(b, comparison.bits))
    };
    match comparison.predicate {
        Predicate::Equal => order.is_eq(),
        Predicate::Unequal => order.is_ne(),
        Predicate::Less => order.is_lt(),
        Predicate::AtMost => order.is_le(),
        Predicate::Greater => order.is_gt(),
        Predicate::AtLeast => order.is_ge(),
    }
}
