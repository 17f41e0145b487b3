//! A sampler in a launch file, as OpenCL C writes one: `"CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR"`.

use anyhow::Result;

use super::node::Node;
use crate::kernel::launch::sampler::*;
use crate::text::joined;

/// Each with the bits that it decides, and their value.
#[rustfmt::skip]
const CONSTANTS: [(&str, u32, u32); 9] = [
    ("CLK_NORMALIZED_COORDS_FALSE", COORDINATES, CLK_NORMALIZED_COORDS_FALSE),
    ("CLK_NORMALIZED_COORDS_TRUE", COORDINATES, CLK_NORMALIZED_COORDS_TRUE),
    ("CLK_ADDRESS_NONE", ADDRESSING, CLK_ADDRESS_NONE),
    ("CLK_ADDRESS_CLAMP_TO_EDGE", ADDRESSING, CLK_ADDRESS_CLAMP_TO_EDGE),
    ("CLK_ADDRESS_CLAMP", ADDRESSING, CLK_ADDRESS_CLAMP),
    ("CLK_ADDRESS_REPEAT", ADDRESSING, CLK_ADDRESS_REPEAT),
    ("CLK_ADDRESS_MIRRORED_REPEAT", ADDRESSING, CLK_ADDRESS_MIRRORED_REPEAT),
    ("CLK_FILTER_NEAREST", FILTER, CLK_FILTER_NEAREST),
    ("CLK_FILTER_LINEAR", FILTER, CLK_FILTER_LINEAR),
];

pub fn read(node: &Node) -> Result<u32> {
    let (mut bits, mut decided) = (0, 0);
    for word in node.text()?.split('|').map(str::trim) {
        let Some((_, field, value)) = CONSTANTS.iter().find(|(name, ..)| *name == word) else {
            let names = joined(CONSTANTS.map(|(name, ..)| name), ", ");
            return Err(node.expected(format!("constants joined by `|`, of {names}")));
        };
        let refusal = format!("{word} decides what an earlier constant has decided");
        node.require(decided & field == 0, refusal)?;
        decided |= field;
        bits |= value;
    }
    if decided & FILTER == 0 {
        bits |= CLK_FILTER_NEAREST;
    }
    Ok(bits)
}

pub fn write(bits: u32) -> String {
    let chosen = (CONSTANTS.iter()).filter(|(_, field, value)| bits & field == *value);
    joined(chosen.map(|(name, ..)| name), " | ")
}
