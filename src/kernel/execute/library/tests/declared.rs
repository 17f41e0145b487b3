//! Every overload that clang's header declares is known.

use std::fmt::Write;
use std::process::Command;

use regex::Regex;

use crate::kernel::execute::lower;
use crate::kernel::execute::plan::Action;
use crate::kernel::execute::testing::Trial;
use crate::kernel::ir::Module;

const FAMILIES: &str = r"v(?:load|store)\w*|atom\w+|\w*barrier|\w*mem_fence|prefetch|async_\w+|wait_group_events|work_group_\w+|get_fence|(?:read|write|get)_image\w+";
/// Those of sub-groups and of extensions to images, and atomics on halves.
const LEFT_OUT: &str = r"sub_group|msaa|mip_levels|atomic_half";
/// The last word of a parameter that has no name.
const TYPES: &str = r"^(?:u?(?:char|short|int|long)|half|float|double)\d*$|_t$|^memory_|_flags$";
const FULL_HEADER: [&str; 3] = ["-cl-no-stdinc", "-Xclang", "-finclude-default-header"];

/// The header as the preprocessor leaves it.
fn header(clang: &str, language: &str) -> String {
    let mut command = Command::new(clang);
    command.args(["--target=spir64", "-E", "-P", "-xcl", language, "-"]);
    let output = command.args(FULL_HEADER).output().expect("clang runs");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A source with a function for each declaration, which passes its own parameters on.
fn callers(header: &str) -> String {
    let declaration = Regex::new(&format!(r"(?-u:\b({FAMILIES}))\s*\(([^()]*)\)\s*;")).unwrap();
    let (left_out, types) = (Regex::new(LEFT_OUT).unwrap(), Regex::new(TYPES).unwrap());
    let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    for (number, declared) in declaration.captures_iter(header).enumerate() {
        let (whole, [name, parameters]) = declared.extract();
        // Newer headers name no parameter, so only its number tells a level or a gradient.
        let is_of_mipmap = name.contains("_image") && parameters.split(',').count() > 3;
        if is_of_mipmap || left_out.is_match(whole) {
            continue;
        }
        let (mut taken, mut passed) = (Vec::new(), Vec::new());
        for (index, parameter) in parameters.split(',').map(str::trim).enumerate() {
            let last = parameter.rsplit([' ', '*']).next().unwrap();
            let name_length = if types.is_match(last) { 0 } else { last.len() };
            let ty = &parameter[..parameter.len() - name_length];
            taken.push(format!("{ty} p{index}"));
            passed.push(format!("p{index}"));
        }
        let (taken, passed) = (taken.join(", "), passed.join(", "));
        writeln!(source, "void f{number}({taken}) {{ {name}({passed}); }}").unwrap();
    }
    source
}

fn assert_all_are_known(clang: &'static str, language: &str, at_least: usize) {
    let source = callers(&header(clang, language));
    let mut trial = Trial::new(1, 1).flag(language);
    trial.flags.extend(FULL_HEADER.map(Into::into));
    trial.clang = Some(clang);
    let ir = trial.compile(&source);
    let module = Module::index(&ir);

    let mut obstacles = Vec::new();
    for function in 0..module.functions.len() {
        let plan = lower(&module, function);
        for step in plan.functions[0]
            .blocks
            .iter()
            .flat_map(|block| &block.steps)
        {
            if let Action::Halt(obstacle) = &step.action {
                obstacles.push((module.functions[function].name, obstacle.clone()));
            }
        }
    }
    assert_eq!(obstacles, []);
    let count = module.functions.len();
    assert!(count >= at_least, "only {count} functions were found");
}

#[test]
fn all_of_1_2_are_known() {
    assert_all_are_known("clang-14", "-cl-std=CL1.2", 1200);
}

#[test]
fn all_of_3_0_are_known() {
    assert_all_are_known("clang-22", "-cl-std=CL3.0", 1900);
}
