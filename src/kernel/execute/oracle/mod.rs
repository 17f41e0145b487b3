//! Makes the tests' launches on PoCL, whose results the engine's must equal.
//!
//! The driver runs in another process, `tests/fixtures/oracle.c`, with a kernel cache beside the
//! tests' binary. Whatever goes wrong there is a panic here, with what the driver said.

mod generator;
mod kernels_test;

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::NamedTempFile;

use super::testing::Trial;
use crate::kernel::launch::{Argument, Image, ImageKind, Launch, Storage, View};

const HOST_SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/oracle.c");
const POCL_ICD: &str = "/etc/OpenCL/vendors/pocl.icd";

static HOST: LazyLock<PathBuf> = LazyLock::new(build_host);

/// A program that PoCL has built. It serves any number of launches, of any of its kernels.
pub struct Pocl {
    host: Child,
    /// All that the driver and the kernels print.
    messages: NamedTempFile,
}

impl Trial {
    /// The bytes of each storage, as PoCL leaves them. For several launches, keep a `Pocl`.
    pub fn on_pocl(&self, source: &str) -> Vec<Vec<u8>> {
        Pocl::build(source, &self.flags).run(&self.launch)
    }
}

impl Pocl {
    pub fn build(source: &str, flags: &[OsString]) -> Pocl {
        assert!(
            Path::new(POCL_ICD).exists(),
            "PoCL is missing; run scripts/test to install it"
        );
        let messages = NamedTempFile::new().unwrap();
        let host = Command::new(&*HOST)
            .env_clear()
            // PoCL starts a linker.
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("OCL_ICD_VENDORS", POCL_ICD)
            .env("POCL_CACHE_DIR", workshop().join("cache"))
            .env("POCL_MEMORY_LIMIT", "2")
            // The kernels hardly run, so vectorising them would only cost time.
            .env("POCL_WORK_GROUP_METHOD", "loops")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(messages.reopen().unwrap())
            .spawn()
            .expect("the oracle's host starts");

        let mut request = Request::default();
        request.bytes(source.as_bytes());
        request.bytes(flags.join(" ".as_ref()).as_encoded_bytes());
        let mut pocl = Pocl { host, messages };
        pocl.ask(&request, &mut []);
        pocl
    }

    /// The bytes of each storage after the launch. PoCL wants a local size that divides the global
    /// one, and sub-buffers that begin at a multiple of 128.
    pub fn run(&mut self, launch: &Launch) -> Vec<Vec<u8>> {
        let mut stored: Vec<Vec<u8>> = launch.storages.iter().map(bytes_of).collect();
        let request = Request::to_launch(launch, &stored);
        self.ask(&request, &mut stored);
        stored
    }

    /// Sends the request, and fills the answers.
    fn ask(&mut self, request: &Request, answers: &mut [Vec<u8>]) {
        let input = self.host.stdin.as_mut().unwrap();
        let output = self.host.stdout.as_mut().unwrap();
        let mut exchange = || {
            input.write_all(&request.0)?;
            for answer in answers.iter_mut() {
                output.read_exact(answer)?;
            }
            output.read_exact(&mut [0])
        };
        if exchange().is_err() {
            let status = self.host.wait().unwrap();
            let messages = std::fs::read(self.messages.path()).unwrap();
            let messages = String::from_utf8_lossy(&messages);
            panic!("PoCL ended with {status}:\n{messages}");
        }
    }
}

impl Drop for Pocl {
    fn drop(&mut self) {
        // This closes the host's input, at which it ends.
        let _ = self.host.wait();
    }
}

/// What the host reads.
#[derive(Default)]
struct Request(Vec<u8>);

impl Request {
    fn to_launch(launch: &Launch, contents: &[Vec<u8>]) -> Request {
        let mut request = Request::default();
        request.bytes(launch.kernel.as_bytes());
        let grid = launch.grid;
        request.numbers(&[grid.dimensions.into()]);
        for axis in 0..3 {
            request.numbers(&[grid.offset[axis], grid.global[axis], grid.local[axis]]);
        }
        request.numbers(&[contents.len() as u64]);
        for bytes in contents {
            request.bytes(bytes);
        }
        request.numbers(&[launch.arguments.len() as u64]);
        for argument in &launch.arguments {
            request.argument(argument);
        }
        request
    }

    /// Each begins with its number in the host's list of kinds.
    fn argument(&mut self, argument: &Argument) {
        match argument {
            Argument::Buffer(view) => {
                self.numbers(&[0]);
                self.view(view);
            }
            Argument::Null => self.numbers(&[1]),
            Argument::Local { bytes } => self.numbers(&[2, *bytes]),
            Argument::Value(bytes) => {
                self.numbers(&[3]);
                self.bytes(bytes);
            }
            Argument::Image(image) => {
                self.numbers(&[4]);
                self.image(image);
            }
            Argument::Sampler(bits) => self.numbers(&[5, u64::from(*bits)]),
        }
    }

