//! Reads the LLVM IR that clang 14 and later print without optimisation.
//!
//! A `Module` is only an index into the text. A function's body is parsed when it is asked for,
//! since most of what headers define is never called. What is not understood is refused, and never
//! guessed at or panicked on.

mod body;
mod calculation;
mod cursor;
pub mod debug;
mod padding;
mod parameters;
mod parse;
pub mod source_type;
#[cfg(all(test, target_os = "linux"))]
mod tests;
pub mod types;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use memchr::memmem;

pub use body::*;
pub use calculation::*;
use cursor::Cursor;
use debug::{DebugInfo, Node};
use padding::Paddings;
pub use parameters::DeclaredParameter;
use types::{Shape, Type, TypeTable};

/// SPIR's numbers for the address spaces `__constant` and `__local`.
const CONSTANT_SPACE: u64 = 2;
const LOCAL_SPACE: u64 = 3;
/// Newer clangs move a kernel's body into a function whose name begins with this.
const KERNEL_BODY_PREFIX: &str = "__clang_ocl_kern_imp_";

/// An index into `Module::functions`.
pub type FunctionId = usize;
/// What `Module::global` takes.
pub type GlobalIndex = usize;

/// One compiled source file.
pub struct Module<'a> {
    pub debug: DebugInfo<'a>,
    /// The functions that have a body.
    pub functions: Vec<Function<'a>>,
    /// The length of its text, in bytes.
    pub length: usize,
    types: TypeTable<'a>,
    paddings: Paddings,
    globals: Vec<GlobalLine<'a>>,
    /// By name, with its `@`.
    global_indices: HashMap<&'a str, GlobalIndex>,
    /// By name, with its `@`.
    function_ids: HashMap<&'a str, FunctionId>,
}

/// A function whose body is still text.
pub struct Function<'a> {
    pub name: &'a str,
    is_kernel: bool,
    /// The `define` line.
    header: &'a str,
    text: &'a str,
}

/// `@name = definition`
#[derive(Clone, Copy)]
struct GlobalLine<'a> {
    name: &'a str,
    definition: &'a str,
}

/// A variable of the program's scope, or a kernel's `__local` or `__constant` one.
pub struct Global<'a> {
    pub name: &'a str,
    pub ty: Rc<Type>,
    pub align: i64,
    pub node: Node,
    address_space: u64,
    initialiser: Cursor<'a>,
}

/// The contents of a `__constant` integer, or of a flat array of them.
pub struct ConstantTable {
    pub element_size: i64,
    pub elements: Vec<i64>,
}

/// The size of a work-group in each dimension.
#[derive(Clone, Copy)]
pub struct GroupSize(pub [u64; 3]);

impl<'a> Module<'a> {
    /// Finds the functions, globals, types and metadata in the text.
    pub fn index(ir: &'a str) -> Module<'a> {
        let mut module = Module {
            debug: DebugInfo::default(),
            functions: Vec::new(),
            length: ir.len(),
            types: TypeTable::new(),
            paddings: Paddings::default(),
            globals: Vec::new(),
            global_indices: HashMap::new(),
            function_ids: HashMap::new(),
        };
        let mut rest = ir;
        while let Some((line, after)) = rest.split_once('\n') {
            rest = after;
            if let Some(symbol) = defined_symbol(line) {
                let end = memmem::find(rest.as_bytes(), b"\n}").unwrap_or(rest.len());
                module.add_function(symbol, line, &rest[..end]);
                rest = &rest[end..];
            } else if let Some((name, definition)) = line.split_once(" = ") {
                module.add_definition(name, definition);
            }
        }
        module.mark_kernels();
        module
    }

    pub fn kernels(&self) -> Vec<FunctionId> {
        let all = 0..self.functions.len();
        all.filter(|id| self.functions[*id].is_kernel).collect()
    }

    pub fn kernel_named(&self, name: &str) -> Option<FunctionId> {
        let mut kernels = self.kernels().into_iter();
        kernels.find(|id| self.name_of(*id) == name)
    }

    /// What the source calls a function. The IR escapes whatever is not ASCII.
    pub fn name_of(&self, function: FunctionId) -> String {
        let quoted = format!("\"{}\"", self.functions[function].name);
        String::from_utf8_lossy(&debug::unquote(&quoted)).into_owned()
    }

    /// What the kernel's `reqd_work_group_size` attribute says.
    pub fn required_group_size(&self, kernel: FunctionId) -> Option<GroupSize> {
        let header = Cursor(self.functions[kernel].header);
        let node = header.number_after("!reqd_work_group_size !")? as Node;
        let sides = self.debug.integers(node).try_into().ok()?;
        Some(GroupSize(sides))
    }

    /// `None` if its line is not understood.
    pub fn global(&self, index: GlobalIndex) -> Option<Global<'a>> {
        let GlobalLine { name, definition } = self.globals[index];
        let (qualifiers, rest) = ["global ", "constant "]
            .into_iter()
            .filter_map(|keyword| definition.split_once(keyword))
            .min_by_key(|(qualifiers, _)| qualifiers.len())?;
        let mut cursor = Cursor(rest);
        let ty = self.types.parse(&mut cursor)?;
        Some(Global {
            name: &name[1..],
            ty,
            align: cursor.alignment_after(", align "),
            node: debug::attached_to(cursor.0),
            address_space: Cursor(qualifiers).number_after("addrspace(").unwrap_or(0),
            initialiser: cursor,
        })
    }

