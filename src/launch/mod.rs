//! Being inside another program.

pub mod fault;
pub mod replay;
mod shim;
pub mod vendors;
