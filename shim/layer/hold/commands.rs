//! The commands that the layer gives for itself. No interceptor sees them.

use std::time::Duration;

use super::inputs::poll;
use crate::border::Handle;
use crate::border::kinds::{Context, Event, Mem, Queue, Typed};
use crate::calls::constants::*;
use crate::calls::{Function, Word};
use crate::downstream::Downstream;
use crate::layer::replayed::Executor;
use crate::owned::{Owned, call};
use crate::record::office::{Piece, Position, WINDOW_BYTES};
use crate::record::{READ_PATIENCE, READ_TIMED_OUT};
use crate::version::Version;

const NULL: u64 = 0;
const NOT_BLOCKING: u64 = 0;

/// The context and the device of a queue.
pub struct Site {
    driver: &'static Downstream,
    context: Owned<Context>,
    /// The context keeps it alive.
    device: u64,
    version: Version,
    pub is_out_of_order: bool,
}

impl Site {
    pub fn of(driver: &'static Downstream, queue: Handle<Queue>) -> Result<Site, i32> {
        let ask = |query| {
            driver
                .queue(queue, query)
                .number()
                .ok_or(CL_INVALID_COMMAND_QUEUE)
        };
        let (context, device) = (ask(CL_QUEUE_CONTEXT)?, ask(CL_QUEUE_DEVICE)?);
        let properties = ask(CL_QUEUE_PROPERTIES)?;
        // SAFETY: the driver has just named the context, which is then retained.
        let context = unsafe {
            call(driver, Function::clRetainContext, &[context])?;
            Owned::new(driver, context)
        };
        Ok(Site {
            driver,
            context,
            device,
            // SAFETY: the driver has named the device, and the context keeps it alive.
            version: Version::of_device(driver, unsafe { Handle::new(device as usize) }),
            is_out_of_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
        })
    }

    /// Whether `clFlush` works off the queue, and so would wait for a user event too.
    pub fn does_flush_wait(&self) -> bool {
        // SAFETY: the driver has named the device, and the context keeps it alive.
        let device = unsafe { Handle::new(self.device as usize) };
        Executor::of(self.driver, device).is_oclgrind
    }

    pub fn retain(&self, event: Handle<Event>) -> Result<Owned<Event>, i32> {
        Owned::event(self.driver, event)
    }

    pub fn has_user_events(&self) -> bool {
        self.version >= Version::WITH_USER_EVENTS
    }

    pub fn user_event(&self) -> Result<Owned<Event>, i32> {
        if !self.has_user_events() {
            return Err(CL_INVALID_OPERATION);
        }
        // SAFETY: the function takes no more than a context.
        unsafe { self.create(Function::clCreateUserEvent, &[]) }
    }

    pub fn marker(&self, queue: Handle<Queue>) -> Result<Owned<Event>, i32> {
        if self.version >= Version::WITH_WAITING_MARKERS {
            // SAFETY: the function takes no more than a queue.
            return unsafe { self.enqueue(Function::clEnqueueMarkerWithWaitList, &[queue.word()]) };
        }
        let mut event = 0_usize;
        let words = [queue.word(), &raw mut event as u64];
        // SAFETY: there is room for the event, and a new one has one reference.
        unsafe {
            call(self.driver, Function::clEnqueueMarker, &words)?;
            Ok(Owned::new(self.driver, event as u64))
        }
    }

    /// An ordinary command that touches nothing of the program's.
    pub fn idle_copy(&self, queue: Handle<Queue>) -> Result<Owned<Event>, i32> {
        const BYTES: u64 = 4;
        let buffer = self.buffer(2 * BYTES)?;
        let (from, to) = (0, BYTES);
        let words = [queue.word(), buffer.word(), buffer.word(), from, to, BYTES];
        // SAFETY: these are the arguments of a copy, and a driver keeps the buffer until its end.
        unsafe { self.enqueue(Function::clEnqueueCopyBuffer, &words) }
    }

    pub fn private_queue(&self) -> Result<Owned<Queue>, i32> {
        let no_properties = 0;
        // SAFETY: the function takes a device and properties.
        unsafe {
            self.create(
                Function::clCreateCommandQueue,
                &[self.device, no_properties],
            )
        }
    }

    /// `properties` are keys and values with their closing 0, or nothing for a null pointer.
    pub fn private_queue_with(&self, properties: &[u64]) -> Result<Owned<Queue>, i32> {
        if self.version < Version::WITH_QUEUE_PROPERTY_LISTS {
            return Err(CL_INVALID_OPERATION);
        }
        let list = match properties {
            [] => NULL,
            [.., 0] if properties.len() % 2 == 1 => properties.as_ptr() as u64,
            _ => return Err(CL_INVALID_VALUE),
        };
        let function = Function::clCreateCommandQueueWithProperties;
        // SAFETY: the function takes a device and a list, which is null or has its end.
        unsafe { self.create(function, &[self.device, list]) }
    }

    fn buffer(&self, bytes: u64) -> Result<Owned<Mem>, i32> {
        let words = [CL_MEM_READ_WRITE, bytes, NULL];
        // SAFETY: the function takes flags, a size and host memory, of which there is none.
        unsafe { self.create(Function::clCreateBuffer, &words) }
    }

