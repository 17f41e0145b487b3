//! The shared memory through which clscope answers a layer that waits for it.
//!
//! A thread that needs an answer takes a *desk*, and names it in a record. Its question so arrives
//! after every call that came before it. clscope puts `Order`s on the desk, and the thread carries
//! them out. Bytes come back through the one *window*, since clscope asks for one piece at a time.
//! Like the channel, all this takes no descriptor and no lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::bell::Bell;
use super::sieve::Sieve;

/// The file of the office, beside the layer's library. If it is there, the layer holds launches.
pub const OFFICE_FILE: &str = "office";
pub const OFFICE_BYTES: usize = (header::WORDS + DESKS * desk::WORDS) * WORD + WINDOW_BYTES;
/// The most bytes that one order can fetch.
pub const WINDOW_BYTES: usize = 1 << 18;

const WORD: usize = size_of::<u64>();
const DESKS: usize = 1024;

/// The words of the header, by their place.
mod header {
    pub const DOORBELL: usize = 0;
    pub const LAST_TICKET: usize = 1;
    /// From here on come the queries that the layer puts to each device, and then zeros.
    pub const DEVICE_QUERIES: usize = 2;
    pub const WORDS: usize = 64;
}

/// The words of a desk, by their place.
mod desk {
    pub const STATE: usize = 0;
    pub const ORDERS: usize = 1;
    pub const REPORTS: usize = 2;
    pub const CODE: usize = 3;
    pub const ORDER: usize = 4;
    pub const WORDS: usize = 16;
}

/// What a desk's word of state holds.
mod state {
    pub const FREE: u64 = 0;
    pub const TAKEN: u64 = 1;
    /// Its thread has waited in vain. It is never taken again, since an order may yet arrive.
    pub const ABANDONED: u64 = 2;
}

/// The first word of an order.
mod tag {
    pub const GO: u64 = 0;
    pub const REFUSE: u64 = 1;
    pub const HOLD: u64 = 2;
    pub const READ_BUFFER: u64 = 3;
    pub const READ_IMAGE: u64 = 4;
}

/// What clscope wants of a thread that waits at a desk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Let the call go on, and so many further launches like it without asking.
    Go { passes: u16 },
    /// Let the call fail.
    Refuse,
    /// Come back when all that the launch waits for has ended. If the thread may wait for that,
    /// every event in the launch's list is known to be alive, and none to wait for the program.
    /// `objects` are the memory objects among its arguments.
    Hold { may_wait: bool, objects: Sieve },
    /// Put these bytes in the window, and report.
    Read(Piece),
}

/// Some bytes of a memory object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub handle: u64,
    /// The host may not read the object, so the device must copy the bytes to one that it may.
    pub is_staged: bool,
    /// At most `WINDOW_BYTES`.
    pub length: u64,
    pub position: Position,
}

/// Where a piece lies in its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Bytes { offset: u64 },
    Pixels { origin: [u64; 3], region: [u64; 3] },
}

impl Order {
    fn to_words(self) -> Vec<u64> {
        match self {
            Order::Go { passes } => vec![tag::GO, passes.into()],
            Order::Refuse => vec![tag::REFUSE],
            Order::Hold { may_wait, objects } => {
                [&[tag::HOLD, may_wait.into()][..], &objects.0].concat()
            }
            Order::Read(piece) => {
                let (tag, position) = match piece.position {
                    Position::Bytes { offset } => (tag::READ_BUFFER, vec![offset]),
                    Position::Pixels { origin, region } => {
                        (tag::READ_IMAGE, [origin, region].concat())
                    }
                };
                let common = vec![tag, piece.handle, piece.is_staged.into(), piece.length];
                [common, position].concat()
            }
        }
    }

    fn from_words(words: &[u64]) -> Option<Order> {
        let position = match *words {
            [tag::GO, passes, ..] => {
                return passes.try_into().ok().map(|passes| Order::Go { passes });
            }
            [tag::REFUSE, ..] => return Some(Order::Refuse),
            [tag::HOLD, flag, ref rest @ ..] => {
                return Some(Order::Hold {
                    may_wait: flag != 0,
                    objects: Sieve(*rest.first_chunk()?),
                });
            }
            [tag::READ_BUFFER, _, _, _, offset, ..] => Position::Bytes { offset },
            [tag::READ_IMAGE, _, _, _, x, y, z, width, height, depth, ..] => Position::Pixels {
                origin: [x, y, z],
                region: [width, height, depth],
            },
            _ => return None,
        };
        let piece = Piece {
            handle: words[1],
            is_staged: words[2] != 0,
            length: words[3],
            position,
        };
        (piece.length <= WINDOW_BYTES as u64).then_some(Order::Read(piece))
    }
}

/// One view of the shared memory, which must begin as zeros.
#[derive(Clone, Copy)]
pub struct Office<'a> {
    header: &'a [AtomicU64; header::WORDS],
    desks: &'a [[AtomicU64; desk::WORDS]],
    window: &'a [AtomicU64],
}

impl<'a> Office<'a> {
    /// `None` unless the memory has `OFFICE_BYTES`.
    pub fn new(memory: &'a [AtomicU64]) -> Option<Office<'a>> {
        let (header, rest) = memory.split_first_chunk()?;
        let (desks, window) = rest.split_at_checked(DESKS * desk::WORDS)?;
        (window.len() * WORD == WINDOW_BYTES).then_some(Office {
            header,
            desks: desks.as_chunks().0,
            window,
        })
    }

    /// Tells clscope of a record that should not wait.
    pub fn doorbell(&self) -> Bell<'a> {
        Bell(&self.header[header::DOORBELL])
    }

