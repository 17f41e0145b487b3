//! `clscope check --launch`, on a machine with no driver.

use serde_json::{Value, json};

use crate::support::*;

/// Overruns on line 2 unless `out` has room for each work-item.
const FILL: &str = "\
__kernel void fill(__global float *out, float value) {
    out[get_global_id(0)] = value;
}
";

fn fill(bytes: u64) -> Value {
    let arguments = json!([{"buffer": bytes}, {"float": 1.5}]);
    json!({"kernel": "fill", "global": [1024], "local": [64], "args": arguments})
}

fn changed(mut launch: Value, changes: Value) -> Value {
    let fields = launch.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    launch
}

fn check(source: &str, launch: &Value, more: &[&str]) -> Output {
    let machine = Machine::new().file("k.cl", source);
    let machine = machine.file("l.json", launch.to_string());
    machine.run(&[&["check", "k.cl", "--launch", "l.json"], more].concat())
}

/// As in `2 out-of-bounds`.
fn findings(output: &Output) -> Vec<String> {
    let json = output.json();
    let brief = |it: &Value| format!("{} {}", it["line"], it["id"].as_str().unwrap());
    let findings = json["findings"].as_array().unwrap();
    findings.iter().map(brief).collect()
}

#[test]
fn an_overrun_is_found_in_every_format() {
    check(FILL, &fill(4000), &[])
        .status(1)
        .prints("out[get_global_id(0)] = value;")
        .prints("1 error, 0 warnings.\nExecuted 16 of 16 groups of `fill`");

    let output = check(FILL, &fill(4000), &["--json"]).status(1);
    assert_eq!(findings(&output), ["2 out-of-bounds"]);
    let coverage =
        json!({"launches": 1, "launches_checked": 1, "groups": 16, "groups_checked": 16});
    assert_eq!(output.json()["coverage"], coverage);

    let sarif = check(FILL, &fill(4000), &["--sarif"]).status(1).json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "out-of-bounds");
}

#[test]
fn lines_with_one_cure_are_one_finding_in_the_text_and_all_in_the_json() {
    let source = "\
__kernel void fill(__global float *out, float value) {
    float old = out[get_global_id(0)];
    out[get_global_id(0)] = old + value;
}";
    check(source, &fill(4000), &[])
        .status(1)
        .prints("the same cause at k.cl:3")
        .prints("1 error, 0 warnings.");
    let output = check(source, &fill(4000), &["--json"]);
    assert_eq!(findings(&output), ["2 out-of-bounds", "3 out-of-bounds"]);
    assert_eq!(output.json()["findings"][1]["caused_by"], "out-of-bounds");

    // What a comment allows speaks for no other line.
    let allowed = source.replacen("];", "]; // clscope: allow(out-of-bounds)", 1);
    check(&allowed, &fill(4000), &[])
        .status(1)
        .prints("1 error, 0 warnings; 1 finding allowed");
}

#[test]
fn a_comment_on_either_side_allows_a_race() {
    let source = "\
__kernel void fill(__global float *out, float value) {
    out[get_global_id(0)] = value; FIRST
    float next = out[get_global_id(0) ^ 1]; SECOND
}";
    let with = |first, second| {
        let source = source.replace("FIRST", first).replace("SECOND", second);
        check(&source, &fill(4096), &[])
    };
    let comment = "// clscope: allow(data-race)";
    with("", "").status(1);
    with(comment, "").ok().prints("1 finding allowed");
    with("", comment).ok().prints("1 finding allowed");
}

#[test]
fn a_kernel_s_name_need_not_be_ascii() {
    let launch = changed(fill(4000), json!({"kernel": "füllen"}));
    let output = check(&FILL.replace("fill", "füllen"), &launch, &[]).status(1);
    output.prints("1 launch of `füllen`");
}

#[test]
fn a_clean_launch_says_what_was_executed() {
    let output = check(FILL, &fill(4096), &[]).ok();
    assert_eq!(output.err, "");
    assert_eq!(
        output.out,
        "1 kernel in 1 file: 0 errors, 0 warnings.\n\
         Executed 16 of 16 groups of `fill`, with global size 1024 and local size 64.\n\
         Other sizes, arguments or data may show faults that these do not.\n\
         local-memory-limit, work-group-limit and missing-fp64 were skipped: they need --target.\n"
    );
}

