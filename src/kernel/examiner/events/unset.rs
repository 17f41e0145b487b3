//! The event for the use of an unset value, with where it was read and what might have set it.

use super::Report;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{
    Direction, LaunchEvent, MemoryObject, Purpose, Residence, UnsetRead, UnsetUse,
};
use crate::kernel::execute::incident::Usage;
use crate::kernel::execute::register::Origin;
use crate::kernel::slice::{Point, Source};

impl Report<'_, '_, '_> {
    pub(super) fn unset_value(&mut self, origin: Origin, usage: Usage) -> Option<Diagnostic> {
        let context = self.context;
        let object = &context.object(origin.object)?;
        let target;
        let purpose = match usage {
            Usage::Branch => Purpose::Branch,
            Usage::Address => Purpose::Address,
            Usage::Stored(id) => {
                target = context.object(id)?;
                Purpose::StoredTo(&target)
            }
        };

        let trail = origin.read_at.map(|place| context.trail(place));
        let mut reads = match &trail {
            Some(trail) => Vec::from_iter(trail.point(self.slicer)),
            None => self.possible_reads(object),
        };
        reads.retain(|read| !self.slicer.is_load_to_set_elements(*read));
        let read_at = reads.first().copied();
        let read = read_at.map(|point| UnsetRead {
            node: self.slicer.excerpt(point).node(),
            stack: trail.as_ref().map_or(&[], |trail| &trail.stack),
            is_certain: reads.len() == 1,
        });

        let mut causes = self.causes(None);
        if let Some(read_at) = read_at {
            let address = self.slicer.influence_on_address(read_at, Direction::Read);
            causes.address = context.named(&address.inputs);
        }
        let writes = self.writes_to(object, read_at.unwrap_or(self.point));
        let usage = UnsetUse {
            origin: object,
            read,
            purpose,
            written_at: self.slicer.common_offset(&writes),
            setters: context.named(&self.slicer.influence_on_reaching(&writes).inputs),
        };
        self.judge(&LaunchEvent::UnsetUse(usage), causes)
    }

    /// The engine does not see the loads of a variable that lives in a register.
    fn possible_reads(&mut self, variable: &MemoryObject) -> Vec<Point> {
        let influence = self.slicer.influence_on_operands(self.point);
        let reads = variable
            .declaration
            .map(|it| influence.unassigned_reads(it));
        reads.unwrap_or_default()
    }

    /// A buffer is for the host to write, so the kernel's own writes to it explain nothing.
    fn writes_to(&mut self, object: &MemoryObject, near: Point) -> Vec<Point> {
        let address = match (object.residence, object.declaration) {
            (Some(Residence::LocalArgument(index)), _) => Some(Source::Argument(index)),
            (Some(Residence::Local | Residence::Private), Some(declaration)) => {
                self.slicer.variable(declaration, near)
            }
            _ => None,
        };
        address.map_or(Vec::new(), |address| self.slicer.writes_to(address))
    }
}
