use crate::support::*;

#[test]
fn the_man_page_and_completions_cover_the_commands() {
    let machine = Machine::new();
    machine.run(&["generate", "man"]).ok().prints(".TH clscope 1").prints("CLSCOPE TRACE").prints("timeline");
    let script = machine.run(&["generate", "completions", "bash"]).ok().out;
    let complete = "COMP_WORDS=(clscope doc); COMP_CWORD=1; _clscope clscope doc clscope; echo $COMPREPLY";
    machine.program("bash", &["-c", &format!("{script}\n{complete}")]).ok().prints("doctor");
}

#[test]
#[ignore = "mounting needs user namespaces, which many containers forbid"]
fn a_temporary_folder_mounted_noexec_is_named() {
    let script = r#"mount -t tmpfs -o noexec none "$TMPDIR" && "$0" trace true"#;
    Machine::new().program("unshare", &["-rm", "sh", "-c", script, CLSCOPE]).status(2).warns("mounted noexec");
}
