//! Compares every standard function with PoCL's, within the specification's bounds.

use super::table::Bound::{Loose, Ulps, Value};
use super::table::{Bound, Gives, Row, Table};

const SIGNED: [&str; 4] = ["char", "short", "int", "long"];
const INTEGERS: [&str; 8] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
];
const FLOATS: [&str; 2] = ["float", "double"];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];
const EXACT: Bound = Ulps(0);

/// The expressions are parted by semicolons.
fn rows(bound: Bound, expressions: &str) -> Vec<Row> {
    let expressions = expressions.split(';').map(str::trim);
    expressions.map(|text| Row::new(text, bound)).collect()
}

fn giving(gives: Gives, expressions: &str) -> Vec<Row> {
    let rows = rows(EXACT, expressions).into_iter();
    rows.map(|row| row.giving(gives)).collect()
}

fn maths() -> Vec<Row> {
    [
        rows(
            EXACT,
            "ceil(a); copysign(a, b); fabs(a); fdim(a, b); floor(a); fma(a, b, c)",
        ),
        rows(
            EXACT,
            "fmod(a, b); ldexp(a, n); ldexp(a, k); logb(a); remainder(a, b); rint(a)",
        ),
        rows(EXACT, "round(a); trunc(a)"),
        rows(
            Value,
            "fmax(a, b); fmax(a, s); fmin(a, b); fmin(a, s); maxmag(a, b); minmag(a, b)",
        ),
        rows(Ulps(2), "cbrt(a); log1p(a); rsqrt(a)"),
        rows(
            Ulps(3),
            "exp(a); exp2(a); exp10(a); expm1(a); log(a); log2(a); log10(a); sqrt(a)",
        ),
        rows(
            Ulps(4),
            "acos(a); acosh(a); asin(a); asinh(a); cos(a); cosh(a)",
        ),
        rows(Ulps(4), "hypot(a, b); sin(a); sinh(a)"),
        rows(
            Ulps(5),
            "acospi(a); asinpi(a); atan(a); atanh(a); tan(a); tanh(a)",
        ),
        rows(Ulps(6), "atan2(a, b); atan2pi(a, b)"),
        rows(
            Ulps(16),
            "erf(a); erfc(a); pow(a, b); pown(a, n); powr(a, b); rootn(a, n)",
        ),
        with_signed_zeros(),
        // The specification sets no bound for these.
        rows(Loose(16), "lgamma(a); mad(x, y, z); x * y + z"),
        giving(Gives::Each("int"), "ilogb(a)"),
    ]
    .concat()
}

/// The specification's edge cases give each of these zeros a sign, and PoCL 3.1 has the other.
fn with_signed_zeros() -> Vec<Row> {
    vec![
        Row::new("atanpi(a)", Ulps(5)).unless(|a| (a[0] == 0.0).then_some(a[0])),
        Row::new("cospi(a)", Ulps(4)).unless(|a| (a[0].abs().fract() == 0.5).then_some(0.0)),
        Row::new("sinpi(a)", Ulps(4)).unless(|a| is_whole(a[0]).then_some(zero_like(a[0]))),
        Row::new("tanpi(a)", Ulps(6)).unless(|a| {
            let sign = if is_whole(a[0] / 2.0) { a[0] } else { -a[0] };
            is_whole(a[0]).then_some(zero_like(sign))
        }),
    ]
}

fn is_whole(x: f64) -> bool {
    x.fract() == 0.0
}

fn zero_like(x: f64) -> f64 {
    0f64.copysign(x)
}

fn with_two_results() -> Vec<Row> {
    let ints = Gives::Each("int");
    // It is specified as 0 at the poles.
    let sign_of_gamma = Row::new("(lgamma_r(a, &whole), whole)", EXACT).giving(ints);
    [
        rows(
            EXACT,
            "frexp(a, &whole); remquo(a, b, &whole); modf(a, &kept)",
        ),
        rows(EXACT, "(modf(a, &kept), kept); (fract(a, &kept), kept)"),
        rows(Ulps(4), "sincos(a, &kept); (sincos(a, &kept), kept)"),
        rows(Loose(16), "lgamma_r(a, &whole)"),
        giving(ints, "(frexp(a, &whole), whole)"),
        vec![sign_of_gamma.unless(|a| (a[0] <= 0.0 && a[0] == a[0].floor()).then_some(0.0))],
        giving(ints, "(remquo(a, b, &whole), whole % 128)"),
    ]
    .concat()
}

