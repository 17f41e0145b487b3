//! Two work-items that touch the same memory in no sure order, where at least one writes.

use super::launch_wording::{address_causes, id, launch_size};
use super::object_wording::ObjectWords;
use super::scene::Scene;
use super::wording::verb;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::{Diagnostic, Mark, Stage, Values};
use crate::kernel::event::{
    Change, Conflict, Direction, Fence, Manner, Occasion, Residence, Side, Update,
};
use crate::kernel::ir::debug::Location;
use crate::kernel::launch::Grid;

pub const ABOUT: About = About {
    id: "data-race",
    summary: "Two work-items touch the same memory, one of them writes, and nothing orders them.",
    details: "The result then depends on the device, and may be right on a CPU and wrong on a GPU. \
        A barrier orders the work-items of one group, and only in the memory that its flags name. \
        Nothing but the end of the launch orders two groups. Atomic functions do not race with \
        each other, nor with the plain read that begins a compare-and-swap. An asynchronous copy \
        goes on until wait_group_events. Writes of equal \
        values are a warning, and the rest errors. It is found only in a launch, by `sanitize` or \
        `check --launch`. A comment that allows it may stand on either side.",
};

/// A conflict, with what its wording asks again and again.
struct Race<'r> {
    conflict: &'r Conflict<'r>,
    object: ObjectWords<'r>,
    grid: &'r Grid,
    is_in_one_group: bool,
    is_in_local_memory: bool,
    is_on_one_line: bool,
    /// The other side's line and the own one, between which a barrier has room.
    parting: Option<[String; 2]>,
}

pub fn judge(conflict: &Conflict, occasion: &Occasion, scene: &mut Scene) -> Diagnostic {
    let Conflict { own, other, .. } = conflict;
    let (here, there) = (scene.location(), scene.location_of(other.position));
    let is_on_one_line = (&here.file, here.line) == (&there.file, there.line);
    let race = Race {
        conflict,
        object: ObjectWords::new(conflict.object, scene),
        grid: &occasion.grid,
        is_in_one_group: own.item.group == other.item.group,
        is_in_local_memory: matches!(
            conflict.object.residence,
            Some(Residence::Local | Residence::LocalArgument(_))
        ),
        is_on_one_line,
        parting: scene.parting_from(other.position),
    };
    let alias = conflict.alias.map(|it| ObjectWords::new(it, scene).name);
    let severity = match conflict.is_same_value {
        true => Severity::Warning,
        false => Severity::Error,
    };
    let chain = scene.other_call_chain(other.position.stack);

    let mut diagnostic = scene
        .diagnostic(&ABOUT, severity, race.message())
        .label(race.label())
        .remark(Some(there.clone()), race.other_label(alias.as_deref()))
        .note(chain.map(|chain| format!("call chain of the other side: {chain}")))
        .note([race.groups()])
        .note(address_causes(occasion))
        .advise(race.advice(alias.as_deref()));
    if let Some((fence, remark)) = race.barrier_in_vain() {
        diagnostic = diagnostic.remark(scene.module.debug.location(fence.node), remark);
    }
    if race.is_cured_by_barrier(alias.as_deref()) {
        if let Some(fence) = conflict.lone_fence {
            let remark = "a fence is no barrier: it lets no work-item wait for another";
            diagnostic = diagnostic.remark(scene.module.debug.location(fence), remark);
        }
        // A barrier after one line cures all that race with it later, as do the flags of one barrier.
        let barrier = race.barrier_in_vain();
        let barrier = barrier.and_then(|(fence, _)| scene.module.debug.location(fence.node));
        let place = if conflict.spans_trips {
            "at the loop's end"
        } else {
            "in between"
        };
        let cure = format!("{} {place}", race.fence_flag());
        diagnostic = diagnostic.cured_by(cure, vec![barrier.unwrap_or(there.clone())]);
    }
    let data = occasion.causes.data.iter();
    let other_data = data.filter(|name| **name != race.object.name);
    diagnostic.kinship.relies_on = other_data.map(|name| Values::all_of(name)).collect();
    if let Some(store) = scene
        .instruction_in_kernel()
        .filter(|_| race.is_one_write())
    {
        let places = Values::stored_twice_by(&race.object.name, store);
        diagnostic.kinship.relies_on.push(places);
    }
    let places = [&here, &there].map(|place| scene.file_and_line(place));
    race.with_kinship(diagnostic, there, places, alias.as_ref())
}

