//! OpenCL C's built-in functions, and LLVM's.

use std::rc::Rc;

use super::instructions::{select, unknown_from};
use super::memory::Pointer;
use super::number::{Bound, Exact, Number, Origin, Range, Taint};
use super::state::{State, Value, symbol};
use super::{Machine, Means};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{Arithmetic, Operand};
use crate::kernel::rules;
use crate::text::pattern;

const VARYING: Taint = Taint {
    varies: true,
    roots: 0,
};

type Arguments<'s, 'a> = &'s [(Operand<'a>, Rc<Type>, i64)];

/// The name in `_Z6vload4mPKf`, and the parameters after it.
fn demangle(name: &str) -> Option<(&str, &str)> {
    let rest = name.strip_prefix("_Z")?;
    let digits = rest.find(|c: char| !c.is_ascii_digit())?;
    rest[digits..].split_at_checked(rest[..digits].parse().ok()?)
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn builtin(
        &mut self,
        mangled: &'a str,
        kind: &Type,
        arguments: Arguments<'_, 'a>,
        values: &[Value<'a>],
        state: &mut State<'a>,
        node: Node,
    ) -> Value<'a> {
        let (name, parameters) = demangle(mangled).unwrap_or((mangled, ""));
        let known = match name {
            "barrier" | "work_group_barrier" => {
                self.barriers_met += 1;
                let fault = rules::divergent_barrier::judge(state, self.module);
                self.report(node, fault);
                None
            }
            _ if name.starts_with("get_") && kind.is_integer() => self.work_item(name, values),
            _ if name.starts_with("vload") || name.starts_with("vstore") => {
                self.vector_access(name, kind, arguments, values, state, node)
            }
            _ if name.starts_with("llvm.mem") || name.starts_with("async_work_group_") => {
                self.bulk_access(name, parameters, arguments, values, state, node)
            }
            _ if name.starts_with("atom") && kind.size > 0 && !name.contains("compare") => {
                values.first().inspect(|address| {
                    self.check(
                        state,
                        address,
                        (kind.size, kind.size),
                        true,
                        Means::Builtin(name),
                        node,
                    )
                });
                Some(Value::Unknown(VARYING))
            }
            _ if name.starts_with("work_group_") => Some(Value::Unknown(Taint {
                varies: name.contains("scan"),
                roots: 0,
            })),
            _ if kind.is_integer() && arguments.iter().all(|(_, kind, _)| kind.is_integer()) => {
                integer_function(name, parameters, kind.bits(), values, state)
            }
            _ => None,
        };
        let is_standard = !parameters.is_empty()
            || name.starts_with("llvm.")
            || name.starts_with("__")
            || name == "printf";
        if !is_standard {
            self.gaps.insert((
                node,
                format!("the call of `{name}`, which has no body here"),
            ));
        }
        known.unwrap_or_else(|| self.pass_over(values, state))
    }

    fn work_item(&mut self, name: &'a str, values: &[Value<'a>]) -> Option<Value<'a>> {
        if matches!(
            name,
            "get_sub_group_id"
                | "get_sub_group_local_id"
                | "get_global_linear_id"
                | "get_local_linear_id"
        ) {
            return Some(Value::Unknown(VARYING));
        }
        let dimension = match values {
            [Value::Number(number)] => number
                .constant()
                .filter(|dimension| (0..3).contains(dimension)),
            _ => None,
        };
        let Some(dimension) = dimension.map(|dimension| dimension as usize) else {
            return matches!(name, "get_local_id" | "get_global_id")
                .then_some(Value::Unknown(VARYING));
        };
        if let Some(known) = self.ids.get(&(name, dimension)) {
            return Some(known.clone());
        }
        let id = |origin| {
            symbol(
                origin,
                Range::FROM_ZERO,
                Taint {
                    varies: true,
                    roots: 2 << dimension,
                },
            )
        };
        let number = match (name, self.group_size) {
            ("get_local_id", Some(size)) => {
                let below: u64 = size[..dimension].iter().product();
                Exact::of_lanes(
                    (0..size.iter().product())
                        .map(|lane: u64| (lane / below % size[dimension]) as i64),
                )
                .into()
            }
            ("get_global_id", Some(size)) => {
                let [local, group] =
                    ["get_local_id", "get_group_id"].map(|part| self.work_item(part, values));
                let (Value::Number(local), Value::Number(group)) = (local?, group?) else {
                    return None;
                };
                local.plus(size[dimension] as i64, &group)
            }
            ("get_local_size" | "get_enqueued_local_size", Some(size)) => {
                (size[dimension] as i64).into()
            }
            ("get_local_id", None) => id(Origin::LocalId(dimension)),
            ("get_global_id", None) => id(Origin::GlobalId(dimension)),
            ("get_group_id", _) => symbol(
                Origin::GroupId,
                Range::FROM_ZERO,
                Taint {
                    varies: false,
                    roots: 16 << dimension,
                },
            ),
            ("get_local_size", None) => symbol(
                Origin::LocalSize(dimension),
                Range {
                    low: Bound::at(1),
                    ..Range::ANY
                },
                Taint::default(),
            ),
            ("get_global_size", Some(size)) => symbol(
                Origin::Input,
                Range {
                    low: Bound::at(1),
                    ..Range::ANY
                },
                Taint::default(),
            )
            .times(size[dimension] as i64),
            _ => symbol(
                Origin::Input,
                Range::FROM_ZERO.unreached(),
                Taint::default(),
            ),
        };
        Some(
            self.ids
                .entry((name, dimension))
                .or_insert(Value::Number(number))
                .clone(),
        )
    }

    /// `vloadN` and `vstoreN`, whose offset counts vectors and which need only an element's alignment.
    fn vector_access(
        &mut self,
        name: &str,
        kind: &Type,
        arguments: Arguments<'_, 'a>,
        values: &[Value<'a>],
        state: &mut State<'a>,
        node: Node,
    ) -> Option<Value<'a>> {
        let is_write = name.starts_with("vstore");
        let [.., offset, base] = values else {
            return None;
        };
        let count = name
            .matches(char::is_numeric)
            .collect::<String>()
            .parse()
            .unwrap_or(1i64)
            .min(16);
        let element = if name.contains("_half") {
            2
        } else if is_write {
            arguments[0].1.element().size
        } else {
            kind.element().size
        };
        let is_aligned = name.contains("a_half");
        let stride = element * if is_aligned && count == 3 { 4 } else { count };
        let address = match base {
            Value::Pointer(base) => Value::Pointer(Rc::new(Pointer {
                offset: state.simplified(base.offset.plus(stride, &state.number(offset, 64))),
                ..Pointer::clone(base)
            })),
            _ => unknown_from(state, [base, offset]),
        };
        self.check(
            state,
            &address,
            (element * count, if is_aligned { stride } else { element }),
            is_write,
            Means::Builtin(name),
            node,
        );
        if is_write {
            self.write(state, &address, Some(element * count), None);
        }
        Some(Value::Unknown(Taint {
            varies: state.taint(&address).varies,
            roots: 0,
        }))
    }

    /// Copies of structs and arrays, and `async_work_group_copy`.
    fn bulk_access(
        &mut self,
        name: &str,
        parameters: &str,
        arguments: Arguments<'_, 'a>,
        values: &[Value<'a>],
        state: &mut State<'a>,
        node: Node,
    ) -> Option<Value<'a>> {
        let [to, from, Value::Number(count), ..] = values else {
            return None;
        };
        let element = match pattern!("^PU3AS[0-9](?:Dv([0-9]+)_)?(Dh|.)").captures(parameters) {
            Some(found) => {
                let scalar = [("cah", 1), ("stDh", 2), ("ijf", 4), ("lmd", 8)]
                    .iter()
                    .find(|(letters, _)| letters.contains(&found[2]))?
                    .1;
                scalar
                    * found.get(1).map_or(Some(1), |lanes| {
                        lanes
                            .as_str()
                            .parse::<u8>()
                            .ok()?
                            .checked_next_power_of_two()
                            .map(i64::from)
                    })?
            }
            None => 1,
        };
        let size = count
            .constant()?
            .checked_mul(element)
            .filter(|size| (1..1 << 40).contains(size))?;
        let by = Means::Builtin(if name.starts_with("llvm") {
            "a copy of a whole struct or array"
        } else {
            name
        });
        // The far side of a strided copy is global memory, whose size is not known anyway.
        self.check(state, to, (size, arguments[0].2), true, by, node);
        self.check(state, from, (size, arguments[1].2), false, by, node);
        self.write(state, to, Some(size), None);
        if let (Value::Pointer(to), Value::Pointer(from)) = (to, from)
            && self.objects[to.object].owner.is_some()
        {
            state.copy(to, from, &self.objects[from.object], size);
        }
        Some(Value::Unknown(Taint::default()))
    }
}

