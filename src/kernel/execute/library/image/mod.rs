//! Images and samplers.
//!
//! An image's handle is the address of its argument's object, and a sampler's is its flags. Pixels
//! are loaded and stored as any global memory is, so races and unset values are found there.

mod channel;
mod format;
mod picture;
mod read;
mod sampler;

use super::maths::Rounding;
use super::{BuiltinCall, Given, halves};
use crate::kernel::builtins::{ImageFunction, ImageQuery, Scalar};
use crate::kernel::execute::group::{At, Group};
use crate::kernel::execute::incident::{Obstacle, Usage};
use crate::kernel::execute::lower::{Emitter, Term};
use crate::kernel::execute::plan::Value;
use crate::kernel::execute::register::{Column, Input, Register};
use crate::kernel::launch::Image;
use picture::{Picture, image_at};
use read::Reading;
use sampler::{Coordinates, Sampler};

/// Red, green, blue and alpha.
const COMPONENTS: usize = 4;

/// A function of one image, and perhaps of a sampler.
#[derive(Clone, Copy)]
struct Handles<T> {
    image: T,
    sampler: T,
}

pub fn expand(function: ImageFunction, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let image = call.pointer(0)?.address;
    match function {
        ImageFunction::Read(component) => read(image, component, call, emit),
        ImageFunction::Write(component) => write(image, component, call, emit),
        ImageFunction::Query(asked) => Some(query(image, asked, call.returns.length(), emit)),
    }
}

/// `(image, coordinates)` or `(image, sampler, coordinates)`
fn read(image: Value, component: Scalar, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let (sampler, position) = match &call.arguments[..] {
        [_, position] => (Value::Constant(Sampler::ABSENT), position),
        [_, _, position] => (call.pointer(1)?.address, position),
        _ => return None,
    };
    let inputs = [&[image, sampler][..], &coordinates(position)?].concat();
    let are_floats = !position.ty.element().is_integer();
    // Filtering is defined only for floats.
    let may_filter = are_floats && component.is_float();

    let mut colour = emit.run(&inputs, COMPONENTS, move |group, at, inputs, outputs| {
        let (image, sampler) = (inputs[0], inputs[1]);
        let coordinates = Coordinates {
            inputs: [inputs[2], inputs[3], inputs[4]],
            are_floats,
        };
        let handles = Handles { image, sampler };
        by_handles(
            group,
            at,
            handles,
            outputs,
            |group, at, handles, outputs| {
                let reading = Reading {
                    picture: Picture::at(group, handles.image)?,
                    sampler: Sampler::of(handles.sampler),
                    coordinates,
                };
                reading.read(group, at, may_filter, outputs)
            },
        )
    });
    // A depth is one float.
    colour.words.truncate(call.returns.length());
    if component == Scalar::Half {
        for word in &mut colour.words {
            *word = emit.compute(halves::narrowing(4, Rounding::NearestEven)?, &[*word]);
        }
    }
    Some(colour)
}

/// `(image, coordinates, colour)`
fn write(image: Value, component: Scalar, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let [_, position, colour] = &call.arguments[..] else {
        return None;
    };
    let mut inputs = vec![image];
    inputs.extend(coordinates(position)?);
    for index in 0..COMPONENTS {
        let word = colour.term.element(index)?;
        inputs.push(match component {
            Scalar::Half => emit.compute(halves::widening(), &[word]),
            _ => word,
        });
    }
    Some(emit.run(&inputs, 0, |group, at, inputs, outputs| {
        let (image, sampler) = (inputs[0], Input::constant(Sampler::ABSENT));
        let coordinates = Coordinates {
            inputs: [inputs[1], inputs[2], inputs[3]],
            are_floats: false,
        };
        let handles = Handles { image, sampler };
        by_handles(group, at, handles, outputs, |group, at, handles, _| {
            Picture::at(group, handles.image)?.write(group, at, coordinates, &inputs[4..])
        })
    }))
}

/// Zeros stand for those that are not given. No image has a use for a fourth.
fn coordinates(position: &Given) -> Option<[Value; 3]> {
    let given = |axis: usize| position.term.words.get(axis).copied();
    let words = [0, 1, 2].map(|axis| given(axis).unwrap_or(Value::Constant(0)));
    (position.ty.element().size == 4).then_some(words)
}

/// Does the work once for each set of work-items that pass the same image and sampler. As a rule,
/// that is once.
fn by_handles(
    group: &mut Group,
    at: At,
    handles: Handles<Input>,
    outputs: &mut [Register],
    work: impl Fn(&mut Group, At, Handles<u64>, &mut [Register]) -> Result<(), Obstacle>,
) -> Result<(), Obstacle> {
    group.require_set(at, handles.sampler, Usage::Address);
    if let (Column::Same(image), Column::Same(sampler)) =
        (handles.image.column, handles.sampler.column)
    {
        return work(group, at, Handles { image, sampler }, outputs);
    }
    let of_lane = |lane| (handles.image.get(lane), handles.sampler.get(lane));
    let mut results: [Register; COMPONENTS] = Default::default();
    let mut left = at.lanes.clone();
    outputs.iter_mut().for_each(|output| output.write_same(0));
    while !left.is_empty() {
        let chosen @ (image, sampler) = of_lane(left.first());
        let (alike, rest) = left.parted(|lane| of_lane(lane) == chosen);
        let lanes = &alike;
        let results = &mut results[..outputs.len()];
        work(
            group,
            At { lanes, ..at },
            Handles { image, sampler },
            results,
        )?;
        for (output, result) in outputs.iter_mut().zip(results) {
            output.copy_lanes(result.read(), lanes);
        }
        left = rest;
    }
    Ok(())
}

fn query(image: Value, asked: ImageQuery, length: usize, emit: &mut Emitter) -> Term {
    let length = length.min(COMPONENTS);
    emit.run(&[image], length, move |group, at, inputs, outputs| {
        let (image, sampler) = (inputs[0], Input::constant(Sampler::ABSENT));
        let handles = Handles { image, sampler };
        by_handles(group, at, handles, outputs, |group, _, handles, outputs| {
            let answers = answers(image_at(group, handles.image)?, asked);
            for (output, answer) in outputs.iter_mut().zip(answers) {
                output.write_same(u64::from(answer as u32));
            }
            Ok(())
        })
    })
}

/// The kernel gets as many as the function's result has elements.
fn answers(image: Image, asked: ImageQuery) -> [u64; COMPONENTS] {
    let only = match asked {
        ImageQuery::Dimensions => return [image.width, image.height, image.depth, 0],
        ImageQuery::Width => image.width,
        ImageQuery::Height => image.height,
        ImageQuery::Depth => image.depth,
        ImageQuery::Layers => image.layers,
        // OpenCL C's constants have the values of the host's.
        ImageQuery::ChannelOrder => image.channel_order.into(),
        ImageQuery::ChannelType => image.channel_type.into(),
    };
    [only; COMPONENTS]
}
