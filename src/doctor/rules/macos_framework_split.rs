use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "macos-framework-split",
        summary: "On macOS, a program sees either Apple's devices or other drivers'.",
        details: "Apple's framework is no installable driver and loads none, so PoCL and Apple's GPU never appear \
            together unless a wrapper joins them.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.host().filter(|host| host.system == System::MacOs)?;
    let unseen = any(host
        .registrations
        .iter()
        .map(|registration| format!("{} is registered for another loader", registration.source)))?;
    Some(Finding::new(Note, "Apple's framework does not list the other installed drivers").saw_all(unseen).advise(
        "Link the program against the loader that it should use, or join the two with conda's ocl_icd_wrapper_apple.",
    ))
}
