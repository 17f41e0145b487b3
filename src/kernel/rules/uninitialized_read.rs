//! A value that nothing has set, where it decides a branch or an address, or is stored to global
//! memory.

use super::launch_wording::{address_causes, assignment, listed, path_causes, work_item};
use super::object_wording::ObjectWords;
use super::scene::Scene;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::{Diagnostic, Mark, Stage, Values};
use crate::kernel::event::{Occasion, Purpose, Residence, UnsetUse};
use crate::kernel::launch::{Storage, View};

pub const ABOUT: About = About {
    id: "uninitialized-read",
    summary: "A value that nothing has set decides a branch or an address, or is stored.",
    details: "Private variables, local memory and new buffers do not begin as zeros, though they \
        often seem to on one device. Such a value may be read, copied and computed with: it is \
        reported where it decides a branch or an address, or is stored to global memory. Copying \
        a struct's padding is no fault. It is found only in a launch, by `sanitize` or `check \
        --launch`. A comment that allows it may stand where it is read or where it is used.",
};

/// Clang's name for the variable that holds a function's result.
const RESULT_VARIABLE: &str = "retval";

pub fn judge(usage: &UnsetUse, occasion: &Occasion, scene: &mut Scene) -> Diagnostic {
    let origin = ObjectWords::new(usage.origin, scene);
    let value = match (&origin.declaration, origin.name.as_str()) {
        (Some(_), name) => format!("an unset value from `{name}`"),
        (None, RESULT_VARIABLE) => "an unset result of a function".into(),
        (None, _) => "an unset value".into(),
    };
    let (effect, label) = match usage.purpose {
        Purpose::Branch => ("decides a branch".into(), "the branch depends on it"),
        Purpose::Address => ("decides an address".into(), "the address depends on it"),
        Purpose::StoredTo(target) => {
            let target = ObjectWords::new(target, scene).name;
            (format!("is stored to `{target}`"), "it is stored here")
        }
    };
    let mut diagnostic = scene
        .diagnostic(&ABOUT, Severity::Error, format!("{value} {effect}"))
        .label(label);
    diagnostic = origin.point_out(diagnostic, introduction(&origin));
    diagnostic = with_read(diagnostic, usage, scene);

    let name = &origin.name;
    let setters = listed(usage.setters.iter().map(assignment));
    let named = [&usage.setters[..], &occasion.causes.address].concat();
    let here = scene.location();
    let aside = format!(
        "such a value {effect} at {} too",
        scene.file_and_line(&here)
    );
    // Asides are told in the order of their topics, which the zeros make that of the lines.
    let topic = format!("{:010}", here.line);
    // In a race, the write that was to set it may merely have come later.
    let read_at = diagnostic.counterpart.as_ref().unwrap_or(&here);
    diagnostic.kinship.relies_on = vec![Values::read_at(name, read_at)];
    if occasion.item.group != [0; 3] {
        let values = Values::unset_in_later_groups(name);
        diagnostic.kinship.relies_on.push(values);
    }
    diagnostic.kinship.stage = Stage::UnsetValue;
    // One variable is one finding, wherever its values go.
    if let Some(declaration) = &origin.declaration {
        let (lines, name) = (vec![declaration.clone()], name.clone());
        diagnostic.kinship.marks = vec![Mark { lines, name }];
    }
    diagnostic
        .note([work_item(occasion)])
        .note(setters.map(|setters| format!("what is written to `{name}` depends on {setters}")))
        .note(address_causes(occasion))
        .note(path_causes(occasion, &named))
        .advise(advice(usage, &origin, occasion))
        .in_short(topic, aside)
}

