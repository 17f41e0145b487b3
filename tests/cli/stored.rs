//! Snapshots that releases wrote. These files never change.

use serde_json::Value;

use crate::support::*;

#[test]
fn format_1_opens_whole() {
    let file = project_file("examples/h200.json");
    let stored: Value = serde_json::from_str(&read(&file)).unwrap();
    let machine = Machine::new();
    assert_eq!(
        machine.run(&["snapshot", "--from", &file]).ok().json(),
        stored
    );
    let overview = machine.run(&["--from", &file]).ok().out;
    assert!(
        read(project_file("README.md")).contains(&overview),
        "the README shows other output than:\n{overview}"
    );
}
