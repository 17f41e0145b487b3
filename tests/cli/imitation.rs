//! `replay --on`: for each kind of limit, one program that passes on PoCL and fails under a report,
//! with the standard's code and a line that says why.

use serde_json::{Value, json};

use crate::support::*;

const RGBA_FLOAT: &str = "0x10b5 0x10de";
const R_FLOAT: &str = "0x10b0 0x10de";

/// PoCL, the program that asks things of it, and a report.
struct Bench {
    machine: Machine,
    program: String,
}

impl Bench {
    /// The report has one OpenCL 1.2 GPU, called Small, with these changes.
    fn new(changes: Value) -> Bench {
        Bench::of(&report(&[platform("Acme", &[gpu("Small", changes)])]))
    }

    /// The same for a device and a platform of this version.
    fn of_version(version: &str, mut changes: Value) -> Bench {
        let version = json!(format!("OpenCL {version} Acme"));
        changes["CL_DEVICE_VERSION"] = version.clone();
        let mut platform = platform("Acme", &[gpu("Small", changes)]);
        platform["properties"]["CL_PLATFORM_VERSION"] = version;
        Bench::of(&report(&[platform]))
    }

    fn of(report: &Value) -> Bench {
        Bench::on(Machine::new().real(POCL), report)
    }

    fn on(machine: Machine, report: &Value) -> Bench {
        machine.write("report.json", report.to_string());
        let program = machine.compile("demands", &read(fixture("demands.c")), &[]);
        Bench { machine, program }
    }

    fn replay(&self, flags: &[&str], command: &[&str]) -> Output {
        let start = ["replay", "report.json", "--on", "0:0"];
        (self.machine).run(&[&start, flags, &["--"], command].concat())
    }

    fn replayed(&self, words: &[&str]) -> Output {
        self.replay(&[], &[&[self.program.as_str()], words].concat())
    }

    #[track_caller]
    fn allows(&self, words: &str, answer: &str) {
        let output = self.replayed(&Vec::from_iter(words.split(' ')));
        assert_eq!(output.ok().never(" fails").out.trim_end(), answer);
    }

    /// PoCL takes what the report's device refuses. `failure` is the call and its code.
    #[track_caller]
    fn refuses(&self, words: &str, failure: &str, reason: &str) {
        self.refuses_words(&Vec::from_iter(words.split(' ')), failure, reason);
    }

    #[track_caller]
    fn refuses_words(&self, words: &[&str], failure: &str, reason: &str) -> Output {
        self.machine.program(&self.program, words).ok();
        let output = self.replayed(words).status(1).warns(reason);
        assert_eq!(output.out.trim_end(), failure);
        output
    }

    #[track_caller]
    fn refuses_source(&self, source: &str, options: &str, reason: &str) -> Output {
        self.refuses_words(&["source", source, options], "clBuildProgram -11", reason)
    }

    /// What a kernel stores, on PoCL alone and under the report.
    fn results(&self, body: &str, options: &str) -> [String; 2] {
        let words = ["source", &kernel(body), options];
        let alone = self.machine.program(&self.program, &words);
        [alone, self.replayed(&words)].map(|output| output.ok().out.trim_end().into())
    }

    /// The device's properties as a program is shown them.
    fn shown(&self) -> Value {
        let snapshot = self.replay(&[], &[CLSCOPE, "snapshot"]).ok().json();
        snapshot["platforms"][0]["devices"][0]["properties"].clone()
    }
}

fn kernel(body: &str) -> String {
    format!("kernel void k(global int *out) {{\n{body}\n}}")
}

/// Stores 1 for each macro that is defined.
fn tests_macros(names: &[&str]) -> String {
    let test = |(index, name)| format!("#ifdef {name}\nout[{index}] = 1;\n#endif\n");
    names.iter().enumerate().map(test).collect()
}

fn names_in(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item["name"].as_str().unwrap()).collect()
}

