//! The calls that reach the driver with another argument than the program gave, and the answers
//! that reach the program changed.

use std::time::{Duration, Instant};

use crate::border::input::List;
use crate::border::kinds::{self, Event, Queue};
use crate::border::output::Out;
use crate::border::{Handle, Invocation};
use crate::calls::Kind;
use crate::calls::constants::*;
use crate::calls::parameters::PROPERTIES;
use crate::downstream::Downstream;
use crate::layer::chain::{Outcome, Pending};
use crate::layer::hold::Site;
use crate::owned::Owned;

/// No function has more.
const MAX_PARAMETERS: usize = 24;
/// A longer list of a queue's properties is taken to lack its end.
const MAX_PROPERTIES: usize = 32;

/// # Safety
/// The word is as good an argument at that position as the program's.
unsafe fn pass_on_with<'a>(pending: Pending<'a>, position: usize, word: u64) -> Outcome<'a> {
    let call = pending.call();
    let mut room = [0; MAX_PARAMETERS];
    let words = &mut room[..call.words().len()];
    words.copy_from_slice(call.words());
    words[position] = word;
    // SAFETY: the caller's promise.
    unsafe { pending.pass_on_as(call.function(), words) }
}

/// Also gives a reference to the command's event, unless the call failed.
pub fn enqueue_with_event(pending: Pending) -> (Outcome, Option<Owned<Event>>) {
    let (call, driver) = (pending.call(), pending.driver());
    let position = call.signature().position_of(Kind::EventOut);
    let Some(position) = position.filter(|position| call.words()[*position] == 0) else {
        let outcome = pending.pass_on();
        let event = outcome.written::<kinds::EventOut, usize>();
        // SAFETY: the driver has just made it, and the program does not have it yet.
        let event = event.map(|address| unsafe { Handle::new(address) });
        let event = event.filter(|event| !event.is_null());
        return (outcome, event.and_then(|it| Owned::event(driver, it).ok()));
    };
    let mut event: usize = 0;
    // SAFETY: there is room for an event, where the program has none.
    let outcome = unsafe { pass_on_with(pending, position, &raw mut event as u64) };
    let has_event = outcome.has_succeeded() && event != 0;
    // SAFETY: the driver has given the layer the first reference to it.
    let event = has_event.then(|| unsafe { Owned::new(driver, event as u64) });
    (outcome, event)
}

/// The properties with which the program wants a queue made.
#[derive(Clone)]
pub enum Wish {
    Bits(u64),
    /// Keys and values with their closing 0, or nothing for a null pointer.
    List(Vec<u64>),
}

impl Wish {
    /// `None` if the call makes no queue, or its list has no end.
    pub fn of(call: Invocation) -> Option<Wish> {
        if call.signature().result != Kind::Queue {
            return None;
        }
        if let Some(bits) = call.first::<kinds::QueueFlags>() {
            return Some(Wish::Bits(bits));
        }
        // SAFETY: it is null, or pairs up to the key 0, and nothing after that key is read.
        let list = unsafe { List::<u64>::new(call.number(PROPERTIES)?, 2 * MAX_PROPERTIES) };
        let mut words = Vec::new();
        for word in list.iter() {
            let is_key = words.len() % 2 == 0;
            words.push(word);
            if is_key && word == 0 {
                return Some(Wish::List(words));
            }
        }
        list.is_null().then_some(Wish::List(words))
    }

    pub fn bits(&self) -> u64 {
        match self {
            Wish::Bits(bits) => *bits,
            Wish::List(words) => {
                let mut pairs = words.as_chunks().0.iter();
                let pair = pairs.find(|[key, _]| *key == u64::from(CL_QUEUE_PROPERTIES));
                pair.map_or(0, |[_, bits]| *bits)
            }
        }
    }
}

