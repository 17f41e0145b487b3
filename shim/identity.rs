//! How clscope names a platform or a device to the shim. Handles differ in each process, so each is
//! known by its name.

use std::fmt;

/// Tells a device from the others of its platform, or a platform from the others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// Only its visible ASCII characters, which survive any decoding and trimming.
    name: String,
    /// Its place among its namesakes: how many of that name come before it.
    ordinal: usize,
}

impl Identity {
    /// One for each name of a whole list.
    pub fn of_each(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<Identity> {
        let mut identities: Vec<Identity> = Vec::new();
        for name in names {
            let text = name.as_ref().iter().take_while(|byte| **byte != 0);
            let visible = text.filter(|byte| byte.is_ascii_graphic());
            let name: String = visible.map(|byte| char::from(*byte)).collect();
            let ordinal = identities.iter().filter(|one| one.name == name).count();
            identities.push(Identity { name, ordinal });
        }
        identities
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Identity> {
        let (ordinal, name) = text.split_once(' ')?;
        Some(Identity {
            name: name.into(),
            ordinal: ordinal.parse().ok()?,
        })
    }

    pub fn has_earlier_namesake(&self) -> bool {
        self.ordinal > 0
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ordinal, self.name)
    }
}
