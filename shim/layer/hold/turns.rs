//! Keeps a thread that may be the driver's from waiting for clscope while clscope waits for it.
//!
//! clscope answers in order, and during a hand-over it waits for the driver to read buffers. That
//! may need the very thread that runs a callback. So such a thread puts its question only between
//! two hand-overs of its process, and none begins until the question is answered.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use super::PATIENCE;
use super::inputs::poll;

/// How long a thread waits for its turn to ask. Without a wait, one that launches in a loop would
/// defer thousands of launches during one hand-over.
const TIME_TO_GET_A_TURN: Duration = Duration::from_millis(1);

static QUESTIONS: AtomicU32 = AtomicU32::new(0);
static HAND_OVERS: AtomicU32 = AtomicU32::new(0);

/// One question or one hand-over, for as long as it lives.
pub struct Turn(&'static AtomicU32);

impl Turn {
    /// `None` if a hand-over goes on.
    pub fn to_ask() -> Option<Turn> {
        poll(TIME_TO_GET_A_TURN, || {
            let turn = Turn::among(&QUESTIONS);
            (HAND_OVERS.load(SeqCst) == 0).then_some(turn)
        })
    }

    /// A question that is still open after a long wait has been sent, and so is answered first.
    pub fn to_hand_over() -> Turn {
        let turn = Turn::among(&HAND_OVERS);
        poll(PATIENCE, || (QUESTIONS.load(SeqCst) == 0).then_some(()));
        turn
    }

    fn among(count: &'static AtomicU32) -> Turn {
        count.fetch_add(1, SeqCst);
        Turn(count)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}
