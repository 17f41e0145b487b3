//! What each kind of built-in does to abstract values. `kernel::builtins` says which is which.

use super::Evaluator;
use super::extreme::Extreme;
use super::launch::DIMENSIONS;
use super::number::Number;
use super::state::{INT_BITS, State, Value};
use crate::kernel::builtins::{
    AtomicOperation, Builtin, External, IntegerFunction, LaunchQuery, VectorAccess,
};
use crate::kernel::event::{Direction, Event, Gap, Syntax, Transfer};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::MAX_SIZE;
use crate::kernel::ir::{Call, Cast, Conversion, Operator};

/// One call of a built-in, with its arguments evaluated.
struct Invocation<'i, 'a> {
    name: &'a str,
    call: &'i Call<'a>,
    arguments: &'i [Value<'a>],
    node: Node,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn call_external(
        &mut self,
        state: &mut State<'a>,
        callee: &External<'a>,
        call: &Call<'a>,
        arguments: &[Value<'a>],
        node: Node,
    ) -> Value<'a> {
        let name = callee.name;
        if !callee.is_standard {
            let gap = Gap::CallWithoutBody { callee: name };
            self.emit(Event::NotFollowed(gap), node);
        }
        if let Some(group) = callee.needs_whole {
            self.attend(state, name, group, node);
        }
        let invocation = Invocation {
            name,
            call,
            arguments,
            node,
        };
        match self.builtin(state, callee.builtin, &invocation) {
            Some(result) => result,
            None => self.pass_over(state, arguments),
        }
    }

    /// `None` if no more is known of the call's effect than of any other's.
    fn builtin(
        &mut self,
        state: &mut State<'a>,
        builtin: Builtin<'a>,
        invocation: &Invocation<'_, 'a>,
    ) -> Option<Value<'a>> {
        let returns_integer = invocation.call.returns.is_integer();
        match builtin {
            Builtin::Dimensional(query) if returns_integer => {
                self.launch_query(query, invocation.arguments)
            }
            Builtin::SubGroup(query) if returns_integer => {
                Some(Value::Number(self.launch.answer(query, 0)))
            }
            Builtin::FlatId(_) if returns_integer => Some(Value::fresh(true)),
            Builtin::VectorAccess(access) => self.vector_access(state, access, invocation),
            Builtin::CopyOrFill => self.copy(state, 1, Syntax::AggregateCopy, invocation),
            Builtin::AsyncCopy { element_size } => {
                let syntax = Syntax::Builtin(invocation.name);
                self.copy(state, element_size, syntax, invocation)
            }
            Builtin::Atomic { operation, size } => self.atomic(state, operation, size, invocation),
            Builtin::WorkGroup(function) => Some(Value::fresh(function.is_scan())),
            Builtin::GroupScan => Some(Value::fresh(true)),
            Builtin::GroupAgreement => Some(Value::fresh(false)),
            Builtin::Integer {
                function,
                is_signed,
            } if returns_integer => integer_function(state, function, is_signed, invocation),
            _ => None,
        }
    }

    fn launch_query(&mut self, query: LaunchQuery<'a>, arguments: &[Value]) -> Option<Value<'a>> {
        if let [argument] = arguments
            && let Some(dimension) = argument.constant()
            && (0..DIMENSIONS as i64).contains(&dimension)
        {
            return Some(Value::Number(self.launch.answer(query, dimension as usize)));
        }
        match query {
            LaunchQuery::LocalId | LaunchQuery::GlobalId => Some(Value::fresh(true)),
            _ => None,
        }
    }

    fn vector_access(
        &mut self,
        state: &mut State<'a>,
        access: VectorAccess,
        invocation: &Invocation<'_, 'a>,
    ) -> Option<Value<'a>> {
        let [.., index, base] = invocation.arguments else {
            return None;
        };
        let vector_type = match access.direction {
            Direction::Read => &invocation.call.returns,
            Direction::Write => &invocation.call.arguments[0].ty,
        };
        let footprint = access.footprint(vector_type.element().size);
        let size = footprint.element_size * access.length;

        let address = if let Value::Pointer(base) = base {
            let index = state.as_number(index, 64);
            let offset = state.simplified(base.offset.plus_multiple(footprint.stride, &index));
            base.at(offset).into()
        } else {
            state.unknown_from([base, index])
        };
        let transfer = Transfer {
            direction: access.direction,
            size,
            align: footprint.align,
            syntax: Syntax::VectorFunction(invocation.name),
        };
        self.emit_access(state, &address, transfer, invocation.node);
        if access.direction == Direction::Write {
            self.clobber(state, &address, Some(size));
        }
        Some(Value::fresh(state.taint(&address).varies))
    }

    /// Copies a constant number of elements. A stride is ignored: it applies to the side in global
    /// memory, whose size is not known anyway.
    fn copy(
        &mut self,
        state: &mut State<'a>,
        element_size: i64,
        syntax: Syntax,
        invocation: &Invocation<'_, 'a>,
    ) -> Option<Value<'a>> {
        let [to, from, count, ..] = invocation.arguments else {
            return None;
        };
        let size = count.constant()?.checked_mul(element_size)?;
        if !(1..MAX_SIZE).contains(&size) {
            return None;
        }
        let transfer = |direction, argument: usize| Transfer {
            direction,
            size,
            align: invocation.call.arguments[argument].align,
            syntax,
        };
        self.emit_access(state, to, transfer(Direction::Write, 0), invocation.node);
        self.emit_access(state, from, transfer(Direction::Read, 1), invocation.node);
        self.clobber(state, to, Some(size));
        if let (Value::Pointer(to), Value::Pointer(from)) = (to, from)
            && self.objects[to.object].is_private()
        {
            state.copy(to, from, &self.objects[from.object], size);
        }
        Some(Value::UNKNOWN)
    }

    fn atomic(
        &mut self,
        state: &mut State<'a>,
        operation: AtomicOperation,
        size: i64,
        invocation: &Invocation<'_, 'a>,
    ) -> Option<Value<'a>> {
        let (direction, pointers) = match operation {
            AtomicOperation::Load => (Direction::Read, 1),
            AtomicOperation::Update(_) => (Direction::Write, 1),
            AtomicOperation::CompareExchange => (Direction::Write, 2),
        };
        let transfer = Transfer {
            direction,
            size,
            align: size,
            syntax: Syntax::Builtin(invocation.name),
        };
        let addresses = invocation.arguments.get(..pointers)?;
        for address in addresses {
            self.emit_access(state, address, transfer, invocation.node);
        }
        if let Some(expected) = addresses.get(1) {
            self.clobber(state, expected, Some(size));
        }
        // A load is like any other. An update gives each work-item its own result, even from the
        // same address.
        let varies = direction == Direction::Write || state.taint(&addresses[0]).varies;
        Some(Value::fresh(varies))
    }
}

