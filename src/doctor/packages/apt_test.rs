//! Holds the table's Debian rows to apt's own lists.
//!
//! The lists come from the mirror that this machine's apt uses, into a temporary folder. Released
//! suites keep their packages, so only they are tested unless `APT_MOVING_SUITES` is set, which
//! adds the testing branch and backports.

use std::collections::HashMap;
use std::process::Command;

use super::system::{CODENAMES, Codename, Distribution, Release};
use super::table::{NVIDIA_FLAVOURS, RIVALS, ROWS, Source};

const RELEASED: [u32; 2] = [12, 13];
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
/// Drivers, loaders and loaders' development files each provide one of these.
const OPENCL_ROLES: [&str; 3] = ["opencl-icd", "libopencl1", "opencl-dev"];

/// What a suite's list says of one package.
struct Listed {
    component: String,
    /// Its own name, and those that it provides.
    names: Vec<String>,
    /// What it conflicts with or breaks, in every version.
    refuses: Vec<String>,
}

impl Listed {
    fn is_for_opencl(&self) -> bool {
        let is_role = |name: &String| OPENCL_ROLES.contains(&name.as_str());
        self.names.iter().any(is_role)
    }

    fn refuses(&self, other: &Listed) -> bool {
        self.refuses.iter().any(|name| other.names.contains(name))
    }
}

fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; this test needs Debian's apt"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}:\n{errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn configured_mirror() -> String {
    let mut command = Command::new("apt-get");
    command.args(["indextargets", "--no-release-info"]);
    let targets = output_of(command.args(["--format", "$(RELEASE) $(REPO_URI)"]));
    let is_debian = |suite| {
        let mut codenames = CODENAMES.iter();
        codenames.any(|row| row.distribution == Distribution::Debian && row.name == suite)
    };
    let mut sources = targets.lines().filter_map(|line| line.split_once(' '));
    let source = sources.find(|(suite, _)| is_debian(*suite));
    source.expect("apt has no Debian mirror").1.to_owned()
}

/// The packages of a suite for amd64, by name. The machine's own lists and hooks are left alone.
fn fetch(mirror: &str, suite: &str) -> HashMap<String, Listed> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display();
    std::fs::create_dir_all(folder.path().join("lists/partial")).unwrap();
    let source =
        format!("deb [arch=amd64 signed-by={KEYRING}] {mirror} {suite} main contrib non-free\n");
    let settings = format!(
        r#"#clear APT::Update;
        Dir::Etc::SourceList "{path}/sources.list"; Dir::Etc::SourceParts "{path}/lists/partial";
        Dir::State::Lists "{path}/lists"; Dir::State::Status "{path}/status"; Dir::Cache "{path}";
        Acquire::Retries "3"; Acquire::Languages "none"; Acquire::Check-Valid-Until "false";
        Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
        "#
    );
    for (name, text) in [
        ("sources.list", &*source),
        ("conf", &settings),
        ("status", ""),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let apt_get = || {
        let mut command = Command::new("apt-get");
        command.arg("-c").arg(folder.path().join("conf"));
        command
    };
    output_of(apt_get().args(["update", "--error-on=any"]));

    let format = ["--format", "$(COMPONENT) $(FILENAME)"];
    let lists = output_of(
        apt_get()
            .arg("indextargets")
            .args(format)
            .arg("Identifier: Packages"),
    );
    let mut packages = HashMap::new();
    for (component, file) in lists.lines().filter_map(|line| line.split_once(' ')) {
        let text = output_of(Command::new("/usr/lib/apt/apt-helper").args(["cat-file", file]));
        for paragraph in text.split("\n\n") {
            if paragraph.contains("opencl") || paragraph.contains("nvidia") {
                let listed = parse(paragraph, component);
                packages.insert(listed.names[0].clone(), listed);
            }
        }
    }
    packages
}

fn parse(paragraph: &str, component: &str) -> Listed {
    let names_in = |fields: [&str; 2]| {
        let values = paragraph.lines().filter_map(|line| line.split_once(": "));
        values
            .filter(|(field, _)| fields.contains(field))
            .flat_map(|(_, value)| value.split(", "))
            // Such a relation is with a version that the suite has left behind.
            .filter(|relation| !relation.contains("(<"))
            .map(|relation| relation.split([' ', ':']).next().unwrap().to_owned())
            .collect()
    };
    Listed {
        component: component.into(),
        names: names_in(["Package", "Provides"]),
        refuses: names_in(["Conflicts", "Breaks"]),
    }
}

