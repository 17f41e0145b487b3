//! Carries out the script's planted faults.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use super::refusal::refused;
use super::system::segmentation_fault;
use super::{Given, Outcome, SCRIPT, answer, objects, relay};
use crate::border::{Invocation, kinds};
use crate::calls::constants::CL_SUCCESS;
use crate::script::{Action, Fault, Moment};

/// Carries out the call's faults in their order, up to the first that decides its outcome.
pub fn strike(call: Invocation) -> Option<Outcome> {
    let entity = objects::entity_concerned(call).or_else(|| relay::entity_concerned(call));
    let own_faults = entity.map_or(&[][..], |entity| &entity.faults);
    let moment = Moment::Call(call.function());
    let query = call.first::<kinds::Info>();
    let first_to_decide = |faults: &[Fault]| {
        let of_call = faults.iter().filter(|fault| fault.moment == moment);
        let mut applying = of_call.filter(|fault| fault.query.is_none() || fault.query == query);
        applying.find_map(|fault| act(&fault.action, call))
    };
    let planted = first_to_decide(&SCRIPT.faults).map(|it| (it, "--fault has planted that"));
    let reported = || {
        Some((
            first_to_decide(own_faults)?,
            "so it did for the tool that made the report",
        ))
    };
    let (outcome, reason) = planted.or_else(reported)?;
    // Without `--on`, the driver is to pass for a faulty one, which would say nothing.
    Some(outcome.map_err(|code| match relay::is_on() {
        true => refused(code, reason.into()).explained(call.function()),
        false => code,
    }))
}

/// Carries out the faults of a moment outside any call.
pub fn strike_at(moment: Moment) {
    for fault in &SCRIPT.faults {
        if fault.moment == moment {
            disturb(&fault.action);
        }
    }
}

pub fn is_planted_at(moment: Moment) -> bool {
    SCRIPT.faults.iter().any(|fault| fault.moment == moment)
}

/// `None` if the call is still to be served.
fn act(action: &Action, call: Invocation) -> Option<Outcome> {
    match action {
        Action::Return(CL_SUCCESS) => Some(Ok(Given::Nothing)),
        Action::Return(code) => Some(Err(*code)),
        Action::Answer(bytes) => Some(call.info_request()?.answer(bytes).map(|()| Given::Nothing)),
        Action::Claim(claimed) => {
            let outcome = answer(call);
            if let Some(count) = call.first::<kinds::CountOut>() {
                count.set(*claimed as u32);
            }
            if let Some(size) = call.first::<kinds::SizeOut>() {
                size.set(*claimed as usize);
            }
            Some(outcome)
        }
        _ => {
            disturb(action);
            None
        }
    }
}

/// Carries out an action that needs no call.
fn disturb(action: &Action) {
    match action {
        Action::Crash => segmentation_fault(),
        Action::Abort => std::process::abort(),
        Action::Exit(status) => std::process::exit(*status),
        Action::Hang => loop {
            sleep(Duration::from_secs(3600));
        },
        Action::SlowMilliseconds(time) => sleep(Duration::from_millis(*time)),
        Action::Print(text) => {
            let line = [text.as_slice(), b"\n"].concat();
            let _ = std::io::stdout().write_all(&line);
        }
        Action::Race => crash_in_company(),
        Action::Return(_) | Action::Claim(_) | Action::Answer(_) => {}
    }
}

/// Stays long enough for another thread to come in, and crashes if one does.
fn crash_in_company() {
    const STAY: Duration = Duration::from_millis(100);
    static OCCUPIED: AtomicBool = AtomicBool::new(false);
    if OCCUPIED.swap(true, Ordering::SeqCst) {
        segmentation_fault();
    }
    sleep(STAY);
    OCCUPIED.store(false, Ordering::SeqCst);
}
