//! Carries messages from any number of threads and processes to clscope, through shared memory.
//!
//! Sending needs no descriptor, no system call and no lock, so it survives whatever a program does
//! to its own process, and a sender that dies at any moment holds up nobody.
//!
//! The memory is a ring of slots. A sender draws a ticket, which names a slot, and fills that slot
//! with one piece of its message. The receiver empties the full slots in the order of their
//! tickets. So a message that was sent before another was begun always arrives before it.
//!
//! A sender whose slot is still full waits, but not for ever. It then gives its message up, and
//! the layer counts the loss here, where no lack of room can hide it. A receiver that must lose
//! nothing gives signs of life, and senders wait for as long as those come.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::Duration;

/// The words of the header, by their place.
mod header {
    pub const NEXT_TICKET: usize = 0;
    /// Not 0 once a sender has waited in vain. Nobody waits again until the receiver clears it.
    pub const IS_STALLED: usize = 1;
    pub const LOST_CALLS: usize = 2;
    pub const LOST_RESULTS: usize = 3;
    pub const SIGNS_OF_LIFE: usize = 4;
    pub const WORDS: usize = 8;
}

/// What a slot's word of state holds.
mod state {
    pub const EMPTY: u64 = 0;
    /// A sender is writing there, or died while it did.
    pub const FILLING: u64 = 1;
    /// A full slot has this plus its ticket.
    pub const FULL: u64 = 2;
}

const WORD: usize = size_of::<u64>();
/// A label, and a piece of a message. Most records fit in one piece.
const SLOT_WORDS: usize = 16;
const PIECE_BYTES: usize = (SLOT_WORDS - 1) * WORD;

const NAP: Duration = Duration::from_micros(250);
/// It is counted in naps, so that a time in which all was stopped does not count.
const PATIENCE: Duration = Duration::from_secs(5);

/// One view of the shared memory, which must begin as zeros.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    header: &'a [AtomicU64; header::WORDS],
    states: &'a [AtomicU64],
    slots: &'a [[AtomicU64; SLOT_WORDS]],
    patience: Duration,
}

/// What the layer could not send.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    /// Calls of which nothing was sent.
    pub calls: u64,
    /// Calls that returned, of which only the beginning was sent.
    pub results: u64,
}

/// The first word of a slot.
struct Label {
    /// The ticket of the message's first piece.
    message: u64,
    is_last: bool,
    length: usize,
}

impl Label {
    const LENGTH_BITS: u32 = 7;

    fn to_word(&self) -> u64 {
        let upper = self.message << 1 | u64::from(self.is_last);
        upper << Label::LENGTH_BITS | self.length as u64
    }

    fn from_word(word: u64) -> Label {
        let upper = word >> Label::LENGTH_BITS;
        Label {
            message: upper >> 1,
            is_last: upper & 1 == 1,
            length: (word % (1 << Label::LENGTH_BITS)) as usize,
        }
    }
}

