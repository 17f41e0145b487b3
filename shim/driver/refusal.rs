//! Why a call goes no further, and the line on standard error that says so.

use std::cell::RefCell;
use std::io::Write;
use std::sync::Mutex;

use crate::calls::Function;
use crate::calls::constants::error_name;
use crate::locks::locked;

/// After so many different lines, one more says that no others follow.
const MAX_LINES: usize = 200;

thread_local! {
    /// This thread's last refusal, for as long as that was its last call of the function.
    static LAST: RefCell<Option<Refusal>> = const { RefCell::new(None) };
}

struct Refusal {
    function: Function,
    code: i32,
    reason: String,
}

/// Does nothing in a thread that is ending.
fn with_last<T>(work: impl FnOnce(&mut Option<Refusal>) -> Option<T>) -> Option<T> {
    LAST.try_with(|last| work(&mut *last.try_borrow_mut().ok()?))
        .ok()?
}

/// Takes in that a new call of the function begins.
pub fn forget_earlier(function: Function) {
    with_last(|last| last.take_if(|it| it.function == function));
}

/// Why this thread's last call of the function with this number was refused with this code.
pub fn last_reason(function: usize, code: i32) -> Option<String> {
    let is_it = |it: &&Refusal| {
        it.function as usize == function && (it.code == code || !it.function.gives_code())
    };
    with_last(|last| Some(last.as_ref().filter(is_it)?.reason.clone()))
}

/// What keeps a call from the real driver.
pub enum Stop {
    /// Any driver would give this code, so it needs no words.
    Invalid(i32),
    Refused {
        code: i32,
        reason: String,
    },
}

impl From<i32> for Stop {
    fn from(code: i32) -> Stop {
        Stop::Invalid(code)
    }
}

pub fn refused(code: i32, reason: String) -> Stop {
    Stop::Refused { code, reason }
}

impl Stop {
    /// Tells the user of a refusal, and gives the code for the program.
    pub fn explained(self, function: Function) -> i32 {
        match self {
            Stop::Invalid(code) => code,
            Stop::Refused { code, reason } => {
                tell(function, code, &reason);
                with_last(|last| {
                    last.replace(Refusal {
                        function,
                        code,
                        reason,
                    })
                });
                code
            }
        }
    }
}

/// Says why a call fails, and keeps nothing for a layer.
pub fn tell(function: Function, code: i32, reason: &str) {
    let name = function.name();
    say(&match (function.gives_code(), error_name(code)) {
        (true, Some(error)) => format!("{name} fails with {error} ({code}): {reason}"),
        (true, None) => format!("{name} fails with {code}: {reason}"),
        (false, _) => format!("{name} fails: {reason}"),
    });
}

/// Says each line once, since a program may try the same thing a million times.
pub fn say(line: &str) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut said = locked(&SAID);
    if said.len() > MAX_LINES || said.iter().any(|earlier| earlier == line) {
        return;
    }
    said.push(line.into());
    let line = match said.len() > MAX_LINES {
        true => "further refusals are not explained",
        false => line,
    };
    // In one piece, so that no other thread's text lands inside. The stream may be closed.
    let _ = std::io::stderr().write_all(format!("clscope: {line}\n").as_bytes());
}

/// An exact size, in the largest unit that divides it.
pub fn bytes(count: u64) -> String {
    for (unit, size) in [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)] {
        if count > 0 && count.is_multiple_of(size) {
            return format!("{} {unit}", count / size);
        }
    }
    format!("{count} bytes")
}

/// A program's or a driver's text, which then cannot act on a terminal.
pub fn shown(text: &[u8]) -> String {
    const MAX_BYTES: usize = 400;
    let text = text.iter().take_while(|byte| **byte != 0).take(MAX_BYTES);
    let escaped = |byte: &u8| match byte {
        b' '..=b'~' => char::from(*byte).to_string(),
        _ => byte.escape_ascii().to_string(),
    };
    text.map(escaped).collect()
}
