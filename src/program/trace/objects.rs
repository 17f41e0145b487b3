//! One process's live objects: their short names, and what later failures are explained with.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Seen, text_of};
use crate::calls::Kind;
use crate::record::words_of;

#[rustfmt::skip]
const NOUNS: [(Kind, &str); 9] = [
    (Kind::Platform, "platform"), (Kind::Device, "device"), (Kind::Context, "context"), (Kind::Queue, "queue"),
    (Kind::Mem, "mem"), (Kind::Program, "program"), (Kind::Kernel, "kernel"), (Kind::Event, "event"), (Kind::Sampler, "sampler"),
];

const OUT_OF_ORDER: u64 = 1;

#[derive(Clone, PartialEq)]
pub struct Source {
    pub program: String,
    pub text: Rc<[u8]>,
    pub options: String,
}

#[derive(Clone)]
pub struct Launch {
    pub kernel: String,
    /// Absent for a program made from a binary.
    pub source: Option<Source>,
}

#[derive(Clone, Default)]
pub struct Object {
    pub name: String,
    references: u64,
    pub size: Option<u64>,
    pub function: Option<String>,
    /// By index, the value if it is as wide as a handle, else 0.
    pub set_arguments: BTreeMap<u64, u64>,
    source: Option<Source>,
    is_out_of_order: bool,
    /// For a queue: the launches made before its latest barrier.
    barrier: u64,
    /// For an event: its queue, and the numbers of the launches there that have ended when it has.
    marks: Option<(u64, RangeInclusive<u64>)>,
}

#[derive(Default)]
pub struct Objects {
    live: HashMap<(Kind, u64), Object>,
    made: HashMap<Kind, u64>,
    launches: u64,
    /// By queue and kernel name, the number of the latest launch that nobody has waited for.
    in_flight: BTreeMap<(u64, String), (u64, Launch)>,
}

pub fn is_object(kind: Kind) -> bool {
    NOUNS.iter().any(|(known, _)| *known == kind)
}

fn waits_for_all(seen: &Seen) -> bool {
    let name = seen.call.name;
    name == "clFinish"
        || ((name.contains("Marker") || name.contains("Barrier"))
            && seen.named("wait_count").unwrap_or(0) == 0)
}

impl Objects {
    pub fn get(&self, kind: Kind, handle: u64) -> Option<&Object> {
        self.live.get(&(kind, handle))
    }

    fn create(&mut self, kind: Kind, handle: u64, object: Object) {
        let count = self.made.entry(kind).or_default();
        *count += 1;
        let noun = NOUNS
            .iter()
            .find(|(known, _)| *known == kind)
            .map_or("", |(_, noun)| noun);
        self.live.insert(
            (kind, handle),
            Object {
                name: format!("{noun}{count}"),
                references: 1,
                ..object
            },
        );
    }

    pub fn name(&mut self, kind: Kind, handle: u64) -> String {
        // These come from lists, and no call creates them.
        if matches!(kind, Kind::Platform | Kind::Device)
            && handle != 0
            && self.get(kind, handle).is_none()
        {
            self.create(kind, handle, Object::default());
        }
        match self.get(kind, handle) {
            Some(Object {
                name,
                function: Some(function),
                ..
            }) => format!("{name}:{function}"),
            Some(object) => object.name.clone(),
            None if handle == 0 => "NULL".into(),
            None => format!("{handle:#x}"),
        }
    }

    pub fn largest_buffer_used_by(&self, seen: &Seen) -> Option<u64> {
        let kernel = seen
            .of(Kind::Kernel)
            .and_then(|kernel| self.get(Kind::Kernel, kernel));
        let handles = kernel
            .into_iter()
            .flat_map(|kernel| kernel.set_arguments.values().copied())
            .chain(seen.of(Kind::Mem));
        handles
            .filter_map(|handle| self.get(Kind::Mem, handle)?.size)
            .max()
    }

    pub fn in_flight(&self) -> Vec<Launch> {
        let mut launches: Vec<_> = self.in_flight.values().collect();
        launches.sort_by_key(|(number, _)| *number);
        launches
            .into_iter()
            .map(|(_, launch)| launch.clone())
            .collect()
    }

    /// The launches that have ended when this call's command has.
    fn covered_by(&self, seen: &Seen, queue: u64) -> RangeInclusive<u64> {
        match self.get(Kind::Queue, queue) {
            Some(queue) if queue.is_out_of_order && seen.call.is_launch() => {
                self.launches..=self.launches
            }
            Some(queue) if queue.is_out_of_order && !waits_for_all(seen) => 0..=queue.barrier,
            _ => 0..=self.launches,
        }
    }

