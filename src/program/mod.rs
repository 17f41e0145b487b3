//! Being inside another program.

pub mod process;
pub mod replay;
pub mod run;
pub mod shim;
pub mod trace;
