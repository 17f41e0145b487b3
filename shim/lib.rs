//! The library that clscope puts inside another program: a driver that serves a report, and a layer that records
//! calls. It uses only `std`, since `build.rs` compiles it without Cargo.
#![allow(unsafe_code)]

mod arguments;
#[allow(dead_code, reason = "clscope uses the rest")]
mod calls;
mod driver;
mod layer;
mod module;
#[allow(dead_code, reason = "clscope uses the reading half")]
mod record;
#[allow(dead_code, reason = "clscope uses the writing half")]
mod script;
