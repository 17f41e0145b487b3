//! What `replay --on` tells the driver: which real device computes, and what each reported device
//! would refuse. clscope compiles this file too.
//!
//! The script says what a program is shown. This says what is enforced, and so holds only what the
//! report itself gives. It has one statement a line: a word, a space and the rest.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::identity::Identity;
use crate::version::Version;

/// With this file beside its library, the driver passes work on.
pub fn file_beside(library: &Path) -> PathBuf {
    let mut path = library.as_os_str().to_owned();
    path.push(".imitation");
    path.into()
}

/// What the driver exports for a layer. If this thread's last call of the function with this number
/// was refused with this code, it writes the reason into the room, and gives its length.
#[allow(dead_code, reason = "only the shim uses it")]
pub type LastRefusal =
    unsafe extern "system" fn(function: usize, code: i32, room: usize, capacity: usize) -> usize;

/// Stands between a word that a device's compiler lacks and what it takes, as in
/// `double_needs_cl_khr_fp64`. The real compiler knows no such name, and says so in its log.
pub const NEEDS: &str = "_needs_";

/// No text in it has a line break, or anything else that a terminal would act on.
#[derive(Debug, Default, PartialEq)]
pub struct Imitation {
    pub real: RealDevice,
    /// As in the script.
    pub platforms: Vec<PlatformLimits>,
}

#[derive(Debug, Default, PartialEq)]
pub struct RealDevice {
    pub title: String,
    /// With `device_type`, it tells a layer whose faults to allow for.
    pub platform_name: String,
    pub device_type: u64,
    /// Its driver's file, in hexadecimal, since a path may hold anything.
    pub library: String,
    /// Among the platforms of that driver.
    pub platform: Identity,
    pub device: Identity,
    /// In JSON, for a `sanitize` that watches the program and compiles as this device does.
    pub answers: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct PlatformLimits {
    pub title: String,
    /// It has no function of a later one.
    pub version: Option<Version>,
    pub devices: Vec<Limits>,
}

/// What is known of one reported device. Whatever is absent refuses nothing.
#[derive(Debug, Default, PartialEq)]
pub struct Limits {
    pub title: String,
    /// By the number of the query that gives each.
    pub numbers: BTreeMap<u32, Limit>,
    /// The most work-items of a group in each dimension.
    pub item_sizes: Vec<u64>,
    pub lacks: Vec<Ability>,
    pub extensions: Option<Vec<String>>,
    /// The highest that `-cl-std` may name.
    pub newest_language: Option<Version>,
    /// What the real compiler is told where a build names none.
    pub default_language: Option<Version>,
    /// The lines that give a source this device's macros.
    pub preamble: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub stated: u64,
    /// How much higher it may really be, where the report rounds it.
    pub doubt: u64,
}

impl Limit {
    pub fn admits(self, asked: u64) -> bool {
        asked <= self.stated.saturating_add(self.doubt)
    }
}

macro_rules! abilities {
    ($($(#[$note:meta])* $ability:ident,)*) => {
        /// What a device either has or lacks.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Ability {
            $($(#[$note])* $ability),*
        }

        impl Ability {
            pub const ALL: &[Ability] = &[$(Ability::$ability),*];
        }
    };
}

abilities! {
    /// It takes work at all.
    Availability,
    Compiler,
    Linker,
    Doubles,
    Halves,
    Images,
    SharedMemory,
    FineGrainedMemory,
    SharedAtomics,
    Pipes,
    OutOfOrderQueues,
    QueuesOnDevice,
    NativeKernels,
    IntermediateLanguage,
    SubGroups,
    /// A group's size need not divide the launch's.
    UnevenGroups,
}

impl Imitation {
    /// That of a driver's library, if it has one.
    pub fn beside(library: &Path) -> Option<Imitation> {
        Imitation::parse(&std::fs::read_to_string(file_beside(library)).ok()?)
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Imitation> {
        let mut imitation = Imitation::default();
        for line in text.split_terminator('\n') {
            let (word, rest) = line.split_once(' ')?;
            imitation.take_in(word, rest)?;
        }
        Some(imitation)
    }

    fn take_in(&mut self, word: &str, rest: &str) -> Option<()> {
        match word {
            "real" => self.real.title = rest.into(),
            "real-platform-name" => self.real.platform_name = rest.into(),
            "real-type" => self.real.device_type = rest.parse().ok()?,
            "real-answers" => self.real.answers = rest.into(),
            "real-library" => self.real.library = rest.into(),
            "real-platform" => self.real.platform = Identity::parse(rest)?,
            "real-device" => self.real.device = Identity::parse(rest)?,
            "platform" => self.platforms.push(PlatformLimits {
                title: rest.into(),
                ..PlatformLimits::default()
            }),
            "platform-version" => self.platforms.last_mut()?.version = Version::parse(rest),
            "device" => self.platforms.last_mut()?.devices.push(Limits {
                title: rest.into(),
                ..Limits::default()
            }),
            _ => {
                let device = self.platforms.last_mut()?.devices.last_mut()?;
                device.take_in(word, rest)?;
            }
        }
        Some(())
    }
}

impl Limits {
    fn take_in(&mut self, word: &str, rest: &str) -> Option<()> {
        let words = rest.split_whitespace();
        match word {
            "limit" => {
                let [query, stated, doubt] = Vec::from_iter(words).try_into().ok()?;
                let (stated, doubt) = (stated.parse().ok()?, doubt.parse().ok()?);
                self.numbers
                    .insert(query.parse().ok()?, Limit { stated, doubt });
            }
            "item-size" => self.item_sizes.push(rest.parse().ok()?),
            "lacks" => {
                let is_named = |ability: &&Ability| format!("{ability:?}") == rest;
                self.lacks.push(*Ability::ALL.iter().find(is_named)?);
            }
            "extensions" => self.extensions = Some(words.map(String::from).collect()),
            "newest-language" => self.newest_language = Version::parse(rest),
            "default-language" => self.default_language = Version::parse(rest),
            "preamble" => self.preamble.push(rest.into()),
            _ => return None,
        }
        Some(())
    }
}

impl fmt::Display for Imitation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "real {}", self.real.title)?;
        writeln!(f, "real-platform-name {}", self.real.platform_name)?;
        writeln!(f, "real-type {}", self.real.device_type)?;
        writeln!(f, "real-answers {}", self.real.answers)?;
        writeln!(f, "real-library {}", self.real.library)?;
        writeln!(f, "real-platform {}", self.real.platform)?;
        writeln!(f, "real-device {}", self.real.device)?;
        for platform in &self.platforms {
            writeln!(f, "platform {}", platform.title)?;
            write_each(f, "platform-version", platform.version)?;
            for device in &platform.devices {
                device.fmt(f)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "device {}", self.title)?;
        for (query, Limit { stated, doubt }) in &self.numbers {
            writeln!(f, "limit {query} {stated} {doubt}")?;
        }
        write_each(f, "item-size", &self.item_sizes)?;
        let lacks = self.lacks.iter().map(|ability| format!("{ability:?}"));
        write_each(f, "lacks", lacks)?;
        let extensions = self.extensions.as_ref().map(|names| names.join(" "));
        write_each(f, "extensions", extensions)?;
        write_each(f, "newest-language", self.newest_language)?;
        write_each(f, "default-language", self.default_language)?;
        write_each(f, "preamble", &self.preamble)
    }
}

/// One statement for each item, and so none for an absent value.
fn write_each(
    f: &mut fmt::Formatter,
    word: &str,
    items: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    (items.into_iter()).try_for_each(|item| writeln!(f, "{word} {item}"))
}
