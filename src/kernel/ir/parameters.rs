//! What the metadata of a kernel says of its parameters.

use std::sync::Arc;

use super::cursor::Cursor;
use super::debug::{Node, node_field};
use super::source_type::SourceType;
use super::{FunctionId, Module};

/// A kernel's parameter, in the words of `clGetKernelArgInfo`.
pub struct DeclaredParameter {
    /// Empty unless it was compiled with `-cl-kernel-arg-info`.
    pub name: String,
    pub type_name: String,
    /// With typedefs resolved.
    pub base_type_name: String,
    /// Such as `const` and `pipe`, with spaces between them.
    pub qualifiers: String,
    /// Such as `read_only`, or `none`.
    pub access: String,
    pub address_space: u64,
    pub ty: Option<Arc<SourceType>>,
    pub pointee: Option<Arc<SourceType>>,
}

impl Module<'_> {
    pub fn declared_parameters(&self, kernel: FunctionId) -> Vec<DeclaredParameter> {
        let function = &self.functions[kernel];
        let list = |kind: &str| {
            let mark = format!("!kernel_arg_{kind} !");
            Cursor(function.header)
                .number_after(&mark)
                .map(|n| n as Node)
        };
        let strings = |kind| {
            let strings = list(kind).map(|node| self.debug.strings(node));
            let mut strings = strings.unwrap_or_default().into_iter();
            move || strings.next().unwrap_or_default()
        };
        let [
            mut name,
            mut type_name,
            mut base,
            mut qualifiers,
            mut access,
        ] = ["name", "type", "base_type", "type_qual", "access_qual"].map(strings);
        let spaces = list("addr_space").map(|node| self.debug.integers(node));
        let mut types = self.parameter_types(function.node()).into_iter().skip(1);

        let parameters = spaces.into_iter().flatten().map(|address_space| {
            let ty = types.next().flatten();
            DeclaredParameter {
                name: name(),
                type_name: type_name(),
                base_type_name: base(),
                qualifiers: qualifiers(),
                access: access(),
                address_space,
                ty: ty.and_then(|node| self.debug.source_type(node)),
                pointee: ty.and_then(|node| self.debug.pointee(node)),
            }
        });
        parameters.collect()
    }

    /// The type of a function's result, and then those of its parameters.
    fn parameter_types(&self, function: Node) -> Vec<Option<Node>> {
        let follow = |node, name| node_field(self.debug.text_of(node)?, name);
        let list = follow(function, "type").and_then(|ty| follow(ty, "types"));
        list.map(|list| self.debug.items(list)).unwrap_or_default()
    }
}
