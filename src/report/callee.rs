//! The function behind a call into a driver. A snapshot stores its name.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::calls::{Call, Function};

/// What was running when a driver failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Callee {
    OpenCl(Function),
    /// A driver's own way to list its platforms, which only loaders use.
    IcdPlatformIds,
    /// ocl-icd's queries about itself.
    LoaderInfo,
    Dlopen,
    Dladdr,
    Exit,
    /// No call was in flight.
    DriversOwnThread,
    /// A name from a snapshot that this release does not know.
    Other(String),
}

const OUTSIDE_THE_DISPATCH_TABLE: [Callee; 6] = [
    Callee::IcdPlatformIds,
    Callee::LoaderInfo,
    Callee::Dlopen,
    Callee::Dladdr,
    Callee::Exit,
    Callee::DriversOwnThread,
];

impl Callee {
    pub fn name(&self) -> &str {
        match self {
            Callee::OpenCl(function) => function.name(),
            Callee::IcdPlatformIds => "clIcdGetPlatformIDsKHR",
            Callee::LoaderInfo => "clGetICDLoaderInfoOCLICD",
            Callee::Dlopen => "dlopen",
            Callee::Dladdr => "dladdr",
            Callee::Exit => "exit",
            Callee::DriversOwnThread => "a thread of its own",
            Callee::Other(name) => name,
        }
    }

    /// The function of the dispatch table, if it is one.
    pub fn opencl(&self) -> Option<Function> {
        match self {
            Callee::OpenCl(function) => Some(*function),
            _ => None,
        }
    }
}

impl Default for Callee {
    fn default() -> Callee {
        Callee::Other(String::new())
    }
}

impl fmt::Display for Callee {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl From<Function> for Callee {
    fn from(function: Function) -> Callee {
        Callee::OpenCl(function)
    }
}

impl From<String> for Callee {
    fn from(name: String) -> Callee {
        if let Some(call) = Call::named(&name) {
            return Callee::OpenCl(call.function);
        }
        let mut known = OUTSIDE_THE_DISPATCH_TABLE.into_iter();
        let found = known.find(|callee| callee.name() == name);
        found.unwrap_or(Callee::Other(name))
    }
}

impl From<Callee> for String {
    fn from(callee: Callee) -> String {
        callee.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_name_is_recognised_or_kept() {
        for (name, callee) in [
            ("clFinish", Callee::OpenCl(Function::clFinish)),
            ("dlopen", Callee::Dlopen),
            ("a thread of its own", Callee::DriversOwnThread),
            ("clFromTheFuture", Callee::Other("clFromTheFuture".into())),
        ] {
            assert_eq!(Callee::from(name.to_owned()), callee);
            assert_eq!(callee.to_string(), name);
        }
    }
}
