//! Lowers one function: its parameters, its variables, and the ways between its blocks.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::blocks::{Order, Station};
use super::term::{bits_of, words_in};
use super::variables::{self, Promoted};
use super::{Emitter, Lowering, Planner, Term, tidy, unsupported};
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident::Obstacle;
use crate::kernel::execute::plan::{
    Block, Exit, Function, Home, Object, RegisterId, Room, Site, Value,
};
use crate::kernel::execute::register::{Origin, Unset};
use crate::kernel::execute::word::low_bits;
use crate::kernel::flow::{Dominators, Graph};
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{
    BlockId, Body, ENTRY_BLOCK, FunctionId, Module, Operand, Operation, Parameter, Register,
    Terminator,
};

/// A function in the making.
pub struct Lowerer<'l, 'p, 'a> {
    pub planner: &'l mut Planner<'p, 'a>,
    pub emit: Emitter,
    id: FunctionId,
    body: &'l Body<'a>,
    order: Order,
    /// The results that have been lowered, by their registers in the IR.
    terms: Vec<Option<Term>>,
    /// The registers of the IR that something reads.
    pub used: HashSet<Register>,
    promoted: HashMap<Register, Promoted<'l>>,
    /// The `alloca`s that have been lowered.
    pub variables: HashMap<Register, Variable>,
    /// The registers that each phi is given its value in, on the way to its block.
    phis: HashMap<Register, Vec<RegisterId>>,
    results: Vec<RegisterId>,
    sites: Vec<Site>,
}

/// Where a variable lives.
#[derive(Clone)]
pub enum Variable {
    InRegisters {
        registers: Vec<RegisterId>,
        /// What it holds when it is declared. Absent if it is always assigned before it is read.
        at_first: Option<Unset>,
        is_pointer: bool,
    },
    InMemory(ObjectId),
}

pub fn lower<'a>(planner: &mut Planner<'_, 'a>, id: FunctionId, body: &Body<'a>) -> Function {
    let module = planner.module;
    let exits = body.blocks.iter().map(|block| &block.terminator);
    let graph = Graph::new(exits.map(Terminator::successors).collect());
    let dominators = Dominators::of(&graph, ENTRY_BLOCK);
    let lowerer = Lowerer {
        planner,
        emit: Emitter::default(),
        id,
        body,
        order: Order::of(&graph, &dominators),
        terms: vec![None; body.register_names.len()],
        used: used_registers(body),
        promoted: variables::promoted(body, &dominators),
        variables: HashMap::new(),
        phis: HashMap::new(),
        results: Vec::new(),
        sites: vec![own_site(module, id)],
    };
    lowerer
        .lower()
        .unwrap_or_else(|obstacle| halting(module, id, obstacle))
}

/// A function that stops the group as soon as it is called.
pub fn halting(module: &Module, id: FunctionId, obstacle: Obstacle) -> Function {
    let mut emit = Emitter::default();
    emit.halt(obstacle);
    Function {
        blocks: vec![Block {
            steps: emit.steps,
            ..Block::default()
        }],
        parameters: Vec::new(),
        results: Vec::new(),
        registers: 0,
        sites: vec![own_site(module, id)],
    }
}

fn own_site(module: &Module, function: FunctionId) -> Site {
    Site {
        function,
        node: module.functions[function].node(),
        block: ENTRY_BLOCK,
        instruction: None,
    }
}

fn used_registers(body: &Body) -> HashSet<Register> {
    let operations = body
        .instructions()
        .map(|instruction| &instruction.operation);
    let by_instructions = operations.flat_map(Operation::value_operands);
    let by_exits = body
        .blocks
        .iter()
        .filter_map(|block| match &block.terminator {
            Terminator::Branch { condition, .. } => Some(condition),
            Terminator::Switch(switch) => Some(&switch.value),
            Terminator::Return(value) => Some(value),
            _ => None,
        });
    let registers = by_instructions
        .chain(by_exits)
        .filter_map(|operand| match operand {
            Operand::Register(register) => Some(*register),
            _ => None,
        });
    registers.collect()
}

