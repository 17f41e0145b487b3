//! Joins what is known on two paths into what is known where they meet.

use std::rc::Rc;

use super::contents::Contents;
use super::guard::{Doubt, Guard};
use super::memory::{Cell, Cells};
use super::number::{Exact, Number, gcd};
use super::pointer::Pointer;
use super::state::{State, Value};
use super::symbol::Taint;

/// Adds a path to those that wait at one place. Returns how many things had to be compared.
pub fn join<'a>(waiting: &mut Option<State<'a>>, arriving: State<'a>) -> u64 {
    let Some(known) = waiting else {
        *waiting = Some(arriving);
        return 0;
    };
    known.merge(arriving)
}

impl<'a> State<'a> {
    /// Makes this the state after either path. Only what both paths know is kept.
    fn merge(&mut self, other: State<'a>) -> u64 {
        let common_guards = common_start(&self.guards, &other.guards);
        let mut work = (self.guards.len() + other.guards.len() - 2 * common_guards) as u64;

        let paths = Paths::new(self, &other);
        let slots = self
            .slots
            .intersection(&other.slots, &mut work, |a, b| paths.contents(a, b));
        let memory = self
            .memory
            .intersection(&other.memory, &mut work, |a, b| paths.cells(a, b));
        self.ranges = self
            .ranges
            .intersection(&other.ranges, &mut work, |a, b| a.hull(*b));
        self.slots = slots;
        self.memory = memory;

        for guard in &other.guards[common_guards..] {
            self.merge_guard(*guard);
        }
        self.fold_guards();
        self.ceilings.merge(&other.ceilings);
        self.active = lanes_of_either(self.active.as_deref(), other.active.as_deref());
        work
    }

    fn merge_guard(&mut self, theirs: Guard) {
        let mut guards = self.guards.iter_mut();
        match guards.find(|own| own.branch.is(theirs.branch)) {
            None => self.guards.push(theirs),
            Some(own) if *own == theirs => {}
            Some(own) => {
                own.arm = None;
                own.alignment = None;
                own.taint = own.taint | theirs.taint;
                own.loosens_before = own.loosens_before.max(theirs.loosens_before);
                own.earlier_trip_of = own.earlier_trip_of.min(theirs.earlier_trip_of);
            }
        }
    }

    fn doubts_everything(&self) -> bool {
        let mut guards = self.guards.iter();
        guards.any(|guard| guard.doubt == Some(Doubt::Everything))
    }
}

/// `None` is all lanes, as in `State::active`.
fn lanes_of_either(first: Option<&[bool]>, second: Option<&[bool]>) -> Option<Rc<[bool]>> {
    let pairs = first?.iter().zip(second?);
    let either: Rc<[bool]> = pairs.map(|(a, b)| *a || *b).collect();
    either.contains(&false).then_some(either)
}

/// How many guards two paths took together, before they parted.
fn common_start(first: &[Guard], second: &[Guard]) -> usize {
    first.iter().zip(second).take_while(|(a, b)| a == b).count()
}

/// The taint of the guards that the first state has and the second lacks.
fn taint_of_own_guards(own: &State, other: &State) -> Taint {
    let mut taint = Taint::NONE;
    let common = common_start(&own.guards, &other.guards);
    for guard in &own.guards[common..] {
        if !other.guards[common..].contains(guard) {
            taint = taint | guard.taint;
        }
    }
    taint
}

/// Two paths that meet.
struct Paths<'s, 'a> {
    first: &'s State<'a>,
    second: &'s State<'a>,
    /// What decided which path was taken. A value that differs between them depends on it.
    choice: Taint,
    /// If no lane can have taken both paths, those that took the first.
    lanes_of_first: Option<&'s [bool]>,
}

