//! What the standard says: queries, their types and gates, named values and error codes.

mod call_kind;
pub mod errors;
pub mod gate;
pub mod images;
mod key;
pub mod minimums;
pub mod names;
pub mod object_queries;
pub mod queries;
mod query;

pub use crate::version::Version;
pub use call_kind::CallKind;
pub use key::{AnsweredBy, AnyQuery, Key};
pub use queries::{DEVICE_QUERIES, LOADER_QUERIES, PLATFORM_QUERIES};
pub use query::{KERNEL_MULTIPLE, Kind, Query, Scope, Unit, all_queries, query};

#[cfg(all(test, target_os = "linux"))]
mod headers_test;
