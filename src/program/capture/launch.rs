//! A launch as a program makes it, and what can become of it.

use std::rc::Rc;

use crate::kernel::launch::Argument;
use crate::program::ledger::{Opaque, Recipe};
use crate::report::Answers;

/// One call of `clEnqueueNDRangeKernel` or `clEnqueueTask`.
pub struct CapturedLaunch {
    /// No other launch of the run has it.
    pub id: u64,
    pub process: u32,
    /// The name of the kernel's function. Absent only with `Opaque::Unseen`.
    pub kernel: Option<Rc<str>>,
    pub recipe: Rc<Recipe>,
    /// What the queue's device says of itself.
    pub device: Rc<Answers>,
    pub sizes: Sizes,
    /// One for each parameter, unless the launch has met an obstacle.
    ///
    /// The parameters' types are not known here. So a null buffer comes as a `Value` of zeros or
    /// as `Local`, and a handle that no recorded call has made comes as a `Value`.
    pub arguments: Vec<Argument>,
    /// In bytes, for each storage that the arguments name.
    pub storage_sizes: Vec<u64>,
}

/// A dimension that is not used has size 1. No size is 0, and a `u64` can count the work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sizes {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// Absent if the program leaves it to the driver.
    pub local: Option<[u64; 3]>,
}

/// What became of a launch.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// The driver took it, or the process ended inside the call.
    Examined,
    /// The same, for one that the watcher did not want.
    NotWanted,
    /// The same, for one that could not be examined.
    Hindered(Obstacle),
    /// It never ran: the driver refused it, or what it waited for failed or never came. It may
    /// have been examined, and then nothing that was found in it has happened.
    NeverRan,
}

/// Why a launch could not be examined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    NoSource(Opaque),
    /// An argument points to it, or `clSetKernelExecInfo` has let the kernel use it.
    SharedVirtualMemory,
    /// No recorded call has set the argument at this index, so an extension's function has.
    UnseenArgument(usize),
    /// The program had released the object of this argument.
    ReleasedArgument(usize),
    /// This argument is a pipe, or an image of a kind that OpenCL 1.2 lacks.
    UnsupportedArgument(usize),
    /// A call with which the layer was to hold the launch back gave this error.
    DriverError(i32),
    /// The layer went on without clscope.
    NotHeld,
    /// What it waits for did not end in time, and the layer let it go.
    HeldTooLong,
    /// Calls were lost, so its arguments are not known.
    LostTrack,
}
