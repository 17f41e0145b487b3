//! The formats of pixels: which channels they have, and where each lies.

use smallvec::SmallVec;

use super::COMPONENTS;
use super::channel::Channel::{self, *};
use crate::calls::image_formats::{CHANNEL_ORDERS, CHANNEL_TYPES, numbered};
use crate::kernel::execute::compute::{Computation, Spread};
use crate::kernel::execute::lanes::Lanes;
use crate::kernel::execute::memory::Shape;
use crate::kernel::execute::register::{Input, Register};

const ALPHA: usize = 3;

/// A register for each component of a colour, or for each element of a pixel.
pub type Registers = [Register; COMPONENTS];

/// A channel order with a channel type.
pub struct Format {
    /// Where each component comes from. A missing one is 0, but a missing alpha is 1.
    fields: [Option<Field>; COMPONENTS],
    /// The scalars that make up a pixel.
    pub shape: Shape,
    /// What a sampler finds beyond the edge.
    pub border: [u64; COMPONENTS],
    opaque: u64,
}

/// A channel's place in a pixel.
#[derive(Clone, Copy, PartialEq)]
struct Field {
    element: usize,
    /// In bits. It is 0 unless several channels are packed into the element.
    shift: u32,
    channel: Channel,
}

/// What a `cl_channel_order` says.
struct Order {
    /// The channel of each component, counted as they lie in memory.
    channels: [Option<usize>; COMPONENTS],
    /// It has an unused channel, as `CL_RGBx` has, which makes the border transparent.
    is_padded: bool,
    is_srgb: bool,
}

/// What a `cl_channel_type` says.
enum Encoding {
    /// Each channel is a scalar of its own.
    Apart(Channel),
    /// The bytes of the one scalar, and the widths of the fractions in it from the highest down.
    Packed(u64, &'static [u32]),
}

impl Order {
    fn of(code: u32) -> Option<Order> {
        let name = numbered(&CHANNEL_ORDERS, code)?.name;
        // A name spells the channels as they lie in memory. L stands for red, green and blue, and I
        // for all four.
        let letters = match name.trim_start_matches("CL_") {
            "DEPTH" => "R",
            "LUMINANCE" => "L",
            "INTENSITY" => "I",
            "DEPTH_STENCIL" => return None,
            letters => letters,
        };
        let is_srgb = letters.starts_with('s');
        let letters = letters.trim_start_matches('s');
        let sources = ["RLI", "GLI", "BLI", "AI"];
        Some(Order {
            channels: sources.map(|sources| letters.find(|letter| sources.contains(letter))),
            is_padded: letters.ends_with('x'),
            is_srgb,
        })
    }

    fn count(&self) -> usize {
        let last = self.channels.into_iter().flatten().max().unwrap_or(0);
        last + 1 + usize::from(self.is_padded)
    }
}

impl Encoding {
    fn of(code: u32) -> Option<Encoding> {
        use Encoding::{Apart, Packed};

        let name = numbered(&CHANNEL_TYPES, code)?.name;
        Some(match name {
            "CL_SNORM_INT8" => Apart(SignedFraction(8)),
            "CL_SNORM_INT16" => Apart(SignedFraction(16)),
            "CL_UNORM_INT8" => Apart(Fraction(8)),
            "CL_UNORM_INT16" => Apart(Fraction(16)),
            "CL_UNORM_SHORT_565" => Packed(2, &[5, 6, 5]),
            "CL_UNORM_SHORT_555" => Packed(2, &[5, 5, 5]),
            "CL_UNORM_INT_101010" => Packed(4, &[10, 10, 10]),
            "CL_SIGNED_INT8" => Apart(Signed(8)),
            "CL_SIGNED_INT16" => Apart(Signed(16)),
            "CL_SIGNED_INT32" => Apart(Signed(32)),
            "CL_UNSIGNED_INT8" => Apart(Unsigned(8)),
            "CL_UNSIGNED_INT16" => Apart(Unsigned(16)),
            "CL_UNSIGNED_INT32" => Apart(Unsigned(32)),
            "CL_HALF_FLOAT" => Apart(Half),
            "CL_FLOAT" => Apart(Float),
            "CL_UNORM_INT_101010_2" => Packed(4, &[10, 10, 10, 2]),
            _ => return None,
        })
    }

