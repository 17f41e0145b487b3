//! Opens the real driver as a loader would, and finds the device that computes.
//!
//! That happens at the first call that needs it, so a program that only lists devices never loads
//! it. It stays loaded for good.

use std::ffi::{CStr, CString, c_char};
use std::sync::LazyLock;

use super::IMITATION;
use crate::border::{Handle, kinds};
use crate::calls::constants::*;
use crate::calls::origins::Origin;
use crate::calls::{ALL_CALLS, CALLS, Call, Function};
use crate::downstream::Downstream;
use crate::driver::refusal::{Stop, refused, shown};
use crate::identity::Identity;
use crate::imitation::RealDevice;
use crate::library::Library;
use crate::script::from_hex;
use crate::version::Version;

/// What the first slot of a dispatch table holds if the functions must be asked for by name.
const ICD2_TAG: u64 = u64::from_be_bytes(*b"OPENCL31");
/// NVIDIA's driver has it, and no other.
pub const NVIDIAS_EXTENSION: &str = "cl_nv_compiler_options";

type ByName = unsafe extern "system" fn(name: *const c_char) -> usize;
type ByPlatformAndName = unsafe extern "system" fn(platform: usize, name: *const c_char) -> usize;

static REAL: LazyLock<Result<Real, String>> = LazyLock::new(|| {
    let imitation = IMITATION.as_ref().ok_or("no device was named")?;
    Real::open(&imitation.real)
});

/// The device that computes, with its driver.
pub struct Real {
    pub title: &'static str,
    pub version: Version,
    pub driver: Downstream,
    pub platform: Handle<'static, kinds::Platform>,
    pub device: Handle<'static, kinds::Device>,
    /// The most work-items of a group in each dimension.
    pub item_sizes: Vec<usize>,
    pub is_nvidias: bool,
    by_name: ByName,
}

pub fn real() -> Result<&'static Real, Stop> {
    REAL.as_ref().map_err(|cause| {
        let reason = format!("the real device cannot be reached from this process: {cause}");
        refused(CL_DEVICE_NOT_AVAILABLE, reason)
    })
}

impl Real {
    fn open(wanted: &'static RealDevice) -> Result<Real, String> {
        let path = from_hex(&wanted.library).and_then(|bytes| CString::new(bytes).ok());
        let library = Library::open(&path.ok_or("its driver has no name")?);
        let library = library.map_err(|error| shown(&error))?;
        let address = library.symbol(c"clGetExtensionFunctionAddress");
        // SAFETY: every driver exports this function under this name; null becomes `None`.
        let by_name = unsafe { std::mem::transmute::<usize, Option<ByName>>(address) };
        let by_name = by_name.ok_or("its library is no driver")?;

        let platform = find_platform(&library, by_name, &wanted.platform)?;
        let oldest = core_functions(by_name, platform, Version::OLDEST);
        // SAFETY: each entry is 0 or the function of its slot.
        let version = version_of(&unsafe { Downstream::new(oldest) }, platform);
        let mut functions = core_functions(by_name, platform, version);
        // SAFETY: as above.
        let core = unsafe { Downstream::new(functions.clone()) };
        let device = find_device(&core, platform, &wanted.device)?;
        let item_sizes = core.device(device, CL_DEVICE_MAX_WORK_ITEM_SIZES).sizes();
        let extensions = core.device(device, CL_DEVICE_EXTENSIONS).into_bytes();
        for call in ALL_CALLS {
            if let Some(Origin::Extensions(_)) = call.function.origin()
                && core.has_signature(Some(platform), call.function)
            {
                functions[call.slot] = fetch(&core, by_name, platform, &name_of(call));
            }
        }
        Ok(Real {
            title: &wanted.title,
            version,
            // SAFETY: each new entry is the function of its row's name, in its row's form.
            driver: unsafe { Downstream::new(functions) },
            platform,
            device,
            item_sizes: item_sizes.unwrap_or_default(),
            is_nvidias: extensions
                .split(|byte| matches!(byte, b' ' | 0))
                .any(|name| name == NVIDIAS_EXTENSION.as_bytes()),
            by_name,
        })
    }

    /// Whether the driver has an extension's function of this name, be it a known one or not.
    pub fn offers(&self, name: &CStr) -> bool {
        fetch(&self.driver, self.by_name, self.platform, name) != 0
    }
}

