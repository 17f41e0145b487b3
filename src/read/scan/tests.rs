//! Scans small texts with four made-up labels.

use super::*;

fn labels() -> Labels<&'static str> {
    Labels::new([
        ("Name", "name"),
        ("Name of vendor", "vendor"),
        ("Device #%:", "device"),
        ("Driver.Version:", "version"),
    ])
}

/// Each field of the text as `label=value`.
fn scanned(text: &str, value: fn(&Field<&'static str>) -> String) -> Vec<String> {
    let labels = labels();
    let written = |field: Field<&'static str>| format!("{}={}", field.label, value(&field));
    labels.fields(text).map(written).collect()
}

#[test]
fn the_longest_label_wins_however_it_is_padded() {
    let text = "Name  of\nvendor A\nDevice #12: B\nDriver Version....: C\nNames D\n";
    assert_eq!(
        scanned(text, |field| field.all()),
        ["vendor=A", "device=B", "version=C Names D"]
    );
    let labels = labels();
    let device = labels.fields(text).nth(1).unwrap();
    assert_eq!(device.label_number(), Some(12));
}

#[test]
fn a_label_inside_a_line_counts_only_where_lines_were_joined() {
    let intact = "Name a\nName b\nName c\nName d Name e\n";
    assert_eq!(scanned(intact, |field| field.all())[3..], ["name=d Name e"]);
    let joined = intact.replace('\n', " ");
    assert_eq!(
        scanned(&joined, |field| field.all())[3..],
        ["name=d", "name=e"]
    );
}

#[test]
fn text_block_and_list_reach_ever_further() {
    let text = "Name  a\nMESA: error: no driver\nb\n\nc\nName  z\n";
    assert_eq!(scanned(text, |field| field.text())[0], "name=a");
    assert_eq!(scanned(text, |field| field.block())[0], "name=a b");
    assert_eq!(scanned(text, |field| field.list())[0], "name=a b c");
}

#[test]
fn text_goes_on_where_its_line_had_no_room_for_the_next_word() {
    let text = "Name  Acme Graphics Accelerator Model Nine\nThousand\nName  Acme\nuname\n";
    assert_eq!(
        scanned(text, |field| field.text()),
        [
            "name=Acme Graphics Accelerator Model Nine Thousand",
            "name=Acme"
        ]
    );
}

#[test]
fn a_soft_break_leaves_no_space() {
    assert_eq!(flatten(" cl_k\u{1f}hr \u{1f}\n\tfp64 "), "cl_khr fp64");
}

#[test]
fn prompts_messages_and_prose_are_foreign_and_values_are_not() {
    for line in [
        "(venv) me@box:~$ clinfo",
        "# clinfo",
        r"C:\Users\me> clinfo",
        "box$ clinfo",
        "[  12.5] amdgpu 0000:03:00.0",
        "sshd[12]: closed",
        "Any ideas",
    ] {
        assert!(is_foreign(line), "{line}");
    }
    for line in [
        "cl_khr_icd cl_khr_fp64",
        "PoCL HSTR: cpu-x86_64",
        "copy buffer to image",
    ] {
        assert!(!is_foreign(line), "{line}");
    }
}
