//! What PoCL cannot vouch for: the specification's edge cases, halves, extensions and intrinsics.

use std::fmt::Write;

use super::PREAMBLE;
use crate::kernel::execute::testing::Trial;

/// `f`, `d`, `h`, `i` and `u` give their arguments a type, and hide them from clang's folding.
const HELPERS: &str = "
    #include <opencl-c.h>
    float f(float x) { return x; }
    double d(double x) { return x; }
    half h(float x) { return x; }
    int i(int x) { return x; }
    uint u(uint x) { return x; }
    bool is(double x, double y) { return x != x ? y != y : as_long(x) == as_long(y); }
    #define INF INFINITY
    #define EQUAL(x, y) all((x) == (y))
";

/// The claims are parted by semicolons.
fn assert_all(trial: Trial, claims: &str) {
    let claims: Vec<&str> = claims.split(';').map(str::trim).collect();
    let mut source = format!("{PREAMBLE}{HELPERS}kernel void k(global int *holds) {{\n");
    source += "float kept; half kept_half; int whole;\n";
    for (index, claim) in claims.iter().enumerate() {
        writeln!(source, "holds[{index}] = {claim};").unwrap();
    }
    let outcome = trial.ints(&vec![0; claims.len()]).run(&(source + "}"));
    assert!(outcome.faults.is_empty(), "{:?}", outcome.faults);
    let verdicts = claims.iter().zip(outcome.ints(0));
    let untrue: Vec<_> = verdicts.filter(|(_, holds)| *holds != 1).collect();
    assert!(untrue.is_empty(), "{untrue:#?}");
}

fn in_language_2() -> Trial {
    Trial::new(1, 1).flag("-cl-std=CL2.0")
}

#[test]
fn edge_cases_are_as_specified() {
    let claims = "
        is(acospi(1.f), 0); is(asinpi(-0.f), -0.); is(atanpi(-INF), -.5); is(acosh(-1e5), NAN);
        is(atan2pi(-0., -0.), -1); is(atan2pi(d(INF), d(-INF)), .75); is(atan2pi(-1.f, INF), -0.);
        is(cospi(-1.5), 0); is(cospi(1e300), 1); is(cospi(3.), -1); is(cospi(INF), NAN);
        is(sinpi(3.), 0); is(sinpi(-3.), -0.); is(sinpi(-0.), -0.); is(sinpi(1.5), -1);
        is(tanpi(1.), -0.); is(tanpi(-1.), 0); is(tanpi(-2.), -0.);
        is(tanpi(2.5), INF); is(tanpi(1.5), -INF); is(tanpi(-.5), -INF);
        is(exp10(-INF), 0); is(exp10(3.), 1000); is(fdim(1.f, NAN), NAN); is(fdim(INF, INF), 0);
        is(pown(NAN, 0), 1); is(pown(-0.f, -3), -INF); is(pown(-0.f, 2), 0);
        is(powr(2.f, -0.f), 1); is(powr(-0.f, -1.f), INF); is(powr(-0.f, 1.f), 0);
        is(powr(-1.f, 2.f), NAN); is(powr(0.f, 0.f), NAN); is(powr(INF, 0.f), NAN);
        is(powr(1.f, INF), NAN); is(powr(1.f, NAN), NAN);
        is(rootn(-0.f, -3), -INF); is(rootn(-0.f, -2), INF); is(rootn(-0.f, 3), -0.);
        is(rootn(-1.f, 2), NAN); is(rootn(1.f, 0), NAN); is(rootn(-0x1p999, 3), -0x1p333);
        is(nextafter(-0.f, 1.f), 0x1p-149); is(nextafter(INF, 0.f), FLT_MAX);
        is(rint(-.5f), -0.); is(round(-.25f), -0.); is(round(2.5f), 3); is(sign(NAN), 0);
        is(fract(-0x1p-99f, &kept), 0x1.fffffep-1) && kept == -1;
        is(fract(-INF, &kept), -0.) && kept == -INF; is(fract(-0.f, &kept), -0.) && is(kept, -0.);
        is(frexp(INF, &whole), INF) && whole == 0; is(modf(-INF, &kept), -0.);
        is(lgamma_r(-2.f, &whole), INF) && whole == 0; (lgamma_r(-.5f, &whole), whole == -1);
        is(remquo(INF, 1.f, &whole), NAN) && whole == 0;
        is(remquo(-299.f, 2.f, &whole), 1) && whole == -22;
        ilogb(0.f) == FP_ILOGB0; ilogb(NAN) == FP_ILOGBNAN; is(logb(-INF), INF);
        is(length((double2)(0x3p1000, 0x4p1000)), 0x5p1000);
        is(length((double2)(0x3p-1000, 0x4p-1000)), 0x5p-1000);
        EQUAL(normalize((float3)(-INF, 5, 0)), (float3)(-1, 0, 0)); is(normalize(-0.f), -0.);
        is(normalize((double4)DBL_MAX).x, .5); is(normalize((float2)(INF, NAN)).x, NAN);
        is(fma(0x1.000002p0f, 0x1.000002p0f, -0x1.000004p0f), 0x1p-46);
        ctz(0) == 32; ctz((char)0) == 8; ctz(1ul << 40) == 40;
        EQUAL(ctz((short3)(-32768, 12, 1)), (short3)(15, 2, 0))";
    assert_all(in_language_2(), claims);
}

