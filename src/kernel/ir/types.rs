//! IR types, laid out as the SPIR target lays them out.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::cursor::Cursor;

const MAX_NESTING: usize = 64;
/// Keeps every offset far from overflow.
const MAX_SIZE: i64 = 1 << 40;

#[derive(Debug)]
pub struct Type {
    pub shape: Shape,
    pub size: i64,
    pub align: i64,
}

#[derive(Debug)]
pub enum Shape {
    Integer(u32),
    Float,
    Pointer,
    Array(Rc<Type>),
    Vector(i64, Rc<Type>),
    /// Each field with its offset.
    Struct(Vec<(i64, Rc<Type>)>),
    Other,
}

pub struct Types<'a> {
    pub definitions: HashMap<&'a str, &'a str>,
    pub pointer_size: i64,
    known: RefCell<HashMap<&'a str, Rc<Type>>>,
}

fn sized(shape: Shape, size: i64, align: i64) -> Option<Rc<Type>> {
    (size <= MAX_SIZE).then(|| {
        Rc::new(Type {
            shape,
            size,
            align: align.max(1),
        })
    })
}

fn aligned(offset: i64, align: i64) -> i64 {
    (offset + align - 1) / align * align
}

impl Type {
    pub fn natural_alignment(&self) -> i64 {
        if matches!(self.shape, Shape::Struct(_) | Shape::Array(_)) {
            1
        } else {
            self.align
        }
    }

    /// The width of an integer; 64 for anything else.
    pub fn bits(&self) -> u32 {
        if let Shape::Integer(bits) = self.shape {
            bits.clamp(1, 64)
        } else {
            64
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.shape, Shape::Integer(..=64))
    }

    pub fn element(&self) -> &Type {
        if let Shape::Vector(_, element) = &self.shape {
            element
        } else {
            self
        }
    }

    /// As OpenCL C calls it. The IR does not keep the sign.
    pub fn name(&self) -> Option<String> {
        Some(match (&self.shape, self.size) {
            (Shape::Vector(count, element), _) => format!("{}{count}", element.name()?),
            (Shape::Integer(_), size) => ["char", "short", "int", "long"]
                .get(size.checked_ilog2()? as usize)?
                .to_string(),
            (Shape::Float, size) => ["", "half", "float", "double"]
                .get(size.checked_ilog2()? as usize)?
                .to_string(),
            _ => return None,
        })
    }
}

impl<'a> Types<'a> {
    pub fn new() -> Types<'a> {
        Types {
            definitions: HashMap::new(),
            pointer_size: 8,
            known: RefCell::default(),
        }
    }

    pub fn begins(token: &str) -> bool {
        let is_integer = token
            .strip_prefix('i')
            .is_some_and(|bits| bits.parse::<u32>().is_ok());
        is_integer
            || token.starts_with('%')
            || matches!(
                token,
                "ptr"
                    | "void"
                    | "half"
                    | "float"
                    | "double"
                    | "["
                    | "<"
                    | "{"
                    | "target"
                    | "metadata"
            )
    }

    pub fn parse(&self, cursor: &mut Cursor<'a>) -> Option<Rc<Type>> {
        self.nested(cursor, 0)
    }

    fn nested(&self, cursor: &mut Cursor<'a>, depth: usize) -> Option<Rc<Type>> {
        let token = Some(cursor.next()).filter(|_| depth < MAX_NESTING)?;
        // Clang 14 writes a pointer as its target and a star, and the target may be the struct being defined.
        let is_pointee = token.starts_with('%') && matches!(cursor.peek(), "*" | "addrspace");
        let base = match token {
            _ if is_pointee => self.simple("ptr", depth)?,
            "<" if cursor.eat("{") => self
                .fields(cursor, depth, true)
                .filter(|_| cursor.eat(">"))?,
            "{" => self.fields(cursor, depth, false)?,
            "[" | "<" => {
                let count = i64::try_from(cursor.number()?).ok()?;
                cursor.expect("x")?;
                let element = self.nested(cursor, depth + 1)?;
                cursor.next();
                let size = count
                    .checked_mul(element.size)
                    .filter(|size| *size <= MAX_SIZE)?;
                let rounded = (size as u64).next_power_of_two() as i64;
                match token {
                    "[" => sized(Shape::Array(element.clone()), size, element.align)?,
                    _ => sized(Shape::Vector(count, element), rounded, rounded)?,
                }
            }
            "target" => cursor
                .expect("(")
                .and_then(|()| cursor.close())
                .and_then(|()| self.simple("ptr", depth))?,
            _ => self.simple(token, depth)?,
        };
        let mut is_pointer = false;
        loop {
            match cursor.peek() {
                "addrspace" => (0..4).for_each(|_| _ = cursor.next()),
                "*" => is_pointer = cursor.eat("*"),
                _ => {
                    return if is_pointer {
                        self.simple("ptr", depth)
                    } else {
                        Some(base)
                    };
                }
            }
        }
    }

    fn simple(&self, token: &'a str, depth: usize) -> Option<Rc<Type>> {
        if let Some(known) = self.known.borrow().get(token) {
            return Some(known.clone());
        }
        let scalar = |shape, size| sized(shape, size, size);
        let found = match token {
            "ptr" => scalar(Shape::Pointer, self.pointer_size),
            "half" => scalar(Shape::Float, 2),
            "float" => scalar(Shape::Float, 4),
            "double" => scalar(Shape::Float, 8),
            "void" | "metadata" | "opaque" => scalar(Shape::Other, 0),
            _ if token.starts_with('%') => {
                self.nested(&mut Cursor(self.definitions.get(token)?), depth + 1)
            }
            _ => {
                let bits: u32 = token.strip_prefix('i')?.parse().ok()?;
                scalar(
                    Shape::Integer(bits),
                    bits.div_ceil(8).next_power_of_two().into(),
                )
            }
        }?;
        self.known.borrow_mut().insert(token, found.clone());
        Some(found)
    }

    fn fields(&self, cursor: &mut Cursor<'a>, depth: usize, is_packed: bool) -> Option<Rc<Type>> {
        let (mut fields, mut size, mut align) = (Vec::new(), 0, 1);
        while !cursor.eat("}") {
            let field = self
                .nested(cursor, depth + 1)
                .filter(|_| size <= MAX_SIZE)?;
            let own = if is_packed { 1 } else { field.align };
            fields.push((aligned(size, own), field.clone()));
            (size, align) = (aligned(size, own) + field.size, align.max(own));
            cursor.eat(",");
        }
        sized(Shape::Struct(fields), aligned(size, align), align)
    }
}
