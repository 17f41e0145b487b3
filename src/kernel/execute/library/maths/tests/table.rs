//! Makes one kernel of many expressions, and compares what two executions of it store.
//!
//! Each work-group evaluates one expression for one type and length. In an expression, `T` is that
//! type, `#` is its length as a type's name has it, and a single letter is an operand:
//!
//! | Letters | Type | Values |
//! |---|---|---|
//! | `a`, `b`, `c` | `T` | any |
//! | `x`, `y`, `z` | `T` | moderate |
//! | `s`, `t` | an element of `T` | any |
//! | `p`, `q` | an element of `T` | moderate |
//! | `n`, `k` | `int#`, `int` | any |
//! | `m`, `u` | signed and unsigned integers as wide as `T` | any |
//!
//! The variables `kept` and `whole`, of the types `T` and `int#`, are there to be stored to.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::iter::zip;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::PREAMBLE;
use super::samples::Sampler;
use crate::kernel::execute::library::maths::Precision;
use crate::kernel::execute::library::maths::conversion::{TYPES, type_named};
use crate::kernel::execute::library::maths::overload::{Integer, Number};
use crate::kernel::execute::oracle::Pocl;
use crate::kernel::execute::testing::Trial;
use crate::kernel::execute::word::from_bytes;

/// The alignment of the widest vector.
const ALIGNMENT: usize = 128;
const INT: Number = Number::Integer(Integer::signed(32));
const FLOAT: Number = Number::Float(Precision::Single);
const HALF: Number = Number::Float(Precision::Half);

static OPERAND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[a-z]\b").unwrap());

/// An expression to test.
#[derive(Clone)]
pub struct Row {
    pub expression: String,
    pub gives: Gives,
    pub bound: Bound,
    /// What the specification asks for where PoCL gives something else. It takes the operands in
    /// the order in which the expression names them.
    pub specified: Option<Specified>,
}

type Specified = fn(&[f64]) -> Option<f64>;

/// The type of an expression.
#[derive(Clone, Copy)]
pub enum Gives {
    Same,
    Element,
    Int,
    /// A vector as long as `T`, of this type.
    Each(&'static str),
    Unsigned,
    Wider,
    Relation,
}

/// How far two results may be apart.
#[derive(Clone, Copy)]
pub enum Bound {
    /// The specification's bound. Above 0, the engine's own error comes on top.
    Ulps(u64),
    /// So many ulps of the result or of 1, whichever are larger.
    Loose(u64),
    /// Equal, though perhaps zeros of different signs.
    Value,
}

/// The rows of one kernel.
pub struct Table {
    work_items: usize,
    cases: Vec<Case>,
}

/// A row in one type and length.
#[derive(Clone)]
struct Case {
    row: Row,
    ty: Kind,
}

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    element: Number,
    length: usize,
}

/// A value for each work-item, within a buffer.
#[derive(Clone, Copy)]
struct Array {
    kind: Kind,
    start: usize,
}

/// The kernel of a table, with its input.
struct Program {
    source: String,
    work_items: usize,
    input: Vec<u8>,
    output_size: usize,
    operands: HashMap<(char, String), Array>,
    /// The operands and the result of each case.
    arrays: Vec<(Vec<Array>, Array)>,
}

impl Row {
    pub fn new(expression: impl Into<String>, bound: Bound) -> Row {
        Row {
            expression: expression.into(),
            gives: Gives::Same,
            bound,
            specified: None,
        }
    }

    pub fn giving(self, gives: Gives) -> Row {
        Row { gives, ..self }
    }

    pub fn unless(self, specified: Specified) -> Row {
        let specified = Some(specified);
        Row { specified, ..self }
    }
}

impl Table {
    pub fn new(work_items: usize) -> Table {
        let cases = Vec::new();
        Table { work_items, cases }
    }

    /// Adds each row in each type: as a scalar, a vector of three, and one of the wider vectors.
    pub fn add(&mut self, types: &[&str], rows: &[Row]) {
        for ty in types {
            for row in rows {
                let wide = [4, 8, 16][self.cases.len() / 3 % 3];
                self.add_in_lengths(&[ty], &[1, 3, wide], std::slice::from_ref(row));
            }
        }
    }

