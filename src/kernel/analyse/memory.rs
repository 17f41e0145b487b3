//! The objects that pointers lead to, and what private and constant ones are known to hold.
//!
//! Nothing is kept of global or local memory, which other work-items may write.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::Depth;
use super::contents::Contents;
use super::number::Number;
use super::pointer::Pointer;
use super::state::{State, Value};
use crate::kernel::event::{MemoryObject, Role};
use crate::kernel::ir::debug::{self, Node};
use crate::kernel::ir::{ConstantTable, FunctionId, Global, GlobalIndex, Register};

/// The most values that are remembered of one object.
const MAX_CELLS: usize = 64;
/// OpenCL aligns buffers for its largest type.
const BUFFER_ALIGNMENT: i64 = 128;

/// An index into `Objects`.
pub type ObjectId = usize;
/// The known values in one object, by offset. No two overlap.
pub type Cells<'a> = BTreeMap<i64, Cell<'a>>;

/// A value in memory.
#[derive(Clone)]
pub struct Cell<'a> {
    pub size: i64,
    pub contents: Contents<'a>,
    /// Otherwise it was only read, and is kept so that the next read gives the same unknown.
    pub is_written: bool,
}

/// A variable or a buffer.
pub struct Object<'a> {
    pub description: MemoryObject<'a>,
    /// For private memory, the depth of the call that it belongs to.
    pub owner: Option<Depth>,
    table: Option<ConstantTable>,
}

/// What makes an object. Recursion is not followed, so a variable is the same object in every call.
#[derive(PartialEq, Eq, Hash)]
pub enum ObjectKey {
    Global(GlobalIndex),
    /// An `alloca` or a parameter.
    Register(FunctionId, Register),
}

/// The objects that have been met.
#[derive(Default)]
pub struct Objects<'a> {
    all: Vec<Object<'a>>,
    ids: HashMap<ObjectKey, ObjectId>,
}

impl<'a> Cell<'a> {
    pub fn written(size: i64, value: Value<'a>) -> Cell<'a> {
        Cell {
            size,
            contents: value.into(),
            is_written: true,
        }
    }
}

impl<'a> Objects<'a> {
    pub fn find(&self, key: ObjectKey) -> Option<ObjectId> {
        self.ids.get(&key).copied()
    }

    pub fn find_or_add(&mut self, key: ObjectKey, make: impl FnOnce() -> Object<'a>) -> ObjectId {
        *self.ids.entry(key).or_insert_with(|| {
            self.all.push(make());
            self.all.len() - 1
        })
    }
}

impl<'a> Index<ObjectId> for Objects<'a> {
    type Output = Object<'a>;

    fn index(&self, id: ObjectId) -> &Object<'a> {
        &self.all[id]
    }
}

impl<'a> IndexMut<ObjectId> for Objects<'a> {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object<'a> {
        &mut self.all[id]
    }
}

impl<'a> Object<'a> {
    /// An object whose contents are not known.
    pub fn new(description: MemoryObject<'a>, owner: Option<Depth>) -> Object<'a> {
        Object {
            description,
            owner,
            table: None,
        }
    }

    /// A kernel's buffer, or a struct passed by value. The struct's layout is not in sight, so it
    /// too gets no size and the best alignment.
    pub fn behind_parameter(
        ir_name: &'a str,
        declaration: Option<Node>,
        owner: Option<Depth>,
    ) -> Object<'a> {
        let description = MemoryObject {
            ir_name,
            declaration,
            size: None,
            align: BUFFER_ALIGNMENT,
            residence: None,
        };
        Object::new(description, owner)
    }

    pub fn of_global(global: &Global<'a>) -> Object<'a> {
        let description = MemoryObject {
            ir_name: global.name,
            declaration: debug::present(global.node),
            // An `extern` array of unstated length has none.
            size: Some(global.ty.size).filter(|size| *size > 0),
            align: global.align,
            residence: None,
        };
        Object {
            description,
            owner: None,
            table: global.constant_table(),
        }
    }

    pub fn is_private(&self) -> bool {
        self.owner.is_some()
    }
}

impl<'a> State<'a> {
    /// What a load of so many bytes gives, if that is known.
    pub fn recall(&self, pointer: &Pointer, object: &Object, size: i64) -> Option<Contents<'a>> {
        if let Some(table) = &object.table
            && let Some(number) = self.look_up(table, &pointer.offset, size)
        {
            return Some(Value::Number(number).into());
        }
        let cells = self.memory.get(pointer.object)?;
        let cell = cells.get(&pointer.offset.constant()?)?;
        (cell.size == size).then(|| cell.contents.clone())
    }

