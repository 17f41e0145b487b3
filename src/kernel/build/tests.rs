//! Compiles small programs as a driver would get them, with the oldest and the newest clang.

use std::path::Path;

use super::*;
use crate::kernel::DoesNotCompile;
use crate::kernel::launch::ImageKind;
use crate::opencl::queries::*;

/// A statement that the analysis reports.
const FAULT: &str = "int a[2]; a[2] = 1;";

fn clangs() -> [Clang; 2] {
    [Some(Path::new("clang-14")), None].map(|program| Clang::find(program).unwrap())
}

fn unit(source: &str, options: &str, folder: &Path) -> Unit {
    let source = source.replace("FAULT", FAULT);
    Unit::of_program(&[source], options.as_bytes(), folder)
}

fn program(source: &str, options: &str) -> Build {
    let units = vec![unit(source, options, Path::new("/no/where"))];
    Build::new(units, &Answers::default())
}

fn compile(clang: &Clang, build: &Build) -> Compiled {
    Compiled::new(clang, build).unwrap_or_else(|error| panic!("{error:#}"))
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text.replace("FAULT", FAULT)).unwrap();
}

/// The name of each finding's file, its line, and what is shown of that.
fn findings(compiled: &Compiled) -> Vec<String> {
    let checked = compiled.analyse(None).unwrap();
    let mut findings = Vec::new();
    for fault in &checked.faults {
        let (file, line) = (&fault.location.file, fault.location.line);
        let text = checked.sources.line(file, line).unwrap_or("nothing");
        let name = file.file_name().unwrap().to_string_lossy();
        let name = if name.starts_with('<') { "<>" } else { &name };
        findings.push(format!("{name}:{line}: {}", text.trim()).replace(FAULT, "FAULT"));
    }
    findings.sort();
    findings
}

fn device(version: &str, extensions: &str) -> Answers {
    let mut device = Answers::default();
    device.set(CL_DEVICE_VERSION, version);
    device.set(CL_DEVICE_EXTENSIONS, extensions);
    device
}

#[test]
fn a_source_is_named_after_its_file_or_else_its_text() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kernels/blur.cl");
    write(&file, "kernel void blur() {}\r\n");
    let name = |source| unit(source, "", folder.path()).name;
    assert_eq!(name("kernel void blur() {}\r\n"), file);
    assert_eq!(name("kernel void a() {}"), name("kernel void a() {}"));
    assert_ne!(name("kernel void a() {}"), name("kernel void b() {}"));
}

#[test]
fn line_directives_are_followed_only_where_the_text_stays_right() {
    let cases: [(&str, &[&str]); 5] = [
        (
            "#define A 1\n#line 1\nkernel void k() { FAULT }\n#line 70 \"b.cl\"\n\nkernel void l() { FAULT }",
            &[
                "<>:1: kernel void k() { FAULT }",
                "b.cl:71: kernel void l() { FAULT }",
            ],
        ),
        (
            "void f() {}\n#line 1\nkernel void k() { FAULT }",
            &["<>:3: kernel void k() { FAULT }"],
        ),
        (
            "#if 0\n#line 9\n#endif\nkernel void k() { FAULT }",
            &["<>:4: kernel void k() { FAULT }"],
        ),
        (
            "#define N 9\n#line N /*\n*/\nkernel void k() { FAULT }",
            &["<>:4: kernel void k() { FAULT }"],
        ),
        (
            "/*\n#line 9\n*/\n#define S(line) \\\n#line\nkernel void k() { FAULT }",
            &["<>:6: kernel void k() { FAULT }"],
        ),
    ];
    let clang = Clang::find(None).unwrap();
    for (source, expected) in cases {
        assert_eq!(findings(&compile(&clang, &program(source, ""))), expected);
    }
}

