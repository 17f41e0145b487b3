//! Local memory that is indexed by the global id, where the local id would fit.

use super::remedies::Remedy;
use crate::kernel::event::{Occasion, Residence, Transfer};
use crate::kernel::rules::launch_wording::listed;
use crate::kernel::rules::object_wording::ObjectWords;

/// It offers no larger size, since no size would give a group the elements of another.
pub fn remedy(transfer: &Transfer, object: &ObjectWords, occasion: &Occasion) -> Option<Remedy> {
    let (Residence::Local | Residence::LocalArgument(_)) = object.facts.residence? else {
        return None;
    };
    let (formula, grid, room) = (occasion.causes.offset?, &occasion.grid, object.facts.size?);
    if occasion.item.group == [0; 3] {
        return None;
    }
    let mut global_axes = Vec::new();
    // With local ids, the accesses would begin at these two offsets and between them.
    let (mut least, mut greatest) = (formula.constant, formula.constant);
    for axis in 0..3 {
        let (stride, group_size) = (formula.local[axis], grid.local[axis] as i64);
        let mut first_id = 0;
        if formula.group[axis] != 0 {
            if stride.checked_mul(group_size)? != formula.group[axis] {
                return None;
            }
            global_axes.push(axis);
            first_id = grid.offset[axis].try_into().ok()?;
        }
        let (shift, span) = (
            stride.checked_mul(first_id)?,
            stride.checked_mul(group_size - 1)?,
        );
        least = least.checked_sub(shift)?.checked_add(span.min(0))?;
        greatest = greatest.checked_sub(shift)?.checked_add(span.max(0))?;
    }
    if least < 0 || greatest > room - transfer.size {
        return None;
    }
    let ids = listed(
        global_axes
            .iter()
            .map(|axis| format!("`get_local_id({axis})`")),
    )?;
    let advice = format!(
        "each group has a `{}` of its own, and the index follows the global id: index it by {ids}",
        object.name
    );
    Some(Remedy {
        cures: vec![advice.clone()],
        ..Remedy::from(advice)
    })
}
