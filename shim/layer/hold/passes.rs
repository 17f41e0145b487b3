//! Remembers which launches clscope has said it need not be asked about, since asking takes longer
//! than a small launch does. They are still recorded.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::border::{Invocation, kinds};
use crate::calls::{Function, Kind};

const PLACES: usize = 1024;
/// The bits of a place that count passes. The rest are those of the kind that they are for.
const COUNT: u64 = u16::MAX as u64;

/// A digest of a launch's queue, kernel and sizes.
#[derive(Clone, Copy)]
pub struct LaunchKind(u64);

pub struct Passes {
    places: [AtomicU64; PLACES],
    /// It is part of each kind, since a new kernel may get the handle of one that was released.
    kernel_releases: AtomicU64,
}

impl Default for Passes {
    fn default() -> Passes {
        Passes {
            places: [const { AtomicU64::new(0) }; PLACES],
            kernel_releases: AtomicU64::new(0),
        }
    }
}

impl Passes {
    pub fn follow(&self, function: Function) {
        if function == Function::clReleaseKernel {
            self.kernel_releases.fetch_add(1, Relaxed);
        }
    }

    pub fn kind_of(&self, launch: Invocation) -> LaunchKind {
        let mut digest = DefaultHasher::new();
        self.kernel_releases.load(Relaxed).hash(&mut digest);
        for (position, parameter) in launch.signature().parameters.iter().enumerate() {
            if matches!(parameter.kind, Kind::Queue | Kind::Kernel) {
                launch.words()[position].hash(&mut digest);
            } else if let Some(sizes) = launch.at::<kinds::Dimensions>(position) {
                sizes.len().hash(&mut digest);
                sizes.iter().for_each(|size| size.hash(&mut digest));
            }
        }
        LaunchKind(digest.finish())
    }

    /// Another kind that shares the place loses its passes.
    pub fn grant(&self, kind: LaunchKind, passes: u16) {
        if passes > 0 {
            self.place(kind)
                .store(kind.0 & !COUNT | u64::from(passes), Relaxed);
        }
    }

    /// Returns whether there was one.
    pub fn use_one(&self, kind: LaunchKind) -> bool {
        let place = self.place(kind);
        let word = place.load(Relaxed);
        word & !COUNT == kind.0 & !COUNT
            && word & COUNT > 0
            && place
                .compare_exchange(word, word - 1, Relaxed, Relaxed)
                .is_ok()
    }

    fn place(&self, kind: LaunchKind) -> &AtomicU64 {
        &self.places[kind.0 as usize % PLACES]
    }
}
