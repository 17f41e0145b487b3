//! The tests of the built-ins that only compute.

mod against_pocl;
mod declared;
mod known_values;
mod samples;
mod table;
mod unset_values;

/// Every test's kernel may use doubles, and one that PoCL does not see may use halves.
const PREAMBLE: &str = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
";