impl<'a> Channel<'a> {
    /// `None` if the memory is too small for a slot.
    pub fn new(memory: &'a [AtomicU64]) -> Option<Channel<'a>> {
        let (header, rest) = memory.split_first_chunk()?;
        let count = rest.len() / (1 + SLOT_WORDS);
        let (states, slots) = rest.split_at(count);
        (count > 0).then_some(Channel {
            header,
            states,
            slots: &slots.as_chunks().0[..count],
            patience: PATIENCE,
        })
    }

    /// Returns whether all of the message was sent. If not, none of it arrives.
    pub fn send(&self, message: &[u8]) -> bool {
        let mut first_ticket = None;
        let mut pieces = message.chunks(PIECE_BYTES).peekable();
        while let Some(piece) = pieces.next() {
            let Some(ticket) = self.claim_slot() else {
                return false;
            };
            let label = Label {
                message: *first_ticket.get_or_insert(ticket),
                is_last: pieces.peek().is_none(),
                length: piece.len(),
            };
            self.fill_slot(ticket, &label, piece);
        }
        true
    }

    fn place_of(&self, ticket: u64) -> usize {
        (ticket % self.states.len() as u64) as usize
    }

    /// Gives a ticket whose slot is now the caller's to fill.
    fn claim_slot(&self) -> Option<u64> {
        for _ in 0..self.states.len() {
            let ticket = self.header[header::NEXT_TICKET].fetch_add(1, AcqRel);
            let state = &self.states[self.place_of(ticket)];
            loop {
                match state.compare_exchange(state::EMPTY, state::FILLING, Acquire, Relaxed) {
                    Ok(_) => return Some(ticket),
                    Err(state::FILLING) => break,
                    Err(full) => {
                        self.wait_until(|| state.load(Relaxed) != full, NAP, std::thread::sleep)?
                    }
                }
            }
        }
        None
    }

    /// Waits for something that the receiver does. `None` if it does not come.
    pub fn wait_until(
        &self,
        is_done: impl Fn() -> bool,
        nap: Duration,
        doze: impl Fn(Duration),
    ) -> Option<()> {
        let signs_of_life = || self.header[header::SIGNS_OF_LIFE].load(Relaxed);
        let mut silence = Duration::ZERO;
        while silence < self.patience {
            if is_done() {
                return Some(());
            }
            if self.is_stalled() {
                return None;
            }
            let before = signs_of_life();
            doze(nap);
            silence = if signs_of_life() == before {
                silence + nap
            } else {
                Duration::ZERO
            };
        }
        self.header[header::IS_STALLED].store(1, Relaxed);
        None
    }

    /// Whether the receiver has gone, or has been waited for in vain.
    pub fn is_stalled(&self) -> bool {
        self.header[header::IS_STALLED].load(Relaxed) != 0
    }

    fn fill_slot(&self, ticket: u64, label: &Label, piece: &[u8]) {
        let place = self.place_of(ticket);
        let [label_word, words @ ..] = &self.slots[place];
        label_word.store(label.to_word(), Relaxed);
        let mut padded = [0; PIECE_BYTES];
        padded[..piece.len()].copy_from_slice(piece);
        for (word, bytes) in words.iter().zip(padded.as_chunks().0) {
            word.store(u64::from_ne_bytes(*bytes), Relaxed);
        }
        self.states[place].store(state::FULL + ticket, Release);
    }

    pub fn count_lost_call(&self) {
        self.header[header::LOST_CALLS].fetch_add(1, AcqRel);
    }

    pub fn count_lost_result(&self) {
        self.header[header::LOST_RESULTS].fetch_add(1, AcqRel);
    }

    pub fn losses(&self) -> Losses {
        Losses {
            calls: self.header[header::LOST_CALLS].load(Acquire),
            results: self.header[header::LOST_RESULTS].load(Acquire),
        }
    }

    /// It grows with every piece that is sent or given up.
    pub fn tickets_drawn(&self) -> u64 {
        self.header[header::NEXT_TICKET].load(Acquire)
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }
}

/// The one reader of a channel.
pub struct Receiver<'a> {
    channel: Channel<'a>,
    /// The messages of which the last piece is still to come, by their first ticket.
    begun: HashMap<u64, Vec<u8>>,
}

