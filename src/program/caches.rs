//! Keeps a program away from the user's kernel caches: `sanitize` needs it to build from source,
//! and what it builds under `replay` is not for the user's own device.
//!
//! It gets a cache folder of its own, which is empty but for links to those of the user's caches
//! that are known to hide no source. So an unknown program's binaries are hidden too, and what it
//! builds does not reach its real cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::places::{account_home, link_if_present, program_in, users_folder, value_of};
use super::process::Variable;
use crate::files::cannot_write;

const CACHE_HOME: &str = "XDG_CACHE_HOME";

/// What is done about one cache.
enum Treatment {
    /// These folders of the user's cache stay in use.
    Kept(&'static [&'static str]),
    /// This variable, with this value or unset, turns the cache off.
    SwitchedOff(&'static str, Option<&'static str>),
    /// This variable names the cache's folder, and is given the private one.
    Moved(&'static str),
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
        SwitchedOff("SYCL_CACHE_PERSISTENT", None),
        Moved("AF_JIT_KERNEL_CACHE_DIRECTORY"),
    ]
};

/// The program that stops if a binary is refused, where others build anew.
const NEEDS_ITS_BINARIES: &str = "hashcat";

/// For the others, such as John the Ripper and Boost.Compute.
const USUAL_REMEDY: &str = "if the program has the source too, empty its kernel cache, or give \
    --refuse-binaries, upon which most programs build anew";

/// A cache that no variable hides, and that this command may well use.
#[derive(Debug, PartialEq)]
pub struct Exposed {
    /// The program or library that keeps it.
    pub keeper: &'static str,
    pub folder: PathBuf,
}

