//! An access that leaves its object, or the field or row that its pointer was made from.

mod guard;
mod local_index;
mod pixel;
mod remedies;
mod stray;

pub use pixel::judge_pixel;
pub use stray::judge_stray;

use remedies::Remedy;

use super::object_wording::{ObjectWords, range};
use super::scene::Scene;
use super::wording::{AccessWords, bytes, verb};
use crate::finding::{About, Severity};
use crate::kernel::build::SourceShape;
use crate::kernel::diagnostic::{Diagnostic, Values};
use crate::kernel::event::{
    Access, Certainty, Direction, MemoryObject, Region, Role, Syntax, Transfer, Witness,
};
use crate::kernel::ir::debug::Member;

pub const ABOUT: About = About {
    id: "out-of-bounds",
    summary: "A load or store leaves its buffer, its array, its row or its struct field.",
    details: "It is an error where constants, counted loops or work-item ids reach the place, and \
        a warning where a mask, a clamp or a guard on data allows it. Running from one field into \
        the next counts. Without a launch, an index that nothing in the code bounds is not \
        reported, nor is the size of a kernel's buffers known. In a launch, every access that is \
        executed is held to its buffer, sub-buffer, local argument or image as well, and one \
        through a null pointer counts too.",
};

/// Where an access leaves what it should stay in.
struct Overrun<'e> {
    /// That of the part that is left. `None` is the whole object.
    role: Option<Role<'e>>,
    /// The size of what is left.
    room: i64,
    witness: Witness,
}

pub fn judge(access: &Access, scene: &mut Scene) -> Option<Diagnostic> {
    let overrun = overrun_of_part(access).or_else(|| overrun_of_object(access))?;
    let Overrun { role, room, .. } = overrun;
    let Witness { offset, certainty } = overrun.witness;

    let words = AccessWords::new(access, scene);
    let member = declared_member(&overrun, scene);
    let object = &words.object.name;
    let place = match (&member, role) {
        (Some(Member { name, .. }), _) => format!("the field `{name}` of `{object}`"),
        (None, Some(Role::Field { .. })) => format!("a field of `{object}`"),
        (None, Some(Role::Row)) if is_struct(access.object, scene) => {
            format!("an array in `{object}`")
        }
        (None, Some(Role::Row)) => format!("a row of `{object}`"),
        (None, None) => format!("`{object}`"),
    };
    let (severity, runs) = match certainty {
        Certainty::Proved => (Severity::Error, "runs"),
        Certainty::Possible => (Severity::Warning, "can run"),
    };
    let is_lost = access.spread.is_some_and(|spread| spread.is_witness_lost);
    let side = if is_lost {
        "far outside the bounds"
    } else if offset < 0 {
        "before the start"
    } else {
        "past the end"
    };
    let action = words.action();
    let message = format!(
        "{action} {runs} {side} of {place}, which has {}",
        bytes(room)
    );

    let transfer = &access.transfer;
    let (label, remedy) = match (scene.occasion, access.spread) {
        (Some(occasion), Some(spread)) => (
            label_in_launch(transfer, (!is_lost).then_some(offset), room, &words.object),
            remedies::for_object(transfer, offset, spread, &words.object, occasion),
        ),
        (in_launch, _) => (
            label(transfer, offset, room),
            Remedy::from(advice(transfer, offset, room, in_launch.is_some())),
        ),
    };
    let local_index = scene
        .occasion
        .and_then(|occasion| local_index::remedy(transfer, &words.object, occasion));
    let mut diagnostic = scene.diagnostic(&ABOUT, severity, message).label(label);
    // A field says more than its struct, and a store does more harm than a load.
    let is_store = transfer.direction == Direction::Write;
    diagnostic.kinship.weight = 2 * u8::from(role.is_some()) + u8::from(is_store);
    if !is_store && role.is_none() {
        // The engine goes on with zeros in the place of what lies outside.
        diagnostic.kinship.spoils = vec![Values::all_of(object)];
    }
    if is_store && local_index.is_some() {
        // Only the first group has filled its local memory.
        diagnostic.kinship.spoils = vec![Values::unset_in_later_groups(object)];
    }
    let remedy = local_index.unwrap_or(remedy);
    if let Some(store) = scene.instruction_in_kernel()
        && is_store
        && remedy.leaves_places_apart
    {
        // Work-items past the end of one row land in the next, and the guard ends that too.
        let places = Values::stored_twice_by(object, store);
        diagnostic.kinship.spoils.push(places);
    }
    diagnostic.kinship.needed_size = remedy.needed_size;
    if let Some(cure) = &remedy.borrowed_cure {
        diagnostic = diagnostic.also_cured_by(cure);
    }
    for cure in remedy.cures {
        diagnostic = diagnostic.cured_by(cure, Vec::new());
    }
    if certainty == Certainty::Possible {
        diagnostic = diagnostic.left_open();
    }
    if let Some(Member { name, location }) = member {
        diagnostic = diagnostic.remark(Some(location), format!("`{name}` has {}", bytes(room)));
    }
    let mut diagnostic = words.conclude(diagnostic, remedy.advice);
    // Each end of an object needs a fix of its own, so a line that leaves both tells of both.
    if let Some(aside) = diagnostic.kinship.aside.as_mut().filter(|_| offset < 0) {
        aside.topic += " before the start";
    }
    Some(diagnostic)
}

