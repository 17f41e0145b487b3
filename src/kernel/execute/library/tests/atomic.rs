//! The atomics of 1.2 and of C11.

use std::fmt::Write;

use fastrand::Rng;

use super::{Comparison, floats_of, random_bytes};
use crate::kernel::event::Direction;
use crate::kernel::execute::incident::Fault;
use crate::kernel::execute::testing::{Trial, assert_faults_as_marked};
use crate::kernel::launch::Argument;

const ITEMS: usize = 8;
/// The bytes of `out` that each case has.
const ROOM: usize = 256;

/// Each work-item has a cell `p` of its own, with random values in it and in `x` and `y`. For half of
/// them `x` is what the cell holds. The result, the cell and `x` are stored.
const CASE: &str = "#define CASE(T, CELL, SPACE, result) { \\
        T x = ((global T *)in)[8 + i], y = ((global T *)in)[16 + i]; \\
        SPACE T *cell = (SPACE T *)(SPACE##_cells + i); \\
        *cell = ((global T *)in)[i]; \\
        if (i & 1) x = *cell; \\
        SPACE CELL *p = (SPACE CELL *)cell; \\
        ((global T *)out)[i] = result; \\
        ((global T *)out)[8 + i] = *cell; \\
        ((global T *)out)[16 + i] = x; \\
        out += 256; }
    kernel void k(global uchar *out, global uchar *in, global long *global_cells,
                  local long *local_cells) {
        size_t i = get_local_id(0);\n";

/// `cases` are the type of the values, that of the cell, and the call.
fn assert_cases_as_on_pocl(cases: &[(&str, String, String)], flags: &[&str]) {
    let mut source = String::from(CASE);
    for (ty, cell, call) in cases {
        for space in ["global", "local"] {
            writeln!(source, "CASE({ty}, {cell}, {space}, ({call}))").unwrap();
        }
    }
    source += "}";
    let mut comparison = Comparison::new(&source, flags);
    let local = Argument::Local { bytes: 64 };
    let trial = Trial::new(ITEMS as u64, ITEMS as u64)
        .buffer(vec![0; 2 * cases.len() * ROOM])
        .buffer(random_bytes(&mut Rng::with_seed(3), ROOM))
        .buffer(vec![0; 64])
        .argument(local);
    comparison.assert_same_bytes(&trial.launch, "atomics");
}

#[test]
fn those_of_1_2_are_as_on_pocl() {
    let mut calls = vec!["inc(p)".into(), "dec(p)".into(), "cmpxchg(p, x, y)".into()];
    let operations = "add sub xchg min max and or xor".split(' ');
    calls.extend(operations.map(|name| format!("{name}(p, x)")));
    let mut cases = vec![("float", "float".into(), "atomic_xchg(p, y)".into())];
    for (prefix, types) in [("atomic", "int uint"), ("atom", "int uint long ulong")] {
        for ty in types.split(' ') {
            let case = |call: &String| (ty, ty.to_owned(), format!("{prefix}_{call}"));
            cases.extend(calls.iter().map(case));
        }
    }
    assert_cases_as_on_pocl(&cases, &[]);
}

#[test]
fn those_of_c11_are_as_on_pocl() {
    let order = "memory_order_relaxed";
    let mut cases = Vec::new();
    for ty in ["int", "uint", "long", "ulong", "float", "double"] {
        let mut calls = vec![
            "atomic_init(p, y), 0".to_owned(),
            "atomic_load(p)".into(),
            format!("atomic_load_explicit(p, {order}, memory_scope_work_group)"),
            "atomic_store(p, y), 0".into(),
            format!("atomic_store_explicit(p, y, {order}), 0"),
            "atomic_exchange(p, y)".into(),
            format!("atomic_exchange_explicit(p, y, {order})"),
        ];
        for strength in ["strong", "weak"] {
            let name = format!("atomic_compare_exchange_{strength}");
            calls.push(format!("{name}(p, &x, y)"));
            calls.push(format!("{name}_explicit(p, &x, y, {order}, {order})"));
        }
        if !matches!(ty, "float" | "double") {
            for name in "add sub min max and or xor".split(' ') {
                calls.push(format!("atomic_fetch_{name}(p, y)"));
                calls.push(format!("atomic_fetch_{name}_explicit(p, y, {order})"));
            }
        }
        let case = |call| (ty, format!("atomic_{ty}"), call);
        cases.extend(calls.into_iter().map(case));
    }
    for call in [
        "*cell = i & 1, atomic_flag_test_and_set(p)".to_owned(),
        format!("*cell = i & 1, atomic_flag_test_and_set_explicit(p, {order})"),
        "atomic_flag_clear(p), 0".into(),
        format!("atomic_flag_clear_explicit(p, {order}), 0"),
    ] {
        cases.push(("int", "atomic_flag".into(), call));
    }
    assert_cases_as_on_pocl(&cases, &["-cl-std=CL3.0"]);
}

#[test]
fn no_update_is_lost_among_groups() {
    let source = "
        void add(volatile atomic_float *sum, float x) {
            float old = atomic_load(sum);
            while (!atomic_compare_exchange_weak(sum, &old, old + x)) {}
        }
        kernel void k(global atomic_int *out, global atomic_float *sums) {
            int i = get_global_id(0);
            atomic_fetch_add(out, i);
            atomic_fetch_min(out + 1, 5 - i);
            atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
            add(sums, 0.5f);
            atomic_fetch_sub(sums + 1, 0.25f);
            atomic_fetch_max(sums + 2, (float)i);
        }";
    let trial = Trial::new(64, 8).ints(&[0; 2]).ints(&[0; 3]);
    let mut trial = trial.flag("-cl-std=CL2.0");
    trial.clang = Some("clang-22");
    let outcome = trial.run(source);
    assert!(outcome.faults.is_empty(), "{:?}", outcome.faults);
    assert_eq!(outcome.ints(0), [63 * 32, -58]);
    assert_eq!(floats_of(&outcome.stored[1]), [32.0, -16.0, 63.0]);
}

#[test]
fn an_atomic_is_checked_as_any_access() {
    assert_faults_as_marked(
        Trial::new(4, 4).ints(&[0; 8]).flag("-cl-std=CL2.0"),
        "kernel void k(global int *eight) {
            local int counted, exchanged;
            int i = get_local_id(0), unset, expected = 0;
            atomic_inc(eight + 7);
            atomic_inc(eight + 8); // OutsideObject
            atom_inc((global long *)(eight + 2));
            atom_inc((global long *)(eight + 5)); // Misaligned
            atomic_store((global atomic_int *)eight, i);
            atomic_init((global atomic_int *)eight + 1, i); // Race
            if (atomic_inc(&counted) == 9) return; // UnsetValue
            atomic_xchg(&exchanged, 1);
            if (atomic_inc(&exchanged) == 9) return;
            atomic_cmpxchg(&exchanged, unset, 1); // UnsetValue
            atomic_add(eight + 4, unset); // UnsetValue
            atomic_compare_exchange_strong((global atomic_int *)eight, &expected, 1);
            atomic_compare_exchange_strong((global atomic_int *)eight, &expected + 1, 1); // OutsideObject
        }",
    );
}

#[test]
fn an_atomic_load_outside_its_buffer_is_a_read() {
    let source = "kernel void k(global atomic_int *one) {
        atomic_load(one + 1);
        atomic_store(one + 1, 0);
    }";
    let outcome = Trial::new(1, 1)
        .ints(&[0])
        .flag("-cl-std=CL2.0")
        .run(source);
    let direction_of = |(_, fault): &(u32, Fault)| match fault {
        Fault::OutsideObject { touch, .. } => touch.direction,
        other => panic!("{other:?}"),
    };
    let directions: Vec<_> = outcome.faults.iter().map(direction_of).collect();
    assert_eq!(directions, [Direction::Read, Direction::Write]);
}