/// Where a program keeps binaries, whatever its variables say.
enum Place {
    /// This folder in the home of the user's account, which need not be `HOME`.
    InAccountHome(&'static str),
    /// This folder in `HOME`.
    InHome(&'static str),
    /// This folder beside the executable, unless that is installed. It is not if the `sources` of
    /// its kernels lie beside it too.
    BesideProgram {
        sources: &'static str,
        cache: &'static str,
    },
    /// The folder that follows this flag.
    AfterFlag(&'static str),
}

/// Who keeps binaries there, and the name of its program. A library may be in any program.
#[rustfmt::skip]
const FIXED_PLACES: &[(&str, Option<&str>, Place)] = {
    use Place::*;
    &[
        ("hashcat",         Some("hashcat"),   BesideProgram { sources: "OpenCL", cache: "kernels" }),
        ("hashcat",         Some("hashcat"),   InAccountHome(".hashcat")),
        ("John the Ripper", Some("john"),      BesideProgram { sources: "opencl", cache: "opencl" }),
        ("John the Ripper", Some("john"),      BesideProgram { sources: "kernels", cache: "kernels" }),
        ("John the Ripper", Some("john"),      InAccountHome(".john")),
        ("darktable",       Some("darktable"), AfterFlag("--cachedir")),
        ("Boost.Compute",   None,              InHome(".boost_compute")),
        ("VexCL",           None,              InHome(".vexcl")),
    ]
};

/// Makes the program's cache folder inside `private`, and gives the variables that lead it there.
pub fn hide(private: &Path) -> Result<Vec<Variable>> {
    let users = users_folder(CACHE_HOME, ".cache");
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
            (Treatment::Moved(name), _) => variables.push((name, Some(own.clone().into()))),
            (Treatment::Kept(_), None) => {}
        }
    }
    Ok(variables)
}

/// The caches that `hide` leaves within reach of this command, as far as that shows beforehand.
pub fn exposed_to(words: &[OsString]) -> Vec<Exposed> {
    let home = std::env::home_dir();
    let account_home = account_home().or(home.clone());
    exposed_with_homes(words, home.as_deref(), account_home.as_deref())
}

fn exposed_with_homes(
    words: &[OsString],
    home: Option<&Path>,
    account_home: Option<&Path>,
) -> Vec<Exposed> {
    let existing = |folder: PathBuf| folder.is_dir().then_some(folder);
    let folder_of = |program: Option<&str>, place: &Place| {
        let executable = match program {
            Some(name) => Some(program_in(words, name)?),
            None => None,
        };
        match place {
            Place::InAccountHome(name) => existing(account_home?.join(name)),
            Place::InHome(name) => existing(home?.join(name)),
            Place::BesideProgram { sources, cache } => {
                let executable = executable?.canonicalize().ok()?;
                let beside = |name| executable.with_file_name(name);
                beside(sources).is_dir().then(|| beside(cache))
            }
            Place::AfterFlag(flag) => value_of(words, flag),
        }
    };
    let mut exposed: Vec<Exposed> = Vec::new();
    for (keeper, program, place) in FIXED_PLACES {
        let is_found = exposed.iter().any(|cache| cache.keeper == *keeper);
        if !is_found && let Some(folder) = folder_of(*program, place) {
            exposed.push(Exposed { keeper, folder });
        }
    }
    exposed
}

/// How to get the source of a binary that this command has loaded all the same.
pub fn remedy_for_binary(words: &[OsString]) -> String {
    remedy_among(words, &exposed_to(words))
}

fn remedy_among(words: &[OsString], exposed: &[Exposed]) -> String {
    if program_in(words, NEEDS_ITS_BINARIES).is_none() {
        return USUAL_REMEDY.into();
    }
    match exposed.iter().find(|it| it.keeper == NEEDS_ITS_BINARIES) {
        Some(Exposed { keeper, folder }) => format!(
            "{keeper} keeps kernels in {}: move them aside for this run",
            folder.display()
        ),
        None => format!("move the kernels that {NEEDS_ITS_BINARIES} keeps aside for this run"),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    /// A folder with an installed hashcat, an unpacked one, and an account that has used either.
    fn with_hashcats() -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().canonicalize().unwrap().join(name);
        for folder in ["account/.hashcat", "bin", "unpacked/OpenCL"] {
            std::fs::create_dir_all(path(folder)).unwrap();
        }
        for program in ["bin/hashcat", "bin/clinfo", "unpacked/hashcat.bin"] {
            std::fs::write(path(program), "").unwrap();
            std::fs::set_permissions(path(program), PermissionsExt::from_mode(0o755)).unwrap();
        }
        root
    }

    #[test]
    fn hashcat_is_not_advised_to_have_its_binaries_refused() {
        let root = with_hashcats();
        let path = |name: &str| root.path().join(name);
        let remedy = |program: &str, account_home: &str| {
            let words = [path(program).into(), "hashcat.txt".into()];
            let exposed = exposed_with_homes(&words, None, Some(&path(account_home)));
            remedy_among(&words, &exposed)
        };
        assert!(remedy("bin/hashcat", "account").contains("account/.hashcat: move them"));
        assert!(remedy("unpacked/hashcat.bin", "other").contains("unpacked/kernels: move them"));
        assert!(!remedy("bin/hashcat", "other").contains("--refuse-binaries"));
        assert_eq!(remedy("bin/clinfo", "account"), USUAL_REMEDY);
    }

    #[test]
    fn a_fixed_place_counts_where_its_program_is_started_and_would_use_it() {
        let root = with_hashcats();
        let path = |name: &str| root.path().canonicalize().unwrap().join(name);
        let exposed = |program: &str, home: &str, account_home: &str| {
            let words = ["timeout".into(), "9".into(), path(program).into()];
            let found = exposed_with_homes(&words, Some(&path(home)), Some(&path(account_home)));
            Vec::from_iter(found.into_iter().map(|cache| cache.folder))
        };
        let in_account = [path("account/.hashcat")];
        assert_eq!(exposed("bin/hashcat", "other", "account"), in_account);
        assert!(exposed("bin/hashcat", "account", "other").is_empty());
        assert!(exposed("bin/clinfo", "account", "account").is_empty());
        let beside = [path("unpacked/kernels")];
        assert_eq!(exposed("unpacked/hashcat.bin", "other", "account"), beside);
    }
}
