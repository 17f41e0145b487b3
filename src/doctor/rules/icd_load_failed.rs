use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-load-failed",
        summary: "A driver does not load, for a reason that no other finding names.",
        details: "The evidence is the system's own message. Windows also ends up here when a driver crashes while it \
            starts, since it turns that crash into an error.",
    },
    explains: ABSENCE,
    check: Check::Rest(check),
};

const MEANINGS: [(&str, &str); 6] = [
    (
        "(os error 193)",
        "The file is damaged, or is built for another processor or word size.",
    ),
    ("(os error 998)", "The driver crashed while it started."),
    (
        "(os error 1114)",
        "The driver, or a library that it needs, failed while it started.",
    ),
    (
        "failed to map segment",
        "Its file system may be mounted noexec, or memory may be limited.",
    ),
    (
        "static TLS block",
        "It needs thread-local storage that a library loaded this late cannot get.",
    ),
    (
        "executable stack",
        "It asks for an executable stack, which glibc 2.41 and SELinux refuse.",
    ),
];

fn check(case: &Case, known: &[&Finding]) -> Vec<Finding> {
    let finding = |found: &Registered| {
        let error = found.load_error()?;
        let is_about_it = |finding: &&Finding| {
            finding.mentions(found.name)
                || (found.source.ends_with(".icd") && finding.mentions(found.source))
        };
        let meaning = MEANINGS
            .iter()
            .find(|(mark, _)| error.contains(mark))
            .map_or("", |(_, meaning)| meaning);
        (!known.iter().any(is_about_it)).then(|| {
            Finding::new(Warning, format!("the driver {} does not load", found.name))
                .saw(format!("{} names it", found.source))
                .saw(error)
                .means(format!("The loader skips this driver in silence. {meaning}").trim_end())
                .advise("Reinstall the driver or, if it is not wanted:")
                .fix(disable(found.source))
                .about(found.family().topics())
        })
    };
    case.registered().iter().filter_map(finding).collect()
}
