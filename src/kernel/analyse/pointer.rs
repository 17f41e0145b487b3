//! Pointers, and how `getelementptr` moves them into fields and elements.

use super::memory::ObjectId;
use super::number::Number;
use super::state::{State, Value};
use super::symbol::Symbol;
use crate::kernel::event::{MemoryObject, Part, Role};
use crate::kernel::ir::Address;
use crate::kernel::ir::types::{Field, Shape, Type};

/// An address in a known object.
#[derive(Clone, PartialEq)]
pub struct Pointer<'a> {
    pub object: ObjectId,
    /// In bytes from the start of the object.
    pub offset: Number,
    pub window: Option<Window<'a>>,
    /// Made from a field of a packed struct, for which compilers assume no alignment.
    pub is_packed: bool,
}

/// The field or the row that a pointer was made from, and that it may not leave.
#[derive(Clone, PartialEq)]
pub struct Window<'a> {
    /// In bytes from the start of the object.
    pub start: Number,
    pub part: Part<'a>,
    /// Of the struct whose field it is, or 0.
    pub struct_size: i64,
}

impl<'a> Pointer<'a> {
    /// The start of an object.
    pub fn to(object: ObjectId) -> Pointer<'a> {
        Pointer {
            object,
            offset: 0.into(),
            window: None,
            is_packed: false,
        }
    }

    /// The same pointer at another offset.
    pub fn at(&self, offset: Number) -> Pointer<'a> {
        Pointer {
            object: self.object,
            offset,
            window: self.window.clone(),
            is_packed: self.is_packed,
        }
    }

    /// The size of what it may not leave: its window, or else its object.
    pub fn room(&self, object: &MemoryObject) -> Option<i64> {
        match &self.window {
            Some(window) => Some(window.part.size),
            None => object.size,
        }
    }

    fn open_window(&mut self, size: i64, role: Role<'a>, struct_size: i64) {
        self.window = Some(Window {
            start: self.offset.clone(),
            part: Part { size, role },
            struct_size,
        });
    }

    /// Whether a struct here holds the one of whose field the pointer was made. C may cast a field's
    /// pointer back to such a struct.
    fn is_at_struct_around_window(&self, size: i64) -> bool {
        let Some(window) = &self.window else {
            return false;
        };
        let Role::Field {
            offset_in_struct, ..
        } = window.part.role
        else {
            return false;
        };
        let inner_start = window.start.plus_constant(-offset_in_struct);
        let distance = inner_start.minus(&self.offset).constant();
        distance.is_some_and(|distance| (0..=size - window.struct_size).contains(&distance))
    }
}

impl<'a> State<'a> {
    /// The pointer that `address` makes from `base`, with these values for its indices. `None` if
    /// they do not fit the type.
    pub fn step_into(
        &self,
        base: &Pointer<'a>,
        object: &MemoryObject,
        address: &Address<'a>,
        indices: &[Value<'a>],
    ) -> Option<Pointer<'a>> {
        let mut pointer = base.clone();
        let mut ty: &Type = &address.pointee;
        for (position, index) in indices.iter().enumerate() {
            let index = self.as_number(index, 64);
            if position == 0 {
                pointer.offset = pointer.offset.plus_multiple(ty.size, &index);
                continue;
            }
            match &ty.shape {
                Shape::Struct(fields) => {
                    let number = usize::try_from(index.constant()?).ok()?;
                    let field = fields.get(number)?;
                    // The last field of a struct in a buffer may stand for as many elements as were
                    // allocated.
                    let is_flexible = object.size.is_none() && number + 1 == fields.len();
                    // Before opaque pointers, a constant cast of a struct's address is written as
                    // the address of its first field.
                    let may_be_cast = address.name.is_empty() && number == 0;
                    if !may_be_cast {
                        self.step_into_field(&mut pointer, ty, field, address.name, is_flexible);
                    }
                    pointer.is_packed |= ty.align < field.ty.align;
                    ty = &field.ty;
                }
                Shape::Array { element } | Shape::Vector { element, .. } => {
                    let is_inner_array = match pointer.room(object) {
                        Some(room) => ty.size < room,
                        None => position > 1,
                    };
                    if is_inner_array
                        && address.is_meant_to_stay_in_row(position)
                        && !self.overruns_window(&pointer, ty.size)
                    {
                        pointer.open_window(ty.size, Role::Row, 0);
                    }
                    pointer.offset = pointer.offset.plus_multiple(element.size, &index);
                    ty = element;
                }
                _ => return None,
            }
        }
        pointer.offset = self.simplified(pointer.offset);
        Some(pointer)
    }

    fn step_into_field(
        &self,
        pointer: &mut Pointer<'a>,
        whole: &Type,
        field: &Field,
        address_name: &'a str,
        is_flexible: bool,
    ) {
        let has_left_window = self.overruns_window(pointer, field.offset + field.ty.size)
            && !pointer.is_at_struct_around_window(whole.size);
        pointer.offset = pointer.offset.plus_constant(field.offset);
        if has_left_window {
            // It keeps the window that it has left, so that the access is caught.
            return;
        }
        if is_flexible {
            pointer.window = None;
            return;
        }
        let role = Role::Field {
            address_name,
            offset_in_struct: field.offset,
        };
        pointer.open_window(field.ty.size, role, whole.size);
    }

    /// For an access of `size` bytes at the pointer's least offset, how many bytes follow it in the
    /// window or the object that `index` moves it through. `None` if it is not known to fit.
    pub fn room_after_least(
        &self,
        pointer: &Pointer,
        object: &MemoryObject,
        size: i64,
        index: &Symbol,
    ) -> Option<i64> {
        let moves = |number: &Number| number.terms.iter().any(|term| *term.symbol == *index);
        let (offset, room) = match &pointer.window {
            Some(window) if !moves(&window.start) => {
                (&pointer.offset.minus(&window.start), window.part.size)
            }
            _ => (&pointer.offset, object.size?),
        };
        let least = self.range(offset).low.value;
        (0..=room - size)
            .contains(&least)
            .then(|| room - size - least)
    }

    /// Whether so many bytes at the pointer are known to pass the end of its window.
    fn overruns_window(&self, pointer: &Pointer, bytes: i64) -> bool {
        let Some(window) = &pointer.window else {
            return false;
        };
        let furthest = self.range(&pointer.offset.minus(&window.start)).high;
        furthest.is_reached && furthest.value + bytes > window.part.size
    }
}
