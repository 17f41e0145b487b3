//! Barriers, asynchronous copies, work-group functions, generic pointers and work-item functions.

use std::fmt::Write;

use fastrand::Rng;

use super::{Comparison, Program, random_bytes};
use crate::kernel::execute::incident::{Fault, Obstacle};
use crate::kernel::execute::testing::{Trial, assert_faults_as_marked};
use crate::kernel::launch::{Argument, Grid};

const LANGUAGE_2_0: &str = "-cl-std=CL2.0";

#[test]
fn work_items_are_where_pocl_has_them() {
    let source = "kernel void k(global ulong *out) {
        out += get_global_linear_id() * 32;
        for (uint d = 0; d < 3; d++) {
            *out++ = get_global_id(d); *out++ = get_local_id(d); *out++ = get_group_id(d);
            *out++ = get_global_size(d); *out++ = get_local_size(d); *out++ = get_num_groups(d);
            *out++ = get_global_offset(d); *out++ = get_enqueued_local_size(d);
        }
        *out++ = get_work_dim();
        *out++ = get_local_linear_id();
        *out++ = get_global_id(get_local_id(0));
    }";
    let mut trial = Trial::new(1, 1).buffer(vec![0; 4 * 6 * 4 * 256]);
    trial.launch.grid = Grid {
        dimensions: 3,
        offset: [5, 6, 7],
        global: [4, 6, 4],
        local: [2, 3, 2],
    };
    Comparison::new(source, &["-cl-std=CL3.0"]).assert_same_bytes(&trial.launch, "ids");
}

#[test]
fn copies_of_every_type_are_as_on_pocl() {
    let mut source = String::from(
        "#define COPY(T) { \\
            local T *near = (local T *)room; \\
            global T *from = (global T *)in + get_group_id(0), *to = (global T *)out; \\
            prefetch(from, 4); \\
            event_t e[2]; \\
            e[0] = async_work_group_copy(near, from, 3, 0); \\
            e[1] = async_work_group_strided_copy(near + 3, from, 2, 3, 0); \\
            wait_group_events(2, e); \\
            e[0] = async_work_group_copy(to, near + 1, 2, 0); \\
            async_work_group_strided_copy(to + 2, near + 2, 3, 2, e[0]); \\
            wait_group_events(1, e); \\
            barrier(CLK_LOCAL_MEM_FENCE); \\
            out += 2048; }
        kernel void k(global uchar *out, global uchar *in, local double16 *room) {
            out += get_group_id(0) * 1024;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            read_mem_fence(CLK_LOCAL_MEM_FENCE);
            write_mem_fence(CLK_LOCAL_MEM_FENCE);\n",
    );
    for ty in "char uchar short ushort int uint long ulong float double".split(' ') {
        for length in ["", "2", "3", "4", "8", "16"] {
            writeln!(source, "COPY({ty}{length})").unwrap();
        }
    }
    source += "}";
    let trial = Trial::new(4, 2)
        .buffer(vec![0; 60 * 2048])
        .buffer(random_bytes(&mut Rng::with_seed(4), 1024))
        .argument(Argument::Local { bytes: 1024 });
    Comparison::new(&source, &[]).assert_same_bytes(&trial.launch, "copies");
}

#[test]
fn a_barrier_orders_only_what_its_flags_name() {
    assert_faults_as_marked(
        Trial::new(4, 4).ints(&[0; 8]).flag(LANGUAGE_2_0),
        "kernel void k(global int *far) {
            local int near[8];
            int i = get_local_id(0), j = 3 - i, sum = 0;
            near[i] = far[i] = i;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += near[j];
            sum += far[j]; // Race
            near[4 + i] = far[4 + i] = i;
            mem_fence(CLK_LOCAL_MEM_FENCE);
            work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group);
            sum += near[4 + j]; // Race
            sum += far[4 + j];
            barrier(i < 4 ? CLK_LOCAL_MEM_FENCE : 0);
            barrier(i < 3 ? CLK_LOCAL_MEM_FENCE : 0); // Disagreement
            if (i < 4) work_group_barrier(0);
            if (i < 3) work_group_barrier(0); // Divergence
        }",
    );
}

