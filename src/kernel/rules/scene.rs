//! Ties an event to the source: its line, its call chain and the text around it.

use super::launch_wording;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::{Caller, Diagnostic, file_and_line};
use crate::kernel::event::{Activation, Occasion, Position};
use crate::kernel::ir::debug::{Location, Node};
use crate::kernel::ir::{FunctionId, Module};
use crate::kernel::sources::Sources;

/// What a rule knows besides the event. Nothing is looked up until the rule has a fault to word.
pub struct Scene<'s, 'a> {
    pub module: &'s Module<'a>,
    sources: &'s mut Sources,
    position: Position<'s>,
    /// Present if the event was seen in a launch.
    pub occasion: Option<&'s Occasion<'s>>,
}

impl<'s, 'a> Scene<'s, 'a> {
    pub fn new(
        module: &'s Module<'a>,
        sources: &'s mut Sources,
        position: Position<'s>,
        occasion: Option<&'s Occasion<'s>>,
    ) -> Scene<'s, 'a> {
        Scene {
            module,
            sources,
            position,
            occasion,
        }
    }

    /// A diagnostic at the event's line, with its call chain.
    pub fn diagnostic(
        &self,
        about: &About,
        severity: Severity,
        message: impl Into<String>,
    ) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(about, severity, message, self.location());
        diagnostic.callers = self.callers(self.position.stack);
        diagnostic.finding.sightings = self.occasion.map(launch_wording::first_sighting);
        diagnostic
    }

    /// In a launch, the notes that name the work-item and the arguments that led it there.
    pub fn circumstances(&self) -> Vec<String> {
        self.occasion
            .map_or(Vec::new(), launch_wording::circumstances)
    }

    /// How the kernel gets to another place, if that is in a helper and not by the event's calls.
    pub fn other_call_chain(&mut self, stack: &[Activation]) -> Option<String> {
        if stack == self.position.stack {
            return None;
        }
        let mut callers = self.callers(stack);
        for call in callers.iter_mut().flat_map(|caller| &mut caller.called_at) {
            call.file = self.sources.load(&call.file);
        }
        Caller::chain(&callers)
    }

    /// Where another position and the event's lie in the innermost function that holds both, as in
    /// "line 12" or "the call of `fill` on line 12". `None` if that is one line.
    pub fn parting_from(&mut self, other: Position) -> Option<[String; 2]> {
        let own = self.position;
        let pairs = other.stack.iter().zip(own.stack);
        let depth = pairs.take_while(|(theirs, ours)| theirs == ours).count();
        let steps = [other, own].map(|position| match position.stack.get(depth) {
            Some(callee) => {
                let call = callee
                    .called_at
                    .and_then(|it| self.module.debug.location(it));
                Some((call?, Some(self.module.functions[callee.function].name)))
            }
            None => Some((self.location_of(position), None)),
        });
        let [Some(theirs), Some(ours)] = steps else {
            return None;
        };
        if (&theirs.0.file, theirs.0.line) == (&ours.0.file, ours.0.line) {
            return None;
        }
        Some([theirs, ours].map(|(place, callee)| match callee {
            Some(callee) => format!("the call of `{callee}` on {}", self.line_name(&place)),
            None => self.line_name(&place),
        }))
    }

    /// "line 12", or "tiles.h:12" for a place in another file than the event's.
    fn line_name(&mut self, place: &Location) -> String {
        if place.file == self.location().file {
            return format!("line {}", place.line);
        }
        self.file_and_line(place)
    }

    /// "blur.cl:12"
    pub fn file_and_line(&mut self, place: &Location) -> String {
        let file = self.sources.load(&place.file);
        file_and_line(&Location { file, ..*place })
    }

    /// The place of any position.
    pub fn location_of(&self, position: Position) -> Location {
        let innermost = position.stack.last().map(|active| active.function);
        locate(self.module, position.node, innermost)
    }

    fn callers(&self, stack: &[Activation]) -> Vec<Caller> {
        let caller = |activation: &Activation| {
            let call = activation.called_at;
            Caller {
                function: self.module.name_of(activation.function),
                called_at: call.and_then(|call| self.module.debug.location(call)),
            }
        };
        stack.iter().map(caller).collect()
    }

    /// Whether the file in which the event lies has this word anywhere.
    pub fn source_mentions(&mut self, word: &str) -> bool {
        let name = self.sources.load(&self.location().file);
        self.sources.mentions(&name, word)
    }

    /// The event's line, split at its column.
    pub fn source_line(&mut self) -> Option<(&str, &str)> {
        let Location { file, line, column } = self.location();
        let name = self.sources.load(&file);
        let line = self.sources.line(&name, line)?;
        line.split_at_checked(column.checked_sub(1)? as usize)
    }

    /// The event's instruction, unless it is in a helper, where it may serve several calls.
    pub fn instruction_in_kernel(&self) -> Option<Node> {
        (self.position.stack.len() == 1).then_some(self.position.node)
    }

    pub fn location(&self) -> Location {
        self.location_of(self.position)
    }
}

/// The place of a node. What the compiler adds has no line, and is put at its function's.
pub fn locate(module: &Module, node: Node, function: Option<FunctionId>) -> Location {
    if let Some(location) = module.debug.location(node)
        && location.line > 0
    {
        return location;
    }
    let Some(function) = function else {
        return Location::default();
    };
    let declaration = module.functions[function].node();
    module.debug.location(declaration).unwrap_or_default()
}
