//! What to do about an object that a launch was seen to leave. A cause is named only where the
//! numbers bear it out; how large the object would have to be can always be said.

use super::guard::{Limit, Sweep};
use crate::kernel::event::{IdFormula, NamedValue, Occasion, Residence, Spread, Syntax, Transfer};
use crate::kernel::rules::launch_wording::{assignment, extent, guard, id, id_name};
use crate::kernel::rules::object_wording::ObjectWords;
use crate::kernel::rules::wording::bytes;
use crate::text::joined;

/// The usual causes, the more telling first. Each gives its advice if it fits.
const CAUSES: [fn(&Shortfall) -> Option<String>; 17] = [
    packed_triples,
    wrong_stride,
    missing_guard,
    sized_in_elements,
    other_layout,
    counted_from_parent,
    offset_in_elements,
    copy_too_long,
    global_offset,
    one_for_each_group,
    stride_in_bytes,
    partial_last_vector,
    group_too_large,
    count_too_large,
    index_beyond_count,
    launch_too_large,
    type_too_large,
];

/// An index this near below 2^32 is taken for a small negative number.
const MAX_WRAPPED_DISTANCE: i64 = 1 << 20;

/// What to do about one access.
#[derive(Default)]
pub struct Remedy {
    pub advice: Vec<String>,
    /// The changes that cure it, in words that another access with the same cure shares.
    pub cures: Vec<String>,
    /// A change that cures it too, should another access give grounds for it.
    pub borrowed_cure: Option<String>,
    /// Present if no cause is known, and only a size is asked for.
    pub needed_size: Option<i64>,
    /// It is a guard, under which no two work-items get to one place.
    pub leaves_places_apart: bool,
}

impl From<String> for Remedy {
    fn from(advice: String) -> Remedy {
        Remedy {
            advice: vec![advice],
            ..Remedy::default()
        }
    }
}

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
    /// Where the furthest begins, which is not before the start.
    greatest: i64,
}