    /// Of the channel with this number in memory.
    fn field(&self, number: usize) -> Option<Field> {
        Some(match *self {
            Encoding::Apart(channel) => Field {
                element: number,
                shift: 0,
                channel,
            },
            Encoding::Packed(_, widths) => Field {
                element: 0,
                channel: Fraction(*widths.get(number)?),
                shift: widths[number + 1..].iter().sum(),
            },
        })
    }
}

impl Format {
    /// `None` for a format of an extension.
    pub fn of(channel_order: u32, channel_type: u32) -> Option<Format> {
        let (order, encoding) = (Order::of(channel_order)?, Encoding::of(channel_type)?);
        let mut fields = order.channels.map(|number| encoding.field(number?));
        if order.is_srgb {
            for field in fields[..ALPHA].iter_mut().flatten() {
                if field.channel == Fraction(8) {
                    field.channel = Srgb;
                }
            }
        }
        let shape = match encoding {
            Encoding::Apart(channel) => Shape::new(u64::from(channel.bits() / 8), order.count(), 1),
            Encoding::Packed(bytes, _) => Shape::new(bytes, 1, 1),
        };
        let opaque = encoding.field(0)?.channel.one();
        let has_clear_border = fields[ALPHA].is_some() || order.is_padded;
        Some(Format {
            fields,
            shape,
            border: [0, 0, 0, if has_clear_border { 0 } else { opaque }],
            opaque,
        })
    }

    /// Whether a pixel's elements are a colour's components, as with RGBA floats.
    pub fn is_plain(&self) -> bool {
        let mut fields = self.fields.iter().enumerate();
        fields.all(|(component, field)| {
            field.is_some_and(|field| field.element == component && field.channel.is_plain())
        })
    }

    pub fn decode(&self, pixel: &[Register], lanes: &Lanes, colour: &mut [Register]) {
        for (component, output) in colour.iter_mut().enumerate() {
            let Some(field) = self.fields[component] else {
                output.write_same(if component == ALPHA { self.opaque } else { 0 });
                continue;
            };
            let element = pixel[field.element].read();
            if field.channel.is_plain() {
                output.copy(element);
            } else {
                let decode = move |word: u64| field.channel.decode(word >> field.shift);
                let decode = Computation::unary(decode).within(32);
                decode.run(&[element], lanes, output);
            }
        }
    }

    /// Gives a register for each element. Bits that no channel uses are 0.
    pub fn encode(&self, colour: &[Input], lanes: &Lanes) -> SmallVec<Registers> {
        let mut pixel: SmallVec<Registers> = SmallVec::new();
        pixel.resize_with(self.shape.count.into(), Register::default);
        pixel.iter_mut().for_each(|element| element.write_same(0));
        for (component, input) in colour.iter().enumerate() {
            let Some(field) = self.fields[component] else {
                continue;
            };
            // A luminance or an intensity is taken from red.
            if self.fields[..component].contains(&Some(field)) {
                continue;
            }
            field.put(*input, lanes, &mut pixel[field.element]);
        }
        pixel
    }
}

impl Field {
    /// Adds a component to what the element holds.
    fn put(self, component: Input, lanes: &Lanes, element: &mut Register) {
        if self.channel.is_plain() {
            return element.copy(component);
        }
        let (mut encoded, others) = (Register::default(), std::mem::take(element));
        let encode = Computation::unary(move |word: u64| self.channel.encode(word) << self.shift);
        let encode = encode.within(self.shift + self.channel.bits());
        encode.run(&[component], lanes, &mut encoded);
        let join = Computation::binary(|a: u64, b: u64| a | b).spreading(Spread::InPlace);
        join.run(&[others.read(), encoded.read()], lanes, element);
    }
}
