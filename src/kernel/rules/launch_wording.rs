//! The words for a launch: its work-items, its sizes and its arguments.

use std::fmt::Display;

use crate::finding::{Severity, Sightings, WorkItemIds};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{LocalSize, NamedValue, Number, Occasion};
use crate::kernel::launch::{Grid, spelt};
use crate::text::joined;

/// More arguments than these are not listed.
const MAX_NAMES: usize = 6;

/// The example that the JSON gives. It is counted later.
pub fn first_sighting(occasion: &Occasion) -> Box<Sightings> {
    let Occasion { item, grid, .. } = occasion;
    Box::new(Sightings {
        count: 0,
        launches: 0,
        kernel: occasion.kernel.name.clone(),
        work_item: Some(WorkItemIds {
            global_id: grid.used(&item.global).into(),
            local_id: grid.used(&item.local).into(),
            group_id: grid.used(&item.group).into(),
        }),
    })
}

/// Says so if the local size is clscope's choice. A fault that may come of it is only a warning.
pub fn with_local_size(mut diagnostic: Diagnostic, occasion: &Occasion) -> Diagnostic {
    let consequence = match occasion.local_size {
        LocalSize::Given => return diagnostic,
        LocalSize::Chosen => "",
        LocalSize::ChosenAndNoticed => {
            diagnostic.finding.severity = Severity::Warning;
            ", and this kernel can tell"
        }
    };
    let size = extent(occasion.grid.local, &occasion.grid);
    diagnostic.note([format!(
        "no local size was given, so clscope chose {size}; a driver may choose another{consequence}"
    )])
}

/// The notes that name the work-item, and the arguments that led it to the fault.
pub fn circumstances(occasion: &Occasion) -> Vec<String> {
    with_causes(work_item(occasion), occasion)
}

/// The same for an asynchronous copy, which belongs to no one work-item.
pub fn circumstances_of_copy(occasion: &Occasion) -> Vec<String> {
    let grid = &occasion.grid;
    let (group, size) = (id(occasion.item.group, grid), launch_size(grid));
    with_causes(format!("the copy of group {group}; {size}"), occasion)
}

fn with_causes(who: String, occasion: &Occasion) -> Vec<String> {
    let mut notes = vec![who];
    notes.extend(address_causes(occasion));
    notes.extend(path_causes(occasion, &occasion.causes.address));
    notes
}

/// "work-item 70, with local id 6 in group 1; the launch has 256, in groups of 64"
pub fn work_item(occasion: &Occasion) -> String {
    let Occasion { item, grid, .. } = occasion;
    let [global, local, group] = [item.global, item.local, item.group].map(|it| id(it, grid));
    if grid.groups() == 1 && item.global == item.local {
        return format!("work-item {global}; {}", launch_size(grid));
    }
    let size = launch_size(grid);
    format!("work-item {global}, with local id {local} in group {group}; {size}")
}

/// "the launch has 32 x 24 work-items, in groups of 8 x 8"
pub fn launch_size(grid: &Grid) -> String {
    let [global, local] = [grid.global, grid.local].map(|size| extent(size, grid));
    if grid.groups() == 1 {
        return format!("the launch has one group of {global}");
    }
    format!("the launch has {global} work-items, in groups of {local}")
}

pub fn address_causes(occasion: &Occasion) -> Option<String> {
    let causes = &occasion.causes;
    let data = causes
        .data
        .iter()
        .map(|name| format!("what `{name}` holds"));
    let all = listed(causes.address.iter().map(assignment).chain(data))?;
    Some(format!("the address depends on {all}"))
}

/// Those in `named` have been given already.
pub fn path_causes(occasion: &Occasion, named: &[NamedValue]) -> Option<String> {
    let rest = occasion.causes.path.iter().filter(|it| !named.contains(it));
    let rest = listed(rest.map(assignment))?;
    Some(format!("whether it gets here depends on {rest}"))
}

/// "7" or "(7, 2)".
pub fn id(id: [u64; 3], grid: &Grid) -> String {
    tuple(grid.used(&id))
}

/// "1024" or "32 x 24".
pub fn extent(size: [u64; 3], grid: &Grid) -> String {
    spelt(grid.used(&size))
}

pub fn tuple(numbers: &[impl Display]) -> String {
    match numbers {
        [only] => only.to_string(),
        _ => format!("({})", joined(numbers, ", ")),
    }
}

/// "`len` = 40"
pub fn assignment(value: &NamedValue) -> String {
    let text = |number: &Number| match number {
        Number::Integer(value) => value.to_string(),
        Number::Float(value) => format!("{value:?}"),
        Number::Double(value) => format!("{value:?}"),
    };
    let elements: Vec<String> = value.elements.iter().map(text).collect();
    format!("`{}` = {}", value.name, tuple(&elements))
}

/// "a, b and c". `None` if there is nothing.
pub fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    let mut items: Vec<String> = items.collect();
    if items.len() > MAX_NAMES {
        let rest = items.split_off(MAX_NAMES - 1).len();
        items.push(format!("{rest} more"));
    }
    let last = items.pop()?;
    if items.is_empty() {
        return Some(last);
    }
    Some(format!("{} and {last}", items.join(", ")))
}

/// The kernel's own variable for a global id, or else the call that gives it.
pub fn id_name(occasion: &Occasion, axis: usize) -> String {
    let own = occasion.kernel.id_names[axis].clone();
    own.unwrap_or_else(|| format!("get_global_id({axis})"))
}

/// How to keep the work-items away whose index has got to its limit, for some of these pairs.
pub fn guard(occasion: &Occasion, limits: &[(String, String)]) -> String {
    let tests = |operator: &str, junction: &str| {
        let test = |(index, limit): &(String, String)| format!("{index} {operator} {limit}");
        joined(limits.iter().map(test), junction)
    };
    if occasion.kernel.needs_whole_groups {
        let tests = tests("<", " && ");
        return format!("put the access under `if ({tests})`, and keep barriers outside of that");
    }
    format!("add `if ({}) return;`", tests(">=", " || "))
}
