//! Hands out a launch's groups to the threads, within a budget.
//!
//! How many groups a budget buys must not depend on the number of cores or on their timing. So they
//! go out in waves, and each wave is sized by what all the earlier ones cost. Only the limit on
//! memory is reached sooner with more threads, since each holds its own private and local memory.

use std::sync::{Condvar, Mutex};

/// What an instruction costs before any work-item is served, as a number of work-items.
pub const OVERHEAD_OF_STEP: u64 = 16;

/// So that even the smallest sample can show a race between two groups.
const FIRST_WAVE: u64 = 2;
/// Neighbouring groups touch the same lines of memory, so a thread takes up to so many at a time.
const MAX_RUN: u64 = 32;
/// But only such a part of what it has done so far, so that all threads end at about the same time.
const RUNS_PER_THREAD: u64 = 16;

/// No more groups of a sample begin than are expected to fit into so much memory.
const SAMPLE_BYTES: u64 = 96 << 20;
/// A group that would take a sample beyond this is stopped.
const MAX_SAMPLE_BYTES: u64 = 176 << 20;
/// The same for a launch that is to be executed whole.
const MAX_WHOLE_BYTES: u64 = 4 << 30;

/// How much work a launch may take. A *step* is one plain instruction for one work-item, under a
/// nanosecond. An access to shared memory counts as several.
#[derive(Clone, Copy)]
pub struct Budget {
    /// No more groups begin than are expected to fit into these.
    pub steps: u64,
    /// A group that takes more is stopped.
    pub steps_per_group: u64,
}

/// How a group ended.
pub struct Ending {
    pub is_complete: bool,
    pub steps: u64,
    /// The memory that the launch then held.
    pub bytes_held: u64,
}

/// What the groups that have ended came to.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub ended: u64,
    pub completed: u64,
    pub steps: u64,
    bytes_held: u64,
}

pub struct Dispatcher<I> {
    budget: Budget,
    threads: u64,
    progress: Mutex<Progress<I>>,
    wave_has_ended: Condvar,
}

struct Progress<I> {
    groups: I,
    begun: u64,
    /// How many may have begun when the present wave is out.
    allowed: u64,
    is_over: bool,
    tally: Tally,
}

impl Budget {
    /// Every group, unless one seems endless.
    pub const WHOLE: Budget = Budget {
        steps: u64::MAX,
        steps_per_group: 1 << 32,
    };

    pub fn is_for_sample(self) -> bool {
        self.steps != Budget::WHOLE.steps
    }

    /// The most memory that the launch may hold.
    pub(super) fn max_bytes(self) -> u64 {
        if self.is_for_sample() {
            MAX_SAMPLE_BYTES
        } else {
            MAX_WHOLE_BYTES
        }
    }
}

impl<I: Iterator<Item = u64>> Dispatcher<I> {
    pub fn new(groups: I, budget: Budget, threads: usize) -> Dispatcher<I> {
        let progress = Progress {
            groups,
            begun: 0,
            allowed: if budget.is_for_sample() {
                FIRST_WAVE
            } else {
                u64::MAX
            },
            is_over: false,
            tally: Tally::default(),
        };
        Dispatcher {
            budget,
            threads: threads as u64,
            progress: Mutex::new(progress),
            wave_has_ended: Condvar::new(),
        }
    }

    /// Executes groups on this thread until none is left for it.
    pub fn serve(&self, mut execute: impl FnMut(u64) -> Ending) {
        // If this thread panics, the others must not wait for its group.
        let _leaving = Leaving(self);
        while let Some(run) = self.next_run() {
            let mut tally = Tally::default();
            for number in run {
                tally.add(execute(number).into());
                if tally.has_stopped_group() {
                    break;
                }
            }
            self.count(tally);
        }
    }

    /// No further group begins.
    fn stop(&self) {
        if let Ok(mut progress) = self.progress.lock() {
            progress.is_over = true;
        }
        self.wave_has_ended.notify_all();
    }

    pub fn into_tally(self) -> Tally {
        self.progress.into_inner().expect("no thread panics").tally
    }