#[test]
fn offsets_and_open_or_uneven_local_sizes_are_honoured() {
    let with = |changes| check(FILL, &changed(fill(4000), changes), &[]);
    let uneven = with(json!({"global": [1000]})).ok();
    uneven.prints("the last groups are smaller");
    with(json!({"global": [1000], "offset": [1]})).status(1);
    let open = with(json!({"global": [1000], "local": null})).ok();
    open.prints("local size 250.\nThe launch leaves the local size open");

    let required = format!("__attribute__((reqd_work_group_size(8, 1, 1))) {FILL}");
    let open = changed(fill(4096), json!({"local": null}));
    let output = check(&required, &open, &[]).ok();
    output.prints("local size 8.").never("open");
}

#[test]
fn data_flags_and_shared_storages_reach_the_kernel() {
    let source = "\
typedef struct { char tag; int extra; } Options;
__kernel void k(__global const int *index, __global int *a, __global int *b, Options options) {
    size_t i = get_global_id(0);
    a[index[i] * SCALE + options.extra] = b[i];
}";
    let run = |index: Value, second: Value, extra: &str| {
        let options = json!({"bytes": format!("00 000000 {extra}000000")});
        let arguments = json!([index, {"buffer": 8, "storage": 0}, second, options]);
        let storages = json!([{"size": 16}]);
        let launch = json!({"kernel": "k", "global": [2], "args": arguments, "storages": storages});
        let indices = [1, 0].map(i32::to_le_bytes).concat();
        // Data files are named from the launch file's folder.
        let machine = Machine::new().file("k.cl", source);
        let machine = machine.file("in/index.bin", indices);
        let path = machine.write("in/l.json", launch.to_string());
        findings(&machine.run(&[
            "check",
            "k.cl",
            "--launch",
            &path,
            "--json",
            "--",
            "-DSCALE=1",
        ]))
    };
    let typed = |values| json!({"buffer": 8, "data": {"int": values}});
    let in_file = || json!({"buffer": 8, "data": {"file": "index.bin"}});
    let from = |origin| json!({"buffer": 8, "storage": 0, "origin": origin});

    assert_eq!(run(in_file(), from(8), "00"), [] as [&str; 0]);
    assert_eq!(run(in_file(), from(8), "01"), ["4 out-of-bounds"]);
    assert_eq!(run(typed([0, 2]), from(8), "00"), ["4 out-of-bounds"]);
    assert_eq!(run(in_file(), from(0), "00"), ["4 data-race"]);
    let unset = json!({"buffer": 8, "data": {"int": [0, 1]}, "unset": [[4, 8]]});
    assert_eq!(run(unset, from(8), "00"), ["4 uninitialized-read"]);
}

#[test]
fn a_saved_source_has_its_saved_headers_and_the_user_s_own_has_the_present_ones() {
    let source = format!(
        "#include \"shift.h\"\n{}",
        FILL.replace("(0)]", "(0) + SHIFT]")
    );
    let unit = json!({"options": [], "folder": "..", "headers": {"shift.h": "copy.h"}});
    let launch = changed(fill(4096), json!({"build": {"units": [unit]}}));
    let machine = Machine::new()
        .file("k.cl", &source)
        .file("shift.h", "#define SHIFT 0\n")
        .file("saved/fill.cl", &source)
        .file("saved/copy.h", "#define SHIFT 1\n")
        .file("saved/fill.json", launch.to_string());
    let check = |source| machine.run(&["check", source, "--launch", "saved/fill.json"]);
    check("saved/fill.cl").status(1).prints("out-of-bounds");
    check("k.cl").ok().prints("0 errors");
}

#[test]
fn other_kernels_and_the_target_are_still_checked() {
    let source = format!(
        "{FILL}__kernel void wide(__global int *io) {{
            __local int tile[10000];
            io[0] = tile[10000];
        }}"
    );
    let machine = Machine::new().file("t.json", simple("A").to_string());
    let flags = ["--json", "--target", &machine.path("t.json")];
    let mut ids = findings(&check(&source, &fill(4000), &flags).status(1));
    ids.iter_mut().for_each(|brief| drop(brief.drain(..2)));
    assert_eq!(
        ids,
        ["out-of-bounds", "local-memory-limit", "out-of-bounds"]
    );
}

