//! The process that `doctor --pid` judges for: its variables, its rights and its view of the files.
//!
//! Its variables and files name code that workers load. So a worker takes the process's place
//! through a `StandIn`, which never has more rights, or else an `Obstacle` says why none runs.
//!
//! There are two exceptions. Landlock cannot be seen. Nor can a seccomp filter be read, so a
//! process in clscope's own container with as many filters as clscope is taken to have the same.

mod control_groups;
mod obstacle;
mod rights;
mod stand_in;
mod status;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

pub use obstacle::Obstacle;
pub use stand_in::StandIn;
use status::Status;

use super::Surroundings;
use super::linux::root::Root;

/// Linux starts no program with more, unless its stack's limit was raised.
const MAX_FILE_BYTES: u64 = 4 << 20;
/// Nor with a longer variable.
const MAX_VARIABLE_BYTES: usize = 128 << 10;

/// Those of a process in the `/proc` of `machine`.
pub fn surroundings(machine: Surroundings, pid: u32) -> Result<Surroundings> {
    let root = Root::new(&machine);
    let folder = PathBuf::from(format!("/proc/{pid}"));
    ensure!(root.exists(&folder), "there is no process {pid}");
    let environ = read(root, &folder.join("environ"))?;
    let status = read(root, &folder.join("status"))?;
    let status = Status::parse(&String::from_utf8_lossy(&status))
        .with_context(|| format!("process {pid} shows no user or group"))?;

    let mut surroundings = Surroundings {
        variables: parse_environ(&environ),
        identity: Some(status.identity.clone()),
        pid: Some(pid),
        control_groups: root.text(folder.join("cgroup")).unwrap_or_default(),
        ..machine.clone()
    };
    if !machine.is_this_machine() {
        return Ok(surroundings);
    }

    // A live process may be in a container, and see other files than clscope does.
    surroundings.is_live_process = true;
    surroundings.root = folder.join("root");
    surroundings.working_folder = working_folder(&folder)
        .with_context(|| format!("cannot reach the files of process {pid}"))?;
    let mut stand_in = StandIn::prepare(&folder, &status).map(Arc::new);
    // The variables must be those of the program whose rights were read.
    if read(root, &folder.join("environ"))? != environ {
        stand_in = Err(Obstacle::Changed);
    }
    surroundings.stand_in = Some(stand_in);
    Ok(surroundings)
}

fn read(root: Root, path: &Path) -> Result<Vec<u8>> {
    let inside = path.strip_prefix("/").unwrap_or(path);
    let name = root.surroundings.root.join(inside);
    let name = name.display();
    match root.bytes_up_to(path, MAX_FILE_BYTES + 1) {
        Ok(bytes) if bytes.len() as u64 <= MAX_FILE_BYTES => Ok(bytes),
        Ok(_) => bail!("{name} is larger than {} MiB", MAX_FILE_BYTES >> 20),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            bail!("cannot read {name}; run clscope as root: {error}")
        }
        Err(error) => bail!("cannot read {name}: {error}"),
    }
}

/// As the process itself would write it.
fn working_folder(process: &Path) -> std::io::Result<PathBuf> {
    let root = process.join("root").read_link()?;
    let folder = process.join("cwd").read_link()?;
    let inside = folder.strip_prefix(root).unwrap_or(Path::new(""));
    Ok(Path::new("/").join(inside))
}

/// Reads `/proc/PID/environ`.
fn parse_environ(environ: &[u8]) -> BTreeMap<OsString, OsString> {
    let mut variables = BTreeMap::new();
    for assignment in environ.split(|byte| *byte == 0) {
        if assignment.len() <= MAX_VARIABLE_BYTES
            && let Some(sign @ 1..) = memchr::memchr(b'=', assignment)
        {
            let name = OsStr::from_bytes(&assignment[..sign]).to_owned();
            let value = OsStr::from_bytes(&assignment[sign + 1..]).to_owned();
            // Of two with one name, `getenv` finds the first.
            variables.entry(name).or_insert(value);
        }
    }
    variables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_read_as_the_process_reads_them() {
        let variables = parse_environ(b"A=1=2\0A=3\0=4\0title\0B=\xff\0");
        let value = |name| variables[OsStr::new(name)].as_bytes();
        assert_eq!(variables.len(), 2);
        assert_eq!(value("A"), b"1=2");
        assert_eq!(value("B"), b"\xff");
    }
}
