//! Objects, pointers into them, and what private memory is known to hold.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::number::{Exact, Number, Taint};
use super::state::{State, Value};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::{Shape, Type};
use crate::kernel::ir::{Address, Operand};

/// An index into the machine's objects. With no recursion, each variable is one object for good.
pub type ObjectId = usize;
/// By offset: a size and a value.
pub type Cells<'a> = BTreeMap<i64, (i64, Value<'a>)>;

const MAX_CELLS: usize = 64;

pub struct Object<'a> {
    pub name: &'a str,
    pub node: Node,
    /// Absent for a kernel's buffer.
    pub size: Option<i64>,
    pub align: i64,
    /// For private memory, the call depth of its function.
    pub owner: Option<usize>,
    /// A constant table's element size and elements.
    pub table: Option<(i64, Vec<i64>)>,
}

#[derive(Clone, PartialEq)]
pub struct Pointer<'a> {
    pub object: ObjectId,
    pub offset: Number,
    pub window: Option<Window<'a>>,
    /// Made from a field of a packed struct, for which compilers assume no alignment.
    pub is_packed: bool,
}

/// The field or the row that a pointer was made from, and that it may not leave.
#[derive(Clone, PartialEq)]
pub struct Window<'a> {
    pub start: Number,
    pub size: i64,
    /// For a field: the name of its address, and its offset in its struct.
    pub field: Option<(&'a str, i64)>,
}

impl<'a> Pointer<'a> {
    pub fn to(object: ObjectId) -> Rc<Pointer<'a>> {
        Rc::new(Pointer {
            object,
            offset: 0.into(),
            window: None,
            is_packed: false,
        })
    }
}

impl Object<'_> {
    pub fn read_table(&self, offset: &Number, size: i64, state: &State) -> Option<Number> {
        let (_, values) = self
            .table
            .as_ref()
            .filter(|(width, _)| *width == size && offset.is_exact())?;
        let at = |offset: i64| {
            values
                .get(
                    usize::try_from(offset / size)
                        .ok()
                        .filter(|_| offset % size == 0)?,
                )
                .copied()
        };
        state
            .active_values(&offset.exact)
            .all(|offset| at(offset).is_some())
            .then(|| offset.exact.map(|offset| at(offset).unwrap_or(0)).into())
    }
}

impl<'a> State<'a> {
    pub fn step_into(
        &self,
        base: &Pointer<'a>,
        address: &Address<'a>,
        indices: &[Value<'a>],
        object: &Object,
    ) -> Option<Pointer<'a>> {
        let mut pointer = base.clone();
        let mut kind: &Type = &address.kind;
        for (position, (index, written)) in indices.iter().zip(&address.indices).enumerate() {
            let index = self.number(index, 64);
            match &kind.shape {
                _ if position == 0 => pointer.offset = pointer.offset.plus(kind.size, &index),
                Shape::Struct(fields) => {
                    let number = usize::try_from(index.constant()?).ok()?;
                    let (offset, field) = fields.get(number)?;
                    let is_inside = pointer.window.as_ref().is_none_or(|outer| {
                        let reach = self.range(&pointer.offset.plus(-1, &outer.start));
                        !(reach.high.is_reached
                            && reach.high.value + offset + field.size > outer.size)
                    });
                    pointer.offset = pointer.offset.shifted(*offset);
                    pointer.is_packed |= kind.align < field.align;
                    // The last field of a struct in a buffer may stand for as many elements as were allocated.
                    let is_open = object.size.is_none() && number + 1 == fields.len();
                    // A struct that has left its own window keeps it, so that the access is caught.
                    if is_inside {
                        pointer.window = (!is_open).then(|| Window {
                            start: pointer.offset.clone(),
                            size: field.size,
                            field: Some((address.name, *offset)),
                        });
                    }
                    kind = field;
                }
                Shape::Array(element) | Shape::Vector(_, element) => {
                    // `&rows[i][0]` and a decayed array are commonly walked on into the next row.
                    let is_row = pointer
                        .window
                        .as_ref()
                        .map(|window| window.size)
                        .or(object.size)
                        .map_or(position > 1, |outer| kind.size < outer);
                    if is_row
                        && !matches!(written, Operand::Integer(0))
                        && !address.name.is_empty()
                        && self.is_in_window(&pointer, kind.size)
                    {
                        pointer.window = Some(Window {
                            start: pointer.offset.clone(),
                            size: kind.size,
                            field: None,
                        });
                    }
                    pointer.offset = pointer.offset.plus(element.size, &index);
                    kind = element;
                }
                _ => return None,
            }
        }
        pointer.offset = self.simplified(pointer.offset);
        Some(pointer)
    }

    fn is_in_window(&self, pointer: &Pointer, size: i64) -> bool {
        pointer.window.as_ref().is_none_or(|window| {
            let high = self.range(&pointer.offset.plus(-1, &window.start)).high;
            !high.is_reached || high.value + size <= window.size
        })
    }

    pub fn recall(&self, pointer: &Pointer, size: i64) -> Option<Value<'a>> {
        let (known_size, value) = self
            .memory
            .get(&pointer.object)?
            .get(&pointer.offset.constant()?)?;
        (*known_size == size).then(|| value.clone())
    }

    pub fn forget(&mut self, pointer: &Pointer, size: Option<i64>) {
        let range = self.range(&pointer.offset);
        let (start, end) = match (&pointer.window, size) {
            (_, Some(size)) if !range.high.is_far() && !range.low.is_far() => {
                (range.low.value, range.high.value.saturating_add(size))
            }
            (Some(window), _) if window.field.is_some() => {
                let start = self.range(&window.start);
                (start.low.value, start.high.value + window.size)
            }
            _ => (i64::MIN, i64::MAX),
        };
        let overlaps =
            |offset: &i64, length: i64| *offset < end && offset.saturating_add(length) > start;
        if let Some(cells) = self.memory.get_mut(&pointer.object).filter(|cells| {
            cells
                .iter()
                .any(|(offset, (length, _))| overlaps(offset, *length))
        }) {
            Rc::make_mut(cells).retain(|offset, (length, _)| !overlaps(offset, *length));
        }
    }

    pub fn remember(&mut self, pointer: &Pointer, size: i64, value: Value<'a>) {
        self.forget(pointer, Some(size));
        if let Some(offset) = pointer
            .offset
            .constant()
            .filter(|_| value != Value::Unknown(Taint::default()))
        {
            let cells = self.memory.entry(pointer.object).or_default();
            if cells.len() < MAX_CELLS {
                Rc::make_mut(cells).insert(offset, (size, value));
            }
        }
    }

    /// What a `memcpy` carries over.
    pub fn copy(&mut self, to: &Pointer, from: &Pointer, source: &Object, size: i64) -> Option<()> {
        let start = from.offset.constant()?;
        let of_table = source.table.iter().flat_map(|(width, values)| {
            (0..).zip(values).map(move |(index, value)| {
                (
                    index * width,
                    (*width, Value::Number(Exact::Same(*value).into())),
                )
            })
        });
        let of_cells = self.memory.get(&from.object).cloned().unwrap_or_default();
        let cells = of_table.chain(
            of_cells
                .iter()
                .map(|(offset, cell)| (*offset, cell.clone())),
        );
        for (offset, (length, value)) in cells
            .filter(|(offset, (length, _))| {
                *offset >= start && offset.saturating_sub(start).saturating_add(*length) <= size
            })
            .take(MAX_CELLS)
        {
            self.remember(
                &Pointer {
                    offset: to.offset.shifted(offset - start),
                    ..to.clone()
                },
                length,
                value,
            );
        }
        Some(())
    }
}
