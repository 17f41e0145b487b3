//! The formats of pixels.

use fastrand::Rng;

use super::image::{as_image, image};
use super::{Comparison, Program, bytes_of_floats, floats_of, random_bytes};
use crate::kernel::execute::testing::Trial;
use crate::kernel::launch::{Image, ImageKind};

const HALF_FLOAT: u32 = 0x10dd;

/// Reads a row of pixels and one past it, and writes another row.
const SOURCE: &str = "
    constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    #define KERNEL(suffix, T) \\
    kernel void suffix(image2d_t in, write_only image2d_t out, global T *read, global T *written) { \\
        int i = get_global_id(0); \\
        read[i] = read_image##suffix(in, border, (int2)(i, 0)); \\
        if (i < get_image_width(out)) write_image##suffix(out, (int2)(i, 0), written[i]); }
    KERNEL(f, float4) KERNEL(i, int4) KERNEL(ui, uint4)";

fn trial(kernel: &str, format: [u32; 2], pixels: Vec<u8>, colours: Vec<u8>) -> Trial {
    let (width, size) = (colours.len() as u64 / 16, pixels.len());
    let row = Image {
        channel_order: format[0],
        channel_type: format[1],
        row_pitch: size as u64,
        slice_pitch: size as u64,
        ..image(ImageKind::TwoD, &[width, 1])
    };
    let mut trial = as_image(Trial::new(width + 1, 1).buffer(pixels), row);
    trial.launch.kernel = kernel.into();
    let trial = as_image(trial.buffer(vec![0; size]), row);
    trial.buffer(vec![0; colours.len() + 16]).buffer(colours)
}

#[test]
fn the_formats_that_pocl_has_are_as_there() {
    const WIDTH: usize = 32;
    // The type, the kernel for it, and the bytes of a channel.
    let types = [
        (0x10d0, "f", 1),
        (0x10d1, "f", 2),
        (0x10d2, "f", 1),
        (0x10d3, "f", 2),
        (0x10d7, "i", 1),
        (0x10d8, "i", 2),
        (0x10d9, "i", 4),
        (0x10da, "ui", 1),
        (0x10db, "ui", 2),
        (0x10dc, "ui", 4),
        (HALF_FLOAT, "f", 2),
        (0x10de, "f", 4),
    ];
    let (r, a, rgba, bgra, argb) = (0x10b0, 0x10b1, 0x10b5, 0x10b6, 0x10b7);
    let mut comparison = Comparison::new(SOURCE, &[]);
    let mut rng = Rng::with_seed(8);
    let mut differences = Vec::new();
    for (channel_type, kernel, bytes) in types {
        for (order, channels) in [(r, 1), (a, 1), (rgba, 4), (bgra, 4), (argb, 4)] {
            // PoCL 3.1 neither reads nor writes a lone half, so those are among the other formats.
            let is_lone_half = channels == 1 && channel_type == HALF_FLOAT;
            if is_lone_half || order >= bgra && bytes > 1 {
                continue;
            }
            let pixels = random_bytes(&mut rng, WIDTH * channels * bytes);
            let components = (0..4 * WIDTH).map(|_| match kernel {
                "f" => (rng.f32() * 3.0 - 1.5).to_le_bytes(),
                _ => (rng.i32(..) >> rng.u32(0..32)).to_le_bytes(),
            });
            let colours = components.flatten().collect();
            let trial = trial(kernel, [order, channel_type], pixels, colours);
            let [ours, mut theirs] = comparison.run(&trial.launch);
            if order == r {
                // A missing alpha is specified as 1. PoCL 3.1 has 0 for integers and the border.
                let one = if kernel == "f" { 1f32.to_bits() } else { 1 };
                for colour in theirs[2].chunks_mut(16) {
                    colour[12..].copy_from_slice(&one.to_le_bytes());
                }
            }
            let is_read_alike = match kernel {
                "f" => are_close(&floats_of(&ours[2]), &floats_of(&theirs[2])),
                _ => ours[2] == theirs[2],
            };
            if !is_read_alike {
                differences.push(format!("read {order:#x} {channel_type:#x}"));
            }
            if ours[1] != theirs[1] {
                differences.push(format!("write {order:#x} {channel_type:#x}"));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

/// Within the 1.5 ulp that the specification allows, of each.
fn are_close(ours: &[f32], theirs: &[f32]) -> bool {
    ours.iter().zip(theirs).all(|(ours, theirs)| {
        ours.to_bits().abs_diff(theirs.to_bits()) <= 2 || ours.is_nan() && theirs.is_nan()
    })
}

#[test]
fn the_other_formats_are_as_specified() {
    let (unorm_8, srgb_of_a_fifth) = (0x10d2, 124);
    let written = [0.2, 0.4, 1.0, 0.6];
    // The order and the type, the pixel that is made of that colour, what is read from it, and the
    // border's alpha.
    type Case<'a> = ([u32; 2], &'a [u8], [f32; 4], f32);
    let cases: [Case; 17] = [
        (
            [0x10b0, HALF_FLOAT],
            &[0x66, 0x32],
            [0.2, 0.0, 0.0, 1.0],
            1.0,
        ),
        (
            [0x10b1, HALF_FLOAT],
            &[0xcd, 0x38],
            [0.0, 0.0, 0.0, 0.6],
            0.0,
        ),
        ([0x10b2, unorm_8], &[51, 102], [0.2, 0.4, 0.0, 1.0], 1.0),
        ([0x10b3, unorm_8], &[51, 153], [0.2, 0.0, 0.0, 0.6], 0.0),
        ([0x10b8, unorm_8], &[51], [0.2, 0.2, 0.2, 0.2], 0.0),
        ([0x10b9, unorm_8], &[51], [0.2, 0.2, 0.2, 1.0], 1.0),
        ([0x10ba, unorm_8], &[51, 0], [0.2, 0.0, 0.0, 1.0], 0.0),
        ([0x10bb, unorm_8], &[51, 102, 0], [0.2, 0.4, 0.0, 1.0], 0.0),
        ([0x10c3, unorm_8], &[153, 255, 102, 51], written, 0.0),
        (
            [0x10b4, 0x10d4],
            &[0x3f, 0x33],
            [6.0 / 31.0, 25.0 / 63.0, 1.0, 1.0],
            1.0,
        ),
        (
            [0x10b4, 0x10d5],
            &[0x9f, 0x19],
            [6.0 / 31.0, 12.0 / 31.0, 1.0, 1.0],
            1.0,
        ),
        (
            [0x10bc, 0x10d6],
            &[0xff, 0x67, 0xd6, 0x0c],
            [0.2, 0.4, 1.0, 1.0],
            0.0,
        ),
        (
            [0x10b5, 0x10e0],
            &[0xfe, 0x9f, 0x59, 0x33],
            [0.2, 0.4, 1.0, 2.0 / 3.0],
            0.0,
        ),
        (
            [0x10bf, unorm_8],
            &[srgb_of_a_fifth, 170, 255],
            [0.2, 0.4, 1.0, 1.0],
            1.0,
        ),
        (
            [0x10c0, unorm_8],
            &[srgb_of_a_fifth, 170, 255, 0],
            [0.2, 0.4, 1.0, 1.0],
            0.0,
        ),
        (
            [0x10c1, unorm_8],
            &[srgb_of_a_fifth, 170, 255, 153],
            written,
            0.0,
        ),
        (
            [0x10c2, unorm_8],
            &[255, 170, srgb_of_a_fifth, 153],
            written,
            0.0,
        ),
    ];
    let program = Program::new(SOURCE, &[]);
    for (format, pixel, colour, border_alpha) in cases {
        let trial = trial("f", format, pixel.to_vec(), bytes_of_floats(written));
        let stored = program.run(&trial.launch);
        assert_eq!(stored[1], pixel, "{format:x?}");
        let read = floats_of(&stored[2]);
        let mut errors = read.iter().zip(colour).map(|(a, b)| (a - b).abs());
        assert!(errors.all(|error| error < 0.002), "{format:x?}: {read:?}");
        assert_eq!(read[4..], [0.0, 0.0, 0.0, border_alpha], "{format:x?}");
    }
}

#[test]
fn halves_and_depths_are_read_and_written() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(read_write image2d_t colours, read_write image2d_depth_t depths) {
            int2 at = 0;
            half4 colour = read_imageh(colours, at);
            write_imageh(colours, at, colour.wzyx * (half)read_imagef(depths, at));
            write_imagef(depths, at, 0.2f);
        }";
    let pixel = image(ImageKind::TwoD, &[1, 1]);
    let depth = Image {
        channel_order: 0x10bd,
        channel_type: 0x10d3,
        ..pixel
    };
    let colour = bytes_of_floats([1.0, -2.0, 0.1, 4.0]);
    let trial = as_image(Trial::new(1, 1).buffer(colour), pixel);
    let trial = as_image(trial.buffer(vec![0xff; 2]), depth);
    let outcome = trial.flag("-cl-std=CL2.0").run(source);
    assert!(outcome.faults.is_empty(), "{:?}", outcome.faults);
    assert_eq!(floats_of(&outcome.stored[0]), [4.0, 0.099975586, -2.0, 1.0]);
    assert_eq!(outcome.stored[1], [0x33, 0x33]);
}
