use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "cache-dir-unwritable",
        summary: "PoCL cannot write its kernel cache.",
        details: "PoCL then lists no device, and says nothing. It uses the first of POCL_CACHE_DIR, \
            $XDG_CACHE_HOME/pocl and ~/.cache/pocl. A cache folder owned by root, left by an earlier sudo, is \
            the usual cause.",
    },
    explains: &[
        "empty-platform",
        "build-failed",
        "expected-device-missing",
        "service-environment",
    ],
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let cache = case.linux()?.pocl_cache.as_ref()?;
    let cure = Setting::default().set("POCL_CACHE_DIR", Setting::FRESH_FOLDER);
    let is_empty = case.platforms(Family::Pocl).any(Platform::is_empty);
    let fails = is_empty
        || case
            .failures(&[])
            .iter()
            .any(|failure| failure.family() == Family::Pocl);
    let why = match &cache.access {
        // Permissions do not show a full disk, nor anything at all to root.
        Access::Granted if is_empty && case.helps(&cure)? => {
            "PoCL has no device with this folder, and has with another"
        }
        Access::Granted => return None,
        Access::Failed(error) => error,
        _ => "permission denied",
    };
    (fails || (!case.is_listed && case.is_registered(Family::Pocl))).then(|| {
        Finding::new(
            if fails { Error } else { Warning },
            "PoCL cannot write its kernel cache",
        )
        .saw(format!("{}: {why}", cache.path))
        .means("PoCL shows no device, or builds nothing, without a cache folder.")
        .advise("Make that folder writable, or name another:")
        .fix_all(apply(case, &cure))
        .about(Family::Pocl.topics())
    })
}