impl<'a> Receiver<'a> {
    pub fn new(channel: Channel<'a>) -> Receiver<'a> {
        let begun = HashMap::new();
        Receiver { channel, begun }
    }

    /// Appends the messages that have become whole, and returns how many slots it has emptied.
    pub fn receive(&mut self, messages: &mut Vec<u8>) -> usize {
        // A later ticket is left for the next time, since the search may already have passed the
        // slot of a message that must come before it.
        let limit = self.channel.tickets_drawn();
        let states = self.channel.states.iter();
        let mut tickets: Vec<u64> = states
            .filter_map(|state| state.load(Acquire).checked_sub(state::FULL))
            .filter(|ticket| *ticket < limit)
            .collect();
        tickets.sort();
        for ticket in &tickets {
            self.empty_slot(*ticket, messages);
        }
        self.channel.header[header::IS_STALLED].store(0, Relaxed);
        tickets.len()
    }

    /// Renews the patience of all who wait.
    pub fn give_sign_of_life(&self) {
        self.channel.header[header::SIGNS_OF_LIFE].fetch_add(1, Relaxed);
    }

    fn empty_slot(&mut self, ticket: u64, messages: &mut Vec<u8>) {
        let place = self.channel.place_of(ticket);
        let [label, words @ ..] = &self.channel.slots[place];
        let label = Label::from_word(label.load(Relaxed));
        let bytes = words
            .each_ref()
            .map(|word| word.load(Relaxed).to_ne_bytes());
        self.channel.states[place].store(state::EMPTY, Release);

        let piece = &bytes.as_flattened()[..label.length.min(PIECE_BYTES)];
        if !label.is_last {
            self.begun.entry(label.message).or_default().extend(piece);
            return;
        }
        if label.message != ticket {
            messages.extend(self.begun.remove(&label.message).unwrap_or_default());
        }
        messages.extend(piece);
    }
}

impl Drop for Receiver<'_> {
    /// Senders that outlive the receiver need not wait for it.
    fn drop(&mut self) {
        self.channel.header[header::IS_STALLED].store(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory(slots: usize) -> Vec<AtomicU64> {
        let words = header::WORDS + slots * (1 + SLOT_WORDS);
        (0..words).map(|_| AtomicU64::new(0)).collect()
    }

    fn received(receiver: &mut Receiver) -> Vec<u8> {
        let mut messages = Vec::new();
        receiver.receive(&mut messages);
        messages
    }

    #[test]
    fn messages_of_any_length_from_many_threads_arrive_whole_and_in_order() {
        const SENDERS: usize = 4;
        const COUNT: usize = 200;
        // Up to five times the ring.
        let message = |sender: usize, number: usize| vec![sender as u8; 1 + number * 23];
        let memory = memory(8);
        let channel = Channel::new(&memory).unwrap();
        let mut receiver = Receiver::new(channel);
        let mut next = [0; SENDERS];
        std::thread::scope(|scope| {
            let send_all = move |sender| (0..COUNT).all(|n| channel.send(&message(sender, n)));
            let senders: Vec<_> = (0..SENDERS)
                .map(|sender| scope.spawn(move || send_all(sender)))
                .collect();
            let mut is_last_round = false;
            while !is_last_round {
                is_last_round = senders.iter().all(|sender| sender.is_finished());
                let mut bytes = &received(&mut receiver)[..];
                while let Some(sender) = bytes.first().map(|byte| *byte as usize) {
                    bytes = bytes
                        .strip_prefix(&message(sender, next[sender])[..])
                        .unwrap();
                    next[sender] += 1;
                }
                std::thread::sleep(NAP);
            }
            assert!(senders.into_iter().all(|sender| sender.join().unwrap()));
        });
        assert_eq!(next, [COUNT; SENDERS]);
    }

    #[test]
    fn a_sender_that_dies_in_its_slot_holds_up_nobody() {
        let memory = memory(3);
        let channel = Channel::new(&memory).unwrap();
        let mut receiver = Receiver::new(channel);
        channel.claim_slot().unwrap();
        for _ in 0..5 {
            assert!(channel.send(b"a") && channel.send(b"b"));
            assert_eq!(received(&mut receiver), b"ab");
        }
    }

    #[test]
    fn a_sender_waits_for_as_long_as_signs_of_life_come() {
        let memory = memory(2);
        let channel = Channel::new(&memory).unwrap();
        let receiver = Receiver::new(channel);
        let naps = std::cell::Cell::new(0);
        let doze = |_| {
            naps.set(naps.get() + 1);
            if naps.get() <= 10 {
                receiver.give_sign_of_life();
            }
        };
        assert_eq!(channel.wait_until(|| false, PATIENCE / 2, doze), None);
        assert_eq!(naps.get(), 12);
        assert!(channel.is_stalled());
    }

    #[test]
    fn a_message_for_which_no_room_comes_is_given_up_whole() {
        let memory = memory(2);
        let channel = Channel {
            patience: 2 * NAP,
            ..Channel::new(&memory).unwrap()
        };
        let mut receiver = Receiver::new(channel);
        assert!(channel.send(b"before "));
        assert!(!channel.send(&[b'x'; 2 * PIECE_BYTES]));
        assert_eq!(received(&mut receiver), b"before ");
        assert!(channel.send(b"after"));
        assert_eq!(received(&mut receiver), b"after");
    }
}
