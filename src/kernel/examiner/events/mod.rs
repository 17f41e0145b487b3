//! Turns the engine's incidents into events, and hands them to the rules. This is the only place
//! that knows both.

mod access;
mod conflict;
mod unset;

use super::values::{argument_name, memory_object, named_value, work_item};
use crate::kernel::Sources;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{
    Activation, Attendance, Barrier, Causes, Direction, Event, Gap, Group, Headcount, IdTest,
    KernelFacts, LaunchEvent, LocalSize, MemoryObject, NamedValue, Occasion, Position, WorkItem,
};
use crate::kernel::execute::address::ObjectId;
use crate::kernel::execute::incident::{Fault, Incident, RaceSide};
use crate::kernel::execute::place::{Place, Places};
use crate::kernel::execute::plan::{Plan, Site};
use crate::kernel::ir::debug::{NO_NODE, Node};
use crate::kernel::ir::{Callee, FunctionId, Module, Operation};
use crate::kernel::launch::Launch;
use crate::kernel::rules::judge_in_launch;
use crate::kernel::slice::{Excerpt, Input, Point, Slicer};

/// Words the incidents of one launch.
pub struct Reporter<'r, 'a> {
    context: Context<'r, 'a>,
    /// Absent if the kernel's IR is not understood. Its launch then stops at once.
    slicer: Option<Slicer<'r, 'a>>,
}

/// What all the incidents of a launch share.
struct Context<'r, 'a> {
    module: &'r Module<'a>,
    plan: &'r Plan,
    places: &'r Places,
    launch: &'r Launch,
    kernel: KernelFacts,
    local_size: LocalSize,
}

/// A place of the engine's, unfolded.
struct Trail {
    sites: Vec<Site>,
    node: Node,
    stack: Vec<Activation>,
}

/// One incident on its way to the rules.
struct Report<'p, 'r, 'a> {
    context: &'p Context<'r, 'a>,
    slicer: &'p mut Slicer<'r, 'a>,
    sources: &'p mut Sources,
    trail: &'p Trail,
    point: Point,
    item: WorkItem,
}

impl<'r, 'a> Reporter<'r, 'a> {
    pub fn new(
        module: &'r Module<'a>,
        kernel: FunctionId,
        plan: &'r Plan,
        places: &'r Places,
        launch: &'r Launch,
        depends_on_local_size: bool,
    ) -> Reporter<'r, 'a> {
        let mut context = Context {
            module,
            plan,
            places,
            launch,
            kernel: KernelFacts::default(),
            local_size: match (launch.is_local_size_chosen, depends_on_local_size) {
                (false, _) => LocalSize::Given,
                (true, false) => LocalSize::Chosen,
                (true, true) => LocalSize::ChosenAndNoticed,
            },
        };
        context.kernel.name = launch.kernel.clone();
        let mut slicer = Slicer::new(module, kernel, launch);
        if let Some(slicer) = &mut slicer {
            context.kernel.scalars = context.named(&slicer.scalar_arguments());
            context.kernel.unused = context.named(&slicer.unused_arguments());
            slicer.refresh();
            context.kernel.id_names = slicer.id_variables().map(|it| module.debug.name(it?));
            context.kernel.needs_whole_groups = slicer.needs_whole_groups();
        }
        Reporter { context, slicer }
    }

    /// `None` if the rules see no fault in it.
    pub fn judge(&mut self, incident: &Incident, sources: &mut Sources) -> Option<Diagnostic> {
        let context = &self.context;
        let trail = &context.trail(incident.place);
        let item = work_item(incident.witness, &context.launch.grid);
        if let Fault::Halted(obstacle) = &incident.fault {
            let kernel = &context.kernel.name;
            let gap = Gap::Stopped { kernel, obstacle };
            let event = LaunchEvent::General(Event::NotFollowed(gap));
            return context.judge(&event, trail, item, Causes::default(), sources);
        }
        // What was executed can be parsed, so the rest always has its point.
        let slicer = self.slicer.as_mut()?;
        slicer.refresh();
        let mut report = Report {
            point: trail.point(slicer)?,
            context,
            slicer,
            sources,
            trail,
            item,
        };
        report.judge_fault(incident)
    }
}

impl<'r> Context<'r, '_> {
    fn trail(&self, place: Place) -> Trail {
        let sites = self.places.trail(self.plan, place);
        let mut stack = Vec::new();
        let mut called_at = None;
        for site in &sites {
            let function = site.function;
            stack.push(Activation {
                function,
                called_at,
            });
            called_at = Some(site.node);
        }
        let node = called_at.unwrap_or(NO_NODE);
        Trail { sites, node, stack }
    }

    fn object(&self, id: ObjectId) -> Option<MemoryObject<'r>> {
        memory_object(id, self.plan, self.launch)
    }

    fn named(&self, inputs: &[Input]) -> Vec<NamedValue> {
        let named = |input| named_value(input, self.plan, self.launch, &self.module.debug);
        inputs.iter().filter_map(named).collect()
    }

    fn judge(
        &self,
        event: &LaunchEvent,
        trail: &Trail,
        item: WorkItem,
        causes: Causes,
        sources: &mut Sources,
    ) -> Option<Diagnostic> {
        let occasion = Occasion {
            kernel: &self.kernel,
            grid: self.launch.grid,
            local_size: self.local_size,
            item,
            causes,
        };
        judge_in_launch(event, trail.position(), &occasion, self.module, sources)
    }
}

