//! Functions made ready to be followed. Each is parsed, and its control flow worked out, once.

use std::collections::HashMap;
use std::rc::Rc;

use super::flow::Flow;
use super::ir::{Body, FunctionId, Module};

/// A function that can be followed.
pub struct Code<'a> {
    pub body: Body<'a>,
    pub flow: Flow,
}

/// Why a function cannot be followed.
#[derive(Clone, Copy)]
pub enum Unreadable<'a> {
    UnknownIr { line: &'a str },
    JumpIntoLoop,
}

/// The functions of one module that have been asked for.
#[derive(Default)]
pub struct CodeCache<'a>(HashMap<FunctionId, Result<Rc<Code<'a>>, Unreadable<'a>>>);

impl<'a> CodeCache<'a> {
    pub fn get(
        &mut self,
        module: &Module<'a>,
        function: FunctionId,
    ) -> Result<Rc<Code<'a>>, Unreadable<'a>> {
        let entry = self.0.entry(function);
        entry.or_insert_with(|| prepare(module, function)).clone()
    }
}

fn prepare<'a>(module: &Module<'a>, function: FunctionId) -> Result<Rc<Code<'a>>, Unreadable<'a>> {
    let mut body = module
        .parse_body_strictly(&module.functions[function])
        .map_err(|line| Unreadable::UnknownIr { line })?;
    let flow = Flow::of(&mut body).ok_or(Unreadable::JumpIntoLoop)?;
    Ok(Rc::new(Code { body, flow }))
}
