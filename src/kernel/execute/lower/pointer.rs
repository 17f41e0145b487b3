//! Lowers `getelementptr`, which moves a pointer and ties it to the field or row that it enters.

use std::rc::Rc;

use super::function::Lowerer;
use super::{Lowering, Term, unsupported};
use crate::kernel::execute::address::{ObjectId, offset_of};
use crate::kernel::execute::group::{At, Group, Pointer};
use crate::kernel::execute::plan::{FieldName, Home, Part, Value};
use crate::kernel::execute::register::{Input, Register};
use crate::kernel::ir::Address;
use crate::kernel::ir::types::{Field, Shape, Type};

const NO_PART: Value = Value::Constant(0);

pub(super) fn pointer_in(term: &Term) -> Lowering<Pointer<Value>> {
    let pointer = term.pointer();
    pointer.ok_or_else(|| unsupported("a number in the place of a pointer"))
}

impl<'a> Lowerer<'_, '_, 'a> {
    pub(super) fn address(&mut self, address: &Address<'a>) -> Lowering<Term> {
        let base = self.untyped_term(&address.base)?;
        let mut pointer = pointer_in(&base)?;
        let mut is_open_ended = base.is_open_ended;
        let mut ty = address.pointee.clone();
        for (position, operand) in address.indices.iter().enumerate() {
            let bits = address.index_bits[position];
            let index = self.word(operand, bits)?;
            let inner = match (&ty.shape, index) {
                _ if position == 0 => {
                    pointer = self.emit.offset(pointer, index, bits, ty.size as u64);
                    continue;
                }
                (Shape::Struct(fields), Value::Constant(number)) => {
                    let field = fields.get(number as usize);
                    let field = field.ok_or_else(|| unsupported("a field that does not exist"))?;
                    pointer = self.enter_field(pointer, address, &ty, fields, number as usize);
                    is_open_ended = stands_for_any_length(fields, number as usize);
                    field.ty.clone()
                }
                (Shape::Array { element } | Shape::Vector { element, .. }, _) => {
                    let is_row = !is_open_ended && !self.is_variable(pointer, &ty);
                    is_open_ended = false;
                    if is_row && address.is_meant_to_stay_in_row(position) {
                        pointer = self.enter_part(pointer, &ty, None);
                    }
                    pointer = self.emit.offset(pointer, index, bits, element.size as u64);
                    element.clone()
                }
                _ => return Err(unsupported("an index that does not fit its type")),
            };
            ty = inner;
        }
        let mut term = Term::from(pointer);
        term.pointee = Some(ty);
        term.is_open_ended = is_open_ended;
        Ok(term)
    }

    fn enter_field(
        &mut self,
        pointer: Pointer<Value>,
        address: &Address,
        whole: &Type,
        fields: &[Field],
        number: usize,
    ) -> Pointer<Value> {
        let Field { offset, ty } = &fields[number];
        let pointer = self
            .emit
            .offset(pointer, Value::Constant(*offset as u64), 64, 1);
        // Before opaque pointers, a constant cast of a struct's address is written as the address
        // of its first field.
        let may_be_cast = address.name.is_empty() && number == 0;
        if may_be_cast {
            return pointer;
        }
        if stands_for_any_length(fields, number) {
            return Pointer::of(&Term::address(pointer.address).words);
        }
        let name = FieldName {
            address_name: address.name.to_owned(),
            offset_in_struct: *offset,
            struct_size: whole.size as u64,
        };
        self.enter_part(pointer, ty, Some(name))
    }

    /// Whether the pointer is that of a whole variable of this size, which is no part of anything.
    fn is_variable(&self, pointer: Pointer<Value>, ty: &Type) -> bool {
        let Value::Constant(address) = pointer.address else {
            return false;
        };
        let object = self.planner.plan.object(ObjectId::at(address));
        let Some(Home::Private(room) | Home::Local(room) | Home::Program { room, .. }) =
            object.map(|object| &object.home)
        else {
            return false;
        };
        offset_of(address) == 0 && room.size <= ty.size as u64
    }

