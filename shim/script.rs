//! What the driver serves: prepared answers and planted faults.
//!
//! clscope writes the script into a file beside the library, so that several copies of the library
//! can serve different machines. It has one statement a line. `platform` and `device` each begin
//! an entity, and any other statement belongs to the entity that was begun last.

use std::fmt;

use crate::calls::image_formats::access_in;
use crate::calls::{Call, Function};

/// Added to the library's file name.
pub const FILE_SUFFIX: &str = ".script";

/// What the driver says when it refuses a launch. The library of every release holds these words,
/// so they also tell it from a user's own.
pub const REFUSED_LAUNCH: &str = "clscope: the kernel launch fails because this device is replayed \
    from a report and computes nothing";

/// One driver.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// These strike whichever platform or device a call concerns.
    pub faults: Vec<Fault>,
    pub platforms: Vec<Entity>,
}

/// A platform or a device.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entity {
    /// By the number of the query.
    pub replies: Vec<(u32, Reply)>,
    /// These strike only the calls that concern this entity.
    pub faults: Vec<Fault>,
    pub devices: Vec<Entity>,
    /// A device's image formats, as far as the report has them.
    pub format_lists: Vec<FormatList>,
}

/// What `clGetSupportedImageFormats` says for one access and one type of image.
#[derive(Clone, Debug, PartialEq)]
pub struct FormatList {
    /// One bit of `cl_mem_flags`.
    pub access: u64,
    pub image_type: u32,
    /// Each format's channel order and channel type, or the error code.
    pub reply: Result<Vec<[u32; 2]>, i32>,
}

/// What the driver says to one query.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Bytes(Vec<u8>),
    /// C strings, served as an array of pointers.
    Strings(Vec<Vec<u8>>),
    Error(i32),
    /// The size is given and the value refused.
    ValueError {
        code: i32,
        size: usize,
    },
}

/// A planted misbehaviour.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub moment: Moment,
    /// Limits a fault in a `clGet…Info` function to one query.
    pub query: Option<u32>,
    pub action: Action,
}

/// When a fault strikes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// As the library is loaded.
    Load,
    /// As the process ends.
    Exit,
    Call(Function),
}

/// What a fault does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Returns this code and does nothing else, even if it is that of success.
    Return(i32),
    Crash,
    Abort,
    Exit(i32),
    Hang,
    SlowMilliseconds(u64),
    /// Prints this line to standard output.
    Print(Vec<u8>),
    /// Claims this size or count.
    Claim(u64),
    /// Answers with exactly these bytes.
    Answer(Vec<u8>),
    /// Crashes if another thread enters the call meanwhile.
    Race,
}

/// Two lower-case digits a byte.
pub fn to_hex(bytes: &[u8]) -> String {
    let halves = bytes.iter().flat_map(|byte| [byte / 16, byte % 16]);
    halves
        .filter_map(|half| char::from_digit(half.into(), 16))
        .collect()
}

pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok())
        .collect()
}

impl Script {
    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Script> {
        let mut script = Script::default();
        for line in text.lines() {
            let words: Vec<&str> = line.split(' ').collect();
            match words[..] {
                ["platform"] => script.platforms.push(Entity::default()),
                ["device"] => script.platforms.last_mut()?.devices.push(Entity::default()),
                ["fault", moment, query, action, operand] => {
                    let fault = Fault {
                        moment: Moment::named(moment)?,
                        query: query.parse().ok(),
                        action: Action::parse(action, operand)?,
                    };
                    match script.last_entity() {
                        Some(entity) => entity.faults.push(fault),
                        None => script.faults.push(fault),
                    }
                }
                [form, access, image_type, operand] => {
                    let list = FormatList::parse(form, access, image_type, operand)?;
                    script.last_entity()?.format_lists.push(list);
                }
                [form, query, operand] => {
                    let reply = (query.parse().ok()?, Reply::parse(form, operand)?);
                    script.last_entity()?.replies.push(reply);
                }
                _ => return None,
            }
        }
        Some(script)
    }

    fn last_entity(&mut self) -> Option<&mut Entity> {
        let platform = self.platforms.last_mut()?;
        if platform.devices.is_empty() {
            Some(platform)
        } else {
            platform.devices.last_mut()
        }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for fault in &self.faults {
            fault.write(f)?;
        }
        for platform in &self.platforms {
            platform.write("platform", f)?;
        }
        Ok(())
    }
}

impl Entity {
    pub fn reply(&self, query: u32) -> Option<&Reply> {
        let (_, reply) = self.replies.iter().find(|(known, _)| *known == query)?;
        Some(reply)
    }

    /// The formats of an image that is made with these flags, each a channel order and a channel
    /// type. `None` where the report does not say.
    pub fn image_formats(&self, mem_flags: u64, image_type: u32) -> Option<Vec<[u32; 2]>> {
        self.format_list(mem_flags, image_type)?.reply.clone().ok()
    }

