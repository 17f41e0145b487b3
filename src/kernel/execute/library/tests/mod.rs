//! The built-ins that touch memory or the group, on seeded random inputs.
//!
//! PoCL says what they must store. For what PoCL 3.1 lacks, the tests work the values out: the
//! work-group functions, generic pointers, halves in registers, and some formats of pixels. Each
//! fault stands beside a near miss.

mod atomic;
mod declared;
mod group;
mod image;
mod image_formats;
mod vector_access;

use fastrand::Rng;

use crate::kernel::execute::oracle::Pocl;
use crate::kernel::execute::testing::Trial;
use crate::kernel::execute::{Budget, execute, lower};
use crate::kernel::ir::Module;
use crate::kernel::launch::Launch;

/// A source that is compiled once, for many launches that have no fault.
struct Program {
    ir: String,
}

/// A source that both the engine and PoCL have built.
struct Comparison {
    ours: Program,
    pocl: Pocl,
}

impl Program {
    fn new(source: &str, flags: &[&str]) -> Program {
        let mut trial = Trial::new(1, 1);
        trial.flags = flags.iter().map(Into::into).collect();
        let ir = trial.compile(source);
        Program { ir }
    }

    /// The bytes of each storage.
    fn run(&self, launch: &Launch) -> Vec<Vec<u8>> {
        let module = Module::index(&self.ir);
        let kernel = module.kernel_named(&launch.kernel);
        let plan = lower(&module, kernel.expect("the source has the kernel"));
        let execution = execute(&plan, launch, 0..launch.grid.groups(), Budget::WHOLE);
        let incidents = &execution.incidents;
        assert!(incidents.is_empty(), "{}: {incidents:?}", launch.kernel);
        let storages = 0..launch.storages.len();
        storages
            .map(|storage| execution.memory.contents(storage))
            .collect()
    }
}

impl Comparison {
    /// Only PoCL's build has `ON_POCL` defined, so a source can say what a function that PoCL lacks
    /// must give.
    fn new(source: &str, flags: &[&str]) -> Comparison {
        let mut for_pocl: Vec<_> = flags.iter().map(Into::into).collect();
        for_pocl.push("-DON_POCL".into());
        Comparison {
            ours: Program::new(source, flags),
            pocl: Pocl::build(source, &for_pocl),
        }
    }

    /// The engine's storages, and PoCL's.
    fn run(&mut self, launch: &Launch) -> [Vec<Vec<u8>>; 2] {
        [self.ours.run(launch), self.pocl.run(launch)]
    }

    fn assert_same_bytes(&mut self, launch: &Launch, case: &str) {
        let [ours, theirs] = self.run(launch);
        for (storage, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
            if let Some(at) = (0..ours.len()).find(|at| ours[*at] != theirs[*at]) {
                let around = at / 16 * 16..ours.len().min(at / 16 * 16 + 16);
                let (ours, theirs) = (&ours[around.clone()], &theirs[around]);
                panic!("{case}: byte {at} of storage {storage}: {ours:x?}, and PoCL {theirs:x?}");
            }
        }
    }
}

fn random_bytes(rng: &mut Rng, count: usize) -> Vec<u8> {
    (0..count).map(|_| rng.u8(..)).collect()
}

fn bytes_of_floats(floats: impl IntoIterator<Item = f32>) -> Vec<u8> {
    floats.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn floats_of(bytes: &[u8]) -> Vec<f32> {
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(f32::from_le_bytes).collect()
}