impl<'s, 'a> Paths<'s, 'a> {
    fn new(first: &'s State<'a>, second: &'s State<'a>) -> Paths<'s, 'a> {
        let mut lanes_of_first = None;
        if let (Some(own), Some(theirs)) = (&first.active, &second.active)
            && !own.iter().zip(theirs.iter()).any(|(a, b)| *a && *b)
        {
            lanes_of_first = Some(&own[..]);
        }
        Paths {
            first,
            second,
            choice: taint_of_own_guards(first, second) | taint_of_own_guards(second, first),
            lanes_of_first,
        }
    }

    fn contents(&self, a: &Contents<'a>, b: &Contents<'a>) -> Contents<'a> {
        if a.is_same(b) {
            return a.clone();
        }
        self.value(&a.value(), &b.value()).into()
    }

    fn cells(&self, a: &Rc<Cells<'a>>, b: &Rc<Cells<'a>>) -> Rc<Cells<'a>> {
        if Rc::ptr_eq(a, b) {
            return a.clone();
        }
        let known_to_both = a.iter().filter_map(|(offset, own)| {
            let size = own.size;
            let theirs = b.get(offset).filter(|theirs| theirs.size == size)?;
            let is_written = own.is_written || theirs.is_written;
            // Two paths that have each read an unknown have not made it differ.
            if !is_written && !own.contents.is_same(&theirs.contents) {
                return None;
            }
            let cell = Cell {
                size,
                contents: self.contents(&own.contents, &theirs.contents),
                is_written,
            };
            Some((*offset, cell))
        });
        Rc::new(known_to_both.collect())
    }

    fn value(&self, a: &Value<'a>, b: &Value<'a>) -> Value<'a> {
        match (a, b) {
            _ if a == b => a.clone(),
            (Value::Number(a), Value::Number(b)) => Value::Number(self.number(a, b)),
            (Value::Pointer(a), Value::Pointer(b)) if a.object == b.object => {
                self.pointer(a, b).into()
            }
            _ => Value::Unknown(self.first.taint(a) | self.second.taint(b) | self.choice),
        }
    }

    /// Two pointers into one object.
    fn pointer(&self, a: &Pointer<'a>, b: &Pointer<'a>) -> Pointer<'a> {
        let window = match (&a.window, &b.window) {
            (Some(a), Some(b)) if a.start == b.start && a.part.size == b.part.size => {
                Some(a.clone())
            }
            _ => None,
        };
        Pointer {
            object: a.object,
            offset: self.number(&a.offset, &b.offset),
            window,
            is_packed: a.is_packed || b.is_packed,
        }
    }

    fn number(&self, a: &Number, b: &Number) -> Number {
        if a == b {
            return a.clone();
        }
        // Each lane keeps the value of the path that it took.
        if let Some(took_first) = self.lanes_of_first
            && a.terms == b.terms
        {
            let of_lane = |lane: usize| {
                let number = if took_first[lane] { a } else { b };
                number.exact.at(lane)
            };
            return Number {
                exact: Exact::of_lanes((0..took_first.len()).map(of_lane)),
                terms: a.terms.clone(),
            };
        }
        self.either_number(a, b)
    }

    /// `base + stride * steps`, with a new symbol for the steps, so that alignment is not lost.
    fn either_number(&self, a: &Number, b: &Number) -> Number {
        let Paths { first, second, .. } = self;
        let mut range = first.range(a).hull(second.range(b));
        if first.doubts_everything() || second.doubts_everything() {
            range = range.unreached();
        }
        let base = first.spread(&a.exact).least;
        let mut stride = gcd(a.stride(), b.stride());
        let exact_values = first.active_values(&a.exact);
        for value in exact_values.chain(second.active_values(&b.exact)) {
            stride = gcd(stride, value.wrapping_sub(base));
        }
        let stride = stride.max(1);
        let steps = range.map(|value| value.saturating_sub(base).div_euclid(stride));
        let taint = first.number_taint(a) | second.number_taint(b) | self.choice;
        Number::from(base).plus_multiple(stride, &Number::derived(steps, taint))
    }
}