/// Has the queue made with profiling on. If the driver refuses that, the call comes back as it was.
pub fn create_with_profiling<'a>(
    pending: Pending<'a>,
    wish: &Wish,
) -> Result<Outcome<'a>, Pending<'a>> {
    let Some(position) = pending.call().signature().position(PROPERTIES) else {
        return Err(pending);
    };
    let bits = wish.bits() | CL_QUEUE_PROFILING_ENABLE;
    let list;
    let word = match wish {
        Wish::Bits(_) => bits,
        Wish::List(words) => {
            list = list_with_bits(words, bits);
            list.as_ptr() as u64
        }
    };
    // SAFETY: the word is of the kind that `Wish::of` found there. The spare call is used only if
    // this one fails.
    let (spare, outcome) = unsafe { (pending.spare(), pass_on_with(pending, position, word)) };
    if outcome.has_succeeded() {
        Ok(outcome)
    } else {
        Err(spare)
    }
}

fn list_with_bits(words: &[u64], bits: u64) -> Vec<u64> {
    let key_of_bits = CL_QUEUE_PROPERTIES.into();
    let mut pairs: Vec<[u64; 2]> = words.as_chunks().0.to_vec();
    match pairs.iter_mut().find(|[key, _]| *key == key_of_bits) {
        Some([_, value]) => *value = bits,
        None => pairs.push([key_of_bits, bits]),
    }
    [pairs.as_flattened(), &[0]].concat()
}

/// Puts a query about a queue to a new one with these properties. Drivers differ in what they keep
/// of such a list, so only the driver can say what the program would have got.
pub fn ask_replica_of_queue<'a>(pending: Pending<'a>, properties: &[u64]) -> Outcome<'a> {
    let position = pending.call().signature().position_of(Kind::Queue);
    let queue = pending.call().object();
    let replica = queue.and_then(|queue| replica_of(pending.driver(), queue, properties));
    match (position, replica) {
        // SAFETY: one queue takes the place of another, and outlives the call.
        (Some(position), Some(replica)) => unsafe {
            pass_on_with(pending, position, replica.word())
        },
        _ => pending.pass_on(),
    }
}

fn replica_of(
    driver: &'static Downstream,
    queue: Handle<Queue>,
    properties: &[u64],
) -> Option<Owned<Queue>> {
    // A driver that does not know the query may lack the function too.
    driver.queue(queue, CL_QUEUE_PROPERTIES_ARRAY).sizes()?;
    let site = Site::of(driver, queue).ok()?;
    site.private_queue_with(properties).ok()
}

pub fn queue_of<'a>(driver: &Downstream, event: Handle<'a, Event>) -> Option<Handle<'a, Queue>> {
    let address = driver.event(event, CL_EVENT_COMMAND_QUEUE).number()?;
    // SAFETY: the answer to this query is a queue, which the event keeps alive.
    Some(unsafe { Handle::new(address as usize) })
}

/// Whether the driver gives the times of a marker on a queue like this one, but with profiling off.
pub fn gives_times_unasked(driver: &'static Downstream, queue: Handle<Queue>) -> Option<bool> {
    // The program may be in a callback, where a wait could last for ever.
    const PATIENCE: Duration = Duration::from_millis(100);
    let site = Site::of(driver, queue).ok()?;
    let replica = site.private_queue().ok()?;
    let marker = site.marker(replica.handle()).ok()?;
    marker.flush_its_queue();
    let start = Instant::now();
    while marker.status().ok()? > CL_COMPLETE && start.elapsed() < PATIENCE {
        std::thread::yield_now();
    }
    Some(super::command::time_of(driver, marker.handle(), CL_PROFILING_COMMAND_END).is_some())
}

/// Changes the number with which a query was answered, if the program got one.
pub fn amend_answer<T: Number>(outcome: &Outcome, amend: impl FnOnce(T) -> T) {
    if let Some(request) = outcome.call().info_request()
        && request.value.capacity() >= size_of::<T>()
        && outcome.has_succeeded()
    {
        // SAFETY: there is room for a `T`, and the driver has just written its answer there.
        let (place, answer) = unsafe {
            let place = Out::new(request.value.address());
            (place, place.get())
        };
        if let Some(answer) = answer {
            place.set(amend(answer));
        }
    }
}

/// A type of which any bits are a value.
pub trait Number: Copy {}
impl Number for u32 {}
impl Number for u64 {}
