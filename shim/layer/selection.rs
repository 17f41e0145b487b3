//! The platforms and devices that a program gets to see. clscope compiles this file too.
//!
//! clscope writes the selection into a file beside the library, so the layer needs nothing more of
//! it.

use std::fmt;

use crate::identity::Identity;

/// Its presence makes the layer filter devices, in place of recording calls.
pub const SELECTION_FILE: &str = "selection";

/// Whatever is not named here is hidden.
#[derive(Debug, Default, PartialEq)]
pub struct Selection {
    pub platforms: Vec<SelectedPlatform>,
}

#[derive(Debug, PartialEq)]
pub struct SelectedPlatform {
    pub identity: Identity,
    pub devices: Vec<Identity>,
}

impl Selection {
    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Selection> {
        let mut platforms: Vec<SelectedPlatform> = Vec::new();
        for line in text.lines() {
            let (kind, rest) = line.split_once(' ')?;
            let identity = Identity::parse(rest)?;
            match kind {
                "platform" => platforms.push(SelectedPlatform {
                    identity,
                    devices: Vec::new(),
                }),
                "device" => platforms.last_mut()?.devices.push(identity),
                _ => return None,
            }
        }
        Some(Selection { platforms })
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for SelectedPlatform { identity, devices } in &self.platforms {
            writeln!(f, "platform {identity}")?;
            for device in devices {
                writeln!(f, "device {device}")?;
            }
        }
        Ok(())
    }
}
