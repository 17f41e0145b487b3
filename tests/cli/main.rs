//! Runs the real binary, on real drivers and on the fake one. `scripts/test` installs what these need.
#![cfg(target_os = "linux")]

mod clinfo;
mod diff;
mod faults;
mod formats;
mod snapshot;
mod support;