fn integer_function<'a>(
    name: &str,
    parameters: &str,
    bits: u32,
    values: &[Value<'a>],
    state: &State<'a>,
) -> Option<Value<'a>> {
    let is_signed = parameters.starts_with(['c', 'a', 's', 'i', 'l']);
    let limited = |a: &Number, b: &Value<'a>, sign| {
        state.limited(a, &state.number(b, bits), sign, is_signed, bits)
    };
    Some(match (name, values) {
        _ if bits < 32 => return None,
        ("min" | "max", [a, b]) => Value::Number(limited(
            &state.number(a, bits),
            b,
            if name == "min" { 1 } else { -1 },
        )),
        ("clamp", [value, low, high]) => Value::Number(limited(
            &limited(&state.number(value, bits), low, -1),
            high,
            1,
        )),
        ("mul24", [a, b]) => state.arithmetic(Arithmetic::Multiply, a, b, bits),
        ("mad24", [a, b, c]) => state.arithmetic(
            Arithmetic::Add,
            &state.arithmetic(Arithmetic::Multiply, a, b, bits),
            c,
            bits,
        ),
        ("select", [a, b, condition]) => select(state, condition, b.clone(), a.clone()),
        ("abs", [Value::Number(number)]) if number.is_exact() && is_signed => {
            Value::Number(number.exact.map(i64::wrapping_abs).into())
        }
        _ => return None,
    })
}
