//! An unset value is reported if it has a part in a result, and only then.

use std::fmt::Write;

use crate::kernel::execute::testing::Trial;

/// `one` differs from work-item to work-item as far as the engine knows, and is always 1.
const HEAD: &str = "#include <opencl-c.h>
    kernel void k(global int *out, global int *ones) {
    int one = ones[get_global_id(0)];
    out += get_global_id(0);
";
/// Of the vectors, `x` and `y` are set. Of `low`, the lowest byte is.
const VARIABLES: &str = "uint none, low = none & ~255 | one; float lost; \
    int4 v; v.x = -one; v.y = one; float4 w; w.xy = one;";

/// Those of the expressions, parted by semicolons, whose results are unset, and then the others.
fn sorted(expressions: &str) -> (Vec<&str>, Vec<&str>) {
    let expressions: Vec<&str> = expressions.split(';').map(str::trim).collect();
    let mut source = HEAD.to_owned();
    for expression in &expressions {
        writeln!(source, "{{ {VARIABLES} *out = {expression}; }}").unwrap();
    }
    let trial = Trial::new(2, 2).ints(&[0, 0]).ints(&[1, 1]);
    let mut kinds = trial.run(&(source + "}")).kinds();

    let mut lines = HEAD.lines().count() + 1..;
    let parts = expressions.into_iter().partition(|_| {
        let report = format!("{} UnsetValue", lines.next().unwrap());
        let position = kinds.iter().position(|kind| *kind == report);
        position.map(|position| kinds.remove(position)).is_some()
    });
    assert!(kinds.is_empty(), "{kinds:?}");
    parts
}

#[test]
fn what_is_left_out_of_a_result_may_be_unset() {
    let (unset, _) = sorted(
        "select(none, 5u, one); select(v, (int4)one, (int4)-one).z;
         select((uint2)1, (uint2)2, (uint2)(none >> 1)).x; bitselect(none, 0u, (uint)-one);
         bitselect(0u, low, 255u); shuffle(v, (uint2)one).x; shuffle(v, (uint2)(1, 2)).x;
         shuffle2(v, v, (uint2)(low + 3)).x; rotate(low, 8u * one) & 0xff00;
         rotate((ulong)low, 60ul) >> 60; upsample((ushort)none, (ushort)one) & 0xffff;
         any(v); all(v); convert_uchar(low); convert_long(low) >> 32; convert_int4(w).y;
         sin(w).x; max(v, 0).y; mad(w, w, w).x; cross((float4)(1, 2, 3, lost), (float4)one).x;
         cross(w, w).z; mul24(none, one - 1u); mad24(none, one - 1u, 3u); isnan(lost) >> 1;
         signbit(fabs(lost)); copysign(1.f, fabs(lost)); amd_bytealign(none, low, 4u) & 255;
         amd_bfe(low, 2u, 6u * one); __builtin_bswap32(low) >> 24; (sincos(1.f, &lost), lost)",
    );
    assert!(unset.is_empty(), "{unset:#?}");
}

#[test]
fn what_goes_into_a_result_may_not() {
    let (_, set) = sorted(
        "select(5u, none, one); select(1, 2, none); select((int4)1, (int4)2, v).z;
         bitselect(0u, low, 256u); bitselect(1u, 2u, none); shuffle(v, (uint2)(one + 1)).x;
         shuffle((int2)(1, 2), (uint2)none).x; rotate(low, 8u) & 255; rotate(1u, none);
         upsample((ushort)none, (ushort)one); any(v.yz); all(v.xz); convert_uchar_sat(low);
         convert_int(lost); sin(lost); fabs(lost); clamp(none, 0u, 9u); dot(w, w); length(w);
         normalize(w).x; cross(w, w).x; mad24(none, 1u, 3u); isnan(lost); popcount(low);
         amd_bfe(low, 2u, 7u); (frexp(w, &v), v.z)",
    );
    assert!(set.is_empty(), "{set:#?}");
}
