//! Runs the real binary, on real drivers and on the fake one. `scripts/test` installs what
//! these need.
#![cfg(target_os = "linux")]

mod advice;
mod bench;
mod causes;
mod check;
mod check_launch;
mod clinfo;
mod diff;
mod doctor;
mod explain;
mod extensions;
mod faults;
mod fleet;
mod formats;
mod gate;
mod image_formats;
mod imitation;
mod install;
mod launch;
mod limits;
mod logs;
mod manual;
mod nesting;
mod objects;
mod pages;
mod process;
mod profile;
mod program;
mod replay;
mod run;
mod sanitize;
mod snapshot;
mod stage;
mod stored;
mod support;
mod trace;
