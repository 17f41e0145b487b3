//! Turns a kernel's IR into a `Plan`.
//!
//! It cannot fail: what is not understood becomes a step that stops the group, so that only a
//! launch which gets there is left unchecked.

mod arithmetic;
mod bits;
mod blocks;
mod calculation;
mod call;
mod constant;
mod emit;
mod function;
mod instruction;
mod pointer;
mod term;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod tidy;
mod variables;
mod wide;

use std::collections::HashMap;

pub use arithmetic::{compare_floats, convert, extend_sign, floats, integers, truncate};
pub use bits::regroup;
pub use emit::Emitter;
pub use term::{Term, bits_of};

use super::address::{MAX_OBJECTS, ObjectId};
use super::incident::Obstacle;
use super::plan::{Home, Object, Part, Passing, Plan};
use crate::kernel::ir::{Body, FunctionId, GlobalIndex, Module, is_inline_assembly};

/// What could not be lowered.
type Lowering<T> = Result<T, Obstacle>;

/// A plan in the making.
struct Planner<'p, 'a> {
    module: &'p Module<'a>,
    plan: Plan,
    /// The functions that are called, in the order of `Plan::functions`.
    called: Vec<FunctionId>,
    function_indices: HashMap<FunctionId, usize>,
    globals: HashMap<GlobalIndex, Lowering<ObjectId>>,
    /// How many globals wait for their initialisers, each of which names the next.
    globals_in_progress: usize,
    part_numbers: HashMap<Part, usize>,
}

pub fn lower(module: &Module, kernel: FunctionId) -> Plan {
    let mut planner = Planner {
        module,
        plan: Plan {
            functions: Vec::new(),
            objects: vec![Object {
                home: Home::Nowhere,
                ir_name: String::new(),
                declaration: None,
            }],
            parts: vec![Part {
                size: 0,
                field: None,
            }],
            parameters: Vec::new(),
            inspects_addresses: false,
        },
        called: Vec::new(),
        function_indices: HashMap::new(),
        globals: HashMap::new(),
        globals_in_progress: 0,
        part_numbers: HashMap::new(),
    };
    planner.function_index(kernel);
    while let Some(&next) = planner.called.get(planner.plan.functions.len()) {
        let function = match module.parse_body(&module.functions[next]) {
            Ok(body) => {
                if next == kernel {
                    planner.add_arguments(&body);
                }
                function::lower(&mut planner, next, &body)
            }
            Err(line) => function::halting(module, next, unreadable(line)),
        };
        planner.plan.functions.push(function);
    }
    planner.plan
}

fn unreadable(line: &str) -> Obstacle {
    if is_inline_assembly(line) {
        Obstacle::InlineAssembly
    } else {
        Obstacle::UnknownIr(line.trim().to_owned())
    }
}

/// For IR that was parsed, and has a form that clang does not give OpenCL C.
fn unsupported(what: &str) -> Obstacle {
    Obstacle::UnknownIr(what.to_owned())
}

impl Planner<'_, '_> {
    /// The function is lowered later, if it has not been.
    fn function_index(&mut self, function: FunctionId) -> usize {
        *self.function_indices.entry(function).or_insert_with(|| {
            self.called.push(function);
            self.called.len() - 1
        })
    }

    fn add_object(&mut self, object: Object) -> Lowering<ObjectId> {
        if self.plan.objects.len() >= MAX_OBJECTS {
            return Err(Obstacle::OutOfMemory);
        }
        self.plan.objects.push(object);
        Ok(ObjectId(self.plan.objects.len() as u32 - 1))
    }

    fn part_number(&mut self, part: Part) -> usize {
        *self.part_numbers.entry(part).or_insert_with_key(|part| {
            self.plan.parts.push(part.clone());
            self.plan.parts.len() - 1
        })
    }

    /// These come first, as `ObjectId::of_argument` expects.
    fn add_arguments(&mut self, kernel: &Body) {
        let declarations = variables::declarations_of_parameters(kernel);
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            self.plan.objects.push(Object {
                home: Home::Argument(index),
                ir_name: kernel.register_names[parameter.register].to_owned(),
                declaration: declarations.get(&parameter.register).copied(),
            });
            self.plan.parameters.push(if parameter.ty.is_pointer() {
                Passing::Address
            } else {
                let (count, bytes) = term::words_in_memory(&parameter.ty);
                Passing::Elements { count, bytes }
            });
        }
    }
}
