//! Being inside another program.

pub mod fault;
pub mod filling;
pub mod program;
pub mod replay;
pub mod shim;
pub mod vendors;
