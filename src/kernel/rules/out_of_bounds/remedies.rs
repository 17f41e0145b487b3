//! What to do about an object that a launch was seen to leave. A cause is named only where the
//! numbers bear it out; how large the object would have to be can always be said.

use super::guard::{Limit, Sweep};
use crate::kernel::event::{IdFormula, NamedValue, Occasion, Residence, Spread, Syntax, Transfer};
use crate::kernel::rules::launch_wording::{assignment, extent, guard, id, id_name};
use crate::kernel::rules::object_wording::ObjectWords;
use crate::kernel::rules::wording::bytes;

/// The usual causes, the more telling first. Each gives its advice if it fits.
const CAUSES: [fn(&Shortfall) -> Option<String>; 10] = [
    packed_triples,
    missing_guard,
    sized_in_elements,
    stride_in_bytes,
    partial_last_vector,
    group_too_large,
    one_too_far,
    count_too_large,
    launch_too_large,
    type_too_large,
];

/// An index this near below 2^32 is taken for a small negative number.
const MAX_WRAPPED_DISTANCE: i64 = 1 << 20;

/// Accesses that run past the end of an object.
struct Shortfall<'s> {
    object: &'s ObjectWords<'s>,
    transfer: &'s Transfer<'s>,
    occasion: &'s Occasion<'s>,
    formula: Option<IdFormula>,
    /// The object's size.
    room: i64,
    /// Where the witness's access begins.
    offset: i64,
    /// Where the furthest begins.
    greatest: i64,
}

/// `offset` is the witness's.
pub fn for_object(
    transfer: &Transfer,
    offset: i64,
    spread: Spread,
    object: &ObjectWords,
    occasion: &Occasion,
) -> Vec<String> {
    let room = object.facts.size.unwrap_or(0);
    let mut advice = Vec::new();
    if spread.least < 0 {
        let least = spread.least.div_euclid(object.element_size());
        advice.push(format!("keep the index at 0 or above: it falls to {least}"));
    }
    let Some(greatest) = spread.greatest else {
        advice.push("see how the index is computed: no buffer is so large".into());
        return advice;
    };
    if greatest + transfer.size <= room {
        return advice;
    }
    let shortfall = Shortfall {
        object,
        transfer,
        occasion,
        formula: spread.formula,
        room,
        offset,
        greatest,
    };
    if let Some(wrapped) = wrapped_index(&shortfall) {
        advice.push(wrapped);
    } else if let Some(cause) = CAUSES.iter().find_map(|cause| cause(&shortfall)) {
        advice.extend([cause, format!("or {}", shortfall.enlargement())]);
    } else {
        advice.push(shortfall.plain_advice());
    }
    advice
}

impl<'s> Shortfall<'s> {
    /// The size with which every access that was seen would fit.
    fn needed(&self) -> i64 {
        self.greatest + self.transfer.size
    }

    /// "`out` holds 1000 floats"
    fn holds(&self) -> String {
        let amount = self.object.amount(self.room);
        format!("`{}` holds {amount}", self.object.name)
    }

    fn enlargement(&self) -> String {
        let each = self.object.element_size();
        let needed = (self.needed() + each - 1) / each * each;
        let (name, size) = (&self.object.name, self.object.bytes_and_amount(needed));
        match self.object.facts.residence {
            Some(Residence::LocalArgument(index)) => format!(
                "give `{name}` at least {size}: clSetKernelArg(kernel, {index}, {needed}, NULL)"
            ),
            _ => format!("give `{name}` at least {size}"),
        }
    }

    fn plain_advice(&self) -> String {
        let each = self.object.element_size();
        let (count, reached) = (self.room / each, (self.needed() - 1) / each);
        let enlargement = self.enlargement();
        if count == 0 {
            return enlargement;
        }
        format!("the index gets to {reached}: keep it below {count}, or {enlargement}")
    }

    fn sweep(&self) -> Option<Sweep<'s>> {
        Sweep::of(self.formula?, self.transfer.size, self.occasion)
    }

    /// The first argument that led to the access, and whose value passes the test.
    fn cause_with(&self, test: impl Fn(i64) -> bool) -> Option<(&'s NamedValue, i64)> {
        let causes = &self.occasion.causes;
        let all = causes.address.iter().chain(&causes.path);
        let mut integers = all.filter_map(|cause| Some((cause, cause.integer()?)));
        integers.find(|(_, value)| *value > 0 && test(*value))
    }

    fn is_argument(&self) -> bool {
        matches!(
            self.object.facts.residence,
            Some(Residence::Buffer { .. } | Residence::LocalArgument(_))
        )
    }
}

fn wrapped_index(case: &Shortfall) -> Option<String> {
    let index = case.greatest / case.object.element_size();
    let distance = (1 << 32) - index;
    let is_wrapped =
        (1..=MAX_WRAPPED_DISTANCE).contains(&distance) && case.room < case.greatest / 2;
    is_wrapped.then(|| {
        format!(
            "the index gets to {index}, which is -{distance} as a `uint`: test before subtracting, \
             since an unsigned number cannot fall below 0"
        )
    })
}

fn packed_triples(case: &Shortfall) -> Option<String> {
    let element = case.object.element.as_ref()?;
    let scalar = element.name.strip_suffix('3')?;
    let (count, packed) = (case.needed() / element.size, element.size / 4 * 3);
    (case.is_argument() && count * packed == case.room).then(|| {
        format!(
            "a `{}` takes {}, and `{}` has {count} times {packed}: if it is packed, make it a \
             pointer to `{scalar}`, and use vload3 and vstore3",
            element.name,
            bytes(element.size),
            case.object.name
        )
    })
}