#[test]
fn halves_have_their_own_bits() {
    let claims = "
        is(nextafter(h(1), h(2)), 0x1.004p0); is(nextafter(h(0), h(-1)), -0x1p-24);
        isnan(nan((ushort)0)); isnormal(h(0x1p-14)); !isnormal(h(0x1p-15));
        is(fract(h(-0x1p-24), &kept_half), 0x1.ffcp-1) && kept_half == -1;
        is(select(h(1), h(2), (short)4), 2); is(bitselect(h(1), h(-2), h(-0.f)), -1);
        EQUAL(select((half2)1, (half2)2, (ushort2)(4, 0x8000)), (half2)(1, 2));
        EQUAL(shuffle((half2)(1, 2), (ushort2)(3, 2)), (half2)(2, 1));
        is(convert_half(0x1.0020000000001p0), 0x1.004p0); is(convert_half_rtp(1e-30f), 0x1p-24);
        is(convert_half_rtz(1e30), 65504); is(convert_half_rtn(-1e30f), -INF);
        is(convert_half_rtz(INF), INF); is(convert_half_rtn(NAN), NAN);
        is(convert_half(2049), 2048); is(convert_half_rtp(2049), 2050);
        is(convert_half_rtn((short)-2049), -2050); is(convert_half_rtz(ULONG_MAX), 65504);
        is(convert_half(65520u), INF); is(convert_half_rtp(LONG_MIN), -65504);
        is(convert_half((char)-128), -128); convert_int(h(-2.5)) == -2";
    assert_all(in_language_2(), claims);
}

#[test]
fn amds_media_functions() {
    let claims = "
        amd_bitalign(0x12345678u, 0x9abcdef0u, 36u) == 0x89abcdef;
        EQUAL(amd_bytealign((uint2)0x12345678, (uint2)0x9abcdef0, (uint2)(4, 3)),
              (uint2)(0x9abcdef0, 0x3456789a));
        amd_bfe(0xabcdu, 36u, 8u) == 0xbc; amd_bfe(0xabcd, 4u, 8u) == -0x44;
        amd_bfe(-1, 4u, 32u) == 0; amd_bfe(INT_MIN, 28u, 8u) == -8; amd_bfm(36u, 8u) == 0xf00;
        amd_lerp(0xff000102u, 0xff010203u, 0x01000100u) == 0xff000202;
        amd_pack((float4)(1.5f, 2, 3, 260)) == 0x04030201;
        amd_unpack0(0x04030201u) == 1; EQUAL(amd_unpack3((uint2)(0xff000000, 7)), (float2)(255, 0));
        amd_sad(0x01ff0005u, 0x03000001u, 10u) == 271; amd_sadhi(5u, 0x0100u, 1u) == 0x60001;
        amd_msad(0x01ff0005u, 0x03000001u, 10u) == 16; amd_sadd(3u, 10u, 1u) == 8;
        amd_sadw(0x10000u, 0x300u, 1u) == 0x302; amd_sad4((uint4)(1, 2, 3, 4), (uint4)2, 1u) == 5;
        amd_qsad(0x0100000002ul, 0u, 0x10ul) == 0x0001000100010012;
        amd_mqsad(0x0100000002ul, 3u, 0ul) == 0x0003000300030001;
        amd_min3(-1, 2, 0) == -1; amd_max3(-1u, 2u, 0u) == -1u; amd_median3(3.f, 1.f, 2.f) == 2;
        amd_median3(1, 3, 5) == 3";
    assert_all(in_language_2(), claims);
}

#[test]
fn bit_fields_and_integer_dot_products() {
    let claims = "
        bitfield_insert(0xffffu, 0x12u, 4u, 8u) == 0xf12f; bitfield_insert(1l, -2l, 0u, 64u) == -2;
        bitfield_extract_signed((uchar)0x70, 4u, 3u) == -1; bitfield_extract_signed(-1, 32u, 0u) == 0;
        EQUAL(bitfield_extract_unsigned((short2)(-1, 0x120), 4u, 12u), (ushort2)(0xfff, 0x12));
        bit_reverse((ushort)3) == 0xc000; bit_reverse(1l) == LONG_MIN;
        dot((uchar4)255, (uchar4)(1, 2, 3, 4)) == 2550; dot((uchar4)255, (char4)-1) == -1020;
        dot_acc_sat((char4)-128, (char4)127, INT_MIN + 5) == INT_MIN;
        dot_acc_sat((uchar4)1, (uchar4)1, UINT_MAX - 1) == UINT_MAX;
        dot_4x8packed_su_int(0xff02u, 0xff03u) == -249; dot_4x8packed_us_int(0x80u, 0x01u) == 128;
        dot_acc_sat_4x8packed_ss_int(0xffu, 0xffu, 7) == 8;
        arm_dot_acc((ushort2)(2, 3), (ushort2)(4, 5), UINT_MAX) == 22";
    let trial = in_language_2().flag("-Dcl_arm_integer_dot_product_accumulate_int16");
    assert_all(trial, claims);
}

