//! The types of image, and samplers.

use std::fmt::Write;

use fastrand::Rng;

use super::{Comparison, bytes_of_floats, floats_of};
use crate::kernel::execute::incident::Fault;
use crate::kernel::execute::oracle::Pocl;
use crate::kernel::execute::testing::{Trial, assert_faults_as_marked};
use crate::kernel::launch::{Argument, Image, ImageKind, Launch, View};

const ITEMS: usize = 64;
const RGBA: u32 = 0x10b5;
const FLOAT: u32 = 0x10de;
const NORMALISED: u32 = 1;
const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;
const NO_ADDRESSING: u32 = 0;
const CLAMP_TO_EDGE: u32 = 2;
const CLAMP: u32 = 4;
const REPEAT: u32 = 6;
const MIRRORED_REPEAT: u32 = 8;

/// A type of image, with what a kernel can ask of it.
struct Kind {
    kind: ImageKind,
    name: &'static str,
    /// Takes its coordinates from a vector of four.
    swizzle: &'static str,
    /// Along each coordinate.
    sizes: &'static [u64],
    queries: &'static str,
}

const KINDS: [Kind; 6] = [
    Kind {
        kind: ImageKind::OneD,
        name: "image1d_t",
        swizzle: "x",
        sizes: &[5],
        queries: "0",
    },
    Kind {
        kind: ImageKind::OneDBuffer,
        name: "image1d_buffer_t",
        swizzle: "x",
        sizes: &[5],
        queries: "0",
    },
    Kind {
        kind: ImageKind::OneDArray,
        name: "image1d_array_t",
        swizzle: "xy",
        sizes: &[5, 3],
        queries: "get_image_array_size(in)",
    },
    Kind {
        kind: ImageKind::TwoD,
        name: "image2d_t",
        swizzle: "xy",
        sizes: &[5, 3],
        queries: "get_image_height(in), get_image_dim(in), 0",
    },
    Kind {
        kind: ImageKind::TwoDArray,
        name: "image2d_array_t",
        swizzle: "xyzw",
        sizes: &[5, 3, 4],
        queries: "get_image_height(in), get_image_dim(in), get_image_array_size(in)",
    },
    Kind {
        kind: ImageKind::ThreeD,
        name: "image3d_t",
        swizzle: "xyzw",
        sizes: &[5, 3, 4],
        queries: "get_image_dim(in) + 100 * (int4)(get_image_height(in), get_image_depth(in), 0, 0)",
    },
];

/// An image of RGBA floats with no gaps, whose view is yet to be given.
pub fn image(kind: ImageKind, sizes: &[u64]) -> Image {
    let size = |axis: usize| sizes.get(axis).copied().unwrap_or(1);
    let (height, depth, layers) = match kind {
        ImageKind::OneDArray => (1, 1, size(1)),
        ImageKind::TwoDArray => (size(1), 1, size(2)),
        _ => (size(1), size(2), 1),
    };
    Image {
        view: View {
            storage: 0,
            origin: 0,
            size: 0,
        },
        kind,
        channel_order: RGBA,
        channel_type: FLOAT,
        width: size(0),
        height,
        depth,
        layers,
        row_pitch: 16 * size(0),
        slice_pitch: 16 * size(0) * height,
    }
}

/// Makes an image of the trial's last buffer.
pub fn as_image(mut trial: Trial, image: Image) -> Trial {
    let Some(Argument::Buffer(view)) = trial.launch.arguments.pop() else {
        panic!("the last argument is no buffer");
    };
    trial.argument(Argument::Image(Image { view, ..image }))
}

impl Kind {
    fn pixels(&self) -> usize {
        self.sizes.iter().product::<u64>() as usize
    }

    fn random_pixels(&self, rng: &mut Rng) -> Vec<u8> {
        bytes_of_floats((0..4 * self.pixels()).map(|_| rng.f32()))
    }

    /// The type of an array's layers.
    fn of_layer(&self) -> Option<&'static Kind> {
        let flat = match self.kind {
            ImageKind::OneDArray => ImageKind::OneD,
            ImageKind::TwoDArray => ImageKind::TwoD,
            _ => return None,
        };
        KINDS.iter().find(|other| other.kind == flat)
    }

    /// A launch of one of this type's kernels, whose first argument is an image of these pixels.
    fn trial(&self, kernel: &str, items: usize, pixels: Vec<u8>) -> Trial {
        let mut trial = Trial::new(items as u64, 1).buffer(pixels);
        trial.launch.kernel = format!("{kernel}_{}", self.name);
        as_image(trial, image(self.kind, self.sizes))
    }

    /// Multiples of 1/8 pixel, which are exact and meet every boundary, and some that are not.
    fn coordinates(&self, sampler: u32, rng: &mut Rng) -> Vec<f32> {
        let is_array = self.of_layer().is_some();
        let coordinate = |index: usize| {
            let axis = index % 4;
            let size = self.sizes.get(axis).copied().unwrap_or(1) as i32;
            let is_layer = is_array && axis + 1 == self.sizes.len();
            let eighths = match sampler & 0xe {
                NO_ADDRESSING => rng.i32(4..=8 * size - 4),
                _ => rng.i32(-20 * size..20 * size),
            };
            let pixels = eighths as f32 / 8.0;
            if sampler & NORMALISED == 0 || is_layer {
                pixels
            } else if sampler & 0xe == NO_ADDRESSING {
                pixels.max(0.51).min(size as f32 - 0.51) / size as f32
            } else {
                pixels / size as f32
            }
        };
        (0..4 * ITEMS).map(coordinate).collect()
    }
}

