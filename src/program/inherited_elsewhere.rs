//! What stands for `inherited.rs` on systems where clscope starts no program.

use std::process::Command;

pub fn hand_down(_: &mut Command) {}
