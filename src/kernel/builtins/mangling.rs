//! Reads a built-in's name and the types of its parameters from its mangled name.

/// A scalar type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

/// The type of a parameter, or of what it points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spelt {
    /// Absent for an image, a sampler, an event, an enum, `bool` and `void`.
    pub scalar: Option<Scalar>,
    /// 1 for a scalar.
    pub length: usize,
}

const NO_NUMBER: Spelt = Spelt {
    scalar: None,
    length: 1,
};

const SCALAR_CODES: [(&str, Scalar); 12] = [
    ("c", Scalar::Char),
    ("a", Scalar::Char),
    ("h", Scalar::UChar),
    ("s", Scalar::Short),
    ("t", Scalar::UShort),
    ("i", Scalar::Int),
    ("j", Scalar::UInt),
    ("l", Scalar::Long),
    ("m", Scalar::ULong),
    ("Dh", Scalar::Half),
    ("f", Scalar::Float),
    ("d", Scalar::Double),
];

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Char | Scalar::UChar => 1,
            Scalar::Short | Scalar::UShort | Scalar::Half => 2,
            Scalar::Int | Scalar::UInt | Scalar::Float => 4,
            Scalar::Long | Scalar::ULong | Scalar::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Half | Scalar::Float | Scalar::Double)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(
            self,
            Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long
        )
    }
}

/// Splits `_Z6vload4mPKf` into the name `vload4` and the parameters `mPKf`.
pub(super) fn split(symbol: &str) -> Option<(&str, &str)> {
    split_name(symbol.strip_prefix("_Z")?)
}

/// With opaque pointers, only the mangled name says what is pointed to. `PU3AS3VU7_Atomici` is a
/// pointer, into address space 3, to a volatile, atomic `int`.
pub(super) fn size_of_first_pointee(parameters: &str) -> Option<i64> {
    let pointee = take_type(&mut parameters.strip_prefix('P')?, NO_NUMBER)?;
    let padded_length = pointee.length.next_power_of_two() as i64;
    Some(padded_length * i64::from(pointee.scalar?.bytes()))
}

/// Whether the first parameter is a signed integer, or a vector of them.
pub(super) fn begins_with_signed_integer(mut parameters: &str) -> bool {
    let first = take_type(&mut parameters, NO_NUMBER).and_then(|spelt| spelt.scalar);
    first.is_some_and(Scalar::is_signed_integer)
}

/// The types in a text such as `Dv4_fS_PU3AS1Dv4_i`, as far as it is understood.
pub(super) fn parameters(mut text: &str) -> Vec<Spelt> {
    let mut types = Vec::new();
    let mut last_vector = NO_NUMBER;
    while let Some(spelt) = take_type(&mut text, last_vector) {
        if spelt.length > 1 {
            last_vector = spelt;
        }
        types.push(spelt);
    }
    types
}

/// `S_` and `S0_` repeat an earlier type. Where that is a number's type in a built-in, it is always
/// the last vector.
fn take_type(text: &mut &str, last_vector: Spelt) -> Option<Spelt> {
    loop {
        *text = text.trim_start_matches(['P', 'K', 'V']);
        // An address space or `_Atomic`.
        let Some(qualifier) = text.strip_prefix('U') else {
            break;
        };
        *text = after_name(qualifier)?;
    }
    if let Some(repeat) = text.strip_prefix('S') {
        (_, *text) = repeat.split_once('_')?;
        return Some(last_vector);
    }
    if let Some(rest) = text.strip_prefix(['b', 'v']).or_else(|| after_name(text)) {
        *text = rest;
        return Some(NO_NUMBER);
    }
    let mut length = 1;
    if let Some(vector) = text.strip_prefix("Dv") {
        let (digits, element) = vector.split_once('_')?;
        length = digits.parse::<u8>().ok()?.into();
        *text = element;
    }
    let (code, scalar) = SCALAR_CODES
        .iter()
        .find(|(code, _)| text.starts_with(code))?;
    *text = &text[code.len()..];
    let scalar = Some(*scalar);
    Some(Spelt { scalar, length })
}

fn after_name(text: &str) -> Option<&str> {
    Some(split_name(text)?.1)
}

/// A name that stands after its length, as in `9ocl_event`, and what follows it.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let digits = text.find(|c: char| !c.is_ascii_digit())?;
    let (length, rest) = text.split_at(digits);
    rest.split_at_checked(length.parse().ok()?)
}