#[test]
fn a_copy_needs_room_a_wait_and_the_whole_group() {
    assert_faults_as_marked(
        Trial::new(4, 4).ints(&[0; 8]).ints(&[0; 4]),
        "kernel void k(global int *eight, global int *out) {
            local int a[4], b[4], c[4], d[4], f[4];
            local struct { int first[4], second[4], third[4]; } s;
            int i = get_local_id(0);
            event_t e = async_work_group_copy(a, eight + 4, 4, 0), unset;
            event_t other = async_work_group_copy(b, eight, 4, 0);
            wait_group_events(1, &e);
            out[i] = a[i];
            out[i] = b[i]; // Race
            wait_group_events(2, &other); // OutsideObject
            e = async_work_group_strided_copy(c, eight + 1, 4, 2, 0);
            async_work_group_strided_copy(d, eight + 2, 4, 2, e); // OutsideObject
            async_work_group_copy(s.second, eight, 5, e); // OutsidePart
            async_work_group_copy(f, eight + 99, 0, e);
            async_work_group_copy(f, eight, -1, e); // OutsideObject
            wait_group_events(1, &e);
            wait_group_events(1, &unset); // UnsetValue
            barrier(CLK_LOCAL_MEM_FENCE);
            e = async_work_group_copy(a, eight + i / 4, 1, 0);
            async_work_group_copy(b, eight + i / 3, 1, e); // Disagreement
            if (i == 0) async_work_group_copy(c, eight, 1, e); // Divergence
            if (i == 0) wait_group_events(1, &e); // Divergence
        }",
    );
}

/// Each function is compared in the kernel with a loop over the group's inputs.
#[test]
fn work_group_functions_are_what_a_loop_gives() {
    let mut source = String::from(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #define SUM(a, b) (a + b)
        #define PRODUCT(a, b) (a * b)
        #define AND(a, b) (a & b)
        #define OR(a, b) (a | b)
        #define XOR(a, b) (a ^ b)
        #define BOTH(a, b) (a && b)
        #define EITHER(a, b) (a || b)
        #define ONE(a, b) (!a != !b)
        #define LESSER(a, b) (a < b ? a : b)
        #define GREATER(a, b) (a > b ? a : b)
        #define FOLD(T, name, f, identity) { \\
            T x = in[i], before = identity, all = identity; \\
            for (int j = 0; j < 12; j++) { if (j == i) before = all; all = f(all, (T)in[j]); } \\
            *out++ = work_group_reduce_##name(x) == all; \\
            *out++ = work_group_scan_exclusive_##name(x) == before; \\
            *out++ = work_group_scan_inclusive_##name(x) == (T)f(before, x); }
        // Clang does not declare those of cl_khr_work_group_uniform_arithmetic.
        #define EXTRA(T, name, f, identity) { \\
            T __attribute__((overloadable)) work_group_reduce_##name(T); \\
            T __attribute__((overloadable)) work_group_scan_exclusive_##name(T); \\
            T __attribute__((overloadable)) work_group_scan_inclusive_##name(T); \\
            FOLD(T, name, f, identity) }
        kernel void k(global uchar *out, global char *in) {
            int i = get_local_linear_id();
            out += i * 160;
            *out++ = work_group_all(i + 1) && !work_group_all(i);
            *out++ = work_group_any(i == 7) && !work_group_any(i == 12);
            *out++ = work_group_broadcast((long)in[i], 1) == in[1];
            *out++ = work_group_broadcast((float)in[i], 1, 2) == in[5];
            *out++ = work_group_broadcast((int)in[i], 0, 1, 1) == in[8];
            EXTRA(int, logical_and, BOTH, 1) EXTRA(int, logical_or, EITHER, 0)
            EXTRA(int, logical_xor, ONE, 0) EXTRA(double, mul, PRODUCT, 1)\n",
    );
    for (ty, least, greatest) in [
        ("int", "INT_MIN", "INT_MAX"),
        ("uint", "0", "UINT_MAX"),
        ("long", "LONG_MIN", "LONG_MAX"),
        ("ulong", "0", "ULONG_MAX"),
        ("half", "-INFINITY", "INFINITY"),
        ("float", "-INFINITY", "INFINITY"),
        ("double", "-INFINITY", "INFINITY"),
    ] {
        let extremes =
            format!("FOLD({ty}, min, LESSER, {greatest}) FOLD({ty}, max, GREATER, {least})");
        writeln!(source, "FOLD({ty}, add, SUM, 0) {extremes}").unwrap();
        if greatest != "INFINITY" {
            let bitwise = format!("EXTRA({ty}, and, AND, -1) EXTRA({ty}, or, OR, 0)");
            writeln!(
                source,
                "{bitwise} EXTRA({ty}, xor, XOR, 0) EXTRA({ty}, mul, PRODUCT, 1)"
            )
            .unwrap();
        }
    }
    source += "}";
    let mut values = random_bytes(&mut Rng::with_seed(5), 12);
    values[6] = 0;
    let mut trial = Trial::new(1, 1).buffer(vec![0; 12 * 160]).buffer(values);
    trial.clang = Some("clang-22");
    trial.launch.grid = Grid {
        dimensions: 3,
        offset: [0; 3],
        global: [2, 3, 2],
        local: [2, 3, 2],
    };
    let trial = trial.flag(LANGUAGE_2_0);
    let program = Program {
        ir: trial.compile(&source),
    };
    let checks = 5 + 3 * (4 + 7 * 3 + 4 * 4);
    for passed in program.run(&trial.launch)[0].chunks(160) {
        assert_eq!(passed.iter().position(|check| *check != 1), Some(checks));
    }
}

