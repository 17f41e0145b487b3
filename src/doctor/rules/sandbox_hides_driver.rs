use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "sandbox-hides-driver",
        summary: "A Flatpak or Snap sandbox holds no OpenCL driver.",
        details: "A sandbox has its own /etc and /usr, so the host's drivers are not in it. This can be seen only from \
            inside: run clscope in the sandbox, or give `doctor --pid` the program's process.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case
        .linux()
        .filter(|host| host.active().next().is_none() && case.report.platforms.is_empty())?;
    let sandbox = [Isolation::Flatpak, Isolation::Snap]
        .into_iter()
        .find(|mark| host.runs_in(*mark))?;
    let finding = Finding::new(Error, format!("the {sandbox:?} sandbox holds no OpenCL driver"))
        .saw(format!("the marks of a {sandbox:?} sandbox, and no .icd file inside it"))
        .means("Drivers installed on the host are out of the program's reach.")
        .advise("Use the program's native package, or a sandbox runtime that carries your GPU's OpenCL driver.");
    Some(if sandbox == Isolation::Flatpak {
        finding
            .advise("It also needs the devices:")
            .command("flatpak override --user --device=all APP")
    } else {
        finding
    })
}
