//! The shape of a function's control flow, and which of its variables need no memory.

use std::collections::{HashMap, HashSet};

use super::ir::types::Shape;
use super::ir::{Arithmetic, Body, Cast, Operand, Operation, Terminator};

pub struct Flow {
    /// The reachable blocks, each before those that it leads to, back edges aside.
    pub order: Vec<usize>,
    /// Where the paths from each block meet again; `None` is the function's end.
    pub meeting: Vec<Option<usize>>,
    /// By header.
    pub loops: HashMap<usize, Loop>,
    /// The header of each block's innermost loop.
    pub innermost: Vec<Option<usize>>,
    /// For a register that is a phi or a variable whose address is never taken: its place in the state.
    pub slots: Vec<Option<usize>>,
    pub slot_count: usize,
    is_phi: Vec<bool>,
}

pub struct Loop {
    /// In the order of `Flow::order`.
    pub blocks: Vec<usize>,
    pub parent: Option<usize>,
    /// The slots that it assigns, each with its step if it has one.
    pub assigned: HashMap<usize, Option<Step>>,
    pub writes_memory: bool,
}

/// What is added to a variable once on every trip: `factor`, times an unchanging variable if there is one.
#[derive(Clone, Copy)]
pub struct Step {
    pub factor: i64,
    pub variable: Option<usize>,
}

fn reverse_postorder(successors: &[Vec<usize>], start: usize) -> Vec<usize> {
    let (mut order, mut seen, mut stack) =
        (Vec::new(), vec![false; successors.len()], vec![(start, 0)]);
    seen[start] = true;
    while let Some((block, next)) = stack.pop() {
        match successors[block].iter().rev().nth(next) {
            Some(&successor) => {
                stack.push((block, next + 1));
                if !std::mem::replace(&mut seen[successor], true) {
                    stack.push((successor, 0));
                }
            }
            None => order.push(block),
        }
    }
    order.reverse();
    order
}

fn reversed(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    successors.iter().enumerate().for_each(|(block, targets)| {
        targets
            .iter()
            .for_each(|target| predecessors[*target].push(block))
    });
    predecessors
}

fn ranks(order: &[usize], count: usize) -> Vec<usize> {
    let mut ranks = vec![usize::MAX; count];
    order
        .iter()
        .enumerate()
        .for_each(|(rank, block)| ranks[*block] = rank);
    ranks
}

/// Immediate dominators, by iteration to a fixed point.
fn dominators(order: &[usize], predecessors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let rank = ranks(order, predecessors.len());
    let mut parents = vec![None; predecessors.len()];
    parents[order[0]] = Some(order[0]);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order[1..] {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    let deeper = if rank[a] > rank[b] { &mut a } else { &mut b };
                    *deeper = parents[*deeper].unwrap_or(order[0]);
                }
                a
            };
            let parent = predecessors[block]
                .iter()
                .copied()
                .filter(|before| parents[*before].is_some())
                .reduce(common);
            has_changed |= std::mem::replace(&mut parents[block], parent) != parent;
        }
    }
    parents
}

impl Flow {
    /// The slot whose address a register is.
    pub fn variable(&self, register: usize) -> Option<usize> {
        self.slots[register].filter(|_| !self.is_phi[register])
    }

    /// `None` for a `goto` into the middle of a loop.
    pub fn of(body: &Body) -> Option<Flow> {
        let end = body.blocks.len();
        let targets = |terminator: &Terminator| {
            if matches!(terminator, Terminator::Return(_)) {
                vec![end]
            } else {
                terminator.successors()
            }
        };
        let successors: Vec<_> = body
            .blocks
            .iter()
            .map(|block| targets(&block.terminator))
            .chain([Vec::new()])
            .collect();
        let (predecessors, mut order) = (reversed(&successors), reverse_postorder(&successors, 0));
        let (rank, above) = (ranks(&order, end + 1), dominators(&order, &predecessors));
        order.retain(|block| *block != end);
        let dominates = |upper: usize, lower: usize| {
            std::iter::successors(Some(lower), |block| {
                above[*block].filter(|_| rank[*block] > rank[upper])
            })
            .last()
                == Some(upper)
        };
        let meeting = dominators(&reverse_postorder(&predecessors, end), &successors)
            .into_iter()
            .map(|block| block.filter(|block| *block != end));
        let (slots, slot_count, is_phi) = slots(body);
        let mut flow = Flow {
            order,
            meeting: meeting.collect(),
            loops: HashMap::new(),
            innermost: vec![None; end],
            slots,
            slot_count,
            is_phi,
        };

        let mut latches_of = Vec::new();
        for &header in &flow.order {
            let latches: Vec<_> = predecessors[header]
                .iter()
                .copied()
                .filter(|latch| (rank[header]..usize::MAX).contains(&rank[*latch]))
                .collect();
            if latches.is_empty() {
                continue;
            }
            latches
                .iter()
                .all(|latch| dominates(header, *latch))
                .then_some(())?;
            let (mut members, mut pending) = (HashSet::from([header]), latches.clone());
            while let Some(block) = pending.pop() {
                if rank[block] != usize::MAX && members.insert(block) {
                    pending.extend(&predecessors[block]);
                }
            }
            let mut blocks: Vec<_> = members.into_iter().collect();
            blocks.sort_by_key(|block| rank[*block]);
            let parent = flow.innermost[header];
            blocks
                .iter()
                .for_each(|block| flow.innermost[*block] = Some(header));
            flow.loops.insert(
                header,
                Loop {
                    blocks,
                    parent,
                    assigned: HashMap::new(),
                    writes_memory: false,
                },
            );
            latches_of.push((header, latches));
        }
        for (header, latches) in latches_of {
            let runs_once = |block: usize| {
                flow.innermost[block] == Some(header)
                    && latches.iter().all(|latch| dominates(block, *latch))
            };
            let effects = effects(body, &flow, &flow.loops[&header].blocks, &runs_once);
            let found = flow.loops.get_mut(&header)?;
            (found.assigned, found.writes_memory) = effects;
        }
        Some(flow)
    }
}

