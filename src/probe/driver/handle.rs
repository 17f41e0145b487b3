//! OpenCL's handles, each kind a type of its own. Outside this folder, none can be made up.

use crate::calls::Function;

macro_rules! handles {
    ($($(#[$sentence:meta])* $name:ident,)*) => {
        $(
            $(#[$sentence])*
            #[derive(Clone, Copy, PartialEq)]
            pub struct $name(pub(super) usize);
        )*
    };
}

handles! {
    /// `cl_platform_id`
    Platform,
    /// `cl_device_id`
    Device,
    /// `cl_context`
    Context,
    /// `cl_command_queue`
    Queue,
    /// `cl_mem`
    Buffer,
    /// `cl_program`
    Program,
    /// `cl_kernel`
    Kernel,
}

impl Platform {
    /// Leaves the choice of the platform to the loader.
    pub const NULL: Platform = Platform(0);
}

/// Anything that is made and later released.
#[derive(Clone, Copy)]
pub enum Object {
    Context(Context),
    Queue(Queue),
    Buffer(Buffer),
    Program(Program),
    Kernel(Kernel),
}

impl Object {
    /// The function that releases it.
    pub fn release_function(self) -> Function {
        match self {
            Object::Context(_) => Function::clReleaseContext,
            Object::Queue(_) => Function::clReleaseCommandQueue,
            Object::Buffer(_) => Function::clReleaseMemObject,
            Object::Program(_) => Function::clReleaseProgram,
            Object::Kernel(_) => Function::clReleaseKernel,
        }
    }
}
