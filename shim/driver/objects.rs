//! What a handle points to.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use super::{DISPATCH, SCRIPT};
use crate::arguments::Arguments;
use crate::calls::Kind;
use crate::script::Entity;

#[repr(C)]
pub struct Object {
    /// First, as every loader requires.
    dispatch: usize,
    pub kind: Kind,
    entity: Option<&'static Entity>,
    /// Handles of a platform's or context's devices, or of the devices that another object is for.
    pub devices: Vec<usize>,
    /// The platform of a device, the program of a kernel, else the context.
    pub owner: usize,
    /// A buffer's size.
    pub size: usize,
    /// A program's source or a kernel's name.
    pub text: Vec<u8>,
    /// Memory lent to the program by mapping.
    lent: Mutex<Vec<Vec<u8>>>,
}

pub static PLATFORMS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let platform = |entity: &'static Entity| {
        let platform = Arc::new_cyclic(|platform: &std::sync::Weak<Object>| {
            let owner = platform.as_ptr() as usize;
            let device = |entity| {
                Object {
                    entity: Some(entity),
                    owner,
                    ..Object::new(Kind::Device)
                }
                .into_handle()
            };
            Object {
                entity: Some(entity),
                devices: entity.devices.iter().map(device).collect(),
                ..Object::new(Kind::Platform)
            }
        });
        Arc::into_raw(platform) as usize
    };
    SCRIPT.platforms.iter().map(platform).collect()
});

impl Object {
    pub fn new(kind: Kind) -> Object {
        let dispatch = DISPATCH.as_ptr() as usize;
        Object {
            dispatch,
            kind,
            entity: None,
            devices: Vec::new(),
            owner: 0,
            size: 0,
            text: Vec::new(),
            lent: Mutex::default(),
        }
    }

    /// An object for the same devices as `owner`.
    pub fn owned_by(kind: Kind, owner: usize) -> Object {
        let devices = Object::at(owner).map_or(Vec::new(), |owner| owner.devices.clone());
        Object {
            devices,
            owner,
            ..Object::new(kind)
        }
    }

    pub fn with_text(self, text: Vec<u8>) -> Object {
        Object { text, ..self }
    }

    pub fn with_size(self, size: usize) -> Object {
        Object { size, ..self }
    }

    pub fn with_devices(self, devices: Vec<usize>) -> Object {
        Object { devices, ..self }
    }

    pub fn into_handle(self) -> usize {
        Arc::into_raw(Arc::new(self)) as usize
    }

    pub fn at<'a>(handle: usize) -> Option<&'a Object> {
        // SAFETY: the loader routes only this driver's handles here, and the program holds a reference during the call.
        unsafe { (handle as *const Object).as_ref() }
    }

    /// The device or platform that a call concerns.
    pub fn subject<'a>(arguments: Arguments) -> Option<&'a Object> {
        let mut named =
            Object::at(arguments.of(Kind::Device)).or(Object::at(arguments.of(Kind::Platform)));
        if named.is_none() && arguments.call.name == "clCreateContext" {
            named = Object::at(*arguments.handles(Kind::Devices).first()?);
        }
        named.or_else(|| {
            let first = arguments.call.parameters.first()?.1;
            let is_object = matches!(
                first,
                Kind::Context | Kind::Queue | Kind::Program | Kind::Kernel
            );
            Object::at(
                *Object::at(arguments.of(first) * usize::from(is_object))?
                    .devices
                    .first()?,
            )
        })
    }

    pub fn entity(&self) -> Option<&'static Entity> {
        self.entity
    }

    /// Only leaves are counted and freed: other objects point to platforms, devices, contexts and programs.
    pub fn count(handle: usize, retain: bool) {
        if Object::at(handle)
            .is_some_and(|object| matches!(object.kind, Kind::Mem | Kind::Event | Kind::Kernel))
        {
            // SAFETY: the handle came from `Arc::into_raw`, and OpenCL's counting rules are those of `Arc`.
            unsafe {
                if retain {
                    Arc::increment_strong_count(handle as *const Object);
                } else {
                    Arc::decrement_strong_count(handle as *const Object);
                }
            }
        }
    }

    /// Zeroed memory, which the system provides only where it is touched.
    pub fn lend(&self, size: usize) -> usize {
        let mut memory = vec![0; size];
        let address = memory.as_mut_ptr() as usize;
        self.lent().push(memory);
        address
    }

    pub fn take_back(&self, address: usize) {
        self.lent()
            .retain(|memory| memory.as_ptr() as usize != address);
    }

    fn lent(&self) -> MutexGuard<'_, Vec<Vec<u8>>> {
        self.lent
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}
