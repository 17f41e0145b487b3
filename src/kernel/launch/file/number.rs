//! Scalars, vectors and raw bytes in JSON, as in `{"float2": [1, "inf"]}` and `{"bytes": "00ff"}`.

use std::fmt;

use anyhow::Result;
use half::f16;
use serde_json::{Value, json};

use super::node::Node;
use crate::kernel::build::{Scalar, SourceShape, SourceType};

const SCALARS: [(&str, Scalar); 11] = [
    ("char", Scalar::Signed(1)),
    ("uchar", Scalar::Unsigned(1)),
    ("short", Scalar::Signed(2)),
    ("ushort", Scalar::Unsigned(2)),
    ("int", Scalar::Signed(4)),
    ("uint", Scalar::Unsigned(4)),
    ("long", Scalar::Signed(8)),
    ("ulong", Scalar::Unsigned(8)),
    ("half", Scalar::Float(2)),
    ("float", Scalar::Float(4)),
    ("double", Scalar::Float(8)),
];
const VECTOR_LENGTHS: [&str; 5] = ["2", "3", "4", "8", "16"];

/// One of OpenCL C's scalar or vector types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumberType {
    scalar: Scalar,
    /// 1 for a scalar.
    length: usize,
}

impl NumberType {
    pub fn named(name: &str) -> Option<NumberType> {
        SCALARS.iter().find_map(|&(scalar_name, scalar)| {
            let length = match name.strip_prefix(scalar_name)? {
                "" => 1,
                digits if VECTOR_LENGTHS.contains(&digits) => digits.parse().ok()?,
                _ => return None,
            };
            Some(NumberType { scalar, length })
        })
    }

    /// Absent for any other type, such as a struct.
    pub fn of(ty: &SourceType) -> Option<NumberType> {
        let (scalar, length) = match ty.shape {
            SourceShape::Scalar(scalar) => (scalar, 1),
            SourceShape::Vector { scalar, length } => (scalar, length as usize),
            _ => return None,
        };
        let has_a_name = SCALARS.iter().any(|(_, known)| *known == scalar);
        has_a_name.then_some(NumberType { scalar, length })
    }

    /// Whether a kernel that expects the other type finds the same numbers in these bytes. Hosts
    /// mix signed and unsigned freely, and their `cl_float3` is a `cl_float4`.
    pub fn can_stand_for(self, other: NumberType) -> bool {
        let is_float = |ty: NumberType| matches!(ty.scalar, Scalar::Float(_));
        is_float(self) == is_float(other)
            && self.element_bytes() == other.element_bytes()
            && self.bytes() == other.bytes()
    }

    /// A vector of 3 takes the room of 4.
    pub fn bytes(self) -> usize {
        self.element_bytes() * self.length.next_power_of_two()
    }

    fn element_bytes(self) -> usize {
        let (Scalar::Signed(bytes) | Scalar::Unsigned(bytes) | Scalar::Float(bytes)) = self.scalar;
        bytes as usize
    }

    /// The bytes of one value.
    pub fn read(self, node: &Node) -> Result<Vec<u8>> {
        let is_vector = self.length > 1;
        if node.value.is_array() != is_vector || node.items().len() != self.length {
            return Err(node.expected(match self.length {
                1 => "one number".to_owned(),
                length => format!("a list of {length} numbers"),
            }));
        }
        let mut bytes = Vec::new();
        for element in node.items() {
            bytes.extend(&self.read_element(&element)?.to_le_bytes()[..self.element_bytes()]);
        }
        bytes.resize(self.bytes(), 0);
        Ok(bytes)
    }

    /// The bytes of a list of values, or of a single one.
    pub fn read_many(self, node: &Node) -> Result<Vec<u8>> {
        if self.length > 1 && !node.value[0].is_array() {
            return self.read(node);
        }
        let mut bytes = Vec::new();
        for item in node.items() {
            bytes.extend(self.read(&item)?);
        }
        Ok(bytes)
    }

    fn read_element(self, node: &Node) -> Result<u64> {
        let patterns = 1i128 << (8 * self.element_bytes());
        let integer = match self.scalar {
            Scalar::Signed(_) => node.integer_within(-patterns / 2, patterns / 2 - 1)?,
            Scalar::Unsigned(_) => node.integer_within(0, patterns - 1)?,
            Scalar::Float(_) => return self.read_float(node),
        };
        Ok(integer as u64)
    }

    fn read_float(self, node: &Node) -> Result<u64> {
        let number = node.value.as_f64();
        let number = number.or_else(|| node.value.as_str()?.parse().ok());
        let number = number.ok_or_else(|| node.expected(r#"a number, "nan", "inf" or "-inf""#))?;
        let (bits, is_finite) = match self.element_bytes() {
            2 => {
                let half = f16::from_f64(number);
                (half.to_bits().into(), half.is_finite())
            }
            4 => {
                let float = number as f32;
                (float.to_bits().into(), float.is_finite())
            }
            _ => (number.to_bits(), number.is_finite()),
        };
        if number.is_finite() && !is_finite {
            return Err(node.expected(format!("a number that fits into a {self}")));
        }
        Ok(bits)
    }

    /// Absent if it would not be read as the same bytes, as for a NaN with a payload.
    pub fn write(self, bytes: &[u8]) -> Option<Value> {
        let elements = bytes.chunks(self.element_bytes()).take(self.length);
        let mut elements = elements.map(|element| self.write_element(element));
        let value = match self.length {
            1 => elements.next()?,
            _ => elements.collect(),
        };
        let reread = serde_json::from_str(&value.to_string()).ok()?;
        let is_faithful = self.read(&Node::root(&reread)).ok()? == bytes;
        is_faithful.then(|| json!({ self.to_string(): value }))
    }

    fn write_element(self, bytes: &[u8]) -> Value {
        let word = (bytes.iter().rev()).fold(0, |word, byte| word << 8 | u64::from(*byte));
        let unused_bits = 64 - 8 * bytes.len();
        // A float's own digits are fewer than those of the double that equals it.
        let digits = match (self.scalar, bytes.len()) {
            (Scalar::Unsigned(_), _) => return json!(word),
            (Scalar::Signed(_), _) => return json!((word << unused_bits) as i64 >> unused_bits),
            (Scalar::Float(_), 2) => f16::from_bits(word as u16).to_string(),
            (Scalar::Float(_), 4) => f32::from_bits(word as u32).to_string(),
            (Scalar::Float(_), _) => f64::from_bits(word).to_string(),
        };
        match digits.parse::<f64>() {
            Ok(number) if number.is_finite() => json!(number),
            _ => json!(digits.to_lowercase()),
        }
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = SCALARS.iter().find(|(_, scalar)| *scalar == self.scalar);
        f.write_str(row.expect("it was made from a row").0)?;
        if self.length > 1 {
            write!(f, "{}", self.length)?;
        }
        Ok(())
    }
}

/// Two digits a byte, in the order of memory. Spaces may part them.
pub fn read_hex(node: &Node) -> Result<Vec<u8>> {
    let characters = node.text()?.chars().filter(|c| !c.is_whitespace());
    let digits: Option<Vec<u32>> = characters.map(|c| c.to_digit(16)).collect();
    match digits.as_deref().map(<[u32]>::as_chunks) {
        Some((pairs, [])) => Ok(pairs.iter().map(|[a, b]| (a * 16 + b) as u8).collect()),
        _ => Err(node.expected("two hexadecimal digits for each byte")),
    }
}

pub fn write_hex(bytes: &[u8]) -> Value {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    json!({ "bytes": digits })
}