    pub fn format_list(&self, mem_flags: u64, image_type: u32) -> Option<&FormatList> {
        let wanted = (access_in(mem_flags), image_type);
        let mut lists = self.format_lists.iter();
        lists.find(|list| (list.access, list.image_type) == wanted)
    }

    fn write(&self, heading: &str, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{heading}")?;
        for (query, reply) in &self.replies {
            reply.write(*query, f)?;
        }
        for list in &self.format_lists {
            list.write(f)?;
        }
        for fault in &self.faults {
            fault.write(f)?;
        }
        for device in &self.devices {
            device.write("device", f)?;
        }
        Ok(())
    }
}

impl Reply {
    fn write(&self, query: u32, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reply::Bytes(bytes) => writeln!(f, "bytes {query} {}", to_hex(bytes)),
            Reply::Strings(strings) => {
                let list: String = strings.iter().map(|bytes| to_hex(bytes) + ",").collect();
                writeln!(f, "strings {query} {list}")
            }
            Reply::Error(code) => writeln!(f, "error {query} {code}"),
            Reply::ValueError { code, size } => writeln!(f, "value-error {query} {code},{size}"),
        }
    }

    fn parse(form: &str, operand: &str) -> Option<Reply> {
        Some(match form {
            "bytes" => Reply::Bytes(from_hex(operand)?),
            "strings" => {
                let strings = operand.split_terminator(',').map(from_hex);
                Reply::Strings(strings.collect::<Option<_>>()?)
            }
            "error" => Reply::Error(operand.parse().ok()?),
            "value-error" => {
                let (code, size) = operand.split_once(',').unwrap_or((operand, "0"));
                Reply::ValueError {
                    code: code.parse().ok()?,
                    size: size.parse().ok()?,
                }
            }
            _ => return None,
        })
    }
}

impl FormatList {
    /// Always four words, of which the last may be empty.
    fn write(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (access, image_type) = (self.access, self.image_type);
        match &self.reply {
            Ok(formats) => {
                write!(f, "formats {access} {image_type} ")?;
                for [channel_order, channel_type] in formats {
                    write!(f, "{channel_order}:{channel_type},")?;
                }
                writeln!(f)
            }
            Err(code) => writeln!(f, "formats-error {access} {image_type} {code}"),
        }
    }

    fn parse(form: &str, access: &str, image_type: &str, operand: &str) -> Option<FormatList> {
        let format = |text: &str| {
            let (channel_order, channel_type) = text.split_once(':')?;
            Some([channel_order.parse().ok()?, channel_type.parse().ok()?])
        };
        let formats = operand.split_terminator(',').map(format);
        Some(FormatList {
            access: access.parse().ok()?,
            image_type: image_type.parse().ok()?,
            reply: match form {
                "formats" => Ok(formats.collect::<Option<_>>()?),
                "formats-error" => Err(operand.parse().ok()?),
                _ => return None,
            },
        })
    }
}

impl Fault {
    /// Always five words, of which the query and the operand may be empty.
    fn write(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let query = self.query.map_or(String::new(), |query| query.to_string());
        write!(f, "fault {} {query} ", self.moment.name())?;
        match &self.action {
            Action::Return(code) => writeln!(f, "return {code}"),
            Action::Crash => writeln!(f, "crash "),
            Action::Abort => writeln!(f, "abort "),
            Action::Exit(status) => writeln!(f, "exit {status}"),
            Action::Hang => writeln!(f, "hang "),
            Action::SlowMilliseconds(time) => writeln!(f, "slow {time}"),
            Action::Print(text) => writeln!(f, "print {}", to_hex(text)),
            Action::Claim(size) => writeln!(f, "claim {size}"),
            Action::Answer(bytes) => writeln!(f, "answer {}", to_hex(bytes)),
            Action::Race => writeln!(f, "race "),
        }
    }
}

impl Action {
    fn parse(action: &str, operand: &str) -> Option<Action> {
        Some(match action {
            "return" => Action::Return(operand.parse().ok()?),
            "crash" => Action::Crash,
            "abort" => Action::Abort,
            "exit" => Action::Exit(operand.parse().ok()?),
            "hang" => Action::Hang,
            "slow" => Action::SlowMilliseconds(operand.parse().ok()?),
            "print" => Action::Print(from_hex(operand)?),
            "claim" => Action::Claim(operand.parse().ok()?),
            "answer" => Action::Answer(from_hex(operand)?),
            "race" => Action::Race,
            _ => return None,
        })
    }
}

impl Moment {
    /// `load`, `exit` or the name of a function.
    pub fn named(name: &str) -> Option<Moment> {
        Some(match name {
            "load" => Moment::Load,
            "exit" => Moment::Exit,
            _ => Moment::Call(Call::named(name)?.function),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Moment::Load => "load",
            Moment::Exit => "exit",
            Moment::Call(function) => function.name(),
        }
    }
}