    fn next_run(&self) -> Option<Vec<u64>> {
        let is_between_waves = |now: &mut Progress<I>| !now.is_over && now.begun == now.allowed;
        let progress = self.progress.lock().ok()?;
        let waited = self.wave_has_ended.wait_while(progress, is_between_waves);
        let mut progress = waited.ok().filter(|progress| !progress.is_over)?;
        let length = (progress.begun / (self.threads * RUNS_PER_THREAD)).clamp(1, MAX_RUN);
        let length = length.min(progress.allowed - progress.begun);
        let run: Vec<u64> = progress.groups.by_ref().take(length as usize).collect();
        progress.begun += run.len() as u64;
        (!run.is_empty()).then_some(run)
    }

    /// A group that could not go on ends the launch, since the others would most likely stop too.
    fn count(&self, of_run: Tally) {
        let mut progress = self.progress.lock().expect("no thread panics");
        progress.tally.add(of_run);
        let tally = progress.tally;
        if tally.ended == progress.allowed {
            let wave = tally.next_wave(self.budget);
            progress.allowed += wave;
            progress.is_over |= wave == 0;
            self.wave_has_ended.notify_all();
        }
        progress.is_over |= tally.has_stopped_group();
    }
}

impl From<Ending> for Tally {
    fn from(ending: Ending) -> Tally {
        Tally {
            ended: 1,
            completed: ending.is_complete.into(),
            steps: ending.steps,
            bytes_held: ending.bytes_held,
        }
    }
}

impl Tally {
    fn add(&mut self, more: Tally) {
        self.ended += more.ended;
        self.completed += more.completed;
        self.steps = self.steps.saturating_add(more.steps);
        self.bytes_held = self.bytes_held.max(more.bytes_held);
    }

    fn has_stopped_group(self) -> bool {
        self.completed < self.ended
    }

    /// As many groups as the rest of the budget buys, but no more than there have been.
    fn next_wave(self, budget: Budget) -> u64 {
        let affordable = |spent: u64, all: u64| {
            let cost = spent.div_ceil(self.ended).max(1);
            all.saturating_sub(spent) / cost
        };
        let by_steps = affordable(self.steps, budget.steps);
        let by_memory = affordable(self.bytes_held, SAMPLE_BYTES);
        by_steps.min(by_memory).min(self.ended)
    }
}

/// A thread leaves when no group is left to begin, which then holds for all.
struct Leaving<'d, I: Iterator<Item = u64>>(&'d Dispatcher<I>);

impl<I: Iterator<Item = u64>> Drop for Leaving<'_, I> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probe::side_by_side;

    /// Of 1000 groups, each of which costs 10 steps, and one of which may be stopped.
    fn completed(steps: u64, threads: usize, stopped: Option<u64>) -> u64 {
        let budget = Budget {
            steps,
            ..Budget::WHOLE
        };
        let dispatcher = Dispatcher::new(0..1000, budget, threads);
        let work = || {
            dispatcher.serve(|number| Ending {
                is_complete: Some(number) != stopped,
                steps: 10,
                bytes_held: 0,
            });
        };
        side_by_side(vec![work; threads]);
        dispatcher.into_tally().completed
    }

    #[test]
    fn a_budget_buys_the_same_groups_on_any_number_of_threads() {
        for threads in [1, 2, 16] {
            assert_eq!(completed(0, threads, None), 2);
            assert_eq!(completed(775, threads, None), 77);
            assert_eq!(completed(1 << 40, threads, None), 1000);
            assert_eq!(completed(u64::MAX, threads, None), 1000);
        }
    }

    #[test]
    fn the_groups_may_run_out_anywhere_in_a_wave() {
        for steps in (9_900..10_400).step_by(10) {
            assert_eq!(completed(steps, 2, None), (steps / 10).min(1000));
        }
    }

    #[test]
    fn a_sample_ends_before_it_outgrows_its_memory() {
        let budget = Budget {
            steps: 1 << 40,
            ..Budget::WHOLE
        };
        let dispatcher = Dispatcher::new(0..1000, budget, 1);
        dispatcher.serve(|number| Ending {
            is_complete: true,
            steps: 10,
            bytes_held: (number + 1) << 20,
        });
        assert_eq!(dispatcher.into_tally().completed, SAMPLE_BYTES >> 20);
    }

    #[test]
    fn a_group_that_is_stopped_ends_the_launch() {
        assert_eq!(completed(u64::MAX, 1, Some(5)), 5);
        assert!(completed(1 << 40, 16, Some(5)) <= 7);
    }
}
