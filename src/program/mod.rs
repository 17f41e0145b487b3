//! Being inside another program: starting it, choosing its drivers, and following its calls.
//!
//! `run`, `replay`, `trace`, `profile`, `sanitize` and, for `doctor`, `observe` each serve one command. They
//! give typed results, and `print` words them. `audit`, `capture`, `layer` and `ledger` serve any
//! command that watches a program.

pub mod audit;
pub mod caches;
pub mod capture;
#[cfg_attr(not(target_os = "linux"), path = "inherited_elsewhere.rs")]
mod inherited;
pub mod layer;
pub mod ledger;
pub mod lifetimes;
pub mod observe;
mod places;
mod platform_order;
pub mod process;
pub mod profile;
pub mod replay;
pub mod run;
pub mod sanitize;
mod shim;
pub mod sites;
#[cfg_attr(not(target_os = "linux"), path = "size_limit_elsewhere.rs")]
mod size_limit;
pub mod trace;

#[cfg(all(test, target_os = "linux"))]
mod shim_test;
