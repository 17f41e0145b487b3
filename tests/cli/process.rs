//! `doctor --pid` and `--root`: whose rights and whose files.

use std::process::Child;

use crate::support::*;

const AS_NOBODY: &str = "setpriv --reuid=65534 --regid=65534 --clear-groups";

/// Preloaded, it has each worker write down what it may do.
const WITNESS: &str = r#"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
__attribute__((constructor)) static void testify(int count, char **words) {
    if (count < 2 || strcmp(words[1], "__worker")) return;
    int has_descriptor = fcntl(9, F_GETFD) >= 0;
    char line[4096];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    FILE *status = fopen("/proc/self/status", "r"), *out = fopen(getenv("TESTIMONY"), "a");
    while (fgets(line, sizeof line, status)) fputs(line, out);
    fprintf(out, "Descriptor: %d\nLeader: %d\n", has_descriptor, getsid(0) == getpid());
    fprintf(out, "Parent: %d\nFiles: %ld\n", getppid(), (long)files.rlim_max);
    fprintf(out, "Folder: %s\n", getcwd(line, sizeof line));
    line[readlink("/proc/self/exe", line, sizeof line - 1)] = 0;
    fprintf(out, "Binary: %s\n", line);
    fclose(out);
}
"#;

/// Runs its arguments under a seccomp filter, which allows everything.
const FILTERED: &str = r#"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(int count, char **words) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {1, &allow};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    execvp(words[1], words + 1);
}
"#;

/// A process that sleeps with the witness preloaded, on a machine with one sound driver.
struct Service {
    machine: Machine,
    launcher: Child,
    pid: String,
}

impl Service {
    fn new(launcher: &str) -> Service {
        Service::on(Machine::new(), launcher, "env")
    }

    /// `launcher` is a shell command that runs its arguments. `variables` is another, after it.
    fn on(machine: Machine, launcher: &str, variables: &str) -> Service {
        let machine = machine
            .fake("good", &simple("Good"), &[])
            .file("testimony", "");
        machine.compile("witness.so", WITNESS, &[]);
        machine.program("chmod", &["-R", "a+rwX", "."]).ok();
        let folder = machine.path("");
        let script = format!(
            "exec {launcher} {variables} TESTIMONY={folder}testimony \
             LD_PRELOAD={folder}witness.so sleep 600"
        );
        let launcher = machine.command("sh").args(["-c", &script]).spawn().unwrap();
        let sleeper = || {
            machine.processes().into_iter().find(|process| {
                std::fs::read(process.join("comm")).is_ok_and(|name| name == b"sleep\n")
            })
        };
        eventually("the service runs", || sleeper().is_some());
        let pid = sleeper()
            .unwrap()
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .into();
        Service {
            machine,
            launcher,
            pid,
        }
    }

    fn doctor(&self) -> Output {
        self.doctor_by("")
    }

    /// With descriptor 9 left open, and through a command that runs its arguments.
    fn doctor_by(&self, launcher: &str) -> Output {
        // By this name, another user needs no access to the folders above the binary.
        let script = format!(
            "exec {launcher} /proc/self/fd/9 doctor --json --no-run --pid {} 9<{CLSCOPE}",
            self.pid
        );
        self.machine.program("sh", &["-c", &script])
    }

    fn testimony(&self) -> String {
        read(self.machine.path("testimony"))
    }

    /// Some worker ran, and each one gave this value.
    #[track_caller]
    fn assert_workers_had(&self, field: &str, expected: &str) {
        let mut values = values_of(&self.testimony(), field);
        values.dedup();
        assert_eq!(values, [expected], "{field}");
    }

    #[track_caller]
    fn assert_workers_match(&self, fields: &[&str]) {
        let status = read(format!("/proc/{}/status", self.pid));
        for field in fields {
            self.assert_workers_had(field, &values_of(&status, field)[0]);
        }
    }

    #[track_caller]
    fn assert_refused(&self, output: Output, reason: &str) {
        let output = output.ok();
        assert!(
            output.json()["not_checked"].to_string().contains(reason),
            "{}",
            output.out
        );
        assert_eq!(self.testimony(), "");
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.machine
            .program("sh", &["-c", &format!("kill -KILL {}", self.pid)]);
        let _ = self.launcher.wait();
    }
}

