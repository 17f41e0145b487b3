//! Types as the source declares them, from the debug information. Unlike those of the IR, they have
//! names, signs and all members of a union.

use std::sync::Arc;

use super::debug::{DebugInfo, ElementType, Node, field, node_field, number_field, text_field};
use super::types::MAX_SIZE;

/// How many typedefs, qualifiers, arrays and structs may lie around a type.
const MAX_DEPTH: usize = 128;

/// A type of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceType {
    /// As in `uint`, `struct pair` or `float[4]`. A typedef's name counts, and qualifiers do not.
    pub name: String,
    /// In bytes. It is 1 for `void`, as in sums of addresses.
    pub size: u64,
    pub shape: SourceShape,
}

/// What a type of the source is made of.
#[derive(Clone, Debug, PartialEq)]
pub enum SourceShape {
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        length: u64,
    },
    Array {
        element: Arc<SourceType>,
        length: u64,
    },
    /// Without its bit-fields.
    Struct(Arc<[SourceMember]>),
    Union(Arc<[SourceMember]>),
    Pointer,
    /// `void`, or a struct that is only declared.
    Opaque,
}

/// A number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Signed(u64),
    Unsigned(u64),
    Float(u64),
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceMember {
    /// Empty for an anonymous struct or union.
    pub name: String,
    /// In bytes.
    pub offset: u64,
    pub ty: Arc<SourceType>,
}

impl SourceType {
    /// The type behind all dimensions of an array. Any other type is its own element.
    pub fn innermost_element(&self) -> &SourceType {
        match &self.shape {
            SourceShape::Array { element, .. } => element.innermost_element(),
            _ => self,
        }
    }

    fn opaque(name: String) -> SourceType {
        let shape = SourceShape::Opaque;
        let size = 1;
        SourceType { name, size, shape }
    }
}

impl Scalar {
    /// What OpenCL C calls it.
    pub fn name(self) -> &'static str {
        match self {
            Scalar::Signed(1) => "char",
            Scalar::Signed(2) => "short",
            Scalar::Signed(4) => "int",
            Scalar::Signed(_) => "long",
            Scalar::Unsigned(1) => "uchar",
            Scalar::Unsigned(2) => "ushort",
            Scalar::Unsigned(4) => "uint",
            Scalar::Unsigned(_) => "ulong",
            Scalar::Float(2) => "half",
            Scalar::Float(4) => "float",
            Scalar::Float(_) => "double",
        }
    }

    pub fn size(self) -> u64 {
        let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = self;
        size
    }
}

