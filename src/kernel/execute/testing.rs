//! Executes small kernels for the tests.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::incident::Fault;
use super::place::Place;
use super::{Budget, execute, lower};
use crate::kernel::clang::{Clang, Compilation, DeviceOptions, Input};
use crate::kernel::ir::Module;
use crate::kernel::launch::{Argument, ByteRanges, Contents, Grid, Launch, Storage, View};

/// A launch of the kernel `k`, which is built up argument by argument.
pub struct Trial {
    pub launch: Launch,
    pub flags: Vec<OsString>,
    pub budget: Budget,
    pub clang: Option<&'static str>,
}

/// What a trial left.
pub struct Outcome {
    /// Each with its line, in the order of the lines.
    pub faults: Vec<(u32, Fault)>,
    /// The bytes of each storage.
    pub stored: Vec<Vec<u8>>,
    pub groups_completed: u64,
    pub bytes_held: u64,
    /// The lines of the places that the faults name.
    lines: HashMap<Place, u32>,
}

impl Trial {
    /// A launch in one dimension.
    pub fn new(global: u64, local: u64) -> Trial {
        let grid = Grid {
            dimensions: 1,
            offset: [0; 3],
            global: [global, 1, 1],
            local: [local, 1, 1],
        };
        Trial {
            launch: Launch {
                kernel: "k".into(),
                grid,
                is_local_size_chosen: false,
                arguments: Vec::new(),
                storages: Vec::new(),
            },
            flags: Vec::new(),
            budget: Budget::WHOLE,
            clang: None,
        }
    }

    pub fn argument(mut self, argument: Argument) -> Trial {
        self.launch.arguments.push(argument);
        self
    }

    pub fn int(self, value: i32) -> Trial {
        self.argument(Argument::Value(value.to_le_bytes().into()))
    }

    pub fn buffer(self, bytes: Vec<u8>) -> Trial {
        let size = bytes.len() as u64;
        self.storage(size, std::iter::once(0..size).collect(), Arc::new(bytes))
    }

    pub fn ints(self, values: &[i32]) -> Trial {
        self.buffer(values.iter().flat_map(|int| int.to_le_bytes()).collect())
    }

    /// A buffer that nothing has written.
    pub fn unset_buffer(self, size: u64) -> Trial {
        self.storage(size, ByteRanges::new(), Arc::new(Vec::new()))
    }

    pub fn storage(mut self, size: u64, set: ByteRanges, contents: Arc<dyn Contents>) -> Trial {
        let view = View {
            storage: self.launch.storages.len(),
            origin: 0,
            size,
        };
        self.launch.storages.push(Storage {
            size,
            set,
            contents,
        });
        self.argument(Argument::Buffer(view))
    }

    pub fn flag(mut self, flag: &str) -> Trial {
        self.flags.push(flag.into());
        self
    }

    pub fn run(&self, source: &str) -> Outcome {
        self.run_ir(&self.compile(source))
    }

    pub fn run_ir(&self, ir: &str) -> Outcome {
        self.execute(ir, self.launch.storages.len())
    }

    /// For storages that are too large to be kept.
    pub fn measure(&self, source: &str) -> Outcome {
        self.execute(&self.compile(source), 0)
    }

    fn execute(&self, ir: &str, storages_kept: usize) -> Outcome {
        let module = Module::index(ir);
        let kernel = module.kernel_named(&self.launch.kernel);
        let plan = lower(&module, kernel.expect("the source has the kernel"));
        let groups = 0..self.launch.grid.groups();
        let execution = execute(&plan, &self.launch, groups, self.budget);

        let line_of = |place| {
            let site = execution.places.trail(&plan, place).pop().unwrap();
            module.debug.location(site.node).map_or(0, |at| at.line)
        };
        let (mut faults, mut lines) = (Vec::new(), HashMap::new());
        for incident in &execution.incidents {
            faults.push((line_of(incident.place), incident.fault.clone()));
            let other_place = match incident.fault {
                Fault::Race { earlier, .. } => Some(earlier.place),
                Fault::Divergence { parted_at, .. } => parted_at,
                Fault::UnsetValue { origin, .. } => origin.read_at,
                _ => None,
            };
            lines.extend(other_place.map(|place| (place, line_of(place))));
        }
        faults.sort_by_key(|(line, _)| *line);
        let stored = (0..storages_kept).map(|storage| execution.memory.contents(storage));
        Outcome {
            faults,
            stored: stored.collect(),
            groups_completed: execution.groups_completed,
            bytes_held: execution.memory.bytes_held(),
            lines,
        }
    }

    pub fn compile(&self, source: &str) -> String {
        let input = Input {
            file: Path::new("k.cl"),
            text: Some(source),
            flags: &self.flags,
        };
        let clang = Clang::find(self.clang.map(Path::new)).unwrap();
        match clang.compile(input, &DeviceOptions::default()).unwrap() {
            Compilation::Ir(ir) => ir,
            Compilation::Errors(errors) => panic!("{errors}"),
        }
    }
}

impl Outcome {
    /// The line of a place that a fault names besides its own.
    pub fn line_of(&self, place: Place) -> u32 {
        self.lines[&place]
    }

    pub fn ints(&self, storage: usize) -> Vec<i32> {
        let (words, _) = self.stored[storage].as_chunks();
        words.iter().copied().map(i32::from_le_bytes).collect()
    }

    /// The line and the variant of each fault, as in `3 Race`.
    pub fn kinds(&self) -> Vec<String> {
        let kind = |(line, fault): &(u32, Fault)| {
            let text = format!("{fault:?}");
            let variant = text.split(' ').next().unwrap_or_default();
            format!("{line} {variant}")
        };
        let mut kinds: Vec<String> = self.faults.iter().map(kind).collect();
        kinds.dedup();
        kinds
    }
}

/// Runs the source under the oldest and the newest clang. Its faults must be those that its comments
/// name, as in `// Race`.
pub fn assert_faults_as_marked(mut trial: Trial, source: &str) {
    let lines = (1..).zip(source.lines());
    let marked = lines.filter_map(|(number, line)| {
        let (_, kind) = line.split_once("// ")?;
        Some(format!("{number} {kind}"))
    });
    let marked: Vec<String> = marked.collect();
    for clang in ["clang-14", "clang-22"] {
        trial.clang = Some(clang);
        assert_eq!(trial.run(source).kinds(), marked, "with {clang}");
    }
}
