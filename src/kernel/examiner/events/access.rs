//! The events for an access at a wrong address.

use super::{Report, callee_name};
use crate::kernel::builtins::Builtin;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{
    Access, Certainty, Direction, Event, Gap, IdFormula, LaunchEvent, Offsets, Part, Region,
    Residence, Role, Spread, StrayAccess, StrayPixel, Syntax, Transfer, Witness,
};
use crate::kernel::execute::address::{FAR_AWAY, ObjectId};
use crate::kernel::execute::incident::{Reach, Touch};
use crate::kernel::ir::{Callee, Operation};
use crate::kernel::slice::Excerpt;

/// The one offset that an incident shows. It answers only the question to which the incident is
/// the answer, since another fault of the same access has an incident of its own.
enum Seen {
    Outside(Region, i64),
    Alignment {
        offset: i64,
        /// The kernel looks at addresses, and the engine's are all aligned for any type.
        may_be_tested: bool,
    },
}

impl Offsets for Seen {
    fn outside(&self, asked: Region, _last: i64) -> Option<Witness> {
        let certainty = Certainty::Proved;
        match *self {
            Seen::Outside(region, offset) if region == asked => Some(Witness { offset, certainty }),
            _ => None,
        }
    }

    fn not_multiple_of(&self, align: i64) -> Option<i64> {
        match *self {
            Seen::Alignment { offset, .. } if offset % align != 0 => Some(offset),
            _ => None,
        }
    }

    fn may_be_tested_for(&self, align: i64) -> bool {
        match *self {
            Seen::Alignment {
                offset,
                may_be_tested,
            } => may_be_tested && offset % align == 0,
            Seen::Outside(..) => true,
        }
    }
}

impl Report<'_, '_, '_> {
    pub(super) fn outside_object(&mut self, touch: Touch, reach: Reach) -> Option<Diagnostic> {
        let spread = Spread {
            least: reach.least,
            greatest: (reach.greatest != FAR_AWAY).then_some(reach.greatest),
            is_witness_lost: touch.offset == FAR_AWAY,
            formula: self.formula_for(touch),
        };
        let seen = Seen::Outside(Region::Object, touch.offset);
        self.access(touch, 1, None, seen, Some(spread))
    }

    pub(super) fn outside_part(
        &mut self,
        touch: Touch,
        part: usize,
        offset: i64,
    ) -> Option<Diagnostic> {
        let part = self.context.plan.parts.get(part)?;
        let role = part.field.as_ref().map_or(Role::Row, |field| Role::Field {
            address_name: &field.address_name,
            offset_in_struct: field.offset_in_struct,
        });
        let size = part.size as i64;
        let seen = Seen::Outside(Region::Part, offset);
        self.access(touch, 1, Some(Part { size, role }), seen, None)
    }

    pub(super) fn misaligned(&mut self, touch: Touch, align: u64) -> Option<Diagnostic> {
        let seen = Seen::Alignment {
            offset: touch.offset,
            may_be_tested: self.context.plan.inspects_addresses,
        };
        self.access(touch, align as i64, None, seen, None)
    }

    pub(super) fn outside_image(
        &mut self,
        object: ObjectId,
        direction: Direction,
        coordinates: [i64; 3],
    ) -> Option<Diagnostic> {
        let object = &self.context.object(object)?;
        let Residence::Image { image, .. } = object.residence? else {
            return None;
        };
        let pixel = StrayPixel {
            function: callee_name(&self.slicer.excerpt(self.point))?,
            direction,
            object,
            image,
            coordinates,
        };
        let causes = self.causes(Some(direction));
        self.judge(&LaunchEvent::StrayPixel(pixel), causes)
    }

    pub(super) fn no_object(&mut self, direction: Direction, address: u64) -> Option<Diagnostic> {
        let argument = self.slicer.argument_behind(self.point, direction);
        let argument = argument.and_then(|it| self.context.object(ObjectId::of_argument(it)));
        let excerpt = self.slicer.excerpt(self.point);
        let access = StrayAccess {
            direction,
            address,
            function: callee_name(&excerpt).filter(|name| !name.starts_with("llvm.")),
            null_argument: argument
                .as_ref()
                .filter(|it| matches!(it.residence, Some(Residence::NullArgument(_)))),
        };
        let causes = self.causes(Some(direction));
        // An address that a device or the host has left in a buffer may well be right there.
        if let Some(buffer) = causes.data.first().cloned()
            && !access.is_null()
        {
            let gap = Gap::ForeignPointer { buffer: &buffer };
            return self.judge(&LaunchEvent::General(Event::NotFollowed(gap)), causes);
        }
        self.judge(&LaunchEvent::StrayAccess(access), causes)
    }

    /// How the offset follows from the ids, if it does and that agrees with what was seen.
    pub(super) fn formula_for(&mut self, touch: Touch) -> Option<IdFormula> {
        let size = touch.size as i64;
        let formula = self.slicer.offset_of(self.point, touch.direction, size);
        formula.filter(|formula| formula.value_for(self.item) == Some(touch.offset))
    }

    /// `align` is what a built-in takes for granted.
    fn access(
        &mut self,
        touch: Touch,
        align: i64,
        part: Option<Part>,
        seen: Seen,
        spread: Option<Spread>,
    ) -> Option<Diagnostic> {
        let excerpt = self.slicer.excerpt(self.point);
        let access = Access {
            transfer: transfer(&excerpt, touch, align),
            object: &self.context.object(touch.object)?,
            part,
            is_packed: self.slicer.is_in_packed_struct(self.point, touch.direction),
            offsets: &seen,
            spread,
        };
        let mut causes = self.causes(Some(touch.direction));
        causes.offset = self.formula_for(touch);
        self.judge(&LaunchEvent::General(Event::Access(access)), causes)
    }
}

fn transfer<'e>(excerpt: &'e Excerpt, touch: Touch, align: i64) -> Transfer<'e> {
    let (syntax, align) = match excerpt.operation() {
        Some(Operation::Load(memory) | Operation::Store { to: memory, .. }) => {
            (Syntax::Dereference(&memory.ty), memory.align)
        }
        Some(Operation::Call(call)) => (syntax_of_call(&call.callee), align),
        // A function begins by copying the structs that it takes.
        _ => (Syntax::AggregateCopy, align),
    };
    Transfer {
        direction: touch.direction,
        size: touch.size as i64,
        align,
        syntax,
    }
}

fn syntax_of_call<'a>(callee: &Callee<'a>) -> Syntax<'a> {
    let Callee::External(external) = callee else {
        return Syntax::AggregateCopy;
    };
    match external.builtin {
        Builtin::CopyOrFill => Syntax::AggregateCopy,
        Builtin::VectorAccess(_) => Syntax::VectorFunction(external.name),
        _ => Syntax::Builtin(external.name),
    }
}
