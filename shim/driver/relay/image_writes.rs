//! Finds a kernel that writes to a 3D image, which takes an extension.
//!
//! No word of a source shows that, so no preamble can refuse it. The built kernels' parameters do.

use super::devices::Device;
use super::kernels::names_in;
use super::real::Real;
use super::twins::Twin;
use crate::border::{Handle, kinds};
use crate::calls::constants::*;
use crate::driver::refusal::shown;

const EXTENSION: &str = "cl_khr_3d_image_writes";
const IMAGE_TYPE: &[u8] = b"image3d_t";

/// The error is why the device's compiler would have refused a program that the real one has built.
pub fn ensure_allowed(
    program: &Twin,
    source: &[u8],
    device: &Device,
    real: &'static Real,
) -> Result<(), String> {
    // Few sources name the type, and only those have all their kernels made.
    if device.may_have(EXTENSION) || !source.windows(IMAGE_TYPE.len()).any(|it| it == IMAGE_TYPE) {
        return Ok(());
    }
    let program = program.real_handle(Some(device));
    let writes = |name: &&std::ffi::CString| {
        let kernel = real.kernel_named(program, name);
        kernel.is_ok_and(|kernel| writes_3d_image(kernel.handle(), real))
    };
    match names_in(program, real).iter().find(writes) {
        Some(name) => Err(format!(
            "the kernel {} writes to a 3D image, which needs {EXTENSION}; {} lacks that",
            shown(name.as_bytes()),
            device.title()
        )),
        None => Ok(()),
    }
}

fn writes_3d_image(kernel: Handle<kinds::Kernel>, real: &Real) -> bool {
    let count = real.driver.kernel(kernel, CL_KERNEL_NUM_ARGS).number();
    (0..count.unwrap_or(0) as u32).any(|index| {
        let ask = |query| real.driver.kernel_argument(kernel, index, query);
        let access = ask(CL_KERNEL_ARG_ACCESS_QUALIFIER).number();
        access == Some(CL_KERNEL_ARG_ACCESS_WRITE_ONLY.into())
            && ask(CL_KERNEL_ARG_TYPE_NAME)
                .into_bytes()
                .starts_with(IMAGE_TYPE)
    })
}
