//! The functions that tell a work-item where it is in its launch.

use super::BuiltinCall;
use crate::kernel::builtins::{FlatId, LaunchQuery};
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::plan::Value;
use crate::kernel::execute::register::{Column, Register};
use crate::kernel::launch::{Grid, GroupShape};

/// What a function answers for one dimension.
#[derive(Clone, Copy)]
enum Query {
    /// The same for the whole group. The number is the answer for a dimension that does not exist.
    Shared(fn(&Grid, &GroupShape) -> [u64; 3], u64),
    /// The local id, counted from this.
    Id(fn(&GroupShape) -> [u64; 3]),
}

pub fn query(asked: LaunchQuery, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let query = match asked {
        LaunchQuery::LocalId => Query::Id(|_| [0; 3]),
        LaunchQuery::GlobalId => Query::Id(|group| group.corner),
        LaunchQuery::GroupId => Query::Shared(|_, group| group.id, 0),
        LaunchQuery::LocalSize => Query::Shared(|_, group| group.size, 1),
        LaunchQuery::EnqueuedLocalSize => Query::Shared(|grid, _| grid.local, 1),
        LaunchQuery::GlobalSize => Query::Shared(|grid, _| grid.global, 1),
        LaunchQuery::Other("get_num_groups") => Query::Shared(|grid, _| grid.groups_along(), 1),
        LaunchQuery::Other("get_global_offset") => Query::Shared(|grid, _| grid.offset, 0),
        LaunchQuery::Other("get_work_dim") => {
            return Some(for_each_lane(emit, |grid, _, _| grid.dimensions.into()).into());
        }
        _ => return None,
    };
    Some(in_dimension(query, call.scalar(0)?, emit).into())
}

pub fn flat_id(id: FlatId, emit: &mut Emitter) -> Term {
    match id {
        FlatId::Local => for_each_lane(emit, |_, _, lane| lane as u64).into(),
        FlatId::Global => for_each_lane(emit, global_linear_id).into(),
    }
}

fn in_dimension(query: Query, dimension: Value, emit: &mut Emitter) -> Value {
    emit.ask(&[dimension], move |group, at, inputs, outputs| {
        let (grid, shape, output) = (&group.launch.grid, &group.shape, &mut outputs[0]);
        let answer = |axis: u64, lane: usize| match query {
            Query::Shared(_, otherwise) if axis > 2 => otherwise,
            Query::Id(_) if axis > 2 => 0,
            Query::Shared(of, _) => of(grid, shape)[axis as usize],
            Query::Id(first) => {
                first(shape)[axis as usize].wrapping_add(shape.local_id(lane)[axis as usize])
            }
        };
        match (inputs[0].column, query) {
            (Column::Same(axis @ 0..3), Query::Id(first)) => {
                write_ids(shape, axis as usize, first(shape)[axis as usize], output);
            }
            (Column::Same(axis), _) => output.write_same(answer(axis, 0)),
            (Column::Each(axes), _) => {
                let words = output.write_each(shape.lanes());
                for lane in at.lanes.iter() {
                    words[lane] = answer(axes[lane], lane);
                }
            }
        }
        Ok(())
    })
}

/// Counts along one dimension without a division for each work-item.
fn write_ids(shape: &GroupShape, axis: usize, first: u64, output: &mut Register) {
    if shape.size[axis] == 1 {
        return output.write_same(first);
    }
    let run = shape.size[..axis].iter().product::<u64>() as usize;
    let ids = (0..shape.size[axis]).cycle();
    let words = output.write_each(shape.lanes());
    for (words, id) in words.chunks_mut(run).zip(ids) {
        words.fill(first.wrapping_add(id));
    }
}

fn for_each_lane(emit: &mut Emitter, answer: fn(&Grid, &GroupShape, usize) -> u64) -> Value {
    emit.ask(&[], move |group, at, _, outputs| {
        let words = outputs[0].write_each(group.shape.lanes());
        for lane in at.lanes.iter() {
            words[lane] = answer(&group.launch.grid, &group.shape, lane);
        }
        Ok(())
    })
}

fn global_linear_id(grid: &Grid, shape: &GroupShape, lane: usize) -> u64 {
    let id = shape.global_id(lane);
    let along = |axis: usize| id[axis].wrapping_sub(grid.offset[axis]);
    (along(2) * grid.global[1] + along(1)) * grid.global[0] + along(0)
}
