//! IR types, with the sizes, alignments and offsets that the SPIR target gives them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::cursor::Cursor;

const MAX_NESTING: usize = 64;
/// A larger type is refused, which keeps every offset far from overflow.
pub const MAX_SIZE: i64 = 1 << 40;

/// A type with its layout, in bytes.
#[derive(Debug)]
pub struct Type {
    pub shape: Shape,
    pub size: i64,
    pub align: i64,
    /// As in `%struct.pair`, if it is a struct with a name.
    pub(super) ir_name: Option<String>,
}

/// What a type is made of.
#[derive(Debug)]
pub enum Shape {
    Integer {
        bits: u32,
    },
    Float,
    Pointer,
    Array {
        element: Rc<Type>,
    },
    Vector {
        length: i64,
        element: Rc<Type>,
    },
    Struct(Vec<Field>),
    /// `void`, and the like that have no size.
    Other,
}

/// A field of a struct.
#[derive(Debug)]
pub struct Field {
    pub offset: i64,
    pub ty: Rc<Type>,
}

impl Type {
    /// `None` for a type over `MAX_SIZE`.
    fn new(shape: Shape, size: i64, align: i64) -> Option<Rc<Type>> {
        if size > MAX_SIZE {
            return None;
        }
        let align = align.max(1);
        Some(Rc::new(Type {
            shape,
            size,
            align,
            ir_name: None,
        }))
    }

    /// A type that is aligned to its size, as scalars and vectors are.
    fn self_aligned(shape: Shape, size: i64) -> Option<Rc<Type>> {
        Type::new(shape, size, size)
    }

    /// The width of an integer; 64 for anything else.
    pub fn bits(&self) -> u32 {
        match self.shape {
            Shape::Integer { bits } => bits.clamp(1, 64),
            _ => 64,
        }
    }

    /// Whether it is a scalar integer of at most 64 bits.
    pub fn is_integer(&self) -> bool {
        matches!(self.shape, Shape::Integer { bits: ..=64 })
    }

    /// Whether it is a `long long`, which has 128 bits in OpenCL C. So has any literal with `LL`.
    pub fn is_wide_integer(&self) -> bool {
        matches!(self.shape, Shape::Integer { bits: 128 })
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.shape, Shape::Pointer)
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.shape, Shape::Vector { .. })
    }

    /// Whether it is an array or a struct.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.shape, Shape::Array { .. } | Shape::Struct(_))
    }

    /// The element of a vector. Any other type is its own element.
    pub fn element(&self) -> &Type {
        match &self.shape {
            Shape::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// The number of elements of a vector. Any other type counts as one.
    pub fn length(&self) -> usize {
        match self.shape {
            Shape::Vector { length, .. } => length as usize,
            _ => 1,
        }
    }

    /// What OpenCL C calls a scalar or a vector. The IR keeps no sign, so this is the signed name.
    pub fn name(&self) -> Option<String> {
        let scalar = match (&self.shape, self.size) {
            (Shape::Vector { length, element }, _) => {
                return Some(format!("{}{length}", element.name()?));
            }
            (Shape::Integer { .. }, 1) => "char",
            (Shape::Integer { .. }, 2) => "short",
            (Shape::Integer { .. }, 4) => "int",
            (Shape::Integer { .. }, 8) => "long",
            (Shape::Float, 2) => "half",
            (Shape::Float, 4) => "float",
            (Shape::Float, 8) => "double",
            _ => return None,
        };
        Some(scalar.to_owned())
    }
}

/// Whether a type can begin with this token.
pub(super) fn begins_type(token: &str) -> bool {
    match token {
        "ptr" | "void" | "half" | "float" | "double" | "target" | "metadata" => true,
        "[" | "<" | "{" => true,
        _ => token.starts_with('%') || integer_width(token).is_some(),
    }
}

/// The 32 of `i32`.
fn integer_width(token: &str) -> Option<u32> {
    token.strip_prefix('i')?.parse().ok()
}

fn round_up(offset: i64, align: i64) -> i64 {
    (offset + align - 1) / align * align
}

/// Parses the types of one module.
pub(super) struct TypeTable<'a> {
    /// The text that defines each named struct.
    pub definitions: HashMap<&'a str, &'a str>,
    pub pointer_size: i64,
    /// The types of one token that have been parsed.
    parsed: RefCell<HashMap<&'a str, Rc<Type>>>,
}

