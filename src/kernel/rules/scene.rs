//! Ties an event to the source: its line, its call chain and the text around it.

use crate::finding::{About, Severity};
use crate::kernel::diagnostic::{Caller, Diagnostic};
use crate::kernel::event::Position;
use crate::kernel::ir::debug::{Location, Node};
use crate::kernel::ir::{FunctionId, Module};
use crate::kernel::sources::Sources;

/// What a rule knows besides the event. Nothing is looked up until the rule has a fault to word.
pub struct Scene<'s, 'a> {
    pub module: &'s Module<'a>,
    sources: &'s mut Sources,
    position: Position<'s>,
}

impl<'s, 'a> Scene<'s, 'a> {
    pub fn new(
        module: &'s Module<'a>,
        sources: &'s mut Sources,
        position: Position<'s>,
    ) -> Scene<'s, 'a> {
        Scene {
            module,
            sources,
            position,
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
        for activation in self.position.stack {
            let call = activation.called_at;
            diagnostic.callers.push(Caller {
                function: self.module.functions[activation.function].name.to_owned(),
                called_at: call.and_then(|call| self.module.debug.location(call)),
            });
        }
        diagnostic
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

    fn location(&self) -> Location {
        let innermost = self.position.stack.last().map(|active| active.function);
        locate(self.module, self.position.node, innermost)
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
