//! Programs, their builds and their kernels. Nothing is compiled, so a build fails only where a
//! fault is planted. Either way, the program's status and its callback tell how it went.

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use super::handles::{self, address_of, resolve};
use super::objects::{self, Details, Object};
use super::source::{self, Parameters};
use super::{Given, Outcome};
use crate::border::input::List;
use crate::border::{Handle, Invocation, kinds};
use crate::calls::Function;
use crate::calls::constants::*;
use crate::locks::locked;

/// A program's text, and its latest build.
pub struct Program {
    pub source: Vec<u8>,
    build: Mutex<Build>,
}

/// A build, a compilation or a link.
#[derive(Clone)]
pub struct Build {
    pub status: i32,
    pub options: Vec<u8>,
}

impl Program {
    pub fn new(source: Vec<u8>) -> Program {
        let build = Mutex::new(Build {
            status: CL_BUILD_NONE,
            options: Vec::new(),
        });
        Program { source, build }
    }

    /// It has the sources of its inputs, so that their kernels are known.
    pub fn linked_from(inputs: List<Handle<kinds::Program>>) -> Program {
        let mut source = Vec::new();
        for input in inputs.iter().filter_map(resolve) {
            if let Details::Program(input) = &input.details {
                source.extend(&input.source);
                source.push(b'\n');
            }
        }
        Program::new(source)
    }

    pub fn build(&self) -> Build {
        locked(&self.build).clone()
    }
}

/// If the call was a build, notes how it went and calls its callback.
pub fn conclude(call: Invocation, outcome: &Outcome) {
    let Some(callback) = call.first::<kinds::BuildCallback>() else {
        return;
    };
    let status = match outcome {
        Ok(_) => CL_BUILD_SUCCESS,
        Err(code) if keeps_build_from_beginning(*code) => return,
        Err(_) => CL_BUILD_ERROR,
    };
    let Some(object) = program_built(call, outcome) else {
        return;
    };
    if let Details::Program(program) = &object.details {
        let options = call.first::<kinds::Text>().flatten().unwrap_or(c"");
        let options = options.to_bytes().to_vec();
        *locked(&program.build) = Build { status, options };
        callback.notify(address_of(&object));
    }
}

pub fn keeps_build_from_beginning(code: i32) -> bool {
    matches!(
        code,
        CL_INVALID_VALUE
            | CL_INVALID_DEVICE
            | CL_INVALID_CONTEXT
            | CL_INVALID_PROGRAM
            | CL_INVALID_OPERATION
            | CL_COMPILER_NOT_AVAILABLE
            | CL_LINKER_NOT_AVAILABLE
    )
}

fn program_built(call: Invocation, outcome: &Outcome) -> Option<Arc<Object>> {
    match outcome {
        Ok(Given::Object(linked)) => Some(linked.clone()),
        // A link that fails returns no program, but its callback is owed one, and may keep it.
        _ if call.function() == Function::clLinkProgram => {
            let details = Details::Program(Program::new(Vec::new()));
            let unlinked = Object::owned_by(objects::receiver(call), details);
            handles::give(unlinked.clone());
            Some(unlinked)
        }
        _ => objects::receiver(call),
    }
}

/// Any name is accepted, since a macro or an included file may declare it.
pub fn kernel(program: Option<Arc<Object>>, name: &CStr) -> Arc<Object> {
    let name = name.to_bytes().to_vec();
    let parameters = match program.as_ref().map(|program| &program.details) {
        Some(Details::Program(program)) => {
            source::count_parameters(&program.source, &program.build().options, &name)
        }
        _ => Parameters::UNKNOWN,
    };
    Object::owned_by(program, Details::Kernel { name, parameters })
}

/// Serves `clCloneKernel`.
pub fn clone_of(kernel: &Object) -> Option<Arc<Object>> {
    let Details::Kernel { name, parameters } = &kernel.details else {
        return None;
    };
    let details = Details::Kernel {
        name: name.clone(),
        parameters: *parameters,
    };
    Some(Object::owned_by(kernel.owner.clone(), details))
}
