//! Reads the LLVM IR that clang 14 and later print without optimisation. A function's body is parsed only when a
//! kernel reaches it, since most of what headers define is never called.

mod body;
mod cursor;
pub mod debug;
pub mod types;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use body::{
    Address, Arithmetic, Body, Cast, Instruction, Operand, Operation, Predicate, Terminator,
};
use cursor::Cursor;
use debug::{Debug, Node};
use types::{Shape, Type, Types};

pub const CONSTANT_SPACE: u64 = 2;
pub const LOCAL_SPACE: u64 = 3;
const KERNEL_BODY_PREFIX: &str = "__clang_ocl_kern_imp_";

pub struct Module<'a> {
    pub debug: Debug<'a>,
    pub functions: Vec<Function<'a>>,
    /// A typedef may ask for less than its type's alignment.
    pub has_aligned_typedef: bool,
    types: Types<'a>,
    /// Each global's name and the rest of its line.
    globals: Vec<(&'a str, &'a str)>,
    global_numbers: HashMap<&'a str, usize>,
    function_numbers: HashMap<&'a str, usize>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    header: &'a str,
    text: &'a str,
}

pub struct Global<'a> {
    pub name: &'a str,
    pub kind: Rc<Type>,
    pub align: i64,
    pub space: u64,
    pub node: Node,
    initialiser: Cursor<'a>,
}

impl Function<'_> {
    pub fn node(&self) -> Node {
        Cursor(self.header).number_after("!dbg !").unwrap_or(0) as Node
    }
}

impl<'a> Module<'a> {
    pub fn index(ir: &'a str) -> Module<'a> {
        let mut module = Module {
            debug: Debug::default(),
            functions: Vec::new(),
            has_aligned_typedef: memchr::memmem::find_iter(ir.as_bytes(), "DW_TAG_typedef").any(
                |at| {
                    ir[at..]
                        .lines()
                        .next()
                        .is_some_and(|line| line.contains(" align: "))
                },
            ),
            types: Types::new(),
            globals: Vec::new(),
            global_numbers: HashMap::new(),
            function_numbers: HashMap::new(),
        };
        let mut rest = ir;
        while let Some((line, after)) = rest.split_once('\n') {
            rest = after;
            if let Some(name) = line
                .strip_prefix("define ")
                .and_then(|header| Some(Cursor(&header[header.find('@')?..]).next()))
            {
                let end = memchr::memmem::find(rest.as_bytes(), b"\n}").unwrap_or(rest.len());
                module.function_numbers.insert(name, module.functions.len());
                let name = name[1..].trim_matches('"');
                module.functions.push(Function {
                    name,
                    is_kernel: false,
                    header: line,
                    text: &rest[..end],
                });
                rest = &rest[end..];
            } else if let Some((name, value)) = line.split_once(" = ") {
                module.declare(name, value);
            }
        }
        module.mark_kernels();
        module
    }

    /// Newer clangs make a kernel a stub, which calls a function of their own with the kernel's body and attributes.
    fn mark_kernels(&mut self) {
        let mut moved = HashSet::new();
        for function in &mut self.functions {
            if let Some(name) = function.name.strip_prefix(KERNEL_BODY_PREFIX) {
                (function.name, function.is_kernel) = (name, true);
                moved.insert(name);
            }
        }
        for entry in self
            .functions
            .iter_mut()
            .filter(|function| function.header.contains(" spir_kernel "))
        {
            entry.is_kernel = !moved.contains(entry.name);
        }
    }

    fn declare(&mut self, name: &'a str, value: &'a str) {
        match name.as_bytes().first() {
            Some(b'!') => self
                .debug
                .nodes
                .extend(name[1..].parse().ok().map(|node: Node| (node, value))),
            Some(b'%') => self.types.definitions.extend(
                value
                    .strip_prefix("type ")
                    .map(|definition| (name, definition)),
            ),
            Some(b'@') => {
                self.global_numbers.insert(name, self.globals.len());
                self.globals.push((name, value));
            }
            _ if name == "target datalayout" && value.contains("-p:32:") => {
                self.types.pointer_size = 4
            }
            _ => {}
        }
    }

    pub fn required_group_size(&self, function: &Function) -> Option<[u64; 3]> {
        self.debug
            .integers(Cursor(function.header).number_after("!reqd_work_group_size !")? as Node)
            .try_into()
            .ok()
    }

    pub fn global(&self, number: usize) -> Option<Global<'a>> {
        let (name, line) = self.globals[number];
        let (qualifiers, rest) = line
            .split_once("global ")
            .into_iter()
            .chain(line.split_once("constant "))
            .min_by_key(|(before, _)| before.len())?;
        let mut initialiser = Cursor(rest);
        let kind = self.types.parse(&mut initialiser)?;
        Some(Global {
            name: &name[1..],
            align: initialiser
                .number_after(", align ")
                .unwrap_or(1)
                .clamp(1, 1 << 30) as i64,
            space: Cursor(qualifiers).number_after("addrspace(").unwrap_or(0),
            node: initialiser.number_after("!dbg !").unwrap_or(0) as Node,
            kind,
            initialiser,
        })
    }
}

impl Global<'_> {
    /// The size of an element and the elements, for a constant integer or a flat table of them.
    pub fn table(&self) -> Option<(i64, Vec<i64>)> {
        let element = if let Shape::Array(element) = &self.kind.shape {
            element
        } else {
            &self.kind
        };
        let mut cursor = Some(self.initialiser)
            .filter(|_| self.space == CONSTANT_SPACE && element.is_integer())?;
        let values = match cursor.next() {
            "[" => {
                let mut values = Vec::new();
                while values.is_empty() || cursor.eat(",") {
                    cursor.next();
                    values.push(cursor.next().parse().ok()?);
                }
                values
            }
            string if string.starts_with("c\"") => debug::unquote(string)
                .into_iter()
                .map(|byte| i64::from(byte as i8))
                .collect(),
            scalar => vec![scalar.parse().ok()?],
        };
        Some((element.size, values))
    }
}
