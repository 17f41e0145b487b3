//! A running program whose layer waits for clscope's answers, and of whose records none is lost.
//!
//! A thread gives the layer signs of life, and keeps the channel free while the caller is busy.

use std::process::ExitStatus;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};

use super::batch::Batch;
use super::place::{Place, make_shared_file};
use super::watch::{Gaps, News, Statuses};
use crate::files::cannot_write;
use crate::program::process::{Innermost, Running};
use crate::program::size_limit::with_size_limit_lifted;
use crate::record::channel::Receiver;
use crate::record::mapping;
use crate::record::office::{OFFICE_BYTES, OFFICE_FILE, Office};

/// How long the channel is left alone, unless the doorbell rings.
const PAUSE: Duration = Duration::from_millis(4);
/// With more records waiting in clscope, the program has to wait too.
const MAX_WAITING_BYTES: usize = 16 << 20;

/// The records that have left the channel and are not yet read.
struct Inbox {
    receiver: Receiver<'static>,
    bytes: Vec<u8>,
}

pub struct AttendedProgram {
    pub office: Office<'static>,
    /// The id of the process that clscope has started.
    child: u32,
    place: Place,
    inbox: Arc<Mutex<Inbox>>,
    ending: mpsc::Receiver<Result<ExitStatus>>,
    /// With the channel's count of tickets when it was emptied for the last time.
    end: Option<(ExitStatus, u64)>,
    /// Dropping it ends the thread that gives signs of life.
    _life: mpsc::Sender<()>,
    batch: Batch,
    gaps: Gaps,
}

impl AttendedProgram {
    /// `start` is called last, so that nothing can fail once the program runs.
    pub(super) fn start(
        place: Place,
        device_queries: impl Iterator<Item = u32>,
        start: impl FnOnce() -> Result<Running>,
    ) -> Result<AttendedProgram> {
        let path = place.folder.join(OFFICE_FILE);
        let make = || make_shared_file(&path, OFFICE_BYTES as u64);
        let file = with_size_limit_lifted(|| make().with_context(|| cannot_write(&path)))?;
        let office = Office::new(mapping::map(&file)?).with_context(|| cannot_write(&path))?;
        office.set_device_queries(device_queries);

        let program = start()?;
        let child = program.id();
        let (ending_sender, ending) = mpsc::channel();
        std::thread::spawn(move || {
            // This fails only if clscope is about to end with an error.
            let _ = ending_sender.send(program.wait());
            office.doorbell().ring();
        });
        let inbox = Arc::new(Mutex::new(Inbox {
            receiver: Receiver::new(place.channel),
            bytes: Vec::new(),
        }));
        let (life, death) = mpsc::channel();
        let shared = inbox.clone();
        std::thread::spawn(move || {
            while death.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                let inbox = &mut *locked(&shared);
                inbox.receiver.give_sign_of_life();
                if inbox.bytes.len() < MAX_WAITING_BYTES {
                    inbox.receiver.receive(&mut inbox.bytes);
                }
            }
        });
        Ok(AttendedProgram {
            office,
            child,
            place,
            inbox,
            ending,
            end: None,
            _life: life,
            batch: Batch::default(),
            gaps: Gaps::default(),
        })
    }

    pub fn wait_for_news(&mut self) -> Result<News<'_>> {
        self.gaps.is_damaged = self.batch.is_damaged;
        while self.batch.is_used_up() {
            if let Some((status, tickets_drawn)) = self.end {
                self.gaps.is_outlived = self.place.is_outlived(tickets_drawn);
                let program = Innermost::behind(self.child, &self.place.folder);
                let (statuses, gaps) = (Statuses::new(status, &program), self.gaps);
                return Ok(News::Ended { statuses, gaps });
            }
            self.fetch()?;
        }
        let records = self.batch.next_records();
        let gaps = self.gaps;
        Ok(News::Records { records, gaps })
    }

    /// Whether the program, which has ended, left a process behind that may yet load OpenCL.
    pub fn has_left_a_process(&self) -> bool {
        self.place.is_still_inherited()
    }

    /// Takes the records that have come as the next batch. If there are none, it waits a little.
    fn fetch(&mut self) -> Result<()> {
        let heard = self.office.doorbell().rings();
        if let Ok(status) = self.ending.try_recv() {
            self.end = Some((status?, self.place.channel.tickets_drawn()));
        }
        let emptied = {
            let inbox = &mut *locked(&self.inbox);
            let emptied = inbox.receiver.receive(&mut inbox.bytes);
            self.batch.refill(std::mem::take(&mut inbox.bytes));
            emptied
        };
        self.gaps.lost = self.place.channel.losses();
        if !self.batch.is_used_up() || self.end.is_some() {
            self.gaps.refused_loaders += self.place.take_refusals();
        } else if emptied == 0 {
            self.office.doorbell().wait(heard, PAUSE);
        }
        Ok(())
    }
}

fn locked(inbox: &Mutex<Inbox>) -> MutexGuard<'_, Inbox> {
    inbox.lock().unwrap_or_else(PoisonError::into_inner)
}
