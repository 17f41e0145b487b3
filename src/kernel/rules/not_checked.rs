use super::Fault;
use crate::finding::{About, Severity};

pub const ABOUT: About = About {
    id: "not-checked",
    summary: "Part of the source could not be checked.",
    details: "The checker met a call with no body, recursion, IR that it does not understand or its limit of steps, or the file \
        holds no kernel. That part is not known to be faulty, and not known to be clean.",
};

pub fn gap(what: &str) -> Fault {
    Fault::new(
        &ABOUT,
        Severity::Note,
        format!("not checked: {what}"),
        String::new(),
    )
}
