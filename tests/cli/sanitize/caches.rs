//! Programs that keep their kernels' binaries.

use super::*;

const LAUNCH: &str = "size=64 copy:64:64:64";

#[test]
fn a_cached_binary_is_hidden_and_left_as_it_is_while_a_drivers_cache_stays() {
    let bench = Bench::on(Machine::new().variable("XDG_CACHE_HOME", "{}/cache"));
    let machine = &bench.machine;
    machine.write("cache/huggingface/model", "weights\n");
    let script = format!(
        "cat $XDG_CACHE_HOME/huggingface/model; ./launcher cache=$XDG_CACHE_HOME/binary {LAUNCH}"
    );
    machine.program("sh", &["-c", &script]).ok();
    let written = || std::fs::metadata(machine.path("cache/binary"))?.modified();
    let before = written().unwrap();

    let output = machine.run(&["sanitize", "--", "sh", "-c", &script]).ok();
    let output = output.prints("weights").never("not-checked");
    output.warns("in 1 of 1 launch");
    assert_eq!(written().unwrap(), before);
    assert_eq!(read(machine.path("cache/huggingface/model")), "weights\n");

    let output = machine.run(&["sanitize", "--keep-caches", "--", "sh", "-c", &script]);
    output.ok().warns("run it without --keep-caches");
}

#[test]
fn a_cache_out_of_reach_gets_a_note_whose_remedy_works() {
    let bench = Bench::new();
    let steps = format!("cache=binary {LAUNCH}");
    let words: Vec<&str> = steps.split(' ').collect();
    bench.machine.program("./launcher", &words).ok();

    let output = bench.sanitize(&[], &steps).ok();
    let output = output.warns("1 launch of `copy`: it was loaded as a binary");
    output.warns("--refuse-binaries").never("0 errors");
    let output = bench.sanitize(&["--refuse-binaries"], &steps).ok();
    output.never("not-checked").warns("in 1 of 1 launch");
}
