//! Parses a function's text into a `Body`.
//!
//! For the analysis, one line that is not understood refuses the whole function, so that nothing is
//! concluded from a part of it. An execution need only stop if it gets to that line.

mod atomic;
mod calculation;
mod operand;
mod operation;

use std::collections::HashMap;

use super::cursor::Cursor;
use super::debug::{self, Node};
use super::{
    Block, BlockId, Body, Calculation, Case, Declaration, Formula, Function, Global, Instruction,
    Module, Operand, Operation, Parameter, Register, Switch, Terminator,
};

/// Takes the results that have no name.
const DISCARDED: Register = 0;
const EMPTY_ASSEMBLY: &str = r#"call void asm sideeffect "","#;

/// Which engine a body is parsed for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Analysis,
    Execution,
}

struct Parser<'m, 'a> {
    module: &'m Module<'a>,
    purpose: Purpose,
    registers: HashMap<&'a str, Register>,
    labels: HashMap<&'a str, BlockId>,
    body: Body<'a>,
    /// How many constant expressions lie around the value being parsed.
    nesting: usize,
    /// For the name of each `cmpxchg`, where it states the value that it expects.
    expected_values: HashMap<&'a str, Cursor<'a>>,
}

impl<'a> Module<'a> {
    /// An instruction that is not understood becomes `Formula::Unread`. The error is any other line
    /// that is not.
    pub fn parse_body(&self, function: &Function<'a>) -> Result<Body<'a>, &'a str> {
        self.parse_for(Purpose::Execution, function)
    }

    /// The error is the first line that is not understood. That includes LLVM's atomic updates.
    pub fn parse_body_strictly(&self, function: &Function<'a>) -> Result<Body<'a>, &'a str> {
        self.parse_for(Purpose::Analysis, function)
    }

    fn parse_for(&self, purpose: Purpose, function: &Function<'a>) -> Result<Body<'a>, &'a str> {
        let labels = function.text.lines().filter_map(label_on);
        let mut parser = Parser::new(self, purpose);
        parser.labels = labels.zip(0..).collect();
        parser.body.register_names.insert(DISCARDED, "");
        parser.parameters(function.header).ok_or(function.header)?;

        let mut rest = function.text;
        while !rest.is_empty() {
            let line = take_statement(&mut rest);
            if label_on(line).is_some() {
                parser.body.blocks.push(Block::default());
            } else if !line.trim().is_empty() && !line.starts_with(';') {
                parser.statement(line).ok_or(line)?;
            }
        }
        if !parser.labels_match_blocks() {
            return Err(function.header);
        }
        Ok(parser.body)
    }

    /// What a global holds at first. `None` if that is not understood, or is in another file.
    pub fn parse_initialiser(&self, global: &Global<'a>) -> Option<Operand<'a>> {
        let mut cursor = global.initialiser;
        Parser::new(self, Purpose::Execution).operand(&mut cursor)
    }
}

fn unread(line: &str) -> Operation<'static> {
    Operation::Calculation(Calculation {
        formula: Formula::Unread(line.trim().to_owned()),
        operands: Vec::new(),
    })
}

/// The label, if the line is one. Instructions are indented and labels are not.
fn label_on(line: &str) -> Option<&str> {
    if line.is_empty() || line.starts_with([' ', ';']) {
        return None;
    }
    Some(Cursor(line).next())
}

/// Takes one line, or all the lines of a `switch`.
fn take_statement<'a>(rest: &mut &'a str) -> &'a str {
    let text = *rest;
    let mut last_line = 0;
    if text.starts_with("  switch ")
        && let Some(newline) = text.find("\n  ]")
    {
        last_line = newline + 1;
    }
    let end = match text[last_line..].find('\n') {
        Some(length) => last_line + length,
        None => text.len(),
    };
    *rest = text.get(end + 1..).unwrap_or_default();
    &text[..end]
}

impl<'m, 'a> Parser<'m, 'a> {
    fn new(module: &'m Module<'a>, purpose: Purpose) -> Parser<'m, 'a> {
        Parser {
            module,
            purpose,
            registers: HashMap::new(),
            labels: HashMap::new(),
            body: Body::default(),
            nesting: 0,
            expected_values: HashMap::new(),
        }
    }

    /// False if a label is repeated or stands inside a `switch`, so that a jump may lead nowhere.
    fn labels_match_blocks(&self) -> bool {
        let count = self.body.blocks.len();
        count > 0 && count == self.labels.len() && self.labels.values().all(|block| *block < count)
    }

    /// The register of this name, which is added when it is first seen.
    fn register(&mut self, name: &'a str) -> Register {
        *self.registers.entry(name).or_insert_with(|| {
            self.body.register_names.push(name.trim_start_matches('%'));
            self.body.register_names.len() - 1
        })
    }

    fn parameters(&mut self, header: &'a str) -> Option<()> {
        let mut cursor = Cursor(&header[header.find('@')?..]);
        let _function_name = cursor.next();
        cursor.expect("(")?;
        while !cursor.eat(")") {
            let ty = self.module.types.parse(&mut cursor)?;
            let attributes = cursor;
            let Operand::Register(register) = self.operand(&mut cursor)? else {
                return None;
            };
            let attributes = cursor.taken_since(attributes);
            let by_value = match attributes.split_once("byval(") {
                Some((_, ty)) => Some(self.module.types.parse(&mut Cursor(ty))?),
                None => None,
            };
            self.body.parameters.push(Parameter {
                register,
                ty,
                by_value,
                align: Cursor(attributes).alignment_after(" align "),
            });
            cursor.eat(",");
        }
        Some(())
    }