fn values_of(text: &str, field: &str) -> Vec<String> {
    let start = format!("{field}:");
    let values = text.lines().filter_map(|line| line.strip_prefix(&start));
    values.map(|value| value.trim().to_owned()).collect()
}

const RIGHTS: [&str; 9] = [
    "Uid",
    "Gid",
    "Groups",
    "CapInh",
    "CapPrm",
    "CapEff",
    "CapBnd",
    "CapAmb",
    "NoNewPrivs",
];

#[test]
#[ignore = "needs root"]
fn a_worker_has_the_rights_of_the_process() {
    for launcher in [
        "setpriv --bounding-set=-all",
        "setpriv --bounding-set=-all,+chown --no-new-privs",
        AS_NOBODY,
        "setpriv --reuid=7 --regid=8 --groups=44,9 --inh-caps=+kill --ambient-caps=+kill",
    ] {
        let service = Service::new(launcher);
        service.doctor().ok().prints("the values of 1 device");
        service.assert_workers_match(&RIGHTS);
    }
}

#[test]
#[ignore = "needs root"]
fn root_does_not_regain_capabilities_that_the_process_gave_up() {
    let service = Service::new("setpriv --securebits=+noroot");
    service.doctor().ok();
    service.assert_workers_match(&["Uid", "CapPrm", "CapEff"]);
}

#[test]
fn a_worker_inherits_nothing_else_of_clscopes() {
    let service = Service::new("prlimit --nofile=77 env --chdir=home");
    service.doctor().ok();
    service.assert_workers_had("Descriptor", "0");
    service.assert_workers_had("Leader", "1");
    service.assert_workers_had("Files", "77");
    service.assert_workers_had("Folder", &service.machine.path("home"));
    service.assert_workers_had("Binary", "/memfd:clscope (deleted)");
}

#[test]
fn a_relative_path_starts_in_the_processs_folder() {
    let variables = "env --chdir=home OCL_ICD_VENDORS=../vendors/";
    let output = Service::on(Machine::new(), "", variables).doctor().ok();
    output
        .prints("the values of 1 device")
        .prints("1 driver registration");
}

#[test]
#[ignore = "needs root"]
fn a_worker_sees_the_files_of_the_process() {
    let hiding = r#"unshare -m sh -c 'mount -t tmpfs none vendors; exec "$@"' -"#;
    let chrooted = r#"unshare -m sh -c 'mkdir jail; mount --rbind / jail;
        mount -t tmpfs none "jail$PWD/vendors"; exec chroot jail "$@"' -"#;
    for launcher in [hiding, chrooted] {
        let output = Service::new(launcher).doctor().status(1);
        output.prints("sees 0 devices where this shell sees 1");
    }
}

#[test]
#[ignore = "needs root"]
fn a_worker_is_among_the_processs_neighbours() {
    let service = Service::new("unshare --pid --fork --mount-proc --net");
    service.doctor().ok().prints("the values of 1 device");
    service.assert_workers_had("Parent", "0");
}

#[test]
#[ignore = "needs root"]
fn a_fix_is_tried_among_the_files_of_the_process() {
    let machine = Machine::new().fake("bad", &simple("Bad"), &["load=crash"]);
    let private_tmp = r#"unshare -m sh -c 'mount -t tmpfs none tmp; exec "$@"' -"#;
    let service = Service::on(machine, &format!("{private_tmp} {AS_NOBODY}"), "env");
    service
        .doctor()
        .status(1)
        .prints("checked: ")
        .prints("gives 1 device");
    let tmp = format!("/proc/{}/root{}", service.pid, service.machine.path("tmp"));
    assert_eq!(std::fs::read_dir(tmp).unwrap().count(), 0);
}

#[test]
fn no_driver_runs_for_a_process_with_a_seccomp_filter() {
    let machine = Machine::new();
    let filtered = machine.compile("filtered", FILTERED, &[]);
    let service = Service::on(machine, &filtered, "env");
    service.assert_refused(service.doctor(), "seccomp filter");
}

#[test]
#[ignore = "needs user namespaces"]
fn no_driver_runs_for_a_process_in_a_user_namespace() {
    let service = Service::new("unshare --map-root-user");
    service.assert_refused(service.doctor(), "user namespace");
}

