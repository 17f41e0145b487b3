//! The section "NULL platform behavior", which only the human layout has.

use super::human::write_row;
use crate::layout::clinfo::{NULL_HEADING, NULL_RESULTS, as_clinfo_spells};
use crate::opencl::errors::{DEVICE_NOT_FOUND, INVALID_PLATFORM, SUCCESS};
use crate::opencl::queries::CL_PLATFORM_NAME;
use crate::report::NullCall;
use crate::report::null_call::{NULL_DEFAULT, NULL_DEVICES, NULL_NAME, NULL_OTHER};

pub fn write(text: &mut String, calls: &[NullCall]) {
    text.push_str(NULL_HEADING);
    text.push('\n');
    for call in calls {
        write_row(text, &call.call, &result(call));
        if call.problem.is_none() && !call.device_names.is_empty() {
            write_row(text, "  Platform Name", platform_name(call));
            for name in &call.device_names {
                write_row(text, "  Device Name", name);
            }
        }
    }
}

fn platform_name(call: &NullCall) -> &str {
    call.platform_name.as_deref().unwrap_or_default()
}

fn result(call: &NullCall) -> String {
    if let Some(problem) = &call.problem {
        return format!("<{}>", as_clinfo_spells(problem));
    }
    match call.code.unwrap_or(INVALID_PLATFORM) {
        SUCCESS => success(call),
        code => failure(call, code),
    }
}

fn success(call: &NullCall) -> String {
    match call.call.as_str() {
        NULL_NAME => platform_name(call).to_owned(),
        NULL_DEVICES | NULL_DEFAULT | NULL_OTHER => {
            let suffix = call.platform_suffix.as_deref().unwrap_or_default();
            format!("Success [{suffix}]")
        }
        _ => format!("Success ({})", call.device_names.len()),
    }
}

fn failure(call: &NullCall, code: i32) -> String {
    let label = call.call.as_str();
    match words_for(label, code) {
        Some(words) if label == NULL_DEVICES && code == DEVICE_NOT_FOUND => {
            format!("{words} [{}?]", platform_name(call))
        }
        Some(words) => words.to_owned(),
        None => format!("<{} : error {code}>", place_in_clinfo(label)),
    }
}

/// clinfo has words for a code only in the calls from which it expects that code.
fn words_for(label: &str, code: i32) -> Option<&'static str> {
    let is_expected = match label {
        NULL_NAME => code == INVALID_PLATFORM,
        NULL_DEVICES | NULL_DEFAULT => code == INVALID_PLATFORM || code == DEVICE_NOT_FOUND,
        NULL_OTHER => false,
        _ => true,
    };
    let known = NULL_RESULTS.iter().find(|known| known.code == code)?;
    is_expected.then_some(known.words)
}

/// The function, the line and the action that clinfo's placeholder gives for the call.
fn place_in_clinfo(label: &str) -> String {
    const CREATE_CONTEXT: &str = "checkNullCtx:4108: create context with device";
    match label {
        NULL_NAME => format!(
            "checkNullGetPlatformName:3974: get {}",
            CL_PLATFORM_NAME.name
        ),
        NULL_DEVICES => "checkNullGetDevices:4063: get device IDs".into(),
        NULL_DEFAULT => format!("{CREATE_CONTEXT} from default platform"),
        NULL_OTHER => format!("{CREATE_CONTEXT} from non-default platform"),
        _ => {
            // The label ends with the type, as in `…(NULL, CL_DEVICE_TYPE_GPU)`.
            let last_word = label.rsplit(' ').next().unwrap_or_default();
            let device_type = last_word.trim_end_matches(')');
            format!("checkNullCtxFromType:4160: create context from type {device_type}")
        }
    }
}
