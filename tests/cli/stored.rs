//! Snapshots that releases wrote must open for ever, and lose nothing. These files never change.

use serde_json::Value;

use crate::support::*;

#[test]
fn format_1_opens_whole() {
    let file = project_file("examples/h200.json");
    let stored: Value = serde_json::from_str(&read(&file)).unwrap();
    let rewritten = Machine::new().run(&["snapshot", "--from", &file]).ok();
    assert_eq!(rewritten.json(), stored);
}

#[test]
fn the_readme_shows_what_the_example_prints() {
    let file = project_file("examples/h200.json");
    let overview = Machine::new().run(&["--from", &file]).ok().out;
    assert!(
        read(project_file("README.md")).contains(&overview),
        "the README shows other output than:\n{overview}"
    );
}