fn missing_guard(case: &Shortfall) -> Option<String> {
    let occasion = case.occasion;
    let limits = case.sweep()?.limits_for(case.room)?;
    let spelt = |limit: &Limit| {
        let index = match (id_name(occasion, limit.axis), limit.shift) {
            (id, 0) => id,
            (id, shift) => format!("{id} + {shift}"),
        };
        (index, limit.bound.name.clone())
    };
    let guard = guard(occasion, &limits.iter().map(spelt).collect::<Vec<_>>());
    let (holds, grid) = (case.holds(), &occasion.grid);
    if let [Limit { bound, .. }] = limits[..]
        && occasion.causes.path.contains(bound)
    {
        let (name, item) = (&bound.name, id(occasion.item.global, grid));
        return Some(format!(
            "{holds}, and the test of `{name}` lets work-item {item} through: {guard}"
        ));
    }
    let items = extent(grid.global, grid);
    Some(format!(
        "{holds} and the launch has {items} work-items: {guard}"
    ))
}

fn sized_in_elements(case: &Shortfall) -> Option<String> {
    let element = case.object.element.as_ref()?;
    let is_short_by_its_type = case.room.checked_mul(element.size) == Some(case.needed());
    // With a factor of 2, a buffer that is simply half as long is as likely.
    (case.is_argument() && element.size > 2 && is_short_by_its_type).then(|| {
        format!(
            "`{}` has {}, and {} are used: was `* sizeof({})` left out of its size?",
            case.object.name,
            bytes(case.room),
            case.object.amount(case.needed()),
            element.name
        )
    })
}

/// The object is a whole number of rows of so many bytes, and each row was taken for so many
/// elements.
fn stride_in_bytes(case: &Shortfall) -> Option<String> {
    let each = case.object.element_size();
    let fits_as_bytes = |stride: i64| {
        let taken_for = stride.saturating_mul(each);
        let (row, in_row) = (case.greatest / taken_for, case.greatest % taken_for);
        stride % each == 0
            && in_row + case.transfer.size <= stride
            && (row + 1).checked_mul(stride) == Some(case.room)
    };
    let (cause, stride) = case.cause_with(fits_as_bytes)?;
    case.occasion.causes.address.contains(cause).then(|| {
        format!(
            "{} moves the pointer by {}, and `{}` has {} times {}: if `{}` counts bytes, divide it \
             by {each}",
            assignment(cause),
            case.object.amount(stride.saturating_mul(each)),
            case.object.name,
            case.room / stride,
            bytes(stride),
            cause.name
        )
    })
}

fn partial_last_vector(case: &Shortfall) -> Option<String> {
    let is_vector = match case.transfer.syntax {
        Syntax::Dereference(ty) => ty.is_vector(),
        Syntax::VectorFunction(_) => true,
        Syntax::AggregateCopy | Syntax::Builtin(_) => false,
    };
    let inside = case.room - case.offset;
    let is_last = case.offset > 0 && case.offset == case.greatest;
    (is_vector && is_last && inside > 0).then(|| {
        format!(
            "{}, so the last vector has only {} left: move those one at a time",
            case.holds(),
            case.object.amount(inside)
        )
    })
}

/// The object has a place for each local id, and too few.
fn group_too_large(case: &Shortfall) -> Option<String> {
    let formula = case.formula.filter(|formula| formula.group == [0; 3])?;
    let [stride, 0, 0] = formula.local else {
        return None;
    };
    let fitting = case.room.checked_div(stride)?;
    let group = case.occasion.grid.local[0];
    let has_own_places = (0..=stride.checked_sub(case.transfer.size)?).contains(&formula.constant);
    (has_own_places && fitting > 0).then(|| {
        format!(
            "{} and the local id gets to {}: launch it with a local size of at most {fitting}",
            case.holds(),
            group - 1
        )
    })
}

fn one_too_far(case: &Shortfall) -> Option<String> {
    let each = case.object.element_size();
    let (cause, _) = case.cause_with(|count| count.checked_mul(each) == Some(case.room))?;
    (case.greatest == case.room && case.transfer.size <= each).then(|| {
        format!(
            "{}, and the index gets to {} itself: keep it below `{}`",
            case.holds(),
            assignment(cause),
            cause.name
        )
    })
}

/// An argument counts the elements that are used, or their bytes.
fn count_too_large(case: &Shortfall) -> Option<String> {
    let mut units = [case.object.element_size(), 1].into_iter();
    units.find_map(|unit| {
        let (cause, _) = case.cause_with(|count| count.checked_mul(unit) == Some(case.needed()))?;
        Some(format!(
            "{}, and with {} the kernel uses {}: keep `{}` at {} or below",
            case.holds(),
            assignment(cause),
            case.object.amount(case.needed()),
            cause.name,
            case.room / unit
        ))
    })
}

/// Each work-item has its own element, and no argument says how many there are.
fn launch_too_large(case: &Shortfall) -> Option<String> {
    let sweep = case.sweep()?;
    let [axis] = sweep.axes()[..] else {
        return None;
    };
    let (stride, grid) = (sweep.strides[axis], &case.occasion.grid);
    let has_own_places = (0..=stride - case.transfer.size).contains(&sweep.start);
    let fitting = case.room / stride;
    (has_own_places && fitting > 0).then(|| {
        format!(
            "{} and the launch has {} work-items: pass the count, {fitting}, as an argument, and \
             keep `{}` below it",
            case.holds(),
            extent(grid.global, grid),
            id_name(case.occasion, axis)
        )
    })
}

fn type_too_large(case: &Shortfall) -> Option<String> {
    let is_too_large = !case.is_argument() && case.transfer.size > case.room;
    let is_typed = matches!(case.transfer.syntax, Syntax::Dereference(_));
    (is_too_large && is_typed).then(|| format!("use a type of at most {}", bytes(case.room)))
}