fn slots(body: &Body) -> (Vec<Option<usize>>, usize, Vec<bool>) {
    let instructions = || body.blocks.iter().flat_map(|block| &block.instructions);
    let mut sizes = vec![None; body.register_names.len()];
    for instruction in instructions() {
        sizes[instruction.result] = match &instruction.operation {
            Operation::Alloca { kind, .. }
                if !matches!(kind.shape, Shape::Array(_) | Shape::Struct(_)) =>
            {
                Some(kind.size)
            }
            Operation::Phi(_) => Some(0),
            _ => None,
        };
    }
    for operation in instructions().map(|instruction| &instruction.operation) {
        // With opaque pointers, a cast of a variable's address leaves no instruction, only an access of another size.
        if let Operation::Load {
            kind,
            address: Operand::Register(register),
            ..
        }
        | Operation::Store {
            kind,
            address: Operand::Register(register),
            ..
        } = operation
        {
            sizes[*register].take_if(|size| *size != kind.size && *size != 0);
        }
        for operand in operation.value_operands() {
            if let Operand::Register(register) = operand {
                sizes[*register].take_if(|size| *size != 0);
            }
        }
    }
    let mut count = 0..;
    let is_phi = sizes.iter().map(|size| *size == Some(0)).collect();
    (
        sizes
            .into_iter()
            .map(|size| size.and_then(|_| count.next()))
            .collect(),
        count.start,
        is_phi,
    )
}

fn effects(
    body: &Body,
    flow: &Flow,
    blocks: &[usize],
    runs_once: &dyn Fn(usize) -> bool,
) -> (HashMap<usize, Option<Step>>, bool) {
    let (mut assigned, mut writes_memory) = (HashMap::new(), false);
    for &block in blocks {
        let instructions = &body.blocks[block].instructions;
        for (index, instruction) in instructions.iter().enumerate() {
            let slot_of = |operand: &Operand| {
                if let Operand::Register(register) = operand {
                    flow.variable(*register)
                } else {
                    None
                }
            };
            match &instruction.operation {
                Operation::Store { address, value, .. } => match slot_of(address) {
                    Some(slot) => {
                        const REACH: usize = 12;
                        let definition = |operand: &Operand| {
                            let mut recent = instructions[..index].iter().rev().take(REACH);
                            recent.find(|earlier| matches!(operand, Operand::Register(register) if *register == earlier.result)).map(|earlier| &earlier.operation)
                        };
                        let step = step_of(slot, value, &definition, &slot_of)
                            .filter(|_| runs_once(block) && !assigned.contains_key(&slot));
                        assigned.insert(slot, step);
                    }
                    None => writes_memory = true,
                },
                Operation::Call { arguments, .. } => {
                    writes_memory |= arguments
                        .iter()
                        .any(|(_, kind, _)| matches!(kind.shape, Shape::Pointer))
                }
                _ => {}
            }
        }
    }
    let changing: HashSet<_> = assigned.keys().copied().collect();
    assigned.values_mut().for_each(|step| {
        _ = step.take_if(|step| {
            step.variable
                .is_some_and(|variable| changing.contains(&variable))
        })
    });
    (assigned, writes_memory)
}

/// Recognises `v += c`, `v -= c` and `p += c`.
fn step_of<'i, 'a: 'i>(
    slot: usize,
    value: &Operand,
    definition: &dyn Fn(&Operand) -> Option<&'i Operation<'a>>,
    slot_of: &dyn Fn(&Operand) -> Option<usize>,
) -> Option<Step> {
    let uncast = |operand: &Operand| match definition(operand)? {
        Operation::Cast {
            operand,
            from: 32..,
            to: 32..,
            cast,
        } if *cast != Cast::PointerToInteger => definition(operand),
        other => Some(other),
    };
    let loaded = |operand: &Operand| {
        if let Operation::Load { address, .. } = uncast(operand)? {
            slot_of(address)
        } else {
            None
        }
    };
    let (own, amount, factor) = match uncast(value)? {
        Operation::Arithmetic {
            operator: Arithmetic::Add,
            operands: [own, amount],
            bits: 32..,
        } => (own, amount, 1),
        Operation::Arithmetic {
            operator: Arithmetic::Subtract,
            operands: [own, amount],
            bits: 32..,
        } => (own, amount, -1),
        Operation::Address(address) if address.indices.len() == 1 => {
            (&address.base, &address.indices[0], address.kind.size)
        }
        _ => return None,
    };
    (loaded(own)? == slot).then_some(())?;
    Some(match amount {
        Operand::Integer(amount) => Step {
            factor: factor.checked_mul(*amount)?,
            variable: None,
        },
        _ => Step {
            factor,
            variable: Some(loaded(amount)?),
        },
    })
}