impl DebugInfo<'_> {
    /// The type of a variable, a parameter or a global.
    pub fn variable_type(&self, variable: Node) -> Option<Arc<SourceType>> {
        self.source_type(node_field(self.unwrapped(variable)?, "type")?)
    }

    /// What a variable points to or is an array of, or else its own type. `None` if that is `void`
    /// or a pointer.
    pub fn element_type(&self, variable: Node) -> Option<ElementType> {
        let mut ty = self.variable_type(variable)?;
        if ty.shape == SourceShape::Pointer {
            ty = self.pointee(node_field(self.unwrapped(variable)?, "type")?)?;
        }
        let element = ty.innermost_element();
        let is_unsigned = match element.shape {
            SourceShape::Pointer | SourceShape::Opaque => return None,
            SourceShape::Scalar(scalar) | SourceShape::Vector { scalar, .. } => {
                matches!(scalar, Scalar::Unsigned(_))
            }
            _ => false,
        };
        Some(ElementType {
            name: element.name.clone(),
            size: Some(element.size as i64).filter(|size| *size > 0)?,
            is_unsigned,
        })
    }

    pub(super) fn source_type(&self, node: Node) -> Option<Arc<SourceType>> {
        self.type_within(node, 0)
    }

    pub(super) fn pointee(&self, mut node: Node) -> Option<Arc<SourceType>> {
        for _ in 0..MAX_DEPTH {
            let text = self.text_of(node)?;
            match field(text, "tag")? {
                "DW_TAG_pointer_type" => return self.base_type(text, 0),
                "DW_TAG_array_type" => return None,
                _ => node = node_field(text, "baseType")?,
            }
        }
        None
    }

    /// A type that lies inside `depth` others.
    fn type_within(&self, node: Node, depth: usize) -> Option<Arc<SourceType>> {
        if let Some(known) = self.source_types.borrow().get(&node) {
            return known.clone();
        }
        if depth >= MAX_DEPTH {
            return None;
        }
        // This is what a type gets that leads back to itself.
        self.source_types.borrow_mut().insert(node, None);
        let ty = Arc::new(self.parse_type(self.text_of(node)?, depth + 1)?);
        let known = Some(ty.clone());
        self.source_types.borrow_mut().insert(node, known);
        Some(ty)
    }

    fn base_type(&self, text: &str, depth: usize) -> Option<Arc<SourceType>> {
        match node_field(text, "baseType") {
            Some(base) => self.type_within(base, depth),
            None => Some(Arc::new(SourceType::opaque("void".into()))),
        }
    }

    fn parse_type(&self, text: &str, depth: usize) -> Option<SourceType> {
        let name = text_field(text, "name");
        let size = bytes_in(text, "size");
        if text.contains("!DIBasicType(") {
            return scalar_type(text, size?);
        }
        match field(text, "tag")? {
            "DW_TAG_pointer_type" => Some(SourceType {
                name: "pointer".into(),
                size: size?,
                shape: SourceShape::Pointer,
            }),
            "DW_TAG_array_type" => self.array_or_vector(text, depth),
            "DW_TAG_union_type" => self.record(text, "union", depth),
            "DW_TAG_structure_type" | "DW_TAG_class_type" => self.record(text, "struct", depth),
            // Typedefs, enums and qualifiers.
            tag => {
                let mut ty = SourceType::clone(&*self.base_type(text, depth)?);
                match name {
                    Some(name) if tag == "DW_TAG_enumeration_type" => {
                        ty.name = format!("enum {name}");
                    }
                    Some(name) => ty.name = name,
                    None => {}
                }
                Some(ty)
            }
        }
    }

    fn array_or_vector(&self, text: &str, depth: usize) -> Option<SourceType> {
        let mut ty = self.base_type(text, depth)?;
        let ranges = self.items(node_field(text, "elements")?);
        let lengths = ranges.into_iter().map(|range| {
            let count = self
                .text_of(range?)
                .and_then(|it| number_field(it, "count"));
            Some(count.unwrap_or(0).max(0) as u64)
        });
        let lengths: Vec<u64> = lengths.take(MAX_DEPTH).collect::<Option<_>>()?;
        if text.contains("DIFlagVector")
            && let (SourceShape::Scalar(scalar), &[length]) = (&ty.shape, &lengths[..])
        {
            let scalar = *scalar;
            return Some(SourceType {
                name: format!("{}{length}", scalar.name()),
                size: bytes_in(text, "size")?,
                shape: SourceShape::Vector { scalar, length },
            });
        }
        for length in lengths.into_iter().rev() {
            let (base, inner) = ty.name.split_at(ty.name.find('[').unwrap_or(ty.name.len()));
            let size = ty.size.checked_mul(length)?;
            ty = Arc::new(SourceType {
                name: format!("{base}[{length}]{inner}"),
                size: (size <= MAX_SIZE as u64).then_some(size)?,
                shape: SourceShape::Array {
                    element: ty,
                    length,
                },
            });
        }
        Some(Arc::unwrap_or_clone(ty))
    }

    /// A struct or a union.
    fn record(&self, text: &str, keyword: &str, depth: usize) -> Option<SourceType> {
        let name = match text_field(text, "name") {
            Some(name) => format!("{keyword} {name}"),
            None => keyword.to_owned(),
        };
        let Some(elements) = node_field(text, "elements") else {
            return Some(SourceType::opaque(name));
        };
        let mut members = Vec::new();
        for member in self.items(elements) {
            let member = self.text_of(member?)?;
            let is_data = matches!(
                field(member, "tag"),
                Some("DW_TAG_member" | "DW_TAG_inheritance")
            );
            if is_data && !member.contains("DIFlagBitField") && !member.contains("DIFlagStatic") {
                members.push(SourceMember {
                    name: text_field(member, "name").unwrap_or_default(),
                    offset: bytes_in(member, "offset").unwrap_or(0),
                    ty: self.base_type(member, depth)?,
                });
            }
        }
        let shape = match keyword {
            "union" => SourceShape::Union(members.into()),
            _ => SourceShape::Struct(members.into()),
        };
        let size = bytes_in(text, "size").unwrap_or(0);
        Some(SourceType { name, size, shape })
    }
}

fn scalar_type(text: &str, size: u64) -> Option<SourceType> {
    let encoding = field(text, "encoding")?;
    let scalar = match encoding {
        "DW_ATE_float" => Scalar::Float(size),
        "DW_ATE_signed" | "DW_ATE_signed_char" => Scalar::Signed(size),
        _ => Scalar::Unsigned(size),
    };
    let name = match encoding {
        "DW_ATE_boolean" => "bool",
        _ => scalar.name(),
    };
    let (name, shape) = (name.to_owned(), SourceShape::Scalar(scalar));
    Some(SourceType { name, size, shape })
}

/// A field that counts bits.
fn bytes_in(text: &str, name: &str) -> Option<u64> {
    let bytes = number_field(text, name)? / 8;
    (0..=MAX_SIZE).contains(&bytes).then_some(bytes as u64)
}