    /// The element that each lane reads, if all that are here read a whole one.
    fn look_up(&self, table: &ConstantTable, offset: &Number, size: i64) -> Option<Number> {
        if table.element_size != size || !offset.is_exact() {
            return None;
        }
        let element_at = |offset: i64| {
            if offset % size != 0 {
                return None;
            }
            let index = usize::try_from(offset / size).ok()?;
            table.elements.get(index).copied()
        };
        let mut offsets = self.active_values(&offset.exact);
        if !offsets.all(|offset| element_at(offset).is_some()) {
            return None;
        }
        let elements = offset.exact.map(|offset| element_at(offset).unwrap_or(0));
        Some(elements.into())
    }

    /// Takes in a store. The value is kept only if its place is exact and there is room.
    pub fn remember(&mut self, pointer: &Pointer, cell: Cell<'a>) {
        self.forget(pointer, Some(cell.size));
        let Some(offset) = pointer.offset.constant() else {
            return;
        };
        if cell.is_written && cell.contents.value() == Value::UNKNOWN {
            return;
        }
        let has_room = |cells: &Rc<Cells>| cells.len() < MAX_CELLS;
        if self.memory.get(pointer.object).is_none_or(has_room) {
            self.change_cells(pointer.object, |cells| drop(cells.insert(offset, cell)));
        }
    }

    /// Cells are shared between states, so they are copied before they change.
    fn change_cells(&mut self, object: ObjectId, change: impl FnOnce(&mut Cells<'a>)) {
        let mut cells = self.memory.get(object).cloned().unwrap_or_default();
        // Without this map's own reference, cells that no other state has need no copy.
        self.memory.remove(object);
        change(Rc::make_mut(&mut cells));
        self.memory.insert(object, cells);
    }

    /// Drops what a write through the pointer may change. `size` is absent if it is not known.
    pub fn forget(&mut self, pointer: &Pointer, size: Option<i64>) {
        let bytes = self.bytes_within_reach(pointer, size);
        let overlaps = |offset: i64, cell: &Cell| {
            offset < bytes.end && offset.saturating_add(cell.size) > bytes.start
        };
        if let Some(cells) = self.memory.get(pointer.object)
            && cells.iter().any(|(offset, cell)| overlaps(*offset, cell))
        {
            self.change_cells(pointer.object, |cells| {
                cells.retain(|offset, cell| !overlaps(*offset, cell));
            });
        }
    }

    /// The bytes that a write may touch: those of its range, or else its field, or else all.
    fn bytes_within_reach(&self, pointer: &Pointer, size: Option<i64>) -> std::ops::Range<i64> {
        let offsets = self.range(&pointer.offset);
        if let Some(size) = size
            && !offsets.low.is_far()
            && !offsets.high.is_far()
        {
            return offsets.low.value..offsets.high.value.saturating_add(size);
        }
        if let Some(window) = &pointer.window
            && window.part.role != Role::Row
        {
            let starts = self.range(&window.start);
            return starts.low.value..starts.high.value + window.part.size;
        }
        i64::MIN..i64::MAX
    }

    /// Carries over what is known of `size` bytes at `from`, which lies in `source`.
    pub fn copy(&mut self, to: &Pointer, from: &Pointer, source: &Object, size: i64) {
        let Some(start) = from.offset.constant() else {
            return;
        };
        let stored = self.memory.get(from.object).cloned().unwrap_or_default();
        let stored = stored.iter().map(|(offset, cell)| (*offset, cell.clone()));
        let of_table = source
            .table
            .iter()
            .flat_map(|table| cells_of_table(table, start));
        let known = of_table.chain(stored);
        let copied = known.filter(|(offset, cell)| {
            *offset >= start && offset.saturating_sub(start).saturating_add(cell.size) <= size
        });
        for (offset, cell) in copied.take(MAX_CELLS) {
            self.remember(&to.at(to.offset.plus_constant(offset - start)), cell);
        }
    }
}

/// As many elements as can be remembered, from this offset on, each with its own offset.
fn cells_of_table<'a>(table: &ConstantTable, start: i64) -> impl Iterator<Item = (i64, Cell<'a>)> {
    let size = table.element_size;
    let skipped = usize::try_from(start / size).unwrap_or(0);
    let elements = table.elements.iter().enumerate().skip(skipped);
    elements.take(MAX_CELLS).map(move |(index, element)| {
        let value = Value::Number((*element).into());
        (index as i64 * size, Cell::written(size, value))
    })
}