/// Where the table disagrees with the suite, about a package that it offers from this component.
fn disagreements(suite: &HashMap<String, Listed>, name: &str, component: &str) -> Vec<String> {
    let Some(package) = suite.get(name) else {
        return vec![format!("{name} does not exist")];
    };
    let mut found = Vec::new();
    if package.component != component {
        found.push(format!("{name} is in {}", package.component));
    }
    for (other_name, other) in suite {
        if other_name == name || !other.is_for_opencl() {
            continue;
        }
        let are_rivals = package.refuses(other) || other.refuses(package);
        let is_declared = RIVALS
            .iter()
            .any(|pair| pair.contains(&name) && pair.contains(&other_name.as_str()));
        if are_rivals && !is_declared {
            found.push(format!(
                "{name} removes {other_name}, and RIVALS lacks that"
            ));
        } else if is_declared && !are_rivals {
            found.push(format!("{name} can be installed beside {other_name}"));
        }
    }
    found
}

/// The packages of NVIDIA's library that `doctor` could offer, by the drivers that the suite has.
fn nvidia_libraries(suite: &HashMap<String, Listed>) -> Vec<String> {
    let mut libraries = Vec::new();
    for (distribution, driver, library) in NVIDIA_FLAVOURS {
        if distribution == Distribution::Debian {
            let flavours = suite
                .keys()
                .filter_map(|name| super::nvidia::flavour_in(name, driver));
            libraries.extend(flavours.map(|flavour| library.replace('*', flavour)));
        }
    }
    libraries
}

#[test]
#[ignore = "fetches Debian's package lists"]
fn the_debian_rows_agree_with_apt() {
    let with_moving_suites = std::env::var_os("APT_MOVING_SUITES").is_some();
    let mirror = configured_mirror();
    let mut found = Vec::new();
    for Codename {
        distribution,
        name: codename,
        number,
    } in CODENAMES
    {
        let is_wanted = with_moving_suites || RELEASED.contains(&number);
        if distribution != Distribution::Debian || !is_wanted {
            continue;
        }
        let suite = fetch(&mirror, codename);
        let release = Release {
            distribution,
            number: Some(number),
        };
        let mut in_suite = Vec::new();
        for row in ROWS.iter().filter(|row| row.holds_for(release)) {
            in_suite.extend(match row.source {
                Source::Main => disagreements(&suite, row.name, "main"),
                Source::Component(component) => disagreements(&suite, row.name, component),
                Source::Backports(name) if with_moving_suites => {
                    disagreements(&fetch(&mirror, name), row.name, "main")
                }
                Source::Backports(_) | Source::ThirdParty(_) => Vec::new(),
            });
        }
        let libraries = nvidia_libraries(&suite);
        assert!(!libraries.is_empty(), "{codename} has no NVIDIA driver");
        for library in libraries {
            in_suite.extend(disagreements(&suite, &library, "non-free"));
        }
        found.extend(in_suite.iter().map(|line| format!("{codename}: {line}")));
    }
    assert_eq!(found, [] as [String; 0]);
}

#[test]
fn each_kind_of_disagreement_is_seen() {
    let suite: HashMap<String, Listed> = [
        "Package: pocl-opencl-icd\nProvides: opencl-icd",
        "Package: rocm-opencl-icd\nProvides: opencl-icd",
        "Package: acme\nProvides: opencl-icd\nBreaks: old (<< 2), pocl-opencl-icd",
    ]
    .map(|paragraph| parse(paragraph, "main"))
    .map(|listed| (listed.names[0].clone(), listed))
    .into();
    let mut found = disagreements(&suite, "pocl-opencl-icd", "contrib");
    found.extend(disagreements(&suite, "gone", "main"));
    found.sort();
    let expected = [
        "gone does not exist",
        "pocl-opencl-icd can be installed beside rocm-opencl-icd",
        "pocl-opencl-icd is in main",
        "pocl-opencl-icd removes acme, and RIVALS lacks that",
    ];
    assert_eq!(found, expected);
}