fn overrun_of_part<'e>(access: &Access<'e>) -> Option<Overrun<'e>> {
    let part = access.part?;
    let last = part.size - access.transfer.size;
    Some(Overrun {
        role: Some(part.role),
        room: part.size,
        witness: access.offsets.outside(Region::Part, last)?,
    })
}

fn overrun_of_object<'e>(access: &Access<'e>) -> Option<Overrun<'e>> {
    let room = access.object.size?;
    let last = room - access.transfer.size;
    Some(Overrun {
        role: None,
        room,
        witness: access.offsets.outside(Region::Object, last)?,
    })
}

/// Clang does not name the first field of a struct that lies at a constant address.
fn is_struct(object: &MemoryObject, scene: &Scene) -> bool {
    let debug = &scene.module.debug;
    let ty = object.declaration.and_then(|it| debug.variable_type(it));
    ty.is_some_and(|ty| matches!(ty.shape, SourceShape::Struct(_)))
}

fn declared_member(overrun: &Overrun, scene: &Scene) -> Option<Member> {
    let Role::Field {
        address_name,
        offset_in_struct,
    } = overrun.role?
    else {
        return None;
    };
    let debug = &scene.module.debug;
    debug.member(address_name, offset_in_struct, overrun.room)
}

fn label(transfer: &Transfer, offset: i64, room: i64) -> String {
    let verb = verb(transfer.direction);
    let last_byte = offset + transfer.size - 1;
    format!("{verb} {} of {room}", range("byte", offset, last_byte))
}

/// `offset` is absent if it is too great to be known.
fn label_in_launch(
    transfer: &Transfer,
    offset: Option<i64>,
    room: i64,
    object: &ObjectWords,
) -> String {
    let verb = verb(transfer.direction);
    match offset {
        Some(offset) => format!("{verb} {} of {room}", object.span(offset, transfer.size)),
        None => format!("{verb} terabytes away from it"),
    }
}

/// In a launch, the offset in a part is only the first that was met, and later ones may need more.
fn advice(transfer: &Transfer, offset: i64, room: i64, is_in_launch: bool) -> String {
    if offset < 0 {
        return "keep the index at 0 or above".into();
    }
    let count = room / transfer.size.max(1);
    let enlarge = match is_in_launch {
        true => "or make it larger".into(),
        false => format!("or give it {} bytes", offset + transfer.size),
    };
    if count == 0 {
        return format!("use a type of at most {}, {enlarge}", bytes(room));
    }
    if let Syntax::VectorFunction(name) = transfer.syntax {
        return format!(
            "the offset of {name} counts whole vectors, of which {count} fit; {enlarge}"
        );
    }
    format!("{count} of this size fit, so keep the index below {count}, {enlarge}")
}

#[cfg(test)]
mod tests {
    use crate::kernel::rules::testing::printed;

    const FIELD_CLEARED_IN_HELPER: &str = "
        typedef struct { int head[4]; int length; } packet;
        void clear(int *words, int count) {
            for (int i = 0; i < count; i++) words[i] = 0;
        }
        __kernel void k(void) {
            packet p;
            clear(p.head, COUNT);
        }";

    const MASKED_INDEX: &str = "
        __kernel void k(__global int *io) {
            int table[16];
            io[0] = table[io[1] & MASK];
        }";

    #[test]
    fn a_counted_loop_that_runs_into_the_next_field_is_an_error() {
        let source = FIELD_CLEARED_IN_HELPER.replace("COUNT", "5");
        insta::assert_snapshot!(printed(&source, None), @r"
        error[out-of-bounds]: store of 4 bytes runs past the end of the field `head` of `p`, which has 16 bytes
         --> k.cl:3:5
          |
        1 | typedef struct { int head[4]; int length; } packet;
          | --------------------------------------------------- `head` has 16 bytes
        2 | void clear(int *words, int count) {
        3 |     for (int i = 0; i < count; i++) words[i] = 0;
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ writes bytes 16 to 19 of 16
        ...
        6 |     packet p;
          |     --------- `p` is declared here: 20 bytes, aligned to 4
          |
          = note: call chain: kernel k -> clear (called at k.cl:7)
          = help: 4 of this size fit, so keep the index below 4, or give it 20 bytes
        ");
    }

    #[test]
    fn a_mask_that_lets_data_go_too_far_is_a_warning() {
        let source = MASKED_INDEX.replace("MASK", "31");
        insta::assert_snapshot!(printed(&source, None), @r"
        warning[out-of-bounds]: load of 4 bytes can run past the end of `table`, which has 64 bytes
         --> k.cl:3:5
          |
        2 |     int table[16];
          |     -------------- `table` is declared here: 64 bytes, aligned to 4
        3 |     io[0] = table[io[1] & 31];
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^ reads bytes 124 to 127 of 64
          |
          = help: 16 of this size fit, so keep the index below 16, or give it 128 bytes
        ");
    }

    #[test]
    fn the_last_element_is_inside() {
        let to_the_end = FIELD_CLEARED_IN_HELPER.replace("COUNT", "4");
        assert_eq!(printed(&to_the_end, None), "");
        assert_eq!(printed(&MASKED_INDEX.replace("MASK", "15"), None), "");
    }
}