impl<'a> TypeTable<'a> {
    pub fn new() -> TypeTable<'a> {
        TypeTable {
            definitions: HashMap::new(),
            pointer_size: 8,
            parsed: RefCell::default(),
        }
    }

    pub fn parse(&self, cursor: &mut Cursor<'a>) -> Option<Rc<Type>> {
        self.nested(cursor, 0)
    }

    /// A type that lies inside `depth` others.
    fn nested(&self, cursor: &mut Cursor<'a>, depth: usize) -> Option<Rc<Type>> {
        if depth >= MAX_NESTING {
            return None;
        }
        let base = self.before_stars(cursor, depth)?;
        // Clang 14 writes a pointer as its target and a star: `i32 addrspace(1)*`.
        let mut is_pointer = false;
        loop {
            if cursor.eat("*") {
                is_pointer = true;
            } else if cursor.eat("addrspace") {
                cursor.skip_past(")")?;
            } else if is_pointer {
                return self.named("ptr", depth);
            } else {
                return Some(base);
            }
        }
    }

    fn before_stars(&self, cursor: &mut Cursor<'a>, depth: usize) -> Option<Rc<Type>> {
        match cursor.next() {
            "{" => self.structure(cursor, depth, false),
            "<" if cursor.eat("{") => {
                let packed = self.structure(cursor, depth, true)?;
                cursor.expect(">")?;
                Some(packed)
            }
            bracket @ ("[" | "<") => self.array_or_vector(bracket, cursor, depth),
            // Images, samplers and events are handles.
            "target" => {
                cursor.expect("(")?;
                cursor.close_bracket()?;
                self.named("ptr", depth)
            }
            // A pointer's target is not looked up, since it may be the struct being defined.
            name if name.starts_with('%') && matches!(cursor.peek(), "*" | "addrspace") => {
                self.named("ptr", depth)
            }
            name => self.named(name, depth),
        }
    }

    /// A type that is written as one token.
    fn named(&self, name: &'a str, depth: usize) -> Option<Rc<Type>> {
        if let Some(known) = self.parsed.borrow().get(name) {
            return Some(known.clone());
        }
        let ty = match name {
            "ptr" => Type::self_aligned(Shape::Pointer, self.pointer_size)?,
            "half" => Type::self_aligned(Shape::Float, 2)?,
            "float" => Type::self_aligned(Shape::Float, 4)?,
            "double" => Type::self_aligned(Shape::Float, 8)?,
            "void" | "metadata" | "opaque" => Type::self_aligned(Shape::Other, 0)?,
            _ if name.starts_with('%') => {
                let mut ty = self.nested(&mut Cursor(self.definitions.get(name)?), depth + 1)?;
                if let Some(own) = Rc::get_mut(&mut ty) {
                    own.ir_name = Some(name.to_owned());
                }
                ty
            }
            _ => {
                let bits = integer_width(name)?;
                let size = bits.div_ceil(8).next_power_of_two();
                Type::self_aligned(Shape::Integer { bits }, size.into())?
            }
        };
        self.parsed.borrow_mut().insert(name, ty.clone());
        Some(ty)
    }

    /// `[4 x i32]` or `<4 x i32>`, after its opening bracket.
    fn array_or_vector(
        &self,
        bracket: &str,
        cursor: &mut Cursor<'a>,
        depth: usize,
    ) -> Option<Rc<Type>> {
        let length = i64::try_from(cursor.number()?).ok()?;
        cursor.expect("x")?;
        let element = self.nested(cursor, depth + 1)?;
        let _closing_bracket = cursor.next();
        let size = length.checked_mul(element.size)?;
        if size > MAX_SIZE {
            return None;
        }
        if bracket == "[" {
            let align = element.align;
            return Type::new(Shape::Array { element }, size, align);
        }
        // A vector of three takes the room of four.
        let padded = (size as u64).next_power_of_two() as i64;
        Type::self_aligned(Shape::Vector { length, element }, padded)
    }

    /// A struct, after its opening brace.
    fn structure(
        &self,
        cursor: &mut Cursor<'a>,
        depth: usize,
        is_packed: bool,
    ) -> Option<Rc<Type>> {
        let mut fields = Vec::new();
        let mut size = 0;
        let mut align = 1;
        while !cursor.eat("}") {
            if size > MAX_SIZE {
                return None;
            }
            let ty = self.nested(cursor, depth + 1)?;
            let field_align = if is_packed { 1 } else { ty.align };
            let offset = round_up(size, field_align);
            size = offset + ty.size;
            align = align.max(field_align);
            fields.push(Field { offset, ty });
            cursor.eat(",");
        }
        Type::new(Shape::Struct(fields), round_up(size, align), align)
    }
}
