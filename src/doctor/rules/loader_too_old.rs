//! Compares the loader's OpenCL version with the newest platform's.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "loader-too-old",
        summary: "The loader is older than a platform.",
        details: "A program that calls a newer function fails to start, with \"version \
            OPENCL_2.0 not found\" or the like. Programs written for OpenCL 1.2, which are most, \
            do not notice.",
    },
    explains: &[],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let detected = detected_version(case);
    let version = Version::parse(detected.or_else(|| declared_version(case))?)?;
    let platforms = case.report.platforms.iter();
    let (newest, platform) = platforms
        .filter_map(|platform| Some((platform.answers.version()?, platform.title())))
        .max()?;
    if newest <= version {
        return None;
    }
    // A loader may have more functions than it declares, and few programs need those after 2.0.
    let lacks_common_functions = detected.is_some() && version < Version(2, 0);
    let severity = if lacks_common_functions {
        Warning
    } else {
        Note
    };
    let message = format!("the loader passes on only OpenCL {version}");
    let finding = Finding::new(severity, message)
        .saw(format!("{platform} offers {newest}"))
        .advise(
            "If a program misses a function, update the loader, or remove an old one that comes \
             first.",
        );
    Some(finding)
}

/// By the functions that it has, as the probe or its file showed.
fn detected_version<'a>(case: &Case<'a>) -> Option<&'a str> {
    if let Some(loader) = &case.report.loader
        && let Some(version) = &loader.detected_version
    {
        return Some(version);
    }
    case.linux()?.loaders.first()?.version.as_deref()
}

fn declared_version<'a>(case: &Case<'a>) -> Option<&'a str> {
    let loader = case.report.loader.as_ref()?;
    loader.answers.text(CL_ICDL_OCL_VERSION)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn loader_at(version: &str) -> Scene {
        Scene::linux()
            .platform(ACME, [gpu()])
            .with_host(|host| host.loaders[0].version = Some(version.into()))
    }

    #[test]
    fn older_than_the_platform() {
        let scene = loader_at("1.1");
        assert_snapshot!(scene.findings_of(&RULE), @r"
        warning[loader-too-old]: the loader passes on only OpenCL 1.1
          seen    Acme offers 1.2
          fix     If a program misses a function, update the loader, or remove an old one that comes first.
        ");
    }

    #[test]
    fn as_old_as_the_platform() {
        let scene = loader_at("1.2");
        scene.assert_silent(&RULE);
    }
}