    /// The `@name` that this one is another name for, or else itself.
    fn behind_alias(&self, symbol: &'a str) -> &'a str {
        let index = self.global_indices.get(symbol);
        let definition = index.map_or("", |index| self.globals[*index].definition);
        match definition.find('@') {
            Some(start) if definition.contains("alias ") => Cursor(&definition[start..]).next(),
            _ => symbol,
        }
    }

    fn add_function(&mut self, symbol: &'a str, header: &'a str, text: &'a str) {
        self.function_ids.insert(symbol, self.functions.len());
        self.functions.push(Function {
            name: symbol[1..].trim_matches('"'),
            is_kernel: false,
            header,
            text,
        });
    }

    /// Takes in a line `name = definition`.
    fn add_definition(&mut self, name: &'a str, definition: &'a str) {
        if let Some(number) = name.strip_prefix('!') {
            if let Ok(node) = number.parse() {
                self.debug.define(node, definition);
            }
        } else if name.starts_with('%') {
            if let Some(structure) = definition.strip_prefix("type ") {
                self.types.definitions.insert(name, structure);
            }
        } else if name.starts_with('@') {
            self.global_indices.insert(name, self.globals.len());
            self.globals.push(GlobalLine { name, definition });
        } else if name == "target datalayout" && definition.contains("-p:32:") {
            self.types.pointer_size = 4;
        }
    }

    /// Where clang has moved a kernel's body out of it, the function with the body counts as the
    /// kernel, under the kernel's name, and the stub that calls it does not.
    fn mark_kernels(&mut self) {
        let mut stubs = HashSet::new();
        for function in &mut self.functions {
            if let Some(name) = function.name.strip_prefix(KERNEL_BODY_PREFIX) {
                function.name = name;
                function.is_kernel = true;
                stubs.insert(name);
            }
        }
        for function in &mut self.functions {
            if function.header.contains(" spir_kernel ") {
                function.is_kernel = !stubs.contains(function.name);
            }
        }
    }
}

/// The `@name` of a `define` line.
fn defined_symbol(line: &str) -> Option<&str> {
    let header = line.strip_prefix("define ")?;
    Some(Cursor(&header[header.find('@')?..]).next())
}

impl Function<'_> {
    /// Its declaration in the source.
    pub fn node(&self) -> Node {
        debug::attached_to(self.header)
    }
}

impl Global<'_> {
    pub fn is_local(&self) -> bool {
        self.address_space == LOCAL_SPACE
    }

    pub fn is_constant(&self) -> bool {
        self.address_space == CONSTANT_SPACE
    }

    /// What it holds, if it is `__constant` and an integer or a flat array of them.
    pub fn constant_table(&self) -> Option<ConstantTable> {
        let element = match &self.ty.shape {
            Shape::Array { element } => element,
            _ => &self.ty,
        };
        if !self.is_constant() || !element.is_integer() {
            return None;
        }
        Some(ConstantTable {
            element_size: element.size,
            elements: parse_integers(self.initialiser)?,
        })
    }
}

/// The values of `[i32 1, i32 2]`, `c"\01\02"` or `1`.
fn parse_integers(mut cursor: Cursor) -> Option<Vec<i64>> {
    let first = cursor.next();
    if first.starts_with("c\"") {
        let bytes = debug::unquote(first).into_iter();
        return Some(bytes.map(|byte| i64::from(byte as i8)).collect());
    }
    if first != "[" {
        return Some(vec![first.parse().ok()?]);
    }
    let mut values = Vec::new();
    loop {
        let _element_type = cursor.next();
        values.push(cursor.next().parse().ok()?);
        if !cursor.eat(",") {
            return Some(values);
        }
    }
}

impl GroupSize {
    pub fn work_items(self) -> u64 {
        self.0.into_iter().fold(1, u64::saturating_mul)
    }
}

/// Of a line that could not be parsed.
pub fn is_inline_assembly(line: &str) -> bool {
    line.contains(" asm ")
}
