//! The instructions of one function.

use std::collections::HashMap;
use std::rc::Rc;

use super::cursor::Cursor;
use super::debug::Node;
use super::types::{Shape, Type, Types};
use super::{Function, Module};

const MAX_NESTING: usize = 32;

pub struct Body<'a> {
    /// Each one's register and type, and whether it is a struct passed by value.
    pub parameters: Vec<(usize, Rc<Type>, bool)>,
    pub blocks: Vec<Block<'a>>,
    pub register_names: Vec<&'a str>,
    /// The source variable behind an `alloca`'s register.
    pub variables: HashMap<usize, Node>,
    pub globals: Vec<usize>,
}

#[derive(Default)]
pub struct Block<'a> {
    pub instructions: Vec<Instruction<'a>>,
    pub terminator: Terminator<'a>,
    pub node: Node,
}

pub struct Instruction<'a> {
    pub result: usize,
    pub operation: Operation<'a>,
    pub node: Node,
}

pub enum Operand<'a> {
    Register(usize),
    Integer(i64),
    Global(usize),
    Address(Box<Address<'a>>),
    Unknown,
}

/// A `getelementptr`.
pub struct Address<'a> {
    pub kind: Rc<Type>,
    pub base: Operand<'a>,
    pub indices: Vec<Operand<'a>>,
    pub name: &'a str,
}