fn find_platform(
    library: &Library,
    by_name: ByName,
    wanted: &Identity,
) -> Result<Handle<'static, kinds::Platform>, String> {
    const LISTER: &CStr = c"clIcdGetPlatformIDsKHR";
    // SAFETY: the function takes a name.
    let lister = match unsafe { by_name(LISTER.as_ptr()) } {
        0 => library.symbol(LISTER),
        address => address,
    };
    // SAFETY: the function has the signature of `clGetPlatformIDs`, whose slot is the first.
    let lister = unsafe { Downstream::new(vec![lister]) };
    let listed = lister.platforms().unwrap_or_default();
    // SAFETY: a driver's platforms live as long as it is loaded.
    let platforms = Vec::from_iter(listed.iter().map(|it| unsafe { Handle::new(it.address()) }));
    let names = platforms.iter().map(|platform| {
        // SAFETY: each entry is 0 or the function of its slot.
        let driver =
            unsafe { Downstream::new(core_functions(by_name, *platform, Version::OLDEST)) };
        driver.platform(*platform, CL_PLATFORM_NAME).into_bytes()
    });
    let place = Identity::of_each(names).iter().position(|it| it == wanted);
    Ok(platforms[place.ok_or("its driver does not list its platform")?])
}

fn find_device(
    driver: &Downstream,
    platform: Handle<kinds::Platform>,
    wanted: &Identity,
) -> Result<Handle<'static, kinds::Device>, String> {
    let devices = (driver.devices(platform, CL_DEVICE_TYPE_ALL)).unwrap_or_default();
    let names = devices.iter();
    let names = names.map(|device| driver.device(*device, CL_DEVICE_NAME).into_bytes());
    let place = Identity::of_each(names).iter().position(|it| it == wanted);
    let device = devices[place.ok_or("its driver does not list it")?];
    // SAFETY: a driver's devices live as long as it is loaded.
    Ok(unsafe { Handle::new(device.address()) })
}

fn version_of(driver: &Downstream, platform: Handle<kinds::Platform>) -> Version {
    let text = driver.platform(platform, CL_PLATFORM_VERSION).into_bytes();
    Version::of_answer(&text).unwrap_or(Version::OLDEST)
}

/// An entry for every row, which is 0 unless this version has the function. A driver's dispatch
/// table may end where its version does.
fn core_functions(
    by_name: ByName,
    platform: Handle<kinds::Platform>,
    version: Version,
) -> Vec<usize> {
    let in_table = |slot: usize| {
        // SAFETY: a driver's handle begins with the address of its table, which has a slot for each
        // function of the driver's version.
        unsafe {
            (*(platform.address() as *const *const usize))
                .add(slot)
                .read()
        }
    };
    let lookup = (in_table(0) as u64 == ICD2_TAG).then(|| {
        // SAFETY: the function takes a name, and gives null or the function of that name.
        unsafe {
            let address = by_name(c"clIcdGetFunctionAddressForPlatformKHR".as_ptr());
            std::mem::transmute::<usize, Option<ByPlatformAndName>>(address)
        }
    });
    let mut functions = vec![0; ALL_CALLS.len()];
    for call in CALLS {
        if matches!(call.function.origin(), Some(Origin::Core(since)) if since <= version) {
            functions[call.slot] = match lookup {
                // SAFETY: the function takes a platform and a name.
                Some(Some(lookup)) => unsafe { lookup(platform.address(), name_of(call).as_ptr()) },
                // Such a table may hold anything.
                Some(None) => 0,
                None => in_table(call.slot),
            };
        }
    }
    functions
}

/// The address of an extension's function, or 0.
fn fetch(
    driver: &Downstream,
    by_name: ByName,
    platform: Handle<kinds::Platform>,
    name: &CStr,
) -> usize {
    let function = Function::clGetExtensionFunctionAddressForPlatform;
    // SAFETY: the one function takes a platform and a name, and the other a name.
    unsafe {
        match driver.call(function, &[platform.word(), name.as_ptr() as u64]) {
            Some(address) => address as usize,
            None => by_name(name.as_ptr()),
        }
    }
}

fn name_of(call: &Call) -> CString {
    CString::new(call.name).unwrap_or_default()
}
