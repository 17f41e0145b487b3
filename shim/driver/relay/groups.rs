//! The size of a launch's work-groups: holds a given one to a device's limits, and chooses one
//! within them where the program leaves that to the driver.

use super::devices::Device;
use crate::calls::constants::*;
use crate::driver::refusal::{Stop, refused};
use crate::imitation::Ability;

pub fn ensure_allowed(device: &Device, global: &[usize], group: &[usize]) -> Result<(), Stop> {
    let items = (group.iter()).fold(1u64, |items, side| items.saturating_mul(*side as u64));
    if let Some(limit) = device.exceeded(CL_DEVICE_MAX_WORK_GROUP_SIZE, items) {
        let wish = format!("the launch asks for {items} work-items a group");
        return Err(device.refuses(CL_INVALID_WORK_GROUP_SIZE, &wish, limit));
    }
    for (dimension, (side, limit)) in group.iter().zip(&device.limits.item_sizes).enumerate() {
        if *side as u64 > *limit {
            let wish =
                format!("the launch asks for {side} work-items a group in dimension {dimension}");
            return Err(device.refuses(CL_INVALID_WORK_ITEM_SIZE, &wish, limit));
        }
    }
    let is_uneven = |(whole, side): &(&usize, &usize)| **side != 0 && *whole % *side != 0;
    if let Some((whole, side)) = global.iter().zip(group).find(is_uneven)
        && device.lacks(Ability::UnevenGroups)
    {
        let title = device.title();
        let reason = format!(
            "the launch asks for {whole} work-items in groups of {side}; {title} has no uneven groups"
        );
        return Err(refused(CL_INVALID_WORK_GROUP_SIZE, reason));
    }
    Ok(())
}

/// The largest groups that divide the launch and suit both devices. `None` where any choice of the
/// real driver's suits the reported device too.
pub fn choose(
    device: &Device,
    global: &[usize],
    real_group: Option<u64>,
    real_sides: &[usize],
) -> Option<[usize; 3]> {
    let real_group = real_group?;
    let real_side = |dimension: usize| {
        let side = real_sides.get(dimension);
        side.map_or(real_group, |side| real_group.min(*side as u64))
    };
    let group = device.limit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    let group = group.map_or(real_group, |limit| limit.stated.min(real_group));
    let side = |dimension: usize| {
        let reported = device.limits.item_sizes.get(dimension);
        reported.map_or(real_side(dimension), |side| real_side(dimension).min(*side))
    };
    let is_narrower = |dimension| side(dimension) < real_side(dimension);
    if group == real_group && !(0..global.len()).any(is_narrower) {
        return None;
    }
    let (mut chosen, mut left) = ([1; 3], group as usize);
    for (dimension, (whole, chosen)) in global.iter().zip(&mut chosen).enumerate() {
        let most = left.min(side(dimension) as usize).min(*whole);
        *chosen = (1..=most).rfind(|side| whole % side == 0).unwrap_or(1);
        left /= *chosen;
    }
    Some(chosen)
}