#[test]
fn a_build_outlives_its_headers_and_is_repeated_from_its_files() {
    for clang in clangs() {
        let temporary = tempfile::tempdir().unwrap();
        let (folder, saves) = (temporary.path().join("é 1"), temporary.path().join("saves"));
        write(
            &folder.join("near.h"),
            "#line __LINE__\nvoid near() { FAULT }",
        );
        write(&folder.join("a b/sub/first.h"), "#include \"../far.h\"");
        write(&folder.join("a b/far.h"), "\n\nvoid far() { FAULT }");
        write(&folder.join("whole/far.h"), "void whole() { FAULT }");
        let source = "#include \"near.h\"\n#include <sub/first.h>\n#include PATH
            kernel void k() { near(); far(); whole(); FAULT }";
        let options = format!(r#"-I "a b" -DPATH="{}/whole/far.h""#, folder.display());
        let mut build = Build::new(vec![unit(source, &options, &folder)], &Answers::default());
        build.keep_headers(&clang);

        write(&folder.join("near.h"), "#error changed");
        let compiled = compile(&clang, &build);
        let mut expected = [
            "<>:4: kernel void k() { near(); far(); whole(); FAULT }",
            "far.h:1: void whole() { FAULT }",
            "far.h:3: void far() { FAULT }",
            "near.h:2: void near() { FAULT }",
        ];
        assert_eq!(findings(&compiled), expected);

        std::fs::remove_dir_all(&folder).unwrap();
        std::fs::create_dir(&saves).unwrap();
        let (file, saved) = compiled.build().save(&saves, "a", "k").unwrap();
        let saved: SavedBuild = serde_json::from_value(serde_json::json!(saved)).unwrap();
        let repeated = compile(&clang, &saved.load(&file, &[], &saves).unwrap());
        expected[0] = "a.cl:4: kernel void k() { near(); far(); whole(); FAULT }";
        assert_eq!(findings(&repeated), expected);
    }
}

#[test]
fn a_saved_build_names_no_file_outside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("k.cl");
    write(&file, "");
    let json = serde_json::json!({"units": [{"headers": {"/a.h": "../k.cl"}}]});
    let saved: SavedBuild = serde_json::from_value(json).unwrap();
    let error = saved.load(&file, &[], &folder.path().join("launches"));
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("must lie in or below")
    );
}

#[test]
fn a_file_finds_the_headers_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("k.cl");
    write(&file, "#include \"f.h\"\nkernel void NAME() { f(); }");
    write(&folder.path().join("f.h"), "void f() { FAULT }");
    let build = Build::of_file(&file, &["-D".into(), "NAME=k".into()]).unwrap();
    let compiled = compile(&Clang::find(None).unwrap(), &build);
    assert_eq!(compiled.kernels(), ["k"]);
    assert_eq!(findings(&compiled), ["f.h:1: void f() { FAULT }"]);
}

#[test]
fn linked_units_keep_their_own_functions_and_headers() {
    let folder = Path::new("/no/where");
    let mut library = unit(
        "#include \"sub/own.h\"\nstatic void local_one() { FAULT }
        void shared() { local_one(); own(); }",
        "",
        folder,
    );
    library.embed(
        "sub/own.h",
        format!("inline void own() {{ {FAULT} }}").as_bytes(),
    );
    let mut main = unit(
        "#include <sub/own.h>\nvoid shared();\nstatic void local_one() {}
        kernel void k() { local_one(); own(); shared(); }",
        "",
        folder,
    );
    main.embed(
        "sub/own.h",
        format!("\ninline void own() {{ {FAULT} }}").as_bytes(),
    );
    let build = Build::new(vec![library, main], &Answers::default());
    for clang in clangs() {
        let expected = [
            "<>:2: static void local_one() { FAULT }",
            "own.h (2):2: inline void own() { FAULT }",
            "own.h:1: inline void own() { FAULT }",
        ];
        let compiled = compile(&clang, &build);
        assert_eq!(findings(&compiled), expected);

        let saves = tempfile::tempdir().unwrap();
        let (file, saved) = compiled.build().save(saves.path(), "a", "void k").unwrap();
        let repeated = compile(&clang, &saved.load(&file, &[], saves.path()).unwrap());
        assert_eq!(findings(&repeated).len(), 3);
    }
}

#[test]
fn a_source_sees_the_macros_of_its_device() {
    let source = "
        #if defined(__SPIR__) || defined(cl_khr_fp64) || defined(cl_khr_fp16)
        #error clang's own
        #elif defined(cl_intel_subgroups) || defined(cl_khr_local_int32_base_atomics)
        #error clang's own
        #elif !defined(cl_nv_compiler_options) || !defined(__NV_CL_C_VERSION)
        #error the vendor's
        #elif __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != 120 || !__FAST_RELAXED_MATH__
        #error the standard's
        #endif
        typedef char literals_are_floats[sizeof(1.0) == 4 ? 1 : -1];
        kernel void k(global half *h) { vstore_half(1.0, 0, h); }";
    let mut build = program(source, "-cl-fast-relaxed-math -cl-nv-verbose");
    build.device = device("OpenCL 3.0 CUDA", "cl_nv_compiler_options");
    let mut on_pocl = program(
        "typedef char newest[__OPENCL_C_VERSION__ - 300 ? -1 : 1];",
        "",
    );
    on_pocl.device = device("OpenCL 3.0 PoCL HSTR: pthread", "cl_khr_fp64");
    for clang in clangs() {
        assert_eq!(compile(&clang, &build).kernels(), ["k"]);
        compile(&clang, &on_pocl);
    }
}

