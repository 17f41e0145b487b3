//! Arithmetic across a group, and how unset bits pass through it.

use smallvec::SmallVec;

use super::lanes::Lanes;
use super::register::Column::{Each, Same};
use super::register::{Input, Register, Unset};
use super::simd::vectorised;
use super::word::{Word, low_bits};

/// A cheap formula is also run for the lanes between the active ones, if one in so many is active.
const DENSE_ENOUGH: usize = 6;

/// A function of some words, without effects. It must take any words without a panic, since it is
/// also run on what inactive lanes hold.
pub struct Computation {
    formula: Box<dyn Formula>,
    spread: Spread,
    /// The bits that the result has.
    width: u64,
}

/// Which bits of a result are unset if some of the inputs' are.
#[derive(Clone, Copy)]
pub enum Spread {
    /// All, as with any float.
    Everywhere,
    /// The lowest unset bit and all above it, as a carry runs.
    Upward,
    /// The same, unless a factor is surely 0.
    Product,
    /// Those bits, unless the other input surely has a 0 there.
    And,
    /// Those bits, unless the other input surely has a 1 there.
    Or,
    /// Those bits.
    InPlace,
    /// The formula only moves bits, so it moves the unset ones too.
    Moved,
    /// The same, where the last input says how: a shift's count or a selection's condition.
    Steered,
    /// All, unless the inputs surely differ somewhere.
    Equality,
}

/// A function of words, with a loop over a whole group.
trait Formula: Send + Sync {
    fn of(&self, words: &[u64]) -> u64;

    /// Writes the output's words. False if it has no loop of its own for these inputs and lanes.
    fn across(&self, _inputs: &[Input], _lanes: &Lanes, _output: &mut Register) -> bool {
        false
    }
}

struct Unary<F>(F);
struct Binary<F>(F);
struct Ternary<F>(F);
struct PerLane<F>(F);

impl Computation {
    /// This and the next two compile a loop for each closure, so they are for what is cheap and
    /// common.
    pub fn unary<A: Word, R: Word>(f: impl Fn(A) -> R + Send + Sync + 'static) -> Computation {
        Computation::new(Unary(move |a| f(A::from_word(a)).to_word()))
    }

    pub fn binary<A: Word, B: Word, R: Word>(
        f: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Computation {
        Computation::new(Binary(move |a, b| {
            f(A::from_word(a), B::from_word(b)).to_word()
        }))
    }

    pub fn ternary<A: Word, B: Word, C: Word, R: Word>(
        f: impl Fn(A, B, C) -> R + Send + Sync + 'static,
    ) -> Computation {
        Computation::new(Ternary(move |a, b, c| {
            f(A::from_word(a), B::from_word(b), C::from_word(c)).to_word()
        }))
    }

    /// Calls the closure once for each active lane, with any number of words.
    pub fn per_lane(f: impl Fn(&[u64]) -> u64 + Send + Sync + 'static) -> Computation {
        Computation::new(PerLane(f))
    }

    /// `(if_true, if_false, condition)`
    pub fn choice() -> Computation {
        let choose = |yes: u64, no: u64, condition: bool| if condition { yes } else { no };
        Computation::ternary(choose).spreading(Spread::Steered)
    }

    fn new(formula: impl Formula + 'static) -> Computation {
        Computation {
            formula: Box::new(formula),
            spread: Spread::Everywhere,
            width: u64::MAX,
        }
    }

    /// Without this, one unset bit makes the whole result unset.
    pub fn spreading(self, spread: Spread) -> Computation {
        Computation { spread, ..self }
    }

    /// Says that the result has so many bits, so that none above them counts as unset.
    pub fn within(self, bits: u32) -> Computation {
        let width = low_bits(bits);
        Computation { width, ..self }
    }

    pub fn of(&self, words: &[u64]) -> u64 {
        self.formula.of(words)
    }

    #[inline(always)]
    pub fn run(&self, inputs: &[Input], lanes: &Lanes, output: &mut Register) {
        if !self.formula.across(inputs, lanes, output) {
            self.run_for_each(inputs, lanes, output);
        }
        if inputs.iter().any(|input| input.unset.is_some()) {
            self.spread_unset(inputs, lanes, output);
        }
    }

    fn run_for_each(&self, inputs: &[Input], lanes: &Lanes, output: &mut Register) {
        let mut words: SmallVec<[u64; 4]> = SmallVec::from_elem(0, inputs.len());
        let words = &mut words[..];
        let mut of_lane = |lane| {
            for (word, input) in words.iter_mut().zip(inputs) {
                *word = input.get(lane);
            }
            self.of(words)
        };
        if inputs.iter().all(Input::is_shared) {
            return output.write_same(of_lane(lanes.first()));
        }
        let results = output.write_each(lanes.group_size());
        for lane in lanes.iter() {
            results[lane] = of_lane(lane);
        }
    }

    #[cold]
    fn spread_unset(&self, inputs: &[Input], lanes: &Lanes, output: &mut Register) {
        for lane in lanes.iter() {
            let unset = inputs.iter().map(|input| input.unset_at(lane));
            let Some(first) = unset.clone().find(|unset| unset.bits != 0) else {
                continue;
            };
            let words: SmallVec<[u64; 4]> = inputs.iter().map(|input| input.get(lane)).collect();
            let masks: SmallVec<[u64; 4]> = unset.map(|unset| unset.bits).collect();
            let bits = self.unset_bits(&words, masks) & self.width;
            output.mark_unset(lane, Unset { bits, ..first }, lanes.group_size());
        }
    }

    fn unset_bits(&self, words: &[u64], mut masks: SmallVec<[u64; 4]>) -> u64 {
        let any = masks.iter().fold(0, |any, mask| any | mask);
        let upward = any | any.wrapping_neg();
        let may_be_one = |input: usize| words[input] | masks[input];
        let may_be_zero = |input: usize| !words[input] | masks[input];
        match self.spread {
            Spread::Everywhere => u64::MAX,
            Spread::Upward => upward,
            Spread::Product if may_be_one(0) == 0 || may_be_one(1) == 0 => 0,
            Spread::Product => upward,
            Spread::And => any & may_be_one(0) & may_be_one(1),
            Spread::Or => any & may_be_zero(0) & may_be_zero(1),
            Spread::InPlace => any,
            Spread::Moved => self.of(&masks),
            Spread::Steered if masks.last() != Some(&0) => u64::MAX,
            Spread::Steered => {
                let last = masks.len() - 1;
                masks[last] = words[last];
                self.of(&masks)
            }
            Spread::Equality if (words[0] ^ words[1]) & !any != 0 => 0,
            Spread::Equality => u64::MAX,
        }
    }
}

impl<F: Fn(u64) -> u64 + Send + Sync> Formula for Unary<F> {
    fn of(&self, words: &[u64]) -> u64 {
        self.0(words[0])
    }

