//! "NULL platform behavior".

use super::human::row;
use crate::layout::clinfo::{NULL_HEADING, NULL_RESULTS, as_clinfo_spells};
use crate::opencl::errors::{DEVICE_NOT_FOUND, INVALID_PLATFORM};
use crate::report::NullCall;
use crate::report::null_call::{NULL_DEFAULT, NULL_DEVICES, NULL_NAME, NULL_OTHER};

pub fn print(text: &mut String, calls: &[NullCall]) {
    *text += NULL_HEADING;
    text.push('\n');
    for call in calls {
        row(text, &call.call, &result(call));
        if !call.device_names.is_empty() && call.problem.is_none() {
            row(
                text,
                "  Platform Name",
                call.platform_name.as_deref().unwrap_or_default(),
            );
            call.device_names
                .iter()
                .for_each(|name| row(text, "  Device Name", name));
        }
    }
}

fn result(call: &NullCall) -> String {
    let label = call.call.as_str();
    let name = call.platform_name.as_deref().unwrap_or_default();
    let code = match (&call.problem, call.code) {
        (Some(problem), _) => return format!("<{}>", as_clinfo_spells(problem)),
        (None, code) => code.unwrap_or(INVALID_PLATFORM),
    };
    // clinfo has words for a code only in the calls where it expects that code.
    let is_expected = match label {
        NULL_NAME => code == INVALID_PLATFORM,
        NULL_DEVICES | NULL_DEFAULT => code == INVALID_PLATFORM || code == DEVICE_NOT_FOUND,
        _ => label != NULL_OTHER,
    };
    match (
        label,
        code,
        NULL_RESULTS
            .iter()
            .find(|(known, _)| *known == code && is_expected),
    ) {
        (NULL_DEVICES, DEVICE_NOT_FOUND, Some((_, words))) => format!("{words} [{name}?]"),
        (.., Some((_, words))) => words.to_string(),
        (NULL_NAME, 0, _) => name.into(),
        (NULL_DEVICES | NULL_DEFAULT | NULL_OTHER, 0, _) => {
            format!(
                "Success [{}]",
                call.platform_suffix.as_deref().unwrap_or_default()
            )
        }
        (_, 0, _) => format!("Success ({})", call.device_names.len()),
        _ => format!("<{} : error {code}>", failed_step(label)),
    }
}

fn failed_step(label: &str) -> String {
    match label {
        NULL_NAME => "checkNullGetPlatformName:3974: get CL_PLATFORM_NAME".into(),
        NULL_DEVICES => "checkNullGetDevices:4063: get device IDs".into(),
        NULL_DEFAULT => {
            "checkNullCtx:4108: create context with device from default platform".into()
        }
        NULL_OTHER => {
            "checkNullCtx:4108: create context with device from non-default platform".into()
        }
        _ => {
            let kind = label
                .rsplit(' ')
                .next()
                .unwrap_or_default()
                .trim_end_matches(')');
            format!("checkNullCtxFromType:4160: create context from type {kind}")
        }
    }
}
