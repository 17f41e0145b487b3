//! A value for each object of the capture and each device, for as long as the object lives.
//!
//! An equal object is another one: the files that it includes may have changed in between, and it
//! has variables of its own.

use std::collections::HashMap;
use std::rc::{Rc, Weak};

use crate::report::Answers;

pub struct ByObject<T, V>(HashMap<(*const T, *const Answers), Entry<T, V>>);

/// Its references keep the addresses from being used again.
struct Entry<T, V> {
    object: Weak<T>,
    _device: Rc<Answers>,
    value: V,
}

impl<T, V> Default for ByObject<T, V> {
    fn default() -> Self {
        ByObject(HashMap::new())
    }
}

impl<T, V> ByObject<T, V> {
    pub fn get(&self, object: &Rc<T>, device: &Rc<Answers>) -> Option<&V> {
        let entry = self.0.get(&(Rc::as_ptr(object), Rc::as_ptr(device)))?;
        Some(&entry.value)
    }

    /// The value, which is made if there is none.
    pub fn entry(
        &mut self,
        object: &Rc<T>,
        device: &Rc<Answers>,
        make: impl FnOnce() -> V,
    ) -> &mut V {
        let key = (Rc::as_ptr(object), Rc::as_ptr(device));
        if !self.0.contains_key(&key) {
            self.0.retain(|_, entry| entry.object.strong_count() > 0);
        }
        let entry = self.0.entry(key).or_insert_with(|| Entry {
            object: Rc::downgrade(object),
            _device: device.clone(),
            value: make(),
        });
        &mut entry.value
    }
}