    /// Adds a line to the last block.
    fn statement(&mut self, line: &'a str) -> Option<()> {
        // Clang 19 and later write debug records where earlier ones call intrinsics.
        if line.contains("dbg_declare(") || line.contains("@llvm.dbg.declare(") {
            return self.variable_declaration(line);
        }
        if line.trim_start().starts_with("#dbg_") || line.contains("@llvm.dbg.") {
            return Some(());
        }
        // Assembly with no text and no result only holds an optimiser back.
        if self.purpose == Purpose::Execution && line.contains(EMPTY_ASSEMBLY) {
            return Some(());
        }
        let node = debug::attached_to(line);
        let mut cursor = Cursor(line);
        let mut name = "";
        let mut result = DISCARDED;
        if cursor.peek().starts_with('%') {
            name = cursor.next();
            cursor.expect("=")?;
            result = self.register(name);
        }
        let opcode = cursor.next();
        if matches!(opcode, "br" | "switch" | "ret" | "unreachable") {
            let terminator = self.terminator(opcode, &mut cursor)?;
            let block = self.body.blocks.last_mut()?;
            block.terminator = terminator;
            block.terminator_node = node;
        } else {
            let name = name.trim_start_matches('%');
            let operation = match self.purpose {
                Purpose::Analysis => self.operation(opcode, name, &mut cursor)?,
                Purpose::Execution => {
                    let operation = self.executable_operation(opcode, name, &mut cursor);
                    operation.unwrap_or_else(|| unread(line))
                }
            };
            self.body.blocks.last_mut()?.instructions.push(Instruction {
                result,
                operation,
                node,
            });
        }
        Some(())
    }

    /// `operation`, and the instructions that only an execution can follow.
    fn executable_operation(
        &mut self,
        opcode: &str,
        name: &'a str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        if atomic::is_atomic(opcode, *cursor) {
            return self.atomic_operation(opcode, name, cursor);
        }
        if opcode == "extractvalue"
            && let Some(part) = self.part_of_exchange(*cursor)
        {
            return Some(part);
        }
        if opcode == "call"
            && let Some(value) = self.through_empty_assembly(*cursor)
        {
            return Some(value);
        }
        self.operation(opcode, name, cursor)
    }

    /// What follows `call` for `asm("" : "+r"(x))`, which hides a value from an optimiser.
    fn through_empty_assembly(&mut self, mut cursor: Cursor<'a>) -> Option<Operation<'a>> {
        self.ty(&mut cursor)?;
        cursor.expect("asm")?;
        cursor.eat("sideeffect");
        for token in [r#""""#, ",", r#""=r,0""#, "("] {
            cursor.expect(token)?;
        }
        let (ty, value) = self.type_and_value(&mut cursor)?;
        Some(calculation::calculation(Formula::Freeze, &ty, [value]))
    }

    /// `#dbg_declare(ptr %i, !21, …)`, which ties the address `%i` to the source variable `!21`.
    fn variable_declaration(&mut self, line: &'a str) -> Option<()> {
        let variable = line.split(", ").find_map(|argument| {
            let node = argument.trim_start_matches("metadata ").strip_prefix('!')?;
            Cursor(node).number()
        })?;
        // A typed pointer to a struct with no name has commas of its own.
        let (address, _) = (line.split_once(", metadata !")).or_else(|| line.split_once(", "))?;
        let register = self.register(Cursor(&line[address.rfind('%')?..]).next());
        self.body.variables.insert(register, variable as Node);
        let block = self.body.blocks.last_mut()?;
        let before = block.instructions.len();
        block.declarations.push(Declaration { register, before });
        Some(())
    }

    fn terminator(&mut self, opcode: &str, cursor: &mut Cursor<'a>) -> Option<Terminator<'a>> {
        Some(match opcode {
            "br" if cursor.peek() == "label" => Terminator::Jump(self.label(cursor)?),
            "br" => Terminator::Branch {
                condition: self.typed_value(cursor)?,
                if_true: self.label(cursor)?,
                if_false: self.label(cursor)?,
            },
            "ret" if cursor.peek() == "void" => Terminator::Return(Operand::Unknown),
            "ret" => {
                let (ty, value) = self.type_and_value(cursor)?;
                self.body.returns = Some(ty);
                Terminator::Return(value)
            }
            "switch" => Terminator::Switch(self.switch(cursor)?),
            _ => Terminator::Unreachable,
        })
    }

    fn switch(&mut self, cursor: &mut Cursor<'a>) -> Option<Switch<'a>> {
        let (ty, value) = self.type_and_value(cursor)?;
        let default = self.label(cursor)?;
        cursor.expect("[")?;
        let mut cases = Vec::new();
        while !cursor.eat("]") {
            let Operand::Integer(value) = self.typed_value(cursor)? else {
                return None;
            };
            let target = self.label(cursor)?;
            cases.push(Case { value, target });
        }
        Some(Switch {
            value,
            bits: ty.bits(),
            cases,
            default,
        })
    }

    /// `label %name`, and the comma after it.
    fn label(&self, cursor: &mut Cursor<'a>) -> Option<BlockId> {
        cursor.eat("label");
        let block = *self.labels.get(cursor.next().strip_prefix('%')?)?;
        cursor.eat(",");
        Some(block)
    }
}
