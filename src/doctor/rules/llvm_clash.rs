use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "llvm-clash",
        summary: "Two drivers abort when loaded together, because each brings LLVM.",
        details: "PoCL, Mesa, ROCm and Beignet each work alone, but two copies of LLVM in one process register the \
            same options and abort. The program's own LLVM can be one of the two. Different LLVM versions alone \
            prove nothing.",
    },
    explains: &["icd-crashes", "no-platforms"],
    check: Check::One(check),
};

const MAX_DRIVERS_PAIRED: usize = 6;

fn check(case: &Case) -> Option<Finding> {
    let evidence = any(case.logged(&[
        "registered more than once",
        "inconsistency in registered CommandLine",
    ]))?;
    let all = case.registered();
    let pairs = all
        .iter()
        .take(MAX_DRIVERS_PAIRED)
        .enumerate()
        .flat_map(|(index, first)| all[..index].iter().map(move |second| (first, second)));
    let fails = |(first, second): &(&Registered, &Registered)| {
        case.trial(&Setting::only_drivers([
            first.name.into(),
            second.name.into(),
        ]))
        .is_some_and(|trial| trial.faulted)
    };
    let finding = Finding::new(
        Error,
        "two copies of LLVM abort when loaded into one program",
    )
    .saw_all(evidence);
    let finding = finding
        .advise("Give each program one of the two drivers:")
        .command("clscope run --only NAME -- PROGRAM");
    Some(match pairs.filter(fails).collect::<Vec<_>>().first() {
        Some((first, second)) => finding
            .saw(format!("{} and {} fail together", first.name, second.name))
            .advise("Or take away the one that you do not use, for example:")
            .fix(disable(first.source)),
        None => finding,
    })
}
