//! What each side of a branch may assume: fewer lanes, narrower ranges, and a guard.

use super::address::AlignmentTest;
use super::compare::{NormalForm, Test};
use super::guard::{Branch, Doubt, Guard, MAX_NARROWED};
use super::merge::join;
use super::number::{Exact, Number, Term};
use super::range::{Bound, Range};
use super::state::{State, Value};
use super::symbol::{Origin, Taint, next_id};
use crate::kernel::ir::Predicate;
use crate::kernel::ir::debug::NO_NODE;

/// Stands for the branch that a `select` does not have. No call is this deep.
const SELECT: Branch = Branch {
    depth: usize::MAX,
    block: 0,
    meeting_point: None,
    node: NO_NODE,
};

/// An assumption contradicts what is known.
struct Impossible;

/// How well the narrowed ranges express an assumption.
#[derive(PartialEq)]
enum Fit {
    Faithful,
    /// They still hold values that the assumption rules out.
    Loose,
}

impl<'a> State<'a> {
    /// The state in which the condition has this outcome, or `None` if it cannot have. If it could
    /// also have the other, the guard is filled in and put in force. `is_repeating` is the frame's.
    pub fn given(
        mut self,
        condition: &Value<'a>,
        outcome: bool,
        mut guard: Guard,
        is_repeating: bool,
    ) -> Option<State<'a>> {
        guard.taint = self.taint(condition);
        let test = match condition {
            Value::Number(number) if number.is_exact() => {
                let stays = |value: i64| i64::from((value != 0) == outcome);
                return self.keeping_lanes(&number.exact.map(stays), guard);
            }
            Value::Number(number) => Test::is_not_zero(number),
            Value::Test(test) => Test::clone(test),
            Value::Pointer(_) | Value::Unknown(_) => {
                self.push_guard(guard);
                return Some(self);
            }
        };
        let opposite = test.negated();
        let (test, opposite) = if outcome {
            (test, opposite)
        } else {
            (opposite, test)
        };
        let is_open = self.allows(&opposite);
        guard.doubt = self.doubt(&test, is_repeating);
        guard.alignment = AlignmentTest::of(&test);
        let form = test.normal_form();
        if self.assume(&test, &form).ok()? == Fit::Faithful {
            note_narrowed(&mut guard, &form.excess);
        }
        if is_open {
            self.push_guard(guard);
        }
        Some(self)
    }

    /// `condition ? if_true : if_false`, as if it were a branch whose paths meet at once.
    pub fn select(
        &self,
        condition: &Value<'a>,
        if_true: &Value<'a>,
        if_false: &Value<'a>,
    ) -> Value<'a> {
        match condition.constant() {
            Some(0) => return if_false.clone(),
            Some(_) => return if_true.clone(),
            None => {}
        }
        let mut merged = None;
        for (outcome, value) in [(true, if_true), (false, if_false)] {
            let mut holding_value = State {
                guards: self.guards.clone(),
                ..self.ranges_and_lanes()
            };
            holding_value.set_result(value.clone());
            let guard = Guard::new(SELECT, outcome.into());
            if let Some(side) = holding_value.given(condition, outcome, guard, false) {
                join(&mut merged, side);
            }
        }
        merged.map_or_else(|| if_true.clone(), |state| state.result())
    }

    /// A cheap copy, to try an assumption on.
    fn ranges_and_lanes(&self) -> State<'a> {
        State {
            ranges: self.ranges.clone(),
            active: self.active.clone(),
            ..State::default()
        }
    }

    fn allows(&self, test: &Test) -> bool {
        let mut trial = self.ranges_and_lanes();
        trial.assume(test, &test.normal_form()).is_ok()
    }

    /// Keeps the lanes for which `stays` is 1 and not 0. `None` if there are none.
    fn keeping_lanes(mut self, stays: &Exact, guard: Guard) -> Option<State<'a>> {
        let spread = self.spread(stays);
        if spread.greatest == 0 {
            return None;
        }
        if let Exact::Lanes(stays) = stays
            && spread.least == 0
        {
            let is_kept = |lane: usize| stays[lane] != 0 && self.is_active(lane);
            self.active = Some((0..stays.len()).map(is_kept).collect());
            self.push_guard(Guard {
                taint: Taint::LANES,
                loosens_before: next_id(),
                ..guard
            });
        }
        Some(self)
    }

    /// What is not to be believed on the path where the test holds.
    fn doubt(&self, test: &Test, is_repeating: bool) -> Option<Doubt> {
        let difference = test.left.minus(&test.right);
        // `lid < n` may keep the high lanes out of every group. `gid < n` does so only in the last.
        let has_group_id = difference.origins().any(|origin| origin == Origin::GroupId);
        if self.spread(&difference.exact).varies() && !has_group_id {
            return Some(Doubt::Lanes);
        }

        let (limit, input) = if test.left.is_exact() {
            (&test.left, &test.right)
        } else {
            (&test.right, &test.left)
        };
        // A flag, as in `if (n)`, is there to be both set and clear.
        if test.has_literal && test.predicate.is_equality() && limit.constant() == Some(0) {
            return None;
        }
        // An unrolled loop's counter is a constant that is no literal. `i + done < length` sets one
        // against inputs, and `table[i] == key` has none in it.
        let has_counter = is_repeating
            && !test.has_literal
            && (limit.is_exact() || difference.exact != Exact::Same(0));
        if has_counter && !self.range(input).high.is_reached {
            return Some(Doubt::Everything);
        }
        if limit.is_exact() && !input.origins().all(Origin::is_work_item_id) {
            return Some(Doubt::CallersMemory);
        }
        None
    }

    /// Narrows ranges so that the test holds.
    fn assume(&mut self, test: &Test, form: &NormalForm) -> Result<Fit, Impossible> {
        match test.predicate {
            Predicate::Equal => self.assume_zero(&form.excess),
            Predicate::Unequal => self.assume_not_zero(&form.excess),
            _ if test.is_signed => {
                self.assume_at_most_zero(&form.excess, true)?;
                Ok(Fit::Faithful)
            }
            _ => self.assume_unsigned_order(form),
        }
    }

    fn assume_zero(&mut self, difference: &Number) -> Result<Fit, Impossible> {
        // `2 * i + 1` is never 0, whatever the range of `i`.
        let stride = difference.stride();
        let can_cancel = |value: i64| value.checked_rem(stride).unwrap_or(value) == 0;
        if !self.active_values(&difference.exact).any(can_cancel) {
            return Err(Impossible);
        }
        self.assume_at_most_zero(difference, true)?;
        self.assume_at_most_zero(&difference.times(-1), true)?;
        match difference.terms.len() {
            1 => Ok(Fit::Faithful),
            _ => Ok(Fit::Loose),
        }
    }

    /// A range can lose only one of its ends.
    fn assume_not_zero(&mut self, difference: &Number) -> Result<Fit, Impossible> {
        let Range { low, high } = self.range(difference);
        if low.value == 0 {
            self.assume_at_most_zero(&difference.times(-1).plus_constant(1), low.is_reached)?;
            return Ok(Fit::Faithful);
        }
        if high.value == 0 {
            self.assume_at_most_zero(&difference.plus_constant(1), high.is_reached)?;
            return Ok(Fit::Faithful);
        }
        // One missing value says nothing of the bounds of an input that has none.
        if difference.terms.len() == 1 && low.is_far() {
            return Ok(Fit::Faithful);
        }
        Ok(Fit::Loose)
    }

    /// As an unsigned number, whatever is negative is huge.
    fn assume_unsigned_order(&mut self, form: &NormalForm) -> Result<Fit, Impossible> {
        let least_small = self.range(form.small).low;
        let least_large = self.range(form.large).low;
        if least_large.value >= 0 {
            // So what is below a limit that is not huge is not negative.
            self.assume_at_most_zero(&form.small.times(-1), least_small.is_reached)?;
            self.assume_at_most_zero(&form.excess, true)?;
            return Ok(Fit::Faithful);
        }
        if least_small.value >= 0 && !least_large.is_reached {
            self.assume_unknown_limit(form.small);
            return Ok(Fit::Faithful);
        }
        Ok(Fit::Loose)
    }

    /// Some limit lies above the number, so its own upper bound may never be reached.
    fn assume_unknown_limit(&mut self, number: &Number) {
        for Term { factor, symbol } in &number.terms {
            if symbol.origin == Origin::GroupId {
                continue;
            }
            let mut range = self.narrowed_range(symbol);
            if *factor > 0 {
                range.high.is_reached = false;
            } else {
                range.low.is_reached = false;
            }
            self.ranges.insert(symbol.id, range);
        }
    }

    /// `is_stated`: the code states this limit, so a value at it is meant to occur.
    fn assume_at_most_zero(&mut self, excess: &Number, is_stated: bool) -> Result<(), Impossible> {
        if self.range(excess).low.value > 0 {
            return Err(Impossible);
        }
        // Each is worked out from the others' ranges as they were before.
        let ranges: Vec<Range> = (0..excess.terms.len())
            .map(|index| self.range_left_to_term(excess, index, is_stated))
            .collect();
        for (term, range) in excess.terms.iter().zip(ranges) {
            if range.low.value > range.high.value {
                return Err(Impossible);
            }
            self.ranges.insert(term.symbol.id, range);
        }
        Ok(())
    }

    /// The range of one term's symbol, if the sum is at most 0 and the rest is as low as it gets.
    fn range_left_to_term(&self, excess: &Number, index: usize, is_stated: bool) -> Range {
        let mut rest = excess.clone();
        let Term { factor, symbol } = rest.terms.remove(index);
        let least_rest = self.range(&rest).low;
        let limit = if least_rest.is_far() {
            Range::ANY.high
        } else {
            least_rest.map(|value| (-value).div_euclid(factor.saturating_abs()))
        };

        // With the factor's sign folded into the range, the limit is always an upper one.
        let sign = factor.signum();
        let mut range = self.narrowed_range(&symbol).scaled(sign);
        if limit.value < range.high.value {
            let is_related = self.number_taint(&rest).roots.overlap(symbol.taint.roots);
            range.high = Bound {
                value: limit.value,
                is_reached: is_stated && limit.is_reached && !is_related,
            };
        } else if !least_rest.is_reached {
            range.high.is_reached = false;
        }
        range.scaled(sign)
    }
}

/// Records that the ranges of the condition's own symbols take the guard into account.
fn note_narrowed(guard: &mut Guard, excess: &Number) {
    if excess.terms.len() > MAX_NARROWED {
        return;
    }
    for (entry, term) in guard.narrowed.iter_mut().zip(&excess.terms) {
        *entry = Some(term.symbol.id);
    }
    // If they are roots, so does the range of whatever is computed from them later.
    if excess.origins().all(|origin| origin != Origin::Derived) {
        guard.loosens_before = next_id();
    }
}