#[test]
fn unset_values_pass_through_work_group_functions() {
    assert_faults_as_marked(
        Trial::new(4, 4).ints(&[0; 4]).flag(LANGUAGE_2_0),
        "kernel void k(global int *out) {
            int i = get_local_id(0), last_unset;
            if (i < 3) last_unset = i;
            out[i] = work_group_scan_exclusive_add(last_unset);
            out[i] = work_group_scan_inclusive_add(last_unset); // UnsetValue
            out[i] = work_group_reduce_max(last_unset); // UnsetValue
            out[i] = work_group_broadcast(last_unset, 2);
            out[i] = work_group_broadcast(last_unset, 3); // UnsetValue
            out[i] = work_group_any(last_unset) + work_group_all(last_unset);
            out[i] = work_group_any(last_unset > 5); // UnsetValue
            work_group_broadcast(i, 1 << 30);
            work_group_broadcast(i, i); // Disagreement
            if (i) work_group_reduce_add(i); // Divergence
            if (i) work_group_broadcast(i, 0); // Divergence
        }",
    );
}

#[test]
fn a_generic_pointer_knows_its_space() {
    let source = "
        global int everywhere;
        int space(int *p) {
            return (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p)
                + 8 * (!to_global(p) + !to_local(p) + !to_private(p)) + 100 * get_fence(p);
        }
        kernel void k(global int *out, local int *given) {
            local int declared;
            int own, i = get_local_id(0);
            int *pointers[] = {out + 1, &everywhere, given, &declared, &own, 0};
            out[i] = space(pointers[i]);
        }";
    let trial = Trial::new(6, 6).ints(&[0; 6]).flag(LANGUAGE_2_0);
    let outcome = trial.argument(Argument::Local { bytes: 4 }).run(source);
    assert!(outcome.faults.is_empty(), "{:?}", outcome.faults);
    assert_eq!(outcome.ints(0), [217, 217, 118, 118, 20, 31]);
}

#[test]
fn printf_and_prefetch_touch_nothing() {
    assert_faults_as_marked(
        Trial::new(2, 2).ints(&[0; 2]),
        r#"kernel void k(global int *out) {
            int unset;
            prefetch(out, 1000);
            out[get_local_id(0) + printf("%s %d %v4hlf\n", "text", unset, (float4)(1))] = 1;
            printf("%s", (constant char *)8);
        }"#,
    );
}

#[test]
fn a_sub_group_function_stops_the_group() {
    let source = "kernel void k(global int *out) { *out = sub_group_reduce_add(1); }";
    let outcome = Trial::new(1, 1).ints(&[0]).flag(LANGUAGE_2_0).run(source);
    let [(_, Fault::Halted(Obstacle::UnknownBuiltin(name)))] = &outcome.faults[..] else {
        panic!("{:?}", outcome.faults);
    };
    assert_eq!(name, "sub_group_reduce_add");
}

#[test]
fn a_copy_of_vectors_of_three_may_leave_their_padding_unset() {
    assert_faults_as_marked(
        Trial::new(2, 2).unset_buffer(64),
        "kernel void k(global float3 *out) {
            local float3 whole[2], partial[2];
            int i = get_local_id(0);
            whole[i].x = whole[i].y = whole[i].z = partial[i].x = partial[i].y = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            event_t copied = async_work_group_copy(out, whole, 2, 0);
            async_work_group_copy(out + 2, partial, 2, copied); // UnsetValue
            wait_group_events(1, &copied);
        }",
    );
}
