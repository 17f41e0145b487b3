use super::Fault;
use crate::finding::{About, Severity};
use crate::kernel::analyse::number::{Number, Origin};
use crate::kernel::analyse::state::Doubt;
use crate::kernel::analyse::{Access, Means};
use crate::kernel::ir::Module;
use crate::text::units::counted;

pub const ABOUT: About = About {
    id: "out-of-bounds",
    summary: "A load or store leaves its array, its row or its struct field.",
    details: "It is an error where constants, counted loops or work-item ids reach the place, and a warning where a mask, a \
        clamp or a guard on data allows it. Running from one field into the next counts. An index that nothing in the \
        code bounds is not reported, nor is the size of a kernel's buffers known.",
};

/// The offset that is out of `0..limit`, and how sure that is.
fn overrun(access: &Access, offset: &Number, limit: i64) -> Option<(i64, Severity)> {
    let range = access.state.range(offset);
    // Nothing shows that such a loop makes a second trip.
    let counts_to_data = access.state.guards.iter().any(|guard| guard.counts_to_data)
        && offset
            .terms
            .iter()
            .any(|(_, symbol)| symbol.origin == Origin::Counter);
    let is_always = !counts_to_data
        && ((range.low.value + access.size > limit && !range.low.is_far())
            || (range.high.value < 0 && !range.high.is_far()));
    let is_over = range.high.is_reached && range.high.value + access.size > limit;
    let worst = match (is_over, range.low.is_reached && range.low.value < 0) {
        (true, _) => range.high.value,
        (_, true) => range.low.value,
        _ if is_always => {
            if range.high.value < 0 {
                range.high.value
            } else {
                range.low.value
            }
        }
        _ => return None,
    };
    let has_lanes = access
        .state
        .taint_of(&Number::from(offset.exact.clone()))
        .varies;
    let is_doubted = access.state.guards.iter().any(|guard| match guard.doubt {
        Doubt::None => false,
        Doubt::CallersMemory => {
            access
                .object
                .owner
                .is_some_and(|owner| owner < guard.site.0)
                || (access.object.size.is_none() && guard.site.0 > 1)
        }
        Doubt::Lanes => has_lanes && !is_always && is_over,
        Doubt::Everything => true,
    });
    // Without a required size, a group may be too small for its ids to get that high.
    let is_sure = |origin| {
        (origin == Origin::Counter && !counts_to_data)
            || (!is_over && matches!(origin, Origin::LocalId(_) | Origin::GlobalId(_)))
    };
    let is_proved = is_always
        || offset
            .terms
            .iter()
            .all(|(_, symbol)| is_sure(symbol.origin));
    (!is_doubted).then_some((
        worst,
        if is_proved {
            Severity::Error
        } else {
            Severity::Warning
        },
    ))
}

pub fn judge(access: &Access, module: &Module) -> Option<Fault> {
    let pointer = access.pointer;
    let in_window = pointer.window.as_ref().and_then(|window| {
        Some((
            Some(window),
            window.size,
            overrun(access, &pointer.offset.plus(-1, &window.start), window.size)?,
        ))
    });
    let (window, limit, (offset, severity)) = in_window.or_else(|| {
        Some((
            None,
            access.object.size?,
            overrun(access, &pointer.offset, access.object.size?)?,
        ))
    })?;

    let object = access.object_name(module);
    let member = window
        .and_then(|window| window.field)
        .and_then(|(name, offset)| module.debug.member(name, offset, limit));
    let place = match (window, &member) {
        (_, Some((name, _))) => format!("the field `{name}` of `{object}`"),
        (Some(window), _) => format!(
            "a {} of `{object}`",
            if window.field.is_some() {
                "field"
            } else {
                "row"
            }
        ),
        (None, _) => format!("`{object}`"),
    };
    let (verb, side) = (
        if severity == Severity::Error {
            "runs"
        } else {
            "can run"
        },
        if offset < 0 {
            "before the start"
        } else {
            "past the end"
        },
    );
    let message = format!(
        "{} {verb} {side} of {place}, which has {}",
        access.describe(),
        counted(limit as usize, "byte")
    );
    let mut fault = Fault::new(
        &ABOUT,
        severity,
        message,
        format!(
            "{} bytes {offset} to {} of {limit}",
            if access.is_write { "writes" } else { "reads" },
            offset + access.size - 1
        ),
    );
    fault.related.extend(member.map(|(name, place)| {
        (
            place,
            format!("`{name}` has {}", counted(limit as usize, "byte")),
        )
    }));
    let advice = match (access.by, limit / access.size.max(1)) {
        _ if offset < 0 => "keep the index at 0 or above".into(),
        (_, 0) => format!(
            "use a type of at most {}, or give it {} bytes",
            counted(limit as usize, "byte"),
            offset + access.size
        ),
        (Means::Builtin(name), count) if name.starts_with('v') => format!(
            "the offset of {name} counts whole vectors, of which {count} fit; or give it {} bytes",
            offset + access.size
        ),
        (_, count) => format!(
            "{count} of this size fit, so keep the index below {count}, or give it {} bytes",
            offset + access.size
        ),
    };
    Some(access.annotate(fault.advise(advice), module))
}
