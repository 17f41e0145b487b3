//! What a kernel takes, as its source declares it.

use std::collections::BTreeMap;

use super::SourceType;
use crate::kernel::ir::{DeclaredParameter, Module};
use crate::kernel::launch::ImageKind;

// SPIR's numbers for the address spaces.
const PRIVATE_SPACE: u64 = 0;
const CONSTANT_SPACE: u64 = 2;
const LOCAL_SPACE: u64 = 3;

const IMAGE_TYPES: [(&str, ImageKind); 8] = [
    ("image1d_t", ImageKind::OneD),
    ("image1d_buffer_t", ImageKind::OneDBuffer),
    ("image1d_array_t", ImageKind::OneDArray),
    ("image2d_t", ImageKind::TwoD),
    ("image2d_depth_t", ImageKind::TwoD),
    ("image2d_array_t", ImageKind::TwoDArray),
    ("image2d_array_depth_t", ImageKind::TwoDArray),
    ("image3d_t", ImageKind::ThreeD),
];

/// What a launch of one kernel must fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// What its `reqd_work_group_size` attribute says.
    pub required_group_size: Option<[u64; 3]>,
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// Without qualifiers, as in `float4*`.
    pub type_name: String,
    pub kind: ParameterKind,
}

/// What a parameter must be given.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    /// A pointer to `__global` or `__constant` memory.
    Buffer {
        element: SourceType,
        is_constant_space: bool,
    },
    Local {
        element: SourceType,
    },
    /// A scalar, a vector or a struct.
    Value(SourceType),
    Image {
        kind: ImageKind,
        access: ImageAccess,
    },
    Sampler,
    /// A pipe, a queue, or an image with several samples a pixel.
    Other,
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Signature {
    /// By the kernels' names.
    pub(super) fn of_kernels(module: &Module) -> BTreeMap<String, Signature> {
        let mut signatures = BTreeMap::new();
        for kernel in module.kernels() {
            let parameters = module.declared_parameters(kernel).into_iter();
            let signature = Signature {
                parameters: parameters.map(Parameter::new).collect(),
                required_group_size: module.required_group_size(kernel).map(|size| size.0),
            };
            signatures.insert(module.name_of(kernel), signature);
        }
        signatures
    }
}

impl Parameter {
    fn new(declared: DeclaredParameter) -> Parameter {
        Parameter {
            kind: kind_of(&declared).unwrap_or(ParameterKind::Other),
            name: declared.name,
            type_name: declared.type_name,
        }
    }
}

fn kind_of(declared: &DeclaredParameter) -> Option<ParameterKind> {
    let base_type = declared.base_type_name.as_str();
    let is = |qualifier: &str| declared.qualifiers.split(' ').any(|it| it == qualifier);
    if is("pipe") || base_type == "queue_t" {
        return None;
    }
    if base_type == "sampler_t" {
        return Some(ParameterKind::Sampler);
    }
    if let Some((_, kind)) = IMAGE_TYPES.into_iter().find(|(name, _)| *name == base_type) {
        let access = match declared.access.as_str() {
            "write_only" => ImageAccess::WriteOnly,
            "read_write" => ImageAccess::ReadWrite,
            _ => ImageAccess::ReadOnly,
        };
        return Some(ParameterKind::Image { kind, access });
    }
    if declared.address_space == PRIVATE_SPACE {
        return Some(ParameterKind::Value(declared.ty.as_deref()?.clone()));
    }
    if declared.access != "none" {
        return None;
    }
    let element = declared.pointee.as_deref()?.clone();
    Some(match declared.address_space {
        LOCAL_SPACE => ParameterKind::Local { element },
        _ => ParameterKind::Buffer {
            element,
            is_constant_space: declared.address_space == CONSTANT_SPACE,
        },
    })
}
