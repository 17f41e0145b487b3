use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-wrong-architecture",
        summary: "A driver is built for another processor or word size.",
        details: "A 64-bit program cannot load a 32-bit driver, nor the reverse. For another processor dlopen \
            misleadingly says that the file does not exist. Beside a driver of the right kind it is harmless.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let all = case.registered();
    let finding = |found: &Registered| {
        let evidence = found.wrong_architecture(case)?;
        let is_twin = |other: &Registered| {
            file_name(other.name) == file_name(found.name)
                || (other.family() == found.family() && found.family() != Family::Other)
        };
        let has_sibling = all
            .iter()
            .any(|other| is_twin(other) && other.wrong_architecture(case).is_none());
        let finding = Finding::new(
            if has_sibling { Note } else { Warning },
            format!("{} is built for another architecture", found.name),
        );
        let finding = finding
            .saw(format!("{} names it", found.source))
            .saw(evidence)
            .about(found.family().topics());
        Some(match has_sibling {
            true => {
                finding.means("It serves other programs; the matching driver is registered too.")
            }
            false => finding
                .advise("Install the driver for your programs' architecture.")
                .fix_all(install(case, Package::Driver(found.family()))),
        })
    };
    all.iter().filter_map(finding).collect()
}
