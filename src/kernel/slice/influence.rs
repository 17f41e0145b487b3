//! Which of the kernel's arguments a value, or the way to an instruction, depends on.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::pointer::address_operands;
use super::{FrameId, KERNEL, Point, Slicer, Source};
use crate::kernel::event::Direction;
use crate::kernel::ir::debug::Node;
use crate::kernel::ir::types::Type;
use crate::kernel::ir::{BlockId, Callee, Operation, Register, Terminator};
use crate::kernel::launch::{Argument, Launch};

/// What was met on the way back from some values.
#[derive(Default)]
pub struct Influence {
    /// In the order of the arguments.
    pub inputs: Vec<Input>,
    /// The arguments from whose memory something was loaded.
    pub buffers: BTreeSet<usize>,
    /// The loads of a plain variable that some path leaves unassigned, with its declaration.
    unassigned: Vec<(Node, Point)>,
}

/// A number that the launch gives the kernel: an argument, or a field of one.
#[derive(Clone)]
pub struct Input {
    pub argument: usize,
    pub field: Option<String>,
    pub ty: Rc<Type>,
    offset: usize,
}

impl Influence {
    /// The loads that may have found this variable unassigned, in the order of the source.
    pub fn unassigned_reads(&self, declaration: Node) -> Vec<Point> {
        let of_it = self.unassigned.iter().filter(|it| it.0 == declaration);
        let mut reads: Vec<Point> = of_it.map(|(_, read)| *read).collect();
        reads.sort_by_key(|read| read.spot);
        reads
    }
}

impl Input {
    pub fn bytes<'l>(&self, launch: &'l Launch) -> Option<&'l [u8]> {
        match launch.arguments.get(self.argument)? {
            Argument::Value(bytes) => bytes.get(self.offset..)?.get(..self.ty.size as usize),
            _ => None,
        }
    }
}

impl Slicer<'_, '_> {
    /// The arguments that are numbers or vectors.
    pub fn scalar_arguments(&self) -> Vec<Input> {
        let count = self.frames[KERNEL].code.body.parameters.len();
        (0..count)
            .filter_map(|it| self.scalar_argument(it))
            .collect()
    }

    /// The scalar arguments whose value the kernel is not seen to read.
    pub fn unused_arguments(&mut self) -> Vec<Input> {
        let mut unused = self.scalar_arguments();
        let code = self.code(KERNEL);
        for (spot, operation) in code.operations() {
            let frame = KERNEL;
            if matches!(operation, Operation::Load(_))
                && let Some(Source::Argument(read)) = self.copied_by(Point { frame, spot })
            {
                unused.retain(|input| input.argument != read);
            }
        }
        unused
    }

    /// The arguments that the branches on the way to an instruction compare a global id with, each
    /// after the id's dimension.
    pub fn id_tests(&mut self, point: Point) -> Vec<(usize, Vec<Input>)> {
        let mut tests = Vec::new();
        for Point { frame, spot } in self.outwards(point) {
            for block in self.deciders(frame, spot.block) {
                if let Source::Result(condition) = self.condition_of(frame, block) {
                    tests.extend(self.id_test(condition));
                }
            }
        }
        tests
    }

    fn id_test(&mut self, condition: Point) -> Option<(usize, Vec<Input>)> {
        let excerpt = self.excerpt(condition);
        let [left, right] = excerpt.operation()?.value_operands()[..] else {
            return None;
        };
        let orders = [(left, right), (right, left)];
        orders.into_iter().find_map(|(index, bound)| {
            let formula = self.formula(condition.frame, index)?;
            let mut axes = (0..3).filter(|it| formula.local[*it] != 0 && formula.group[*it] != 0);
            let axis = axes.next().filter(|_| axes.next().is_none())?;
            let bound = self.source(condition.frame, bound);
            Some((axis, self.influence(vec![bound]).inputs))
        })
    }

    /// What decides where an instruction reads or writes.
    pub fn influence_on_address(&mut self, access: Point, direction: Direction) -> Influence {
        let excerpt = self.excerpt(access);
        let operands = excerpt
            .operation()
            .map(|it| address_operands(it, direction));
        let operands = operands.into_iter().flatten();
        self.influence(operands.map(|it| self.source(access.frame, it)).collect())
    }

    /// What decides any of an instruction's operands.
    pub fn influence_on_operands(&mut self, point: Point) -> Influence {
        let excerpt = self.excerpt(point);
        let Some(operation) = excerpt.operation() else {
            return self.influence(vec![self.condition_of(point.frame, point.spot.block)]);
        };
        let mut operands = operation.value_operands();
        operands.extend(address_operands(operation, Direction::Read));
        let operands = operands.into_iter();
        self.influence(operands.map(|it| self.source(point.frame, it)).collect())
    }

    /// What decides whether work-items get to these instructions, and how often.
    pub fn influence_on_reaching(&mut self, points: &[Point]) -> Influence {
        let mut conditions = Vec::new();
        for point in points {
            for Point { frame, spot } in self.outwards(*point) {
                let deciders = self.deciders(frame, spot.block).into_iter();
                conditions.extend(deciders.map(|block| self.condition_of(frame, block)));
            }
        }
        self.influence(conditions)
    }

    fn influence(&mut self, mut pending: Vec<Source>) -> Influence {
        let mut found = Influence::default();
        let mut visited = HashSet::new();
        while let Some(source) = pending.pop()
            && self.spend(1)
        {
            match source {
                _ if !visited.insert(source) => {}
                Source::Argument(index) => found.inputs.extend(self.scalar_argument(index)),
                Source::Result(point) => pending.extend(self.ingredients(point, &mut found)),
                _ => {}
            }
        }
        let position = |input: &Input| (input.argument, input.offset);
        found.inputs.sort_by_key(position);
        found.inputs.dedup_by_key(|input| position(input));
        found
    }

