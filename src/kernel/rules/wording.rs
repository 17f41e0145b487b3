//! The words that the rules on accesses share: for the access, its type and its object.

use super::launch_wording::circumstances_of_copy;
use super::object_wording::ObjectWords;
use super::scene::Scene;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Access, Direction, Syntax, Transfer};
use crate::text::units::counted;

/// A faulty access, with the names that the source has for its parts.
pub struct AccessWords<'w> {
    access: &'w Access<'w>,
    /// The variable or the argument that is accessed.
    pub object: ObjectWords<'w>,
    /// What a launch adds.
    circumstances: Vec<String>,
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

/// "reads" or "writes".
pub fn verb(direction: Direction) -> &'static str {
    match direction {
        Direction::Read => "reads",
        Direction::Write => "writes",
    }
}

/// "load" or "store".
pub fn noun(direction: Direction) -> &'static str {
    match direction {
        Direction::Read => "load",
        Direction::Write => "store",
    }
}

impl<'w> AccessWords<'w> {
    pub fn new(access: &'w Access<'w>, scene: &mut Scene) -> AccessWords<'w> {
        let object = ObjectWords::new(access.object, scene);
        let vector = VectorType::of(&access.transfer, scene);
        AccessWords {
            access,
            vector: vector.map(|vector| vector.with_length_of(&object)),
            object,
            circumstances: match (scene.occasion, access.transfer.syntax) {
                (Some(occasion), syntax) if syntax.is_group_copy() => {
                    circumstances_of_copy(occasion)
                }
                _ => scene.circumstances(),
            },
        }
    }

    /// "store of 64 bytes (`uint16`)"
    pub fn action(&self) -> String {
        let transfer = &self.access.transfer;
        let noun = noun(transfer.direction);
        let how = match (transfer.syntax, &self.vector) {
            (Syntax::Dereference(_), None) => String::new(),
            (Syntax::Dereference(_), Some(vector)) => format!(" (`{}`)", vector.name()),
            (Syntax::AggregateCopy, _) => " (a copy of a whole struct or array)".into(),
            (Syntax::VectorFunction(name) | Syntax::Builtin(name), _) => format!(" ({name})"),
        };
        format!("{noun} of {}{how}", bytes(transfer.size))
    }

    /// Points to the object's declaration, and adds the rule's advice after any that is likelier.
    pub fn conclude(
        self,
        mut diagnostic: Diagnostic,
        advice: impl IntoIterator<Item = String>,
    ) -> Diagnostic {
        for sentence in self.mistaken_vector().into_iter().chain(advice) {
            diagnostic = diagnostic.advise(sentence);
        }
        let aside = format!("on this line too: {}", diagnostic.finding.message);
        self.object
            .point_out(diagnostic, self.object.introduction())
            .note(self.circumstances)
            .in_short(self.object.name, aside)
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
    fn of(transfer: &Transfer, scene: &mut Scene) -> Option<VectorType> {
        let Syntax::Dereference(ty) = transfer.syntax else {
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

    /// Clang moves a vector of three as one of four.
    fn with_length_of(mut self, object: &ObjectWords) -> VectorType {
        let of_three = self.signed_name.replace('4', "3");
        let declared = object.element.as_ref().map(|element| &element.name);
        if declared == Some(&self.with_sign(&of_three)) {
            self.signed_name = of_three;
        }
        self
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
