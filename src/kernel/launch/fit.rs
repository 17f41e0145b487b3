//! Holds a launch to its kernel's parameters, as a driver does before it runs one.

use anyhow::{Result, bail, ensure};

use super::file::{LaunchFile, NumberType};
use super::{Argument, Grid, Launch, spelt};
use crate::kernel::build::{Parameter, ParameterKind, Signature};
use crate::text::joined;
use crate::text::units::counted;

/// Fails, and names the parameter, unless the launch can be executed.
pub fn fit(signature: &Signature, launch: &Launch) -> Result<()> {
    let Launch { kernel, grid, .. } = launch;
    let parameters = &signature.parameters;
    ensure!(
        parameters.len() == launch.arguments.len(),
        "the launch gives {}, but `{kernel}({})` takes {}",
        counted(launch.arguments.len(), "argument"),
        joined(parameters.iter().map(declaration), ", "),
        parameters.len()
    );
    for (index, (parameter, argument)) in parameters.iter().zip(&launch.arguments).enumerate() {
        if !takes(&parameter.kind, argument) {
            bail!(mismatch(kernel, index, parameter, &given(argument)));
        }
    }
    if let Some(required) = signature.required_group_size {
        ensure!(
            grid.local == required,
            "the local size is {}, but `{kernel}` has reqd_work_group_size({})",
            spelt(grid.used(&grid.local)),
            joined(required, ", ")
        );
    }
    Ok(())
}

impl LaunchFile {
    /// As `fit`, and also holds numbers to their types. A local size that the file leaves open
    /// becomes the one that the kernel requires.
    pub fn fit(&mut self, signature: &Signature) -> Result<()> {
        let launch = &mut self.launch;
        let is_open = launch.is_local_size_chosen && self.only_groups.is_none();
        if is_open && let Some(required) = signature.required_group_size {
            let old = launch.grid;
            let (offset, global) = (old.used(&old.offset), old.used(&old.global));
            launch.grid = Grid::new(offset, global, old.used(&required))?;
            launch.is_local_size_chosen = false;
        }

        // With a wrong count, the types are compared with the wrong parameters.
        if signature.parameters.len() == self.value_types.len() {
            let pairs = signature.parameters.iter().zip(&self.value_types);
            for (index, (parameter, stated)) in pairs.enumerate() {
                if let (Some(stated), Some(declared)) = (stated, number_type(parameter))
                    && !stated.can_stand_for(declared)
                {
                    let given = format!("a value of type {stated}");
                    bail!(mismatch(&launch.kernel, index, parameter, &given));
                }
            }
        }
        fit(signature, launch)
    }
}

/// Present for a scalar or a vector that is passed by value.
pub(super) fn number_type(parameter: &Parameter) -> Option<NumberType> {
    match &parameter.kind {
        ParameterKind::Value(ty) => NumberType::of(ty),
        _ => None,
    }
}

fn takes(kind: &ParameterKind, argument: &Argument) -> bool {
    match (kind, argument) {
        (ParameterKind::Buffer { .. }, Argument::Buffer(_) | Argument::Null)
        | (ParameterKind::Local { .. }, Argument::Local { .. })
        | (ParameterKind::Sampler, Argument::Sampler(_)) => true,
        (ParameterKind::Value(ty), Argument::Value(bytes)) => ty.size == bytes.len() as u64,
        (ParameterKind::Image { kind, .. }, Argument::Image(image)) => *kind == image.kind,
        _ => false,
    }
}

fn mismatch(kernel: &str, index: usize, parameter: &Parameter, given: &str) -> String {
    format!(
        "args[{index}] is {given}, but the parameter `{}` of `{kernel}` takes {}",
        declaration(parameter),
        wanted(parameter)
    )
}

/// `float* out`
fn declaration(
    Parameter {
        name, type_name, ..
    }: &Parameter,
) -> String {
    format!("{type_name} {name}")
}

fn wanted(parameter: &Parameter) -> String {
    match &parameter.kind {
        ParameterKind::Buffer { .. } => "a buffer".to_owned(),
        ParameterKind::Local { .. } => "a size of local memory".to_owned(),
        ParameterKind::Value(ty) => {
            let size = counted(ty.size as usize, "byte");
            match NumberType::of(ty) {
                Some(number) => format!("a value of type {number}, which has {size}"),
                None => format!("a value of {size}"),
            }
        }
        ParameterKind::Image { kind, .. } => format!("a {} image", kind.short_name()),
        ParameterKind::Sampler => "a sampler".to_owned(),
        ParameterKind::Other => "an object that clscope cannot stand in for".to_owned(),
    }
}

fn given(argument: &Argument) -> String {
    match argument {
        Argument::Buffer(_) => "a buffer".to_owned(),
        Argument::Null => "a null buffer".to_owned(),
        Argument::Local { .. } => "a size of local memory".to_owned(),
        Argument::Value(bytes) => format!("a value of {}", counted(bytes.len(), "byte")),
        Argument::Image(image) => format!("a {} image", image.kind.short_name()),
        Argument::Sampler(_) => "a sampler".to_owned(),
    }
}
