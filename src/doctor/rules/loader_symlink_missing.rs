use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-symlink-missing",
        summary: "The name libOpenCL.so leads nowhere.",
        details: "Only libOpenCL.so.1 is needed to run programs, so this is normal. Linking with -lOpenCL needs the \
            unversioned name, and a few programs open nothing else.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    case.linux()
        .filter(|host| !host.loaders.is_empty() && host.loader_link.is_none())?;
    let finding = Finding::new(Note, "libOpenCL.so.1 exists and libOpenCL.so does not")
        .saw("the linker's search path lacks the unversioned name");
    Some(
        finding
            .advise("Only if you link with -lOpenCL, or one program alone finds no OpenCL:")
            .fix_all(install(case, Package::LoaderLink)),
    )
}
