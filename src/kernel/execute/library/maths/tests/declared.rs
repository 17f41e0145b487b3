//! Calls every overload that clang's header declares.

use std::collections::BTreeSet;
use std::fmt::Write;

use regex::Regex;

use super::PREAMBLE;
use super::samples::Sampler;
use crate::kernel::execute::lower;
use crate::kernel::execute::plan::Action;
use crate::kernel::execute::testing::Trial;
use crate::kernel::ir::Module;

/// Parts of the names of the functions that do more than compute.
const NOT_COMPUTING: &str = "^(get_|atom|async_|vload|vstore|prefetch|printf|clock_|intel_)\
    |group|image|barrier|fence|event|ndrange|enqueue|reserve_id";
/// Clang declares these only if it is told to.
const EXTENSIONS: [&str; 4] = [
    "-Dcl_arm_integer_dot_product_int8",
    "-Dcl_arm_integer_dot_product_accumulate_int8",
    "-Dcl_arm_integer_dot_product_accumulate_int16",
    "-Dcl_arm_integer_dot_product_accumulate_saturate_int8",
];
const HEADER: &str = "#include <opencl-c.h>\n";

fn trial(language: &str) -> Trial {
    let trial = Trial::new(1, 1).flag(language);
    EXTENSIONS.into_iter().fold(trial, Trial::flag)
}

/// A statement for each overload, which takes its operands from `p` and stores its result there.
fn calls(language: &str) -> BTreeSet<String> {
    let header = trial(language).flag("-E").compile(HEADER);
    let header = Regex::new(r"__attribute__\(\(\w+\)\)")
        .unwrap()
        .replace_all(&header, "");
    let declaration = Regex::new(r"(?m)^(\w+) +(\w+)\(([^()]*)\);").unwrap();
    let not_computing = Regex::new(NOT_COMPUTING).unwrap();
    let argument = |parameter: &str| match parameter.split_once('*') {
        Some((pointee, _)) => format!("({pointee} *)address"),
        None => {
            let ty = parameter.split_whitespace().find(|word| *word != "const");
            format!("*(global {} *)p", ty.unwrap())
        }
    };
    let mut calls = BTreeSet::new();
    for found in declaration.captures_iter(&header) {
        let (_, [returns, name, parameters]) = found.extract();
        if !not_computing.is_match(name) {
            let arguments: Vec<String> = parameters.split(',').map(argument).collect();
            calls.insert(format!(
                "*(global {returns} *)p = {name}({});",
                arguments.join(", ")
            ));
        }
    }
    calls
}

/// Also gives each formula words that no operand of its type would have.
fn assert_known(language: &str, calls: &BTreeSet<String>) {
    let mut source =
        format!("{HEADER}{PREAMBLE}kernel void k(global uchar *p, ulong address) {{\n");
    for call in calls {
        writeln!(source, "{call}").unwrap();
    }
    let ir = trial(language).compile(&(source + "}"));
    let module = Module::index(&ir);
    let plan = lower(&module, module.kernels()[0]);

    let mut sampler = Sampler::new([0, 0]);
    let mut garbage = vec![vec![0; 33], vec![u64::MAX; 33], vec![1 << 63; 33]];
    garbage.resize_with(8, || (0..33).map(|_| sampler.word()).collect());
    let mut stores = 0;
    for step in plan.functions[0]
        .blocks
        .iter()
        .flat_map(|block| &block.steps)
    {
        match &step.action {
            Action::Halt(obstacle) => panic!("{obstacle:?}"),
            Action::Store(_) => stores += 1,
            Action::Compute(computation) => {
                for words in &garbage {
                    computation.of(&words[..step.inputs.len()]);
                }
            }
            _ => {}
        }
    }
    assert!(stores >= calls.len());
}

#[test]
fn no_overload_that_only_computes_is_unknown() {
    let (old, new) = ("-cl-std=CL1.2", "-cl-std=CL2.0");
    let of_1_2 = calls(old);
    assert!(of_1_2.len() > 9000, "only {} were read", of_1_2.len());
    assert_known(old, &of_1_2);

    let added = &calls(new) - &of_1_2;
    assert!(added.iter().any(|call| call.contains("ctz(")));
    assert_known(new, &added);
}
