//! The intrinsics of LLVM that clang calls for `a * b + c` and for its `__builtin_` functions.

use super::formula::of_two;
use super::overload::{Integer, Number, Overload};
use super::{expand_overload, relational};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::library::BuiltinCall;
use crate::kernel::execute::lower::{Emitter, Term, bits_of, convert, integers};
use crate::kernel::execute::plan::Value;
use crate::kernel::execute::word::low_bits;
use crate::kernel::ir::{FloatConversion, Operator};

/// The function of OpenCL C that an intrinsic amounts to.
enum Counterpart<'n> {
    Plain(&'n str),
    /// Its overload for signed integers.
    Signed(&'n str),
}

/// `name` is what follows `llvm.`.
pub fn expand(name: &str, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    let name = without_types(name);
    let argument = |index: usize| call.arguments.get(index).map(|given| &given.term);
    if let Some(operation) = name.strip_suffix(".with.overflow") {
        return with_overflow(operation, call, emit);
    }
    match name {
        // They only inform the optimiser.
        "assume"
        | "experimental.noalias.scope.decl"
        | "lifetime.end"
        | "lifetime.start"
        | "prefetch"
        | "var.annotation" => Some(Term::default()),
        "annotation"
        | "arithmetic.fence"
        | "canonicalize"
        | "expect"
        | "expect.with.probability"
        | "ptr.annotation" => argument(0).cloned(),
        "is.constant" => Some(Value::Constant(0).into()),
        "objectsize" => {
            // The size is not known, so this is the bound that the second argument asks for.
            let is_upper = argument(1)?.scalar()? == Value::Constant(0);
            let bound = if is_upper {
                low_bits(bits_of(call.returns))
            } else {
                0
            };
            Some(Value::Constant(bound).into())
        }
        // A flag follows the operand, and says whether one of its values may give anything.
        "abs" | "ctlz" | "cttz" => {
            let overload = Overload::new(call.arguments.get(..1)?, call.returns)?;
            calculate(name, overload, emit)
        }
        _ => calculate(name, Overload::new(&call.arguments, call.returns)?, emit),
    }
}

/// Gives the wrapped result of an operation such as `sadd` or `umul`, and whether it overflowed.
fn with_overflow(operation: &str, call: &BuiltinCall, emit: &mut Emitter) -> Option<Term> {
    type Exact = fn(i128, i128) -> i128;
    let (sign, operation) = operation.split_at_checked(1)?;
    let (operator, exact): (Operator, Exact) = match operation {
        "add" => (Operator::Add, i128::saturating_add),
        "sub" => (Operator::Subtract, i128::saturating_sub),
        "mul" => (Operator::Multiply, i128::saturating_mul),
        _ => return None,
    };
    let inputs = [call.scalar(0)?, call.scalar(1)?];
    let ty = Integer {
        bits: bits_of(call.arguments[0].ty),
        is_signed: sign == "s",
    };
    let overflows = Computation::per_lane(move |words| {
        let result = exact(ty.value(words[0]), ty.value(words[1]));
        (ty.saturate(result) != result).into()
    });
    let results = [integers(operator, ty.bits), overflows.within(1)];
    let words = results.map(|result| emit.compute(result, &inputs));
    Some(words.into_iter().collect())
}

/// The `vector.reduce.add` of `vector.reduce.add.v4i32`.
fn without_types(mut name: &str) -> &str {
    let is_type = |part: &str| {
        matches!(
            part.as_bytes(),
            [b'f' | b'i' | b'p' | b'v', b'0'..=b'9', ..]
        )
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = stem;
    }
    name
}

fn calculate(name: &str, mut overload: Overload, emit: &mut Emitter) -> Option<Term> {
    if let Some(operation) = name.strip_prefix("vector.reduce.") {
        return reduce(operation, &overload, emit);
    }
    match counterpart(name) {
        Some(Counterpart::Plain(name)) => expand_overload(name, &overload, emit),
        Some(Counterpart::Signed(name)) => {
            for ty in &mut overload.types {
                *ty = Number::Integer(Integer::signed(ty.bits()));
            }
            expand_overload(name, &overload, emit)
        }
        None => overload.each_element(emit, |emit, inputs| element(name, &overload, inputs, emit)),
    }
}

fn counterpart(name: &str) -> Option<Counterpart<'_>> {
    use Counterpart::{Plain, Signed};

    Some(match name {
        "acos" | "asin" | "atan" | "atan2" | "bswap" | "ceil" | "copysign" | "cos" | "cosh"
        | "exp" | "exp10" | "exp2" | "fabs" | "floor" | "fma" | "ldexp" | "log" | "log10"
        | "log2" | "pow" | "rint" | "round" | "sin" | "sinh" | "sqrt" | "tan" | "tanh"
        | "trunc" => Plain(name),
        "abs" => Signed("abs"),
        "bitreverse" => Plain("bit_reverse"),
        "ctlz" => Plain("clz"),
        "ctpop" => Plain("popcount"),
        "cttz" => Plain("ctz"),
        "fmuladd" => Plain("mad"),
        "maxnum" | "maximumnum" | "fmax" => Plain("fmax"),
        "minnum" | "minimumnum" | "fmin" => Plain("fmin"),
        "nearbyint" | "roundeven" => Plain("rint"),
        "powi" => Plain("pown"),
        "sadd.sat" => Signed("add_sat"),
        "smax" => Signed("max"),
        "smin" => Signed("min"),
        "ssub.sat" => Signed("sub_sat"),
        "uadd.sat" => Plain("add_sat"),
        "umax" => Plain("max"),
        "umin" => Plain("min"),
        "usub.sat" => Plain("sub_sat"),
        _ => return None,
    })
}

