//! The `--fault` syntax.

use anyhow::{Context, Result, bail, ensure};

use crate::calls::{Call, Kind};
use crate::opencl::{errors, query};
use crate::script::{AT_EXIT, AT_LOAD, Action, Fault, from_hex};

pub const HELP: &str = "\
Plant a fault: CALL[:QUERY]=ACTION. May be repeated.

CALL is an OpenCL function, `load` or `exit`. QUERY limits an info call to one query.
ACTION is one of:
  -5, CL_OUT_OF_RESOURCES   return this code (0 succeeds and does nothing)
  crash, abort, exit[:N]    end the program
  hang, slow:MILLISECONDS   never return, or return late
  race                      crash if two threads are in the call at once
  print:TEXT                print to standard output
  claim:N                   report this size or count
  bytes:HEX, text:TEXT      answer a query with exactly this";

pub fn parse(text: &str) -> Result<Fault> {
    let (place, action) = text
        .split_once('=')
        .context("expected CALL=ACTION, such as clCreateContext=-5")?;
    let (name, query_name) = place
        .split_once(':')
        .map_or((place, None), |(call, query)| (call, Some(query)));
    let name = if name == "clIcdGetPlatformIDsKHR" {
        "clGetPlatformIDs"
    } else {
        name
    };
    let call = Call::named(name);
    ensure!(
        call.is_some() || [AT_LOAD, AT_EXIT].contains(&name),
        "{name} is not an OpenCL function, `load` or `exit`"
    );
    let takes = |kind| call.is_some_and(|call| call.position_of(kind).is_some());
    ensure!(
        query_name.is_none() || takes(Kind::Info),
        "{name} takes no query"
    );
    let value = |name: &str| {
        query(name)
            .map(|query| query.value)
            .or(number(name).ok().and_then(|value| value.try_into().ok()))
    };
    let query = query_name
        .map(|name| value(name).with_context(|| format!("{name} is not a known query")))
        .transpose()?;
    let action = parse_action(action)?;
    let applies = match action {
        Action::Return(_) => call.is_some(),
        Action::Answer(_) => takes(Kind::Info),
        Action::Claim(_) => takes(Kind::Info) || takes(Kind::CountOut),
        _ => true,
    };
    ensure!(applies, "that action does not apply to {name}");
    Ok(Fault {
        call: name.into(),
        query,
        action,
    })
}

fn number(text: &str) -> Result<u64> {
    let parsed = text
        .strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16));
    parsed.with_context(|| format!("`{text}` is not a number"))
}

fn parse_action(text: &str) -> Result<Action> {
    let code = text.strip_prefix("error:").unwrap_or(text);
    if let Some(code) = code.parse().ok().or(errors::code_named(code)) {
        return Ok(Action::Return(code));
    }
    Ok(
        match text
            .split_once(':')
            .map_or((text, None), |(action, operand)| (action, Some(operand)))
        {
            ("crash", None) => Action::Crash,
            ("abort", None) => Action::Abort,
            ("hang", None) => Action::Hang,
            ("race", None) => Action::Race,
            ("exit", status) => Action::Exit(status.map_or(Ok(1), number)?.try_into()?),
            ("slow", Some(time)) => Action::SlowMilliseconds(number(time)?),
            ("claim", Some(size)) => Action::Claim(number(size)?),
            ("print", Some(text)) => Action::Print(text.into()),
            ("text", Some(text)) => Action::Answer([text.as_bytes(), &[0]].concat()),
            ("bytes", Some(hex)) => {
                Action::Answer(from_hex(hex).context("expected pairs of hexadecimal digits")?)
            }
            _ => bail!("`{text}` is not an action; see --help"),
        },
    )
}
