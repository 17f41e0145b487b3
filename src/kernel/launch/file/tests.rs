use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::kernel::launch::{Argument, Image, ImageKind, Storage, View};

const EVERY_FORM: &str = include_str!("../../../../tests/fixtures/every-form.launch");

fn with_arguments(arguments: &str) -> String {
    format!(r#"{{"kernel": "k", "global": [8], "local": [4], "args": [{arguments}]}}"#)
}

fn launch_of(text: &str) -> Launch {
    parse(text.as_bytes(), Path::new("")).unwrap().launch
}

fn refusal_in(folder: &Path, text: &str) -> String {
    let error = parse(text.as_bytes(), folder).err();
    format!("{:#}", error.unwrap_or_else(|| panic!("read: {text}")))
}

fn bytes_at(storage: &Storage, offset: u64, count: u64) -> Vec<u8> {
    let mut bytes = vec![0xee; count as usize];
    storage.contents.read(offset, &mut bytes).unwrap();
    bytes
}

fn view(storage: usize, origin: u64, size: u64) -> View {
    View {
        storage,
        origin,
        size,
    }
}

#[test]
fn numbers_become_their_exact_bytes() {
    let cases: [(&str, &[u8]); 12] = [
        (r#"{"char": -128}"#, &[0x80]),
        (r#"{"int": 3.0}"#, &[3, 0, 0, 0]),
        (r#"{"uint": "0xff000001"}"#, &[1, 0, 0, 0xff]),
        (r#"{"ulong": 18446744073709551615}"#, &[0xff; 8]),
        (
            r#"{"long": -9007199254740993}"#,
            &(-9007199254740993i64).to_le_bytes(),
        ),
        (r#"{"half": 1}"#, &[0, 0x3c]),
        (r#"{"float": 0.1}"#, &0.1f32.to_le_bytes()),
        (r#"{"float": "-inf"}"#, &f32::NEG_INFINITY.to_le_bytes()),
        (r#"{"float": "NaN"}"#, &[0, 0, 0xc0, 0x7f]),
        (r#"{"double": -0.0}"#, &(-0.0f64).to_le_bytes()),
        (r#"{"uchar3": [1, 2, 3]}"#, &[1, 2, 3, 0]),
        (r#"{"bytes": "00fF 10"}"#, &[0, 0xff, 0x10]),
    ];
    for (text, bytes) in cases {
        let arguments = launch_of(&with_arguments(text)).arguments;
        assert_eq!(arguments, [Argument::Value(bytes.into())], "{text}");
    }
}

#[test]
fn every_form_is_read() {
    let launch = launch_of(EVERY_FORM);
    assert_eq!(launch.grid, Grid::new(&[1, 2], &[10, 4], &[4, 2]).unwrap());
    let image = Image {
        view: view(3, 0, 48),
        kind: ImageKind::TwoDArray,
        channel_order: 0x10b5,
        channel_type: 0x10d2,
        width: 2,
        height: 3,
        depth: 1,
        layers: 2,
        row_pitch: 8,
        slice_pitch: 24,
    };
    assert_eq!(
        launch.arguments[..8],
        [
            Argument::Buffer(view(1, 0, 4)),
            Argument::Buffer(view(2, 0, 12)),
            Argument::Buffer(view(0, 0, 256)),
            Argument::Buffer(view(0, 128, 64)),
            Argument::Null,
            Argument::Local { bytes: 32 },
            Argument::Image(image),
            Argument::Sampler(0x27),
        ]
    );

    let [shared, plain, filled, _] = &launch.storages[..] else {
        panic!("there are four storages");
    };
    assert!(shared.set.is_empty());
    assert_eq!(bytes_at(plain, 0, 4), [0; 4]);
    assert_eq!(Vec::from_iter(plain.set.gaps(&(0..4))), []);
    assert_eq!(
        bytes_at(filled, 0, 12),
        [1, 0, 2, 0, 9, 0, 7, 8, 7, 8, 0, 0]
    );
    assert_eq!(bytes_at(filled, 7, 4), [8, 7, 8, 0]);
    assert_eq!(Vec::from_iter(filled.set.clone()), [0..5, 6..10]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", EVERY_FORM.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16] {
        let launch = parse(bytes, Path::new("")).unwrap().launch;
        assert_eq!(launch.arguments, launch_of(EVERY_FORM).arguments);
    }
}

#[test]
fn a_wrong_launch_is_refused_with_its_place() {
    let nested = "[".repeat(1000);
    let launches = [
        "",
        "{",
        "7",
        &nested,
        r#"{"blur": {"kernel": "k"}, "sum": {"kernel": "k"}}"#,
        r#"[{"kernel": "k"}]"#,
        r#"{"global": [1]}"#,
        r#"{"kernel": "k", "kernel": "j"}"#,
        r#"{"kernel": "k", "globl": [1]}"#,
        r#"{"kernel": "k", "global": []}"#,
        r#"{"kernel": "k", "global": [1, 1, 1, 1]}"#,
        r#"{"kernel": "k", "global": [4, -1]}"#,
        r#"{"kernel": "k", "global": [0]}"#,
        r#"{"kernel": "k", "global": [4], "local": [0]}"#,
        r#"{"kernel": "k", "global": [4, 4], "local": [2]}"#,
        r#"{"kernel": "k", "global": [4294967296, 4294967296]}"#,
        r#"{"kernel": "k", "global": [512, 512], "local": [512, 512]}"#,
        r#"{"kernel": "k", "global": [4], "offset": [18446744073709551615]}"#,
        r#"{"kernel": "k", "global": [4], "local": [2], "only_groups": [2]}"#,
        r#"{"kernel": "k", "global": [4], "local": [2], "only_groups": [1, [0, 2]]}"#,
        r#"{"kernel": "k", "global": [4], "args": {"int": 1}}"#,
    ];
    let arguments = [
        "5",
        r#"{"int": 1}, {"integer": 1}"#,
        r#"{"int": 1, "uint": 1}"#,
        r#"{"int": 1.5}"#,
        r#"{"uint": -1}"#,
        r#"{"ulong": 18446744073709551616}"#,
        r#"{"float": 1e39}"#,
        r#"{"float": NaN}"#,
        r#"{"float4": [1, 2]}"#,
        r#"{"bytes": "abc"}"#,
        r#"{"local": 0}"#,
        r#"{"buffer": "4 KiB"}"#,
        r#"{"buffer": 4, "data": [1, 2]}"#,
        r#"{"buffer": 4, "data": {"int": [1, 2]}}"#,
        r#"{"buffer": 8, "data": [{"int": 1}, {"at": 3, "int": 2}]}"#,
        r#"{"buffer": 8, "unset": [[4, 4]]}"#,
        r#"{"buffer": 8, "storage": 0}"#,
        r#"{"buffer": 8, "origin": 4}"#,
        r#"{"sampler": "CLK_FILTER_LINEAR | CLK_FILTER_NEAREST"}"#,
        r#"{"image": "2D"}"#,
        r#"{"image": "2d", "order": "CL_R", "type": "CL_FLOAT", "width": 4}"#,
        r#"{"image": "2d", "order": "CL_R", "type": "CL_FLOAT", "width": 4, "height": 2, "row_pitch": 4}"#,
    ];
    let texts = (launches.map(String::from).into_iter()).chain(arguments.map(with_arguments));
    let refusals: Vec<_> = texts.map(|text| refusal_in(Path::new(""), &text)).collect();
    insta::assert_snapshot!(refusals.join("\n"), @r#"
    the file is empty
    not JSON: EOF while parsing an object at line 1 column 1
    expected an object, found 7
    nested over 128 levels deep, at line 1
    it holds launches by name (blur, sum), but must hold one launch; take one out, as with `jq '."blur"'`
    it holds a list of 1 value, but must hold one launch; take one out, as with `jq '.[0]'`
    `kernel` is missing
    `kernel` is given twice at line 1 column 24
    unknown key `globl`; the keys here are kernel, global, local, offset, args, storages, local_is_chosen, only_groups, build
    the global size has 0 dimensions, and a launch has 1 to 3
    the global size has 4 dimensions, and a launch has 1 to 3
    global[1]: expected a whole number from 0 to 18446744073709551615, found -1
    the global size holds a 0
    the local size holds a 0
    the global size has 2 dimensions, but the local size has 1
    the global size 4294967296 x 4294967296 makes more work-items than 64 bits can count
    the local size 512 x 512 is over the 65536 work-items that a group may have
    the offset and the global size add up to more than 64 bits hold
    only_groups: [2, 3] reaches beyond 2, where they must end
    only_groups: [0, 2] overlaps an earlier range
    args: expected a list, found {"int":1}
    args[0]: expected an argument, such as {"buffer": 1024}, {"local": 256}, {"int": 7}, {"float4": [1, 2, 3, 4]} or {"bytes": "00ff"}, or one with the key `image` or `sampler`, found 5
    args[1]: expected an argument, such as {"buffer": 1024}, {"local": 256}, {"int": 7}, {"float4": [1, 2, 3, 4]} or {"bytes": "00ff"}, or one with the key `image` or `sampler`, found {"integer":1}
    args[0]: unknown key `uint`; the keys here are int
    args[0].int: expected a whole number from -2147483648 to 2147483647, found 1.5
    args[0].uint: expected a whole number from 0 to 4294967295, found -1
    args[0].ulong: expected a whole number from 0 to 18446744073709551615, found 1.8446744073709552e+19
    args[0].float: expected a number that fits into a float, found 1e+39
    not JSON: expected value at line 1 column 65; write NaN and infinities as "nan", "inf" and "-inf"
    args[0].float4: expected a list of 4 numbers, found [1,2]
    args[0].bytes: expected two hexadecimal digits for each byte, found "abc"
    args[0].local: expected a whole number from 1 to 4398046511104, found 0
    args[0].buffer: expected a whole number from 1 to 4398046511104, found "4 KiB"
    args[0].data[0]: expected typed values, as in {"float": [1, 2]}, or a file, found 1
    args[0].data: these values end at byte 8, but the buffer has 4 bytes
    args[0].data: byte 3 is given twice
    args[0].unset: [4, 4] is empty: a range is [start, end], without its end
    args[0].storage: there is no storage 0: `storages` lists 0, counted from 0
    args[0]: unknown key `origin`; the keys here are buffer, data, unset, missing, storage
    args[0].sampler: CLK_FILTER_NEAREST decides what an earlier constant has decided
    args[0].image: expected one of 1d, 1d_buffer, 1d_array, 2d, 2d_array, 3d, found "2D"
    args[0]: `height` is missing
    args[0].row_pitch: expected a whole number from 16 to 4398046511104, found 4
    "#);
}

#[test]
fn a_data_file_must_hold_exactly_its_ranges() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("in.bin"), [1, 2, 3, 4]).unwrap();
    let buffer =
        |size: u64, data| with_arguments(&json!({"buffer": size, "data": data}).to_string());

    let far = 4 << 30;
    let sparse = json!({"file": "in.bin", "ranges": [[far - 3, far], 1]});
    let file = parse(buffer(far, sparse).as_bytes(), folder).unwrap();
    assert_eq!(bytes_at(&file.launch.storages[0], 0, 3), [0, 4, 0]);
    assert_eq!(bytes_at(&file.launch.storages[0], far - 4, 4), [0, 1, 2, 3]);

    for (name, why) in [
        ("in.bin", "in.bin holds 4 bytes, but must hold 8"),
        ("out.bin", "args[0].data.file: cannot read "),
        (".", "is not a regular file"),
    ] {
        let refusal = refusal_in(folder, &buffer(8, json!({ "file": name })));
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn missing_bytes_do_not_pass_for_zeros() {
    let launch = launch_of(&with_arguments(r#"{"buffer": 8, "missing": [[4, 8]]}"#));
    assert_eq!(bytes_at(&launch.storages[0], 0, 4), [0; 4]);
    assert!(launch.storages[0].contents.read(2, &mut [0; 4]).is_err());
}

#[test]
fn too_large_a_file_is_refused() {
    let refusal = refusal_in(Path::new(""), &" ".repeat(MAX_BYTES as usize + 1));
    assert!(refusal.starts_with("larger than the 16 MiB"), "{refusal}");
}

/// Mostly zeros, with few or many ranges that are set and that are missing.
fn any_storage() -> impl Strategy<Value = (Vec<u8>, ByteRanges, ByteRanges)> {
    (64..200_000u64).prop_flat_map(|size| {
        let range = (0..size, 1..40u64).prop_map(move |(start, n)| start..size.min(start + n));
        let ranges = prop_oneof![vec(range.clone(), 0..3), vec(range, 70..90)];
        let marks = vec((0..size as usize, any::<u8>()), 0..3);
        (ranges.clone(), ranges, marks).prop_map(move |(set, missing, marks)| {
            let mut bytes = vec![0; size as usize];
            for (offset, byte) in marks {
                bytes[offset] = byte;
            }
            (
                bytes,
                set.into_iter().collect(),
                missing.into_iter().collect(),
            )
        })
    })
}

fn any_argument() -> impl Strategy<Value = (Argument, Option<NumberType>)> {
    let views = (0..2usize, 0..16u64, 24..48u64).prop_map(|(s, at, size)| view(s, at, size));
    let images = (views.clone(), select(vec![0x10b2, 0x4076])).prop_map(|(view, order)| Image {
        view,
        kind: ImageKind::ThreeD,
        channel_order: order,
        channel_type: 0x10d2,
        width: 2,
        height: 2,
        depth: 2,
        layers: 1,
        row_pitch: 5,
        slice_pitch: 11,
    });
    let samplers = (0..10u32, select(vec![0x10, 0x20])).prop_map(|(low, filter)| low | filter);
    let untyped = prop_oneof![
        views.prop_map(Argument::Buffer),
        images.prop_map(Argument::Image),
        samplers.prop_map(Argument::Sampler),
        Just(Argument::Null),
        (1..9999u64).prop_map(|bytes| Argument::Local { bytes }),
        vec(any::<u8>(), 0..40).prop_map(Argument::Value),
    ];
    let names = "char ushort3 int long ulong2 half8 float float16 double double3";
    let types: Vec<_> = names.split(' ').filter_map(NumberType::named).collect();
    let typed = select(types).prop_flat_map(|ty| {
        vec(any::<u8>(), ty.bytes()).prop_map(move |bytes| (Argument::Value(bytes), Some(ty)))
    });
    prop_oneof![untyped.prop_map(|argument| (argument, None)), typed]
}

fn any_grid() -> impl Strategy<Value = Grid> {
    vec((0..u64::MAX / 2, 41..9999u64, 1..20u64), 1..=3).prop_map(|axes| {
        let (offset, global, local): (Vec<_>, Vec<_>, Vec<_>) = axes.into_iter().collect();
        Grid::new(&offset, &global, &local).unwrap()
    })
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn what_is_written_is_read_as_the_same_launch(
        grid in any_grid(),
        is_local_size_chosen: bool,
        arguments in vec(any_argument(), 0..8),
        memory in vec(any_storage(), 2),
        only_groups in proptest::option::of(Just(vec![2..3, 0..2])),
    ) {
        let (mut storages, mut missing) = (Vec::new(), Vec::new());
        for (bytes, set, left_out) in memory {
            storages.push(Storage { size: bytes.len() as u64, set, contents: Arc::new(bytes) });
            missing.push(left_out);
        }
        let (arguments, value_types) = arguments.into_iter().unzip();
        let kernel = "a \"kernel\"\n".to_owned();
        let launch = Launch { kernel, grid, is_local_size_chosen, arguments, storages };
        assert_round_trip(&LaunchFile { launch, value_types, missing, only_groups, build: None });
    }
}

fn assert_round_trip(written: &LaunchFile) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.json");
    write(&path, written).unwrap();
    let reread = read(&path).unwrap();

    let plain = |file: &LaunchFile| {
        let launch = file.launch.clone();
        let sizes = (launch.grid, launch.is_local_size_chosen);
        let left_out = (file.missing.clone(), file.only_groups.clone());
        (launch.kernel, sizes, launch.arguments, left_out)
    };
    assert_eq!(plain(&reread), plain(written));
    let memory = |file: &LaunchFile| {
        let mut storages = Vec::new();
        for (storage, missing) in file.launch.storages.iter().zip(&file.missing) {
            let whole = 0..storage.size;
            let bytes = |kept: Range<u64>| bytes_at(storage, kept.start, kept.end - kept.start);
            let kept: Vec<_> = missing.gaps(&whole).map(bytes).collect();
            storages.push((storage.size, storage.set.clone(), kept));
        }
        storages
    };
    assert!(memory(&reread) == memory(written));
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn no_change_of_a_value_panics(
        changes in vec((any::<prop::sample::Index>(), select(vec![
            "0", "1", "-1", "0.5", "2147483647", "4398046511104", "18446744073709551615", "1e308",
            "null", "true", "[]", "[[]]", "{}", "\"\"", "\"file\"", "\"3d\"", "\"storage\"",
        ])), 1..3),
    ) {
        let mut text = EVERY_FORM.to_owned();
        for (which, value) in changes {
            let token = crate::text::pattern!(r#""[^"]*"|-?[0-9.]+|\[[0-9, ]*\]"#);
            let tokens: Vec<_> = token.find_iter(&text).map(|found| found.range()).collect();
            text.replace_range(which.get(&tokens).clone(), value);
        }
        crate::fuzzing::launch(text.as_bytes());
    }
}
