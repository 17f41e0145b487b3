//! A part of the source that was left out. Each gets a note, so that it is not taken for clean.

use std::collections::BTreeSet;

use super::scene::locate;
use crate::finding::{About, Severity};
use crate::kernel::code::Unreadable;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::Gap;
use crate::kernel::ir::Module;
use crate::kernel::ir::debug::{Location, Node};
use crate::text::prefix;

pub const ABOUT: About = About {
    id: "not-checked",
    summary: "Part of the source could not be checked.",
    details: "The checker met a call with no body, recursion, IR that it does not understand, a \
        sub-group function that only some work-items call, or its limit of steps, or the file \
        holds no kernel. That part is not known to be faulty, and not known to be clean.",
};

/// The most bytes that are quoted of a line of IR.
const MAX_QUOTED_BYTES: usize = 100;

/// What was left out, and where. Each is kept once, however often it was met.
#[derive(Default)]
pub struct Gaps(BTreeSet<(Node, String)>);

impl Gaps {
    pub fn add(&mut self, gap: &Gap, node: Node) {
        self.0.insert((node, describe(gap)));
    }

    pub fn into_notes(self, module: &Module) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        for (node, what) in self.0 {
            notes.push(note(&what, locate(module, node, None)));
        }
        if module.kernels().is_empty() {
            let what = "the file holds no kernel, and helpers are followed only from one";
            notes.push(note(what, Location::default()));
        }
        notes
    }
}

fn note(what: &str, location: Location) -> Diagnostic {
    let message = format!("not checked: {what}");
    Diagnostic::new(&ABOUT, Severity::Note, message, location)
}

fn describe(gap: &Gap) -> String {
    match gap {
        Gap::UnreadableFunction { name, cause } => match cause {
            Unreadable::UnknownIr { line } => {
                let line = prefix(line.trim(), MAX_QUOTED_BYTES);
                format!("`{name}`: its IR is not understood: {line}")
            }
            Unreadable::JumpIntoLoop => format!("`{name}`: it jumps into the middle of a loop"),
        },
        Gap::CallWithoutBody { callee } => {
            format!("the call of `{callee}`, which has no body here")
        }
        Gap::RecursiveCall { callee } => format!("the call of `{callee}`: it is recursive"),
        Gap::CallsTooDeep { callee } => format!("the call of `{callee}`: calls nest too deeply"),
        Gap::LoopsTooDeep { limit } => {
            format!("loops nested over {limit} deep, and what only they lead to")
        }
        Gap::SubGroupsUnknown { callee } => format!(
            "whether whole sub-groups call `{callee}`: only some work-items do, and the device \
             decides which of them form a sub-group"
        ),
        Gap::OutOfSteps { kernel } => {
            format!("the rest of `{kernel}`: the limit of steps for a kernel or a file was reached")
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::kernel::rules::testing::printed;

    const CALL_IN_LOOP: &str = "
        int elsewhere(int value);
        __kernel void k(__global int *io) {
            for (int i = 0; i < 4; i++) io[i] = CALLEE(i);
        }";

    #[test]
    fn a_call_with_no_body_gets_one_note() {
        let source = CALL_IN_LOOP.replace("CALLEE", "elsewhere");
        insta::assert_snapshot!(printed(&source, None), @r"
        note[not-checked]: not checked: the call of `elsewhere`, which has no body here
         --> k.cl:3:5
          |
        3 |     for (int i = 0; i < 4; i++) io[i] = elsewhere(i);
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn a_built_in_needs_no_body() {
        let source = CALL_IN_LOOP.replace("CALLEE", "popcount");
        assert_eq!(printed(&source, None), "");
    }
}
