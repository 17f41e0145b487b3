//! Turns objects into handles and back. A handle is the address inside an `Arc<Object>`, and each
//! reference that the program holds is one of the `Arc`'s.

use std::sync::Arc;

use super::entry::dispatch_table;
use super::objects::Object;
use crate::border::{Handle, Invocation, kinds};

/// The first field of an object, through which a loader finds the object's driver.
#[repr(transparent)]
pub struct Dispatch(usize);

impl Dispatch {
    pub fn own() -> Dispatch {
        Dispatch(dispatch_table())
    }
}

/// The handle of an object. The reference becomes the program's.
pub fn give(object: Arc<Object>) -> usize {
    Arc::into_raw(object) as usize
}

/// The handle of an object, with no reference.
pub fn address_of(object: &Arc<Object>) -> usize {
    Arc::as_ptr(object) as usize
}

/// The object behind a handle. `None` if the handle is null or another driver's.
pub fn resolve<K>(handle: Handle<K>) -> Option<Arc<Object>> {
    if handle.is_null() {
        return None;
    }
    // SAFETY: every driver's objects begin with the address of its dispatch table.
    if unsafe { (handle.address() as *const usize).read() } != dispatch_table() {
        return None;
    }
    let object = handle.address() as *const Object;
    // SAFETY: only an `Object` begins with this driver's table, and each lives in an `Arc`, of
    // which the program holds a reference during its call.
    unsafe {
        Arc::increment_strong_count(object);
        Some(Arc::from_raw(object))
    }
}

/// Carries out a call that retains or releases a memory object, an event or a kernel. Programs
/// make those by the million. Other objects are never freed, which forgives a release too many.
///
/// # Safety
/// The program has made this call, and it is counted only once. Its handles are not used
/// afterwards, since a release may free their object.
pub unsafe fn count_reference(call: Invocation) {
    let signature = call.signature();
    if !signature.is_retain() && !signature.is_release() {
        return;
    }
    let memory = call.first::<kinds::Mem>().and_then(resolve);
    let event = call.first::<kinds::Event>().and_then(resolve);
    let kernel = call.first::<kinds::Kernel>().and_then(resolve);
    let Some(object) = memory.or(event).or(kernel) else {
        return;
    };
    if signature.is_retain() {
        give(object);
    } else {
        // SAFETY: the program gives up a reference that `give` made.
        unsafe { Arc::decrement_strong_count(Arc::as_ptr(&object)) }
    }
}
