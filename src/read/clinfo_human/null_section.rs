//! The calls under "NULL platform behavior".

use crate::layout::clinfo::NULL_RESULTS;
use crate::opencl::errors::SUCCESS;
use crate::report::NullCall;
use crate::report::null_call::NULL_NAME;
use crate::text::pattern;

/// One call, from its label and the words for its result.
pub fn call(label: &str, result: &str) -> NullCall {
    let mut call = NullCall {
        call: label.to_owned(),
        ..NullCall::default()
    };
    let placeholder = pattern!(r"^<.*: error (?<code>-?[0-9]+)>");
    let failure = NULL_RESULTS
        .iter()
        .find(|known| result.starts_with(known.words));
    if let Some(found) = placeholder.captures(result) {
        call.code = found["code"].parse().ok();
    } else if let Some(failure) = failure {
        call.code = Some(failure.code);
        call.platform_name = bracketed(result);
    } else if result.starts_with("Success") {
        call.code = Some(SUCCESS);
        call.platform_suffix = bracketed(result);
    } else if label == NULL_NAME && !result.is_empty() && !result.starts_with('<') {
        call.code = Some(SUCCESS);
        call.platform_name = Some(result.to_owned());
    } else {
        let problem = result.trim_matches(['<', '>']);
        // The misspelling is clinfo's.
        call.problem = Some(problem.replace("plaforms", "platforms"));
    }
    call
}

/// The platform in `Success [NV]` or in `No devices found in platform [Acme?]`.
fn bracketed(result: &str) -> Option<String> {
    let found = pattern!(r"\[(?<platform>.*?)\??\]").captures(result)?;
    Some(found["platform"].to_owned())
}