pub enum Operation<'a> {
    Alloca {
        kind: Rc<Type>,
        align: i64,
    },
    Load {
        kind: Rc<Type>,
        address: Operand<'a>,
        align: i64,
    },
    Store {
        kind: Rc<Type>,
        value: Operand<'a>,
        address: Operand<'a>,
        align: i64,
    },
    Address(Address<'a>),
    Arithmetic {
        operator: Arithmetic,
        bits: u32,
        operands: [Operand<'a>; 2],
    },
    Compare {
        predicate: Predicate,
        is_signed: bool,
        bits: u32,
        operands: [Operand<'a>; 2],
    },
    Cast {
        cast: Cast,
        from: u32,
        to: u32,
        operand: Operand<'a>,
    },
    Select([Operand<'a>; 3]),
    /// The value for each block from which control may come.
    Phi(Vec<(usize, Operand<'a>)>),
    /// Each argument with its type and promised alignment. `function` is absent for one without a body.
    Call {
        name: &'a str,
        function: Option<usize>,
        kind: Rc<Type>,
        arguments: Vec<(Operand<'a>, Rc<Type>, i64)>,
    },
    /// Floating point and vectors, of which only the inputs matter.
    Other(Vec<Operand<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide { is_signed: bool },
    Remainder { is_signed: bool },
    ShiftLeft,
    ShiftRight { is_signed: bool },
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Predicate {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    Same,
    Truncate,
    ZeroExtend,
    SignExtend,
    PointerToInteger,
}

#[derive(Default)]
pub enum Terminator<'a> {
    Jump(usize),
    Branch(Operand<'a>, [usize; 2]),
    Switch {
        value: Operand<'a>,
        bits: u32,
        default: usize,
        cases: Vec<(i64, usize)>,
    },
    Return(Operand<'a>),
    #[default]
    Unreachable,
}

impl Terminator<'_> {
    pub fn successors(&self) -> Vec<usize> {
        match self {
            Terminator::Jump(target) => vec![*target],
            Terminator::Branch(_, targets) => targets.to_vec(),
            Terminator::Switch { default, cases, .. } => cases
                .iter()
                .map(|(_, target)| *target)
                .chain([*default])
                .collect(),
            Terminator::Return(_) | Terminator::Unreachable => Vec::new(),
        }
    }
}

impl<'a> Operation<'a> {
    /// Every operand but the address of a load or a store.
    pub fn value_operands(&self) -> Vec<&Operand<'a>> {
        match self {
            Operation::Alloca { .. } | Operation::Load { .. } => Vec::new(),
            Operation::Store { value: operand, .. } | Operation::Cast { operand, .. } => {
                vec![operand]
            }
            Operation::Address(address) => address.indices.iter().chain([&address.base]).collect(),
            Operation::Arithmetic { operands, .. } | Operation::Compare { operands, .. } => {
                operands.iter().collect()
            }
            Operation::Select(operands) => operands.iter().collect(),
            Operation::Phi(sources) => sources.iter().map(|(_, operand)| operand).collect(),
            Operation::Call { arguments, .. } => {
                arguments.iter().map(|(operand, ..)| operand).collect()
            }
            Operation::Other(operands) => operands.iter().collect(),
        }
    }
}

struct Parser<'m, 'a> {
    module: &'m Module<'a>,
    registers: HashMap<&'a str, usize>,
    labels: HashMap<&'a str, usize>,
    body: Body<'a>,
}

impl<'a> Module<'a> {
    /// The error is the line that was not understood.
    pub fn body(&self, function: &Function<'a>) -> Result<Body<'a>, &'a str> {
        let label = |line: &'a str| {
            Some(Cursor(line).next()).filter(|_| !line.starts_with([' ', ';']) && !line.is_empty())
        };
        let labels: HashMap<_, _> = function
            .text
            .lines()
            .filter_map(label)
            .enumerate()
            .map(|(index, name)| (name, index))
            .collect();
        // Register 0 takes the results that have no name.
        let body = Body {
            parameters: Vec::new(),
            blocks: Vec::new(),
            register_names: vec![""],
            variables: HashMap::new(),
            globals: Vec::new(),
        };
        let mut parser = Parser {
            module: self,
            registers: HashMap::new(),
            labels,
            body,
        };
        parser.parameters(function.header).ok_or(function.header)?;
        let mut rest = function.text;
        while !rest.is_empty() {
            // Only a switch spans several lines.
            let line_end = |from: usize| rest[from..].find('\n').map_or(rest.len(), |at| from + at);
            let end = line_end(if rest.starts_with("  switch ") {
                rest.find("\n  ]").map_or(0, |at| at + 1)
            } else {
                0
            });
            let line = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            match label(line) {
                Some(_) => parser.body.blocks.push(Block::default()),
                None if line.trim().is_empty() || line.starts_with(';') => {}
                None => parser.statement(line).ok_or(line)?,
            }
        }
        let count = parser.body.blocks.len();
        let is_whole = count > 0
            && count == parser.labels.len()
            && parser.labels.values().all(|block| *block < count);
        if is_whole {
            Ok(parser.body)
        } else {
            Err(function.header)
        }
    }
}

impl<'a> Parser<'_, 'a> {
    fn register(&mut self, name: &'a str) -> usize {
        *self.registers.entry(name).or_insert_with(|| {
            self.body.register_names.push(name.trim_start_matches('%'));
            self.body.register_names.len() - 1
        })
    }

    fn parameters(&mut self, header: &'a str) -> Option<()> {
        let mut cursor = Cursor(&header[header.find('@')?..]);
        cursor.next();
        cursor.expect("(")?;
        while !cursor.eat(")") {
            let (kind, start) = (self.module.types.parse(&mut cursor)?, cursor.0);
            let Operand::Register(register) = self.operand(&mut cursor, 0)? else {
                return None;
            };
            self.body.parameters.push((
                register,
                kind,
                start[..start.len() - cursor.0.len()].contains("byval"),
            ));
            cursor.eat(",");
        }
        Some(())
    }

    /// A type, after any flags and attributes.
    fn kind(&self, cursor: &mut Cursor<'a>) -> Option<Rc<Type>> {
        while !Types::begins(cursor.peek()) {
            match cursor.next() {
                "" => return None,
                "(" => cursor.close()?,
                _ => {}
            }
        }
        self.module.types.parse(cursor)
    }

    fn typed(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<(Rc<Type>, Operand<'a>)> {
        let typed = (self.kind(cursor)?, self.operand(cursor, depth)?);
        cursor.eat(",");
        Some(typed)
    }

    /// A value, after any attributes.
    fn operand(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<Operand<'a>> {
        loop {
            let token = Some(cursor.next()).filter(|_| depth < MAX_NESTING)?;
            return Some(match token {
                "" | "," | ")" => return None,
                "true" => Operand::Integer(1),
                "false" | "null" => Operand::Integer(0),
                "undef" | "poison" | "zeroinitializer" => Operand::Unknown,
                "<" | "[" | "{" => cursor.close().map(|()| Operand::Unknown)?,
                "align" => {
                    cursor.next();
                    continue;
                }
                "(" => {
                    cursor.close()?;
                    continue;
                }
                "getelementptr" => {
                    while !matches!(cursor.next(), "(" | "") {}
                    let address = self.address(cursor, "", depth + 1)?;
                    cursor
                        .expect(")")
                        .map(|()| Operand::Address(Box::new(address)))?
                }
                "bitcast" | "addrspacecast" => {
                    cursor.expect("(")?;
                    let (_, operand) = self.typed(cursor, depth + 1)?;
                    cursor.close().map(|()| operand)?
                }
                "ptrtoint" | "inttoptr" | "splat" | "add" | "sub" | "and" | "icmp" | "trunc"
                | "zext" | "select" => {
                    while !matches!(cursor.next(), "(" | "") {}
                    cursor.close().map(|()| Operand::Unknown)?
                }
                _ if token.starts_with('%') => Operand::Register(self.register(token)),
                _ if token.starts_with('@') => {
                    self.module
                        .global_numbers
                        .get(token)
                        .map_or(Operand::Unknown, |global| {
                            self.body.globals.push(*global);
                            Operand::Global(*global)
                        })
                }
                _ if token.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                    token.parse().map_or(Operand::Unknown, Operand::Integer)
                }
                _ => continue,
            });
        }
    }

    fn address(
        &mut self,
        cursor: &mut Cursor<'a>,
        name: &'a str,
        depth: usize,
    ) -> Option<Address<'a>> {
        let kind = self.kind(cursor)?;
        cursor.expect(",")?;
        let (_, base) = self.typed(cursor, depth)?;
        let mut indices = Vec::new();
        while Types::begins(cursor.peek()) {
            indices.push(self.typed(cursor, depth)?.1);
        }
        Some(Address {
            kind,
            base,
            indices,
            name,
        })
    }

    fn label(&self, cursor: &mut Cursor<'a>) -> Option<usize> {
        cursor.eat("label");
        let block = self.labels.get(cursor.next().strip_prefix('%')?).copied();
        cursor.eat(",");
        block
    }

    fn statement(&mut self, line: &'a str) -> Option<()> {
        let mut cursor = Cursor(line);
        if line.contains("dbg_declare(") || line.contains("@llvm.dbg.declare(") {
            let variable = line.split(", ").find_map(|part| {
                Cursor(part.trim_start_matches("metadata ").strip_prefix('!')?).number()
            })?;
            let register =
                self.register(Cursor(&line[line.split_once(", ")?.0.rfind('%')?..]).next());
            self.body.variables.insert(register, variable as Node);
            return Some(());
        }
        if line.trim_start().starts_with("#dbg_") || line.contains("@llvm.dbg.") {
            return Some(());
        }
        let node = cursor.number_after("!dbg !").unwrap_or(0) as Node;
        let name = if cursor.peek().starts_with('%') {
            Some(cursor.next()).filter(|_| cursor.eat("="))?
        } else {
            ""
        };
        let result = if name.is_empty() {
            0
        } else {
            self.register(name)
        };
        let opcode = cursor.next();
        if matches!(opcode, "br" | "switch" | "ret" | "unreachable") {
            let terminator = self.terminator(opcode, &mut cursor)?;
            let block = self.body.blocks.last_mut()?;
            (block.terminator, block.node) = (terminator, node);
        } else {
            let operation = self.operation(opcode, name.trim_start_matches('%'), &mut cursor)?;
            self.body.blocks.last_mut()?.instructions.push(Instruction {
                result,
                operation,
                node,
            });
        }
        Some(())
    }

    fn terminator(&mut self, opcode: &str, cursor: &mut Cursor<'a>) -> Option<Terminator<'a>> {
        Some(match opcode {
            "br" if cursor.peek() == "label" => Terminator::Jump(self.label(cursor)?),
            "br" => Terminator::Branch(
                self.typed(cursor, 0)?.1,
                [self.label(cursor)?, self.label(cursor)?],
            ),
            "ret" if cursor.peek() == "void" => Terminator::Return(Operand::Unknown),
            "ret" => Terminator::Return(self.typed(cursor, 0)?.1),
            "switch" => {
                let ((kind, value), default) = (self.typed(cursor, 0)?, self.label(cursor)?);
                cursor.expect("[")?;
                let mut cases = Vec::new();
                while !cursor.eat("]") {
                    let Operand::Integer(case) = self.typed(cursor, 0)?.1 else {
                        return None;
                    };
                    cases.push((case, self.label(cursor)?));
                }
                Terminator::Switch {
                    value,
                    bits: kind.bits(),
                    default,
                    cases,
                }
            }
            _ => Terminator::Unreachable,
        })
    }

    fn operation(
        &mut self,
        opcode: &str,
        name: &'a str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Operation<'a>> {
        let align =
            |cursor: &Cursor| cursor.number_after("align ").unwrap_or(1).clamp(1, 1 << 30) as i64;
        if let Some(operator) = arithmetic(opcode) {
            let (kind, first) = self.typed(cursor, 0)?;
            let operands = [first, self.operand(cursor, 0)?];
            return Some(if kind.is_integer() {
                Operation::Arithmetic {
                    operator,
                    bits: kind.bits(),
                    operands,
                }
            } else {
                Operation::Other(operands.into())
            });
        }
        Some(match opcode {
            "alloca" => Operation::Alloca {
                kind: self.kind(cursor)?,
                align: align(cursor),
            },
            "load" => Operation::Load {
                kind: self.kind(cursor)?,
                address: self.typed(cursor, 0)?.1,
                align: align(cursor),
            },
            "store" => {
                let (kind, value) = self.typed(cursor, 0)?;
                Operation::Store {
                    kind,
                    value,
                    address: self.typed(cursor, 0)?.1,
                    align: align(cursor),
                }
            }
            "getelementptr" => Operation::Address(self.address(cursor, name, 0)?),
            "icmp" => self.comparison(cursor)?,
            "bitcast" | "addrspacecast" | "inttoptr" | "ptrtoint" | "trunc" | "zext" | "sext" => {
                let ((from, operand), to) = (self.typed(cursor, 0)?, self.kind(cursor)?);
                let cast = match opcode {
                    _ if ![&from, &to]
                        .iter()
                        .all(|kind| kind.is_integer() || matches!(kind.shape, Shape::Pointer)) =>
                    {
                        return Some(Operation::Other(vec![operand]));
                    }
                    "trunc" => Cast::Truncate,
                    "zext" => Cast::ZeroExtend,
                    "sext" => Cast::SignExtend,
                    "ptrtoint" => Cast::PointerToInteger,
                    _ => Cast::Same,
                };
                Operation::Cast {
                    cast,
                    from: from.bits(),
                    to: to.bits(),
                    operand,
                }
            }
            "select" => Operation::Select([
                self.typed(cursor, 0)?.1,
                self.typed(cursor, 0)?.1,
                self.typed(cursor, 0)?.1,
            ]),
            "phi" => {
                self.kind(cursor)?;
                let mut sources = Vec::new();
                while cursor.eat("[") {
                    let value = self.operand(cursor, 0).filter(|_| cursor.eat(","))?;
                    sources.push((self.label(cursor).filter(|_| cursor.eat("]"))?, value));
                    cursor.eat(",");
                }
                Operation::Phi(sources)
            }
            "call" | "tail" | "notail" => self.call(cursor)?,
            "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp" | "fptrunc" | "fpext"
            | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "extractelement" | "insertelement"
            | "shufflevector" | "extractvalue" | "insertvalue" | "freeze" => {
                let tokens =
                    std::iter::from_fn(|| Some(cursor.next()).filter(|token| !token.is_empty()));
                Operation::Other(
                    tokens
                        .filter(|token| token.starts_with('%'))
                        .map(|token| Operand::Register(self.register(token)))
                        .collect(),
                )
            }
            _ => return None,
        })
    }

    fn comparison(&mut self, cursor: &mut Cursor<'a>) -> Option<Operation<'a>> {
        cursor.eat("samesign");
        let word = cursor.next();
        let predicate = match word.trim_start_matches(['s', 'u']) {
            "eq" => Predicate::Equal,
            "ne" => Predicate::Unequal,
            "lt" => Predicate::Less,
            "le" => Predicate::AtMost,
            "gt" => Predicate::Greater,
            "ge" => Predicate::AtLeast,
            _ => return None,
        };
        let (kind, first) = self.typed(cursor, 0)?;
        let operands = [first, self.operand(cursor, 0)?];
        Some(match kind.shape {
            Shape::Vector(..) => Operation::Other(operands.into()),
            _ => Operation::Compare {
                predicate,
                is_signed: !word.starts_with('u'),
                bits: kind.bits(),
                operands,
            },
        })
    }

    fn call(&mut self, cursor: &mut Cursor<'a>) -> Option<Operation<'a>> {
        let kind = self.kind(cursor)?;
        // A function such as printf has its parameters' types here.
        if cursor.eat("(") {
            cursor.close()?;
        }
        let name = Some(cursor.next()).filter(|name| name.starts_with('@') && cursor.eat("("))?;
        let mut arguments = Vec::new();
        while !cursor.eat(")") {
            let start = cursor.0;
            let (kind, operand) = self.typed(cursor, 0)?;
            let align = Cursor(&start[..start.len() - cursor.0.len()])
                .number_after(" align ")
                .unwrap_or(1);
            arguments.push((operand, kind, align.clamp(1, 1 << 30) as i64));
        }
        Some(Operation::Call {
            name: &name[1..],
            function: self.module.function_numbers.get(name).copied(),
            kind,
            arguments,
        })
    }
}

fn arithmetic(opcode: &str) -> Option<Arithmetic> {
    Some(match opcode {
        "add" => Arithmetic::Add,
        "sub" => Arithmetic::Subtract,
        "mul" => Arithmetic::Multiply,
        "sdiv" | "udiv" => Arithmetic::Divide {
            is_signed: opcode == "sdiv",
        },
        "srem" | "urem" => Arithmetic::Remainder {
            is_signed: opcode == "srem",
        },
        "shl" => Arithmetic::ShiftLeft,
        "ashr" | "lshr" => Arithmetic::ShiftRight {
            is_signed: opcode == "ashr",
        },
        "and" => Arithmetic::And,
        "or" => Arithmetic::Or,
        "xor" => Arithmetic::Xor,
        _ => return None,
    })
}
