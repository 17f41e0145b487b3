//! The functions that a program gives a driver to call. Each is null where the program gave none,
//! and calling it then does nothing. Unlike other arguments they may outlive their call.

use std::mem::transmute;

use super::input::List;

type ObjectFunction = extern "system" fn(object: usize, user_data: usize);
type EventFunction = extern "system" fn(event: usize, status: i32, user_data: usize);
type FreeFunction = extern "system" fn(queue: usize, count: u32, list: usize, user_data: usize);

/// Wants to hear that a program's build has ended, or that an object is being destroyed.
pub struct ObjectCallback {
    function: Option<ObjectFunction>,
    user_data: usize,
}

impl ObjectCallback {
    /// # Safety
    /// `function` is null, or is such a function and expects this `user_data`.
    pub unsafe fn new(function: usize, user_data: usize) -> ObjectCallback {
        // SAFETY: the caller's promise; null becomes `None`.
        let function = unsafe { transmute::<usize, Option<ObjectFunction>>(function) };
        ObjectCallback {
            function,
            user_data,
        }
    }

    pub fn is_null(&self) -> bool {
        self.function.is_none()
    }

    pub fn notify(self, handle: usize) {
        if let Some(function) = self.function {
            function(handle, self.user_data);
        }
    }
}

/// Wants to hear that an event has reached a status.
pub struct EventCallback {
    function: Option<EventFunction>,
    user_data: usize,
}

impl EventCallback {
    /// # Safety
    /// `function` is null, or is such a function and expects this `user_data`.
    pub unsafe fn new(function: usize, user_data: usize) -> EventCallback {
        // SAFETY: the caller's promise; null becomes `None`.
        let function = unsafe { transmute::<usize, Option<EventFunction>>(function) };
        EventCallback {
            function,
            user_data,
        }
    }

    pub fn is_null(&self) -> bool {
        self.function.is_none()
    }

    pub fn notify(self, event: usize, status: i32) {
        if let Some(function) = self.function {
            function(event, status, self.user_data);
        }
    }
}

/// Frees shared virtual memory in the driver's place.
pub struct FreeCallback {
    function: Option<FreeFunction>,
    user_data: usize,
}

impl FreeCallback {
    /// # Safety
    /// `function` is null, or is such a function and expects this `user_data`.
    pub unsafe fn new(function: usize, user_data: usize) -> FreeCallback {
        // SAFETY: the caller's promise; null becomes `None`.
        let function = unsafe { transmute::<usize, Option<FreeFunction>>(function) };
        FreeCallback {
            function,
            user_data,
        }
    }

    pub fn is_null(&self) -> bool {
        self.function.is_none()
    }

    pub fn free(self, queue: usize, addresses: List<usize>) {
        // A copy, since the function may write to its list.
        let mut list: Vec<usize> = addresses.iter().collect();
        let count = list.len() as u32;
        if let Some(function) = self.function {
            function(queue, count, list.as_mut_ptr() as usize, self.user_data);
        }
    }
}
