//! Hands over a running program's records, and at its end says which are missing.
//!
//! A thread empties the channel into the backlog and does nothing else, so the program does not
//! wait for whatever the caller does with the records.

use std::iter::Peekable;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Context, Result};

use super::backlog::{self, Intake, Outlet, Stored};
use super::batch::{Batch, Records};
use super::place::Place;
use crate::program::process::{Innermost, Running};
use crate::record::channel::{Channel, Losses, Receiver};
use crate::record::now;

/// How long the channel is left alone while calls come, and at most while none do. Its bell ends
/// either pause.
const BUSY_PAUSE: Duration = Duration::from_millis(2);
const IDLE_PAUSE: Duration = Duration::from_millis(32);

/// What a trace is known to lack.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Gaps {
    /// The channel had no room for these.
    pub lost: Losses,
    /// The program wrote over the channel's memory.
    pub is_damaged: bool,
    /// Loaders whose calls went past the layer.
    pub refused_loaders: u64,
    /// A process with the layer in it was still running when the program ended.
    pub is_outlived: bool,
}

impl Gaps {
    pub fn is_empty(&self) -> bool {
        *self == Gaps::default()
    }

    /// Whether a call may be missing between those that have arrived.
    pub fn are_among_records(&self) -> bool {
        self.lost != Losses::default() || self.is_damaged || self.refused_loaders > 0
    }
}

/// What a watched program has done since it was last asked.
pub enum News<'a> {
    /// `gaps` has every loss that came before any of these.
    Records { records: Records<'a>, gaps: Gaps },
    /// All of its records have been handed over.
    Ended { statuses: Statuses, gaps: Gaps },
}

/// How a run ended. The two differ only where another clscope command has started the program.
#[derive(Clone, Copy)]
pub struct Statuses {
    /// The one to judge.
    pub of_program: ExitStatus,
    /// The one to pass on.
    pub of_command: ExitStatus,
    /// It is false if that command stopped at an error before it had started the program.
    pub was_started: bool,
}

impl Statuses {
    pub(super) fn new(of_command: ExitStatus, program: &Innermost) -> Statuses {
        Statuses {
            of_program: program.status.unwrap_or(of_command),
            of_command,
            was_started: program.was_started,
        }
    }
}

/// From the thread that empties the channel.
enum Delivery {
    Records(Stored, Losses),
    Ended(Result<ExitStatus>, LastLook),
}

/// The channel as it was when the program had ended.
struct LastLook {
    time: u64,
    lost: Losses,
    tickets_drawn: u64,
}

/// A running program with the layer in it.
pub struct WatchedProgram {
    /// The id of the process that clscope has started.
    pub child: u32,
    /// The id of the program's first process, which is another if that child is a clscope too. It
    /// is known once `News::Ended` has come.
    pub process: u32,
    /// On the records' clock, and known as late.
    pub ended_at: u64,
    child_started_at: u64,
    place: Place,
    deliveries: Peekable<mpsc::IntoIter<Delivery>>,
    outlet: Outlet,
    batch: Batch,
    gaps: Gaps,
}

impl WatchedProgram {
    /// `start` is called last, so that nothing can fail once the program runs.
    pub(super) fn start(
        place: Place,
        start: impl FnOnce() -> Result<Running>,
    ) -> Result<WatchedProgram> {
        let (intake, outlet) = backlog::open(&place.folder)?;
        let started_at = now();
        let program = start()?;
        let process = program.id();
        let (ending_sender, ending) = mpsc::channel();
        let channel = place.channel;
        std::thread::spawn(move || {
            // This fails only if clscope is about to end with an error.
            let _ = ending_sender.send(program.wait());
            channel.bell().ring();
        });
        let (sender, deliveries) = mpsc::channel();
        std::thread::spawn(move || drain(channel, intake, &ending, &sender));
        Ok(WatchedProgram {
            child: process,
            process,
            ended_at: started_at,
            child_started_at: started_at,
            place,
            deliveries: deliveries.into_iter().peekable(),
            outlet,
            batch: Batch::default(),
            gaps: Gaps::default(),
        })
    }

    /// Gives the time at which the program started, on the records' clock. It waits for the first
    /// news, since another command may have work to do before it starts the program.
    pub fn wait_for_start(&mut self) -> u64 {
        self.deliveries.peek();
        let program = Innermost::behind(self.child, &self.place.folder);
        program.started_at.unwrap_or(self.child_started_at)
    }

    pub fn wait_for_news(&mut self) -> Result<News<'_>> {
        self.gaps.is_damaged = self.batch.is_damaged;
        if self.batch.is_used_up() {
            let delivery = self.deliveries.next().context("cannot read the trace")?;
            self.gaps.refused_loaders += self.place.take_refusals();
            match delivery {
                Delivery::Records(stored, lost) => {
                    self.batch.refill(self.outlet.take(stored)?);
                    self.gaps.lost = lost;
                }
                Delivery::Ended(status, last_look) => {
                    let program = Innermost::behind(self.child, &self.place.folder);
                    self.process = program.process;
                    self.ended_at = program.ended_at.unwrap_or(last_look.time);
                    self.gaps.lost = last_look.lost;
                    self.gaps.is_outlived = self.place.is_outlived(last_look.tickets_drawn);
                    let (statuses, gaps) = (Statuses::new(status?, &program), self.gaps);
                    return Ok(News::Ended { statuses, gaps });
                }
            }
        }
        Ok(News::Records {
            records: self.batch.next_records(),
            gaps: self.gaps,
        })
    }

    /// Whether the program, which has ended, left a process behind that may yet load OpenCL.
    pub fn has_left_a_process(&self) -> bool {
        self.place.is_still_inherited()
    }
}

/// Empties the channel until the program has ended, and then once more. Sending fails only if
/// clscope is about to end with an error.
fn drain(
    channel: Channel,
    mut intake: Intake,
    ending: &mpsc::Receiver<Result<ExitStatus>>,
    deliveries: &Sender<Delivery>,
) {
    let mut receiver = Receiver::new(channel);
    let mut pause = BUSY_PAUSE;
    loop {
        let heard = channel.bell().rings();
        let status = ending.try_recv().ok();
        let (time, tickets_drawn) = (now(), channel.tickets_drawn());
        let mut bytes = Vec::new();
        let emptied = receiver.receive(&mut bytes);
        let lost = channel.losses();
        if !bytes.is_empty() {
            let _ = deliveries.send(Delivery::Records(intake.store(bytes), lost));
        }
        if let Some(status) = status {
            let _ = deliveries.send(Delivery::Ended(
                status,
                LastLook {
                    time,
                    lost,
                    tickets_drawn,
                },
            ));
            return;
        }
        pause = match emptied {
            0 => (pause * 2).clamp(BUSY_PAUSE, IDLE_PAUSE),
            _ => BUSY_PAUSE,
        };
        channel.bell().wait(heard, pause);
    }
}