impl Race<'_> {
    fn message(&self) -> String {
        let Conflict { own, other, .. } = self.conflict;
        let name = &self.object.name;
        let who = match self.is_in_one_group {
            true => "two work-items of one group",
            false => "work-items of two groups",
        };
        if self.conflict.is_same_value {
            return format!("{who} write the same value to one place of `{name}`");
        }
        let what = match (noun(other), noun(own)) {
            (first, second) if first != second => format!("{first} and {second}"),
            _ if own.manner == Manner::GroupCopy => "two asynchronous copies".into(),
            _ => "two writes".into(),
        };
        if self.has_group_copy() && self.is_in_one_group {
            return format!("race on `{name}`: {what}, within one group");
        }
        format!("race on `{name}`: {what}, by {who}")
    }

    fn label(&self) -> String {
        let Conflict { offset, size, .. } = *self.conflict;
        let span = self.object.span(offset, size);
        format!("{} {span}", self.deed(&self.conflict.own))
    }

    fn other_label(&self, alias: Option<&str>) -> String {
        let Conflict { own, other, .. } = self.conflict;
        let mut label = format!("{} it", self.deed(other));
        if own.direction == other.direction {
            label += " too";
        }
        if let Some(alias) = alias {
            label += &format!(", as `{alias}`");
        }
        if self.conflict.spans_trips && self.is_in_one_group {
            label += ", in an earlier trip of the loop";
        }
        label
    }

    /// "work-item 3 writes"
    fn deed(&self, side: &Side) -> String {
        let verb = verb(side.direction);
        let [item, group] = [side.item.global, side.item.group].map(|it| id(it, self.grid));
        match side.manner {
            Manner::GroupCopy => format!("the copy of group {group} {verb}"),
            Manner::Atomic => format!("work-item {item} atomically {verb}"),
            Manner::Plain | Manner::Update(_) => format!("work-item {item} {verb}"),
        }
    }

    fn groups(&self) -> String {
        let items = [self.conflict.own.item, self.conflict.other.item];
        let [group, other_group] = items.map(|item| id(item.group, self.grid));
        let [local, other_local] = items.map(|item| id(item.local, self.grid));
        let size = launch_size(self.grid);
        if !self.is_in_one_group {
            format!("they are in groups {group} and {other_group}; {size}")
        } else if self.has_group_copy() || items[0].local == items[0].global {
            format!("both are in group {group}; {size}")
        } else {
            format!("both are in group {group}, with local ids {local} and {other_local}; {size}")
        }
    }

    /// A barrier between the two sides, and why it does not order them.
    fn barrier_in_vain(&self) -> Option<(Fence, String)> {
        let fence = self.conflict.barrier?;
        if !self.is_in_one_group {
            return Some((fence, "this barrier holds only its own group".into()));
        }
        let (covers_it, memory) = match self.is_in_local_memory {
            true => (fence.orders_local, "local"),
            false => (fence.orders_global, "global"),
        };
        let is_to_blame = !covers_it && self.conflict.other.manner != Manner::GroupCopy;
        is_to_blame.then(|| {
            (
                fence,
                format!("this barrier does not order {memory} memory"),
            )
        })
    }

    fn advice(&self, alias: Option<&str>) -> String {
        let name = &self.object.name;
        if let Some(alias) = alias {
            format!(
                "`{name}` and `{alias}` are given the same memory: give each a buffer of its own"
            )
        } else if let Some(update) = self.lost_update() {
            atomic_for(update, self.conflict.size)
        } else if self.conflict.is_same_value {
            "let only one work-item write it; if this is meant, end the line with `// clscope: \
             allow(data-race)`"
                .into()
        } else if self.is_one_write() {
            self.place_of_its_own()
        } else if self.is_in_one_group {
            self.order_within_group()
        } else {
            self.order_between_groups()
        }
    }

    /// Whether `advice` asks for a barrier, or for a flag of one.
    fn is_cured_by_barrier(&self, alias: Option<&str>) -> bool {
        let has_other_cure = alias.is_some()
            || self.lost_update().is_some()
            || self.conflict.is_same_value
            || self.is_one_write()
            || self.has_group_copy();
        self.is_in_one_group && !has_other_cure
    }

    /// Says what the index lacks, where that can be told.
    fn place_of_its_own(&self) -> String {
        let usual = "give each work-item a place of its own, or let only one of them write";
        let Conflict { own, other, .. } = self.conflict;
        let Some(formula) = self.conflict.formula else {
            return usual.into();
        };
        if formula.as_constant().is_some() {
            let name = &self.object.name;
            return format!(
                "they share one place of `{name}`: give each its own, let only one write, or \
                 combine their values atomically"
            );
        }
        let differs = |ids: [[u64; 3]; 2], axis: usize| ids[0][axis] != ids[1][axis];
        for axis in (0..3).filter(|axis| formula.group[*axis] == 0) {
            if formula.local[axis] == 0 && differs([own.item.global, other.item.global], axis) {
                return format!("the index leaves out `get_global_id({axis})`: {usual}");
            }
            if differs([own.item.group, other.item.group], axis) {
                return format!(
                    "the index follows the local id, which each group repeats: was \
                     `get_global_id({axis})` meant?"
                );
            }
        }
        usual.into()
    }

    /// What a barrier needs to order this memory.
    fn fence_flag(&self) -> &'static str {
        match self.is_in_local_memory {
            true => "CLK_LOCAL_MEM_FENCE",
            false => "CLK_GLOBAL_MEM_FENCE",
        }
    }

    fn order_within_group(&self) -> String {
        let Conflict { own, other, .. } = self.conflict;
        let flag = self.fence_flag();
        if other.manner == Manner::GroupCopy {
            return "call `wait_group_events` with the copy's event before this: a barrier does \
                    not wait for a copy"
                .into();
        }
        if self.barrier_in_vain().is_some() {
            return format!("add `{flag}` to the barrier's flags");
        }
        let (barrier, reach) = (
            format!("`barrier({flag});`"),
            "where every work-item reaches it",
        );
        if self.conflict.spans_trips {
            return format!("put {barrier} at the end of the loop's body, {reach}");
        }
        match &self.parting {
            Some([first, second]) => format!("put {barrier} between {first} and {second}, {reach}"),
            None if (other.direction, own.direction) == (Direction::Read, Direction::Write) => {
                format!("read into a variable first, and put {barrier} before the write, {reach}")
            }
            None => format!("put {barrier} between the two accesses, {reach}"),
        }
    }

    fn order_between_groups(&self) -> String {
        let is_plain_write =
            |side: &Side| side.manner == Manner::Plain && side.direction == Direction::Write;
        let [first, second] = match self.conflict.is_own_first {
            true => [self.conflict.own, self.conflict.other],
            false => [self.conflict.other, self.conflict.own],
        };
        let remedy = match (first.direction, second.direction) {
            _ if is_plain_write(&first) && second.manner == Manner::Atomic => {
                "set the value before the launch, as with clEnqueueFillBuffer"
            }
            _ if second.manner == Manner::Atomic => {
                "make the other access atomic too, and go by what the atomic function returns"
            }
            _ if first.manner == Manner::Atomic => "leave the plain access to a later launch",
            (Direction::Read, _) => {
                "write to a second buffer, or split the kernel into two launches"
            }
            (_, Direction::Read) => {
                "split the kernel into two launches, between the write and the read"
            }
            _ => "give each group a place of its own, or split the kernel into two launches",
        };
        format!("no barrier orders two groups: {remedy}")
    }

    /// Present if both sides change the value, and one may undo the other's change.
    fn lost_update(&self) -> Option<Update> {
        match (self.conflict.own.manner, self.conflict.other.manner) {
            (Manner::Update(update), Manner::Update(_) | Manner::Atomic)
            | (Manner::Atomic, Manner::Update(update)) => Some(update),
            _ => None,
        }
    }

    /// Both sides are the same store, so there is no room for a barrier between them.
    fn is_one_write(&self) -> bool {
        let Conflict { own, other, .. } = self.conflict;
        own.direction == other.direction && own.position == other.position && !self.has_group_copy()
    }

    fn has_group_copy(&self) -> bool {
        [self.conflict.own.manner, self.conflict.other.manner].contains(&Manner::GroupCopy)
    }

    /// Two lines race once, whichever came first, and a line is reported once. What is shown is the
    /// race whose fix goes furthest.
    fn with_kinship(
        &self,
        mut diagnostic: Diagnostic,
        there: Location,
        [own_place, other_place]: [String; 2],
        alias: Option<&String>,
    ) -> Diagnostic {
        let here = diagnostic.location.clone();
        let name = &self.object.name;
        // One memory is one topic, by whichever of its names a side gets to it.
        let memory = alias.unwrap_or(name).min(name);
        let topic = format!(
            "{memory} {} {}",
            here.line.min(there.line),
            here.line.max(there.line)
        );
        let aside = match self.is_on_one_line {
            false => {
                format!("there is also a race on `{name}` between {other_place} and {own_place}")
            }
            true => format!("there is also a race on `{name}` at {own_place}"),
        };
        let kinship = &mut diagnostic.kinship;
        kinship.stage = Stage::Race;
        if !self.conflict.is_same_value {
            kinship.spoils = vec![
                Values::all_of(name),
                Values::read_at(name, &here),
                Values::read_at(name, &there),
            ];
        }
        kinship.marks.push(Mark::of_lines([here, there.clone()]));
        // A lost update counts most, then one store that all make, and then a race between groups.
        kinship.weight = 4 * u8::from(self.lost_update().is_some())
            + 2 * u8::from(self.is_one_write())
            + u8::from(!self.is_in_one_group);
        diagnostic.counterpart = Some(there);
        diagnostic.in_short(topic, aside)
    }
}

fn noun(side: &Side) -> &'static str {
    match (side.manner, side.direction) {
        (Manner::GroupCopy, _) => "an asynchronous copy",
        (Manner::Atomic, _) => "an atomic operation",
        (_, Direction::Read) => "a read",
        (_, Direction::Write) => "a write",
    }
}

fn atomic_for(update: Update, size: i64) -> String {
    let operation = update.change.map(|change| match change {
        Change::Add => "add",
        Change::Subtract => "sub",
        Change::And => "and",
        Change::Or => "or",
        Change::Xor => "xor",
        Change::Min => "min",
        Change::Max => "max",
    });
    let remedy = match (update.is_integer, size, operation) {
        (true, 4, Some(operation)) => format!("use `atomic_{operation}`"),
        (true, 8, Some(operation)) => format!("use `atom_{operation}`, where the device has it"),
        (true, ..4, _) => "widen it to 32 bits, and use an atomic function".into(),
        _ => "give each work-item a result of its own and combine them afterwards, or make it \
              atomic with a loop on `atomic_cmpxchg`"
            .into(),
    };
    format!("the update is a read and then a write, so one of the two can be lost: {remedy}")
}
