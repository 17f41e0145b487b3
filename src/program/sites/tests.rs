//! Compiles programs with gcc, runs them with the layer, and names their callers.

use std::collections::BTreeSet;
use std::process::Command;

use tempfile::TempDir;

use super::*;
use crate::calls::Function;
use crate::program::shim;
use crate::record::channel::{Channel, Receiver, take_message};
use crate::record::{CHANNEL_FILE, mapping};

const CALLERS: &str = include_str!("../../../tests/fixtures/callers.c");

/// A folder to build and run programs in.
struct Bench(TempDir);

/// The calls that a program made of `clGetPlatformInfo` and `clGetDeviceInfo`.
struct Run {
    sites: Sites,
    /// Each one's size, with its site.
    calls: BTreeSet<(u64, SiteId)>,
}

impl Bench {
    fn new() -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        std::fs::write(bench.path("callers.c"), CALLERS).unwrap();
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn shell(&self, script: &str) -> &Bench {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.0);
        shell.env("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd");
        let output = shell.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}: {errors}");
        self
    }

    fn compile(&self, flags: &str) -> &Bench {
        self.shell(&format!("gcc -w callers.c -o app -lOpenCL {flags}"))
    }

    fn run(&self, command: &str) -> Run {
        shim::unpack(shim::LAYER, &self.path("layer.so")).unwrap();
        let file = std::fs::File::create_new(self.path(CHANNEL_FILE)).unwrap();
        file.set_len(Channel::bytes_for(1 << 15) as u64).unwrap();
        let channel = Channel::new(mapping::map(&file).unwrap()).unwrap();
        self.shell(&format!("OPENCL_LAYERS=$PWD/layer.so {command}"));
        std::fs::remove_file(self.path(CHANNEL_FILE)).unwrap();

        let (mut sites, mut calls) = (Sites::default(), BTreeSet::new());
        let mut bytes = Vec::new();
        Receiver::new(channel).receive(&mut bytes);
        let mut rest = &bytes[..];
        while let Some(message) = take_message(&mut rest) {
            let record = Record::decode(message).unwrap();
            sites.take_in(&record);
            if let Stage::Entered { arguments, site } = record.stage
                && [Function::clGetPlatformInfo, Function::clGetDeviceInfo]
                    .contains(&record.function)
            {
                calls.insert((arguments[2], site));
            }
        }
        Run { sites, calls }
    }
}

impl Run {
    fn shown(&self) -> BTreeSet<String> {
        let show = |(_, site): &(u64, SiteId)| self.sites.locate(*site).unwrap().to_string();
        self.calls.iter().map(show).collect()
    }

    fn names_nothing(&self) -> bool {
        self.shown().iter().all(|line| line.starts_with("app+0x"))
    }
}

/// The number of the fixture's first line that holds the text.
fn line_of(text: &str) -> usize {
    1 + CALLERS.lines().position(|it| it.contains(text)).unwrap()
}

#[test]
fn each_call_is_put_on_its_own_line_however_the_program_was_built() {
    for flags in [
        "-g",
        "-g -O2",
        "-gdwarf-4 -O2 -no-pie -gz",
        "-g -O2 -fno-omit-frame-pointer; objcopy --only-keep-debug app app.debug; \
         objcopy --strip-all --add-gnu-debuglink=app.debug app",
    ] {
        let bench = Bench::new();
        let run = bench.compile(flags).run("bash -c 'exec -a other ./app'");
        let kinds: BTreeSet<u64> = run.calls.iter().map(|(lines, _)| *lines).collect();
        assert_eq!(kinds.len(), 13, "{flags}");
        for (lines, site) in &run.calls {
            let location = run.sites.locate(*site).unwrap();
            assert_eq!(location.line(), Some(*lines as u32 / 1000), "{flags}");
            assert!(location.file().unwrap().ends_with("/callers.c"));
            let shown = location.to_string();
            let caller = shown.split(", from ").nth(1);
            let line = caller.map_or("0", |it| it.rsplit(':').next().unwrap());
            assert_eq!(line, (lines % 1000).to_string(), "{flags}: {shown}");
        }
        let in_thread = format!(
            "wrapper at callers.c:{} (app), from thread at callers.c:{}",
            line_of("void wrapper"),
            line_of("pthread_setspecific") + 1
        );
        assert!(run.shown().contains(&in_thread), "{:#?}", run.shown());
    }
}

#[test]
fn a_site_is_the_same_in_every_process() {
    let bench = Bench::new();
    bench.compile("-O2");
    assert_eq!(bench.run("./app").calls, bench.run("./app").calls);
}

