//! What the standard says: queries, their types and gates, named values and error codes.

pub mod errors;
pub mod gate;
pub mod minimums;
pub mod names;
pub mod object_queries;
mod queries;
mod query;
mod version;

pub use queries::{DEVICE_QUERIES, LOADER_QUERIES, PLATFORM_QUERIES};
pub use query::{KERNEL_MULTIPLE, Kind, Query, Unit, all_queries, query};
pub use version::Version;

#[cfg(all(test, target_os = "linux"))]
mod headers_test;