/// Its user chose the variables, and the dynamic linker ignored them.
#[test]
#[ignore = "needs root"]
fn no_driver_runs_for_a_set_user_id_program() {
    let machine = Machine::new().variable("PATH", "{}/bin:/usr/bin:/bin");
    machine
        .program("install", &["-D", "-m4755", "/bin/sleep", "bin/sleep"])
        .ok();
    let service = Service::on(machine, AS_NOBODY, "env");
    service.assert_refused(service.doctor(), "gained rights");
}

#[test]
#[ignore = "needs root"]
fn a_user_judges_only_a_process_with_the_same_rights() {
    let same = Service::new(AS_NOBODY);
    same.doctor_by(AS_NOBODY)
        .ok()
        .prints("the values of 1 device");

    let poorer = Service::new(AS_NOBODY);
    let with_a_group = "setpriv --reuid=65534 --regid=65534 --groups=44";
    poorer.assert_refused(poorer.doctor_by(with_a_group), "run it as root");
}

#[test]
fn a_worker_that_cannot_start_is_no_drivers_fault() {
    let machine = Machine::new();
    let library = machine.compile("home/libgcc_s.so.1", "", &[]);
    let service = Service::on(machine, "", "env LD_LIBRARY_PATH=home");
    std::fs::write(library, "no library").unwrap();
    service.assert_refused(service.doctor(), "libgcc_s.so.1: file too short");
}

#[test]
fn workers_start_where_the_dynamic_linker_was_given_clscope() {
    let service = Service::new("");
    let output = service.machine.program(
        "ld.so",
        &[CLSCOPE, "doctor", "--no-run", "--pid", &service.pid],
    );
    output.prints("the values of 1 device").never("icd-crashes");
}

/// With a cap on memory, which an image's files must not be able to reach.
fn doctor_on_image(machine: &Machine, more: &[&str]) -> Output {
    let words = ["--as=400000000", CLSCOPE, "doctor", "--root", "image"];
    machine.program("prlimit", &[&words, more].concat())
}

#[test]
fn an_images_process_files_must_be_its_own_regular_files() {
    for (file, other) in [("environ", "status"), ("status", "environ")] {
        let machine = Machine::new().file(&format!("image/proc/7/{other}"), "");
        let path = format!("image/proc/7/{file}");
        let refusal = |reason| {
            doctor_on_image(&machine, &["--pid", "7"])
                .status(2)
                .warns(reason)
        };
        machine.program("mkfifo", &[&path]).ok();
        refusal("not a regular file").warns(&path);
        machine.program("ln", &["-sf", "/dev/zero", &path]).ok();
        refusal("No such file");
        machine.program("rm", &[&path]).ok();
        machine.program("truncate", &["--size=64G", &path]).ok();
        refusal("larger than 4 MiB");
    }
}

#[test]
fn a_cache_whose_entries_share_a_string_stays_small() {
    const ENTRIES: u32 = 90_000;
    let string = 48 + 24 * ENTRIES;
    let mut numbers = vec![ENTRIES, 0, 0, 0, 0, 0, 0];
    numbers.extend([0, string, string, 0, 0, 0].repeat(ENTRIES as usize));
    let mut cache = b"glibc-ld.so.cache1.1".to_vec();
    cache.extend(numbers.into_iter().flat_map(u32::to_ne_bytes));
    cache.extend([b'a'; 4000].into_iter().chain([0]));
    let machine = Machine::new().file("image/etc/ld.so.cache", cache);
    doctor_on_image(&machine, &[])
        .status(1)
        .prints("loader-missing");
}

#[test]
fn an_image_beyond_all_proportion_gets_no_verdict() {
    let many_drivers = Machine::new();
    let multiplied = Machine::new().file("image/etc/OpenCL/vendors/a.icd", "libgone.so\n");
    std::fs::create_dir_all(multiplied.path("image/opt/intel")).unwrap();
    for number in 0..1500 {
        many_drivers.write(
            &format!("image/etc/OpenCL/vendors/{number}.icd"),
            "libgone.so\n",
        );
        let link = multiplied.path(&format!("image/opt/intel/lib{number}"));
        std::os::unix::fs::symlink(".", link).unwrap();
    }
    for machine in [many_drivers, multiplied] {
        let output = doctor_on_image(&machine, &[]).status(2);
        assert_eq!(output.warns("far more drivers").out, "");
    }
}