/// Points to where the value was read, if that is another line.
fn with_read(mut diagnostic: Diagnostic, usage: &UnsetUse, scene: &mut Scene) -> Diagnostic {
    let Some(read) = &usage.read else {
        return diagnostic;
    };
    let place = scene.module.debug.location(read.node);
    let here = &diagnostic.location;
    diagnostic.counterpart = place.filter(|it| (&it.file, it.line) != (&here.file, here.line));
    let Some(place) = diagnostic.counterpart.clone() else {
        return diagnostic;
    };
    let remark = match read.is_certain {
        true => "it is read here",
        false => "it can first be read here",
    };
    let chain = scene.other_call_chain(read.stack);
    diagnostic
        .remark(Some(place), remark)
        .note(chain.map(|chain| format!("call chain of the read: {chain}")))
}

fn introduction(origin: &ObjectWords) -> String {
    let name = &origin.name;
    match origin.facts.residence {
        Some(Residence::Buffer { view, storage, .. }) => {
            format!("{}, {}", origin.introduction(), written_part(view, storage))
        }
        Some(Residence::Image { .. }) => origin.introduction(),
        Some(Residence::LocalArgument(_)) => {
            format!("{}, which begins unset", origin.introduction())
        }
        _ => match origin.facts.size.filter(|_| !origin.is_single_value) {
            Some(size) => {
                let size = origin.bytes_and_amount(size);
                format!("`{name}` is declared here: {size}, which begin unset")
            }
            None => format!("`{name}` is declared here, with no value"),
        },
    }
}

/// What had been written of a buffer when the launch began.
fn written_part(view: View, storage: &Storage) -> String {
    let whole = view.origin..view.origin + view.size;
    let mut gaps = storage.set.gaps(&whole);
    match gaps.next() {
        Some(gap) if gap != whole => {
            let (first, last) = (gap.start - view.origin, gap.end - view.origin - 1);
            let others = gaps.next().map_or("", |_| " among others");
            format!("of which nothing had written bytes {first} to {last}{others}")
        }
        Some(_) => "which nothing had written".into(),
        None => "to which this launch has copied unset bytes".into(),
    }
}

fn advice(usage: &UnsetUse, origin: &ObjectWords, occasion: &Occasion) -> String {
    let name = &origin.name;
    match origin.facts.residence {
        Some(Residence::Buffer { .. }) => format!(
            "a new buffer is not cleared: write `{name}` before this launch, as with \
             clEnqueueWriteBuffer or clEnqueueFillBuffer"
        ),
        Some(Residence::Image { .. }) => format!(
            "a new image is not cleared: write `{name}` before this launch, as with \
             clEnqueueWriteImage or clEnqueueFillImage"
        ),
        Some(Residence::Local) if origin.is_single_value => format!(
            "local memory is not cleared for a group: let one work-item of each group set \
             `{name}`, and put a barrier after that"
        ),
        Some(Residence::Local | Residence::LocalArgument(_)) => {
            group_too_small(usage, origin, occasion).unwrap_or_else(|| {
                format!(
                    "local memory is not cleared for a group: write each element of `{name}` that \
                     is read, with a barrier between, or read only those that were written"
                )
            })
        }
        _ if origin.declaration.is_none() => {
            "return a value on every path, with each of its parts set".into()
        }
        _ if origin.is_single_value => {
            format!("set `{name}` on every path, or give it a value where it is declared")
        }
        _ => format!(
            "set each part of `{name}` that is read, on every path, or fill it with zeros where it \
             is declared"
        ),
    }
}

/// Each work-item writes one element, and there are more elements than work-items.
fn group_too_small(usage: &UnsetUse, origin: &ObjectWords, occasion: &Occasion) -> Option<String> {
    let (written_at, each) = (usage.written_at?, origin.element_size());
    let is_own_element =
        (written_at.constant, written_at.local, written_at.group) == (0, [each, 0, 0], [0; 3]);
    let size = origin.facts.size?;
    let (count, group) = (size / each, occasion.grid.local[0]);
    (is_own_element && count as u64 > group).then(|| {
        format!(
            "`{}` holds {}, and a group of {group} writes only one each: fill it in a loop, `for \
             (int i = get_local_id(0); i < {count}; i += get_local_size(0))`, or read only the \
             first {group}",
            origin.name,
            origin.amount(size)
        )
    })
}
