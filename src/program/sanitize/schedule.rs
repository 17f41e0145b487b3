//! Which launches of one kernel are executed, and how much of each.
//!
//! The first launches of each shape are, and then ever fewer: however a program launches a kernel,
//! the work grows only with the logarithm of the number of launches. Nothing here asks a clock, so
//! the same launches give the same choice.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// For a kernel's first launch, for one that differs from all before it, and for a repeat.
const FIRST: Share = Share {
    steps: 96 << 20,
    work_items: 1 << 18,
};
const NOVEL: Share = Share {
    steps: 1 << 24,
    work_items: 1 << 17,
};
const REPEAT: Share = Share {
    steps: 1 << 22,
    work_items: 1 << 15,
};

/// A group is executed to its end, so a heavy kernel takes more than it is given. It may take so
/// many more each time that the number of its launches doubles.
const OVERDRAFT_STEPS: u64 = 1 << 28;
/// A kernel's first launch is often a test with one work-item. So the first so many shapes are
/// executed whatever they cost.
const SHAPES_AT_ANY_COST: u64 = 2;

/// Beyond so many, launches are no longer told apart, and each counts as new.
const MAX_REMEMBERED: usize = 1 << 12;

/// How much of a launch is executed. The limit that is met first ends the sample.
#[derive(Clone, Copy)]
pub struct Share {
    pub steps: u64,
    /// A cheap kernel's cost lies in fetching what its work-items read from the device.
    pub work_items: u64,
}

/// What is to be executed of one launch.
#[derive(Clone, Copy)]
pub struct Sample {
    pub share: Share,
    /// How many launches of the kernel came before it.
    pub turn: u64,
}

/// What tells the launches of one kernel apart.
#[derive(Clone, Copy)]
pub struct Likeness {
    /// A hash of the sizes of the launch and of its buffers.
    shape: u64,
    /// A hash of the shape and of the arguments that are passed by value.
    variant: u64,
}

/// The launches of one kernel so far.
#[derive(Default)]
pub struct Schedule {
    launches: u64,
    /// How often each shape has come, and each variant.
    shapes: HashMap<u64, u64>,
    variants: HashMap<u64, u64>,
    new_shapes: Thinning<16>,
    new_variants: Thinning<4>,
    repeats: Thinning<4>,
    steps_overdrawn: u64,
}

/// Takes the first `2 * N` of a series, and then `N` each time that its length doubles. `N` is a
/// power of two.
#[derive(Default)]
struct Thinning<const N: u64> {
    length: u64,
}

impl Likeness {
    pub fn new(sizes: impl Hash, values: impl Hash) -> Likeness {
        let mut hasher = DefaultHasher::new();
        sizes.hash(&mut hasher);
        let shape = hasher.finish();
        values.hash(&mut hasher);
        let variant = hasher.finish();
        Likeness { shape, variant }
    }
}

impl Schedule {
    /// Counts a launch, and gives its sample if it is to be executed.
    pub fn admit(&mut self, likeness: Likeness) -> Option<Sample> {
        let turn = self.launches;
        self.launches += 1;
        let of_this_shape = count(&mut self.shapes, likeness.shape);
        let of_this_variant = count(&mut self.variants, likeness.variant);
        let share = if turn == 0 {
            FIRST
        } else if of_this_shape == 1 {
            self.new_shapes.takes_next().then_some(NOVEL)?
        } else if of_this_variant == 1 {
            self.new_variants.takes_next().then_some(NOVEL)?
        } else {
            let is_due = of_this_variant.is_power_of_two() && self.repeats.takes_next();
            is_due.then_some(REPEAT)?
        };
        let overdraft = OVERDRAFT_STEPS * u64::from(self.launches.ilog2() + 1);
        let is_early_shape = of_this_shape == 1 && self.new_shapes.length < SHAPES_AT_ANY_COST;
        (is_early_shape || self.steps_overdrawn < overdraft).then_some(Sample { share, turn })
    }

    /// Notes what an executed launch took.
    pub fn charge(&mut self, steps_given: u64, steps_taken: u64) {
        let excess = steps_taken.saturating_sub(steps_given);
        self.steps_overdrawn = self.steps_overdrawn.saturating_add(excess);
    }
}

/// How often the key has come, with this time.
fn count(counts: &mut HashMap<u64, u64>, key: u64) -> u64 {
    if counts.len() == MAX_REMEMBERED && !counts.contains_key(&key) {
        return 1;
    }
    let count = counts.entry(key).or_default();
    *count += 1;
    *count
}

impl<const N: u64> Thinning<N> {
    fn takes_next(&mut self) -> bool {
        self.length += 1;
        let gap = 1 << (self.length / N).max(1).ilog2();
        self.length.is_multiple_of(gap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of so many launches are executed, counted from 1, if each takes so many steps.
    fn executed(launches: u64, steps: u64, likeness: impl Fn(u64) -> Likeness) -> Vec<u64> {
        let mut schedule = Schedule::default();
        let mut executed = Vec::new();
        for launch in 1..=launches {
            if let Some(given) = schedule.admit(likeness(launch)) {
                schedule.charge(given.share.steps, steps);
                executed.push(launch);
            }
        }
        executed
    }

    #[test]
    fn repeats_get_ever_rarer() {
        let alike = |_| Likeness::new(0, 0);
        assert_eq!(executed(100, 0, alike), [1, 2, 4, 8, 16, 32, 64]);
    }

    #[test]
    fn a_late_change_of_sizes_or_of_values_is_executed() {
        let resized = |launch| Likeness::new(launch == 1000, 0);
        assert_eq!(executed(1000, 0, resized).last(), Some(&1000));
        let changed = |launch| Likeness::new(0, launch == 1000);
        assert_eq!(executed(1000, 0, changed).last(), Some(&1000));
    }

    #[test]
    fn launches_that_all_differ_get_ever_rarer() {
        let series: [fn(u64) -> Likeness; 3] = [
            |launch| Likeness::new(launch, 0),
            |launch| Likeness::new(0, launch),
            |launch| Likeness::new(launch.div_ceil(2), 0),
        ];
        for likeness in series {
            let executed = executed(100_000, 0, likeness);
            assert_eq!(executed[..8], [1, 2, 3, 4, 5, 6, 7, 8]);
            assert!(executed.len() < 300, "{}", executed.len());
            assert!(executed[executed.len() - 1] > 50_000);
        }
    }

    #[test]
    fn a_heavy_kernel_is_executed_at_first_and_then_more_rarely() {
        let all_differ = |launch| Likeness::new(0, launch);
        let heavy = executed(200, 2 * OVERDRAFT_STEPS + NOVEL.steps, all_differ);
        assert_eq!(heavy, [1, 2, 8, 33, 129]);
    }

    #[test]
    fn a_heavy_self_test_does_not_use_up_the_turn_of_the_real_launch() {
        let resized = |launch: u64| Likeness::new(launch / 3, 0);
        assert_eq!(executed(100, 100 * OVERDRAFT_STEPS, resized), [1, 3]);
    }
}
