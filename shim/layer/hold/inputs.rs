//! Finds out when all that a launch waits for has ended.

use std::time::{Duration, Instant};

use super::commands::Site;
use crate::border::Handle;
use crate::border::kinds::{Event, Queue};
use crate::calls::constants::CL_COMPLETE;
use crate::owned::Owned;

/// For so long a wait only yields, since a sleep takes longer than a small command.
const BUSY_TIME: Duration = Duration::from_micros(200);
pub const LONGEST_NAP: Duration = Duration::from_millis(1);

/// How far the commands before a launch have come.
#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Waiting,
    Complete,
    /// One has failed, so the launch will not run.
    Cancelled,
    /// The driver does not say, and gives this code.
    Unknown(i32),
}

/// The events that a launch still waits for.
pub struct Inputs {
    events: Vec<Owned<Event>>,
    error: Option<i32>,
    site: Site,
}

impl Inputs {
    /// Those that any command would have which came next on this queue.
    ///
    /// The command that stands in for the launch gets none of the launch's own events. If the
    /// driver then refused the launch, it would stay in the queue and hold it up.
    pub fn of(site: Site, queue: Handle<Queue>) -> Result<Inputs, i32> {
        let stand_in = if site.is_out_of_order {
            // The launch waits only for barriers. PoCL has a marker wait for all earlier commands,
            // whatever its list, and one of those may wait for the launch.
            site.idle_copy(queue)?
        } else {
            site.marker(queue)?
        };
        Ok(Inputs {
            events: vec![stand_in],
            error: None,
            site,
        })
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn add<'a>(&mut self, events: impl Iterator<Item = Handle<'a, Event>>) {
        for event in events {
            match self.site.retain(event) {
                Ok(event) => self.events.push(event),
                Err(code) => self.error = Some(code),
            }
        }
    }

    /// The program need not have flushed its queues yet.
    pub fn flush(&self) {
        self.events.iter().for_each(Owned::flush_its_queue);
    }

    fn look(&mut self) -> Progress {
        if let Some(code) = self.error {
            return Progress::Unknown(code);
        }
        while let Some(event) = self.events.last() {
            match event.status() {
                Ok(CL_COMPLETE) => self.events.pop(),
                Ok(..CL_COMPLETE) => return Progress::Cancelled,
                Ok(_) if self.has_any_failed() => return Progress::Cancelled,
                Ok(_) => return Progress::Waiting,
                Err(code) => return Progress::Unknown(code),
            };
        }
        Progress::Complete
    }

    fn has_any_failed(&self) -> bool {
        let mut statuses = self.events.iter().rev().skip(1).map(Owned::status);
        statuses.any(|status| status.is_ok_and(|status| status < CL_COMPLETE))
    }

    /// Looks once more when the time is up.
    pub fn wait(&mut self, patience: Duration) -> Progress {
        let ended = || Some(self.look()).filter(|progress| *progress != Progress::Waiting);
        poll(patience, ended).unwrap_or_else(|| self.look())
    }
}

/// Looks ever less often, until there is something or the time is up. A driver's own waits have
/// no limit, so the layer uses none.
pub fn poll<T>(patience: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    // Counted in naps, so that a time in which the process was stopped does not count.
    let mut slept = Duration::ZERO;
    while slept < patience {
        if let Some(found) = look() {
            return Some(found);
        }
        let waited = start.elapsed();
        if waited < BUSY_TIME {
            std::thread::yield_now();
        } else {
            let nap = LONGEST_NAP.min(waited / 8);
            std::thread::sleep(nap);
            slept += nap;
        }
    }
    None
}
