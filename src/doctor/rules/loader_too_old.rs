use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-too-old",
        summary: "The loader is older than a platform.",
        details: "A program that calls a newer function fails to start, with \"version OPENCL_2.0 not found\" or the \
            like. Programs written for OpenCL 1.2, which are most, do not notice.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let loader = case.report.loader.as_ref();
    let detected = loader
        .and_then(|loader| loader.detected_version.as_deref())
        .or_else(|| case.linux()?.loaders.first()?.version.as_deref());
    let version =
        Version::parse(detected.or_else(|| loader?.answers.text("CL_ICDL_OCL_VERSION"))?)?;
    let (newest, platform) = case
        .report
        .platforms
        .iter()
        .filter_map(|platform| Some((platform.answers.version()?, platform.title())))
        .max()?;
    (newest > version).then(|| {
        Finding::new(
            if detected.is_some() && version < Version(2, 0) { Warning } else { Note },
            format!("the loader passes on only OpenCL {version}"),
        )
        .saw(format!("{platform} offers {newest}"))
        .advise("If a program misses a function, update the loader, or remove an old one that comes first.")
    })
}