#[test]
fn amds_and_intels_devices_have_the_macros_of_their_compilers() {
    let amds = |name: &str| {
        let mut amds = device("OpenCL 2.0", "cl_amd_device_attribute_query");
        amds.set(CL_DEVICE_NAME, name);
        amds
    };
    let cases = [
        (
            amds("gfx90a:sramecc+:xnack-"),
            "__AMDGCN__ && __gfx90a__ && __GFX9__ && __AMDGCN_WAVEFRONT_SIZE == 64 && !__SPIR__",
        ),
        (
            amds("gfx1100"),
            "__GFX11__ && __AMDGCN_WAVEFRONT_SIZE == 32",
        ),
        (amds("Tahiti"), "!__AMDGCN__ && __CLSCOPE__"),
        (device("OpenCL 3.0 NEO", "cl_intel_subgroups"), "__SPIR64__"),
    ];
    for (device, condition) in cases {
        let source = format!("#if {condition}\nkernel void k() {{}}\n#endif");
        let mut build = program(
            &source,
            "-O3 -Werror -save-temps -cl-intel-256-GRF-per-thread",
        );
        build.device = device;
        let kernels = compile(&Clang::find(None).unwrap(), &build).kernels();
        assert_eq!(kernels, ["k"], "{condition}");
    }
}

#[test]
fn a_vendors_built_in_costs_only_the_kernel_that_calls_it() {
    let source = "kernel void k(global uint *p) { *p = __builtin_amdgcn_ds_bpermute(p[1], 2); }
        kernel void l() { intel_sub_group_hint(); FAULT }";
    for clang in clangs() {
        let compiled = compile(&clang, &program(source, ""));
        assert_eq!(compiled.kernels(), ["k", "l"]);
        assert!(compiled.ir().contains("__builtin_amdgcn_ds_bpermute"));
        let misspelt = program("kernel void k() { barier(1); }", "");
        assert!(Compiled::new(&clang, &misspelt).is_err());
    }
}

#[test]
fn local_variables_of_inner_blocks_compile_and_leave_all_in_its_place() {
    let source = "#define SHARED local
        kernel void k(int n) { /* { */
            if (n > 1) n = 2; else for (int i = 0; i < n; i++) {
                SHARED int tile[4],
                    other[2]; tile[4] = 1;
            } { local int last[1]; last[1] = 1; }
        }";
    for clang in clangs() {
        let checked = compile(&clang, &program(source, "")).analyse(None).unwrap();
        let places = checked.faults.iter().map(|it| &it.location);
        let places: Vec<_> = places.map(|it| (it.line, it.column)).collect();
        assert_eq!(places, [(5, 39), (6, 44)]);
    }
}

#[test]
fn a_local_variable_stays_below_the_directives_before_its_statement() {
    let source = "kernel void k() {\n#if 1\n#define N \\\n 4\n#pragma unroll
        for (int i = 0; i < 2; i++) { local int a[N]; a[i] = 1; }\n#endif\n}";
    let compiled = compile(&Clang::find(None).unwrap(), &program(source, ""));
    assert!(compiled.ir().contains("[4 x i32]"));
}

#[test]
fn a_local_variable_is_not_moved_where_a_name_would_change_its_meaning() {
    let bodies = [
        "for (int a = 0; a < 2; a++) { local int a[1]; }",
        "{ const int size = 8; local int a[size]; }",
        "{\n#undef N\n#define N 8\nbarrier(1); local int a[N]; }",
    ];
    for body in bodies {
        let source = format!("#define N 1\nenum {{ size = 1 }}; kernel void k() {{ {body} }}");
        let compiled = Compiled::new(&Clang::find(None).unwrap(), &program(&source, ""));
        assert!(compiled.is_err(), "{body}");
    }
}