/// `offset` is the witness's.
pub fn for_object(
    transfer: &Transfer,
    offset: i64,
    spread: Spread,
    object: &ObjectWords,
    occasion: &Occasion,
) -> Remedy {
    let room = object.facts.size.unwrap_or(0);
    let mut remedy = Remedy::default();
    let advice = &mut remedy.advice;
    if spread.least < 0 {
        let least = spread.least.div_euclid(object.element_size());
        advice.push(format!("keep the index at 0 or above: it falls to {least}"));
        if let Some(name) = occasion.causes.signed_bytes.first()
            && least >= i8::MIN.into()
        {
            advice.push(format!(
                "`{name}` holds `char`s, which are signed: was `uchar` meant?"
            ));
        }
    }
    let Some(greatest) = spread.greatest else {
        advice.push("see how the index is computed: no buffer is so large".into());
        return remedy;
    };
    // What begins before the start may also pass the end, but its index is the first thing to mend.
    if greatest < 0 || greatest + transfer.size <= room {
        return remedy;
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
        return remedy;
    }
    if let Some(choice) = last_needs_more(&shortfall) {
        advice.extend(choice);
        if spread.least >= 0 {
            remedy.cures.push(shortfall.enlargement());
        }
        return remedy;
    }
    match CAUSES.iter().find_map(|cause| cause(&shortfall)) {
        Some(cause) => advice.extend([cause, format!("or {}", shortfall.enlargement())]),
        None => {
            advice.push(shortfall.plain_advice());
            remedy.needed_size = Some(shortfall.needed());
        }
    }
    if spread.least >= 0 {
        let guard = shortfall
            .guard()
            .filter(|_| !occasion.kernel.needs_whole_groups);
        remedy.cures.extend(guard.map(|(_, guard)| guard));
        remedy.cures.push(shortfall.enlargement());
        let guarded = shortfall.sweep().zip(shortfall.guard());
        remedy.leaves_places_apart =
            guarded.is_some_and(|(sweep, (limits, _))| sweep.is_one_to_one(&limits));
        let in_bytes = format!("size `{}` in bytes", object.name);
        if sized_in_elements(&shortfall).is_some() {
            remedy.cures.push(in_bytes);
        } else if shortfall.needed() <= room.saturating_mul(object.element_size()) {
            remedy.borrowed_cure = Some(in_bytes);
        }
    }
    remedy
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

    /// The test of the global ids that would keep the access inside, and how to add it.
    fn guard(&self) -> Option<(Vec<Limit<'s>>, String)> {
        let limits = self.sweep()?.limits_for(self.room)?;
        let spelt: Vec<_> = limits.iter().map(|limit| self.spelt(limit)).collect();
        Some((limits, guard(self.occasion, &spelt)))
    }

    /// The index and the bound, as the source would have them.
    fn spelt(&self, limit: &Limit) -> (String, String) {
        let index = match (id_name(self.occasion, limit.axis), limit.shift) {
            (id, 0) => id,
            (id, shift) => format!("{id} + {shift}"),
        };
        (index, limit.bound.name.clone())
    }

    /// "x < w && y < h"
    fn condition(&self, limits: &[Limit]) -> String {
        let spelt = limits.iter().map(|limit| self.spelt(limit));
        joined(
            spelt.map(|(index, bound)| format!("{index} < {bound}")),
            " && ",
        )
    }

    /// Present if the index is the global id in one dimension, so that each work-item has its own
    /// element or vector: that dimension, and how many of them fit.
    fn own_places(&self) -> Option<(usize, u64)> {
        let sweep = self.sweep()?;
        let [axis] = sweep.axes()[..] else {
            return None;
        };
        let (stride, size) = (sweep.strides[axis], self.transfer.size);
        let is_dense = stride == size.max(self.object.element_size());
        let is_own = is_dense && (0..=stride - size).contains(&sweep.start);
        is_own.then_some((axis, (self.room / stride) as u64))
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

/// The guard is sound, and the last work-items reach for a neighbour. Nothing tells whether they
/// should, as with the offsets of rows, or should not, as with differences. A tighter guard would
/// silence both, so it comes second.
fn last_needs_more(case: &Shortfall) -> Option<[String; 2]> {
    let (limits, _) = case.guard()?;
    let limit = limits.iter().find(|limit| limit.shift > 0)?;
    let ((index, bound), shift) = (case.spelt(limit), limit.shift);
    Some([
        format!(
            "{}, and the index `{index}` needs `{bound} + {shift}`: {}",
            case.holds(),
            case.enlargement()
        ),
        format!(
            "or, if the last work-items have no such element to use, make the access only where \
             `{}`",
            case.condition(&limits)
        ),
    ])
}

/// Two guards span just as many elements as the object has, and a row has the other one's length.
fn wrong_stride(case: &Shortfall) -> Option<String> {
    let sweep = case.sweep().filter(|sweep| sweep.start == 0)?;
    let mut axes = sweep.axes();
    axes.sort_by_key(|axis| sweep.strides[*axis]);
    let [inner, outer] = axes[..] else {
        return None;
    };
    let [columns, rows] = [inner, outer].map(|axis| sweep.tested_bounds(axis).next());
    let (columns, rows, unit) = (columns?, rows?, sweep.strides[inner]);
    let (row_bytes, count) = (columns.integer()?.checked_mul(unit)?, rows.integer()?);
    let is_mixed_up = row_bytes.checked_mul(count)? == case.room
        && sweep.strides[outer] != row_bytes
        && sweep.strides[outer] == count.checked_mul(unit)?;
    let [inner, outer] = [inner, outer].map(|axis| id_name(case.occasion, axis));
    let (holds, columns, rows) = (case.holds(), &columns.name, &rows.name);
    is_mixed_up.then(|| {
        format!(
            "{holds}, and `{outer}` is both tested against `{rows}` and multiplied by it: was \
             `{outer} * {columns} + {inner}` meant, or `{inner} * {rows} + {outer}`?"
        )
    })
}

fn missing_guard(case: &Shortfall) -> Option<String> {
    let (occasion, sweep) = (case.occasion, case.sweep()?);
    let (limits, guard) = case.guard()?;
    let (holds, grid) = (case.holds(), &occasion.grid);
    if limits.iter().all(|limit| sweep.is_tested(limit)) {
        return Some(format!(
            "{holds}, and the guard lets work-item {} through: let it pass only those with `{}`",
            id(occasion.item.global, grid),
            case.condition(&limits)
        ));
    }
    let items = extent(grid.global, grid);
    let mut advice = format!("{holds} and the launch has {items} work-items: {guard}");
    for limit in &limits {
        if let Some(rival) = sweep.rival_of(limit, &limits) {
            let (rival, chosen) = (&rival.name, &limit.bound.name);
            advice += &format!(" (`{rival}` has the same value as `{chosen}`, and may be meant)");
        }
    }
    Some(advice)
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

/// The buffer is no whole number of elements, but holds as many as are used of a smaller size.
fn other_layout(case: &Shortfall) -> Option<String> {
    let element = case.object.element.as_ref()?;
    let count = case.greatest / element.size + 1;
    let on_host = case.room / count;
    let is_smaller = count > 1 && case.room % count == 0 && on_host > element.size / 2;
    (case.is_argument() && case.room % element.size != 0 && is_smaller).then(|| {
        format!(
            "a `{}` takes {} in the kernel, and `{}` has {count} times {on_host}: see that the \
             host's type has the same fields and padding",
            element.name,
            bytes(element.size),
            case.object.name
        )
    })
}

/// The accesses would just fill the sub-buffer, were they not moved by its origin.
fn counted_from_parent(case: &Shortfall) -> Option<String> {
    let Residence::Buffer { view, .. } = case.object.facts.residence? else {
        return None;
    };
    let origin = view.origin as i64;
    (case.offset >= origin && case.needed() - origin == case.room).then(|| {
        format!(
            "`{}` already begins at byte {origin} of its parent: count the index from the start \
             of the sub-buffer",
            case.object.name
        )
    })
}

/// The accesses would just fill the object, if the offset of `vloadN` counted elements.
fn offset_in_elements(case: &Shortfall) -> Option<String> {
    let Syntax::VectorFunction(name) = case.transfer.syntax else {
        return None;
    };
    let size = case.transfer.size;
    let length = size / case.object.element_size();
    (length > 1 && case.greatest == (case.room - size).checked_mul(length)?).then(|| {
        format!(
            "the offset of {name} counts whole vectors, and not elements: divide it by {length}"
        )
    })
}

fn copy_too_long(case: &Shortfall) -> Option<String> {
    if !case.transfer.syntax.is_group_copy() {
        return None;
    }
    let size = case.transfer.size;
    if size > 1 && case.room.checked_mul(size) == Some(case.needed()) {
        return Some(format!(
            "{}, and the copy is of {}: its length counts elements, and not bytes",
            case.holds(),
            case.room
        ));
    }
    Some(format!(
        "{}, and the copy gets to element {}: let it begin earlier, or copy fewer",
        case.holds(),
        case.greatest / case.object.element_size()
    ))
}

/// There is a place for each work-item, but the ids do not begin at 0.
fn global_offset(case: &Shortfall) -> Option<String> {
    let (axis, fitting) = case.own_places()?;
    let grid = &case.occasion.grid;
    (fitting == grid.global[axis]).then(|| {
        format!(
            "{}, one for each work-item, but the global ids begin at {}: subtract \
             `get_global_offset({axis})`",
            case.holds(),
            grid.offset[axis]
        )
    })
}

fn one_for_each_group(case: &Shortfall) -> Option<String> {
    let (axis, fitting) = case.own_places()?;
    let grid = &case.occasion.grid;
    // If more than one of a group came here, they would then share a place.
    let last_id = case.greatest / case.sweep()?.strides[axis];
    let is_first_of_group = (last_id as u64).is_multiple_of(grid.local[axis]);
    (fitting == grid.groups_along()[axis] && is_first_of_group).then(|| {
        format!(
            "{}, one for each group, and the index is the global id: was `get_group_id({axis})` \
             meant?",
            case.holds()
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

/// An argument gives the object's length, and nothing holds the index to it.
fn index_beyond_count(case: &Shortfall) -> Option<String> {
    let each = case.object.element_size();
    let (cause, count) = case.cause_with(|count| count.checked_mul(each) == Some(case.room))?;
    // Too many arguments are 1 for that to mean anything.
    (count > 1 && case.transfer.size <= each).then(|| {
        format!(
            "{}, and with {} the index gets to {}: keep it below `{}`",
            case.holds(),
            assignment(cause),
            case.greatest / each,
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
    let (axis, fitting) = case.own_places()?;
    let grid = &case.occasion.grid;
    (fitting > 0).then(|| {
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