    /// A number that no process has drawn before.
    pub fn draw_ticket(&self) -> u64 {
        self.header[header::LAST_TICKET].fetch_add(1, Relaxed) + 1
    }

    /// Those for which the header has no room are left out.
    pub fn set_device_queries(&self, queries: impl Iterator<Item = u32>) {
        for (word, query) in self.header[header::DEVICE_QUERIES..].iter().zip(queries) {
            word.store(query.into(), Relaxed);
        }
    }

    pub fn device_queries(&self) -> Vec<u32> {
        let words = self.header[header::DEVICE_QUERIES..].iter();
        let queries = words.map(|word| word.load(Relaxed) as u32);
        queries.take_while(|query| *query != 0).collect()
    }

    pub fn desk(&self, number: u64) -> Option<Desk<'a>> {
        let words = self.desks.get(usize::try_from(number).ok()?)?;
        Some(Desk { number, words })
    }

    /// `None` if all are taken.
    pub fn take_desk(&self) -> Option<Desk<'a>> {
        let mut desks = (0..DESKS as u64).filter_map(|number| self.desk(number));
        desks.find(|desk| {
            let state = &desk.words[desk::STATE];
            state
                .compare_exchange(state::FREE, state::TAKEN, AcqRel, Relaxed)
                .is_ok()
        })
    }

    pub fn fill_window(&self, bytes: &[u8]) {
        for (word, chunk) in self.window.iter().zip(bytes.chunks(WORD)) {
            let mut padded = [0; WORD];
            padded[..chunk.len()].copy_from_slice(chunk);
            word.store(u64::from_ne_bytes(padded), Relaxed);
        }
    }

    pub fn copy_window(&self, into: &mut [u8]) {
        for (word, chunk) in self.window.iter().zip(into.chunks_mut(WORD)) {
            chunk.copy_from_slice(&word.load(Relaxed).to_ne_bytes()[..chunk.len()]);
        }
    }
}

/// Where one thread of the program and clscope take turns.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub number: u64,
    words: &'a [AtomicU64; desk::WORDS],
}

/// clscope's side.
impl<'a> Desk<'a> {
    pub fn give(&self, order: Order) {
        for (place, word) in self.words[desk::ORDER..].iter().zip(order.to_words()) {
            place.store(word, Relaxed);
        }
        self.orders().ring();
    }

    /// Rings when a piece has been read, or could not be.
    pub fn reports(&self) -> Bell<'a> {
        Bell(&self.words[desk::REPORTS])
    }

    /// The driver's code for the latest piece.
    pub fn reported_code(&self) -> i32 {
        self.words[desk::CODE].load(Relaxed) as i32
    }

    pub fn is_abandoned(&self) -> bool {
        self.words[desk::STATE].load(Acquire) == state::ABANDONED
    }
}

/// The layer's side.
impl<'a> Desk<'a> {
    pub fn orders(&self) -> Bell<'a> {
        Bell(&self.words[desk::ORDERS])
    }

    /// `None` if the program has written over it.
    pub fn latest_order(&self) -> Option<Order> {
        let words = self.words.each_ref().map(|word| word.load(Relaxed));
        Order::from_words(&words[desk::ORDER..])
    }

    pub fn report(&self, code: i32) {
        self.words[desk::CODE].store(code as u64, Relaxed);
        self.reports().ring();
    }

    pub fn leave(self) {
        self.words[desk::STATE].store(state::FREE, Release);
    }

    pub fn abandon(self) {
        self.words[desk::STATE].store(state::ABANDONED, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory() -> Vec<AtomicU64> {
        (0..OFFICE_BYTES / WORD)
            .map(|_| AtomicU64::new(0))
            .collect()
    }

    #[test]
    fn each_kind_of_order_arrives_as_it_was_given() {
        let memory = memory();
        let desk = Office::new(&memory).unwrap().take_desk().unwrap();
        let read = |position| {
            Order::Read(Piece {
                handle: 7,
                is_staged: true,
                length: 96,
                position,
            })
        };
        for order in [
            read(Position::Pixels {
                origin: [1, 2, 3],
                region: [4, 5, 6],
            }),
            read(Position::Bytes { offset: 1 << 40 }),
            Order::Hold {
                may_wait: true,
                objects: Sieve::of([7, 508].into_iter()),
            },
            Order::Go { passes: 9 },
            Order::Refuse,
        ] {
            desk.give(order);
            assert_eq!(desk.latest_order(), Some(order));
        }
    }

    #[test]
    fn a_desk_that_was_left_is_taken_again_and_an_abandoned_one_is_not() {
        let memory = memory();
        let office = Office::new(&memory).unwrap();
        let mut desks: Vec<Desk> = std::iter::from_fn(|| office.take_desk()).collect();
        assert_eq!(desks.len(), DESKS);
        desks.swap_remove(3).abandon();
        desks.swap_remove(5).leave();
        assert_eq!(office.take_desk().unwrap().number, 5);
        assert!(office.take_desk().is_none());
    }
}