#[test]
fn the_intrinsics_of_each_clang() {
    let claims = "
        f(2) * f(3) + f(4) == 10; h(2) * h(3) + h(4) == 10; __builtin_fabs(d(-2)) == 2;
        __builtin_sqrtf(f(9)) == 3; __builtin_exp2f(f(3)) == 8; __builtin_log10(d(100)) == 2;
        __builtin_powif(f(2), i(-2)) == .25; __builtin_fminf(f(NAN), f(1)) == 1;
        __builtin_nearbyintf(f(2.5)) == 2; __builtin_lroundf(f(-2.5)) == -3;
        __builtin_lrint(d(3.5)) == 4; __builtin_canonicalizef(f(2)) == 2;
        __builtin_isnan(f(NAN)); __builtin_isinf(d(-INF)); !__builtin_isnormal(f(0x1p-127));
        __builtin_isfinite(f(0)); __builtin_abs(i(-3)) == 3; __builtin_popcount(u(0xf1)) == 5;
        __builtin_clz(u(1)) == 31; __builtin_ctzl(u(8)) == 3; __builtin_ffs(i(8)) == 4;
        __builtin_bswap16(u(0x1234)) == 0x3412; __builtin_bswap64(u(1)) == 1ul << 56;
        __builtin_bitreverse8(u(3)) == 0xc0; __builtin_rotateleft32(u(0x80000001), u(33)) == 3;
        __builtin_rotateright64(u(3), u(1)) == 0x8000000000000001;
        __builtin_rotateleft8(u(0x81), u(8)) == 0x81; __builtin_expect(i(5), 1) == 5;
        (__builtin_assume(whole == 0), __builtin_prefetch(&whole), 1);
        !__builtin_constant_p(*holds); __builtin_object_size(holds, 0) == -1;
        __builtin_object_size(holds, 2) == 0;
        EQUAL(__builtin_elementwise_max((int2)(i(-1), 4), (int2)2), (int2)(2, 4));
        __builtin_reduce_min((int4)(i(3), -1, 0, 7)) == -1;
        __builtin_reduce_max((uint4)(u(3), -1, 0, 7)) == -1u;
        __builtin_reduce_xor((int3)(i(1), 2, 7)) == 4";
    for clang in ["clang-14", "clang-19"] {
        let mut trial = Trial::new(1, 1);
        trial.clang = Some(clang);
        assert_all(trial, claims);
    }
}

#[test]
fn a_second_result_is_stored_in_any_address_space() {
    let source = "kernel void k(global int *out) {
        local int3 shared;
        int own, *generic_pointer = &own;
        frexp(8.f, out);
        frexp((float3)(1, 2, 4), &shared);
        remquo(7., 1., generic_pointer);
        out[1] = shared.z;
        out[2] = own;
        frexp(1.f, out + 3);
    }";
    let outcome = in_language_2().ints(&[0; 3]).run(source);
    assert_eq!(outcome.ints(0), [4, 3, 7]);
    assert_eq!(outcome.kinds(), ["9 OutsideObject"]);
}

#[test]
fn an_overload_that_no_standard_has_is_not_guessed() {
    for declaration in [
        "float sin(float x, float y)",
        "float pow(float x)",
        "char min(int x, long y)",
        "float4 cross(float2 x, float2 y)",
        "float3 shuffle(float3 x, uint3 y)",
        "float frexp(float x, float y, global int *p)",
    ] {
        let (head, parameters) = declaration.split_once('(').unwrap();
        let name = head.split(' ').next_back().unwrap();
        let arguments = parameters.split(',').map(|text| text.trim_end_matches(')'));
        let arguments: Vec<&str> = arguments.map(|text| &text[text.len() - 1..]).collect();
        let variables = parameters.replace([',', ')'], " = 0;");
        let source = format!(
            "__attribute__((overloadable)) {declaration};
             kernel void k() {{ {variables} {name}({}); }}",
            arguments.join(", ")
        );
        let faults = format!("{:?}", Trial::new(1, 1).run(&source).faults);
        assert!(faults.contains("UnknownBuiltin"), "{declaration}: {faults}");
    }
}
