//! Every dialect inside each shape of Ansible's output.

use serde_json::json;

use super::*;

fn lines(text: &str) -> Vec<&str> {
    text.lines().collect()
}

fn result(text: &str) -> serde_json::Value {
    json!({
        "cmd": ["list", "-a"], "rc": 0, "stderr": "", "stderr_lines": [],
        "stdout": text.trim_end_matches('\n'), "stdout_lines": lines(text.trim_end_matches('\n')),
    })
}

/// YAML folds a long item at a space. One with a tab needs double quotes.
fn yaml_item(line: &str) -> String {
    if line.contains('\t') {
        return format!("  - {}\n", json!(line));
    }
    let quoted = format!("  - '{}'\n", line.replace('\'', "''"));
    quoted.replacen(" cl_khr_", "\n    cl_khr_", 1)
}

const SHAPES: [(&str, Damage); 9] = [
    ("indented lines", |text| {
        format!(
            "ok: [node1] => {:#}\n",
            json!({"out.stdout_lines": lines(text)})
        )
    }),
    ("lines on one line", |text| {
        json!({"stdout_lines": lines(text)}).to_string()
    }),
    ("a bare list", |text| format!("{:#}", json!(lines(text)))),
    ("a message", |text| {
        format!("{:#}", json!({"msg": lines(text)}))
    }),
    ("both, indented", |text| {
        format!("node1 | CHANGED => {:#}\n", result(text))
    }),
    ("both, on one line", |text| {
        format!("changed: [node1] => {}\n", result(text))
    }),
    ("Python", |text| {
        let literal = |line: &str| format!("u'{}'", line.escape_default());
        let items: Vec<String> = text.lines().map(literal).collect();
        format!("{{'rc': 0, 'stdout_lines': [{}]}}\n", items.join(", "))
    }),
    ("a YAML list", |text| {
        let items: String = text.lines().map(yaml_item).collect();
        format!("ok: [node1] =>\n  out.stdout_lines:\n{items}\nPLAY RECAP ***\n")
    }),
    ("both in YAML", |text| {
        let block = each_line(text, |line| format!("    {line}"));
        let items: String = text.lines().map(yaml_item).collect();
        format!("ok: [node1] =>\n  rc: 0\n  stdout: |-\n{block}  stdout_lines:\n{items}")
    }),
];

#[test]
fn every_shape_reads_as_the_plain_text_does() {
    let mut samples = SAMPLES.clone();
    samples.push(sample("snapshot", format!("{:#}", json!(machine()))));
    let mut surprises = Vec::new();
    for Sample { name, text } in samples {
        let plain = read(&text);
        for (shape, wrap) in SHAPES {
            match crate::read::report(wrap(&text).as_bytes()) {
                Ok(found) if found.platforms == plain.platforms && found.source == plain.source => {
                }
                Ok(found) => {
                    let differences = diff::compare(&plain, &found);
                    surprises.push(format!(
                        "{name}, {shape}: {differences:?} {:?}",
                        found.source
                    ));
                }
                Err(error) => surprises.push(format!("{name}, {shape}: {error}")),
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_second_host_is_a_second_report() {
    let one = result(&clinfo_list(Layout::Human));
    let report = read(format!("node1 => {one}\nnode2 => {one}\n"));
    assert_eq!(report.devices().count(), 2);
    assert!(report.source.notes[0].contains("more than one report"));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_cut_or_spliced_result_never_panics(
        (_, wrap) in select(&SHAPES[..]),
        cut in any::<Index>(),
        inserted in r#"[ \n"'\\\[\],:|ux0é-]{0,8}"#,
        keeps_rest in any::<bool>(),
    ) {
        let text = wrap(&clinfo_list(Layout::Human));
        let (before, after) = text.split_at(cut.index(text.len()));
        let after = if keeps_rest { after } else { "" };
        let _ = crate::read::report(format!("{before}{inserted}{after}").as_bytes());
    }
}
