use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "cache-dir-unwritable",
        summary: "PoCL cannot write its kernel cache.",
        details: "PoCL then lists no device, and says nothing. It uses the first of POCL_CACHE_DIR, \
            $XDG_CACHE_HOME/pocl and ~/.cache/pocl. A cache folder owned by root, left by an earlier sudo, is \
            the usual cause.",
    },
    explains: &["empty-platform", "build-failed", "expected-device-missing", "service-environment"],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let cache = case.linux()?.pocl_cache.as_ref().filter(|cache| cache.access != Access::Granted)?;
    let fails = case.platforms(Family::Pocl).any(Platform::is_empty)
        || case.failures(&[]).iter().any(|failure| failure.family() == Family::Pocl);
    let why = if let Access::Failed(error) = &cache.access { error.as_str() } else { "permission denied" };
    (fails || (!case.is_listed && case.is_registered(Family::Pocl))).then(|| {
        Finding::new(if fails { Error } else { Warning }, "PoCL cannot write its kernel cache")
            .saw(format!("{}: {why}", cache.path))
            .means("PoCL shows no device, or builds nothing, without a cache folder.")
            .fix("Make that folder writable, or name another:")
            .fix_all(apply(case, &Setting::default().set("POCL_CACHE_DIR", Setting::FRESH_FOLDER)))
            .about(Family::Pocl.topics())
    })
}