    /// Ties the pointer to the part that begins where it points.
    fn enter_part(
        &mut self,
        pointer: Pointer<Value>,
        ty: &Rc<Type>,
        field: Option<FieldName>,
    ) -> Pointer<Value> {
        let part = Part {
            size: ty.size as u64,
            field,
        };
        let entered = Entered {
            size: part.size,
            in_struct: InStruct::of(&part),
            number: self.planner.part_number(part) as u64,
        };
        let address = pointer.address;
        let (part, part_start) = match pointer.words() {
            [_, NO_PART, _] => (Value::Constant(entered.number), address),
            [
                Value::Constant(address),
                Value::Constant(part),
                Value::Constant(start),
            ] => {
                let old = self.planner.plan.part(part);
                let (part, start) = entered.narrow(Pointer::of(&[address, part, start]), old);
                (Value::Constant(part), Value::Constant(start))
            }
            words => {
                let narrowed = self.emit.run(&words, 2, move |group, at, inputs, outputs| {
                    entered.narrow_all(group, at, Pointer::of(inputs), outputs);
                    Ok(())
                });
                (narrowed.words[0], narrowed.words[1])
            }
        };
        Pointer {
            address,
            part,
            part_start,
        }
    }
}

/// An array of one element or none at the end of a struct stands for as many as were allocated.
fn stands_for_any_length(fields: &[Field], number: usize) -> bool {
    let ty = &fields[number].ty;
    let is_short_array = matches!(&ty.shape, Shape::Array { element } if ty.size <= element.size);
    is_short_array && number + 1 == fields.len()
}

/// A part that a pointer enters.
#[derive(Clone, Copy)]
struct Entered {
    number: u64,
    size: u64,
    /// Absent for a row.
    in_struct: Option<InStruct>,
}

/// Where a field lies in its struct.
#[derive(Clone, Copy)]
struct InStruct {
    offset: u64,
    struct_size: u64,
}

impl InStruct {
    fn of(part: &Part) -> Option<InStruct> {
        part.field.as_ref().map(|field| InStruct {
            offset: field.offset_in_struct as u64,
            struct_size: field.struct_size,
        })
    }
}

impl Entered {
    /// The pointer's new part and its start.
    #[inline]
    fn narrow(self, pointer: Pointer<u64>, old: Option<&Part>) -> (u64, u64) {
        if let Some(old) = old
            && !self.lies_within(pointer, old.size)
            && !self.is_of_struct_around(pointer, old)
        {
            // It keeps a part that it has left, so that the access is caught.
            return (pointer.part, pointer.part_start);
        }
        (self.number, pointer.address)
    }

    /// An array that fills its field is better known as that field than as a row.
    #[inline]
    fn lies_within(self, pointer: Pointer<u64>, room: u64) -> bool {
        let offset = pointer.address.wrapping_sub(pointer.part_start);
        let fills_it = self.in_struct.is_none() && self.size == room;
        self.size <= room && offset <= room - self.size && !fills_it
    }

    /// C may cast a field's pointer back to its own struct, or to one that holds that.
    fn is_of_struct_around(self, pointer: Pointer<u64>, old: &Part) -> bool {
        let (Some(outer), Some(inner)) = (self.in_struct, InStruct::of(old)) else {
            return false;
        };
        let outer_start = pointer.address.wrapping_sub(outer.offset);
        let inner_start = pointer.part_start.wrapping_sub(inner.offset);
        let slack = outer.struct_size.checked_sub(inner.struct_size);
        slack.is_some_and(|slack| inner_start.wrapping_sub(outer_start) <= slack)
    }

    fn narrow_all(self, group: &Group, at: At, pointer: Pointer<Input>, outputs: &mut [Register]) {
        let [part, start] = outputs else {
            unreachable!("two outputs were asked for");
        };
        let of_lane = |lane| {
            let pointer = Pointer::of(&pointer.words().map(|word| word.get(lane)));
            self.narrow(pointer, group.plan.part(pointer.part))
        };
        let (first_part, first_start) = of_lane(at.lanes.first());
        part.write_same(first_part);
        if pointer.words().iter().all(Input::is_shared) {
            return start.write_same(first_start);
        }
        let mut has_one_part = true;
        let starts = start.write_each(at.lanes.group_size());
        for lane in at.lanes.iter() {
            let (part, start) = of_lane(lane);
            has_one_part &= part == first_part;
            starts[lane] = start;
        }
        if !has_one_part {
            let parts = part.write_each(at.lanes.group_size());
            for lane in at.lanes.iter() {
                parts[lane] = of_lane(lane).0;
            }
        }
    }
}