/// The reads of one launch.
struct Sampling {
    sampler: u32,
    /// The coordinates are cut to integers.
    is_whole: bool,
    /// Four for each work-item.
    coordinates: Vec<f32>,
}

impl Sampling {
    fn launch(&self, kind: &Kind, pixels: &[u8]) -> Launch {
        let trial = kind.trial("sample", ITEMS, pixels.to_vec());
        let trial = trial.argument(Argument::Sampler(self.sampler));
        let trial = trial.buffer(bytes_of_floats(self.coordinates.clone()));
        trial.int(self.is_whole.into()).launch
    }

    /// The specification takes the layer `clamp(rint(w), 0, layers - 1)` with any sampler. PoCL 3.1
    /// rounds ties up and scales a normalised `w`, so it is given each layer as an image of its own.
    fn on_pocl(&self, pocl: &mut Pocl, kind: &Kind, pixels: &[u8]) -> Vec<f32> {
        let mut colours = |kind, pixels| floats_of(&pocl.run(&self.launch(kind, pixels))[1]);
        let Some(flat) = kind.of_layer() else {
            return colours(kind, pixels);
        };
        let layers = pixels.chunks(16 * flat.pixels());
        let layers: Vec<Vec<f32>> = layers.map(|layer| colours(flat, layer)).collect();
        let component = |index: usize| {
            let w = self.coordinates[index / 4 * 4 + flat.sizes.len()];
            let w = if self.is_whole { w.trunc() } else { w };
            layers[(w.round_ties_even().max(0.0) as usize).min(layers.len() - 1)][index]
        };
        (0..4 * ITEMS).map(component).collect()
    }
}