/// `None` for the overloads on floats and vectors.
fn integer_function<'a>(
    state: &State<'a>,
    function: IntegerFunction,
    is_signed: bool,
    invocation: &Invocation<'_, 'a>,
) -> Option<Value<'a>> {
    let bits = invocation.call.returns.bits();
    let mut arguments = invocation.call.arguments.iter();
    if !arguments.all(|argument| argument.ty.is_integer()) {
        return None;
    }
    if bits >= INT_BITS {
        return on_integers(state, function, invocation.arguments, is_signed, bits);
    }
    // On a `char` or a `short`, it is the same function as on the `int` that holds the value.
    let cast = |conversion, from_bits, to_bits, value: &Value<'a>| {
        let cast = Cast {
            conversion,
            from_bits,
            to_bits,
        };
        state.cast(cast, value)
    };
    let extension = if is_signed {
        Conversion::SignExtend
    } else {
        Conversion::ZeroExtend
    };
    let arguments = invocation.arguments.iter();
    let wide: Vec<_> = arguments
        .map(|value| cast(extension, bits, INT_BITS, value))
        .collect();
    let result = on_integers(state, function, &wide, is_signed, INT_BITS)?;
    Some(cast(Conversion::Truncate, INT_BITS, bits, &result))
}

fn on_integers<'a>(
    state: &State<'a>,
    function: IntegerFunction,
    arguments: &[Value<'a>],
    is_signed: bool,
    bits: u32,
) -> Option<Value<'a>> {
    let number = |value: &Value| state.as_number(value, bits);
    let min = |a: Number, b: Number| state.extreme(Extreme::Min, &a, &b, is_signed, bits);
    let max = |a: Number, b: Number| state.extreme(Extreme::Max, &a, &b, is_signed, bits);
    Some(match (function, arguments) {
        (IntegerFunction::Min, [a, b]) => Value::Number(min(number(a), number(b))),
        (IntegerFunction::Max, [a, b]) => Value::Number(max(number(a), number(b))),
        (IntegerFunction::Clamp, [value, low, high]) => {
            Value::Number(min(max(number(value), number(low)), number(high)))
        }
        (IntegerFunction::Mul24, [a, b]) => state.arithmetic(Operator::Multiply, a, b, bits),
        (IntegerFunction::Mad24, [a, b, added]) => {
            let product = state.arithmetic(Operator::Multiply, a, b, bits);
            state.arithmetic(Operator::Add, &product, added, bits)
        }
        (IntegerFunction::Select, [if_false, if_true, condition]) => {
            state.select(condition, if_true, if_false)
        }
        (IntegerFunction::Abs, [Value::Number(number)]) if number.is_exact() && is_signed => {
            Value::Number(number.exact.map(i64::wrapping_abs).into())
        }
        _ => return None,
    })
}