#[test]
fn with_fewer_symbols_less_is_said() {
    let shown = |flags| Bench::new().compile(flags).run("./app").shown();
    assert!(shown("").contains("wrapper (app), from main"));
    assert!(Bench::new().compile("-s").run("./app").names_nothing());

    // A function that is not exported does not get the name of the one before it.
    let exported = shown("-s -Wl,--export-dynamic-symbol=wrapper");
    assert!(exported.contains("wrapper (app)"));
    assert!(exported.iter().any(|it| it.starts_with("app+0x")));
}

#[test]
fn a_file_that_is_not_the_one_that_ran_gives_no_names() {
    for change in [
        "rm app",
        "rm app; mkfifo app",
        "echo >>app",
        "(echo; cat callers.c) >new.c; gcc -w -g new.c -o new -lOpenCL; mv new app",
    ] {
        let bench = Bench::new();
        let run = bench.compile("-g").run("./app");
        bench.shell(change);
        assert!(run.names_nothing(), "{change}");
    }
}

#[test]
fn a_library_is_not_taken_for_the_one_that_was_loaded_there_before() {
    let bench = Bench::new();
    bench.compile("-g").shell(
        "mkdir here; gcc -w -g -DPLUGIN -shared -fPIC callers.c -o here/a.so -lOpenCL; \
         cp here/a.so here/b.so",
    );
    let run = bench.run("./app here ./a.so ./b.so ./a.so ./b.so ./a.so ./b.so");
    let shown = run.shown();
    let callers: Vec<&str> = shown.iter().flat_map(|it| it.split(',').next()).collect();
    let line = line_of("void wrapper");
    let within = |module| format!("wrapper at callers.c:{line} ({module})");
    assert_eq!(callers, [within("a.so"), within("b.so")]);
}

#[test]
fn another_layer_is_not_taken_for_the_caller() {
    let layer = include_str!("../../../tests/fixtures/extension-layer.c");
    let program = "#include <CL/cl.h>\n\
        int main() { cl_device_id one; clGetDeviceIDs(0, CL_DEVICE_TYPE_ALL, 1, &one, 0);\n\
        return clGetDeviceInfo(one, CL_DEVICE_NAME, 0, 0, 0); }";
    let bench = Bench::new();
    std::fs::write(bench.path("other.c"), layer).unwrap();
    std::fs::write(bench.path("callers.c"), program).unwrap();
    let built = bench.compile("-g; gcc -w -DVERSION=0 -shared -fPIC other.c -o other.so");
    let run = built.run("sh -c 'OPENCL_LAYERS=$OPENCL_LAYERS:$PWD/other.so ./app'");
    let shown = "main at callers.c:3 (app)".to_owned();
    assert_eq!(run.shown(), BTreeSet::from([shown]));
}

#[test]
fn the_cpp_bindings_are_passed_over() {
    let source = "#include <CL/opencl.hpp>\n\
        namespace app { struct Probe { void ask(int); }; }\n\
        void app::Probe::ask(int) { cl::Platform().getInfo<CL_PLATFORM_NAME>(); }\n\
        int main() { app::Probe().ask(0); return 0; }\n";
    let bench = Bench::new();
    std::fs::write(bench.path("a.cpp"), source).unwrap();
    let with_lines = "app::Probe::ask at a.cpp:3 (app), from main at a.cpp:4";
    for (script, shown) in [
        ("g++ -w -g a.cpp -o app -lOpenCL", with_lines),
        ("strip -g app", "app::Probe::ask (app), from main"),
    ] {
        let run = bench.shell(script).run("./app");
        assert_eq!(run.shown(), BTreeSet::from([shown.to_owned()]));
    }
}

#[test]
fn a_function_that_the_linker_dropped_is_never_named() {
    let bench = Bench::new();
    let unused = format!("void unused(volatile int *n) {{{}}}", "++*n;\n".repeat(999));
    std::fs::write(bench.path("unused.c"), unused).unwrap();
    bench.compile("unused.c -g -ffunction-sections -Wl,--gc-sections");
    let shown = bench.run("./app").shown();
    assert!(shown.iter().all(|it| !it.contains("unused")), "{shown:#?}");
    assert!(shown.iter().any(|it| it.starts_with("wrapper")));
}

#[test]
fn a_damaged_file_still_gives_its_module() {
    let bench = Bench::new();
    let mut run = bench.compile("-g -O2").run("./app");
    let (path, mut random) = (bench.path("app"), fastrand::Rng::with_seed(1));
    let whole = std::fs::read(&path).unwrap();
    for _ in 0..200 {
        let mut bytes = whole.clone();
        for _ in 0..20 {
            bytes[random.usize(..whole.len())] = random.u8(..);
        }
        std::fs::write(&path, bytes).unwrap();
        run.sites.modules[0].stamp = Some(crate::module::stamp_of(&path.metadata().unwrap()));
        run.sites.symbols.take();
        assert!(run.shown().iter().all(|line| line.contains("app")));
    }
}