    /// # Safety
    /// The function makes a `K`, and `words` are its arguments between the context and the code.
    unsafe fn create<K: Typed>(&self, function: Function, words: &[u64]) -> Result<Owned<K>, i32> {
        let words = [&[self.context.word()], words].concat();
        // SAFETY: the caller's promise.
        unsafe { Owned::create(self.driver, function, &words) }
    }

    /// # Safety
    /// The function enqueues a command, and `words` are its arguments before the wait list. They
    /// stay valid until the command has ended.
    unsafe fn enqueue(&self, function: Function, words: &[u64]) -> Result<Owned<Event>, i32> {
        let mut event = 0_usize;
        let (wait_count, wait_list) = (0, NULL);
        let words = [words, &[wait_count, wait_list, &raw mut event as u64]].concat();
        // SAFETY: the caller's promise, and a new event has one reference.
        unsafe {
            call(self.driver, function, &words)?;
            Ok(Owned::new(self.driver, event as u64))
        }
    }
}

/// Reads a held launch's memory objects, through a queue that is made when it is first needed.
///
/// That queue is not kept for the next launch, since it would keep the program's context alive.
pub struct Reader<'a> {
    site: &'a Site,
    queue: Option<Owned<Queue>>,
    staging: Option<Owned<Mem>>,
    /// A read has not ended, so the queue takes no other.
    is_stuck: bool,
}

impl<'a> Reader<'a> {
    pub fn new(site: &'a Site) -> Reader<'a> {
        Reader {
            site,
            queue: None,
            staging: None,
            is_stuck: false,
        }
    }

    /// clscope names only arguments of the launch, and measures images by the driver's answers.
    pub fn read(&mut self, mut piece: Piece) -> Result<Vec<u8>, i32> {
        if self.is_stuck {
            return Err(READ_TIMED_OUT);
        }
        let queue = made_once(&mut self.queue, || self.site.private_queue())?;
        if piece.is_staged {
            piece = self.stage(queue, piece)?;
        }
        let mut bytes = vec![0_u8; piece.length as usize];
        let room = bytes.as_mut_ptr() as u64;
        let head = [queue, piece.handle, NOT_BLOCKING];
        // SAFETY: the room is as long as the piece, and `finish` keeps it until the read has ended.
        let event = unsafe {
            match piece.position {
                Position::Bytes { offset } => {
                    let words = [head, [offset, piece.length, room]].concat();
                    self.site.enqueue(Function::clEnqueueReadBuffer, &words)
                }
                Position::Pixels { origin, region } => {
                    let (origin, region, tight) = (sizes(origin), sizes(region), 0);
                    let rest = [
                        origin.as_ptr() as u64,
                        region.as_ptr() as u64,
                        tight,
                        tight,
                        room,
                    ];
                    let words = [&head[..], &rest].concat();
                    self.site.enqueue(Function::clEnqueueReadImage, &words)
                }
            }
        }?;
        self.finish(event, bytes, READ_PATIENCE)
    }

    /// Has the device copy a piece to the staging buffer, and gives its place there.
    fn stage(&mut self, queue: u64, piece: Piece) -> Result<Piece, i32> {
        let staging = made_once(&mut self.staging, || self.site.buffer(WINDOW_BYTES as u64))?;
        let (head, start) = ([queue, piece.handle, staging], 0);
        // SAFETY: a driver checks the bounds of a copy, and reads its sizes during the call.
        unsafe {
            match piece.position {
                Position::Bytes { offset } => {
                    let words = [head, [offset, start, piece.length]].concat();
                    self.site.enqueue(Function::clEnqueueCopyBuffer, &words)
                }
                Position::Pixels { origin, region } => {
                    let (origin, region) = (sizes(origin), sizes(region));
                    let words = [
                        head,
                        [origin.as_ptr() as u64, region.as_ptr() as u64, start],
                    ];
                    self.site
                        .enqueue(Function::clEnqueueCopyImageToBuffer, &words.concat())
                }
            }
        }?;
        Ok(Piece {
            handle: staging,
            is_staged: false,
            length: piece.length,
            position: Position::Bytes { offset: start },
        })
    }

    fn finish(
        &mut self,
        read: Owned<Event>,
        bytes: Vec<u8>,
        patience: Duration,
    ) -> Result<Vec<u8>, i32> {
        read.flush_its_queue();
        let ended = || read.status().ok().filter(|status| *status <= CL_COMPLETE);
        match poll(patience, ended) {
            Some(CL_COMPLETE) => Ok(bytes),
            Some(error) => Err(error),
            None => {
                // The driver may yet write there, and releasing a queue may wait for its commands.
                std::mem::forget((bytes, self.queue.take(), self.staging.take()));
                self.is_stuck = true;
                Err(READ_TIMED_OUT)
            }
        }
    }
}

/// The handle of the object in `place`, which is made if it is not there yet.
fn made_once<K: Typed>(
    place: &mut Option<Owned<K>>,
    make: impl FnOnce() -> Result<Owned<K>, i32>,
) -> Result<u64, i32> {
    match place {
        Some(object) => Ok(object.word()),
        None => Ok(place.insert(make()?).word()),
    }
}

fn sizes(numbers: [u64; 3]) -> [usize; 3] {
    numbers.map(usize::from_word)
}
