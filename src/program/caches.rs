//! Makes a program build its kernels from source, though it has their binaries in a cache.
//!
//! It gets a cache folder of its own, which is empty but for links to those of the user's caches
//! that are known to hide no source. So an unknown program's binaries are hidden too, and what it
//! builds does not reach its real cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::cannot_write;
use crate::program::process::Variable;

const CACHE_HOME: &str = "XDG_CACHE_HOME";

/// What is done about one cache.
enum Treatment {
    /// These folders of the user's cache stay in use.
    Kept(&'static [&'static str]),
    /// This variable, with this value or unset, turns the cache off.
    SwitchedOff(&'static str, Option<&'static str>),
    /// The program of this name may keep binaries where no variable leads it away from them.
    OutOfReach {
        program: &'static str,
        remedy: &'static str,
    },
}

/// What a new cache folder is not enough for. It is enough for darktable, and mostly for hashcat.
#[rustfmt::skip]
const CACHES: &[Treatment] = {
    use Treatment::*;
    &[
        // A driver is given the source before it looks into its cache, which saves minutes.
        Kept(&["pocl", "neo_compiler_cache", "comgr", "AMD", "nvidia"]),
        Kept(&["mesa_shader_cache", "mesa_shader_cache_db", "mesa_shader_cache_sf"]),
        // Models and data, which would be downloaded again.
        Kept(&["huggingface", "torch", "whisper", "llama.cpp", "modelscope", "kagglehub"]),
        // Whatever starts or builds the program may live here.
        Kept(&["pip", "uv", "pypoetry", "rattler", "nix", "bazel", "ccache", "sccache", "go-build"]),
        // Fonts, settings and lists of plug-ins.
        Kept(&["fontconfig", "matplotlib", "dconf", "babl", "gstreamer-1.0"]),

        // With an empty cache it would add a random line to each source, and defeat the driver's.
        SwitchedOff("PYOPENCL_NO_CACHE", Some("1")),
        SwitchedOff("OPENCV_OPENCL_CACHE_ENABLE", Some("0")),
        SwitchedOff("VIENNACL_CACHE_PATH", None),

        // It takes the home folder from the user database, and stops if a binary is refused.
        OutOfReach {
            program: "hashcat",
            remedy: "hashcat keeps binaries in ~/.hashcat/kernels if ~/.hashcat exists, and in \
                `kernels` beside itself if it is not installed: rename that folder for this run",
        },
    ]
};

/// For the others, such as John the Ripper and Boost.Compute.
const USUAL_REMEDY: &str = "if the program has the source too, empty its kernel cache, or give \
    --refuse-binaries, upon which most programs build anew";

/// Makes the program's cache folder inside `private`, and gives the variables that lead it there.
pub fn hide(private: &Path) -> Result<Vec<Variable>> {
    let users = users_cache(std::env::var_os(CACHE_HOME), std::env::home_dir());
    let own = std::path::absolute(private)?.join("cache");
    std::fs::create_dir(&own).with_context(|| cannot_write(&own))?;

    let mut variables = vec![(CACHE_HOME, Some(own.clone().into()))];
    for treatment in CACHES {
        match (treatment, &users) {
            (Treatment::Kept(names), Some(users)) => {
                for name in *names {
                    link_if_present(&users.join(name), &own.join(name))?;
                }
            }
            (Treatment::SwitchedOff(name, value), _) => {
                variables.push((name, value.map(OsString::from)));
            }
            _ => {}
        }
    }
    Ok(variables)
}

/// How to get the source of a binary that this command has loaded all the same.
pub fn remedy_for_binary(words: &[OsString]) -> &'static str {
    // The program may be started through another, such as `env` or `timeout`.
    let starts = |program: &str| {
        let mut names = words.iter().filter_map(|word| Path::new(word).file_stem());
        names.any(|name| name == program)
    };
    let special = CACHES.iter().find_map(|treatment| match treatment {
        Treatment::OutOfReach { program, remedy } if starts(program) => Some(*remedy),
        _ => None,
    });
    special.unwrap_or(USUAL_REMEDY)
}

fn users_cache(chosen: Option<OsString>, home: Option<PathBuf>) -> Option<PathBuf> {
    match chosen.filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(home?.join(".cache")),
    }
}

fn link_if_present(original: &Path, link: &Path) -> Result<()> {
    if !original.exists() {
        return Ok(());
    }
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(original, link);
    #[cfg(not(unix))]
    let linked: std::io::Result<()> = Err(std::io::ErrorKind::Unsupported.into());
    linked.with_context(|| cannot_write(link))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashcat_is_not_advised_to_have_its_binaries_refused() {
        let remedy =
            |words: &[&str]| remedy_for_binary(&Vec::from_iter(words.iter().map(Into::into)));
        assert!(remedy(&["timeout", "9", "./hashcat.bin", "-b"]).contains("~/.hashcat"));
        assert_eq!(remedy(&["john", "hashes"]), USUAL_REMEDY);
    }

    #[cfg(unix)]
    #[test]
    fn an_empty_variable_means_the_usual_folder() {
        let cache = |chosen: &str| users_cache(Some(chosen.into()), Some("/home/a".into()));
        assert_eq!(cache(""), Some("/home/a/.cache".into()));
        assert_eq!(cache("/fast"), Some("/fast".into()));
    }
}