impl Trail {
    fn position(&self) -> Position<'_> {
        Position {
            node: self.node,
            stack: &self.stack,
        }
    }

    fn point(&self, slicer: &mut Slicer) -> Option<Point> {
        slicer.follow(self.sites.iter().map(|site| (site.block, site.instruction)))
    }
}

impl Report<'_, '_, '_> {
    fn judge_fault(&mut self, incident: &Incident) -> Option<Diagnostic> {
        match incident.fault {
            Fault::OutsideObject { touch, reach } => self.outside_object(touch, reach),
            Fault::OutsidePart {
                touch,
                part,
                offset_in_part,
            } => self.outside_part(touch, part, offset_in_part),
            Fault::OutsideImage {
                object,
                direction,
                coordinates,
            } => self.outside_image(object, direction, coordinates),
            Fault::NoObject { direction, address } => self.no_object(direction, address),
            Fault::Misaligned { touch, align } => self.misaligned(touch, align),
            Fault::Race {
                touch,
                is_atomic,
                earlier,
                is_same_value,
            } => {
                let own = RaceSide {
                    place: incident.place,
                    item: incident.witness,
                    direction: touch.direction,
                    is_atomic,
                };
                self.race(touch, own, earlier, is_same_value)
            }
            Fault::UnsetValue { origin, usage } => self.unset_value(origin, usage),
            Fault::Divergence { present, parted_at } => {
                let group = self.context.launch.grid.group(incident.witness.group);
                let group = group.lanes();
                let trail = parted_at.map(|place| self.context.trail(place));
                let branch = trail.as_ref().and_then(|trail| trail.point(self.slicer));
                let ends_loop =
                    branch.is_some_and(|it| self.slicer.ends_loop_around(it, self.point));
                self.barrier(Attendance::Split {
                    parted_at: trail.map_or(NO_NODE, |trail| trail.node),
                    ends_loop,
                    headcount: Some(Headcount { present, group }),
                })
            }
            Fault::Disagreement { argument } => {
                let function = callee_name(&self.slicer.excerpt(self.point))?;
                self.judge(
                    &LaunchEvent::Disagreement { function, argument },
                    Causes::default(),
                )
            }
            Fault::Halted(_) => None,
        }
    }

    fn barrier(&mut self, attendance: Attendance) -> Option<Diagnostic> {
        let excerpt = self.slicer.excerpt(self.point);
        let barrier = Barrier {
            function: callee_name(&excerpt).unwrap_or("barrier"),
            group: Group::WorkGroup,
            attendance,
        };
        let causes = self.causes(None);
        self.judge(&LaunchEvent::General(Event::Barrier(barrier)), causes)
    }

    /// `direction` is that of the access whose address is of interest, if one is.
    fn causes(&mut self, direction: Option<Direction>) -> Causes {
        let Context { plan, module, .. } = self.context;
        let address = direction.map(|it| self.slicer.influence_on_address(self.point, it));
        let address = address.unwrap_or_default();
        let path = self.slicer.influence_on_reaching(&[self.point]);
        let name = |index: &usize| argument_name(*index, plan, &module.debug);
        let holds_chars = |index: &&usize| {
            let object = plan.object(ObjectId::of_argument(**index));
            let element = object.and_then(|it| module.debug.element_type(it.declaration?));
            element.is_some_and(|element| element.name == "char")
        };
        let of_chars = address.buffers.iter().filter(holds_chars);
        let mut id_tests = Vec::new();
        for (axis, bounds) in self.slicer.id_tests(self.point) {
            let bounds = self.context.named(&bounds).into_iter();
            id_tests.extend(bounds.map(|bound| IdTest { axis, bound }));
        }
        Causes {
            id_tests,
            signed_bytes: of_chars.filter_map(name).collect(),
            offset: None,
            address: self.context.named(&address.inputs),
            data: address.buffers.iter().filter_map(name).collect(),
            path: self.context.named(&path.inputs),
        }
    }

    fn judge(&mut self, event: &LaunchEvent, causes: Causes) -> Option<Diagnostic> {
        let context = self.context;
        context.judge(event, self.trail, self.item, causes, self.sources)
    }
}

/// The built-in that an instruction calls.
fn callee_name<'a>(excerpt: &Excerpt<'a>) -> Option<&'a str> {
    match excerpt.operation()? {
        Operation::Call(call) => match &call.callee {
            Callee::External(external) => Some(external.name),
            Callee::Defined(_) => None,
        },
        _ => None,
    }
}
