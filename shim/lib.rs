//! The library that clscope puts inside another program. It is either a `driver`, which serves a
//! report, or a `layer`, which records calls. `build.rs` compiles it once for each role.
//!
//! It uses only `std`, since `build.rs` compiles it without Cargo. It must not panic, and it keeps
//! no descriptor open. It waits only for room in its channel, and where `--sync`, `sanitize` or a
//! planted fault asks it to.
//!
//! Raw arguments become typed values in `border`. The other modules that allow `unsafe` are entry
//! points, or pass calls and handles on. Those that decide what to record or to answer forbid it.
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod border;
#[allow(unsafe_code)]
mod downstream;
#[cfg(not(without_driver))]
mod driver;
#[allow(unsafe_code)]
mod errno;
#[cfg(not(without_layer))]
mod layer;
#[allow(unsafe_code)]
mod library;
mod locks;
#[allow(unsafe_code)]
mod owned;

// These are compiled into clscope as well.
#[allow(dead_code, reason = "clscope uses the rest")]
mod calls;
#[allow(dead_code, reason = "clscope uses the rest")]
mod identity;
#[allow(dead_code, reason = "clscope uses the writing half")]
mod imitation;
#[allow(unsafe_code)]
mod module;
#[allow(dead_code, reason = "clscope uses the reading half")]
mod record;
#[allow(dead_code, reason = "clscope uses the writing half")]
mod script;
#[allow(dead_code, reason = "clscope uses the rest")]
mod version;
