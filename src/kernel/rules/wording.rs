//! How the rules on accesses name types and objects.

use super::Fault;
use crate::finding::Fix;
use crate::kernel::analyse::{Access, Means};
use crate::kernel::ir::Module;
use crate::kernel::ir::types::Shape;
use crate::text::units::counted;

/// Stands before a type's name until the source has been read, and then becomes `u` or nothing.
pub const SIGN: &str = "\u{e000}";

impl Access<'_, '_> {
    fn type_name(&self) -> Option<String> {
        let Means::Pointer(kind) = self.by else {
            return None;
        };
        kind.name()
    }

    fn signed(&self, name: &str) -> String {
        let is_integer = matches!(self.by, Means::Pointer(kind) if kind.element().is_integer());
        format!("{}{name}", if is_integer { SIGN } else { "" })
    }

    /// "store of 64 bytes (`uint16`)"
    pub(super) fn describe(&self) -> String {
        let how = match (self.by, self.type_name()) {
            (Means::Builtin(name), _) => format!(" ({name})"),
            // A scalar's sign is seldom on the line, and its size says enough.
            (Means::Pointer(kind), Some(name)) if matches!(kind.shape, Shape::Vector(..)) => {
                format!(" (`{}`)", self.signed(&name))
            }
            _ => String::new(),
        };
        format!(
            "{} of {}{how}",
            if self.is_write { "store" } else { "load" },
            counted(self.size as usize, "byte")
        )
    }

    pub(super) fn object_name(&self, module: &Module) -> String {
        module
            .debug
            .name(self.object.node)
            .filter(|_| self.object.node != 0)
            .unwrap_or_else(|| self.object.name.to_owned())
    }

    /// Adds the object's declaration, and the advice for a vector that was meant as a narrow integer.
    pub(super) fn annotate(&self, mut fault: Fault, module: &Module) -> Fault {
        let size = self.object.size.map_or(String::new(), |size| {
            format!("{}, ", counted(size as usize, "byte"))
        });
        let declaration = module
            .debug
            .location(self.object.node)
            .filter(|_| self.object.node != 0);
        fault.related.extend(declaration.map(|place| {
            (
                place,
                format!(
                    "`{}` is declared here: {size}aligned to {}",
                    self.object_name(module),
                    self.object.align
                ),
            )
        }));
        fault.type_name = self.type_name();
        let (words, narrow) = match self.type_name().as_deref() {
            Some("int16") => ("sixteen", "short"),
            Some("int8") => ("eight", "char"),
            _ => return fault,
        };
        let (name, bits) = (
            self.signed(&self.type_name().unwrap_or_default()),
            self.size / 4,
        );
        let advice = format!(
            "`{name}` is {words} `{SIGN}int`s, {} bytes, not a {bits}-bit integer: was `{SIGN}{narrow}` meant?",
            self.size
        );
        fault.finding.fix.insert(0, Fix::Advice(advice));
        fault
    }
}

impl Fault {
    pub fn choose_sign(&mut self, source: &str) {
        let is_unsigned = self
            .type_name
            .as_ref()
            .is_some_and(|name| source.contains(&format!("u{name}")));
        for text in [&mut self.finding.message, &mut self.label]
            .into_iter()
            .chain(self.finding.fix.iter_mut().filter_map(|fix| match fix {
                Fix::Advice(advice) => Some(advice),
                _ => None,
            }))
        {
            *text = text.replace(SIGN, if is_unsigned { "u" } else { "" });
        }
    }
}