    fn image(&mut self, image: &Image) {
        let object_type = match image.kind {
            ImageKind::TwoD => 0x10f1,
            ImageKind::ThreeD => 0x10f2,
            ImageKind::TwoDArray => 0x10f3,
            ImageKind::OneD => 0x10f4,
            ImageKind::OneDArray => 0x10f5,
            ImageKind::OneDBuffer => 0x10f6,
        };
        self.view(&image.view);
        self.numbers(&[object_type, image.channel_order, image.channel_type].map(u64::from));
        self.numbers(&[image.width, image.height, image.depth, image.layers]);
        self.numbers(&[image.row_pitch, image.slice_pitch]);
    }

    fn view(&mut self, view: &View) {
        self.numbers(&[view.storage as u64, view.origin, view.size]);
    }

    fn numbers(&mut self, numbers: &[u64]) {
        self.0.extend(numbers.iter().flat_map(|n| n.to_ne_bytes()));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.numbers(&[bytes.len() as u64]);
        self.0.extend_from_slice(bytes);
    }
}

fn bytes_of(storage: &Storage) -> Vec<u8> {
    let mut bytes = vec![0; storage.size as usize];
    storage.contents.read(0, &mut bytes).unwrap();
    bytes
}

/// Holds the host and its cache, from one run of the tests to the next.
fn workshop() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("oracle")
}

fn build_host() -> PathBuf {
    let mut hasher = DefaultHasher::new();
    std::fs::read(HOST_SOURCE).unwrap().hash(&mut hasher);
    let host = workshop().join(format!("host-{:x}", hasher.finish()));
    if host.exists() {
        return host;
    }

    // Another run of the tests must not start a half-written program.
    std::fs::create_dir_all(workshop()).unwrap();
    let draft = host.with_extension(std::process::id().to_string());
    let mut gcc = Command::new("gcc");
    gcc.args([HOST_SOURCE, "-lOpenCL", "-o"]).arg(&draft);
    let output = gcc.output().expect("gcc runs; scripts/test installs it");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    std::fs::rename(draft, &host).unwrap();
    host
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(ints: &[i32]) -> Vec<u8> {
        ints.iter().flat_map(|int| int.to_le_bytes()).collect()
    }

    #[test]
    fn every_kind_of_argument_reaches_the_driver() {
        let source = "
            kernel void k(global int *whole, global int *part, global int *none, local int *scratch,
                          int n, sampler_t sampler, read_only image2d_t in,
                          write_only image2d_t out) {
                scratch[0] = n * SCALE;
                whole[0] = scratch[0];
                whole[1] = none == 0;
                whole[2] = get_global_id(0);
                part[0] = read_imagei(in, sampler, (int2)(5, 1)).x;
                write_imagei(out, (int2)(0, 1), (int4)(5, 6, 7, 8));
            }";
        let view = |storage, origin, size| View {
            storage,
            origin,
            size,
        };
        let image = |storage| {
            Argument::Image(Image {
                view: view(storage, 0, 64),
                kind: ImageKind::TwoD,
                channel_order: 0x10b5, // CL_RGBA
                channel_type: 0x10d9,  // CL_SIGNED_INT32
                width: 1,
                height: 2,
                depth: 1,
                layers: 1,
                row_pitch: 32,
                slice_pitch: 64,
            })
        };
        let pixels: Vec<i32> = (0..16).collect();
        let mut trial = Trial::new(1, 1).flag("-DSCALE=3");
        trial = trial.ints(&[0; 33]).ints(&pixels).ints(&[0; 16]);
        trial.launch.grid.offset[0] = 9;
        trial.launch.arguments = vec![
            Argument::Buffer(view(0, 0, 132)),
            Argument::Buffer(view(0, 128, 4)),
            Argument::Null,
            Argument::Local { bytes: 4 },
            Argument::Value(bytes(&[7])),
            Argument::Sampler(0x12), // Nearest, clamped to the edge.
            image(1),
            image(2),
        ];

        let stored = trial.on_pocl(source);
        assert_eq!(stored[0][..12], bytes(&[21, 1, 9]));
        assert_eq!(stored[0][128..], bytes(&[8]));
        assert_eq!(stored[2][32..48], bytes(&[5, 6, 7, 8]));
    }

    #[test]
    #[should_panic(expected = "undeclared identifier 'missing'")]
    fn a_source_that_does_not_build_fails_with_the_log() {
        Trial::new(1, 1).on_pocl("kernel void k(void) { missing = 1; }");
    }
}