    /// The values from which an instruction makes its result.
    fn ingredients(&mut self, point: Point, found: &mut Influence) -> Vec<Source> {
        let (frame, code) = (point.frame, self.code(point.frame));
        let Some(operation) = code.operation(point.spot) else {
            return Vec::new();
        };
        let operands = operation.value_operands().into_iter();
        let mut sources: Vec<Source> = operands.map(|it| self.source(frame, it)).collect();
        match operation {
            Operation::Load(from) => match code.plain_variable(&from.address) {
                Some(variable) => self.values_of_variable(variable, point, found),
                None => self.values_in_memory(point, found),
            },
            Operation::Call(call) if matches!(call.callee, Callee::Defined(_)) => {
                self.returned_by(point)
            }
            Operation::Call(call) if call.arguments.iter().any(|it| it.ty.is_pointer()) => {
                self.values_in_memory(point, found)
            }
            Operation::Phi { sources: ways, .. } => {
                let blocks: Vec<BlockId> = ways.iter().map(|way| way.from).collect();
                sources.extend(blocks.iter().map(|from| self.condition_of(frame, *from)));
                sources.extend(self.conditions_that_choose(frame, &blocks));
                sources
            }
            _ => sources,
        }
    }

    fn values_of_variable(
        &mut self,
        variable: Register,
        load: Point,
        found: &mut Influence,
    ) -> Vec<Source> {
        let code = self.code(load.frame);
        let assignments = code.assignments(variable, load.spot);
        self.spend(assignments.cost);
        if assignments.may_be_missing
            && let Some(declaration) = code.body.variables.get(&variable)
        {
            found.unassigned.push((*declaration, load));
        }
        let blocks: Vec<BlockId> = assignments.stores.iter().map(|it| it.block).collect();
        let mut sources = self.conditions_that_choose(load.frame, &blocks);
        for spot in assignments.stores {
            sources.extend(self.stored_by(Point { spot, ..load }));
        }
        sources
    }

    /// Only a fixed place of a private variable is followed back to what was stored there.
    fn values_in_memory(&mut self, load: Point, found: &mut Influence) -> Vec<Source> {
        let Some(derivation) = self.derivation_at(load, Direction::Read) else {
            return Vec::new();
        };
        match derivation.base {
            Source::Argument(index) => match self.launch.arguments.get(index) {
                Some(Argument::Value(_)) => found.inputs.extend(self.field_loaded_by(load)),
                Some(Argument::Buffer(_) | Argument::Image(_)) => _ = found.buffers.insert(index),
                _ => {}
            },
            Source::Result(variable) if self.is_variable(variable) => {
                let Some(offset) = self.offset_from_base(&derivation) else {
                    return Vec::new();
                };
                let mut writes = self.writes_to(derivation.base);
                writes.retain(|write| self.common_offset(&[*write]) == Some(offset));
                return writes.iter().filter_map(|it| self.stored_by(*it)).collect();
            }
            _ => {}
        }
        Vec::new()
    }

    /// The field, if this loads one straight from a struct that the kernel takes by value.
    pub(super) fn field_loaded_by(&mut self, load: Point) -> Option<Input> {
        let derivation = self.derivation_at(load, Direction::Read)?;
        let (Source::Argument(argument), [step]) = (derivation.base, &derivation.steps[..]) else {
            return None;
        };
        let (load, step) = (self.excerpt(load), self.excerpt(*step));
        let (Operation::Load(from), Operation::Address(address)) =
            (load.operation()?, step.operation()?)
        else {
            return None;
        };
        let offset = self.offset_from_base(&derivation)?.as_constant()?;
        let member = self
            .module
            .debug
            .member(address.name, offset, from.ty.size)?;
        Some(Input {
            argument,
            field: Some(member.name),
            ty: from.ty.clone(),
            offset: offset.try_into().ok()?,
        })
    }

    fn scalar_argument(&self, argument: usize) -> Option<Input> {
        let parameters = &self.frames[KERNEL].code.body.parameters;
        let ty = &parameters.get(argument)?.ty;
        (!ty.is_pointer()).then(|| Input {
            argument,
            field: None,
            ty: ty.clone(),
            offset: 0,
        })
    }

    /// The conditions that tell these blocks apart. One that leads to all of them is not among
    /// them, or an early `return` would count for every value after it.
    fn conditions_that_choose(&mut self, frame: FrameId, blocks: &[BlockId]) -> Vec<Source> {
        if blocks.len() < 2 {
            return Vec::new();
        }
        let each: Vec<_> = blocks.iter().map(|it| self.deciders(frame, *it)).collect();
        let mut any: BTreeSet<BlockId> = each.iter().flatten().copied().collect();
        any.retain(|block| !each.iter().all(|deciders| deciders.contains(block)));
        any.iter().map(|it| self.condition_of(frame, *it)).collect()
    }

    fn deciders(&mut self, frame: FrameId, block: BlockId) -> BTreeSet<BlockId> {
        if !self.spend(1) {
            return BTreeSet::new();
        }
        let deciders = self.frames[frame].code.deciders(block);
        self.spend(deciders.len());
        deciders
    }

    /// What the branch at the end of a block goes by.
    fn condition_of(&self, frame: FrameId, block: BlockId) -> Source {
        match &self.frames[frame].code.body.blocks[block].terminator {
            Terminator::Branch { condition, .. } => self.source(frame, condition),
            Terminator::Switch(switch) => self.source(frame, &switch.value),
            _ => Source::Unknown,
        }
    }
}
