//! What the driver half serves: prepared bytes and planted faults. clscope writes it, one statement a line,
//! into a file beside the library, so that several copies of the library can serve different machines.

use std::fmt::Write;

pub const FILE_SUFFIX: &str = ".script";
/// Stand-ins for a function's name, for faults outside any call.
pub const AT_LOAD: &str = "load";
pub const AT_EXIT: &str = "exit";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub faults: Vec<Fault>,
    pub platforms: Vec<Entity>,
}

/// A platform or a device.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entity {
    pub replies: Vec<(u32, Reply)>,
    pub faults: Vec<Fault>,
    pub devices: Vec<Entity>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Bytes(Vec<u8>),
    /// Served as an array of pointers.
    Strings(Vec<Vec<u8>>),
    Error(i32),
    /// The size is given as 0 and the value refused.
    ValueError(i32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub call: String,
    pub query: Option<u32>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Return(i32),
    Crash,
    Abort,
    Exit(i32),
    Hang,
    SlowMilliseconds(u64),
    Print(Vec<u8>),
    /// Claims this size or count.
    Claim(u64),
    /// Answers with exactly these bytes.
    Answer(Vec<u8>),
    /// Crashes if another thread enters the call meanwhile.
    Race,
}

pub fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok())
        .collect()
}

impl Fault {
    fn encode(&self) -> String {
        let action = match &self.action {
            Action::Return(code) => format!("return {code}"),
            Action::Crash => "crash ".into(),
            Action::Abort => "abort ".into(),
            Action::Exit(status) => format!("exit {status}"),
            Action::Hang => "hang ".into(),
            Action::SlowMilliseconds(time) => format!("slow {time}"),
            Action::Print(text) => format!("print {}", to_hex(text)),
            Action::Claim(size) => format!("claim {size}"),
            Action::Answer(bytes) => format!("answer {}", to_hex(bytes)),
            Action::Race => "race ".into(),
        };
        format!(
            "fault {} {} {action}\n",
            self.call,
            self.query.map_or(String::new(), |query| query.to_string())
        )
    }

    fn decode(call: &str, query: &str, action: &str, operand: &str) -> Option<Fault> {
        let action = match action {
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
        };
        Some(Fault {
            call: call.to_owned(),
            query: query.parse().ok(),
            action,
        })
    }
}

impl Entity {
    fn encode(&self, heading: &str, text: &mut String) {
        *text += heading;
        for (query, reply) in &self.replies {
            *text += &match reply {
                Reply::Bytes(bytes) => format!("bytes {query} {}\n", to_hex(bytes)),
                Reply::Strings(strings) => {
                    format!(
                        "strings {query} {}\n",
                        strings
                            .iter()
                            .map(|bytes| to_hex(bytes) + ",")
                            .collect::<String>()
                    )
                }
                Reply::Error(code) => format!("error {query} {code}\n"),
                Reply::ValueError(code) => format!("value-error {query} {code}\n"),
            };
        }
        text.extend(self.faults.iter().map(Fault::encode));
        for device in &self.devices {
            device.encode("device\n", text);
        }
    }
}

impl Script {
    pub fn encode(&self) -> String {
        let mut text: String = self.faults.iter().map(Fault::encode).collect();
        for platform in &self.platforms {
            platform.encode("platform\n", &mut text);
        }
        text
    }

    pub fn decode(text: &str) -> Option<Script> {
        let mut script = Script::default();
        for line in text.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["platform"] => script.platforms.push(Entity::default()),
                ["device"] => script.platforms.last_mut()?.devices.push(Entity::default()),
                ["fault", call, query, action, operand] => {
                    let fault = Fault::decode(call, query, action, operand)?;
                    match script.latest() {
                        Some(entity) => entity.faults.push(fault),
                        None => script.faults.push(fault),
                    }
                }
                [form, query, operand] => {
                    let reply = match form {
                        "bytes" => Reply::Bytes(from_hex(operand)?),
                        "strings" => Reply::Strings(
                            operand
                                .split_terminator(',')
                                .map(from_hex)
                                .collect::<Option<_>>()?,
                        ),
                        "error" => Reply::Error(operand.parse().ok()?),
                        "value-error" => Reply::ValueError(operand.parse().ok()?),
                        _ => return None,
                    };
                    script.latest()?.replies.push((query.parse().ok()?, reply));
                }
                _ => return None,
            }
        }
        Some(script)
    }

    fn latest(&mut self) -> Option<&mut Entity> {
        let platform = self.platforms.last_mut()?;
        if platform.devices.is_empty() {
            Some(platform)
        } else {
            platform.devices.last_mut()
        }
    }
}
