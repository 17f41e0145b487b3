//! The words for a variable or an argument: its name, its size and its elements.

use super::scene::Scene;
use super::wording::bytes;
use crate::kernel::build::SourceShape;
use crate::kernel::diagnostic::{Diagnostic, Remark};
use crate::kernel::event::{MemoryObject, Residence};
use crate::kernel::ir::debug::{ElementType, Location};
use crate::kernel::launch::{Image, ImageKind};
use crate::text::units::counted;
use crate::text::{joined, pattern};

/// An object, with what the source says of it.
pub struct ObjectWords<'w> {
    pub facts: &'w MemoryObject<'w>,
    pub name: String,
    pub declaration: Option<Location>,
    /// Looked up only in a launch.
    pub element: Option<ElementType>,
    /// In a launch, whether it is a variable that holds one number or one pointer.
    pub is_single_value: bool,
}

impl<'w> ObjectWords<'w> {
    pub fn new(facts: &'w MemoryObject<'w>, scene: &Scene) -> ObjectWords<'w> {
        let debug = &scene.module.debug;
        let name = facts.declaration.and_then(|node| debug.name(node));
        let in_launch = facts.declaration.filter(|_| facts.residence.is_some());
        let ty = in_launch.and_then(|node| debug.variable_type(node));
        let is_variable = matches!(
            facts.residence,
            Some(Residence::Private | Residence::Local | Residence::Program)
        );
        let is_single =
            |shape: &SourceShape| matches!(shape, SourceShape::Scalar(_) | SourceShape::Pointer);
        ObjectWords {
            facts,
            is_single_value: is_variable && ty.is_some_and(|ty| is_single(&ty.shape)),
            name: name.unwrap_or_else(|| facts.ir_name.to_owned()),
            declaration: facts.declaration.and_then(|node| debug.location(node)),
            element: in_launch.and_then(|node| debug.element_type(node)),
        }
    }

    /// In bytes. What has no known type counts as bytes.
    pub fn element_size(&self) -> i64 {
        self.element.as_ref().map_or(1, |element| element.size)
    }

    /// "1000 floats", for so many bytes. What is no whole number of elements stays "1002 bytes".
    pub fn amount(&self, size: i64) -> String {
        let Some(element) = self.element.as_ref().filter(|it| size % it.size == 0) else {
            return bytes(size);
        };
        let count = (size / element.size) as usize;
        if pattern!(r"^(u?(char|short|int|long)|float|double)$").is_match(&element.name) {
            return counted(count, &element.name);
        }
        counted(count, &format!("`{}` element", element.name))
    }

    /// "4000 bytes (1000 floats)"
    pub fn bytes_and_amount(&self, size: i64) -> String {
        let element_size = self.element_size();
        if element_size == 1 || size == element_size || size % element_size != 0 {
            return bytes(size);
        }
        format!("{} ({})", bytes(size), self.amount(size))
    }

    /// "element 1000, bytes 4000 to 4003"
    pub fn span(&self, offset: i64, size: i64) -> String {
        let last_byte = offset + size - 1;
        let of_bytes = range("byte", offset, last_byte);
        match self.element_size() {
            1 => of_bytes,
            each => {
                let [first, last] = [offset, last_byte].map(|byte| byte.div_euclid(each));
                format!("{}, {of_bytes}", range("element", first, last))
            }
        }
    }

    /// What is said at its declaration.
    pub fn introduction(&self) -> String {
        let name = &self.name;
        if let Some((index, given)) = self.as_argument() {
            return format!("`{name}` is argument {index}: {given}");
        }
        let size = match self.facts.size {
            Some(size) => format!("{}, ", self.bytes_and_amount(size)),
            None => String::new(),
        };
        let align = self.facts.align;
        format!("`{name}` is declared here: {size}aligned to {align}")
    }

    /// Says this at its declaration. An argument shares a long line with others, so only its name is
    /// underlined.
    pub fn point_out(&self, mut diagnostic: Diagnostic, text: String) -> Diagnostic {
        let remark = self.declaration.clone().map(|location| Remark {
            location,
            text,
            word: self.as_argument().map(|_| self.name.clone()),
        });
        diagnostic.related.extend(remark);
        diagnostic
    }

    /// Its index, and what the launch gives it.
    fn as_argument(&self) -> Option<(usize, String)> {
        let size = self.bytes_and_amount(self.facts.size.unwrap_or(0));
        Some(match self.facts.residence? {
            Residence::Buffer {
                argument,
                view,
                storage,
            } if view.size < storage.size => {
                let (origin, whole) = (view.origin, storage.size);
                let given = format!("a sub-buffer of {size}, at byte {origin} of {whole}");
                (argument, given)
            }
            Residence::Buffer { argument, .. } => (argument, format!("a buffer of {size}")),
            Residence::Image { argument, image } => {
                (argument, format!("an image of {}", pixels(image)))
            }
            Residence::NullArgument(argument) => (argument, "a null pointer".into()),
            Residence::LocalArgument(argument) => (argument, format!("{size} of local memory")),
            Residence::Local | Residence::Private | Residence::Program => return None,
        })
    }
}

/// "byte 3" or "bytes 4 to 7".
pub fn range(noun: &str, first: i64, last: i64) -> String {
    if first == last {
        return format!("{noun} {first}");
    }
    format!("{noun}s {first} to {last}")
}

/// The size of an image along each of its coordinates.
pub fn extents(image: &Image) -> Vec<u64> {
    match image.kind {
        ImageKind::OneD | ImageKind::OneDBuffer => vec![image.width],
        ImageKind::OneDArray => vec![image.width, image.layers],
        ImageKind::TwoD => vec![image.width, image.height],
        ImageKind::TwoDArray => vec![image.width, image.height, image.layers],
        ImageKind::ThreeD => vec![image.width, image.height, image.depth],
    }
}

/// "640 x 480 pixels"
pub fn pixels(image: &Image) -> String {
    format!("{} pixels", joined(extents(image), " x "))
}
