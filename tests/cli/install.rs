use crate::support::*;

#[test]
fn the_man_page_and_completions_cover_the_commands() {
    let machine = Machine::new();
    machine
        .run(&["generate", "man"])
        .ok()
        .prints(".TH clscope 1")
        .prints("CLSCOPE TRACE")
        .prints("timeline")
        .prints("pidof");
    let script = machine.run(&["generate", "completions", "bash"]).ok().out;
    let complete =
        "COMP_WORDS=(clscope doc); COMP_CWORD=1; _clscope clscope doc clscope; echo $COMPREPLY";
    machine
        .program("bash", &["-c", &format!("{script}\n{complete}")])
        .ok()
        .prints("doctor");
}

#[test]
#[ignore = "mounting needs user namespaces, which many containers forbid"]
fn a_temporary_folder_mounted_noexec_is_named() {
    let script = r#"mount -t tmpfs -o noexec none "$TMPDIR" && "$0" trace true"#;
    Machine::new()
        .program("unshare", &["-rm", "sh", "-c", script, CLSCOPE])
        .status(2)
        .warns("mounted noexec");
}

#[test]
fn a_newcomers_slips_get_a_tip() {
    let machine = Machine::new().file("my paste.txt", simple("A").to_string());
    for (words, status, tip) in [
        (&["my paste.txt"][..], 2, "--from 'my paste.txt'"),
        (&["doctor", "my paste.txt"], 2, "--from 'my paste.txt'"),
        (&["snapshot", "new.json"], 2, "-o new.json"),
        (&["replay", "my paste.txt", "clinfo"], 2, "put -- before"),
        (&["-l"], 2, "clscope info"),
        (&["docter"], 2, "'doctor'"),
        (
            &["--from", "my paste.txt", "explain", "-5"],
            0,
            "--from is ignored",
        ),
        (
            &["info", "--from", "my paste.txt", "-d", "0:1"],
            0,
            "no device 0:1",
        ),
        (
            &["info", "--from", "my paste.txt", "--prop", "bogus"],
            0,
            "holds BOGUS",
        ),
    ] {
        machine.run(words).status(status).warns(tip);
    }
}