fn common() -> Vec<Row> {
    [
        rows(
            EXACT,
            "max(x, y); max(x, p); min(x, y); min(x, p); sign(a); step(x, y); step(p, x)",
        ),
        rows(
            Value,
            "clamp(a, fmin(x, y), fmax(x, y)); clamp(a, fmin(p, q), fmax(p, q))",
        ),
        rows(Ulps(2), "degrees(a); radians(a)"),
        rows(
            Loose(32),
            "mix(x, y, z); mix(x, y, p); smoothstep(y - 5, z + 5, x)",
        ),
        rows(Loose(32), "smoothstep(-fabs(p), fabs(q), x)"),
    ]
    .concat()
}

fn relations() -> Vec<Row> {
    giving(
        Gives::Relation,
        "isequal(a, b); isnotequal(a, b); isgreater(a, b); isgreaterequal(a, b); isless(a, b);
         islessequal(a, b); islessgreater(a, b); isordered(a, b); isunordered(a, b); isfinite(a);
         isinf(a); isnan(a); signbit(a)",
    )
}

/// These depend on how a type lays out its bits, so a float's result is not a half's.
fn on_the_bits_of_floats() -> Vec<Row> {
    let at_edges = |a: &[f64]| (a[0] == 0.0 || a[0].is_infinite()).then_some(zero_like(a[0]));
    let mut rows = rows(EXACT, "nextafter(a, b); nan(u)");
    rows.push(Row::new("fract(a, &kept)", EXACT).unless(at_edges));
    rows
}

fn add_geometry(table: &mut Table, types: &[&str]) {
    let to_scalar = |text, bound| Row::new(text, bound).giving(Gives::Element);
    let in_any_length = [
        to_scalar("dot(x, y)", Loose(64)),
        to_scalar("length(a)", Ulps(6)),
        to_scalar("distance(x, y)", Ulps(11)),
        // PoCL 3.1 takes the sign of a scalar, which for a NaN is 0.
        Row::new("normalize(a)", Ulps(10)).unless(|a| a[0].is_nan().then_some(f64::NAN)),
    ];
    table.add_in_lengths(types, &[1, 2, 3, 4], &in_any_length);
    table.add_in_lengths(types, &[3, 4], &rows(Loose(32), "cross(x, y)"));
}

/// From a float, only `_sat` says what becomes of a value that is out of range.
fn conversions_to_integers(is_from_float: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for to in INTEGERS {
        for rounding in ROUNDINGS {
            let in_range = match (is_from_float, to.starts_with('u')) {
                (false, _) => "a",
                (true, false) => "x * 30",
                (true, true) => "fabs(x * 60)",
            };
            let both =
                format!("convert_{to}#{rounding}({in_range}); convert_{to}#_sat{rounding}(a)");
            rows.extend(giving(Gives::Each(to), &both));
        }
    }
    rows
}

fn conversions_to_floats() -> Vec<Row> {
    let in_each_mode = |to| {
        let row = |rounding| Row::new(format!("convert_{to}#{rounding}(a)"), EXACT);
        ROUNDINGS.map(|rounding| row(rounding).giving(Gives::Each(to)))
    };
    FLOATS.map(in_each_mode).concat()
}

#[test]
fn maths_functions() {
    let mut table = Table::new(128);
    table.add(&FLOATS, &maths());
    // The sum hides the sign of a result that has underflowed, which no edge case settles.
    table.add(&FLOATS, &rows(Ulps(16), "tgamma(a) + 0"));
    table.add(&FLOATS, &with_two_results());
    table.add(&FLOATS, &on_the_bits_of_floats());
    table.assert_each_element_as_on_pocl();
}

