//! Where a program's code comes from.

use std::path::PathBuf;
use std::rc::Rc;

use super::object::ObjectName;

/// All that a program is made of: one part, or several that were linked.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub parts: Vec<Result<Rc<Source>, Opaque>>,
}

/// The text of a program that was made from source, and how it was compiled.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Source {
    pub program: ObjectName,
    /// Its strings, joined. It may end in NULs.
    pub text: Rc<[u8]>,
    /// Those of its latest build that succeeded.
    pub options: String,
    /// Those that `clCompileProgram` was given.
    pub headers: Vec<Header>,
    /// The process's working folder at that build, where it is known.
    pub folder: Option<PathBuf>,
}

/// A header that is in the program's memory and in no file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Header {
    /// As an `#include` names it.
    pub name: String,
    pub text: Rc<[u8]>,
}

/// Code whose source is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opaque {
    Binary,
    /// Such as SPIR-V.
    IntermediateLanguage,
    BuiltIn,
    /// No recorded call made it. An extension's function or a parent process may have.
    Unseen,
}

impl Recipe {
    pub fn of(part: Result<Rc<Source>, Opaque>) -> Rc<Recipe> {
        Rc::new(Recipe { parts: vec![part] })
    }

    /// What the first part without a source is.
    pub fn opaque_part(&self) -> Option<Opaque> {
        self.parts
            .iter()
            .find_map(|part| part.as_ref().err().copied())
    }

    pub fn has_all_sources(&self) -> bool {
        self.opaque_part().is_none()
    }

    /// The sources of all parts, or what the first one without a source is.
    pub fn sources(&self) -> Result<Vec<Rc<Source>>, Opaque> {
        self.parts.iter().cloned().collect()
    }
}
