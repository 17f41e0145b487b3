//! Sorts incidents without the IR: which of them are worth a report, and which are worded alike.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use crate::kernel::event::is_near_null;
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident::{Fault, Incident, Obstacle, Usage};
use crate::kernel::execute::place::{Place, Places};
use crate::kernel::execute::plan::{Plan, Site};
use crate::kernel::launch::Launch;

use super::values::size_of_object;

/// Incidents with one key share their wording, whatever their launch and their chain of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    site: Site,
    kind: Discriminant<Fault>,
    object: Option<ObjectId>,
    detail: Detail,
    depends_on_local_size: bool,
}

/// What else changes the severity or the advice, or lets a comment allow it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Detail {
    None,
    NoObject {
        is_null: bool,
    },
    Misaligned {
        is_offset_right: bool,
    },
    Race {
        other: Site,
        is_same_value: bool,
        is_in_one_group: bool,
    },
    UnsetValue {
        read_at: Option<Site>,
    },
    Halted(Discriminant<Obstacle>),
}

impl Key {
    pub fn of(
        incident: &Incident,
        plan: &Plan,
        places: &Places,
        depends_on_local_size: bool,
    ) -> Key {
        let site_of = |place: Place| {
            let site = places.trail(plan, place).pop();
            site.expect("a trail ends with its place")
        };
        let (object, detail) = match &incident.fault {
            Fault::OutsideObject { touch, .. } | Fault::OutsidePart { touch, .. } => {
                (Some(touch.object), Detail::None)
            }
            Fault::OutsideImage { object, .. } => (Some(*object), Detail::None),
            Fault::Misaligned { touch, align } => {
                let is_offset_right = touch.offset % *align as i64 == 0;
                (Some(touch.object), Detail::Misaligned { is_offset_right })
            }
            Fault::Race {
                touch,
                earlier,
                is_same_value,
                ..
            } => {
                let detail = Detail::Race {
                    other: site_of(earlier.place),
                    is_same_value: *is_same_value,
                    is_in_one_group: earlier.item.group == incident.witness.group,
                };
                (Some(touch.object), detail)
            }
            Fault::UnsetValue { origin, .. } => {
                let read_at = origin.read_at.map(site_of);
                (Some(origin.object), Detail::UnsetValue { read_at })
            }
            Fault::Halted(obstacle) => (None, Detail::Halted(discriminant(obstacle))),
            Fault::NoObject { address, .. } => {
                let is_null = is_near_null(*address);
                (None, Detail::NoObject { is_null })
            }
            Fault::Divergence { .. } | Fault::Disagreement { .. } => (None, Detail::None),
        };
        Key {
            site: site_of(incident.place),
            kind: discriminant(&incident.fault),
            object,
            detail,
            depends_on_local_size,
        }
    }

    pub fn instruction(&self) -> Site {
        self.site
    }
}

/// Leaves out the incidents that only repeat another, or follow from it.
pub fn reportable<'i>(
    incidents: &'i [Incident],
    plan: &Plan,
    launch: &Launch,
) -> Vec<&'i Incident> {
    let (mut with_unset_address, mut outside_object) = (HashSet::new(), HashSet::new());
    for incident in incidents {
        match incident.fault {
            Fault::UnsetValue {
                usage: Usage::Address,
                ..
            } => with_unset_address.insert(incident.place),
            Fault::OutsideObject { touch, .. } => {
                outside_object.insert((incident.place, touch.object))
            }
            _ => false,
        };
    }
    let is_reportable = |incident: &&Incident| match incident.fault {
        // The engine made up the address.
        Fault::OutsideObject { .. }
        | Fault::OutsidePart { .. }
        | Fault::OutsideImage { .. }
        | Fault::NoObject { .. }
        | Fault::Misaligned { .. }
            if with_unset_address.contains(&incident.place) =>
        {
            false
        }
        Fault::OutsidePart { touch, part, .. } => {
            let size = size_of_object(touch.object, plan, launch);
            let is_whole = size.is_some_and(|size| plan.parts[part].size >= size);
            let is_repeat = is_whole && outside_object.contains(&(incident.place, touch.object));
            size.is_some() && !is_repeat
        }
        _ => true,
    };
    incidents.iter().filter(is_reportable).collect()
}