#[test]
fn work_groups() {
    let bench = Bench::new(json!({
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 256,
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": [256, 256, 16],
    }));
    bench.refuses(
        "groups 512 1 1 512 1 1",
        "clEnqueueNDRangeKernel -54",
        "clscope: clEnqueueNDRangeKernel fails with CL_INVALID_WORK_GROUP_SIZE (-54): \
         the launch asks for 512 work-items a group; Small allows 256 (kernel k)\n",
    );
    let reason = "the launch asks for 32 work-items a group in dimension 2; Small allows 16";
    bench.refuses("groups 1 1 32 1 1 32", "clEnqueueNDRangeKernel -55", reason);
    bench.allows("largest_group", "ok 256 256 1 1");
    // Left to the driver, a group divides the launch and keeps to each limit.
    bench.allows("groups 3000 1 1 0 0 0", "ok 3000 250 1 1");
    bench.allows("groups 2 3 64 0 0 0", "ok 384 2 3 16");

    let source = "__attribute__((reqd_work_group_size(512, 1, 1))) kernel void k(global int *o) {}";
    let required = bench.replayed(&["source", source, ""]).status(1);
    required.warns("asks for 512 work-items a group");
    // PoCL has no uneven groups either, so only the explanation differs.
    let uneven = bench.replayed(&["groups", "10", "1", "1", "4", "1", "1"]);
    (uneven.prints("clEnqueueNDRangeKernel -54"))
        .warns("10 work-items in groups of 4; Small has no uneven groups");
}

#[test]
fn a_launch_in_a_command_buffer_is_held_to_the_limits_too() {
    let bench = Bench::new(json!({
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 256,
        "CL_DEVICE_EXTENSIONS": "cl_khr_command_buffer",
    }));
    bench.refuses(
        "recorded 512",
        "clCommandNDRangeKernelKHR -54",
        "allows 256",
    );
    bench.allows("recorded 256", "ok 256");
}

#[test]
fn local_memory() {
    let bench = Bench::new(json!({"CL_DEVICE_LOCAL_MEM_SIZE": 32768}));
    let reason = "the launch asks for 32772 bytes of local memory; Small allows 32 KiB";
    bench.refuses("local 16384 16388", "clEnqueueNDRangeKernel -5", reason);
    bench.refuses("local 32768 4", "clEnqueueNDRangeKernel -5", reason);
    bench.allows("local 16384 16384", "ok 7 0 0 0");
}

#[test]
fn local_memory_is_counted_rightly_where_the_real_driver_overstates_it() {
    let machine = Machine::new()
        .real(RUSTICL)
        .variable("RUSTICL_ENABLE", "llvmpipe");
    let device = gpu("Small", json!({"CL_DEVICE_LOCAL_MEM_SIZE": 16384}));
    let bench = Bench::on(machine, &report(&[platform("Acme", &[device])]));
    bench.refuses(
        "local 8192 8196",
        "clEnqueueNDRangeKernel -5",
        "asks for 16388 bytes",
    );
    bench.allows("local 8192 8192", "ok 7 0 0 0");
}

#[test]
fn constant_memory() {
    let bench = Bench::new(json!({"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": 65536}));
    let reason = "asks for 128 KiB of constant memory in argument 1; Small allows 64 KiB";
    bench.refuses("constant 131072 4", "clEnqueueNDRangeKernel -5", reason);
    bench.refuses(
        "constant 131072 4 linked",
        "clEnqueueNDRangeKernel -5",
        reason,
    );
    bench.allows("constant 65536 131072", "ok 1 0 0 0");
}

#[test]
fn the_number_of_each_kind_of_argument() {
    let kinds = [
        ("CONSTANT_ARGS", "c", "constant buffers"),
        ("READ_IMAGE_ARGS", "r", "images to read"),
        ("WRITE_IMAGE_ARGS", "w", "images to write"),
        ("SAMPLERS", "s", "samplers"),
    ];
    let limits = kinds.map(|(query, ..)| (format!("CL_DEVICE_MAX_{query}"), json!(1)));
    let bench = Bench::new(Value::Object(limits.into_iter().collect()));
    bench.allows("arguments crws", "ok 1 0 0 0");
    for (_, letter, noun) in kinds {
        let reason = format!("the launch asks for 2 {noun}; Small allows 1");
        bench.refuses(
            &format!("arguments {letter}{letter}"),
            "clEnqueueNDRangeKernel -5",
            &reason,
        );
    }
}

