//! Turns a call that launches, and what the ledger knows of its kernel, into a launch.

use std::array::from_fn;
use std::rc::Rc;

use super::devices::Devices;
use super::launch::{CapturedLaunch, Obstacle, Sizes};
use crate::calls::constants::CL_QUEUE_DEVICE;
use crate::calls::parameters::{GLOBAL_WORK_OFFSET, GLOBAL_WORK_SIZE, LOCAL_WORK_SIZE};
use crate::calls::{Function, Kind};
use crate::kernel::launch::{Argument, Image, View};
use crate::program::layer::RecordedCall;
use crate::program::ledger::{Allocation, Given, Kernel, Ledger, Memory, Opaque, Recipe};

/// A launch, with the objects behind its arguments.
pub struct Described {
    pub launch: CapturedLaunch,
    /// One for each storage.
    pub allocations: Vec<Rc<Allocation>>,
    /// All that it can reach.
    pub objects: Vec<Rc<Memory>>,
    /// The first that was met.
    pub obstacle: Option<Obstacle>,
}

/// `None` if the call names no work-items, or more than a driver can take.
pub fn describe(
    id: u64,
    call: &RecordedCall,
    ledger: &Ledger,
    devices: &Devices,
) -> Option<Described> {
    let process = call.thread.process;
    let device = call.answered_number(CL_QUEUE_DEVICE).unwrap_or(0);
    let kernel = ledger.kernel(call.first(Kind::Kernel)?);
    let recipe = match kernel {
        Some(kernel) => kernel.code.recipe_for(device).clone(),
        None => Recipe::of(Err(Opaque::Unseen)),
    };
    let obstacle = match recipe.opaque_part() {
        _ if ledger.has_lost_track() => Some(Obstacle::LostTrack),
        opaque => opaque.map(Obstacle::NoSource),
    };
    let mut described = Described {
        launch: CapturedLaunch {
            id,
            process,
            kernel: kernel.and_then(|kernel| kernel.function.clone()),
            recipe,
            device: devices.answers(process, device).clone(),
            sizes: sizes_of(call)?,
            arguments: Vec::new(),
            storage_sizes: Vec::new(),
        },
        allocations: Vec::new(),
        objects: Vec::new(),
        obstacle,
    };
    if let Some(kernel) = kernel {
        described.add_arguments(kernel, ledger);
    }
    Some(described)
}

fn sizes_of(call: &RecordedCall) -> Option<Sizes> {
    if call.function() == Function::clEnqueueTask {
        return Some(Sizes {
            dimensions: 1,
            offset: [0; 3],
            global: [1; 3],
            local: Some([1; 3]),
        });
    }
    let padded = |numbers: &[u64], rest| from_fn(|axis| numbers.get(axis).copied().unwrap_or(rest));
    let (global, local) = (
        call.numbers_behind(GLOBAL_WORK_SIZE),
        call.numbers_behind(LOCAL_WORK_SIZE),
    );
    let work_items = global
        .iter()
        .try_fold(1_u64, |all, size| all.checked_mul(*size))?;
    (!global.is_empty() && work_items > 0).then(|| Sizes {
        dimensions: global.len() as u32,
        offset: padded(call.numbers_behind(GLOBAL_WORK_OFFSET), 0),
        global: padded(global, 1),
        // A driver that takes a local size of 0 chooses one.
        local: (!local.is_empty() && !local.contains(&0)).then(|| padded(local, 1)),
    })
}

impl Described {
    fn add_arguments(&mut self, kernel: &Kernel, ledger: &Ledger) {
        for (index, given) in &kernel.arguments {
            let next = self.launch.arguments.len();
            match self.argument(*index as usize, given, ledger) {
                Ok(argument) if *index == next as u64 => self.launch.arguments.push(argument),
                Ok(_) => self.meet(Obstacle::UnseenArgument(next)),
                Err(obstacle) => self.meet(obstacle),
            }
        }
        if kernel.has_exec_info {
            self.meet(Obstacle::SharedVirtualMemory);
        }
        let count = self.launch.arguments.len();
        if kernel.parameter_count > Some(count as u64) {
            self.meet(Obstacle::UnseenArgument(count));
        }
    }

    fn meet(&mut self, obstacle: Obstacle) {
        self.obstacle.get_or_insert(obstacle);
    }

    fn argument(
        &mut self,
        index: usize,
        given: &Given,
        ledger: &Ledger,
    ) -> Result<Argument, Obstacle> {
        match given {
            Given::Value(bytes) => Ok(Argument::Value(bytes.to_vec())),
            Given::Size(bytes) => Ok(Argument::Local { bytes: *bytes }),
            Given::Sampler(bits) => Ok(Argument::Sampler(*bits)),
            Given::Address(0) => Ok(Argument::Null),
            Given::Address(_) => Err(Obstacle::SharedVirtualMemory),
            Given::Memory {
                handle,
                name,
                layout,
            } => {
                if ledger.name(Kind::Mem, *handle) != Some(*name) {
                    // The driver may use what is left of the object, or the one that has its handle.
                    self.objects
                        .extend(layout.iter().chain(ledger.memory(*handle)).cloned());
                    return Err(Obstacle::ReleasedArgument(index));
                }
                let memory = layout
                    .as_ref()
                    .ok_or(Obstacle::UnsupportedArgument(index))?;
                let view = self.view(memory);
                Ok(match memory.image {
                    Some(image) => Argument::Image(Image { view, ..image }),
                    None => Argument::Buffer(view),
                })
            }
        }
    }

    fn view(&mut self, memory: &Rc<Memory>) -> View {
        self.objects.push(memory.clone());
        let known = self
            .allocations
            .iter()
            .position(|it| Rc::ptr_eq(it, &memory.allocation));
        let storage = known.unwrap_or_else(|| {
            self.allocations.push(memory.allocation.clone());
            self.launch.storage_sizes.push(memory.allocation.size);
            self.allocations.len() - 1
        });
        View {
            storage,
            origin: memory.bytes.start,
            size: memory.bytes.end - memory.bytes.start,
        }
    }

    /// Those of its objects that lie in an allocation.
    pub fn objects_in<'a>(
        &'a self,
        allocation: &'a Rc<Allocation>,
    ) -> impl Iterator<Item = &'a Memory> {
        let all = self.objects.iter().map(Rc::as_ref);
        all.filter(|memory| Rc::ptr_eq(&memory.allocation, allocation))
    }
}