    fn across(&self, inputs: &[Input], lanes: &Lanes, output: &mut Register) -> bool {
        let f = &self.0;
        match inputs[0].column {
            Same(a) => share(output, f(a)),
            Each(a) => fill(output, lanes, [a], |[a]| f(a)),
        }
    }
}

impl<F: Fn(u64, u64) -> u64 + Send + Sync> Formula for Binary<F> {
    fn of(&self, words: &[u64]) -> u64 {
        self.0(words[0], words[1])
    }

    fn across(&self, inputs: &[Input], lanes: &Lanes, output: &mut Register) -> bool {
        let f = &self.0;
        match (inputs[0].column, inputs[1].column) {
            (Same(a), Same(b)) => share(output, f(a, b)),
            (Same(a), Each(b)) => fill(output, lanes, [b], move |[b]| f(a, b)),
            (Each(a), Same(b)) => fill(output, lanes, [a], move |[a]| f(a, b)),
            (Each(a), Each(b)) => fill(output, lanes, [a, b], |[a, b]| f(a, b)),
        }
    }
}

impl<F: Fn(u64, u64, u64) -> u64 + Send + Sync> Formula for Ternary<F> {
    fn of(&self, words: &[u64]) -> u64 {
        self.0(words[0], words[1], words[2])
    }

    fn across(&self, inputs: &[Input], lanes: &Lanes, out: &mut Register) -> bool {
        let f = &self.0;
        match (inputs[0].column, inputs[1].column, inputs[2].column) {
            (Same(a), Same(b), Same(c)) => share(out, f(a, b, c)),
            (Same(a), Same(b), Each(c)) => fill(out, lanes, [c], move |[c]| f(a, b, c)),
            (Same(a), Each(b), Same(c)) => fill(out, lanes, [b], move |[b]| f(a, b, c)),
            (Each(a), Same(b), Same(c)) => fill(out, lanes, [a], move |[a]| f(a, b, c)),
            (Same(a), Each(b), Each(c)) => fill(out, lanes, [b, c], move |[b, c]| f(a, b, c)),
            (Each(a), Same(b), Each(c)) => fill(out, lanes, [a, c], move |[a, c]| f(a, b, c)),
            (Each(a), Each(b), Same(c)) => fill(out, lanes, [a, b], move |[a, b]| f(a, b, c)),
            (Each(a), Each(b), Each(c)) => fill(out, lanes, [a, b, c], |[a, b, c]| f(a, b, c)),
        }
    }
}

impl<F: Fn(&[u64]) -> u64 + Send + Sync> Formula for PerLane<F> {
    fn of(&self, words: &[u64]) -> u64 {
        self.0(words)
    }
}

#[inline(always)]
fn share(output: &mut Register, word: u64) -> bool {
    output.write_same(word);
    true
}

/// False if too few of the lanes are active.
#[inline(always)]
fn fill<const N: usize>(
    output: &mut Register,
    lanes: &Lanes,
    columns: [&[u64]; N],
    f: impl Fn([u64; N]) -> u64,
) -> bool {
    let span = lanes.span();
    let is_dense = lanes.count() * DENSE_ENOUGH >= span.len();
    if is_dense {
        let results = &mut output.write_each(lanes.group_size())[span.clone()];
        fill_all(results, columns, span.start, f);
    }
    is_dense
}

vectorised! {
    /// The first result is that of the lane `first`.
    fn fill_all<const N: usize, F: Fn([u64; N]) -> u64>(
        results: &mut [u64],
        mut columns: [&[u64]; N],
        first: usize,
        f: F,
    ) {
        for column in &mut columns {
            *column = &column[first..][..results.len()];
        }
        for index in 0..results.len() {
            results[index] = f(std::array::from_fn(|input| columns[input][index]));
        }
    }
}
