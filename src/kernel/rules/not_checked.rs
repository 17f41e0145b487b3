//! A part of the source that was left out. Each gets a note, so that it is not taken for clean.

use std::collections::{BTreeMap, BTreeSet};

use super::scene::{Scene, locate};
use crate::finding::{About, Severity};
use crate::kernel::code::Unreadable;
use crate::kernel::diagnostic::{Diagnostic, Mark};
use crate::kernel::event::{Gap, Obstacle};
use crate::kernel::ir::debug::{Location, Node};
use crate::kernel::ir::{FunctionId, Module, is_inline_assembly};
use crate::text::prefix;

pub const ABOUT: About = About {
    id: "not-checked",
    summary: "Part of the source could not be checked.",
    details: "The checker met a call with no body, recursion, IR that it does not understand, a \
        sub-group function that only some work-items call, or its limit of steps, or the file \
        holds no kernel. A launch is not checked if its program has no source, as with a cached \
        binary or SPIR-V, or if it uses shared virtual memory; and it is checked only as far as \
        inline assembly, an unknown built-in or a loop that does not end. That part is not known \
        to be faulty, and not known to be clean.",
};

/// The most bytes that are quoted of a line of IR.
const MAX_QUOTED_BYTES: usize = 100;

/// What was left out, and where. Each is kept once, with the kernels in which it was met. `None`
/// stands for a rule that no launch can answer for.
#[derive(Default)]
pub(super) struct Gaps(BTreeMap<(Node, String), BTreeSet<Option<FunctionId>>>);

impl Gaps {
    pub fn add(&mut self, gap: &Gap, node: Node, kernel: Option<FunctionId>) {
        let kernels = self.0.entry((node, describe(gap))).or_default();
        kernels.insert(kernel);
    }

    pub fn into_notes(self, module: &Module) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        for ((node, what), kernels) in self.0 {
            let name = |kernel: Option<FunctionId>| Some(module.name_of(kernel?));
            let names: Option<Vec<String>> = kernels.into_iter().map(name).collect();
            let mut note = note(&what, locate(module, node, None));
            note.open_for = names.unwrap_or_default();
            notes.push(note);
        }
        if module.kernels().is_empty() {
            let what = "the file holds no kernel, and helpers are followed only from one";
            notes.push(note(what, Location::default()));
        }
        notes
    }
}

/// The note for the part of a launch that could not be executed.
pub(super) fn judge(gap: &Gap, scene: &Scene) -> Diagnostic {
    let mut note = scene.diagnostic(&ABOUT, Severity::Note, headline(&describe(gap)));
    if let Some(sightings) = &mut note.finding.sightings {
        sightings.work_item = None;
    }
    if let Some(remedy) = remedy(gap) {
        note = note.advise(remedy);
    }
    known_by_its_message(note)
}

/// A note that belongs to no line.
pub fn without_place(what: &str, remedy: &str) -> Diagnostic {
    known_by_its_message(note(what, Location::default()).advise(remedy))
}

/// Where a loop is given up differs from one launch to the next.
fn known_by_its_message(mut note: Diagnostic) -> Diagnostic {
    note.kinship.marks = vec![Mark {
        lines: Vec::new(),
        name: note.finding.message.clone(),
    }];
    note
}

fn headline(what: &str) -> String {
    format!("not checked: {what}")
}

fn note(what: &str, location: Location) -> Diagnostic {
    Diagnostic::new(&ABOUT, Severity::Note, headline(what), location)
}

fn describe(gap: &Gap) -> String {
    match gap {
        Gap::UnreadableFunction { name, cause } => match cause {
            Unreadable::UnknownIr { line } if is_inline_assembly(line) => {
                format!("`{name}`: it has inline assembly")
            }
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
        Gap::Stopped { kernel, obstacle } => {
            format!("the rest of a launch of `{kernel}`: {}", reason(obstacle))
        }
        Gap::ForeignPointer { buffer } => format!(
            "an access through a pointer that was read from `{buffer}`: it leads to none of the \
             kernel's arguments"
        ),
    }
}

fn reason(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::UnknownBuiltin(name) => {
            format!("it calls `{name}`, a built-in that clscope cannot execute")
        }
        Obstacle::Undefined(name) => format!("it uses `{name}`, which is defined in no source"),
        Obstacle::InlineAssembly => "it reaches inline assembly".into(),
        Obstacle::UnknownIr(line) => {
            let line = prefix(line.trim(), MAX_QUOTED_BYTES);
            format!("its IR is not understood: {line}")
        }
        Obstacle::Recursion => "this call is recursive".into(),
        Obstacle::TooManyCalls => "calls nest too deeply, or in too many ways".into(),
        Obstacle::OutOfSteps => {
            "a group was still running at the limit of steps, so this loop may be endless".into()
        }
        Obstacle::Unreachable => {
            "it gets to a place that its compiler takes for unreachable".into()
        }
        Obstacle::OutOfMemory => "it needs more memory than clscope allows itself".into(),
        Obstacle::ContentsLost(why) => format!("a buffer's contents could not be read: {why}"),
    }
}

fn remedy(gap: &Gap) -> Option<&'static str> {
    let obstacle = match gap {
        Gap::Stopped { obstacle, .. } => obstacle,
        Gap::ForeignPointer { .. } => {
            return Some(
                "pass that memory as an argument, and keep offsets in the place of pointers",
            );
        }
        _ => return None,
    };
    Some(match obstacle {
        Obstacle::UnknownBuiltin(_) | Obstacle::InlineAssembly => {
            "put portable OpenCL C beside it under `#ifdef __CLSCOPE__`, or choose the program's \
             own portable code by a -D option"
        }
        Obstacle::Undefined(_) => "include its definition, or link the source that has it",
        Obstacle::UnknownIr(_) => "try another clang with --clang, and report this line to clscope",
        Obstacle::Recursion => "write it as a loop: OpenCL C does not allow recursion",
        Obstacle::TooManyCalls => "let the kernel call fewer functions within each other",
        Obstacle::OutOfSteps => {
            "see that the loop ends without waiting for another work-item; if it is only long, \
             raise the limit with --max-steps"
        }
        Obstacle::Unreachable => "let no work-item get there: a device may then do anything",
        Obstacle::OutOfMemory => "check a launch with smaller groups, arrays or buffers",
        // The reason is all that is known, and often comes of a fault that has its own finding.
        Obstacle::ContentsLost(_) => return None,
    })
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
