//! Calls that name no platform, and so leave the loader to choose one. A report knows each by
//! the label that clinfo gives it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::opencl::names::{ACCELERATOR, ALL_TYPES, CPU, CUSTOM, GPU};

/// One call that names no platform, and how it went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NullCall {
    /// The call, as clinfo labels it.
    pub call: String,
    /// What it returned. Absent where it was not made or did not return.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<i32>,
    /// The platform that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform_suffix: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub device_names: Vec<String>,
    /// Why there is no code, or why the result makes no sense.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

// The labels of the calls, as `NullCall::call` holds them.
pub const NULL_NAME: &str = "clGetPlatformInfo(NULL, CL_PLATFORM_NAME, ...)";
pub const NULL_DEVICES: &str = "clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, ...)";
pub const NULL_DEFAULT: &str = "clCreateContext(NULL, ...) [default]";
pub const NULL_OTHER: &str = "clCreateContext(NULL, ...) [other]";
/// The device types of which a context is asked for, by the end of their names.
pub const NULL_CONTEXT_TYPES: [(&str, u64); 6] = [
    ("DEFAULT", 1),
    ("CPU", CPU),
    ("GPU", GPU),
    ("ACCELERATOR", ACCELERATOR),
    ("CUSTOM", CUSTOM),
    ("ALL", ALL_TYPES),
];

/// The label of the call for one of `NULL_CONTEXT_TYPES`.
pub fn null_context_of_type(name: &str) -> String {
    format!("clCreateContextFromType(NULL, CL_DEVICE_TYPE_{name})")
}
