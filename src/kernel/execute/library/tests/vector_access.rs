//! `vloadN`, `vstoreN` and their forms for halves.

use std::fmt::Write;

use fastrand::Rng;
use half::f16;

use super::{Comparison, bytes_of_floats, random_bytes};
use crate::kernel::execute::testing::{Trial, assert_faults_as_marked};

const LENGTHS: [&str; 5] = ["2", "3", "4", "8", "16"];
const MODES: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

#[test]
fn vectors_of_every_type_move_as_on_pocl() {
    let mut source = String::from(
        "#define MOVE(N, T, from) vstore##N(vload##N(i, (from)), i + 1, (global T *)out + 1); out += 1024;
        kernel void k(global uchar *out, global uchar *in, constant uchar *table) {
            size_t i = get_local_id(0);
            local int shared[64];
            int own[64];
            for (int j = 0; j < 64; j++) own[j] = j * j;\n",
    );
    for n in LENGTHS {
        for ty in "char uchar short ushort int uint long ulong float double".split(' ') {
            writeln!(source, "MOVE({n}, {ty}, (global {ty} *)in + 3)").unwrap();
        }
        writeln!(
            source,
            "vstore{n}(vload{n}(i, (constant int *)table), i, shared);
            vstore{n}(vload{n}(i, shared), i, own + 1);
            barrier(CLK_LOCAL_MEM_FENCE);
            MOVE({n}, int, own)"
        )
        .unwrap();
    }
    source += "}";
    let mut rng = Rng::with_seed(1);
    let trial = Trial::new(3, 3).buffer(vec![0; 55 * 1024]);
    let trial = trial.buffer(random_bytes(&mut rng, 1024));
    let trial = trial.buffer(random_bytes(&mut rng, 1024));
    Comparison::new(&source, &[]).assert_same_bytes(&trial.launch, "vectors");
}

/// Halves, the points halfway between them, and what lies just off both.
fn values_near_halves(rng: &mut Rng, count: usize) -> Vec<f32> {
    let mut values = vec![0.0, 1e-30, 65504.0, 65519.0, 65520.0, 1e30, f32::INFINITY];
    values.extend(values.clone().into_iter().map(|value| -value));
    while values.len() < count {
        let bits = rng.u16(1..0x7bff) | rng.u16(0..2) << 15;
        let pair = [bits, bits + rng.u16(0..2)].map(|bits| f16::from_bits(bits).to_f32());
        let point = (pair[0] + pair[1]) / 2.0;
        values.push(f32::from_bits(point.to_bits() + rng.u32(0..3) - 1));
    }
    values
}

#[test]
fn halves_are_loaded_and_rounded_as_on_pocl() {
    const ITEMS: usize = 32;
    let mut source = String::from(
        "kernel void k(global half *stored, global float *loaded, global half *halves,
                       global float *floats) {
            size_t i = get_local_id(0);
            loaded[i] = vload_half(i, halves);\n",
    );
    for mode in MODES {
        for ty in ["float", "double"] {
            let store = format!("vstore_half{mode}(({ty})floats[i], i, stored);");
            writeln!(source, "{store} stored += 512;").unwrap();
        }
    }
    for (n, aligned) in LENGTHS.into_iter().flat_map(|n| [(n, ""), (n, "a")]) {
        let load = format!("vload{aligned}_half{n}(i, halves)");
        writeln!(source, "loaded += 512; vstore{n}({load}, i, loaded);").unwrap();
        for mode in MODES {
            for ty in ["float", "double"] {
                let value = format!("convert_{ty}{n}(vload{n}(i, floats))");
                let store = format!("vstore{aligned}_half{n}{mode}({value}, i, stored);");
                writeln!(source, "{store} stored += 512;").unwrap();
            }
        }
    }
    source += "}";
    let mut rng = Rng::with_seed(2);
    let numbers = (0..16 * ITEMS).map(|_| rng.u16(..=0x7c00) | rng.u16(0..2) << 15);
    let halves = numbers.flat_map(u16::to_le_bytes).collect();
    let trial = Trial::new(ITEMS as u64, ITEMS as u64)
        .buffer(vec![0; 110 * 1024])
        .buffer(vec![0; 11 * 2048])
        .buffer(halves)
        .buffer(bytes_of_floats(values_near_halves(&mut rng, 16 * ITEMS)));
    Comparison::new(&source, &[]).assert_same_bytes(&trial.launch, "halves");
}

#[test]
fn a_double_is_rounded_once_and_halves_move_as_they_are() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global half *out) {
            vstore_half(1 + 0x1p-11 + 0x1p-50, 0, out);
            vstore_half_rtp(1 + 0x1p-50, 1, out);
            vstore2(vload2(0, out).yx, 1, out);
            vstore_half(NAN, 4, out);
            out[5] = vload_half(4, out) != vload_half(4, out);
            out[4] = 0;
        }";
    let outcome = Trial::new(1, 1).ints(&[0; 3]).run(source);
    assert_eq!(outcome.ints(0), [0x3c01_3c01, 0x3c01_3c01, 0x3c00_0000]);
}

#[test]
fn a_vector_touches_its_own_elements_and_needs_their_alignment() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0; 6]).ints(&[0; 4]),
        "kernel void k(global float *six, global half *eight) {
            float3 v = vload3(1, six);
            v = vload3(1, six + 1); // OutsideObject
            vstore3(v, 1, six);
            vstore4(v.xyzz, 1, six); // OutsideObject
            vstore2(v.xy, -1, six); // OutsideObject
            v.xy = vload2(0, six + 1);
            v.xy = vload2(0, (global float *)(eight + 1)); // Misaligned
            v = vload_half3(1, eight + 2);
            v = vload_half3(2, eight); // OutsideObject
            v = vloada_half3(1, eight);
            v = vloada_half3(0, eight + 2); // Misaligned
            vstorea_half2(v.xy, 0, eight + 2);
            vstorea_half2(v.xy, 0, eight + 1); // Misaligned
            float some[4];
            vstore3(v, 0, some);
            vstore_half3(vload4(0, some).xyz, 0, eight);
            vstore_half4(vload4(0, some), 0, eight); // UnsetValue
        }",
    );
}