impl<'a> Lowerer<'_, '_, 'a> {
    fn lower(mut self) -> Lowering<Function> {
        let mut parameters = Vec::new();
        for parameter in &self.body.parameters {
            parameters.extend(self.parameter(parameter)?);
        }
        if let Some(ty) = &self.body.returns {
            self.results = self.emit.fresh_registers(words_in(ty)?);
        }
        let mut blocks = Vec::new();
        for station in self.order.stations.clone() {
            let exit = match station {
                Station::Block(block) => self.block(block),
                Station::WayBack(head) => Exit::Jump(self.order.position(head)),
                Station::End => Exit::Return,
            };
            blocks.push(Block {
                steps: std::mem::take(&mut self.emit.steps),
                exit,
                exit_site: self.emit.site,
            });
        }
        Ok(tidy::tidy(Function {
            blocks,
            parameters,
            results: self.results,
            registers: self.emit.registers as usize,
            sites: self.sites,
        }))
    }

    /// Gives the registers in which it arrives. A struct is the callee's to change, so it is copied.
    fn parameter(&mut self, parameter: &Parameter) -> Lowering<Vec<RegisterId>> {
        let registers = self.emit.fresh_registers(words_in(&parameter.ty)?);
        let mut term: Term = registers.iter().copied().map(Value::from).collect();
        if let Some(ty) = &parameter.by_value {
            let own = self.variable_in_memory(parameter.register, ty, parameter.align)?;
            self.declare(parameter.register);
            self.copy(&own, &term, Value::Constant(ty.size as u64), [1, 1])?;
            term = own;
        }
        self.terms[parameter.register] = Some(term);
        Ok(registers)
    }

    /// After a step that stops the group, the rest of the block is left out.
    fn block(&mut self, id: BlockId) -> Exit {
        self.steps_and_exit(id).unwrap_or_else(|obstacle| {
            self.emit.halt(obstacle);
            Exit::Jump(self.order.end())
        })
    }

    fn steps_and_exit(&mut self, id: BlockId) -> Lowering<Exit> {
        let block = &self.body.blocks[id];
        let mut declarations = block.declarations.iter().peekable();
        for index in 0..=block.instructions.len() {
            // A variable of a loop's body is a new one in each trip.
            while let Some(declaration) = declarations.next_if(|next| next.before == index) {
                if id != ENTRY_BLOCK {
                    self.declare(declaration.register);
                }
            }
            if let Some(instruction) = block.instructions.get(index) {
                self.begin_site(instruction.node, id, Some(index));
                self.terms[instruction.result] = Some(self.instruction(instruction)?);
            }
        }
        self.begin_site(block.terminator_node, id, None);
        self.set_phis_after(id)?;
        self.exit(id)
    }

    fn begin_site(&mut self, node: Node, block: BlockId, instruction: Option<usize>) {
        self.emit.site = self.sites.len() as u32;
        self.sites.push(Site {
            function: self.id,
            node,
            block,
            instruction,
        });
    }

    fn exit(&mut self, id: BlockId) -> Lowering<Exit> {
        Ok(match &self.body.blocks[id].terminator {
            Terminator::Jump(to) => Exit::Jump(self.order.target(id, *to)),
            Terminator::Branch {
                condition,
                if_true,
                if_false,
            } => Exit::Switch {
                value: self.word(condition, 1)?,
                cases: vec![(0, self.order.target(id, *if_false))],
                default: self.order.target(id, *if_true),
            },
            Terminator::Switch(switch) => {
                let mut cases = Vec::new();
                for case in &switch.cases {
                    let word = case.value as u64 & low_bits(switch.bits);
                    cases.push((word, self.order.target(id, case.target)));
                }
                cases.sort_unstable();
                Exit::Switch {
                    value: self.word(&switch.value, switch.bits)?,
                    cases,
                    default: self.order.target(id, switch.default),
                }
            }
            Terminator::Return(value) => {
                if let Some(ty) = &self.body.returns {
                    let term = self.term(value, ty)?;
                    self.assign_all(&self.results.clone(), &term);
                }
                Exit::Jump(self.order.end())
            }
            Terminator::Unreachable => return Err(Obstacle::Unreachable),
        })
    }

