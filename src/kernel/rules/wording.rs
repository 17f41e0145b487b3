//! The words that the rules on accesses share: for the access, its type and its object.

use super::scene::Scene;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Access, Direction, Syntax};
use crate::kernel::ir::debug::Location;
use crate::text::units::counted;

/// A faulty access, with the names that the source has for its parts.
pub struct AccessWords<'w> {
    access: &'w Access<'w>,
    /// The variable or the argument that is accessed.
    pub object: String,
    declaration: Option<Location>,
    /// Present if a pointer to a vector is dereferenced. A scalar's size says enough of it.
    vector: Option<VectorType>,
}

/// A vector type of OpenCL C.
struct VectorType {
    /// As in `int16`, whatever the sign.
    signed_name: String,
    is_unsigned: bool,
}

/// "1 byte" or "64 bytes".
pub fn bytes(count: i64) -> String {
    counted(count as usize, "byte")
}

impl<'w> AccessWords<'w> {
    pub fn new(access: &'w Access<'w>, scene: &mut Scene) -> AccessWords<'w> {
        let debug = &scene.module.debug;
        let declaration = access.object.declaration;
        let name = declaration.and_then(|node| debug.name(node));
        AccessWords {
            access,
            object: name.unwrap_or_else(|| access.object.ir_name.to_owned()),
            declaration: declaration.and_then(|node| debug.location(node)),
            vector: VectorType::of(access, scene),
        }
    }

    /// "store of 64 bytes (`uint16`)"
    pub fn action(&self) -> String {
        let transfer = &self.access.transfer;
        let noun = match transfer.direction {
            Direction::Read => "load",
            Direction::Write => "store",
        };
        let how = match (transfer.syntax, &self.vector) {
            (Syntax::Dereference(_), None) => String::new(),
            (Syntax::Dereference(_), Some(vector)) => format!(" (`{}`)", vector.name()),
            (Syntax::AggregateCopy, _) => " (a copy of a whole struct or array)".into(),
            (Syntax::VectorFunction(name) | Syntax::Builtin(name), _) => format!(" ({name})"),
        };
        format!("{noun} of {}{how}", bytes(transfer.size))
    }

    /// Points to the object's declaration, and adds the rule's advice after any that is likelier.
    pub fn conclude(self, mut diagnostic: Diagnostic, advice: String) -> Diagnostic {
        if let Some(question) = self.mistaken_vector() {
            diagnostic = diagnostic.advise(question);
        }
        let size = match self.access.object.size {
            Some(size) => format!("{}, ", bytes(size)),
            None => String::new(),
        };
        let declared = format!(
            "`{}` is declared here: {size}aligned to {}",
            self.object, self.access.object.align
        );
        diagnostic.remark(self.declaration, declared).advise(advice)
    }

    /// `uint16` and `uint8` are often written for C's `uint16_t` and `uint8_t`.
    fn mistaken_vector(&self) -> Option<String> {
        let vector = self.vector.as_ref()?;
        let (count, width, narrow) = match vector.signed_name.as_str() {
            "int16" => ("sixteen", "a 16-bit", "short"),
            "int8" => ("eight", "an 8-bit", "char"),
            _ => return None,
        };
        Some(format!(
            "`{}` is {count} `{}`s, {} bytes, not {width} integer: was `{}` meant?",
            vector.name(),
            vector.with_sign("int"),
            self.access.transfer.size,
            vector.with_sign(narrow)
        ))
    }
}

impl VectorType {
    /// The IR keeps no sign, so the type is taken as unsigned if the file names it so anywhere.
    fn of(access: &Access, scene: &mut Scene) -> Option<VectorType> {
        let Syntax::Dereference(ty) = access.transfer.syntax else {
            return None;
        };
        if !ty.is_vector() {
            return None;
        }
        let signed_name = ty.name()?;
        let is_unsigned =
            ty.element().is_integer() && scene.source_mentions(&format!("u{signed_name}"));
        Some(VectorType {
            signed_name,
            is_unsigned,
        })
    }

    fn name(&self) -> String {
        self.with_sign(&self.signed_name)
    }

    /// The name of another integer type, with this one's sign.
    fn with_sign(&self, signed_name: &str) -> String {
        let prefix = if self.is_unsigned { "u" } else { "" };
        format!("{prefix}{signed_name}")
    }
}

#[cfg(test)]
mod tests {
    use crate::kernel::rules::testing::printed;

    #[test]
    fn a_vector_is_named_with_the_sign_that_the_source_gives_it() {
        let store_as = |ty| {
            let source = format!("__kernel void k(void) {{ char a[1]; *({ty} *)a = 0; }}");
            printed(&source, None)
        };
        let advice = "`int8` is eight `int`s, 32 bytes, not an 8-bit integer: was `char` meant?";
        assert!(store_as("int8").contains(advice));
        assert!(store_as("uint8").contains("`uint8` is eight `uint`s"));
        assert!(store_as("uint8").contains("was `uchar` meant?"));
        assert!(store_as("float8").contains("store of 32 bytes (`float8`)"));
    }
}