#[test]
fn relaxed_maths_functions() {
    let calls = "cos(x); divide(x, y); exp(x); exp2(x); exp10(x); log(fabs(x)); log2(fabs(x));
        log10(fabs(x)); powr(fabs(x), y); recip(x); rsqrt(fabs(x)); sin(x); sqrt(fabs(x)); tan(x)";
    let mut table = Table::new(32);
    // The `native_` forms have no bound, and are held to that of the `half_` ones.
    for prefix in ["half_", "native_"] {
        let row = |call: &str| Row::new(format!("{prefix}{}", call.trim()), Ulps(8192));
        table.add(&["float"], &calls.split(';').map(row).collect::<Vec<_>>());
    }
    let to_scalar = |text| Row::new(text, Ulps(8192)).giving(Gives::Element);
    let geometry = [
        to_scalar("fast_length(x)"),
        to_scalar("fast_distance(x, y)"),
        Row::new("fast_normalize(x)", Ulps(8192)),
    ];
    table.add_in_lengths(&["float"], &[1, 2, 3, 4], &geometry);
    table.assert_same_as_pocl();
}

#[test]
fn common_geometric_and_relational_functions() {
    let mut table = Table::new(64);
    table.add(&FLOATS, &common());
    table.add(&FLOATS, &relations());
    table.add(&FLOATS, &giving(Gives::Relation, "isnormal(a)"));
    add_geometry(&mut table, &FLOATS);
    table.add(
        &SIGNED,
        &giving(Gives::Int, "any(a); all(a); any(a & b); all(a | b)"),
    );
    table.assert_same_as_pocl();
}

#[test]
fn integer_functions() {
    let in_any_type = [
        giving(Gives::Unsigned, "abs(a); abs_diff(a, b)"),
        rows(
            EXACT,
            "add_sat(a, b); sub_sat(a, b); hadd(a, b); rhadd(a, b); clz(a); popcount(a)",
        ),
        rows(
            EXACT,
            "mad_hi(a, b, c); mad_sat(a, b, c); mul_hi(a, b); rotate(a, b)",
        ),
        rows(EXACT, "max(a, b); max(a, s); min(a, b); min(a, s)"),
        rows(
            EXACT,
            "clamp(a, min(b, c), max(b, c)); clamp(a, min(s, t), max(s, t))",
        ),
    ];
    let mut table = Table::new(64);
    table.add(&INTEGERS, &in_any_type.concat());
    table.add(&INTEGERS[..6], &giving(Gives::Wider, "upsample(a, u)"));
    table.add(
        &["int", "uint"],
        &rows(EXACT, "mul24(x, y); mad24(x, y, a)"),
    );
    table.assert_each_element_as_on_pocl();
}

#[test]
fn selections() {
    let types = [&INTEGERS[..], &FLOATS].concat();
    let mut table = Table::new(32);
    table.add(
        &types,
        &rows(
            EXACT,
            "bitselect(a, b, c); select(a, b, m); select(a, b, u)",
        ),
    );
    table.add_in_lengths(
        &types,
        &[2, 16],
        &rows(EXACT, "shuffle(a, u); shuffle2(a, b, u)"),
    );
    let in_other_lengths = "(T)(shuffle(a, u.lo), shuffle2(a, b, u.hi)); shuffle2(a.lo, b.hi, u)";
    table.add_in_lengths(&types, &[4, 8], &rows(EXACT, in_other_lengths));
    table.assert_same_as_pocl();
}

#[test]
fn conversions_of_integers() {
    let mut table = Table::new(32);
    table.add(&INTEGERS, &conversions_to_integers(false));
    table.add(&INTEGERS, &conversions_to_floats());
    table.assert_each_element_as_on_pocl();
}

#[test]
fn conversions_of_floats() {
    let mut table = Table::new(64);
    table.add(&FLOATS, &conversions_to_integers(true));
    table.add(&FLOATS, &conversions_to_floats());
    table.assert_each_element_as_on_pocl();
}

#[test]
fn halves_give_what_floats_do() {
    let mut table = Table::new(32);
    // A product that is rounded to a half may come out on the other side of a whole number.
    let mut conversions = conversions_to_integers(true);
    conversions.retain(|row| row.expression.contains("_sat"));
    let all = [
        maths(),
        rows(Ulps(16), "tgamma(a)"),
        with_two_results(),
        common(),
        relations(),
        conversions,
    ];
    table.add(&["half"], &all.concat());
    table.add(&["half"], &conversions_to_floats());
    add_geometry(&mut table, &["half"]);
    table.assert_same_as_in_float();
}