#[test]
fn every_sampler_reads_every_type_as_on_pocl() {
    let kinds = KINDS
        .iter()
        .filter(|kind| kind.kind != ImageKind::OneDBuffer);
    let mut source = String::new();
    for Kind { name, swizzle, .. } in kinds.clone() {
        writeln!(
            source,
            "kernel void sample_{name}({name} in, sampler_t s, global float4 *at, int is_whole) {{
                at += get_global_id(0);
                *at = is_whole ? read_imagef(in, s, convert_int4(*at).{swizzle})
                               : read_imagef(in, s, (*at).{swizzle});
            }}"
        )
        .unwrap();
    }
    let mut cases = Vec::new();
    for addressing in [NO_ADDRESSING, CLAMP_TO_EDGE, CLAMP, REPEAT, MIRRORED_REPEAT] {
        for filter in [NEAREST, LINEAR] {
            cases.push((addressing | filter | NORMALISED, false));
        }
        if addressing <= CLAMP {
            let (nearest, linear) = (addressing | NEAREST, addressing | LINEAR);
            cases.extend([(nearest, true), (nearest, false), (linear, false)]);
        }
    }

    let mut comparison = Comparison::new(&source, &[]);
    let mut rng = Rng::with_seed(6);
    let mut differences = Vec::new();
    for kind in kinds {
        for &(sampler, is_whole) in &cases {
            let sampling = Sampling {
                sampler,
                is_whole,
                coordinates: kind.coordinates(sampler, &mut rng),
            };
            let pixels = kind.random_pixels(&mut rng);
            let ours = floats_of(&comparison.ours.run(&sampling.launch(kind, &pixels))[1]);
            let theirs = sampling.on_pocl(&mut comparison.pocl, kind, &pixels);
            let is_close = |index: &usize| (ours[*index] - theirs[*index]).abs() < 1e-5;
            if let Some(index) = (0..4 * ITEMS).find(|index| !is_close(index)) {
                let (name, at) = (kind.name, &sampling.coordinates[index / 4 * 4..][..3]);
                let (ours, theirs) = (ours[index], theirs[index]);
                differences.push(format!(
                    "{name} {sampler:#x} {is_whole} {at:?}: {ours}, {theirs}"
                ));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn every_type_is_copied_and_measured_as_on_pocl() {
    let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n");
    for kind in &KINDS {
        let (name, swizzle, queries) = (kind.name, kind.swizzle, kind.queries);
        let is_buffer = u8::from(kind.kind == ImageKind::OneDBuffer);
        writeln!(
            source,
            "kernel void copy_{name}({name} in, write_only {name} out, global int4 *answers) {{
                int i = get_global_id(0), j = get_global_size(0) - 1 - i;
                int4 from = (int4)(i % 5, i / 5 % 3, i / 15, 9), to = (int4)(j % 5, j / 5 % 3, j / 15, 9);
                write_imagef(out, to.{swizzle}, read_imagef(in, from.{swizzle}));
                if (i > 0) return;
            #if ON_POCL && {is_buffer}
                answers[0] = (int4)(5, 5, CLK_RGBA, CLK_FLOAT);
            #else
                answers[0] = (int4)(get_image_width(in), get_image_width(out),
                                    get_image_channel_order(in), get_image_channel_data_type(in));
            #endif
                answers[1] = (int4)({queries});
            }}"
        )
        .unwrap();
    }
    let mut comparison = Comparison::new(&source, &[]);
    let mut rng = Rng::with_seed(7);
    for kind in &KINDS {
        let mut padded = image(kind.kind, kind.sizes);
        if kind.sizes.len() > 1 {
            padded.row_pitch += 16;
            padded.slice_pitch = padded.row_pitch * (padded.height + 1);
        }
        let size = padded.slice_pitch * padded.depth * padded.layers;
        let trial = kind.trial("copy", kind.pixels(), kind.random_pixels(&mut rng));
        let trial = as_image(trial.buffer(vec![0; size as usize]), padded).ints(&[0; 8]);
        comparison.assert_same_bytes(&trial.launch, kind.name);
    }
}

/// Two images of 2 by 2 pixels, whose first has only its first row set, and a buffer.
fn trial_with_two_images() -> Trial {
    let square = image(ImageKind::TwoD, &[2, 2]);
    let first_row = std::iter::once(0..32).collect();
    let pixels = std::sync::Arc::new(bytes_of_floats((0..8).map(|n| n as f32)));
    let trial = as_image(Trial::new(2, 2).storage(64, first_row, pixels), square);
    as_image(trial.unset_buffer(64), square).ints(&[0; 8])
}

#[test]
fn a_pixel_must_be_inside_set_and_written_once() {
    assert_faults_as_marked(
        trial_with_two_images(),
        "constant sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST,
                            clamp_ = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST,
                            edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST,
                            linear = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
        kernel void k(image2d_t in, write_only image2d_t out, global float4 *seen) {
            int i = get_local_id(0), unset;
            seen += i;
            *seen = read_imagef(in, (int2)(i, 0));
            *seen = read_imagef(in, (int2)(i + 1, 0)); // OutsideImage
            *seen = read_imagef(in, none, (int2)(i, -1)); // OutsideImage
            *seen = read_imagef(in, none, (float2)(1.99f, 0));
            *seen = read_imagef(in, none, (float2)(-0.01f, 0)); // OutsideImage
            *seen = read_imagef(in, clamp_, (int2)(i + 1, 0));
            *seen = read_imagef(in, edge, (float2)(INFINITY, NAN));
            *seen = read_imagef(in, edge, (int2)(i, 5)); // UnsetValue
            *seen = read_imagef(in, edge, (int2)(unset, 0)); // UnsetValue
            *seen = read_imagef(in, linear, (float2)(i + 0.5f, 0.5f));
            *seen = read_imagef(in, linear, (float2)(i + 0.6f, 0.5f)); // OutsideImage
            *seen = read_imagef(in, linear, (float2)(i + 0.5f, 0.6f)); // UnsetValue
            *seen = read_imagef(in, linear, (float2)(INFINITY, NAN)); // OutsideImage
            write_imagef(out, (int2)(i, 0), 1);
            write_imagef(out, (int2)(i, 0), (float4)(1, 2, 3, unset)); // UnsetValue
            write_imagef(out, (int2)(i, 2), 1); // OutsideImage
            write_imagef(out, (int2)(0, 1), i); // Race
        }",
    );
}

#[test]
fn work_items_may_pass_different_samplers() {
    // Old clangs refuse a choice of samplers, and new ones lose those of the program's scope in it.
    let source = "
        float4 past(image2d_t in, sampler_t s) { return read_imagef(in, s, (int2)(2, 0)); }
        kernel void k(image2d_t in, write_only image2d_t out, global float4 *seen) {
            sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST,
                      edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
            int i = get_local_id(0);
            seen[i] = past(in, i ? border : edge);
            write_imagef(out, (int2)(3 * i, i), 0);
        }";
    let mut trial = trial_with_two_images();
    trial.clang = Some("clang-22");
    let outcome = trial.run(source);
    let seen = floats_of(&outcome.stored[2]);
    assert_eq!(seen, [4.0, 5.0, 6.0, 7.0, 0.0, 0.0, 0.0, 0.0]);
    let [(_, Fault::OutsideImage { coordinates, .. })] = outcome.faults[..] else {
        panic!("{:?}", outcome.faults);
    };
    assert_eq!(coordinates, [3, 1, 0]);
}