#[test]
fn what_lenient_drivers_accept_compiles() {
    let sources = [
        // What newer clangs have made errors, and forms of `inline` and of assembly.
        r#"extern inline int one() { return 1; }
        inline int two() { return; }
        kernel void k(global int *p) { global float *f = p; *p = f; asm("exit;"); one(); two(); }"#,
        // What the device does not announce.
        "#ifdef cl_khr_fp64
        #error
        #endif
        struct flags { int one : 1; };
        kernel void k(global double *p, global int *n) { atom_inc(n); }",
        // What needs a pragma.
        "kernel void k(global half *p) { half h = p[0]; p[1] = h * h; }",
        // What only OpenCL C 2.0 has.
        "#if __OPENCL_C_VERSION__ != 120
        #error
        #endif
        const int table[2] = {1, 2};
        int first(int *p) { return *p; }
        kernel void k(global int *p) { *p = first(p) + table[1]; }",
    ];
    for clang in clangs() {
        for source in sources {
            let mut build = program(source, "");
            build.device = device("OpenCL 1.2", "");
            let compiled = compile(&clang, &build);
            assert_eq!(compiled.kernels(), ["k"]);
            let mut declared = compiled.ir().lines().filter(|it| it.starts_with("declare"));
            assert!(!declared.any(|line| line.contains("@one") || line.contains("@two")));
        }
    }
}

#[test]
fn cpp_for_opencl_compiles() {
    let source = "template <int n> inline int get() { return n; }
        kernel void k(global int *p) { *p = get<2>(); }";
    for clang in clangs() {
        let compiled = compile(&clang, &program(source, "-cl-std=CLC++"));
        assert_eq!(compiled.kernels(), ["k"]);
    }
}

#[test]
fn functions_that_no_kernel_calls_are_left_out() {
    let source = "void unused() {}\nvoid used() {}\n__kernel void k() { used(); }";
    for clang in clangs() {
        let compiled = compile(&clang, &program(source, ""));
        assert!(compiled.ir().contains("@used") && !compiled.ir().contains("@unused"));
    }
}

#[test]
fn a_source_that_does_not_compile_gives_clangs_first_lines() {
    let build = program("\nkernel void k() { missing = 1; }", "");
    let error = Compiled::new(&Clang::find(None).unwrap(), &build).err();
    let DoesNotCompile { headline, errors } = error.unwrap().downcast().unwrap();
    let name = build.units[0].name.display();
    assert_eq!(headline, format!("{name} does not compile"));
    let first = format!("{name}:2:19: error: use of undeclared identifier 'missing'");
    assert_eq!(errors.lines().next(), Some(&*first));
}

#[test]
fn a_signature_has_the_types_of_the_source() {
    let source = "
        typedef unsigned int word;
        typedef struct { char c; float3 v; short grid[2][3]; } Item;
        __attribute__((reqd_work_group_size(4, 2, 1)))
        kernel void k(global const word *restrict in, constant void *table, local uchar3 *tile,
                      Item item, unsigned long n, write_only image2d_t out, sampler_t sampler) {}";
    for clang in clangs() {
        let signature = compile(&clang, &program(source, ""))
            .signature("k")
            .unwrap();
        assert_eq!(signature.required_group_size, Some([4, 2, 1]));
        let described = signature.parameters.iter().map(|parameter| {
            let of = |ty: &SourceType| format!("{} of {}", ty.name, ty.size);
            let kind = match &parameter.kind {
                ParameterKind::Buffer {
                    element,
                    is_constant_space,
                } => format!("{} {is_constant_space}", of(element)),
                ParameterKind::Local { element } => format!("local {}", of(element)),
                ParameterKind::Value(ty) => of(ty),
                other => format!("{other:?}"),
            };
            format!("{} {}: {kind}", parameter.type_name, parameter.name)
        });
        let image = ParameterKind::Image {
            kind: ImageKind::TwoD,
            access: ImageAccess::WriteOnly,
        };
        let expected = [
            "word* in: word of 4 false",
            "void* table: void of 1 true",
            "uchar3* tile: local uchar3 of 4",
            "Item item: Item of 48",
            "ulong n: ulong of 8",
            &format!("image2d_t out: {image:?}"),
            "sampler_t sampler: Sampler",
        ];
        assert_eq!(described.collect::<Vec<_>>(), expected);

        let ParameterKind::Value(item) = &signature.parameters[3].kind else {
            panic!("a struct is a value");
        };
        let SourceShape::Struct(members) = &item.shape else {
            panic!("{item:?}");
        };
        let members = members.iter().map(|it| (it.offset, &*it.ty.name));
        let expected = [(0, "char"), (16, "float3"), (32, "short[2][3]")];
        assert_eq!(members.collect::<Vec<_>>(), expected);
    }
}
