//! The `--fault` syntax. A fault that could never strike is refused.

use anyhow::{Context, Result, bail, ensure};

use super::encode::c_string;
use crate::calls::{Function, Kind};
use crate::opencl::{self, errors};
use crate::script::{Action, Fault, Moment, from_hex};

/// The option's long help.
pub const HELP: &str = "\
Plant a fault: CALL[:QUERY]=ACTION. May be repeated.

CALL is an OpenCL function, `load` or `exit`. QUERY limits an info call to one query.
ACTION is one of:
  -5, CL_OUT_OF_RESOURCES   return this code (0 succeeds and does nothing)
  crash, abort, exit[:N]    end the program
  hang, slow:MILLISECONDS   never return, or return late
  race                      stay 100 ms in the call, and crash if another thread
                            enters a call with this fault meanwhile
  print:TEXT                print to standard output
  claim:N                   report this size or count
  bytes:HEX, text:TEXT      answer a query with exactly this";

/// Reads `CALL[:QUERY]=ACTION`.
pub fn parse(text: &str) -> Result<Fault> {
    let (place, action) = text
        .split_once('=')
        .context("expected CALL=ACTION, such as clCreateContext=-5")?;
    let (call, query) = split_at_colon(place);
    let moment = parse_moment(call)?;
    let name = moment.name();
    ensure!(
        query.is_none() || takes(moment, Kind::Info),
        "{name} takes no query"
    );
    let query = query.map(parse_query).transpose()?;
    let action = parse_action(action)?;
    ensure!(
        applies(&action, moment),
        "that action does not apply to {name}"
    );
    Ok(Fault {
        moment,
        query,
        action,
    })
}

fn split_at_colon(text: &str) -> (&str, Option<&str>) {
    match text.split_once(':') {
        Some((head, tail)) => (head, Some(tail)),
        None => (text, None),
    }
}

fn parse_moment(name: &str) -> Result<Moment> {
    // The name under which a loader calls it, and so the one that `doctor` shows.
    if name == "clIcdGetPlatformIDsKHR" {
        return Ok(Moment::Call(Function::clGetPlatformIDs));
    }
    Moment::named(name)
        .with_context(|| format!("{name} is not an OpenCL function, `load` or `exit`"))
}

/// A query's name or its number.
fn parse_query(text: &str) -> Result<u32> {
    if let Some(query) = opencl::query(text) {
        return Ok(query.value);
    }
    match parse_number(text).map(u32::try_from) {
        Ok(Ok(value)) => Ok(value),
        _ => bail!("{text} is not a known query"),
    }
}

fn parse_number(text: &str) -> Result<u64> {
    let parsed = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    parsed.with_context(|| format!("`{text}` is not a number"))
}

fn parse_action(text: &str) -> Result<Action> {
    let code = text.strip_prefix("error:").unwrap_or(text);
    if let Some(code) = code.parse().ok().or(errors::code_named(code)) {
        return Ok(Action::Return(code));
    }
    Ok(match split_at_colon(text) {
        ("crash", None) => Action::Crash,
        ("abort", None) => Action::Abort,
        ("hang", None) => Action::Hang,
        ("race", None) => Action::Race,
        ("exit", None) => Action::Exit(1),
        ("exit", Some(status)) => Action::Exit(parse_number(status)?.try_into()?),
        ("slow", Some(time)) => Action::SlowMilliseconds(parse_number(time)?),
        ("claim", Some(size)) => Action::Claim(parse_number(size)?),
        ("print", Some(line)) => Action::Print(line.into()),
        ("text", Some(answer)) => Action::Answer(c_string(answer)),
        ("bytes", Some(hex)) => {
            Action::Answer(from_hex(hex).context("expected pairs of hexadecimal digits")?)
        }
        _ => bail!("`{text}` is not an action; see --help"),
    })
}

fn applies(action: &Action, moment: Moment) -> bool {
    match action {
        Action::Return(_) => matches!(moment, Moment::Call(_)),
        Action::Answer(_) => takes(moment, Kind::Info),
        Action::Claim(_) => takes(moment, Kind::Info) || takes(moment, Kind::CountOut),
        _ => true,
    }
}

fn takes(moment: Moment, kind: Kind) -> bool {
    matches!(moment, Moment::Call(function) if function.signature().takes(kind))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::Script;

    #[test]
    fn every_action_survives_the_script() {
        let faults = [
            "load=crash",
            "exit=abort",
            "clFinish=CL_OUT_OF_RESOURCES",
            "clFinish=exit",
            "clFinish=hang",
            "clFinish=race",
            "clFinish=slow:20",
            "clFinish=print:two words",
            "clIcdGetPlatformIDsKHR=claim:0x10",
            "clGetDeviceInfo:CL_DEVICE_NAME=text:a:b",
            "clGetDeviceInfo:0x1000=bytes:",
        ];
        let script = Script {
            faults: faults.map(|fault| parse(fault).unwrap()).into(),
            platforms: Vec::new(),
        };
        assert_eq!(Script::parse(&script.to_string()), Some(script));
    }

    #[test]
    fn a_fault_that_could_never_strike_is_refused() {
        let error = |fault| parse(fault).unwrap_err().to_string();
        assert_eq!(error("load=-5"), "that action does not apply to load");
        assert_eq!(error("clFinish:1=crash"), "clFinish takes no query");
        assert_eq!(error("clGetDeviceInfo:X=-5"), "X is not a known query");
    }
}