    /// Takes in what the call made, so that its line can name it.
    pub fn before(&mut self, seen: &Seen) {
        let known = |kind| {
            seen.of(kind)
                .and_then(|handle| self.get(kind, handle))
                .cloned()
                .unwrap_or_default()
        };
        let queue = seen.of(Kind::Queue).unwrap_or(0);
        // A driver may run the kernel, and die of it, before the launch returns.
        if seen.call.is_launch() && seen.code().is_none_or(|code| code == 0) {
            let Object {
                function, source, ..
            } = known(Kind::Kernel);
            let kernel = function.unwrap_or_else(|| "(unnamed)".into());
            self.launches += 1;
            self.in_flight.insert(
                (queue, kernel.clone()),
                (self.launches, Launch { kernel, source }),
            );
        } else if let Some(handle) = seen
            .result()
            .filter(|handle| *handle != 0 && is_object(seen.call.result))
        {
            let linked = seen
                .list("input_programs")
                .first()
                .and_then(|input| self.get(Kind::Program, *input));
            let object = match seen.call.result {
                Kind::Kernel if seen.of(Kind::Kernel).is_some() => known(Kind::Kernel),
                Kind::Kernel => Object {
                    function: seen.text("kernel_name"),
                    ..known(Kind::Program)
                },
                Kind::Mem => Object {
                    size: seen.named("size").or(seen.list("buffer_create_info").pop()),
                    ..Object::default()
                },
                Kind::Queue => {
                    let properties = seen.number("CL_QUEUE_PROPERTIES").unwrap_or(0);
                    Object {
                        is_out_of_order: properties & OUT_OF_ORDER != 0,
                        ..Object::default()
                    }
                }
                _ => linked.cloned().unwrap_or_default(),
            };
            self.create(seen.call.result, handle, object);
            if let Some((text, program)) = seen
                .fact("strings")
                .zip(self.live.get_mut(&(Kind::Program, handle)))
            {
                program.source = Some(Source {
                    program: program.name.clone(),
                    text: text.into(),
                    options: String::new(),
                });
            }
        }
        for (fact, bytes) in seen.left.iter().flat_map(|left| &left.facts) {
            match (fact.as_str(), words_of(bytes).first()) {
                ("event", Some(event)) => {
                    let marks = Some((queue, self.covered_by(seen, queue)));
                    self.create(
                        Kind::Event,
                        *event,
                        Object {
                            marks,
                            ..Object::default()
                        },
                    );
                }
                ("created", Some(kernel)) => {
                    let program = self
                        .get(Kind::Program, seen.entered.words[0])
                        .cloned()
                        .unwrap_or_default();
                    self.create(
                        Kind::Kernel,
                        *kernel,
                        Object {
                            function: Some(text_of(&bytes[8..])),
                            ..program
                        },
                    );
                }
                _ => {}
            }
        }
    }

    /// Takes in what the call changed or ended.
    pub fn after(&mut self, seen: &Seen) {
        let (name, Some(0), Some((_, kind))) =
            (seen.call.name, seen.code(), seen.call.parameters.first())
        else {
            return;
        };
        let first = (*kind, seen.entered.words[0]);
        let mut arguments = seen.call.parameters.iter().zip(&seen.entered.words);
        let blocks =
            arguments.any(|((parameter, _), word)| parameter.starts_with("blocking") && *word != 0);
        if blocks || matches!(name, "clFinish" | "clWaitForEvents") {
            let own = seen
                .of(Kind::Queue)
                .map(|queue| (queue, self.covered_by(seen, queue)));
            let events = [seen.list("event_list"), seen.list("wait_list")].concat();
            let marks = events
                .into_iter()
                .filter_map(|event| self.get(Kind::Event, event)?.marks.clone());
            for (ended_queue, ended) in marks.chain(own).collect::<Vec<_>>() {
                self.in_flight.retain(|(queue, _), (number, _)| {
                    *queue != ended_queue || !ended.contains(number)
                });
            }
        }
        let Some(object) = self.live.get_mut(&first).filter(|_| *kind != Kind::Device) else {
            return;
        };
        if name.starts_with("clRetain") {
            object.references += 1;
        } else if name.starts_with("clRelease") {
            object.references -= 1;
            if object.references == 0 {
                self.live.remove(&first);
            }
        } else if name.contains("Barrier") && waits_for_all(seen) {
            object.barrier = self.launches;
        } else if name.starts_with("clSetKernelArg") {
            object.set_arguments.extend(
                seen.named("arg_index")
                    .map(|index| (index, seen.list("arg_value").pop().unwrap_or(0))),
            );
        } else if let Some((source, options)) = object.source.as_mut().zip(seen.text("options")) {
            source.options = options;
        }
    }
}