    pub fn add_in_lengths(&mut self, types: &[&str], lengths: &[usize], rows: &[Row]) {
        for ty in types {
            let element = type_named(ty).unwrap();
            for &length in lengths {
                let ty = Kind { element, length };
                let cases = rows.iter().cloned().map(|row| Case { row, ty });
                self.cases.extend(cases);
            }
        }
    }

    pub fn assert_same_as_pocl(&self) {
        let program = Program::new(self, |element| element);
        let expected = program.trial().on_pocl(&program.source).remove(1);
        self.compare(&program, &program, &expected);
    }

    /// For rows that work element by element, each of which is there as a scalar too. PoCL gets only
    /// those, and the elements of the vectors one after another. That spares it most of the
    /// compiling, and in its own vector forms an extreme element spoils the others.
    pub fn assert_each_element_as_on_pocl(&self) {
        let program = Program::new(self, |element| element);
        let scalars = self.cases.iter().filter(|case| case.ty.length == 1);
        let scalars = Table {
            work_items: self.work_items,
            cases: scalars.cloned().collect(),
        };
        let mut reference = Program::new(&scalars, |element| element);
        let mut pocl = Pocl::build(&reference.source, &[]);

        let mut twins_by_length: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
        for (index, case) in self.cases.iter().enumerate() {
            let twins = twins_by_length.entry(case.ty.length).or_default();
            twins.push((index, scalars.index_of_scalar(case)));
        }
        let mut expected = vec![0; program.output_size];
        for (length, twins) in twins_by_length {
            for position in 0..length {
                for &(case, twin) in &twins {
                    for (from, to) in zip(&program.arrays[case].0, &reference.arrays[twin].0) {
                        for item in 0..self.work_items {
                            let element = &program.input[from.place((item, position))];
                            reference.input[to.place((item, 0))].copy_from_slice(element);
                        }
                    }
                }
                let stored = pocl.run(&reference.trial().launch).remove(1);
                for &(case, twin) in &twins {
                    let (from, to) = (reference.arrays[twin].1, program.arrays[case].1);
                    for item in 0..self.work_items {
                        let element = &stored[from.place((item, 0))];
                        expected[to.place((item, position))].copy_from_slice(element);
                    }
                }
            }
        }
        self.compare(&program, &program, &expected);
    }

    fn index_of_scalar(&self, Case { row, ty }: &Case) -> usize {
        let is_twin = |case: &Case| case.ty == ty.scalar() && case.row.expression == row.expression;
        self.cases.iter().position(is_twin).unwrap()
    }

    /// For halves, which PoCL may lack. The floats' results are rounded.
    pub fn assert_same_as_in_float(&self) {
        let in_float = Program::new(
            self,
            |element| if element == HALF { FLOAT } else { element },
        );
        let program = Program::new(self, |element| element);
        self.compare(&program, &in_float, &in_float.execute());
    }

    fn compare(&self, program: &Program, reference: &Program, expected: &[u8]) {
        let stored = program.execute();
        let mut differences = String::new();
        for (index, Case { row, ty }) in self.cases.iter().enumerate() {
            let (operands, result) = &program.arrays[index];
            let (_, expected_result) = reference.arrays[index];
            let element = result.kind.element;
            let mut places = (0..self.work_items)
                .flat_map(|item| (0..result.kind.length).map(move |position| (item, position)));
            let difference = places.find_map(|place| {
                let found = result.word(&stored, place);
                let word = expected_result.word(expected, place);
                let word = converted(word, expected_result.kind.element, element);
                if found == word && row.specified.is_none() {
                    return None;
                }
                let operands = operands
                    .iter()
                    .map(|array| array.value(&program.input, place));
                let operands: Vec<f64> = operands.collect();
                let specified = row.specified.and_then(|specified| specified(&operands));
                let wanted = specified.map_or(word, |x| word_of(x, element));
                let values = [found, wanted].map(|word| value_of(word, element));
                (!row.bound.admits(found, wanted, element)).then_some((operands, values))
            });
            if let Some((operands, [found, wanted])) = difference {
                let call = format!("{} in {} of {operands:?}", row.expression, ty.name());
                writeln!(differences, "{call} is {found:?}, not {wanted:?}").unwrap();
            }
        }
        assert!(differences.is_empty(), "\n{differences}");
    }
}