/// One element of the result of an intrinsic that has no counterpart.
fn element(name: &str, overload: &Overload, inputs: &[Value], emit: &mut Emitter) -> Option<Value> {
    let bits = overload.result_bits;
    let first = *overload.types.first()?;
    let is_as_wide = first.bits() == bits;
    let computation = match (name, first, inputs) {
        ("is.fpclass", Number::Float(precision), &[x, Value::Constant(classes)]) => {
            return Some(emit.compute(relational::is_in_classes(precision, classes), &[x]));
        }
        ("llrint" | "lrint", Number::Float(precision), [_]) => {
            to_integer(bits, move |word| precision.value(word).round_ties_even())
        }
        ("llround" | "lround", Number::Float(precision), [_]) => {
            to_integer(bits, move |word| precision.value(word).round())
        }
        ("maximum" | "fmaximum", Number::Float(precision), [_, _]) if is_as_wide => {
            of_two(precision, libm::fmaximum)
        }
        ("minimum" | "fminimum", Number::Float(precision), [_, _]) if is_as_wide => {
            of_two(precision, libm::fminimum)
        }
        ("fshl", Number::Integer(_), [_, _, _]) if is_as_wide => {
            funnel_shift(bits, |count, bits| bits - count)
        }
        ("fshr", Number::Integer(_), [_, _, _]) if is_as_wide => {
            funnel_shift(bits, |count, _| count)
        }
        (_, Number::Integer(_), [_, _]) if is_as_wide => integers(reducing_operator(name)?, bits),
        _ => return None,
    };
    Some(emit.compute(computation, inputs))
}

fn reducing_operator(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => Operator::Add,
        "and" => Operator::And,
        "mul" => Operator::Multiply,
        "or" => Operator::Or,
        "xor" => Operator::Xor,
        _ => return None,
    })
}

fn to_integer(bits: u32, whole: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Computation {
    let cast = convert(FloatConversion::ToInteger { is_signed: true }, 64, bits);
    Computation::per_lane(move |words| cast.of(&[whole(words[0]).to_bits()])).within(bits)
}

/// One word's worth of the bits of two, from the place that `start` makes of the count.
fn funnel_shift(bits: u32, start: fn(u32, u32) -> u32) -> Computation {
    let width = low_bits(bits);
    let shift = move |high: u64, low: u64, count: u32| {
        let both = (u128::from(high) << bits) | u128::from(low & width);
        (both >> start(count % bits, bits)) as u64 & width
    };
    Computation::ternary(shift)
        .spreading(Spread::Steered)
        .within(bits)
}

/// Joins a vector's elements with an intrinsic of two scalars.
fn reduce(operation: &str, overload: &Overload, emit: &mut Emitter) -> Option<Term> {
    let (&[ty], [vector]) = (&overload.types[..], &overload.operands[..]) else {
        return None;
    };
    let mut elements = vector.words.iter().copied().map(Term::from);
    let first = elements.next()?;
    elements.try_fold(first, |joined, element| {
        let pair = Overload {
            operands: vec![&joined, &element],
            types: vec![ty, ty],
            result_bits: overload.result_bits,
            length: 1,
        };
        calculate(operation, pair, emit)
    })
}