#[test]
fn values_reach_a_kernel_as_they_are_and_count_by_their_size() {
    let bench = Bench::new(json!({"CL_DEVICE_MAX_PARAMETER_SIZE": 256}));
    bench.allows("values 240", "ok 1 0 0 0");
    let reason = "the launch asks for 268 bytes of arguments; Small allows 256";
    bench.refuses("values 256", "clEnqueueNDRangeKernel -5", reason);
}

#[test]
fn without_a_real_device_sub_buffers_are_made_and_limits_explained() {
    let limits =
        json!({"CL_DEVICE_MAX_MEM_ALLOC_SIZE": 8192, "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 8 * 4096});
    let Bench { machine, program } = Bench::new(limits);
    let run = |steps: [&str; 2]| {
        machine.run(
            &[
                &["replay", "report.json", "--", &program, "memory"],
                &steps[..],
            ]
            .concat(),
        )
    };
    run(["8192", "p4096"]).ok().never(" fails");
    run(["8192", "p8192"]).prints("clCreateSubBuffer -30");
    run(["8192", "p128"])
        .prints("clCreateSubBuffer -13")
        .warns("alignment of sub-buffers");
    run(["8192", "8193"])
        .prints("clCreateBuffer -61")
        .warns("largest allocation");
}

#[test]
fn allocations() {
    let bench = Bench::new(json!({
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 0x10000,
        "CL_DEVICE_GLOBAL_MEM_SIZE": 0x20000,
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 8 * 4096,
    }));
    let reason = "the buffer asks for 65537 bytes; Small allows 64 KiB at a time";
    bench.refuses("memory 0x10001", "clCreateBuffer -61", reason);
    let reason = "the buffer asks for 1 KiB, and 128 KiB are in use; Small has 128 KiB in all";
    bench.refuses("memory 0x10000 0x10000 1024", "clCreateBuffer -4", reason);
    let reason = "the sub-buffer begins at byte 2048; Small allows multiples of 4096";
    bench.refuses("memory 0x10000 p2048", "clCreateSubBuffer -13", reason);

    bench.allows("memory 0x10000 0x10000 r 0x10000 p4096 h0x10000", "ok");
    // A buffer's memory is in use until its sub-buffer is released too.
    bench.refuses(
        "memory 0x10000 p0 0x10000 r 4",
        "clCreateBuffer -4",
        "in all",
    );
    bench.allows("memory 0x10000 p0 0x10000 r r 4", "ok");
}

#[test]
fn shared_memory_counts_like_buffers() {
    let limits = json!({
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 4096,
        "CL_DEVICE_GLOBAL_MEM_SIZE": 8192,
        "CL_DEVICE_SVM_CAPABILITIES": 1,
    });
    let bench = Bench::of_version("2.0", limits);
    let reason = "clSVMAlloc fails: the allocation asks for 4097 bytes";
    bench.refuses("memory s4097", "clSVMAlloc 1", reason);
    bench.refuses("memory s4096 4096 s4", "clSVMAlloc 1", "8 KiB in all");
    bench.refuses(
        "memory f64",
        "clSVMAlloc 1",
        "has no fine-grained shared memory",
    );
    bench.allows("memory s4096 4096 r s4096", "ok");
}

#[test]
fn images_on_a_device_without_them() {
    let bench = Bench::new(json!({"CL_DEVICE_IMAGE_SUPPORT": false}));
    let image = format!("image 8 8 {RGBA_FLOAT}");
    bench.refuses(&image, "clCreateImage -59", "Small has no images");
    bench.allows("formats", "ok");
    let macros = tests_macros(&["__IMAGE_SUPPORT__"]);
    assert_eq!(bench.results(&macros, ""), ["ok 1 0 0 0", "ok 0 0 0 0"]);
    let source = format!("kernel void j(read_only image2d_t in) {{}}\n{}", kernel(""));
    bench.refuses_source(&source, "", "the source uses image2d_t");
}

#[test]
fn the_sizes_and_formats_of_images() {
    let mut device = gpu(
        "Small",
        json!({
            "CL_DEVICE_IMAGE2D_MAX_WIDTH": 1024,
            "CL_DEVICE_IMAGE2D_MAX_HEIGHT": 512,
            "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 4 << 20,
        }),
    );
    // PoCL lacks the second.
    let formats = ["CL_RGBA CL_FLOAT", "CL_RGB CL_UNORM_SHORT_565"];
    device["image_formats"] =
        json!([{"image_types": ["2d"], "accesses": ["read-only"], "formats": formats}]);
    let bench = Bench::of(&report(&[platform("Acme", &[device])]));
    let image = |size, format| format!("image {size} {format}");

    let reason = "the image's height is 513; Small allows 512";
    bench.refuses(&image("8 513", RGBA_FLOAT), "clCreateImage -40", reason);
    let reason = "the image's format is CL_R CL_FLOAT, which Small does not list";
    bench.refuses(&image("8 8", R_FLOAT), "clCreateImage -10", reason);
    let reason = "the image asks for 8 MiB; Small allows 4 MiB at a time";
    bench.refuses(&image("1024 512", RGBA_FLOAT), "clCreateImage -4", reason);
    bench.allows(&image("1024 256", RGBA_FLOAT), "ok 1024 0 0 0");
    let listed = bench.replayed(&["formats"]).warns("1 image format");
    assert_eq!(listed.out, "ok 10b5/10de\n");
}

#[test]
fn extensions() {
    let listed = "cl_khr_fp64 cl_khr_int64_extended_atomics cl_amd_media_ops";
    let bench = Bench::of_version("3.0", json!({"CL_DEVICE_EXTENSIONS": listed}));
    let shown = bench.shown();
    assert_eq!(shown["CL_DEVICE_EXTENSIONS"], listed);
    let versioned = names_in(&shown["CL_DEVICE_EXTENSIONS_WITH_VERSION"]);
    assert_eq!(versioned.join(" "), listed);
    let features = names_in(&shown["CL_DEVICE_OPENCL_C_FEATURES"]);
    assert!(features.contains(&"__opencl_c_fp64"), "{features:?}");
    assert!(!features.contains(&"__opencl_c_3d_image_writes"));

    let macros = tests_macros(&[
        "cl_khr_int64_base_atomics",
        "__opencl_c_3d_image_writes",
        "cl_khr_int64_extended_atomics",
        "cl_amd_media_ops",
    ]);
    let results = bench.results(&macros, "-cl-std=CL3.0");
    assert_eq!(results, ["ok 1 1 1 0", "ok 0 0 1 0"]);
    bench.refuses(
        "address clCreateCommandBufferKHR",
        "clCreateCommandBufferKHR 1",
        "the program gets no clCreateCommandBufferKHR: it needs cl_khr_command_buffer",
    );
}

#[test]
fn writing_to_a_3d_image_takes_its_extension() {
    let bench = Bench::new(json!({}));
    let source = |access| {
        format!(
            "kernel void j({access} image3d_t volume) {{}}\n{}",
            kernel("")
        )
    };
    let reason = "the kernel j writes to a 3D image, which needs cl_khr_3d_image_writes";
    let refused = bench.refuses_source(&source("write_only"), "", reason);
    refused.warns(&format!("status -2, log: error: {reason}"));
    bench.replayed(&["source", &source("read_only"), ""]).ok();
}

#[test]
fn doubles() {
    let bench = Bench::new(json!({"CL_DEVICE_EXTENSIONS": "cl_khr_icd"}));
    let shown = bench.shown();
    assert_eq!(shown["CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"], 0);
    assert_eq!(shown["CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE"], 0);

    let reason = "the source uses double, which needs cl_khr_fp64; Small lacks that";
    let plain = bench.refuses_source(&kernel("double d = *out; *out = d;"), "", reason);
    // The status is that of an error, and the log has the source's own line.
    plain.warns("status -2").warns("<source>:2:");
    bench
        .machine
        .write("real.h", "typedef PASTE(double, 4) real;\n");
    let hidden = format!(
        "#define PASTE(a, b) a##b\n#include \"real.h\"\n{}",
        kernel("")
    );
    bench.refuses_source(&hidden, "-I .", "the source uses double4");
    let conversion = kernel("*out = convert_double(*out);");
    bench.refuses_source(&conversion, "", "the source uses convert_double");

    let guarded =
        "/* double */ out[1] = sizeof 0.5;\n#ifdef cl_khr_fp64\n*out = sizeof(double);\n#endif";
    assert_eq!(
        bench.results(guarded, "-Werror"),
        ["ok 8 8 0 0", "ok 0 4 0 0"]
    );
    for absent in ["cl_khr_fp64", "double"] {
        let fallback =
            format!("#ifndef {absent}\n#define double float\n#endif\n*out = sizeof(double);");
        assert_eq!(bench.results(&fallback, "-Werror")[1], "ok 4 0 0 0");
    }
}

#[test]
fn amds_own_extension_gives_doubles_under_its_name() {
    let bench = Bench::new(json!({"CL_DEVICE_EXTENSIONS": "cl_amd_fp64"}));
    let body = tests_macros(&["cl_khr_fp64", "cl_amd_fp64"]) + "out[2] = sizeof(double);";
    assert_eq!(bench.results(&body, ""), ["ok 1 0 8 0", "ok 0 1 8 0"]);
}

#[test]
fn versions() {
    let bench = Bench::of_version("1.1", json!({"CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 1.1"}));
    let reason = "the build asks for -cl-std=CL1.2; Small has OpenCL C 1.1";
    let refused = bench.refuses_source(&kernel(""), "-w -cl-std=CL1.2", reason);
    refused.warns(&format!("status -2, log: error: {reason}"));
    let versions = "out[0] = __OPENCL_VERSION__; out[1] = __OPENCL_C_VERSION__;";
    assert_eq!(
        bench.results(versions, ""),
        ["ok 300 300 0 0", "ok 110 110 0 0"]
    );
    let newer_source = format!("static int one(void) {{ return 1; }}\n{}", kernel(""));
    bench.refuses_source(
        &newer_source,
        "",
        "with the macros of Small, as OpenCL C 1.1: error: <source>:1:1: ",
    );

    let reason = "it came with OpenCL 2.0; Acme has OpenCL 1.1";
    bench.refuses(
        "newer_queue 0",
        "clCreateCommandQueueWithProperties -59",
        reason,
    );
    let image = format!("image 8 8 {RGBA_FLOAT}");
    bench.refuses(&image, "clCreateImage -59", "it came with OpenCL 1.2");
}

#[test]
fn an_old_device_of_a_new_platform_has_its_functions_but_not_its_abilities() {
    let device = gpu("Small", json!({"CL_DEVICE_QUEUE_PROPERTIES": 2}));
    let mut platform = platform("Acme", &[device]);
    platform["properties"]["CL_PLATFORM_VERSION"] = json!("OpenCL 2.1 Acme");
    let bench = Bench::of(&report(&[platform]));
    bench.allows("newer_queue 2", "ok");
    bench.refuses(
        "memory s64",
        "clSVMAlloc 1",
        "Small has no shared virtual memory",
    );
    let failure = "clCreateCommandQueueWithProperties -35";
    bench.refuses("newer_queue 1", failure, "no queues that run out of order");
}

#[test]
fn a_limit_that_the_report_lacks_is_the_real_devices() {
    let device = json!({"properties": {"CL_DEVICE_NAME": "Bare"}});
    let bench = Bench::of(&report(&[json!({"devices": [device]})]));
    let real = bench.machine.run(&["snapshot"]).json();
    let (real, shown) = (
        &real["platforms"][0]["devices"][0]["properties"],
        bench.shown(),
    );
    for query in ["MAX_WORK_GROUP_SIZE", "LOCAL_MEM_SIZE", "DOUBLE_FP_CONFIG"] {
        let query = format!("CL_DEVICE_{query}");
        assert_eq!(shown[&query], real[&query]);
    }
    bench.allows("groups 2048 1 1 2048 1 1", "ok 2048 2048 1 1");
    bench.allows("newer_queue 1", "ok");
    assert_eq!(bench.results("*out = sizeof(double);", "")[1], "ok 8 0 0 0");
    (bench
        .replayed(&["memory", "0x10000000000"])
        .prints("clCreateBuffer -61"))
    .warns("where the report gives none: work-groups, local memory,")
    .warns("refuses it; no limit in the report does");
}

#[test]
fn the_start_says_what_is_not_imitated_and_where_the_report_offers_more() {
    let bench = Bench::new(json!({"CL_DEVICE_MAX_WORK_GROUP_SIZE": 1 << 20}));
    (bench.replay(&[], &["true"]).ok())
        .warns("computes for the 1 device of report.json")
        .warns("not imitated: speed, sub-group width, rounding, and the vendor's built-ins")
        .warns("Small offers more than the real device has: work-group size 1048576 (here ");
}

#[test]
fn a_program_gets_back_the_handles_that_it_holds() {
    let without_doubles = json!({"CL_DEVICE_EXTENSIONS": "cl_khr_icd"});
    let devices = [gpu("One", json!({})), gpu("Other", without_doubles)];
    let bench = Bench::of(&report(&[platform("Acme", &devices)]));
    let program = (bench.machine).compile("handles", &read(fixture("handles.c")), &[]);
    bench.machine.program(&program, &[]).ok().prints("right");
    let replayed = bench.replay(&[], &[&program]).ok();
    replayed.prints("right").never(" fails");
}

#[test]
fn each_device_of_a_context_has_its_own_limits_macros_and_build() {
    let small = json!({"CL_DEVICE_EXTENSIONS": "cl_khr_icd", "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 64});
    let devices = [gpu("Small", small), gpu("Large", json!({}))];
    let bench = Bench::of(&report(&[platform("Acme", &devices)]));
    let program = (bench.machine).compile("two", &read(fixture("two-devices.c")), &[]);
    let stored = |body: &str, builds: &[&str]| {
        let source = kernel(body);
        let command = [&[program.as_str(), &source], builds].concat();
        bench.replay(&[], &command).ok().out
    };
    // For each device: the build's status, the launch's code, and what it stored.
    assert_eq!(stored("*out = N;", &["0-DN=1", "1-DN=2"]), "0 0 1\n0 0 2\n");
    assert_eq!(stored("*out = N;", &["1-DN=2"]), "-1 -45 0\n0 0 2\n");
    assert_eq!(stored("*out = sizeof 0.5;", &["*"]), "0 0 4\n0 0 8\n");
    assert_eq!(
        stored("*out = sizeof(double);", &["*"]),
        "-2 -45 0\n0 0 8\n"
    );
}

#[test]
fn planted_faults_strike_and_all_else_computes() {
    let bench = Bench::new(json!({}));
    let run = |fault| bench.replay(&["--fault", fault], &[&bench.program, "largest_group"]);
    let at_argument = run("clSetKernelArg=-5").status(1);
    assert_eq!(
        at_argument.warns("(-5): --fault has planted that").out,
        "clSetKernelArg -5\n"
    );
    run("clBuildProgram=-11").status(1).warns("status -2");
    run("clEnqueueNDRangeKernel=crash").status(139);
    run("clCreateBuffer=slow:1").ok().prints("ok 1024 1024 1 1");

    // The program waits for the callback of its link before it looks at the code.
    let waits = r#"
        #include <CL/cl.h>
        #include <stdio.h>
        static void told(cl_program program, void *data) { printf("told "); }
        int main(void) {
            cl_int code;
            cl_context context = clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0);
            cl_program unit = clCreateProgramWithSource(context, 1, &(const char *){"int f();"}, 0, 0);
            printf("%d ", clCompileProgram(unit, 0, 0, 0, 0, 0, 0, told, 0));
            clLinkProgram(context, 0, 0, 0, 1, &unit, told, 0, &code);
            printf("%d", code);
        }"#;
    let waits = bench.machine.compile("waits", waits, &[]);
    let faults = [
        "--fault",
        "clCompileProgram=0",
        "--fault",
        "clLinkProgram=-17",
    ];
    assert_eq!(bench.replay(&faults, &[&waits]).out, "told 0 told -17");
}

#[test]
fn a_failure_that_the_report_shows_is_repeated_and_explained() {
    let query = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
    let mut device = gpu("Small", json!({query: null}));
    device["errors"] = json!({query: 209});
    device["error_steps"] = json!({query: "create-context"});
    let bench = Bench::of(&report(&[platform("Acme", &[device])]));
    let reason = "clCreateContext fails with 209: so it did for the tool that made the report";
    bench.refuses("formats", "clCreateContext 209", reason);
}

/// The fake driver stands for NVIDIA's, whose figure and log have its own bytes and lines in them.
#[test]
fn what_nvidias_driver_adds_is_not_held_against_a_program() {
    let run = |faults: &[&str], local_argument: usize| {
        let machine = Machine::new().fake("real", &simple("Real"), faults);
        let unknown = json!({"CL_DEVICE_VERSION": null, "CL_DEVICE_EXTENSIONS": null});
        let bench = Bench::on(
            machine,
            &report(&[platform("Acme", &[gpu("Small", unknown)])]),
        );
        bench.replayed(&["local", "1024", &local_argument.to_string()])
    };
    let figure = String::from_iter(1028u64.to_ne_bytes().map(|byte| format!("{byte:02x}")));
    let figure = format!("clGetKernelWorkGroupInfo:0x11b2=bytes:{figure}");
    let padding = [&figure, "clEnqueueNDRangeKernel=0"];
    run(&padding, 31 << 10).ok();
    run(&padding, (31 << 10) + 4).warns("the launch asks for 32772 bytes of local memory");

    // This device's preamble is empty, and four lines stand around it.
    let log = "clGetProgramBuildInfo:0x1183=text:<kernel>:11:3: error: no";
    run(&["clBuildProgram=-11", log], 4).warns("log: <source>:7:3: error: no");
}

#[test]
fn options_that_the_reported_driver_takes_do_not_stop_the_real_one() {
    let bench = Bench::new(json!({"CL_DEVICE_EXTENSIONS": "cl_nv_compiler_options"}));
    bench.machine.write("include/n.h", "#define N 3\n");
    let source = format!("#include \"n.h\"\n{}", kernel("*out = N;"));
    for options in [
        "-cl-nv-verbose -I include",
        "-I\"include\"",
        "-w  -I \"include\"",
    ] {
        bench
            .replayed(&["source", &source, options])
            .ok()
            .prints("ok 3 ");
    }
}

#[test]
fn a_device_that_is_not_there_is_bad_usage() {
    let bench = Bench::new(json!({}));
    let run = |flags: &[&str]| {
        bench
            .machine
            .run(&[&["replay", "report.json"], flags].concat())
    };
    (run(&["--on", "Small", "--", "echo", "started"]).status(2))
        .warns("no device matches Small; these are the devices:\n  0:0 ")
        .never("started");
    run(&["--on", "0:0", "--install", "a.icd"]).status(2);
}

#[test]
fn a_real_driver_that_has_gone_fails_the_context_with_its_cause() {
    let machine = Machine::new().fake("real", &simple("Real"), &[]);
    machine.write("report.json", simple("Small").to_string());
    let program = machine.compile("demands", &read(fixture("demands.c")), &[]);
    let script = format!("rm vendors/real.so; {program} formats");
    (machine.run(&[
        "replay",
        "report.json",
        "--on",
        "real",
        "--",
        "sh",
        "-c",
        &script,
    ]))
    .prints("clCreateContext -2")
    .warns("the real device cannot be reached from this process: ")
    .warns("real.so");
}