#[test]
fn what_is_left_out_is_not_called_clean() {
    let some = changed(fill(4000), json!({"only_groups": [[0, 3]]}));
    check(FILL, &some, &[])
        .ok()
        .prints("Not checked: 13 groups of `fill`, since the launch file names only some.")
        .never("Other sizes");

    let slow = "\
__kernel void k(__global uint *io) {
    for (uint i = 0; i < 5000; i++) io[0] += i;
}";
    let launch = json!({"kernel": "k", "global": [1], "args": [{"buffer": 4}]});
    let stopped = check(slow, &launch, &["--max-steps", "1K", "--json"]).ok();
    assert_eq!(findings(&stopped), ["2 not-checked"]);
    assert_eq!(stopped.json()["coverage"]["groups_checked"], 0);
    stopped.prints("--max-steps").prints("1 group of `k`");
    let finished = check(slow, &launch, &["--max-steps", "100M"]).ok();
    finished.prints("Executed 1 of 1 group");
}

#[test]
fn a_whole_launch_settles_a_kernel_that_the_static_checks_cannot_read() {
    let source = FILL.replace("    out[", "    if (value < 0) __asm__(\"nop\");\n    out[");
    let machine = Machine::new().file("k.cl", &source);
    machine.run(&["check", "k.cl"]).ok().prints("not-checked");
    check(&source, &fill(4096), &[]).ok().never("not-checked");
}

#[test]
fn a_launch_that_does_not_fit_is_refused() {
    let source = "typedef struct { int a, b; } Pair;
        __attribute__((reqd_work_group_size(4, 1, 1)))
        __kernel void k(__global int *out, __local int *scratch, int n, Pair pair,
                        __read_only image2d_t image) {}
        __kernel void other(void) {}";
    let image = |kind| json!({"image": kind, "order": "CL_R", "type": "CL_FLOAT", "width": 1});
    let arguments = json!([
        {"buffer": 4}, {"local": 4}, {"uint": 1}, {"int2": [1, 2]},
        changed(image("2d"), json!({"height": 1})),
    ]);
    let good = json!({"kernel": "k", "global": [8], "local": [4], "args": arguments});
    check(source, &good, &[]).ok();

    let mut refusals = String::new();
    for (place, value) in [
        ("/kernel", json!("blur")),
        ("/args", json!([{"buffer": 4}])),
        ("/args/0", json!({"local": 4})),
        ("/args/1", json!({"buffer": null})),
        ("/args/2", json!({"float": 1})),
        ("/args/2", json!({"long": 1})),
        ("/args/2", json!({"buffer": 4})),
        ("/args/3", json!({"bytes": "00"})),
        ("/args/4", image("1d")),
        ("/local", json!([8])),
        ("/global", json!([1u64 << 40])),
        ("/args/0/buffer", json!(-1)),
    ] {
        let mut launch = good.clone();
        *launch.pointer_mut(place).unwrap() = value;
        let output = check(source, &launch, &[]).status(2);
        assert_eq!(output.out, "");
        refusals += &output.err;
    }
    insta::assert_snapshot!(refusals);
}

#[test]
fn bad_usage_and_bad_files_end_with_status_2() {
    let machine = Machine::new().file("k.cl", FILL);
    let run = |words: &[&str]| machine.run(&[&["check", "k.cl"], words].concat()).status(2);
    run(&["--launch", "l.json"]).warns("cannot read l.json");
    run(&["k.cl", "--launch", "l.json"]).warns("--launch takes one FILE");
    run(&["--max-steps", "5"]).warns("--launch");
    run(&["--launch", "l.json", "--max-steps", "0"]).warns("above 0");

    let broken = check("int broken(", &fill(4), &[]).status(2);
    broken.warns("k.cl does not compile");
    let options = changed(fill(4), json!({"build": "-DX"}));
    check(FILL, &options, &[]).status(2).warns("after `--`");
    let hostile = changed(fill(4), json!({"kernel": "\u{1b}[2J"}));
    check(FILL, &hostile, &[]).status(2).never("\u{1b}");
}
