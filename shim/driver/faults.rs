//! Carries out planted faults.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use super::objects::Object;
use super::{Outcome, SCRIPT, info, serve};
use crate::arguments::{Arguments, write};
use crate::calls::Kind;
use crate::script::Action;

/// The call's outcome, if a fault decides it.
pub fn strike(arguments: Arguments) -> Option<Outcome> {
    let subject = Object::subject(arguments).and_then(|object| object.entity());
    let query = arguments.of(Kind::Info) as u32;
    let mut faults = SCRIPT
        .faults
        .iter()
        .chain(subject.into_iter().flat_map(|entity| &entity.faults));
    faults.find_map(|fault| {
        let applies =
            fault.call == arguments.call.name && fault.query.is_none_or(|wanted| wanted == query);
        if applies {
            act(&fault.action, arguments)
        } else {
            None
        }
    })
}

pub fn strike_outside_calls(moment: &str) {
    SCRIPT
        .faults
        .iter()
        .filter(|fault| fault.call == moment)
        .for_each(|fault| disturb(&fault.action));
}

fn act(action: &Action, arguments: Arguments) -> Option<Outcome> {
    match action {
        Action::Return(0) => Some(Ok(0)),
        Action::Return(code) => Some(Err(*code)),
        Action::Answer(bytes) => Some(info::reply(arguments, bytes)),
        Action::Claim(claimed) => {
            let outcome = serve::call(arguments);
            write(arguments.of(Kind::CountOut), &[*claimed as u32]);
            write(
                arguments.named("param_value_size_ret"),
                &[*claimed as usize],
            );
            Some(outcome)
        }
        other => {
            disturb(other);
            None
        }
    }
}

fn disturb(action: &Action) {
    static OCCUPIED: AtomicBool = AtomicBool::new(false);
    match action {
        Action::Crash => crash(),
        Action::Abort => std::process::abort(),
        Action::Exit(status) => std::process::exit(*status),
        Action::Hang => loop {
            sleep(Duration::from_secs(3600));
        },
        Action::SlowMilliseconds(time) => sleep(Duration::from_millis(*time)),
        Action::Print(text) => {
            let _ = std::io::stdout().write_all(&[text, &b"\n"[..]].concat());
        }
        Action::Race => {
            if OCCUPIED.swap(true, Ordering::SeqCst) {
                crash();
            }
            sleep(Duration::from_millis(100));
            OCCUPIED.store(false, Ordering::SeqCst);
        }
        Action::Return(_) | Action::Claim(_) | Action::Answer(_) => {}
    }
}

fn crash() {
    // SAFETY: none; a segmentation fault is what was asked for, and the first page is never mapped.
    unsafe { std::ptr::write_volatile(std::ptr::dangling_mut::<u64>(), 0) }
}
