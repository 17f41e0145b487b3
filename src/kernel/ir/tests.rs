//! Reads what the oldest and the newest clang print.

use std::path::Path;

use super::*;
use crate::kernel::clang::{Clang, Compilation, DeviceOptions, Input};

/// The IR from each.
fn compiled(source: &str) -> [String; 2] {
    [Some(Path::new("clang-14")), None].map(|program| {
        let input = Input {
            file: Path::new("k.cl"),
            text: Some(source),
            flags: &[],
        };
        let clang = Clang::find(program).unwrap();
        match clang.compile(input, &DeviceOptions::default()).unwrap() {
            Compilation::Ir(ir) => ir,
            Compilation::Errors(errors) => panic!("{errors}"),
        }
    })
}

#[test]
fn padding_is_what_the_source_leaves_out() {
    let source = "
        typedef struct { char c; int i __attribute__((aligned(16))); char text[12]; } Aligned;
        union number { long wide; struct { char low; int high; } parts; short small[3]; };
        struct nested { struct { char c; short s; } rows[2][2]; float3 v; };
        struct __attribute__((packed)) packed { char c; int i; };
        __constant Aligned aligned[1] = {};
        __constant union number number = {};
        __constant struct nested nested = {};
        __constant struct packed packed = {};
        __kernel void k() {
            Aligned a[2]; union number b; struct nested c; struct packed d; float3 e[2];
        }";
    for ir in compiled(source) {
        let module = Module::index(&ir);
        let body = module.parse_body(&module.functions[module.kernels()[0]]);
        let mut found = Vec::new();
        for instruction in body.unwrap().instructions() {
            if let Operation::Alloca { ty, .. } = &instruction.operation {
                found.push(format!("{:?}", module.padding(ty)));
            }
        }
        let expected = [
            "[1..16, 33..48]",
            "[1..4, 6..8]",
            "[1..2, 5..6, 9..10, 13..14, 28..32]",
            "[]",
            "[12..16, 28..32]",
        ];
        assert_eq!(found, expected);
    }
}

#[test]
fn every_form_of_constant_is_understood() {
    let source = "
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        typedef struct { int a; char b; } Pair;
        __constant float table[4] = {1, -0.1f, INFINITY, 1e-40f};
        __constant float *__constant inner = &table[2];
        __constant long address = (long)&table[1];
        __constant half2 halves = (half2)(1, 2);
        __constant int4 same = (int4)(7);
        __constant Pair sparse[100] = {{1, 2}};
        __constant char text[] = \"a\\\"\\n\";
        __kernel void k(__global long *out, __global int2 *pairs) {
            out[0] = (long)table >> 2;
            out[1] = (float)(long)table * 2 < 3.0f;
            out[2] = (long)table / 3 + (ulong)table / 5 + (ulong)table % 7;
            out[3] = (double)(float)(ulong)table - 1;
            pairs[0] = (int2)((int)(long)table, 1).yx;
        }";
    for ir in compiled(source) {
        let module = Module::index(&ir);
        for index in 0..module.globals.len() {
            let global = module.global(index).unwrap();
            let initialiser = module.parse_initialiser(&global);
            let is_known = !matches!(initialiser, None | Some(Operand::Unknown));
            assert!(is_known, "{}", global.name);
        }
        for function in &module.functions {
            assert_eq!(module.parse_body_strictly(function).err(), None);
        }
    }
}

#[test]
fn an_unknown_instruction_refuses_its_function_only_for_the_analysis() {
    let source = r#"
        __kernel void k(__global int *out) {
            __asm__ volatile("" ::: "memory");
            __asm__("mov.u32 %0, %%laneid;" : "=r"(out[0]));
            out[1] = __sync_fetch_and_nand(out, 1);
        }"#;
    for ir in compiled(source) {
        let module = Module::index(&ir);
        let kernel = &module.functions[module.kernels()[0]];
        assert!(module.parse_body_strictly(kernel).is_err());
        let mut unread = Vec::new();
        for instruction in module.parse_body(kernel).unwrap().instructions() {
            if let Operation::Calculation(calculation) = &instruction.operation
                && let Formula::Unread(line) = &calculation.formula
            {
                unread.push(line.clone());
            }
        }
        assert_eq!(unread.len(), 2, "{unread:?}");
        assert!(unread[0].contains("laneid") && unread[1].contains("nand"));
    }
}

#[test]
fn atomic_instructions_and_aliases_are_executed() {
    use crate::kernel::execute::testing::Trial;

    let source = r#"
        int twice(int x) { return 2 * x; }
        int doubled(int x) __attribute__((alias("twice")));
        __kernel void k(__global int *io) {
            __sync_fetch_and_add(&io[0], doubled(1));
            __sync_fetch_and_min(&io[1], -(int)get_local_id(0));
            __sync_synchronize();
            __sync_fetch_and_add(&io[3], __sync_bool_compare_and_swap(&io[2], 7, 9));
            __sync_fetch_and_add(&io[4], __sync_val_compare_and_swap(&io[2], 0, 1));
        }"#;
    for clang in [Some("clang-14"), None] {
        let mut trial = Trial::new(4, 4).ints(&[0, 0, 7, 0, 0]);
        trial.clang = clang;
        let outcome = trial.run(source);
        assert_eq!(outcome.kinds(), [""; 0]);
        assert_eq!(outcome.ints(0), [8, -3, 9, 1, 36]);
    }
}
