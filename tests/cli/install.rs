//! What a new user meets first: the man page, completions, and tips for a mistyped command.

use crate::support::*;

#[test]
fn the_man_page_and_completions_cover_the_commands() {
    let machine = Machine::new();
    machine
        .run(&["generate", "man"])
        .ok()
        .prints(".TH clscope 1")
        .prints(".SH COMMANDS\n.nf\nWhy does it not work?\n  doctor ")
        .prints("CLSCOPE TRACE")
        .prints("timeline")
        .prints("Why does only the service fail?")
        .prints(".SS \"FOR SCRIPTS AND SCHEDULERS\"");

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
    let refuses = |words: &[&str], tip| machine.run(words).status(2).warns(tip);
    refuses(&["my paste.txt"], "--from 'my paste.txt'");
    refuses(&["doctor", "my paste.txt"], "--from 'my paste.txt'");
    refuses(&["snapshot", "new.json"], "-o new.json");
    refuses(&["replay", "my paste.txt", "clinfo"], "put -- before");
    refuses(&["-l"], "clscope info");
    refuses(&["--json"], "clscope snapshot");
    refuses(&["docter"], "'doctor'");
}

#[test]
fn a_flag_that_has_no_effect_gets_a_warning() {
    let machine = Machine::new().file("a.json", simple("A").to_string());
    let warns = |line: &str, warning| {
        let words: Vec<&str> = line.split(' ').collect();
        machine.run(&words).ok().warns(warning);
    };
    warns("--from a.json explain -5", "--from is ignored");
    warns("info --from a.json -d 0:1", "no device 0:1");
    warns("info --from a.json --prop bogus", "holds BOGUS");
}