    /// Work-items that go to another block get the value too, which does no harm: a phi is read
    /// only on entering its block.
    fn set_phis_after(&mut self, from: BlockId) -> Lowering<()> {
        let mut successors = self.body.blocks[from].terminator.successors();
        successors.sort_unstable();
        successors.dedup();
        for successor in successors {
            for instruction in &self.body.blocks[successor].instructions {
                let Operation::Phi { ty, sources } = &instruction.operation else {
                    break;
                };
                if let Ok(index) = sources.binary_search_by_key(&from, |source| source.from) {
                    let term = self.term(&sources[index].value, ty)?;
                    let registers = self.registers_of_phi(instruction.result, ty)?;
                    self.assign_all(&registers, &term);
                }
            }
        }
        Ok(())
    }

    pub(super) fn registers_of_phi(
        &mut self,
        phi: Register,
        ty: &Type,
    ) -> Lowering<Vec<RegisterId>> {
        let count = words_in(ty)?;
        let registers = self.phis.entry(phi);
        Ok(registers
            .or_insert_with(|| self.emit.fresh_registers(count))
            .clone())
    }

    pub(super) fn assign_all(&mut self, registers: &[RegisterId], term: &Term) {
        for (register, value) in registers.iter().zip(&term.words) {
            self.emit.assign(*register, *value);
        }
    }

    /// Fails for a result that a step which stops the group has kept from being lowered.
    pub(super) fn term_of_register(&self, register: Register) -> Lowering<Term> {
        let term = self.terms[register].clone();
        term.ok_or_else(|| unsupported("the use of a value before it is made"))
    }

    /// Gives the variable's address, if it needs one.
    pub(super) fn allocate(
        &mut self,
        register: Register,
        ty: &Rc<Type>,
        align: i64,
    ) -> Lowering<Term> {
        let term = match self.promoted.get(&register) {
            Some(promoted) => {
                self.variable_in_registers(register, ty, promoted.may_be_unset)?;
                Term::default()
            }
            None => self.variable_in_memory(register, ty, align)?,
        };
        self.declare(register);
        Ok(term)
    }

    fn variable_in_registers(
        &mut self,
        register: Register,
        ty: &Type,
        may_be_unset: bool,
    ) -> Lowering<()> {
        let mut at_first = None;
        if may_be_unset {
            let object = self.add_object(register, Home::Nowhere)?;
            let read_at = None;
            at_first = Some(Unset {
                bits: low_bits(bits_of(ty)),
                origin: Origin { object, read_at },
            });
        }
        let variable = Variable::InRegisters {
            registers: self.emit.fresh_registers(words_in(ty)?),
            at_first,
            is_pointer: ty.is_pointer(),
        };
        self.variables.insert(register, variable);
        Ok(())
    }

    fn variable_in_memory(
        &mut self,
        register: Register,
        ty: &Rc<Type>,
        align: i64,
    ) -> Lowering<Term> {
        let room = Room {
            size: ty.size as u64,
            align: align as u64,
        };
        let object = self.add_object(register, Home::Private(room))?;
        self.variables.insert(register, Variable::InMemory(object));
        let mut term = Term::address(Value::Constant(object.start()));
        term.pointee = Some(ty.clone());
        Ok(term)
    }

    fn add_object(&mut self, register: Register, home: Home) -> Lowering<ObjectId> {
        self.planner.add_object(Object {
            home,
            ir_name: self.body.register_names[register].to_owned(),
            declaration: self.body.variables.get(&register).copied(),
        })
    }

    /// Makes a variable unset.
    fn declare(&mut self, register: Register) {
        match self.variables.get(&register).cloned() {
            Some(Variable::InMemory(object)) => {
                self.emit.run(&[], 0, move |group, at, _, _| {
                    group.memory.declare(object, at.lanes)
                });
            }
            Some(Variable::InRegisters {
                registers,
                at_first: Some(unset),
                is_pointer,
            }) => {
                let nothing = self.emit.ask(&[], move |_, at, _, outputs| {
                    outputs[0].write_unset(unset, at.lanes.group_size());
                    Ok(())
                });
                let term = if is_pointer {
                    Term::address(nothing)
                } else {
                    registers.iter().map(|_| nothing).collect()
                };
                self.assign_all(&registers, &term);
            }
            _ => {}
        }
    }
}