impl Bound {
    fn admits(self, found: u64, wanted: u64, ty: Number) -> bool {
        let Number::Float(precision) = ty else {
            return found == wanted;
        };
        let (x, y) = (precision.value(found), precision.value(wanted));
        if x.is_nan() || y.is_nan() {
            return x.is_nan() && y.is_nan();
        }
        match self {
            Bound::Ulps(0) => found == wanted,
            Bound::Ulps(_) if x == 0.0 && y == 0.0 => found == wanted,
            Bound::Ulps(ulps) => {
                let rank = |word: u64| match word & precision.sign_bit() {
                    0 => i128::from(word),
                    sign => -i128::from(word ^ sign),
                };
                rank(found).abs_diff(rank(wanted)) <= u128::from(ulps + 1)
            }
            Bound::Loose(ulps) => {
                let epsilon = precision.value(precision.nearest(1.0) + 1) - 1.0;
                x == y || (x - y).abs() <= ulps as f64 * epsilon * x.abs().min(y.abs()).max(1.0)
            }
            Bound::Value => x == y,
        }
    }
}

impl Program {
    /// `held_as` gives the type in which the kernel holds the values of a case's type.
    fn new(table: &Table, held_as: fn(Number) -> Number) -> Program {
        let mut program = Program {
            source: format!(
                "{PREAMBLE}kernel void k(global uchar *in, global uchar *out) {{
                 size_t item = get_local_id(0);
                 switch (get_group_id(0)) {{\n"
            ),
            work_items: table.work_items,
            input: Vec::new(),
            output_size: 0,
            operands: HashMap::new(),
            arrays: Vec::new(),
        };
        for case in &table.cases {
            program.add(case, held_as);
        }
        program.source.push_str("}}");
        program
    }

    fn add(&mut self, Case { row, ty }: &Case, held_as: fn(Number) -> Number) {
        let held = ty.with(held_as(ty.element));
        let mut operands = Vec::new();
        let expression = OPERAND.replace_all(&row.expression, |letter: &regex::Captures| {
            let array = self.operand(letter[0].chars().next().unwrap(), *ty, held_as);
            operands.push(array);
            array.own_value_in("in")
        });
        let result = Array {
            kind: held.of_result(row.gives),
            start: self.output_size,
        };
        self.output_size += (result.kind.bytes() * self.work_items).next_multiple_of(ALIGNMENT);

        let (group, target) = (self.arrays.len(), result.own_value_in("out"));
        let line =
            format!("case {group}: {{ T kept; int# whole; {target} = {expression}; break; }}\n");
        self.source += &line.replace('T', &held.name()).replace('#', &ty.suffix());
        self.arrays.push((operands, result));
    }

    fn operand(&mut self, letter: char, ty: Kind, held_as: fn(Number) -> Number) -> Array {
        let kind = ty.of_operand(letter);
        let key = (letter, kind.name());
        *self.operands.entry(key).or_insert_with(|| {
            let array = Array {
                kind: kind.with(held_as(kind.element)),
                start: self.input.len(),
            };
            let mut sampler = Sampler::new([letter as u8, kind.length as u8]);
            for _ in 0..self.work_items * kind.length.next_power_of_two() {
                let word = match letter {
                    'x' | 'y' | 'z' | 'p' | 'q' => sampler.moderate(kind.element),
                    _ => sampler.any(kind.element),
                };
                let bytes = converted(word, kind.element, array.kind.element).to_le_bytes();
                self.input.extend(&bytes[..array.kind.element_bytes()]);
            }
            self.input
                .resize(self.input.len().next_multiple_of(ALIGNMENT), 0);
            array
        })
    }

    fn trial(&self) -> Trial {
        let work_items = self.work_items as u64;
        let trial = Trial::new(work_items * self.arrays.len() as u64, work_items);
        trial
            .buffer(self.input.clone())
            .buffer(vec![0; self.output_size])
    }

    fn execute(&self) -> Vec<u8> {
        let mut outcome = self.trial().run(&self.source);
        assert!(outcome.faults.is_empty(), "{:?}", outcome.faults);
        outcome.stored.remove(1)
    }
}

impl Array {
    fn own_value_in(self, buffer: &str) -> String {
        let (ty, start) = (self.kind.name(), self.start);
        format!("((global {ty} *)({buffer} + {start}))[item]")
    }

    /// The bytes of an element in the buffer. A scalar stands for every position.
    fn place(self, (item, position): (usize, usize)) -> Range<usize> {
        let size = self.kind.element_bytes();
        let at = self.start + item * self.kind.bytes() + position % self.kind.length * size;
        at..at + size
    }

    fn word(self, buffer: &[u8], place: (usize, usize)) -> u64 {
        from_bytes(&buffer[self.place(place)])
    }

    fn value(self, buffer: &[u8], place: (usize, usize)) -> f64 {
        value_of(self.word(buffer, place), self.kind.element)
    }
}

impl Kind {
    fn of_operand(self, letter: char) -> Kind {
        match letter {
            'a' | 'b' | 'c' | 'x' | 'y' | 'z' => self,
            's' | 't' | 'p' | 'q' => self.scalar(),
            'n' => self.with(INT),
            'k' => self.with(INT).scalar(),
            'm' => self.integers(true),
            'u' => self.integers(false),
            _ => panic!("{letter} is no operand"),
        }
    }

    fn of_result(self, gives: Gives) -> Kind {
        match (gives, self.element) {
            (Gives::Same, _) => self,
            (Gives::Element, _) => self.scalar(),
            (Gives::Int, _) => self.with(INT).scalar(),
            (Gives::Each(name), _) => self.with(type_named(name).unwrap()),
            (Gives::Unsigned, _) => self.integers(false),
            (Gives::Wider, Number::Integer(narrow)) => {
                let bits = 2 * narrow.bits;
                self.with(Number::Integer(Integer { bits, ..narrow }))
            }
            (Gives::Wider, Number::Float(_)) => panic!("only integers are widened"),
            (Gives::Relation, _) if self.length == 1 => self.with(INT),
            (Gives::Relation, _) => self.integers(true),
        }
    }

    fn with(self, element: Number) -> Kind {
        Kind { element, ..self }
    }

    fn scalar(self) -> Kind {
        Kind { length: 1, ..self }
    }

    fn integers(self, is_signed: bool) -> Kind {
        let bits = self.element.bits();
        self.with(Number::Integer(Integer { bits, is_signed }))
    }

    fn element_bytes(self) -> usize {
        self.element.bits() as usize / 8
    }

    fn bytes(self) -> usize {
        self.element_bytes() * self.length.next_power_of_two()
    }

    fn name(self) -> String {
        let (name, _) = TYPES.iter().find(|(_, ty)| *ty == self.element).unwrap();
        format!("{name}{}", self.suffix())
    }

    fn suffix(self) -> String {
        match self.length {
            1 => String::new(),
            length => length.to_string(),
        }
    }
}

fn value_of(word: u64, ty: Number) -> f64 {
    match ty {
        Number::Integer(integer) => integer.value(word) as f64,
        Number::Float(precision) => precision.value(word),
    }
}

fn word_of(value: f64, ty: Number) -> u64 {
    match ty {
        Number::Integer(integer) => integer.wrapped(integer.saturate(value as i128)),
        Number::Float(precision) => precision.nearest(value),
    }
}

fn converted(word: u64, from: Number, to: Number) -> u64 {
    if from == to {
        word
    } else {
        word_of(value_of(word, from), to)
    }
}
