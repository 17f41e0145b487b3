use super::Fault;
use crate::finding::{About, Severity};
use crate::kernel::analyse::number::{Origin, Symbol};
use crate::kernel::analyse::{Access, Means};
use crate::kernel::ir::Module;
use crate::kernel::ir::types::Shape;

pub const ABOUT: About = About {
    id: "misaligned-access",
    summary: "A pointer is used as a type whose alignment it lacks.",
    details: "Every OpenCL type must lie at a multiple of its size, vectors too. NVIDIA GPUs stop with error -9999 and CPUs \
        may crash. A wrong offset is an error. A right offset in an object that is not declared with that alignment, \
        such as a byte array, works only by luck and is a warning. vloadN and vstoreN need only an element's alignment.",
};

/// An offset that occurs and is no multiple of the alignment.
fn misfit(access: &Access) -> Option<i64> {
    let (offset, state, align) = (&access.pointer.offset, access.state, access.align);
    let odd: Vec<_> = offset
        .terms
        .iter()
        .filter(|(factor, _)| factor % align != 0)
        .collect();
    let first = |symbol: &Symbol| {
        Some(state.narrowed_range(symbol))
            .filter(|range| range.low.is_reached && range.high.value > range.low.value)
    };
    match odd[..] {
        [] => state
            .active_values(&offset.exact)
            .find(|value| value % align != 0),
        // An id or a counter takes one value after another, and two neighbours cannot both fit.
        [(factor, symbol)]
            if !matches!(
                symbol.origin,
                Origin::Input | Origin::Derived | Origin::LocalSize(_)
            ) && !state.is_loosened(symbol) =>
        {
            let start = state
                .exact_range(&offset.exact)
                .0
                .wrapping_add(factor.wrapping_mul(first(symbol)?.low.value));
            Some(if start % align != 0 {
                start
            } else {
                start.wrapping_add(*factor)
            })
        }
        _ => None,
    }
}

pub fn judge(access: &Access, module: &Module) -> Option<Fault> {
    let align = Some(access.align).filter(|align| *align > 1)?;
    let misfit = misfit(access);
    if misfit.is_none() && access.object.align >= align {
        return None;
    }
    let (what, object) = (access.describe(), access.object_name(module));
    let fault = match misfit {
        Some(offset) => Fault::new(
            &ABOUT,
            Severity::Error,
            format!("misaligned {what} in `{object}`"),
            format!("offset {offset} is not a multiple of {align}"),
        ),
        None => {
            let label = format!(
                "needs a multiple of {align}, and `{object}` is only sure to lie at a multiple of {}",
                access.object.align
            );
            Fault::new(
                &ABOUT,
                Severity::Warning,
                format!("{what} in `{object}` is aligned only by luck"),
                label,
            )
        }
    };
    let function = if access.is_write { "vstore" } else { "vload" };
    let other_way = match access.by {
        Means::Pointer(kind) if matches!(kind.shape, Shape::Vector(..)) => {
            format!(
                "use {function}{}, which needs only an element's alignment",
                kind.size / kind.element().size.max(1)
            )
        }
        _ => format!("move it as smaller elements, with {function}N and as_type()"),
    };
    let declared = if misfit.is_some() {
        format!("place it at a multiple of {align}")
    } else {
        format!("declare `{object}` with __attribute__((aligned({align})))")
    };
    Some(access.annotate(fault.advise(format!("{declared}, or {other_way}")), module))
}
