//! A replayed program leaves the user's kernel caches and darktable's settings as they are.

use super::*;

const SETTINGS: &str = "home/.config/darktable/darktablerc";

fn replay_script(machine: &Machine, script: &str) -> Output {
    machine.run(&["replay", "r.json", "--", "sh", "-c", script])
}

/// A program of this name, which runs the script.
fn program_named(machine: &Machine, name: &str, script: &str) -> String {
    let path = machine.write(name, format!("#!/bin/sh\n{script}\n"));
    machine.program("chmod", &["+x", &path]).ok();
    path
}

#[test]
fn a_programs_binaries_are_neither_read_nor_replaced_while_a_drivers_cache_stays() {
    const SCRIPT: &str = "cd $XDG_CACHE_HOME && cat pocl/kernel && test ! -e app/kernel && \
        mkdir app && echo replayed > app/kernel";
    let machine = with_report()
        .file("home/.cache/app/kernel", "mine")
        .file("home/.cache/pocl/kernel", "the driver's");
    let replay = ["replay", "r.json", "--", "sh", "-c", SCRIPT];
    let nested = [&["sanitize", "--", CLSCOPE], &replay[..]].concat();
    for command in [&replay[..], &nested] {
        machine.run(command).ok().prints("the driver's");
        assert_eq!(read(machine.path("home/.cache/app/kernel")), "mine");
        assert_eq!(
            read(machine.path("home/.cache/pocl/kernel")),
            "the driver's"
        );
    }
}

#[test]
fn a_cache_that_cannot_be_hidden_is_named_beforehand() {
    let machine = with_report().file("unpacked/OpenCL/m0.cl", "");
    let hashcat = program_named(&machine, "unpacked/hashcat.bin", "");
    replay_script(&machine, "true").ok().never("cannot hide");
    replay_script(&machine, &format!("cd . && {hashcat} -b"))
        .warns("unpacked/kernels, which replay cannot hide");
    machine.write("home/.boost_compute/0a/kernel", "");
    replay_script(&machine, "true").warns("Boost.Compute keeps kernels in");
}

#[test]
fn darktables_files_are_copies_and_other_settings_are_the_users_own() {
    const SCRIPT: &str = "cd $XDG_CONFIG_HOME && echo new > editor/state && cd darktable && \
        ls && cat darktablerc styles/warm && echo opencl=FALSE | tee darktablerc data.db";
    let machine = with_report()
        .file(SETTINGS, "opencl=TRUE\n")
        .file("home/.config/darktable/data.db", "presets")
        .file("home/.config/darktable/data.db.lock", "1")
        .file("home/.config/darktable/styles/warm", "a style")
        .file("home/.config/editor/state", "old\n");
    let darktable = program_named(&machine, "darktable-cli", SCRIPT);
    let output = replay_script(&machine, &format!("cd . && {darktable}")).ok();
    output.prints("opencl=TRUE\na style").never("data.db.lock");
    let now = |name: &str| read(machine.path(&format!("home/.config/{name}")));
    assert_eq!(now("darktable/darktablerc"), "opencl=TRUE\n");
    assert_eq!(now("darktable/data.db"), "presets");
    assert_eq!(now("darktable/styles/warm"), "a style");
    assert_eq!(now("editor/state"), "new\n");
}

#[test]
fn another_program_keeps_its_new_settings_though_the_user_has_darktables() {
    let machine = with_report().file(
        SETTINGS,
        "opencl=TRUE
",
    );
    let script = "# darktable
echo new > ${XDG_CONFIG_HOME:-$HOME/.config}/editorrc";
    let editor = program_named(&machine, "editor", script);
    let output = machine.run(&["replay", "r.json", "--", &editor]).ok();
    output.never("darktable");
    assert_eq!(
        read(machine.path("home/.config/editorrc")),
        "new
"
    );
}

#[test]
fn a_darktable_that_a_script_file_starts_gets_copies_too() {
    let machine = with_report().file(
        SETTINGS,
        "opencl=TRUE
",
    );
    let spoil = "echo opencl=FALSE > ${XDG_CONFIG_HOME:-$HOME/.config}/darktable/darktablerc";
    let darktable = program_named(&machine, "darktable-cli", spoil);
    let script = format!("exec \"{darktable}\" in.raw");
    let executable = program_named(&machine, "export", &script);
    machine.write("export.sh", script);
    for program in [&[&*executable][..], &["sh", "export.sh"]] {
        let command = [&["replay", "r.json", "--"], program].concat();
        machine.run(&command).ok().warns("gets a copy");
        assert_eq!(
            read(machine.path(SETTINGS)),
            "opencl=TRUE
"
        );
    }
}

#[test]
fn a_file_that_cannot_be_copied_is_left_out_with_a_warning() {
    let machine = with_report().file(
        SETTINGS,
        "opencl=TRUE
",
    );
    // This file opens, and then cannot be read from its start.
    let unreadable = machine.path("home/.config/darktable/data.db");
    std::os::unix::fs::symlink("/proc/self/mem", unreadable).unwrap();
    let script = "cd $XDG_CONFIG_HOME/darktable && test ! -e data.db && cat darktablerc";
    let darktable = program_named(&machine, "darktable-cli", script);
    let output = machine.run(&["replay", "r.json", "--", &darktable]).ok();
    output.prints("opencl=TRUE").warns("cannot copy");
}

#[test]
fn what_becomes_of_darktables_settings_is_said() {
    let machine = with_report();
    let script = "cd $XDG_CONFIG_HOME/darktable && test ! -e library.db";
    let darktable = program_named(&machine, "darktable-cli", script);
    let replay = |flags: &[&str]| {
        let command = [&["replay", "r.json", "--", &darktable], flags].concat();
        machine.run(&command).ok()
    };
    replay(&[]).warns("gets a copy").never("too large");
    let library = machine.write("home/.config/darktable/library.db", "");
    let library = std::fs::File::create(library).unwrap();
    library.set_len(1 << 30).unwrap();
    replay(&[]).warns("library.db is too large to copy");
    replay(&["--configdir", "mine", "--cachedir", "kept"])
        .warns("of the replayed devices in mine")
        .warns("darktable keeps kernels in kept")
        .never("gets a copy");
}
